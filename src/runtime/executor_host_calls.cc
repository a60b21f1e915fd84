// The steps that call one op's kernel on whole tensors.
#include "graph/explain.h"
#include "graph/kernel_context.h"
#include "graph/light_context.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"
#include "runtime/executor.h"
#include "runtime/numerics.h"
#include "runtime/untrusted.h"

namespace graphmill {
namespace {

using compile::Operand;

void apply_shape_rule(const Node& node, const Tensors& inputs) {
  std::vector<TensorInfo> infos;
  infos.reserve(inputs.size());
  std::vector<const TensorInfo*> pointers;
  for (const Tensor& input : inputs) {
    pointers.push_back(&infos.emplace_back(TensorInfo{input.dtype(), input.dims(), input}));
  }
  ShapeContext context(node, std::move(pointers));
  node.def->shape(context);
}

}  // namespace

void Executor::call_host_kernel(const Node& node, HostCallState& state) {
  if (node.def->light_kernel) {
    LightContext context(node, state.inputs, state.outputs);
    node.def->light_kernel(context);
    return;
  }
  Tensors inputs = copies_of(state.inputs);
  if (node.def->shape) {
    apply_shape_rule(node, inputs);
  }
  if (store_.options.memory_cap) [[unlikely]] {
    require_memory_for_strings(inputs);
  }
  auto check = [this] { interruption_.check_now(); };
  KernelContext context(node, inputs, store_, check);
  Tensors results = node.def->kernel(context);
  expect(results.size() == state.outputs.size(), "a kernel gives a tensor for each output");
  for (size_t i = 0; i < results.size(); ++i) {
    if (state.outputs[i] != nullptr) {
      expect(results[i] && results[i].dtype() == node.outputs[i].dtype, "a kernel gives the dtypes of its schema");
      *state.outputs[i] = std::move(results[i]);
    }
  }
  if (store_.options.check_numerics) {
    NumericsCheck::watch_host_op(node, inputs, state.outputs);
  }
}

void Executor::call_part(const compile::HostCall& call, HostCallState& state) {
  if (call.part == compile::CallPart::kWhole) {
    call_host_kernel(*call.node, state);
  } else if (call.part == compile::CallPart::kStart) {
    WaitCatcher catcher;
    call_host_kernel(*call.node, state);
    waits_[call.node] = std::move(catcher.caught);
  } else if (std::unique_ptr<PendingWait> wait = std::move(waits_[call.node])) {
    wait->finish([this] { interruption_.check_now(); });
  }
}

const Tensor& Executor::input_of(const compile::HostCall& call, size_t i) const {
  const Operand& operand = call.operands[i];
  if (operand.kind == Operand::Kind::kValue) {
    return slots_[operand.id];
  }
  return operand.kind == Operand::Kind::kConstant ? operand.constant : state_.host_calls[call.id].pins[i];
}

void Executor::run_action(const compile::HostCall& call) {
  HostCallState& state = state_.host_calls[call.id];
  const compile::Plan& plan = prepared_.plan;
  bool has_pins = false;
  try {
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Operand& operand = call.operands[i];
      bool is_variable = operand.kind == Operand::Kind::kVariable;
      if (is_variable) {
        state.pins[i] = prepared_.variables[operand.id]->pin();
        has_pins = slots_may_share_ = true;
      }
      if (!input_of(call, i)) {
        compile::fail_without_value((is_variable ? plan.variables : plan.snapshot_sources)[operand.id]);
      }
    }
    if (transfers_) {
      transfers_->bring_inputs(call, state);
    }
    if (recording_ == nullptr) [[likely]] {
      call_part(call, state);
    } else {
      recording_->time_host_op(*call.node, [&] { call_part(call, state); });
    }
  } catch (Error& error) {
    if (error.is_explained && error.origin == kNoOrigin) {  // It arose in a function or a dataset.
      error.origin = call.node->id;
      error.message +=
          text("\nwhile running ", call.node->type, " '", call.node->name, "'", creation_lines(*call.node));
    }
    std::vector<Shape> shapes;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      shapes.push_back(input_of(call, i) ? Shape(input_of(call, i).dims()) : Shape::unknown());
    }
    throw explained(std::move(error), *call.node, shapes);
  }
  if (has_pins) {
    clear(state.pins);
  }
}

}  // namespace graphmill
