#include "compile/watch.h"

#include <algorithm>

#include "ir/program.h"

namespace graphmill::compile {
namespace {

OpValues with_elements(OpValues shapes, void* const* operands) {
  for (std::vector<Tensor>* tensors : {&shapes.inputs, &shapes.results, &shapes.assigned}) {
    for (Tensor& tensor : *tensors) {
      if (tensor && tensor.size() > 0) {
        tensor = Tensor::borrowing(tensor.dtype(), tensor.dims(), *operands++);
      }
    }
  }
  return shapes;
}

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
  ir::Check watch{.code = ErrorCode::kInvalidArgument,
                  .own_test = [watcher, node = &node, shapes](void* const* memory) {
                    watcher(*node, with_elements(shapes, memory));
                  }};
  builder.add({std::move(watch), std::move(operands), DType::kBool, {0}});
}

}  // namespace graphmill::compile
