// Walks a path backwards. The gradients of a branch are built under the same predicate, and those of a loop in a new
// loop, so every forward context has a mirror.
#include "autodiff/gradients.h"

#include <algorithm>
#include <memory>

#include "autodiff/accumulate.h"
#include "autodiff/backward_loop.h"
#include "autodiff/branches.h"
#include "autodiff/node_rule.h"
#include "autodiff/path.h"
#include "graph/explain.h"
#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

bool any_flows(const Gradients& gradients) {
  return std::any_of(gradients.begin(), gradients.end(), [](const Gradient& g) { return static_cast<bool>(g); });
}

// A loop that was wired by hand, or damaged in a file, may lack the form that can be run backwards.
void require_usual_loop(const Node& node) {
  bool is_usual = !is_loop_merge(node) || (node.inputs.size() == 2 && is_back_edge(node.inputs[1]));
  if (has_role(node, OpRole::kExit)) {
    const Node& fork = *node.inputs[0].node;
    is_usual = has_role(fork, OpRole::kSwitch) && is_body(fork.outputs[1].context) &&
               is_loop_merge(*fork.inputs[0].node) && fork.inputs[1].info().context == loop_of(fork.context);
  }
  if (!is_usual) {
    throw explained(Error(ErrorCode::kValueError,
                          "a loop has a gradient only if each variable goes from a Merge of an Enter and a "
                          "NextIteration, through a Switch on the loop's LoopCond, to its Exit."),
                    node);
  }
}

class Backpropagation {
 public:
  Backpropagation(const Outputs& ys, const Outputs& xs, const Options& options)
      : ys_(ys),
        xs_(xs),
        options_(options),
        graph_(Building::current().graph),
        home_(Building::current().scope.context),
        path_(ys, xs, options, home_) {
    if (home_ != nullptr) {
      exports_.push_back(std::make_unique<BranchExport>(graph_, nullptr, home_));
    }
    for (const FlowContext* loop = loop_of(home_); loop != nullptr; loop = loop_of(loop->parent)) {
      exports_.push_back(std::make_unique<BranchExport>(graph_, loop, home_));
    }
  }

  Gradients run() {
    for (const Outputs* tensors : {&ys_, &xs_}) {
      std::for_each(tensors->begin(), tensors->end(), [this](Output tensor) { require_outside_loops(tensor); });
    }
    for (size_t i = 0; i < ys_.size(); ++i) {
      Gradient seed = seed_of(i);
      if (carries_gradient(ys_[i])) {
        parts_[ys_[i].key()].push_back(seed);
      }
    }
    walk(nullptr);
    Gradients results;
    for (Output x : xs_) {
      Gradient total = total_of(x);
      results.push_back(total || !options_.zeros_if_unconnected ? total : zeros_like(x));
    }
    return results;
  }

 private:
  void require_outside_loops(Output tensor) const {
    if (path_.reversed_loop(tensor.info().context) != nullptr) {
      fail(ErrorCode::kValueError, "'", tensor.name(), "' is inside a loop, so it can take part in a gradient only ",
           "there. Use a result of the loop instead.", creation_lines(*tensor.node));
    }
  }

  const FlowContext* mirror(const FlowContext* context) {
    if (encloses(context, home_)) {
      return home_;
    }
    if (context->is_loop() || is_body(context)) {
      return loops_.at(loop_of(context))->backward().body();
    }
    const FlowContext* parent = mirror(context->parent);
    Output predicate = graph_.capture(context->predicate, parent, Building::current().scope.name_prefix);
    return graph_.branch(parent, predicate, context->side);
  }

  Gradient seed_of(size_t i) {
    Output y = ys_[i];
    Gradient seed = options_.seeds.empty() ? Gradient() : options_.seeds[i];
    if (!seed) {
      if (is_complex(y.dtype()) || y.dtype() == DType::kBool || y.dtype() == DType::kString) {
        fail(ErrorCode::kTypeError, "'", y.name(), "' is ", y.dtype(), ", so it has no gradient unless grad_ys ",
             "gives one. Differentiate a real number.", creation_lines(*y.node));
      }
      Within there(mirror(y.info().context));
      return ones_like(y);
    }
    if (is_inexact(y.dtype()) && is_complex(y.dtype()) != is_complex(seed.values.dtype())) {
      fail(ErrorCode::kTypeError, "grad_ys[", i, "] is ", seed.values.dtype(), " but '", y.name(), "' is ", y.dtype(),
           ".");
    }
    // A gradient that is the seed unchanged must still be a tensor of its own: one can differentiate by either.
    Within there(seed.values.info().context);
    seed.values = make("Identity", {seed.values}, {}, text("grad_ys_", i));
    return seed;
  }

