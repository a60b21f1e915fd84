// Ops that use the headers under tensorflow/core, as existing ops do.
#include <numeric>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/util/work_sharder.h"

using namespace tensorflow;
using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

REGISTER_OP("DescribeAttrs")
    .Attr("out_type: {int32, numbertype} = DT_HALF")
    .Attr("count: int >= -1 = 3")
    .Attr("rate : float = 1e-2")
    .Attr("on: bool = true")
    .Attr("mode: {'a b', \"c\"} = 'a b'")
    .Attr("sizes: list(int) >= 1 = [1, 2]")
    .Attr("words: list(string) = []")
    .Attr("shape: shape = { dim { size: 2 } dim { size: 3 } }")
    .Attr("value: tensor = { dtype: DT_INT32 int_val: 5 }")
    .Output("text: string")
    .SetShapeFn(shape_inference::ScalarShape)
    .Doc("Lists its attributes.");

class DescribeAttrsOp : public OpKernel {
 public:
  explicit DescribeAttrsOp(OpKernelConstruction* context) : OpKernel(context) {
    DataType dtype = DT_INVALID;
    int count = 0;
    float rate = 0;
    bool on = false;
    string mode;
    std::vector<int64> sizes;
    std::vector<string> words;
    TensorShape shape;
    OP_REQUIRES_OK(context, context->GetAttr("out_type", &dtype));
    OP_REQUIRES_OK(context, context->GetAttr("count", &count));
    OP_REQUIRES_OK(context, context->GetAttr("rate", &rate));
    OP_REQUIRES_OK(context, context->GetAttr("on", &on));
    OP_REQUIRES_OK(context, context->GetAttr("mode", &mode));
    OP_REQUIRES_OK(context, context->GetAttr("sizes", &sizes));
    OP_REQUIRES_OK(context, context->GetAttr("words", &words));
    OP_REQUIRES_OK(context, context->GetAttr("shape", &shape));
    OP_REQUIRES_OK(context, context->GetAttr("value", &value_));
    text_ = strings::StrCat(name(), " ", DataTypeString(dtype), " ", count, " ", rate, " ", on ? "on " : "off ", mode,
                            " ", sizes.back(), " ", words.size(), " ", shape.DebugString(), " ");
  }

  void Compute(OpKernelContext* context) override {
    Tensor* text = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output("text", TensorShape({}), &text));
    text->scalar<string>()() = strings::StrCat(text_, value_.scalar<int32>()());
  }

 private:
  string text_;
  Tensor value_;
};
REGISTER_KERNEL_BUILDER(Name("DescribeAttrs").Device(DEVICE_CPU), DescribeAttrsOp);

// Gives the input of its previous run, and of each listed tensor all rows but the first.
REGISTER_OP("DelayAndTrim")
    .Input("x: float")
    .Input("tensors: Types")
    .Output("previous: float")
    .Output("trimmed: Types")
    .Attr("Types: list(type)")
    .SetIsStateful();

class DelayAndTrimOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const mutex_lock lock(mutex_);
    context->set_output(0, previous_.NumElements() > 0 ? previous_ : context->input(0));
    previous_ = context->input(0);
    OpInputList tensors;
    OpOutputList trimmed;
    OP_REQUIRES_OK(context, context->input_list("tensors", &tensors));
    OP_REQUIRES_OK(context, context->output_list("trimmed", &trimmed));
    for (int i = 0; i < tensors.size(); ++i) {
      trimmed.set(i, tensors[i].Slice(1, tensors[i].dim_size(0)));
    }
  }

 private:
  mutex mutex_;
  Tensor previous_ GUARDED_BY(mutex_);
};
REGISTER_KERNEL_BUILDER(Name("DelayAndTrim").Device(DEVICE_CPU), DelayAndTrimOp);

