// Reads the part of PTX that NVRTC writes for plain kernels.
#include "driver/context.h"
#include "ptx/symbols.h"

namespace simulated_gpu::ptx {
namespace {

constexpr size_t kMaxArgumentBytes = 32764;

// The variables through which a function gets its arguments and gives its results.
struct Signature {
  std::vector<size_t> results;
  std::vector<size_t> parameters;
};

// What a jump or a call needs once its target is known.
struct Reference {
  size_t position;
  std::string_view target;
  Signature operands;  // Of a call. Their copies lie just before and after it.
};

Statement split_mnemonic(std::string_view word) {
  Statement statement{.opcode = word.substr(0, word.find('.'))};
  for (word.remove_prefix(statement.opcode.size()); !word.empty();) {
    const std::string_view part = word.substr(1, word.find('.', 1) - 1);
    word.remove_prefix(part.size() + 1);
    if (const auto type = type_named(part)) {
      (statement.type.bits == 0 ? statement.type : statement.source_type) = *type;
    } else if (const auto space = space_named(part)) {
      statement.instruction.space = *space;
    } else {
      statement.modifiers.push_back(part);
    }
  }
  return statement;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text), symbols_(tokens_, program_) {}

  Program parse_module(int capability) {
    parse_header(capability);
    while (!tokens_.peek().empty()) {
      const std::string_view word = tokens_.take();
      if (word == ".entry") {
        parse_kernel();
      } else if (word == ".func") {
        parse_function();
      } else if (word != ".visible" && word != ".weak") {
        parse_declaration(word);
      }
    }
    link();
    return std::move(program_);
  }

 private:
  void parse_header(int capability) {
    tokens_.expect(".version");
    const std::string version(tokens_.take());
    require(version.size() == 3 && version <= "9.0", CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "PTX ", version,
            " is newer than this driver");
    tokens_.expect(".target");
    const std::string_view target = tokens_.take();
    int needed = 0;
    if (!target.starts_with("sm_") || std::from_chars(target.begin() + 3, target.end(), needed).ptr != target.end() ||
        needed > capability) {
      tokens_.fail("this device cannot run", target);
    }
    tokens_.expect(".address_size");
    tokens_.expect("64");
  }

  void parse_declaration(std::string_view word) {
    if (word == ".pragma") {
      tokens_.skip_past(";");
      return;
    }
    const std::optional<Space> space = space_named(word.substr(1));
    if (word == ".reg") {
      symbols_.declare_registers();
    } else if (space == Space::kGlobal || space == Space::kConstant) {
      symbols_.declare_variable(*space, kModule);
    } else if (space) {
      symbols_.declare_variable(*space, space == Space::kShared ? kBlock : kThread);
    } else {
      tokens_.fail("unknown directive", word);
    }
    tokens_.expect(";");
  }

  // Reads a list in parentheses, if there is one.
  std::vector<size_t> parse_list(absl::FunctionRef<size_t()> parse_item) {
    std::vector<size_t> items;
    if (tokens_.accept("(") && !tokens_.accept(")")) {
      do {
        items.push_back(parse_item());
      } while (tokens_.accept(","));
      tokens_.expect(")");
    }
    return items;
  }

  std::vector<size_t> parse_parameters(Owner owner) {
    return parse_list([&] {
      tokens_.expect(".param");
      return symbols_.declare_variable(Space::kParameter, owner);
    });
  }

  void parse_kernel() {
    symbols_.open_scope();
    Kernel kernel{.name = std::string(tokens_.take()), .entry = program_.code.size()};
    program_.owned_bytes[kLaunch] = 0;
    kernel.parameters = parse_parameters(kLaunch);
    kernel.argument_bytes = program_.owned_bytes[kLaunch];
    if (tokens_.accept(".maxntid")) {
      kernel.max_threads = tokens_.take_number();
      while (tokens_.accept(",")) {
        kernel.max_threads *= tokens_.take_number();
      }
    }
    if (tokens_.accept(".minnctapersm")) {
      tokens_.take_number();
    }
    const size_t shared_before = program_.owned_bytes[kBlock];
    parse_body();
    symbols_.close_scope();
    if (kernel.argument_bytes > kMaxArgumentBytes || program_.owned_bytes[kBlock] - shared_before > kMaxSharedBytes) {
      tokens_.fail("too many bytes of parameters or of shared memory in", kernel.name);
    }
    program_.kernels[kernel.name] = kernel;
  }

  void parse_function() {
    symbols_.open_scope();
    Signature signature{.results = parse_parameters(kThread)};
    const std::string_view name = tokens_.take();
    signature.parameters = parse_parameters(kThread);
    if (!tokens_.accept(";")) {
      signatures_[name] = signature;
      labels_[name] = program_.code.size();
      parse_body();
    }
    symbols_.close_scope();
  }

