// The extension's entry point, and how the engine's errors become Python's.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <new>
#include <stdexcept>
#include <vector>

#include "base/error.h"
#include "kernels/cpu/instruction_sets.h"
#include "python/arrays.h"
#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

std::vector<void (*)(nb::module_&)>& binders() {
  static std::vector<void (*)(nb::module_&)> all;
  return all;
}

void set_python_error(ErrorCode code, std::string_view message, int origin, nb::handle cause = {}) {
  try {
    sleep_if_ended_during([&] {
      auto number = static_cast<int>(code);
      nb::object error = cause.is_valid() ? nb::module_::import_("graphmill.v1._framework.callbacks")
                                                .attr("from_failed_call")(number, to_str(message), origin, cause)
                                          : nb::module_::import_("graphmill.v1._framework.errors")
                                                .attr("from_engine")(number, to_str(message), origin);
      PyErr_SetObject(error.type().ptr(), error.ptr());
    });
  } catch (nb::python_error& failure) {
    failure.restore();
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_python_error(error.code, error.message, error.origin, static_cast<PyObject*>(error.cause.get()));
  } catch (const std::bad_alloc&) {
    set_python_error(ErrorCode::kResourceExhausted, "out of memory.", kNoOrigin);
  } catch (const std::length_error&) {
    set_python_error(ErrorCode::kResourceExhausted, "out of memory: a size is too large to allocate.", kNoOrigin);
  }
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // A program's graphs and sessions usually live until it exits.
  nb::register_exception_translator(translate);
  import_numpy();
  module.def("instruction_sets", cpu::instruction_sets);
  module.def("use_instruction_set", cpu::use_instruction_set);
  module.def("allow_generated_code", cpu::allow_generated_code);
  for (auto* bind : binders()) {
    bind(module);
  }
}

}  // namespace

Bindings::Bindings(void (*bind)(nb::module_&)) { binders().push_back(bind); }

nb::str to_str(std::string_view bytes) {
  PyObject* decoded = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace");
  if (decoded == nullptr) {
    throw nb::python_error();
  }
  return nb::steal<nb::str>(decoded);
}

}  // namespace graphmill::python

NB_MODULE(_core, module) { graphmill::python::bind_all(module); }
