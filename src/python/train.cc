// What tf.train's optimizer classes ask of src/train.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/binding.h"
#include "train/update.h"

namespace graphmill::python {
namespace {

nb::object update(const train::Algorithm& algorithm, nb::handle graph, nb::handle variable, nb::handle gradient,
                  const nb::dict& tensors, bool use_locking) {
  train::UpdateInputs inputs;
  for (const auto& [name, tensor] : tensors) {
    inputs[nb::cast<std::string>(name)] = to_output(tensor);
  }
  const PythonBuilding building(graph);
  return wrap(graph, train::update(algorithm, to_output(variable), to_gradient(gradient), inputs, use_locking));
}

nb::object advance_power(nb::handle graph, nb::handle power, nb::handle base, bool use_locking) {
  const PythonBuilding building(graph);
  return wrap(graph, train::advance_power(to_output(power), to_output(base), use_locking));
}

nb::object sum_repeated_rows(nb::handle graph, nb::handle gradient) {
  const PythonBuilding building(graph);
  return wrap(graph, train::sum_repeated_rows(to_gradient(gradient)));
}

void bind(nb::module_& module) {
  nb::class_<train::Slot>(module, "Slot")
      .def_ro("name", &train::Slot::name)
      .def_ro("argument", &train::Slot::argument)
      .def_ro("initial_value", &train::Slot::initial_value);
  nb::class_<train::Power>(module, "Power").def_ro("name", &train::Power::name).def_ro("base", &train::Power::base);
  nb::class_<train::Algorithm>(module, "Algorithm")
      .def_ro("slots", &train::Algorithm::slots)
      .def_ro("powers", &train::Algorithm::powers)
      .def("update", update)
      .def_static("gradient_descent", train::gradient_descent)
      .def_static("momentum", train::momentum)
      .def_static("adam", train::adam)
      .def_static("adagrad", train::adagrad)
      .def_static("adadelta", train::adadelta)
      .def_static("rms_prop", train::rms_prop)
      .def_static("proximal_gradient_descent", train::proximal_gradient_descent)
      .def_static("proximal_adagrad", train::proximal_adagrad)
      .def_static("adagrad_dual_averaging", train::adagrad_dual_averaging)
      .def_static("ftrl", train::ftrl);
  module.def("advance_power", advance_power);
  module.def("sum_repeated_rows", sum_repeated_rows);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
