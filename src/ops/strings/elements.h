// What the string ops share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/limits.h"
#include "ops/rules.h"

namespace graphmill::ops {

// Applies `convert` to each element of a string tensor.
inline Tensor map_strings(const Tensor& strings, FunctionRef<std::string(std::string_view)> convert) {
  Tensor result(DType::kString, strings.dims());
  for (int64_t i = 0; i < strings.size(); ++i) {
    result.set_string(i, convert(strings.string_at(i)));
  }
  return result;
}

template <class Element, class Measure>
Tensor measure_strings(const Tensor& strings, DType dtype, Measure measure) {
  Tensor result(dtype, strings.dims());
  for (int64_t i = 0; i < strings.size(); ++i) {
    result.elements<Element>()[i] = static_cast<Element>(measure(strings.string_at(i)));
  }
  return result;
}

inline std::string join_pieces(int64_t count, std::string_view separator,
                               FunctionRef<std::string_view(int64_t)> piece_at) {
  std::string result;
  for (int64_t i = 0; i < count; ++i) {
    result.append(i == 0 ? std::string_view() : separator).append(piece_at(i));
    require_memory(result.size());
  }
  return result;
}

// Where each row of a flat list of `count` elements starts, and then its end.
inline Dims checked_splits(const Tensor& splits, int64_t count) {
  Dims starts = splits.to_ints();
  if (starts.empty() || starts.front() != 0 || starts.back() != count || !std::ranges::is_sorted(starts)) {
    invalid("the splits must rise from 0 to ", count, ", the number of elements.");
  }
  return starts;
}

// Output 0 has the shape of input 0. Unlike same_as_input, it says nothing of the values.
inline void one_per_element(ShapeContext& c) { c.output(0) = c.input(0); }

}  // namespace graphmill::ops
