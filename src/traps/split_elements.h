// The parts of a dataset's element, such as images and their labels, taken from different elements.
#pragma once

#include <memory>
#include <unordered_map>

#include "traps/walks.h"

namespace graphmill::traps {

// A node that takes an element of several parts from an iterator or a queue.
struct Taking {
  bool is_apart_from(const Taking& other) const { return source == other.source && (parts & other.parts) == 0; }

  const Node* node = nullptr;
  const Node* source = nullptr;
  uint64_t parts = 0;  // A bit for each output that the run uses.
  bool is_fetched = false;
};

// The takings of a run that use some parts and leave others.
std::vector<Taking> partial_takings(const Nodes& planned, const Outputs& fetches);
// Two in one run.
void check_takings(const std::vector<Taking>& takings, Traps& found);

// Follows runs that take the parts in turns. One run of each is how people look at their data.
class SplitElements {
 public:
  void note_run(const std::vector<Taking>& takings, const std::shared_ptr<const SourceTrace>& call, Traps& found);
  // After an iterator has started again, its parts may rightly be read in a second pass.
  void forget() { last_.clear(); }

 private:
  struct Turn {
    Taking taking;
    std::shared_ptr<const SourceTrace> call;
    int count = 0;
  };

  std::unordered_map<const Node*, Turn> last_;  // By source.
};

}  // namespace graphmill::traps
