#include "compile/memory.h"

#include <algorithm>
#include <limits>

#include "compile/access.h"
#include "compile/arena_allocator.h"

namespace graphmill::compile {
namespace {

constexpr int kNever = -1;
constexpr int kEnd = std::numeric_limits<int>::max();

class MemoryPlanner {
 public:
  MemoryPlanner(const ir::Program& program, const std::vector<Group>& groups, const RowRuns& runs)
      : program_(program),
        groups_(groups),
        runs_(runs),
        births_(program.instructions.size(), kNever),
        deaths_(program.instructions.size(), kNever),
        owns_memory_(program.instructions.size()),
        input_ids_(program.input_count) {
    plan_.homes.resize(program.instructions.size());
  }

  MemoryPlan plan() {
    find_lifetimes();
    for (size_t i = 0; i < program_.outputs.size(); ++i) {
      place_output(i);
    }
    for (int time = 0; time < static_cast<int>(groups_.size()); ++time) {
      place_values_between_parts(time);
      place_results(time);
      free_the_dead(time);
    }
    for (size_t id = 0; id < plan_.homes.size(); ++id) {
      plan_.homes[id] = plan_.homes[source_of(program_, static_cast<int>(id))];
    }
    plan_.arena_bytes = arena_.size();
    return std::move(plan_);
  }

 private:
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }
  size_t bytes_of(int id) const { return byte_count(at(id).dtype, at(id).dims); }

  void find_lifetimes() {
    for (int id = 0; id < static_cast<int>(births_.size()); ++id) {
      if (const auto* input = at(id).as<ir::Input>()) {
        plan_.homes[id] = {Home::Kind::kInput, static_cast<size_t>(input->index)};
        input_ids_[input->index] = id;
      } else if (at(id).as<ir::Constant>() != nullptr) {
        plan_.homes[id] = {Home::Kind::kConstant, static_cast<size_t>(id)};
      }
    }
    for (int time = 0; time < static_cast<int>(groups_.size()); ++time) {
      for (int member : groups_[time]) {
        births_[member] = deaths_[member] = time;
        for (int operand : at(member).operands) {
          deaths_[source_of(program_, operand)] = time;
        }
      }
    }
    for (const ir::ProgramOutput& output : program_.outputs) {
      if (output.value >= 0) {
        deaths_[source_of(program_, output.value)] = kEnd;
      }
    }
  }

  // Whether `writer` may put its result over `source`, because nothing needs those elements afterwards.
  bool can_overwrite(int writer, int source) const {
    int time = births_[writer];
    if (deaths_[source] != time) {
      return deaths_[source] < time;
    }
    if (runs_.part_of.contains(writer)) {
      return false;  // A later part, or a later block, may still read them.
    }
    const ir::Instruction& instruction = at(writer);
    if (instruction.as<ir::MatMul>() != nullptr) {
      return instruction.operands.size() > 2 && instruction.operands[2] == source;
    }
    if (const auto* part = instruction.as<ir::Part>()) {
      return part->replaces >= 0 && source_of(program_, at(instruction.operands[0]).operands[part->replaces]) == source;
    }
    if (updates_base(instruction)) {
      auto reads_source = [&](int operand) { return source_of(program_, operand) == source; };
      return reads_source(instruction.operands[0]) && is_whole(program_, instruction.operands[0]) &&
             std::none_of(instruction.operands.begin() + 1, instruction.operands.end(), reads_source);
    }
    if (instruction.as<ir::Map>() == nullptr || dtype_size(instruction.dtype) != dtype_size(at(source).dtype)) {
      return false;
    }
    return std::all_of(groups_[time].begin(), groups_[time].end(), [&](int member) {
      return std::all_of(at(member).operands.begin(), at(member).operands.end(), [&](int operand) {
        return source_of(program_, operand) != source || (is_fusable(at(member)) && is_whole(program_, operand));
      });
    });
  }

  // A value, and before it the bases that it can be built on in place.
  std::vector<int> chain_ending_in(int id) const {
    std::vector<int> chain = {id};
    while (updates_base(at(chain.back()))) {
      int base = source_of(program_, at(chain.back()).operands[0]);
      if (!is_computed(at(base)) || !can_overwrite(chain.back(), base)) {
        break;
      }
      chain.push_back(base);
    }
    return chain;
  }

