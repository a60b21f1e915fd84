#include "runtime/prepared_run.h"

#include <algorithm>

namespace graphmill {
namespace {

void wire(const compile::Segment& segment, const PreparedRun& prepared, RunState& run) {
  SegmentState& state = run.segments[segment.id];
  state.pins.resize(segment.inputs.size());
  state.replacements.resize(segment.inputs.size() + segment.outputs.size());
  for (const compile::SegmentInput& input : segment.inputs) {
    state.inputs.push_back(input.is_variable ? &state.pins[state.inputs.size()] : &run.slots[input.index]);
    if (input.is_written) {
      state.outputs.push_back(&state.replacements[state.outputs.size()]);
    }
    // Checked updates are not made in place, so without a lock one could undo another.
    if (input.is_locked || (input.is_variable && input.is_written && prepared.store->options.check_numerics)) {
      state.locks.push_back(&prepared.variables[input.index]->update_mutex);
    }
  }
  for (const compile::SegmentOutput& output : segment.outputs) {
    bool is_direct = output.replaces == compile::kNone;
    state.outputs.push_back(is_direct ? &run.slots[output.slot] : &state.replacements[state.outputs.size()]);
  }
  std::sort(state.locks.begin(), state.locks.end(), std::less<>());
  // Two nodes may name one variable.
  state.locks.erase(std::unique(state.locks.begin(), state.locks.end()), state.locks.end());
}

void wire(const compile::HostCall& call, const PreparedRun& /*prepared*/, RunState& run) {
  HostCallState& state = run.host_calls[call.id];
  state.pins.resize(call.operands.size());
  for (const compile::Operand& operand : call.operands) {
    switch (operand.kind) {
      case compile::Operand::Kind::kValue: state.inputs.push_back(&run.slots[operand.id]); break;
      case compile::Operand::Kind::kConstant: state.inputs.push_back(&operand.constant); break;
      case compile::Operand::Kind::kVariable: state.inputs.push_back(&state.pins[state.inputs.size()]); break;
    }
  }
  for (int slot : call.result_slots) {
    state.outputs.push_back(slot == compile::kNone ? nullptr : &run.slots[slot]);
  }
}

void wire(const std::vector<compile::Step>& steps, const PreparedRun& prepared, RunState& run);

void wire(const compile::Loop& loop, const PreparedRun& prepared, RunState& run) { wire(loop.steps, prepared, run); }

void wire(const std::vector<compile::Step>& steps, const PreparedRun& prepared, RunState& run) {
  for (const compile::Step& step : steps) {
    std::visit([&](const auto& action) { wire(action, prepared, run); }, step.action);
  }
}

}  // namespace

void RunState::set_up(const PreparedRun& prepared) {
  const compile::Plan& plan = prepared.plan;
  *this = {.slots = std::vector<Tensor>(plan.slot_count),
           .segments = std::vector<SegmentState>(plan.segment_count),
           .host_calls = std::vector<HostCallState>(plan.host_call_count),
           .has_run = std::vector<uint8_t>(plan.once_count)};
  wire(plan.steps, prepared, *this);
  is_set_up = true;
}

void PreparedRun::drop_compiled_code() const {
  states.clear();
  for (SpecializationCache& cache : caches) {
    cache.clear();
  }
}

PreparedRun::PreparedRun(const Signature& signature, SessionStore& store, compile::Placement placement)
    : signature(signature),
      plan(compile::make_plan(signature, placement)),
      store(&store),
      caches(plan.segment_count),
      reclaimable_(store.options.memory_cap, [this] { drop_compiled_code(); }) {
  for (Output feed : signature.feeds) {
    feed_shapes.push_back(feed.shape());
  }
  for (const Node* node : plan.variables) {
    variables.push_back(store.variable(*node));
  }
}

}  // namespace graphmill
