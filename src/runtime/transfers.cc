#include "runtime/transfers.h"

#include "graph/op_def.h"

namespace graphmill {
namespace {

using compile::kNone;
using compile::SegmentInput;

bool is_same(const Tensor& a, const Tensor& b) { return a && b && a.data() == b.data() && a.dims() == b.dims(); }

int slot_of(const SegmentInput& input) { return input.is_variable ? kNone : input.index; }

}  // namespace

const Tensor* Transfers::on(Device* device, const Tensor* tensor, int slot) {
  if (!*tensor || tensor->device() == device) {
    return tensor;
  }
  if (slot == kNone) {
    return &copies_of_variables_.emplace_back(tensor->copied_to(device));
  }
  Copy& copy = copies_[slot];
  if (!is_same(copy.original, *tensor)) {
    copy = {};  // The old one goes first, so that a loop's copies keep one address.
    copy = {*tensor, tensor->copied_to(device)};
  }
  return &copy.elsewhere;
}

void Transfers::bring_keys(const compile::Segment& segment, SegmentState& state) {
  for (size_t i = 0; i < segment.inputs.size(); ++i) {
    const SegmentInput& input = segment.inputs[i];
    const Tensor& tensor = input.is_variable ? state.pins[i] : slots_[input.index];
    state.inputs[i] = input.is_keyed ? on(nullptr, &tensor, slot_of(input)) : &tensor;
  }
}

void Transfers::bring_inputs(const compile::Segment& segment, SegmentState& state) {
  const compile::Executable& executable = state.latest->executable;
  Device* device = executable.device();
  for (const compile::Result& result : executable.results()) {
    if (!result.is_in_place) {
      continue;
    }
    const SegmentInput& input = segment.inputs[result.index];
    Tensor& tensor = input.is_variable ? state.pins[result.index] : slots_[input.index];
    if (tensor.device() != device) {
      tensor = tensor.copied_to(device);
      if (input.is_variable) {
        prepared_.variables[input.index]->replace(tensor);
      }
    }
  }
  for (size_t i : executable.touched_inputs()) {
    const SegmentInput& input = segment.inputs[i];
    state.inputs[i] = on(device, input.is_variable ? &state.pins[i] : &slots_[input.index], slot_of(input));
  }
}

void Transfers::bring_inputs(const compile::HostCall& call, HostCallState& state) {
  for (size_t i = 0; i < call.operands.size(); ++i) {
    const compile::Operand& operand = call.operands[i];
    if (operand.kind == compile::Operand::Kind::kConstant) {
      continue;
    }
    bool is_variable = operand.kind == compile::Operand::Kind::kVariable;
    const Tensor& tensor = is_variable ? state.pins[i] : slots_[operand.id];
    bool stays = keeps_elements_ && call.node->def->passes_elements_on && !call.node->input_args[i]->type_attr.empty();
    state.inputs[i] = stays ? &tensor : on(nullptr, &tensor, is_variable ? kNone : operand.id);
  }
}

void Transfers::end_step() {
  copies_of_variables_.clear();
  std::erase_if(copies_, [this](const auto& entry) { return !is_same(entry.second.original, slots_[entry.first]); });
}

}  // namespace graphmill
