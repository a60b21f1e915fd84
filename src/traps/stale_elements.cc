// An element taken from an iterator or a queue outside the loop that should consume the data.
//
// Most loops that use one element are right: they walk along it, or refine something for it. So a warning needs a sign
// that the loop was meant to go through the dataset.
#include <re2/re2.h>

#include <algorithm>

#include "graph/flow_context.h"
#include "graph/function.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "traps/checks.h"

namespace graphmill::traps {
namespace {

// How far before the loop to look for the element, which keeps a chain of loops linear.
constexpr int kMostNodesSearched = 64;
// A loop may count to a smaller length by chance.
constexpr int64_t kShortestTellingLength = 10;

bool takes_element(const Node& node) {
  return node.type.starts_with("IteratorGetNext") || node.type.starts_with("QueueDequeue");
}

const Node* element_behind(Output output) {
  int budget = kMostNodesSearched;
  const Nodes near = ancestors({output.node}, [&](const Node& node) {
    return --budget >= 0 && !has_role(node, OpRole::kShapeQuery) && !has_role(node, OpRole::kExit);
  });
  const auto taken = std::ranges::find_if(near, [](const Node* node) { return takes_element(*node); });
  return taken == near.end() ? nullptr : *taken;
}

std::optional<int64_t> known_int(Output output) {
  const Tensor& value = source_of(output).info().constant;
  return value && value.rank() == 0 && is_integer(value.dtype()) ? std::optional(value.int_at(0)) : std::nullopt;
}

// How many elements one pass over a dataset gives, or kUnknown.
int64_t length_of(Output dataset) {
  int64_t batch = 1;
  for (const Node* node = dataset.node; !node->inputs.empty(); node = node->inputs[0].node) {
    int64_t count = kUnknown;
    if (node->type.starts_with("BatchDataset")) {
      batch *= known_int(node->inputs[1]).value_or(0);
    } else if (node->type == "TensorDataset") {
      count = 1;
    } else if (node->type == "TensorSliceDataset") {
      count = node->inputs[0].shape()[0];
    } else if (node->type == "RangeDataset" && known_int(node->inputs[2]) == 1 && known_int(node->inputs[0])) {
      count = known_int(node->inputs[1]).value_or(0) - known_int(node->inputs[0]).value_or(0);
    }
    if (count > 0 && batch > 0) {
      return (count + batch - 1) / batch;
    }
  }
  return kUnknown;
}

int64_t length_of_source(const Node& element) {
  const Output iterator = source_of(element.inputs[0]);
  if (const AttrValue* factory = iterator.node->attrs.find("dataset_factory")) {
    const Function* function = element.graph->find_function(factory->as_function_name());
    return function == nullptr ? kUnknown : length_of(function->results[0]);
  }
  for (const Node* user : element.graph->consumers(iterator)) {
    if (user->type == "MakeIterator") {
      return length_of(user->inputs[0]);
    }
  }
  return kUnknown;
}

class ElementInLoop {
 public:
  explicit ElementInLoop(const BuiltLoop& loop) : loop_(loop) {
    Nodes entries;
    Nodes changing;
    for (const Node* node : loop.nodes) {
      const bool is_own_variable = is_loop_merge(*node) && loop_of(node->context) == loop.frame;
      const bool changes = is_own_variable && source_of(node->inputs[1].node->inputs[0]).node != node;
      if (changes || (node->def != nullptr && node->def->is_stateful)) {
        changing.push_back(node);
      }
      if (is_own_variable || (is_invariant_enter(*node) && node->outputs[0].context == loop.frame)) {
        if (const Node* element = element_behind(node->inputs[0])) {
          element_ = element;
          entries.push_back(node);
          is_refined_ = is_refined_ || changes;
        }
      }
      if (node->type == "LoopCond" && node->context == loop.frame) {
        condition_ = node;
      }
    }
    if (element_ != nullptr) {
      // Every loop variable passes a Switch on the condition, which changes nothing about its value.
      const auto carries_value = [](Output input, const Node& /*user*/) { return input.node->type != "LoopCond"; };
      from_element_ = descendants(entries, loop.nodes, carries_value);
      changing_ = descendants(changing, loop.nodes, carries_value);
    }
  }

