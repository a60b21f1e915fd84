// Times our float32 matrix product against oneDNN's, on the shapes of common models and of their gradients.
// Build the target gemm_benchmark. An argument keeps only the rows whose label contains it; OMP_NUM_THREADS applies.
#include <oneapi/dnnl/dnnl.h>

#include <cstdio>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "kernels/cpu/kernel.h"
#include "least_seconds.h"

namespace graphmill {
namespace {

struct Case {
  int64_t m;
  int64_t k;
  int64_t n;
  int64_t batch = 1;
  bool transposes_a = false;
  bool transposes_b = false;
};

const std::vector<Case> kForwardCases = {
    {1, 8, 64},       {1, 64, 64},      {1, 64, 4},         {15, 2, 15},       {64, 784, 256}, {64, 256, 256},
    {64, 256, 10},    {4000, 20, 20},   {4000, 2, 20},      {4000, 20, 1},     {32, 256, 512}, {64, 32, 64, 64},
    {1024, 128, 512}, {64, 3136, 1024}, {1, 2048, 2048},    {4, 1024, 1024},   {1, 100000, 1}, {128, 128, 128},
    {256, 256, 256},  {512, 512, 512},  {1024, 1024, 1024}, {2048, 2048, 2048}};

ir::Layout layout_of(int64_t batch, int64_t rows, int64_t columns, bool is_transposed) {
  return is_transposed ? ir::Layout::dense({batch, columns, rows}).transposed({0, 2, 1})
                       : ir::Layout::dense({batch, rows, columns});
}

void compare(const Case& shape, const std::string& filter) {
  std::string label = text(shape.batch > 1 ? text(shape.batch, " of ") : "", shape.m, "x", shape.k, "x", shape.n, " ",
                           shape.transposes_a ? "T" : "N", shape.transposes_b ? "T" : "N");
  if (label.find(filter) == std::string::npos) {
    return;
  }
  Tensor a = filled(shape.batch * shape.m * shape.k);
  Tensor b = filled(shape.batch * shape.k * shape.n);
  Tensor c = filled(shape.batch * shape.m * shape.n);
  auto kernel = cpu::make_matmul(DType::kFloat32, layout_of(shape.batch, shape.m, shape.k, shape.transposes_a),
                                 layout_of(shape.batch, shape.k, shape.n, shape.transposes_b), nullptr);
  std::vector<void*> arguments = {a.data(), b.data(), c.data()};
  auto run_onednn = [&] {
    parallel_for(shape.batch, 1, [&](int64_t begin, int64_t end) {
      for (int64_t at = begin; at < end; ++at) {
        dnnl_sgemm(shape.transposes_a ? 'T' : 'N', shape.transposes_b ? 'T' : 'N', shape.m, shape.n, shape.k, 1,
                   &a.elements<float>()[at * shape.m * shape.k], shape.transposes_a ? shape.m : shape.k,
                   &b.elements<float>()[at * shape.k * shape.n], shape.transposes_b ? shape.k : shape.n, 0,
                   &c.elements<float>()[at * shape.m * shape.n], shape.n);
      }
    });
  };
  auto flops = static_cast<double>(2 * shape.batch * shape.m * shape.k * shape.n);
  double ours = least_seconds([&] { kernel->run(arguments.data()); }, flops);
  double theirs = least_seconds(run_onednn, flops);
  std::printf("%-22s %12.3f %9.1f %12.3f %8.2f\n", label.c_str(), ours * 1e6, flops / ours / 1e9, theirs * 1e6,
              theirs / ours);
}

}  // namespace
}  // namespace graphmill

int main(int argc, char** argv) {
  using graphmill::compare;
  std::string filter = argc > 1 ? argv[1] : "";
  std::printf("%-22s %12s %9s %12s %8s\n", "m x k x n", "ours, us", "GFLOP/s", "oneDNN, us", "speed-up");
  for (const graphmill::Case& shape : graphmill::kForwardCases) {
    compare(shape, filter);
    compare({shape.k, shape.m, shape.n, shape.batch, true, false}, filter);
    compare({shape.m, shape.n, shape.k, shape.batch, false, true}, filter);
  }
}
