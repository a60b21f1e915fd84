// Memory that the host cannot touch. Copies and kernels take effect in the order in which they are asked for.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/dtype.h"

namespace graphmill {

class Device {
 public:
  virtual ~Device() = default;

  // Never null, and aligned to a cache line. Raises ResourceExhausted.
  virtual std::byte* allocate(size_t bytes) = 0;
  virtual void release(std::byte* memory, size_t bytes) noexcept = 0;

  // The host's side of a copy may be used again as soon as these return.
  virtual void upload(void* to, const void* from_host, size_t bytes) = 0;
  virtual void download(void* to_host, const void* from, size_t bytes) = 0;
  virtual void copy(void* to, const void* from, size_t bytes) = 0;

  virtual void add(DType dtype, void* sums, const void* terms, int64_t count) = 0;
  // Until all that was asked for is done.
  virtual void wait() = 0;
};

}  // namespace graphmill
