// A V1 checkpoint: one or more tables, each with a list of its tensors and an entry for each slice's values.
#include <climits>

#include "formats/checkpoint/entries.h"
#include "formats/checkpoint/files.h"
#include "formats/checkpoint/staging.h"
#include "formats/checkpoint/table.h"
#include "formats/path.h"
#include "formats/tensor_proto.h"

namespace graphmill::formats {
namespace {

using tensorflow::SavedTensorSlices;

// Unlike a constant in a graph, a slice lists every one of its values.
Tensor values_of(tensorflow::TensorProto& proto, DType dtype, const Dims& dims) {
  const int64_t listed = int64_t{proto.float_val_size()} + proto.double_val_size() + proto.int_val_size() +
                         proto.string_val_size() + proto.int64_val_size() + proto.bool_val_size() +
                         proto.half_val_size() + proto.uint32_val_size() + proto.uint64_val_size() +
                         proto.scomplex_val_size() / 2 + proto.dcomplex_val_size() / 2;
  if (listed != element_count(dims)) {
    invalid("a slice of shape ", dims, " has ", listed, " values");
  }
  proto.set_dtype(static_cast<tensorflow::DataType>(dtype));
  proto.clear_tensor_shape();
  shape_to_proto(dims, *proto.mutable_tensor_shape());
  return tensor_from_proto(proto);
}

class V1Reader final : public CheckpointReader {
 public:
  explicit V1Reader(const std::string& pattern) : CheckpointReader(pattern) {
    for (const std::string& path : v1_files(pattern)) {
      tables_.emplace_back(path).find("", [&](std::string_view /*key*/, std::string_view value, uint64_t offset) {
        read_entry(path, offset, [&] { list_latest_table(value); });
      });
    }
  }

 private:
  void list_latest_table(std::string_view header_bytes) {
    SavedTensorSlices header;
    parse_entry(header_bytes, header);
    if (!header.has_meta()) {
      invalid("it has no list of tensors. If it is an index, name it PREFIX.index and pass PREFIX");
    }
    require_readable(header.meta().versions());
    for (const tensorflow::SavedSliceMeta& tensor : header.meta().tensor()) {
      list(tensor.name(), stored_tensor(tensor.type(), tensor.shape(), tensor.slice()));
      table_of_slice_[tensor.name()].resize(tensors().at(tensor.name()).slices.size(), tables_.size() - 1);
    }
  }

  std::vector<Tensor> read_pieces(std::span<const Piece> pieces) const override {
    std::vector<Tensor> values;
    for (const Piece& piece : pieces) {
      const TableReader& table = tables_[table_of_slice_.at(piece.key())[piece.number]];
      const auto read_values = [&](std::string_view /*key*/, std::string_view value, uint64_t offset) {
        read_entry(table.path(), offset, [&] {
          SavedTensorSlices entry;
          parse_entry(value, entry);
          values.push_back(
              values_of(*entry.mutable_data()->mutable_data(), piece.dtype(), piece.stated_slice().lengths));
        });
      };
      table.find(slice_key(piece.key(), piece.slice()), read_values);
    }
    return values;
  }

  std::vector<TableReader> tables_;
  std::map<std::string, std::vector<size_t>> table_of_slice_;
};

std::string header_of(const StoredTensors& tensors) {
  SavedTensorSlices header;
  header.mutable_meta()->mutable_versions()->set_producer(kFormatVersion);
  for (const auto& [key, tensor] : tensors) {
    tensorflow::SavedSliceMeta& meta = *header.mutable_meta()->add_tensor();
    meta.set_name(key);
    meta.set_type(static_cast<tensorflow::DataType>(tensor.dtype));
    shape_to_proto(tensor.dims, *meta.mutable_shape());
    for (const TensorSlice& slice : tensor.slices) {
      slice_to_proto(slice, *meta.add_slice());
    }
  }
  return header.SerializeAsString();
}

std::string entry_of(const SavedValue& saved) {
  const auto require_fits = [&](size_t bytes) {
    if (bytes > INT_MAX) {
      invalid("'", saved.key, "' takes ", bytes, " bytes, but a V1 checkpoint holds at most 2 GB in one tensor. ",
              "Leave write_version at V2.");
    }
  };
  require_fits(saved.value.byte_size());
  SavedTensorSlices entry;
  tensorflow::SavedSlice& slice = *entry.mutable_data();
  slice.set_name(saved.key);
  slice_to_proto(part_of(saved).slice, *slice.mutable_slice());
  tensor_to_proto(saved.value, *slice.mutable_data(), TensorEncoding::kFields);
  require_fits(entry.ByteSizeLong());
  return entry.SerializeAsString();
}

}  // namespace

std::unique_ptr<CheckpointReader> open_v1(const std::string& pattern) { return std::make_unique<V1Reader>(pattern); }

void write_v1(const std::string& path, std::span<const SavedValue> values) {
  TableEntries entries = {{"", header_of(tensors_of(values))}};
  for (const SavedValue& saved : values) {
    entries.emplace(slice_key(saved.key, part_of(saved).slice), entry_of(saved));
  }
  const StagingFolder staging{std::string(directory_of(path))};
  write_table(staging.staged_path(path), entries);
  staging.publish(name_of(path));
}

}  // namespace graphmill::formats
