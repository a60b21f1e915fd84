#include "compile/row_runs.h"

#include <algorithm>
#include <unordered_set>

#include "compile/access.h"
#include "compile/row_splits.h"

namespace graphmill::compile {
namespace {

// Anything smaller stays in cache from one kernel to the next anyway, and longer rows do not.
constexpr int64_t kSmallestSize = 1 << 15;
constexpr int64_t kLongestRow = 1 << 15;

class RunFinder {
 public:
  explicit RunFinder(const ir::Program& program) : program_(program) {
    for (const ir::ProgramOutput& output : program.outputs) {
      if (output.overwrites >= 0) {
        updates_.insert(source_of(program, output.value));
      }
    }
  }

  // The longest run that starts with the first of these groups. It may have no parts.
  RowRun run_from(std::span<const Group> groups) {
    RowRun run{.rows = reduced_rows(groups[0])};
    inside_.clear();
    for (size_t next = 0; run.rows > 1 && next < groups.size() && fits(groups[next], run.rows); ++next) {
      run.parts.push_back(groups[next]);
      inside_.insert(groups[next].begin(), groups[next].end());
    }
    return run;
  }

 private:
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }

  int64_t reduced_rows(const Group& group) const {
    for (int member : group) {
      const auto* reduce = at(member).as<ir::Reduce>();
      if (reduce != nullptr && at(at(member).operands[0]).size() >= kSmallestSize) {
        return reduce->split.outer;
      }
    }
    return 0;
  }

  // Whether each row of the operand lies evenly spaced, and within the same row of anything that the run computes.
  bool splits_by_rows(int operand, int64_t rows) const {
    std::optional<RowAccess> access = RowAccess::in_order(layout_of(program_, operand), rows);
    int source = source_of(program_, operand);
    return access && (!inside_.contains(source) || access->stays_in_row(at(source).size()));
  }

  bool fits(const Group& group, int64_t rows) const {
    return std::all_of(group.begin(), group.end(), [&](int member) {
      const ir::Instruction& instruction = at(member);
      const auto* reduce = instruction.as<ir::Reduce>();
      return is_fusable(instruction) && !updates_.contains(member) &&
             at(instruction.operands[0]).size() <= rows * kLongestRow &&
             (reduce == nullptr || reduce->split.outer % rows == 0) &&
             std::all_of(instruction.operands.begin(), instruction.operands.end(),
                         [&](int operand) { return splits_by_rows(operand, rows); });
    });
  }

  const ir::Program& program_;
  std::unordered_set<int> updates_;  // They happen in place, which blocks of rows must not get ahead of.
  std::unordered_set<int> inside_;
};

}  // namespace

RowRuns join_row_runs(const ir::Program& program, std::vector<Group>& groups) {
  RowRuns runs;
  RunFinder finder(program);
  std::vector<Group> joined;
  for (size_t next = 0; next < groups.size();) {
    RowRun run = finder.run_from(std::span(groups).subspan(next));
    if (run.parts.size() < 2) {
      joined.push_back(std::move(groups[next++]));
      continue;
    }
    Group& all = joined.emplace_back();
    for (const Group& part : run.parts) {
      for (int member : part) {
        all.push_back(member);
        runs.part_of[member] = part[0];
      }
    }
    next += run.parts.size();
    runs.by_first_member.emplace(all[0], std::move(run));
  }
  groups = std::move(joined);
  return runs;
}

}  // namespace graphmill::compile
