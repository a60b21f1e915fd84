// Operands are small whole numbers, so every order of summation gives exactly the same product.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <complex>
#include <cstring>
#include <limits>

#include "base/parallel.h"
#include "kernels/cpu/matmul/partition.h"
#include "kernels/kernel_testing.h"

namespace graphmill::cpu {
namespace {

using ir::Layout;

// Memory that ends at a page that cannot be touched, so that a vector that overruns it crashes the test.
class GuardedMemory {
 public:
  explicit GuardedMemory(size_t bytes) {
    size_t page = sysconf(_SC_PAGESIZE);
    size_t usable = (bytes / page + 1) * page;
    mapped_ = usable + page;
    start_ = static_cast<std::byte*>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT_EQ(mprotect(start_, usable, PROT_READ | PROT_WRITE), 0);
    data_ = start_ + usable - bytes;
    std::memset(data_, 0xff, bytes);  // NaN, which shows if the product is read before it is written.
  }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(start_, mapped_); }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  size_t mapped_;
  std::byte* start_;
  std::byte* data_;
};

// Turns x into 2x + 1 in place, which shows a position that is visited early, twice or never.
template <class T>
class MarkingEpilogue final : public FusedKernel {
 public:
  void run(Arguments /*arguments*/) const override { ADD_FAILURE() << "an epilogue runs by ranges"; }
  void run_range(Arguments arguments, int64_t begin, int64_t end) const override {
    T* product = static_cast<T*>(arguments[0]);
    for (int64_t at = begin; at < end; ++at) {
      product[at] = product[at] + product[at] + static_cast<T>(1);
    }
  }
};

template <class T>
struct Operand {
  explicit Operand(const Layout& layout)
      : offsets(offsets_of(layout)), reach(*std::ranges::max_element(offsets) + 1), memory(reach * sizeof(T)) {
    std::vector<int64_t> numbers = random_integers(reach, -4, 4);
    std::ranges::copy(numbers, memory.as<T>());
    for (int64_t offset : offsets) {
      values.push_back(numbers[offset]);
    }
  }

