// What runs for one signature, whatever the shapes. Tensors pass between steps in numbered slots.
#pragma once

#include <variant>
#include <vector>

#include "compile/task_graph.h"

namespace graphmill::compile {

struct SegmentInput {
  bool is_variable = false;
  int index = kNone;  // Of the variable or the slot.
  int value = kNone;  // What the tasks call a slot's tensor.
  // The segment is specialised on the tensor's elements, not just on its shape.
  bool is_keyed = false;
  bool is_invariant = false;  // The segment repeats, and this does not change.
  bool is_written = false;
  bool is_locked = false;  // An update of it must be atomic.
};

struct SegmentOutput {
  int value;
  int slot;
  int replaces = kNone;  // The input that comes from the same slot: a loop's state, updated in place.
};

// Its compiled program returns the next value of each written input, and then the outputs.
struct Segment {
  int id = 0;  // Counts the plan's segments.
  std::vector<Task> tasks;
  std::vector<SegmentInput> inputs;
  std::vector<SegmentOutput> outputs;
  // It runs on every iteration of a loop. Its outputs then own their elements, so that they can stay where they are.
  bool repeats = false;
  bool is_on_device = false;
};

struct HostCall {
  int id;  // Counts the plan's host calls.
  const Node* node;
  std::vector<Operand> operands;  // A value's id is its slot.
  std::vector<int> result_slots;  // None where nobody needs the result.
  CallPart part = CallPart::kWhole;
};

struct Step;

// Runs its steps, and while the predicate came out true, advances the carried slots and runs them again.
struct Loop {
  std::vector<Step> steps;
  int predicate_slot;
  const Node* condition;
  std::vector<Carry> carries;  // Only those whose next value cannot go straight to the current one's slot.
};

struct Guard {
  int slot;
  bool side;
  const Node* predicate;

  bool operator==(const Guard& other) const = default;
};

struct Step {
  std::vector<Guard> guards;  // Outermost first. The step runs if all hold.
  std::variant<Segment, HostCall, Loop> action;
  int once = kNone;  // If it need run only once each time that its loop starts, its number among such steps.
  std::vector<int> released_slots;  // Emptied afterwards, whether or not the step ran.
};

struct Plan {
  std::vector<Step> steps;
  int slot_count = 0;  // The feeds have the first slots.
  int segment_count = 0;
  int host_call_count = 0;
  int once_count = 0;
  std::vector<int> result_slots;
  std::vector<const Node*> variables;
  // By slot: the variable that it is a snapshot of, if any, for the message when that has no value.
  std::vector<const Node*> snapshot_sources;
  std::vector<const Node*> nodes;  // All that the signature needs, in order of creation.
  bool uses_device = false;
};

struct Placement {
  bool has_device = false;
  bool is_soft = true;  // An op that asks for a GPU which is not there runs on the one that is.
};

Plan make_plan(const Signature& signature, Placement placement);

}  // namespace graphmill::compile
