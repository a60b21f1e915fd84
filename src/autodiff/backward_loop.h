// The loop that runs a forward loop's iterations in reverse. Forward values that its body uses are saved in
// TensorArrays, by iteration, unless they are the same throughout.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "graph/grad_context.h"
#include "graph/while_loop.h"

namespace graphmill::autodiff {

class BackwardLoop final : public Replay {
 public:
  // Maps a forward context to the one in which its gradients are built.
  using Mirror = std::function<const FlowContext*(const FlowContext*)>;

  // Built in the current context.
  BackwardLoop(const FlowContext* forward_frame, Mirror mirror);

  WhileLoop& forward() { return forward_; }
  WhileLoop& backward() { return backward_; }

  Output replay(Output forward, bool is_token) override;

  // The Enter that a forward tensor merely passes on or reads, if any.
  static const Node* invariant_source(Output forward);

  // After the loop: what a tensor of the forward or the backward body was in every iteration, concatenated in forward
  // order. Its shape but for the first dimension must be known.
  Output all_rows_of_forward(Output forward, const Shape& row_shape);
  Output all_rows_of_backward(Output backward, const Shape& row_shape);

  // After the loop: the sum over all iterations of a gradient, made in the body, of the loop's input `outer`.
  Gradient sum_over_iterations(const Gradient& gradient, Output outer);

 private:
  struct Saved {
    Output handle;
    Output flow;  // After the last write.
  };

  Output translate(Output forward);
  bool is_recomputable(const Node& node, int depth);
  Output recompute(Output forward);
  const Saved& save(Output forward);
  Output restore(Output forward);
  Output witness(Output forward);

  Graph& graph_;
  Mirror mirror_;
  WhileLoop forward_;
  WhileLoop backward_;
  const FlowContext* outside_;  // The context around the backward loop.
  Output counter_;              // The number of the iteration, in the forward body,
  Output index_;                // and in the backward one.
  Output count_;
  std::unordered_map<int64_t, Output> replayed_;
  std::unordered_map<int64_t, Saved> saved_;
  std::unordered_map<const Node*, bool> is_recomputable_;
  std::map<std::tuple<int64_t, std::string, DType>, Output> shape_queries_;
};

}  // namespace graphmill::autodiff
