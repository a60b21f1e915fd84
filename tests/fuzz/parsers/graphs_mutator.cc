// Changes a graph in ways that still parse: other fields, edges and op types, and new nodes of any op, by its schema.
#include <google/protobuf/text_format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/graph/attr_proto.h"
#include "formats/message_file.h"
#include "graph_input.h"
#include "mutator.h"

namespace graphmill::fuzz {
namespace {

using tensorflow::GraphDef;
using tensorflow::NodeDef;

// Works on the nodes of the graph, or on those of one of its functions.
class NodeMutator {
 public:
  NodeMutator(Mutator& mutator, GraphDef& graph) : mutator_(mutator), graph_(graph), nodes_(graph.mutable_node()) {
    if (!graph.library().function().empty() && !mutator.one_in(4)) {
      nodes_ = mutator.pick(*graph.mutable_library()->mutable_function()).mutable_node_def();
    }
  }

  void mutate() {
    if (nodes_->empty() || mutator_.one_in(4)) {
      return add_op();
    }
    NodeDef& node = mutator_.pick(*nodes_);
    if (mutator_.one_in(3)) {
      rewire(node);
    } else if (mutator_.one_in(5)) {
      retype(node);
    } else if (!node.attr().empty()) {
      auto attr = std::next(node.mutable_attr()->begin(), mutator_.below(node.attr().size()));
      change_attr(attr->second);
    }
  }

 private:
  std::string any_input() {
    const std::string& name = mutator_.pick(*nodes_).name();
    return mutator_.one_in(6) ? "^" + name : text(name, mutator_.pick({"", "", "", ":1", ":output:0"}));
  }

  std::string any_function() {
    const auto& functions = graph_.library().function();
    return functions.empty() ? "missing" : mutator_.pick(functions).signature().name();
  }

  const OpDef& any_op() {
    static const std::vector<const OpDef*> ops = OpRegistry::global().all();
    if (mutator_.one_in(4)) {
      return *OpRegistry::global().find(mutator_.pick({"Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond",
                                                       "Identity", "ControlTrigger", "RefSwitch"}));
    }
    return *mutator_.pick(ops);
  }

  DType any_dtype(const std::vector<DType>& allowed) {
    if (!allowed.empty()) {
      return mutator_.pick(allowed);
    }
    const auto rare = static_cast<DType>(mutator_.below(static_cast<int>(DType::kUInt64)) + 1);
    return mutator_.pick({DType::kFloat32, DType::kFloat32, DType::kInt32, rare});
  }

  Shape any_shape() {
    if (mutator_.one_in(5)) {
      return Shape::unknown();
    }
    Dims dims(mutator_.below(mutator_.pick({2, 4, 6})));
    for (int64_t& extent : dims) {
      extent = std::max(mutator_.number(), kUnknown);
    }
    return dims;
  }

  Tensor any_integers(DType dtype) {
    const Dims dims = mutator_.pick<Dims>({{}, {}, {mutator_.below(6)}, {mutator_.below(5), 2}});
    Dims values(element_count(dims));
    std::ranges::generate(values, [&] { return mutator_.number(); });
    return Tensor::of_ints(dtype, dims, values);
  }

  AttrValue any_item(const AttrDef& def) {
    switch (def.kind) {
      case AttrKind::kInt: return mutator_.one_in(2) ? 1 : mutator_.number();
      case AttrKind::kFloat: return static_cast<double>(mutator_.number());
      case AttrKind::kBool: return mutator_.one_in(2);
      case AttrKind::kString: return def.allowed_strings.empty() ? "text" : mutator_.pick(def.allowed_strings);
      case AttrKind::kType: return any_dtype(def.allowed_dtypes);
      case AttrKind::kShape: return any_shape();
      case AttrKind::kTensor: return any_integers(DType::kInt32);
      case AttrKind::kFunc: break;
    }
    return FunctionName{any_function()};
  }

  AttrValue any_value(const AttrDef& def) {
    if (def.default_value && mutator_.one_in(2)) {
      return *def.default_value;
    }
    std::vector<AttrValue> items;
    for (int left = def.is_list ? mutator_.pick({0, 1, 1, 1, 2, 4, 5}) : 1; left > 0; --left) {
      items.push_back(any_item(def));
    }
    return def.is_list ? AttrValue::list(def.kind, items) : items[0];
  }

