// Carries out one run of a plan.
#pragma once

#include "runtime/interruption.h"
#include "runtime/prepared_run.h"

namespace graphmill {

class Executor {
 public:
  Executor(const PreparedRun& prepared, RunState& state, compile::Workspace& workspace, VariableStore& store,
           Interruption& interruption, bool optimize);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  std::vector<Tensor> run(std::span<const Tensor> feeds);

 private:
  void run_steps(const std::vector<compile::Step>& steps);
  bool holds(const compile::Guard& guard) const;
  void run_action(const compile::Segment& segment);
  void run_action(const compile::HostCall& call);
  void run_action(const compile::Loop& loop);

  void gather_inputs(const compile::Segment& segment, SegmentState& state);
  void detach_slots_from(const Tensor& variable_value);
  void deliver_outputs(const compile::Segment& segment, SegmentState& state);
  Tensor host_operand(const compile::Operand& operand) const;
  std::vector<Tensor> take_results();

  const PreparedRun& prepared_;
  RunState& state_;
  std::vector<Tensor>& slots_;
  compile::Workspace& workspace_;
  VariableStore& store_;
  Interruption& interruption_;
  bool optimize_;
  bool has_finished_ = false;
  // Whether a slot may share its elements with a variable, which must then not be updated under it.
  bool slots_may_share_ = false;
};

}  // namespace graphmill
