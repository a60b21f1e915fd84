// A dense row-major array. Copies of a Tensor share its elements.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/box.h"
#include "base/dtype.h"
#include "base/shape.h"

namespace graphmill {

class Device;

// Memory that starts on a cache line, on a device or else on the host. Raises ResourceExhausted if there is none.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes, Device* device = nullptr);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  Device* device() const { return device_; }

 private:
  void* allocation_ = nullptr;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  Device* device_ = nullptr;
  std::shared_ptr<const void> charge_;  // Counts the bytes against a cap on memory, if there is one.
};

// The bytes that such a tensor takes. Raises ResourceExhausted if no machine could hold them.
size_t byte_count(DType dtype, const Dims& dims);

class Tensor {
 public:
  Tensor() = default;  // No value at all: an uninitialised variable, or the side of a branch not taken.
  // Elements are unset, but boxed ones are null. Those are never on a device.
  Tensor(DType dtype, Dims dims, Device* device = nullptr);
  static Tensor zeros(DType dtype, Dims dims);
  // Uses memory that `owner` keeps alive, or the caller if it is null.
  static Tensor borrowing(DType dtype, Dims dims, void* data, std::shared_ptr<const void> owner = nullptr);

  // These convert to any numeric or bool dtype.
  static Tensor scalar(DType dtype, double value);
  static Tensor of_doubles(DType dtype, Dims dims, const std::vector<double>& values);
  static Tensor of_ints(DType dtype, Dims dims, const std::vector<int64_t>& values);
  static Tensor of_strings(Dims dims, const std::vector<std::string>& values);

  explicit operator bool() const { return body_ != nullptr; }
  DType dtype() const { return body_->dtype; }
  const Dims& dims() const { return body_->dims; }
  int rank() const { return static_cast<int>(body_->dims.size()); }
  int64_t size() const { return body_->size; }
  size_t byte_size() const { return static_cast<size_t>(size()) * dtype_size(dtype()); }
  // Null on the host. Only `clone`, `copied_to` and `copy_from` reach the elements of a tensor on a device.
  Device* device() const { return body_->device; }

  void* data() const { return body_->data; }
  template <class Element>
  std::span<Element> elements() const {
    return {static_cast<Element*>(body_->data), static_cast<size_t>(body_->size)};
  }

  // Slow, general access for small tensors. A complex number gives its real part.
  double double_at(int64_t offset) const;
  int64_t int_at(int64_t offset) const;
  std::vector<int64_t> to_ints() const;
  std::string format_element(int64_t offset) const;

  std::string_view string_at(int64_t offset) const;
  void set_string(int64_t offset, std::string bytes) const;
  const Box* box_at(int64_t offset) const { return elements<const Box*>()[offset]; }
  void set_box(int64_t offset, const Box* box) const;
  // Takes a reference to each box, after a kernel has written bare pointers over null ones.
  void retain_boxes() const;

  // Copies `count` elements of any dtype, boxed ones included.
  void copy_from(int64_t offset, const Tensor& source, int64_t source_offset, int64_t count) const;
  Tensor clone() const { return copied_to(device()); }
  Tensor copied_to(Device* device) const;
  Tensor reshaped(Dims dims) const;  // Shares the elements.
  // Whether nothing else can see the elements, so that they may be handed over or overwritten.
  bool is_exclusive() const { return body_.use_count() == 1 && body_->buffer.data() != nullptr; }
  bool has_same_bytes(const Tensor& other) const;

 private:
  struct Body {
    ~Body();
    DType dtype = DType::kInvalid;
    Dims dims;
    int64_t size = 0;
    void* data = nullptr;
    Device* device = nullptr;
    Buffer buffer;
    std::shared_ptr<const void> owner;
  };

  std::shared_ptr<Body> body_;
};

}  // namespace graphmill
