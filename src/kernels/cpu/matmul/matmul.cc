// The matrix product's kernel: it walks the batch, hands blocks to threads, and runs the epilogue on what they finish.
#include <algorithm>
#include <bit>
#include <utility>

#include "base/parallel.h"
#include "kernels/cpu/keeping_kernel.h"
#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/matmul/partition.h"
#include "kernels/cpu/plain_scalars.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace matmul {
namespace {

constexpr int kEpilogueArguments = 3;     // Where they start.
constexpr int64_t kEpilogueRange = 2048;  // Elements: enough to amortise a call, and still in the first cache.

struct BatchAxis {
  int64_t extent;
  int64_t a_step;
  int64_t b_step;
};

struct Problem {
  std::vector<BatchAxis> batch;  // Innermost first.
  int64_t batches = 1;
  Extents extents;
  Steps steps;
};

// The same product in the form that is quickest to compute.
Problem problem_of(int64_t size, const ir::Layout& a, const ir::Layout& b) {
  int last = a.rank() - 1;
  Problem problem{.extents = {a.dims[last - 1], a.dims[last], b.dims[last]},
                  .steps = {size, a.strides[last - 1] * size, a.strides[last] * size, b.strides[last - 1] * size,
                            b.strides[last] * size}};
  auto& [batch, batches, extents, steps] = problem;
  for (int axis = last - 2; axis >= 0; --axis) {
    BatchAxis next{a.dims[axis], a.strides[axis] * size, b.strides[axis] * size};
    if (next.extent == 1) {
      continue;
    }
    if (batch.empty() && next.b_step == 0 && (extents.rows == 1 || next.a_step == steps.a_row * extents.rows)) {
      steps.a_row = extents.rows == 1 ? next.a_step : steps.a_row;  // Matrices that share one b are just more rows.
      extents.rows *= next.extent;
    } else {
      batch.push_back(next);
      batches *= next.extent;
    }
  }
  if (extents.columns == 1) {  // A column lies in memory like its transpose, a row, which fills vectors.
    std::swap(extents.rows, extents.columns);
    std::swap(steps.a_row, steps.b_column);
    std::swap(steps.a_depth, steps.b_depth);
    for (BatchAxis& axis : batch) {
      std::swap(axis.a_step, axis.b_step);
    }
  }
  steps.c_row = extents.columns * size;
  if (extents.columns == 1) {
    steps.b_column = size;
  }
  return problem;
}

std::unique_ptr<Multiplier> multiplier_for(DType dtype, const Steps& steps, Extents extents, bool keeps_b) {
  if (!is_floating(dtype)) {
    return make_plain_multiplier(dtype, steps);
  }
  std::unique_ptr<Multiplier> dots = make_dot_multiplier(dtype, steps, extents);
  return dots ? std::move(dots) : make_tile_multiplier(dtype, steps, extents, keeps_b);
}

// Joins the finished parts of the product into long ranges for the epilogue.
class EpilogueQueue {
 public:
  EpilogueQueue(const FusedKernel* epilogue, Arguments arguments, const Problem& problem)
      : epilogue_(epilogue), arguments_(arguments), problem_(problem) {}

  void add(const Block& block) {
    if (epilogue_ == nullptr) {
      return;
    }
    int64_t bytes = block.c - static_cast<std::byte*>(arguments_[2]);
    int64_t first = bytes >> std::countr_zero(static_cast<uint64_t>(problem_.steps.element));
    if (block.extents.columns == problem_.extents.columns) {
      add_range(first, block.extents.rows * block.extents.columns);
      return;
    }
    for (int64_t row = 0; row < block.extents.rows; ++row) {
      add_range(first + row * problem_.extents.columns, block.extents.columns);
    }
  }

  void flush() {
    if (begin_ < end_) {
      epilogue_->run_range(arguments_ + kEpilogueArguments, begin_, end_);
    }
    begin_ = end_;
  }

