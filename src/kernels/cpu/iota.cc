#include "kernels/cpu/kernel_of.h"

namespace graphmill::cpu {
namespace {

template <class Integer>
std::unique_ptr<Kernel> make_typed_iota(Integer count) {
  return kernel_of([count](Arguments arguments) {
    auto* result = static_cast<Integer*>(arguments[0]);
    Integer end = count;  // A local, which the stores cannot alias.
#pragma omp simd
    for (Integer position = 0; position < end; ++position) {
      result[position] = position;
    }
  });
}

}  // namespace

std::unique_ptr<Kernel> make_iota(DType dtype, int64_t count) {
  if (dtype == DType::kInt64) {
    return make_typed_iota(count);
  }
  expect(dtype == DType::kInt32 && std::in_range<int32_t>(count), "an iota's dtype can hold its count");
  return make_typed_iota(static_cast<int32_t>(count));
}

}  // namespace graphmill::cpu
