// Threads share out the rows of the target, so each row still takes its updates in the order of the indices.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/half.h"
#include "base/parallel.h"
#include "kernels/cpu/index_list.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/plain_scalars.h"

namespace graphmill::cpu {
namespace {

using ir::Combiner;

constexpr int64_t kBytesWorthAThread = 48 << 10;
constexpr int64_t kShortestSharedRow = 64;  // Every thread reads every index, which only pays for longer rows.

template <float (*kWiden)(uint16_t), uint16_t (*kNarrow)(float)>
struct Half {
  uint16_t bits;

  float widened() const { return kWiden(bits); }
  static Half nearest(float value) { return {kNarrow(value)}; }
};

template <class T>
T quotient(T a, T b) {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    if (b == -1) {  // The processor traps on the lowest value.
      return plain::times(a, b);
    }
  }
  return static_cast<T>(a / b);
}

template <Combiner kCombiner, class T>
T combined(T old, T update) {
  if constexpr (kCombiner == Combiner::kReplace) {
    return update;
  } else if constexpr (requires { old.widened(); }) {
    return T::nearest(combined<kCombiner>(old.widened(), update.widened()));
  } else if constexpr (kCombiner == Combiner::kAdd) {
    return static_cast<T>(old + update);
  } else if constexpr (kCombiner == Combiner::kSub) {
    return static_cast<T>(old - update);
  } else if constexpr (kCombiner == Combiner::kMul) {
    return plain::times(old, update);
  } else if constexpr (kCombiner == Combiner::kDiv) {
    return quotient(old, update);
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      old = std::isnan(update) ? update : old;
    }
    return kCombiner == Combiner::kMin ? std::min(old, update) : std::max(old, update);
  }
}

// The updates of one outer position that fall in rows [first_row, end_row) of the target.
struct Share {
  IndexList indices;
  const void* updates;
  void* target;
  int64_t inner;
  int64_t first_row;
  int64_t end_row;
  bool prefetches;

  bool holds(int64_t row) const { return row >= first_row && row < end_row; }
};

using ShareUpdate = void (*)(Share share);

template <Combiner kCombiner, class T>
void update_share(Share share) {
  constexpr int64_t kChunk = sizeof(T) == 4 || sizeof(T) == 8 ? 32 / sizeof(T) : 1;
  auto* target = static_cast<T*>(share.target);
  int64_t prefetch_end = share.prefetches ? share.indices.size() - kRowsFetchedAhead : 0;
  for (int64_t at = 0; at < share.indices.size(); ++at) {
    if (at < prefetch_end && share.holds(share.indices[at + kRowsFetchedAhead])) {
      prefetch_row(target + share.indices[at + kRowsFetchedAhead] * share.inner, share.inner * sizeof(T));
    }
    if (!share.holds(share.indices[at])) {
      continue;
    }
    T* row = target + share.indices[at] * share.inner;
    const T* update = static_cast<const T*>(share.updates) + at * share.inner;
    if (kCombiner == Combiner::kReplace && share.inner > 1) {
      std::copy_n(update, share.inner, row);
      continue;
    }
    int64_t column = 0;
    for (; kChunk > 1 && column + kChunk <= share.inner; column += kChunk) {
#pragma omp simd
      for (int64_t lane = 0; lane < kChunk; ++lane) {
        row[column + lane] = combined<kCombiner>(row[column + lane], update[column + lane]);
      }
    }
    for (; column < share.inner; ++column) {
      row[column] = combined<kCombiner>(row[column], update[column]);
    }
  }
}

// `Wrapping` is T without its sign, in which sums and products may overflow.
template <class T, class Wrapping = T>
ShareUpdate arithmetic_update(Combiner combiner) {
  if constexpr (!plain::kIsComplex<T>) {
    if (combiner == Combiner::kMin || combiner == Combiner::kMax) {
      return combiner == Combiner::kMin ? update_share<Combiner::kMin, T> : update_share<Combiner::kMax, T>;
    }
  }
  switch (combiner) {
    case Combiner::kAdd: return update_share<Combiner::kAdd, Wrapping>;
    case Combiner::kSub: return update_share<Combiner::kSub, Wrapping>;
    case Combiner::kMul: return update_share<Combiner::kMul, Wrapping>;
    default:
      expect(combiner == Combiner::kDiv, "complex numbers have no order");
      return update_share<Combiner::kDiv, T>;
  }
}

template <class Signed>
ShareUpdate integer_update(Combiner combiner, DType dtype) {
  using Unsigned = std::make_unsigned_t<Signed>;
  bool has_sign = dtype != DType::kBool && !is_unsigned(dtype);
  return has_sign ? arithmetic_update<Signed, Unsigned>(combiner) : arithmetic_update<Unsigned>(combiner);
}

