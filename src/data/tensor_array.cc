#include "data/tensor_array.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "data/run_handles.h"

namespace graphmill::data {

TensorArray::TensorArray(TensorArrayOptions options, int64_t size)
    : options_(std::move(options)), contents_(new Contents{TensorSequence(options_.dtype), size}) {
  contents_->elements.expect_count(options_.usual_size ? std::max(size, options_.usual_size->load()) : size);
}

TensorArray::~TensorArray() {
  if (options_.usual_size) {
    *options_.usual_size = size();
  }
}

Tensor TensorArray::make_handle(TensorArrayOptions options, int64_t size) {
  if (size < 0) {
    invalid("the size of a TensorArray cannot be negative, but it is ", size, ".");
  }
  return new_run_resource(new TensorArray(std::move(options), size));
}

TensorArray& TensorArray::of(const Tensor& handle) { return run_resource_of<TensorArray>(handle, "TensorArray"); }

Tensor TensorArray::gradient_handle(const std::string& source) {
  Tensor& handle = gradients_[source];
  if (!handle) {
    handle = make_handle({.dtype = dtype(), .element_shape = element_shape(), .can_grow = true}, size());
    of(handle).contents_->primal = contents_;
    of(handle).sums_writes_ = !sums_writes_;
  }
  return handle;
}

void TensorArray::require_dtype(DType wanted) const {
  if (wanted != dtype()) {
    invalid("the TensorArray holds ", dtype(), ", but this op works on ", wanted,
            ". Give the TensorArray, or the tf.map_fn that made it, dtype=tf.", wanted, ".");
  }
}

void TensorArray::require_room_for_exactly(int64_t count) const {
  if (options_.can_grow ? count < size() : count != size()) {
    invalid("there are ", count, " lengths, but the TensorArray has size ", size(), ".");
  }
}

void TensorArray::learn_element_shape(const Dims& dims) {
  if (options_.has_identical_shapes && element_shape().admits(dims)) {
    options_.element_shape = dims;
  }
}

void TensorArray::mark_read(int64_t index, bool is_read) {
  if (index >= static_cast<int64_t>(was_read_.size())) {
    was_read_.resize(std::max<size_t>(index + 1, 2 * was_read_.size()));
  }
  was_read_[index] = is_read;
}

TensorArray::Element TensorArray::zeros_for(int64_t index) {
  const Contents* source = contents_.get();
  while (source != nullptr && !source->elements.has(index)) {
    source = source->primal.get();
  }
  if (source == nullptr && !element_shape().is_full()) {
    invalid("element ", index, " of the TensorArray was never written, and its element shape ", element_shape(),
            " is not known fully enough to give zeros instead.");
  }
  const Dims& dims = source != nullptr ? source->elements.at(index).dims : element_shape().dims();
  if (!zeros_ || zeros_.dims() != dims) {
    zeros_ = Tensor::zeros(dtype(), dims);
  }
  return {zeros_, 0, zeros_.dims(), zeros_.size()};
}

TensorArray::Element TensorArray::read(int64_t index) {
  if (index < 0 || (index >= size() && !is_gradient())) {
    invalid("Tried to read from index ", index, " but the TensorArray has size ", size(), ".");
  }
  if (options_.clears_after_read && was_read(index)) {
    invalid("element ", index, " of the TensorArray was read before, which cleared it. To read it twice, make the ",
            "TensorArray with clear_after_read=False.");
  }
  bool has_value = holds(index);
  mark_read(index, true);
  return has_value ? contents_->elements.at(index) : zeros_for(index);
}

void TensorArray::check_shape(int64_t index, const Dims& dims) {
  if (!element_shape().admits(dims)) {
    invalid("element ", index, " has shape ", dims, ", but the elements of the TensorArray have shape ",
            element_shape(), ". To mix shapes, make it with infer_shape=False.");
  }
  if (options_.has_identical_shapes && !element_shape().is_full()) {
    learn_element_shape(dims);
  }
}

void TensorArray::write(int64_t index, const Element& value) {
  if (index < 0 || (index >= size() && !options_.can_grow)) {
    invalid("Tried to write to index ", index, " but the TensorArray has size ", size(),
            index < 0 ? "." : ". To let it grow, make it with dynamic_size=True.");
  }
  check_shape(index, value.dims);
  TensorSequence& elements = contents_->elements;
  contents_->size = std::max(size(), index + 1);
  if (!is_gradient() && (elements.has(index) || was_read(index))) {
    invalid("element ", index, " of the TensorArray has already been ", elements.has(index) ? "written" : "read",
            ". Each element can be written once, before it is read.");
  }
  if (!sums_writes_ || !holds(index)) {
    elements.set(index, value);
    if (is_gradient()) {
      mark_read(index, false);
    }
    return;
  }
  if (elements.at(index).dims != value.dims) {
    invalid("gradients of shapes ", elements.at(index).dims, " and ", value.dims, " meet at element ", index, ".");
  }
  add_into(elements.at(index), value);
}

Tensor TensorArray::share_first(int64_t count, Dims dims) const {
  for (int64_t index = 0; index < count; ++index) {
    if (!contents_->elements.has(index)) {
      return {};
    }
  }
  // A gradient may be written again.
  return is_gradient() ? Tensor() : contents_->elements.share_first(count, std::move(dims));
}

}  // namespace graphmill::data
