// tf.load_op_library.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "custom_ops/library.h"
#include "python/binding.h"

namespace graphmill::python {
namespace {

std::vector<std::string> load_op_library(const nb::bytes& path, const std::vector<std::string>& compile_flags) {
  std::vector<std::string> op_types;
  for (const OpDef* op : custom_ops::load_library({path.c_str(), path.size()}, compile_flags)) {
    op_types.push_back(op->name);
  }
  return op_types;
}

void bind(nb::module_& module) { module.def("load_op_library", load_op_library); }

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
