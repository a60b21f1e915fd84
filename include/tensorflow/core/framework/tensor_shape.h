#pragma once

#include "tensorflow/core/framework/types.h"

namespace tensorflow {

// Every extent is known.
class TensorShape {
 public:
  TensorShape() = default;
  TensorShape(std::initializer_list<int64> dims) : TensorShape(std::vector<int64>(dims)) {}
  template <class Integer>
  explicit TensorShape(const std::vector<Integer>& dims) : dims_(dims.begin(), dims.end()) {
    recount();
  }

  int dims() const { return static_cast<int>(dims_.size()); }
  int64 dim_size(int axis) const { return dims_[checked(axis, dims())]; }
  const std::vector<int64>& dim_sizes() const { return dims_; }
  int64 num_elements() const { return size_; }

  void AddDim(int64 extent) { InsertDim(dims(), extent); }
  void InsertDim(int axis, int64 extent) {
    dims_.insert(dims_.begin() + checked(axis, dims() + 1), extent);
    recount();
  }
  void set_dim(int axis, int64 extent) {
    dims_[checked(axis, dims())] = extent;
    recount();
  }
  void RemoveDim(int axis) {
    dims_.erase(dims_.begin() + checked(axis, dims()));
    recount();
  }
  void RemoveLastDims(int count) {
    dims_.resize(checked(dims() - count, dims() + 1));
    recount();
  }
  void AppendShape(const TensorShape& tail) {
    const std::vector<int64> extents = tail.dims_;
    dims_.insert(dims_.end(), extents.begin(), extents.end());
    recount();
  }
  void Clear() { *this = TensorShape(); }

  bool IsSameSize(const TensorShape& other) const { return dims_ == other.dims_; }
  bool operator==(const TensorShape& other) const { return IsSameSize(other); }
  bool operator!=(const TensorShape& other) const { return !IsSameSize(other); }
  string DebugString() const {
    string extents;
    for (const int64 extent : dims_) {
      strings::StrAppend(&extents, extents.empty() ? "" : ",", extent);
    }
    return "[" + extents + "]";
  }

  layer::op::Shape engine_shape() const { return std::vector<int64_t>(dims_.begin(), dims_.end()); }

 private:
  int checked(int axis, int limit) const {
    if (axis < 0 || axis >= limit) {
      layer::op::invalid("the kernel uses axis ", axis, " of the shape ", DebugString(), ".");
    }
    return axis;
  }

  void recount() {
    size_ = 1;
    for (const int64 extent : dims_) {
      if (extent < 0 || __builtin_mul_overflow(size_, extent, &size_)) {
        layer::op::invalid("no tensor can have the shape ", DebugString(), ".");
      }
    }
  }

  std::vector<int64> dims_;
  int64 size_ = 1;
};

inline std::ostream& operator<<(std::ostream& out, const TensorShape& shape) { return out << shape.DebugString(); }

struct TensorShapeUtils {
  static bool IsScalar(const TensorShape& shape) { return shape.dims() == 0; }
  static bool IsVector(const TensorShape& shape) { return shape.dims() == 1; }
  static bool IsVectorOrHigher(const TensorShape& shape) { return shape.dims() >= 1; }
  static bool IsMatrix(const TensorShape& shape) { return shape.dims() == 2; }
  static bool IsMatrixOrHigher(const TensorShape& shape) { return shape.dims() >= 2; }
  static bool IsSquareMatrix(const TensorShape& shape) {
    return IsMatrix(shape) && shape.dim_size(0) == shape.dim_size(1);
  }

  template <class Integer>
  static Status MakeShape(const std::vector<Integer>& dims, TensorShape* out) {
    return layer::status_of([&] { *out = TensorShape(dims); });
  }
  template <class Integer>
  static Status MakeShape(const Integer* dims, int64 rank, TensorShape* out) {
    return MakeShape(std::vector<Integer>(dims, dims + rank), out);
  }
};

}  // namespace tensorflow
