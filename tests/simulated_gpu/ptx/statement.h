// An instruction as written, and the decoders that choose its handler.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/program.h"

namespace simulated_gpu::ptx {

struct Type {
  char kind = 0;  // b, u, s, f, or p for a predicate.
  int bits = 0;

  bool is_float() const { return kind == 'f'; }
};

inline std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") {
    return Type{'p', 16};
  }
  for (const auto& [digits, bits] : {std::pair{"8", 8}, {"16", 16}, {"32", 32}, {"64", 64}}) {
    if (name.find_first_of("busf") == 0 && name.substr(1) == digits) {
      return Type{name[0], bits};
    }
  }
  return std::nullopt;
}

inline std::optional<Space> space_named(std::string_view name) {
  for (const auto& [known, space] : {std::pair{"global", Space::kGlobal},
                                     {"const", Space::kConstant},
                                     {"shared", Space::kShared},
                                     {"local", Space::kLocal},
                                     {"param", Space::kParameter}}) {
    if (name == known) {
      return space;
    }
  }
  return std::nullopt;
}

// A decoder takes the modifiers that it honours. If any is left, the instruction is unknown.
struct Statement {
  bool take(std::string_view modifier) { return std::erase(modifiers, modifier) > 0; }

  // Takes .rn, .rz, .rm or .rp, or with `suffix` i their kin that round to an integer.
  bool take_rounding(const std::string& suffix = "") {
    for (const auto& [name, mode] :
         {std::pair{"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}}) {
      if (take(name + suffix)) {
        instruction.rounding = mode;
        return true;
      }
    }
    return false;
  }

  std::string_view opcode;
  std::vector<std::string_view> modifiers;  // Without the types and the space.
  Type type;
  Type source_type;                 // Of a conversion.
  std::vector<int> operand_widths;  // More than 1 for a list in braces.
  Instruction instruction;          // The decoder completes it.
};

// Calls `choose` with a value of the C++ integer that has the type's size and sign.
template <class Choose>
Handler with_integer(Type type, Choose choose) {
  const bool is_signed = type.kind == 's';
  switch (type.bits) {
    case 8: return is_signed ? choose(int8_t{}) : choose(uint8_t{});
    case 16: return is_signed ? choose(int16_t{}) : choose(uint16_t{});
    case 32: return is_signed ? choose(int32_t{}) : choose(uint32_t{});
    case 64: return is_signed ? choose(int64_t{}) : choose(uint64_t{});
    default: return nullptr;
  }
}

template <class Choose>
Handler with_float(Type type, Choose choose) {
  switch (type.bits) {
    case 32: return choose(float{});
    case 64: return choose(double{});
    default: return nullptr;
  }
}

// Each returns null for a statement that is not of its family.
Handler decode_movement(Statement& statement);
Handler decode_comparison(Statement& statement);
Handler decode_conversion(Statement& statement);
Handler decode_integer(Statement& statement);
Handler decode_floating(Statement& statement);
Handler decode_control(Statement& statement);

// The parser emits these itself. A jump's distance is its immediate.
const Instruction* jump(const Instruction& in, Thread& thread);
const Instruction* skip_if(const Instruction& in, Thread& thread);
const Instruction* skip_unless(const Instruction& in, Thread& thread);
const Instruction* call(const Instruction& in, Thread& thread);
const Instruction* leave(const Instruction& in, Thread& thread);
// Its slots are the indices of two variables.
const Instruction* copy_parameter(const Instruction& in, Thread& thread);

}  // namespace simulated_gpu::ptx
