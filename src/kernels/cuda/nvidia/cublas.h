// Matrix products on cuBLAS. The caller holds the GPU's turn.
#pragma once

#include <cstdint>

#include "base/dtype.h"
#include "kernels/cuda/nvidia/library.h"

namespace graphmill::cuda {

struct Cublas {
  static const Cublas& get();

  Library library;
  Entry<void**> create{library, "cublasCreate_v2"};
  Entry<void*, void*> set_stream{library, "cublasSetStream_v2"};
  Entry<void*, void*, size_t> set_workspace{library, "cublasSetWorkspace_v2"};
  Entry<void*, int, int, int, int, int, const void*, const void*, int, int, const void*, int, int, const void*, void*,
        int, int, int, int>
      gemm{library, "cublasGemmEx"};
  Entry<void*, int, int, int, int, int, const void*, const void*, int, int, long long, const void*, int, int, long long,
        const void*, void*, int, int, long long, int, int, int>
      batched_gemm{library, "cublasGemmStridedBatchedEx"};
};

// Dense row-major [batch, m, n] from [batch, m, k] and [batch, k, n].
struct Gemm {
  struct Operand {
    bool is_transposed;  // Its columns are contiguous, not its rows.
    int line_stride;     // Between those.
    int64_t batch_stride;
  };

  DType dtype;  // Floating or complex.
  int batch;
  int m;
  int n;
  int k;
  Operand a;
  Operand b;
  bool allows_tf32;
};

class Blas {
 public:
  static constexpr size_t kWorkspaceBytes = size_t{32} << 20;  // What NVIDIA advises from Hopper on.

  // With a workspace of its own, a product allocates nothing while a graph is captured.
  Blas(void* stream, void* workspace);
  void multiply(const Gemm& gemm, const void* a, const void* b, void* product) const;

 private:
  const Cublas& cublas_ = Cublas::get();
  void* handle_ = nullptr;
};

}  // namespace graphmill::cuda
