// Matrix products as a plain loop over rows.
#include <algorithm>

#include "base/parallel.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/plain_scalars.h"

namespace graphmill::cpu {

std::unique_ptr<Kernel> make_matmul(DType dtype, const ir::Layout& a, const ir::Layout& b,
                                    std::unique_ptr<FusedKernel> epilogue) {
  return plain::visit_ring_type(dtype, [&]<class T>(T zero) {
    return kernel_of([a, b, zero, epilogue = std::move(epilogue)](Arguments arguments) {
      int last = a.rank() - 1;
      int64_t m = a.dims[last - 1];
      int64_t k = a.dims[last];
      int64_t n = b.dims[last];
      parallel_for(a.size() / k, grain_for(1 << 15, k * n), [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          const T* left = static_cast<const T*>(arguments[0]) + row % m * a.strides[last - 1];
          const T* right = static_cast<const T*>(arguments[1]);
          int64_t batch = row / m;
          for (int axis = last - 2; axis >= 0; batch /= a.dims[axis--]) {
            left += batch % a.dims[axis] * a.strides[axis];
            right += batch % a.dims[axis] * b.strides[axis];
          }
          T* sums = static_cast<T*>(arguments[2]) + row * n;
          std::fill_n(sums, n, zero);
          for (int64_t depth = 0; depth < k; ++depth) {
            for (int64_t column = 0; column < n; ++column) {
              sums[column] += plain::times(left[depth * a.strides[last]],
                                           right[depth * b.strides[last - 1] + column * b.strides[last]]);
            }
          }
        }
        if (epilogue) {
          epilogue->run_range(arguments + 3, begin * n, end * n);
        }
      });
    });
  });
}

}  // namespace graphmill::cpu
