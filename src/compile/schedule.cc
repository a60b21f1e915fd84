#include "compile/schedule.h"

#include <algorithm>
#include <map>

#include "compile/blocking_tasks.h"
#include "compile/ready_tasks.h"
#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

// What the tasks of one segment have in common.
struct SegmentKind {
  const FlowContext* context;
  bool is_invariant;
  bool is_on_device;

  auto operator<=>(const SegmentKind& other) const = default;
};

class Scheduler {
 public:
  explicit Scheduler(TaskGraph& graph)
      : graph_(graph), ready_(graph), blocking_(graph), stage_of_(graph.tasks.size(), kNone) {}

  Schedule run() {
    schedule_.is_foldable = find_foldable(graph_);
    mark_invariants(graph_, schedule_.is_foldable);
    for (int frame = 0; frame < static_cast<int>(graph_.frames.size()); ++frame) {
      schedule_frame(frame);
    }
    settle_snapshots();
    for (std::vector<Stage>& stages : schedule_.frames) {
      for (Stage& stage : stages) {
        repeat_fills(stage);
      }
    }
    return std::move(schedule_);
  }

 private:
  bool is_foldable(const Operand& operand) const {
    if (operand.kind != Operand::Kind::kValue) {
      return operand.kind == Operand::Kind::kConstant;
    }
    int producer = graph_.producers[operand.id];
    return producer != kNone && schedule_.is_foldable[producer];
  }

  // Whether a shape of the task depends on data that the open segment has yet to compute.
  bool needs_a_later_segment(const Task& task) const {
    return std::any_of(task.operands.begin(), task.operands.end(), [this](const Operand& operand) {
      if (!operand.is_static || is_foldable(operand)) {
        return false;
      }
      int source = operand.kind == Operand::Kind::kVariable ? operand.after : graph_.producers[operand.id];
      return source != kNone && stage_of_[source] == stage_count_;
    });
  }

  void push(int id) {
    const Task& task = graph_.tasks[id];
    if (task.kind == TaskKind::kPassive) {
      passive_.push_back(id);
    } else if (blocking_.may_block(id) && !blocking_.should_split(id)) {
      blocking_.add_ready(id);
    } else if (task.kind == TaskKind::kHost && (task.node->def->light_kernel || task.is_invariant)) {
      eager_.push(id);
    } else if (task.kind == TaskKind::kHost || task.kind == TaskKind::kLoop) {
      alone_.push(id);
    } else {
      // A snapshot goes first, so that its readers keep their order of creation.
      lowered_[{task.context, task.is_invariant, task.is_on_device}].push(task.superseded_by == kNone ? id : ~id);
    }
  }

  void drain_passive() {
    while (!passive_.empty()) {
      int task = passive_.back();
      passive_.pop_back();
      ready_.finish(task, [this](int next) { push(next); });
    }
  }

  void place(int task, Stage& stage) {
    stage.push_back(task);
    stage_of_[task] = stage_count_;
    ready_.finish(task, [this](int next) { push(next); });
    drain_passive();
  }

  // The host goes first, so that the device's work, which may need its results, stays in one piece.
  Stage take_segment() {
    auto by_first_task = [](const auto& a, const auto& b) {
      auto rank = [](const auto& entry) {
        return std::tuple(!entry.first.is_invariant, entry.first.is_on_device, entry.second.top());
      };
      return rank(a) < rank(b);
    };
    auto entry = std::min_element(lowered_.begin(), lowered_.end(), by_first_task);
    Stage stage;
    std::vector<int> postponed;
    for (TaskQueue& queue = entry->second; !queue.empty();) {
      int task = queue.top() < 0 ? ~queue.top() : queue.top();
      queue.pop();
      if (needs_a_later_segment(graph_.tasks[task])) {
        postponed.push_back(task);
      } else {
        place(task, stage);
      }
    }
    lowered_.erase(entry);
    for (int task : postponed) {
      push(task);
    }
    return stage;
  }

  void place_each(TaskQueue& queue, std::vector<Stage>& stages) {
    while (!queue.empty()) {
      int task = queue.top();
      queue.pop();
      if (blocking_.should_split(task)) {
        place_start_of(task, stages);
      } else {
        place(task, stages.emplace_back());
      }
      ++stage_count_;
    }
  }

  // A new task takes over the operands. The old one keeps the dependents, and is left to wait.
  void place_start_of(int giver, std::vector<Stage>& stages) {
    Task start = graph_.tasks[giver];
    start.part = CallPart::kStart;
    start.dependencies.clear();
    graph_.tasks[giver].part = CallPart::kFinish;
    graph_.tasks[giver].operands.clear();
    stages.push_back({graph_.add_task(std::move(start))});
    stage_of_.push_back(stage_count_);
    schedule_.is_foldable.push_back(false);
    blocking_.start(giver);
    blocking_.add_ready(giver);
  }

