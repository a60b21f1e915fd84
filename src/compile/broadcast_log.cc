#include "compile/broadcast_log.h"

#include <utility>

namespace graphmill::compile {
namespace {

thread_local BroadcastLog* innermost = nullptr;

}  // namespace

BroadcastLog::BroadcastLog() : outer_(std::exchange(innermost, this)) {}

BroadcastLog::~BroadcastLog() { innermost = outer_; }

void BroadcastLog::note(const Node& node, const Dims& a, const Dims& b) {
  if (innermost != nullptr && a.size() != b.size() && !a.empty() && !b.empty()) {
    innermost->entries.push_back({&node, a, b});
  }
}

}  // namespace graphmill::compile
