// Layouts, stores and whole programs, against a walk over one position at a time.
#include <algorithm>
#include <random>

#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

using ir::Layout;
using ir::Opcode;
using FusedPrograms = OnEachInstructionSet;

Bytes walk(const Bytes& elements, size_t element_size, const Layout& layout) {
  Bytes result(layout.size() * element_size);
  for (size_t position = 0; position * element_size < result.size(); ++position) {
    int64_t offset = layout.offset;
    auto rest = static_cast<int64_t>(position);
    for (int axis = layout.rank() - 1; axis >= 0; --axis) {
      offset += rest % layout.dims[axis] * layout.strides[axis];
      rest /= layout.dims[axis];
    }
    std::memcpy(&result[position * element_size], &elements[offset * element_size], element_size);
  }
  return result;
}

const std::vector<Layout>& layouts() {
  static const std::vector<Layout> all = {
      Layout::dense({}),
      Layout::dense({5000}),
      Layout::dense({1}).broadcast_to({5000}),
      Layout::dense({20}).broadcast_to({300, 20}),
      Layout::dense({3}).broadcast_to({7, 3}),
      Layout::dense({3301}).broadcast_to({3, 3301}),
      Layout::dense({300, 1}).broadcast_to({300, 21}),
      Layout::dense({1700, 1}).broadcast_to({1700, 3}),
      Layout::dense({2, 1}).broadcast_to({2, 3301}),
      Layout::dense({9, 1, 33}).broadcast_to({9, 17, 33}),
      Layout::dense({5, 1}).broadcast_to({200, 5, 6}),
      Layout::dense({67, 131}).transposed({1, 0}),
      Layout::dense({3301, 5}).transposed({1, 0}),
      Layout::dense({2, 2500}).transposed({1, 0}),
      Layout::dense({3, 19, 8, 13}).transposed({0, 2, 1, 3}),
      Layout::dense({3, 5, 7, 4, 11}).transposed({4, 2, 0, 3, 1}),
      Layout::dense({90, 100}).sliced({3, 7}, {80, 65}),
      Layout::dense({9000}).sliced({1}, {4400}, {2}),
      Layout::dense({70, 70}).sliced({69, 69}, {70, 35}, {-1, -2}),
      {{2000, 4}, {1, 1}},
  };
  return all;
}

TEST_P(FusedPrograms, CopiesEveryLayoutAndElementSize) {
  std::mt19937 random(1);
  Bytes elements(17000 * size_t{16});
  std::generate(elements.begin(), elements.end(), random);
  for (DType dtype : {DType::kUInt8, DType::kFloat16, DType::kFloat32, DType::kComplex64, DType::kComplex128}) {
    for (const Layout& layout : layouts()) {
      Bytes expected = walk(elements, dtype_size(dtype), layout);
      Harness harness(layout.size());
      int load = harness.load(dtype, elements, layout);
      harness.store(load);
      harness.store(load);
      harness.run();
      EXPECT_TRUE(harness.result_bytes(0) == expected && harness.result_bytes(1) == expected)
          << dtype_name(dtype) << testing::PrintToString(layout.dims) << testing::PrintToString(layout.strides);
    }
  }
}

std::vector<float> random_floats(size_t count, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) {
    value = static_cast<float>(random() % 2001) / 997 - 1;
  }
  return values;
}

TEST_P(FusedPrograms, StepsReadEveryLayoutInAnyRanges) {
  std::mt19937 random(2);
  Bytes elements = to_bytes(random_floats(17000, random));
  for (const Layout& layout : layouts()) {
    int64_t size = layout.size();
    std::vector<float> dense = random_floats(size, random);
    std::vector<float> expected = from_bytes<float>(walk(elements, sizeof(float), layout));
    std::transform(dense.begin(), dense.end(), expected.begin(), expected.begin(), std::minus<>());
    for (const Dims& boundaries : {Dims{0, size}, Dims{0, size / 7, size / 7, size / 2 + 1, size}}) {
      Harness harness(size);
      harness.load(dense);
      harness.load(DType::kFloat32, elements, layout);
      harness.store(harness.step(Opcode::kSub, DType::kFloat32, {0, 1}), 0);
      harness.run_ranges(boundaries);
      EXPECT_TRUE(harness.result<float>() == expected)
          << testing::PrintToString(layout.dims) << testing::PrintToString(layout.strides);
    }
  }
}

TEST_P(FusedPrograms, BuffersLargerThanTheCachesStream) {
  constexpr int64_t kRows = 5001;
  constexpr int64_t kColumns = 20;
  std::mt19937 random(3);
  std::vector<float> a = random_floats(kRows * kColumns, random);
  std::vector<float> b = random_floats(kRows * kColumns, random);
  std::vector<float> bias = random_floats(kColumns, random);
  std::vector<float> expected(a.size());
  std::vector<float> column_maxima(kColumns, -2);
  for (size_t i = 0; i < a.size(); ++i) {
    expected[i] = a[i] * b[i] + bias[i % kColumns];
    column_maxima[i % kColumns] = std::max(column_maxima[i % kColumns], expected[i]);
  }
  Harness harness(kRows * kColumns);
  harness.load(a);
  harness.load(b);
  harness.load(DType::kFloat32, to_bytes(bias), Layout::dense({kColumns}).broadcast_to({kRows, kColumns}));
  int sum = harness.step(Opcode::kAdd, DType::kFloat32, {harness.step(Opcode::kMul, DType::kFloat32, {0, 1}), 2});
  harness.store(sum);
  harness.reduce(sum, ir::Combiner::kMax, {1, kRows, kColumns});
  harness.run();
  EXPECT_TRUE(harness.result<float>(0) == expected);
  EXPECT_EQ(harness.result<float>(1), column_maxima);
}

