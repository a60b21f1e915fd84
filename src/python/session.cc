// `_core.Session`. A warm run stays in C++ from the user's fetches and feed_dict to the packed results; Python is asked
// only what objects that it has not seen before stand for, and to word a mistake.
#include "runtime/session.h"

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "python/arrays.h"
#include "python/exceptions.h"
#include "python/fetch_structure.h"
#include "python/gil.h"
#include "python/traps.h"
#include "runtime/recording.h"

namespace graphmill::python {
namespace {

using nb::literals::operator""_a;
using Objects = std::vector<nb::object>;

constexpr size_t kMaxPlans = 256;
constexpr size_t kUsualObjectCount = 16;

// How the result for one fetched object is made.
struct Recipe {
  std::vector<size_t> tensors;  // Positions among the run's results. An operation has none.
  nb::object combine;           // Of a composite, such as IndexedSlices. Otherwise invalid.
};

struct Plan {
  Objects objects;  // The fetched leaves and then the feed keys. Holding them keeps their addresses theirs.
  std::vector<Recipe> recipes;
  Outputs feeds;
  std::shared_ptr<const PreparedRun> prepared;
  mutable traps::WatchedPlan watched;  // Guarded by the GIL.

  bool serves(const Objects& others, size_t leaf_count) const {
    return recipes.size() == leaf_count &&
           std::ranges::equal(objects, others, [](nb::handle a, nb::handle b) { return a.is(b); });
  }
};

size_t hash_identities(const Objects& objects) {
  constexpr size_t kMultiplier = 0x9E3779B97F4A7C15;
  size_t hash = 0;
  for (const nb::object& object : objects) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(object.ptr())) * kMultiplier;
  }
  return hash;
}

nb::object helper(const char* module, const char* name) {
  return nb::module_::import_(text("graphmill.v1._framework.", module).c_str()).attr(name);
}

nb::list to_list(std::span<const nb::object> objects) {
  nb::list list;
  for (const nb::object& object : objects) {
    list.append(object);
  }
  return list;
}

void raise_pending_signal() {
  const LimitsScope for_handlers({});  // They are the user's own code.
  WithGil gil;
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

// NumPy 1.x wraps an int that is out of range.
bool changes_int(nb::handle value, const Tensor& converted) {
  int64_t number = 0;
  return PyLong_CheckExact(value.ptr()) && is_integer(converted.dtype()) && nb::try_cast(value, number) &&
         converted.int_at(0) != number;
}

// Leaves in `value` whatever the result borrows from.
Tensor convert_feed(nb::handle graph, Output target, nb::object& value) {
  nb::object cause = nb::none();
  try {
    nb::object owner;
    Tensor tensor = borrow_array(value, target.dtype(), owner);
    if (target.shape().admits(tensor.dims()) && !changes_int(value, tensor)) {
      value = std::move(owner);
      return tensor;
    }
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
      throw;
    }
    cause = exception_of(error);
  } catch (const Error& error) {
    if (error.code != ErrorCode::kTypeError) {
      throw;
    }
    cause = nb::handle(PyExc_TypeError)(to_str(error.message));
  }
  nb::object refusal =
      nb::module_::import_("graphmill.v1._mistakes.feeding").attr("explain_refusal")(wrap(graph, target), value, cause);
  PyErr_SetObject(refusal.type().ptr(), refusal.ptr());
  throw nb::python_error();
}

Objects apply_recipes(const Plan& plan, std::vector<Tensor> results) {
  Objects values;
  values.reserve(plan.recipes.size());
  for (const Recipe& recipe : plan.recipes) {
    if (recipe.combine.is_valid()) {
      nb::list parts;
      for (size_t position : recipe.tensors) {
        parts.append(to_result(std::move(results[position])));
      }
      values.push_back(recipe.combine(parts));
    } else {
      values.push_back(recipe.tensors.empty() ? nb::none() : to_result(std::move(results[recipe.tensors.front()])));
    }
  }
  return values;
}

class SessionHandle {
 public:
  SessionHandle(const GraphHandle& graph, const SessionOptions& options)
      : session_(graph.graph, options),
        profile_(options.profile),
        main_thread_(nb::cast<uint64_t>(nb::module_::import_("threading").attr("main_thread")().attr("ident"))) {}

