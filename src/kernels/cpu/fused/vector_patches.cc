// Reads slices, broadcast columns and transposes of elements with 4 or 8 bytes.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fused/vector_patches.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <cstring>

#include "kernels/cpu/fused/vector_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {
namespace {

#if GRAPHMILL_TARGET_HAS_FMA

namespace hn = hwy::HWY_NAMESPACE;

// The elements have any dtype, and complex64 is aligned to its parts alone, so single ones are read as bytes.
template <class T>
HWY_INLINE T read(const T* element) {
  T value;
  std::memcpy(&value, static_cast<const void*>(element), sizeof(T));
  return value;
}

// Each row is consecutive elements or, if it Repeats, one element. Its last vector overlaps the one before.
template <bool Repeats, class D>
void copy_rows(const void* source, const Patch& patch, void* out) {
  using T = hn::TFromD<D>;
  constexpr D kTag;
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(kTag));
  auto [rows, columns, row_stride, column_stride] = patch;
  if constexpr (kLanes > 1) {
    if (columns < kLanes) {
      return copy_rows<Repeats, hn::Half<D>>(source, patch, out);
    }
  }
  int64_t last = columns - kLanes;
  const auto* from = static_cast<const T*>(source);
  auto* to = static_cast<T*>(out);
  for (int64_t row = 0; row < rows; ++row, to += columns) {
    const T* first = from + row * row_stride;
    auto first_vector = Repeats ? hn::Set(kTag, read(first)) : hn::LoadU(kTag, first);
    hn::StoreU(first_vector, kTag, to);
    if constexpr (kLanes == hn::MaxLanes(hn::ScalableTag<T>())) {  // A narrower vector is at least half a row.
      for (int64_t column = kLanes; column < last; column += kLanes) {
        hn::StoreU(Repeats ? first_vector : hn::LoadU(kTag, first + column), kTag, to + column);
      }
    }
    hn::StoreU(Repeats ? first_vector : hn::LoadU(kTag, first + last), kTag, to + last);
  }
}

HWY_INLINE void transpose_block(const uint64_t* from, int64_t from_stride, uint64_t* to, int64_t to_stride) {
  constexpr hn::Full128<uint64_t> kTag;
  auto a = hn::LoadU(kTag, from);
  auto b = hn::LoadU(kTag, from + from_stride);
  hn::StoreU(hn::InterleaveLower(kTag, a, b), kTag, to);
  hn::StoreU(hn::InterleaveUpper(kTag, a, b), kTag, to + to_stride);
}

HWY_INLINE void transpose_block(const uint32_t* from, int64_t from_stride, uint32_t* to, int64_t to_stride) {
  constexpr hn::Full128<uint32_t> kTag;
  auto a = hn::LoadU(kTag, from);
  auto b = hn::LoadU(kTag, from + from_stride);
  auto c = hn::LoadU(kTag, from + 2 * from_stride);
  auto d = hn::LoadU(kTag, from + 3 * from_stride);
  auto ac_low = hn::InterleaveLower(kTag, a, c);
  auto bd_low = hn::InterleaveLower(kTag, b, d);
  auto ac_high = hn::InterleaveUpper(kTag, a, c);
  auto bd_high = hn::InterleaveUpper(kTag, b, d);
  hn::StoreU(hn::InterleaveLower(kTag, ac_low, bd_low), kTag, to);
  hn::StoreU(hn::InterleaveUpper(kTag, ac_low, bd_low), kTag, to + to_stride);
  hn::StoreU(hn::InterleaveLower(kTag, ac_high, bd_high), kTag, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(kTag, ac_high, bd_high), kTag, to + 3 * to_stride);
}

// The source's consecutive elements run down the columns. The last blocks overlap those before them.
template <class T>
void transpose(const void* source, const Patch& patch, void* out) {
  constexpr int64_t kSide = 16 / sizeof(T);
  auto [rows, columns, row_stride, column_stride] = patch;
  const auto* from = static_cast<const T*>(source);
  auto* to = static_cast<T*>(out);
  if (rows < kSide || columns < kSide) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; ++column) {
        std::memcpy(static_cast<void*>(to++), static_cast<const void*>(from + row + column * column_stride), sizeof(T));
      }
    }
    return;
  }
  for (int64_t next_column = 0; next_column < columns; next_column += kSide) {
    int64_t column = HWY_MIN(next_column, columns - kSide);
    for (int64_t next_row = 0; next_row < rows; next_row += kSide) {
      int64_t row = HWY_MIN(next_row, rows - kSide);
      transpose_block(from + row + column * column_stride, column_stride, to + row * columns + column, columns);
    }
  }
}

template <class T>
PatchKernel kernel_of(const Patch& shape) {
  if (shape.column_stride == 0) {
    return copy_rows<true, hn::ScalableTag<T>>;
  }
  if (shape.column_stride == 1) {
    return copy_rows<false, hn::ScalableTag<T>>;
  }
  return shape.row_stride == 1 ? transpose<T> : nullptr;
}

PatchKernel find_patch(size_t element_size, const Patch& shape) {
  if (element_size == sizeof(uint32_t)) {
    return kernel_of<uint32_t>(shape);
  }
  return element_size == sizeof(uint64_t) ? kernel_of<uint64_t>(shape) : nullptr;
}

#else

PatchKernel find_patch(size_t /*element_size*/, const Patch& /*shape*/) { return nullptr; }

#endif

}  // namespace
}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::fused {

HWY_EXPORT(find_patch);

PatchKernel vector_patch_kernel(size_t element_size, const Patch& shape) {
  return HWY_DYNAMIC_DISPATCH(find_patch)(element_size, shape);
}

}  // namespace graphmill::cpu::fused
#endif
