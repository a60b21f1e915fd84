// Replaces the nodes that call functions with those functions' nodes, which then fuse and differentiate like any
// others.
#include <algorithm>

#include "base/error.h"
#include "formats/graph/importer.h"
#include "graph/formula.h"
#include "graph/lacking_ops.h"
#include "graph/while_loop.h"

namespace graphmill::formats {
namespace {

using Functions = std::vector<const FunctionRecord*>;

// In the order of the attributes in the op's signature.
Functions functions_called(const Library& library, const NodeSpec& call) {
  if (const FunctionRecord* function = library.find_function(call.type)) {
    return {function};
  }
  const Schema* signature = signature_of_calling_op(call.type);
  Functions functions;
  for (const AttrDef& def : signature == nullptr ? std::vector<AttrDef>() : signature->attrs) {
    if (def.kind != AttrKind::kFunc) {
      continue;
    }
    const AttrValue& value = call.attrs[def.name];
    for (const AttrValue& item : def.is_list ? value.items() : std::vector{value}) {
      functions.push_back(library.find_function(item.as_function_name()));
    }
  }
  return functions;
}

// Empty if nothing stands in the way of inlining them.
std::string obstacle(const Import& import, const NodeSpec& call, const Functions& functions) {
  for (const FunctionRecord* function : functions) {
    if (function == nullptr) {
      return "of a function that is not in the graph's library";
    }
    if (std::ranges::count(import.active_calls, function) > 0) {
      return "in a function that calls itself";
    }
    if (std::ranges::count(function->signature.inputs, DType::kInvalid, &ArgDef::dtype) > 0) {
      return "with dtypes that each call chooses";
    }
  }
  return call.type == "SymbolicGradient" && !import.differentiate ? "without autodiff" : "";
}

// The current scope in a new name scope and another context, where nothing waits for its control inputs.
BuildScope inside(const FlowContext* context, const std::string& name) {
  Building& building = Building::current();
  BuildScope scope = building.scope;
  scope.name_prefix = building.graph.unique_name(scope.name_prefix + name) + "/";
  scope.context = context;
  scope.control_inputs.clear();
  return scope;
}

// Builds what comes after some effects.
BuildScope after(std::vector<const Node*> effects) {
  BuildScope scope = Building::current().scope;
  scope.control_inputs = std::move(effects);
  return scope;
}

Output token() { return scalar(DType::kBool, 1); }

Output as_predicate(Output condition) {
  return condition.shape().rank() > 0 ? size_of(condition) > 0 : cast(condition, DType::kBool);
}

CallResults call(Import& import, const FunctionRecord& function, const Outputs& arguments) {
  CallResults results = inline_call(import, function, arguments);
  if (import.library.find_function(function.gradient) == nullptr || results.values.empty()) {
    return results;
  }
  Outputs passed = results.values;
  passed.insert(passed.end(), arguments.begin(), arguments.end());
  Attrs attrs = {{"_gradient_op_type", kCallGradientType},
                 {kGradientFunctionAttr, FunctionName{add_function(import, function.gradient)}}};
  Outputs outputs = make_node("IdentityN", passed, std::move(attrs)).all_outputs();
  std::copy_n(outputs.begin(), results.values.size(), results.values.begin());
  return results;
}

// Its inputs are the function's arguments and then the gradients of the function's results.
CallResults symbolic_gradient(Import& import, const FunctionRecord& function, const Outputs& inputs) {
  if (const FunctionRecord* given = import.library.find_function(function.gradient)) {
    return call(import, *given, inputs);
  }
  auto first_seed = inputs.begin() + std::min(std::ssize(inputs), std::ssize(function.signature.inputs));
  Outputs arguments(inputs.begin(), first_seed);
  CallResults forward = inline_call(import, function, arguments);
  return {import.differentiate(forward.values, Outputs(first_seed, inputs.end()), arguments), forward.effects};
}

// Exactly one of the branches is live.
CallResults choose(Import& import, const Functions& functions, const std::vector<const FlowContext*>& branches,
                   const Outputs& arguments) {
  Graph& graph = Building::current().graph;
  std::vector<Outputs> alternatives(functions[0]->results.size() + 1);  // The last says that the effects are done.
  bool has_effects = false;
  for (size_t i = 0; i < functions.size(); ++i) {
    Building branch(graph, inside(branches[i], text("branch_", i)));
    CallResults results = call(import, *functions[i], arguments);
    has_effects = has_effects || !results.effects.empty();
    Building done(graph, after(results.effects));
    results.values.push_back(token());
    if (results.values.size() != alternatives.size()) {
      invalid("the branches '", functions[0]->name, "' and '", functions[i]->name, "' differ in their results.");
    }
    for (size_t j = 0; j < alternatives.size(); ++j) {
      alternatives[j].push_back(graph.capture(results.values[j], branches[i], branch.scope.name_prefix));
    }
  }
  Building merging(graph, after({}));
  CallResults merged;
  for (Outputs& values : alternatives) {
    merged.values.push_back(make("Merge", std::move(values)));
  }
  if (has_effects) {
    merged.effects = {make("Identity", {merged.values.back()}).node};
  }
  merged.values.pop_back();
  return merged;
}

std::vector<const FlowContext*> sides_of_if(Output condition) {
  Building& building = Building::current();
  Output predicate = make("Identity", {as_predicate(condition)});
  return {building.graph.branch(building.scope.context, predicate, true),
          building.graph.branch(building.scope.context, predicate, false)};
}

// An index out of range chooses the last branch.
std::vector<const FlowContext*> sides_of_case(Output index, int count) {
  std::vector<const FlowContext*> sides;
  for (int i = 0; i < count; ++i) {
    Output is_chosen = i < count - 1 ? equal(index, i) : make("LogicalOr", {index < 0, index >= i});
    sides.push_back(sides_of_if(is_chosen)[0]);
  }
  return sides;
}

Shape invariant_of(const NodeSpec& loop, size_t position, Output initial) {
  const AttrValue* shapes = loop.attrs.find("output_shapes");
  bool is_stated = shapes != nullptr && position < shapes->items().size() &&
                   shapes->items()[position].as_shape().is_compatible_with(initial.shape());
  return is_stated ? shapes->items()[position].as_shape() : Shape::unknown();
}

Output shaped(Output value, const Shape& shape) {
  Output copy = make("Identity", {value});
  Building::current().graph.refine_shape(copy, shape);
  return copy;
}

// A While passes everything round, even handles, which never change and which we take from outside the loop. One more
// variable stands for the body's effects.
CallResults repeat(Import& import, const NodeSpec& spec, const Functions& functions, const Outputs& inputs) {
  Graph& graph = Building::current().graph;
  WhileLoop loop;
  int done = loop.add_variable(token(), Shape());
  std::map<size_t, int> variables;  // By position.
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].dtype() != DType::kResource) {
      Shape invariant = invariant_of(spec, i, inputs[i]);
      variables[i] = loop.add_variable(shaped(inputs[i], invariant), invariant);
    }
  }
  auto values = [&](Output LoopVariable::*stage) {
    Outputs all = inputs;
    for (auto [position, number] : variables) {
      all[position] = loop.variable(number).*stage;
    }
    return all;
  };
  if (functions[0]->results.size() != 1 || functions[1]->results.size() != inputs.size()) {
    invalid("the loop '", spec.name, "' needs one result from its condition and ", inputs.size(), " from its body.");
  }
  {
    Building condition(graph, inside(loop.frame(), "cond"));
    CallResults results = call(import, *functions[0], values(&LoopVariable::in_condition));
    Building decided(graph, after(results.effects));
    loop.set_condition(make("Identity", {as_predicate(results.values[0])}));
  }
  Building body(graph, inside(loop.body(), "body"));
  CallResults results = call(import, *functions[1], values(&LoopVariable::in_body));
  Building finished(graph, after(results.effects));
  loop.set_next(done, make("Identity", {loop.variable(done).in_body}));
  for (auto [position, number] : variables) {
    loop.set_next(number, shaped(results.values[position], loop.variable(number).in_condition.shape()));
  }
  return {values(&LoopVariable::result),
          results.effects.empty() ? std::vector<const Node*>() : std::vector{loop.variable(done).result.node}};
}

