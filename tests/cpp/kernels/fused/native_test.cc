// Generated loops against the precompiled kernels, bit for bit.
#include <cmath>
#include <random>

#include "kernels/cpu/fused/tile_plan.h"
#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

using enum ir::Opcode;
using ir::Layout;
using GeneratedLoops = OnEachInstructionSet;

constexpr std::array kFloatUnary = {kNeg,   kAbs,  kSign,    kSqrt,  kRsqrt, kExp,   kExpm1,
                                    kLog1p, kTanh, kSigmoid, kFloor, kCeil,  kRound, kLog};
constexpr std::array kFloatBinary = {kAdd, kSub, kMul, kDiv, kMin, kMax};
constexpr std::array kIntegerBinary = {kAdd, kSub, kMin, kMax, kAnd, kOr, kXor};
constexpr std::array kComparisons = {kEqual, kNotEqual, kLess, kLessEqual};
constexpr std::array kLogic = {kAnd, kOr, kXor, kEqual, kNotEqual};

// Builds the same program from the same seed, over floats, integers and bools of one width.
template <class Float, class Int>
class RandomLoop {
 public:
  RandomLoop(int64_t rows, int64_t columns, unsigned seed) : random_(seed), harness_(rows * columns) {
    Dims dims = {rows, columns};
    for (const Layout& layout :
         {Layout::dense(dims), Layout::dense({columns}).broadcast_to(dims), Layout::dense({rows, 1}).broadcast_to(dims),
          Layout::dense({}).broadcast_to(dims), Layout::dense({rows, columns + 3}).sliced({0, 2}, dims)}) {
      size_t count = rows * (columns + 3);
      floats_.push_back(harness_.load(kDTypeOf<Float>, draw<Float>(count), layout));
      ints_.push_back(harness_.load(kDTypeOf<Int>, draw<Int>(count), layout));
      bools_.push_back(harness_.load(DType::kBool, draw<Bool>(count), layout));
    }
    for (size_t steps = 1 + random_() % 24; steps > 0; --steps) {
      add_step();
    }
  }

  std::vector<Bytes> results(bool is_generated, const Dims& boundaries) {
    harness_.store(floats_.back(), floats_[0]);
    harness_.store(pick(floats_));
    harness_.store(pick(ints_));
    harness_.store(pick(bools_), bools_[0]);
    allow_generated_code(is_generated);
    harness_.run_ranges(boundaries);
    allow_generated_code(true);
    return {one_nan(harness_.result<Float>(0)), one_nan(harness_.result<Float>(1)), harness_.result_bytes(2),
            harness_.result_bytes(3)};
  }

 private:
  template <class T>
  Bytes draw(size_t count) {
    constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
    constexpr std::array<Float, 8> kSpecial = {0.0, -0.0, 1, -1, 0.5, kInfinity, -kInfinity, NAN};
    std::vector<T> elements(count);
    for (T& element : elements) {
      if constexpr (std::is_floating_point_v<T>) {
        element = random_() % 8 == 0 ? pick(kSpecial) : static_cast<T>(random_() % 20001) / 997 - 10;
      } else {
        element = static_cast<T>(std::is_same_v<T, Bool> ? random_() % 2 : random_() % 81 - 40);
      }
    }
    return to_bytes(elements);
  }

  // Which NaN comes out depends on the order of operands. Its sign reaches no other value.
  static Bytes one_nan(std::vector<Float> values) {
    std::replace_if(
        values.begin(), values.end(), [](Float value) { return std::isnan(value); }, NAN);
    return to_bytes(values);
  }

  template <class Choices>
  typename Choices::value_type pick(const Choices& choices) {
    return choices[random_() % choices.size()];
  }

  void add_step() {
    constexpr DType kFloat = kDTypeOf<Float>;
    constexpr DType kInt = kDTypeOf<Int>;
    std::array<int, 3> x = {floats_.back(), pick(floats_)};
    std::swap(x[0], x[random_() % 2]);
    std::array<int, 3> n = {pick(ints_), pick(ints_)};
    std::array<int, 3> b = {pick(bools_), pick(bools_)};
    constexpr bool kIsNarrow = sizeof(Float) == 4;
    switch (random_() % 14) {
      case 0: return bools_.push_back(harness_.step(pick(kComparisons), DType::kBool, x));
      case 1: return bools_.push_back(harness_.step(pick(kComparisons), DType::kBool, n));
      case 2: return bools_.push_back(harness_.step(random_() % 4 == 0 ? kNot : pick(kLogic), DType::kBool, b));
      case 3: return bools_.push_back(harness_.step(kCast, DType::kBool, random_() % 2 == 0 ? x : n));
      case 4: return floats_.push_back(harness_.step(kSelect, kFloat, {b[0], x[0], x[1]}));
      case 5: return floats_.push_back(harness_.step(kCast, kFloat, kIsNarrow && random_() % 2 == 0 ? n : b));
      case 6: return ints_.push_back(harness_.step(pick(kIntegerBinary), kInt, n));
      case 7: return ints_.push_back(harness_.step(kIsNarrow ? kShiftRight : kNeg, kInt, n));
      case 8:
      case 9: return floats_.push_back(harness_.step(pick(kFloatUnary), kFloat, x));
      case 10: return floats_.push_back(harness_.step(kIsNarrow ? kErf : kTanh, kFloat, x));
      default: return floats_.push_back(harness_.step(pick(kFloatBinary), kFloat, x));
    }
  }

  std::mt19937 random_;
  Harness harness_;
  std::vector<int> floats_;
  std::vector<int> ints_;
  std::vector<int> bools_;
};

template <class Float, class Int>
void compare_random_loops() {
  constexpr std::array kColumns = {7, 32, 33, 64, 79, 128, 203, 333};
  for (unsigned seed = 0; seed < 400; ++seed) {
    int64_t rows = 5 + seed % 3;
    int64_t columns = kColumns[seed % kColumns.size()];
    int64_t size = rows * columns;
    Dims boundaries = seed % 5 == 0 ? Dims{0, 1, size / 3, size} : Dims{0, size};
    auto results = [&](bool is_generated) {
      return RandomLoop<Float, Int>(rows, columns, seed).results(is_generated, boundaries);
    };
    ASSERT_TRUE(results(true) == results(false)) << "seed " << seed;
  }
}

TEST_P(GeneratedLoops, MatchTheTilesIn32Bits) { compare_random_loops<float, int32_t>(); }
TEST_P(GeneratedLoops, MatchTheTilesIn64Bits) { compare_random_loops<double, int64_t>(); }

TEST_P(GeneratedLoops, TakeWhatTheyCanAndLeaveTheRestToTheTiles) {
  auto is_generated = [](ir::Opcode opcode, DType result) {
    ir::FusedProgram program{.size = 1000, .loads = {{DType::kFloat32, Layout::dense({1000})}}};
    program.steps.push_back({opcode, result, {0}});
    program.stores.push_back({1});
    return fused::plan_tiles(program).loop.has_value();
  };
  EXPECT_EQ(is_generated(kTanh, DType::kFloat32), GetParam() == "AVX2" || GetParam() == "AVX3");
  EXPECT_FALSE(is_generated(kLgamma, DType::kFloat32));
  EXPECT_FALSE(is_generated(kCast, DType::kFloat64));
}

INSTANTIATE_TEST_SUITE_P(Cpu, GeneratedLoops, testing::ValuesIn(instruction_sets()), instruction_set_name);

}  // namespace
}  // namespace graphmill::cpu::fused_test
