// Writes one kernel in CUDA C, and collects what it is launched with. Extents, strides and addresses are parameters,
// so one piece of code serves every shape. Only our own words go into the text, never a name or a string of the user's.
#pragma once

#include <set>

#include "kernels/cuda/sequence.h"

namespace graphmill::cuda {

inline constexpr int kBlockThreads = 256;

// The dtype's name in kernels/cuda/device. The 16-bit floats are their bits.
std::string type_name(DType dtype);
// An unsigned type for moving elements of this many bytes.
std::string word_name(size_t bytes);

inline int64_t divide_up(int64_t count, int64_t divisor) { return (count + divisor - 1) / divisor; }

class Launch {
 public:
  // `file` is the one of kernels/cuda/device that it builds on.
  Launch(Sequence& sequence, const char* file);

  void include(const char* file) { files_.insert(file); }
  template <class... Pieces>
  void line(const Pieces&... pieces) {
    body_ += text("  ", pieces..., "\n");
  }

  // Each of these adds parameters, and returns an expression. A buffer reaches at most `span` elements from its start.
  std::string input(Place place, const std::string& type, int64_t span);
  std::string output(Place place, const std::string& type, int64_t span);
  std::string input(Place place, DType dtype, int64_t span) { return input(place, use(dtype), span); }
  std::string output(Place place, DType dtype, int64_t span) { return output(place, use(dtype), span); }
  std::string index(int64_t value);
  std::string divisor(int64_t value);
  std::string bits(uint64_t value);
  // Of the element that a layout's walk reaches at `position`.
  std::string offset(const ir::Layout& layout, const std::string& position);

  // Its name, having included what defines it.
  std::string use(DType dtype);
  // For sizes that the kernel computes itself.
  void reach(int64_t value);

  // These add the kernel as a step.
  void for_positions(int64_t count);
  void in_blocks(int64_t blocks, int threads = kBlockThreads);

 private:
  std::string add_parameter(const std::string& type, uint64_t value);
  std::string source() const;

  Sequence& sequence_;
  std::set<std::string> files_;
  std::string signature_ = "u64* faults";
  std::string body_;
  std::vector<uint64_t> values_;
  std::vector<std::pair<size_t, Place>> places_;  // With the positions of their parameters.
  bool is_wide_ = false;
};

// How many elements lie between the ends of a layout.
int64_t span_of(const ir::Layout& layout);

}  // namespace graphmill::cuda