CallResults expand(Import& import, const NodeSpec& spec, const Functions& functions, const Outputs& inputs) {
  if (import.library.find_function(spec.type) != nullptr || spec.type.ends_with("Call")) {
    return call(import, *functions[0], inputs);
  }
  if (spec.type == "SymbolicGradient") {
    return symbolic_gradient(import, *functions[0], inputs);
  }
  if (spec.type.ends_with("While")) {
    return repeat(import, spec, functions, inputs);
  }
  if (inputs.empty()) {
    invalid("'", spec.name, "' has no input that chooses its branch.");
  }
  auto count = static_cast<int>(functions.size());
  return choose(import, functions, spec.type.ends_with("If") ? sides_of_if(inputs[0]) : sides_of_case(inputs[0], count),
                Outputs(inputs.begin() + 1, inputs.end()));
}

// Exactly these inputs: its place follows from them.
const Node& add(std::string type, std::string name, Outputs inputs, std::vector<const Node*> control_inputs) {
  Building& building = Building::current();
  return building.graph.add_node({.type = std::move(type),
                                  .name = std::move(name),
                                  .inputs = std::move(inputs),
                                  .control_inputs = std::move(control_inputs),
                                  .device = building.scope.device,
                                  .trace = building.scope.trace});
}

}  // namespace

