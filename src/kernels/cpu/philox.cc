// Philox blocks, one to each 64-bit lane.
#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "kernels/cpu/kernel_of.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/philox.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint64_t> kWide;
constexpr hn::ScalableTag<uint32_t> kWords;
using Wide = hn::Vec<decltype(kWide)>;

// Each word is the lower half of a lane. The upper half is left as it falls, since the multiplication ignores it.
struct Blocks {
  Wide word0, word1, word2, word3;
};

HWY_INLINE Blocks counters_from(const PhiloxStream& stream, uint64_t position) {
  Wide positions = hn::Add(hn::Set(kWide, position), hn::Iota(kWide, 0));
  return {positions, hn::ShiftRight<32>(positions), hn::Set(kWide, stream.seed2), hn::Set(kWide, stream.seed2 >> 32)};
}

HWY_INLINE Blocks after_round(const Blocks& blocks, Wide key0, Wide key1) {
  Wide first = hn::MulEven(hn::BitCast(kWords, blocks.word0), hn::Set(kWords, kPhiloxMultipliers[0]));
  Wide second = hn::MulEven(hn::BitCast(kWords, blocks.word2), hn::Set(kWords, kPhiloxMultipliers[1]));
  return {hn::Xor(hn::ShiftRight<32>(second), hn::Xor(blocks.word1, key0)), second,
          hn::Xor(hn::ShiftRight<32>(first), hn::Xor(blocks.word3, key1)), first};
}

HWY_INLINE Wide joined(Wide low, Wide high) {
  return hn::BitCast(kWide, hn::OddEven(hn::BitCast(kWords, hn::ShiftLeft<32>(high)), hn::BitCast(kWords, low)));
}

HWY_INLINE void store_blocks(const Blocks& blocks, PhiloxBlock* result) {
  std::array<uint64_t, 2 * hn::MaxLanes(kWide)> halves;  // The result is not aligned for 64-bit lanes.
  hn::StoreInterleaved2(joined(blocks.word0, blocks.word1), joined(blocks.word2, blocks.word3), kWide, halves.data());
  std::memcpy(result, halves.data(), sizeof(halves));
}
#endif

void generate_blocks(const PhiloxStream& stream, uint64_t first, int64_t count, PhiloxBlock* result) {
  int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr int64_t kLanes = hn::MaxLanes(kWide);
  for (; done + 2 * kLanes <= count; done += 2 * kLanes) {  // Two chains hide the latency of the multiplications.
    Blocks lower = counters_from(stream, first + done);
    Blocks upper = counters_from(stream, first + done + kLanes);
    Wide key0 = hn::Set(kWide, stream.seed);
    Wide key1 = hn::Set(kWide, stream.seed >> 32);
    for (int round = 0; round < kPhiloxRounds; ++round) {
      lower = after_round(lower, key0, key1);
      upper = after_round(upper, key0, key1);
      key0 = hn::Add(key0, hn::Set(kWide, kPhiloxKeySteps[0]));
      key1 = hn::Add(key1, hn::Set(kWide, kPhiloxKeySteps[1]));
    }
    store_blocks(lower, result + done);
    store_blocks(upper, result + done + kLanes);
  }
#endif
  for (; done < count; ++done) {
    result[done] = stream.block_at(first + done);
  }
}

auto* philox_generator() { return &generate_blocks; }

}  // namespace
}  // namespace graphmill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu {
namespace {

constexpr int64_t kBlocksWorthAThread = 1024;
constexpr int64_t kWordsPerBlock = std::tuple_size_v<PhiloxBlock>;

HWY_EXPORT(philox_generator);

}  // namespace

std::unique_ptr<Kernel> make_philox(const ir::Philox& philox, int64_t count) {
  return kernel_of([philox, count, generate = HWY_DYNAMIC_DISPATCH(philox_generator)()](Arguments arguments) {
    uint64_t first = philox.stream->reserve(philox.reserved_blocks);
    int64_t whole_blocks = count / kWordsPerBlock;
    auto* result = static_cast<PhiloxBlock*>(arguments[0]);
    parallel_for(whole_blocks, kBlocksWorthAThread, [&](int64_t begin, int64_t end) {
      generate(*philox.stream, first + begin, end - begin, result + begin);
    });
    if (int64_t rest = count % kWordsPerBlock; rest > 0) {
      std::memcpy(result + whole_blocks, philox.stream->block_at(first + whole_blocks).data(), rest * sizeof(uint32_t));
    }
  });
}

}  // namespace graphmill::cpu
#endif
