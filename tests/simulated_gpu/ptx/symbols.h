#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ptx/statement.h"
#include "ptx/tokens.h"

namespace simulated_gpu::ptx {

// Reads declarations, gives registers, constants and variables their places, and finds them by name.
class Symbols {
 public:
  Symbols(Tokens& tokens, Program& program);

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

  // Each reads what follows the name of the space. A variable is known by its index in the program.
  void declare_registers();
  size_t declare_variable(Space space, Owner owner);

  // Reads a register, a number, or a variable, which stands for its address.
  Slot take_value();
  size_t take_variable();

 private:
  Slot constant(uint64_t bits);
  Type take_type();
  void take_initializer(const Variable& variable, size_t element_size);

  Tokens& tokens_;
  Program& program_;
  std::vector<std::unordered_map<std::string, Slot>> scopes_;
  std::unordered_map<uint64_t, Slot> constants_;
};

}  // namespace simulated_gpu::ptx
