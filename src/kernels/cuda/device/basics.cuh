// What every kernel starts from. NVRTC compiles the files of this folder at run time, as device code throughout.
// The kernel defines Index before it includes them: 32 bits wherever its sizes allow.
#pragma once

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;  // Also a bool. No other dtype is computed in 8 bits.
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

struct u128 {
  u64 low;
  u64 high;
};

constexpr int kBlockThreads = 256;

// The positions below `end` that fall to this thread.
#define FOR_EACH_POSITION(position, end)                                                \
  for (Index position = Index(blockIdx.x) * blockDim.x + threadIdx.x; position < (end); \
       position += Index(gridDim.x) * blockDim.x)

// A GPU has no instruction that divides, so the host supplies a multiplier and a shift (Granlund and Montgomery, 1994).
struct Divisor {
  Index value;
  u64 magic;

  Index quotient(Index number) const {
    if constexpr (sizeof(Index) == 8) {
      return number / value;
    } else {
      return Index((__umulhi(u32(number), u32(magic)) + u32(number)) >> u32(magic >> 32));
    }
  }

  // Returns the remainder, and leaves the quotient in `number`.
  Index take_from(Index& number) const {
    Index rest = quotient(number);
    Index remainder = number - rest * value;
    number = rest;
    return remainder;
  }
};

struct Axis {
  Divisor extent;
  Index stride;
};

inline Index offset_of(Index position, Index outermost_stride) { return position * outermost_stride; }

// Where a row-major walk is at `position`. The axes come from the innermost outwards.
template <class... Outer>
Index offset_of(Index position, Axis innermost, Outer... outer) {
  Index offset = innermost.extent.take_from(position) * innermost.stride;
  return offset + offset_of(position, outer...);
}

// The record of a segment's first fault: see faults.h. Each word holds the fault's rank and one byte of its details,
// so the least of all reports wins in every word alike, with no lock.
constexpr int kFaultWords = 16;
constexpr int kFaultPositionBits = 36;

inline bool has_failed_before(const u64* faults, u64 first_own_site) {
  return first_own_site != 0 && faults[0] < first_own_site << (kFaultPositionBits + 8);
}

__noinline__ inline void report_fault(u64* faults, u64 site, u64 position, u128 details) {
  constexpr u64 kLastPosition = (u64(1) << kFaultPositionBits) - 1;
  u64 rank = site << kFaultPositionBits | (position < kLastPosition ? position : kLastPosition);
#pragma unroll 1
  for (int word = 0; word < kFaultWords; ++word) {
    u64 byte = (word < 8 ? details.low : details.high) >> (word % 8 * 8) & 0xff;
    atomicMin(faults + word, rank << 8 | byte);
  }
}

template <class Word>
u128 widened(Word word) {
  return {u64(word), 0};
}
inline u128 widened(u128 word) { return word; }

// Whether an index lies in [0, extent). If it does not, that is reported, unless it is negative and those are skipped.
template <class Integer>
bool check_index(Integer index, Index extent, bool skips_negative, u64* faults, u64 site, Index position) {
  bool is_inside = index >= 0 && i64(index) < extent;
  if (!is_inside && !(skips_negative && index < 0)) {
    report_fault(faults, site, position, widened(i64(index)));
  }
  return is_inside;
}
