#include "ops/array/segment_kernel.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <type_traits>

namespace graphmill::ops {
namespace {

template <class Number>
constexpr bool kIsOrdered = std::is_arithmetic_v<Number>;

// Signed integers wrap only when they are treated as unsigned.
template <class Number>
using Wrapping = std::conditional_t<std::is_integral_v<Number>, uint64_t, Number>;

template <class Number>
void combine(SegmentReduction reduction, std::span<const Number> row, std::span<Number> total) {
  auto apply = [&](auto operation) {
    std::transform(total.begin(), total.end(), row.begin(), total.begin(), operation);
  };
  if (reduction == SegmentReduction::kProduct) {
    apply(std::multiplies<Wrapping<Number>>());
  } else if (reduction != SegmentReduction::kMin && reduction != SegmentReduction::kMax) {
    apply(std::plus<Wrapping<Number>>());
  } else if constexpr (kIsOrdered<Number>) {
    bool is_min = reduction == SegmentReduction::kMin;
    apply([is_min](Number a, Number b) { return std::isnan(b) || (is_min ? b < a : a < b) ? b : a; });
  }
}

template <class Number>
void reduce_into(const Tensor& result, SegmentReduction reduction, const Tensor& data, const Dims& rows,
                 const Dims& ids) {
  std::span<Number> totals = result.elements<Number>();
  std::fill(totals.begin(), totals.end(), static_cast<Number>(reduction == SegmentReduction::kProduct ? 1 : 0));
  int64_t width = result.size() / result.dims()[0];
  auto row_at = [&](size_t i) { return data.elements<const Number>().subspan(rows[i] * width, width); };
  for (size_t begin = 0, end = 0; begin < ids.size(); begin = end) {
    std::span<Number> total = totals.subspan(ids[begin] * width, width);
    std::copy_n(row_at(begin).begin(), width, total.begin());
    for (end = begin + 1; end < ids.size() && ids[end] == ids[begin]; ++end) {
      combine(reduction, row_at(end), total);
    }
    if (reduction == SegmentReduction::kMean || reduction == SegmentReduction::kSqrtN) {
      auto count = static_cast<double>(end - begin);
      auto divisor = static_cast<Number>(reduction == SegmentReduction::kMean ? count : std::sqrt(count));
      for (Number& element : total) {
        element /= divisor;
      }
    }
  }
}

Tensor converted(const Tensor& x, DType dtype) {
  if (!is_floating(dtype)) {
    return Tensor::of_ints(dtype, x.dims(), x.to_ints());
  }
  std::vector<double> values(x.size());
  for (int64_t i = 0; i < x.size(); ++i) {
    values[i] = x.double_at(i);
  }
  return Tensor::of_doubles(dtype, x.dims(), values);
}

}  // namespace

Tensor reduce_segments(SegmentReduction reduction, const Tensor& data, const Dims& rows, const Dims& ids,
                       int64_t segment_count) {
  Dims dims = data.dims();
  dims[0] = segment_count;
  Tensor result(data.dtype(), dims);
  if (result.size() == 0) {
    return result;
  }
  switch (data.dtype()) {
    case DType::kFloat32: reduce_into<float>(result, reduction, data, rows, ids); break;
    case DType::kFloat64: reduce_into<double>(result, reduction, data, rows, ids); break;
    case DType::kInt64: reduce_into<int64_t>(result, reduction, data, rows, ids); break;
    case DType::kUInt64: reduce_into<uint64_t>(result, reduction, data, rows, ids); break;
    case DType::kComplex64: reduce_into<std::complex<float>>(result, reduction, data, rows, ids); break;
    case DType::kComplex128: reduce_into<std::complex<double>>(result, reduction, data, rows, ids); break;
    default: {
      Tensor wide = converted(data, is_floating(data.dtype()) ? DType::kFloat32 : DType::kInt64);
      return converted(reduce_segments(reduction, wide, rows, ids, segment_count), data.dtype());
    }
  }
  return result;
}

}  // namespace graphmill::ops
