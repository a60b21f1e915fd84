// The microkernels that keep a tile of the product in registers.
#if defined(GRAPHMILL_MATMUL_REGISTER_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMILL_MATMUL_REGISTER_TILES_INL_H
#undef GRAPHMILL_MATMUL_REGISTER_TILES_INL_H
#else
#define GRAPHMILL_MATMUL_REGISTER_TILES_INL_H
#endif

#include <algorithm>

#include "kernels/cpu/matmul/microkernels.h"
#include "kernels/cpu/matmul/vector_access-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::matmul::HWY_NAMESPACE {

inline constexpr int kRegisters = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) ? 32 : 16;
inline constexpr int kSumsInFlight = 8;  // Two multiply-adds start on each cycle, and take four.

inline constexpr int kRowsFetchedAhead = 16;
inline constexpr int kBestVectors = kRegisters == 32 ? 4 : 3;

// Beside the sums, registers hold a row of b and one element of a. A tile of one row multiplies b straight from memory.
constexpr int most_rows_of(int vectors) {
  return vectors > kBestVectors ? 1 : std::min((kRegisters - 1) / std::max(vectors, 1) - 1, kMostTileRows);
}

template <class T, int kRows, int kVectors, bool kIsPartial>
struct Tile {
  using Memory = Access<T, kIsPartial>;

  static HWY_INLINE int64_t offset_of(int vector, int64_t last_vector) {
    return kVectors > 1 && vector + 1 == kVectors ? last_vector : vector * kVectorBytes<T>;
  }

  HWY_INLINE void clear() {
    GRAPHMILL_UNROLLED for (int row = 0; row < kRows; ++row) {
      GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) { sums[row][vector] = hn::Zero(kTag<T>); }
    }
  }

  // Returns the row of b.
  HWY_INLINE auto add_outer_product(const Strip& strip, const std::byte* a, const std::byte* b, const Memory& memory) {
    std::array<Vector<T>, kVectors> right;
    GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
      right[vector] = memory.load(b + offset_of(vector, strip.b_last_vector));
    }
    GRAPHMILL_UNROLLED for (int row = 0; row < kRows; ++row) {
      Vector<T> left = hn::Set(kTag<T>, *elements<T>(a + row * strip.a_row_step));
      GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
        sums[row][vector] = hn::MulAdd(left, right[vector], sums[row][vector]);
      }
    }
    return right;
  }

  HWY_INLINE void add(const Tile& other) {
    GRAPHMILL_UNROLLED for (int row = 0; row < kRows; ++row) {
      GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
        sums[row][vector] = hn::Add(sums[row][vector], other.sums[row][vector]);
      }
    }
  }

  // Everything is read before anything is written, since the last two vectors may overlap.
  HWY_INLINE void write(const Strip& strip, std::byte* c, const Memory& memory) {
    int64_t last_vector = (strip.columns - kLanes<T>)*static_cast<int64_t>(sizeof(T));
    if (strip.adds_to_c) {
      const std::byte* old = c;
      GRAPHMILL_UNROLLED for (int row = 0; row < kRows; ++row, old += strip.c_row_step) {
        GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
          sums[row][vector] = hn::Add(sums[row][vector], memory.load(old + offset_of(vector, last_vector)));
        }
      }
    }
    int64_t row_step = strip.c_row_step;
    GRAPHMILL_UNROLLED for (int row = 0; row < kRows; ++row, c += row_step) {
      GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
        memory.store(sums[row][vector], c + offset_of(vector, last_vector));
      }
    }
  }

  std::array<std::array<Vector<T>, kVectors>, kRows> sums;
};

