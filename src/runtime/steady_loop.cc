#include "runtime/steady_loop.h"

#include <algorithm>
#include <cstring>

#include "graph/op_def.h"
#include "runtime/counted_loop.h"

namespace graphmill {
namespace {

using compile::kNone;
using compile::Result;

bool is_plain(const Tensor& tensor, const Dims& dims) {
  return tensor && tensor.is_exclusive() && tensor.dims() == dims && !is_boxed(tensor.dtype());
}

}  // namespace

SteadyLoop::SteadyLoop(Executor& executor, const compile::Loop& loop)
    : executor_(executor), loop_(loop), slots_(executor.slots_) {}

SteadyLoop::~SteadyLoop() {
  for (const compile::Step& step : loop_.steps) {
    if (const auto* segment = std::get_if<compile::Segment>(&step.action)) {
      std::vector<Tensor>& pins = executor_.state_.segments[segment->id].pins;
      std::fill(pins.begin(), pins.end(), Tensor());
    }
  }
}

bool SteadyLoop::bind_conditions(const compile::Step& step, BoundStep& bound) const {
  for (const compile::Guard& guard : step.guards) {
    const Tensor& predicate = slots_[guard.slot];
    if (!predicate || predicate.rank() != 0) {
      return false;
    }
    bound.conditions.push_back({static_cast<const bool*>(predicate.data()), guard.side});
  }
  return true;
}

// Whether running the segment again leaves every slot and variable with the tensor that it has now.
bool SteadyLoop::can_bind(const compile::Segment& segment) const {
  const SegmentState& state = executor_.state_.segments[segment.id];
  if (!state.latest || !state.latest->matches(state.inputs)) {
    return false;
  }
  const std::vector<Result>& results = state.latest->executable.results();
  size_t written_count = results.size() - segment.outputs.size();
  for (size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    if (i < written_count) {
      if (!result.is_in_place) {
        return false;
      }
      continue;
    }
    const compile::SegmentOutput& output = segment.outputs[i - written_count];
    bool stays_put = result.is_in_place || (result.kind == Result::Kind::kFresh && output.replaces == kNone);
    if (!stays_put || !is_plain(slots_[output.slot], result.dims)) {
      return false;
    }
  }
  return true;
}

void SteadyLoop::bind_segment(const compile::Segment& segment, BoundStep& bound) {
  SegmentState& state = executor_.state_.segments[segment.id];
  bound.segment = &segment;
  bound.state = &state;
  for (size_t i = 0; i < segment.inputs.size(); ++i) {
    if (segment.inputs[i].is_keyed && *state.inputs[i]) {
      const Tensor& expected = state.latest->examples()[i];
      bound.keys.push_back({state.inputs[i]->data(), expected.data(), expected.byte_size()});
    }
  }
  executor_.workspace_.arena_of(state.latest->executable.arena_bytes());
}

bool SteadyLoop::bind_light_call(const compile::HostCall& call, BoundStep& bound) const {
  if (!call.node->def->light_kernel || call.result_slots.size() != 1) {
    return false;
  }
  bound.light_call = &call;
  if (call.result_slots[0] != kNone) {
    bound.result = &slots_[call.result_slots[0]];
    bound.result_data = *bound.result ? bound.result->data() : nullptr;
  }
  return true;
}

// The executor swaps tensors; here they must stay where they are, so their elements are copied.
bool SteadyLoop::bind_carries() {
  for (const compile::Carry& carry : loop_.carries) {
    const Tensor& current = slots_[carry.current];
    const Tensor& next = slots_[carry.next];
    if (!next || !is_plain(current, next.dims())) {
      return false;
    }
    moves_.push_back({current.data(), next.data(), next.byte_size()});
  }
  return true;
}

bool SteadyLoop::bind() {
  // Pinning may give slots new tensors, so it comes before any address is taken.
  for (const compile::Step& step : loop_.steps) {
    if (const auto* segment = std::get_if<compile::Segment>(&step.action)) {
      executor_.pin_variables(*segment, executor_.state_.segments[segment->id]);
    }
  }
  for (size_t position = 0; position < loop_.steps.size(); ++position) {
    const compile::Step& step = loop_.steps[position];
    if (step.once != kNone && executor_.state_.has_run[step.once] != 0) {
      continue;
    }
    BoundStep& bound = steps_.emplace_back(BoundStep{.position = position});
    const auto* segment = std::get_if<compile::Segment>(&step.action);
    const auto* call = std::get_if<compile::HostCall>(&step.action);
    if (!bind_conditions(step, bound) || step.once != kNone) {
      continue;
    }
    if (segment != nullptr && can_bind(*segment)) {
      bind_segment(*segment, bound);
    } else if ((call == nullptr || !bind_light_call(*call, bound)) && step.guards.size() <= 1) {
      return false;  // Every iteration would stop here.
    }
  }
  for (const BoundStep& step : steps_) {
    if (step.segment != nullptr) {
      step.state->latest->executable.bind(step.state->inputs, step.state->outputs, executor_.workspace_.arena.data(),
                                          step.state->kept, step.state->arguments);
    }
  }
  predicate_ = static_cast<const bool*>(slots_[loop_.predicate_slot].data());
  return bind_carries();
}

void SteadyLoop::call_kernels(const BoundStep& step) {
  UpdateLocks locks(*step.state);
  try {
    step.state->latest->executable.call_kernels(step.state->arguments.data(),
                                                [this] { executor_.interruption_.check_now(); });
  } catch (Error& error) {
    executor_.fail_in(*step.segment, error);
  }
}

inline void SteadyLoop::advance() {
  for (const Move& move : moves_) {
    std::memcpy(move.to, move.from, move.bytes);
  }
  executor_.interruption_.check();
}

// Whether the loop is only kernels: those of the condition, and then those of the body.
bool SteadyLoop::is_only_kernels() const {
  auto is_in_body = [this](const Condition& condition) { return condition.value == predicate_ && condition.side; };
  auto is_plain_step = [&](const BoundStep& step) {
    return step.segment != nullptr && step.keys.empty() && step.state->locks.empty() &&
           std::ranges::all_of(step.conditions, is_in_body);
  };
  return std::ranges::all_of(steps_, is_plain_step) &&
         std::ranges::is_partitioned(steps_, [](const BoundStep& step) { return step.conditions.empty(); });
}

// Whether those kernels can be called with nothing in between.
bool SteadyLoop::is_bare() const {
  return std::ranges::none_of(steps_, [](const BoundStep& step) {
    const compile::Executable& executable = step.state->latest->executable;
    return executable.is_kept_on_one_thread() || std::ranges::any_of(executable.calls(), &compile::Call::is_long);
  });
}

void SteadyLoop::skip_ahead_if_counted() {
  std::vector<BoundCall> condition;
  std::vector<BoundCall> body;
  for (const BoundStep& step : steps_) {
    for (const compile::Call& call : step.state->latest->executable.calls()) {
      (step.conditions.empty() ? condition : body)
          .push_back({&call, step.state->arguments.data() + call.first_address});
    }
  }
  run_if_counted(condition, predicate_, body, [this] { executor_.interruption_.check_now(); });
}

void SteadyLoop::run_bare() {
  std::vector<BareCall> condition;
  std::vector<BareCall> body;
  for (const BoundStep& step : steps_) {
    for (const compile::Call& call : step.state->latest->executable.calls()) {
      BareCall bare{call.kernel.get(), step.state->arguments.data() + call.first_address, &step, call.origin};
      (step.conditions.empty() ? condition : body).push_back(bare);
    }
  }
  auto run_all = [this](const std::vector<BareCall>& calls) {
    for (const BareCall& call : calls) {
      try {
        call.kernel->run(call.arguments);
      } catch (Error& error) {
        error.origin = error.origin == kNoOrigin ? call.origin : error.origin;
        executor_.fail_in(*call.step->segment, error);
      }
    }
  };
  for (run_all(condition); *predicate_; run_all(condition)) {
    run_all(body);
    advance();
  }
}

size_t SteadyLoop::run() {
  if (!bind()) {
    return 0;
  }
  if (executor_.recording_ == nullptr && is_only_kernels()) {
    if (moves_.empty()) {
      skip_ahead_if_counted();
    }
    if (is_bare()) {
      run_bare();
      return loop_.steps.size();
    }
  }
  auto fails = [](const Condition& condition) { return *condition.value != condition.side; };
  auto differs = [](const Key& key) { return std::memcmp(key.value, key.expected, key.bytes) != 0; };
  while (true) {
    for (const BoundStep& step : steps_) {
      if (std::any_of(step.conditions.begin(), step.conditions.end(), fails)) {
        continue;
      }
      if (step.light_call != nullptr) {
        executor_.run_action(*step.light_call);
        if (step.result != nullptr && step.result->data() != step.result_data) {
          return step.position + 1;
        }
      } else if (step.segment == nullptr || std::any_of(step.keys.begin(), step.keys.end(), differs)) {
        return step.position;
      } else {
        call_kernels(step);
      }
    }
    if (!*predicate_) {
      return loop_.steps.size();
    }
    advance();
  }
}

}  // namespace graphmill
