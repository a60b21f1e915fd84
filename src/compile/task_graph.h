// The pruned graph with its control flow raised: every task has a frame (the top level or a loop) and a guard, and no
// dead token is left to pass at run time.
#pragma once

#include <unordered_map>
#include <vector>

#include "compile/prune.h"
#include "compile/task.h"

namespace graphmill::compile {

// At the end of an iteration, `next` becomes `current`.
struct Carry {
  int current;
  int next;
};

struct Frame {
  int parent = kNone;
  int loop = kNone;  // The task that stands for this frame in its parent.
  int depth = 0;
  std::vector<int> tasks;
  std::vector<Carry> carries;
  const Node* condition = nullptr;
  int predicate = kNone;  // The value that says whether to go on.
};

struct TaskGraph {
  std::vector<Task> tasks;
  std::vector<Frame> frames;  // The top level is frame 0.
  std::vector<const Node*> variables;
  std::vector<int> producers;  // By value: its one task, or none for a feed and for what several tasks set.
  std::vector<int> results;    // The values of the fetches. The feeds are the first values.
  std::unordered_map<const FlowContext*, int> guards;  // For each branch, the task that holds its predicate.

  int add_value(int producer);
  int add_task(Task task);
  // The task itself if it is in `frame`, or else the loop of that frame which holds it.
  int representative(int task, int frame) const;
  // Orders two tasks, or the loops that hold them.
  void add_dependency(int earlier, int later);
};

TaskGraph raise_regions(const Signature& signature, const std::vector<const Node*>& nodes);

// Makes passive the tasks whose results nothing takes. Those are what only tokens were computed from.
void drop_unused_work(TaskGraph& graph);

// Puts each variable's writes in sequence, and ties each read to the write that it sees.
void order_state(TaskGraph& graph);

// By task: whether its result follows from constants and shapes alone, and so is known when its segment is specialised.
std::vector<bool> find_foldable(const TaskGraph& graph);

// Marks the work that a loop need do only once.
void mark_invariants(TaskGraph& graph, const std::vector<bool>& is_foldable);

}  // namespace graphmill::compile