ShareUpdate update_for(Combiner combiner, DType dtype) {
  if (combiner == Combiner::kReplace) {
    return plain::visit_element_size(dtype_size(dtype), [](auto size) -> ShareUpdate {
      return update_share<Combiner::kReplace, std::array<std::byte, size()>>;
    });
  }
  switch (dtype) {
    case DType::kFloat32: return arithmetic_update<float>(combiner);
    case DType::kFloat64: return arithmetic_update<double>(combiner);
    case DType::kFloat16: return arithmetic_update<Half<float16_to_float, float_to_float16>>(combiner);
    case DType::kBFloat16: return arithmetic_update<Half<bfloat16_to_float, float_to_bfloat16>>(combiner);
    case DType::kComplex64: return arithmetic_update<std::complex<float>>(combiner);
    case DType::kComplex128: return arithmetic_update<std::complex<double>>(combiner);
    case DType::kInt16:
    case DType::kUInt16: return integer_update<int16_t>(combiner, dtype);
    case DType::kInt32:
    case DType::kUInt32: return integer_update<int32_t>(combiner, dtype);
    case DType::kInt64:
    case DType::kUInt64: return integer_update<int64_t>(combiner, dtype);
    default:
      expect(is_integer(dtype) || (dtype == DType::kBool && (combiner == Combiner::kMin || combiner == Combiner::kMax)),
             "a scatter does arithmetic on numbers only");
      return integer_update<int8_t>(combiner, dtype);
  }
}

class ScatterKernel final : public Kernel {
 public:
  ScatterKernel(const ir::Scatter& scatter, DType dtype, const Indices& indices)
      : scatter_(scatter),
        dtype_(dtype),
        indices_(indices),
        count_(element_count(indices.dims)),
        row_bytes_(scatter.split.inner * static_cast<int64_t>(dtype_size(dtype))),
        update_(update_for(scatter.combiner, dtype)) {
    auto [outer, extent, inner] = scatter.split;
    int64_t most_threads = outer * count_ * row_bytes_ / kBytesWorthAThread;
    if (row_bytes_ < kShortestSharedRow) {
      most_threads = std::min(most_threads, outer);
    }
    grain_ = outer * extent / std::max<int64_t>(most_threads, 1);
  }

  void run(Arguments arguments) const override {
    IndexList list(arguments[0], indices_.dtype, count_);
    int64_t extent = scatter_.split.extent;
    list.check(extent, indices_.dims, scatter_.skips_negative);
    if (count_ == 0 || row_bytes_ == 0) {
      return;
    }
    const auto* updates = static_cast<const std::byte*>(arguments[1]);
    if (scatter_.combiner == Combiner::kDiv && is_integer(dtype_)) {
      check_divisors(list, updates);
    }
    parallel_for(scatter_.split.outer * extent, grain_, [&](int64_t begin, int64_t end) {
      for (int64_t outer = begin / extent; outer * extent < end; ++outer) {
        int64_t first = outer * extent;
        update_({.indices = list,
                 .updates = updates + outer * count_ * row_bytes_,
                 .target = static_cast<std::byte*>(arguments[2]) + first * row_bytes_,
                 .inner = scatter_.split.inner,
                 .first_row = std::max<int64_t>(begin - first, 0),
                 .end_row = std::min(end - first, extent),
                 .prefetches = is_worth_prefetching(extent * row_bytes_)});
      }
    });
  }

 private:
  void check_divisors(const IndexList& list, const std::byte* updates) const {
    size_t size = dtype_size(dtype_);
    int64_t inner = scatter_.split.inner;
    for (int64_t offset = 0; offset < scatter_.split.outer * count_ * inner; ++offset) {
      const std::byte* divisor = updates + offset * size;
      bool is_zero = std::all_of(divisor, divisor + size, [](std::byte part) { return part == std::byte{0}; });
      if (int64_t row = is_zero ? list[offset / inner % count_] : -1; row >= 0) {
        refuse_zero_update(row);
      }
    }
  }

  ir::Scatter scatter_;
  DType dtype_;
  Indices indices_;
  int64_t count_;
  int64_t row_bytes_;
  ShareUpdate update_;
  int64_t grain_ = 1;
};

}  // namespace

std::unique_ptr<Kernel> make_scatter(const ir::Scatter& scatter, DType dtype, const Indices& indices) {
  return std::make_unique<ScatterKernel>(scatter, dtype, indices);
}

}  // namespace graphmill::cpu
