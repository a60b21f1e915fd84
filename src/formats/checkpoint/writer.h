// Writes checkpoints. Their files appear under their names only once they are whole.
#pragma once

#include <span>
#include <string>

#include "formats/checkpoint/slice.h"

namespace graphmill::formats {

struct SavedValue {
  std::string key;
  Tensor value;
  std::optional<SliceSpec> part;  // If the value is a slice of a larger tensor.
};

void write_bundle(const std::string& prefix, std::span<const SavedValue> values);
// Makes one bundle whose shards are the data files of the others, which are gone afterwards.
void merge_bundles(std::span<const std::string> prefixes, const std::string& merged_prefix);

void write_v1(const std::string& path, std::span<const SavedValue> values);

}  // namespace graphmill::formats
