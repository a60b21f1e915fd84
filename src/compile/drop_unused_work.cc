#include <algorithm>

#include "compile/task_graph.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

bool must_run(const Task& task) {
  bool has_effect = task.kind == TaskKind::kLowered && (task.node->def->is_stateful || task.results.empty());
  return task.kind == TaskKind::kHost || has_effect || !task.writes.empty() || task.is_demanded ||
         task.reads_final_state;
}

}  // namespace

void drop_unused_work(TaskGraph& graph) {
  std::vector<std::vector<int>> setters(graph.producers.size());
  std::vector<bool> is_used(graph.tasks.size());
  std::vector<int> pending;
  auto use_task = [&](int task) {
    if (!is_used[task]) {
      is_used[task] = true;
      pending.push_back(task);
    }
  };
  for (const Task& task : graph.tasks) {
    for (int value : task.results) {
      if (value != kNone) {
        setters[value].push_back(task.id);
      }
    }
    if (must_run(task)) {
      use_task(task.id);
    }
  }
  for (const Frame& frame : graph.frames) {
    for (const Carry& carry : frame.carries) {
      setters[carry.current].push_back(setters[carry.next].at(0));
    }
  }
  for (const auto& [branch, task] : graph.guards) {
    use_task(task);
  }
  while (!pending.empty()) {
    const Task& task = graph.tasks[pending.back()];
    pending.pop_back();
    for (const Operand& operand : task.operands) {
      if (operand.kind == Operand::Kind::kValue) {
        std::for_each(setters[operand.id].begin(), setters[operand.id].end(), use_task);
      }
    }
  }
  for (Task& task : graph.tasks) {
    if (!is_used[task.id] && task.kind != TaskKind::kLoop) {
      task.kind = TaskKind::kPassive;
    }
  }
  for (Frame& frame : graph.frames) {
    std::erase_if(frame.carries, [&](const Carry& carry) { return !is_used[setters[carry.next][0]]; });
  }
}

}  // namespace graphmill::compile
