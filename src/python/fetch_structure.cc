#include "python/fetch_structure.h"

#include <utility>

#include "base/error.h"

namespace graphmill::python {
namespace {

constexpr int kMaxDepth = 200;
constexpr size_t kUsualStepCount = 8;

bool is_sequence(nb::handle fetch) { return PyList_Check(fetch.ptr()) || PyTuple_Check(fetch.ptr()); }

bool is_mapping(nb::handle fetch) {
#ifdef Py_TPFLAGS_MAPPING  // From Python 3.10. Asking the abstract class would take a third of a small run.
  return PyType_HasFeature(Py_TYPE(fetch.ptr()), Py_TPFLAGS_MAPPING) != 0;
#else
  return PyDict_Check(fetch.ptr()) || nb::isinstance(fetch, nb::module_::import_("collections.abc").attr("Mapping"));
#endif
}

}  // namespace

FetchStructure::FetchStructure(nb::handle fetches, std::vector<nb::object>& leaves) {
  if (is_sequence(fetches) || is_mapping(fetches)) {
    steps_.reserve(kUsualStepCount);
    record(fetches, leaves, 0);
  } else {
    leaves.push_back(nb::borrow(fetches));
  }
}

void FetchStructure::record(nb::handle fetch, std::vector<nb::object>& leaves, int depth) {
  if (depth > kMaxDepth) {
    fail(ErrorCode::kValueError, "the fetches are nested more than ", kMaxDepth, " deep. Does a list contain itself?");
  }
  size_t position = steps_.size();
  steps_.emplace_back();
  Step step;
  if (is_sequence(fetch)) {
    step.kind = PyList_CheckExact(fetch.ptr()) ? Kind::kList : Kind::kOther;
    step.kind = PyTuple_CheckExact(fetch.ptr()) ? Kind::kTuple : step.kind;
    for (; step.count < PySequence_Fast_GET_SIZE(fetch.ptr()); ++step.count) {
      record(nb::borrow(PySequence_Fast_GET_ITEM(fetch.ptr(), step.count)), leaves, depth + 1);
    }
  } else if (is_mapping(fetch)) {
    step.kind = PyDict_CheckExact(fetch.ptr()) ? Kind::kDict : Kind::kOther;
    step.keys = nb::list(fetch);
    for (nb::handle key : step.keys) {
      record(nb::object(fetch[key]), leaves, depth + 1);
      ++step.count;
    }
  } else {
    leaves.push_back(nb::borrow(fetch));
    return;
  }
  if (step.kind == Kind::kOther) {
    step.original = nb::borrow(fetch);
  }
  steps_[position] = std::move(step);
}

nb::object FetchStructure::pack(std::span<nb::object> values) const {
  if (steps_.empty()) {
    return std::move(values.front());
  }
  const Step* step = steps_.data();
  nb::object* value = values.data();
  return pack_next(step, value);
}

nb::object FetchStructure::pack_next(const Step*& step, nb::object*& value) const {
  const Step& current = *step++;
  if (current.kind == Kind::kLeaf) {
    return std::move(*value++);
  }
  if (current.kind == Kind::kDict) {
    nb::dict packed;
    for (nb::handle key : current.keys) {
      packed[key] = pack_next(step, value);
    }
    return packed;
  }
  nb::list items;
  for (Py_ssize_t i = 0; i < current.count; ++i) {
    items.append(pack_next(step, value));
  }
  if (current.kind == Kind::kOther) {
    nb::object rebuild = nb::module_::import_("graphmill.v1._framework.fetches").attr("rebuild");
    return rebuild(current.original, current.keys.is_valid() ? current.keys : nb::none(), items);
  }
  return current.kind == Kind::kList ? nb::object(items) : nb::tuple(items);
}

}  // namespace graphmill::python
