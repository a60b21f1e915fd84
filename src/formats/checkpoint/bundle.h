// A V2 checkpoint: data files that hold tensors' bytes one after another, and a table that says where each lies.
#pragma once

#include "formats/checkpoint/entries.h"

namespace graphmill::formats {

struct BundleIndex {
  int shard_count = 0;
  std::map<std::string, tensorflow::BundleEntryProto> entries;
};

// Raises DataLoss unless every entry makes sense. `list` gets each tensor, and may refuse it too.
BundleIndex read_bundle_index(const std::string& prefix,
                              FunctionRef<void(const std::string&, const StoredTensor&)> list);

// Strings are stored as all their lengths, a checksum of those, and all their bytes.
struct EncodedStrings {
  std::string bytes;
  uint32_t checksum;  // For the index. It takes the lengths as fixed-size numbers, so it is not that of `bytes`.
};

EncodedStrings encode_strings(const Tensor& strings);
// Gives no tensor if the bytes are not such strings with that masked checksum.
Tensor decode_strings(std::string_view bytes, const Dims& dims, uint32_t masked_checksum);

}  // namespace graphmill::formats
