#include "compile/fused_builder.h"

#include <algorithm>
#include <utility>

#include "compile/access.h"

namespace graphmill::compile {
namespace {

class FusedBuilder {
 public:
  FusedBuilder(const ir::Program& program, const Group& group, const MemoryPlan& memory)
      : program_(program), memory_(memory) {
    std::copy_if(group.begin(), group.end(), std::back_inserter(members_), [&](int id) { return is_fusable(at(id)); });
  }

  FusedCall build() {
    call_.program.size = at(at(members_[0]).operands[0]).size();
    for (int member : members_) {
      for (int operand : at(member).operands) {
        if (position_of(operand) == members_.size()) {
          load_of(operand);
        }
      }
    }
    for (int member : members_) {
      numbers_.push_back(add_step(at(member)));
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      if (at(members_[i]).as<ir::Map>() != nullptr && memory_.homes[members_[i]].kind != Home::Kind::kRegister) {
        call_.program.stores.push_back({numbers_[i], overwritten_load(members_[i])});
        call_.arguments.push_back(members_[i]);
      }
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      if (const auto* reduce = at(members_[i]).as<ir::Reduce>()) {
        call_.program.reductions.push_back({numbers_[i], reduce->combiner, reduce->split});
        call_.arguments.push_back(members_[i]);
      }
    }
    return std::move(call_);
  }

 private:
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }

  size_t position_of(int operand) const {
    return std::find(members_.begin(), members_.end(), source_of(program_, operand)) - members_.begin();
  }

  int load_of(int operand) {
    std::vector<ir::FusedLoad>& loads = call_.program.loads;
    ir::Layout layout = layout_of(program_, operand).collapsed();
    int64_t offset = std::exchange(layout.offset, 0);
    for (size_t i = 0; i < loads.size(); ++i) {
      bool is_same_source = source_of(program_, call_.arguments[i]) == source_of(program_, operand);
      if (is_same_source && offsets_[i] == offset && loads[i].layout == layout) {
        return static_cast<int>(i);
      }
    }
    loads.push_back({at(operand).dtype, std::move(layout)});
    offsets_.push_back(offset);
    call_.arguments.push_back(operand);
    return static_cast<int>(loads.size()) - 1;
  }

  int number_of(int operand) {
    size_t position = position_of(operand);
    return position < members_.size() ? numbers_[position] : load_of(operand);
  }

  // Returns the number of the value that a member stores or reduces.
  int add_step(const ir::Instruction& member) {
    const auto* map = member.as<ir::Map>();
    if (map == nullptr || (map->opcode == ir::Opcode::kCast && member.dtype == at(member.operands[0]).dtype)) {
      return number_of(member.operands[0]);
    }
    ir::FusedStep step{map->opcode, member.dtype, {-1, -1, -1}, member.origin};
    for (size_t i = 0; i < member.operands.size(); ++i) {
      step.operands[i] = number_of(member.operands[i]);
    }
    call_.program.steps.push_back(step);
    return static_cast<int>(call_.program.loads.size() + call_.program.steps.size()) - 1;
  }

  int overwritten_load(int member) const {
    for (size_t i = 0; i < call_.program.loads.size(); ++i) {
      if (memory_.homes[call_.arguments[i]] == memory_.homes[member]) {
        return static_cast<int>(i);
      }
    }
    return -1;
  }

  const ir::Program& program_;
  const MemoryPlan& memory_;
  std::vector<int> members_;
  std::vector<int> numbers_;      // By position in members_.
  std::vector<int64_t> offsets_;  // By load.
  FusedCall call_;
};

}  // namespace

FusedCall build_fused(const ir::Program& program, const Group& group, const MemoryPlan& memory) {
  return FusedBuilder(program, group, memory).build();
}

}  // namespace graphmill::compile
