// A column [N, 1] against a vector [N] in a loss, which compares every example with every other.
//
// Code that wants all pairs adds the axis itself, or compares the model with itself, or goes on to use the pairs as a
// matrix. So a warning needs given targets on one side, no added axis, and a result that is simply averaged.
#include <algorithm>
#include <map>

#include "graph/graph.h"
#include "traps/checks.h"

namespace graphmill::traps {
namespace {

constexpr size_t kMostNodesFollowed = 64;

bool is_scalar(Output output) { return output.shape().rank() == 0; }

// Goes back through what changes the values but not what the tensor is about.
Output before_scaling(Output output) {
  while (true) {
    output =
        source_behind(output, {"Cast", "Neg", "Log", "Exp", "Square", "Sqrt", "Abs", "Sigmoid", "Tanh", "Softplus"});
    const Node& node = *output.node;
    if (!is_any_of(node, {"Add", "AddV2", "Sub", "Mul", "RealDiv"}) || std::ranges::none_of(node.inputs, is_scalar)) {
      return output;
    }
    output = node.inputs[is_scalar(node.inputs[0]) ? 1 : 0];
  }
}

bool adds_axis(const Node& node) {
  if (node.type == "StridedSlice") {
    return node.attrs["new_axis_mask"].as_int() != 0;
  }
  return is_any_of(node, {"ExpandDims", "Transpose"}) || (node.type == "Reshape" && node.inputs[0].shape().rank() < 2);
}

Output before_reshaping(Output output) {
  return before_scaling(source_behind(output, {"Squeeze", "Reshape", "StridedSlice", "Slice", "Gather", "GatherV2"}));
}

bool is_given(Output output) {
  const Node& node = *before_reshaping(output).node;
  return is_any_of(node, {"Placeholder", "PlaceholderWithDefault", "Const", "StopGradient", "IteratorGetNext"}) ||
         node.type.starts_with("QueueDequeue");
}

bool reduces_to_scalar(const Node& node) {
  return node.type == "L2Loss" ||
         (is_any_of(node, {"Sum", "Mean"}) && (is_scalar(node.output()) || node.inputs[1].node->type == "Range"));
}

// An optimizer sums a loss that is not a scalar.
bool is_minimised_as_it_is(const Node& node) {
  const auto is_its_gradient = [&](const Node* user) {
    return user->name.find(node.name + "_grad/") != std::string::npos;
  };
  const auto asks_its_shape = [](const Node* user) { return is_any_of(*user, {"Shape", "OnesLike"}); };
  return is_any_of(node, {"Square", "SquaredDifference", "Abs", "Pow"}) &&
         std::ranges::all_of(node.graph->consumers(node.output()), asks_its_shape) &&
         std::ranges::any_of(node.graph->consumers(node.inputs[0]), is_its_gradient);
}

bool is_averaged(const Node& start) {
  std::map<int, const Node*> reached = {{start.id, &start}};  // A node's users come after it.
  const auto is_other_matrix = [&](Output input) {
    return input.shape().rank() == 2 && input.shape()[1] != 1 && !reached.contains(input.node->id);
  };
  for (auto entry = reached.begin(); entry != reached.end() && reached.size() < kMostNodesFollowed; ++entry) {
    const Node& node = *entry->second;
    // A matrix that is added may be the same mistake made again, unless it is data or a product.
    const auto is_meant_matrix = [&](Output input) {
      return is_other_matrix(input) &&
             (node.type == "Mul" || is_given(input) || before_scaling(input).node->type == "MatMul");
    };
    if (&node != &start && std::ranges::any_of(node.inputs, is_meant_matrix)) {
      continue;
    }
    if (reduces_to_scalar(node) || is_minimised_as_it_is(node)) {
      return true;
    }
    for (const Node* user : node.graph->consumers(node.output())) {
      if (is_any_of(*user,
                    {"Square", "Abs", "Pow", "Sqrt", "Neg", "Cast", "Identity", "Add", "AddV2", "Sub", "Mul", "RealDiv",
                     "SquaredDifference", "Minimum", "Select", "StopGradient", "Sum", "Mean", "L2Loss"}) &&
          !is_of_gradient(*user)) {
        reached.emplace(user->id, user);
      }
    }
  }
  return false;
}

bool is_mistaken(const Node& node, Output column, Output vector) {
  column = before_scaling(column);
  vector = before_scaling(vector);
  // Such as centres or a bias, whose length only happens to be the size of this batch.
  const bool has_own_length =
      read_variable(vector) != nullptr || (vector.shape().is_full() && !column.shape().is_full());
  return !has_own_length && !adds_axis(*column.node) && before_reshaping(column) != before_reshaping(vector) &&
         (is_given(column) || is_given(vector)) && is_averaged(node);
}

}  // namespace

bool is_column_and_vector(const Dims& a, const Dims& b) {
  const Dims& vector = a.size() == 1 ? a : b;
  const Dims& column = a.size() == 1 ? b : a;
  return vector.size() == 1 && column.size() == 2 && column[1] == 1 && column[0] == vector[0] && vector[0] > 1;
}

void check_broadcast(const Node& node, const Dims& a, const Dims& b, Traps& found) {
  if (!is_column_and_vector(a, b) || !is_any_of(node, {"Add", "AddV2", "Sub", "SquaredDifference", "Mul", "Equal"}) ||
      is_of_gradient(node)) {
    return;
  }
  const Output column = node.inputs[a.size() == 2 ? 0 : 1];
  const Output vector = node.inputs[a.size() == 2 ? 1 : 0];
  if (!is_mistaken(node, column, vector)) {
    return;
  }
  const Place place = locate(node);
  const Output origin = before_scaling(vector);
  const int64_t n = a[0];
  found.push_back({"column against vector", place,
                   text("This combines a column of shape ", Dims{n, 1}, " with a vector of shape ", Dims{n},
                        ". They broadcast to ", Dims{n, n}, ", so each example is compared with every other.",
                        cite("combined", place), cite("the column is made", locate(*before_scaling(column).node)),
                        cite("the vector is made", locate(*origin.node)),
                        "\nFix: give both the same shape. In place of the vector, write:\n    tf.reshape(",
                        name_in_program(vector, name_in_program(origin, "vector")), ", [-1, 1])")});
}

}  // namespace graphmill::traps
