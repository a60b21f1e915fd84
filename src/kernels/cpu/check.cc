#include <cstring>

#include "kernels/cpu/kernel_of.h"

namespace graphmill::cpu {

std::unique_ptr<Kernel> make_check(const ir::Check& check, DType shown_dtype, const Dims& dims) {
  return kernel_of([check, shown_dtype, dims, count = element_count(dims)](Arguments arguments) {
    const void* fault = count == 0 ? nullptr : std::memchr(arguments[0], 0, count);
    if (fault == nullptr) {
      return;
    }
    int64_t offset = static_cast<const std::byte*>(fault) - static_cast<const std::byte*>(arguments[0]);
    std::string shown = Tensor::borrowing(shown_dtype, dims, arguments[1]).format_element(offset);
    fail(check.code, check.message(unravel(offset, dims), shown));
  });
}

}  // namespace graphmill::cpu
