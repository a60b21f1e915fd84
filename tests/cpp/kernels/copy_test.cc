#include <algorithm>

#include "kernels/kernel_testing.h"

namespace graphmill::cpu {
namespace {

using ir::Layout;

int64_t reach_of(const std::vector<int64_t>& offsets) { return *std::ranges::max_element(offsets) + 1; }

void check_copy(const Layout& source, const Layout& destination) {
  std::vector<int64_t> from = offsets_of(source);
  std::vector<int64_t> to = offsets_of(destination);
  for (DType dtype : {DType::kInt8, DType::kInt16, DType::kInt32, DType::kInt64, DType::kComplex128}) {
    auto size = static_cast<int64_t>(dtype_size(dtype));
    Tensor input = random_whole_numbers(DType::kUInt8, {reach_of(from) * size}, 1, 255);
    Tensor x = Tensor::borrowing(dtype, {reach_of(from)}, input.data());
    Tensor result = Tensor::zeros(dtype, {reach_of(to) + 8});
    Tensor expected = result.clone();
    for (size_t at = 0; at < from.size(); ++at) {
      expected.copy_from(to[at], x, from[at], 1);
    }
    run_on(*make_copy(size, without_offset(source), without_offset(destination)),
           {start_of(x, source), start_of(result, destination)});
    EXPECT_TRUE(result.has_same_bytes(expected)) << text(dtype, source.dims, source.strides, destination.strides);
  }
}

void check_copy_to_dense(const Layout& source) { check_copy(source, Layout::dense(source.dims)); }

TEST(CopyKernel, CopiesDenseArrays) {
  for (const Dims& dims : {Dims{}, Dims{1, 1}, Dims{3, 5}, Dims{3, 3001}}) {
    check_copy_to_dense(Layout::dense(dims));
  }
}

TEST(CopyKernel, TakesEveryPermutation) {
  Dims permutation = {0, 1, 2, 3};
  do {
    check_copy_to_dense(Layout::dense({2, 9, 3, 37}).transposed(permutation));
  } while (std::ranges::next_permutation(permutation).found);
  check_copy_to_dense(Layout::dense({131, 70}).transposed({1, 0}));
}

TEST(CopyKernel, RepeatsAndReverses) {
  check_copy_to_dense(Layout::dense({}).broadcast_to({3, 45}));
  check_copy_to_dense(Layout::dense({5, 1}).broadcast_to({2, 5, 41}));
  check_copy_to_dense(Layout::dense({3}).broadcast_to({50, 3}));
  check_copy_to_dense(Layout::dense({7, 40}).sliced({6, 39}, {3, 40}, {-2, -1}));
}

TEST(CopyKernel, WritesItsWindowOnly) {
  check_copy(Layout::dense({4, 10}), Layout::dense({6, 15}).sliced({1, 2}, {4, 10}));
  check_copy(Layout::dense({40, 2}), Layout::dense({40, 5}).sliced({0, 3}, {40, 2}));
  check_copy(Layout::dense({}).broadcast_to({3, 9}), Layout::dense({6, 20}).sliced({5, 1}, {3, 9}, {-2, 2}));
  check_copy(Layout::dense({12, 9}), Layout::dense({9, 12}).transposed({1, 0}));
}

}  // namespace
}  // namespace graphmill::cpu
