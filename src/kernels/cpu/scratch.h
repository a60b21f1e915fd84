// Working memory for one call of a kernel.
#pragma once

#include <cstddef>

#include "base/tensor.h"

namespace graphmill::cpu {

inline constexpr size_t kCacheLine = 64;

constexpr size_t whole_cache_lines(size_t bytes) { return (bytes + kCacheLine - 1) / kCacheLine * kCacheLine; }

// Takes whole cache lines from a stack that each thread keeps, so a warm run allocates nothing. Only a request that
// outgrows the stack, and so comes with far more work than an allocation, goes to the heap.
class Scratch {
 public:
  explicit Scratch(size_t bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  template <class Element>
  Element* as() const {
    return static_cast<Element*>(data_);
  }

 private:
  void* data_ = nullptr;
  size_t stacked_bytes_ = 0;
  Buffer overflow_;
};

}  // namespace graphmill::cpu
