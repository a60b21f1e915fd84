// The steps that run compiled code, and hand its results to slots and variables.
#include "base/parallel.h"
#include "compile/hand_over.h"
#include "runtime/executor.h"
#include "runtime/numerics.h"

namespace graphmill {

using compile::Result;
using compile::SegmentInput;

void Executor::detach_slots_from(const Tensor& variable_value) {
  for (Tensor& slot : slots_) {
    if (slot && slot.data() == variable_value.data()) {
      slot = slot.clone();
    }
  }
}

void Executor::pin_variables(const compile::Segment& segment, SegmentState& state) {
  for (size_t i = 0; i < segment.inputs.size(); ++i) {
    const SegmentInput& input = segment.inputs[i];
    if (input.is_variable) {
      state.pins[i] = prepared_.variables[input.index]->pin();
      if (input.is_written && slots_may_share_ && state.pins[i]) {
        detach_slots_from(state.pins[i]);
      }
    }
  }
}

void Executor::deliver_replacements(const compile::Segment& segment, SegmentState& state) {
  const std::vector<Result>& results = state.latest->executable.results();
  size_t next = 0;
  for (const SegmentInput& input : segment.inputs) {
    if (!input.is_written) {
      continue;
    }
    if (Tensor value = std::move(state.replacements[next])) {
      const Result& result = results[next];
      if (result.kind == Result::Kind::kInput &&
          compile::can_hand_over(prepared_.plan, segment, result.index, value.byte_size())) {
        slots_[segment.inputs[result.index].index] = Tensor();
      }
      Device* home = device_of(segment);
      bool is_its_own = (result.kind == Result::Kind::kFresh || value.is_exclusive()) && value.device() == home;
      prepared_.variables[input.index]->replace(is_its_own ? value : value.copied_to(home));
    }
    ++next;
  }
  for (const compile::SegmentOutput& output : segment.outputs) {
    slots_may_share_ = slots_may_share_ || (results[next].kind != Result::Kind::kFresh && !results[next].is_in_place);
    if (output.replaces != compile::kNone && !results[next].is_in_place) {
      slots_[output.slot] = std::move(state.replacements[next]);
    }
    ++next;
  }
  clear(state.pins);
}

void Executor::fail_in(const compile::Segment& segment, Error& error) {
  if (error.origin == kNoOrigin && error.code != ErrorCode::kResourceExhausted) {  // The run was stopped.
    throw std::move(error);
  }
  Tensors inputs = copies_of(state_.segments[segment.id].inputs);
  throw compile::explain_failure(std::move(error), prepared_.plan, segment, inputs, store_);
}

void Executor::run_action(const compile::Segment& segment) {
  SegmentState& state = state_.segments[segment.id];
  UpdateLocks locks(state);
  pin_variables(segment, state);
  if (transfers_) {
    transfers_->bring_keys(segment, state);
  }
  if (!state.latest || !state.latest->matches(state.inputs)) {
    state.kept = Buffer();
    CompileOptions options{optimize_, store_.options.check_numerics ? NumericsCheck::watch_op : nullptr,
                           device_of(segment)};
    state.latest = prepared_.caches[segment.id].get(prepared_.plan, segment, copies_of(state.inputs), store_, options);
  }
  for (const compile::SegmentOutput& output : segment.outputs) {
    Tensor& slot = slots_[output.slot];
    if (output.replaces != compile::kNone && slot && !slot.is_exclusive()) {
      slot = slot.clone();  // A loop's first state belongs to whoever made it.
    }
  }
  try {
    if (transfers_) {
      transfers_->bring_inputs(segment, state);
    }
    state.latest->executable.run(state.inputs, state.outputs, workspace_, state.kept,
                                 [this] { interruption_.check_now(); });
  } catch (Error& error) {
    fail_in(segment, error);
  }
  if (segment.repeats && state.latest->executable.has_micro_batches()) {
    RowOwnership::declare();
  }
  deliver_replacements(segment, state);
}

}  // namespace graphmill
