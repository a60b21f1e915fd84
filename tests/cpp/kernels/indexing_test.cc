// Gather and scatter.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/kernel_testing.h"

namespace graphmill::cpu {
namespace {

using ir::AxisSplit;
using ir::Combiner;

Indices indices_like(const Tensor& indices) { return {indices.dtype(), indices.dims()}; }

void check_gather(DType dtype, AxisSplit split, const Tensor& indices) {
  Tensor x = random_whole_numbers(dtype, {split.outer, split.extent, split.inner}, 0, 100);
  Tensor result = Tensor::zeros(dtype, {split.outer, indices.size(), split.inner});
  Tensor expected = result.clone();
  for (int64_t row = 0; row < split.outer * indices.size(); ++row) {
    int64_t source_row = row / indices.size() * split.extent + indices.int_at(row % indices.size());
    expected.copy_from(row * split.inner, x, source_row * split.inner, split.inner);
  }
  run_on(*make_gather({split}, dtype_size(dtype), indices_like(indices)), {x.data(), indices.data(), result.data()});
  EXPECT_TRUE(result.has_same_bytes(expected)) << text(dtype, x.dims());
}

TEST(GatherKernel, CopiesRowsOfEverySize) {
  for (DType index_type : {DType::kInt32, DType::kInt64}) {
    for (DType dtype : {DType::kInt8, DType::kFloat16, DType::kFloat32, DType::kInt64, DType::kComplex128}) {
      for (AxisSplit split : {AxisSplit{1, 9, 1}, AxisSplit{3, 9, 1}, AxisSplit{2, 9, 5}}) {
        check_gather(dtype, split, random_whole_numbers(index_type, {4, 3}, 0, 8));
      }
    }
    check_gather(DType::kFloat32, {3, 1100, 64}, random_whole_numbers(index_type, {201}, 0, 1099));
    check_gather(DType::kFloat32, {2, 0, 3}, Tensor(index_type, {0}));
  }
}

std::string gather_refusal(int64_t extent, const Tensor& indices) {
  std::vector<float> room(64);
  return refusal_of(*make_gather({{1, extent, 1}}, sizeof(float), indices_like(indices)),
                    {room.data(), indices.data(), room.data() + 32});
}

TEST(GatherKernel, NamesTheFirstBadIndex) {
  EXPECT_EQ(gather_refusal(8, Tensor::of_ints(DType::kInt32, {4, 2}, {0, 1, 2, 3, 7, 9, 8, 0})),
            "indices[2, 1] = 9 is not in [0, 8)");
  EXPECT_EQ(gather_refusal(8, Tensor::of_ints(DType::kInt32, {}, {-1})), "indices = -1 is not in [0, 8)");
  EXPECT_EQ(gather_refusal(8, Tensor::of_ints(DType::kInt64, {1}, {(int64_t{1} << 32) + 1})),
            "indices[0] = 4294967297 is not in [0, 8)");
  EXPECT_EQ(gather_refusal(0, Tensor::of_ints(DType::kInt32, {1}, {0})), "indices[0] = 0 is not in [0, 0)");
}

double plain_combination(Combiner combiner, DType dtype, double old, double update) {
  switch (combiner) {
    case Combiner::kAdd: return old + update;
    case Combiner::kSub: return old - update;
    case Combiner::kMul: return old * update;
    case Combiner::kDiv: return is_integer(dtype) ? std::trunc(old / update) : old / update;
    case Combiner::kMin: return std::min(old, update);
    case Combiner::kMax: return std::max(old, update);
    default: return update;
  }
}

void check_scatter(const ir::Scatter& scatter, const Tensor& indices, const Tensor& updates, const Tensor& target) {
  DType dtype = target.dtype();
  auto [outer, extent, inner] = scatter.split;
  std::vector<double> expected;
  for (int64_t offset = 0; offset < target.size(); ++offset) {
    expected.push_back(target.double_at(offset));
  }
  for (int64_t offset = 0; offset < updates.size(); ++offset) {
    if (int64_t row = indices.int_at(offset / inner % indices.size()); row >= 0) {
      double& value = expected[(offset / inner / indices.size() * extent + row) * inner + offset % inner];
      value = plain_combination(scatter.combiner, dtype, value, updates.double_at(offset));
    }
  }
  run_on(*make_scatter(scatter, dtype, indices_like(indices)), {indices.data(), updates.data(), target.data()});
  for (int64_t offset = 0; offset < target.size(); ++offset) {
    ASSERT_EQ(target.double_at(offset), expected[offset]) << text(dtype, " ", combiner_name(scatter.combiner));
  }
}

TEST(ScatterKernel, CombinesEveryNumericType) {
  Tensor indices = Tensor::of_ints(DType::kInt32, {4}, {3, -1, 0, 3});
  for (DType dtype : {DType::kFloat16, DType::kBFloat16, DType::kFloat32, DType::kFloat64, DType::kComplex64,
                      DType::kComplex128, DType::kInt8, DType::kInt16, DType::kInt32, DType::kInt64, DType::kUInt8,
                      DType::kUInt16, DType::kUInt32, DType::kUInt64}) {
    for (Combiner combiner : {Combiner::kAdd, Combiner::kSub, Combiner::kMul, Combiner::kDiv, Combiner::kMin,
                              Combiner::kMax, Combiner::kReplace}) {
      if (is_complex(dtype) && (combiner == Combiner::kMin || combiner == Combiner::kMax)) {
        continue;
      }
      check_scatter({combiner, {2, 5, 11}, true}, indices, random_whole_numbers(dtype, {2, 4, 11}, 1, 2),
                    random_whole_numbers(dtype, {2, 5, 11}, is_unsigned(dtype) ? 4 : -20, 20));
    }
  }
}

TEST(ScatterKernel, KeepsTheOrderOfTheIndicesAcrossThreads) {
  for (int64_t outer : {1, 3}) {
    for (Combiner combiner : {Combiner::kReplace, Combiner::kAdd}) {
      check_scatter({combiner, {outer, 1100, 64}, false}, random_whole_numbers(DType::kInt64, {600}, 0, 1099),
                    random_whole_numbers(DType::kFloat32, {outer, 600, 64}, -99, 99),
                    Tensor::zeros(DType::kFloat32, {outer, 1100, 64}));
    }
  }
}

TEST(ScatterKernel, TakesNoIndicesAndNoRows) {
  check_scatter({Combiner::kAdd, {1, 3, 2}, false}, Tensor(DType::kInt32, {0}), Tensor(DType::kInt32, {0, 2}),
                random_whole_numbers(DType::kInt32, {3, 2}, 1, 9));
  check_scatter({Combiner::kAdd, {1, 0, 2}, true}, Tensor::of_ints(DType::kInt32, {1}, {-4}),
                Tensor::zeros(DType::kInt32, {1, 2}), Tensor(DType::kInt32, {0, 2}));
}

TEST(ScatterKernel, WritesNothingWhenItRefuses) {
  std::vector<int32_t> target = {8, 8, 8};
  std::vector<int32_t> updates = {2, 0};
  auto refusal = [&](Combiner combiner, std::vector<int64_t> indices) {
    return refusal_of(*make_scatter({combiner, {1, 3, 1}, false}, DType::kInt32, {DType::kInt64, {2}}),
                      {indices.data(), updates.data(), target.data()});
  };
  EXPECT_EQ(refusal(Combiner::kAdd, {0, 3}), "indices[1] = 3 is not in [0, 3)");
  EXPECT_EQ(refusal(Combiner::kAdd, {0, -1}), "indices[1] = -1 is not in [0, 3)");
  EXPECT_EQ(refusal(Combiner::kDiv, {0, 2}), "integer division by zero: the update for index 2 holds a 0.");
  EXPECT_EQ(target, (std::vector<int32_t>{8, 8, 8}));
}

template <class T>
T scattered(Combiner combiner, DType dtype, T old, T update) {
  int32_t index = 0;
  run_on(*make_scatter({combiner, {1, 1, 1}, false}, dtype, {DType::kInt32, {}}), {&index, &update, &old});
  return old;
}

TEST(ScatterKernel, WrapsIntegersAndKeepsNaN) {
  constexpr int32_t kLowest = std::numeric_limits<int32_t>::min();
  EXPECT_EQ(scattered(Combiner::kDiv, DType::kInt32, kLowest, -1), kLowest);
  EXPECT_EQ(scattered<uint16_t>(Combiner::kMul, DType::kUInt16, 65535, 65535), 1);
  for (Combiner combiner : {Combiner::kMin, Combiner::kMax}) {
    EXPECT_TRUE(std::isnan(scattered(combiner, DType::kFloat32, NAN, 1.0F)));
    EXPECT_TRUE(std::isnan(scattered(combiner, DType::kFloat32, 1.0F, NAN)));
  }
}

}  // namespace
}  // namespace graphmill::cpu
