#include "kernels/cpu/matmul/microkernels.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul/microkernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Arrays of vectors become registers only once every loop over them is unrolled.
#define GRAPHMILL_UNROLLED _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::matmul::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr bool kHasMaskedLoads = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
constexpr bool kHasFastMaskedStores = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;  // AVX2's take 15 cycles on Zen 3.
constexpr int kRegisters = HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3) ? 32 : 16;
constexpr int kSumsInFlight = 8;  // Two multiply-adds start on each cycle, and take four.

constexpr int kBestVectors = kRegisters == 32 ? 4 : 3;

// Beside the sums, registers hold a row of b and one element of a. A tile of one row multiplies b straight from memory.
constexpr int most_rows_of(int vectors) {
  return vectors > kBestVectors ? 1 : std::min((kRegisters - 1) / std::max(vectors, 1) - 1, kMostTileRows);
}

template <class T>
constexpr hn::ScalableTag<T> kTag;
template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;
template <class T>
constexpr int64_t kLanes = hn::MaxLanes(kTag<T>);
template <class T>
constexpr int64_t kVectorBytes = kLanes<T> * sizeof(T);

template <class T>
HWY_INLINE const T* elements(const std::byte* address) {
  return reinterpret_cast<const T*>(address);
}

template <class T>
HWY_INLINE T* elements(std::byte* address) {
  return reinterpret_cast<T*>(address);
}

// Loads and stores whole vectors or, if kIsPartial, their first `count` lanes; the other lanes read as zero.
template <class T, bool kIsPartial>
class Access {
 public:
  HWY_INLINE explicit Access(int64_t count) : count_(count), mask_(hn::FirstN(kTag<T>, count)) {}

  HWY_INLINE Vector<T> load(const std::byte* address) const {
    if constexpr (!kIsPartial) {
      return hn::LoadU(kTag<T>, elements<T>(address));
    } else if constexpr (kHasMaskedLoads) {
      return hn::MaskedLoad(mask_, kTag<T>, elements<T>(address));
    } else {
      std::array<T, kLanes<T>> lanes;
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) {
        lanes[lane] = lane < count_ ? elements<T>(address)[lane] : 0;
      }
      return hn::LoadU(kTag<T>, lanes.data());
    }
  }

  HWY_INLINE void store(Vector<T> vector, std::byte* address) const {
    if constexpr (!kIsPartial) {
      hn::StoreU(vector, kTag<T>, elements<T>(address));
    } else if constexpr (kHasFastMaskedStores) {
      hn::BlendedStore(vector, mask_, kTag<T>, elements<T>(address));
    } else {
      store_by_halves(kTag<T>, vector, elements<T>(address));
    }
  }

 private:
  template <class Tag>
  HWY_INLINE void store_by_halves(Tag /*tag*/, [[maybe_unused]] hn::Vec<Tag> vector, [[maybe_unused]] T* to) const {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (constexpr int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf > 0) {
      hn::Half<Tag> half;
      auto rest = hn::LowerHalf(half, vector);
      if ((count_ & kHalf) != 0) {
        hn::StoreU(rest, half, to);
        rest = hn::UpperHalf(half, vector);
        to += kHalf;
      }
      store_by_halves(half, rest, to);
    }
#endif
  }

  int64_t count_;
  hn::Mask<hn::ScalableTag<T>> mask_;
};

template <class T, int kRows, int kVectors, bool kIsPartial>
struct Tile {
  using Memory = Access<T, kIsPartial>;

  static HWY_INLINE int64_t offset_of(int vector, int64_t last_vector) {
    return vector > 0 && vector == kVectors - 1 ? last_vector : vector * kVectorBytes<T>;
  }

  HWY_INLINE void clear() {
    GRAPHMILL_UNROLLED for (int row = 0; row < kRows; ++row) {
      GRAPHMILL_UNROLLED for (int vector = 0; vector < kVectors; ++vector) { sums[row][vector] = hn::Zero(kTag<T>); }
    }
  }

  HWY_INLINE void add_outer_product(const Strip& strip, const std::byte* a, const std::byte* b, const Memory& memory) {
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

#if HWY_TARGET != HWY_SCALAR
// Shuffles are cheap only within 16-byte blocks, so each block of the vector is loaded from its own place.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const std::byte* first, int64_t step) {
  constexpr int64_t kBlocks = hn::MaxLanes(Tag()) * sizeof(hn::TFromD<Tag>) / 16;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(tag, elements<hn::TFromD<Tag>>(first));
  } else {
    hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, first + kBlocks / 2 * step, step), load_blocks(half, first, step));
  }
}