  SessionHandle(const SessionHandle&) = delete;
  SessionHandle& operator=(const SessionHandle&) = delete;
  // The threads of its input pipelines may need the GIL in order to stop.
  ~SessionHandle() { close(); }

  nb::object run(nb::handle graph, nb::handle fetches, nb::handle feed_dict, int64_t timeout_ms) {
    Objects objects;
    objects.reserve(kUsualObjectCount);
    FetchStructure structure(fetches, objects);
    Objects values;
    std::shared_ptr<const Plan> plan = find_plan(graph, std::move(objects), feed_dict, values);

    std::vector<Tensor> feeds;
    feeds.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      feeds.push_back(convert_feed(graph, plan->feeds[i], values[i]));
    }
    // Only the main thread handles signals, so the others need not compete for the GIL.
    RunOptions options{.timeout_ms = timeout_ms,
                       .poll = PyThread_get_thread_ident() == main_thread_ ? raise_pending_signal : nullptr};
    std::vector<Tensor> results;
    compile::BroadcastLog broadcasts;
    {
      WithoutGil unlocked;
      results = session_.run(*plan->prepared, feeds, options);
    }
    if (looks_for_traps && (traps_.is_due(plan->watched) || !broadcasts.entries.empty())) {
      review_run(graph, traps_, plan->watched, *plan->prepared, feeds, broadcasts.entries);
    }
    Objects packed = apply_recipes(*plan, std::move(results));
    return structure.pack(packed);
  }

  // With a `run_profile`, or in a session that has a profile, converting the feeds and results is timed too.
  nb::object run_and_record(nb::handle graph, nb::handle fetches, nb::handle feed_dict, int64_t timeout_ms,
                            Profile* run_profile) {
    if (!profile_ && run_profile == nullptr) [[likely]] {
      return run(graph, fetches, feed_dict, timeout_ms);
    }
    Recording recording({.profile = profile_.get(),
                         .run_profile = run_profile,
                         .is_main_thread = PyThread_get_thread_ident() == main_thread_});
    return run(graph, fetches, feed_dict, timeout_ms);
  }

  nb::str describe(nb::handle graph, nb::handle fetches, nb::handle feed_dict) {
    Objects objects;
    FetchStructure structure(fetches, objects);
    Objects values;
    return to_str(session_.describe(*find_plan(graph, std::move(objects), feed_dict, values)->prepared));
  }

  nb::list uninitialized_variables(nb::handle graph) const {
    nb::list operations;
    for (const Node* variable : session_.uninitialized_variables()) {
      operations.append(wrap(graph, *variable));
    }
    return operations;
  }

  void close() {
    forget_plans();
    WithoutGil unlocked;
    session_.close();
  }

  // Shows the collector what the plans hold. A callback that uses its session closes a cycle through them.
  int visit_objects(visitproc visit, void* arg) const {
    for (const auto& [hash, plan] : plans_) {
      for (const nb::object& object : plan->objects) {
        Py_VISIT(object.ptr());
      }
      for (const Recipe& recipe : plan->recipes) {
        Py_VISIT(recipe.combine.ptr());
      }
    }
    return 0;
  }

  bool looks_for_traps = true;  // Only a measurement of what that costs turns it off.

 private:
  // `objects` comes with the fetched leaves. `values` gets one value for each of the plan's feeds.
  std::shared_ptr<const Plan> find_plan(nb::handle graph, Objects objects, nb::handle feed_dict, Objects& values) {
    size_t leaf_count = objects.size();
    if (feed_dict.is_none() || PyDict_CheckExact(feed_dict.ptr())) {
      split_feeds(feed_dict, objects, values);
      if (std::shared_ptr<const Plan> plan = cached_plan(objects, leaf_count)) {
        return plan;
      }
    }
    objects.resize(leaf_count);
    values.clear();
    split_feeds(helper("feeds", "flatten_feeds")(graph, feed_dict), objects, values);
    if (std::shared_ptr<const Plan> plan = cached_plan(objects, leaf_count)) {
      return plan;
    }
    std::shared_ptr<const Plan> plan = make_plan(graph, std::move(objects), leaf_count);
    if (plans_.size() >= kMaxPlans) {
      forget_plans();  // The engine's own cache still has those in use.
    }
    std::shared_ptr<const Plan> displaced = std::exchange(plans_[hash_identities(plan->objects)], plan);
    return plan;
  }

  static void split_feeds(nb::handle feed_dict, Objects& keys, Objects& values) {
    if (feed_dict.is_none()) {
      return;
    }
    auto feeds = nb::borrow<nb::dict>(feed_dict);
    values.reserve(feeds.size());
    for (auto [key, value] : feeds) {
      keys.push_back(nb::borrow(key));
      values.push_back(nb::borrow(value));
    }
  }

  std::shared_ptr<const Plan> cached_plan(const Objects& objects, size_t leaf_count) const {
    auto found = plans_.find(hash_identities(objects));
    return found != plans_.end() && found->second->serves(objects, leaf_count) ? found->second : nullptr;
  }

  std::shared_ptr<const Plan> make_plan(nb::handle graph, Objects objects, size_t leaf_count) {
    auto plan = std::make_shared<Plan>();
    plan->objects = std::move(objects);
    std::span<const nb::object> all(plan->objects);
    plan->feeds = to_outputs(helper("feeds", "resolve_feeds")(graph, to_list(all.subspan(leaf_count))));
    Signature signature{.feeds = plan->feeds};
    nb::object resolved = helper("fetches", "resolve_fetches")(graph, to_list(all.first(leaf_count)));
    for (nb::handle fetch : resolved) {
      Recipe& recipe = plan->recipes.emplace_back();
      for (Output tensor : to_outputs(fetch.attr("tensors"))) {
        recipe.tensors.push_back(signature.fetches.size());
        signature.fetches.push_back(tensor);
      }
      if (nb::object target = fetch.attr("target"); !target.is_none()) {
        signature.targets.push_back(&to_node(target));
      }
      if (nb::object combine = fetch.attr("combine"); !combine.is_none()) {
        recipe.combine = std::move(combine);
      }
    }
    WithoutGil unlocked;
    plan->prepared = session_.prepare(signature);
    return plan;
  }

  // Dropping a plan can run Python code, which may use this session, so the table is emptied first.
  void forget_plans() { auto forgotten = std::exchange(plans_, {}); }

  Session session_;
  std::shared_ptr<Profile> profile_;
  uint64_t main_thread_;
  std::unordered_map<size_t, std::shared_ptr<const Plan>> plans_;  // Guarded by the GIL.
  traps::SessionWatch traps_;                                      // Likewise.
};

