#include "compile/carry_in_place.h"

#include <algorithm>

namespace graphmill::compile {
namespace {

int input_position(const Segment& segment, int slot) {
  auto input = std::find_if(segment.inputs.begin(), segment.inputs.end(),
                            [slot](const SegmentInput& in) { return !in.is_variable && in.index == slot; });
  return input == segment.inputs.end() ? kNone : static_cast<int>(input - segment.inputs.begin());
}

bool reads(const Step& step, int slot) {
  if (const auto* segment = std::get_if<Segment>(&step.action)) {
    return input_position(*segment, slot) != kNone;
  }
  if (const auto* call = std::get_if<HostCall>(&step.action)) {
    return std::any_of(call->operands.begin(), call->operands.end(), [slot](const Operand& operand) {
      return operand.kind == Operand::Kind::kValue && operand.id == slot;
    });
  }
  const std::vector<Step>& steps = std::get<Loop>(step.action).steps;
  return std::any_of(steps.begin(), steps.end(), [slot](const Step& inner) { return reads(inner, slot); });
}

bool redirect(std::vector<Step>& steps, const Carry& carry) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (auto* segment = std::get_if<Segment>(&step->action)) {
      for (SegmentOutput& output : segment->outputs) {
        if (output.slot == carry.next) {
          output.slot = carry.current;
          output.replaces = input_position(*segment, carry.current);
          return true;
        }
      }
    }
    if (reads(*step, carry.current)) {
      return false;
    }
  }
  return false;
}

}  // namespace

void carry_in_place(Loop& loop) {
  std::erase_if(loop.carries, [&loop](const Carry& carry) { return redirect(loop.steps, carry); });
}

}  // namespace graphmill::compile
