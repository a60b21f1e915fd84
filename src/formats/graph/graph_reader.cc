#include "formats/graph/graph_reader.h"

#include <algorithm>

#include "base/error.h"
#include "formats/graph/attr_proto.h"
#include "formats/graph/later_attrs.h"
#include "formats/graph/unknown_outputs.h"
#include "formats/tensor_proto.h"
#include "graph/lacking_ops.h"
#include "graphmill/graph.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::NodeDef;
using NodeDefs = google::protobuf::RepeatedPtrField<NodeDef>;

// Up to this version, a placeholder of unknown shape was written like a scalar.
constexpr int kLastVersionWithoutScalarPlaceholders = 21;

template <class Work>
void for_each_node(const NodeDefs& nodes, Work work) {
  for (const NodeDef& node : nodes) {
    try {
      work(node);
    } catch (Error& error) {
      error.message = text(node.op(), " '", node.name(), "': ", error.message);
      throw;
    }
  }
}

void check_version(const tensorflow::VersionDef& versions) {
  if (versions.min_consumer() > kGraphDefVersion ||
      std::ranges::count(versions.bad_consumers(), kGraphDefVersion) > 0) {
    invalid("the GraphDef is for readers of version ", versions.min_consumer(), " or later, other than ",
            Dims(versions.bad_consumers().begin(), versions.bad_consumers().end()), ", and graphmill's is ",
            kGraphDefVersion, ".");
  }
}

void check_claimed_sizes(const tensorflow::GraphDef& graph, int64_t limit) {
  int64_t total = 0;
  auto count = [&total, limit](const NodeDef& node) {
    for (const auto& [name, value] : node.attr()) {
      total += value.has_tensor() ? claimed_bytes(value.tensor()) : 0;
      for (const tensorflow::TensorProto& tensor : value.list().tensor()) {
        total += claimed_bytes(tensor);
      }
    }
    if (total > limit) {
      invalid("with it the graph's constants claim more than the limit of ", limit, " bytes.");
    }
  };
  for_each_node(graph.node(), count);
  for (const tensorflow::FunctionDef& function : graph.library().function()) {
    for_each_node(function.node_def(), count);
  }
}

// A node of such a type is taken for what its name says before any call is expanded.
void check_function_name(const std::string& name) {
  if (const OpDef* op = OpRegistry::global().find(name); op != nullptr && op->role != OpRole::kOrdinary) {
    invalid("a function cannot be named '", name, "', since that is the name of an op.");
  }
}

// Empty if the op takes the attribute's dtypes.
std::string unsupported_dtype(const AttrValue& value, const AttrDef& def) {
  if (value.kind() == AttrKind::kType && !def.allowed_dtypes.empty()) {
    for (DType dtype : value.is_list() ? value.as_dtypes() : std::vector{value.as_dtype()}) {
      if (std::ranges::count(def.allowed_dtypes, dtype) == 0) {
        return text("for ", dtype);
      }
    }
  }
  return "";
}

// All but those that an import renames.
std::string carried_attrs(const NodeDef& node) {
  NodeDef carried;
  for (const auto& [name, value] : node.attr()) {
    if (name != kColocationAttr && !value.has_func() && value.list().func().empty()) {
      (*carried.mutable_attr())[name] = value;
    }
  }
  return carried.SerializeAsString();
}

class Reader {
 public:
  Reader(GraphRecord& graph, int version) : library_(graph.library), allowance_(graph.allowance), version_(version) {}

  std::vector<NodeRecord> read_graph_nodes(const NodeDefs& nodes) const {
    std::vector<NodeRecord> records;
    for_each_node(nodes, [&](const NodeDef& node) {
      NodeRecord& record = records.emplace_back(read_node(node));
      std::ranges::transform(node.input(), std::back_inserter(record.inputs), parse_input_name);
    });
    guess_unknown_outputs(records, library_, allowance_);
    return records;
  }

  void read_function(const tensorflow::FunctionDef& proto) const {
    FunctionRecord& function = library_.functions.at(proto.signature().name());
    std::vector<std::vector<std::string>> inputs;
    for (const ArgDef& argument : function.signature.inputs) {
      function.nodes.push_back({.name = argument.name, .type = "Placeholder", .attrs = {{"dtype", argument.dtype}}});
      inputs.emplace_back();
    }
    for_each_node(proto.node_def(), [&](const NodeDef& node) {
      function.nodes.push_back(read_node(node));
      inputs.emplace_back(node.input().begin(), node.input().end());
    });
    std::vector<std::string> results;
    for (const ArgDef& result : function.signature.outputs) {
      if (!proto.ret().contains(result.name)) {
        invalid("the function '", function.name, "' does not say what its result '", result.name, "' is.");
      }
      results.push_back(proto.ret().at(result.name));
    }
    for (const auto& [name, target] : proto.control_ret()) {
      function.targets.push_back(target);
    }
    std::ranges::sort(function.targets);
    connect_function(function, inputs, results, library_, allowance_);
  }

