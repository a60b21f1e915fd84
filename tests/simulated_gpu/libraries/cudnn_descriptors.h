#pragma once

#include <cudnn.h>

#include "driver/stream.h"
#include "libraries/arrays.h"
#include "libraries/windows.h"

namespace simulated_gpu {

struct TensorDescriptor {
  static constexpr const char* kName = "tensor descriptor";
  cudnnDataType_t type;
  Layout axes;  // N, C and then the spatial ones, whatever their order in memory.

  bool operator==(const TensorDescriptor&) const = default;
};

struct FilterDescriptor {
  static constexpr const char* kName = "filter descriptor";
  cudnnDataType_t type;
  cudnnTensorFormat_t format;
  Layout axes;  // K, C and then the spatial ones.
};

struct ConvolutionDescriptor {
  static constexpr const char* kName = "convolution descriptor";
  std::vector<WindowAxis> axes;  // Without their sizes, which are the filter's.
  cudnnConvolutionMode_t mode;
  cudnnDataType_t compute_type;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
};

struct PoolingDescriptor {
  static constexpr const char* kName = "pooling descriptor";
  std::vector<WindowAxis> axes;
  cudnnPoolingMode_t mode;
  cudnnNanPropagation_t nans;
};

// Each refuses a descriptor that was never set.
const TensorDescriptor& described(cudnnTensorDescriptor_t handle);
const FilterDescriptor& described(cudnnFilterDescriptor_t handle);
const ConvolutionDescriptor& described(cudnnConvolutionDescriptor_t handle);
const PoolingDescriptor& described(cudnnPoolingDescriptor_t handle);

// Refuses a handle that is not the current context's.
CUstream stream_of(cudnnHandle_t handle);

// Checks the ranks, the types, the batch and the spatial extents of an operation's input and output.
void check_window(const TensorDescriptor& x, const TensorDescriptor& y, const std::vector<WindowAxis>& window);

// Refuses a null or misaligned address.
Array array_at(const void* address, cudnnDataType_t type, Layout layout);

inline Layout channels_last(Layout axes) {
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  return axes;
}

inline cudnnStatus_t dnn_call(const char* function, absl::FunctionRef<void()> body) {
  return library_call(function, CUDNN_STATUS_EXECUTION_FAILED, body);
}

}  // namespace simulated_gpu
