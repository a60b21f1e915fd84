// REGISTER_OP.
#pragma once

#include <map>

#include "tensorflow/core/framework/shape_inference.h"

namespace tensorflow {
namespace layer {

// By op type. Each gives nothing for a node that it does not serve.
GRAPHMILL_PER_LIBRARY inline std::multimap<string, op::KernelMaker>& kernel_makers() {
  static auto* const all = new std::multimap<string, op::KernelMaker>;
  return *all;
}

inline op::Kernel choose_kernel(const string& op_type, op::Context& node) {
  const auto makers = kernel_makers().equal_range(op_type);
  for (auto maker = makers.first; maker != makers.second; ++maker) {
    if (op::Kernel kernel = maker->second(node)) {
      return kernel;
    }
  }
  op::invalid("No OpKernel was registered to support Op '", op_type, "': its library has no CPU kernel",
              makers.first == makers.second ? ", and graphmill runs no other." : " for these dtypes.");
}

class OpBuilder {
 public:
  explicit OpBuilder(const string& name) : definition_(&op::detail::define(name)) {
    definition_->checks_runs = false;
    definition_->make_kernel = [name](op::Context& node) { return choose_kernel(name, node); };
  }

  OpBuilder& Input(const string& spec) { return add(definition_->inputs, spec); }
  OpBuilder& Output(const string& spec) { return add(definition_->outputs, spec); }
  OpBuilder& Attr(const string& spec) { return add(definition_->attrs, spec); }
  OpBuilder& SetIsStateful() {
    definition_->is_stateful = true;
    return *this;
  }
  OpBuilder& SetShapeFn(const std::function<Status(shape_inference::InferenceContext*)>& function) {
    definition_->shape = [function](op::ShapeContext& shapes) {
      shape_inference::InferenceContext context(shapes);
      raise_unless_ok(function(&context));
    };
    return *this;
  }

  // These cannot change a result.
  OpBuilder& Doc(const string& /*text*/) { return *this; }
  OpBuilder& SetIsCommutative() { return *this; }
  OpBuilder& SetIsAggregate() { return *this; }

 private:
  OpBuilder& add(std::vector<string>& specs, const string& spec) {
    specs.push_back(spec);
    return *this;
  }

  op::detail::Definition* definition_;
};

}  // namespace layer
}  // namespace tensorflow

#define REGISTER_OP(name)                                                                \
  static const ::tensorflow::layer::OpBuilder GRAPHMILL_FRESH_NAME TF_ATTRIBUTE_UNUSED = \
      ::tensorflow::layer::OpBuilder(name)
