// A piece of work in a plan: usually one node, with its inputs traced to where their values come from.
#pragma once

#include <vector>

#include "graph/node.h"

namespace graphmill::compile {

inline constexpr int kNone = -1;

struct Operand {
  enum class Kind : uint8_t { kValue, kConstant, kVariable };

  Kind kind = Kind::kValue;
  int id = kNone;  // Of the value or the variable.
  Tensor constant;
  bool is_static = false;     // Its value decides a shape.
  bool is_invariant = false;  // It is the same in every iteration of its task's loop.

  // For a variable: the write whose result it sees, or none for the state at the start of the run or iteration.
  int after = kNone;
  // If a later write follows that one: the task that saves the state in between, in case the reader runs too late.
  int snapshot = kNone;
};

enum class TaskKind : uint8_t {
  kPassive,  // No work, only a place in the order: a variable, a Switch, a NoOp.
  kLowered,
  kMove,  // Gives its one operand another name: a fetch, a predicate, the input of a Merge, a loop's next state.
  kHost,
  kLoop,
};

// An op that gives to a queue may be split, so that others run between its offer and its wait.
enum class CallPart : uint8_t { kWhole, kStart, kFinish };

struct Task {
  TaskKind kind = TaskKind::kPassive;
  int id = kNone;
  const Node* node = nullptr;
  const FlowContext* context = nullptr;
  std::vector<Operand> operands;
  std::vector<int> results;  // A value per output; none for a reference.
  std::vector<int> writes;   // Variables. A loop has those of its body.

  int frame = 0;
  int body = kNone;               // A loop's own frame.
  std::vector<int> dependencies;  // Tasks of the same frame.
  bool reads_final_state = false;
  bool is_demanded = false;   // It is a target or a control input, so its result counts as used.
  bool is_invariant = false;  // It gives the same in every iteration of its loop, so only the first runs it.
  bool is_on_device = false;
  int moved_output = 0;  // Of a move: which of its node's outputs it names.
  CallPart part = CallPart::kWhole;
  int superseded_by = kNone;  // Of a snapshot: the write that must wait for it.
};

}  // namespace graphmill::compile
