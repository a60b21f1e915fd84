#include "base/tensor.h"

#include <cstring>
#include <utility>

#include "base/device.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"

namespace graphmill {
namespace {

constexpr size_t kMaxBytes = size_t{1} << 46;

void copy_bytes(void* to, Device* to_device, const void* from, Device* from_device, size_t bytes) {
  if (to_device == nullptr && from_device == nullptr) {
    parallel_copy(to, from, bytes);
  } else if (from_device == nullptr) {
    to_device->upload(to, from, bytes);
  } else if (to_device == nullptr) {
    from_device->download(to, from, bytes);
  } else {
    to_device->copy(to, from, bytes);
  }
}

struct ChargedStringBox final : StringBox {
  explicit ChargedStringBox(std::string own) : StringBox(std::move(own)), charge(sizeof(*this) + bytes.capacity()) {}
  const Charge charge;
};

const Box* new_string_box(std::string bytes) {
  if (Limits::of_this_thread().memory_cap != nullptr) [[unlikely]] {
    bytes.shrink_to_fit();
    return new ChargedStringBox(std::move(bytes));
  }
  return new StringBox(std::move(bytes));
}

}  // namespace

size_t byte_count(DType dtype, const Dims& dims) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(static_cast<size_t>(element_count(dims)), dtype_size(dtype), &bytes) ||
      bytes > kMaxBytes) {
    fail(ErrorCode::kResourceExhausted, "out of memory: cannot allocate a tensor of ", dtype, dims, ".");
  }
  return bytes;
}

Tensor::Body::~Body() {
  if (!is_boxed(dtype) || buffer.data() == nullptr) {
    return;
  }
  for (const Box* box : std::span(static_cast<const Box**>(data), static_cast<size_t>(size))) {
    if (box != nullptr) {
      box->release();
    }
  }
}

Tensor::Tensor(DType dtype, Dims dims, Device* device) : Tensor(borrowing(dtype, std::move(dims), nullptr)) {
  expect(device == nullptr || !is_boxed(dtype), "boxes stay on the host");
  body_->buffer = Buffer(byte_count(dtype, body_->dims), device);
  body_->device = device;
  body_->data = body_->buffer.data();
  if (is_boxed(dtype)) {
    std::memset(data(), 0, byte_size());
  }
}

Tensor Tensor::zeros(DType dtype, Dims dims) {
  Tensor tensor(dtype, std::move(dims));
  std::memset(tensor.data(), 0, tensor.byte_size());
  return tensor;
}

Tensor Tensor::borrowing(DType dtype, Dims dims, void* data, std::shared_ptr<const void> owner) {
  for (int64_t extent : dims) {
    if (extent < 0) {
      invalid("the shape ", dims, " has a negative dimension.");
    }
  }
  Tensor tensor;
  tensor.body_ = std::make_shared<Body>();
  tensor.body_->dtype = dtype;
  tensor.body_->size = element_count(dims);
  tensor.body_->dims = std::move(dims);
  tensor.body_->data = data;
  tensor.body_->owner = std::move(owner);
  return tensor;
}

Tensor Tensor::of_strings(Dims dims, const std::vector<std::string>& values) {
  Tensor tensor(DType::kString, std::move(dims));
  expect(std::cmp_equal(tensor.size(), values.size()), "a tensor gets one value per element");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    tensor.set_string(i, values[i]);
  }
  return tensor;
}

std::string_view Tensor::string_at(int64_t offset) const {
  const Box* box = box_at(offset);
  return box == nullptr ? std::string_view() : static_cast<const StringBox*>(box)->bytes;
}

void Tensor::set_string(int64_t offset, std::string bytes) const {
  set_box(offset, bytes.empty() ? nullptr : new_string_box(std::move(bytes)));
}

void Tensor::set_box(int64_t offset, const Box* box) const {
  if (box != nullptr) {
    box->retain();
  }
  const Box* previous = std::exchange(elements<const Box*>()[offset], box);
  if (previous != nullptr) {
    previous->release();
  }
}

void Tensor::retain_boxes() const {
  for (const Box* box : elements<const Box*>()) {
    if (box != nullptr) {
      box->retain();
    }
  }
}

void Tensor::copy_from(int64_t offset, const Tensor& source, int64_t source_offset, int64_t count) const {
  if (is_boxed(dtype())) {
    for (int64_t i = 0; i < count; ++i) {
      set_box(offset + i, source.box_at(source_offset + i));
    }
  } else if (count > 0) {
    size_t width = dtype_size(dtype());
    copy_bytes(static_cast<std::byte*>(data()) + offset * width, device(),
               static_cast<const std::byte*>(source.data()) + source_offset * width, source.device(), count * width);
  }
}

Tensor Tensor::copied_to(Device* device) const {
  Tensor copy(dtype(), dims(), device);
  copy.copy_from(0, *this, 0, size());
  return copy;
}

Tensor Tensor::reshaped(Dims dims) const {
  expect(element_count(dims) == size(), "a reshape keeps the number of elements");
  Tensor view = borrowing(dtype(), std::move(dims), data(), body_);
  view.body_->device = device();
  return view;
}

bool Tensor::has_same_bytes(const Tensor& other) const {
  return dtype() == other.dtype() && dims() == other.dims() &&
         (size() == 0 || std::memcmp(data(), other.data(), byte_size()) == 0);
}

}  // namespace graphmill
