#include "data/tensor_list.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "data/dataset/variant.h"
#include "data/tensor_sequence.h"

namespace graphmill::data {
namespace {

using Optional = std::optional<std::vector<Tensor>>;

// Null unless the variant is an optional.
const Optional* optional_in(const Tensor& variant) {
  const auto* box = variant.size() == 1 ? dynamic_cast<const ValueBox<Optional>*>(variant.box_at(0)) : nullptr;
  return box == nullptr ? nullptr : &box->value;
}

Tensor zeros_like_optional(Optional optional) {
  if (optional) {
    std::ranges::transform(*optional, optional->begin(), zeros_like);
  }
  return scalar_variant(std::move(optional));
}

// One without a value counts as zeros.
Tensor sum_of_optionals(Optional total, const Optional& term) {
  if (total && term) {
    if (total->size() != term->size()) {
      invalid("optionals of ", total->size(), " and ", term->size(), " tensors cannot be added.");
    }
    std::ranges::transform(*total, *term, total->begin(), sum_of);
  }
  return scalar_variant(total ? total : term);
}

}  // namespace

const TensorList& TensorList::of(const Tensor& variant) { return variant_at<TensorList>(variant, 0, "a TensorList"); }

Tensor TensorList::to_variant() && { return scalar_variant(std::move(*this)); }

void TensorList::resize(int64_t size) {
  int64_t limit = size_limit < 0 ? std::numeric_limits<int32_t>::max() : size_limit;
  if (size < 0 || size > limit) {
    invalid("the list would have ", size, " elements, but must have from 0 to ", limit, ".");
  }
  for (int64_t index = size; index < size_ && index % kBlockSize != 0; ++index) {
    set(index, Tensor());
  }
  const size_t block_count = (size + kBlockSize - 1) / kBlockSize;
  if (block_count > blocks_.size()) {
    charge_.add((block_count - blocks_.size()) * sizeof(Block));
  } else {
    charge_.reduce((blocks_.size() - block_count) * sizeof(Block));
  }
  blocks_.resize(block_count);
  size_ = size;
}

void TensorList::require_index(int64_t index) const {
  if (index < 0 || index >= size_) {
    invalid("there is no element ", index, " in a list of ", size_, ".");
  }
}

Tensor TensorList::at(int64_t index) const {
  require_index(index);
  const std::shared_ptr<const Block>& block = blocks_[index / kBlockSize];
  return block ? (*block)[index % kBlockSize] : Tensor();
}

void TensorList::set(int64_t index, Tensor element) {
  require_index(index);
  if (element && !element_shape.admits(element.dims())) {
    invalid("the new element has shape ", element.dims(), ", but those of the list have shape ", element_shape, ".");
  }
  std::shared_ptr<const Block>& block = blocks_[index / kBlockSize];
  auto changed = block ? std::make_shared<Block>(*block) : std::make_shared<Block>();
  (*changed)[index % kBlockSize] = std::move(element);
  block = std::move(changed);
}

Tensor zeros_like(const Tensor& x) {
  if (x.dtype() != DType::kVariant) {
    return Tensor::zeros(x.dtype(), x.dims());
  }
  if (const Optional* optional = optional_in(x)) {
    return zeros_like_optional(*optional);
  }
  TensorList list = TensorList::of(x);
  for (int64_t index = 0; index < list.size(); ++index) {
    if (Tensor element = list.at(index)) {
      list.set(index, zeros_like(element));
    }
  }
  return std::move(list).to_variant();
}

Tensor sum_of(const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.dims() != b.dims()) {
    invalid("elements of ", a.dtype(), a.dims(), " and ", b.dtype(), b.dims(), " cannot be added.");
  }
  if (a.dtype() != DType::kVariant) {
    Tensor total = a.clone();
    add_into({total, 0, total.dims(), total.size()}, {b, 0, b.dims(), b.size()});
    return total;
  }
  if (const Optional* optional = optional_in(a)) {
    return sum_of_optionals(*optional, variant_at<Optional>(b, 0, "an optional"));
  }
  TensorList total = TensorList::of(a);
  const TensorList& terms = TensorList::of(b);
  if (total.size() != terms.size()) {
    invalid("lists of ", total.size(), " and ", terms.size(), " elements cannot be added.");
  }
  total.element_shape = merge_shapes(total.element_shape, terms.element_shape).value_or(Shape::unknown());
  for (int64_t index = 0; index < total.size(); ++index) {
    if (Tensor term = terms.at(index)) {
      total.set(index, total.at(index) ? sum_of(total.at(index), term) : term);
    }
  }
  return std::move(total).to_variant();
}

}  // namespace graphmill::data
