#include "graph/signature.h"

#include <algorithm>
#include <list>

#include "graph/explain.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"
#include "graph/source_names.h"

namespace graphmill {
namespace {

constexpr int64_t kMostOutputs = 1 << 20;

const std::string& length_attr(const ArgDef& arg) {
  return arg.number_attr.empty() ? arg.type_list_attr : arg.number_attr;
}

// Lists whose length is not given as an attribute share the inputs that are left over.
void assign_input_args(Node& node) {
  const std::vector<ArgDef>& args = node.def->signature.inputs;
  auto is_open = [&node](const ArgDef& arg) { return arg.is_list() && node.attrs.find(length_attr(arg)) == nullptr; };
  auto left_over = static_cast<int64_t>(node.inputs.size());
  int64_t open_lists = 0;
  for (const ArgDef& arg : args) {
    open_lists += is_open(arg) ? 1 : 0;
    // A length that is too great only has to stay so, and several must not overflow.
    left_over -= is_open(arg) ? 0 : std::clamp<int64_t>(arg.count(node.attrs), 0, std::ssize(node.inputs) + 1);
  }
  if (left_over < 0 || (open_lists == 0 ? left_over : left_over % open_lists) != 0) {
    fail(ErrorCode::kTypeError, node.inputs.size(), " inputs do not fit its signature",
         node.def->schema.empty() ? "" : " ", node.def->schema, ".");
  }
  Attrs inferred;
  for (const ArgDef& arg : args) {
    int64_t count = is_open(arg) ? left_over / open_lists : std::max<int64_t>(arg.count(node.attrs), 0);
    std::vector<DType> dtypes;
    for (int64_t i = 0; i < count; ++i) {
      dtypes.push_back(node.inputs[node.input_args.size()].dtype());
      node.input_args.push_back(&arg);
    }
    if (is_open(arg)) {
      inferred.set(length_attr(arg), arg.number_attr.empty() ? AttrValue(dtypes) : AttrValue(count));
    }
  }
  for (const auto& [name, value] : inferred) {
    node.attrs.set(name, value);
  }
}

DType dtype_of(const ArgDef& arg, int64_t position, const Attrs& attrs) {
  if (!arg.type_list_attr.empty()) {
    return attrs[arg.type_list_attr].items()[position].as_dtype();
  }
  return arg.type_attr.empty() ? arg.dtype : attrs[arg.type_attr].as_dtype();
}

std::string cast_fix(const Node& node, int input, DType wanted) {
  if (is_boxed(wanted) || is_boxed(node.inputs[input].dtype())) {
    return "";
  }
  const std::string name = name_in_program(node.inputs[input], input_name(node, input));
  return text("\nFix: no dtype is converted by itself, so cast it, or make it ", wanted,
              " from the start:\n    tf.cast(", name, ", tf.", wanted, ")");
}

// Of two dtypes that differ, the one that the program more likely means to compute in.
bool is_likelier_meant(DType dtype, DType other) {
  return dtype == DType::kFloat32 || (is_inexact(dtype) && !is_inexact(other));
}

[[noreturn]] void refuse_dtype(const Node& node, int input, DType wanted) {
  const std::string& attr = node.input_args[input]->type_attr;
  for (int other = 0; other < input && !attr.empty(); ++other) {
    if (node.input_args[other]->type_attr == attr) {
      const DType found = node.inputs[input].dtype();
      const bool casts_other = is_likelier_meant(found, wanted) && !node.input_args[other]->is_ref;
      fail(ErrorCode::kTypeError, input_name(node, input), " is ", found, " but ", input_name(node, other), " is ",
           wanted, "; the two must match.", casts_other ? cast_fix(node, other, found) : cast_fix(node, input, wanted));
    }
  }
  fail(ErrorCode::kTypeError, input_name(node, input), " must be ", wanted, ", but it is ", node.inputs[input].dtype(),
       ".", cast_fix(node, input, wanted));
}

// The Ref forms of control flow also carry the string handles of old queues and arrays, which are plain tensors here.
bool only_passes_on(const Node& node) {
  OpRole role = node.def->role;
  return role == OpRole::kIdentity || role == OpRole::kSwitch || role == OpRole::kEnter;
}

// A loop's variable is a value, even if it starts as a reference.
bool passes_on_reference(const Node& node) {
  return node.inputs[0].info().is_ref && (node.def->role != OpRole::kEnter || node.attrs["is_constant"].as_bool());
}

void check_inputs(Node& node) {
  int64_t position = 0;
  for (int input = 0; input < static_cast<int>(node.inputs.size()); ++input) {
    const ArgDef& arg = *node.input_args[input];
    const OutputInfo& info = node.inputs[input].info();
    position = input > 0 && node.input_args[input - 1] == &arg ? position + 1 : 0;
    if (!arg.type_attr.empty() && node.attrs.find(arg.type_attr) == nullptr) {
      node.attrs.set(arg.type_attr, info.dtype);
    }
    if (DType wanted = dtype_of(arg, position, node.attrs); wanted != info.dtype) {
      refuse_dtype(node, input, wanted);
    }
    if ((arg.is_ref && !info.is_ref && !only_passes_on(node)) ||
        (arg.access != VariableAccess::kNone && info.variable == nullptr)) {
      fail(ErrorCode::kTypeError, arg.name, " must be a variable, but '", node.inputs[input].name(),
           "' is a tensor, which cannot be changed.");
    }
  }
}

void check_dtype_allowed(const Node& node, const AttrDef& def, DType dtype) {
  if (def.allowed_dtypes.empty() || std::count(def.allowed_dtypes.begin(), def.allowed_dtypes.end(), dtype) > 0) {
    return;
  }
  auto user = std::find_if(node.input_args.begin(), node.input_args.end(),
                           [&def](const ArgDef* arg) { return arg->type_attr == def.name; });
  const bool is_input = user != node.input_args.end();
  const bool allows_float = std::ranges::count(def.allowed_dtypes, DType::kFloat32) > 0;
  const DType usual = allows_float ? DType::kFloat32 : def.allowed_dtypes.front();
  fail(ErrorCode::kTypeError, is_input ? (*user)->name : def.name, " is ", dtype,
       ", which is not one of the allowed dtypes ", AttrValue(def.allowed_dtypes), ".",
       is_input ? cast_fix(node, static_cast<int>(user - node.input_args.begin()), usual) : "");
}

void check_item(const Node& node, const AttrDef& def, const AttrValue& item) {
  if (item.is_list() || item.kind() != def.kind) {
    fail(ErrorCode::kTypeError, def.name, " must be of kind ", attr_kind_name(def.kind), ", but it is ", item, ".");
  }
  if (def.kind == AttrKind::kType) {
    check_dtype_allowed(node, def, item.as_dtype());
  }
  const std::vector<std::string>& allowed = def.allowed_strings;
  if (!allowed.empty() && std::find(allowed.begin(), allowed.end(), item.as_string()) == allowed.end()) {
    invalid(def.name, " is ", item, ", which is not one of ",
            AttrValue::list(AttrKind::kString, {allowed.begin(), allowed.end()}), ".");
  }
}

void check_attr(const Node& node, const AttrDef& def, const AttrValue& value) {
  if (def.is_list) {
    for (const AttrValue& item : value.items()) {
      check_item(node, def, item);
    }
  } else {
    check_item(node, def, value);
  }
  if (def.minimum) {
    int64_t amount = def.is_list ? static_cast<int64_t>(value.items().size()) : value.as_int();
    if (amount < *def.minimum) {
      invalid(def.is_list ? "the length of " : "", def.name, " is ", amount, ", but must be at least ", *def.minimum,
              ".");
    }
  }
}

void complete_attrs(Node& node) {
  const Schema& schema = node.def->signature;
  for (const auto& [name, value] : node.attrs) {
    if (!name.starts_with('_') && schema.find_attr(name) == nullptr) {
      fail(ErrorCode::kTypeError, "it has no attribute named '", name, "'.");
    }
  }
  for (const AttrDef& def : schema.attrs) {
    if (const AttrValue* value = node.attrs.find(def.name)) {
      check_attr(node, def, *value);
    } else if (def.default_value) {
      node.attrs.set(def.name, *def.default_value);
    } else {
      fail(ErrorCode::kTypeError, "the attribute '", def.name, "' is missing.");
    }
  }
}

const Node* referred_variable(const Node& node, const OutputInfo& output) {
  OpRole role = node.def->role;
  if (role == OpRole::kVariable) {
    return &node;
  }
  if (output.is_ref) {
    auto first = std::find_if(node.input_args.begin(), node.input_args.end(), [](auto* arg) { return arg->is_ref; });
    return first == node.input_args.end() ? nullptr : node.inputs[first - node.input_args.begin()].info().variable;
  }
  if (!only_passes_on(node)) {
    return nullptr;
  }
  const Node* variable = node.inputs[0].info().variable;
  if (variable == nullptr || output.dtype == DType::kResource) {
    return variable;
  }
  if (role == OpRole::kIdentity) {
    return node.inputs[0].node == variable && node.name == variable->name + "/read" ? variable : nullptr;
  }
  return role == OpRole::kSwitch || node.attrs["is_constant"].as_bool() ? variable : nullptr;
}

void add_outputs(Node& node) {
  for (const ArgDef& arg : node.def->signature.outputs) {
    int64_t count = arg.count(node.attrs);
    if (count > kMostOutputs) {
      invalid("it would have ", count, " outputs; the limit is ", kMostOutputs, ".");
    }
    for (int64_t position = 0; position < count; ++position) {
      OutputInfo& output = node.outputs.emplace_back();
      output.dtype = dtype_of(arg, position, node.attrs);
      output.is_ref = arg.is_ref && (!only_passes_on(node) || passes_on_reference(node));
      output.variable = referred_variable(node, output);
    }
  }
}

}  // namespace

void apply_schema(Node& node) {
  assign_input_args(node);
  check_inputs(node);
  complete_attrs(node);
  add_outputs(node);
}

void infer_shapes(Node& node) {
  if (!node.def->shape) {
    return;
  }
  std::list<TensorInfo> variable_values;
  std::vector<const TensorInfo*> inputs;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const OutputInfo& info = node.inputs[i].info();
    if (node.input_args[i]->access != VariableAccess::kNone && !info.is_ref) {
      variable_values.push_back({variable_dtype(*info.variable), variable_shape(*info.variable)});
      inputs.push_back(&variable_values.back());
    } else {
      inputs.push_back(&info);
    }
  }
  ShapeContext context(node, std::move(inputs));
  node.def->shape(context);
  std::vector<TensorInfo> results = context.take_outputs();
  for (size_t i = 0; i < results.size(); ++i) {
    results[i].shape.element_count();  // Refuses a size that overflows.
    static_cast<TensorInfo&>(node.outputs[i]) = std::move(results[i]);
  }
}

}  // namespace graphmill
