#include "compile/kernel_timer.h"

#include <chrono>

namespace graphmill::compile {

int64_t KernelTimer::now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void KernelTimer::end_call(int64_t start, std::span<const Share> estimated) {
  auto duration = static_cast<double>(now() - start);
  std::vector<Share> measured = std::exchange(measured_, {});
  std::span<const Share> shares = measured.empty() ? estimated : measured;
  double total = 0;
  for (const Share& share : shares) {
    total += share.weight;
  }
  double done = 0;
  int64_t offset = 0;
  for (const Share& share : shares) {
    done += share.weight;
    auto end = static_cast<int64_t>(duration * (done / total));
    add_kernel_time(share.origin, start + offset, end - offset);
    offset = end;
  }
}

void KernelTally::add_kernel_time(int origin, int64_t /*start*/, int64_t duration) { totals_[origin] += duration; }

std::vector<Share> KernelTally::combined(std::span<const KernelTally> tallies) {
  std::map<int, int64_t> sums;
  for (const KernelTally& tally : tallies) {
    for (auto [origin, total] : tally.totals_) {
      sums[origin] += total;
    }
  }
  std::vector<Share> shares;
  for (auto [origin, sum] : sums) {
    if (sum > 0) {
      shares.push_back({origin, static_cast<double>(sum)});
    }
  }
  return shares;
}

}  // namespace graphmill::compile
