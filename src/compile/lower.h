// Specialises a segment on its inputs and lowers its nodes to primitives.
#pragma once

#include <span>

#include "compile/plan.h"
#include "compile/watch.h"
#include "graph/lower_context.h"
#include "ir/program.h"

namespace graphmill::compile {

// The program has the segment's inputs, in order. A variable without a value is an empty Tensor, and may pass to an
// output only through a snapshot, whose value is then `kNone`.
// A `watcher` sees each op's numbers before any variable takes them.
ir::Program lower(const Plan& plan, const Segment& segment, std::span<const Tensor> inputs, SessionState& session,
                  Watcher watcher = nullptr);

// Explains the failure of a kernel, with the shapes that its node had in this run.
Error explain_failure(Error error, const Plan& plan, const Segment& segment, std::span<const Tensor> inputs,
                      SessionState& session);

// Raised by whoever needs a tensor that is not there. `variable` is null for the result of a branch not taken.
[[noreturn]] void fail_without_value(const Node* variable);

}  // namespace graphmill::compile
