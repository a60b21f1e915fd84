#include <algorithm>
#include <mutex>

#include "formats/checkpoint/bundle.h"
#include "formats/checkpoint/checked_io.h"
#include "formats/checkpoint/files.h"
#include "formats/checkpoint/table.h"
#include "formats/crc32c.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

using tensorflow::BundleEntryProto;

int shard_count_of(std::string_view header_bytes) {
  tensorflow::BundleHeaderProto header;
  parse_entry(header_bytes, header);
  require_readable(header.version());
  if (header.endianness() != tensorflow::BundleHeaderProto::LITTLE) {
    invalid("it was written on a big-endian machine");
  }
  return header.num_shards();
}

void check_place(const BundleEntryProto& entry, const StoredTensor& tensor, int shard_count) {
  if (entry.shard_id() < 0 || entry.shard_id() >= shard_count) {
    invalid("a tensor lies in shard ", entry.shard_id(), " of ", shard_count);
  }
  const bool has_its_size =
      is_boxed(tensor.dtype) ? entry.size() >= 0 : std::cmp_equal(entry.size(), byte_count(tensor.dtype, tensor.dims));
  if (!has_its_size || entry.offset() < 0) {
    invalid("a tensor of ", tensor.dtype, tensor.dims, " claims ", entry.size(), " bytes at offset ", entry.offset());
  }
}

class BundleReader final : public CheckpointReader {
 public:
  explicit BundleReader(const std::string& prefix)
      : CheckpointReader(prefix),
        index_(read_bundle_index(prefix, [this](const auto& key, const auto& tensor) { list(key, tensor); })) {}

 private:
  // Opened when first needed, so that an index can be listed without its data.
  const InputFile& shard(int number) const {
    const std::lock_guard lock(mutex_);
    return shards_.try_emplace(number, data_path(prefix(), number, index_.shard_count)).first->second;
  }

  const BundleEntryProto& entry_of(const Piece& piece) const {
    const BundleEntryProto& whole = index_.entries.at(piece.key());
    if (whole.slices().empty()) {
      return whole;
    }
    if (const auto entry = index_.entries.find(slice_key(piece.key(), piece.slice())); entry != index_.entries.end()) {
      const StoredTensor stored = stored_tensor(entry->second.dtype(), entry->second.shape(), entry->second.slices());
      if (stored.dtype == piece.dtype() && stored.dims == piece.stated_slice().lengths && stored.slices.empty()) {
        return entry->second;
      }
    }
    fail_in_file(index_path(prefix()), 0, "The checkpoint is damaged: it lacks a slice of '", piece.key(), "'");
  }

  void require_in_file(const Piece& piece, const BundleEntryProto& entry) const {
    const InputFile& file = shard(entry.shard_id());
    const auto size = static_cast<int64_t>(file.size());
    if (entry.size() > size - entry.offset()) {
      fail_in_file(file.path(), entry.offset(), "The checkpoint is truncated: '", piece.key(), "' takes ", entry.size(),
                   " bytes, but the file has only ", size, " in all");
    }
  }

  [[noreturn]] void fail_checksum(const Piece& piece, const BundleEntryProto& entry) const {
    fail_in_file(shard(entry.shard_id()).path(), entry.offset(), "Checksum does not match: the bytes of '", piece.key(),
                 "' are damaged, or the data file and the index come from different saves");
  }

  Tensor read_strings(const Piece& piece, const BundleEntryProto& entry) const {
    const std::string bytes = shard(entry.shard_id()).read_exactly(entry.offset(), entry.size());
    Tensor strings = decode_strings(bytes, piece.stated_slice().lengths, entry.crc32c());
    if (!strings) {
      fail_checksum(piece, entry);
    }
    return strings;
  }

  std::vector<Tensor> read_pieces(std::span<const Piece> pieces) const override {
    std::vector<const BundleEntryProto*> entries;
    for (const Piece& piece : pieces) {
      require_in_file(piece, *entries.emplace_back(&entry_of(piece)));
    }
    std::vector<Tensor> values;
    std::vector<ReadRun> runs(pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (pieces[i].dtype() == DType::kString) {
        values.push_back(read_strings(pieces[i], *entries[i]));
        continue;
      }
      const Tensor& value = values.emplace_back(pieces[i].dtype(), pieces[i].stated_slice().lengths);
      runs[i] = {&shard(entries[i]->shard_id()), static_cast<uint64_t>(entries[i]->offset()),
                 std::span(static_cast<char*>(value.data()), value.byte_size())};
    }
    const std::vector<uint32_t> checksums = read_runs(runs);
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (runs[i].file != nullptr && mask_crc(checksums[i]) != entries[i]->crc32c()) {
        fail_checksum(pieces[i], *entries[i]);
      }
      if (values[i].dtype() == DType::kBool) {
        std::ranges::replace_if(runs[i].into, std::identity(), 1);  // Kernels count on 0 or 1.
      }
    }
    return values;
  }

  BundleIndex index_;
  mutable std::mutex mutex_;
  mutable std::map<int, InputFile> shards_;
};

}  // namespace

BundleIndex read_bundle_index(const std::string& prefix,
                              FunctionRef<void(const std::string&, const StoredTensor&)> list) {
  BundleIndex index;
  const TableReader table(index_path(prefix));
  table.for_each([&](std::string_view key, std::string_view value, uint64_t offset) {
    read_entry(table.path(), offset, [&] {
      if (key.empty()) {
        index.shard_count = shard_count_of(value);
        return;
      }
      const auto [place, is_new] = index.entries.try_emplace(std::string(key));
      if (!is_new) {
        invalid("it has a key twice");
      }
      BundleEntryProto& entry = place->second;
      parse_entry(value, entry);
      StoredTensor tensor = stored_tensor(entry.dtype(), entry.shape(), entry.slices());
      if (tensor.slices.empty()) {
        check_place(entry, tensor, index.shard_count);
        tensor.slices.push_back(TensorSlice::whole(tensor.dims.size()));
      }
      if (key[0] != '\0') {  // Those are the keys of slices.
        list(place->first, tensor);
      }
    });
  });
  return index;
}

std::unique_ptr<CheckpointReader> open_bundle(const std::string& prefix) {
  return std::make_unique<BundleReader>(prefix);
}

}  // namespace graphmill::formats
