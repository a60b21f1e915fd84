// Hands out offsets in an arena whose size is known only at the end: best fit, with free neighbours joined.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace graphmill::compile {

class ArenaAllocator {
 public:
  size_t allocate(size_t bytes);
  void free(size_t offset, size_t bytes);
  size_t size() const { return size_; }

 private:
  void add_gap(size_t offset, size_t bytes);
  void remove_gap(size_t offset, size_t bytes);

  std::map<size_t, size_t> gaps_;                  // Offset to length.
  std::set<std::pair<size_t, size_t>> by_length_;  // Length and offset.
  size_t size_ = 0;
};

}  // namespace graphmill::compile
