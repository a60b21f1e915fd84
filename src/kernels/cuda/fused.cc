// A fused program as CUDA C: a line for each load, step, store and reduction.
#include <algorithm>

#include "kernels/cpu/fused/scalar_kernels.h"
#include "kernels/cuda/expressions.h"
#include "kernels/cuda/steps.h"
#include "kernels/cuda/teams.h"

namespace graphmill::cuda {
namespace {

using ir::Opcode;

std::string name_of(size_t value) { return text("v", value); }

// What must hold of the second operand for a step on integers to have a result; null if it always has one.
const char* requirement_of(const ir::FusedStep& step) {
  switch (is_integer(step.dtype) ? step.opcode : Opcode::kCast) {
    case Opcode::kDiv:
    case Opcode::kFloorDiv:
    case Opcode::kFloorMod:
    case Opcode::kTruncMod: return " != 0";
    case Opcode::kPow: return is_unsigned(step.dtype) ? nullptr : " >= 0";
    default: return nullptr;
  }
}

class FusedWriter {
 public:
  FusedWriter(Sequence& sequence, const ir::FusedProgram& program, const std::vector<Place>& places)
      : sequence_(sequence), program_(program), places_(places), launch_(sequence, "scalars.cuh") {}

  void write_map() {
    launch_.line("FOR_EACH_POSITION(i, ", launch_.index(program_.size), ") {");
    write_element();
    launch_.line("}");
    launch_.for_positions(program_.size);
  }

  void write_reductions() {
    const std::vector<ir::FusedReduction>& reductions = program_.reductions;
    Teams teams(sequence_, reductions[0].split, /*may_slice=*/true);
    teams.declare_in(launch_);
    for (size_t r = 0; r < reductions.size(); ++r) {
      expect(reductions[r].split == reductions[0].split, "the reductions of a kernel on the GPU have one split");
      DType dtype = dtype_of(reductions[r].value);
      launch_.line("auto combine", r, " = ", combiner_expression(launch_, reductions[r].combiner, dtype), ";");
      launch_.line("auto total", r, " = ", identity_expression(launch_, reductions[r].combiner, dtype), ";");
    }
    launch_.line("for (Index along = team.first; along < team.end; along += team.step) {");
    launch_.line("  const Index i = team.position_at(along);");
    write_element();
    for (size_t r = 0; r < reductions.size(); ++r) {
      launch_.line("  total", r, " = combine", r, "(total", r, ", ", name_of(reductions[r].value), ");");
    }
    launch_.line("}");
    for (size_t r = 0; r < reductions.size(); ++r) {
      std::string totals =
          teams.totals_for(launch_, next_place(), dtype_of(reductions[r].value), reductions[r].combiner);
      launch_.line("total", r, " = team.total(total", r, ", combine", r, ");");
      launch_.line("if (team.has_result) ", totals, "[team.result] = total", r, ";");
    }
    teams.finish(launch_);
  }

 private:
  Place next_place() { return places_.at(places_taken_++); }

  DType dtype_of(size_t value) const {
    size_t loads = program_.loads.size();
    return value < loads ? program_.loads[value].dtype : program_.steps[value - loads].dtype;
  }

  // Every load comes before any store, which may share its buffer.
  void write_element() {
    size_t value = 0;
    for (const ir::FusedLoad& load : program_.loads) {
      std::string buffer = launch_.input(next_place(), load.dtype, span_of(load.layout));
      launch_.line("  auto ", name_of(value++), " = ", buffer, "[", launch_.offset(load.layout, "i"), "];");
    }
    for (const ir::FusedStep& step : program_.steps) {
      write_requirement(step);
      launch_.line("  ", launch_.use(step.dtype), " ", name_of(value++), " = ", expression_of(step), ";");
    }
    for (const ir::FusedStore& store : program_.stores) {
      std::string buffer = launch_.output(next_place(), dtype_of(store.value), program_.size);
      launch_.line("  ", buffer, "[i] = ", name_of(store.value), ";");
    }
  }

  std::string expression_of(const ir::FusedStep& step) {
    std::string operands = name_of(step.operands[0]);
    if (step.opcode == Opcode::kCast) {
      return cast_expression(launch_, operands, dtype_of(step.operands[0]), step.dtype);
    }
    for (int i = 1; i < ir::operand_count(step.opcode); ++i) {
      operands += ", " + name_of(step.operands[i]);
    }
    return text("op_", ir::opcode_name(step.opcode), "(", operands, ")");
  }

  void write_requirement(const ir::FusedStep& step) {
    const char* requirement = requirement_of(step);
    if (requirement == nullptr) {
      return;
    }
    // The CPU's kernel words the error, given the same operands.
    auto raise = [kernel = cpu::fused::scalar_map_kernel(step.opcode, step.dtype)](const Fault& fault) {
      uint64_t result = 0;
      kernel(fault.details.data(), fault.details.data() + sizeof(uint64_t), nullptr, &result, 1);
    };
    std::string site = launch_.bits(sequence_.add_fault_site(raise, step.origin));
    std::string second = name_of(step.operands[1]);
    launch_.line("  if (!(", second, requirement, ")) report_fault(faults, ", site, ", i, {u64(",
                 name_of(step.operands[0]), "), u64(", second, ")});");
  }

  Sequence& sequence_;
  const ir::FusedProgram& program_;
  const std::vector<Place>& places_;
  size_t places_taken_ = 0;
  Launch launch_;
};

}  // namespace

void add_fused(Sequence& sequence, const ir::FusedProgram& program, const std::vector<Place>& places) {
  // Other threads go on when one fails, so the requirements are tried before anything is written in place.
  if (sequence.writes_state() && std::ranges::any_of(program.steps, requirement_of)) {
    FusedWriter(sequence, {program.size, program.loads, program.steps}, places).write_map();
  }
  FusedWriter writer(sequence, program, places);
  program.reductions.empty() ? writer.write_map() : writer.write_reductions();
}

void Gpu::add(DType dtype, void* sums, const void* terms, int64_t count) {
  Turn turn(*this);
  Sequence sequence(*this);
  Launch launch(sequence, "scalars.cuh");
  launch.line("auto combine = ", combiner_expression(launch, ir::Combiner::kAdd, dtype), ";");
  launch.line("auto* sums = ", launch.output(argument(0), dtype, count), ";");
  launch.line("auto* terms = ", launch.input(argument(1), dtype, count), ";");
  launch.line("FOR_EACH_POSITION(i, ", launch.index(count), ") sums[i] = combine(sums[i], terms[i]);");
  launch.for_positions(count);
  sequence.finish();
  std::array<void*, 2> arguments = {sums, const_cast<void*>(terms)};
  sequence.end_kernel()->run(arguments.data());
}

}  // namespace graphmill::cuda
