#include "formats/checkpoint/reader.h"

#include <algorithm>

#include "base/error.h"
#include "formats/checkpoint/files.h"
#include "formats/checkpoint/missing_keys.h"
#include "formats/file_system.h"

namespace graphmill::formats {

std::unique_ptr<CheckpointReader> CheckpointReader::open(const std::string& prefix) {
  try {
    require_checkpoint(prefix);
  } catch (Error& error) {
    error.code = error.code == ErrorCode::kValueError ? ErrorCode::kNotFound : error.code;
    throw;
  }
  return path_exists(index_path(prefix)) ? open_bundle(prefix) : open_v1(prefix);
}

void CheckpointReader::list(const std::string& key, const StoredTensor& tensor) {
  StoredTensor& listed = tensors_.try_emplace(key, StoredTensor{tensor.dtype, tensor.dims}).first->second;
  if (listed.dtype != tensor.dtype || listed.dims != tensor.dims) {
    invalid("'", key, "' is both ", listed.dtype, listed.dims, " and ", tensor.dtype, tensor.dims);
  }
  for (const TensorSlice& slice : tensor.slices) {
    if (!slice.lies_within(tensor.dims)) {
      invalid("a slice of '", key, "' lies outside its shape ", tensor.dims);
    }
    listed.slices.push_back(slice);
  }
}

void CheckpointReader::check(std::span<const ReadRequest> requests) const {
  std::vector<WantedKey> wanted;
  for (const ReadRequest& request : requests) {
    wanted.push_back({request.key});
  }
  require_keys(*this, wanted);
  for (const auto& [key, part, dtype] : requests) {
    const StoredTensor& stored = tensors_.at(key);
    if (dtype && *dtype != stored.dtype) {
      invalid("'", key, "' holds ", stored.dtype, " in the checkpoint '", prefix_, "', but is read as ", *dtype, ".");
    }
    if (part && part->whole_dims != stored.dims) {
      invalid("'", key, "' has shape ", stored.dims, " in the checkpoint '", prefix_, "', but a slice of shape ",
              part->whole_dims, " is read.");
    }
    if (is_boxed(stored.dtype) && stored.dtype != DType::kString) {
      fail(ErrorCode::kUnimplemented, "'", key, "' is a ", stored.dtype, ", which graphmill cannot read.");
    }
  }
}

std::vector<CheckpointReader::Piece> CheckpointReader::pieces_of(const std::string& key,
                                                                 const TensorSlice& wanted) const {
  const StoredTensors::value_type& tensor = *tensors_.find(key);
  std::vector<Piece> pieces;
  std::vector<TensorSlice> covered;
  const auto refuse = [&](const char* flaw) {
    invalid("the slices of '", key, "' in the checkpoint '", prefix_, "' ", flaw, " the part of shape ", wanted.lengths,
            " that starts at ", wanted.starts, ".");
  };
  int64_t left = element_count(wanted.lengths);
  for (size_t number = 0; number < tensor.second.slices.size(); ++number) {
    const Piece piece{&tensor, number};
    TensorSlice shared = overlap(piece.stated_slice(), wanted);
    if (element_count(shared.lengths) == 0) {
      continue;
    }
    // Counting elements alone would let an overlap make up for a gap.
    if (std::ranges::any_of(covered, [&](const TensorSlice& other) { return do_overlap(other, shared); })) {
      refuse("overlap in");
    }
    left -= element_count(shared.lengths);
    covered.push_back(std::move(shared));
    pieces.push_back(piece);
  }
  if (left > 0) {
    refuse("do not cover");
  }
  return pieces;
}

std::vector<Tensor> CheckpointReader::read(std::span<const ReadRequest> requests) const {
  check(requests);
  std::vector<TensorSlice> wanted;
  std::vector<std::vector<Piece>> sources;
  std::map<Piece, size_t> positions;
  std::vector<Piece> distinct;
  for (const ReadRequest& request : requests) {
    const Dims& dims = tensors_.at(request.key).dims;
    wanted.push_back((request.part ? request.part->slice : TensorSlice::whole(dims.size())).within(dims));
    for (const Piece& piece : sources.emplace_back(pieces_of(request.key, wanted.back()))) {
      if (positions.try_emplace(piece, distinct.size()).second) {
        distinct.push_back(piece);
      }
    }
  }
  const std::vector<Tensor> values = read_pieces(distinct);
  std::vector<Tensor> results;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (sources[i].size() == 1 && sources[i][0].stated_slice() == wanted[i]) {
      results.push_back(values[positions.at(sources[i][0])]);
      continue;
    }
    results.push_back(Tensor::zeros(tensors_.at(requests[i].key).dtype, wanted[i].lengths));
    for (const Piece& piece : sources[i]) {
      copy_overlap(values[positions.at(piece)], piece.stated_slice(), results.back(), wanted[i]);
    }
  }
  return results;
}

Tensor CheckpointReader::read(const std::string& key) const {
  const ReadRequest request{key};
  return read(std::span(&request, 1))[0];
}

}  // namespace graphmill::formats
