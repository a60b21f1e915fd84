// Datasets of batches and windows of elements, and back.
#include "ops/dataset/batching.h"

#include <algorithm>
#include <deque>

#include "data/dataset/stacking.h"

namespace graphmill::ops {
namespace {

using data::Cursor;

template <class Stack>
Recipe stacked_by(const Dataset& input, const Arguments& a, Stack stack) {
  int64_t size = a.at_least(1, "batch_size");
  int64_t smallest = a.flag("drop_remainder") ? size : 1;
  int64_t count = input.cardinality();
  int64_t batches = count < 0 ? count : count / size + (count % size >= smallest ? 1 : 0);
  auto step = [=](Cursor& cursor, Element& batch, InterruptionCheck check) {
    std::vector<Element> elements = data::take_elements(cursor, size, check);
    if (std::ssize(elements) < smallest) {
      return false;
    }
    batch = stack(elements);
    return true;
  };
  return reading_evenly(input, size, batches, stepper(step));
}

Recipe batch(const Arguments& a) { return batches_of(a.dataset(), a); }

Recipe padded_batch(const Arguments& a) {
  Element shapes = a.list("padded_shapes");
  Element fillers = a.list("padding_values");
  if (shapes.size() != fillers.size()) {
    invalid("it has ", shapes.size(), " padded_shapes but ", fillers.size(), " padding_values.");
  }
  std::vector<data::Padding> paddings;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i].rank() != 1 || fillers[i].rank() != 0) {
      invalid("a padded shape must be a vector and a padding value a scalar, but those of component ", i,
              " have shapes ", shapes[i].dims(), " and ", fillers[i].dims(), ".");
    }
    paddings.push_back({shapes[i].to_ints(), fillers[i]});
  }
  return stacked_by(a.dataset(), a,
                    [paddings](std::span<const Element> elements) { return data::stack_padded(elements, paddings); });
}

Recipe unbatch(const Arguments& a) {
  return reading(a.dataset(), kUnknownCardinality, [](CursorPtr batches) {
    return cursor_of(
        [batches = std::move(batches), rows = CursorPtr()](Element& element, InterruptionCheck check) mutable {
          for (; !rows || !rows->next(element, check); check()) {
            if (!batches->next(element, check)) {
              return false;
            }
            rows = data::rows_of(std::exchange(element, {}));
          }
          return true;
        });
  });
}

class Windows {
 public:
  Windows(int64_t size, int64_t shift, int64_t stride, bool drops_remainder)
      : shift_(shift), stride_(stride), drops_remainder_(drops_remainder) {
    if (__builtin_mul_overflow(size - 1, stride, &last_)) {
      invalid("a window of size ", size, " and stride ", stride, " spans more elements than can be counted.");
    }
  }

  // Empty at the end.
  std::vector<Element> next(Cursor& input, InterruptionCheck check) {
    for (Element element; std::ssize(buffer_) <= last_ && input.next(element, check); check()) {
      if (to_skip_ > 0) {
        --to_skip_;
      } else {
        buffer_.push_back(std::exchange(element, {}));
      }
    }
    std::vector<Element> window;
    if (drops_remainder_ && std::ssize(buffer_) <= last_) {
      return window;
    }
    for (size_t i = 0; i < buffer_.size(); i += stride_) {
      window.push_back(buffer_[i]);
    }
    int64_t dropped = std::min<int64_t>(shift_, std::ssize(buffer_));
    buffer_.erase(buffer_.begin(), buffer_.begin() + dropped);
    to_skip_ = shift_ - dropped;
    return window;
  }

  int64_t cardinality(int64_t input_count) const {
    if (input_count < 0) {
      return input_count;
    }
    int64_t starts = drops_remainder_ ? input_count - last_ : input_count;
    return starts <= 0 ? 0 : (starts - 1) / shift_ + 1;
  }

 private:
  int64_t last_ = 0;  // The offset of a full window's last element.
  int64_t shift_;
  int64_t stride_;
  bool drops_remainder_;
  int64_t to_skip_ = 0;
  std::deque<Element> buffer_;
};

Recipe windowed(const Dataset& input, const Windows& windows, Element (*gather)(std::span<const Element>)) {
  return stepping(input, windows.cardinality(input.cardinality()),
                  [windows = windows, gather](Cursor& cursor, Element& element, InterruptionCheck check) mutable {
                    std::vector<Element> window = windows.next(cursor, check);
                    if (window.empty()) {
                      return false;
                    }
                    element = gather(window);
                    return true;
                  });
}

Element dataset_per_component(std::span<const Element> window) {
  Element datasets;
  for (size_t component = 0; component < window[0].size(); ++component) {
    std::vector<Element> column;
    for (const Element& element : window) {
      column.push_back({element.at(component)});
    }
    datasets.push_back(Dataset::of_elements(std::move(column)).to_variant());
  }
  return datasets;
}

Recipe window(const Arguments& a) {
  Windows windows(a.at_least(1, "size"), a.at_least(1, "shift"), a.at_least(1, "stride"), a.flag("drop_remainder"));
  return windowed(a.dataset(), windows, dataset_per_component);
}

Recipe sliding_batch(const Arguments& a) {
  Windows windows(a.at_least(1, "window_size"), a.at_least(1, "window_shift"), a.at_least(1, "window_stride"), true);
  return windowed(a.dataset(), windows, data::stack);
}

void add_batching(OpRegistry& ops) {
  const std::string inputs = "input_dataset: variant, batch_size: int64";
  add_dataset_op(ops, {.names = {"BatchDataset"}, .inputs = inputs, .make = batch});
  add_dataset_op(ops, {.names = {"BatchDatasetV2"},
                       .inputs = inputs + ", drop_remainder: bool",
                       .attrs = "parallel_copy: bool = false",
                       .make = batch});
  DatasetOp padded{.names = {"PaddedBatchDataset"},
                   .inputs = inputs + ", padded_shapes: N * int64, padding_values: Toutput_types",
                   .where = "Toutput_types: list any",
                   .element_attrs = kShapesAttr,
                   .make = padded_batch};
  add_dataset_op(ops, padded);
  padded.names = {"PaddedBatchDatasetV2"};
  padded.inputs += ", drop_remainder: bool";
  padded.attrs = "parallel_copy: bool = false";
  add_dataset_op(ops, padded);
  add_dataset_op(ops,
                 {.names = also_experimental("UnbatchDataset"), .inputs = "input_dataset: variant", .make = unbatch});
  add_dataset_op(ops,
                 {.names = {"WindowDataset"},
                  .inputs = "input_dataset: variant, size: int64, shift: int64, stride: int64, drop_remainder: bool",
                  .make = window});
  add_dataset_op(ops,
                 {.names = also_experimental("SlidingWindowDataset"),
                  .inputs = "input_dataset: variant, window_size: int64, window_shift: int64, window_stride: int64",
                  .make = sliding_batch});
}

const OpFamily kBatching(add_batching);

}  // namespace

Recipe batches_of(const Dataset& input, const Arguments& a) { return stacked_by(input, a, data::stack); }

}  // namespace graphmill::ops