  // The node that takes the element, if the loop should have taken its own.
  const Node* mistaken_element() const {
    if (element_ == nullptr || is_refined_ || from_element_.contains(condition_) ||
        any_node([&](const Node& node) { return takes_element(node) || walks_along_element(node); })) {
      return nullptr;
    }
    const int64_t length = length_of_source(*element_);
    const bool wants_data = counts_to(length) || has_no_end_of_its_own() || any_node([&](const Node& node) {
                              return collects_element(node) || (is_optimizer_update(node) && uses_element(node));
                            });
    return length != 1 && wants_data && any_node([&](const Node& node) { return works_on_element(node); }) ? element_
                                                                                                           : nullptr;
  }

  const Node& condition() const { return *condition_; }

 private:
  bool any_node(FunctionRef<bool(const Node&)> test) const {
    return std::ranges::any_of(loop_.nodes, [&](const Node* node) { return test(*node); });
  }

  bool uses_element(const Node& node) const { return from_element_.contains(&node); }
  bool is_repeated(Output output) const { return uses_element(*output.node) && !changing_.contains(output.node); }

  bool has_repeated_input(const Node& node) const {
    return std::ranges::any_of(node.inputs, [&](Output input) { return is_repeated(input); });
  }

  bool works_on_element(const Node& node) const {
    return uses_element(node) && (changing_.contains(&node) || written_variable(node) != nullptr);
  }

  bool walks_along_element(const Node& node) const {
    if (!is_any_of(node, {"StridedSlice", "Slice", "Gather", "GatherV2", "GatherNd", "TensorArrayReadV3"})) {
      return false;
    }
    return has_repeated_input(node) &&
           std::ranges::any_of(node.inputs, [&](Output input) { return changing_.contains(input.node); });
  }

  // Adding up or storing the very same value over and over serves no purpose.
  bool collects_element(const Node& node) const {
    if (is_any_of(node, {"AssignAdd", "AssignAddVariableOp"})) {
      return is_repeated(node.inputs[1]);
    }
    if (node.type == "TensorArrayWriteV3") {
      return is_repeated(node.inputs[2]);
    }
    if (!is_loop_merge(node) || loop_of(node.context) != loop_.frame) {
      return false;
    }
    const Node& next = *source_of(node.inputs[1].node->inputs[0]).node;
    return is_any_of(next, {"Add", "AddV2", "ConcatV2"}) && has_repeated_input(next) &&
           std::ranges::any_of(next.inputs, [&](Output input) {
             // A sum that the body also uses, such as a speed under a constant force, is no mere total.
             return source_of(input).node == &node && node.graph->consumers(input).size() == 1;
           });
  }

  // The condition, or its two halves where maximum_iterations has joined it.
  Outputs clauses() const {
    const Output whole = source_of(condition_->inputs[0]);
    return whole.node->type == "LogicalAnd" ? whole.node->inputs : Outputs{whole};
  }

  // Only the end of the data could stop it.
  bool has_no_end_of_its_own() const { return source_of(condition_->inputs[0]).node->type == "Const"; }

  bool counts_to(int64_t length) const {
    return length >= kShortestTellingLength && std::ranges::any_of(clauses(), [&](Output clause) {
             return clause.node->type == "Less" && known_int(clause.node->inputs[1]) == length;
           });
  }

  const BuiltLoop& loop_;
  const Node* element_ = nullptr;
  const Node* condition_ = nullptr;
  bool is_refined_ = false;  // A loop variable starts from the element, and changes.
  NodeSet from_element_;
  NodeSet changing_;
};

}  // namespace

void check_stale_element(const BuiltLoop& loop, Traps& found) {
  const ElementInLoop analysis(loop);
  const Node* element = analysis.mistaken_element();
  if (element == nullptr) {
    return;
  }
  const Place place = locate(*element);
  const std::string method = element->type.starts_with("Queue") ? "dequeue" : "get_next";
  const std::string source = method == "dequeue" ? "queue" : "iterator";
  const std::string plain_call = text(source, ".", method, "()");
  const bool makes_source = place.code.find("_iterator(") != std::string::npos;
  std::string targets = name_in_program(element->output(), "element");
  RE2::PartialMatch(place.code, R"(^([\w.]+(?:, *[\w.]+)+) *=)", &targets);  // images, labels = ...
  found.push_back(
      {"stale element", place,
       text(method, " is called outside the tf.while_loop that uses its result, so a run takes one element and every ",
            "iteration sees that same one.", cite("taken", place), cite("repeated", locate(analysis.condition())),
            "\nFix: make the ", source, " outside the loop, and take each element in the body:\n    def body(...):",
            "\n        ", targets, " = ", makes_source ? plain_call : call_in_code(place, plain_call))});
}

}  // namespace graphmill::traps
