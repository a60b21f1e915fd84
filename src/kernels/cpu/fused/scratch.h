// Working memory that a thread keeps between runs, so that a warm run allocates nothing.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace graphmill::cpu::fused {

inline constexpr size_t kCacheLine = 64;

constexpr size_t whole_cache_lines(size_t bytes) { return (bytes + kCacheLine - 1) / kCacheLine * kCacheLine; }

class Scratch {
 public:
  // Aligned to a cache line, and valid until the next call.
  std::byte* reserve(size_t bytes) {
    if (storage_.size() < bytes + kCacheLine) {
      storage_ = std::vector<std::byte>(bytes + kCacheLine);
    }
    void* start = storage_.data();
    size_t space = storage_.size();
    return static_cast<std::byte*>(std::align(kCacheLine, bytes, start, space));
  }

 private:
  std::vector<std::byte> storage_;
};

}  // namespace graphmill::cpu::fused
