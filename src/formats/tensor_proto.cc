#include "formats/tensor_proto.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "base/error.h"
#include "graphmill/tensor.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::TensorProto;

constexpr int64_t kFewestToCompact = 256;

template <class Item>
using Field = google::protobuf::RepeatedField<Item>;

// Calls `visit(Part(), getter, mutable getter)` for the field that lists a dtype's elements. An element is one Part,
// or two if it is complex.
template <class Visit>
void with_field(DType dtype, Visit visit) {
  using P = TensorProto;
  // The type of the second getter picks the first from its overloads.
  auto use = [&]<class Item>(auto part, const Field<std::type_identity_t<Item>>& (P::*read)() const,
                             Field<Item>* (P::*write)()) { visit(part, read, write); };
  switch (storage_dtype(dtype)) {
    case DType::kFloat32: return use(float{}, &P::float_val, &P::mutable_float_val);
    case DType::kFloat64: return use(double{}, &P::double_val, &P::mutable_double_val);
    case DType::kComplex64: return use(float{}, &P::scomplex_val, &P::mutable_scomplex_val);
    case DType::kComplex128: return use(double{}, &P::dcomplex_val, &P::mutable_dcomplex_val);
    case DType::kFloat16:
    case DType::kBFloat16: return use(uint16_t{}, &P::half_val, &P::mutable_half_val);
    case DType::kBool: return use(bool{}, &P::bool_val, &P::mutable_bool_val);
    case DType::kInt8: return use(int8_t{}, &P::int_val, &P::mutable_int_val);
    case DType::kInt16: return use(int16_t{}, &P::int_val, &P::mutable_int_val);
    case DType::kInt32: return use(int32_t{}, &P::int_val, &P::mutable_int_val);
    case DType::kUInt8: return use(uint8_t{}, &P::int_val, &P::mutable_int_val);
    case DType::kUInt16: return use(uint16_t{}, &P::int_val, &P::mutable_int_val);
    case DType::kInt64: return use(int64_t{}, &P::int64_val, &P::mutable_int64_val);
    case DType::kUInt32: return use(uint32_t{}, &P::uint32_val, &P::mutable_uint32_val);
    case DType::kUInt64: return use(uint64_t{}, &P::uint64_val, &P::mutable_uint64_val);
    default: invalid("a TensorProto cannot hold values of dtype ", dtype, ".");
  }
}

int parts_per_element(DType dtype) { return is_complex(dtype) ? 2 : 1; }

Dims full_dims(const TensorProto& proto) {
  Shape shape = shape_from_proto(proto.tensor_shape());
  if (!shape.is_full()) {
    invalid("a TensorProto needs a full shape, but this one has ", shape, ".");
  }
  return shape.dims();
}

void require_room(int64_t values, const Dims& dims) {
  if (values > element_count(dims)) {
    invalid("the TensorProto has ", values, " values, but its shape ", dims, " holds only ", element_count(dims), ".");
  }
}

// Doubles the part that is filled, so that it takes few copies.
void repeat_last(const Tensor& tensor, int64_t listed) {
  int64_t first = listed - 1;
  for (int64_t end = listed; end < tensor.size();) {
    int64_t count = std::min(end - first, tensor.size() - end);
    tensor.copy_from(end, tensor, first, count);
    end += count;
  }
}

// All the lengths as varints, and then all the bytes.
Tensor strings_from_content(const std::string& content, const Dims& dims) {
  auto refuse = [&dims] { invalid("the TensorProto's content does not hold strings of shape ", dims, "."); };
  if (element_count(dims) > std::ssize(content)) {
    refuse();
  }
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(content.data()),
                                               static_cast<int>(content.size()));
  std::vector<uint32_t> lengths(element_count(dims));
  for (uint32_t& length : lengths) {
    if (!input.ReadVarint32(&length) || length > content.size()) {
      refuse();
    }
  }
  std::vector<std::string> strings(lengths.size());
  for (size_t i = 0; i < lengths.size(); ++i) {
    if (!input.ReadString(&strings[i], static_cast<int>(lengths[i]))) {
      refuse();
    }
  }
  return Tensor::of_strings(dims, strings);
}

Tensor strings_from_field(const TensorProto& proto, const Dims& dims) {
  require_room(proto.string_val_size(), dims);
  Tensor tensor(DType::kString, dims);
  for (int i = 0; i < proto.string_val_size(); ++i) {
    tensor.set_string(i, proto.string_val(i));
  }
  if (proto.string_val_size() > 0) {
    repeat_last(tensor, proto.string_val_size());
  }
  return tensor;
}

Tensor numbers_from_content(const std::string& content, DType dtype, const Dims& dims) {
  if (is_boxed(dtype) || content.size() != byte_count(dtype, dims)) {
    invalid("the TensorProto has ", content.size(), " bytes of content, which is not a tensor of ", dtype, dims, ".");
  }
  Tensor tensor(dtype, dims);
  std::memcpy(tensor.data(), content.data(), content.size());
  if (dtype == DType::kBool) {
    for (uint8_t& byte : tensor.elements<uint8_t>()) {
      byte = byte == 0 ? 0 : 1;
    }
  }
  return tensor;
}

