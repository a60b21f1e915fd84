#include "graph/explain.h"

#include <algorithm>

#include "graph/op_def.h"

namespace graphmill {
namespace {

constexpr int kMostInputsShown = 6;
constexpr size_t kMostFramesShown = 3;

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
  std::vector<SourceFrame> frames = node.trace ? node.trace->frames() : std::vector<SourceFrame>();
  for (size_t i = 0; i < std::min(frames.size(), kMostFramesShown); ++i) {
    const SourceFrame& frame = frames[i];
    lines += text(i == 0 ? "\n  created at " : "\n  called from ", frame.file, ":", frame.line);
    lines += frame.code.empty() ? "" : text(": ", frame.code);
  }
  return lines;
}

Error explained(Error error, const Node& node, const std::vector<Shape>& shapes) {
  if (error.is_explained) {
    return error;
  }
  error.message = text(node.type, " '", node.name, "': ", error.message);
  auto input_count = static_cast<int>(node.inputs.size());
  for (int input = 0; input < std::min(input_count, kMostInputsShown); ++input) {
    error.message += input_line(node, input, shapes);
  }
  if (input_count > kMostInputsShown) {
    error.message += text("\n  and ", input_count - kMostInputsShown, " more inputs");
  }
  error.message += creation_lines(node);
  error.origin = node.id;
  error.is_explained = true;
  return error;
}

}  // namespace graphmill
