#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "compile/access.h"
#include "compile/evaluate.h"
#include "compile/passes.h"
#include "compile/rewrites.h"

namespace graphmill::compile {
namespace {

// A folded constant stays in memory for as long as its specialisation does.
constexpr int64_t kLargestFoldedSize = 1 << 14;
// Larger constants are merged only if they are one tensor.
constexpr size_t kLargestComparedBytes = 256;

void fold_constants(ir::Program& program) {
  size_t count = program.instructions.size();
  std::vector<bool> is_known(count);
  std::vector<bool> is_wanted(count);
  for (size_t id = 0; id < count; ++id) {
    const ir::Instruction& instruction = program.instructions[id];
    auto known = [&is_known](int operand) { return is_known[operand]; };
    is_known[id] = instruction.as<ir::Input>() == nullptr && !instruction.has_effect() &&
                   (!is_computed(instruction) || instruction.size() <= kLargestFoldedSize) &&
                   std::all_of(instruction.operands.begin(), instruction.operands.end(), known);
  }
  for (const ir::ProgramOutput& output : program.outputs) {
    if (output.value >= 0) {
      is_wanted[output.value] = true;
    }
  }
  // Only the known values that unknown ones use are kept, and a view stays a view.
  std::vector<int> frontier;
  for (auto id = static_cast<int>(count) - 1; id >= 0; --id) {
    const ir::Instruction& instruction = program.instructions[id];
    if (is_known[id] && is_computed(instruction)) {
      if (is_wanted[id]) {
        frontier.push_back(id);
      }
    } else if (!is_known[id] || is_wanted[id]) {
      for (int operand : instruction.operands) {
        is_wanted[operand] = true;
      }
    }
  }
  if (!frontier.empty()) {
    evaluate(program, frontier);
    remove_dead_code(program);
  }
}

size_t hash_of(const ir::Instruction& instruction) {
  size_t hash = instruction.primitive.index();
  auto mix = [&hash](size_t part) { hash = (hash ^ part) * 0x100000001b3U + (hash >> 29); };
  std::for_each(instruction.operands.begin(), instruction.operands.end(), mix);
  std::for_each(instruction.dims.begin(), instruction.dims.end(), mix);
  if (const auto* constant = instruction.as<ir::Constant>()) {
    std::string_view bytes(static_cast<const char*>(constant->tensor.data()), constant->tensor.byte_size());
    mix(bytes.size() <= kLargestComparedBytes ? std::hash<std::string_view>()(bytes)
                                              : std::hash<const void*>()(bytes.data()));
  } else if (const auto* map = instruction.as<ir::Map>()) {
    mix(static_cast<size_t>(map->opcode));
  } else if (const auto* view = instruction.as<ir::View>()) {
    mix(view->layout.offset);
  } else if (const auto* input = instruction.as<ir::Input>()) {
    mix(input->index);
  }
  return hash;
}

// Finds instructions that compute the same thing.
class Twins {
 public:
  explicit Twins(const std::vector<ir::Instruction>& instructions, size_t expected_count)
      : instructions_(instructions), ids_(expected_count, Hash{&instructions}, Equal{&instructions}) {}

  int first_like(int id) { return instructions_[id].has_effect() ? id : *ids_.insert(id).first; }

 private:
  struct Hash {
    size_t operator()(int id) const { return hash_of((*all)[id]); }
    const std::vector<ir::Instruction>* all;
  };
  struct Equal {
    bool operator()(int left, int right) const {
      const ir::Instruction& a = (*all)[left];
      const ir::Instruction& b = (*all)[right];
      return a.dtype == b.dtype && a.operands == b.operands && a.dims == b.dims && a.primitive == b.primitive;
    }
    const std::vector<ir::Instruction>* all;
  };

  const std::vector<ir::Instruction>& instructions_;
  std::unordered_set<int, Hash, Equal> ids_;
};

void rewrite_and_merge(ir::Program& program) {
  std::vector<ir::Instruction> original = std::move(program.instructions);
  program.instructions.clear();
  program.instructions.reserve(original.size());
  ir::Builder builder(program);
  Twins twins(program.instructions, original.size());
  std::vector<int> new_ids;
  std::vector<int> firsts;  // By new id: the first instruction like it.
  for (ir::Instruction& instruction : original) {
    for (int& operand : instruction.operands) {
      operand = new_ids[operand];
    }
    builder.origin = instruction.origin;
    ir::Value value = rewrite(builder, instruction);
    int id = value ? value.id : builder.add(std::move(instruction)).id;
    while (firsts.size() < program.instructions.size()) {
      for (int& operand : program.instructions[firsts.size()].operands) {
        operand = firsts[operand];
      }
      firsts.push_back(twins.first_like(static_cast<int>(firsts.size())));
    }
    new_ids.push_back(firsts[id]);
  }
  for (ir::ProgramOutput& output : program.outputs) {
    output.value = output.value < 0 ? output.value : new_ids[output.value];
  }
}

}  // namespace

void simplify(ir::Program& program) {
  fold_constants(program);
  rewrite_and_merge(program);
  remove_dead_code(program);
}

}  // namespace graphmill::compile
