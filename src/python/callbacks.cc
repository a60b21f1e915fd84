// Python functions as the engine's callbacks. The other half is graphmill/v1/_framework/callbacks.py.
#include "graph/callbacks.h"

#include <nanobind/stl/string.h>

#include "autodiff/central_differences.h"
#include "graph/explain.h"
#include "graph/kernel_context.h"
#include "python/arrays.h"

namespace graphmill::python {
namespace {

// The function may keep its array and change it later.
Tensor copy_array(nb::handle value, DType dtype) {
  nb::object owner;
  return borrow_array(value, dtype, owner).clone();
}

// The engine's Error has no room for a Python exception, so the one that the user will see is made here.
[[noreturn]] void raise_failure(nb::handle callback, const KernelContext& c, nb::handle cause) {
  nb::object summary = callback.attr("summarize")(cause);
  auto code = static_cast<ErrorCode>(nb::cast<int>(summary[0]));
  auto message = nb::cast<nb::bytes>(summary[1]);
  std::vector<Shape> shapes;
  shapes.reserve(c.input_count());
  for (int i = 0; i < c.input_count(); ++i) {
    shapes.emplace_back(c.input(i).dims());
  }
  Error error = explained(Error(code, std::string(message.c_str(), message.size())), c.node(), shapes);
  nb::object failure = callback.attr("failure")(cause, to_str(error.message), error.origin);
  PyErr_SetObject(failure.type().ptr(), failure.ptr());
  throw nb::python_error();
}

Tensors call(nb::handle weak_callback, const KernelContext& c) {
  nb::gil_scoped_acquire gil;
  nb::object callback = weak_callback();
  if (callback.is_none()) {
    invalid("its function has been freed, along with the graph that it was first put in.");
  }
  nb::list arguments;
  for (int i = 0; i < c.input_count(); ++i) {
    arguments.append(to_result(c.input(i)));
  }
  nb::object cause;
  try {
    Tensors results;
    nb::object returned = callback.attr("function")(*arguments);
    for (nb::handle result : returned) {
      results.push_back(copy_array(result[1], static_cast<DType>(nb::cast<int>(result[0]))));
    }
    return results;
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) {
      throw;
    }
    cause = nb::borrow(error.value());
  }
  raise_failure(callback, c, cause);
}

// A function usually refers to its graph, and the collector could not see a cycle that went through the registry.
void register_weakly(CallbackRegistration* registration, std::string name, nb::handle callback) {
  std::shared_ptr<PyObject> weak(nb::weakref(callback).release().ptr(), [](PyObject* object) {
    nb::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  new (registration) CallbackRegistration(
      {.name = std::move(name), .call = [weak](const KernelContext& c) { return call(weak.get(), c); }});
}

Tensors copy_doubles(nb::handle arrays) {
  Tensors tensors;
  for (nb::handle array : arrays) {
    tensors.push_back(copy_array(array, DType::kFloat64));
  }
  return tensors;
}

nb::object central_differences(nb::handle function, nb::handle point, nb::handle weights, double relative_step) {
  auto evaluate = [function](const Tensor& moved) { return copy_doubles(function(to_result(moved))); };
  return to_array(autodiff::central_differences(evaluate, copy_array(point, DType::kFloat64), copy_doubles(weights),
                                                relative_step));
}

void bind(nb::module_& module) {
  nb::class_<CallbackRegistration>(module, "CallbackRegistration")
      .def("__init__", register_weakly)
      .def_prop_ro("token", &CallbackRegistration::token);
  module.def("central_differences", central_differences);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
