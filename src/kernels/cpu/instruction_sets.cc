#include "kernels/cpu/instruction_sets.h"

#include <hwy/targets.h>

#include "base/error.h"

namespace graphmill::cpu {
namespace {

const std::vector<int64_t>& usable_targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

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
      hwy::SetSupportedTargetsForTest(name.empty() ? 0 : target);
      return;
    }
  }
  invalid("this processor or this build has no instruction set named '", name, "'.");
}

}  // namespace graphmill::cpu
