#include "compile/task_graph.h"

#include <utility>

namespace graphmill::compile {

int TaskGraph::add_value(int producer) {
  producers.push_back(producer);
  return static_cast<int>(producers.size()) - 1;
}

int TaskGraph::add_task(Task task) {
  task.id = static_cast<int>(tasks.size());
  frames[task.frame].tasks.push_back(task.id);
  return tasks.emplace_back(std::move(task)).id;
}

int TaskGraph::representative(int task, int frame) const {
  while (tasks[task].frame != frame) {
    task = frames[tasks[task].frame].loop;
  }
  return task;
}

void TaskGraph::add_dependency(int earlier, int later) {
  while (tasks[earlier].frame != tasks[later].frame) {
    int& deeper = frames[tasks[earlier].frame].depth > frames[tasks[later].frame].depth ? earlier : later;
    deeper = frames[tasks[deeper].frame].loop;
  }
  if (earlier != later) {
    tasks[later].dependencies.push_back(earlier);
  }
}

}  // namespace graphmill::compile