Tensor numbers_from_field(const TensorProto& proto, DType dtype, const Dims& dims) {
  Tensor tensor;
  with_field(dtype, [&]<class Part>(Part, auto read, auto /*write*/) {
    const auto& items = (proto.*read)();
    int listed = items.size() / parts_per_element(dtype);
    require_room(listed, dims);
    tensor = listed == 0 ? Tensor::zeros(dtype, dims) : Tensor(dtype, dims);
    std::transform(items.begin(), items.begin() + listed * parts_per_element(dtype), static_cast<Part*>(tensor.data()),
                   [](auto item) { return static_cast<Part>(item); });
    if (listed > 0) {
      repeat_last(tensor, listed);
    }
  });
  return tensor;
}

bool is_uniform(const Tensor& tensor) {
  const auto* bytes = static_cast<const std::byte*>(tensor.data());
  size_t step = dtype_size(tensor.dtype());
  return std::memcmp(bytes, bytes + step, tensor.byte_size() - step) == 0;
}

bool is_usually_content(const Tensor& tensor) {
  DType dtype = tensor.dtype();
  bool is_always_listed = is_complex(dtype) || dtype == DType::kBool || dtype == DType::kFloat16 ||
                          dtype == DType::kBFloat16 || dtype == DType::kUInt16;
  return tensor.size() > 1 && !is_always_listed;
}

void list_values(const Tensor& tensor, int64_t count, TensorProto& proto) {
  if (tensor.dtype() == DType::kString) {
    for (int64_t i = 0; i < count; ++i) {
      proto.add_string_val(std::string(tensor.string_at(i)));
    }
    return;
  }
  with_field(tensor.dtype(), [&]<class Part>(Part, auto /*read*/, auto write) {
    const auto* parts = static_cast<const Part*>(tensor.data());
    (proto.*write)()->Add(parts, parts + count * parts_per_element(tensor.dtype()));
  });
}

}  // namespace

DType dtype_from_proto(int data_type) {
  int base = data_type > kReferenceDTypeOffset ? data_type - kReferenceDTypeOffset : data_type;
  if (base <= 0 || base > static_cast<int>(DType::kUInt64)) {
    invalid(data_type, " is not the number of a dtype.");
  }
  return static_cast<DType>(base);
}

Shape shape_from_proto(const tensorflow::TensorShapeProto& proto) {
  if (proto.unknown_rank()) {
    return Shape::unknown();
  }
  if (proto.dim_size() > kMostDimensions) {
    invalid("a shape has ", proto.dim_size(), " dimensions; the limit is ", kMostDimensions, ".");
  }
  Dims dims;
  for (const auto& dim : proto.dim()) {
    if (dim.size() < kUnknown) {
      invalid("a shape has the extent ", dim.size(), ".");
    }
    dims.push_back(dim.size());
  }
  return dims;
}

void shape_to_proto(const Shape& shape, tensorflow::TensorShapeProto& proto) {
  proto.set_unknown_rank(!shape.has_rank());
  for (int64_t extent : shape.dims()) {
    proto.add_dim()->set_size(extent);
  }
}

int64_t claimed_bytes(const TensorProto& proto) {
  DType dtype = dtype_from_proto(proto.dtype());
  Dims dims = full_dims(proto);
  auto bytes = static_cast<double>(dtype_size(dtype));
  for (int64_t extent : dims) {
    bytes *= static_cast<double>(extent);
  }
  if (bytes > kMostFilledBytes) {
    invalid("the TensorProto claims to be ", dtype, dims, ", which is more than the limit of ", kMostFilledBytes,
            " bytes.");
  }
  return bytes > 0 ? static_cast<int64_t>(bytes) : 0;
}

Tensor tensor_from_proto(const TensorProto& proto) {
  claimed_bytes(proto);
  DType dtype = dtype_from_proto(proto.dtype());
  Dims dims = full_dims(proto);
  const std::string& content = proto.tensor_content();
  if (dtype == DType::kString) {
    return content.empty() ? strings_from_field(proto, dims) : strings_from_content(content, dims);
  }
  return content.empty() ? numbers_from_field(proto, dtype, dims) : numbers_from_content(content, dtype, dims);
}

void tensor_to_proto(const Tensor& tensor, TensorProto& proto, TensorEncoding encoding) {
  proto.set_dtype(static_cast<tensorflow::DataType>(tensor.dtype()));
  shape_to_proto(tensor.dims(), *proto.mutable_tensor_shape());
  if (encoding == TensorEncoding::kCompact && tensor.size() >= kFewestToCompact && is_uniform(tensor)) {
    return list_values(tensor, 1, proto);
  }
  if (tensor.byte_size() > std::numeric_limits<int>::max()) {
    invalid("a tensor of ", tensor.dtype(), tensor.dims(), " does not fit in a protocol buffer, which holds 2 GiB.");
  }
  bool as_content =
      encoding == TensorEncoding::kContent || (encoding != TensorEncoding::kFields && is_usually_content(tensor));
  if (as_content && !is_boxed(tensor.dtype())) {
    proto.mutable_tensor_content()->assign(static_cast<const char*>(tensor.data()), tensor.byte_size());
  } else {
    list_values(tensor, tensor.size(), proto);
  }
}

Tensor parse_tensor(std::string_view bytes) {
  TensorProto proto;
  if (bytes.size() > std::numeric_limits<int>::max() ||
      !proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    invalid("these ", bytes.size(), " bytes are not a TensorProto.");
  }
  return tensor_from_proto(proto);
}

std::string serialize_tensor(const Tensor& tensor, TensorEncoding encoding) {
  TensorProto proto;
  tensor_to_proto(tensor, proto, encoding);
  return proto.SerializeAsString();
}

}  // namespace graphmill::formats
