// The caller builds a loop's condition and body in graphs of their own, which are then imported into the loop.
#include "capi/graphs.h"
#include "graph/formula.h"
#include "graph/while_loop.h"

namespace graphmill::capi {
namespace {

// The condition or the body. TF_WhileParams has no field of our own, so its graphs carry the rest.
struct LoopPart : TF_Graph {
  TF_Graph* parent = nullptr;
  Outputs initial_values;
  std::vector<TF_Output> inputs;
  std::vector<TF_Output> outputs;
};

// Thrown to take a loop back, when its body has shown that the invariants were too tight.
struct LooserShapes {
  std::vector<Shape> invariants;
};

std::unique_ptr<LoopPart> new_part(TF_Graph& parent, const Outputs& initial_values, const char* input_name) {
  auto part = std::make_unique<LoopPart>();
  part->parent = &parent;
  part->initial_values = initial_values;
  part->outputs.resize(initial_values.size(), {nullptr, -1});
  for (Output value : initial_values) {
    const Node& input = part->engine->add_node(
        {.type = "Placeholder", .name = text(input_name, part->inputs.size()), .attrs = {{"dtype", value.dtype()}}});
    part->inputs.push_back(c_output_of(input.output()));
  }
  return part;
}

Outputs import_part(const LoopPart& part, std::span<const TF_Output> results, const WhileLoop& loop,
                    Output LoopVariable::*stage, BuildScope scope) {
  formats::ImportOptions options{.scope = std::move(scope)};
  Nodes nodes = all_nodes(*part.engine);
  nodes.erase(nodes.begin(), nodes.begin() + std::ssize(part.inputs));
  for (TF_Output result : results) {
    options.wanted.push_back(mapping_to_itself(output_of(result, *part.engine)).first);
  }
  tensorflow::GraphDef file = export_part(part, nodes);
  // An Identity in each input's place serves control edges too.
  for (int i = 0; i < std::ssize(part.inputs); ++i) {
    const auto [name, value] = mapping_to_itself(loop.variable(i).*stage);
    tensorflow::NodeDef& input = *file.add_node();
    input.set_name(node_of(part.inputs[i].oper).name);
    input.set_op("Identity");
    input.add_input(text(name));
    options.input_map[name] = value;
  }
  return import_into(*part.parent, std::move(file), std::move(options));
}

Outputs build_loop(const TF_WhileParams& params, const std::vector<Shape>& invariants) {
  const auto& condition = static_cast<const LoopPart&>(*params.cond_graph);
  const auto& body = static_cast<const LoopPart&>(*params.body_graph);
  Graph& graph = *body.parent->engine;
  const std::string prefix = free_scope(graph, params.name) + "/";
  const Building building(graph, {.name_prefix = prefix, .context = body.initial_values[0].info().context});
  WhileLoop loop;
  for (size_t i = 0; i < invariants.size(); ++i) {
    loop.add_variable(body.initial_values[i], invariants[i]);
  }
  loop.set_condition(import_part(condition, {&params.cond_output, 1}, loop, &LoopVariable::in_condition,
                                 {.name_prefix = prefix + "cond/", .context = loop.frame()})[0]);
  const Outputs next_values = import_part(body, body.outputs, loop, &LoopVariable::in_body,
                                          {.name_prefix = prefix + "body/", .context = loop.body()});
  std::vector<Shape> needed;
  std::ranges::transform(invariants, next_values, std::back_inserter(needed), common_shape, {}, &Output::shape);
  if (needed != invariants) {
    throw LooserShapes{needed};
  }
  Outputs results;
  for (int i = 0; i < params.ninputs; ++i) {
    loop.set_next(i, next_values[i]);
    results.push_back(loop.variable(i).result);
  }
  return results;
}

// The C API has no shape invariants, so this finds the tightest that hold.
Outputs finish_loop(const TF_WhileParams& params) {
  const auto& body = static_cast<const LoopPart&>(required(params.body_graph, "the loop's body_graph"));
  required(params.cond_output.oper, "the loop's cond_output");
  required(params.name, "the loop's name");
  for (TF_Output output : body.outputs) {
    required(output.oper, "one of the loop's body_outputs");
  }
  std::vector<Shape> invariants;
  std::ranges::transform(body.initial_values, std::back_inserter(invariants), &Output::shape);
  Outputs results;
  while (results.empty()) {
    try {
      build_all_or_nothing(*body.parent, [&] { results = build_loop(params, invariants); });
    } catch (LooserShapes& looser) {
      invariants = std::move(looser.invariants);
    }
  }
  return results;
}

}  // namespace

extern "C" {

TF_WhileParams TF_NewWhile(TF_Graph* g, TF_Output* inputs, int ninputs, TF_Status* status) {
  return guarded(status, [&] {
    const Outputs initial_values = outputs_of(inputs, ninputs, *required(g, "the graph").engine);
    if (initial_values.empty()) {
      invalid("a loop needs at least one input.");
    }
    std::unique_ptr<LoopPart> owned_condition = new_part(*g, initial_values, "cond_input");
    LoopPart* body = new_part(*g, initial_values, "body_input").release();
    LoopPart* condition = owned_condition.release();
    return TF_WhileParams{.ninputs = ninputs,
                          .cond_graph = condition,
                          .cond_inputs = condition->inputs.data(),
                          .cond_output = {nullptr, -1},
                          .body_graph = body,
                          .body_inputs = body->inputs.data(),
                          .body_outputs = body->outputs.data()};
  });
}

void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status, TF_Output* outputs) {
  guarded(status, [&] {
    const std::span<TF_Output> results = array_of(outputs, required(params, "the TF_WhileParams").ninputs);
    std::ranges::transform(finish_loop(*params), results.begin(), c_output_of);
  });
  TF_AbortWhile(params);
}

void TF_AbortWhile(const TF_WhileParams* params) {
  delete static_cast<LoopPart*>(or_empty(params).cond_graph);
  delete static_cast<LoopPart*>(or_empty(params).body_graph);
}

}  // extern "C"

}  // namespace graphmill::capi
