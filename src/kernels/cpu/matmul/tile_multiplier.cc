// Float products by register tiles. A panel of b stays in the first cache while a block of a streams past it.
#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "kernels/cpu/matmul/blocking.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu::matmul {
namespace {

constexpr int64_t kMostListedPanels = 16;
constexpr int64_t kLongRow = 512;
constexpr int64_t kUntoldBytes = 256 << 10;  // Of c: what is still in the second cache.
constexpr int64_t kPackedBand = 16;  // Rows of b that are read side by side from end to end, for the prefetcher's sake.

// A microkernel's call, with its operands as offsets into a block.
struct StripCall {
  Microkernels::StripKernel kernel;
  Strip strip;
  int64_t a_offset;
  int64_t b_offset;
  int64_t c_offset;

  void run(const std::byte* a, const std::byte* b, std::byte* c) const {
    kernel(strip, a + a_offset, b + b_offset, c + c_offset);
  }
};

struct Packed {
  std::byte* a;
  std::byte* b;
  bool has_b;  // From an earlier product.
};

class TileMultiplier final : public Multiplier {
 public:
  TileMultiplier(const Microkernels& kernels, const Steps& steps, Extents extents, bool keeps_b)
      : kernels_(kernels), steps_(steps), plan_(choose_blocking(kernels, steps, extents, keeps_b)) {
    bool is_one_block = extents.rows <= plan_.block.rows && extents.depth <= plan_.block.depth &&
                        extents.columns <= std::min(plan_.block.columns, kMostListedPanels * plan_.panel_columns);
    if (is_one_block && !plan_.packs_a && !plan_.packs_b) {
      listed_extents_ = extents;
      for_each_strip(extents, false, nullptr, [&](const StripCall& call) { listed_calls_.push_back(call); });
    }
  }

  void multiply(const Block& block, Finished finished) const override {
    if (block.extents != listed_extents_ || block.adds_to_c) {
      multiply_keeping(block, {}, finished);
      return;
    }
    for (const StripCall& call : listed_calls_) {
      call.run(block.a, block.b, block.c);
    }
    finished(block);
  }

  int64_t kept_bytes(Extents extents) const override {
    return divide_up(extents.depth, plan_.block.depth) * divide_up(extents.columns, plan_.block.columns) * slab_bytes();
  }

  [[gnu::noinline]] void multiply_keeping(const Block& block, KeptPanels kept, Finished finished) const override {
    int64_t b_bytes = kept.memory == nullptr ? slab_bytes() : 0;
    int64_t a_bytes = plan_.packs_a ? plan_.block.rows * plan_.block.depth * steps_.element : 0;
    Scratch scratch(b_bytes + a_bytes);
    Packed packed{.a = scratch.as<std::byte>() + b_bytes,
                  .b = kept.memory == nullptr ? scratch.as<std::byte>() : kept.memory,
                  .has_b = kept.is_filled};
    // Narrow slabs would give the epilogue short ranges, so they are told of together.
    bool tells_parts = plan_.block.columns >= std::min(block.extents.columns, kLongRow);
    int64_t told_columns = 0;
    for (Extents start{}; start.columns < block.extents.columns;) {
      Block slab = slab_at(block, start);
      bool adds_to_c = block.adds_to_c || start.depth > 0;
      start.depth += slab.extents.depth;
      bool is_last = start.depth == block.extents.depth;
      if (is_last) {
        start = {0, 0, start.columns + slab.extents.columns};
      }
      Lookahead lookahead;
      if (plan_.looks_ahead && !packed.has_b && start.columns < block.extents.columns) {
        lookahead = lookahead_for(slab_at(block, start), slab.extents);
      }
      multiply_slab(slab, adds_to_c, lookahead, packed, [&](const Block& part) {
        if (is_last && tells_parts) {
          finished(part);
        }
      });
      packed.b += kept.memory == nullptr ? 0 : slab_bytes();
      int64_t rows = block.extents.rows;
      int64_t untold = start.columns - told_columns;
      bool is_due = start.columns == block.extents.columns || untold * rows * steps_.element >= kUntoldBytes;
      if (is_last && !tells_parts && is_due) {
        finished(block.part(steps_, {0, 0, told_columns}, {rows, block.extents.depth, untold}));
        told_columns = start.columns;
      }
    }
  }