nb::object run(SessionHandle& session, nb::handle graph, nb::handle fetches, nb::handle feed_dict, int64_t timeout_ms,
               nb::handle run_profile) {
  Profile* profile = run_profile.is_none() ? nullptr : nb::cast<Profile*>(run_profile);
  nb::object results;
  sleep_if_ended_during([&] { results = session.run_and_record(graph, fetches, feed_dict, timeout_ms, profile); });
  return results;
}

int traverse(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  return nb::inst_ready(self) ? nb::inst_ptr<SessionHandle>(self)->visit_objects(visit, arg) : 0;
}

void bind(nb::module_& module) {
  static std::array<PyType_Slot, 2> slots{{{Py_tp_traverse, reinterpret_cast<void*>(traverse)}, {0, nullptr}}};
  nb::class_<SessionHandle>(module, "Session", nb::type_slots(slots.data()))
      .def(nb::init<const GraphHandle&, const SessionOptions&>(), "graph"_a, "options"_a)
      .def("run", run, "graph"_a, "fetches"_a.none(), "feed_dict"_a.none(), "timeout_ms"_a, "run_profile"_a.none())
      .def("describe", &SessionHandle::describe, "graph"_a, "fetches"_a.none(), "feed_dict"_a.none())
      .def("uninitialized_variables", &SessionHandle::uninitialized_variables)
      .def_rw("looks_for_traps", &SessionHandle::looks_for_traps)
      .def("close", &SessionHandle::close);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
