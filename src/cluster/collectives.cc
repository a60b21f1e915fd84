#include "cluster/collectives.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "base/error.h"
#include "base/half.h"
#include "base/parallel.h"
#include "cluster/job.h"

namespace graphmill::cluster {
namespace {

constexpr size_t kCacheLine = 64;
// MPI counts in int, and takes scratch memory in proportion to a message. At this size latency no longer matters.
constexpr size_t kLargestMessage = size_t{64} << 20;

const OpenMpi& mpi() { return OpenMpi::get(); }

void count_buffer(size_t bytes) {
  Job::get().bytes_exchanged += static_cast<int64_t>(bytes);
  ++Job::get().buffers_exchanged;
}

// Copies of tensors in one buffer, each starting on a cache line. The copies are the results, so nothing is unpacked.
class FusedBuffer {
 public:
  explicit FusedBuffer(std::span<const Tensor> sources) {
    auto padded = [](const Tensor& tensor) { return (tensor.byte_size() + kCacheLine - 1) / kCacheLine * kCacheLine; };
    for (const Tensor& source : sources) {
      size_ += padded(source);
    }
    buffer_ = std::make_shared<Buffer>(std::max(size_, kCacheLine));
    std::byte* next = buffer_->data();
    for (const Tensor& source : sources) {
      parallel_copy(next, source.data(), source.byte_size());
      std::memset(next + source.byte_size(), 0, padded(source) - source.byte_size());
      tensors_.push_back(Tensor::borrowing(source.dtype(), source.dims(), next, buffer_));
      next += padded(source);
    }
  }

  std::vector<Tensor> exchange(FunctionRef<void(std::byte* data, size_t bytes)> send) && {
    for (size_t offset = 0; offset < size_; offset += kLargestMessage) {
      size_t bytes = std::min(kLargestMessage, size_ - offset);
      send(buffer_->data() + offset, bytes);
      count_buffer(bytes);
    }
    return std::move(tensors_);
  }

 private:
  size_t size_ = 0;
  std::shared_ptr<Buffer> buffer_;
  std::vector<Tensor> tensors_;
};

void add_halves(void* addends, void* sums, int* count, Handle* /*type*/) {
  const auto* addend = static_cast<const uint16_t*>(addends);
  auto* sum = static_cast<uint16_t*>(sums);
  for (int i = 0; i < *count; ++i) {
    sum[i] = float_to_float16(float16_to_float(sum[i]) + float16_to_float(addend[i]));
  }
}

struct Addition {
  Handle type;
  Handle op;
};

Addition addition_of(DType dtype) {
  switch (dtype) {
    case DType::kInt32: return {mpi().int32, mpi().sum};
    case DType::kInt64: return {mpi().int64, mpi().sum};
    case DType::kFloat32: return {mpi().float32, mpi().sum};
    case DType::kFloat64: return {mpi().float64, mpi().sum};
    default:
      expect(dtype == DType::kFloat16, "the schema lists the dtypes that can be summed");
      static Handle half_sum = nullptr;  // MPI has no float16.
      if (half_sum == nullptr) {
        mpi().op_create(add_halves, 1, &half_sum);
      }
      return {mpi().uint16, half_sum};
  }
}

size_t row_bytes(const Tensor& tensor) {
  return byte_count(tensor.dtype(), Dims(tensor.dims().begin() + 1, tensor.dims().end()));
}

// For each rank, the rows of each of its tensors.
std::vector<Dims> exchange_row_counts(std::span<const Tensor> tensors) {
  Dims own;
  for (const Tensor& tensor : tensors) {
    own.push_back(tensor.dims()[0]);
  }
  int count = static_cast<int>(own.size());
  Dims all(own.size() * Job::get().place().size);
  mpi().allgather(own.data(), count, mpi().int64, all.data(), count, mpi().int64, Job::get().communicator());
  std::vector<Dims> rows;
  for (auto first = all.begin(); first != all.end(); first += count) {
    rows.emplace_back(first, first + count);
  }
  return rows;
}

// The bytes of all tensors of the first rank, then those of the second, and so on.
Buffer gather_bytes(std::span<const Tensor> tensors, const std::vector<Dims>& rows) {
  std::vector<int> offsets;
  std::vector<int> lengths;
  size_t total = 0;
  for (const Dims& rows_of_rank : rows) {
    offsets.push_back(static_cast<int>(total));
    for (size_t i = 0; i < tensors.size(); ++i) {
      total += rows_of_rank[i] * row_bytes(tensors[i]);
    }
    lengths.push_back(static_cast<int>(total - offsets.back()));
  }
  if (total > std::numeric_limits<int>::max()) {
    invalid("the ranks bring ", total, " bytes in all, but MPI gathers less than 2 GiB at once.\n",
            "Fix: gather in parts. For gradients, pass sparse_as_dense=True to DistributedOptimizer.");
  }
  Buffer all(std::max(total, kCacheLine));
  int rank = Job::get().place().rank;
  std::byte* next = all.data() + offsets[rank];
  for (const Tensor& tensor : tensors) {
    parallel_copy(next, tensor.data(), tensor.byte_size());
    next += tensor.byte_size();
  }
  mpi().allgatherv(kInPlace, 0, mpi().byte, all.data(), lengths.data(), offsets.data(), mpi().byte,
                   Job::get().communicator());
  count_buffer(lengths[rank]);
  return all;
}

}  // namespace

std::vector<Tensor> allreduce(std::span<const Tensor> tensors) {
  Addition addition = addition_of(tensors[0].dtype());
  size_t width = dtype_size(tensors[0].dtype());
  return FusedBuffer(tensors).exchange([&](std::byte* data, size_t bytes) {
    int count = static_cast<int>(bytes / width);
    mpi().allreduce(kInPlace, data, count, addition.type, addition.op, Job::get().communicator());
  });
}

std::vector<Tensor> broadcast(std::span<const Tensor> tensors, int root) {
  return FusedBuffer(tensors).exchange([&](std::byte* data, size_t bytes) {
    mpi().bcast(data, static_cast<int>(bytes), mpi().byte, root, Job::get().communicator());
  });
}

std::vector<Tensor> allgather(std::span<const Tensor> tensors) {
  std::vector<Dims> rows = exchange_row_counts(tensors);
  Buffer all = gather_bytes(tensors, rows);
  std::vector<Tensor> results;
  std::vector<std::byte*> ends;
  for (size_t i = 0; i < tensors.size(); ++i) {
    Dims dims = tensors[i].dims();
    dims[0] = 0;
    for (const Dims& rows_of_rank : rows) {
      dims[0] += rows_of_rank[i];
    }
    results.emplace_back(tensors[i].dtype(), std::move(dims));
    ends.push_back(static_cast<std::byte*>(results[i].data()));
  }
  const std::byte* next = all.data();
  for (const Dims& rows_of_rank : rows) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      size_t bytes = rows_of_rank[i] * row_bytes(tensors[i]);
      parallel_copy(ends[i], next, bytes);
      ends[i] += bytes;
      next += bytes;
    }
  }
  return results;
}

}  // namespace graphmill::cluster
