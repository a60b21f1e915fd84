#include "kernels/kernel_maker.h"

#include "kernels/cpu/conv/kernels.h"
#include "kernels/cpu/kernel_of.h"

namespace graphmill::cpu {
namespace {

class CpuKernelMaker final : public KernelMaker {
 public:
  Kernel fused(const ir::FusedProgram& program) override { return make_fused(program); }
  Kernel matmul(DType dtype, const ir::Layout& a, const ir::Layout& b) override {
    return make_matmul(dtype, a, b, nullptr);
  }
  Kernel convolution(const ir::Convolution& convolution, DType dtype) override {
    return make_convolution(convolution, dtype, nullptr);
  }
  Kernel window_reduce(const ir::WindowReduce& reduce, DType dtype) override {
    return make_window_reduce(reduce, dtype);
  }
  Kernel copy(size_t element_size, const ir::Layout& source, const ir::Layout& destination) override {
    return make_copy(element_size, source, destination);
  }
  Kernel iota(DType dtype, int64_t count) override { return make_iota(dtype, count); }
  Kernel philox(const ir::Philox& philox, int64_t count) override { return make_philox(philox, count); }
  Kernel arg_reduce(const ir::ArgReduce& reduce, DType dtype) override { return make_arg_reduce(reduce, dtype); }
  Kernel scan(const ir::Scan& scan, DType dtype) override { return make_scan(scan, dtype); }
  Kernel sort(const ir::Sort& sort, DType dtype) override { return make_sort(sort, dtype); }
  Kernel gather(const ir::Gather& gather, size_t element_size, const Indices& indices) override {
    return make_gather(gather, element_size, indices);
  }
  Kernel scatter(const ir::Scatter& scatter, DType dtype, const Indices& indices) override {
    return make_scatter(scatter, dtype, indices);
  }
  Kernel check(const ir::Check& check, DType shown_dtype, const Dims& dims) override {
    return make_check(check, shown_dtype, dims);
  }
  Kernel own_test(const ir::Check& check, const std::vector<size_t>& /*sizes*/) override {
    return kernel_of(check.own_test);
  }
};

}  // namespace

KernelMaker& kernel_maker() {
  static auto* const maker = new CpuKernelMaker;  // Never destroyed: other threads may compile while the process exits.
  return *maker;
}

}  // namespace graphmill::cpu
