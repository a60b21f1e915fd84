// Turns an error that C++ has caught back into Python's exception object.
#pragma once

#include "python/binding.h"

namespace graphmill::python {

// Before Python 3.12, an error raised from C may hold only its class and the arguments for it.
inline nb::object exception_of(const nb::python_error& error) {
  PyObject* type = error.type().inc_ref().ptr();
  PyObject* value = error.value().inc_ref().ptr();
  PyObject* traceback = error.traceback().release().ptr();
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) {
    PyException_SetTraceback(value, traceback);
  }
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return nb::steal(value);
}

}  // namespace graphmill::python