  std::vector<int64_t> offsets;
  int64_t reach;
  GuardedMemory memory;
  std::vector<int64_t> values;  // In row-major order.
};

// Checks (a b) w = a (b w) for each row, where w holds large random weights (Freivalds, 1977). That costs no more than
// reading the matrices, so an unoptimised test can afford shapes that span several cache blocks.
template <class T>
void check_product(DType dtype, const Layout& a, const Layout& b) {
  SCOPED_TRACE(text(dtype, " ", a.dims, " by ", a.strides, " times ", b.dims, " by ", b.strides));
  int64_t m = a.dims[a.rank() - 2];
  int64_t k = a.dims.back();
  int64_t n = b.dims.back();
  Operand<T> left(a);
  Operand<T> right(b);
  int64_t rows = a.size() / k;
  GuardedMemory product(rows * n * sizeof(T));
  run_on(*make_matmul(dtype, without_offset(a), without_offset(b), std::make_unique<MarkingEpilogue<T>>()),
         {left.memory.template as<T>() + a.offset, right.memory.template as<T>() + b.offset, product.as<T>(),
          product.as<T>()});
  std::vector<int64_t> weights = random_integers(n, 1, 100000);
  std::vector<int64_t> weighed_b(b.size() / n);
  for (size_t at = 0; at < right.values.size(); ++at) {
    weighed_b[at / n] += right.values[at] * weights[at % n];
  }
  for (int64_t row = 0; row < rows; ++row) {
    int64_t expected = 0;
    for (int64_t depth = 0; depth < k; ++depth) {
      expected += left.values[row * k + depth] * weighed_b[row / m * k + depth];
    }
    double actual = 0;
    for (int64_t column = 0; column < n; ++column) {
      actual += (std::real(product.as<T>()[row * n + column]) - 1.0) / 2 * static_cast<double>(weights[column]);
    }
    ASSERT_EQ(actual, static_cast<double>(expected)) << "in row " << row;
  }
}

void check_floats(const Layout& a, const Layout& b) {
  check_product<float>(DType::kFloat32, a, b);
  check_product<double>(DType::kFloat64, a, b);
}

Layout matrix(int64_t rows, int64_t columns, bool is_transposed = false) {
  return is_transposed ? Layout::dense({columns, rows}).transposed({1, 0}) : Layout::dense({rows, columns});
}

void check_transpositions(int64_t m, int64_t k, int64_t n) {
  for (int mode = 0; mode < 4; ++mode) {
    check_floats(matrix(m, k, (mode & 1) != 0), matrix(k, n, (mode & 2) != 0));
  }
}

using MatMulKernel = OnEachInstructionSet;

TEST_P(MatMulKernel, CoversEveryTileAndTail) {
  for (int64_t m = 1; m <= 9; ++m) {
    for (int64_t n : {1, 2, 3, 4, 7, 8, 9, 16, 17, 25, 33, 49, 64, 65}) {
      check_transpositions(m, 1 + (m + n) % 11, n);
    }
  }
  for (int64_t n = 1; n <= 140; n += 3) {
    check_transpositions(1, n / 2 + 1, n);
  }
}

TEST_P(MatMulKernel, SpansBlocksAndThreads) {
  check_transpositions(150, 270, 131);
  check_transpositions(22, 530, 290);
  check_transpositions(901, 20, 20);
  check_transpositions(20, 901, 20);
  check_transpositions(700, 2, 5);
  check_transpositions(3, 130, 337);
  check_transpositions(1, 45, 1301);
  check_transpositions(1301, 45, 1);
  check_transpositions(1, 20001, 1);
  check_transpositions(2, 4200, 9);
}

TEST_P(MatMulKernel, PacksBothOperandsOnOneThread) {
  ComputeScope one_thread(1);
  check_floats(matrix(131, 1100).sliced({0, 0}, {131, 260}), matrix(260, 515));
  check_floats(matrix(260, 300).transposed({1, 0}).sliced({0, 0}, {131, 260}), matrix(260, 515, true));
  check_floats(matrix(5, 8), matrix(8, 9001, true));
}

TEST_P(MatMulKernel, FetchesALargeOperandAhead) {
  ComputeScope one_thread(1);
  for (bool transposes_b : {false, true}) {
    check_product<double>(DType::kFloat64, matrix(33, 510), matrix(510, 517, transposes_b));
  }
}

TEST_P(MatMulKernel, TakesAnyStrides) {
  std::vector<Layout> lefts = {matrix(30, 50).sliced({1, 2}, {13, 21}, {2, 2}),
                               matrix(13, 21).sliced({12, 20}, {13, 21}, {-1, -1}),
                               matrix(1, 21).broadcast_to({13, 21}), matrix(13, 1).broadcast_to({13, 21})};
  std::vector<Layout> rights = {matrix(25, 60).sliced({1, 2}, {21, 19}, {1, 3}),
                                matrix(25, 60).sliced({24, 5}, {21, 19}, {-1, 1}),
                                matrix(21, 19).sliced({0, 18}, {21, 19}, {1, -1}),
                                matrix(1, 19).broadcast_to({21, 19}),
                                matrix(21, 1).broadcast_to({21, 19}),
                                matrix(1, 1).broadcast_to({21, 19})};
  for (const Layout& a : lefts) {
    for (const Layout& b : rights) {
      check_floats(a, b);
      check_floats(a.sliced({0, 0}, {1, 21}), b);
      check_floats(a, b.sliced({0, 0}, {21, 1}));
    }
  }
}

TEST_P(MatMulKernel, WalksBatches) {
  check_floats(Layout::dense({2, 1, 3, 5, 7}), Layout::dense({2, 1, 3, 7, 9}));
  check_floats(Layout::dense({2, 3, 5, 7}), matrix(7, 9).broadcast_to({2, 3, 7, 9}));
  check_floats(Layout::dense({2, 3, 1, 7}), Layout::dense({2, 1, 7, 9}).broadcast_to({2, 3, 7, 9}));
  check_floats(matrix(5, 7).broadcast_to({4, 5, 7}), Layout::dense({4, 7, 1}));
  check_floats(Layout::dense({3, 32, 3, 16}).transposed({0, 2, 1, 3}),
               Layout::dense({3, 32, 3, 16}).transposed({0, 2, 3, 1}));
  check_floats(Layout::dense({3, 41, 30}), Layout::dense({3, 30, 50}));
  check_floats(Layout::dense({3, 600, 10}).transposed({0, 2, 1}), Layout::dense({3, 600, 12}));
}

TEST_P(MatMulKernel, KeepsAnInfinityInItsOwnRowAndColumn) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (bool transposes_b : {false, true}) {
    std::vector<float> a(2 * 35, 1);
    std::vector<float> b(35 * 3, 1);
    std::vector<float> product(2 * 3);
    a[35] = b.back() = kInfinity;
    run_on(*make_matmul(DType::kFloat32, matrix(2, 35), matrix(35, 3, transposes_b), nullptr),
           {a.data(), b.data(), product.data()});
    EXPECT_EQ(product, (std::vector<float>{35, 35, kInfinity, kInfinity, kInfinity, kInfinity}));
  }
}

