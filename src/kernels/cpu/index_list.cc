#include "kernels/cpu/index_list.h"

namespace graphmill::cpu {

void IndexList::check(int64_t extent, const Dims& dims, bool allows_negative) const {
  for (int64_t at = 0; at < size_; ++at) {
    int64_t index = (*this)[at];
    if (index >= extent || (!allows_negative && index < 0)) {
      refuse_index(index, at, dims, extent);
    }
  }
}

void refuse_index(int64_t index, int64_t at, const Dims& dims, int64_t extent) {
  invalid("indices", dims.empty() ? "" : text(unravel(at, dims)), " = ", index, " is not in [0, ", extent, ")");
}

void refuse_zero_update(int64_t index) {
  invalid("integer division by zero: the update for index ", index, " holds a 0.");
}

}  // namespace graphmill::cpu