Imported finish_call(const std::string& name, CallResults results) {
  Building& building = Building::current();
  bool has_effect = !results.effects.empty();
  std::ranges::copy(building.scope.control_inputs, std::back_inserter(results.effects));
  // A variable would be read on its way through, so its handle goes round, and a token keeps its place.
  auto is_variable = [](Output value) { return value.dtype() == DType::kResource && value.info().variable != nullptr; };
  Outputs passed = results.values;
  for (Output& value : passed) {
    value = is_variable(value) ? token() : value;
  }
  NodeSpec spec{.type = passed.empty() ? "NoOp" : "IdentityN",
                .name = name,
                .inputs = std::move(passed),
                .control_inputs = std::move(results.effects),
                .device = building.scope.device,
                .trace = building.scope.trace};
  const Node& end = add_in(building.scope.context, building.graph, std::move(spec));
  for (Output output : end.all_outputs()) {
    Output& value = results.values[output.index];
    value = is_variable(value) ? add("Identity", building.graph.unique_name(name + "/handle"), {value}, {&end}).output()
                               : output;
  }
  return {&end, std::move(results.values), has_effect};
}

std::optional<Imported> expand_call(Import& import, NodeSpec& call) {
  Functions functions = functions_called(import.library, call);
  if (functions.empty()) {
    return std::nullopt;
  }
  if (std::string lacking = obstacle(import, call, functions); !lacking.empty()) {
    call.attrs.set(kLackingAttr, lacking);
    return std::nullopt;
  }
  Graph& graph = Building::current().graph;
  Building building(graph, {.name_prefix = call.name + "/", .device = call.device, .trace = call.trace});
  // The call starts, and is live, once all its inputs are.
  Outputs inputs;
  std::vector<const Node*> arrived = call.control_inputs;
  for (Output input : call.inputs) {
    inputs.push_back(add("Identity", graph.unique_name(call.name + "/input"), {input}, call.control_inputs).output());
    arrived.push_back(inputs.back().node);
  }
  const Node& start = add("NoOp", graph.unique_name(call.name + "/start"), {}, arrived);
  building.scope.context = start.context;
  building.scope.control_inputs = {&start};
  return finish_call(call.name, expand(import, call, functions, inputs));
}

}  // namespace graphmill::formats