template <class T, int kRows, int kVectors, bool kIsPartial, bool kUnrolls = false>
HWY_INLINE void multiply_tiles(const Strip& strip, const std::byte* first_a, const std::byte* first_b,
                               std::byte* first_c) {
  // A small tile keeps several sums, of alternate depths, so that its multiply-adds need not wait for each other.
  constexpr int kChains = std::clamp(kSumsInFlight / (kRows * kVectors), 1, 4);
  Access<T, kIsPartial> memory(kIsPartial ? strip.columns : 0);
  for (int64_t index = 0; index < strip.tiles; ++index) {
    if (strip.lookahead != nullptr) {
      strip.lookahead->advance();
    }
    std::array<Tile<T, kRows, kVectors, kIsPartial>, kChains> chains;
    GRAPHMILL_UNROLLED for (int chain = 0; chain < kChains; ++chain) { chains[chain].clear(); }
    const std::byte* a = first_a + index * strip.a_tile_step;
    const std::byte* b = first_b;
    std::byte* c = first_c + index * kRows * strip.c_row_step;
    int64_t left = strip.depth;
    if (kRows > 1 && left >= 32) {  // Long enough for c to arrive from memory meanwhile.
      for (int row = 0; row < kRows; ++row) {
        for (int64_t offset = 0; offset <= kVectors * kVectorBytes<T>; offset += kCacheLine) {
          __builtin_prefetch(c + row * strip.c_row_step + offset);
        }
      }
    }
    if constexpr (kUnrolls) {
#pragma GCC unroll 4
      for (; left > 0; --left, a += strip.a_depth_step, b += strip.b_depth_step) {
        chains[0].add_outer_product(strip, a, b, memory);
      }
    }
    for (; left >= kChains; left -= kChains) {
      GRAPHMILL_UNROLLED for (int chain = 0; chain < kChains; ++chain) {
        chains[chain].add_outer_product(strip, a, b, memory);
        a += strip.a_depth_step;
        b += strip.b_depth_step;
      }
    }
    GRAPHMILL_UNROLLED for (int chain = 1; chain < kChains; ++chain) { chains[0].add(chains[chain]); }
    for (; kChains > 1 && left > 0; --left, a += strip.a_depth_step, b += strip.b_depth_step) {
      chains[0].add_outer_product(strip, a, b, memory);
    }
    chains[0].write(strip, c, memory);
  }
}

template <class T, int kRows, int kVectors, bool kIsPartial>
void multiply_strip(const Strip& strip, const std::byte* a, const std::byte* b, std::byte* c) {
  if constexpr (kVectors == kBestVectors && kRows == most_rows_of(kVectors)) {
    // The tile that does nearly all the work of a large product gets loops whose steps are constants. That saves a
    // sixth of the instructions, which counts when another thread shares the core.
    constexpr int64_t kPackedStep = kVectors * kVectorBytes<T>;
    constexpr int64_t kSize = sizeof(T);
    if (strip.b_depth_step == kPackedStep && strip.b_last_vector == kPackedStep - kVectorBytes<T>) {
      Strip known = strip;
      known.b_depth_step = kPackedStep;
      known.b_last_vector = kPackedStep - kVectorBytes<T>;
      if (strip.a_depth_step == kSize) {
        known.a_depth_step = kSize;
        multiply_tiles<T, kRows, kVectors, false, true>(known, a, b, c);
        return;
      }
      if (strip.a_row_step == kSize) {
        known.a_row_step = kSize;
        multiply_tiles<T, kRows, kVectors, false, true>(known, a, b, c);
        return;
      }
    }
  }
  multiply_tiles<T, kRows, kVectors, kIsPartial>(strip, a, b, c);
}

// Copying b by itself would take an eighth of the time of a product of 32 rows. Here it hides behind arithmetic.
template <class T, int kVectors>
void multiply_and_pack(const Strip& given, const std::byte* a, const std::byte* b, std::byte* c, std::byte* packed) {
  const Strip strip = given;  // A local, which the stores cannot alias.
  Access<T, false> memory(0);
  Tile<T, most_rows_of(kBestVectors), kVectors, false> tile;
  tile.clear();
  int64_t ahead = kRowsFetchedAhead * strip.b_depth_step;
  for (int64_t left = strip.depth; left > 0; --left, a += strip.a_depth_step, b += strip.b_depth_step) {
    GRAPHMILL_UNROLLED for (int64_t offset = kVectors * kVectorBytes<T> - 1; offset >= 0; offset -= kCacheLine) {
      __builtin_prefetch(b + ahead + offset);
    }
    auto row = tile.add_outer_product(strip, a, b, memory);
    GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector, packed += kVectorBytes<T>) {
      memory.store(row[vector], packed);
    }
  }
  tile.write(strip, c, memory);
}

}  // namespace graphmill::cpu::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
