#include "compile/blocking_tasks.h"

#include <algorithm>

#include "graph/op_def.h"

namespace graphmill::compile {
namespace {

bool passes_input_on(const Node& node) {
  OpRole role = node.def == nullptr ? OpRole::kOrdinary : node.def->role;
  return role == OpRole::kIdentity || role == OpRole::kSwitch || role == OpRole::kEnter;
}

// Tells queues apart as far as the graph does. An op's queue is its last handle, or else the one that it names.
std::string queue_of(const Node& user) {
  const Node* source = &user;
  for (size_t i = 0; i < user.inputs.size(); ++i) {
    source = user.input_args[i]->name.ends_with("handle") ? user.inputs[i].node : source;
  }
  while (passes_input_on(*source)) {
    source = source->inputs[0].node;
  }
  const AttrValue* shared_name = source->def == nullptr ? nullptr : source->attrs.find("shared_name");
  return shared_name == nullptr || shared_name->as_string().empty() ? source->name : shared_name->as_string();
}

}  // namespace

BlockingTasks::BlockingTasks(const TaskGraph& graph) : graph_(graph), leads_to_giver_(graph.tasks.size()) {
  for (const Task& task : graph.tasks) {
    if (task.kind != TaskKind::kHost || !task.node->def->may_block) {
      continue;
    }
    Use use{queue_of(*task.node), task.node->outputs.empty()};
    for (int user = task.id; user != kNone; user = graph.frames[graph.tasks[user].frame].loop) {
      add_use(user, use);
    }
  }
}

void BlockingTasks::add_use(int task, const Use& use) {
  if (!may_block(task)) {
    unstarted_.push_back(task);
    ++counts_[graph_.tasks[task].frame];
  }
  uses_[task].push_back(use);
  if (use.gives) {
    mark_ancestors(task);
  }
}

void BlockingTasks::mark_ancestors(int giver) {
  for (std::vector<int> pending = {giver}; !pending.empty();) {
    int task = pending.back();
    pending.pop_back();
    if (!leads_to_giver_[task]) {
      leads_to_giver_[task] = true;
      pending.insert(pending.end(), graph_.tasks[task].dependencies.begin(), graph_.tasks[task].dependencies.end());
    }
  }
}

bool BlockingTasks::should_split(int task) const {
  const Task& giver = graph_.tasks[task];
  return may_block(task) && giver.kind == TaskKind::kHost && giver.node->outputs.empty() && counts_.at(giver.frame) > 1;
}

void BlockingTasks::start(int task) {
  std::erase(unstarted_, task);
  leads_to_giver_[task] = false;
}

// Whether a task that has not started does the opposite to one of its queues.
bool BlockingTasks::awaits_this_run(int task) const {
  auto is_awaited = [&](const Use& theirs) {
    return std::ranges::any_of(uses_.at(task),
                               [&](const Use& own) { return own.gives != theirs.gives && own.queue == theirs.queue; });
  };
  return std::ranges::any_of(unstarted_, [&](int other) {
    return other != task && graph_.tasks[other].frame == graph_.tasks[task].frame &&
           std::ranges::any_of(uses_.at(other), is_awaited);
  });
}

std::vector<int> BlockingTasks::take_next() {
  // By whether they await this run, and then by whether no giver follows them, which another thread may wait for.
  std::map<std::pair<bool, bool>, std::vector<int>> ranked;
  std::ranges::sort(ready_);
  for (int task : ready_) {
    ranked[{awaits_this_run(task), !leads_to_giver_[task]}].push_back(task);
  }
  auto& [rank, next] = *ranked.begin();
  if (rank.first) {
    next.resize(1);
  }
  for (int task : next) {
    start(task);
    std::erase(ready_, task);
  }
  return std::move(next);
}

}  // namespace graphmill::compile
