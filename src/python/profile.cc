// `_core.Profile`, whose contents go to Python as plain tuples.
#include "runtime/profile.h"

#include <nanobind/stl/shared_ptr.h>

#include <array>

#include "compile/kernel_timer.h"
#include "python/binding.h"

namespace graphmill::python {
namespace {

const char* name_of(Activity activity) {
  constexpr std::array kNames = {"kernel", "host", "wait", "compile", "run"};
  return kNames.at(static_cast<size_t>(activity));
}

nb::tuple to_tuple(const Site& site) {
  return nb::make_tuple(to_str(site.file), site.line, to_str(site.code), to_str(site.op_type), site.is_gradient);
}

nb::tuple to_tuple(const OpLabel& op) {
  nb::list inputs;
  for (const std::string& input : op.inputs) {
    inputs.append(to_str(input));
  }
  return nb::make_tuple(to_str(op.name), to_str(op.type), inputs, to_tuple(op.site));
}

nb::list totals(const Profile& profile) {
  nb::list list;
  for (const Profile::Total& total : profile.totals()) {
    list.append(nb::make_tuple(to_tuple(total.site), name_of(total.activity), total.is_on_main_thread, total.duration,
                               total.count));
  }
  return list;
}

nb::list spans(const Profile& profile) {
  std::unordered_map<const OpLabel*, nb::object> ops = {{nullptr, nb::none()}};
  nb::list list;
  for (const TimeSpan& span : profile.spans()) {
    if (span.is_nested) {
      continue;
    }
    nb::object& op = ops[span.op.get()];
    if (!op.is_valid()) {
      op = to_tuple(*span.op);
    }
    list.append(nb::make_tuple(op, name_of(span.activity), span.thread, span.start, span.duration));
  }
  return list;
}

void bind(nb::module_& module) {
  nb::class_<Profile>(module, "Profile")
      .def(nb::new_([](size_t most_spans) { return std::make_shared<Profile>(most_spans); }))
      .def("totals", totals)
      .def("spans", spans)
      .def("dropped_spans", &Profile::dropped_spans)
      .def_static("now", compile::KernelTimer::now);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
