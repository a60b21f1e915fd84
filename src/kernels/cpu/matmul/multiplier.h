// One thread's part of one matrix product. Batches, threads and the epilogue are left to matmul.cc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/dtype.h"
#include "base/function_ref.h"

namespace graphmill::cpu::matmul {

inline constexpr int64_t kCacheLine = 64;

struct Extents {
  int64_t rows;
  int64_t depth;
  int64_t columns;

  bool operator==(const Extents& other) const = default;
};

// Distances in bytes, for c[row, column] = the sum over depth of a[row, depth] * b[depth, column].
struct Steps {
  int64_t element;  // Also from one column of c to the next.
  int64_t a_row;
  int64_t a_depth;
  int64_t b_depth;
  int64_t b_column;
  int64_t c_row;
};

struct Block {
  const std::byte* a;
  const std::byte* b;
  std::byte* c;
  Extents extents;
  bool adds_to_c = false;  // Only for floats.

  // The block of these extents that starts `skipped` into this one.
  Block part(const Steps& steps, Extents skipped, Extents part_extents) const {
    return {a + skipped.rows * steps.a_row + skipped.depth * steps.a_depth,
            b + skipped.depth * steps.b_depth + skipped.columns * steps.b_column,
            c + skipped.rows * steps.c_row + skipped.columns * steps.element, part_extents, adds_to_c};
  }
};

// Is told once of each rectangle of c, as soon as it is final. The multiplier does not touch it again.
using Finished = FunctionRef<void(const Block&)>;

// Memory in which a packed b outlives one product. Without any, b is packed anew each time.
struct KeptPanels {
  std::byte* memory = nullptr;
  bool is_filled = false;
};

class Multiplier {
 public:
  virtual ~Multiplier() = default;
  virtual void multiply(const Block& block, Finished finished) const = 0;

  // For a b that many products share. No bytes means that it is not packed, so there is nothing to keep.
  virtual int64_t kept_bytes(Extents /*extents*/) const { return 0; }
  virtual void multiply_keeping(const Block& block, KeptPanels /*kept*/, Finished finished) const {
    multiply(block, finished);
  }
};

// Where threads share out columns, each gets a multiple of this many, and the last one the rest too. No vector has more
// lanes, so no block is narrower than a vector unless the whole product is.
inline constexpr int64_t kColumnUnit = 16;

// The first two take floats, and are tuned for blocks of about the given extents.
std::unique_ptr<Multiplier> make_tile_multiplier(DType dtype, const Steps& steps, Extents extents, bool keeps_b);
// Null unless the rows are few, and both operands are contiguous along the depth.
std::unique_ptr<Multiplier> make_dot_multiplier(DType dtype, const Steps& steps, Extents extents);
std::unique_ptr<Multiplier> make_plain_multiplier(DType dtype, const Steps& steps);

inline int64_t divide_up(int64_t size, int64_t unit) { return (size + unit - 1) / unit; }

// The size, in whole units, that cuts `extent` into equal blocks of about `most` or fewer.
inline int64_t even_block(int64_t extent, int64_t most, int64_t unit) {
  return divide_up(divide_up(extent, divide_up(extent, most > unit ? most : unit)), unit) * unit;
}

}  // namespace graphmill::cpu::matmul
