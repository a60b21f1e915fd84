#include "kernels/cpu/conv/convolution_kernel.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu::conv {
namespace {

constexpr int kEpilogueArguments = 3;  // Where they start.
constexpr double kWorkPerTask = 1e5;   // Multiply-adds that are worth waking a thread for.
constexpr int64_t kSumsPerTask = 8192;

template <class T>
void add_to(void* sums, const void* addends, Span span) {
#pragma omp simd
  for (int64_t at = span.begin; at < span.end; ++at) {
    static_cast<T*>(sums)[at] += static_cast<const T*>(addends)[at];
  }
}

}  // namespace

ConvolutionKernel::ConvolutionKernel(const ir::Convolution& convolution, DType dtype,
                                     std::unique_ptr<FusedKernel> epilogue)
    : dtype_(dtype),
      tasks_(static_cast<int>(std::clamp<double>(convolution.multiply_adds() / kWorkPerTask, 1, thread_count()))),
      epilogue_(std::move(epilogue)) {}

void ConvolutionKernel::finish(Arguments arguments, Span elements) const {
  if (epilogue_ && elements.size() > 0) {
    epilogue_->run_range(arguments + kEpilogueArguments, elements.begin, elements.end);
  }
}

void ConvolutionKernel::sum_parts(Arguments arguments, int parts, int64_t size,
                                  FunctionRef<void(int, std::byte*)> part) const {
  int64_t bytes = size * static_cast<int64_t>(dtype_size(dtype_));
  int64_t step = matmul::divide_up(bytes, matmul::kCacheLine) * matmul::kCacheLine;
  Scratch others((parts - 1) * step);
  auto sums_of = [&](int index) {
    return index == 0 ? bytes_at(arguments, 2) : others.as<std::byte>() + (index - 1) * step;
  };
  parallel_tasks(parts, [&](int index) { part(index, sums_of(index)); });
  auto* add = dtype_ == DType::kFloat32 ? &add_to<float> : &add_to<double>;
  parallel_for(size, kSumsPerTask, [&](int64_t begin, int64_t end) {
    for (int index = 1; index < parts; ++index) {
      add(sums_of(0), sums_of(index), {begin, end});
    }
    finish(arguments, {begin, end});
  });
}

}  // namespace graphmill::cpu::conv
