// The packing and dot-product microkernels, and the table of all of them for each instruction set.
#include "kernels/cpu/matmul/microkernels.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul/microkernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/matmul/register_tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::matmul::HWY_NAMESPACE {
namespace {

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
          .packing_tiles = {(kVectors > 0 && kVectors <= kBestVectors
                                 ? &multiply_and_pack<T, std::clamp(kVectors, 1, kBestVectors)>
                                 : nullptr)...},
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
