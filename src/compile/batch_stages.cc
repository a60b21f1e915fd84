// Instructions get phases. The odd phases are the stages, and the even ones hold what must see all rows at once.
#include "compile/batch_stages.h"

#include <algorithm>
#include <limits>

#include "compile/access.h"

namespace graphmill::compile {
namespace {

constexpr int kNever = std::numeric_limits<int>::max();

// A loop's weights up to this size stay in each core's cache from one iteration to the next.
constexpr double kResidentBytes = 512 << 10;

bool is_stage(int phase) { return phase % 2 == 1; }

class StageFinder {
 public:
  StageFinder(const ir::Program& program, int64_t rows)
      : program_(program),
        rows_(rows),
        is_write_(writes_of(program)),
        // A loop's state is rows like any others. But nothing may change before all that can fail has passed.
        may_write_(program.repeats && std::ranges::none_of(program.instructions, can_fail)),
        starts_stage_(program.instructions.size()) {
    std::transform(program.instructions.begin(), program.instructions.end(), starts_stage_.begin(), takes_epilogue);
  }

  std::vector<BatchStage> find() {
    place_all_early();
    start_before_products();
    place_all_early();
    for (int id = size() - 1; id >= 0; --id) {
      if (is_computed(at(id))) {
        sink_to_users(id);
        note_uses(id);
      }
    }
    return collect();
  }

 private:
  struct Info {
    std::optional<RowSplit> split;
    int phase = 0;
    int last_use = 0;           // The latest phase of a user.
    int latest_stage = kNever;  // The last that is early enough for every user,
    bool is_used_there = false;
  };

  int size() const { return static_cast<int>(infos_.size()); }
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }
  int source(int id, size_t operand) const { return source_of(program_, at(id).operands[operand]); }
  bool has_rows(int id) const { return is_stage(infos_[id].phase) && !infos_[id].split->is_sum; }

  void place_all_early() {
    infos_.assign(program_.instructions.size(), {});
    for (const ir::ProgramOutput& output : program_.outputs) {
      if (output.value >= 0) {
        infos_[source_of(program_, output.value)].last_use = kNever;
      }
    }
    for (int id = 0; id < size(); ++id) {
      if (is_computed(at(id))) {
        infos_[id].split = split_of(id);
        place_early(id);
      }
    }
  }

  void start_before_products() {
    for (int id = size() - 1; id >= 0; --id) {
      for (size_t operand = 0; starts_stage_[id] && infos_[id].split && operand < at(id).operands.size(); ++operand) {
        starts_stage_[source(id, operand)] = starts_stage_[source(id, operand)] || takes_own_rows(id, operand);
      }
    }
  }

  std::optional<RowSplit> split_of(int id) const {
    if (is_write_[id] && !(may_write_ && at(id).as<ir::Map>() != nullptr)) {
      return std::nullopt;
    }
    bool is_product = takes_epilogue(at(id));
    bool prefers_sum = is_product && (has_rows(source(id, 1)) || is_like_weight_gradient(program_, id));
    std::optional<RowSplit> split = split_by_rows(program_, id, rows_, prefers_sum);
    if (split && is_product) {
      Traffic traffic = traffic_of(program_, id, *split);
      // Its weights are most of its traffic, so it had better meet all the rows at once.
      return traffic.shared > traffic.of_rows ? std::nullopt : split;
    }
    return split;
  }

  // Whether an operand could be computed along with the rows that use it.
  bool takes_own_rows(int id, size_t operand) const {
    const Info& producer = infos_[source(id, operand)];
    return producer.split && !producer.split->is_sum &&
           infos_[id].split->operands[operand].stays_in_row(at(source(id, operand)).size());
  }

  // Products and what makes their rows start stages, and whatever uses those rows follows them.
  void place_early(int id) {
    Info& info = infos_[id];
    auto brings_rows = [this](int operand) { return has_rows(source_of(program_, operand)); };
    bool joins = info.split && (starts_stage_[id] || std::ranges::any_of(at(id).operands, brings_rows));
    for (size_t operand = 0; operand < at(id).operands.size(); ++operand) {
      int phase = infos_[source(id, operand)].phase;
      bool must_wait = is_stage(phase) && !(joins && takes_own_rows(id, operand));
      info.phase = std::max(info.phase, phase + (must_wait ? 1 : 0));
    }
    info.phase += joins && !is_stage(info.phase) ? 1 : 0;
    for (size_t operand = 0; operand < at(id).operands.size(); ++operand) {
      int& last_use = infos_[source(id, operand)].last_use;
      last_use = std::max(last_use, info.phase);
    }
  }

