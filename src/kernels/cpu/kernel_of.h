// Makes a kernel of a lambda, whose captures are its plan.
#pragma once

#include <memory>
#include <utility>

#include "kernels/cpu/kernel.h"

namespace graphmill::cpu {

template <class Body>
std::unique_ptr<Kernel> kernel_of(Body body) {
  class LambdaKernel final : public Kernel {
   public:
    explicit LambdaKernel(Body&& body) : body_(std::move(body)) {}
    void run(Arguments arguments) const override { body_(arguments); }

   private:
    Body body_;
  };
  return std::make_unique<LambdaKernel>(std::move(body));
}

// The grain of a parallel_for over items of `cost` each, when a thread is worth waking for `least_cost`.
inline int64_t grain_for(int64_t least_cost, int64_t cost) { return cost > 0 ? least_cost / cost + 1 : least_cost; }

}  // namespace graphmill::cpu
