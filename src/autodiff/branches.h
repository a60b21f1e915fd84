// Moving tensors and gradients across the edges of branches.
#pragma once

#include "graph/grad_context.h"
#include "graph/while_loop.h"

namespace graphmill::autodiff {

// The current `Building`, in another context and with no control inputs unless that is the same one.
class Within {
 public:
  explicit Within(const FlowContext* context);

 private:
  Building building_;
};

// Brings a gradient of `input` out of the branches between `from` and `to`. It is zero where they are not taken.
Gradient leave_branches(Gradient gradient, const FlowContext* from, const FlowContext* to, Output input);

// A tensor of the context `to` that is `value` where that is live, and `otherwise` elsewhere.
Output merge_out(Output value, const FlowContext* to, Output otherwise);

// Serves gradients that are built inside a branch or loop, of a cond that was built outside it.
class BranchExport final : public Replay {
 public:
  BranchExport(Graph& graph, const FlowContext* loop, const FlowContext* home);
  Output replay(Output forward, bool is_token) override;

 private:
  const FlowContext* home_;
  int first_new_node_;
};

}  // namespace graphmill::autodiff
