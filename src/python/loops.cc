// `_core.WhileLoop`: the steps from which tf.while_loop builds a loop around the user's two functions.
#include "graph/flow_context.h"
#include "graph/while_loop.h"
#include "python/attrs.h"
#include "python/binding.h"

namespace graphmill::python {
namespace {

using nb::literals::operator""_a;

void start(WhileLoop* self, nb::handle graph, int64_t parallel_iterations) {
  PythonBuilding building(graph);
  new (self) WhileLoop(parallel_iterations);
}

int add_variable(WhileLoop& self, nb::handle graph, nb::handle initial, nb::handle invariant) {
  PythonBuilding building(graph);
  return self.add_variable(to_output(initial), to_shape(invariant));
}

void set_condition(WhileLoop& self, nb::handle graph, nb::handle predicate) {
  PythonBuilding building(graph);
  self.set_condition(to_output(predicate));
}

void set_next(WhileLoop& self, nb::handle graph, int number, nb::handle next) {
  PythonBuilding building(graph);
  self.set_next(number, to_output(next));
}

auto getter_of(Output LoopVariable::*form) {
  return
      [form](const WhileLoop& self, nb::handle graph, int number) { return wrap(graph, self.variable(number).*form); };
}

void bind(nb::module_& module) {
  nb::class_<WhileLoop>(module, "WhileLoop")
      .def("__init__", start, nb::keep_alive<1, 2>())
      .def("frame", &WhileLoop::frame, nb::rv_policy::reference)
      .def("body", &WhileLoop::body, nb::rv_policy::reference)
      .def("add_variable", add_variable, "graph"_a, "initial"_a, "invariant"_a.none())
      .def("set_condition", set_condition)
      .def("set_next", set_next)
      .def("in_condition", getter_of(&LoopVariable::in_condition))
      .def("in_body", getter_of(&LoopVariable::in_body))
      .def("result", getter_of(&LoopVariable::result));
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
