#include "compile/batch_sizes.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "compile/access.h"
#include "kernels/cpu/conv/kernels.h"

namespace graphmill::compile {
namespace {

// The values that a micro-batch holds at once should fit in the second cache.
constexpr double kLiveBytes = 512 << 10;
// In multiply-adds: a few microseconds for each kernel, so that calling it costs little beside.
constexpr double kLeastWorkPerKernel = 1e5;
// Each thread adds its terms of a sum one after another, so their number bounds the rounding error.
constexpr int64_t kMostBatchesPerThread = 256;
// No thread may wait for the others for more than about a tenth of the time.
constexpr double kLeastBalance = 0.89;
constexpr size_t kMostCandidates = 4;

struct Summary {
  double work = 0;
  double live_bytes = 0;
  double inner_bytes = 0;  // Of the values that no longer pass through memory.
  Traffic traffic;         // Of the products.
  int products = 0;
  int kernels = 0;
  int64_t most_batches;
};

double bytes_of(const ir::Instruction& instruction) {
  return static_cast<double>(byte_count(instruction.dtype, instruction.dims));
}

double peak_live_bytes(const ir::Program& program, const BatchStage& stage) {
  std::unordered_map<int, double> live;  // Going backwards, a value is live from its last use.
  double bytes = 0;
  double peak = 0;
  for (auto member = stage.members.rbegin(); member != stage.members.rend(); ++member) {
    for (size_t i = 0; i < member->split.operands.size(); ++i) {
      int source = source_of(program, program.instructions[member->id].operands[i]);
      if (member->split.operands[i].step() != 0 && !live.contains(source)) {
        bytes += live[source] = bytes_of(program.instructions[source]);
      }
    }
    peak = std::max(peak, bytes);
    bytes -= live[member->id];
  }
  return peak;
}

Summary summarize(const ir::Program& program, const BatchStage& stage) {
  Summary summary{.live_bytes = peak_live_bytes(program, stage), .most_batches = stage.rows};
  for (const BatchStage::Member& member : stage.members) {
    const ir::Instruction& instruction = program.instructions[member.id];
    summary.work += work_of(program, member.id);
    summary.kernels += instruction.as<ir::Map>() == nullptr ? 1 : 0;
    summary.inner_bytes += member.escapes ? 0 : bytes_of(instruction);
    if (takes_epilogue(instruction)) {
      Traffic traffic = traffic_of(program, member.id, member.split);
      summary.traffic.of_rows += traffic.of_rows;
      summary.traffic.shared += traffic.shared;
      ++summary.products;
    }
    if (const auto* convolution = instruction.as<ir::Convolution>()) {
      summary.most_batches = std::min(summary.most_batches, cpu::most_parts_of(*convolution, instruction.dtype));
    }
  }
  return summary;
}

// 0 if the stage had better run whole.
int64_t count_batches(const Summary& summary, int64_t rows, int threads, bool repeats) {
  // A lone product does its maps in cache anyway. In a loop, though, its copies gain from knowing who has the rows.
  if (summary.products == 0 || (summary.kernels < 2 && !repeats)) {
    return 0;
  }
  // Each micro-batch passes over the weights again, and that must not cost more than its own rows do.
  double limit =
      std::min({summary.traffic.of_rows / std::max(summary.traffic.shared, 1.0),
                summary.work / summary.kernels / kLeastWorkPerKernel, static_cast<double>(summary.most_batches)});
  int64_t most = std::min(static_cast<int64_t>(limit) / threads, kMostBatchesPerThread);
  int64_t longest_share = (rows + threads - 1) / threads;
  if (most == 0 || static_cast<double>(rows) < kLeastBalance * static_cast<double>(longest_share * threads)) {
    return 0;
  }
  int64_t wanted = std::min(static_cast<int64_t>(summary.live_bytes / kLiveBytes) / threads + 1, most);
  // Equal micro-batches need only one body, and one copy of its packed weights.
  for (int64_t each = std::min(wanted * 3 / 2, most); 3 * each >= 2 * wanted; --each) {
    if (rows % (each * threads) == 0) {
      return each * threads > 1 ? each * threads : 0;
    }
  }
  return wanted * threads > 1 ? wanted * threads : 0;
}

// A batch's size is the first extent of the products that do most of the work, unless it has been merged with
// another. So a few are tried.
std::vector<int64_t> candidate_rows(const ir::Program& program) {
  std::map<int64_t, double> work_by_rows;
  for (int id = 0; id < static_cast<int>(program.instructions.size()); ++id) {
    const ir::Instruction& instruction = program.instructions[id];
    const auto* convolution = instruction.as<ir::Convolution>();
    if (!takes_epilogue(instruction) || work_of(program, id) < kLeastWorkPerKernel) {
      continue;
    }
    int64_t rows = convolution != nullptr ? convolution->window.batch : instruction.dims[0];
    if (rows > 1 && !is_like_weight_gradient(program, id)) {
      work_by_rows[rows] += work_of(program, id);
    }
  }
  std::vector<int64_t> candidates;
  for (const auto& [rows, work] : work_by_rows) {
    candidates.push_back(rows);
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](int64_t rows) { return work_by_rows[rows]; });
  candidates.resize(std::min(candidates.size(), kMostCandidates));
  return candidates;
}

}  // namespace

std::vector<BatchedStage> choose_micro_batches(const ir::Program& program, int threads) {
  std::vector<BatchedStage> best;
  double most_saved = 0;
  for (int64_t rows : candidate_rows(program)) {
    std::vector<BatchedStage> chosen;
    double saved = 0;
    for (BatchStage& stage : find_batch_stages(program, rows)) {
      Summary summary = summarize(program, stage);
      if (int64_t batches = count_batches(summary, rows, threads, program.repeats); batches > 0) {
        saved += summary.inner_bytes + summary.traffic.of_rows;
        chosen.push_back({std::move(stage), batches});
      }
    }
    if (saved > most_saved) {
      most_saved = saved;
      best = std::move(chosen);
    }
  }
  return best;
}

}  // namespace graphmill::compile
