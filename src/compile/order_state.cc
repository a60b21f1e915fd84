// A variable's writes form one sequence per frame: by dependency, then by creation. A loop that writes counts as one
// write in the frame around it. A read sees the last write that it depends on.
#include <algorithm>
#include <map>
#include <memory>

#include "compile/ready_tasks.h"
#include "graph/flow_context.h"
#include "graph/schema.h"

namespace graphmill::compile {
namespace {

// For each variable, how many of its writes lie behind a task. Sorted, and shared where it is the same.
using Versions = std::vector<std::pair<int, int>>;
using SharedVersions = std::shared_ptr<const Versions>;

int version_in(const SharedVersions& versions, int variable) {
  if (!versions) {
    return 0;
  }
  auto entry = std::lower_bound(versions->begin(), versions->end(), std::pair(variable, 0));
  return entry != versions->end() && entry->first == variable ? entry->second : 0;
}

SharedVersions latest_of(Versions all) {
  std::sort(all.begin(), all.end());
  Versions latest;
  for (const auto& entry : all) {
    if (!latest.empty() && latest.back().first == entry.first) {
      latest.pop_back();
    }
    latest.push_back(entry);
  }
  return std::make_shared<const Versions>(std::move(latest));
}

class StateOrderer {
 public:
  explicit StateOrderer(TaskGraph& graph)
      : graph_(graph), ready_(graph), before_(graph.tasks.size()), after_(graph.tasks.size()) {}

  void order() {
    lift_writes_to_loops();
    for (int frame = 0; frame < static_cast<int>(graph_.frames.size()); ++frame) {
      sequence_writes(frame);
    }
    auto task_count = static_cast<int>(graph_.tasks.size());
    for (int task = 0; task < task_count; ++task) {
      for (size_t input = 0; input < graph_.tasks[task].operands.size(); ++input) {
        if (graph_.tasks[task].kind != TaskKind::kPassive &&
            graph_.tasks[task].operands[input].kind == Operand::Kind::kVariable) {
          tie(task, input);
        }
      }
    }
    add_ordering_edges();
  }

 private:
  using Place = std::pair<int, int>;  // A frame and a variable.

  void lift_writes_to_loops() {
    for (auto frame = static_cast<int>(graph_.frames.size()) - 1; frame > 0; --frame) {
      std::vector<int>& lifted = graph_.tasks[graph_.frames[frame].loop].writes;
      for (int task : graph_.frames[frame].tasks) {
        lifted.insert(lifted.end(), graph_.tasks[task].writes.begin(), graph_.tasks[task].writes.end());
      }
    }
  }

  SharedVersions versions_before(const Task& task) const {
    std::vector<SharedVersions> distinct;
    for (int dependency : task.dependencies) {
      if (after_[dependency] && (distinct.empty() || distinct.back() != after_[dependency])) {
        distinct.push_back(after_[dependency]);
      }
    }
    if (distinct.size() <= 1) {
      return distinct.empty() ? nullptr : distinct[0];
    }
    Versions all;
    for (const SharedVersions& versions : distinct) {
      all.insert(all.end(), versions->begin(), versions->end());
    }
    return latest_of(std::move(all));
  }

  void visit(const Task& task) {
    before_[task.id] = after_[task.id] = versions_before(task);
    if (task.writes.empty()) {
      return;
    }
    Versions all = before_[task.id] ? *before_[task.id] : Versions();
    for (int variable : task.writes) {
      std::vector<int>& sequence = sequences_[{task.frame, variable}];
      if (sequence.empty() || sequence.back() != task.id) {
        sequence.push_back(task.id);
      }
      all.emplace_back(variable, static_cast<int>(sequence.size()));
    }
    after_[task.id] = latest_of(std::move(all));
  }