  void parse_body() {
    tokens_.expect("{");
    parse_block();
    emit({.run = leave});
  }

  void parse_block() {
    symbols_.open_scope();
    while (!tokens_.accept("}")) {
      const std::string_view word = tokens_.take();
      if (word == "{") {
        parse_block();
      } else if (word == "@") {
        parse_guarded();
      } else if (word.starts_with('.')) {
        parse_declaration(word);
      } else if (!tokens_.accept(":")) {
        parse_instruction(word);
      } else if (!labels_.emplace(word, program_.code.size()).second) {
        tokens_.fail("a second label", word);
      }
    }
    symbols_.close_scope();
  }

  // A guard becomes a jump over what it guards.
  void parse_guarded() {
    const Handler skip = tokens_.accept("!") ? skip_if : skip_unless;
    const size_t guard = emit({.run = skip, .slots = {symbols_.take_value()}});
    parse_instruction(tokens_.take());
    program_.code[guard].immediate = program_.code.size() - guard;
  }

  void parse_instruction(std::string_view word) {
    if (word == "bra" || word == "bra.uni") {
      references_.push_back({.position = emit({.run = jump}), .target = tokens_.take()});
    } else if (word == "call" || word == "call.uni") {
      parse_call();
    } else {
      Statement statement = split_mnemonic(word);
      parse_operands(statement, word);
      emit(decode(statement, word));
    }
    tokens_.expect(";");
  }

  void parse_call() {
    const auto variable = [&] { return symbols_.take_variable(); };
    Signature operands{.results = parse_list(variable)};
    tokens_.accept(",");
    const std::string_view name = tokens_.take();
    tokens_.accept(",");
    operands.parameters = parse_list(variable);
    const Instruction copy{.run = copy_parameter};
    program_.code.insert(program_.code.end(), operands.parameters.size(), copy);
    references_.push_back({emit({.run = call}), name, operands});
    program_.code.insert(program_.code.end(), operands.results.size(), copy);
  }

  // Lays all operands out in a row, with those in braces.
  void parse_operands(Statement& statement, std::string_view word) {
    Instruction& instruction = statement.instruction;
    size_t count = 0;
    while (tokens_.peek() != ";") {
      const bool is_list = tokens_.accept("{");
      const bool is_address = tokens_.accept("[");
      const size_t first = count;
      do {
        if (count == instruction.slots.size() || tokens_.peek() == "|") {
          tokens_.fail("unknown instruction", word);
        }
        instruction.slots[count++] = symbols_.take_value();
      } while (is_list && tokens_.accept(","));
      if (is_address && tokens_.accept("+")) {
        instruction.immediate = tokens_.take_number();
      }
      if (is_list || is_address) {
        tokens_.expect(is_list ? "}" : "]");
      }
      statement.operand_widths.push_back(count - first);
      tokens_.accept(",");
    }
  }

  Instruction decode(const Statement& statement, std::string_view word) {
    for (const auto decoder :
         {decode_movement, decode_comparison, decode_conversion, decode_integer, decode_floating, decode_control}) {
      Statement attempt = statement;
      attempt.instruction.run = decoder(attempt);
      if (attempt.instruction.run != nullptr && attempt.modifiers.empty()) {
        return attempt.instruction;
      }
    }
    tokens_.fail("unknown instruction", word);
  }

  size_t emit(Instruction instruction) {
    instruction.line = tokens_.line();
    program_.code.push_back(instruction);
    return program_.code.size() - 1;
  }

  void link() {
    for (const auto& [position, target, operands] : references_) {
      const Signature& callee = signatures_[target];
      if (!labels_.contains(target) || callee.parameters.size() != operands.parameters.size() ||
          callee.results.size() != operands.results.size()) {
        tokens_.fail("no such label or function:", target);
      }
      program_.code[position].immediate = labels_[target] - position;
      for (size_t i = 0; i < callee.parameters.size(); ++i) {
        set_copy(position - 1 - i, callee.parameters[i], operands.parameters[i]);
      }
      for (size_t i = 0; i < callee.results.size(); ++i) {
        set_copy(position + 1 + i, operands.results[i], callee.results[i]);
      }
    }
  }

  void set_copy(size_t position, Slot to, Slot from) { program_.code[position].slots = {to, from}; }

  Program program_;
  Tokens tokens_;
  Symbols symbols_;
  std::map<std::string_view, size_t> labels_;  // And functions. NVRTC's are unique in a module.
  std::map<std::string_view, Signature> signatures_;
  std::vector<Reference> references_;
};

}  // namespace

Program parse(std::string_view text, int capability) { return Parser(text).parse_module(capability); }

}  // namespace simulated_gpu::ptx
