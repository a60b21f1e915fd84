// Max pooling of regions of interest to a fixed size, as in Fast R-CNN (Girshick, 2015). It is written as an op for
// TensorFlow 1.x is, and compiles for either.
#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/shape_inference.h"
#include "tensorflow/core/util/work_sharder.h"

namespace tensorflow {
namespace {

constexpr int kRegionFields = 5;  // The image's number, then left, top, right and bottom, all inclusive.

Status pooled_shapes(shape_inference::InferenceContext* c) {
  shape_inference::ShapeHandle features;
  shape_inference::ShapeHandle regions;
  shape_inference::DimensionHandle fields;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 4, &features));
  TF_RETURN_IF_ERROR(c->WithRank(c->input(1), 2, &regions));
  TF_RETURN_IF_ERROR(c->WithValue(c->Dim(regions, 1), kRegionFields, &fields));
  int height = 0;
  int width = 0;
  TF_RETURN_IF_ERROR(c->GetAttr("pooled_height", &height));
  TF_RETURN_IF_ERROR(c->GetAttr("pooled_width", &width));
  c->set_output(0, c->MakeShape({c->Dim(regions, 0), height, width, c->Dim(features, 3)}));
  c->set_output(1, c->output(0));
  return Status::OK();
}

// `argmax` has each maximum's offset in the flattened features, or -1 for a bin that lies outside its image.
REGISTER_OP("RoiPooling")
    .Input("features: T")
    .Input("regions: float")
    .Output("pooled: T")
    .Output("argmax: int64")
    .Attr("pooled_height: int >= 1")
    .Attr("pooled_width: int >= 1")
    .Attr("spatial_scale: float = 1.0")
    .Attr("T: {float, double}")
    .SetShapeFn(pooled_shapes);

REGISTER_OP("RoiPoolingGrad")
    .Input("features: T")
    .Input("argmax: int64")
    .Input("pooled_gradient: T")
    .Output("features_gradient: T")
    .Attr("T: {float, double}")
    .SetShapeFn(shape_inference::UnchangedShape);

struct Range {
  int64 begin;
  int64 end;
};

// The pixels of one of `count` bins that share [first, last], as far as they lie in an image of this size.
Range bin_range(double first, double last, int bin, int count, int64 size) {
  const double length = std::max(last - first + 1, 1.0);
  auto clipped = [size](double pixel) { return static_cast<int64>(std::fmin(std::fmax(pixel, 0), size)); };
  return {clipped(first + std::floor(length * bin / count)), clipped(first + std::ceil(length * (bin + 1) / count))};
}

template <class T>
class RoiPoolingOp : public OpKernel {
 public:
  explicit RoiPoolingOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("pooled_height", &height_));
    OP_REQUIRES_OK(context, context->GetAttr("pooled_width", &width_));
    OP_REQUIRES_OK(context, context->GetAttr("spatial_scale", &scale_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& features = context->input(0);
    const Tensor& regions = context->input(1);
    OP_REQUIRES(context, features.dims() == 4 && regions.dims() == 2 && regions.dim_size(1) == kRegionFields,
                errors::InvalidArgument("features must be [images, height, width, channels] and regions [count, 5]."));
    const auto boxes = regions.matrix<float>();
    const int64 count = regions.dim_size(0);
    for (int64 i = 0; i < count; ++i) {
      OP_REQUIRES(context, boxes(i, 0) >= 0 && boxes(i, 0) < features.dim_size(0),
                  errors::InvalidArgument("region ", i, " is in image ", boxes(i, 0), ", but there are ",
                                          features.dim_size(0), " images."));
    }

    const TensorShape shape({count, height_, width_, features.dim_size(3)});
    Tensor* pooled = nullptr;
    Tensor* argmax = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape, &pooled));
    OP_REQUIRES_OK(context, context->allocate_output(1, shape, &argmax));
    pooled->flat<T>().setZero();
    argmax->flat<int64>().setConstant(-1);

    const auto* threads = context->device()->tensorflow_cpu_worker_threads();
    const int64 cost = 8 * features.dim_size(3) * height_ * width_;
    Shard(threads->num_threads, threads->workers, count, cost, [&](int64 begin, int64 end) {
      for (int64 i = begin; i < end; ++i) {
        pool_region(features.tensor<T, 4>(), &boxes(i, 0), i, pooled->tensor<T, 4>(), argmax->tensor<int64, 4>());
      }
    });
  }

 private:
  void pool_region(typename TTypes<T, 4>::ConstTensor features, const float* box, int64 region,
                   typename TTypes<T, 4>::Tensor pooled, TTypes<int64, 4>::Tensor argmax) const {
    const auto image = static_cast<int64>(box[0]);
    auto edge = [&](int field) { return std::round(box[field] * scale_); };
    for (int row = 0; row < height_; ++row) {
      const Range ys = bin_range(edge(2), edge(4), row, height_, features.dimension(1));
      for (int column = 0; column < width_; ++column) {
        const Range xs = bin_range(edge(1), edge(3), column, width_, features.dimension(2));
        for (int64 y = ys.begin; y < ys.end; ++y) {
          for (int64 x = xs.begin; x < xs.end; ++x) {
            for (int64 channel = 0; channel < features.dimension(3); ++channel) {
              const T& value = features(image, y, x, channel);
              if (argmax(region, row, column, channel) < 0 || value > pooled(region, row, column, channel)) {
                pooled(region, row, column, channel) = value;
                argmax(region, row, column, channel) = &value - features.data();
              }
            }
          }
        }
      }
    }
  }

  int height_ = 0;
  int width_ = 0;
  float scale_ = 1;
};

template <class T>
class RoiPoolingGradOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES(context, context->input(1).IsSameSize(context->input(2)),
                errors::InvalidArgument("argmax and pooled_gradient must have one shape."));
    const auto argmax = context->input(1).flat<int64>();
    const auto incoming = context->input(2).flat<T>();
    Tensor* result = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &result));
    auto outgoing = result->flat<T>();
    outgoing.setZero();
    for (int64 i = 0; i < argmax.size(); ++i) {
      OP_REQUIRES(context, argmax(i) < outgoing.size(),
                  errors::InvalidArgument("argmax holds ", argmax(i), ", which is beyond the features."));
      if (argmax(i) >= 0) {
        outgoing(argmax(i)) += incoming(i);
      }
    }
  }
};

REGISTER_KERNEL_BUILDER(Name("RoiPooling").Device(DEVICE_CPU).TypeConstraint<float>("T"), RoiPoolingOp<float>);
REGISTER_KERNEL_BUILDER(Name("RoiPooling").Device(DEVICE_CPU).TypeConstraint<double>("T"), RoiPoolingOp<double>);
REGISTER_KERNEL_BUILDER(Name("RoiPoolingGrad").Device(DEVICE_CPU).TypeConstraint<float>("T"), RoiPoolingGradOp<float>);
REGISTER_KERNEL_BUILDER(Name("RoiPoolingGrad").Device(DEVICE_CPU).TypeConstraint<double>("T"),
                        RoiPoolingGradOp<double>);

}  // namespace
}  // namespace tensorflow