 private:
  NodeRecord read_node(const NodeDef& node) const {
    NodeRecord record{.name = node.name(), .type = node.op(), .device = node.device()};
    bool is_call = library_.find_function(node.op()) != nullptr || signature_of_calling_op(node.op()) != nullptr;
    const OpDef* def = is_call ? nullptr : OpRegistry::global().find(node.op());
    std::map<std::string_view, const tensorflow::AttrValue*> in_order;
    for (const auto& [name, value] : node.attr()) {
      in_order.emplace(name, &value);
    }
    for (auto [name, value] : in_order) {
      read_attr(name, *value, def, record);
    }
    if (def == nullptr || record.attrs.find(kLackingAttr) != nullptr) {
      record.attrs.set(kCarriedAttr, carried_attrs(node));
    }
    const AttrValue* shape = record.type == "Placeholder" ? record.attrs.find("shape") : nullptr;
    if (shape != nullptr && version_ <= kLastVersionWithoutScalarPlaceholders && shape->as_shape().rank() == 0) {
      record.attrs.set("shape", Shape::unknown());
    }
    return record;
  }

  void read_attr(std::string_view name, const tensorflow::AttrValue& proto, const OpDef* op, NodeRecord& record) const {
    if (name.starts_with(kOwnAttrPrefix)) {
      return;
    }
    if (name == kOutputShapesAttr) {
      std::ranges::transform(proto.list().shape(), std::back_inserter(record.stated_shapes), shape_from_proto);
      return;
    }
    const AttrDef* def = op == nullptr ? nullptr : op->signature.find_attr(name);
    std::optional<AttrValue> value = attr_from_proto(proto, def);
    if (!value) {
      if (def != nullptr) {
        record.attrs.set(kLackingAttr, text("with such a value of '", name, "'"));
      }
      return;
    }
    if (op != nullptr && def == nullptr && !name.starts_with('_')) {
      return require_needless(name, *value, *op);
    }
    if (std::string lacking = def == nullptr ? "" : unsupported_dtype(*value, *def); !lacking.empty()) {
      record.attrs.set(kLackingAttr, lacking);
    }
    record.attrs.set(name, std::move(*value));
  }

  void require_needless(std::string_view name, const AttrValue& value, const OpDef& op) const {
    auto produced = library_.producer_ops.find(op.name);
    bool is_producers_default =
        produced != library_.producer_ops.end() && is_default(value, produced->second.find_attr(name));
    if (!is_producers_default && !is_needless_later_attr(op.name, name, value)) {
      invalid("NodeDef mentions attr '", name, "' = ", value, ", which graphmill's op does not have. If a later ",
              "TensorFlow wrote the graph, export it with strip_default_attrs=True.");
    }
  }

  Library& library_;
  Allowance& allowance_;
  int version_;
};

}  // namespace

GraphRecord read_graph(const tensorflow::GraphDef& graph, const tensorflow::OpList& producer_ops,
                       const GraphLimits& limits) {
  check_version(graph.versions());
  check_claimed_sizes(graph, limits.constant_bytes);
  GraphRecord record{.allowance = {limits, static_cast<int64_t>(graph.ByteSizeLong())}};
  Library& library = record.library;
  for (const tensorflow::OpDef& op : producer_ops.op()) {
    library.producer_ops.emplace(op.name(), signature_from_proto(op));
  }
  std::vector<const tensorflow::FunctionDef*> functions;
  for (const tensorflow::FunctionDef& function : graph.library().function()) {
    const std::string& name = function.signature().name();
    check_function_name(name);
    if (library.functions.emplace(name, FunctionRecord{name, signature_from_proto(function.signature())}).second) {
      functions.push_back(&function);
    }
  }
  for (const tensorflow::GradientDef& gradient : graph.library().gradient()) {
    if (auto entry = library.functions.find(gradient.function_name()); entry != library.functions.end()) {
      entry->second.gradient = gradient.gradient_func();
    }
  }
  Reader reader(record, graph.versions().producer());
  for (const tensorflow::FunctionDef* function : functions) {
    reader.read_function(*function);
  }
  record.nodes = reader.read_graph_nodes(graph.node());
  return record;
}

std::set<std::string> lacking_ops(const GraphRecord& graph) {
  std::set<std::string> names;
  auto note = [&](const NodeRecord& node) {
    bool is_call = graph.library.find_function(node.type) != nullptr || signature_of_calling_op(node.type) != nullptr;
    if (!is_call && node.attrs.find(kCarriedAttr) != nullptr) {
      names.insert(lacking_op_name(node.type, node.attrs));
    }
  };
  std::ranges::for_each(graph.nodes, note);
  for (const auto& [name, function] : graph.library.functions) {
    std::ranges::for_each(function.nodes, note);
  }
  return names;
}

}  // namespace graphmill::formats
