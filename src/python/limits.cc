// Caps on memory, and loading a model into a confined Session.
#include "base/limits.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "formats/model_files.h"
#include "python/binding.h"
#include "runtime/session.h"

namespace graphmill::python {
namespace {

using nb::literals::operator""_a;

// Python does not own the cap itself, so whichever thread frees the last tensor needs no GIL.
struct MemoryCapHandle {
  explicit MemoryCapHandle(size_t limit) : cap(std::make_shared<MemoryCap>(limit)) {}

  std::shared_ptr<MemoryCap> cap;
};

nb::object call_within_cap(const MemoryCapHandle& handle, const nb::callable& action) {
  const LimitsScope limits({.memory_cap = handle.cap.get()});
  return action();
}

void call_while_loading(std::string folder, std::vector<std::string> paths, const nb::callable& action) {
  const formats::ModelLoading loading(std::move(folder), std::move(paths));
  action();
}

void bind(nb::module_& module) {
  nb::class_<MemoryCapHandle>(module, "MemoryCap")
      .def(nb::init<size_t>(), "limit"_a)
      .def("apply_to", [](const MemoryCapHandle& handle, SessionOptions& options) { options.memory_cap = handle.cap; })
      .def("call", call_within_cap);
  module.def("call_while_loading", call_while_loading);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
