// The stream of base/philox.h.
#pragma once

#include "basics.cuh"

inline void philox(u32* words, Index count, u64 first_block, u64 seed, u64 seed2) {
  FOR_EACH_POSITION(block, (count + 3) / 4) {
    u64 position = first_block + block;
    u32 state[4] = {u32(position), u32(position >> 32), u32(seed2), u32(seed2 >> 32)};
    u32 key[2] = {u32(seed), u32(seed >> 32)};
#pragma unroll
    for (int round = 0; round < 10; ++round) {
      u64 first = u64(0xD2511F53U) * state[0];
      u64 second = u64(0xCD9E8D57U) * state[2];
      state[0] = u32(second >> 32) ^ state[1] ^ key[0];
      state[1] = u32(second);
      state[2] = u32(first >> 32) ^ state[3] ^ key[1];
      state[3] = u32(first);
      key[0] += 0x9E3779B9U;
      key[1] += 0xBB67AE85U;
    }
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      if (4 * block + word < count) {
        words[4 * block + word] = state[word];
      }
    }
  }
}