 private:
  void add_range(int64_t begin, int64_t size) {
    if (begin != end_) {
      flush();
      begin_ = begin;
    }
    end_ = begin + size;
    if (end_ - begin_ >= kEpilogueRange) {
      flush();
    }
  }

  const FusedKernel* epilogue_;
  Arguments arguments_;
  const Problem& problem_;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

template <class T>
void add_range(void* sums, const void* addends, int64_t begin, int64_t end) {
#pragma omp simd
  for (int64_t at = begin; at < end; ++at) {
    static_cast<T*>(sums)[at] += static_cast<const T*>(addends)[at];
  }
}

class Product {
 public:
  Product(DType dtype, const ir::Layout& a, const ir::Layout& b, std::unique_ptr<FusedKernel> epilogue, bool keeps_b)
      : problem_(problem_of(static_cast<int64_t>(dtype_size(dtype)), a, b)),
        left_argument_(b.dims.back() == 1 ? 1 : 0),
        size_(problem_.batches * problem_.extents.rows * problem_.extents.columns),
        partition_(problem_.batches, problem_.extents, problem_.steps, epilogue != nullptr, keeps_b, thread_count()),
        is_one_block_(problem_.batches == 1 && partition_.tasks() == 1),
        multiplier_(
            multiplier_for(dtype, problem_.steps, partition_.share_of(0).extents, keeps_b && problem_.batches == 1)),
        epilogue_(std::move(epilogue)),
        add_range_(plain::visit_ring_type(dtype, []<class T>(T /*zero*/) { return &add_range<T>; })) {}

  void add_to_result() { adds_to_result_ = true; }

  // Memory for each task's packed part of b, after a byte per task that says whether it is filled.
  int64_t kept_bytes() const {
    bool can_keep = problem_.batches == 1 && left_argument_ == 0 && partition_.tasks() <= kKeptHeaderBytes;
    return can_keep && bytes_per_task() > 0 ? kKeptHeaderBytes + partition_.tasks() * bytes_per_task() : 0;
  }

  void run(Arguments arguments, std::byte* kept) const {
    auto* product = static_cast<std::byte*>(arguments[2]);
    if (is_one_block_ && kept == nullptr) {
      EpilogueQueue queue(epilogue_.get(), arguments, problem_);
      multiplier_->multiply(first_matrix(arguments, product), [&](const Block& part) { queue.add(part); });
      queue.flush();
    } else if (partition_.depth_parts() == 1) {
      parallel_tasks(partition_.tasks(), [&](int task) { run_share(task, arguments, product, epilogue_.get(), kept); });
    } else {
      run_split_by_depth(arguments, kept);
    }
  }

 private:
  Block first_matrix(Arguments arguments, std::byte* c) const {
    return {static_cast<const std::byte*>(arguments[left_argument_]),
            static_cast<const std::byte*>(arguments[1 - left_argument_]), c, problem_.extents,
            adds_to_result_ && c == arguments[2]};
  }

  // Shares differ by a unit at most, and the last takes the odd columns.
  int64_t bytes_per_task() const {
    Extents first = partition_.share_of(0).extents;
    return multiplier_->kept_bytes({first.rows, first.depth, first.columns + kColumnUnit});
  }

  void run_share(int task, Arguments arguments, std::byte* c, const FusedKernel* epilogue, std::byte* kept) const {
    Share share = partition_.share_of(task);
    EpilogueQueue queue(epilogue, arguments, problem_);
    Block first = first_matrix(arguments, c).part(problem_.steps, share.skipped, share.extents);
    for (int64_t index = share.batches.begin; index < share.batches.begin + share.batches.size; ++index) {
      Block block = first;
      block.c += index * problem_.extents.rows * problem_.steps.c_row;
      int64_t rest = index;
      for (const BatchAxis& axis : problem_.batch) {
        block.a += rest % axis.extent * axis.a_step;
        block.b += rest % axis.extent * axis.b_step;
        rest /= axis.extent;
      }
      auto finished = [&](const Block& part) { queue.add(part); };
      if (kept == nullptr) {
        multiplier_->multiply(block, finished);
      } else {
        bool is_filled = kept[task] != std::byte{0};
        multiplier_->multiply_keeping(block, {kept + kKeptHeaderBytes + task * bytes_per_task(), is_filled}, finished);
        if (!is_filled) {
          kept[task] = std::byte{1};
        }
      }
    }
    queue.flush();
  }

