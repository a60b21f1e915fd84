// Finds the tasks whose results do not change: with the data, or from one iteration to the next.
#include <algorithm>

#include "compile/task_graph.h"
#include "graph/flow_context.h"
#include "graph/grad_context.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

// While an op waits, the thread that it waits for may change variables too.
bool calls_out(const Task& task) {
  return task.kind == TaskKind::kHost && (task.node->def->calls_out || task.node->def->may_block);
}

class InvariantFinder {
 public:
  explicit InvariantFinder(TaskGraph& graph)
      : graph_(graph), value_frames_(graph.producers.size(), 0), calls_out_(graph.frames.size()) {
    for (const Task& task : graph.tasks) {
      for (int value : task.results) {
        if (value != kNone) {
          value_frames_[value] = task.frame;
        }
      }
    }
    for (const Task& task : graph.tasks) {
      for (int frame = task.frame; calls_out(task) && frame != kNone; frame = graph.frames[frame].parent) {
        calls_out_[frame] = true;
      }
    }
    for (int frame = 0; frame < static_cast<int>(graph.frames.size()); ++frame) {
      for (const Carry& carry : graph.frames[frame].carries) {
        value_frames_[carry.current] = frame;
      }
    }
  }

  bool is_invariant(const Task& task) const {
    bool is_pure = (task.kind == TaskKind::kLowered || task.kind == TaskKind::kHost) && !task.node->def->is_stateful &&
                   task.writes.empty() && !task.results.empty();
    return task.frame != 0 && is_pure &&
           std::all_of(task.operands.begin(), task.operands.end(),
                       [&](const auto& operand) { return is_invariant(operand, task); });
  }

  bool is_invariant(const Operand& operand, const Task& user) const {
    if (operand.kind == Operand::Kind::kConstant) {
      return true;
    }
    if (operand.kind == Operand::Kind::kVariable) {
      // A condition may be waiting for another thread to change the variable.
      const std::vector<int>& writes = graph_.tasks[graph_.frames[user.frame].loop].writes;
      return !user.context->is_loop() && !calls_out_[user.frame] &&
             std::find(writes.begin(), writes.end(), operand.id) == writes.end();
    }
    int frame = value_frames_[operand.id];
    while (frame != kNone && frame != user.frame) {
      frame = graph_.frames[frame].parent;
    }
    int producer = graph_.producers[operand.id];
    return frame == kNone || (producer != kNone && graph_.tasks[producer].is_invariant);
  }

 private:
  TaskGraph& graph_;
  std::vector<int> value_frames_;  // By value: the innermost frame in which it is set.
  std::vector<bool> calls_out_;    // By frame.
};

}  // namespace

std::vector<bool> find_foldable(const TaskGraph& graph) {
  std::vector<bool> is_foldable(graph.tasks.size());
  auto is_known = [&](const Operand& operand) {
    int producer = operand.kind == Operand::Kind::kValue ? graph.producers[operand.id] : kNone;
    return operand.kind == Operand::Kind::kConstant || (producer != kNone && is_foldable[producer]);
  };
  for (const Task& task : graph.tasks) {
    if (task.kind == TaskKind::kHost) {
      is_foldable[task.id] = task.node->attrs.find(kHoldsShapeAttr) != nullptr;
    } else if (task.kind == TaskKind::kLowered && !task.node->def->is_stateful) {
      is_foldable[task.id] = task.node->def->role == OpRole::kShapeQuery ||
                             std::all_of(task.operands.begin(), task.operands.end(), is_known);
    }
  }
  return is_foldable;
}

void mark_invariants(TaskGraph& graph, const std::vector<bool>& is_foldable) {
  if (graph.frames.size() == 1) {
    return;
  }
  InvariantFinder finder(graph);
  for (Task& task : graph.tasks) {
    task.is_invariant = finder.is_invariant(task);
    for (Operand& operand : task.operands) {
      operand.is_invariant = task.frame != 0 && finder.is_invariant(operand, task);
    }
  }
  // What folds costs nothing where it is used, so it moves out only if other work that moves out needs it.
  std::vector<bool> is_needed(graph.tasks.size());
  for (auto task = graph.tasks.rbegin(); task != graph.tasks.rend(); ++task) {
    task->is_invariant = task->is_invariant && (!is_foldable[task->id] || is_needed[task->id]);
    for (const Operand& operand : task->operands) {
      if (task->is_invariant && operand.kind == Operand::Kind::kValue && graph.producers[operand.id] != kNone) {
        is_needed[graph.producers[operand.id]] = true;
      }
    }
  }
}

}  // namespace graphmill::compile