  // The bytes that would have to outlive their phase if an instruction that needs them ran later.
  size_t bytes_kept_for(int id) const {
    size_t bytes = 0;
    for (size_t operand = 0; operand < at(id).operands.size(); ++operand) {
      const ir::Instruction& producer = at(source(id, operand));
      const Info& info = infos_[source(id, operand)];
      bool dies_early = is_stage(info.phase) && info.last_use <= infos_[id].phase;
      bytes += dies_early && producer.size() >= at(id).size() ? byte_count(producer.dtype, producer.dims) : 0;
    }
    return bytes;
  }

  // Such as the mask of a ReLU's gradient, which could be known long before it is wanted.
  void sink_to_users(int id) {
    Info& info = infos_[id];
    bool can_sink = info.split && !info.split->is_sum && info.is_used_there && info.latest_stage > info.phase;
    if (can_sink && bytes_kept_for(id) <= byte_count(at(id).dtype, at(id).dims)) {
      info.phase = info.latest_stage;
    }
  }

  void note_uses(int id) {
    int phase = infos_[id].phase;
    for (size_t operand = 0; operand < at(id).operands.size(); ++operand) {
      Info& producer = infos_[source(id, operand)];
      bool can_share_stage = is_stage(phase) && takes_own_rows(id, operand);
      int stage = can_share_stage ? phase : phase - (is_stage(phase) ? 2 : 1);
      if (stage < producer.latest_stage) {
        producer.latest_stage = stage;
        producer.is_used_there = false;
      }
      producer.is_used_there = producer.is_used_there || (can_share_stage && stage == producer.latest_stage);
      producer.last_use = std::max(producer.last_use, phase);
    }
  }

  std::vector<BatchStage> collect() {
    std::vector<BatchStage> stages;
    for (int id = 0; id < size(); ++id) {
      Info& info = infos_[id];
      if (is_stage(info.phase)) {
        stages.resize(std::max<size_t>(stages.size(), info.phase / 2 + 1), {rows_});
        stages[info.phase / 2].members.push_back({id, std::move(*info.split), info.last_use > info.phase});
      }
    }
    return stages;
  }

  const ir::Program& program_;
  int64_t rows_;
  std::vector<bool> is_write_;
  bool may_write_;
  std::vector<bool> starts_stage_;
  std::vector<Info> infos_;
};

}  // namespace

std::vector<BatchStage> find_batch_stages(const ir::Program& program, int64_t rows) {
  return StageFinder(program, rows).find();
}

bool is_like_weight_gradient(const ir::Program& program, int id) {
  const ir::Instruction& instruction = program.instructions[id];
  if (instruction.as<ir::MatMul>() == nullptr || instruction.dims.size() != 2) {
    return false;
  }
  ir::Layout first = layout_of(program, instruction.operands[0]);
  return first.strides[0] == 1 && first.dims[1] > 1;
}

Traffic traffic_of(const ir::Program& program, int id, const RowSplit& split) {
  auto bytes_of = [&program](int value) {
    const ir::Instruction& instruction = program.instructions[value];
    return static_cast<double>(byte_count(instruction.dtype, instruction.dims));
  };
  Traffic traffic;
  (split.is_sum ? traffic.shared : traffic.of_rows) = bytes_of(id) * (split.is_sum ? 2 : 1);
  for (size_t i = 0; i < split.operands.size(); ++i) {
    int operand = program.instructions[id].operands[i];
    if (split.operands[i].step() != 0) {
      traffic.of_rows += bytes_of(operand);
      continue;
    }
    double bytes = std::min(bytes_of(operand), bytes_of(source_of(program, operand)));
    if (bytes > kResidentBytes || !is_invariant(program, operand)) {
      traffic.shared += bytes;
    }
  }
  return traffic;
}

}  // namespace graphmill::compile
