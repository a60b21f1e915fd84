// Adds to a run's error what only its signature can tell: why it needs a placeholder, and which feeds led to a clash.
#pragma once

#include <span>

#include "base/error.h"
#include "compile/prune.h"

namespace graphmill::diagnose {

// `values` are the fed ones, or none if the run failed while it was planned. Other errors are left as they are.
void relate_to_feeds(Error& error, const Graph& graph, const Signature& signature, std::span<const Tensor> values);

}  // namespace graphmill::diagnose
