#include "kernels/cpu/conv/products.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/conv/products.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/matmul/vector_access-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::conv::HWY_NAMESPACE {
namespace {

using namespace matmul::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace): its vector types and accessors.

// With 32 registers, or with 16.
constexpr int kMostVectors = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) ? 4 : 2;

template <class T, int kVectors>
using Sums = std::array<std::array<Vector<T>, kVectors>, kTileRows>;

template <class T, bool kIsPartial>
HWY_INLINE void write(Vector<T> sum, std::byte* c, bool adds_to_c, const Access<T, kIsPartial>& memory) {
  memory.store(adds_to_c ? hn::Add(sum, memory.load(c)) : sum, c);
}

template <class T, int kVectors>
HWY_INLINE void sum_tile(const Product& product, int64_t first_row, Sums<T, kVectors>& sums) {
  std::array<const std::byte*, kTileRows> a;
  GRAPHMILL_UNROLLED for (int row = 0; row < kTileRows; ++row) {
    int64_t index = std::min(first_row + row, product.rows - 1);  // A short tile repeats its last row.
    a[row] = product.a + product.a_rows[index];
    asm("" : "+r"(a[row]));  // Keeps each row in a register of its own, where it is the base of an indexed load.
    GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) { sums[row][vector] = hn::Zero(kTag<T>); }
    __builtin_prefetch(product.c + product.c_rows[index]);
  }
  const T* b = elements<T>(product.panel);
#pragma GCC unroll 2
  for (int64_t depth = 0; depth < product.depth; ++depth, b += kVectors * kLanes<T>) {
    int64_t offset = product.a_depths[depth];
    std::array<Vector<T>, kVectors> right;
    GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
      right[vector] = hn::LoadU(kTag<T>, b + vector * kLanes<T>);
    }
    GRAPHMILL_UNROLLED for (int row = 0; row < kTileRows; ++row) {
      Vector<T> left = hn::Set(kTag<T>, *elements<T>(a[row] + offset));
      GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
        sums[row][vector] = hn::MulAdd(left, right[vector], sums[row][vector]);
      }
    }
  }
}

template <class T, int kVectors, bool kIsPartial>
HWY_NOINLINE void multiply_tiles(const Product& given) {
  const Product product = given;  // A local, which the stores cannot alias.
  Access<T, false> whole(0);
  Access<T, kIsPartial> last(product.columns % kLanes<T>);
  for (int64_t first_row = 0; first_row < product.rows; first_row += kTileRows) {
    Sums<T, kVectors> sums;
    sum_tile<T, kVectors>(product, first_row, sums);
    GRAPHMILL_UNROLLED for (int row = 0; row < kTileRows; ++row) {
      if (first_row + row < product.rows) {
        std::byte* c = product.c + product.c_rows[first_row + row];
        GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors - 1; ++vector, c += kVectorBytes<T>) {
          write(sums[row][vector], c, product.adds_to_c, whole);
        }
        write(sums[row][kVectors - 1], c, product.adds_to_c, last);
      }
    }
  }
}

template <class T, int kVectors = kMostVectors>
void multiply(const Product& product) {
  if constexpr (kVectors > 1) {
    if (product.columns <= (kVectors - 1) * kLanes<T>) {
      multiply<T, kVectors - 1>(product);
      return;
    }
  }
  if (product.columns == kVectors * kLanes<T>) {
    multiply_tiles<T, kVectors, false>(product);
  } else {
    multiply_tiles<T, kVectors, true>(product);
  }
}

template <class T>
void pack(const Columns& given, std::byte* panel) {
  const Columns columns = given;
  int64_t width = (columns.count + kLanes<T> - 1) / kLanes<T> * kLanes<T>;
  int64_t copied_as_vectors = columns.column_step == sizeof(T) ? columns.count / kLanes<T> * kLanes<T> : 0;
  for (int64_t depth = 0; depth < columns.depth; ++depth) {
    const std::byte* from = columns.first + depth * columns.depth_step;
    T* to = elements<T>(panel) + depth * width;
    for (int64_t column = 0; column < copied_as_vectors; column += kLanes<T>) {
      hn::StoreU(hn::LoadU(kTag<T>, elements<T>(from) + column), kTag<T>, to + column);
    }
    if (columns.count < width) {
      hn::StoreU(hn::Zero(kTag<T>), kTag<T>, to + width - kLanes<T>);
    }
    for (int64_t column = copied_as_vectors; column < columns.count; ++column) {
      to[column] = *elements<T>(from + column * columns.column_step);
    }
  }
}

template <class T>
constexpr ProductKernels kKernels = {sizeof(T), kLanes<T>, kLanes<T>* kMostVectors, &pack<T>, &multiply<T>};

const ProductKernels* own_product_kernels(DType dtype) {
  return dtype == DType::kFloat32 ? &kKernels<float> : &kKernels<double>;
}

}  // namespace
}  // namespace graphmill::cpu::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::conv {

HWY_EXPORT(own_product_kernels);

const ProductKernels& product_kernels_for(DType dtype) { return *HWY_DYNAMIC_DISPATCH(own_product_kernels)(dtype); }

}  // namespace graphmill::cpu::conv
#endif
