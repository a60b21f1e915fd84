#include "kernels/cpu/scratch.h"

#include "base/limits.h"
#include "base/sanitizers.h"

namespace graphmill::cpu {
namespace {

// Pages that are never touched cost nothing. AddressSanitizer needs each request on the heap, to see its ends.
constexpr size_t kStackBytes = kChecksAddresses ? 0 : size_t{8} << 20;

// It outlives the session that first needs it, so it counts against no cap.
Buffer stack_memory() {
  const LimitsScope none({});
  return Buffer(kStackBytes);
}

struct ScratchStack {
  Buffer memory = stack_memory();
  size_t used = 0;
};

ScratchStack& own_stack() {
  thread_local ScratchStack stack;
  return stack;
}

}  // namespace

Scratch::Scratch(size_t bytes) {
  if (bytes == 0) {
    return;
  }
  ScratchStack& stack = own_stack();
  if (bytes > kStackBytes - stack.used) {
    overflow_ = Buffer(bytes);
    data_ = overflow_.data();
    return;
  }
  data_ = stack.memory.data() + stack.used;
  stacked_bytes_ = whole_cache_lines(bytes);
  stack.used += stacked_bytes_;
}

Scratch::~Scratch() {
  if (stacked_bytes_ > 0) {
    own_stack().used -= stacked_bytes_;
  }
}

}  // namespace graphmill::cpu
