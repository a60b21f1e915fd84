// Turns nodes into tasks. A Switch is only another name for its input, since its consumers are guarded. A Merge is a
// value that each branch sets with a move, and a loop variable is a value that Enter and NextIteration set.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "compile/task_graph.h"
#include "graph/explain.h"
#include "graph/flow_context.h"
#include "graph/lacking_ops.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

Operand value_operand(int value) { return {.kind = Operand::Kind::kValue, .id = value}; }
Operand constant_operand(Tensor tensor) { return {.kind = Operand::Kind::kConstant, .constant = std::move(tensor)}; }

class Raiser {
 public:
  Raiser(const Signature& signature, const std::vector<const Node*>& nodes) : signature_(signature), nodes_(nodes) {
    graph_.frames.emplace_back();
    sources_.reserve(nodes.size());
    tasks_.reserve(nodes.size());
    graph_.tasks.reserve(nodes.size() + signature.fetches.size());
  }

  TaskGraph raise() {
    for (Output feed : signature_.feeds) {
      sources_[feed.key()] = value_operand(graph_.add_value(kNone));
      feeds_a_constant_ = feeds_a_constant_ || feed.info().ints.has_value() || feed.info().constant;
    }
    find_used_merge_indices();
    for (const Node* node : nodes_) {
      try {
        add_node(*node);
      } catch (Error& error) {
        throw explained(std::move(error), *node);
      }
    }
    close_loops();
    std::for_each(signature_.targets.begin(), signature_.targets.end(), [this](const Node* node) { demand(node); });
    for (Output fetch : signature_.fetches) {
      add_fetch(fetch);
    }
    return std::move(graph_);
  }

 private:
  void find_used_merge_indices() {
    auto note = [this](Output output) {
      if (output.index == 1 && output.node->def != nullptr && output.node->def->role == OpRole::kMerge) {
        merges_with_used_index_.insert(output.node);
      }
    };
    std::for_each(signature_.fetches.begin(), signature_.fetches.end(), note);
    for (const Node* node : nodes_) {
      std::for_each(node->inputs.begin(), node->inputs.end(), note);
    }
  }

  int frame_of(const FlowContext* context) {
    const FlowContext* loop = loop_of(context);
    if (loop == nullptr) {
      return 0;
    }
    if (auto entry = frames_.find(loop); entry != frames_.end()) {
      return entry->second;
    }
    int task = add_task(TaskKind::kLoop, nullptr, loop->parent);
    int parent = graph_.tasks[task].frame;
    auto frame = static_cast<int>(graph_.frames.size());
    graph_.tasks[task].body = frame;
    graph_.frames.push_back({.parent = parent, .loop = task, .depth = graph_.frames[parent].depth + 1});
    return frames_[loop] = frame;
  }

  // The task that holds a branch's predicate, which both sides share.
  int guard_of(const FlowContext* branch) {
    if (auto entry = graph_.guards.find(branch); entry != graph_.guards.end()) {
      return entry->second;
    }
    std::pair key(branch->parent, branch->predicate.key());
    if (!predicates_.contains(key)) {
      int task = add_move(branch->predicate, branch->parent, graph_.add_value(kNone));
      predicates_[key] = task;
      if (has_role(*branch->predicate.node, OpRole::kLoopCond)) {
        Frame& frame = graph_.frames[graph_.tasks[task].frame];
        frame.condition = branch->predicate.node;
        frame.predicate = graph_.tasks[task].results[0];
      }
    }
    return graph_.guards[branch] = predicates_[key];
  }

  int add_task(TaskKind kind, const Node* node, const FlowContext* context) {
    int guard = context != nullptr && !context->is_loop() ? guard_of(context) : kNone;
    int frame = frame_of(context);
    int task = graph_.add_task({.kind = kind, .node = node, .context = context, .frame = frame});
    if (guard != kNone) {
      graph_.add_dependency(guard, task);
    }
    return task;
  }

  void wait_for(const Node* node, int task) {
    if (auto entry = tasks_.find(node); entry != tasks_.end()) {
      graph_.add_dependency(entry->second, task);
    }
  }

  void wait_for(Output output, int task) {
    const Operand& source = source_of(output);
    if (source.kind != Operand::Kind::kValue || source.id >= static_cast<int>(signature_.feeds.size()) ||
        signature_.feeds[source.id] != output) {
      wait_for(output.node, task);
    }
  }

