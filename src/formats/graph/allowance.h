// A few bytes of a graph file can stand for very much: one number for a million outputs, or functions that each call
// the next one twice. This bounds the memory that reading and importing a file may take.
#pragma once

#include <cstdint>
#include <string_view>

#include "graph/node.h"

namespace graphmill::formats {

struct GraphLimits {
  int64_t constant_bytes = int64_t{16} << 30;  // What the constants may claim together.
  int64_t spare_bytes = int64_t{1} << 30;      // For all else, beyond what the file's size accounts for.
};

// Costs are estimates, and may be off by a small factor.
class Allowance {
 public:
  Allowance() = default;  // For what comes from no file.
  Allowance(const GraphLimits& limits, int64_t file_bytes);

  // These raise InvalidArgument if too little is left.
  void spend_on_tensors(int64_t count, std::string_view name);  // Each of which has about this name.
  void spend_on(const Node& node);
  // The same, but spends nothing.
  void require_room_for_tensors(int64_t count, std::string_view name) const;

 private:
  static constexpr int64_t kMostBytes = int64_t{16} << 30;

  void spend(int64_t bytes, std::string_view name);

  int64_t limit_ = kMostBytes;
  int64_t spent_ = 0;
};

}  // namespace graphmill::formats