 private:
  int64_t slab_bytes() const {
    int64_t bytes = plan_.block.depth * (plan_.block.columns + kernels_.lanes) * steps_.element;
    return plan_.packs_b ? divide_up(bytes, kCacheLine) * kCacheLine : 0;
  }

  void multiply_slab(const Block& slab, bool adds_to_c, Lookahead lookahead, Packed packed, Finished done) const {
    auto [rows, depth, columns] = slab.extents;
    int64_t row = 0;
    if (plan_.first_tile_packs_b && !packed.has_b && rows >= plan_.tile_rows) {
      row = plan_.tile_rows;
      multiply_and_pack_b(slab, adds_to_c, packed.b);
      done(slab.part(steps_, {}, {row, depth, columns}));
    } else if (plan_.packs_b && !packed.has_b) {
      pack_b(slab, packed.b);
    }
    const std::byte* b = plan_.packs_b ? packed.b : slab.b;
    for (; row < rows; row += plan_.block.rows) {
      Block part = slab.part(steps_, {row, 0, 0}, {std::min(plan_.block.rows, rows - row), depth, columns});
      const std::byte* a = plan_.packs_a ? pack_a(part, packed.a) : part.a;
      for_each_strip(part.extents, adds_to_c, lookahead.runs > 0 ? &lookahead : nullptr,
                     [&](const StripCall& call) { call.run(a, b, part.c); });
      done(part);
    }
  }

  void multiply_and_pack_b(const Block& slab, bool adds_to_c, std::byte* packed) const {
    auto [rows, depth, columns] = slab.extents;
    Strip strip{.a_row_step = steps_.a_row,
                .a_depth_step = steps_.a_depth,
                .b_depth_step = steps_.b_depth,
                .c_row_step = steps_.c_row,
                .depth = depth,
                .adds_to_c = adds_to_c};
    for (int64_t column = 0; column < columns; column += strip.columns) {
      strip.columns = next_width(columns - column);
      strip.b_last_vector = (strip.columns - kernels_.lanes) * steps_.element;
      int64_t offset = column * steps_.element;
      kernels_.packing_tiles[vectors_in(strip.columns)](strip, slab.a, slab.b + offset, slab.c + offset,
                                                        packed + offset * depth);
    }
  }

  // All rows, against one block of b. It takes in any last columns that would not fill a vector.
  Block slab_at(const Block& block, Extents start) const {
    int64_t columns_left = block.extents.columns - start.columns;
    return block.part(steps_, start,
                      {block.extents.rows, std::min(plan_.block.depth, block.extents.depth - start.depth),
                       columns_left <= plan_.block.columns + kernels_.lanes ? columns_left : plan_.block.columns});
  }

  Lookahead lookahead_for(const Block& next, Extents current) const {
    bool has_rows = steps_.b_column == steps_.element;
    Lookahead lookahead{.run = next.b,
                        .runs = has_rows ? next.extents.depth : next.extents.columns,
                        .run_bytes = (has_rows ? next.extents.columns : next.extents.depth) * steps_.element,
                        .run_step = has_rows ? steps_.b_depth : steps_.b_column};
    int64_t tiles = divide_up(current.rows, plan_.tile_rows) * divide_up(current.columns, plan_.panel_columns);
    lookahead.lines_per_tile = divide_up(lookahead.runs * divide_up(lookahead.run_bytes, kCacheLine), tiles);
    return lookahead;
  }

  // The columns of the next panel. It never leaves just one vector over, which might have nothing to overlap.
  int64_t next_width(int64_t columns_left) const {
    if (columns_left <= plan_.panel_columns) {
      return columns_left;
    }
    return plan_.panel_columns - (columns_left <= plan_.panel_columns + kernels_.lanes ? kernels_.lanes : 0);
  }

  int64_t vectors_in(int64_t width) const {
    return (width + kernels_.lanes - 1) >> std::countr_zero(static_cast<uint64_t>(kernels_.lanes));
  }

  // The copy of a keeps its contiguous axis, so nothing is transposed. Either way a tile is in one piece.
  const std::byte* pack_a(const Block& block, std::byte* packed) const {
    if (steps_.a_row == steps_.element) {
      return pack_columns_of_a(block, packed);
    }
    int64_t row_bytes = block.extents.depth * steps_.element;
    for (int64_t row = 0; row < block.extents.rows; ++row) {
      std::memcpy(packed + row * row_bytes, block.a + row * steps_.a_row, row_bytes);
    }
    return packed;
  }

