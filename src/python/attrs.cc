#include "python/attrs.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "base/error.h"
#include "graph/op_def.h"
#include "python/arrays.h"

namespace graphmill::python {
namespace {

int64_t to_int(nb::handle number) {
  int64_t value = 0;
  if (!nb::try_cast(number, value)) {
    fail(ErrorCode::kValueError, nb::repr(number).c_str(), " does not fit in a 64-bit integer.");
  }
  return value;
}

DType to_dtype(nb::handle number) { return static_cast<DType>(nb::cast<int>(number)); }

Tensor copy_tensor(nb::handle dtype_and_array) {
  nb::object owner;
  Tensor tensor = borrow_array(dtype_and_array[1], to_dtype(dtype_and_array[0]), owner);
  return tensor.is_exclusive() ? tensor : tensor.clone();
}

AttrValue to_item(AttrKind kind, nb::handle value) {
  switch (kind) {
    case AttrKind::kInt: return to_int(value);
    case AttrKind::kFloat: return nb::cast<double>(value);
    case AttrKind::kBool: return nb::cast<bool>(value);
    case AttrKind::kString: {
      auto bytes = nb::cast<nb::bytes>(value);
      return std::string(bytes.c_str(), bytes.size());
    }
    case AttrKind::kType: return to_dtype(value);
    case AttrKind::kShape: return to_shape(value);
    case AttrKind::kTensor: return copy_tensor(value);
    case AttrKind::kFunc: return FunctionName{nb::cast<std::string>(value)};
  }
  fail(ErrorCode::kValueError, "there is no attribute kind ", static_cast<int>(kind), ".");
}

nb::object from_value(const AttrValue& value) {
  if (value.is_list()) {
    nb::list items;
    for (const AttrValue& item : value.items()) {
      items.append(from_value(item));
    }
    return items;
  }
  switch (value.kind()) {
    case AttrKind::kInt: return nb::int_(value.as_int());
    case AttrKind::kFloat: return nb::float_(static_cast<double>(value.as_float()));
    case AttrKind::kBool: return nb::bool_(value.as_bool());
    case AttrKind::kString: return nb::bytes(value.as_string().data(), value.as_string().size());
    case AttrKind::kType: return nb::int_(static_cast<int>(value.as_dtype()));
    case AttrKind::kShape: return from_shape(value.as_shape());
    case AttrKind::kFunc: return to_str(value.as_function_name());
    case AttrKind::kTensor: break;
  }
  return nb::make_tuple(static_cast<int>(value.as_tensor().dtype()), to_array(value.as_tensor()));
}

nb::list from_args(const std::vector<ArgDef>& args) {
  nb::list described;
  for (const ArgDef& arg : args) {
    described.append(nb::make_tuple(arg.name, static_cast<int>(arg.dtype), arg.type_attr, arg.type_list_attr,
                                    arg.number_attr, arg.is_ref));
  }
  return described;
}

nb::tuple from_attr_def(const AttrDef& attr) {
  nb::list dtypes;
  for (DType dtype : attr.allowed_dtypes) {
    dtypes.append(static_cast<int>(dtype));
  }
  nb::list strings;
  for (const std::string& allowed : attr.allowed_strings) {
    strings.append(allowed);
  }
  nb::object default_value = attr.default_value ? from_attr(*attr.default_value) : nb::none();
  return nb::make_tuple(attr.name, static_cast<int>(attr.kind), attr.is_list, default_value, attr.minimum, dtypes,
                        strings);
}

nb::object op_schema(const std::string& type) {
  const OpDef* def = OpRegistry::global().find(type);
  if (def == nullptr) {
    return nb::none();
  }
  nb::list attrs;
  for (const AttrDef& attr : def->signature.attrs) {
    attrs.append(from_attr_def(attr));
  }
  return nb::make_tuple(from_args(def->signature.inputs), from_args(def->signature.outputs), attrs, def->is_stateful);
}

nb::list op_types() {
  nb::list types;
  for (const OpDef* def : OpRegistry::global().all()) {
    types.append(def->name);
  }
  return types;
}

void bind(nb::module_& module) {
  module.def("op_schema", op_schema);
  module.def("op_types", op_types);
}

const Bindings kBindings(bind);

}  // namespace

Shape to_shape(nb::handle shape) {
  if (shape.is_none()) {
    return Shape::unknown();
  }
  Dims dims;
  for (nb::handle extent : shape) {
    dims.push_back(extent.is_none() ? kUnknown : to_int(extent));
  }
  return dims;
}

nb::object from_shape(const Shape& shape) {
  if (!shape.has_rank()) {
    return nb::none();
  }
  nb::list dims;
  for (int64_t extent : shape.dims()) {
    dims.append(extent == kUnknown ? std::nullopt : std::optional(extent));
  }
  return nb::tuple(dims);
}

AttrValue to_attr(nb::handle attr) {
  auto kind = static_cast<AttrKind>(nb::cast<int>(attr[0]));
  nb::object value = attr[2];
  if (!nb::cast<bool>(attr[1])) {
    return to_item(kind, value);
  }
  std::vector<AttrValue> items;
  for (nb::handle item : value) {
    items.push_back(to_item(kind, item));
  }
  return AttrValue::list(kind, std::move(items));
}

nb::object from_attr(const AttrValue& attr) {
  return nb::make_tuple(static_cast<int>(attr.kind()), attr.is_list(), from_value(attr));
}

}  // namespace graphmill::python
