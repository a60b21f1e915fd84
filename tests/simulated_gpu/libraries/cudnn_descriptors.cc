// cuDNN's handle and descriptors.
#include "libraries/cudnn_descriptors.h"

#include <climits>

#include "driver/handles.h"

namespace simulated_gpu {
namespace {

constexpr cudnnStatus_t kBad = CUDNN_STATUS_BAD_PARAM;
constexpr cudnnStatus_t kUnsupported = CUDNN_STATUS_NOT_SUPPORTED;

struct Dnn {
  static constexpr const char* kName = "cuDNN handle";
  Context* context;
  CUstream stream = nullptr;
};

using DnnHandles = Handles<Dnn, cudnnHandle_t, kBad>;
using Tensors = Handles<TensorDescriptor, cudnnTensorDescriptor_t, kBad>;
using Filters = Handles<FilterDescriptor, cudnnFilterDescriptor_t, kBad>;
using Convolutions = Handles<ConvolutionDescriptor, cudnnConvolutionDescriptor_t, kBad>;
using Poolings = Handles<PoolingDescriptor, cudnnPoolingDescriptor_t, kBad>;

template <class Descriptor>
const Descriptor& already_set(Descriptor& descriptor) {
  require(!descriptor.axes.empty(), kBad, "the ", Descriptor::kName, " was never set");
  return descriptor;
}

void check_rank(int rank, int least, int most) {
  require(rank >= least, kBad, rank, " dimensions are too few");
  require(rank <= most, kUnsupported, rank, " dimensions are too many");
}

void check_at_least(int least, const char* what, const int* values, int count) {
  require(values != nullptr, kBad, "the array of each ", what, " is null");
  for (int i = 0; i < count; ++i) {
    require(values[i] >= least, kBad, what, " ", i, " is ", values[i]);
  }
}

}  // namespace

const TensorDescriptor& described(cudnnTensorDescriptor_t handle) { return already_set(Tensors::get(handle)); }

const FilterDescriptor& described(cudnnFilterDescriptor_t handle) { return already_set(Filters::get(handle)); }

const ConvolutionDescriptor& described(cudnnConvolutionDescriptor_t handle) {
  return already_set(Convolutions::get(handle));
}

const PoolingDescriptor& described(cudnnPoolingDescriptor_t handle) { return already_set(Poolings::get(handle)); }

CUstream stream_of(cudnnHandle_t handle) {
  const Dnn& dnn = DnnHandles::get(handle);
  require(dnn.context == &current_context(), CUDA_ERROR_INVALID_CONTEXT, "the handle belongs to another context");
  return dnn.stream;
}

void check_window(const TensorDescriptor& x, const TensorDescriptor& y, const std::vector<WindowAxis>& window) {
  require(x.axes.size() == window.size() + 2 && y.axes.size() == x.axes.size(), kBad, "the descriptors' ranks differ");
  require(window.size() == 2 || window.size() == 3, kUnsupported, "tensors must have 4 or 5 dimensions");
  require(x.type == y.type, kBad, "the tensors' types differ");
  require(x.type == CUDNN_DATA_FLOAT || x.type == CUDNN_DATA_DOUBLE, kUnsupported,
          "only float and double are simulated");
  require(x.axes[0].extent == y.axes[0].extent, kBad, "the tensors' batch sizes differ");
  for (size_t i = 0; i < window.size(); ++i) {
    const WindowAxis& axis = window[i];
    const int64_t room = x.axes[i + 2].extent + 2 * axis.padding - ((axis.size - 1) * axis.dilation + 1);
    require(room >= 0, kBad, "the window is larger than the padded input on spatial axis ", i);
    require(y.axes[i + 2].extent == 1 + room / axis.stride, kBad, "the output's spatial axis ", i, " has ",
            y.axes[i + 2].extent, " positions, but the formula gives ", 1 + room / axis.stride);
  }
}

Array array_at(const void* address, cudnnDataType_t type, Layout layout) {
  const size_t element_size = type == CUDNN_DATA_DOUBLE ? sizeof(double) : sizeof(float);
  require(address != nullptr, kBad, "a tensor's address is null");
  require(reinterpret_cast<uint64_t>(address) % element_size == 0, CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER,
          "a tensor is not aligned to its elements");
  return {address, element_size, std::move(layout)};
}

extern "C" {

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return library_call(__func__, CUDNN_STATUS_NOT_INITIALIZED, [&] {
    require_no_strict_capture();
    DnnHandles::create(handle, {.context = &current_context()});
  });
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return dnn_call(__func__, [&] {
    stream_of(handle);
    DnnHandles::get(handle).stream = stream;
  });
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  switch (status) {
    case CUDNN_STATUS_SUCCESS: return "CUDNN_STATUS_SUCCESS";
    case CUDNN_STATUS_NOT_INITIALIZED: return "CUDNN_STATUS_NOT_INITIALIZED";
    case CUDNN_STATUS_BAD_PARAM: return "CUDNN_STATUS_BAD_PARAM";
    case CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER: return "CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER";
    case CUDNN_STATUS_NOT_SUPPORTED: return "CUDNN_STATUS_NOT_SUPPORTED";
    case CUDNN_STATUS_EXECUTION_FAILED: return "CUDNN_STATUS_EXECUTION_FAILED";
    default: return "CUDNN_UNKNOWN_STATUS";
  }
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* handle) {
  return dnn_call(__func__, [&] { Tensors::create(handle, {}); });
}

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t handle) {
  return dnn_call(__func__, [&] { Tensors::destroy(handle); });
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* handle) {
  return dnn_call(__func__, [&] { Filters::create(handle, {}); });
}

cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t handle) {
  return dnn_call(__func__, [&] { Filters::destroy(handle); });
}

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* handle) {
  return dnn_call(__func__, [&] { Convolutions::create(handle, {}); });
}

cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t handle) {
  return dnn_call(__func__, [&] { Convolutions::destroy(handle); });
}

cudnnStatus_t cudnnCreatePoolingDescriptor(cudnnPoolingDescriptor_t* handle) {
  return dnn_call(__func__, [&] { Poolings::create(handle, {}); });
}

cudnnStatus_t cudnnDestroyPoolingDescriptor(cudnnPoolingDescriptor_t handle) {
  return dnn_call(__func__, [&] { Poolings::destroy(handle); });
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t handle, cudnnDataType_t type, int rank,
                                         const int extents[], const int strides[]) {
  return dnn_call(__func__, [&] {
    check_rank(rank, 3, CUDNN_DIM_MAX);
    check_at_least(1, "extent", extents, rank);
    check_at_least(1, "stride", strides, rank);
    Layout axes;
    for (int i = 0; i < rank; ++i) {
      axes.push_back({extents[i], strides[i]});
      require(std::max(reach(axes), element_count(axes)) <= INT_MAX, kUnsupported, "2^31 elements or more");
    }
    Tensors::get(handle) = {type, axes};
  });
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t handle, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int extents[]) {
  return dnn_call(__func__, [&] {
    check_rank(rank, 3, CUDNN_DIM_MAX);
    check_at_least(1, "extent", extents, rank);
    require(format == CUDNN_TENSOR_NCHW || format == CUDNN_TENSOR_NHWC, kBad, "the format must be NCHW or NHWC");
    // The format changes the strides, and not the order of the extents.
    Layout axes(rank);
    int64_t stride = 1;
    const auto place = [&](int axis) {
      axes[axis] = {extents[axis], stride};
      stride *= extents[axis];
      require(stride <= INT_MAX, kUnsupported, "2^31 elements or more");
    };
    if (format == CUDNN_TENSOR_NHWC) {
      place(1);
    }
    for (int axis = rank - 1; axis >= 0; --axis) {
      if (axis != 1 || format == CUDNN_TENSOR_NCHW) {
        place(axis);
      }
    }
    Filters::get(handle) = {type, format, axes};
  });
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t handle, int rank, const int paddings[],
                                              const int strides[], const int dilations[], cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute_type) {
  return dnn_call(__func__, [&] {
    check_rank(rank, 1, CUDNN_DIM_MAX - 2);
    check_at_least(0, "padding", paddings, rank);
    check_at_least(1, "stride", strides, rank);
    check_at_least(1, "dilation", dilations, rank);
    require(mode == CUDNN_CONVOLUTION || mode == CUDNN_CROSS_CORRELATION, kBad, "unknown mode");
    ConvolutionDescriptor& convolution = Convolutions::get(handle);
    convolution = {.mode = mode, .compute_type = compute_type, .math = convolution.math};
    for (int i = 0; i < rank; ++i) {
      convolution.axes.push_back({.padding = paddings[i], .stride = strides[i], .dilation = dilations[i]});
    }
  });
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t handle, cudnnMathType_t math) {
  return dnn_call(__func__, [&] {
    require(math <= CUDNN_FMA_MATH, kBad, "unknown math type");
    Convolutions::get(handle).math = math;
  });
}

cudnnStatus_t cudnnSetPoolingNdDescriptor(cudnnPoolingDescriptor_t handle, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t nans, int rank, const int sizes[], const int paddings[],
                                          const int strides[]) {
  return dnn_call(__func__, [&] {
    check_rank(rank, 1, CUDNN_DIM_MAX - 2);
    check_at_least(1, "size", sizes, rank);
    check_at_least(0, "padding", paddings, rank);
    check_at_least(1, "stride", strides, rank);
    require(mode <= CUDNN_POOLING_MAX_DETERMINISTIC && nans <= CUDNN_PROPAGATE_NAN, kBad, "unknown mode");
    PoolingDescriptor& pooling = Poolings::get(handle);
    pooling = {.mode = mode, .nans = nans};
    for (int i = 0; i < rank; ++i) {
      pooling.axes.push_back({sizes[i], paddings[i], strides[i]});
    }
  });
}

}  // extern "C"
}  // namespace simulated_gpu
