#include "diagnose/no_gradient.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/text.h"
#include "graph/callbacks.h"
#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"
#include "graph/source_names.h"

namespace graphmill::diagnose {
namespace {

constexpr size_t kMostCutsShown = 4;
constexpr size_t kMostNamesShown = 4;

// "loss ('Sum:0')"
std::string label(Output tensor) {
  const std::string name = name_in_program(tensor);
  const std::string in_graph = text("'", tensor.name(), "'");
  return name.empty() ? in_graph : text(name, " (", in_graph, ")");
}

std::string labels(const Outputs& tensors) {
  std::string all;
  for (size_t i = 0; i < std::min(tensors.size(), kMostNamesShown); ++i) {
    all += text(i == 0 ? "" : ", ", label(tensors[i]));
  }
  return tensors.size() > kMostNamesShown ? text(all, " and ", tensors.size() - kMostNamesShown, " more") : all;
}

DType value_dtype(Output tensor) {
  const Node* variable = tensor.info().variable;
  return variable != nullptr ? variable_dtype(*variable) : tensor.dtype();
}

std::string callback_name(const Node& node) {
  const std::shared_ptr<const Callback> callback = find_callback(node.attrs["token"].as_string());
  return callback ? callback->name : "function";
}

// A lambda or a callable object has no name that code could use.
std::string callback_in_code(const Node& node) {
  const std::string name = callback_name(node);
  return RE2::FullMatch(name, R"([\pL\pN_]+)") ? name : "function";
}

std::string threshold_in_code(Output threshold) {
  const Tensor& constant = threshold.info().constant;
  return name_in_program(threshold, constant && constant.rank() == 0 ? constant.format_element(0) : "threshold");
}

// The program's statement that made a node, if it gives the result a name.
std::string assignment_of(const Node& node) {
  const std::vector<SourceFrame> frames = telling_frames(node.trace.get());
  const bool assigns = !frames.empty() && RE2::PartialMatch(frames[0].code, R"(^[\pL\pN_., ]+=[^=])");
  return assigns ? frames[0].code : "y = ...";
}

bool holds_labels_fixed(const Node& node) { return node.name.ends_with("/labels_stop_gradient"); }

bool rounds(const Node& node) {
  return node.type == "Round" || node.type == "Rint" || node.type == "Floor" || node.type == "Ceil" ||
         node.type == "FloorDiv";
}

std::string reason(const Cut& cut) {
  const Node& node = *cut.node;
  switch (cut.kind) {
    case CutKind::kInteger:
      return node.outputs.back().dtype == DType::kString
                 ? "gives strings, which have no gradient"
                 : text("gives integers (", node.outputs.back().dtype, "), which have no gradient");
    case CutKind::kComparison: return "is a comparison, and its bools have no gradient";
    case CutKind::kCallback:
      return text("calls ", callback_name(node), " through py_func, and Python code has no gradient");
    case CutKind::kStopped:
      if (holds_labels_fixed(node)) {
        return "takes it as the labels of a cross entropy, which get no gradient";
      }
      return has_role(node, OpRole::kExit) ? "ends a loop that was made with back_prop=False"
                                           : "is marked as a constant by stop_gradient";
    case CutKind::kAssignment: return "stores a value in a variable, and no gradient goes through that";
    case CutKind::kOutsideTape: return "was made outside the tape's `with` block, so the tape did not record it";
    case CutKind::kShapeOnly: return "uses only the shape of its input, not the values";
    case CutKind::kNoGradient: break;
  }
  return rounds(node) ? "rounds to whole numbers, which are flat almost everywhere" : "has no gradient for that input";
}

std::string fix(const Cut& cut) {
  const Node& node = *cut.node;
  const std::string x = name_in_program(cut.input, node.type.starts_with("Arg") ? "scores" : "x");
  if (node.type == "ArgMax" || node.type == "ArgMin") {
    return text("keep it for reporting, and train on the scores that go into it, or on tf.nn.softmax of them:\n    ",
                "tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=",
                node.type == "ArgMin" ? "-" : "", x, ")");
  }
  if (node.type.starts_with("TopK")) {
    return text("train on the values, and keep the indices for reporting:\n    tf.nn.top_k(", x, ", k).values");
  }
  if (holds_labels_fixed(node)) {
    return text("the two may be swapped. Pass the model's output as the logits:\n    logits=", x);
  }
  if (node.type.starts_with("PyFunc")) {
    return text("write it with tf ops, or let graphmill differentiate the NumPy code:\n    graphmill.numpy_function(",
                callback_in_code(node), ", [", x, node.inputs.size() > 1 ? ", ..." : "", "], tf.", cut.input.dtype(),
                ")");
  }
  if (cut.kind == CutKind::kComparison) {
    const Output other = node.inputs[node.inputs[0] == cut.input ? node.inputs.size() - 1 : 0];
    const std::string threshold = threshold_in_code(other);
    const bool rises = node.type.starts_with("Less") != (node.inputs[0] == cut.input);
    const std::string gap = rises ? text(x, " - ", threshold) : text(threshold, " - ", x);
    return text("keep it for reporting, and train on a smooth stand-in:\n    ",
                node.type == "Equal" || node.type == "NotEqual" ? "tf.square(" : "tf.sigmoid(", gap, ")");
  }
  if (rounds(node) || node.type == "Cast") {
    return text("train on the unrounded value, or round on the way forward only:\n    ", x,
                " + tf.stop_gradient(tf.round(", x, ") - ", x, ")");
  }
  switch (cut.kind) {
    case CutKind::kStopped:
      return has_role(node, OpRole::kExit) ? "pass back_prop=True."
                                           : text("use ", x, " itself where the gradient should flow.");
    case CutKind::kOutsideTape:
      return text("build every step up to the target inside the block:\n    with tf.GradientTape() as tape:\n        ",
                  assignment_of(node));
    case CutKind::kAssignment: return text("compute with ", x, " itself, and run the assignment beside it.");
    case CutKind::kShapeOnly: return text("compute the result from the values of ", x, ".");
    default:
      return text("compute the result from ", x, " without this op, or give the step a gradient with ",
                  "@tf.custom_gradient.");
  }
}

std::string explain_cuts(const std::vector<Cut>& cuts) {
  std::string lines;
  std::set<std::string> seen;
  for (const Cut& cut : cuts) {
    // Whatever follows a tape's block is outside it too, so each line counts once.
    const std::string kind = cut.kind == CutKind::kOutsideTape ? "" : cut.node->type;
    if (seen.insert(kind + place_of(*cut.node)).second && seen.size() <= kMostCutsShown) {
      lines += text("\n  ", cut.node->type, " '", cut.node->name, "' ", reason(cut), place_line("    at ", *cut.node));
    }
  }
  if (seen.size() > kMostCutsShown) {
    lines += text("\n  and ", seen.size() - kMostCutsShown, " more");
  }
  return text("every way between them is cut.", lines, "\nFix: ", fix(cuts.front()));
}

// The first write that carries something computed from an x into one of these variables.
const Node* write_from(const Outputs& xs, const std::unordered_set<const Node*>& variables) {
  std::unordered_set<const Node*> reached;
  Outputs pending = xs;
  while (!pending.empty()) {
    const Output tensor = pending.back();
    pending.pop_back();
    for (const Node* user : tensor.node->graph->consumers(tensor)) {
      const bool writes = !user->input_args.empty() && user->input_args[0]->access == VariableAccess::kWrites;
      if (writes && variables.contains(user->inputs[0].info().variable)) {
        return user;
      }
      if (reached.insert(user).second) {
        std::ranges::copy(user->all_outputs(), std::back_inserter(pending));
      }
    }
  }
  return nullptr;
}

// What x is a slice, reshape or other function of, if the ys use that instead.
Output used_original(Output x, const std::unordered_set<const Node*>& sources) {
  while (!x.node->inputs.empty() && !is_loop_merge(*x.node)) {
    x = as_made(x.node->inputs[0]);
    if (sources.contains(x.node)) {
      return x;
    }
  }
  return {};
}

std::string explain_unconnected(const GradientQuestion& question) {
  const Output x = question.xs[0];
  const Output y = question.ys[0];
  const std::vector<const Node*> ordered = sources_of(question.ys);
  const std::unordered_set<const Node*> sources(ordered.begin(), ordered.end());
  const std::string opening = text("they are not connected, since the first is not computed from the second.",
                                   place_line(text("  '", y.name(), "' made at "), *y.node),
                                   place_line(text("  '", x.name(), "' made at "), *x.node));
  if (const Node* write = write_from(question.xs, sources)) {
    const Output variable = write->inputs[0].info().variable->output();
    return text(opening, "\nIt reads the variable ", label(variable), ", which only gets its value from there. No ",
                "gradient goes through an assignment or an initial value.", place_line("  set at ", *write),
                "\nFix: compute with the tensor itself, and leave the variable out:\n    ",
                name_in_program(variable, "value"), " = ", name_in_program(write->inputs.back(), "..."));
  }
  if (const Output original = used_original(x, sources)) {
    return text(opening, "\nBoth are computed from ", label(original), ", side by side.\nFix: differentiate by that, ",
                "and take what you need from the result:\n    tf.gradients(", name_in_program(y, "y"), ", ",
                name_in_program(original, "original"), ")[0]");
  }
  Outputs used;
  for (const Node* node : ordered) {
    if (has_role(*node, OpRole::kVariable)) {
      used.push_back(node->output());
    }
  }
  if (used.empty()) {
    return text(opening,
                "\nIt depends on no variable at all. A value that went through sess.run, eval() or NumPy comes ",
                "back as a constant or a feed.\nFix: build ", name_in_program(y, "it"),
                " from the model's tensors, with tf ops all the way.");
  }
  return text(opening, "\nThe variables that it does use are ", labels(used), ".\nFix: ask for those, or build ",
              name_in_program(y, "it"), " from ", name_in_program(x, "the other"), ". Was the model built twice?");
}

}  // namespace

std::string why_no_gradient(const GradientQuestion& question) {
  const Output x = question.xs[0];
  const std::string none = text(labels(question.ys), " has no gradient for ", labels(question.xs), ": ");
  if (std::ranges::none_of(question.xs, [](Output tensor) { return is_inexact(value_dtype(tensor)); })) {
    return text(none, "that is ", value_dtype(x), ", and an integer, a bool or a string has no gradient.",
                place_line("  made at ", *x.node), "\nFix: make ", name_in_program(x, "it"),
                " floating-point from the start, as with 1.0 in place of 1, or dtype=tf.float32.");
  }
  const GradientFindings findings = find_cuts(question);
  if (!findings.is_connected) {
    return none + explain_unconnected(question);
  }
  if (!findings.flows && !findings.cuts.empty()) {
    return none + explain_cuts(findings.cuts);
  }
  if (question.tape) {
    return text(none, "the tape was not watching it. By itself a tape watches only trainable variables.",
                place_line("  made at ", *x.node),
                "\nFix: first thing in the tape's `with` block, call\n    tape.watch(", name_in_program(x, "x"), ")");
  }
  const std::string flows = text("A gradient does flow from ", labels(question.ys), " to ", labels(question.xs));
  if (const Node* custom = findings.custom_rule) {
    return text(flows, ", unless the gradient function that the program gave ", custom->type, " '", custom->name,
                "' returns None.", place_line("  made at ", *custom));
  }
  return flows + ".";
}

}  // namespace graphmill::diagnose
