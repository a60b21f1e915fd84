// Reads an operation's attributes.
#include "capi/graphs.h"
#include "capi/tensors.h"
#include "formats/graph/attr_proto.h"
#include "formats/tensor_proto.h"

namespace graphmill::capi {
namespace {

const AttrValue& attr_of(TF_Operation* oper, const char* name) {
  const Node& node = node_of(oper);
  const AttrValue* value = node.attrs.find(name_of(name));
  if (value == nullptr) {
    invalid(node.type, " '", node.name, "' has no attribute named '", name, "'.");
  }
  return *value;
}

// As many as there is room for.
std::span<const AttrValue> items_of(TF_Operation* oper, const char* name, int room) {
  const std::span<const AttrValue> items = attr_of(oper, name).items();
  return items.first(std::clamp<int64_t>(room, 0, std::ssize(items)));
}

template <class Result, class Convert>
void get_attr(TF_Operation* oper, const char* name, Result* result, TF_Status* status, Convert convert) noexcept {
  guarded(status, [&] { required(result, "the place for the value") = convert(attr_of(oper, name)); });
}

template <class Result, class Convert>
void get_list(TF_Operation* oper, const char* name, Result* results, int room, TF_Status* status,
              Convert convert) noexcept {
  guarded(status, [&] { fill_array(attr_of(oper, name).items(), results, room, convert); });
}

TF_DataType as_c_dtype(const AttrValue& value) { return static_cast<TF_DataType>(value.as_dtype()); }

tensorflow::TensorShapeProto as_shape_proto(const AttrValue& value) {
  tensorflow::TensorShapeProto proto;
  formats::shape_to_proto(value.as_shape(), proto);
  return proto;
}

TF_AttrType c_attr_type(AttrKind kind) {
  switch (kind) {
    case AttrKind::kInt: return TF_ATTR_INT;
    case AttrKind::kFloat: return TF_ATTR_FLOAT;
    case AttrKind::kBool: return TF_ATTR_BOOL;
    case AttrKind::kString: return TF_ATTR_STRING;
    case AttrKind::kType: return TF_ATTR_TYPE;
    case AttrKind::kShape: return TF_ATTR_SHAPE;
    case AttrKind::kTensor: return TF_ATTR_TENSOR;
    case AttrKind::kFunc: break;
  }
  return TF_ATTR_FUNC;
}

int64_t storage_needed(const AttrValue& value) {
  if (value.kind() != AttrKind::kString && value.kind() != AttrKind::kShape) {
    return -1;
  }
  if (!value.is_list()) {
    return value.kind() == AttrKind::kString ? std::ssize(value.as_string()) : value.as_shape().rank();
  }
  int64_t total = 0;
  for (const AttrValue& item : value.items()) {
    total += std::max<int64_t>(storage_needed(item), 0);
  }
  return total;
}

// Copies items to the front of `storage`, which then holds only what is left.
template <class Items, class Item>
Item* store(const Items& items, std::span<Item>& storage) {
  if (items.size() > storage.size()) {
    invalid("the storage is too small. TF_OperationGetAttrMetadata tells how much the attribute needs.");
  }
  std::ranges::copy(items, storage.begin());
  return std::exchange(storage, storage.subspan(items.size())).data();
}

}  // namespace

extern "C" {

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* attr_name, TF_Status* status) {
  return guarded(status, [&] {
    const AttrValue& value = attr_of(oper, attr_name);
    return TF_AttrMetadata{.is_list = value.is_list(),
                           .list_size = value.is_list() ? std::ssize(value.items()) : -1,
                           .type = c_attr_type(value.kind()),
                           .total_size = storage_needed(value)};
  });
}

void TF_OperationGetAttrString(TF_Operation* oper, const char* attr_name, void* value, size_t max_length,
                               TF_Status* status) {
  guarded(status, [&] {
    const std::string_view bytes = std::string_view(attr_of(oper, attr_name).as_string()).substr(0, max_length);
    std::ranges::copy(bytes, array_of(static_cast<char*>(value), std::ssize(bytes)).begin());
  });
}

void TF_OperationGetAttrStringList(TF_Operation* oper, const char* attr_name, void** values, size_t* lengths,
                                   int max_values, void* storage, size_t storage_size, TF_Status* status) {
  guarded(status, [&] {
    std::span<char> room = array_of(static_cast<char*>(storage), static_cast<int64_t>(storage_size));
    for (size_t i = 0; const AttrValue& item : items_of(oper, attr_name, max_values)) {
      array_of(values, max_values)[i] = store(item.as_string(), room);
      array_of(lengths, max_values)[i++] = item.as_string().size();
    }
  });
}

void TF_OperationGetAttrInt(TF_Operation* oper, const char* attr_name, int64_t* value, TF_Status* status) {
  get_attr(oper, attr_name, value, status, std::mem_fn(&AttrValue::as_int));
}

void TF_OperationGetAttrIntList(TF_Operation* oper, const char* attr_name, int64_t* values, int max_values,
                                TF_Status* status) {
  get_list(oper, attr_name, values, max_values, status, std::mem_fn(&AttrValue::as_int));
}

void TF_OperationGetAttrFloat(TF_Operation* oper, const char* attr_name, float* value, TF_Status* status) {
  get_attr(oper, attr_name, value, status, std::mem_fn(&AttrValue::as_float));
}

void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* attr_name, float* values, int max_values,
                                  TF_Status* status) {
  get_list(oper, attr_name, values, max_values, status, std::mem_fn(&AttrValue::as_float));
}

