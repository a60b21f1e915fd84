// What the readers and writers of both versions share. It needs protobuf, so only they include it.
#pragma once

#include "base/function_ref.h"
#include "formats/checkpoint/reader.h"
#include "formats/checkpoint/writer.h"
#include "graphmill/checkpoint.pb.h"

namespace graphmill::formats {

// Of both formats, in their headers.
inline constexpr int kFormatVersion = 1;

using SliceProtos = google::protobuf::RepeatedPtrField<tensorflow::TensorSliceProto>;

// Turns any complaint of `read` about an entry into DataLoss at that place.
void read_entry(const std::string& path, uint64_t offset, FunctionRef<void()> read);
void parse_entry(std::string_view bytes, google::protobuf::Message& message);
void require_readable(const tensorflow::CheckpointVersion& version);
StoredTensor stored_tensor(int dtype, const tensorflow::TensorShapeProto& shape, const SliceProtos& slices);

void slice_to_proto(const TensorSlice& slice, tensorflow::TensorSliceProto& proto);
// The slice that a value fills, which may be the whole.
SliceSpec part_of(const SavedValue& value);
// What a checkpoint of these values lists. Raises InvalidArgument if they cannot be saved together.
StoredTensors tensors_of(std::span<const SavedValue> values);

}  // namespace graphmill::formats
