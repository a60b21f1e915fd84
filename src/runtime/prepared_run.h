// A plan tied to one session's variables, with the compiled forms of its segments.
#pragma once

#include <deque>

#include "runtime/pool.h"
#include "runtime/specialization.h"
#include "runtime/variable_store.h"

namespace graphmill {

// What a run remembers of a segment, so that a warm one neither locks nor hashes.
struct SegmentState {
  std::shared_ptr<const Specialization> latest;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

// Between runs it holds no tensor.
struct RunState {
  std::vector<Tensor> slots;
  std::vector<SegmentState> segments;
};

class PreparedRun {
 public:
  PreparedRun(const Signature& signature, VariableStore& store);

  const Signature signature;
  const compile::Plan plan;
  const VariableStore* const store;
  std::vector<Shape> feed_shapes;
  std::vector<std::shared_ptr<Variable>> variables;
  mutable std::deque<SpecializationCache> caches;  // By segment.
  mutable Pool<RunState> states;
};

}  // namespace graphmill
