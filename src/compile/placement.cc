#include "compile/placement.h"

#include <re2/re2.h>

#include <algorithm>

#include "graph/explain.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

constexpr int64_t kMostCounters = 8;

bool asks_for_cpu(const Node& node) {
  static const auto* const pattern = new RE2("(?i)(^|/|device:)cpu(:|/|$)");
  return !node.device.empty() && RE2::PartialMatch(node.device, *pattern);
}

void require_known_device(const Node& node) {
  static const auto* const pattern = new RE2("(?i)(^|/|device:)gpu:0*[1-9]");
  if (!node.device.empty() && RE2::PartialMatch(node.device, *pattern)) {
    throw explained(Error(ErrorCode::kInvalidArgument,
                          text("Cannot assign a device for operation ", node.name, ": it asks for ", node.device,
                               ", but a session has only /device:CPU:0 and /device:GPU:0.\nFix: let it run on GPU:0:\n",
                               "    tf.Session(config=tf.ConfigProto(allow_soft_placement=True))")),
                    node);
  }
}

// Such as a loop's counter, a predicate or a shape. Programs often feed those without declaring a shape.
bool is_bookkeeping(DType dtype, const Shape& shape) {
  bool is_small = shape.is_full() && shape.rank() <= 1 && shape.element_count() <= kMostCounters;
  return !is_inexact(dtype) && (is_small || !shape.has_rank());
}

bool belongs_on_host(DType dtype, const Shape& shape) { return is_boxed(dtype) || is_bookkeeping(dtype, shape); }

class Placer {
 public:
  explicit Placer(TaskGraph& graph) : graph_(graph), is_foldable_(find_foldable(graph)) {}

  void place(Task& task) const {
    if (task.kind == TaskKind::kMove) {
      task.is_on_device = is_on_device(task.operands[0], task.node->output(task.moved_output));
      return;
    }
    if (task.kind == TaskKind::kHost && is_better_lowered(task)) {
      task.kind = TaskKind::kLowered;
    }
    task.is_on_device = task.kind == TaskKind::kLowered && runs_on_device(task);
  }

 private:
  const Task* producer_of(const Operand& operand) const {
    int producer = operand.kind == Operand::Kind::kValue ? graph_.producers[operand.id] : kNone;
    return producer == kNone ? nullptr : &graph_.tasks[producer];
  }

  bool is_folded(const Operand& operand) const {
    const Task* producer = producer_of(operand);
    return operand.kind == Operand::Kind::kConstant || (producer != nullptr && is_foldable_[producer->id]);
  }

  // Where a tensor is, or will be wanted if it is a feed, a constant or the state of a loop.
  bool is_on_device(const Operand& operand, Output tensor) const {
    if (operand.kind == Operand::Kind::kVariable) {
      return lives_on_device(*graph_.variables[operand.id]);
    }
    if (operand.kind == Operand::Kind::kConstant) {
      return !belongs_on_host(operand.constant.dtype(), operand.constant.dims());
    }
    const Task* producer = producer_of(operand);
    if (producer == nullptr) {
      return !belongs_on_host(tensor.dtype(), tensor.shape());
    }
    bool is_stored = producer->kind == TaskKind::kHost && producer->node->def->passes_elements_on;
    return is_stored ? !belongs_on_host(tensor.dtype(), tensor.shape()) : producer->is_on_device;
  }

  bool touches_boxes(const Task& task) const {
    for (size_t i = 0; i < task.operands.size(); ++i) {
      const Operand& operand = task.operands[i];
      bool is_variable = operand.kind == Operand::Kind::kVariable;
      if (is_boxed(is_variable ? variable_dtype(*graph_.variables[operand.id]) : task.node->inputs[i].dtype())) {
        return true;
      }
    }
    return std::ranges::any_of(task.node->outputs, [](const OutputInfo& output) { return is_boxed(output.dtype); });
  }

  // An op that has both prefers its host kernel for speed, or so as not to be specialised on data. The first reason
  // does not hold once its input would have to come from the device.
  bool is_better_lowered(const Task& task) const {
    if (!task.node->def->lower || task.operands.empty() || asks_for_cpu(*task.node) || touches_boxes(task)) {
      return false;
    }
    for (size_t i = 0; i < task.operands.size(); ++i) {
      if (task.node->input_args[i]->is_static && !is_folded(task.operands[i])) {
        return false;
      }
    }
    return is_on_device(task.operands[0], task.node->inputs[0]);
  }

  // A folded value is on the host already, and one from outside a loop comes only once.
  bool is_free_to_fetch(const Operand& operand, const Task& user) const {
    const Task* producer = producer_of(operand);
    return is_folded(operand) ||
           (producer != nullptr && graph_.frames[producer->frame].depth < graph_.frames[user.frame].depth);
  }

  bool runs_on_device(const Task& task) const {
    const Node& node = *task.node;
    if (!task.writes.empty()) {
      return lives_on_device(*graph_.variables[task.writes[0]]) && !touches_boxes(task);
    }
    if (asks_for_cpu(node) || touches_boxes(task)) {
      return false;
    }
    auto is_small = [](const OutputInfo& output) { return is_bookkeeping(output.dtype, output.shape); };
    if (!std::ranges::all_of(node.outputs, is_small)) {
      return true;
    }
    // What folds costs nothing, and joins the segment of its inputs.
    for (size_t i = 0; i < task.operands.size(); ++i) {
      bool is_at_hand =
          !is_foldable_[task.id] && is_small(node.inputs[i].info()) && is_free_to_fetch(task.operands[i], task);
      if (!is_at_hand && is_on_device(task.operands[i], node.inputs[i])) {
        return true;
      }
    }
    return false;
  }

  TaskGraph& graph_;
  std::vector<bool> is_foldable_;
};

}  // namespace

bool lives_on_device(const Node& variable) {
  return !asks_for_cpu(variable) && !belongs_on_host(variable_dtype(variable), variable_shape(variable));
}

void place_tasks(TaskGraph& graph, bool allows_soft_placement) {
  Placer placer(graph);
  for (Task& task : graph.tasks) {
    if (!allows_soft_placement && task.node != nullptr) {
      require_known_device(*task.node);
    }
    placer.place(task);
  }
}

}  // namespace graphmill::compile
