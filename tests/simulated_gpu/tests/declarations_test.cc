// graphmill declares NVIDIA's functions and constants itself, so that it builds without the toolkit. Here the compiler
// holds those declarations against the toolkit's headers, and the test compares their names.
#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <gtest/gtest.h>
#include <nvrtc.h>

#include "kernels/cuda/nvidia/cublas.h"
#include "kernels/cuda/nvidia/cudnn_api.h"
#include "kernels/cuda/nvidia/driver.h"
#include "kernels/cuda/nvidia/nvrtc.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace graphmill::cuda {
namespace {

// A device address is a 64-bit integer to NVIDIA and a pointer to us, and an enum is an int.
template <class Ours, class Theirs>
constexpr bool is_passed_alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Target = std::remove_pointer_t<Ours>;
    if constexpr (std::is_void_v<Target>) {
      return true;
    } else {
      return sizeof(Target) == sizeof(std::remove_pointer_t<Theirs>);
    }
  } else {
    return sizeof(Ours) == sizeof(Theirs) && !std::is_floating_point_v<Theirs>;
  }
}

template <class Status, class... Ours, class... Theirs>
void expect_same(const Entry<Ours...>& entry, Status (* /*function*/)(Theirs...), const char* name) {
  static_assert(sizeof(Status) == sizeof(int) && (is_passed_alike<Ours, Theirs>() && ...));
  EXPECT_STREQ(entry.name, name);
}

// The headers map some names to later versions of them, which the second step spells out.
#define SPELLED(function) #function
#define EXPECT_DECLARES(entry, function) expect_same(entry, decltype(&(function)){}, SPELLED(function))

