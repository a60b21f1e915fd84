// The partial shapes of shape functions, and the arithmetic on them. Handles are plain values here.
#pragma once

#include "tensorflow/core/framework/node_view.h"

namespace tensorflow {
namespace shape_inference {

struct DimensionHandle {
  int64 extent = -1;
};

struct DimensionOrConstant : DimensionHandle {
  DimensionOrConstant(DimensionHandle dim) : DimensionHandle(dim) {}  // NOLINT(google-explicit-constructor)
  DimensionOrConstant(int64 value) { extent = value; }                // NOLINT(google-explicit-constructor)
};

struct ShapeHandle {
  layer::op::Shape shape = layer::op::Shape::unknown();
};

// InferenceContext's methods that need no node.
class ShapeAlgebra {
 public:
  enum : int { kUnknownDim = -1, kUnknownRank = -1 };

  static int64 Value(DimensionOrConstant dim) { return dim.extent; }
  static bool ValueKnown(DimensionOrConstant dim) { return dim.extent != kUnknownDim; }
  static int32 Rank(const ShapeHandle& s) { return s.shape.rank(); }
  static bool RankKnown(const ShapeHandle& s) { return s.shape.has_rank(); }
  static bool FullyDefined(const ShapeHandle& s) { return s.shape.is_full(); }
  static DimensionHandle Dim(const ShapeHandle& s, int64 axis) { return MakeDim(s.shape[axis]); }
  static DimensionHandle NumElements(const ShapeHandle& s) { return MakeDim(s.shape.size()); }
  static string DebugString(const ShapeHandle& s) { return strings::StrCat(s.shape); }
  static string DebugString(DimensionHandle dim) { return ValueKnown(dim) ? strings::StrCat(dim.extent) : "?"; }

  static DimensionHandle MakeDim(DimensionOrConstant dim) { return static_cast<const DimensionHandle&>(dim); }
  static DimensionHandle UnknownDim() { return {}; }
  static ShapeHandle UnknownShape() { return {}; }
  static ShapeHandle UnknownShapeOfRank(int64 rank) { return rank < 0 ? UnknownShape() : of(Extents(rank, -1)); }
  static ShapeHandle Scalar() { return of({}); }
  static ShapeHandle Vector(DimensionOrConstant size) { return MakeShape({size}); }
  static ShapeHandle Matrix(DimensionOrConstant rows, DimensionOrConstant columns) {
    return MakeShape({rows, columns});
  }
  static ShapeHandle MakeShape(std::initializer_list<DimensionOrConstant> dims) {
    return MakeShape(std::vector<DimensionHandle>(dims.begin(), dims.end()));
  }
  static ShapeHandle MakeShape(const std::vector<DimensionHandle>& dims) {
    Extents extents(dims.size());
    std::transform(dims.begin(), dims.end(), extents.begin(), Value);
    return of(extents);
  }
  static Status MakeShapeFromTensorShape(const TensorShape& shape, ShapeHandle* out) {
    return give(of(shape.engine_shape().dims()), out);
  }

  static Status WithRank(const ShapeHandle& s, int64 rank, ShapeHandle* out) {
    return RankKnown(s) ? with_rank(s, Rank(s) == rank, "", rank, out) : give(UnknownShapeOfRank(rank), out);
  }
  static Status WithRankAtLeast(const ShapeHandle& s, int64 rank, ShapeHandle* out) {
    return with_rank(s, !RankKnown(s) || Rank(s) >= rank, "at least ", rank, out);
  }
  static Status WithRankAtMost(const ShapeHandle& s, int64 rank, ShapeHandle* out) {
    return with_rank(s, Rank(s) <= rank, "at most ", rank, out);
  }
  static Status WithValue(DimensionHandle dim, int64 value, DimensionHandle* out) {
    return Merge(dim, MakeDim(value), out);
  }

  static Status Merge(DimensionHandle a, DimensionHandle b, DimensionHandle* out) {
    if (ValueKnown(a) && ValueKnown(b) && a.extent != b.extent) {
      return errors::InvalidArgument("two dimensions must be equal, but are ", a.extent, " and ", b.extent, ".");
    }
    return give(ValueKnown(a) ? a : b, out);
  }
  static Status Merge(const ShapeHandle& a, const ShapeHandle& b, ShapeHandle* out) {
    if (!RankKnown(a) || !RankKnown(b)) {
      return give(RankKnown(a) ? a : b, out);
    }
    std::vector<DimensionHandle> dims(Rank(a));
    bool fits = Rank(a) == Rank(b);
    for (int axis = 0; fits && axis < Rank(a); ++axis) {
      fits = Merge(Dim(a, axis), Dim(b, axis), &dims[axis]).ok();
    }
    return fits ? give(MakeShape(dims), out)
                : errors::InvalidArgument("two shapes must be equal, but are ", a.shape, " and ", b.shape, ".");
  }

