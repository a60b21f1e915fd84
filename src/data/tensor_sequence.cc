#include "data/tensor_sequence.h"

#include <algorithm>
#include <utility>

#include "base/device.h"
#include "base/limits.h"

namespace graphmill::data {
namespace {

// Pages that are never written cost nothing, but the system refuses a request that is far beyond its memory.
constexpr int64_t kMostBytesOnTrust = int64_t{2} << 30;
constexpr int64_t kMostDeviceBytesOnTrust = int64_t{256} << 20;  // There they do cost.

Tensor copy_of(const TensorSequence::Element& element, Device* device) {
  Tensor copy(element.holder.dtype(), element.dims, device);
  copy.copy_from(0, element.holder, element.offset, element.size);
  return copy;
}

Tensor copy_of(const TensorSequence::Element& element) { return copy_of(element, element.holder.device()); }

void* start_of(const TensorSequence::Element& element) {
  return static_cast<std::byte*>(element.holder.data()) + element.offset * dtype_size(element.holder.dtype());
}

template <class Number>
void add_numbers(const TensorSequence::Element& sum, const TensorSequence::Element& term) {
  int64_t parts = is_complex(sum.holder.dtype()) ? 2 : 1;
  auto* sums = static_cast<Number*>(start_of(sum));
  const auto* terms = static_cast<const Number*>(start_of(term));
  for (int64_t i = 0; i < parts * sum.size; ++i) {
    sums[i] += terms[i];
  }
}

}  // namespace

void add_into(const TensorSequence::Element& sum, const TensorSequence::Element& term) {
  DType dtype = sum.holder.dtype();
  Device* device = sum.holder.device();
  if (sum.size == 0) {
    return;
  }
  if (term.holder.device() != device) {
    add_into(sum, {copy_of(term, device), 0, term.dims, term.size});
  } else if (device != nullptr) {
    device->add(dtype, start_of(sum), start_of(term), sum.size);
  } else if (real_dtype(dtype) == DType::kFloat32) {
    add_numbers<float>(sum, term);
  } else if (real_dtype(dtype) == DType::kFloat64) {
    add_numbers<double>(sum, term);
  } else {
    std::vector<double> totals(sum.size);
    for (int64_t i = 0; i < sum.size; ++i) {
      totals[i] = sum.holder.double_at(sum.offset + i) + term.holder.double_at(term.offset + i);
    }
    sum.holder.copy_from(sum.offset, Tensor::of_doubles(dtype, {sum.size}, totals), 0, sum.size);
  }
}

TensorSequence::Element TensorSequence::at(int64_t index) const {
  if (is_uniform()) {
    return {rows_, index * row_size_, row_dims_, row_size_};
  }
  const Tensor& own = separate_[index];
  return {own, 0, own.dims(), own.size()};
}

void TensorSequence::reserve(int64_t count, Device* device) {
  int64_t capacity = rows_ ? rows_.dims()[0] : 0;
  if (count <= capacity) {
    return;
  }
  int64_t row_bytes = std::max<int64_t>(row_size_ * static_cast<int64_t>(dtype_size(dtype_)), 1);
  int64_t trusted =
      std::min(expected_count_, (device != nullptr ? kMostDeviceBytesOnTrust : kMostBytesOnTrust) / row_bytes);
  Tensor grown(dtype_, {std::max({count, 2 * capacity, trusted}), row_size_}, device);
  if (rows_) {
    grown.copy_from(0, rows_, 0, rows_.size());
  }
  rows_ = std::move(grown);
}

void TensorSequence::separate() {
  std::vector<Tensor> tensors(is_set_.size());
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (is_set_[index]) {
      tensors[index] = copy_of(at(static_cast<int64_t>(index)));
    }
  }
  separate_ = std::move(tensors);
  rows_ = Tensor();
}

void TensorSequence::set(int64_t index, const Element& value) {
  if (index > std::ssize(is_set_)) {
    require_memory(index * sizeof(Tensor));
  }
  if (is_set_.empty()) {
    row_dims_ = value.dims;
    row_size_ = value.size;
  } else if (is_uniform() && value.dims != row_dims_) {
    separate();
  }
  if (is_uniform()) {
    reserve(index + 1, rows_ ? rows_.device() : value.holder.device());
    rows_.copy_from(index * row_size_, value.holder, value.offset, value.size);
  } else {
    separate_.resize(std::max<size_t>(separate_.size(), index + 1));
    separate_[index] = copy_of(value);
  }
  if (std::cmp_equal(index, is_set_.size())) {
    is_set_.push_back(true);
  } else {
    is_set_.resize(std::max<size_t>(is_set_.size(), index + 1));
    is_set_[index] = true;
  }
}

Tensor TensorSequence::share_first(int64_t count, Dims dims) const {
  if (!is_uniform() || !rows_ || rows_.device() != nullptr || count * row_size_ != element_count(dims)) {
    return {};
  }
  return Tensor::borrowing(dtype_, std::move(dims), rows_.data(), std::make_shared<Tensor>(rows_));
}

}  // namespace graphmill::data
