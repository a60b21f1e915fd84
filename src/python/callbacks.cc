// Python functions as the engine's callbacks. The other half is graphmill/v1/_framework/callbacks.py.
#include "graph/callbacks.h"

#include <nanobind/stl/string.h>

#include "autodiff/central_differences.h"
#include "base/error.h"
#include "graph/kernel_context.h"
#include "python/arrays.h"
#include "python/exceptions.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

// The function may keep its array and change it later.
Tensor copy_array(nb::handle value, DType dtype) {
  nb::object owner;
  return borrow_array(value, dtype, owner).clone();
}

// For an object that the engine may drop on any thread, even after the interpreter has gone.
std::shared_ptr<PyObject> share(nb::object object) {
  return {object.release().ptr(), [](PyObject* held) {
            if (Py_IsInitialized() != 0) {
              WithGil gil;
              sleep_if_ended_during([held] { Py_DECREF(held); });
            }
          }};
}

[[noreturn]] void raise_failure(nb::handle callback, nb::object cause) {
  nb::object summary = callback.attr("summarize")(cause);
  auto message = nb::cast<nb::bytes>(summary[1]);
  Error error(static_cast<ErrorCode>(nb::cast<int>(summary[0])), std::string(message.c_str(), message.size()));
  if (nb::cast<bool>(summary[2])) {
    error.cause = share(std::move(cause));
  }
  throw std::move(error);
}

Tensors call_with_gil(nb::handle callback, const KernelContext& c) {
  if (callback.is_none()) {
    invalid("its function has been freed, along with the graph that it was first put in.");
  }
  nb::list arguments;
  for (int i = 0; i < c.input_count(); ++i) {
    arguments.append(to_result(c.input(i)));
  }
  nb::object function = callback.attr("function");
  nb::tuple packed(arguments);
  nb::object cause;
  try {
    Tensors results;
    // The guard is innermost, so that a thread that Python ends here frees no object on its way out.
    nb::object returned;
    sleep_if_ended_during([&] { returned = nb::steal(PyObject_CallObject(function.ptr(), packed.ptr())); });
    if (!returned.is_valid()) {
      throw nb::python_error();
    }
    for (nb::handle result : returned) {
      results.push_back(copy_array(result[1], static_cast<DType>(nb::cast<int>(result[0]))));
    }
    return results;
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) {
      throw;
    }
    cause = exception_of(error);
  }
  raise_failure(callback, std::move(cause));
}

Tensors call(nb::handle weak_callback, const KernelContext& c) {
  if (Py_IsInitialized() == 0) {
    fail(ErrorCode::kCancelled, "Python is exiting.");
  }
  WithGil gil;
  const nb::error_scope pending;  // A session that an exception frees on its way still closes its generators.
  Tensors results;
  sleep_if_ended_during([&] { results = call_with_gil(weak_callback(), c); });
  return results;
}

// A function usually refers to its graph, and the collector could not see a cycle that went through the registry.
void register_weakly(CallbackRegistration* registration, std::string name, nb::handle callback) {
  std::shared_ptr<PyObject> weak = share(nb::weakref(callback));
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