  static Status Subshape(const ShapeHandle& s, int64 begin, ShapeHandle* out) {
    return Subshape(s, begin, kint64max, out);
  }
  // As a slice in Python.
  static Status Subshape(const ShapeHandle& s, int64 begin, int64 end, ShapeHandle* out) {
    if (!RankKnown(s)) {
      return give(s, out);
    }
    const int64 first = begin < 0 ? begin + Rank(s) : std::min<int64>(begin, Rank(s));
    const int64 last = end < 0 ? end + Rank(s) : std::min<int64>(end, Rank(s));
    if (first < 0 || first > last) {
      return errors::InvalidArgument("the shape ", s.shape, " has too few dimensions to take those from ", begin, ".");
    }
    return give(of(Extents(s.shape.dims().begin() + first, s.shape.dims().begin() + last)), out);
  }
  static Status Concatenate(const ShapeHandle& a, const ShapeHandle& b, ShapeHandle* out) {
    Extents extents = a.shape.dims();
    extents.insert(extents.end(), b.shape.dims().begin(), b.shape.dims().end());
    return give(RankKnown(a) && RankKnown(b) ? of(extents) : UnknownShape(), out);
  }
  static Status ReplaceDim(const ShapeHandle& s, int64 axis, DimensionHandle dim, ShapeHandle* out) {
    if (!RankKnown(s)) {
      return give(s, out);
    }
    if (axis < -Rank(s) || axis >= Rank(s)) {
      return errors::InvalidArgument("the shape ", s.shape, " has no axis ", axis, ".");
    }
    Extents extents = s.shape.dims();
    extents[axis < 0 ? axis + Rank(s) : axis] = dim.extent;
    return give(of(extents), out);
  }

  static Status Add(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
    return give_if_known(a, b, a.extent + b.extent, out);
  }
  static Status Subtract(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
    return give_if_known(a, b, a.extent - b.extent, out);
  }
  static Status Multiply(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
    return a.extent == 0 || b.extent == 0 ? give(MakeDim(0), out) : give_if_known(a, b, a.extent * b.extent, out);
  }
  static Status Divide(DimensionHandle a, DimensionOrConstant b, bool must_be_exact, DimensionHandle* out) {
    if (b.extent == 0 || (must_be_exact && ValueKnown(a) && ValueKnown(b) && a.extent % b.extent != 0)) {
      return errors::InvalidArgument("the dimension ", DebugString(a), " cannot be divided by ", b.extent, ".");
    }
    return give_if_known(a, b, a.extent / b.extent, out);
  }
  static Status Min(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
    return give(MakeDim(a.extent == 0 || b.extent == 0 ? 0 : std::min(a.extent, b.extent)), out);
  }
  static Status Max(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out) {
    return give_if_known(a, b, std::max(a.extent, b.extent), out);
  }

 protected:
  template <class Handle>
  static Status give(const Handle& result, Handle* out) {
    *out = result;
    return Status::OK();
  }

 private:
  using Extents = std::vector<int64_t>;

  static ShapeHandle of(const Extents& extents) {
    ShapeHandle handle;
    handle.shape = extents;
    return handle;
  }

  static Status with_rank(const ShapeHandle& s, bool fits, const char* bound, int64 rank, ShapeHandle* out) {
    return fits ? give(s, out)
                : errors::InvalidArgument("a shape must have ", bound, "rank ", rank, ", but is ", s.shape, ".");
  }

  static Status give_if_known(DimensionHandle a, DimensionHandle b, int64 result, DimensionHandle* out) {
    if (!ValueKnown(a) || !ValueKnown(b)) {
      return give(UnknownDim(), out);
    }
    return result < 0 ? errors::InvalidArgument("the dimensions ", a.extent, " and ", b.extent, " give a negative one.")
                      : give(MakeDim(result), out);
  }
};

}  // namespace shape_inference
}  // namespace tensorflow
