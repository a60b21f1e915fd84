// cuDNN's entry points for convolution, and its algorithms. A gradient goes by the name of its tensor.
#include "libraries/convolution.h"

namespace simulated_gpu {
namespace {

constexpr cudnnStatus_t kBad = CUDNN_STATUS_BAD_PARAM;

// Every direction has these, and lists them in this order, so that a caller must look before it takes one.
// NVIDIA's forward algorithms are all deterministic, but only the list says so.
constexpr int kFailing = 2;
constexpr int kNonDeterministic = 0;
constexpr int kGood = 1;
constexpr int kAlgorithms[] = {kFailing, kNonDeterministic, kGood};

bool works(const Convolution& convolution, int algorithm) {
  return (algorithm == kGood || algorithm == kNonDeterministic) && convolution.is_supported();
}

size_t workspace_needed(const Convolution& convolution, int algorithm) {
  require(works(convolution, algorithm), CUDNN_STATUS_NOT_SUPPORTED, "algorithm ", algorithm,
          " does not take this convolution");
  return algorithm == kGood ? 1000 + 4 * element_count(convolution.w.axes) : 0;
}

template <class Result>
void list(cudnnHandle_t handle, const Convolution& convolution, int wanted, int* count, Result* results) {
  stream_of(handle);
  require(wanted > 0 && count != nullptr && results != nullptr, kBad, "there is no room for results");
  *count = std::min<int>(wanted, std::size(kAlgorithms));
  for (int i = 0; i < *count; ++i) {
    const int algorithm = kAlgorithms[i];
    const bool usable = works(convolution, algorithm);
    results[i] = {.algo = static_cast<decltype(Result::algo)>(algorithm),
                  .status = usable ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED,
                  .time = -1,
                  .memory = usable ? workspace_needed(convolution, algorithm) : 0,
                  .determinism = algorithm == kNonDeterministic ? CUDNN_NON_DETERMINISTIC : CUDNN_DETERMINISTIC,
                  .mathType = convolution.settings.math};
  }
}

void measure(cudnnHandle_t handle, const Convolution& convolution, int algorithm, size_t* size) {
  stream_of(handle);
  require(size != nullptr, kBad, "the place for the size is null");
  *size = workspace_needed(convolution, algorithm);
}

void convolve(const char* origin, cudnnHandle_t handle, const Convolution& convolution, int algorithm,
              const ConvolutionOperands& operands) {
  const size_t needed = workspace_needed(convolution, algorithm);
  const size_t given = operands.workspace == nullptr ? 0 : operands.workspace_size;
  require(given >= needed, kBad, "the workspace has ", given, " bytes, but the algorithm needs ", needed);
  require(reinterpret_cast<uint64_t>(operands.workspace) % 16 == 0, CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER,
          "the workspace is not aligned to 16 bytes");
  enqueue_convolution(origin, stream_of(handle), convolution, operands, algorithm == kGood);
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                     cudnnFilterDescriptor_t w,
                                                     cudnnConvolutionDescriptor_t convolution,
                                                     cudnnTensorDescriptor_t y, int wanted, int* count,
                                                     cudnnConvolutionFwdAlgoPerf_t* results) {
  return dnn_call(__func__, [&] { list(handle, {Direction::kForward, x, w, convolution, y}, wanted, count, results); });
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                      cudnnFilterDescriptor_t w,
                                                      cudnnConvolutionDescriptor_t convolution,
                                                      cudnnTensorDescriptor_t y, cudnnConvolutionFwdAlgo_t algorithm,
                                                      size_t* size) {
  return dnn_call(__func__, [&] { measure(handle, {Direction::kForward, x, w, convolution, y}, algorithm, size); });
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t x,
                                      const void* x_data, cudnnFilterDescriptor_t w, const void* w_data,
                                      cudnnConvolutionDescriptor_t convolution, cudnnConvolutionFwdAlgo_t algorithm,
                                      void* workspace, size_t workspace_size, const void* beta,
                                      cudnnTensorDescriptor_t y, void* y_data) {
  return dnn_call(__func__, [&, origin = __func__] {
    convolve(origin, handle, {Direction::kForward, x, w, convolution, y}, algorithm,
             {alpha, beta, x_data, w_data, y_data, workspace, workspace_size});
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(cudnnHandle_t handle, cudnnFilterDescriptor_t w,
                                                          cudnnTensorDescriptor_t y,
                                                          cudnnConvolutionDescriptor_t convolution,
                                                          cudnnTensorDescriptor_t x, int wanted, int* count,
                                                          cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return dnn_call(__func__, [&] {
    list(handle, {Direction::kBackwardData, x, w, convolution, y}, wanted, count, results);
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t handle, cudnnFilterDescriptor_t w,
                                                           cudnnTensorDescriptor_t y,
                                                           cudnnConvolutionDescriptor_t convolution,
                                                           cudnnTensorDescriptor_t x,
                                                           cudnnConvolutionBwdDataAlgo_t algorithm, size_t* size) {
  return dnn_call(__func__, [&] {
    measure(handle, {Direction::kBackwardData, x, w, convolution, y}, algorithm, size);
  });
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha, cudnnFilterDescriptor_t w,
                                           const void* w_data, cudnnTensorDescriptor_t y, const void* y_data,
                                           cudnnConvolutionDescriptor_t convolution,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                           size_t workspace_size, const void* beta, cudnnTensorDescriptor_t x,
                                           void* x_data) {
  return dnn_call(__func__, [&, origin = __func__] {
    convolve(origin, handle, {Direction::kBackwardData, x, w, convolution, y}, algorithm,
             {alpha, beta, x_data, w_data, y_data, workspace, workspace_size});
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                            cudnnTensorDescriptor_t y,
                                                            cudnnConvolutionDescriptor_t convolution,
                                                            cudnnFilterDescriptor_t w, int wanted, int* count,
                                                            cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return dnn_call(__func__, [&] {
    list(handle, {Direction::kBackwardFilter, x, w, convolution, y}, wanted, count, results);
  });
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                             cudnnTensorDescriptor_t y,
                                                             cudnnConvolutionDescriptor_t convolution,
                                                             cudnnFilterDescriptor_t w,
                                                             cudnnConvolutionBwdFilterAlgo_t algorithm, size_t* size) {
  return dnn_call(__func__, [&] {
    measure(handle, {Direction::kBackwardFilter, x, w, convolution, y}, algorithm, size);
  });
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t x,
                                             const void* x_data, cudnnTensorDescriptor_t y, const void* y_data,
                                             cudnnConvolutionDescriptor_t convolution,
                                             cudnnConvolutionBwdFilterAlgo_t algorithm, void* workspace,
                                             size_t workspace_size, const void* beta, cudnnFilterDescriptor_t w,
                                             void* w_data) {
  return dnn_call(__func__, [&, origin = __func__] {
    convolve(origin, handle, {Direction::kBackwardFilter, x, w, convolution, y}, algorithm,
             {alpha, beta, x_data, w_data, y_data, workspace, workspace_size});
  });
}

}  // extern "C"
}  // namespace simulated_gpu
