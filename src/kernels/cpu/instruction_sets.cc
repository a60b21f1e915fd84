#include "kernels/cpu/instruction_sets.h"

#include <absl/strings/str_join.h>
#include <hwy/targets.h>

#include <atomic>

#include "base/error.h"

namespace graphmill::cpu {
namespace {

const std::vector<int64_t>& usable_targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::atomic<int64_t> chosen_target = 0;  // 0 for the best.
std::atomic<bool> generates_code = true;

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (int64_t target : usable_targets()) {
    names.emplace_back(hwy::TargetName(target));
  }
  return names;
}

void use_instruction_set(const std::string& name) {
  for (int64_t target : usable_targets()) {
    if (name.empty() || name == hwy::TargetName(target)) {
      chosen_target = name.empty() ? 0 : target;
      hwy::SetSupportedTargetsForTest(chosen_target);
      return;
    }
  }
  std::string known = absl::StrJoin(instruction_sets(), ", ");
  invalid("this processor or this build has no instruction set named '", name, "'. It has ", known, ".");
}

int generated_vector_bytes() {
  int64_t target = chosen_target == 0 ? usable_targets()[0] : chosen_target.load();
  if (!generates_code) {
    return 0;
  }
  return target == HWY_AVX3 ? 64 : target == HWY_AVX2 ? 32 : 0;
}

void allow_generated_code(bool is_allowed) { generates_code = is_allowed; }

}  // namespace graphmill::cpu
