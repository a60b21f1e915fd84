#include "graph/function_instance.h"

#include <absl/cleanup/cleanup.h>

#include <utility>

namespace graphmill {
namespace {

thread_local const FunctionInstance* running = nullptr;

}  // namespace

std::vector<Tensor> FunctionInstance::call(std::span<const Tensor> arguments, InterruptionCheck check) const {
  absl::Cleanup leave = [outer = std::exchange(running, this)] { running = outer; };
  return plan_->call(arguments, check);
}

const FunctionInstance* FunctionInstance::around(const Node& node) {
  return running != nullptr && running->body_ == node.graph ? running : nullptr;
}

}  // namespace graphmill
