#include "formats/graph/attr_proto.h"

#include <algorithm>

#include "base/error.h"
#include "formats/tensor_proto.h"
#include "graphmill/op.pb.h"

namespace graphmill::formats {
namespace {

using Proto = tensorflow::AttrValue;

bool is_opaque(const tensorflow::TensorProto& tensor) {
  return tensor.dtype() == tensorflow::DT_VARIANT || tensor.dtype() == tensorflow::DT_RESOURCE;
}

tensorflow::DataType to_proto(DType dtype) { return static_cast<tensorflow::DataType>(dtype); }

AttrValue list_from_proto(const Proto::ListValue& list, AttrKind kind) {
  std::vector<AttrValue> items;
  auto take = [&items](const auto& field, auto convert) {
    for (const auto& item : field) {
      items.emplace_back(convert(item));
    }
  };
  take(list.i(), std::identity());
  take(list.f(), [](float number) { return static_cast<double>(number); });
  take(list.b(), std::identity());
  take(list.s(), std::identity());
  take(list.type(), dtype_from_proto);
  take(list.shape(), shape_from_proto);
  take(list.tensor(), tensor_from_proto);
  take(list.func(), [](const tensorflow::NameAttrList& function) { return FunctionName{function.name()}; });
  if (!items.empty()) {
    kind = items.front().kind();
    if (items.back().kind() != kind) {
      invalid("a list holds values of more than one kind.");
    }
  }
  return AttrValue::list(kind, std::move(items));
}

void add_to_list(const AttrValue& item, Proto::ListValue& list) {
  switch (item.kind()) {
    case AttrKind::kInt: return list.add_i(item.as_int());
    case AttrKind::kFloat: return list.add_f(item.as_float());
    case AttrKind::kBool: return list.add_b(item.as_bool());
    case AttrKind::kString: return list.add_s(item.as_string());
    case AttrKind::kType: return list.add_type(to_proto(item.as_dtype()));
    case AttrKind::kShape: return shape_to_proto(item.as_shape(), *list.add_shape());
    case AttrKind::kTensor: return tensor_to_proto(item.as_tensor(), *list.add_tensor(), TensorEncoding::kCompact);
    case AttrKind::kFunc: return list.add_func()->set_name(item.as_function_name());
  }
}

ArgDef arg_from_proto(const tensorflow::OpDef::ArgDef& proto) {
  return {.name = proto.name(),
          .dtype = proto.type() == tensorflow::DT_INVALID ? DType::kInvalid : dtype_from_proto(proto.type()),
          .type_attr = proto.type_attr(),
          .type_list_attr = proto.type_list_attr(),
          .number_attr = proto.number_attr(),
          .is_ref = proto.is_ref()};
}

void arg_to_proto(const ArgDef& arg, tensorflow::OpDef::ArgDef& proto) {
  proto.set_name(arg.name);
  proto.set_type(to_proto(arg.dtype));
  proto.set_type_attr(arg.type_attr);
  proto.set_type_list_attr(arg.type_list_attr);
  proto.set_number_attr(arg.number_attr);
  proto.set_is_ref(arg.is_ref);
}

void attr_def_to_proto(const AttrDef& def, tensorflow::OpDef::AttrDef& proto) {
  proto.set_name(def.name);
  proto.set_type(def.is_list ? text("list(", attr_kind_name(def.kind), ")") : text(attr_kind_name(def.kind)));
  if (def.default_value) {
    attr_to_proto(*def.default_value, *proto.mutable_default_value());
  }
  proto.set_has_minimum(def.minimum.has_value());
  proto.set_minimum(def.minimum.value_or(0));
  for (DType dtype : def.allowed_dtypes) {
    add_to_list(dtype, *proto.mutable_allowed_values()->mutable_list());
  }
  for (const std::string& allowed : def.allowed_strings) {
    add_to_list(allowed, *proto.mutable_allowed_values()->mutable_list());
  }
}

}  // namespace

std::optional<AttrValue> attr_from_proto(const Proto& proto, const AttrDef* def) {
  switch (proto.value_case()) {
    case Proto::kI: return AttrValue(proto.i());
    case Proto::kF: return AttrValue(static_cast<double>(proto.f()));
    case Proto::kB: return AttrValue(proto.b());
    case Proto::kS: return AttrValue(proto.s());
    case Proto::kType: return AttrValue(dtype_from_proto(proto.type()));
    case Proto::kShape: return AttrValue(shape_from_proto(proto.shape()));
    case Proto::kFunc: return AttrValue(FunctionName{proto.func().name()});
    case Proto::kPlaceholder: return std::nullopt;
    case Proto::kTensor:
      return is_opaque(proto.tensor()) ? std::nullopt : std::optional(AttrValue(tensor_from_proto(proto.tensor())));
    case Proto::kList:
    case Proto::VALUE_NOT_SET: break;  // Early versions wrote an empty list as no value.
  }
  if (std::ranges::any_of(proto.list().tensor(), is_opaque)) {
    return std::nullopt;
  }
  return list_from_proto(proto.list(), def == nullptr ? AttrKind::kInt : def->kind);
}

void attr_to_proto(const AttrValue& value, Proto& proto) {
  if (value.is_list()) {
    Proto::ListValue& list = *proto.mutable_list();
    for (const AttrValue& item : value.items()) {
      add_to_list(item, list);
    }
    return;
  }
  switch (value.kind()) {
    case AttrKind::kInt: return proto.set_i(value.as_int());
    case AttrKind::kFloat: return proto.set_f(value.as_float());
    case AttrKind::kBool: return proto.set_b(value.as_bool());
    case AttrKind::kString: return proto.set_s(value.as_string());
    case AttrKind::kType: return proto.set_type(to_proto(value.as_dtype()));
    case AttrKind::kShape: return shape_to_proto(value.as_shape(), *proto.mutable_shape());
    case AttrKind::kTensor:
      return tensor_to_proto(value.as_tensor(), *proto.mutable_tensor(), TensorEncoding::kCompact);
    case AttrKind::kFunc: return proto.mutable_func()->set_name(value.as_function_name());
  }
}

Schema signature_from_proto(const tensorflow::OpDef& proto) {
  Schema signature;
  std::ranges::transform(proto.input_arg(), std::back_inserter(signature.inputs), arg_from_proto);
  std::ranges::transform(proto.output_arg(), std::back_inserter(signature.outputs), arg_from_proto);
  for (const tensorflow::OpDef::AttrDef& attr : proto.attr()) {
    AttrDef& def = signature.attrs.emplace_back(AttrDef{.name = attr.name()});
    if (attr.has_default_value() && !attr.default_value().has_tensor() &&
        attr.default_value().list().tensor().empty()) {
      def.default_value = attr_from_proto(attr.default_value(), nullptr);
    }
  }
  return signature;
}

void signature_to_proto(const Schema& signature, tensorflow::OpDef& proto) {
  for (const ArgDef& arg : signature.inputs) {
    arg_to_proto(arg, *proto.add_input_arg());
  }
  for (const ArgDef& arg : signature.outputs) {
    arg_to_proto(arg, *proto.add_output_arg());
  }
  for (const AttrDef& def : signature.attrs) {
    attr_def_to_proto(def, *proto.add_attr());
  }
}

void op_to_proto(const OpDef& op, tensorflow::OpDef& proto) {
  proto.set_name(op.name);
  proto.set_is_stateful(op.is_stateful);
  signature_to_proto(op.signature, proto);
}

bool is_default(const AttrValue& value, const AttrDef* def) {
  if (def == nullptr || !def->default_value) {
    return false;
  }
  Proto given;
  Proto usual;
  attr_to_proto(value, given);
  attr_to_proto(*def->default_value, usual);
  return given.SerializeAsString() == usual.SerializeAsString();
}

}  // namespace graphmill::formats