TEST_P(FusedPrograms, StoresMaySwapTheirLoads) {
  Harness harness(3);
  harness.load<int32_t>({1, 2, 3});
  harness.load<float>({4, 5, 6});
  harness.store(0, 1);
  harness.store(1, 0);
  int sum = harness.reduce(0, ir::Combiner::kAdd, {1, 3, 1});
  harness.run();
  EXPECT_EQ(harness.result<int32_t>(0), (std::vector<int32_t>{1, 2, 3}));
  EXPECT_EQ(harness.result<float>(1), (std::vector<float>{4, 5, 6}));
  EXPECT_EQ(harness.result<int32_t>(sum)[0], 6);
}

TEST_P(FusedPrograms, AProductIsRoundedBeforeItIsAdded) {
  constexpr float kFactor = 1 + 0x1p-12F;  // Its square is 1 + 2^-11 + 2^-24, whose last term is rounded away.
  Harness harness(67);
  harness.load(std::vector<float>(67, kFactor));
  harness.splat<float>(-1);
  int square = harness.step(Opcode::kMul, DType::kFloat32, {0, 0});
  harness.store(harness.step(Opcode::kAdd, DType::kFloat32, {square, 1}));
  harness.run();
  EXPECT_EQ(harness.result<float>(), std::vector<float>(67, 0x1p-11F));
}

// Grows a program at random, and keeps the elements that each of its values should have.
class RandomProgram {
 public:
  RandomProgram(int64_t rows, int64_t columns, unsigned seed) : random_(seed), harness_(rows * columns) {
    for (const Dims& dims : {Dims{rows, columns}, Dims{rows, columns}, Dims{columns}, Dims{rows, 1}, Dims{}, Dims{}}) {
      Layout layout = Layout::dense(dims).broadcast_to({rows, columns});
      Bytes elements = to_bytes(random_floats(element_count(dims), random_));
      values_.push_back(
          {harness_.load(DType::kFloat32, elements, layout), from_bytes<float>(walk(elements, sizeof(float), layout))});
    }
    for (size_t steps = random_() % 12; steps > 0; --steps) {
      add_step();
    }
  }

  void check() {
    std::vector<Value> stored = {pick(), pick(), pick()};
    harness_.store(stored[0].id, random_() % 2 == 0 ? 0 : -1);
    harness_.store(stored[1].id, random_() % 2 == 0 ? 1 : -1);
    harness_.store(stored[2].id);
    Value reduced = pick();
    int most = harness_.reduce(reduced.id, ir::Combiner::kMax, {1, std::ssize(reduced.elements), 1});
    harness_.run();
    for (int store = 0; store < 3; ++store) {
      EXPECT_TRUE(harness_.result<float>(store) == stored[store].elements) << "store " << store;
    }
    EXPECT_EQ(harness_.result<float>(most)[0], *std::max_element(reduced.elements.begin(), reduced.elements.end()));
  }

 private:
  struct Value {
    int id;
    std::vector<float> elements;
  };

  // Often the newest value, so that chains of steps arise.
  Value pick() { return random_() % 3 == 0 ? values_.back() : values_[random_() % values_.size()]; }

  void add_step() {
    Value a = pick();
    Value b = pick();
    auto add = [&](int id, float (*reference)(float, float)) {
      std::transform(a.elements.begin(), a.elements.end(), b.elements.begin(), a.elements.begin(), reference);
      values_.push_back({id, a.elements});
    };
    auto step = [&](Opcode opcode) { return harness_.step(opcode, DType::kFloat32, {a.id, b.id}); };
    switch (random_() % 5) {
      case 0: return add(step(Opcode::kAdd), [](float x, float y) { return x + y; });
      case 1: return add(step(Opcode::kSub), [](float x, float y) { return x - y; });
      case 2: return add(step(Opcode::kMul), [](float x, float y) { return x * y; });
      case 3: {
        int is_less = harness_.step(Opcode::kLess, DType::kBool, {a.id, b.id});
        int least = harness_.step(Opcode::kSelect, DType::kFloat32, {is_less, a.id, b.id});
        return add(least, [](float x, float y) { return std::min(x, y); });
      }
      default: {
        int wide = harness_.step(Opcode::kCast, DType::kFloat64, {a.id});
        int negated = harness_.step(Opcode::kNeg, DType::kFloat64, {wide});
        return add(harness_.step(Opcode::kCast, DType::kFloat32, {negated}), [](float x, float) { return -x; });
      }
    }
  }

  std::mt19937 random_;
  Harness harness_;
  std::vector<Value> values_;
};

TEST_P(FusedPrograms, RandomProgramsMatchTheirFormulas) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    int64_t rows = seed % 100 == 99 ? 700 : seed % 10 == 9 ? 90 : 1 + seed % 3;
    RandomProgram(rows, 1 + seed % 71, seed).check();
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, FusedPrograms, testing::ValuesIn(instruction_sets()), instruction_set_name);

}  // namespace
}  // namespace graphmill::cpu::fused_test
