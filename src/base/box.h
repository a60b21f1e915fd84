// Elements of string, resource and variant tensors are pointers to counted boxes. Kernels therefore move them like
// any other 8-byte element, and only a Tensor that owns its buffer holds references.
#pragma once

#include <atomic>
#include <string>
#include <utility>

namespace graphmill {

class Box {
 public:
  Box() = default;
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;
  virtual ~Box() = default;

  void retain() const { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() const {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

 private:
  mutable std::atomic<int64_t> references_ = 0;
};

// The empty string is a null pointer, so zeroed memory is a valid string tensor.
struct StringBox : Box {
  explicit StringBox(std::string bytes) : bytes(std::move(bytes)) {}
  const std::string bytes;
};

}  // namespace graphmill
