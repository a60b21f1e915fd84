#include "data/dataset/stacking.h"

#include <algorithm>

#include "base/error.h"

namespace graphmill::data {
namespace {

void require_same_kinds(std::span<const Element> elements) {
  for (const Element& element : elements) {
    if (!std::ranges::equal(element, elements[0], {}, &Tensor::dtype, &Tensor::dtype)) {
      invalid("the elements of one batch must have the same dtypes.");
    }
  }
}

Tensor batch_of(DType dtype, size_t count, Dims row) {
  row.insert(row.begin(), static_cast<int64_t>(count));
  return {dtype, std::move(row)};
}

Dims padded_extents(std::span<const Element> elements, size_t component, const Dims& wanted) {
  Dims extents = wanted;
  for (const Element& element : elements) {
    const Dims& dims = element[component].dims();
    bool fits = dims.size() == wanted.size();
    for (size_t axis = 0; fits && axis < dims.size(); ++axis) {
      fits = wanted[axis] < 0 || dims[axis] <= wanted[axis];
      extents[axis] = std::max(extents[axis], dims[axis]);
    }
    if (!fits) {
      fail(dims.size() == wanted.size() ? ErrorCode::kDataLoss : ErrorCode::kInvalidArgument, "component ", component,
           " of an element has shape ", dims, ", which cannot be padded to ", Shape(wanted),
           ". Give padded_shapes the same rank, and a larger size or None.");
    }
  }
  return extents;
}

// Puts `source` in the corner of the block of shape `extents` that starts at `offset`.
void copy_into_corner(const Tensor& target, int64_t offset, const Dims& extents, const Tensor& source) {
  const Dims& dims = source.dims();
  int outer_rank = source.rank();
  int64_t run = 1;  // The axes from the last padded one onwards are contiguous.
  while (outer_rank > 0) {
    run *= dims[--outer_rank];
    if (dims[outer_rank] != extents[outer_rank]) {
      break;
    }
  }
  int64_t run_stride = element_count(Dims(extents.begin() + outer_rank, extents.end()));
  for (int64_t copied = 0; copied < source.size(); copied += run) {
    int64_t place = offset;
    int64_t rest = copied / run;
    int64_t stride = run_stride;
    for (int axis = outer_rank - 1; axis >= 0; --axis) {
      place += rest % dims[axis] * stride;
      rest /= dims[axis];
      stride *= extents[axis];
    }
    target.copy_from(place, source, copied, run);
  }
}

}  // namespace

// Doubling takes few copies.
void fill_with(const Tensor& tensor, const Tensor& scalar) {
  tensor.copy_from(0, scalar, 0, std::min<int64_t>(tensor.size(), 1));
  for (int64_t done = 1; done < tensor.size(); done *= 2) {
    tensor.copy_from(done, tensor, 0, std::min(done, tensor.size() - done));
  }
}

std::vector<Element> take_elements(Cursor& cursor, int64_t count, InterruptionCheck check) {
  constexpr int64_t kCheckPeriod = 1024;
  std::vector<Element> elements;
  elements.reserve(std::min(count, kCheckPeriod));
  for (Element element; std::cmp_less(elements.size(), count) && cursor.next(element, check);) {
    elements.push_back(std::exchange(element, {}));
    if (elements.size() % kCheckPeriod == 0) {
      check();
    }
  }
  return elements;
}

Element stack(std::span<const Element> elements) {
  require_same_kinds(elements);
  Element batch;
  batch.reserve(elements[0].size());
  for (size_t component = 0; component < elements[0].size(); ++component) {
    const Tensor& first = elements[0][component];
    const Tensor& stacked = batch.emplace_back(batch_of(first.dtype(), elements.size(), first.dims()));
    for (int64_t row = 0; row < std::ssize(elements); ++row) {
      const Tensor& tensor = elements[row][component];
      if (tensor.dims() != first.dims()) {
        invalid("Cannot batch tensors with different shapes in component ", component, ": the first has shape ",
                first.dims(), " but number ", row, " has ", tensor.dims(), ". Resize them first, or use padded_batch.");
      }
      stacked.copy_from(row * first.size(), tensor, 0, first.size());
    }
  }
  return batch;
}

Element stack_padded(std::span<const Element> elements, std::span<const Padding> paddings) {
  require_same_kinds(elements);
  auto filler_dtype = [](const Padding& padding) { return padding.filler.dtype(); };
  if (!std::ranges::equal(elements[0], paddings, {}, &Tensor::dtype, filler_dtype)) {
    invalid("each of an element's ", elements[0].size(), " components needs a padding value of its own dtype.");
  }
  Element batch;
  for (size_t component = 0; component < paddings.size(); ++component) {
    const Padding& padding = paddings[component];
    Dims extents = padded_extents(elements, component, padding.extents);
    const Tensor& stacked = batch.emplace_back(batch_of(padding.filler.dtype(), elements.size(), extents));
    fill_with(stacked, padding.filler);
    int64_t row_size = element_count(extents);
    for (int64_t row = 0; row < std::ssize(elements); ++row) {
      copy_into_corner(stacked, row * row_size, extents, elements[row][component]);
    }
  }
  return batch;
}

int64_t row_count(const Element& batch) {
  for (const Tensor& tensor : batch) {
    if (tensor.rank() == 0) {
      invalid("a scalar has no rows to be split into.");
    }
    if (tensor.dims()[0] != batch[0].dims()[0]) {
      invalid("all components must have the same size along their first axis, but one has shape ", batch[0].dims(),
              " and another ", tensor.dims(), ".");
    }
  }
  return batch.empty() ? 0 : batch[0].dims()[0];
}

CursorPtr rows_of(Element batch) {
  int64_t count = row_count(batch);
  auto owner = std::make_shared<const Element>(std::move(batch));
  return cursor_of([owner, count, row = int64_t{0}](Element& element, InterruptionCheck /*check*/) mutable {
    if (row == count) {
      return false;
    }
    element.clear();
    element.reserve(owner->size());
    for (const Tensor& tensor : *owner) {
      std::byte* start = static_cast<std::byte*>(tensor.data()) + tensor.byte_size() / count * row;
      element.push_back(
          Tensor::borrowing(tensor.dtype(), Dims(tensor.dims().begin() + 1, tensor.dims().end()), start, owner));
    }
    ++row;
    return true;
  });
}

}  // namespace graphmill::data
