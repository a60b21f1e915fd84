#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "ptx/program.h"

namespace simulated_gpu::ptx {

// A register holds its value in its low bits, and a predicate in the lowest. The others mean nothing.
struct Thread {
  template <class T>
  T get(Slot slot) const {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<uint32_t>(registers[slot]));
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(registers[slot]);
    } else if constexpr (std::is_same_v<T, bool>) {
      return (registers[slot] & 1) != 0;
    } else {
      return static_cast<T>(registers[slot]);
    }
  }

  // A narrow integer is extended as its type says, since PTX lets it land in a wider register.
  template <class T>
  void set(Slot slot, T value) {
    if constexpr (std::is_same_v<T, float>) {
      registers[slot] = std::bit_cast<uint32_t>(value);
    } else if constexpr (std::is_same_v<T, double>) {
      registers[slot] = std::bit_cast<uint64_t>(value);
    } else {
      registers[slot] = static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): the sign is to extend.
    }
  }

  uint64_t* registers = nullptr;
  const Program* program = nullptr;
  Memory* memory = nullptr;
  std::array<std::byte*, kOwnerCount> bytes_of{};
  const Instruction* barrier = nullptr;  // Where it waits, if it does.
  std::vector<const Instruction*> calls;
  std::vector<uint64_t> register_file;
  std::vector<std::byte> local_bytes;
};

// Applies a function of one to three operands, each of which `read` fetches by its position.
template <class T, class Function, class Read>
auto apply_to_operands(Read read) {
  if constexpr (std::is_invocable_v<Function, T>) {
    return Function{}(read(1));
  } else if constexpr (std::is_invocable_v<Function, T, T>) {
    return Function{}(read(1), read(2));
  } else {
    return Function{}(read(1), read(2), read(3));
  }
}

// The handler of an instruction that is a plain function of operands of type T.
template <class T, class Function>
Handler pure(Function /*function*/) {
  return [](const Instruction& in, Thread& thread) {
    thread.set(in.slots[0], apply_to_operands<T, Function>([&](int i) { return thread.get<T>(in.slots[i]); }));
    return &in + 1;
  };
}

template <class T>
T flushed(T x) {
  return std::abs(x) < std::numeric_limits<T>::min() ? std::copysign(T{0}, x) : x;
}

// Reads an operand under .ftz, which touches only single precision.
template <class T>
T operand(const Instruction& in, const Thread& thread, int position) {
  const T x = thread.get<T>(in.slots[position]);
  if constexpr (std::is_same_v<T, float>) {
    return in.flush ? flushed(x) : x;
  }
  return x;
}

// Stores what `compute` gives under the instruction's rounding, .sat and .ftz.
template <class T, class Compute>
void set_rounded(const Instruction& in, Thread& thread, Compute compute) {
  T result;
  if (in.rounding == FE_TONEAREST) {
    result = compute();
  } else {
    std::fesetround(in.rounding);
    const volatile T pinned = compute();  // Keeps the arithmetic between the two calls.
    std::fesetround(FE_TONEAREST);
    result = pinned;
  }
  if (in.saturate) {
    result = result > 0 ? std::fmin(result, T{1}) : 0;
  }
  if constexpr (std::is_same_v<T, float>) {
    result = in.flush ? flushed(result) : result;
    // In single precision a GPU makes only this NaN.
    result = std::isnan(result) ? std::bit_cast<float>(0x7FFFFFFF) : result;
  }
  thread.set(in.slots[0], result);
}

}  // namespace simulated_gpu::ptx
