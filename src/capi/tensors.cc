#include "capi/tensors.h"

#include <google/protobuf/io/coded_stream.h>

#include <cstring>

#include "formats/message_file.h"
#include "formats/tensor_proto.h"

namespace graphmill::capi {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

constexpr uintptr_t kAlignment = 64;

bool is_aligned(const void* data) { return reinterpret_cast<uintptr_t>(data) % kAlignment == 0; }

std::shared_ptr<void> allocate(size_t bytes) {
  auto buffer = std::make_shared<Buffer>(std::max<size_t>(bytes, 1));
  return {buffer, buffer->data()};
}

Dims full_dims(const int64_t* dims, int rank) {
  const std::span<const int64_t> extents = array_of(dims, rank);
  const Shape shape(Dims(extents.begin(), extents.end()));
  if (!shape.is_full()) {
    invalid("a tensor's extents cannot be negative, but they are ", shape.dims(), ".");
  }
  element_count(shape.dims());  // Refuses a size that overflows.
  return shape.dims();
}

size_t bytes_needed(TF_DataType type, const Dims& dims) {
  const DType dtype = formats::dtype_from_proto(type);
  return is_boxed(dtype) ? 0 : byte_count(dtype, dims);
}

TF_Tensor* new_tensor(TF_Tensor tensor) {
  return tensor.byte_size < bytes_needed(tensor.dtype, tensor.dims) ? nullptr : new TF_Tensor(std::move(tensor));
}

size_t encode_string(std::string_view bytes, char* destination) {
  uint8_t* after_length =
      CodedOutputStream::WriteVarint64ToArray(bytes.size(), reinterpret_cast<uint8_t*>(destination));
  std::ranges::copy(bytes, reinterpret_cast<char*>(after_length));
  return TF_StringEncodedSize(bytes.size());
}

std::string_view decode_string(std::string_view encoded) {
  CodedInputStream stream(reinterpret_cast<const uint8_t*>(encoded.data()),
                          static_cast<int>(std::min(encoded.size(), formats::kMostMessageBytes)));
  uint64_t length = 0;
  if (!stream.ReadVarint64(&length) || length > encoded.size() - stream.CurrentPosition()) {
    invalid("an encoded string runs past the end of its ", encoded.size(), " bytes.");
  }
  return encoded.substr(stream.CurrentPosition(), length);
}

Tensor decode_strings(const TF_Tensor& tensor) {
  const std::string_view bytes = bytes_of(tensor.data.get(), tensor.byte_size);
  const auto count = static_cast<size_t>(element_count(tensor.dims));
  if (count > bytes.size() / sizeof(uint64_t)) {
    invalid("a tensor of ", count, " strings starts with 8 bytes for each, but this one has only ", bytes.size(), ".");
  }
  const std::string_view elements = bytes.substr(count * sizeof(uint64_t));
  Tensor strings(DType::kString, tensor.dims);
  for (size_t i = 0; i < count; ++i) {
    uint64_t offset = 0;
    std::memcpy(&offset, &bytes[i * sizeof(offset)], sizeof(offset));
    if (offset >= elements.size()) {
      invalid("string ", i, " of a tensor starts at ", offset, ", but the strings take ", elements.size(), " bytes.");
    }
    strings.set_string(static_cast<int64_t>(i), std::string(decode_string(elements.substr(offset))));
  }
  return strings;
}

TF_Tensor encode_strings(const Tensor& strings) {
  size_t byte_size = 0;
  for (int64_t i = 0; i < strings.size(); ++i) {
    byte_size += sizeof(uint64_t) + TF_StringEncodedSize(strings.string_at(i).size());
  }
  TF_Tensor tensor{TF_STRING, strings.dims(), allocate(byte_size), byte_size};
  auto* offsets = static_cast<uint64_t*>(tensor.data.get());
  char* elements = reinterpret_cast<char*>(offsets + strings.size());
  uint64_t offset = 0;
  for (int64_t i = 0; i < strings.size(); ++i) {
    offsets[i] = offset;
    offset += encode_string(strings.string_at(i), elements + offset);
  }
  return tensor;
}

void require_plain_bytes(DType dtype) {
  if (is_boxed(dtype)) {
    fail(ErrorCode::kUnimplemented, "a ", dtype, " tensor cannot pass through the C API.");
  }
}

TF_Tensor c_tensor_of(const Tensor& tensor) {
  if (!tensor) {
    invalid("a fetched tensor has no value: it is on the side of a branch that was not taken.");
  }
  if (tensor.dtype() == DType::kString) {
    return encode_strings(tensor);
  }
  require_plain_bytes(tensor.dtype());
  std::shared_ptr<void> data(std::make_shared<Tensor>(tensor), tensor.data());
  return {static_cast<TF_DataType>(tensor.dtype()), tensor.dims(), std::move(data), tensor.byte_size()};
}

}  // namespace

Tensor tensor_of(const TF_Tensor* tensor) {
  const DType dtype = formats::dtype_from_proto(required(tensor, "a tensor").dtype);
  if (dtype == DType::kString) {
    return decode_strings(*tensor);
  }
  require_plain_bytes(dtype);
  return Tensor::borrowing(dtype, tensor->dims, tensor->data.get(), tensor->data);
}

