#include <cublas_v2.h>
#include <cudnn.h>

#include <cmath>
#include <complex>

#include "tests/device.h"

namespace simulated_gpu {
namespace {

using Floats = std::vector<float>;

constexpr float kOne = 1;
constexpr float kZero = 0;

template <class T = float>
void* on_device(const std::vector<T>& values) {
  return reinterpret_cast<void*>(upload(values));
}

template <class T = float>
std::vector<T> from_device(void* address, size_t count) {
  return download<T>(reinterpret_cast<CUdeviceptr>(address), count);
}

cublasHandle_t make_blas() {
  CUstream queue = stream();
  cublasHandle_t blas = nullptr;
  EXPECT_EQ(cublasCreate(&blas), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cublasSetStream(blas, queue), CUBLAS_STATUS_SUCCESS);
  return blas;
}

cudnnHandle_t make_dnn() {
  CUstream queue = stream();
  cudnnHandle_t dnn = nullptr;
  EXPECT_EQ(cudnnCreate(&dnn), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(cudnnSetStream(dnn, queue), CUDNN_STATUS_SUCCESS);
  return dnn;
}

cudnnTensorDescriptor_t nhwc_image(int height, int width, int channels) {
  const int extents[] = {1, channels, height, width};
  const int strides[] = {height * width * channels, 1, width * channels, channels};
  cudnnTensorDescriptor_t tensor = nullptr;
  cudnnCreateTensorDescriptor(&tensor);
  EXPECT_EQ(cudnnSetTensorNdDescriptor(tensor, CUDNN_DATA_FLOAT, 4, extents, strides), CUDNN_STATUS_SUCCESS);
  return tensor;
}

TEST(Cublas, MultipliesColumnMajorMatricesAndRoundsForTf32) {
  cublasHandle_t blas = make_blas();
  void* a = on_device({1, 2, 3, 4, 5, 2049});
  void* b = on_device({1, 0, 1, 0, 10, 0});
  void* c = on_device(Floats(4, NAN));
  const auto gemm = [&](int lda, cublasComputeType_t compute_type, void* result) {
    return cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &kOne, a, CUDA_R_32F, lda, b, CUDA_R_32F, 3, &kZero,
                        result, CUDA_R_32F, 2, compute_type, CUBLAS_GEMM_DEFAULT);
  };
  ASSERT_EQ(gemm(2, CUBLAS_COMPUTE_32F, c), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(from_device(c, 4), (Floats{6, 2051, 30, 40}));
  ASSERT_EQ(gemm(2, CUBLAS_COMPUTE_32F_FAST_TF32, c), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(from_device(c, 4), (Floats{6, 2052, 30, 40}));
  EXPECT_EQ(gemm(1, CUBLAS_COMPUTE_32F, c), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(gemm(2, CUBLAS_COMPUTE_32F, a), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(gemm(2, CUBLAS_COMPUTE_64F, c), CUBLAS_STATUS_NOT_SUPPORTED);
}

TEST(Cublas, ConjugatesAndBroadcastsInABatch) {
  using Complex = std::complex<double>;
  const Complex one = 1;
  void* a = on_device<Complex>({{0, 1}, 2, 3, {0, 4}});
  void* b = on_device<Complex>({1, 10});
  void* c = on_device<Complex>({100, 200});
  ASSERT_EQ(cublasGemmStridedBatchedEx(make_blas(), CUBLAS_OP_C, CUBLAS_OP_T, 1, 1, 2, &one, a, CUDA_C_64F, 2, 2, b,
                                       CUDA_C_64F, 1, 0, &one, c, CUDA_C_64F, 1, 1, 2, CUBLAS_COMPUTE_64F,
                                       CUBLAS_GEMM_DEFAULT),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(from_device<Complex>(c, 2), (std::vector<Complex>{{120, -1}, {203, -40}}));
}

// A row of 3 pixels with 2 channels, under 2 filters of 2 taps. With the padding and a stride of 2, the windows are
// (nothing, pixel 0) and (pixel 1, pixel 2).
TEST(Cudnn, ConvolvesInAllThreeDirections) {
  cudnnHandle_t dnn = make_dnn();
  cudnnTensorDescriptor_t x = nhwc_image(1, 3, 2);
  cudnnTensorDescriptor_t y = nhwc_image(1, 2, 2);
  cudnnFilterDescriptor_t w = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  const int extents[] = {2, 2, 1, 2};
  const int paddings[] = {0, 1};
  const int strides[] = {1, 2};
  const int dilations[] = {1, 1};
  cudnnCreateFilterDescriptor(&w);
  cudnnSetFilterNdDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, 4, extents);
  cudnnCreateConvolutionDescriptor(&convolution);
  cudnnSetConvolutionNdDescriptor(convolution, 2, paddings, strides, dilations, CUDNN_CROSS_CORRELATION,
                                  CUDNN_DATA_FLOAT);

  int count = 0;
  cudnnConvolutionFwdAlgoPerf_t found[CUDNN_CONVOLUTION_FWD_ALGO_COUNT];
  EXPECT_EQ(cudnnGetConvolutionForwardAlgorithm_v7(dnn, x, w, convolution, x, std::size(found), &count, found),
            CUDNN_STATUS_BAD_PARAM);
  ASSERT_EQ(cudnnGetConvolutionForwardAlgorithm_v7(dnn, x, w, convolution, y, std::size(found), &count, found),
            CUDNN_STATUS_SUCCESS);
  const cudnnConvolutionFwdAlgoPerf_t good = found[count - 1];
  void* workspace = on_device(std::vector<char>(good.memory));
  void* pixels = on_device({1, 2, 3, 4, 5, 2049});
  void* weights = on_device({1, 2, 3, 4, 0, 0, 0, 1});
  void* dy = on_device({1, 10, 2, 0});
  void* result = on_device(Floats(8, NAN));
  const auto forward = [&](size_t workspace_size) {
    return cudnnConvolutionForward(dnn, &kOne, x, pixels, w, weights, convolution, good.algo, workspace, workspace_size,
                                   &kZero, y, result);
  };
  EXPECT_EQ(forward(good.memory - 1), CUDNN_STATUS_BAD_PARAM);
  ASSERT_EQ(forward(good.memory), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(from_device(result, 4), (Floats{11, 2, 8226, 2050}));
  cudnnSetConvolutionMathType(convolution, CUDNN_FMA_MATH);
  ASSERT_EQ(forward(good.memory), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(from_device(result, 4), (Floats{11, 2, 8222, 2049}));

  ASSERT_EQ(cudnnConvolutionBackwardData(dnn, &kOne, w, weights, y, dy, convolution, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1,
                                         workspace, good.memory, &kZero, x, result),
            CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(from_device(result, 6), (Floats{3, 14, 2, 4, 6, 8}));
  ASSERT_EQ(
      cudnnConvolutionBackwardFilter(dnn, &kOne, x, pixels, y, dy, convolution, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1,
                                     workspace, good.memory, &kZero, w, result),
      CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(from_device(result, 8), (Floats{6, 8, 11, 4100, 0, 0, 10, 20}));
}

// Windows of 2 x 2 on an image of 2 x 3 that is padded at the sides.
TEST(Cudnn, PoolsAndReturnsTheGradient) {
  struct Case {
    cudnnPoolingMode_t mode;
    Floats y;
    Floats dx;
  };
  const Case cases[] = {{CUDNN_POOLING_MAX_DETERMINISTIC, {-1, 6}, {4, 0, 8, 0, 0, 0}},
                        {CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING, {-2, 4}, {2, 2, 2, 2, 2, 2}},
                        {CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING, {-1, 4}, {1, 2, 2, 1, 2, 2}}};
  cudnnHandle_t dnn = make_dnn();
  cudnnTensorDescriptor_t x = nhwc_image(2, 3, 1);
  cudnnTensorDescriptor_t y = nhwc_image(1, 2, 1);
  cudnnPoolingDescriptor_t pooling = nullptr;
  cudnnCreatePoolingDescriptor(&pooling);
  const int twos[] = {2, 2};
  const int paddings[] = {0, 1};
  void* pixels = on_device({-1, 2, 6, -3, 6, 2});
  void* dy = on_device({4, 8});
  void* pooled = on_device(Floats(2, NAN));
  void* dx = on_device(Floats(6, NAN));
  for (const Case& expected : cases) {
    cudnnSetPoolingNdDescriptor(pooling, expected.mode, CUDNN_PROPAGATE_NAN, 2, twos, paddings, twos);
    ASSERT_EQ(cudnnPoolingForward(dnn, pooling, &kOne, x, pixels, &kZero, y, pooled), CUDNN_STATUS_SUCCESS);
    ASSERT_EQ(cudnnPoolingBackward(dnn, pooling, &kOne, y, pooled, y, dy, x, pixels, &kZero, x, dx),
              CUDNN_STATUS_SUCCESS);
    EXPECT_EQ(from_device(pooled, 2), expected.y);
    EXPECT_EQ(from_device(dx, 6), expected.dx);
  }
}

}  // namespace
}  // namespace simulated_gpu
