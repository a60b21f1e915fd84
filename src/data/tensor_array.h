// The resource behind a TensorArray's handle. It belongs to one run, and so to one thread.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "data/tensor_sequence.h"

namespace graphmill::data {

struct TensorArrayOptions {
  DType dtype;
  Shape element_shape = Shape::unknown();
  bool can_grow = false;
  bool clears_after_read = false;
  bool has_identical_shapes = false;
  // Where a growing array leaves its final size, so that the next one of its op makes room only once.
  std::shared_ptr<std::atomic<int64_t>> usual_size;
};

class TensorArray final : public Box {
 public:
  using Element = TensorSequence::Element;

  ~TensorArray() override;

  static Tensor make_handle(TensorArrayOptions options, int64_t size);
  // Raises InvalidArgument for any other resource.
  static TensorArray& of(const Tensor& handle);

  // The array of this one's gradients for one call of tf.gradients. What nobody wrote there is zero.
  Tensor gradient_handle(const std::string& source);

  DType dtype() const { return options_.dtype; }
  int64_t size() const { return contents_->size; }
  bool is_gradient() const { return contents_->primal != nullptr; }  // Only then can an element change.
  const Shape& element_shape() const { return options_.element_shape; }
  void require_dtype(DType dtype) const;
  void require_room_for_exactly(int64_t count) const;
  // Lets an array that is given no rows still know their shape.
  void learn_element_shape(const Dims& dims);

  // The element stays valid until the next write or read.
  Element read(int64_t index);
  void write(int64_t index, const Element& value);
  // Elements that have been read, joined without a copy if they are the first ones and lie in one buffer.
  Tensor share_first(int64_t count, Dims dims) const;

 private:
  struct Contents {
    TensorSequence elements;
    int64_t size;
    std::shared_ptr<const Contents> primal;  // Of a gradient array: where to find the shape of a zero.
  };

  TensorArray(TensorArrayOptions options, int64_t size);
  bool was_read(int64_t index) const { return index < static_cast<int64_t>(was_read_.size()) && was_read_[index]; }
  bool holds(int64_t index) const { return contents_->elements.has(index) && !(sums_writes_ && was_read(index)); }
  void mark_read(int64_t index, bool is_read);
  Element zeros_for(int64_t index);
  void check_shape(int64_t index, const Dims& dims);

  TensorArrayOptions options_;
  std::shared_ptr<Contents> contents_;
  // Either a write replaces and a read keeps, or a write adds and a read leaves zero. Each kind is the transpose of the
  // other, so gradient arrays alternate, and stay right when a loop's body evaluates one gradient many times.
  bool sums_writes_ = false;
  std::vector<bool> was_read_;
  Tensor zeros_;
  std::map<std::string, Tensor> gradients_;
};

}  // namespace graphmill::data
