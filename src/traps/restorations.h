// The variables that a session has restored and not yet used, which an initializer would wipe.
#pragma once

#include <memory>

#include "traps/walks.h"

namespace graphmill::traps {

// What one plan does to variables.
struct VariableEffects {
  explicit VariableEffects(const Nodes& planned);

  Nodes restored;
  Nodes initialized;
  Nodes updated;  // In any other way.
};

class Restorations {
 public:
  // After a run that was called from `call`.
  void note_run(const Nodes& planned, const Outputs& fetches, const VariableEffects& effects,
                const std::shared_ptr<const SourceTrace>& call, Traps& found);
  // Grows with each restore. Until it does, running a plan again changes nothing here.
  int count() const { return count_; }

 private:
  struct Restoration {
    Nodes variables;
    std::shared_ptr<const SourceTrace> call;
    NodeSet fetched;
  };

  std::vector<Restoration> unused_;
  int count_ = 0;
};

}  // namespace graphmill::traps
