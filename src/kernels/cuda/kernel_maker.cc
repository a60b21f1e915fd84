#include "kernels/kernel_maker.h"

#include "kernels/cuda/steps.h"

namespace graphmill::cuda {
namespace {

class GpuKernelMaker final : public KernelMaker {
 public:
  explicit GpuKernelMaker(Sequence& sequence) : sequence_(sequence) {}

  void begin(int origin, bool writes_state) override { sequence_.begin_kernel(origin, writes_state); }

  Kernel fused(const ir::FusedProgram& program) override {
    std::vector<Place> places;
    while (places.size() < program.loads.size() + program.stores.size() + program.reductions.size()) {
      places.push_back(argument(places.size()));
    }
    return make(add_fused, program, places);
  }
  Kernel matmul(DType dtype, const ir::Layout& a, const ir::Layout& b) override {
    return make(add_matmul, dtype, a, b);
  }
  Kernel convolution(const ir::Convolution& convolution, DType dtype) override {
    return make(add_convolution, convolution, dtype);
  }
  Kernel window_reduce(const ir::WindowReduce& reduce, DType dtype) override {
    return make(add_window_reduce, reduce, dtype);
  }
  Kernel copy(size_t element_size, const ir::Layout& source, const ir::Layout& destination) override {
    return make(add_copy, element_size, argument(0), source, argument(1), destination);
  }
  Kernel iota(DType dtype, int64_t count) override { return make(add_iota, dtype, count); }
  Kernel philox(const ir::Philox& philox, int64_t count) override { return make(add_philox, philox, count); }
  Kernel arg_reduce(const ir::ArgReduce& reduce, DType dtype) override { return make(add_arg_reduce, reduce, dtype); }
  Kernel scan(const ir::Scan& scan, DType dtype) override {
    return make(add_scan, scan, dtype, argument(0), argument(1));
  }
  Kernel sort(const ir::Sort& sort, DType dtype) override {
    return make(add_sort, sort, dtype, argument(0), argument(1));
  }
  Kernel gather(const ir::Gather& gather, size_t element_size, const cpu::Indices& indices) override {
    return make(add_gather, gather, element_size, indices);
  }
  Kernel scatter(const ir::Scatter& scatter, DType dtype, const cpu::Indices& indices) override {
    return make(add_scatter, scatter, dtype, indices);
  }
  Kernel check(const ir::Check& check, DType shown_dtype, const Dims& dims) override {
    return make(add_check, check, shown_dtype, dims);
  }

  Kernel own_test(const ir::Check& check, const std::vector<size_t>& sizes) override {
    sequence_.add_host_step([&gpu = sequence_.gpu, test = check.own_test, sizes](Arguments arguments) {
      std::vector<Buffer> copies;
      std::vector<void*> operands;
      for (size_t i = 0; i < sizes.size(); ++i) {
        operands.push_back(copies.emplace_back(sizes[i]).data());
        gpu.download(operands[i], arguments[i], sizes[i]);
      }
      test(operands.data());
    });
    return sequence_.end_kernel();
  }

 private:
  template <class AddSteps, class... Details>
  Kernel make(AddSteps add_steps, const Details&... details) {
    add_steps(sequence_, details...);
    return sequence_.end_kernel();
  }

  Sequence& sequence_;
};

}  // namespace

std::unique_ptr<KernelMaker> kernel_maker(Sequence& sequence) { return std::make_unique<GpuKernelMaker>(sequence); }

}  // namespace graphmill::cuda