  const std::byte* pack_columns_of_a(const Block& block, std::byte* packed) const {
    constexpr int64_t kChunk = 16;  // A tile has at least four rows.
    auto [rows, depth, columns] = block.extents;
    int64_t piece = plan_.tile_rows * steps_.element;
    int64_t tiles = rows / plan_.tile_rows;
    int64_t last_piece = rows * steps_.element - tiles * piece;
    for (int64_t at = 0; at < depth; ++at) {
      const std::byte* from = block.a + at * steps_.a_depth;
      std::byte* to = packed + at * piece;
      for (int64_t chunk = 0; chunk < piece; chunk += kChunk) {
        int64_t offset = std::min(chunk, piece - kChunk);
        for (int64_t tile = 0; tile < tiles; ++tile) {
          std::memcpy(to + tile * depth * piece + offset, from + tile * piece + offset, kChunk);
        }
      }
      if (last_piece > 0) {
        std::memcpy(to + tiles * depth * piece, from + tiles * piece, last_piece);
      }
    }
    return packed;
  }

  void pack_b(const Block& block, std::byte* packed) const {
    auto [rows, depth, columns] = block.extents;
    int64_t band = steps_.b_column == steps_.element ? kPackedBand : depth;
    for (int64_t done = 0; done < depth; done += band) {
      for (int64_t column = 0, width = 0; column < columns; column += width) {
        width = next_width(columns - column);
        int64_t packed_before = column * depth + done * vectors_in(width) * kernels_.lanes;
        kernels_.pack({.b = block.b + done * steps_.b_depth + column * steps_.b_column,
                       .depth_step = steps_.b_depth,
                       .column_step = steps_.b_column,
                       .depth = std::min(band, depth - done),
                       .columns = width,
                       .packed = packed + packed_before * steps_.element});
      }
    }
  }

  template <class Visitor>
  void for_each_strip(Extents extents, bool adds_to_c, Lookahead* lookahead, const Visitor& visit) const {
    auto [rows, depth, columns] = extents;
    int64_t size = steps_.element;
    int64_t whole_tiles = rows / plan_.tile_rows;
    int64_t last_rows = rows % plan_.tile_rows;
    bool has_packed_columns = plan_.packs_a && steps_.a_row == size;
    Strip strip{.a_row_step = plan_.packs_a && !has_packed_columns ? depth * size : steps_.a_row,
                .a_depth_step = has_packed_columns ? plan_.tile_rows * size : steps_.a_depth,
                .a_tile_step = plan_.tile_rows * (plan_.packs_a ? depth * size : steps_.a_row),
                .c_row_step = steps_.c_row,
                .depth = depth,
                .lookahead = lookahead,
                .adds_to_c = adds_to_c};
    for (int64_t column = 0; column < columns; column += strip.columns) {
      strip.columns = next_width(columns - column);
      int64_t vectors = vectors_in(strip.columns);
      int64_t row_bytes = (plan_.packs_b ? vectors * kernels_.lanes : strip.columns) * size;
      strip.b_depth_step = plan_.packs_b ? row_bytes : steps_.b_depth;
      strip.b_last_vector = row_bytes - kernels_.lanes * size;
      int64_t b_offset = column * size * (plan_.packs_b ? depth : 1);
      const auto& kernel_by_rows = kernels_.strips[strip.columns < kernels_.lanes ? 0 : vectors];
      if (whole_tiles > 0) {
        strip.tiles = whole_tiles;
        visit({kernel_by_rows[plan_.tile_rows], strip, 0, b_offset, column * size});
      }
      if (last_rows > 0) {
        strip.tiles = 1;
        visit({kernel_by_rows[last_rows], strip, whole_tiles * strip.a_tile_step, b_offset,
               (rows - last_rows) * steps_.c_row + column * size});
      }
    }
  }

  const Microkernels& kernels_;
  Steps steps_;
  Blocking plan_;
  // A small product is a list of calls that is made in advance.
  Extents listed_extents_{};
  std::vector<StripCall> listed_calls_;
};

}  // namespace

std::unique_ptr<Multiplier> make_tile_multiplier(DType dtype, const Steps& steps, Extents extents, bool keeps_b) {
  return std::make_unique<TileMultiplier>(microkernels_for(dtype), steps, extents, keeps_b);
}

}  // namespace graphmill::cpu::matmul