TEST_P(MatMulKernel, RunsAFusedProgramOverTheProduct) {
  constexpr int64_t kRows = 18;
  constexpr int64_t kDepth = 100;
  constexpr int64_t kColumns = 301;
  constexpr DType kFloat = DType::kFloat32;
  ir::FusedProgram adds_bias{.size = kRows * kColumns,
                             .loads = {{kFloat, Layout::dense({kRows * kColumns})},
                                       {kFloat, Layout::dense({kColumns}).broadcast_to({kRows, kColumns})}},
                             .steps = {{ir::Opcode::kAdd, kFloat, {0, 1}}},
                             .stores = {{.value = 2, .overwrites = 0}}};
  std::vector<float> ones(kDepth * kColumns, 1);
  Tensor bias = random_whole_numbers(kFloat, {kColumns}, -50, 50);
  std::vector<float> result(kRows * kColumns);
  run_on(*make_matmul(kFloat, matrix(kRows, kDepth), matrix(kDepth, kColumns), make_fused(adds_bias)),
         {ones.data(), ones.data(), result.data(), result.data(), bias.data(), result.data()});
  for (int64_t at = 0; at < kRows * kColumns; ++at) {
    ASSERT_EQ(result[at], kDepth + bias.double_at(at % kColumns)) << "at " << at;
  }
}

TEST_P(MatMulKernel, SumsPastTheLimitOfASingleAccumulator) {
  constexpr int64_t kDepth = (1 << 24) + (1 << 16);  // A float32 that counts by ones stops at 2^24.
  ComputeScope one_thread(1);
  float one = 1;
  float sum = 0;
  run_on(*make_matmul(DType::kFloat32, matrix(1, 1).broadcast_to({1, kDepth}), matrix(1, 1).broadcast_to({kDepth, 1}),
                      nullptr),
         {&one, &one, &sum});
  EXPECT_EQ(sum, kDepth);
}

INSTANTIATE_TEST_SUITE_P(, MatMulKernel, testing::ValuesIn(instruction_sets()), instruction_set_label);

TEST(PlainMatMulKernel, MultipliesIntegersAndComplexNumbers) {
  for (bool is_transposed : {false, true}) {
    check_product<int32_t>(DType::kInt32, matrix(10, 900, is_transposed), matrix(900, 13, !is_transposed));
    check_product<int64_t>(DType::kInt64, matrix(70, 9, is_transposed), matrix(9, 90, is_transposed));
    check_product<std::complex<float>>(DType::kComplex64, matrix(5, 9), matrix(9, 1, is_transposed));
  }
  std::vector<std::complex<double>> a = {{1, 2}, {0, -1}};
  std::vector<std::complex<double>> b = {{3, 4}, {2, 5}};
  std::complex<double> product;
  run_on(*make_matmul(DType::kComplex128, matrix(1, 2), matrix(2, 1), nullptr), {a.data(), b.data(), &product});
  EXPECT_EQ(product, std::complex<double>(0, 8));
}

TEST(PlainMatMulKernel, WrapsIntegers) {
  int32_t factor = 65537;
  int32_t product = 0;
  run_on(*make_matmul(DType::kInt32, matrix(1, 1), matrix(1, 1), nullptr), {&factor, &factor, &product});
  EXPECT_EQ(product, 131073);
}

bool overlap(int64_t begin, int64_t size, int64_t other_begin, int64_t other_size) {
  return begin < other_begin + other_size && other_begin < begin + size;
}

bool overlap(const matmul::Share& a, const matmul::Share& b) {
  return overlap(a.batches.begin, a.batches.size, b.batches.begin, b.batches.size) &&
         overlap(a.skipped.rows, a.extents.rows, b.skipped.rows, b.extents.rows) &&
         overlap(a.skipped.depth, a.extents.depth, b.skipped.depth, b.extents.depth) &&
         overlap(a.skipped.columns, a.extents.columns, b.skipped.columns, b.extents.columns);
}

void check_partition(int64_t batches, matmul::Extents whole, int threads) {
  matmul::Steps steps{4, whole.depth * 4, 4, whole.columns * 4, 4, whole.columns * 4};
  matmul::Partition partition(batches, whole, steps, false, false, threads);
  EXPECT_EQ(partition.tasks(), threads);
  int64_t volume = 0;
  for (int task = 0; task < partition.tasks(); ++task) {
    matmul::Share share = partition.share_of(task);
    volume += share.batches.size * share.extents.rows * share.extents.depth * share.extents.columns;
    EXPECT_GE(share.extents.columns, std::min(whole.columns, matmul::kColumnUnit));
    for (int other = 0; other < task; ++other) {
      EXPECT_FALSE(overlap(share, partition.share_of(other)));
    }
  }
  EXPECT_EQ(volume, batches * whole.rows * whole.depth * whole.columns);
}

TEST(MatMulPartition, SharesOutAllTheWorkAmongAnyNumberOfThreads) {
  for (int threads : {1, 2, 3, 6, 7, 16, 60}) {
    check_partition(1, {1001, 1003, 1007}, threads);
    check_partition(1, {1, 9000011, 1}, threads);
    check_partition(1, {20, 40001, 20}, threads);
    check_partition(3, {2, 500, 9001}, threads);
    check_partition(1001, {64, 32, 64}, threads);
  }
}

}  // namespace
}  // namespace graphmill::cpu