  Gradient total_of(Output output) {
    auto entry = parts_.find(output.key());
    if (entry == parts_.end()) {
      return {};
    }
    if (entry->second.size() > 1) {
      Within there(mirror(output.info().context));
      entry->second = {accumulate(entry->second)};
    }
    return entry->second[0];
  }

  Gradient passing_through(Output output) { return path_.is_stop(output) ? Gradient() : total_of(output); }

  // Gives `input` a gradient that exists only where the forward context `from` is live.
  void send(Output input, const Gradient& gradient, const FlowContext* from) {
    if (gradient && path_.varies(input)) {
      parts_[input.key()].push_back(leave_branches(gradient, mirror(from), mirror(input.info().context), input));
    }
  }

  void walk(const FlowContext* loop) {
    for (const Unit& unit : path_.backwards(loop)) {
      if (unit.loop != nullptr) {
        differentiate_loop(unit.loop);
      } else if (loop == nullptr || !is_loop_boundary(*unit.node)) {
        differentiate(*unit.node);
      }
    }
  }

  static bool is_loop_boundary(const Node& node) {
    return is_loop_merge(node) || has_role(node, OpRole::kEnter) || has_role(node, OpRole::kExit) ||
           has_role(node, OpRole::kNextIteration);
  }

  void differentiate(const Node& node) {
    Gradients incoming;
    for (Output output : node.all_outputs()) {
      incoming.push_back(passing_through(output));
    }
    if (!any_flows(incoming)) {
      return;
    }
    Within there(mirror(node.context));
    Building named(node.name + "_grad");
    named.scope.trace = node.trace;  // A failure in a gradient is the fault of the op that it comes from.
    if (pass_through_control_flow(node, incoming)) {
      return;
    }
    std::vector<bool> needed;
    for (Output input : node.inputs) {
      needed.push_back(path_.varies(input));
    }
    if (multiplies_by_loop_weights(node) && needed[1]) {
      send_to_loop_weights(node, to_dense(incoming[0]));
      needed[1] = false;
    }
    Gradients outgoing = apply_rule(node, std::move(incoming), needed, options_);
    for (size_t i = 0; i < outgoing.size(); ++i) {
      send(node.inputs[i], outgoing[i], node.context);
    }
  }

  bool pass_through_control_flow(const Node& node, const Gradients& incoming) {
    if (is_loop_merge(node)) {
      throw explained(Error(ErrorCode::kValueError,
                            "a gradient that is built inside a loop cannot go through a loop variable to its initial "
                            "value. Cut it off with tf.stop_gradient, or differentiate the loop from outside."),
                      node);
    }
    if (has_role(node, OpRole::kMerge)) {
      for (Output input : node.inputs) {
        send(input, incoming[0], input.info().context);
      }
    } else if (has_role(node, OpRole::kSwitch) || has_role(node, OpRole::kEnter)) {
      for (Output output : node.all_outputs()) {
        send(node.inputs[0], incoming[output.index], output.info().context);
      }
    } else {
      return false;
    }
    return true;
  }

  // Whether a node multiplies by the same matrix on every iteration of a loop that is being run backwards.
  bool multiplies_by_loop_weights(const Node& node) const {
    return node.type == "MatMul" && is_body(node.context) && path_.reversed_loop(node.context) != nullptr &&
           is_floating(node.outputs[0].dtype) && !node.attrs["transpose_a"].as_bool() &&
           node.inputs[1].shape().is_full() && BackwardLoop::invariant_source(node.inputs[1]) != nullptr &&
           has_plain_rule(node, options_);
  }

  // The sum over the iterations of xᵀ·dy is one product of all their rows, which runs far faster than many thin ones.
  void send_to_loop_weights(const Node& node, Output dy) {
    const FlowContext* frame = loop_of(node.context);
    BackwardLoop& loop = *loops_.at(frame);
    bool is_transposed = node.attrs["transpose_b"].as_bool();
    const Shape& weights = node.inputs[1].shape();
    Output xs = loop.all_rows_of_forward(node.inputs[0], {weights[is_transposed ? 1 : 0]});
    Output dys = loop.all_rows_of_backward(dy, {weights[is_transposed ? 0 : 1]});
    Within outside(mirror(frame->parent));
    Output total = make("MatMul", is_transposed ? Outputs{dys, xs} : Outputs{xs, dys}, {{"transpose_a", true}});
    send(BackwardLoop::invariant_source(node.inputs[1])->inputs[0], total, frame->parent);
  }

