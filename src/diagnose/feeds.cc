#include "diagnose/feeds.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "graph/source_names.h"

namespace graphmill::diagnose {
namespace {

using Nodes = std::vector<const Node*>;

constexpr size_t kMostLines = 20;
constexpr size_t kMostStepsShown = 6;
constexpr size_t kMostOthersShown = 3;

// From the placeholder's first user to something that the run asks for, by a shortest way among the needed nodes.
Nodes path_from(const Node& placeholder, const Signature& signature, const Nodes& needed) {
  std::unordered_set<const Node*> asked(signature.targets.begin(), signature.targets.end());
  for (Output fetch : signature.fetches) {
    asked.insert(fetch.node);
  }
  std::unordered_map<const Node*, Nodes> users;
  for (const Node* node : needed) {
    for (Output input : node->inputs) {
      users[input.node].push_back(node);
    }
    for (const Node* before : node->control_inputs) {
      users[before].push_back(node);
    }
  }
  std::unordered_map<const Node*, const Node*> reached_from = {{&placeholder, nullptr}};
  Nodes queue = {&placeholder};
  size_t next = 0;
  for (; next < queue.size() && !asked.contains(queue[next]); ++next) {
    for (const Node* user : users[queue[next]]) {
      if (reached_from.emplace(user, queue[next]).second) {
        queue.push_back(user);
      }
    }
  }
  Nodes path;
  for (const Node* node = queue[std::min(next, queue.size() - 1)]; node != &placeholder; node = reached_from[node]) {
    path.push_back(node);
  }
  std::ranges::reverse(path);
  return path;
}

// One step for each line of the program, or for each node of a graph that was loaded.
std::string path_lines(const Nodes& path) {
  std::vector<std::string> steps;
  std::string last_place;
  for (const Node* node : path) {
    const std::string place = place_of(*node);
    const bool is_plumbing = has_role(*node, OpRole::kSwitch) || has_role(*node, OpRole::kEnter);
    if (!is_plumbing && (place.empty() || place != last_place)) {
      steps.push_back(text("\n  ", node->type, " '", node->name, "'", place.empty() ? "" : " at ", place));
      last_place = place;
    }
  }
  if (steps.size() > kMostStepsShown) {
    const auto kept_first = steps.begin() + kMostStepsShown / 2;
    *kept_first = text("\n  ... ", steps.size() - kMostStepsShown + 1, " more steps ...");
    steps.erase(kept_first + 1, steps.end() - (kMostStepsShown / 2 - 1));
  }
  std::string lines = steps.empty() ? "\nThe run fetches it." : "\nThe run needs it through:";
  for (const std::string& step : steps) {
    lines += step;
  }
  return lines;
}

// A placeholder that was fed in vain and comes from the same line is the mark of a model that was built twice.
const Node* fed_twin(const Node& placeholder, const Signature& signature, const Nodes& needed) {
  for (Output feed : signature.feeds) {
    auto takes_it = [feed](const Node* node) { return std::ranges::count(node->inputs, feed) > 0; };
    auto stem = [](const std::string& name) { return name.substr(0, name.find_last_not_of("_0123456789") + 1); };
    if (has_role(*feed.node, OpRole::kPlaceholder) && stem(feed.node->name) == stem(placeholder.name) &&
        feed.shape() == placeholder.outputs[0].shape && std::ranges::none_of(needed, takes_it)) {
      return feed.node;
    }
  }
  return nullptr;
}

std::string likely_cause(const Node& placeholder, const Nodes& path, const Signature& signature, const Nodes& needed) {
  if (const Node* twin = fed_twin(placeholder, signature, needed)) {
    return text("\nThe run feeds '", twin->name,
                "', which it does not use. If that is the same placeholder made twice, ",
                "as by running a notebook's cell again, call tf.reset_default_graph() before building the model.");
  }
  for (const Node* node : path) {
    if (node->type == "MergeSummary") {
      return "\nA merged summary needs the feeds of every summary in it, and tf.summary.merge_all() takes all that the "
             "graph has. tf.summary.merge([...]) takes only those that you list.";
    }
    const Node* variable = node->inputs.empty() ? nullptr : node->inputs[0].info().variable;
    if (variable != nullptr && node->name == variable->name + "/Assign") {
      return text("\nThe initial value of the variable '", variable->name, "' depends on it, so its initializer needs ",
                  "the feed too.");
    }
  }
  return "";
}

std::string feed_key(const Node& placeholder) {
  return name_in_program(placeholder.output(), text("'", placeholder.output().name(), "'"));
}

std::string explain_missing(const Node& placeholder, const Signature& signature) {
  const Nodes needed = compile::prune(signature);
  const Nodes path = path_from(placeholder, signature, needed);
  const OutputInfo& info = placeholder.outputs[0];
  std::string message = text("You must feed a value for placeholder tensor '", placeholder.name, "' with dtype ",
                             info.dtype, " and shape ", info.shape, ".", place_line("  declared at ", placeholder),
                             path_lines(path), likely_cause(placeholder, path, signature, needed));
  std::string entries = feed_key(placeholder) + ": ...";
  size_t others = 0;
  for (const Node* node : needed) {
    if (node != &placeholder && has_role(*node, OpRole::kPlaceholder) && ++others <= kMostOthersShown) {
      const std::string place = place_of(*node);
      message += text("\nNor is '", node->name, "' fed", place.empty() ? "." : ", declared at ", place);
      entries += text(", ", feed_key(*node), ": ...");
    }
  }
  if (others > kMostOthersShown) {
    message += text("\nNor are ", others - kMostOthersShown, " more.");
  }
  return text(message, "\nFix: give this run a value for ", others > 0 ? "each" : "it",
              ", or declare a default with tf.placeholder_with_default:\n    feed_dict={",
              signature.feeds.empty() ? "" : "..., ", entries, "}");
}

// The feeds from which a failed op's inputs were computed. Those that it takes itself are in the message already.
void add_feed_lines(std::string& message, const Node& failed, const Signature& signature,
                    std::span<const Tensor> values) {
  std::unordered_set<int64_t> taken;
  for (const Node* node : compile::prune({.feeds = signature.feeds, .fetches = failed.inputs})) {
    for (Output input : node->inputs) {
      taken.insert(input.key());
    }
  }
  const size_t used = std::ranges::count(message, '\n') + 1;
  size_t room = std::min(kMostLines - std::min(used, kMostLines), kMostOthersShown);
  std::string lines;
  for (size_t i = 0; i < values.size() && room > 0; ++i) {
    const Output feed = signature.feeds[i];
    if (taken.contains(feed.key()) && !feed.shape().is_full() && std::ranges::count(failed.inputs, feed) == 0) {
      const std::string place = place_of(*feed.node);
      lines += text("\n  fed '", feed.name(), "' ", feed.dtype(), values[i].dims(),
                    place.empty() ? "" : ", declared at ", place);
      --room;
    }
  }
  message.insert(std::min(message.find("\nFix: "), message.size()), lines);
}

}  // namespace

void relate_to_feeds(Error& error, const Graph& graph, const Signature& signature, std::span<const Tensor> values) {
  if (error.code != ErrorCode::kInvalidArgument || error.origin < 0 || error.origin >= graph.node_count() ||
      error.cause) {
    return;
  }
  const Node& failed = graph.node(error.origin);
  if (has_role(failed, OpRole::kPlaceholder)) {
    error.message = explain_missing(failed, signature);
  } else if (!values.empty()) {
    add_feed_lines(error.message, failed, signature, values);
  }
}

}  // namespace graphmill::diagnose
