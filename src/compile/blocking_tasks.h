// Chooses among the tasks that may wait, so that none waits for what the same run has yet to do.
//
// A `may_block` op without results gives to a queue, and one with results takes from it. A giver can start without
// waiting, so only its end is ordered here. A loop gives and takes what its body does.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compile/task_graph.h"

namespace graphmill::compile {

class BlockingTasks {
 public:
  explicit BlockingTasks(const TaskGraph& graph);

  bool may_block(int task) const { return uses_.contains(task); }
  // Whether it is a giver whose frame has other tasks that may block, so that it pays to start it early.
  bool should_split(int task) const;

  void start(int task);  // What it gives is now on offer.
  void add_ready(int task) { ready_.push_back(task); }
  bool has_ready() const { return !ready_.empty(); }
  // Removes the ready tasks that should run next, and returns them in order.
  std::vector<int> take_next();

 private:
  struct Use {
    std::string queue;
    bool gives;
  };

  void add_use(int task, const Use& use);
  void mark_ancestors(int giver);
  bool awaits_this_run(int task) const;

  const TaskGraph& graph_;
  std::map<int, std::vector<Use>> uses_;  // By task.
  std::map<int, int> counts_;             // By frame: how many of its tasks may block.
  std::vector<int> unstarted_;
  std::vector<int> ready_;
  std::vector<bool> leads_to_giver_;  // By task.
};

}  // namespace graphmill::compile