TEST(Declarations, Driver) {
  const Driver& driver = Driver::get();
  EXPECT_DECLARES(driver.init, cuInit);
  EXPECT_DECLARES(driver.get_version, cuDriverGetVersion);
  EXPECT_DECLARES(driver.count_devices, cuDeviceGetCount);
  EXPECT_DECLARES(driver.get_device, cuDeviceGet);
  EXPECT_DECLARES(driver.get_name, cuDeviceGetName);
  EXPECT_DECLARES(driver.get_attribute, cuDeviceGetAttribute);
  EXPECT_DECLARES(driver.get_total_memory, cuDeviceTotalMem);
  EXPECT_DECLARES(driver.retain_context, cuDevicePrimaryCtxRetain);
  EXPECT_DECLARES(driver.set_context, cuCtxSetCurrent);
  EXPECT_DECLARES(driver.allocate, cuMemAlloc);
  EXPECT_DECLARES(driver.free, cuMemFree);
  EXPECT_DECLARES(driver.allocate_pinned, cuMemAllocHost);
  EXPECT_DECLARES(driver.upload, cuMemcpyHtoDAsync);
  EXPECT_DECLARES(driver.download, cuMemcpyDtoHAsync);
  EXPECT_DECLARES(driver.copy, cuMemcpyDtoDAsync);
  EXPECT_DECLARES(driver.fill, cuMemsetD8Async);
  EXPECT_DECLARES(driver.create_stream, cuStreamCreate);
  EXPECT_DECLARES(driver.synchronize, cuStreamSynchronize);
  EXPECT_DECLARES(driver.load_module, cuModuleLoadData);
  EXPECT_DECLARES(driver.get_function, cuModuleGetFunction);
  EXPECT_DECLARES(driver.launch, cuLaunchKernel);
  EXPECT_DECLARES(driver.begin_capture, cuStreamBeginCapture);
  EXPECT_DECLARES(driver.end_capture, cuStreamEndCapture);
  EXPECT_DECLARES(driver.instantiate_graph, cuGraphInstantiateWithFlags);
  EXPECT_DECLARES(driver.launch_graph, cuGraphLaunch);
  EXPECT_DECLARES(driver.destroy_graph, cuGraphDestroy);
  EXPECT_DECLARES(driver.destroy_executable_graph, cuGraphExecDestroy);
  static_assert(Driver::kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY);
  static_assert(Driver::kNoDevice == CUDA_ERROR_NO_DEVICE);
  static_assert(Driver::kMultiprocessorCount == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  static_assert(Driver::kCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  static_assert(Driver::kCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  static_assert(Driver::kNonBlockingStream == CU_STREAM_NON_BLOCKING);
  static_assert(Driver::kRelaxedCapture == CU_STREAM_CAPTURE_MODE_RELAXED);
}

TEST(Declarations, Nvrtc) {
  const Nvrtc& nvrtc = Nvrtc::get();
  EXPECT_DECLARES(nvrtc.get_version, nvrtcVersion);
  EXPECT_DECLARES(nvrtc.count_architectures, nvrtcGetNumSupportedArchs);
  EXPECT_DECLARES(nvrtc.list_architectures, nvrtcGetSupportedArchs);
  EXPECT_DECLARES(nvrtc.create, nvrtcCreateProgram);
  EXPECT_DECLARES(nvrtc.destroy, nvrtcDestroyProgram);
  EXPECT_DECLARES(nvrtc.compile, nvrtcCompileProgram);
  EXPECT_DECLARES(nvrtc.get_log_size, nvrtcGetProgramLogSize);
  EXPECT_DECLARES(nvrtc.get_log, nvrtcGetProgramLog);
  EXPECT_DECLARES(nvrtc.get_cubin_size, nvrtcGetCUBINSize);
  EXPECT_DECLARES(nvrtc.get_cubin, nvrtcGetCUBIN);
  EXPECT_DECLARES(nvrtc.get_ptx_size, nvrtcGetPTXSize);
  EXPECT_DECLARES(nvrtc.get_ptx, nvrtcGetPTX);
}

TEST(Declarations, Cublas) {
  const Cublas& cublas = Cublas::get();
  EXPECT_DECLARES(cublas.create, cublasCreate);
  EXPECT_DECLARES(cublas.set_stream, cublasSetStream);
  EXPECT_DECLARES(cublas.set_workspace, cublasSetWorkspace);
  // In C++ these two have overloads for older callers, of the same widths.
  using Handle = cublasHandle_t;
  using Operation = cublasOperation_t;
  using Type = cudaDataType;
  using GemmEx =
      cublasStatus_t (*)(Handle, Operation, Operation, int, int, int, const void*, const void*, Type, int, const void*,
                         Type, int, const void*, void*, Type, int, cublasComputeType_t, cublasGemmAlgo_t);
  using BatchedEx = cublasStatus_t (*)(Handle, Operation, Operation, int, int, int, const void*, const void*, Type, int,
                                       long long, const void*, Type, int, long long, const void*, void*, Type, int,
                                       long long, int, cublasComputeType_t, cublasGemmAlgo_t);
  expect_same(cublas.gemm, GemmEx{cublasGemmEx}, "cublasGemmEx");
  expect_same(cublas.batched_gemm, BatchedEx{cublasGemmStridedBatchedEx}, "cublasGemmStridedBatchedEx");
}

TEST(Declarations, Cudnn) {
  const Cudnn& cudnn = Cudnn::get();
  EXPECT_DECLARES(cudnn.create, cudnnCreate);
  EXPECT_DECLARES(cudnn.set_stream, cudnnSetStream);
  EXPECT_DECLARES(cudnn.tensors.create, cudnnCreateTensorDescriptor);
  EXPECT_DECLARES(cudnn.tensors.destroy, cudnnDestroyTensorDescriptor);
  EXPECT_DECLARES(cudnn.filters.create, cudnnCreateFilterDescriptor);
  EXPECT_DECLARES(cudnn.filters.destroy, cudnnDestroyFilterDescriptor);
  EXPECT_DECLARES(cudnn.convolutions.create, cudnnCreateConvolutionDescriptor);
  EXPECT_DECLARES(cudnn.convolutions.destroy, cudnnDestroyConvolutionDescriptor);
  EXPECT_DECLARES(cudnn.poolings.create, cudnnCreatePoolingDescriptor);
  EXPECT_DECLARES(cudnn.poolings.destroy, cudnnDestroyPoolingDescriptor);
  EXPECT_DECLARES(cudnn.set_tensor, cudnnSetTensorNdDescriptor);
  EXPECT_DECLARES(cudnn.set_filter, cudnnSetFilterNdDescriptor);
  EXPECT_DECLARES(cudnn.set_convolution, cudnnSetConvolutionNdDescriptor);
  EXPECT_DECLARES(cudnn.set_math_type, cudnnSetConvolutionMathType);
  EXPECT_DECLARES(cudnn.set_pooling, cudnnSetPoolingNdDescriptor);
  EXPECT_DECLARES(cudnn.forward.rate, cudnnGetConvolutionForwardAlgorithm_v7);
  EXPECT_DECLARES(cudnn.forward.get_workspace_size, cudnnGetConvolutionForwardWorkspaceSize);
  EXPECT_DECLARES(cudnn.forward.run, cudnnConvolutionForward);
  EXPECT_DECLARES(cudnn.input_gradient.rate, cudnnGetConvolutionBackwardDataAlgorithm_v7);
  EXPECT_DECLARES(cudnn.input_gradient.get_workspace_size, cudnnGetConvolutionBackwardDataWorkspaceSize);
  EXPECT_DECLARES(cudnn.input_gradient.run, cudnnConvolutionBackwardData);
  EXPECT_DECLARES(cudnn.filter_gradient.rate, cudnnGetConvolutionBackwardFilterAlgorithm_v7);
  EXPECT_DECLARES(cudnn.filter_gradient.get_workspace_size, cudnnGetConvolutionBackwardFilterWorkspaceSize);
  EXPECT_DECLARES(cudnn.filter_gradient.run, cudnnConvolutionBackwardFilter);
  EXPECT_DECLARES(cudnn.pool, cudnnPoolingForward);
  EXPECT_DECLARES(cudnn.pool_gradient, cudnnPoolingBackward);
  EXPECT_EQ(cudnn.forward.last_plain_algorithm, CUDNN_CONVOLUTION_FWD_ALGO_GEMM);
  EXPECT_EQ(cudnn.input_gradient.last_plain_algorithm, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1);
  EXPECT_EQ(cudnn.filter_gradient.last_plain_algorithm, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1);
  static_assert(Cudnn::kNotSupported == CUDNN_STATUS_NOT_SUPPORTED);
  static_assert(Cudnn::kChannelsLast == CUDNN_TENSOR_NHWC);
  static_assert(Cudnn::kCrossCorrelation == CUDNN_CROSS_CORRELATION);
  static_assert(Cudnn::kTf32Math == CUDNN_DEFAULT_MATH);
  static_assert(Cudnn::kFullMath == CUDNN_FMA_MATH);
  static_assert(Cudnn::kMeanPoolingWithoutPadding == CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING);
  static_assert(Cudnn::kPassOverNan == CUDNN_NOT_PROPAGATE_NAN);
  static_assert(Cudnn::kDeterministic == CUDNN_DETERMINISTIC);
  static_assert(offsetof(Cudnn::Rating, memory) == offsetof(cudnnConvolutionFwdAlgoPerf_t, memory));
  static_assert(offsetof(Cudnn::Rating, determinism) == offsetof(cudnnConvolutionFwdAlgoPerf_t, determinism));
}

}  // namespace
}  // namespace graphmill::cuda
