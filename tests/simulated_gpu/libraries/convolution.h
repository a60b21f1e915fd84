#pragma once

#include "libraries/cudnn_descriptors.h"

namespace simulated_gpu {

// Which of y, x and w is computed from the other two.
enum class Direction { kForward, kBackwardData, kBackwardFilter };

// Descriptors that fit each other, copied.
struct Convolution {
  Convolution(Direction direction, cudnnTensorDescriptor_t input, cudnnFilterDescriptor_t filter,
              cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t output);

  // Whether any algorithm takes these types and layouts.
  bool is_supported() const;

  Direction direction;
  TensorDescriptor x;
  FilterDescriptor w;
  TensorDescriptor y;
  ConvolutionDescriptor settings;
};

struct ConvolutionOperands {
  const void* alpha;
  const void* beta;
  const void* x;
  const void* w;
  const void* y;
  void* workspace;
  size_t workspace_size;
};

void enqueue_convolution(const char* origin, CUstream stream, const Convolution& convolution,
                         const ConvolutionOperands& operands, bool deterministic);

}  // namespace simulated_gpu
