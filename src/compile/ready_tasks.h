// Tracks which tasks of one frame have all their dependencies done.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "base/error.h"
#include "compile/task_graph.h"

namespace graphmill::compile {

// Gives the earliest created task first.
using TaskQueue = std::priority_queue<int, std::vector<int>, std::greater<>>;

class ReadyTasks {
 public:
  explicit ReadyTasks(const TaskGraph& graph) : graph_(graph), dependents_(graph.tasks.size()) {
    for (const Task& task : graph.tasks) {
      waiting_.push_back(static_cast<int>(task.dependencies.size()));
      for (int dependency : task.dependencies) {
        dependents_[dependency].push_back(task.id);
      }
    }
  }

  template <class OnReady>
  void start(int frame, OnReady on_ready) const {
    for (int task : graph_.frames[frame].tasks) {
      if (graph_.tasks[task].dependencies.empty()) {
        on_ready(task);
      }
    }
  }

  template <class OnReady>
  void finish(int task, OnReady on_ready) {
    for (int dependent : dependents_[task]) {
      if (--waiting_[dependent] == 0) {
        on_ready(dependent);
      }
    }
  }

  void require_all_finished(int frame) const {
    for (int task : graph_.frames[frame].tasks) {
      if (task < static_cast<int>(waiting_.size()) && waiting_[task] > 0) {  // Later tasks wait for nothing.
        invalid("the graph has a cycle: a loop needs one of its own results before it can start.");
      }
    }
  }

 private:
  const TaskGraph& graph_;
  std::vector<std::vector<int>> dependents_;
  std::vector<int> waiting_;
};

}  // namespace graphmill::compile