  void wait_for_inputs(const Node& node, int task) {
    for (Output input : node.inputs) {
      if (!is_back_edge(input)) {
        wait_for(input, task);
      }
    }
    for (const Node* control : node.control_inputs) {
      wait_for(control, task);
      demand(control);
    }
  }

  void demand(const Node* node) {
    if (auto entry = tasks_.find(node); entry != tasks_.end()) {
      graph_.tasks[entry->second].is_demanded = true;
    }
  }

  const Operand& source_of(Output output) const { return sources_.at(output.key()); }
  // A feed, which is there first, wins.
  void define(Output output, Operand source) { sources_.try_emplace(output.key(), std::move(source)); }

  int add_move(Output from, const FlowContext* context, int value) {
    int task = add_task(TaskKind::kMove, from.node, context);
    graph_.tasks[task].operands = {source_of(from)};
    graph_.tasks[task].results = {value};
    graph_.tasks[task].moved_output = from.index;
    wait_for(from, task);
    return task;
  }

  int add_passive(const Node& node) {
    int task = add_task(TaskKind::kPassive, &node, node.context);
    wait_for_inputs(node, task);
    return tasks_[&node] = task;
  }

  void add_alias(const Node& node) {
    int task = add_passive(node);
    graph_.tasks[task].operands = {source_of(node.inputs[0])};
    for (Output output : node.all_outputs()) {
      define(output, source_of(node.inputs[0]));
    }
  }

  void add_node(const Node& node) {
    switch (node.def->role) {
      case OpRole::kConstant:
        add_passive(node);
        return define(node.output(), constant_operand(node.attrs["value"].as_tensor()));
      case OpRole::kVariable:
        add_passive(node);
        graph_.variables.push_back(&node);
        return define(node.output(), {Operand::Kind::kVariable, static_cast<int>(graph_.variables.size()) - 1});
      case OpRole::kIdentity:
        // Any other Identity of a variable is the moment of a read.
        if (node.outputs[0].variable != nullptr || source_of(node.inputs[0]).kind != Operand::Kind::kVariable) {
          return add_alias(node);
        }
        return add_work(node);
      case OpRole::kSwitch:
      case OpRole::kExit:
      case OpRole::kLoopCond: return add_alias(node);
      case OpRole::kEnter: return node.attrs["is_constant"].as_bool() ? add_alias(node) : add_loop_entry(node);
      case OpRole::kMerge: return is_loop_merge(node) ? add_loop_merge(node) : add_merge(node);
      case OpRole::kNextIteration: return add_next_iteration(node);
      case OpRole::kPlaceholder:
        if (node.context == nullptr) {  // Refused now, so that the run changes nothing.
          invalid("You must feed a value for placeholder tensor '", node.name, "' with dtype ", node.outputs[0].dtype,
                  " and shape ", node.outputs[0].shape, ". Add it to feed_dict.");
        }
        return add_work(node);
      default: return add_work(node);
    }
  }

