// Defines ops in a shared library, for tf.load_op_library. It needs C++11 and nothing to link to.
//
//   namespace op = graphmill::op;
//
//   const op::Op kCube = op::Op("Cube", "(x: float32) -> (y: float32)")
//       .shape([](op::ShapeContext& c) { c.output(0) = c.input(0); })
//       .kernel([](op::KernelContext& c) { ... })
//       .gradient([](op::GradientContext& c) -> op::Values { return {3 * c.input(0) * c.input(0) * c.grad(0)}; });
//
// op/contexts.h says what each of them sees, and docs/custom-ops.md how a schema is written.
#pragma once

#include "graphmill/op/library.h"

namespace graphmill {
namespace op {

// Make these at namespace scope, so that they exist once the library is loaded.
class Op {
 public:
  Op(const std::string& name, const std::string& schema) : definition_(&detail::define(name)) {
    definition_->schema = schema;
  }

  // Runs on partial shapes when a node is made, and on full ones before each call of the kernel, which may therefore
  // rely on its checks. Without one, outputs have unknown shapes.
  Op& shape(ShapeRule rule) {
    definition_->shape = std::move(rule);
    return *this;
  }

  // It must make every output. Several threads may call it at once.
  Op& kernel(const Kernel& kernel) {
    return kernel_for_node([kernel](Context& /*node*/) { return kernel; });
  }

  // In place of that, for a kernel that sets something up or keeps state: this runs once for each node and Session.
  Op& kernel_for_node(KernelMaker maker) {
    definition_->make_kernel = std::move(maker);
    return *this;
  }

  // Returns a gradient for each input; missing ones at the end are none. One registered from Python takes its place.
  Op& gradient(GradientRule rule) {
    definition_->gradient = std::move(rule);
    return *this;
  }

  // It has an effect or draws random numbers, so it runs in each run that needs it, and never beforehand.
  Op& stateful() {
    definition_->is_stateful = true;
    return *this;
  }

 private:
  detail::Definition* definition_;
};

}  // namespace op
}  // namespace graphmill
