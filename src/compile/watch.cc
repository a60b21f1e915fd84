#include "compile/watch.h"

#include <algorithm>

namespace graphmill::compile {
namespace {

class WatchKernel final : public cpu::Kernel {
 public:
  WatchKernel(Watcher watcher, const Node& node, OpValues shapes)
      : watcher_(watcher), node_(&node), shapes_(std::move(shapes)) {}

  void run(cpu::Arguments arguments) const override {
    OpValues values = shapes_;
    for (std::vector<Tensor>* tensors : {&values.inputs, &values.results, &values.assigned}) {
      for (Tensor& tensor : *tensors) {
        if (tensor && tensor.size() > 0) {
          tensor = Tensor::borrowing(tensor.dtype(), tensor.dims(), *arguments++);
        }
      }
    }
    watcher_(*node_, values);
  }

  // It travels as its Check's message, but words its own errors.
  std::string operator()(const Dims& /*position*/, const std::string& /*value*/) const { return {}; }

 private:
  Watcher watcher_;
  const Node* node_;
  OpValues shapes_;  // Tensors without elements.
};

bool is_watched(ir::Value value) { return value && is_inexact(value.dtype()); }

bool is_new(ir::Value value) {
  if (!is_watched(value)) {
    return false;
  }
  const ir::Instruction& instruction = value.builder->at(value.id);
  return instruction.origin == value.builder->origin;
}

std::vector<Tensor> add_operands(const ir::Values& values, std::vector<int>& operands) {
  std::vector<Tensor> shapes;
  for (ir::Value value : values) {
    shapes.push_back(is_watched(value) ? Tensor::borrowing(value.dtype(), value.dims(), nullptr) : Tensor());
    if (is_watched(value) && value.size() > 0) {
      operands.push_back(value.id);
    }
  }
  return shapes;
}

}  // namespace

void add_watch(ir::Builder& builder, Watcher watcher, const Node& node, const ir::Values& inputs,
               const ir::Values& results, const ir::Values& assigned) {
  if (std::ranges::none_of(results, is_new) && std::ranges::none_of(assigned, is_watched)) {
    return;
  }
  std::vector<int> operands;
  OpValues shapes{add_operands(inputs, operands), add_operands(results, operands), add_operands(assigned, operands)};
  ir::Check watch{WatchKernel(watcher, node, std::move(shapes)), ErrorCode::kInvalidArgument};
  builder.add({std::move(watch), std::move(operands), DType::kBool, {0}});
}

std::unique_ptr<cpu::Kernel> make_watch_kernel(const ir::Check& check) {
  const auto* kernel = check.message.target<WatchKernel>();
  return kernel != nullptr ? std::make_unique<WatchKernel>(*kernel) : nullptr;
}

}  // namespace graphmill::compile
