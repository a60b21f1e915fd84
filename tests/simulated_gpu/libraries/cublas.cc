// cuBLAS's general matrix products. Matrices are column-major.
#include <cublas_v2.h>

#include <complex>

#include "driver/handles.h"
#include "driver/stream.h"
#include "libraries/arrays.h"

namespace simulated_gpu {
namespace {

constexpr cublasStatus_t kInvalid = CUBLAS_STATUS_INVALID_VALUE;
const Array kNoWorkspace{nullptr, 1, {{0, 1}}};

struct Blas {
  static constexpr const char* kName = "cuBLAS handle";
  Context* context;
  CUstream stream = nullptr;
  Array workspace = kNoWorkspace;
};

using BlasHandles = Handles<Blas, cublasHandle_t, CUBLAS_STATUS_NOT_INITIALIZED>;

cublasStatus_t blas_call(const char* function, absl::FunctionRef<void()> body) {
  return library_call(function, CUBLAS_STATUS_EXECUTION_FAILED, body);
}

Blas& blas_of(cublasHandle_t handle) {
  Blas& blas = BlasHandles::get(handle);
  require(blas.context == &current_context(), CUDA_ERROR_INVALID_CONTEXT, "the handle belongs to another context");
  return blas;
}

struct Matrices {
  const void* address;
  cudaDataType type;
  int leading;
  int64_t stride;
  cublasOperation_t operation = CUBLAS_OP_N;
};

struct Product {
  int m, n, k, batch;
  const void* alpha;
  const void* beta;
  Matrices a, b, c;
  cublasComputeType_t compute_type;
  cublasGemmAlgo_t algorithm;
};

// The axes are batch, column and row, after the operation.
template <class T>
Array array_of(const char* name, const Matrices& matrices, int batch, int rows, int columns) {
  const cublasOperation_t operation = matrices.operation;
  require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C, kInvalid,
          "an unknown operation on ", name);
  const bool plain = operation == CUBLAS_OP_N;
  const int least = std::max(1, plain ? rows : columns);
  require(matrices.leading >= least, kInvalid, "the leading dimension of ", name, " is ", matrices.leading,
          ", less than ", least);
  require(matrices.stride >= 0, CUBLAS_STATUS_NOT_SUPPORTED, "negative strides are not simulated");
  require(reinterpret_cast<uint64_t>(matrices.address) % sizeof(T) == 0, kInvalid, name, " is not aligned to ",
          sizeof(T), " bytes");
  return {matrices.address,
          sizeof(T),
          {{batch, matrices.stride}, {columns, plain ? matrices.leading : 1}, {rows, plain ? 1 : matrices.leading}}};
}

template <class T>
std::vector<T> read_factor(Memory& memory, const Array& array, cublasOperation_t operation, bool tf32) {
  std::vector<T> values = array.gather<T>(memory);
  for (T& x : values) {
    if constexpr (!std::is_floating_point_v<T>) {
      x = operation == CUBLAS_OP_C ? std::conj(x) : x;
      x = tf32 ? T(to_tf32(x.real()), to_tf32(x.imag())) : x;
    } else if (tf32) {
      x = to_tf32(x);
    }
  }
  return values;
}

template <class T>
std::vector<T> multiply(const Product& product, const std::vector<T>& a, const std::vector<T>& b) {
  const int64_t m = product.m;
  const int64_t n = product.n;
  const int64_t k = product.k;
  std::vector<T> c(product.batch * n * m);
  for (int64_t column = 0; column < product.batch * n; ++column) {
    for (int64_t i = 0; i < k; ++i) {
      add_multiple(&c[column * m], b[column * k + i], &a[(column / n * k + i) * m], m);
    }
  }
  return c;
}

template <class T>
void enqueue_typed(const char* origin, const Blas& blas, Product product) {
  const Array a = array_of<T>("A", product.a, product.batch, product.m, product.k);
  const Array b = array_of<T>("B", product.b, product.batch, product.k, product.n);
  const Array c = array_of<T>("C", product.c, product.batch, product.m, product.n);
  const T alpha = host_scalar<T>(product.alpha, kInvalid);
  const T beta = host_scalar<T>(product.beta, kInvalid);
  if (element_count(c.layout) == 0) {
    return;
  }
  const Array workspace = blas.workspace;
  require(!overlaps_itself(c.layout) && !c.overlaps(a) && !c.overlaps(b), kInvalid, "C overlaps itself, A or B");
  require(!workspace.overlaps(a) && !workspace.overlaps(b) && !workspace.overlaps(c), kInvalid,
          "the workspace overlaps a matrix");
  // NVIDIA's would put allocations into the graph, which is never what we mean.
  require(!is_capturing(blas.stream) || workspace.address != nullptr, CUBLAS_STATUS_ALLOC_FAILED,
          "a captured product has no workspace; note that cublasSetStream resets it");
  const auto run = [=](Memory& memory) {
    const bool tf32 = product.compute_type == CUBLAS_COMPUTE_32F_FAST_TF32;
    scribble(memory, workspace);
    // With an alpha of 0 the factors are not read.
    c.blend(memory,
            alpha == T{0} ? std::vector<T>(element_count(c.layout))
                          : multiply(product, read_factor<T>(memory, a, product.a.operation, tf32),
                                     read_factor<T>(memory, b, product.b.operation, tf32)),
            alpha, beta);
  };
  enqueue(blas.stream, {origin, run});
}

cublasStatus_t gemm(const char* origin, cublasHandle_t handle, const Product& product) {
  return blas_call(origin, [&] {
    const Blas& blas = blas_of(handle);
    require(std::min({product.m, product.n, product.k, product.batch}) >= 0, kInvalid, "a size is negative");
    require(product.algorithm == CUBLAS_GEMM_DEFAULT, CUBLAS_STATUS_NOT_SUPPORTED,
            "only CUBLAS_GEMM_DEFAULT is simulated");
    const cudaDataType type = product.c.type;
    const cublasComputeType_t compute = product.compute_type;
    const bool single = compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
                        compute == CUBLAS_COMPUTE_32F_FAST_TF32;
    const bool twice = compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC;
    require(product.a.type == type && product.b.type == type, CUBLAS_STATUS_NOT_SUPPORTED,
            "the matrices' types differ");
    if (type == CUDA_R_32F && single) {
      enqueue_typed<float>(origin, blas, product);
    } else if (type == CUDA_C_32F && single) {
      enqueue_typed<std::complex<float>>(origin, blas, product);
    } else if (type == CUDA_R_64F && twice) {
      enqueue_typed<double>(origin, blas, product);
    } else if (type == CUDA_C_64F && twice) {
      enqueue_typed<std::complex<double>>(origin, blas, product);
    } else {
      refuse(CUBLAS_STATUS_NOT_SUPPORTED, "data type ", static_cast<int>(type), " with compute type ",
             static_cast<int>(compute));
    }
  });
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return library_call(__func__, CUBLAS_STATUS_NOT_INITIALIZED, [&] {
    require_no_strict_capture();
    BlasHandles::create(handle, {.context = &current_context()});
  });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return blas_call(__func__, [&] {
    Blas& blas = blas_of(handle);
    blas.stream = stream;
    blas.workspace = kNoWorkspace;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t size) {
  return blas_call(__func__, [&] {
    require(reinterpret_cast<uint64_t>(workspace) % 256 == 0, kInvalid, "the workspace is not aligned to 256 bytes");
    blas_of(handle).workspace = {workspace, 1, {{static_cast<int64_t>(size), 1}}};
  });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k,
                            const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute_type, cublasGemmAlgo_t algorithm) {
  const Matrices left{a, a_type, lda, 0, on_a};
  const Matrices right{b, b_type, ldb, 0, on_b};
  const Matrices result{c, c_type, ldc, 0};
  return gemm(__func__, handle, {m, n, k, 1, alpha, beta, left, right, result, compute_type, algorithm});
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m,
                                          int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
                                          long long a_stride, const void* b, cudaDataType b_type, int ldb,
                                          long long b_stride, const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_stride, int batch, cublasComputeType_t compute_type,
                                          cublasGemmAlgo_t algorithm) {
  const Matrices left{a, a_type, lda, a_stride, on_a};
  const Matrices right{b, b_type, ldb, b_stride, on_b};
  const Matrices result{c, c_type, ldc, c_stride};
  return gemm(__func__, handle, {m, n, k, batch, alpha, beta, left, right, result, compute_type, algorithm});
}

const char* cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "cuBLAS is not initialised";
    case CUBLAS_STATUS_ALLOC_FAILED: return "an allocation failed";
    case CUBLAS_STATUS_INVALID_VALUE: return "invalid argument";
    case CUBLAS_STATUS_EXECUTION_FAILED: return "the launch failed";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "not supported";
    default: return "unknown status";
  }
}

}  // extern "C"
}  // namespace simulated_gpu
