// Reads the tensors of a checkpoint of either version.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/checkpoint/slice.h"

namespace graphmill::formats {

struct StoredTensor {
  DType dtype = DType::kInvalid;
  Dims dims;
  std::vector<TensorSlice> slices;  // The pieces in which it was saved.
};

using StoredTensors = std::map<std::string, StoredTensor>;

struct ReadRequest {
  std::string key;
  std::optional<SliceSpec> part;  // It need not be one of the stored slices.
  std::optional<DType> dtype;     // What the tensor must hold.
};

// A damaged file raises DataLoss, with its path and the offset. Threads may share a reader.
class CheckpointReader {
 public:
  // Takes a V2 prefix, a V1 file or a pattern of V1 files, and reads only the list of tensors.
  static std::unique_ptr<CheckpointReader> open(const std::string& prefix);
  virtual ~CheckpointReader() = default;

  const std::string& prefix() const { return prefix_; }
  const StoredTensors& tensors() const { return tensors_; }

  // Raises NotFound for missing keys, and InvalidArgument for a wrong dtype or slice, before anything is read.
  std::vector<Tensor> read(std::span<const ReadRequest> requests) const;
  Tensor read(const std::string& key) const;

 protected:
  struct Piece {
    const StoredTensors::value_type* tensor;
    size_t number;  // Among its slices.

    const std::string& key() const { return tensor->first; }
    DType dtype() const { return tensor->second.dtype; }
    const TensorSlice& slice() const { return tensor->second.slices[number]; }
    TensorSlice stated_slice() const { return slice().within(tensor->second.dims); }
    bool operator<(const Piece& other) const {
      return std::pair(tensor, number) < std::pair(other.tensor, other.number);
    }
  };

  explicit CheckpointReader(std::string prefix) : prefix_(std::move(prefix)) {}
  // Adds a tensor, or more slices of one. Raises InvalidArgument if they do not fit.
  void list(const std::string& key, const StoredTensor& tensor);
  virtual std::vector<Tensor> read_pieces(std::span<const Piece> pieces) const = 0;

 private:
  void check(std::span<const ReadRequest> requests) const;
  std::vector<Piece> pieces_of(const std::string& key, const TensorSlice& wanted) const;

  std::string prefix_;
  StoredTensors tensors_;
};

std::unique_ptr<CheckpointReader> open_bundle(const std::string& prefix);
std::unique_ptr<CheckpointReader> open_v1(const std::string& pattern);

}  // namespace graphmill::formats
