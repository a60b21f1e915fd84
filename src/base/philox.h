// Philox 4x32-10 (Salmon et al., 2011), keyed and counted so that it gives TensorFlow's streams.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace graphmill {

using PhiloxBlock = std::array<uint32_t, 4>;

inline constexpr int kPhiloxRounds = 10;
inline constexpr std::array<uint32_t, 2> kPhiloxMultipliers = {0xD2511F53U, 0xCD9E8D57U};
inline constexpr std::array<uint32_t, 2> kPhiloxKeySteps = {0x9E3779B9U, 0xBB67AE85U};

// The random bits of one op in one session.
class PhiloxStream {
 public:
  PhiloxStream(uint64_t seed, uint64_t seed2) : seed(seed), seed2(seed2) {}

  // Claims `blocks` positions for one run and returns the first.
  uint64_t reserve(uint64_t blocks) { return position_.fetch_add(blocks, std::memory_order_relaxed); }

  PhiloxBlock block_at(uint64_t position) const {
    PhiloxBlock block = {low(position), high(position), low(seed2), high(seed2)};
    std::array<uint32_t, 2> key = {low(seed), high(seed)};
    for (int round = 0; round < kPhiloxRounds; ++round) {
      uint64_t first = uint64_t{kPhiloxMultipliers[0]} * block[0];
      uint64_t second = uint64_t{kPhiloxMultipliers[1]} * block[2];
      block = {high(second) ^ block[1] ^ key[0], low(second), high(first) ^ block[3] ^ key[1], low(first)};
      key = {key[0] + kPhiloxKeySteps[0], key[1] + kPhiloxKeySteps[1]};
    }
    return block;
  }

  const uint64_t seed;   // The key.
  const uint64_t seed2;  // The upper half of the counter.

 private:
  static uint32_t low(uint64_t word) { return static_cast<uint32_t>(word); }
  static uint32_t high(uint64_t word) { return static_cast<uint32_t>(word >> 32); }

  std::atomic<uint64_t> position_ = 0;
};

}  // namespace graphmill
