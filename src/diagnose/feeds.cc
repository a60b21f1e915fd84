#include "diagnose/feeds.h"

#include <re2/re2.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "diagnose/gradient_cuts.h"
#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "graph/source_names.h"

namespace graphmill::diagnose {
namespace {

using Nodes = std::vector<const Node*>;

constexpr std::string_view kFix = "\nFix: ";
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

std::string feed_key(Output tensor) { return name_in_program(tensor, text("'", tensor.name(), "'")); }

std::string explain_missing(const Node& placeholder, const Signature& signature) {
  const Nodes needed = compile::prune(signature);
  const Nodes path = path_from(placeholder, signature, needed);
  const OutputInfo& info = placeholder.outputs[0];
  std::string message = text("You must feed a value for placeholder tensor '", placeholder.name, "' with dtype ",
                             info.dtype, " and shape ", info.shape, ".", place_line("  declared at ", placeholder),
                             path_lines(path), likely_cause(placeholder, path, signature, needed));
  std::string entries = feed_key(placeholder.output()) + ": ...";
  size_t others = 0;
  for (const Node* node : needed) {
    if (node != &placeholder && has_role(*node, OpRole::kPlaceholder) && ++others <= kMostOthersShown) {
      const std::string place = place_of(*node);
      message += text("\nNor is '", node->name, "' fed", place.empty() ? "." : ", declared at ", place);
      entries += text(", ", feed_key(node->output()), ": ...");
    }
  }
  if (others > kMostOthersShown) {
    message += text("\nNor are ", others - kMostOthersShown, " more.");
  }
  return text(message, "\nFix: give this run a value for ", others > 0 ? "each" : "it",
              ", or declare a default with tf.placeholder_with_default:\n    feed_dict={",
              signature.feeds.empty() ? "" : "..., ", entries, "}");
}

struct Feed {
  Output tensor;
  const Tensor* value;
};

// The feeds of open shape that a failed op takes, or from which its inputs were computed.
std::vector<Feed> feeds_behind(const Node& failed, const Signature& signature, std::span<const Tensor> values) {
  if (values.empty()) {
    return {};
  }
  Nodes nodes = compile::prune({.feeds = signature.feeds, .fetches = failed.inputs});
  nodes.push_back(&failed);
  std::unordered_set<int64_t> taken;
  for (const Node* node : nodes) {
    for (Output input : node->inputs) {
      taken.insert(input.key());
    }
  }
  std::vector<Feed> feeds;
  for (size_t i = 0; i < values.size(); ++i) {
    if (taken.contains(signature.feeds[i].key()) && !signature.feeds[i].shape().is_full()) {
      feeds.push_back({signature.feeds[i], &values[i]});
    }
  }
  return feeds;
}

bool quotes_rows(const std::string& complaint, int64_t rows) {
  return RE2::PartialMatch(complaint, text(R"(\[)", rows, R"([],]|\b)", rows, " (rows of|labels)"));
}

// The values in one row of a tensor whose number of rows alone is open, or 0.
int64_t row_size(const Shape& shape) {
  int64_t size = shape.rank() > 0 && shape[0] == kUnknown ? 1 : 0;
  for (int axis = 1; axis < shape.rank(); ++axis) {
    size *= std::max<int64_t>(shape[axis], 0);
  }
  return size;
}

// For a reshape whose -1 has turned the rows that were fed into another number, which the complaint quotes.
std::string reshape_fix(const std::string& complaint, const Node& failed, int64_t rows) {
  for (const Node* node : sources_of(failed.inputs)) {
    const int64_t before = node->type == "Reshape" ? row_size(node->inputs[0].shape()) : 0;
    const int64_t after = before > 0 ? row_size(node->outputs[0].shape) : 0;
    if (after > 0 && after != before && quotes_rows(complaint, rows * before / after)) {
      return text("\nA reshape makes ", rows * before / after, " rows of the ", rows, " that were fed, since it puts ",
                  after, " values in a row where each example has ", before, ".", place_line("  reshaped at ", *node),
                  "\nFix: keep one row for each example:\n    tf.reshape(", name_in_program(node->inputs[0], "x"),
                  ", [-1, ", before, "])");
    }
  }
  return "";
}

// A complaint about shapes that quotes the number of rows fed is most often about the size of the batch.
std::string batch_fix(const std::string& complaint, const Node& failed, std::vector<Feed> feeds) {
  std::erase_if(feeds, [&complaint](const Feed& feed) {
    return feed.value->rank() == 0 || !quotes_rows(complaint, feed.value->dims()[0]);
  });
  if (feeds.empty()) {
    return "";
  }
  auto rows = [](const Feed& feed) { return feed.value->dims()[0]; };
  const std::string name = name_in_program(feeds[0].tensor, "x");
  for (const Feed& other : feeds) {
    if (rows(other) != rows(feeds[0])) {
      return text("\nFix: feed the same number of rows to ", feed_key(feeds[0].tensor), " and ", feed_key(other.tensor),
                  ", not ", rows(feeds[0]), " and ", rows(other), ".");
    }
  }
  if (std::string fix = reshape_fix(complaint, failed, rows(feeds[0])); !fix.empty()) {
    return fix;
  }
  return text("\nFix: if the program has a fixed size in place of the ", rows(feeds[0]),
              " rows that were fed, take it ", "from the feed:\n    tf.shape(", name, ")[0]");
}

// An id that an embedding table has no row for.
std::string index_fix(const std::string& complaint, const Node& failed) {
  int64_t index = 0;
  if (failed.type.find("Gather") == std::string::npos ||
      !RE2::PartialMatch(complaint, R"( = (-?\d+) is not in \[0, )", &index)) {
    return "";
  }
  if (index < 0) {
    return text("\nFix: no index counts from the end here. If it marks padding, look up another and mask the result:",
                "\n    tf.maximum(", name_in_program(failed.inputs[1], "indices"), ", 0)");
  }
  return text("\nFix: indices count from 0, so give ", name_in_program(failed.inputs[0], "the table"), " more than ",
              index, " rows, or map rare ids to one that it has.");
}

void add_feed_lines(std::string& message, const Node& failed, const std::vector<Feed>& feeds) {
  auto room = [&message] { return kMostLines - std::min<size_t>(std::ranges::count(message, '\n') + 1, kMostLines); };
  if (message.find(kFix) == std::string::npos && room() >= 4) {
    const std::string complaint = message.substr(0, message.find('\n'));
    const std::string fix = index_fix(complaint, failed);
    message += fix.empty() ? batch_fix(complaint, failed, feeds) : fix;
  }
  size_t shown = 0;
  for (const auto& [tensor, value] : feeds) {
    // Those that the op takes itself are in the message already.
    if (std::ranges::count(failed.inputs, tensor) == 0 && room() > 0 && ++shown <= kMostOthersShown) {
      const std::string place = place_of(*tensor.node);
      message.insert(std::min(message.find(kFix), message.size()),
                     text("\n  fed '", tensor.name(), "' ", tensor.dtype(), value->dims(),
                          place.empty() ? "" : ", declared at ", place));
    }
  }
}

}  // namespace

void relate_to_feeds(Error& error, const Graph& graph, const Signature& signature, std::span<const Tensor> values) {
  if (error.code != ErrorCode::kInvalidArgument || error.origin < 0 || error.origin >= graph.node_count() ||
      error.cause) {
    return;
  }
  const Node& failed = graph.node(error.origin);
  if (has_role(failed, OpRole::kPlaceholder)) {
    if (std::ranges::none_of(signature.feeds, [&](Output feed) { return feed.node == &failed; })) {
      error.message = explain_missing(failed, signature);
    }
  } else {
    add_feed_lines(error.message, failed, feeds_behind(failed, signature, values));
  }
}

}  // namespace graphmill::diagnose