// Writes 16 bytes of depth from a vector's worth of columns as rows.
template <class T>
HWY_INLINE void transpose_blocks(const std::byte* from, int64_t column_step, std::byte* to, int64_t row_step) {
  constexpr int kSide = 16 / sizeof(T);
  std::array<Vector<T>, kSide> lines;
  GRAPHMILL_UNROLLED for (int line = 0; line < kSide; ++line) {
    lines[line] = load_blocks(kTag<T>, from + line * column_step, kSide * column_step);
  }
  GRAPHMILL_UNROLLED for (int round = 1; round < kSide; round *= 2) {
    std::array<Vector<T>, kSide> mixed;
    GRAPHMILL_UNROLLED for (int line = 0; line < kSide / 2; ++line) {
      mixed[2 * line] = hn::InterleaveLower(kTag<T>, lines[line], lines[line + kSide / 2]);
      mixed[2 * line + 1] = hn::InterleaveUpper(kTag<T>, lines[line], lines[line + kSide / 2]);
    }
    GRAPHMILL_UNROLLED for (int line = 0; line < kSide; ++line) { lines[line] = mixed[line]; }
  }
  GRAPHMILL_UNROLLED for (int line = 0; line < kSide; ++line) {
    hn::StoreU(lines[line], kTag<T>, elements<T>(to + line * row_step));
  }
}

// Adds up the even lanes and the odd lanes.
template <class Tag>
HWY_INLINE auto fold_to_pair(Tag /*tag*/, hn::Vec<Tag> vector) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return vector;
  } else {
    hn::Half<Tag> half;
    return fold_to_pair(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}
#endif

template <class T>
void pack_panel(const Panel& given) {
  constexpr auto kSize = static_cast<int64_t>(sizeof(T));
  const Panel panel = given;  // A local, which the stores cannot alias.
  int64_t vectors = (panel.columns + kLanes<T> - 1) / kLanes<T>;
  int64_t row_step = vectors * kVectorBytes<T>;
  int64_t width = std::min(panel.columns, kLanes<T>);
  for (int64_t vector = 0; vector < vectors; ++vector) {
    const std::byte* from = panel.b + std::min(vector * kLanes<T>, panel.columns - width) * panel.column_step;
    std::byte* to = panel.packed + vector * kVectorBytes<T>;
    int64_t done = 0;
    if (width == kLanes<T> && panel.column_step == kSize) {
      GRAPHMILL_UNROLLED for (; done < panel.depth; ++done) {
        hn::StoreU(hn::LoadU(kTag<T>, elements<T>(from + done * panel.depth_step)), kTag<T>,
                   elements<T>(to + done * row_step));
      }
    }
#if HWY_TARGET != HWY_SCALAR
    if (width == kLanes<T> && panel.depth_step == kSize) {
      for (; done + 16 / kSize <= panel.depth; done += 16 / kSize) {
        transpose_blocks<T>(from + done * kSize, panel.column_step, to + done * row_step, row_step);
      }
    }
#endif
    for (; done < panel.depth; ++done) {
      GRAPHMILL_UNROLLED for (int64_t lane = 0; lane < width; ++lane) {
        elements<T>(to + done * row_step)[lane] =
            *elements<T>(from + done * panel.depth_step + lane * panel.column_step);
      }
    }
  }
}

// Writes the sum of each vector's lanes.
template <class T, size_t kCount>
HWY_INLINE void write_totals(const std::array<Vector<T>, kCount>& sums, T* c, bool adds_to_c) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kCount % 2 == 0) {
    constexpr hn::FixedTag<T, 2> kPair;
    GRAPHMILL_UNROLLED for (size_t at = 0; at < kCount; at += 2) {
      auto pair = fold_to_pair(kTag<T>, hn::Add(hn::InterleaveLower(kTag<T>, sums[at], sums[at + 1]),
                                                hn::InterleaveUpper(kTag<T>, sums[at], sums[at + 1])));
      hn::StoreU(adds_to_c ? hn::Add(pair, hn::LoadU(kPair, c + at)) : pair, kPair, c + at);
    }
    return;
  }
#endif
  GRAPHMILL_UNROLLED for (size_t at = 0; at < kCount; ++at) {
    T total = hn::GetLane(hn::SumOfLanes(kTag<T>, sums[at]));
    c[at] = adds_to_c ? total + c[at] : total;
  }
}

