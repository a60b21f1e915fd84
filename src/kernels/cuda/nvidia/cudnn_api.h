// The part of cuDNN 9 that graphmill calls.
#pragma once

#include <array>

#include "kernels/cuda/nvidia/library.h"

namespace graphmill::cuda {

struct Cudnn {
  static const Cudnn& get();

  static constexpr int kChannelsLast = 1;
  static constexpr int kCrossCorrelation = 1;
  static constexpr int kTf32Math = 0;
  static constexpr int kFullMath = 3;
  static constexpr int kMeanPoolingWithoutPadding = 2;
  static constexpr int kPassOverNan = 0;
  static constexpr int kDeterministic = 1;
  static constexpr int kNotSupported = 3000;  // With the kinds of it, up to 3999.

  // What the heuristics say of one algorithm. It is the same for the three results of a convolution.
  struct Rating {
    int algorithm;
    int status;
    float time;
    size_t memory;
    int determinism;
    int math_type;
    std::array<int, 3> reserved;
  };

  // Each takes the descriptors of its two operands, of the convolution and of its result.
  struct Direction {
    Entry<void*, void*, void*, void*, void*, int, int*, Rating*> rate;
    Entry<void*, void*, void*, void*, void*, int, size_t*> get_workspace_size;
    Entry<void*, const void*, void*, const void*, void*, const void*, void*, int, void*, size_t, const void*, void*,
          void*>
        run;
    int last_plain_algorithm;  // The later ones transform, which rounds differently and spreads a NaN, or use atomics.
  };

  struct Lifetime {
    Entry<void**> create;
    Entry<void*> destroy;
  };

  Library library;
  Entry<void**> create{library, "cudnnCreate"};
  Entry<void*, void*> set_stream{library, "cudnnSetStream"};

  Lifetime tensors{{library, "cudnnCreateTensorDescriptor"}, {library, "cudnnDestroyTensorDescriptor"}};
  Lifetime filters{{library, "cudnnCreateFilterDescriptor"}, {library, "cudnnDestroyFilterDescriptor"}};
  Lifetime convolutions{{library, "cudnnCreateConvolutionDescriptor"}, {library, "cudnnDestroyConvolutionDescriptor"}};
  Lifetime poolings{{library, "cudnnCreatePoolingDescriptor"}, {library, "cudnnDestroyPoolingDescriptor"}};
  Entry<void*, int, int, const int*, const int*> set_tensor{library, "cudnnSetTensorNdDescriptor"};
  Entry<void*, int, int, int, const int*> set_filter{library, "cudnnSetFilterNdDescriptor"};
  Entry<void*, int, const int*, const int*, const int*, int, int> set_convolution{library,
                                                                                  "cudnnSetConvolutionNdDescriptor"};
  Entry<void*, int> set_math_type{library, "cudnnSetConvolutionMathType"};
  Entry<void*, int, int, int, const int*, const int*, const int*> set_pooling{library, "cudnnSetPoolingNdDescriptor"};

  Direction forward{{library, "cudnnGetConvolutionForwardAlgorithm_v7"},
                    {library, "cudnnGetConvolutionForwardWorkspaceSize"},
                    {library, "cudnnConvolutionForward"},
                    2};
  Direction input_gradient{{library, "cudnnGetConvolutionBackwardDataAlgorithm_v7"},
                           {library, "cudnnGetConvolutionBackwardDataWorkspaceSize"},
                           {library, "cudnnConvolutionBackwardData"},
                           1};
  Direction filter_gradient{{library, "cudnnGetConvolutionBackwardFilterAlgorithm_v7"},
                            {library, "cudnnGetConvolutionBackwardFilterWorkspaceSize"},
                            {library, "cudnnConvolutionBackwardFilter"},
                            1};

  Entry<void*, void*, const void*, void*, const void*, const void*, void*, void*> pool{library, "cudnnPoolingForward"};
  Entry<void*, void*, const void*, void*, const void*, void*, const void*, void*, const void*, const void*, void*,
        void*>
      pool_gradient{library, "cudnnPoolingBackward"};
};

}  // namespace graphmill::cuda
