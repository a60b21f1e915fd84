#include "graph/source_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <atomic>

#include "base/text.h"
#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill {
namespace {

constexpr size_t kMostFramesShown = 3;

std::atomic<std::string (*)(Output)> name_finder = nullptr;

bool is_same_line(const SourceFrame& a, const SourceFrame& b) { return a.line == b.line && a.file == b.file; }

// In `total = tf.reduce_sum(a * b)`, the product is used up on its own line, so it is not `total`.
bool is_result_of_its_line(Output tensor) {
  const std::string place = place_of(*tensor.node);
  const std::vector<const Node*> users = tensor.node->graph->consumers(tensor);
  return tensor.node->outputs.size() == 1 && !users.empty() && place_of(*users.front()) != place;
}

std::string name_on_source_line(Output tensor) {
  static const RE2 kAssignment(R"(^([\pL_][\pL\pN_.]*) *= *([^=].*))");
  // A layer's line makes variables too, but names the layer's result.
  static const RE2 kMakesVariable(R"(^[\w.]*(Variable|get_variable|add_weight|add_variable)\()");
  const std::vector<SourceFrame> frames = telling_frames(tensor.node->trace.get());
  std::string name;
  std::string value;
  if (frames.empty() || !RE2::FullMatch(frames[0].code, kAssignment, &name, &value)) {
    return "";
  }
  const bool is_variable = has_role(*tensor.node, OpRole::kVariable);
  return (is_variable ? RE2::PartialMatch(value, kMakesVariable) : is_result_of_its_line(tensor)) ? name : "";
}

bool only_hands_on(const Node& node) {
  return has_role(node, OpRole::kSwitch) || has_role(node, OpRole::kEnter) || node.type == "ReadVariableOp" ||
         (has_role(node, OpRole::kIdentity) && node.outputs[0].variable != nullptr);
}

}  // namespace

std::vector<SourceFrame> telling_frames(const SourceTrace* trace) {
  std::vector<SourceFrame> frames = trace != nullptr ? trace->frames() : std::vector<SourceFrame>();
  auto top = std::ranges::find(frames, "<module>", &SourceFrame::function);
  frames.erase(top == frames.end() ? top : top + 1, frames.end());
  frames.erase(std::unique(frames.begin(), frames.end(), is_same_line), frames.end());
  frames.resize(std::min(frames.size(), kMostFramesShown));
  return frames;
}

std::string line_of(const SourceFrame& frame) {
  return text(frame.file, ":", frame.line, frame.code.empty() ? "" : ": ", frame.code);
}

std::string place_of(const SourceTrace* trace) {
  const std::vector<SourceFrame> frames = telling_frames(trace);
  std::string place = frames.empty() ? "" : line_of(frames[0]);
  for (size_t i = 1; i < frames.size(); ++i) {
    place += text(i == 1 ? "  (called from " : ", ", frames[i].file, ":", frames[i].line);
  }
  return frames.size() > 1 ? place + ")" : place;
}

std::string place_of(const Node& node) { return place_of(node.trace.get()); }

std::string place_line(const std::string& lead, const Node& node) {
  const std::string place = place_of(node);
  return place.empty() ? "" : text("\n", lead, place);
}

Output as_made(Output tensor) {
  while (only_hands_on(*tensor.node)) {
    tensor = tensor.node->inputs[0];
  }
  return tensor;
}

std::string name_in_program(Output tensor, const std::string& otherwise) {
  tensor = as_made(tensor);
  auto* finder = name_finder.load();
  std::string name = finder != nullptr ? finder(tensor) : "";
  name = name.empty() ? name_on_source_line(tensor) : name;
  return name.empty() ? otherwise : name;
}

void set_name_finder(std::string (*finder)(Output)) { name_finder = finder; }

}  // namespace graphmill
