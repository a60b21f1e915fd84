#include "runtime/numerics.h"

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

#include "graph/explain.h"
#include "graph/forward_op.h"
#include "graph/op_def.h"
#include "runtime/value_range.h"

namespace graphmill {
namespace {

constexpr size_t kMostInputsShown = 8;

thread_local NumericsCheck* innermost = nullptr;

bool has_nan(const Tensor& tensor) { return !is_finite(tensor) && ValueRange(tensor).nans > 0; }

Dims position_of(int64_t offset, const Dims& dims) {
  Dims position(dims.size());
  for (size_t axis = dims.size(); axis-- > 0;) {
    position[axis] = offset % dims[axis];
    offset /= dims[axis];
  }
  return position;
}

// "NaN in 2 of 6 elements, first at [0, 1]"
std::string describe_fault(const Tensor& tensor, bool is_nan) {
  ValueRange range(tensor);
  int64_t first = is_nan ? range.first_nan : range.first_infinity;
  std::string what = is_nan ? "NaN" : "infinity";
  if (tensor.size() == 1) {
    return what;
  }
  return text(what, " in ", std::min(is_nan ? range.nans : range.infinities, tensor.size()), " of ", tensor.size(),
              " elements, first at ", position_of(first, tensor.dims()));
}

std::string input_lines(const Node& node, const std::vector<Tensor>& inputs) {
  std::string lines;
  size_t shown = 0;
  for (size_t i = 0; i < inputs.size() && shown < kMostInputsShown; ++i) {
    if (inputs[i] && is_inexact(inputs[i].dtype())) {
      lines += text("\n  ", input_name(node, static_cast<int>(i)), " = '", node.inputs[i].name(), "' ",
                    describe_values(inputs[i]));
      ++shown;
    }
  }
  return lines;
}

std::string place_lines(const Node& node) {
  const Node* forward = forward_op_of(node);
  if (forward == nullptr) {
    return creation_lines(node);
  }
  return text("\n  in the gradient of ", forward->type, " '", forward->name, "'", creation_lines(*forward));
}

[[noreturn]] void stop(const Node& node, std::string message) {
  Error error(ErrorCode::kInvalidArgument, std::move(message), node.id);
  error.is_explained = true;
  throw error;
}

// Whether an op's results come from something other than its numeric inputs: a queue, a file, text, raw bits.
bool brings_in_data(const Node& node) {
  return node.inputs.empty() || std::ranges::any_of(node.inputs, [](Output input) { return is_boxed(input.dtype()); });
}

// These give back what the same run has put in.
bool is_container(const Node& node) {
  return node.type.starts_with("TensorArray") || node.type.starts_with("TensorList") || node.type.starts_with("Stack");
}

}  // namespace

NumericsCheck::NumericsCheck(const Signature& signature, std::span<const Tensor> feeds, bool is_function)
    : signature_(signature), outer_(innermost) {
  for (size_t i = 0; i < feeds.size() && !is_function; ++i) {
    note_source(signature.feeds[i], feeds[i], "was fed");
  }
  innermost = this;
}

NumericsCheck::~NumericsCheck() { innermost = outer_; }

void NumericsCheck::note_source(Output output, const Tensor& value, std::string_view how) {
  if (is_finite(value)) {
    return;
  }
  bool is_nan = has_nan(value);
  if (auto known = sources_.find(output.node->id); known == sources_.end() || (is_nan && !known->second.has_nan)) {
    sources_[output.node->id] = {output.node, text("'", output.name(), "' ", how, " ", describe_fault(value, is_nan)),
                                 is_nan};
  }
}

const NumericsCheck::Source* NumericsCheck::source_behind(const Node& node, bool needs_nan) const {
  std::unordered_set<const Node*> seen = {&node};
  for (std::deque<const Node*> pending = {&node}; !pending.empty() && !sources_.empty(); pending.pop_front()) {
    for (Output input : pending.front()->inputs) {
      auto source = sources_.find(input.node->id);
      if (source != sources_.end() && (source->second.has_nan || !needs_nan)) {
        return &source->second;
      }
      // Neither a condition nor an index can pass a NaN on.
      bool can_carry = is_inexact(input.dtype()) || is_boxed(input.dtype());
      if (can_carry && seen.insert(input.node).second) {
        pending.push_back(input.node);
      }
    }
  }
  return nullptr;
}

void NumericsCheck::check_made(const Node& node, const compile::OpValues& values, const Tensor& made) const {
  if (is_finite(made)) {
    return;
  }
  bool is_from_finite = std::ranges::all_of(values.inputs, is_finite);
  bool is_nan = has_nan(made);
  if (!is_from_finite && (!is_nan || std::ranges::any_of(values.inputs, has_nan))) {
    return;
  }
  std::string message = text(node.type, " '", node.name, "' made ", describe_fault(made, is_nan), ", from ",
                             is_from_finite ? "finite inputs." : "an infinity among its inputs.",
                             input_lines(node, values.inputs), place_lines(node));
  if (const Source* source = is_from_finite ? nullptr : source_behind(node, /*needs_nan=*/false)) {
    message += text("\nBefore that, ", source->description, ".", creation_lines(*source->node));
  }
  stop(node, std::move(message));
}

void NumericsCheck::check_assigned(const Node& node, int input, const compile::OpValues& values) const {
  const Tensor& value = values.assigned[input];
  if (is_finite(value)) {
    return;
  }
  bool is_nan = has_nan(value);
  // A variable that holds the best loss so far may well be loaded with infinity.
  bool is_only_loaded = node.type == "Assign" || node.type == "AssignVariableOp";
  bool is_worse = is_nan ? !has_nan(values.inputs[input]) : is_finite(values.inputs[input]) && !is_only_loaded;
  if (const Source* source = is_worse ? source_behind(node, is_nan) : nullptr) {
    stop(*source->node, text(source->description, ".", creation_lines(*source->node), "\nWith that, ", node.type, " '",
                             node.name, "' would put ", is_nan ? "NaN" : "infinity", " into the variable '",
                             node.inputs[input].node->name, "'.", creation_lines(node)));
  }
}

void NumericsCheck::watch_op(const Node& node, const compile::OpValues& values) {
  if (node.type == "Bitcast") {
    innermost->note_source(node.output(), values.results[0], "was given");
    return;
  }
  for (const Tensor& result : values.results) {
    innermost->check_made(node, values, result);
  }
  for (size_t i = 0; i < values.assigned.size(); ++i) {
    innermost->check_made(node, values, values.assigned[i]);
    innermost->check_assigned(node, static_cast<int>(i), values);
  }
}

void NumericsCheck::watch_host_op(const Node& node, std::span<const Tensor> inputs, std::span<Tensor* const> results) {
  for (size_t i = 0; i < results.size() && !is_container(node); ++i) {
    if (results[i] == nullptr || is_finite(*results[i])) {
      continue;
    }
    if (brings_in_data(node)) {
      innermost->note_source(node.output(static_cast<int>(i)), *results[i], "brought in data with");
    } else {
      innermost->check_made(node, {.inputs = {inputs.begin(), inputs.end()}}, *results[i]);
    }
  }
}

void NumericsCheck::check_results(std::span<const Tensor> results) const {
  for (size_t i = 0; i < results.size() && !sources_.empty(); ++i) {
    if (is_finite(results[i])) {
      continue;
    }
    // Infinities among other numbers are likely to be masked entries.
    bool is_nan = has_nan(results[i]);
    Output fetch = signature_.fetches[i];
    if (const Source* source = is_nan || results[i].size() == 1 ? source_behind(*fetch.node, is_nan) : nullptr) {
      stop(*source->node,
           text(source->description, ".", creation_lines(*source->node), "\nWith that, the fetched '", fetch.name(),
                "' has ", describe_fault(results[i], is_nan), ".", place_lines(*fetch.node)));
    }
  }
}

}  // namespace graphmill
