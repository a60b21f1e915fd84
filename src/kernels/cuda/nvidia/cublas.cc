#include "kernels/cuda/nvidia/cublas.h"

#include <array>

#include "kernels/cuda/nvidia/driver.h"

namespace graphmill::cuda {
namespace {

constexpr int kDefaultAlgorithm = -1;
constexpr int kCompute32 = 68;
constexpr int kCompute64 = 70;
constexpr int kComputeTf32 = 77;

int data_type_of(DType dtype) {
  switch (dtype) {
    case DType::kFloat32: return 0;
    case DType::kFloat64: return 1;
    case DType::kComplex64: return 4;
    default: return 5;
  }
}

// The complex numbers 1 and 0, whose first halves are the real ones.
template <class Part>
constexpr std::array<Part, 4> kFactors alignas(16) = {1, 0, 0, 0};

std::string explain(const Library& library, int status) {
  return status_text(library, "cublasGetStatusString", status);
}

}  // namespace

const Cublas& Cublas::get() {
  static const Cublas cublas{Library(Driver::get().files_of("libcublas"), how_to_install("cuBLAS"), explain)};
  return cublas;
}

Blas::Blas(void* stream, void* workspace) {
  cublas_.create(&handle_);
  cublas_.set_stream(handle_, stream);  // It resets the workspace, so it comes first.
  cublas_.set_workspace(handle_, workspace, kWorkspaceBytes);
}

void Blas::multiply(const Gemm& gemm, const void* a, const void* b, void* product) const {
  bool is_double = real_dtype(gemm.dtype) == DType::kFloat64;
  const void* one = is_double ? static_cast<const void*>(kFactors<double>.data()) : kFactors<float>.data();
  const void* zero = static_cast<const char*>(one) + 2 * dtype_size(real_dtype(gemm.dtype));
  int type = data_type_of(gemm.dtype);
  int single = gemm.allows_tf32 ? kComputeTf32 : kCompute32;
  int compute = is_double ? kCompute64 : single;
  // cuBLAS reads by columns, and so sees each matrix transposed: it is asked for the product of b and a.
  int b_operation = gemm.b.is_transposed ? 1 : 0;
  int a_operation = gemm.a.is_transposed ? 1 : 0;
  if (gemm.batch == 1) {
    cublas_.gemm(handle_, b_operation, a_operation, gemm.n, gemm.m, gemm.k, one, b, type, gemm.b.line_stride, a, type,
                 gemm.a.line_stride, zero, product, type, gemm.n, compute, kDefaultAlgorithm);
    return;
  }
  cublas_.batched_gemm(handle_, b_operation, a_operation, gemm.n, gemm.m, gemm.k, one, b, type, gemm.b.line_stride,
                       gemm.b.batch_stride, a, type, gemm.a.line_stride, gemm.a.batch_stride, zero, product, type,
                       gemm.n, int64_t{gemm.m} * gemm.n, gemm.batch, compute, kDefaultAlgorithm);
}

}  // namespace graphmill::cuda
