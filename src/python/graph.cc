// `_core.Graph`: adding nodes and reading them back.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "base/error.h"
#include "graph/flow_context.h"
#include "graph/graph_state.h"
#include "python/arrays.h"
#include "python/attrs.h"

namespace graphmill::python {
namespace {

using Ids = std::vector<int64_t>;
using nb::literals::operator""_a;

std::vector<const Node*> to_nodes(const GraphHandle& self, const Ids& ids) {
  std::vector<const Node*> nodes;
  nodes.reserve(ids.size());
  for (int64_t id : ids) {
    nodes.push_back(&self.node(id));
  }
  return nodes;
}

Ids to_ids(const std::vector<const Node*>& nodes) {
  Ids ids;
  ids.reserve(nodes.size());
  for (const Node* node : nodes) {
    ids.push_back(node->id);
  }
  return ids;
}

int add_node(const GraphHandle& self, std::string type, std::string name, const Ids& inputs, const Ids& control_inputs,
             const nb::dict& attrs, std::string device, const FlowContext* context, const Ids& unknown_op_outputs) {
  NodeSpec spec{.type = std::move(type),
                .name = std::move(name),
                .control_inputs = to_nodes(self, control_inputs),
                .device = std::move(device),
                .trace = trace_user_frames()};
  for (int64_t key : inputs) {
    spec.inputs.push_back(self.output(key));
  }
  for (auto [attr_name, attr] : attrs) {
    spec.attrs.set(nb::cast<std::string>(attr_name), to_attr(attr));
  }
  for (int64_t dtype : unknown_op_outputs) {
    spec.unknown_op_outputs.push_back(static_cast<DType>(dtype));
  }
  return self.graph->add_node(std::move(spec), context).id;
}

// TensorFlow numbers each reference dtype 100 above its base.
Ids output_dtypes(const GraphHandle& self, int64_t id) {
  constexpr int kRefOffset = 100;
  Ids dtypes;
  for (const OutputInfo& info : self.node(id).outputs) {
    dtypes.push_back(static_cast<int>(info.dtype) + (info.is_ref ? kRefOffset : 0));
  }
  return dtypes;
}

Ids input_keys(const GraphHandle& self, int64_t id) {
  Ids keys;
  for (Output input : self.node(id).inputs) {
    keys.push_back(input.key());
  }
  return keys;
}

nb::list attr_names(const GraphHandle& self, int64_t id) {
  nb::list names;
  for (const Attrs::Entry& entry : self.node(id).attrs) {
    names.append(entry.first);
  }
  return names;
}

nb::object find_attr(const GraphHandle& self, int64_t id, const std::string& name) {
  const AttrValue* attr = self.node(id).attrs.find(name);
  return attr == nullptr ? nb::none() : from_attr(*attr);
}

nb::list source_frames(const GraphHandle& self, int64_t id) {
  nb::list frames;
  if (const auto& trace = self.node(id).trace) {
    for (const SourceFrame& frame : trace->frames()) {
      frames.append(nb::make_tuple(to_str(frame.file), frame.line, to_str(frame.function), to_str(frame.code)));
    }
  }
  return frames;
}

void bind_building(nb::class_<GraphHandle>& graph) {
  using Self = const GraphHandle&;
  graph.def("add_node", add_node, "type"_a, "name"_a, "inputs"_a, "control_inputs"_a, "attrs"_a, "device"_a,
            "context"_a.none(), "unknown_op_outputs"_a);
  graph.def("unique_name",
            [](Self self, const std::string& name, bool mark) { return self.graph->unique_name(name, mark); });
  graph.def(
      "refine_shape",
      [](Self self, int64_t key, nb::handle shape) { self.graph->refine_shape(self.output(key), to_shape(shape)); },
      "key"_a, "shape"_a.none());
  graph.def(
      "replace_shape",
      [](Self self, int64_t key, nb::handle shape) {
        FlowBuilder(*self.graph).loosen_shape(self.output(key), to_shape(shape));
      },
      "key"_a, "shape"_a.none());
  graph.def("set_device", [](Self self, int64_t id, std::string device) {
    self.graph->set_device(self.node(id), std::move(device));
  });
  graph.def("annotate", [](Self self, int64_t id, const std::string& name, nb::handle attr) {
    self.graph->annotate(self.node(id), name, to_attr(attr));
  });
  graph.def("finalize", [](Self self, bool is_final) { self.graph->finalize(is_final); });
  graph.def("is_finalized", [](Self self) { return self.graph->is_finalized(); });
  graph.def(
      "branch",
      [](Self self, const FlowContext* parent, int64_t predicate, bool side) {
        return self.graph->branch(parent, self.output(predicate), side);
      },
      "parent"_a.none(), "predicate"_a, "side"_a, nb::rv_policy::reference);
  graph.def(
      "capture",
      [](Self self, int64_t key, const FlowContext* context, const std::string& name_prefix) {
        return self.graph->capture(self.output(key), context, name_prefix).key();
      },
      "key"_a, "context"_a.none(), "name_prefix"_a);
}

void bind_nodes(nb::class_<GraphHandle>& graph) {
  using Self = const GraphHandle&;
  graph.def("node_count", [](Self self) { return self.graph->node_count(); });
  graph.def("find_node", [](Self self, const std::string& name) {
    const Node* node = self.graph->find_node(name);
    return node == nullptr ? std::nullopt : std::optional(node->id);
  });
  graph.def("name", [](Self self, int64_t id) { return self.node(id).name; });
  graph.def("type", [](Self self, int64_t id) { return self.node(id).type; });
  graph.def("device", [](Self self, int64_t id) { return self.node(id).device; });
  graph.def(
      "context", [](Self self, int64_t id) { return self.node(id).context; }, nb::rv_policy::reference);
  graph.def("inputs", input_keys);
  graph.def("control_inputs", [](Self self, int64_t id) { return to_ids(self.node(id).control_inputs); });
  graph.def("output_dtypes", output_dtypes);
  graph.def("attr_names", attr_names);
  graph.def("attr", find_attr);
  graph.def("source_frames", source_frames);
}

void bind_tensors(nb::class_<GraphHandle>& graph) {
  using Self = const GraphHandle&;
  graph.def("shape", [](Self self, int64_t key) { return from_shape(self.output(key).shape()); });
  graph.def("consumers", [](Self self, int64_t key) { return to_ids(self.graph->consumers(self.output(key))); });
  graph.def("constant", [](Self self, int64_t key) {
    const Tensor& value = self.output(key).info().constant;
    return value ? to_array(value) : nb::none();
  });
  graph.def("partial_ints", [](Self self, int64_t key) { return self.output(key).info().ints; });
}

void bind(nb::module_& module) {
  nb::class_<FlowContext>(module, "FlowContext").def("is_loop", &FlowContext::is_loop);
  nb::class_<GraphHandle> graph(module, "Graph");
  graph.def(nb::init<>());
  bind_building(graph);
  bind_nodes(graph);
  bind_tensors(graph);
}

const Bindings kBindings(bind);

const GraphHandle& handle_of(nb::handle graph) { return nb::cast<const GraphHandle&>(graph.attr("_core")); }

BuildScope current_scope(nb::handle graph) {
  nb::object scope = graph.attr("_build_scope")();
  return {.name_prefix = nb::cast<std::string>(scope[0]),
          .control_inputs = to_nodes(handle_of(graph), nb::cast<Ids>(scope[1])),
          .device = nb::cast<std::string>(scope[2]),
          .context = scope[3].is_none() ? nullptr : nb::cast<const FlowContext*>(scope[3]),
          .trace = trace_user_frames()};
}

}  // namespace

const Node& GraphHandle::node(int64_t id) const {
  if (id < 0 || id >= graph->node_count()) {
    fail(ErrorCode::kValueError, "the graph has no operation number ", id, ".");
  }
  return graph->node(static_cast<int>(id));
}

Output GraphHandle::output(int64_t key) const {
  const Node& producer = node(key >> 32);
  auto index = static_cast<uint32_t>(key);
  if (index >= producer.outputs.size()) {
    fail(ErrorCode::kValueError, "the operation '", producer.name, "' has no output ", index, ".");
  }
  return producer.output(static_cast<int>(index));
}

Output to_output(nb::handle tensor) {
  return handle_of(tensor.attr("_graph")).output(nb::cast<int64_t>(tensor.attr("_key")));
}

Outputs to_outputs(nb::handle tensors) {
  Outputs outputs;
  for (nb::handle tensor : tensors) {
    outputs.push_back(to_output(tensor));
  }
  return outputs;
}

const Node& to_node(nb::handle operation) {
  return handle_of(operation.attr("_graph")).node(nb::cast<int64_t>(operation.attr("_id")));
}

Gradient to_gradient(nb::handle gradient) {
  if (gradient.is_none()) {
    return {};
  }
  if (!nb::hasattr(gradient, "indices")) {
    return to_output(gradient);
  }
  nb::object dense_shape = gradient.attr("dense_shape");
  return {to_output(gradient.attr("values")), to_output(gradient.attr("indices")),
          dense_shape.is_none() ? Output() : to_output(dense_shape)};
}

nb::object wrap(nb::handle graph, Output output) { return output ? graph.attr("_tensor")(output.key()) : nb::none(); }

nb::object wrap(nb::handle graph, const Node& node) { return graph.attr("_operation")(node.id); }

nb::object wrap(nb::handle graph, const Gradient& gradient) {
  if (!gradient.is_sparse()) {
    return wrap(graph, gradient.values);
  }
  nb::object slices = nb::module_::import_("graphmill.v1._framework.indexed_slices").attr("IndexedSlices");
  return slices(wrap(graph, gradient.values), wrap(graph, gradient.indices), wrap(graph, gradient.dense_shape));
}

PythonBuilding::PythonBuilding(nb::handle graph) : building_(*handle_of(graph).graph, current_scope(graph)) {}

}  // namespace graphmill::python