void TF_OperationGetAttrBool(TF_Operation* oper, const char* attr_name, unsigned char* value, TF_Status* status) {
  get_attr(oper, attr_name, value, status, std::mem_fn(&AttrValue::as_bool));
}

void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* attr_name, unsigned char* values, int max_values,
                                 TF_Status* status) {
  get_list(oper, attr_name, values, max_values, status, std::mem_fn(&AttrValue::as_bool));
}

void TF_OperationGetAttrType(TF_Operation* oper, const char* attr_name, TF_DataType* value, TF_Status* status) {
  get_attr(oper, attr_name, value, status, as_c_dtype);
}

void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* attr_name, TF_DataType* values, int max_values,
                                 TF_Status* status) {
  get_list(oper, attr_name, values, max_values, status, as_c_dtype);
}

void TF_OperationGetAttrShape(TF_Operation* oper, const char* attr_name, int64_t* value, int num_dims,
                              TF_Status* status) {
  guarded(status, [&] {
    const Shape& shape = attr_of(oper, attr_name).as_shape();
    if (shape.has_rank() && shape.rank() != num_dims) {
      invalid("the attribute '", attr_name, "' is the shape ", shape, ", whose rank is not ", num_dims, ".");
    }
    fill_array(shape.dims(), value, num_dims, std::identity());
  });
}

void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* attr_name, int64_t** dims, int* num_dims,
                                  int num_shapes, int64_t* storage, int storage_size, TF_Status* status) {
  guarded(status, [&] {
    std::span<int64_t> room = array_of(storage, storage_size);
    for (size_t i = 0; const AttrValue& item : items_of(oper, attr_name, num_shapes)) {
      array_of(dims, num_shapes)[i] = store(item.as_shape().dims(), room);
      array_of(num_dims, num_shapes)[i++] = item.as_shape().rank();
    }
  });
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* attr_name, TF_Buffer* value,
                                         TF_Status* status) {
  guarded(status, [&] { fill_buffer(value, as_shape_proto(attr_of(oper, attr_name))); });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* attr_name, TF_Buffer** values,
                                             int max_values, TF_Status* status) {
  get_list(oper, attr_name, values, max_values, status,
           [](const AttrValue& item) { return new_buffer(as_shape_proto(item)); });
}

void TF_OperationGetAttrTensor(TF_Operation* oper, const char* attr_name, TF_Tensor** value, TF_Status* status) {
  guarded(status, [&] {
    required(value, "the place for the value") = nullptr;
    hand_over({attr_of(oper, attr_name).as_tensor().clone()}, value);
  });
}

void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* attr_name, TF_Tensor** values, int max_values,
                                   TF_Status* status) {
  guarded(status, [&] {
    std::vector<Tensor> copies;
    for (const AttrValue& item : items_of(oper, attr_name, max_values)) {
      copies.push_back(item.as_tensor().clone());
    }
    hand_over(copies, values);
  });
}

void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* attr_name, TF_Buffer* output_attr_value,
                                   TF_Status* status) {
  guarded(status, [&] {
    tensorflow::AttrValue proto;
    formats::attr_to_proto(attr_of(oper, attr_name), proto);
    fill_buffer(output_attr_value, proto);
  });
}

}  // extern "C"

}  // namespace graphmill::capi
