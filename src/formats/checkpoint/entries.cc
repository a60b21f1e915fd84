#include "formats/checkpoint/entries.h"

#include <climits>

#include "formats/path.h"
#include "formats/tensor_proto.h"

namespace graphmill::formats {

void read_entry(const std::string& path, uint64_t offset, FunctionRef<void()> read) {
  try {
    read();
  } catch (const Error& error) {
    fail_in_file(path, offset, "The checkpoint cannot be read: ", error.message);
  }
}

void parse_entry(std::string_view bytes, google::protobuf::Message& message) {
  if (bytes.size() > INT_MAX || !message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    invalid("an entry is not a ", message.GetTypeName());
  }
}

void require_readable(const tensorflow::CheckpointVersion& version) {
  if (version.min_consumer() > kFormatVersion) {
    invalid("it needs version ", version.min_consumer(), " of its format, and graphmill knows ", kFormatVersion);
  }
}

StoredTensor stored_tensor(int dtype, const tensorflow::TensorShapeProto& shape, const SliceProtos& slices) {
  const Shape known = shape_from_proto(shape);
  if (!known.is_full()) {
    invalid("a tensor has the partial shape ", known);
  }
  StoredTensor tensor{dtype_from_proto(dtype), known.dims()};
  byte_count(tensor.dtype, tensor.dims);  // Refuses sizes that overflow.
  for (const tensorflow::TensorSliceProto& proto : slices) {
    TensorSlice& slice = tensor.slices.emplace_back();
    for (const auto& extent : proto.extent()) {
      slice.starts.push_back(extent.start());
      slice.lengths.push_back(extent.has_length() ? extent.length() : kWholeAxis);
    }
  }
  return tensor;
}

void slice_to_proto(const TensorSlice& slice, tensorflow::TensorSliceProto& proto) {
  for (size_t axis = 0; axis < slice.starts.size(); ++axis) {
    auto& extent = *proto.add_extent();
    if (slice.lengths[axis] != kWholeAxis) {
      extent.set_start(slice.starts[axis]);
      extent.set_length(slice.lengths[axis]);
    }
  }
}

SliceSpec part_of(const SavedValue& value) {
  return value.part.value_or(SliceSpec{value.value.dims(), TensorSlice::whole(value.value.rank())});
}

StoredTensors tensors_of(std::span<const SavedValue> values) {
  StoredTensors tensors;
  for (const SavedValue& saved : values) {
    const DType dtype = saved.value.dtype();
    const SliceSpec part = part_of(saved);
    if (saved.key.empty() || saved.key[0] == '\0') {
      invalid("a tensor's key in a checkpoint cannot be empty or start with a NUL byte.");
    }
    if (is_boxed(dtype) && dtype != DType::kString) {
      fail(ErrorCode::kUnimplemented, "'", saved.key, "' is a ", dtype, ", which graphmill cannot save.");
    }
    if (part.dims() != saved.value.dims()) {
      invalid("'", saved.key, "' has shape ", saved.value.dims(), ", but its slice has shape ", part.dims(), ".");
    }
    StoredTensor& tensor = tensors.try_emplace(saved.key, StoredTensor{dtype, part.whole_dims}).first->second;
    const auto clashes = [&](const TensorSlice& other) {
      return do_overlap(other.within(tensor.dims), part.slice.within(tensor.dims));
    };
    if (tensor.dtype != dtype || tensor.dims != part.whole_dims || std::ranges::any_of(tensor.slices, clashes)) {
      invalid("two tensors have the key '", saved.key, "', but are not separate slices of one tensor.");
    }
    tensor.slices.push_back(part.slice);
  }
  return tensors;
}

}  // namespace graphmill::formats
