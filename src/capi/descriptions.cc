// Collects the inputs and attributes of a new operation, and adds it.
#include <exception>

#include "capi/graphs.h"
#include "capi/tensors.h"
#include "formats/graph/attr_proto.h"
#include "formats/graph/later_attrs.h"
#include "formats/tensor_proto.h"
#include "graph/op_def.h"

struct TF_OperationDescription {
  struct Argument {
    graphmill::Outputs tensors;
    bool is_list;
  };

  TF_Graph* graph;
  graphmill::NodeSpec spec;
  std::vector<Argument> arguments;
  std::exception_ptr first_mistake;
};

namespace graphmill::capi {
namespace {

using Description = TF_OperationDescription;

// A mistake is kept for TF_FinishOperation, whether or not there is a status to report it in now.
template <class Change>
void amend(Description* desc, TF_Status* status, Change change) noexcept {
  guarded(status, [&] {
    Description& description = required(desc, "the description");
    try {
      change();
    } catch (...) {
      description.first_mistake = description.first_mistake ? description.first_mistake : std::current_exception();
      throw;
    }
  });
}

template <class MakeValue>
void set_attr(Description* desc, const char* name, TF_Status* status, MakeValue make_value) noexcept {
  amend(desc, status, [&] {
    AttrValue value(make_value());
    if (!formats::is_needless_later_attr(desc->spec.type, name_of(name), value)) {
      desc->spec.attrs.set(name, std::move(value));
    }
  });
}

template <class Item, class Convert>
void set_list(Description* desc, const char* name, TF_Status* status, AttrKind kind, Item* items, int count,
              Convert convert) noexcept {
  set_attr(desc, name, status, [&] {
    std::vector<AttrValue> values;
    for (size_t i = 0; i < array_of(items, count).size(); ++i) {
      values.emplace_back(convert(i));
    }
    return AttrValue::list(kind, std::move(values));
  });
}

Shape parse_shape(const void* proto, size_t length) {
  tensorflow::TensorShapeProto shape;
  parse_message(proto, length, shape);
  return formats::shape_from_proto(shape);
}

[[noreturn]] void refuse_attr(const char* name) {
  fail(ErrorCode::kUnimplemented, "the attribute '", name_of(name),
       "' cannot be a placeholder, or a tensor of variants or resources.");
}

void connect_arguments(Description& desc, const Schema& signature) {
  NodeSpec& spec = desc.spec;
  if (desc.arguments.size() != signature.inputs.size()) {
    invalid(spec.type, " '", spec.name, "': it takes ", signature.inputs.size(), " inputs or lists of inputs, but ",
            desc.arguments.size(), " were added.");
  }
  auto infer = [&spec](const std::string& attr, AttrValue value) {
    if (!attr.empty() && spec.attrs.find(attr) == nullptr) {
      spec.attrs.set(attr, std::move(value));
    }
  };
  for (size_t i = 0; const ArgDef& arg : signature.inputs) {
    const auto& [tensors, is_list] = desc.arguments[i++];
    if (is_list != arg.is_list()) {
      invalid(spec.type, " '", spec.name, "': its input '", arg.name, "' is ",
              is_list ? "one tensor, so add it with TF_AddInput." : "a list, so add it with TF_AddInputList.");
    }
    std::vector<DType> dtypes;
    std::ranges::transform(tensors, std::back_inserter(dtypes), &Output::dtype);
    infer(arg.number_attr, static_cast<int64_t>(tensors.size()));
    infer(arg.type_list_attr, dtypes);
    spec.inputs.insert(spec.inputs.end(), tensors.begin(), tensors.end());
  }
}

// Only an import knows how to inline a function, or to make one that a dataset can run.
const Node& add_by_import(TF_Graph& graph, const NodeSpec& spec) {
  tensorflow::GraphDef file;
  file.mutable_versions()->set_producer(formats::kGraphDefVersion);
  tensorflow::NodeDef& node = *file.add_node();
  node.set_name(spec.name);
  node.set_op(spec.type);
  node.set_device(spec.device);
  for (const auto& [name, value] : spec.attrs) {
    formats::attr_to_proto(value, (*node.mutable_attr())[name]);
  }
  formats::ImportOptions options{.wanted = {{spec.name, formats::InputName::kControl}}};
  Outputs sources = spec.inputs;
  for (const Node* source : spec.control_inputs) {
    sources.push_back({source, formats::InputName::kControl});
  }
  for (Output source : sources) {
    node.add_input(text(options.input_map.insert(mapping_to_itself(source)).first->first));
  }
  return *import_into(graph, std::move(file), std::move(options))[0].node;
}

const Node& finish(Description& desc) {
  if (desc.first_mistake) {
    std::rethrow_exception(desc.first_mistake);
  }
  NodeSpec& spec = desc.spec;
  const std::lock_guard lock(desc.graph->mutex);
  if (desc.graph->engine->find_node(spec.name) != nullptr) {
    invalid(spec.type, " '", spec.name, "': the graph already has a node of this name.");
  }
  if (const tensorflow::FunctionDef* function = find_function(desc.graph->library, spec.type)) {
    connect_arguments(desc, formats::signature_from_proto(function->signature()));
    return add_by_import(*desc.graph, spec);
  }
  const formats::Library no_functions;
  const Schema* signature = no_functions.find_signature(spec.type);
  if (signature == nullptr) {
    invalid("Op type not registered '", spec.type, "': graphmill has no such op, and the graph no ",
            "such function. A custom op needs TF_LoadLibrary first.");
  }
  connect_arguments(desc, *signature);
  const bool names_function = std::ranges::count(signature->attrs, AttrKind::kFunc, &AttrDef::kind) > 0;
  return names_function ? add_by_import(*desc.graph, spec) : desc.graph->engine->add_node(std::move(spec));
}

}  // namespace

extern "C" {

Description* TF_NewOperation(TF_Graph* graph, const char* op_type, const char* oper_name) {
  return guarded(nullptr, [&] {
    return new Description{&required(graph, "the graph"), {.type = name_of(op_type), .name = name_of(oper_name)}};
  });
}

TF_Operation* TF_FinishOperation(Description* desc, TF_Status* status) {
  const std::unique_ptr<Description> owner(desc);
  return guarded(status, [&] { return operation_of(&finish(required(desc, "the description"))); });
}

void TF_AddInput(Description* desc, TF_Output input) {
  amend(desc, nullptr, [&] { desc->arguments.push_back({{output_of(input, *desc->graph->engine)}, false}); });
}

void TF_AddInputList(Description* desc, const TF_Output* inputs, int num_inputs) {
  amend(desc, nullptr, [&] {
    desc->arguments.push_back({outputs_of(inputs, num_inputs, *desc->graph->engine), true});
  });
}

void TF_AddControlInput(Description* desc, TF_Operation* input) {
  amend(desc, nullptr, [&] {
    const Node* source = &node_of(input, *desc->graph->engine);
    if (std::ranges::count(desc->spec.control_inputs, source) == 0) {
      desc->spec.control_inputs.push_back(source);
    }
  });
}

void TF_SetDevice(Description* desc, const char* device) {
  amend(desc, nullptr, [&] { desc->spec.device = name_of(device); });
}

void TF_ColocateWith(Description* desc, TF_Operation* op) {
  set_attr(desc, formats::kColocationAttr, nullptr, [&] {
    const AttrValue* earlier = desc->spec.attrs.find(formats::kColocationAttr);
    std::vector<AttrValue> groups = earlier == nullptr ? std::vector<AttrValue>() : earlier->items();
    groups.emplace_back(text(formats::kColocationPrefix, node_of(op).name));
    return AttrValue::list(AttrKind::kString, std::move(groups));
  });
}

void TF_SetAttrString(Description* desc, const char* attr_name, const void* value, size_t length) {
  set_attr(desc, attr_name, nullptr, [&] { return std::string(bytes_of(value, length)); });
}

void TF_SetAttrStringList(Description* desc, const char* attr_name, const void* const* values, const size_t* lengths,
                          int num_values) {
  set_list(desc, attr_name, nullptr, AttrKind::kString, values, num_values,
           [&](size_t i) { return std::string(bytes_of(values[i], array_of(lengths, num_values)[i])); });
}

void TF_SetAttrInt(Description* desc, const char* attr_name, int64_t value) {
  set_attr(desc, attr_name, nullptr, [&] { return value; });
}

void TF_SetAttrIntList(Description* desc, const char* attr_name, const int64_t* values, int num_values) {
  set_list(desc, attr_name, nullptr, AttrKind::kInt, values, num_values, [&](size_t i) { return values[i]; });
}

void TF_SetAttrFloat(Description* desc, const char* attr_name, float value) {
  set_attr(desc, attr_name, nullptr, [&] { return double{value}; });
}

void TF_SetAttrFloatList(Description* desc, const char* attr_name, const float* values, int num_values) {
  set_list(desc, attr_name, nullptr, AttrKind::kFloat, values, num_values, [&](size_t i) { return double{values[i]}; });
}

void TF_SetAttrBool(Description* desc, const char* attr_name, unsigned char value) {
  set_attr(desc, attr_name, nullptr, [&] { return value != 0; });
}

void TF_SetAttrBoolList(Description* desc, const char* attr_name, const unsigned char* values, int num_values) {
  set_list(desc, attr_name, nullptr, AttrKind::kBool, values, num_values, [&](size_t i) { return values[i] != 0; });
}

void TF_SetAttrType(Description* desc, const char* attr_name, TF_DataType value) {
  set_attr(desc, attr_name, nullptr, [&] { return formats::dtype_from_proto(value); });
}

void TF_SetAttrTypeList(Description* desc, const char* attr_name, const TF_DataType* values, int num_values) {
  set_list(desc, attr_name, nullptr, AttrKind::kType, values, num_values,
           [&](size_t i) { return formats::dtype_from_proto(values[i]); });
}

void TF_SetAttrFuncName(Description* desc, const char* attr_name, const char* value, size_t length) {
  set_attr(desc, attr_name, nullptr, [&] { return FunctionName{std::string(bytes_of(value, length))}; });
}

void TF_SetAttrShape(Description* desc, const char* attr_name, const int64_t* dims, int num_dims) {
  set_attr(desc, attr_name, nullptr, [&] { return shape_from_array(dims, num_dims); });
}

void TF_SetAttrShapeList(Description* desc, const char* attr_name, const int64_t* const* dims, const int* num_dims,
                         int num_shapes) {
  set_list(desc, attr_name, nullptr, AttrKind::kShape, dims, num_shapes,
           [&](size_t i) { return shape_from_array(dims[i], array_of(num_dims, num_shapes)[i]); });
}

void TF_SetAttrTensorShapeProto(Description* desc, const char* attr_name, const void* proto, size_t proto_len,
                                TF_Status* status) {
  set_attr(desc, attr_name, status, [&] { return parse_shape(proto, proto_len); });
}

void TF_SetAttrTensorShapeProtoList(Description* desc, const char* attr_name, const void* const* protos,
                                    const size_t* proto_lens, int num_shapes, TF_Status* status) {
  set_list(desc, attr_name, status, AttrKind::kShape, protos, num_shapes,
           [&](size_t i) { return parse_shape(protos[i], array_of(proto_lens, num_shapes)[i]); });
}

void TF_SetAttrTensor(Description* desc, const char* attr_name, TF_Tensor* value, TF_Status* status) {
  set_attr(desc, attr_name, status, [&] { return tensor_of(value).clone(); });
}

void TF_SetAttrTensorList(Description* desc, const char* attr_name, TF_Tensor* const* values, int num_values,
                          TF_Status* status) {
  set_list(desc, attr_name, status, AttrKind::kTensor, values, num_values,
           [&](size_t i) { return tensor_of(values[i]).clone(); });
}

void TF_SetAttrValueProto(Description* desc, const char* attr_name, const void* proto, size_t proto_len,
                          TF_Status* status) {
  set_attr(desc, attr_name, status, [&] {
    tensorflow::AttrValue message;
    parse_message(proto, proto_len, message);
    const OpDef* op = OpRegistry::global().find(desc->spec.type);
    const AttrDef* def = op == nullptr ? nullptr : op->signature.find_attr(name_of(attr_name));
    std::optional<AttrValue> value = formats::attr_from_proto(message, def);
    if (!value) {
      refuse_attr(attr_name);
    }
    return *std::move(value);
  });
}

void TF_SetAttrPlaceholder(Description* desc, const char* attr_name, const char* /*placeholder*/) {
  amend(desc, nullptr, [&] { refuse_attr(attr_name); });
}

}  // extern "C"

}  // namespace graphmill::capi
