#include "graph/graph_state.h"

namespace graphmill {

FlowBuilder::Mark FlowBuilder::mark() const {
  std::lock_guard lock(state_.mutex);
  Mark mark{.node_count = graph_.node_count(), .function_count = state_.functions.size()};
  for (const auto& [key, branch] : state_.branches) {
    mark.contexts.insert(&branch);
  }
  for (const auto& [key, loop] : state_.loops) {
    mark.contexts.insert(&loop);
  }
  return mark;
}

void FlowBuilder::roll_back(const Mark& mark) {
  std::lock_guard lock(state_.mutex);
  if (state_.latest_builder != std::this_thread::get_id() || state_.latest_builders_first_node > mark.node_count) {
    return;
  }
  auto is_new = [&mark](const Node* node) { return node->id >= mark.node_count; };
  auto is_new_context = [&mark](const auto& entry) { return !mark.contexts.contains(&entry.second); };
  std::erase_if(state_.captures, [&](const auto& entry) { return is_new(entry.second.node); });
  std::erase_if(state_.conditions, [&](const auto& entry) { return is_new(entry.second.node); });
  std::erase_if(state_.pivots, [&](const auto& entry) { return is_new(entry.second); });
  std::erase_if(state_.by_name, [&](const auto& entry) { return is_new(entry.second); });
  std::erase_if(state_.branches, is_new_context);
  std::erase_if(state_.loops, is_new_context);
  state_.users.resize(mark.node_count);
  for (std::vector<const Node*>& users : state_.users) {
    std::erase_if(users, is_new);
  }
  state_.nodes.resize(mark.node_count);
  state_.functions.resize(mark.function_count);
}

}  // namespace graphmill
