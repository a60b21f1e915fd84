#include "formats/checkpoint/bundle.h"
#include "formats/checkpoint/checked_io.h"
#include "formats/checkpoint/files.h"
#include "formats/checkpoint/staging.h"
#include "formats/checkpoint/table.h"
#include "formats/crc32c.h"
#include "formats/file_system.h"
#include "formats/path.h"
#include "formats/tensor_proto.h"

namespace graphmill::formats {
namespace {

using tensorflow::BundleEntryProto;

void write_index(const std::string& prefix, const BundleIndex& index) {
  tensorflow::BundleHeaderProto header;
  header.set_num_shards(index.shard_count);
  header.mutable_version()->set_producer(kFormatVersion);
  TableEntries entries = {{"", header.SerializeAsString()}};
  for (const auto& [key, entry] : index.entries) {
    entries.emplace(key, entry.SerializeAsString());
  }
  write_table(index_path(prefix), entries);
}

void describe(BundleEntryProto& entry, DType dtype, const Dims& dims) {
  entry.set_dtype(static_cast<tensorflow::DataType>(dtype));
  entry.clear_shape();
  shape_to_proto(dims, *entry.mutable_shape());
}

// Returns the entry that is to say where the value's bytes lie.
BundleEntryProto& add_entries(BundleIndex& index, const SavedValue& saved) {
  const SliceSpec part = part_of(saved);
  BundleEntryProto& whole = index.entries[saved.key];
  describe(whole, saved.value.dtype(), part.whole_dims);
  if (part.dims() == part.whole_dims) {
    return whole;
  }
  slice_to_proto(part.slice, *whole.add_slices());
  BundleEntryProto& entry = index.entries[slice_key(saved.key, part.slice)];
  describe(entry, saved.value.dtype(), saved.value.dims());
  return entry;
}

void merge_entry(BundleIndex& merged, const std::string& key, const BundleEntryProto& entry) {
  const auto [place, is_new] = merged.entries.try_emplace(key, entry);
  if (is_new) {
    return;
  }
  BundleEntryProto& known = place->second;
  if (known.slices().empty() || entry.slices().empty() || known.dtype() != entry.dtype() ||
      shape_from_proto(known.shape()) != shape_from_proto(entry.shape())) {
    invalid("two of the checkpoints hold '", key, "', but not as separate slices of one tensor.");
  }
  known.mutable_slices()->MergeFrom(entry.slices());
}

}  // namespace

void write_bundle(const std::string& prefix, std::span<const SavedValue> values) {
  tensors_of(values);
  BundleIndex index{.shard_count = 1};
  std::vector<BundleEntryProto*> entries;
  std::vector<std::string_view> runs;
  std::map<size_t, EncodedStrings> strings;
  int64_t offset = 0;
  for (const SavedValue& saved : values) {
    std::string_view bytes(static_cast<const char*>(saved.value.data()), saved.value.byte_size());
    if (saved.value.dtype() == DType::kString) {
      bytes = strings.emplace(runs.size(), encode_strings(saved.value)).first->second.bytes;
    }
    runs.push_back(bytes);
    entries.push_back(&add_entries(index, saved));
    entries.back()->set_offset(offset);
    entries.back()->set_size(std::ssize(bytes));
    offset += std::ssize(bytes);
  }
  make_folder_for(prefix);
  const StagingFolder staging{std::string(directory_of(prefix))};
  const std::string staged = staging.staged_path(prefix);
  const std::vector<uint32_t> checksums = write_runs(data_path(staged, 0, 1), runs);
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i]->set_crc32c(mask_crc(strings.contains(i) ? strings.at(i).checksum : checksums[i]));
  }
  write_index(staged, index);
  staging.publish(name_of(prefix));
}

void merge_bundles(std::span<const std::string> prefixes, const std::string& merged_prefix) {
  BundleIndex merged;
  std::vector<std::string> shards;
  for (const std::string& prefix : prefixes) {
    BundleIndex index = read_bundle_index(prefix, [](const std::string& /*key*/, const StoredTensor& /*tensor*/) {});
    for (auto& [key, entry] : index.entries) {
      entry.set_shard_id(entry.slices().empty() ? entry.shard_id() + merged.shard_count : 0);
      merge_entry(merged, key, entry);
    }
    for (int shard = 0; shard < index.shard_count; ++shard, ++merged.shard_count) {
      file_status(shards.emplace_back(data_path(prefix, shard, index.shard_count)));  // It must be there.
    }
  }
  make_directories(std::string(directory_of(merged_prefix)));
  const StagingFolder staging{std::string(directory_of(merged_prefix))};
  const std::string staged = staging.staged_path(merged_prefix);
  write_index(staged, merged);
  for (int shard = 0; shard < merged.shard_count; ++shard) {
    link_or_copy(shards[shard], data_path(staged, shard, merged.shard_count));
  }
  staging.publish(name_of(merged_prefix));
  for (const std::string& prefix : prefixes) {
    for (const std::string& path :
         is_same_prefix(prefix, merged_prefix) ? std::vector<std::string>() : bundle_files(prefix)) {
      remove_file(path);
    }
  }
}

}  // namespace graphmill::formats