  void change_attr(tensorflow::AttrValue& value) {
    const auto dtype = static_cast<DType>(value.tensor().dtype());
    if (mutator_.one_in(2) || !(value.has_shape() || value.has_func() || is_index(dtype))) {
      return mutator_.mutate(value);
    }
    const AttrDef def{.kind = value.has_shape() ? AttrKind::kShape : AttrKind::kFunc};
    const AttrValue other = is_index(dtype) ? any_integers(dtype) : any_item(def);
    value.Clear();
    formats::attr_to_proto(other, value);
  }

  void rewire(NodeDef& node) {
    if (node.input().empty() || mutator_.one_in(4)) {
      node.add_input(any_input());
    } else if (mutator_.one_in(8)) {
      node.mutable_input()->RemoveLast();
    } else {
      mutator_.pick(*node.mutable_input()) = any_input();
    }
  }

  void retype(NodeDef& node) {
    const std::string calling = mutator_.pick({"PartitionedCall", "SymbolicGradient", "If", "While", "Unknown"});
    node.set_op(mutator_.pick({any_op().name, any_op().name, any_function(), calling}));
    if (mutator_.one_in(2)) {
      node.clear_attr();
    }
  }

  NodeDef& add_node(const std::string& type, const Attrs& attrs) {
    NodeDef& node = *nodes_->Add();
    node.set_name(text("n", mutator_.below(1 << 16)));
    node.set_op(type);
    for (const auto& [name, value] : attrs) {
      formats::attr_to_proto(value, (*node.mutable_attr())[name]);
    }
    return node;
  }

  std::string add_input(const ArgDef& arg, DType dtype) {
    if (arg.is_ref || arg.access != VariableAccess::kNone) {
      const Attrs attrs = {{"dtype", arg.is_ref ? dtype : DType::kFloat32}, {"shape", any_shape()}};
      return add_node(arg.is_ref ? "VariableV2" : "VarHandleOp", attrs).name();
    }
    if (!nodes_->empty() && mutator_.one_in(6)) {
      return any_input();
    }
    if (is_index(dtype) && !mutator_.one_in(4)) {
      return add_node("Const", {{"dtype", dtype}, {"value", any_integers(dtype)}}).name();
    }
    return add_node("Placeholder", {{"dtype", dtype}, {"shape", any_shape()}}).name();
  }

  void add_op() {
    constexpr int64_t kLongestList = 5;
    const OpDef& op = any_op();
    Attrs attrs;
    for (const AttrDef& def : op.signature.attrs) {
      attrs.set(def.name, any_value(def));
    }
    std::vector<std::string> inputs;
    for (const ArgDef& arg : op.signature.inputs) {
      for (int64_t i = 0; i < std::min(arg.count(attrs), kLongestList); ++i) {
        const DType listed = arg.type_list_attr.empty() ? arg.dtype : attrs[arg.type_list_attr].as_dtypes()[i];
        inputs.push_back(add_input(arg, arg.type_attr.empty() ? listed : attrs[arg.type_attr].as_dtype()));
      }
    }
    add_node(op.name, attrs).mutable_input()->Add(inputs.begin(), inputs.end());
  }

  Mutator& mutator_;
  GraphDef& graph_;
  google::protobuf::RepeatedPtrField<NodeDef>* nodes_;
};

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  GraphInput input(as_bytes(data, size));
  auto parses = [&] {
    return input.message().ParseFromString(std::string(input.file)) || is_accepted([&] {
             input.message().Clear();
             formats::parse_text_message("", input.file, input.message());
           });
  };
  if (mutator.one_in(8) || !parses()) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  if (mutator.one_in(4)) {
    mutator.mutate(input.message());
  } else {
    if (mutator.one_in(8)) {
      input.meta_graph.mutable_graph_def()->clear_node();  // So that a new op is tried where no other is refused first.
    }
    NodeMutator(mutator, *input.meta_graph.mutable_graph_def()).mutate();
  }
  std::string file = input.message().SerializePartialAsString();
  if (mutator.one_in(64)) {
    google::protobuf::TextFormat::PrintToString(input.message(), &file);
  }
  return hand_over(static_cast<char>(input.kind) + file, data, size, max_size);
}

}  // namespace graphmill::fuzz
