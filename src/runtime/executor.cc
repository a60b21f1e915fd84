#include "runtime/executor.h"

#include <algorithm>

#include "graph/explain.h"
#include "graph/kernel_context.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"

namespace graphmill {
namespace {

using compile::Operand;
using compile::Result;
using compile::SegmentInput;

// Takes the locks in one order everywhere, so that runs cannot deadlock.
std::vector<std::unique_lock<std::mutex>> lock_updates(const compile::Segment& segment, const PreparedRun& prepared) {
  std::vector<std::mutex*> mutexes;
  for (const SegmentInput& input : segment.inputs) {
    if (input.is_locked) {
      mutexes.push_back(&prepared.variables[input.index]->update_mutex);
    }
  }
  std::sort(mutexes.begin(), mutexes.end(), std::less<>());
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(mutexes.size());
  for (std::mutex* mutex : mutexes) {
    locks.emplace_back(*mutex);
  }
  return locks;
}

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

void clear(std::vector<Tensor>& tensors) { std::fill(tensors.begin(), tensors.end(), Tensor()); }

}  // namespace

Executor::Executor(const PreparedRun& prepared, RunState& state, compile::Workspace& workspace, VariableStore& store,
                   Interruption& interruption, bool optimize)
    : prepared_(prepared),
      state_(state),
      slots_(state.slots),
      workspace_(workspace),
      store_(store),
      interruption_(interruption),
      optimize_(optimize) {
  state.slots.resize(prepared.plan.slot_count);
  state.segments.resize(prepared.plan.segment_count);
}

Executor::~Executor() {
  clear(slots_);
  if (!has_finished_) {
    for (SegmentState& segment : state_.segments) {
      clear(segment.inputs);
      clear(segment.outputs);
    }
  }
}

std::vector<Tensor> Executor::run(std::span<const Tensor> feeds) {
  std::copy(feeds.begin(), feeds.end(), slots_.begin());
  run_steps(prepared_.plan.steps);
  interruption_.check_deadline();
  has_finished_ = true;
  return take_results();
}

void Executor::run_steps(const std::vector<compile::Step>& steps) {
  for (const compile::Step& step : steps) {
    if (std::all_of(step.guards.begin(), step.guards.end(), [this](const auto& guard) { return holds(guard); })) {
      interruption_.check();
      std::visit([this](const auto& action) { run_action(action); }, step.action);
    }
    for (int slot : step.released_slots) {
      slots_[slot] = Tensor();
    }
  }
}

bool Executor::holds(const compile::Guard& guard) const {
  const Tensor& predicate = slots_[guard.slot];
  if (predicate.rank() != 0) {
    throw explained(
        Error(ErrorCode::kInvalidArgument,
              text("it decides a branch or a loop, so it must be a scalar, but its shape is ", predicate.dims(), ".")),
        *guard.predicate);
  }
  return *static_cast<const bool*>(predicate.data()) == guard.side;
}

void Executor::run_action(const compile::Loop& loop) {
  while (true) {
    run_steps(loop.steps);
    if (!*static_cast<const bool*>(slots_[loop.predicate_slot].data())) {
      return;
    }
    for (const compile::Carry& carry : loop.carries) {
      std::swap(slots_[carry.current], slots_[carry.next]);
    }
  }
}

void Executor::detach_slots_from(const Tensor& variable_value) {
  for (Tensor& slot : slots_) {
    if (slot && slot.data() == variable_value.data()) {
      slot = slot.clone();
    }
  }
}

void Executor::gather_inputs(const compile::Segment& segment, SegmentState& state) {
  state.inputs.resize(segment.inputs.size());
  for (size_t i = 0; i < segment.inputs.size(); ++i) {
    const SegmentInput& input = segment.inputs[i];
    if (input.is_variable) {
      state.inputs[i] = prepared_.variables[input.index]->pin();
      if (input.is_written && slots_may_share_ && state.inputs[i]) {
        detach_slots_from(state.inputs[i]);
      }
    }
  }
  for (size_t i = 0; i < segment.inputs.size(); ++i) {
    if (!segment.inputs[i].is_variable) {
      state.inputs[i] = slots_[segment.inputs[i].index];
    }
  }
}

void Executor::deliver_outputs(const compile::Segment& segment, SegmentState& state) {
  const std::vector<Result>& results = state.latest->executable.results();
  size_t next = 0;
  for (const SegmentInput& input : segment.inputs) {
    if (!input.is_written) {
      continue;
    }
    if (Tensor value = std::move(state.outputs[next])) {
      prepared_.variables[input.index]->replace(results[next].kind == Result::Kind::kFresh ? value : value.clone());
    }
    ++next;
  }
  for (const compile::SegmentOutput& output : segment.outputs) {
    slots_may_share_ = slots_may_share_ || results[next].kind != Result::Kind::kFresh;
    slots_[output.slot] = std::move(state.outputs[next++]);
  }
  clear(state.inputs);
}

void Executor::run_action(const compile::Segment& segment) {
  SegmentState& state = state_.segments[segment.id];
  std::vector<std::unique_lock<std::mutex>> locks = lock_updates(segment, prepared_);
  gather_inputs(segment, state);
  if (!state.latest || !state.latest->matches(state.inputs)) {
    state.latest = prepared_.caches[segment.id].get(prepared_.plan, segment, state.inputs, store_, optimize_);
    state.outputs.resize(state.latest->executable.results().size());
  }
  // What the last iteration of a loop left in the slots can be filled again.
  auto reusable = state.outputs.end() - static_cast<ptrdiff_t>(segment.outputs.size());
  for (const compile::SegmentOutput& output : segment.outputs) {
    *reusable++ = std::move(slots_[output.slot]);
  }
  try {
    state.latest->executable.run(state.inputs, state.outputs, workspace_);
  } catch (Error& error) {
    locks.clear();
    throw compile::explain_failure(std::move(error), prepared_.plan, segment, state.inputs, store_);
  }
  deliver_outputs(segment, state);
}

Tensor Executor::host_operand(const Operand& operand) const {
  if (operand.kind == Operand::Kind::kConstant) {
    return operand.constant;
  }
  bool is_variable = operand.kind == Operand::Kind::kVariable;
  Tensor tensor = is_variable ? prepared_.variables[operand.id]->pin() : slots_[operand.id];
  if (!tensor) {
    compile::fail_without_value((is_variable ? prepared_.plan.variables : prepared_.plan.snapshot_sources)[operand.id]);
  }
  return tensor;
}

void Executor::run_action(const compile::HostCall& call) {
  const Node& node = *call.node;
  Tensors inputs;
  Tensors results;
  try {
    for (const Operand& operand : call.operands) {
      inputs.push_back(host_operand(operand));
      slots_may_share_ = slots_may_share_ || operand.kind == Operand::Kind::kVariable;
    }
    if (node.def->shape) {
      apply_shape_rule(node, inputs);
    }
    KernelContext context(node, inputs, store_);
    results = node.def->kernel(context);
    expect(results.size() == call.result_slots.size(), "a kernel gives a tensor for each output");
  } catch (Error& error) {
    std::vector<Shape> shapes;
    for (const Tensor& input : inputs) {
      shapes.emplace_back(input.dims());
    }
    throw explained(std::move(error), node, shapes);
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (call.result_slots[i] != compile::kNone) {
      expect(results[i] && results[i].dtype() == node.outputs[i].dtype, "a kernel gives the dtypes of its schema");
      slots_[call.result_slots[i]] = std::move(results[i]);
    }
  }
}

std::vector<Tensor> Executor::take_results() {
  const std::vector<int>& result_slots = prepared_.plan.result_slots;
  std::vector<Tensor> results(result_slots.size());
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = std::move(slots_[result_slots[i]]);
    if (!results[i]) {
      Output fetch = prepared_.signature.fetches[i];
      throw explained(Error(ErrorCode::kInvalidArgument,
                            text("'", fetch.name(), "' is fetched, but it has no value: it was made inside a branch ",
                                 "that this run did not take. Fetch the result of the cond instead.")),
                      *fetch.node);
    }
  }
  for (Tensor& result : results) {
    if (!result.is_exclusive()) {
      result = result.clone();
    }
  }
  return results;
}

}  // namespace graphmill
