// Measures what one core can do at best, as a line of JSON: float32 operations, and bytes read, per second.
#include <hwy/highway.h>

#include <array>
#include <cstdio>

#include "least_seconds.h"

namespace graphmill {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kTag;
constexpr size_t kLanes = hn::MaxLanes(kTag);
constexpr size_t kChains = 12;  // Enough to keep two units busy that take up to six cycles each.
// About the size of a small model's weights and optimizer state: beyond the second cache, within the third.
constexpr int64_t kStreamedBytes = 4 << 20;

volatile float sink;

template <class Step>
void run_chains(int64_t rounds, const Step& step) {
  std::array<hn::Vec<decltype(kTag)>, kChains> chains;
  for (auto& chain : chains) {
    chain = hn::Set(kTag, sink);
  }
  for (int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (size_t chain = 0; chain < kChains; ++chain) {
      chains[chain] = step(chains[chain], round * kChains + chain);
    }
  }
  for (auto chain : chains) {
    sink = hn::GetLane(chain);
  }
}

double flops_per_second() {
  constexpr int64_t kRounds = 100'000;
  constexpr double kFlops = 2.0 * kRounds * kChains * kLanes;
  auto half = hn::Set(kTag, 0.5F);
  auto step = [half](auto chain, size_t /*index*/) { return hn::MulAdd(chain, half, half); };
  return kFlops / least_seconds([&] { run_chains(kRounds, step); }, kFlops);
}

double bytes_per_second() {
  Tensor data = filled(kStreamedBytes / sizeof(float));
  const float* elements = data.elements<float>().data();
  auto step = [elements](auto chain, size_t index) { return chain + hn::Load(kTag, elements + index * kLanes); };
  return kStreamedBytes / least_seconds([&] { run_chains(data.size() / kChains / kLanes, step); }, kStreamedBytes);
}

}  // namespace
}  // namespace graphmill

int main() {
  std::printf("{\"flops\": %.4g, \"bytes\": %.4g}\n", graphmill::flops_per_second(), graphmill::bytes_per_second());
}
