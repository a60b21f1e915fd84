// Runs a loop whose tensors have stopped changing shape. Every address is then bound once, and an iteration is a flat
// list of kernel calls: no allocation, no look-up and no reference counts.
#pragma once

#include <vector>

#include "runtime/executor.h"

namespace graphmill {

class SteadyLoop {
 public:
  SteadyLoop(Executor& executor, const compile::Loop& loop);
  SteadyLoop(const SteadyLoop&) = delete;
  SteadyLoop& operator=(const SteadyLoop&) = delete;
  ~SteadyLoop();

  // Starts at the top of an iteration and goes on for as long as it can. Returns the step with which the executor must
  // take over, in whichever iteration that is; past the last step if the loop has ended.
  size_t run();

 private:
  struct Condition {
    const bool* value;
    bool side;
  };
  // Memory that must hold the same bytes as when a segment was specialised.
  struct Key {
    const void* value;
    const void* expected;
    size_t bytes;
  };
  struct Move {
    void* to;
    const void* from;
    size_t bytes;
  };
  struct BoundStep {
    size_t position = 0;
    std::vector<Condition> conditions;
    std::vector<Key> keys;
    const compile::Segment* segment = nullptr;  // One of these two, or neither if the executor must run the step.
    const compile::HostCall* light_call = nullptr;
    SegmentState* state = nullptr;
    const Tensor* result = nullptr;  // Of a light call, and where its elements are expected.
    const void* result_data = nullptr;
  };

  struct BareCall {
    const cpu::Kernel* kernel;
    cpu::Arguments arguments;
    const BoundStep* step;
    int origin;
  };

  bool bind();
  bool is_only_kernels() const;
  bool is_bare() const;
  void skip_ahead_if_counted();
  void run_bare();
  void advance();
  bool bind_conditions(const compile::Step& step, BoundStep& bound) const;
  bool can_bind(const compile::Segment& segment) const;
  void bind_segment(const compile::Segment& segment, BoundStep& bound);
  bool bind_light_call(const compile::HostCall& call, BoundStep& bound) const;
  bool bind_carries();
  void call_kernels(const BoundStep& step);

  Executor& executor_;
  const compile::Loop& loop_;
  std::vector<Tensor>& slots_;
  std::vector<BoundStep> steps_;
  std::vector<Move> moves_;
  const bool* predicate_ = nullptr;
};

}  // namespace graphmill
