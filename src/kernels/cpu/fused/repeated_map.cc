#include "kernels/cpu/fused/repeated_map.h"

#include <algorithm>

#include "base/parallel.h"
#include "kernels/cpu/native/vectorize.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace {

// Steps times positions: about ten microseconds.
constexpr int64_t kWorkPerThread = 500'000;
// Enough vectors to keep a core's arithmetic units busy.
constexpr int64_t kPositionsAtOnce = 128;

bool is_dense(const ir::FusedLoad& load) { return load.layout.is_contiguous(); }

std::optional<native::VectorProgram> repeating_body(const ir::FusedProgram& program) {
  std::vector<native::LoopBuffer> inputs;
  for (const ir::FusedLoad& load : program.loads) {
    auto value = static_cast<int>(inputs.size());
    inputs.push_back({.value = value, .pointer = value, .is_splat = !is_dense(load)});
  }
  std::vector<native::LoopBuffer> outputs;
  for (const ir::FusedStore& store : program.stores) {
    outputs.push_back({.value = store.value, .pointer = store.overwrites, .overwrites = store.overwrites});
  }
  std::optional<native::VectorProgram> body = native::vectorize(program, inputs, outputs);
  if (body) {
    body->repeats = true;
  }
  return body;
}

}  // namespace

std::unique_ptr<const RepeatedMap> RepeatedMap::of(std::shared_ptr<const ir::FusedProgram> program) {
  auto is_plain = [](const ir::FusedLoad& load) { return is_dense(load) || load.layout.is_splat(); };
  // A store of a load would have to swap registers.
  auto is_update = [&](const ir::FusedStore& store) {
    return store.overwrites >= 0 && store.value >= std::ssize(program->loads);
  };
  bool can_repeat = program->reductions.empty() && std::ranges::all_of(program->loads, is_plain) &&
                    std::ranges::all_of(program->stores, is_update);
  return can_repeat ? std::make_unique<const RepeatedMap>(std::move(program)) : nullptr;
}

bool RepeatedMap::can_run() const {
  std::call_once(is_generated_, [this] {
    if (std::optional<native::VectorProgram> body = repeating_body(*program_)) {
      code_ = native::MachineCode::of(*body);
    }
  });
  return code_ != nullptr;
}

void RepeatedMap::run(Arguments arguments, int64_t times) const {
  const ir::FusedProgram& program = *program_;
  int64_t blocks = (program.size + kPositionsAtOnce - 1) / kPositionsAtOnce;
  int64_t block_work = kPositionsAtOnce * std::ssize(program.steps) * times;
  parallel_for(blocks, kWorkPerThread / block_work, [&](int64_t first_block, int64_t end_block) {
    int64_t begin = first_block * kPositionsAtOnce;
    Scratch memory(program.loads.size() * sizeof(void*));
    auto* pointers = memory.as<void*>();
    for (size_t i = 0; i < program.loads.size(); ++i) {
      size_t step = is_dense(program.loads[i]) ? dtype_size(program.loads[i].dtype) : 0;
      pointers[i] = static_cast<std::byte*>(arguments[i]) + begin * step;
    }
    code_->function(pointers, std::min(end_block * kPositionsAtOnce, program.size) - begin, times, nullptr);
  });
}

}  // namespace graphmill::cpu