  void sequence_writes(int frame) {
    TaskQueue queue;
    auto push = [&queue](int task) { queue.push(task); };
    ready_.start(frame, push);
    while (!queue.empty()) {
      int task = queue.top();
      queue.pop();
      visit(graph_.tasks[task]);
      ready_.finish(task, push);
    }
    ready_.require_all_finished(frame);
  }

  // The number of writes, among those of the frame's sequence, that an operand sees.
  int version_seen(const Task& task, size_t input, int reader, const std::vector<int>& sequence) const {
    int variable = task.operands[input].id;
    if (task.kind != TaskKind::kMove && task.node->input_args[input]->access == VariableAccess::kWrites) {
      return version_in(after_[task.id], variable) - 1;
    }
    return task.reads_final_state ? static_cast<int>(sequence.size()) : version_in(before_[reader], variable);
  }

  void tie(int task, size_t input) {
    int variable = graph_.tasks[task].operands[input].id;
    int frame = graph_.tasks[task].frame;
    while (frame != kNone && !sequences_.contains({frame, variable})) {
      frame = graph_.frames[frame].parent;
    }
    if (frame == kNone) {
      return;
    }
    const std::vector<int>& sequence = sequences_[{frame, variable}];
    int reader = graph_.representative(task, frame);
    auto version = static_cast<size_t>(version_seen(graph_.tasks[task], input, reader, sequence));
    int after = version == 0 ? kNone : sequence[version - 1];
    graph_.tasks[task].operands[input].after = after;
    if (after != kNone) {
      graph_.add_dependency(after, reader);
    }
    if (version < sequence.size() && sequence[version] != task) {
      int snapshot = snapshot_between(after, sequence[version], variable, graph_.tasks[reader].context);
      graph_.tasks[task].operands[input].snapshot = snapshot;
      graph_.add_dependency(snapshot, reader);
    }
  }

  int snapshot_between(int after, int next_write, int variable, const FlowContext* reader_context) {
    auto [entry, is_new] = snapshots_.try_emplace({next_write, variable}, kNone);
    if (is_new) {
      const Task& write = graph_.tasks[next_write];
      entry->second = graph_.add_task({.kind = TaskKind::kMove,
                                       .node = graph_.variables[variable],
                                       .context = write.context,
                                       .operands = {{.kind = Operand::Kind::kVariable, .id = variable, .after = after}},
                                       .results = {graph_.add_value(static_cast<int>(graph_.tasks.size()))},
                                       .frame = write.frame,
                                       .superseded_by = next_write});
    }
    // It waits for no predicate that the next write does not wait for too, so it cannot close a cycle.
    Task& snapshot = graph_.tasks[entry->second];
    snapshot.context = common_context(snapshot.context, reader_context);
    return snapshot.id;
  }

  void add_ordering_edges() {
    for (const auto& [place, sequence] : sequences_) {
      for (size_t i = 1; i < sequence.size(); ++i) {
        graph_.add_dependency(sequence[i - 1], sequence[i]);
      }
    }
    for (const auto& [key, id] : snapshots_) {
      const Task& snapshot = graph_.tasks[id];
      graph_.add_dependency(id, snapshot.superseded_by);
      if (snapshot.operands[0].after != kNone) {
        graph_.add_dependency(snapshot.operands[0].after, id);
      }
      if (snapshot.context != nullptr && !snapshot.context->is_loop()) {
        graph_.add_dependency(graph_.guards.at(snapshot.context), id);
      }
    }
  }

  TaskGraph& graph_;
  ReadyTasks ready_;
  std::vector<SharedVersions> before_;
  std::vector<SharedVersions> after_;
  std::map<Place, std::vector<int>> sequences_;
  std::map<std::pair<int, int>, int> snapshots_;  // By the next write and the variable.
};

}  // namespace

void order_state(TaskGraph& graph) {
  if (std::any_of(graph.tasks.begin(), graph.tasks.end(), [](const Task& task) { return !task.writes.empty(); })) {
    StateOrderer(graph).order();
  }
}

}  // namespace graphmill::compile
