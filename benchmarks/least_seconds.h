// What the kernel benchmarks share.
#pragma once

#include <algorithm>
#include <chrono>

#include "base/function_ref.h"
#include "base/tensor.h"

namespace graphmill {

inline Tensor filled(int64_t size) {
  Tensor tensor(DType::kFloat32, {size});
  std::ranges::fill(tensor.elements<float>(), 0.37F);
  return tensor;
}

// The least of many short trials, since whatever else the machine does can only add time.
inline double least_seconds(FunctionRef<void()> work, double flops) {
  using Clock = std::chrono::steady_clock;
  auto repeats = static_cast<int>(std::clamp(2e6 / flops, 1.0, 200.0));
  auto deadline = Clock::now() + std::chrono::milliseconds(60);
  double least = 1e9;
  for (int trial = 0; trial < 4 || Clock::now() < deadline; ++trial) {
    auto start = Clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) {
      work();
    }
    least = std::min(least, std::chrono::duration<double>(Clock::now() - start).count() / repeats);
  }
  return least;
}

}  // namespace graphmill
