#include "graph/explain.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "graph/op_def.h"
#include "graph/source_names.h"

namespace graphmill {
namespace {

// With three frames and a fix, these keep a message within 20 lines.
constexpr size_t kMostInputsShown = 6;
constexpr size_t kMostOriginsShown = 4;

std::string input_line(const Node& node, int input, const std::vector<Shape>& shapes) {
  Output source = node.inputs[input];
  bool is_handle = source.dtype() == DType::kResource && source.info().variable != nullptr;
  DType dtype = is_handle ? variable_dtype(*source.info().variable) : source.dtype();
  const Shape& declared = is_handle ? variable_shape(*source.info().variable) : source.shape();
  bool is_known = input < static_cast<int>(shapes.size()) && shapes[input].has_rank();
  const Shape& actual = is_known ? shapes[input] : declared;
  std::string line = text("\n  ", input_name(node, input), " = '", source.name(), "' ", dtype, actual);
  if (actual != declared && source.node->def != nullptr && source.node->def->role == OpRole::kPlaceholder) {
    line += text("  (fed; declared as ", declared, ")");
  }
  return line;
}

// Of a long list, those that the complaint names come first.
std::vector<int> inputs_to_show(const Node& node, const std::string& complaint) {
  std::vector<int> inputs(node.inputs.size());
  std::iota(inputs.begin(), inputs.end(), 0);
  std::stable_partition(inputs.begin(), inputs.end(), [&](int input) {
    const std::string name = input_name(node, input);
    return name.ends_with(']') && complaint.find(name) != std::string::npos;
  });
  inputs.resize(std::min(inputs.size(), kMostInputsShown));
  return inputs;
}

// Each input, with the line that made it unless that line is shown already.
std::string input_lines(const Node& node, const std::vector<Shape>& shapes, const std::string& complaint) {
  std::set<std::string> places = {"", place_of(node)};
  const size_t most_places = places.size() + kMostOriginsShown;
  std::map<int, std::string> by_input;
  for (int input : inputs_to_show(node, complaint)) {
    const std::string place = place_of(*as_made(node.inputs[input]).node);
    const bool is_new = places.size() < most_places && places.insert(place).second;
    by_input[input] = input_line(node, input, shapes) + (is_new ? "\n    from " + place : "");
  }
  std::string lines;
  for (const auto& [input, line] : by_input) {
    lines += line;
  }
  const size_t left_out = node.inputs.size() - by_input.size();
  return left_out > 0 ? text(lines, "\n  and ", left_out, " more inputs") : lines;
}

}  // namespace

std::string input_name(const Node& node, int input) {
  if (input >= static_cast<int>(node.input_args.size())) {
    return text("input ", input);
  }
  const ArgDef* arg = node.input_args[input];
  if (!arg->is_list()) {
    return arg->name;
  }
  auto first = std::find(node.input_args.begin(), node.input_args.end(), arg) - node.input_args.begin();
  return text(arg->name, "[", input - first, "]");
}

std::string creation_lines(const Node& node) {
  std::string lines;
  for (const SourceFrame& frame : telling_frames(node.trace.get())) {
    lines += text(lines.empty() ? "\n  created at " : "\n  called from ", line_of(frame));
  }
  return lines;
}

Error explained(Error error, const Node& node, const std::vector<Shape>& shapes) {
  if (error.is_explained) {
    return error;
  }
  const std::string complaint = error.message.substr(0, error.message.find("\nFix: "));
  error.message = text(node.type, " '", node.name, "': ", complaint, input_lines(node, shapes, complaint),
                       creation_lines(node), error.message.substr(complaint.size()));
  error.origin = node.id;
  error.is_explained = true;
  return error;
}

}  // namespace graphmill
