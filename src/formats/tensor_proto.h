// Dtypes, shapes and tensors from and to their protocol buffers. What is malformed raises InvalidArgument.
#pragma once

#include <string>
#include <string_view>

#include "base/tensor.h"

namespace tensorflow {
class TensorProto;
class TensorShapeProto;
}  // namespace tensorflow

namespace graphmill::formats {

// A DataType numbers each reference dtype this far above its base.
inline constexpr int kReferenceDTypeOffset = 100;
inline constexpr int kMostDimensions = 254;
// A few listed values may stand for a whole tensor, whose size is then only a claim.
inline constexpr int64_t kMostFilledBytes = int64_t{4} << 30;

DType dtype_from_proto(int data_type);  // A reference dtype gives its base.

Shape shape_from_proto(const tensorflow::TensorShapeProto& proto);
void shape_to_proto(const Shape& shape, tensorflow::TensorShapeProto& proto);

// The bytes that the tensor would take, found without allocating them. Refuses more than kMostFilledBytes.
int64_t claimed_bytes(const tensorflow::TensorProto& proto);
// If fewer values are listed than the shape holds, the last stands for the rest, and none for zeros.
Tensor tensor_from_proto(const tensorflow::TensorProto& proto);

enum class TensorEncoding {
  kUsual,    // As tf.make_tensor_proto chooses, which is where programs look for the values.
  kCompact,  // The same, but one value for a large tensor whose elements are all equal.
  kFields,   // In the dtype's repeated field, such as float_val.
  kContent,  // In tensor_content, as tf.serialize_tensor does. Strings still go in their field.
};
void tensor_to_proto(const Tensor& tensor, tensorflow::TensorProto& proto,
                     TensorEncoding encoding = TensorEncoding::kUsual);

// The same on the bytes of a TensorProto, for files that need no protobuf header.
Tensor parse_tensor(std::string_view bytes);
std::string serialize_tensor(const Tensor& tensor, TensorEncoding encoding = TensorEncoding::kContent);

}  // namespace graphmill::formats
