// Mistakes in classifying: probabilities passed as logits, and a choice among one class.
#include <algorithm>

#include "traps/checks.h"

namespace graphmill::traps {
namespace {

bool is_one_wide(Output output) { return output.shape().rank() == 2 && output.shape()[1] == 1; }

// Whether a tensor is the output of a dense layer with one unit.
bool is_single_unit(Output output) {
  const Output product = source_behind(output, {"Reshape", "BiasAdd", "Add", "AddV2", "Relu", "Sigmoid", "Softmax"});
  return is_one_wide(output) && is_one_wide(product) && product.node->type == "MatMul" &&
         read_variable(product.node->inputs[1]) != nullptr;
}

// As a mixture does that is set up with one component.
bool trains_other_layers(const Loss& loss, const Node& softmax) {
  const Nodes beside = ancestors(loss.results, [&](const Node& node) { return &node != &softmax; });
  return std::ranges::any_of(beside, [](const Node* node) { return node->type == "MatMul"; });
}

}  // namespace

void check_logits(Output logits, const std::string& activation, const SourceTrace* call, Traps& found) {
  const Output probabilities = source_behind(logits, {"Reshape", "Squeeze"});
  if (probabilities.node->type != activation) {
    return;
  }
  const Place place = locate(call);
  const Place applied = locate(*probabilities.node);
  const Output scores = probabilities.node->inputs[0];
  const char* function = activation == "Softmax" ? "softmax" : "sigmoid";
  found.push_back({"activation twice", place,
                   text("This loss applies ", function, " itself, but its logits have been through ", function,
                        " already. Scores between 0 and 1 cannot express a confident answer, so it learns badly.",
                        cite(text(function, " applied"), applied), cite("and again", place),
                        "\nFix: pass the loss the values from before the ", function,
                        ":\n    logits=", name_in_program(scores, "scores"))});
}

void check_single_class(const Node& node, const Loss& loss, Traps& found) {
  if (!is_any_of(node, {"Softmax", "SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits"})) {
    return;
  }
  const Output logits = node.inputs[0];
  if (!is_single_unit(logits) || logits.node->type == "Softmax" ||
      (node.type == "Softmax" && trains_other_layers(loss, node))) {
    return;
  }
  const Place place = locate(node);
  found.push_back({"single class", place,
                   text("This softmax is over a single class, so it is always 1 and the layer before it cannot learn.",
                        cite("applied", place), cite("the layer of width 1 is made", locate(*logits.node)),
                        "\nFix: give that layer a unit for each class. For a yes or no, keep one unit and use:",
                        "\n    tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=",
                        name_in_program(logits, "logits"), ")")});
}

void check_accuracy(const Node& node, Traps& found) {
  if (node.type != "Equal") {
    return;
  }
  for (Output input : node.inputs) {
    const Node& choice = *source_behind(input, {"Cast"}).node;
    if (choice.type != "ArgMax" || !is_single_unit(choice.inputs[0])) {
      continue;
    }
    if (const Tensor& axis = choice.inputs[1].info().constant; axis && (axis.int_at(0) == 1 || axis.int_at(0) == -1)) {
      const Place place = locate(choice);
      found.push_back(
          {"single class", place,
           text("This argmax chooses among a single column, so it is always 0 whatever the model says.",
                cite("applied", place), "\nFix: for one unit, compare its probability with a threshold:\n    ",
                name_in_program(choice.inputs[0], "probability"), " > 0.5  # Or > 0, for logits.")});
    }
  }
}

}  // namespace graphmill::traps
