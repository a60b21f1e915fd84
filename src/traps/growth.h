// A graph that grows on every step.
//
// Each new plan is reduced to a fingerprint of the nodes that were made for it: their types, and the older nodes that
// they use. A program that assigns 200 variables once each gives 200 fingerprints; one that assigns one variable 200
// times gives one.
#pragma once

#include <unordered_map>

#include "traps/trap.h"

namespace graphmill::traps {

class Growth {
 public:
  // `planned` is in order of creation. `warm_runs` counts the runs since the last call that needed no new plan.
  void note_plan(const Nodes& planned, int64_t warm_runs, Traps& found);

 private:
  struct Series {
    Nodes results;  // The newest node of each plan.
    int64_t warm_runs_at_start = 0;
    bool is_judged = false;
  };

  size_t fingerprint(const Nodes& fresh) const;

  int first_fresh_node_ = 0;
  int first_node_of_last_plan_ = 0;
  int64_t warm_runs_ = 0;
  std::unordered_map<size_t, Series> series_;
};

}  // namespace graphmill::traps
