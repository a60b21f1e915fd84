// A backward pass wants many values of the forward pass that are an addition or a multiplication away from each other,
// such as the five of a GELU. Keeping one and computing the others again saves both memory and time.
#include <algorithm>
#include <map>

#include "compile/access.h"
#include "compile/passes.h"

namespace graphmill::compile {
namespace {

// Smaller values stay in cache.
constexpr int64_t kLeastSize = 1 << 14;
// The most maps between a use and something that is kept.
constexpr int kLongestChain = 4;

bool is_cheap(const ir::Instruction& instruction) {
  using enum ir::Opcode;
  constexpr std::array kCheap = {kAdd, kSub, kMul, kNeg, kAbs, kMin, kMax, kEqual, kNotEqual, kLess, kLessEqual};
  const auto* map = instruction.as<ir::Map>();
  return map != nullptr && std::ranges::find(kCheap, map->opcode) != kCheap.end();
}

class Recomputer {
 public:
  explicit Recomputer(ir::Program& program) : program_(program), infos_(program.instructions.size()) {}

  void run() {
    find_uses();
    for (int id = size() - 1; id >= 0; --id) {
      decide(id);
    }
    if (std::ranges::any_of(infos_, &Info::is_recomputed)) {
      rebuild();
    }
  }

 private:
  struct Info {
    int era = 0;  // How many products come before it. Maps of different eras are rarely in one kernel.
    bool is_used_late = false;
    bool needs_buffer = false;
    bool is_recomputed = false;
    int chain = 0;
  };

  int size() const { return static_cast<int>(infos_.size()); }
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }

  void find_uses() {
    int era = 0;
    for (int id = 0; id < size(); ++id) {
      era += takes_epilogue(at(id)) ? 1 : 0;
      infos_[id].era = era;
      if (!is_computed(at(id))) {
        continue;
      }
      for (int operand : at(id).operands) {
        Info& source = infos_[source_of(program_, operand)];
        source.is_used_late = source.is_used_late || source.era < era;
        source.needs_buffer = source.needs_buffer || !is_fusable(at(id)) || !is_whole(program_, operand);
      }
    }
    for (const ir::ProgramOutput& output : program_.outputs) {
      if (output.value >= 0) {
        infos_[source_of(program_, output.value)].needs_buffer = true;
      }
    }
  }

  void decide(int id) {
    Info& info = infos_[id];
    if (!info.is_used_late || info.needs_buffer || info.chain == kLongestChain || !is_cheap(at(id)) ||
        at(id).size() < kLeastSize) {
      return;
    }
    std::vector<int> sources;  // Biases and the like cost nothing to keep.
    for (int operand : at(id).operands) {
      int source = source_of(program_, operand);
      if (at(source).size() >= at(id).size() && std::ranges::find(sources, source) == sources.end()) {
        sources.push_back(source);
      }
    }
    if (sources.size() != 1 || dtype_size(at(sources[0]).dtype) > dtype_size(at(id).dtype) ||
        at(sources[0]).size() > at(id).size()) {
      return;
    }
    info.is_recomputed = true;
    Info& source = infos_[sources[0]];
    source.is_used_late = true;
    source.chain = std::max(source.chain, info.chain + 1);
  }

  int append(int id, int era) {
    ir::Instruction instruction = at(id);
    for (int& operand : instruction.operands) {
      operand = value_in(operand, era);
    }
    rebuilt_.push_back(std::move(instruction));
    return static_cast<int>(rebuilt_.size()) - 1;
  }

  int value_in(int id, int era) {
    const Info& source = infos_[source_of(program_, id)];
    if (!source.is_recomputed || source.era == era) {
      return new_ids_[id];
    }
    auto twin = twins_.find({id, era});
    return twin != twins_.end() ? twin->second : twins_[{id, era}] = append(id, era);
  }

  void rebuild() {
    for (int id = 0; id < size(); ++id) {
      // A view stays with its source, and is made again wherever that is.
      new_ids_.push_back(append(id, infos_[source_of(program_, id)].era));
    }
    for (ir::ProgramOutput& output : program_.outputs) {
      output.value = output.value < 0 ? output.value : new_ids_[output.value];
    }
    program_.instructions = std::move(rebuilt_);
    remove_dead_code(program_);
  }

  ir::Program& program_;
  std::vector<Info> infos_;
  std::vector<ir::Instruction> rebuilt_;
  std::vector<int> new_ids_;
  std::map<std::pair<int, int>, int> twins_;  // By instruction and era.
};

}  // namespace

void recompute_cheap_maps(ir::Program& program) { Recomputer(program).run(); }

}  // namespace graphmill::compile
