#include "compile/arena_allocator.h"

#include <iterator>

namespace graphmill::compile {
namespace {

// Whole cache lines: vector loads stay aligned, and two threads never share a line across buffers.
size_t rounded(size_t bytes) {
  constexpr size_t kCacheLine = 64;
  return (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
}

}  // namespace

void ArenaAllocator::add_gap(size_t offset, size_t bytes) {
  gaps_.emplace(offset, bytes);
  by_length_.emplace(bytes, offset);
}

void ArenaAllocator::remove_gap(size_t offset, size_t bytes) {
  gaps_.erase(offset);
  by_length_.erase({bytes, offset});
}

size_t ArenaAllocator::allocate(size_t bytes) {
  bytes = rounded(bytes);
  if (auto fit = by_length_.lower_bound({bytes, 0}); fit != by_length_.end()) {
    auto [length, offset] = *fit;
    remove_gap(offset, length);
    if (length > bytes) {
      add_gap(offset + bytes, length - bytes);
    }
    return offset;
  }
  size_t offset = size_;
  if (!gaps_.empty() && gaps_.rbegin()->first + gaps_.rbegin()->second == size_) {
    offset = gaps_.rbegin()->first;
    remove_gap(offset, size_ - offset);
  }
  size_ = offset + bytes;
  return offset;
}

void ArenaAllocator::free(size_t offset, size_t bytes) {
  bytes = rounded(bytes);
  if (auto next = gaps_.find(offset + bytes); next != gaps_.end()) {
    bytes += next->second;
    remove_gap(next->first, next->second);
  }
  if (auto next = gaps_.lower_bound(offset); next != gaps_.begin()) {
    auto [previous, length] = *std::prev(next);
    if (previous + length == offset) {
      remove_gap(previous, length);
      offset = previous;
      bytes += length;
    }
  }
  add_gap(offset, bytes);
}

}  // namespace graphmill::compile
