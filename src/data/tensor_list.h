// The value in a variant scalar: a list of tensors. One in a tensor never changes.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/limits.h"
#include "base/tensor.h"

namespace graphmill::data {

// A copy shares the blocks of elements that it does not change, so a loop can make a new list on every iteration.
class TensorList {
 public:
  // Raises InvalidArgument for any other tensor.
  static const TensorList& of(const Tensor& variant);
  Tensor to_variant() &&;

  int64_t size() const { return size_; }
  void resize(int64_t size);
  // False for an element that was never set, which counts as zeros.
  Tensor at(int64_t index) const;
  void set(int64_t index, Tensor element);

  DType dtype = DType::kInvalid;
  Shape element_shape = Shape::unknown();
  int64_t size_limit = -1;

 private:
  static constexpr int64_t kBlockSize = 32;
  using Block = std::array<Tensor, kBlockSize>;

  void require_index(int64_t index) const;

  std::vector<std::shared_ptr<const Block>> blocks_;  // Null while none of a block's elements is set.
  int64_t size_ = 0;
  Charge charge_;  // For the blocks.
};

// For gradients. These go into the lists and optionals that variants hold.
Tensor zeros_like(const Tensor& x);
Tensor sum_of(const Tensor& a, const Tensor& b);

}  // namespace graphmill::data
