// The right-hand matrix of a product, cut into panels of columns that are packed one after another.
#pragma once

#include <vector>

#include "kernels/cpu/conv/products.h"
#include "kernels/cpu/conv/stage.h"

namespace graphmill::cpu::conv {

class Panels {
 public:
  // For columns that are all neighbours in c.
  Panels(DType dtype, int64_t depth, int64_t columns);
  // For a column at each of these offsets in a row of c, where each `run` of them are neighbours.
  Panels(DType dtype, int64_t depth, const Offsets& c_offsets, int64_t run);

  int64_t count() const { return std::ssize(panels_); }
  int64_t bytes() const { return bytes_; }

  // `matrix` may be shallower than the depth given above. Its count is not used.
  void pack(Span panels, const Columns& matrix, std::byte* packed) const;
  // `whole` has all the packed panels. Its columns are not used.
  void multiply(const Product& whole) const;

 private:
  struct Panel {
    Span columns;
    int64_t packed_offset;
    int64_t c_offset;
  };

  const ProductKernels& kernels_;
  std::vector<Panel> panels_;
  int64_t bytes_ = 0;
};

// How many of a window's taps, counting each channel, are neighbours on a stage.
int64_t neighbouring_taps(const ir::Window& window);

}  // namespace graphmill::cpu::conv