void hand_over(const std::vector<Tensor>& tensors, TF_Tensor** results) {
  std::vector<std::unique_ptr<TF_Tensor>> converted;
  converted.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    converted.push_back(std::make_unique<TF_Tensor>(c_tensor_of(tensor)));
  }
  for (size_t i = 0; TF_Tensor * &result : array_of(results, std::ssize(tensors))) {
    result = converted[i++].release();
  }
}

Shape shape_from_array(const int64_t* dims, int rank) {
  if (rank < 0) {
    return Shape::unknown();
  }
  const std::span<const int64_t> extents = array_of(dims, rank);
  return Dims(extents.begin(), extents.end());
}

extern "C" {

size_t TF_DataTypeSize(TF_DataType dt) {
  return guarded(nullptr, [&] { return bytes_needed(dt, {}); });
}

TF_Tensor* TF_NewTensor(TF_DataType dtype, const int64_t* dims, int num_dims, void* data, size_t len,
                        void (*deallocator)(void* data, size_t len, void* arg), void* deallocator_arg) {
  return guarded(nullptr, [&] {
    const std::shared_ptr<void> callers(data, [=](void* memory) {
      if (deallocator != nullptr) {
        deallocator(memory, len, deallocator_arg);
      }
    });
    const std::string_view bytes = bytes_of(data, len);
    TF_Tensor tensor{dtype, full_dims(dims, num_dims), callers, len, /*is_callers_memory=*/true};
    // TensorFlow copies these, and programs have come to rely on it by handing over memory that does not last.
    if (TF_DataTypeSize(dtype) > 0 && !is_aligned(data)) {
      tensor.data = allocate(len);
      tensor.is_callers_memory = false;
      std::ranges::copy(bytes, static_cast<char*>(tensor.data.get()));
    }
    return new_tensor(std::move(tensor));
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType dtype, const int64_t* dims, int num_dims, size_t len) {
  return guarded(nullptr, [&] { return new_tensor({dtype, full_dims(dims, num_dims), allocate(len), len}); });
}

TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor) {
  return tensor != nullptr && tensor->data.use_count() == 1 && !tensor->is_callers_memory ? tensor : nullptr;
}

void TF_DeleteTensor(TF_Tensor* tensor) { delete tensor; }
TF_DataType TF_TensorType(const TF_Tensor* tensor) { return or_empty(tensor).dtype; }
int TF_NumDims(const TF_Tensor* tensor) { return static_cast<int>(or_empty(tensor).dims.size()); }
int64_t TF_TensorElementCount(const TF_Tensor* tensor) { return tensor == nullptr ? 0 : element_count(tensor->dims); }
size_t TF_TensorByteSize(const TF_Tensor* tensor) { return or_empty(tensor).byte_size; }
void* TF_TensorData(const TF_Tensor* tensor) { return or_empty(tensor).data.get(); }
bool TF_TensorIsAligned(const TF_Tensor* tensor) { return tensor != nullptr && is_aligned(tensor->data.get()); }

int64_t TF_Dim(const TF_Tensor* tensor, int dim_index) {
  return guarded_or_minus_one(nullptr, [&] { return or_empty(tensor).dims.at(dim_index); });
}

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to, const int64_t* new_dims,
                          int num_new_dims, TF_Status* status) {
  guarded(status, [&] {
    TF_Tensor view = required(from, "the tensor to cast");
    view.dtype = type;
    view.dims = full_dims(new_dims, num_new_dims);
    if (TF_DataTypeSize(from->dtype) == 0 || TF_DataTypeSize(type) == 0 ||
        bytes_needed(from->dtype, from->dims) != bytes_needed(type, view.dims)) {
      invalid("a bitcast needs numbers of the same total size, unlike ", formats::dtype_from_proto(from->dtype),
              from->dims, " and ", formats::dtype_from_proto(type), view.dims, ".");
    }
    required(to, "the tensor to fill") = std::move(view);
  });
}

size_t TF_StringEncodedSize(size_t len) { return CodedOutputStream::VarintSize64(len) + len; }

size_t TF_StringEncode(const char* src, size_t src_len, char* dst, size_t dst_len, TF_Status* status) {
  return guarded(status, [&] {
    const std::string_view bytes = bytes_of(src, src_len);
    if (dst_len < TF_StringEncodedSize(src_len)) {
      invalid("a string of ", src_len, " bytes takes ", TF_StringEncodedSize(src_len), " when it is encoded, but ",
              "there is room for ", dst_len, ".");
    }
    return encode_string(bytes, &required(dst, "the destination"));
  });
}

size_t TF_StringDecode(const char* src, size_t src_len, const char** dst, size_t* dst_len, TF_Status* status) {
  return guarded(status, [&] {
    const std::string_view bytes = decode_string(bytes_of(src, src_len));
    required(dst, "the place for the string") = bytes.data();
    required(dst_len, "the place for the length") = bytes.size();
    return static_cast<size_t>(bytes.data() - src) + bytes.size();
  });
}

}  // extern "C"

}  // namespace graphmill::capi
