// Between elements and batches of them.
#pragma once

#include <span>

#include "data/dataset/dataset.h"

namespace graphmill::data {

// Up to `count` elements: fewer only at the end.
std::vector<Element> take_elements(Cursor& cursor, int64_t count, InterruptionCheck check);

// Each component gets a new first axis. There is at least one element, and all must be alike.
Element stack(std::span<const Element> elements);

// Sets every element of `tensor`, whatever its dtype.
void fill_with(const Tensor& tensor, const Tensor& scalar);

struct Padding {
  Dims extents;  // A negative one stands for the largest in the batch.
  Tensor filler;
};

Element stack_padded(std::span<const Element> elements, std::span<const Padding> paddings);

// The size of the first axis, which all components must share.
int64_t row_count(const Element& batch);
// The rows share the batch's memory.
CursorPtr rows_of(Element batch);

}  // namespace graphmill::data
