// A decoded PTX module. Device code does not recurse, so each register and variable has one fixed place.
#pragma once

#include <array>
#include <cfenv>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "driver/memory.h"

namespace simulated_gpu::ptx {

struct Instruction;
struct Thread;

// Returns the instruction to run next, or null if the thread has ended or waits.
using Handler = const Instruction* (*)(const Instruction&, Thread&);

// An index into a thread's registers. Constants lie at negative ones, so that all operands are read alike.
using Slot = int32_t;
enum SpecialSlot : Slot { kThreadIndex, kBlockSize, kBlockIndex, kGridSize, kCarry, kDiscarded, kFirstFreeSlot };

enum class Space : uint8_t { kGeneric, kGlobal, kConstant, kShared, kLocal, kParameter };

// Who has a copy of a variable.
enum Owner : uint8_t { kModule, kLaunch, kBlock, kThread, kOwnerCount };

struct Instruction {
  Handler run = nullptr;
  int64_t immediate = 0;  // An address's offset, a jump's distance, or the outcomes that satisfy a comparison.
  std::array<Slot, 5> slots{};
  int line = 0;
  int rounding = FE_TONEAREST;
  bool flush = false;
  bool saturate = false;
  Space space = Space::kGeneric;
};

struct Variable {
  std::string name;
  Space space;
  Owner owner;
  size_t offset;
  size_t size;
};

// Variable i has the addresses from (i + 1) * kVariableWindow on, in every space. So each is checked against its own
// size, and an address needs no conversion between spaces.
inline constexpr uint64_t kVariableWindow = uint64_t{1} << 18;

struct Kernel {
  std::string name;
  size_t entry = 0;
  std::vector<size_t> parameters;  // Indices of variables.
  size_t argument_bytes = 0;
  uint32_t max_threads = UINT32_MAX;
};

struct Program {
  std::vector<Instruction> code;
  std::map<std::string, Kernel> kernels;
  std::vector<Variable> variables;
  std::vector<uint64_t> constants;  // Slot -1 is the first.
  Slot register_count = kFirstFreeSlot;
  std::array<size_t, kOwnerCount> owned_bytes{};
  std::vector<std::byte> module_bytes;
};

struct Launch {
  Program* program;
  const Kernel* kernel;
  uint32_t blocks;
  uint32_t threads;
  std::vector<std::byte> arguments;
};

// Refuses, by name, whatever it does not know.
Program parse(std::string_view text, int capability);

void run(Launch& launch, Memory& memory);

}  // namespace simulated_gpu::ptx
