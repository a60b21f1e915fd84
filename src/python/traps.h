// Turns what src/traps finds into Python's warnings.
#pragma once

#include "python/binding.h"
#include "runtime/session.h"
#include "traps/session_watch.h"

namespace graphmill::python {

// Reviews a run that `SessionWatch::is_due` has asked for. `graph` is a tf.Graph. A filter may make this raise.
void review_run(nb::handle graph, traps::SessionWatch& watch, traps::WatchedPlan& plan, const PreparedRun& prepared,
                std::span<const Tensor> feeds, std::span<const compile::Broadcast> broadcasts);

}  // namespace graphmill::python
