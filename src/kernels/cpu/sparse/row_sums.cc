#include "kernels/cpu/sparse/row_sums.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/sparse/row_sums.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/matmul/vector_access-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using matmul::HWY_NAMESPACE::Access;
using matmul::HWY_NAMESPACE::kLanes;
using matmul::HWY_NAMESPACE::kTag;
using matmul::HWY_NAMESPACE::kVectorBytes;
using matmul::HWY_NAMESPACE::Vector;

constexpr int64_t kTermsAhead = 8;

template <class T, int kVectors>
HWY_INLINE void prefetch_strip(const std::byte* address) {
  constexpr int64_t kCacheLine = 64;
  GRAPHMILL_UNROLLED for (int64_t offset = 0; offset < kVectors * kVectorBytes<T>; offset += kCacheLine) {
    __builtin_prefetch(address + offset);
  }
}

// Works on `kVectors` vectors of each row, from `column`. If kIsPartial, the one vector has only `lanes` lanes.
template <class T, int kVectors, bool kIsPartial>
void add_strip(const RowOperands& operands, std::span<const RowTerm> terms, int64_t column, int64_t lanes) {
  const Access<T, kIsPartial> access(lanes);
  const auto* values = static_cast<const T*>(operands.values);
  const auto* dense = static_cast<const std::byte*>(operands.dense) + column * sizeof(T);
  auto* product = static_cast<std::byte*>(operands.product) + column * sizeof(T);
  const auto row_bytes = static_cast<int64_t>(operands.width * sizeof(T));
  const bool prefetches = operands.outgrows_cache;
  for (auto term = terms.begin(); term != terms.end();) {
    const int64_t target = term->target;
    std::byte* row = product + target * row_bytes;
    std::array<Vector<T>, kVectors> sums;
    GRAPHMILL_UNROLLED for (int i = 0; i < kVectors; ++i) { sums[i] = access.load(row + i * kVectorBytes<T>); }
    for (; term != terms.end() && term->target == target; ++term) {
      if (prefetches && terms.end() - term > kTermsAhead) {
        prefetch_strip<T, kVectors>(dense + term[kTermsAhead].source * row_bytes);
        if (term[kTermsAhead].target != term[kTermsAhead - 1].target) {
          prefetch_strip<T, kVectors>(product + term[kTermsAhead].target * row_bytes);
        }
      }
      const Vector<T> scale = hn::Set(kTag<T>, values[term->entry]);
      const std::byte* source = dense + term->source * row_bytes;
      GRAPHMILL_UNROLLED for (int i = 0; i < kVectors; ++i) {
        sums[i] = hn::MulAdd(scale, access.load(source + i * kVectorBytes<T>), sums[i]);
      }
    }
    GRAPHMILL_UNROLLED for (int i = 0; i < kVectors; ++i) { access.store(sums[i], row + i * kVectorBytes<T>); }
  }
}

// Covers the row from `column` with strips of kVectors, and what remains with narrower ones.
template <class T, int kVectors>
void add_strips(const RowOperands& operands, std::span<const RowTerm> terms, int64_t column) {
  for (; column + kVectors * kLanes<T> <= operands.width; column += kVectors * kLanes<T>) {
    add_strip<T, kVectors, false>(operands, terms, column, kLanes<T>);
  }
  if constexpr (kVectors > 1) {
    add_strips<T, kVectors / 2>(operands, terms, column);
  } else if (column < operands.width) {
    add_strip<T, 1, true>(operands, terms, column, operands.width - column);
  }
}

template <class T>
void add_terms(const RowOperands& operands, std::span<const RowTerm> terms) {
  add_strips<T, 8>(operands, terms, 0);
}

AddRowTerms own_row_sums(DType dtype) { return dtype == DType::kFloat32 ? &add_terms<float> : &add_terms<double>; }

}  // namespace
}  // namespace graphmill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu {

HWY_EXPORT(own_row_sums);

AddRowTerms vectorised_row_sums(DType dtype) { return HWY_DYNAMIC_DISPATCH(own_row_sums)(dtype); }

}  // namespace graphmill::cpu
#endif