  void add_merge(const Node& node) {
    int value = graph_.add_value(kNone);
    int index = merges_with_used_index_.contains(&node) ? graph_.add_value(kNone) : kNone;
    std::vector<int> moves;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      Output input = node.inputs[i];
      moves.push_back(add_move(input, input.info().context, value));
      if (index != kNone) {
        moves.push_back(add_move(input, input.info().context, index));
        graph_.tasks[moves.back()].operands = {constant_operand(Tensor::scalar(DType::kInt32, static_cast<double>(i)))};
      }
    }
    int task = add_passive(node);
    graph_.tasks[task].operands = {value_operand(value)};
    for (int move : moves) {
      graph_.add_dependency(move, task);
    }
    define(node.output(0), value_operand(value));
    define(node.output(1), value_operand(index));
  }

  void add_loop_entry(const Node& node) {
    int value = graph_.add_value(kNone);
    int move = add_move(node.inputs[0], node.context->parent, value);
    wait_for_inputs(node, move);
    graph_.add_dependency(move, add_passive(node));
    define(node.output(), value_operand(value));
  }

  void add_loop_merge(const Node& node) {
    if (merges_with_used_index_.contains(&node)) {
      fail(ErrorCode::kUnimplemented, "the value_index of a loop's Merge cannot be used.");
    }
    add_alias(node);
    loop_merges_.push_back(&node);
  }

  void add_next_iteration(const Node& node) {
    int value = graph_.add_value(kNone);
    int move = add_move(node.inputs[0], node.context, value);
    wait_for_inputs(node, move);
    tasks_[&node] = move;
    define(node.output(), value_operand(value));
  }

  void close_loops() {
    for (const Node* merge : loop_merges_) {
      Frame& frame = graph_.frames[frame_of(merge->context)];
      if (merge->inputs.size() != 2 || !is_back_edge(merge->inputs[1]) || frame.predicate == kNone) {
        throw explained(Error(ErrorCode::kInvalidArgument, "its loop is not complete."), *merge);
      }
      frame.carries.push_back({source_of(merge->output()).id, source_of(merge->inputs[1]).id});
    }
  }

  static TaskKind kind_of(const Node& node) {
    const OpDef& def = *node.def;
    if (node.inputs.empty() && node.outputs.empty() && !def.is_stateful) {
      return TaskKind::kPassive;
    }
    if (def.light_kernel) {
      return TaskKind::kHost;
    }
    if (def.kernel && (!def.lower || (def.prefers_kernel && def.prefers_kernel(node)))) {
      return TaskKind::kHost;
    }
    if (!def.lower) {
      fail(ErrorCode::kUnimplemented, "this op can be part of a graph, but graphmill cannot run it.");
    }
    return TaskKind::kLowered;
  }

  Operand operand_of(const Node& node, int input) const {
    Operand operand = source_of(node.inputs[input]);
    const ArgDef& arg = *node.input_args[input];
    if (arg.is_token) {
      return constant_operand(Tensor::scalar(DType::kFloat32, 0));
    }
    if (arg.access != VariableAccess::kNone && operand.kind != Operand::Kind::kVariable) {
      invalid("its variable '", node.inputs[input].name(), "' is fed in this run, so there is nothing to update.");
    }
    // What was known of a constant when the node was made no longer holds once constants are fed.
    bool can_vary = arg.is_static && !feeds_a_constant_ && node.def->can_vary && node.def->can_vary(node, input);
    operand.is_static = arg.is_static && !can_vary;
    return operand;
  }

  void add_work(const Node& node) {
    int id = add_task(kind_of(node), &node, node.context);
    tasks_[&node] = id;
    wait_for_inputs(node, id);
    Task& task = graph_.tasks[id];
    for (int input = 0; input < static_cast<int>(node.inputs.size()); ++input) {
      task.operands.push_back(operand_of(node, input));
      if (node.input_args[input]->access == VariableAccess::kWrites) {
        task.writes.push_back(task.operands.back().id);
      }
    }
    auto first_ref = std::find_if(node.input_args.begin(), node.input_args.end(), [](auto* a) { return a->is_ref; });
    for (Output output : node.all_outputs()) {
      if (output.info().is_ref) {
        task.results.push_back(kNone);
        define(output, source_of(node.inputs.at(first_ref - node.input_args.begin())));
      } else {
        task.results.push_back(graph_.add_value(id));
        define(output, value_operand(task.results.back()));
      }
    }
  }

  void add_fetch(Output fetch) {
    if (loop_of(fetch.info().context) != nullptr) {
      throw explained(
          Error(ErrorCode::kValueError, "a tensor inside a loop cannot be fetched. Return it from the body."),
          *fetch.node);
    }
    graph_.results.push_back(graph_.add_value(kNone));
    bool is_fed = std::find(signature_.feeds.begin(), signature_.feeds.end(), fetch) != signature_.feeds.end();
    int move = add_move(fetch, is_fed ? nullptr : fetch.info().context, graph_.results.back());
    graph_.tasks[move].reads_final_state = true;
  }

  const Signature& signature_;
  const std::vector<const Node*>& nodes_;
  TaskGraph graph_;
  std::unordered_map<int64_t, Operand> sources_;
  std::unordered_map<const Node*, int> tasks_;
  std::unordered_map<const FlowContext*, int> frames_;
  std::map<std::pair<const FlowContext*, int64_t>, int> predicates_;
  std::unordered_set<const Node*> merges_with_used_index_;
  std::vector<const Node*> loop_merges_;
  bool feeds_a_constant_ = false;
};

}  // namespace

TaskGraph raise_regions(const Signature& signature, const std::vector<const Node*>& nodes) {
  require_known_ops(nodes);
  return Raiser(signature, nodes).raise();
}

}  // namespace graphmill::compile
