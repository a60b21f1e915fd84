#include "kernels/cuda/memory_pool.h"

#include <algorithm>
#include <bit>

namespace graphmill::cuda {

size_t MemoryPool::block_size(size_t bytes) {
  constexpr size_t kSmallest = 256;
  size_t step = std::max(std::bit_floor(bytes) / 8, kSmallest);
  return (std::max(bytes, kSmallest) + step - 1) / step * step;
}

std::byte* MemoryPool::take(size_t size) {
  std::lock_guard lock(mutex_);
  std::set<std::byte*>& blocks = free_[size];
  if (blocks.empty()) {
    return nullptr;
  }
  bytes_in_use_ += size;
  return blocks.extract(blocks.begin()).value();
}

void MemoryPool::note_new(size_t size) {
  std::lock_guard lock(mutex_);
  bytes_in_use_ += size;
}

void MemoryPool::give_back(std::byte* block, size_t size) {
  std::lock_guard lock(mutex_);
  free_[size].insert(block);
  bytes_in_use_ -= size;
}

std::vector<std::byte*> MemoryPool::take_all_free() {
  std::lock_guard lock(mutex_);
  std::vector<std::byte*> all;
  for (const auto& [size, blocks] : free_) {
    all.insert(all.end(), blocks.begin(), blocks.end());
  }
  free_.clear();
  return all;
}

size_t MemoryPool::bytes_in_use() const {
  std::lock_guard lock(mutex_);
  return bytes_in_use_;
}

}  // namespace graphmill::cuda