template <class T, int kColumns>
HWY_INLINE void dot_columns(const Dots& dots, int64_t first, const Access<T, true>& tail) {
  constexpr int kChains = kColumns == 1 ? 4 : 1;
  constexpr int64_t kStep = kVectorBytes<T>;
  const std::byte* b = dots.b + first * dots.b_column_step;
  int64_t bytes = dots.depth * static_cast<int64_t>(sizeof(T));
  Access<T, false> whole(0);
  std::array<Vector<T>, kColumns> sums;
  GRAPHMILL_UNROLLED for (int column = 0; column < kColumns; ++column) { sums[column] = hn::Zero(kTag<T>); }
  int64_t at = 0;
  if constexpr (kChains > 1) {
    std::array<Vector<T>, kChains> chains = {sums[0], sums[0], sums[0], sums[0]};
    while (at + kChains * kStep <= bytes) {
      GRAPHMILL_UNROLLED for (int chain = 0; chain < kChains; ++chain, at += kStep) {
        chains[chain] = hn::MulAdd(whole.load(dots.a + at), whole.load(b + at), chains[chain]);
      }
    }
    sums[0] = hn::Add(hn::Add(chains[0], chains[1]), hn::Add(chains[2], chains[3]));
  }
  for (; at + kStep <= bytes; at += kStep) {
    Vector<T> left = whole.load(dots.a + at);
    GRAPHMILL_UNROLLED for (int column = 0; column < kColumns; ++column) {
      sums[column] = hn::MulAdd(left, whole.load(b + column * dots.b_column_step + at), sums[column]);
    }
  }
  if (at < bytes) {
    Vector<T> left = tail.load(dots.a + at);
    GRAPHMILL_UNROLLED for (int column = 0; column < kColumns; ++column) {
      sums[column] = hn::MulAdd(left, tail.load(b + column * dots.b_column_step + at), sums[column]);
    }
  }
  write_totals<T>(sums, elements<T>(dots.c) + first, dots.adds_to_c);
}

template <class T>
void multiply_dots(const Dots& given) {
  const Dots dots = given;  // A local, which the stores cannot alias.
  Access<T, true> tail(dots.depth % kLanes<T>);
  int64_t column = 0;
  for (; column + kDotsAtOnce <= dots.columns; column += kDotsAtOnce) {
    dot_columns<T, kDotsAtOnce>(dots, column, tail);
  }
  for (; column < dots.columns; ++column) {
    dot_columns<T, 1>(dots, column, tail);
  }
}

template <class T, int kVectors, int... kRowsLessOne>
constexpr auto strips_of_width(std::integer_sequence<int, kRowsLessOne...> /*rows*/) {
  return std::array<Microkernels::StripKernel, kMostTileRows + 1>{
      nullptr, &multiply_strip<T, kRowsLessOne + 1, std::max(kVectors, 1), kVectors == 0>...};
}

template <class T, int... kVectors>
constexpr Microkernels table_of(std::integer_sequence<int, kVectors...> /*widths*/) {
  return {.lanes = kLanes<T>,
          .best_vectors = kBestVectors,
          .most_rows = {most_rows_of(kVectors)...},
          .strips = {strips_of_width<T, kVectors>(std::make_integer_sequence<int, most_rows_of(kVectors)>())...},
          .pack = &pack_panel<T>,
          .dots = &multiply_dots<T>};
}

const Microkernels* own_microkernels(DType dtype) {
  constexpr std::make_integer_sequence<int, kMostTileVectors + 1> kWidths;
  static constexpr Microkernels kFloat32 = table_of<float>(kWidths);
  static constexpr Microkernels kFloat64 = table_of<double>(kWidths);
  return dtype == DType::kFloat32 ? &kFloat32 : &kFloat64;
}

}  // namespace
}  // namespace graphmill::cpu::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::matmul {

void Lookahead::advance() {
  Lookahead next = *this;
  for (int64_t line = 0; line < lines_per_tile && next.runs > 0; ++line) {
    __builtin_prefetch(next.run + next.offset, /*rw=*/0, /*locality=*/2);
    next.offset += kCacheLine;
    if (next.offset >= run_bytes) {
      next.offset = 0;
      next.run += run_step;
      --next.runs;
    }
  }
  run = next.run;
  runs = next.runs;
  offset = next.offset;
}

HWY_EXPORT(own_microkernels);

const Microkernels& microkernels_for(DType dtype) { return *HWY_DYNAMIC_DISPATCH(own_microkernels)(dtype); }

}  // namespace graphmill::cpu::matmul
#endif