  Output dense_or_zeros(const Gradient& gradient, Output like, const Shape& invariant) const {
    Output dense = gradient ? to_dense(gradient) : zeros_like(like);
    graph_.refine_shape(dense, invariant);
    return dense;
  }

  // By Merge: the gradient that reaches a loop variable's final value.
  std::unordered_map<const Node*, Gradients> gradients_of_results(const FlowContext* frame) {
    std::unordered_map<const Node*, Gradients> arriving;
    for (const Unit& unit : path_.backwards(frame)) {
      if (unit.node == nullptr) {
        continue;
      }
      require_usual_loop(*unit.node);
      if (has_role(*unit.node, OpRole::kExit)) {
        if (Gradient gradient = passing_through(unit.node->output())) {
          arriving[unit.node->inputs[0].node->inputs[0].node].push_back(gradient);
        }
      }
    }
    return arriving;
  }

  void differentiate_loop(const FlowContext* frame) {
    std::unordered_map<const Node*, Gradients> arriving = gradients_of_results(frame);
    if (arriving.empty()) {
      return;
    }
    Within outside(mirror(frame->parent));
    Building named(frame->frame_name + "_grad");
    BackwardLoop loop(frame, [this](const FlowContext* context) { return mirror(context); });
    WhileLoop& backward = loop.backward();
    loops_[frame] = &loop;

    std::vector<std::pair<const Node*, int>> variables;  // A forward Merge, and its gradient's variable.
    for (const Unit& unit : path_.backwards(frame)) {
      if (const Node* merge = unit.node; merge != nullptr && is_loop_merge(*merge)) {
        const Shape& invariant = merge->outputs[0].shape;
        Output last = dense_or_zeros(accumulate(arriving[merge]), loop.forward().result_of(*merge), invariant);
        int number = variables.emplace_back(merge, backward.add_variable(last, invariant)).second;
        send(merge->inputs[1].node->inputs[0], backward.variable(number).in_body, loop.forward().body());
      }
    }
    walk(frame);
    for (auto [merge, number] : variables) {
      {
        Within body(backward.body());
        backward.set_next(number, dense_or_zeros(total_of(merge->output()), merge->output(), merge->outputs[0].shape));
      }
      Output initial = merge->inputs[0].node->inputs[0];
      graph_.refine_shape(backward.variable(number).result, initial.shape());
      send(initial, backward.variable(number).result, frame->parent);
    }
    for (const Unit& unit : path_.backwards(frame)) {
      if (unit.node != nullptr && is_invariant_enter(*unit.node)) {
        if (Gradient gradient = total_of(unit.node->output())) {
          send(unit.node->inputs[0], loop.sum_over_iterations(gradient, unit.node->inputs[0]), frame->parent);
        }
      }
    }
    loops_.erase(frame);
  }

  const Outputs& ys_;
  const Outputs& xs_;
  const Options& options_;
  Graph& graph_;
  const FlowContext* home_;
  Path path_;
  std::vector<std::unique_ptr<BranchExport>> exports_;
  std::unordered_map<const FlowContext*, BackwardLoop*> loops_;  // By forward frame, while they are being built.
  std::unordered_map<int64_t, Gradients> parts_;
};

}  // namespace

Gradients gradients(const Outputs& ys, const Outputs& xs, const Options& options) {
  if (!options.seeds.empty() && options.seeds.size() != ys.size()) {
    fail(ErrorCode::kValueError, "Passed ", options.seeds.size(), " grad_ys for ", ys.size(), " ys.");
  }
  Building building(Building::current().graph, Building::current().scope);
  for (const Outputs* outputs : {&ys, &xs}) {
    for (Output output : *outputs) {
      if (output.node->graph != &building.graph) {
        fail(ErrorCode::kValueError, "'", output.name(), "' is from another graph than the other tensors.");
      }
    }
  }
  building.scope.gradient_source = building.graph.unique_name(building.scope.name_prefix + "source");
  return Backpropagation(ys, xs, options).run();
}

}  // namespace graphmill::autodiff
