// Moves, loads, stores and atomic operations.
#include <cuda.h>

#include <cstring>

#include "driver/refusal.h"
#include "ptx/statement.h"
#include "ptx/thread.h"

namespace simulated_gpu::ptx {
namespace {

// The bytes that the address operand at `position` names. Every access must be aligned to its whole size.
std::byte* locate(const Instruction& in, Thread& thread, int position, size_t size) {
  uint64_t address = thread.get<uint64_t>(in.slots[position]) + in.immediate;
  if (in.space == Space::kShared) {
    address = static_cast<uint32_t>(address);  // It may come from a 32-bit register.
  }
  const std::vector<Variable>& variables = thread.program->variables;
  const uint64_t index = address / kVariableWindow - 1;
  if (index >= variables.size() || (in.space != Space::kGeneric && in.space != variables[index].space)) {
    require(in.space == Space::kGeneric || in.space == Space::kGlobal, CUDA_ERROR_ILLEGAL_ADDRESS,
            "the address lies in no variable of its space");
    return access(*thread.memory, address, size, size);
  }
  const Variable& variable = variables[index];
  const size_t offset = address % kVariableWindow;
  if (offset + size > variable.size) {
    refuse(CUDA_ERROR_ILLEGAL_ADDRESS, size, " bytes at offset ", offset, " lie outside ", variable.name,
           ", which has ", variable.size);
  }
  if (((variable.offset + offset) & (size - 1)) != 0) {
    refuse(CUDA_ERROR_MISALIGNED_ADDRESS, "offset ", offset, " of ", variable.name, " is not aligned to ", size);
  }
  return thread.bytes_of[variable.owner] + variable.offset + offset;
}

template <class T, int kCount>
const Instruction* load(const Instruction& in, Thread& thread) {
  T values[kCount];
  std::memcpy(values, locate(in, thread, kCount, sizeof(values)), sizeof(values));
  for (int i = 0; i < kCount; ++i) {
    thread.set(in.slots[i], values[i]);
  }
  return &in + 1;
}

template <class T, int kCount>
const Instruction* store(const Instruction& in, Thread& thread) {
  T values[kCount];
  for (int i = 0; i < kCount; ++i) {
    values[i] = thread.get<T>(in.slots[i + 1]);
  }
  std::memcpy(locate(in, thread, 0, sizeof(values)), values, sizeof(values));
  return &in + 1;
}

// Threads take turns, so any instruction is atomic.
template <class Combine>
Handler atomic(Type type, Combine /*combine*/) {
  return with_integer(type, []<class T>(T) -> Handler {
    return [](const Instruction& in, Thread& thread) {
      std::byte* bytes = locate(in, thread, 1, sizeof(T));
      T old;
      std::memcpy(&old, bytes, sizeof(T));
      const T updated = Combine{}(old, thread.get<T>(in.slots[2]));
      std::memcpy(bytes, &updated, sizeof(T));
      thread.set(in.slots[0], old);
      return &in + 1;
    };
  });
}

// The immediate of these two is the number of bits in a part.
template <int kParts>
const Instruction* pack(const Instruction& in, Thread& thread) {
  uint64_t whole = 0;
  for (int i = 0; i < kParts; ++i) {
    whole |= thread.get<uint64_t>(in.slots[i + 1]) % (uint64_t{1} << in.immediate) << (i * in.immediate);
  }
  thread.set(in.slots[0], whole);
  return &in + 1;
}

template <int kParts>
const Instruction* unpack(const Instruction& in, Thread& thread) {
  const auto whole = thread.get<uint64_t>(in.slots[kParts]);
  for (int i = 0; i < kParts; ++i) {
    thread.set(in.slots[i], whole >> (i * in.immediate));
  }
  return &in + 1;
}

Handler decode_move(Statement& statement) {
  const int to = statement.operand_widths.at(0);
  const int parts = to * statement.operand_widths.at(1);
  statement.instruction.immediate = statement.type.bits / parts;
  switch (parts) {
    case 1: return pure<uint64_t>([](uint64_t a) { return a; });
    case 2: return to == 1 ? pack<2> : unpack<2>;
    case 4: return to == 1 ? pack<4> : unpack<4>;
    default: return nullptr;
  }
}

Handler decode_transfer(Statement& statement) {
  // These two concern caches, and there are none.
  statement.take("nc");
  statement.take("volatile");
  const bool loads = statement.opcode != "st";
  return with_integer(statement.type, [&]<class T>(T) -> Handler {
    if (statement.take("v4")) {
      return loads ? load<T, 4> : store<T, 4>;
    }
    if (statement.take("v2")) {
      return loads ? load<T, 2> : store<T, 2>;
    }
    return loads ? load<T, 1> : store<T, 1>;
  });
}

Handler decode_atomic(Statement& statement) {
  if (statement.take("min")) {
    return atomic(statement.type, [](auto a, auto b) { return std::min(a, b); });
  }
  if (statement.take("max")) {
    return atomic(statement.type, [](auto a, auto b) { return std::max(a, b); });
  }
  if (!statement.type.is_float() && statement.take("add")) {
    return atomic(statement.type, [](uint64_t a, uint64_t b) { return a + b; });
  }
  return nullptr;
}

}  // namespace

Handler decode_movement(Statement& statement) {
  const std::string_view opcode = statement.opcode;
  if (opcode == "mov") {
    return decode_move(statement);
  }
  if (opcode == "cvta") {
    statement.take("to");
    return decode_move(statement);
  }
  if (opcode == "selp") {
    return pure<uint64_t>([](uint64_t a, uint64_t b, uint64_t predicate) { return (predicate & 1) != 0 ? a : b; });
  }
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") {
    return decode_transfer(statement);
  }
  return opcode == "atom" ? decode_atomic(statement) : nullptr;
}

}  // namespace simulated_gpu::ptx
