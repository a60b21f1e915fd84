#include "kernels/cpu/index_list.h"

namespace graphmill::cpu {

void IndexList::check(int64_t extent, const Dims& dims, bool allows_negative) const {
  for (int64_t at = 0; at < size_; ++at) {
    int64_t index = (*this)[at];
    if (index >= extent || (!allows_negative && index < 0)) {
      invalid("indices", dims.empty() ? "" : text(unravel(at, dims)), " = ", index, " is not in [0, ", extent, ")");
    }
  }
}

}  // namespace graphmill::cpu
