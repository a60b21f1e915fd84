// Keeps released device memory for later requests, since giving it back to the driver waits for the GPU.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace graphmill::cuda {

class MemoryPool {
 public:
  // The size of the block for a request. There are eight to a doubling, so that similar tensors can use each other's.
  static size_t block_size(size_t bytes);

  // Null if no block of that size is free. It takes the lowest address, so a step that repeats gets the same ones
  // again, whatever the order in which they were released, and can be replayed.
  std::byte* take(size_t size);
  void note_new(size_t size);
  void give_back(std::byte* block, size_t size);
  std::vector<std::byte*> take_all_free();

  size_t bytes_in_use() const;

 private:
  mutable std::mutex mutex_;
  std::map<size_t, std::set<std::byte*>> free_;
  size_t bytes_in_use_ = 0;
};

}  // namespace graphmill::cuda
