#include <unordered_map>
#include <unordered_set>

#include "compile/access.h"
#include "compile/passes.h"

namespace graphmill::compile {
namespace {

class Legalizer {
 public:
  Legalizer(ir::Program& program, size_t window_alignment) : program_(program), window_alignment_(window_alignment) {}

  void run() {
    std::vector<ir::Instruction> original = std::move(program_.instructions);
    program_.instructions.clear();
    program_.instructions.reserve(original.size());
    for (const ir::ProgramOutput& output : program_.outputs) {
      overwritten_.insert(output.overwrites);
    }
    std::vector<int> new_ids;
    for (ir::Instruction& instruction : original) {
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        instruction.operands[i] = legal_operand(instruction, i, new_ids[instruction.operands[i]]);
      }
      new_ids.push_back(add(std::move(instruction)));
    }
    for (ir::ProgramOutput& output : program_.outputs) {
      if (output.value >= 0) {
        output.value = legal_output(new_ids[output.value], output);
      }
    }
  }

 private:
  int add(ir::Instruction instruction) {
    program_.instructions.push_back(std::move(instruction));
    return static_cast<int>(program_.instructions.size()) - 1;
  }

  bool is_view(int value) const { return program_.instructions[value].as<ir::View>() != nullptr; }

  int new_copy(int value) {
    int operand = flat(value);
    const ir::Instruction& source = program_.instructions[value];
    return add({ir::Map{ir::Opcode::kCast}, {operand}, source.dtype, source.dims, source.origin});
  }

  int copy_of(int value) {
    auto entry = copies_.find(value);
    return entry != copies_.end() ? entry->second : copies_[value] = new_copy(value);
  }

  // The same elements as a view of something that has a buffer.
  int strided(int value) {
    int source = source_of(program_, value);
    if (!is_view(source)) {
      return value;
    }
    ir::Instruction view = program_.instructions[value];
    view.operands = {copy_of(source)};
    return add(std::move(view));
  }

  // The same elements in the same order, in any shape, so that a reshape of a strided view costs no copy.
  int flat(int value) {
    while (is_view(source_of(program_, value)) && is_whole(program_, value)) {
      value = source_of(program_, value);
    }
    return strided(value);
  }

  int dense(int value) { return is_contiguous(program_, value) ? strided(value) : copy_of(value); }

  bool is_aligned(int value) const {
    const ir::Instruction& instruction = program_.instructions[value];
    const auto* view = instruction.as<ir::View>();
    return view == nullptr || view->layout.offset * dtype_size(instruction.dtype) % window_alignment_ == 0;
  }

  int legal_operand(const ir::Instruction& user, size_t position, int value) {
    if (user.as<ir::View>() != nullptr) {
      return value;  // Settled for each user of the view.
    }
    if (is_fusable(user)) {
      return flat(value);
    }
    if ((user.as<ir::Convolution>() != nullptr || user.as<ir::WindowReduce>() != nullptr) && !is_aligned(value)) {
      return copy_of(value);
    }
    bool takes_strides =
        user.as<ir::MatMul>() != nullptr || user.as<ir::Assemble>() != nullptr || (updates_base(user) && position == 0);
    return takes_strides ? strided(value) : dense(value);
  }

  int legal_output(int value, const ir::ProgramOutput& output) {
    value = is_whole(program_, value) ? strided(value) : copy_of(value);
    int source = source_of(program_, value);
    const auto* input = program_.instructions[source].as<ir::Input>();
    if (program_.instructions[source].size() == 0 || (input != nullptr && input->index == output.overwrites)) {
      return value;
    }
    if (output.overwrites >= 0 || output.owns_elements) {
      bool can_move_in = is_computed(program_.instructions[source]) && claimed_.insert(source).second;
      return can_move_in ? value : new_copy(value);
    }
    return input != nullptr && overwritten_.contains(input->index) ? copy_of(value) : value;
  }

  ir::Program& program_;
  size_t window_alignment_;
  std::unordered_map<int, int> copies_;
  std::unordered_set<int> claimed_;      // Values whose home some output has chosen.
  std::unordered_set<int> overwritten_;  // Inputs.
};

}  // namespace

void legalize(ir::Program& program, size_t window_alignment) {
  Legalizer(program, window_alignment).run();
  remove_dead_code(program);
}

}  // namespace graphmill::compile
