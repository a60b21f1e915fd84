// The elements of a TensorArray. While they all have one shape they lie in one buffer, so that writing one allocates
// nothing and stacking them copies nothing. That buffer is wherever the first element was: on the host or a device.
#pragma once

#include <vector>

#include "base/tensor.h"

namespace graphmill::data {

class TensorSequence {
 public:
  // An element, as a run of another tensor's elements.
  struct Element {
    const Tensor& holder;
    int64_t offset;
    const Dims& dims;
    int64_t size;
  };

  explicit TensorSequence(DType dtype) : dtype_(dtype) {}

  DType dtype() const { return dtype_; }
  bool has(int64_t index) const { return index < static_cast<int64_t>(is_set_.size()) && is_set_[index]; }
  Element at(int64_t index) const;
  void set(int64_t index, const Element& value);

  // How many elements to make room for once their shape is known.
  void expect_count(int64_t count) { expected_count_ = count; }
  // The first `count` elements, all set, as one tensor that shares them; false if they are not in one buffer of
  // the host's.
  Tensor share_first(int64_t count, Dims dims) const;

 private:
  bool is_uniform() const { return separate_.empty(); }
  void reserve(int64_t count, Device* device);
  void separate();

  DType dtype_;
  std::vector<bool> is_set_;
  int64_t expected_count_ = 0;

  Tensor rows_;  // [capacity, elements]
  Dims row_dims_;
  int64_t row_size_ = 0;

  std::vector<Tensor> separate_;  // Takes over from rows_ at the first element of another shape.
};

// The two have one dtype and size.
void add_into(const TensorSequence::Element& sum, const TensorSequence::Element& term);

}  // namespace graphmill::data