  void run_split_by_depth(Arguments arguments, std::byte* kept) const {
    int64_t part_bytes = divide_up(size_ * problem_.steps.element, kCacheLine) * kCacheLine;
    Scratch partial_sums((partition_.depth_parts() - 1) * part_bytes);
    auto sums_of = [&](int64_t part) {
      return part == 0 ? static_cast<std::byte*>(arguments[2]) : partial_sums.as<std::byte>() + (part - 1) * part_bytes;
    };
    parallel_tasks(partition_.tasks(), [&](int task) {
      run_share(task, arguments, sums_of(partition_.share_of(task).depth_part), nullptr, kept);
    });
    parallel_for(size_, 2 * kEpilogueRange, [&](int64_t begin, int64_t end) {
      for (; begin < end; begin += kEpilogueRange) {
        int64_t stop = std::min(begin + kEpilogueRange, end);
        for (int64_t part = 1; part < partition_.depth_parts(); ++part) {
          add_range_(sums_of(0), sums_of(part), begin, stop);
        }
        if (epilogue_) {
          epilogue_->run_range(arguments + kEpilogueArguments, begin, stop);
        }
      }
    });
  }

  Problem problem_;
  int left_argument_;  // 1 where the problem is transposed.
  int64_t size_;
  Partition partition_;
  bool is_one_block_;
  bool adds_to_result_ = false;
  std::unique_ptr<Multiplier> multiplier_;
  std::unique_ptr<FusedKernel> epilogue_;
  void (*add_range_)(void* sums, const void* addends, int64_t begin, int64_t end);
};

// With kKeeps, its first argument is the kept memory.
template <bool kKeeps>
class ProductKernel final : public Kernel {
 public:
  explicit ProductKernel(Product product) : product_(std::move(product)) {}

  void run(Arguments arguments) const override {
    product_.run(arguments + (kKeeps ? 1 : 0), kKeeps ? static_cast<std::byte*>(arguments[0]) : nullptr);
  }

 private:
  Product product_;
};

}  // namespace
}  // namespace matmul

std::unique_ptr<Kernel> make_matmul(DType dtype, const ir::Layout& a, const ir::Layout& b,
                                    std::unique_ptr<FusedKernel> epilogue) {
  return std::make_unique<matmul::ProductKernel<false>>(
      matmul::Product(dtype, a, b, std::move(epilogue), /*keeps_b=*/false));
}

std::unique_ptr<Kernel> make_adding_matmul(DType dtype, const ir::Layout& a, const ir::Layout& b) {
  matmul::Product product(dtype, a, b, nullptr, /*keeps_b=*/false);
  product.add_to_result();
  return std::make_unique<matmul::ProductKernel<false>>(std::move(product));
}

KeepingKernel make_matmul_keeping_b(DType dtype, const ir::Layout& a, const ir::Layout& b,
                                    std::unique_ptr<FusedKernel> epilogue) {
  matmul::Product product(dtype, a, b, std::move(epilogue), /*keeps_b=*/true);
  auto bytes = static_cast<size_t>(product.kept_bytes());
  if (bytes == 0) {
    return {std::make_unique<matmul::ProductKernel<false>>(std::move(product)), 0};
  }
  return {std::make_unique<matmul::ProductKernel<true>>(std::move(product)), bytes};
}

}  // namespace graphmill::cpu
