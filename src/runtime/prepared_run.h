// A plan tied to one session's variables, with the compiled forms of its segments.
#pragma once

#include <deque>

#include "base/limits.h"
#include "runtime/pool.h"
#include "runtime/session_store.h"
#include "runtime/specialization.h"

namespace graphmill {

// What a run remembers of a segment, so that a warm one neither locks a cache nor hashes.
struct SegmentState {
  std::shared_ptr<const Specialization> latest;
  std::vector<const Tensor*> inputs;  // Slots, or the pins of variables.
  std::vector<Tensor*> outputs;       // Slots, or replacements.
  std::vector<Tensor> pins;           // By input.
  std::vector<Tensor> replacements;   // By output, for those that take the place of an input.
  std::vector<std::mutex*> locks;     // Sorted, so that runs cannot deadlock.
  std::vector<void*> arguments;       // Bound once by a steady loop.
  Buffer kept;                        // Packed weights, until its loop ends.
};

struct HostCallState {
  std::vector<const Tensor*> inputs;
  std::vector<Tensor*> outputs;  // Null where nobody needs the result.
  std::vector<Tensor> pins;      // By input.
};

class PreparedRun;

// The working memory of one run. Between runs it holds no tensor.
struct RunState {
  void set_up(const PreparedRun& prepared);

  bool is_set_up = false;
  std::vector<Tensor> slots;
  std::vector<SegmentState> segments;
  std::vector<HostCallState> host_calls;
  std::vector<uint8_t> has_run;  // By the number of a step that runs once per loop.
};

class PreparedRun {
 public:
  PreparedRun(const Signature& signature, SessionStore& store, compile::Placement placement = {});

  const Signature signature;
  const compile::Plan plan;
  const SessionStore* const store;
  std::vector<Shape> feed_shapes;
  std::vector<std::shared_ptr<Variable>> variables;
  mutable std::deque<SpecializationCache> caches;  // By segment.
  mutable Pool<RunState> states;

 private:
  void drop_compiled_code() const;  // Its folded constants count against a cap.

  Reclaimable reclaimable_;
};

}  // namespace graphmill
