// What a kernel sees when it is constructed, and when it computes.
#pragma once

#include "tensorflow/core/framework/device_base.h"
#include "tensorflow/core/framework/node_view.h"
#include "tensorflow/core/platform/mutex.h"

namespace tensorflow {
namespace layer {

// What the two contexts share. The threads of a Shard may all report failures.
class KernelView : public NodeView {
 public:
  using NodeView::NodeView;

  DeviceBase* device() { return &device_; }
  Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* out) const {
    *out = Tensor(dtype, shape);
    return Status::OK();
  }

  Status status() const {
    const mutex_lock lock(mutex_);
    return status_;
  }
  void SetStatus(const Status& status) {
    const mutex_lock lock(mutex_);
    status_.Update(status);
  }
  void CtxFailure(const Status& status) { SetStatus(status); }
  void CtxFailureWithWarning(const Status& status) { SetStatus(status); }

 private:
  DeviceBase device_;
  mutable mutex mutex_;
  Status status_;
};

}  // namespace layer

class OpKernelConstruction : public layer::KernelView {
 public:
  OpKernelConstruction(const layer::op::Context& node, string op_type)
      : KernelView(node), op_type_(std::move(op_type)) {}

  DataType input_type(int i) const { return static_cast<DataType>(node_.raw_input(i).dtype); }
  DataType output_type(int i) const { return static_cast<DataType>(node_.output_dtype(i)); }

 private:
  friend class OpKernel;
  string op_type_;
};

// The tensors of a list input.
class OpInputList {
 public:
  OpInputList() = default;
  OpInputList(const Tensor* first, int count) : first_(first), count_(count) {}

  int size() const { return count_; }
  const Tensor& operator[](int i) const { return first_[i]; }
  const Tensor* begin() const { return first_; }
  const Tensor* end() const { return first_ + count_; }

 private:
  const Tensor* first_ = nullptr;
  int count_ = 0;
};

class OpOutputList;

class OpKernelContext : public layer::KernelView {
 public:
  explicit OpKernelContext(layer::op::KernelContext& engine)
      : KernelView(engine), engine_(engine), outputs_(num_outputs()), allocated_(num_outputs()) {
    for (int i = 0; i < num_inputs(); ++i) {
      inputs_.push_back(on_loan(Tensor(engine.raw_input(i))));
    }
  }

  // A kernel may keep a Tensor, but the engine's memory is its own only during the call.
  ~OpKernelContext() {
    inputs_.clear();
    outputs_.clear();
    allocated_.clear();
    for (const std::shared_ptr<layer::Storage>& storage : loans_) {
      if (storage.use_count() > 1) {
        storage->take_copy();
      }
    }
  }

  const Tensor& input(int i) const {
    node_.raw_input(i);  // Refuses an input that there is not.
    return inputs_[i];
  }
  Status input(const string& name, const Tensor** out) const {
    *out = &input(position_of(name, /*is_output=*/false));
    return Status::OK();
  }
  Status input_list(const string& name, OpInputList* out) const {
    const Span span = span_of(name, /*is_output=*/false);
    *out = OpInputList(inputs_.data() + span.first, span.count);
    return Status::OK();
  }
  DataType input_dtype(int i) const { return input(i).dtype(); }
  DataType expected_output_dtype(int i) const { return static_cast<DataType>(node_.output_dtype(i)); }

  Status allocate_output(int i, const TensorShape& shape, Tensor** out) {
    const DataType dtype = expected_output_dtype(i);
    if (dtype == DT_STRING) {
      outputs_[i] = Tensor(dtype, shape);
    } else {
      outputs_[i] = allocated_[i] = on_loan(Tensor(dtype, shape, engine_.allocate(i, shape.engine_shape())));
    }
    *out = &outputs_[i];
    return Status::OK();
  }
  Status allocate_output(const string& name, const TensorShape& shape, Tensor** out) {
    return allocate_output(position_of(name, /*is_output=*/true), shape, out);
  }
  // An input is never overwritten here.
  Status forward_input_or_allocate_output(const std::vector<int>& /*inputs*/, int i, const TensorShape& shape,
                                          Tensor** out) {
    return allocate_output(i, shape, out);
  }
  void set_output(int i, const Tensor& tensor) { *mutable_output(i) = tensor; }
  Status set_output(const string& name, const Tensor& tensor) {
    set_output(position_of(name, /*is_output=*/true), tensor);
    return Status::OK();
  }
  Tensor* mutable_output(int i) {
    node_.output_dtype(i);  // Refuses an output that there is not.
    return &outputs_[i];
  }
  Status output_list(const string& name, OpOutputList* out);

  const Eigen::ThreadPoolDevice& eigen_cpu_device() const { return *DeviceBase::eigen_cpu_device(); }
  // Only the processor's is defined. Kernels that ask for another are never compiled into the library.
  template <class Device>
  const Device& eigen_device() const;
  const Eigen::GpuDevice& eigen_gpu_device() const;

  // Ends a computation: raises its failure, or gives the engine the outputs that it did not allocate itself.
  void deliver() {
    layer::raise_unless_ok(status());
    for (int i = 0; i < num_outputs(); ++i) {
      const Tensor& tensor = outputs_[i];
      if (tensor.storage() != nullptr &&
          (tensor.storage() != allocated_[i].storage() || !tensor.IsSameSize(allocated_[i]))) {
        copy_out(i, tensor);
      }
    }
  }

 private:
  Tensor on_loan(Tensor tensor) {
    if (tensor.dtype() != DT_STRING) {
      loans_.push_back(tensor.storage());
    }
    return tensor;
  }

  void copy_out(int i, const Tensor& tensor) {
    layer::op::detail::require_dtype(expected_output_dtype(i), tensor.dtype());
    if (tensor.dtype() == DT_STRING) {
      const auto* first = static_cast<const string*>(tensor.data());
      engine_.output_strings(i, tensor.shape().engine_shape(),
                             std::vector<string>(first, first + tensor.NumElements()));
    } else {
      auto* destination = static_cast<char*>(engine_.allocate(i, tensor.shape().engine_shape()));
      std::copy_n(static_cast<const char*>(tensor.data()), tensor.TotalBytes(), destination);
    }
  }

  layer::op::KernelContext& engine_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<Tensor> allocated_;  // What the engine holds for each output so far.
  std::vector<std::shared_ptr<layer::Storage>> loans_;
};

template <>
inline const Eigen::ThreadPoolDevice& OpKernelContext::eigen_device<Eigen::ThreadPoolDevice>() const {
  return eigen_cpu_device();
}

// The tensors of a list output.
class OpOutputList {
 public:
  OpOutputList() = default;
  OpOutputList(OpKernelContext* context, int first, int count) : context_(context), first_(first), count_(count) {}

  int size() const { return count_; }
  Tensor* operator[](int i) const { return context_->mutable_output(first_ + i); }
  void set(int i, const Tensor& tensor) const { context_->set_output(first_ + i, tensor); }
  Status allocate(int i, const TensorShape& shape, Tensor** out) const {
    return context_->allocate_output(first_ + i, shape, out);
  }

 private:
  OpKernelContext* context_ = nullptr;
  int first_ = 0;
  int count_ = 0;
};

inline Status OpKernelContext::output_list(const string& name, OpOutputList* out) {
  const Span span = span_of(name, /*is_output=*/true);
  *out = OpOutputList(this, span.first, span.count);
  return Status::OK();
}

}  // namespace tensorflow