  void place_output(size_t number) {
    const ir::ProgramOutput& output = program_.outputs[number];
    if (output.value < 0) {
      return;
    }
    int id = source_of(program_, output.value);
    if (plan_.homes[id].kind != Home::Kind::kRegister || is_copied_back(id)) {
      return;
    }
    std::vector<int> chain = chain_ending_in(id);
    Home home{Home::Kind::kOutput, number};
    if (output.overwrites >= 0) {
      if (!can_overwrite(chain.back(), input_ids_[output.overwrites])) {
        copied_back_.push_back(id);
        return;
      }
      home = {Home::Kind::kInput, static_cast<size_t>(output.overwrites)};
    }
    for (int link : chain) {
      plan_.homes[link] = home;
    }
  }

  bool is_copied_back(int id) const {
    return std::find(copied_back_.begin(), copied_back_.end(), id) != copied_back_.end();
  }

  // A dying value of the arena whose memory `writer` can take over.
  int donor_for(int writer) const {
    for (int member : groups_[births_[writer]]) {
      for (int operand : at(member).operands) {
        int source = source_of(program_, operand);
        if (owns_memory_[source] && bytes_of(source) == bytes_of(writer) && can_overwrite(writer, source)) {
          return source;
        }
      }
    }
    return kNever;
  }

  // A map that only later parts of its run read needs room for one block. Any other view of it takes a whole buffer.
  void place_values_between_parts(int time) {
    if (!runs_.part_of.contains(groups_[time][0])) {
      return;
    }
    for (int member : groups_[time]) {
      for (int operand : at(member).operands) {
        int source = source_of(program_, operand);
        if (births_[source] != time || deaths_[source] != time ||
            runs_.part_of.at(source) == runs_.part_of.at(member)) {
          continue;
        }
        Home& home = plan_.homes[source];
        if (home.kind == Home::Kind::kRegister && is_whole(program_, operand)) {
          home = {Home::Kind::kBlock, static_cast<size_t>(source)};
        } else if (home.kind != Home::Kind::kArena && !is_whole(program_, operand)) {
          home = {Home::Kind::kArena, arena_.allocate(bytes_of(source))};
          owns_memory_[source] = true;
        }
      }
    }
  }

  void place_results(int time) {
    for (int member : groups_[time]) {
      bool is_register = at(member).as<ir::Map>() != nullptr && deaths_[member] == time;
      if (plan_.homes[member].kind != Home::Kind::kRegister || is_register) {
        continue;
      }
      if (int donor = donor_for(member); donor != kNever) {
        plan_.homes[member] = plan_.homes[donor];
        owns_memory_[donor] = false;
      } else {
        size_t bytes = bytes_of(member);
        plan_.homes[member] = {Home::Kind::kArena, bytes == 0 ? 0 : arena_.allocate(bytes)};
      }
      owns_memory_[member] = bytes_of(member) > 0;
    }
  }

  void free_the_dead(int time) {
    auto free_if_dead = [&](int id) {
      if (owns_memory_[id] && deaths_[id] == time) {
        arena_.free(plan_.homes[id].position, bytes_of(id));
        owns_memory_[id] = false;
      }
    };
    for (int member : groups_[time]) {
      free_if_dead(member);
      for (int operand : at(member).operands) {
        free_if_dead(source_of(program_, operand));
      }
    }
  }

  const ir::Program& program_;
  const std::vector<Group>& groups_;
  const RowRuns& runs_;
  MemoryPlan plan_;
  ArenaAllocator arena_;
  std::vector<int> births_;  // By instruction: the group that computes it,
  std::vector<int> deaths_;  // and the last that reads it.
  std::vector<bool> owns_memory_;
  std::vector<int> input_ids_;
  std::vector<int> copied_back_;
};

}  // namespace

MemoryPlan plan_memory(const ir::Program& program, const std::vector<Group>& groups, const RowRuns& runs) {
  return MemoryPlanner(program, groups, runs).plan();
}

}  // namespace graphmill::compile
