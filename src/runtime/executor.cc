#include "runtime/executor.h"

#include <algorithm>

#include "base/limits.h"
#include "base/parallel.h"
#include "compile/hand_over.h"
#include "data/run_handles.h"
#include "graph/explain.h"
#include "graph/kernel_context.h"
#include "graph/light_context.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"
#include "runtime/numerics.h"
#include "runtime/steady_loop.h"
#include "runtime/untrusted.h"

namespace graphmill {
namespace {

using compile::Operand;
using compile::Result;
using compile::SegmentInput;

Tensors copies_of(std::span<const Tensor* const> tensors) {
  Tensors copies;
  copies.reserve(tensors.size());
  for (const Tensor* tensor : tensors) {
    copies.push_back(*tensor);
  }
  return copies;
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

// Null if it asks for nothing.
const Graph* graph_of(const Signature& signature) {
  if (!signature.fetches.empty()) {
    return signature.fetches[0].node->graph;
  }
  return signature.targets.empty() ? nullptr : signature.targets[0]->graph;
}

void clear(std::vector<Tensor>& tensors) { std::fill(tensors.begin(), tensors.end(), Tensor()); }

}  // namespace

Executor::Executor(const PreparedRun& prepared, RunState& state, compile::Workspace& workspace, SessionStore& store,
                   Interruption& interruption, bool optimize)
    : prepared_(prepared),
      state_(state),
      slots_(state.slots),
      workspace_(workspace),
      store_(store),
      interruption_(interruption),
      optimize_(optimize) {
  if (!state.is_set_up) {
    state.set_up(prepared);
  }
  if (store.options.device != nullptr) {
    transfers_ = std::make_unique<Transfers>(prepared, slots_, !store.options.check_numerics);
  }
}

Executor::~Executor() {
  clear(slots_);
  if (has_finished_) {
    return;
  }
  for (SegmentState& segment : state_.segments) {
    clear(segment.pins);
    clear(segment.replacements);
    segment.kept = Buffer();
  }
  for (HostCallState& call : state_.host_calls) {
    clear(call.pins);
  }
}

std::vector<Tensor> Executor::run(std::span<const Tensor> feeds) {
  std::copy(feeds.begin(), feeds.end(), slots_.begin());
  run_steps(prepared_.plan.steps);
  interruption_.check_deadline();
  has_finished_ = true;
  return take_results();
}

bool Executor::is_due(const compile::Step& step) const {
  return (step.once == compile::kNone || state_.has_run[step.once] == 0) &&
         std::all_of(step.guards.begin(), step.guards.end(), [this](const auto& guard) { return holds(guard); });
}

void Executor::run_steps(std::span<const compile::Step> steps) {
  for (const compile::Step& step : steps) {
    if (is_due(step)) {
      interruption_.check();
      std::visit([this](const auto& action) { run_action(action); }, step.action);
      if (step.once != compile::kNone) {
        state_.has_run[step.once] = 1;
      }
    }
    for (int slot : step.released_slots) {
      slots_[slot] = Tensor();
    }
    if (transfers_) {
      transfers_->end_step();
    }
  }
}

bool Executor::holds(const compile::Guard& guard) const {
  const Tensor& predicate = transfers_ ? transfers_->on_host(guard.slot) : slots_[guard.slot];
  if (predicate.rank() != 0) {
    throw explained(
        Error(ErrorCode::kInvalidArgument,
              text("it decides a branch or a loop, so it must be a scalar, but its shape is ", predicate.dims(), ".")),
        *guard.predicate);
  }
  return *static_cast<const bool*>(predicate.data()) == guard.side;
}

bool Executor::goes_on(const compile::Loop& loop) const { return holds({loop.predicate_slot, true, loop.condition}); }

void Executor::run_action(const compile::Loop& loop) {
  for (const compile::Step& step : loop.steps) {
    if (step.once != compile::kNone) {
      state_.has_run[step.once] = 0;
    }
  }
  RowOwnership ownership;
  iterate(loop);
  for (const compile::Step& step : loop.steps) {
    if (const auto* segment = std::get_if<compile::Segment>(&step.action)) {
      state_.segments[segment->id].kept = Buffer();
    }
  }
}

void Executor::iterate(const compile::Loop& loop) {
  // Trying for the steady form costs about as much as a few iterations, so it is tried less and less often.
  constexpr uint64_t kFirstTry = 4;
  uint64_t next_try = kFirstTry;
  for (uint64_t iteration = 0;; ++iteration) {
    size_t first_step = 0;
    if (iteration == next_try && optimize_ && !transfers_) {
      next_try *= 2;
      first_step = SteadyLoop(*this, loop).run();
    }
    run_steps(std::span(loop.steps).subspan(first_step));
    if (!goes_on(loop)) {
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
    if (!result.is_exclusive() || result.device() != nullptr) {
      result = result.copied_to(nullptr);
    }
  }
  return results;
}

namespace {

// Runs under a profile, a check of the numbers, or both.
[[gnu::noinline]] std::vector<Tensor> execute_observed(const PreparedRun& prepared, std::span<const Tensor> feeds,
                                                       SessionStore& store, Interruption& interruption, RunState& state,
                                                       compile::Workspace& workspace) {
  std::optional<Recording> recording;
  if (store.options.profile || Recording::innermost() != nullptr) {
    recording.emplace(Recording::Options{
        .profile = store.options.profile.get(), .graph = graph_of(prepared.signature), .labels = &store.labels});
  }
  std::optional<NumericsCheck> check;
  if (store.options.check_numerics) {
    check.emplace(prepared.signature, feeds, interruption.is_for_function());
  }
  Executor executor(prepared, state, workspace, store, interruption, store.options.optimize);
  std::vector<Tensor> results = executor.run(feeds);
  if (check && !interruption.is_for_function()) {
    check->check_results(results);
  }
  if (recording) {
    recording->hand_over();
  }
  return results;
}

}  // namespace

std::vector<Tensor> execute(const PreparedRun& prepared, std::span<const Tensor> feeds, SessionStore& store,
                            Interruption& interruption) {
  ComputeScope scope(store.options.threads);
  LimitsScope limits({store.options.memory_cap.get(), store.options.is_confined});
  data::RunHandles handles;
  Pool<RunState>::Loan run_state(prepared.states);
  Pool<compile::Workspace>::Loan workspace(store.workspaces);
  if (store.options.profile || store.options.check_numerics || Recording::innermost() != nullptr) [[unlikely]] {
    return execute_observed(prepared, feeds, store, interruption, *run_state, *workspace);
  }
  return Executor(prepared, *run_state, *workspace, store, interruption, store.options.optimize).run(feeds);
}

}  // namespace graphmill