  void place_blocking(std::vector<Stage>& stages) {
    for (int task : blocking_.take_next()) {
      place(task, stages.emplace_back());
      ++stage_count_;
    }
  }

  bool has_invariant_work() const {
    return std::any_of(lowered_.begin(), lowered_.end(), [](const auto& entry) { return entry.first.is_invariant; });
  }

  // Lowered work goes before host kernels, so that as little as possible meets the shapes that those make. Reading a
  // TensorArray is the exception, since going first saves a loop's body a segment. What may block goes last.
  void schedule_frame(int frame) {
    std::vector<Stage>& stages = schedule_.frames.emplace_back();
    ready_.start(frame, [this](int task) { push(task); });
    drain_passive();
    while (!eager_.empty() || !lowered_.empty() || !alone_.empty() || blocking_.has_ready()) {
      if (!eager_.empty() && !has_invariant_work()) {
        place_each(eager_, stages);
      } else if (!lowered_.empty()) {
        stages.push_back(take_segment());
        ++stage_count_;
      } else if (!alone_.empty()) {
        place_each(alone_, stages);
      } else {
        place_blocking(stages);
      }
    }
    ready_.require_all_finished(frame);
  }

  void settle_snapshots() {
    std::vector<bool> is_needed(graph_.tasks.size());
    for (Task& task : graph_.tasks) {
      for (Operand& operand : task.operands) {
        if (operand.snapshot == kNone) {
          continue;
        }
        const Task& snapshot = graph_.tasks[operand.snapshot];
        if (stage_of_[snapshot.superseded_by] < stage_of_[graph_.representative(task.id, snapshot.frame)]) {
          is_needed[snapshot.id] = true;
          operand = {.kind = Operand::Kind::kValue, .id = snapshot.results[0], .is_static = operand.is_static};
        }
      }
    }
    for (std::vector<Stage>& stages : schedule_.frames) {
      for (Stage& stage : stages) {
        std::erase_if(stage, [&](int task) { return graph_.tasks[task].superseded_by != kNone && !is_needed[task]; });
      }
      std::erase_if(stages, [](const Stage& stage) { return stage.empty(); });
    }
  }

  bool is_fill(int producer) const {
    if (producer == kNone || graph_.tasks[producer].kind != TaskKind::kLowered) {
      return false;
    }
    const Task& task = graph_.tasks[producer];
    auto is_variable = [](const Operand& operand) { return operand.kind == Operand::Kind::kVariable; };
    return task.node->def->is_free_to_repeat && std::none_of(task.operands.begin(), task.operands.end(), is_variable);
  }

  // Within a segment a Fill is one number, but between segments it would be a whole tensor. So each makes its own.
  void repeat_fills(Stage& stage) {
    TaskKind kind = graph_.tasks[stage[0]].kind;
    if (kind != TaskKind::kLowered && kind != TaskKind::kMove) {
      return;
    }
    Stage repeated;
    for (int user : stage) {
      for (size_t input = 0; input < graph_.tasks[user].operands.size(); ++input) {
        const Operand& operand = graph_.tasks[user].operands[input];
        int producer = operand.kind == Operand::Kind::kValue ? graph_.producers[operand.id] : kNone;
        if (is_fill(producer) && stage_of_[producer] != stage_of_[user] && !operand.is_static) {
          repeated.push_back(copy_beside(producer, user));
          graph_.tasks[user].operands[input].id = graph_.tasks[repeated.back()].results[0];
        }
      }
      repeated.push_back(user);
    }
    stage = std::move(repeated);
  }

  int copy_beside(int original, int user) {
    const Task& place = graph_.tasks[user];
    Task copy{.kind = TaskKind::kLowered,
              .node = graph_.tasks[original].node,
              .context = place.context,
              .operands = graph_.tasks[original].operands,
              .results = {graph_.add_value(static_cast<int>(graph_.tasks.size()))},
              .frame = place.frame,
              .is_invariant = place.is_invariant,
              .is_on_device = place.is_on_device};
    schedule_.is_foldable.push_back(schedule_.is_foldable[original]);
    return graph_.add_task(std::move(copy));
  }

  TaskGraph& graph_;
  ReadyTasks ready_;
  BlockingTasks blocking_;
  Schedule schedule_;
  std::vector<int> stage_of_;
  int stage_count_ = 0;
  std::vector<int> passive_;
  TaskQueue eager_;
  TaskQueue alone_;
  std::map<SegmentKind, TaskQueue> lowered_;
};

}  // namespace

Schedule schedule(TaskGraph& graph) { return Scheduler(graph).run(); }

}  // namespace graphmill::compile
