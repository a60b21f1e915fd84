// What graphmill.v1._mistakes needs in order to word an error: lines, names, and the analyses of src/diagnose.
#include <nanobind/stl/string.h>

#include "diagnose/assign_targets.h"
#include "graph/source_names.h"
#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

std::string find_among_live_names(Output tensor) {
  for (nb::handle entry : nb::module_::import_("graphmill.v1._mistakes.names").attr("named_tensors")()) {
    if (as_made(to_output(entry[1])) == tensor) {
      return nb::cast<std::string>(entry[0]);
    }
  }
  return "";
}

std::string find_name(Output tensor) {
  std::string name;
  if (Py_IsInitialized() != 0) {
    WithGil gil;
    sleep_if_ended_during([&] { name = find_among_live_names(tensor); });
  }
  return name;
}

nb::tuple assign_target(nb::handle tensor) {
  const diagnose::AssignTarget target = diagnose::find_assign_target(to_output(tensor));
  auto wrap_if_found = [tensor](const Node* node) {
    return node != nullptr ? wrap(tensor.attr("_graph"), *node) : nb::none();
  };
  return nb::make_tuple(wrap_if_found(target.loop_state), wrap_if_found(target.variable));
}

void bind(nb::module_& module) {
  set_name_finder(find_name);
  module.def("place_of", [](nb::handle tensor) { return to_str(place_of(*as_made(to_output(tensor)).node)); });
  module.def("current_place", [] { return to_str(place_of(trace_user_frames().get())); });
  module.def("name_in_program", [](nb::handle tensor) { return to_str(name_in_program(to_output(tensor))); });
  module.def("assign_target", assign_target);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