REGISTER_OP("SumRowsOfAll")
    .Input("terms: N * T")
    .Output("sums: T")
    .Attr("N: int")
    .Attr("T: realnumbertype")
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle shape;
      TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(0), 1, &shape));
      for (int i = 1; i < c->num_inputs(); ++i) {
        TF_RETURN_IF_ERROR(c->Merge(shape, c->input(i), &shape));
      }
      TF_RETURN_IF_ERROR(c->Subshape(shape, 0, -1, &shape));
      c->set_output(0, shape);
      return Status::OK();
    });

void launch_on_gpu(const Eigen::GpuDevice& device);  // Defined in a file that only nvcc compiles.

template <class Device, class T>
class SumRowsOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    TensorShape shape = context->input(0).shape();
    Tensor total;
    OP_REQUIRES_OK(context, context->allocate_temp(DataTypeToEnum<T>::value, shape, &total));
    total.flat<T>().setZero();
    for (int i = 0; i < context->num_inputs(); ++i) {
      CHECK_EQ(context->input(i).shape(), shape) << "for term " << i;
      total.flat<T>().device(context->eigen_device<Device>()) += context->input(i).flat<T>();
    }
    shape.RemoveLastDims(1);
    Tensor* result = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape, &result));
    const auto rows = total.flat_inner_dims<T>();
    auto sums = result->flat<T>();
    const auto* threads = context->device()->tensorflow_cpu_worker_threads();
    Shard(threads->num_threads, threads->workers, sums.size(), 100000, [&](int64 begin, int64 end) {
      for (int64 row = begin; row < end; ++row) {
        sums(row) = std::accumulate(&rows(row, 0), &rows(row, 0) + rows.dimension(1), T(0));
      }
    });
  }
};

class GpuOp : public OpKernel {
 public:
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override { launch_on_gpu(context->eigen_device<Eigen::GpuDevice>()); }
};

#define REGISTER_SUM(T)                                                                   \
  REGISTER_KERNEL_BUILDER(Name("SumRowsOfAll").Device(DEVICE_CPU).TypeConstraint<T>("T"), \
                          SumRowsOp<Eigen::ThreadPoolDevice, T>)
TF_CALL_float(REGISTER_SUM);
TF_CALL_int64(REGISTER_SUM);
REGISTER_KERNEL_BUILDER(Name("SumRowsOfAll").Device(DEVICE_GPU).TypeConstraint<double>("T"), GpuOp);

// Its shape is `shape`, followed by some arithmetic on x's first dimension and `number`.
REGISTER_OP("ShapesOnGpu")
    .Input("x: float")
    .Input("shape: int32")
    .Input("number: int32")
    .Output("y: float")
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle shape;
      DimensionHandle number;
      const DimensionHandle rows = c->Dim(c->input(0), 0);
      std::vector<DimensionHandle> dims(7);
      TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(1, &shape));
      TF_RETURN_IF_ERROR(c->MakeDimForScalarInput(2, &number));
      TF_RETURN_IF_ERROR(c->Add(rows, number, &dims[0]));
      TF_RETURN_IF_ERROR(c->Subtract(rows, number, &dims[1]));
      TF_RETURN_IF_ERROR(c->Multiply(rows, number, &dims[2]));
      TF_RETURN_IF_ERROR(c->Divide(rows, number, true, &dims[3]));
      TF_RETURN_IF_ERROR(c->Min(rows, number, &dims[4]));
      TF_RETURN_IF_ERROR(c->Max(rows, number, &dims[5]));
      ShapeHandle tail;
      TF_RETURN_IF_ERROR(c->ReplaceDim(c->MakeShape(dims), -1, c->NumElements(c->input(0)), &tail));
      TF_RETURN_IF_ERROR(c->Concatenate(shape, tail, &shape));
      return c->set_output("y", {shape});
    });
REGISTER_KERNEL_BUILDER(Name("ShapesOnGpu").Device(DEVICE_GPU).HostMemory("shape"), GpuOp);
