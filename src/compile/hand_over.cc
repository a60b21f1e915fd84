#include "compile/hand_over.h"

#include <algorithm>

namespace graphmill::compile {
namespace {

// A smaller one is copied in a few microseconds.
constexpr size_t kFewestBytes = size_t{256} << 10;

bool holds(const std::vector<int>& slots, int slot) { return std::ranges::find(slots, slot) != slots.end(); }

}  // namespace

bool can_hand_over(const Plan& plan, const Segment& segment, size_t input, size_t bytes) {
  if (bytes < kFewestBytes || segment.inputs[input].is_variable) {
    return false;
  }
  const int slot = segment.inputs[input].index;
  bool is_from_host = false;
  for (const Step& step : plan.steps) {
    if (const auto* call = std::get_if<HostCall>(&step.action)) {
      is_from_host = is_from_host || holds(call->result_slots, slot);
    } else if (std::get_if<Segment>(&step.action) == &segment) {
      return is_from_host && holds(step.released_slots, slot);
    }
  }
  return false;
}

}  // namespace graphmill::compile
