// Batch norm's moving averages, where training does not update them.
#pragma once

#include "traps/trap.h"

namespace graphmill::traps {

struct StaleAverages {
  Nodes variables;
  Trap trap;  // Its message goes on from words that say when, such as "After 128 training steps, ".
};

}  // namespace graphmill::traps
