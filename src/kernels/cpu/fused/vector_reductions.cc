// Reductions of float32 and float64 along rows and down columns. Short rows use narrower vectors.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fused/vector_reductions.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/fused/vector_kernels.h"
#include "kernels/cpu/fused/vector_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {
namespace {

#if GRAPHMILL_TARGET_HAS_FMA

// Combines `count` vectors that lie `stride` apart. Four running results hide the latency, and round less.
template <class Op, class D>
HWY_INLINE hn::Vec<D> combine_vectors(D d, const hn::TFromD<D>* first, size_t count, size_t stride) {
  auto total = hn::LoadU(d, first);
  size_t i = 1;
  if (count >= 4) {
    auto second = hn::LoadU(d, first + stride);
    auto third = hn::LoadU(d, first + 2 * stride);
    auto fourth = hn::LoadU(d, first + 3 * stride);
    for (i = 4; i + 4 <= count; i += 4) {
      total = Op::apply(total, hn::LoadU(d, first + i * stride));
      second = Op::apply(second, hn::LoadU(d, first + (i + 1) * stride));
      third = Op::apply(third, hn::LoadU(d, first + (i + 2) * stride));
      fourth = Op::apply(fourth, hn::LoadU(d, first + (i + 3) * stride));
    }
    total = Op::apply(Op::apply(total, second), Op::apply(third, fourth));
  }
  for (; i < count; ++i) {
    total = Op::apply(total, hn::LoadU(d, first + i * stride));
  }
  return total;
}

template <class Op, class D>
HWY_INLINE hn::TFromD<D> combine_lanes(D /*d*/, hn::Vec<D> lanes) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(lanes);
  } else {
    constexpr hn::Half<D> kHalf;
    return combine_lanes<Op>(kHalf, Op::apply(hn::LowerHalf(kHalf, lanes), hn::UpperHalf(kHalf, lanes)));
  }
}

template <class Op, class D, class T>
void reduce_rows(D d, const T* in, size_t rows, size_t length, T* out) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes > 1) {
    if (length < kLanes) {
      return reduce_rows<Op>(hn::Half<D>(), in, rows, length, out);
    }
  }
  // The last vector of a row overlaps the one before it in these lanes.
  auto is_counted = hn::FirstN(d, kLanes - length % kLanes);
  auto finish = [&](hn::Vec<D> total, const T* row) HWY_ATTR {
    if (length % kLanes != 0) {
      total = hn::IfThenElse(is_counted, total, Op::apply(total, hn::LoadU(d, row + length - kLanes)));
    }
    *out++ = combine_lanes<Op>(d, total);
  };
  const T* end = in + rows * length;
  if (length < 2 * kLanes) {
    for (; in != end; in += length) {
      finish(hn::LoadU(d, in), in);
    }
  } else if constexpr (kLanes == hn::MaxLanes(hn::ScalableTag<T>())) {
    for (; in != end; in += length) {
      finish(combine_vectors<Op>(d, in, length / kLanes, kLanes), in);
    }
  }
}

template <class Op, class D, class T>
void reduce_columns(D d, const T* in, size_t outer, size_t extent, size_t inner, T* out) {
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes > 2) {
    if (inner < kLanes) {
      return reduce_columns<Op>(hn::Half<D>(), in, outer, extent, inner, out);
    }
  }
  for (size_t group = 0; group < outer; ++group, in += extent * inner, out += inner) {
    for (size_t next = 0; next < inner; next += kLanes) {
      size_t column = HWY_MIN(next, inner - kLanes);  // The last vector does some columns again.
      hn::StoreU(combine_vectors<Op>(d, in + column, extent, inner), d, out + column);
    }
  }
}

template <class T, class Op>
void reduce(const void* in, size_t outer, size_t extent, size_t inner, void* out) {
  constexpr hn::ScalableTag<T> kFull;
  if (inner == 1) {
    reduce_rows<Op>(kFull, static_cast<const T*>(in), outer, extent, static_cast<T*>(out));
  } else {
    reduce_columns<Op>(kFull, static_cast<const T*>(in), outer, extent, inner, static_cast<T*>(out));
  }
}

template <class T>
ReduceKernel kernel_of(ir::Combiner combiner) {
  switch (combiner) {
    case ir::Combiner::kAdd: return reduce<T, VectorAdd>;
    case ir::Combiner::kMul: return reduce<T, VectorMul>;
    case ir::Combiner::kMin: return reduce<T, VectorMin>;
    case ir::Combiner::kMax: return reduce<T, VectorMax>;
    default: return nullptr;
  }
}

ReduceKernel find_reduction(ir::Combiner combiner, DType dtype) {
  if (dtype == DType::kFloat32) {
    return kernel_of<float>(combiner);
  }
  return dtype == DType::kFloat64 ? kernel_of<double>(combiner) : nullptr;
}

#else

ReduceKernel find_reduction(ir::Combiner /*combiner*/, DType /*dtype*/) { return nullptr; }

#endif

}  // namespace
}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::fused {

HWY_EXPORT(find_reduction);

ReduceKernel vector_reduce_kernel(ir::Combiner combiner, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(find_reduction)(combiner, dtype);
}

}  // namespace graphmill::cpu::fused
#endif
