#include "ptx/symbols.h"

#include <cstring>

namespace simulated_gpu::ptx {

Symbols::Symbols(Tokens& tokens, Program& program) : tokens_(tokens), program_(program) {
  scopes_.push_back({{"%tid.x", kThreadIndex},
                     {"%ntid.x", kBlockSize},
                     {"%ctaid.x", kBlockIndex},
                     {"%nctaid.x", kGridSize},
                     {"_", kDiscarded}});
}

Type Symbols::take_type() {
  const std::string_view word = tokens_.take();
  const std::optional<Type> type = type_named(word.substr(1));
  if (!type) {
    tokens_.fail("unknown type", word);
  }
  return *type;
}

void Symbols::declare_registers() {
  take_type();
  do {
    const std::string name(tokens_.take());
    if (tokens_.accept("<")) {
      for (uint64_t i = 0, count = tokens_.take_number(); i < count; ++i) {
        scopes_.back()[absl::StrCat(name, i)] = program_.register_count++;
      }
      tokens_.expect(">");
    } else {
      scopes_.back()[name] = program_.register_count++;
    }
  } while (tokens_.accept(","));
}

size_t Symbols::declare_variable(Space space, Owner owner) {
  const size_t stated_alignment = tokens_.accept(".align") ? tokens_.take_number() : 1;
  const size_t element_size = take_type().bits / 8;
  Variable variable{.name = std::string(tokens_.take()), .space = space, .owner = owner, .size = element_size};
  while (tokens_.accept("[")) {
    variable.size *= tokens_.take_number();
    tokens_.expect("]");
  }
  if (variable.size > kVariableWindow / 2) {
    tokens_.fail("too large a variable:", variable.name);
  }

  const size_t alignment = std::max(stated_alignment, element_size);
  size_t& used = program_.owned_bytes[owner];
  variable.offset = (used + alignment - 1) / alignment * alignment;
  used = variable.offset + variable.size;
  if (owner == kModule) {
    program_.module_bytes.resize(used);
    if (tokens_.accept("=")) {
      take_initializer(variable, element_size);
    }
  }
  program_.variables.push_back(variable);
  scopes_.back()[variable.name] = constant(program_.variables.size() * kVariableWindow);
  return program_.variables.size() - 1;
}

void Symbols::take_initializer(const Variable& variable, size_t element_size) {
  const bool is_list = tokens_.accept("{");
  size_t offset = 0;
  do {
    const uint64_t bits = tokens_.take_number();
    if (offset == variable.size) {
      tokens_.fail("too many values for", variable.name);
    }
    std::memcpy(&program_.module_bytes[variable.offset + offset], &bits, element_size);
    offset += element_size;
  } while (is_list && tokens_.accept(","));
  if (is_list) {
    tokens_.expect("}");
  }
}

Slot Symbols::constant(uint64_t bits) {
  const auto [entry, is_new] = constants_.try_emplace(bits, -1 - static_cast<Slot>(program_.constants.size()));
  if (is_new) {
    program_.constants.push_back(bits);
  }
  return entry->second;
}

Slot Symbols::take_value() {
  if (tokens_.at_number()) {
    return constant(tokens_.take_number());
  }
  const std::string name(tokens_.take());
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) {
      return found->second;
    }
  }
  tokens_.fail("unknown name", name);
}

size_t Symbols::take_variable() {
  const Slot slot = take_value();
  const size_t index = slot < 0 ? program_.constants[-1 - slot] / kVariableWindow - 1 : SIZE_MAX;
  if (index >= program_.variables.size()) {
    tokens_.fail("a call's operand is not a parameter");
  }
  return index;
}

}  // namespace simulated_gpu::ptx
