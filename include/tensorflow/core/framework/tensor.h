#pragma once

#include <cstring>

#include "tensorflow/core/framework/tensor_shape.h"
#include "tensorflow/core/framework/tensor_types.h"

namespace tensorflow {
namespace layer {

// The elements that a tensor and its copies share. They are the engine's, or else lie in one of the vectors.
struct Storage {
  // Makes them outlive the engine's memory.
  void take_copy() {
    bytes.assign(data, data + size);
    data = bytes.data();
  }

  char* data = nullptr;
  size_t size = 0;
  std::vector<char> bytes;
  std::vector<string> strings;
};

}  // namespace layer

class Tensor {
 public:
  Tensor() : shape_({0}) {}
  Tensor(DataType dtype, const TensorShape& shape) : Tensor(dtype, shape, nullptr) {
    if (dtype == DT_STRING) {
      storage_->strings.resize(NumElements());
      storage_->data = reinterpret_cast<char*>(storage_->strings.data());
    } else {
      storage_->bytes.resize(storage_->size);
      storage_->data = storage_->bytes.data();
    }
  }

  DataType dtype() const { return dtype_; }
  const TensorShape& shape() const { return shape_; }
  int dims() const { return shape_.dims(); }
  int64 dim_size(int axis) const { return shape_.dim_size(axis); }
  int64 NumElements() const { return shape_.num_elements(); }
  size_t TotalBytes() const { return NumElements() * element_size(); }
  bool IsSameSize(const Tensor& other) const { return shape_ == other.shape_; }
  bool IsInitialized() const { return storage_ != nullptr || NumElements() == 0; }
  string DebugString() const {
    return strings::StrCat("Tensor<type: ", DataTypeString(dtype_), " shape: ", shape_, ">");
  }

  // Shares the other's elements under a new shape, if that has as many.
  bool CopyFrom(const Tensor& other, const TensorShape& shape) {
    if (shape.num_elements() != other.NumElements()) {
      return false;
    }
    const TensorShape kept = shape;  // NOLINT(performance-unnecessary-copy-initialization): it may be our own.
    *this = other;
    shape_ = kept;
    return true;
  }

  // Shares the rows [begin, end).
  Tensor Slice(int64 begin, int64 end) const {
    if (begin < 0 || begin > end || end > dim_size(0)) {
      layer::op::invalid("the kernel takes the rows [", begin, ", ", end, ") of the shape ", shape_, ".");
    }
    Tensor rows = *this;
    rows.shape_.set_dim(0, end - begin);
    rows.offset_ += begin == 0 ? 0 : TotalBytes() / dim_size(0) * begin;
    return rows;
  }

  template <class T, size_t kRank>
  typename TTypes<T, kRank>::Tensor shaped(const std::vector<int64>& extents) {
    return view<T, kRank>(extents);
  }
  template <class T, size_t kRank>
  typename TTypes<T, kRank>::ConstTensor shaped(const std::vector<int64>& extents) const {
    return view<const T, kRank>(extents);
  }

// Each view comes in two forms, and that of a const tensor is read-only.
// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations.
#define GRAPHMILL_VIEW(name, rank, extents, ...)       \
  template <__VA_ARGS__>                               \
  typename TTypes<T, rank>::Tensor name() {            \
    return view<T, rank>(extents);                     \
  }                                                    \
  template <__VA_ARGS__>                               \
  typename TTypes<T, rank>::ConstTensor name() const { \
    return view<const T, rank>(extents);               \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  GRAPHMILL_VIEW(scalar, 0, std::vector<int64>(), class T)
  GRAPHMILL_VIEW(flat, 1, std::vector<int64>(1, NumElements()), class T)
  GRAPHMILL_VIEW(vec, 1, shape_.dim_sizes(), class T)
  GRAPHMILL_VIEW(matrix, 2, shape_.dim_sizes(), class T)
  GRAPHMILL_VIEW(tensor, kRank, shape_.dim_sizes(), class T, size_t kRank)
  GRAPHMILL_VIEW(flat_inner_dims, kRank, folded(kRank, /*keeps_inner=*/true), class T, size_t kRank = 2)
  GRAPHMILL_VIEW(flat_outer_dims, kRank, folded(kRank, /*keeps_inner=*/false), class T, size_t kRank = 2)
#undef GRAPHMILL_VIEW

  // The rest is for the other headers. This one borrows numbers.
  Tensor(DataType dtype, TensorShape shape, const void* data)
      : dtype_(dtype), shape_(std::move(shape)), storage_(std::make_shared<layer::Storage>()) {
    storage_->data = static_cast<char*>(const_cast<void*>(data));
    if (__builtin_mul_overflow(NumElements(), element_size(), &storage_->size)) {
      throw std::bad_alloc();
    }
  }

  // Borrows the engine's numbers, but copies its strings.
  explicit Tensor(const ::graphmill::abi::Tensor& lent) {
    const layer::op::Tensor source(lent);
    const TensorShape shape(source.shape().dims());
    const auto dtype = static_cast<DataType>(lent.dtype);
    *this = dtype == DT_STRING ? Tensor(dtype, shape) : Tensor(dtype, shape, lent.data);
    for (size_t i = 0; i < storage_->strings.size(); ++i) {
      storage_->strings[i] = source.string_at(static_cast<int64_t>(i));
    }
  }

  const std::shared_ptr<layer::Storage>& storage() const { return storage_; }
  void* data() const { return storage_ == nullptr ? nullptr : storage_->data + offset_; }

 private:
  size_t element_size() const { return dtype_ == DT_STRING ? sizeof(string) : DataTypeSize(dtype_); }

  // The shape at another rank, with the axes that are too many folded into the first or the last.
  std::vector<int64> folded(int rank, bool keeps_inner) const {
    std::vector<int64> extents(rank, 1);
    for (int axis = 0; axis < dims(); ++axis) {
      extents[keeps_inner ? std::max(axis + rank - dims(), 0) : std::min(axis, rank - 1)] *= dim_size(axis);
    }
    return extents;
  }

  template <class T, size_t kRank>
  typename TTypes<T, kRank>::Tensor view(const std::vector<int64>& extents) const {
    layer::op::detail::require_dtype(dtype_, DataTypeToEnum<typename std::remove_const<T>::type>::v());
    if (extents.size() != kRank || TensorShape(extents).num_elements() != NumElements()) {
      layer::op::invalid("the kernel views a tensor of shape ", shape_, " as one of rank ", kRank,
                         extents.size() == kRank ? " and shape " + TensorShape(extents).DebugString() : "", ".");
    }
    Eigen::array<Eigen::DenseIndex, kRank> sizes;
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      sizes[axis] = extents[axis];
    }
    return typename TTypes<T, kRank>::Tensor(static_cast<T*>(data()), sizes);
  }

  DataType dtype_ = DT_FLOAT;
  TensorShape shape_;
  std::shared_ptr<layer::Storage> storage_;
  size_t offset_ = 0;
};

}  // namespace tensorflow
