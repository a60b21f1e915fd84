// Lets AddressSanitizer see a kernel stray from its values in the arena.
#pragma once

#include "compile/code.h"

namespace graphmill::compile {

// The calls from `first_call` on, which serve `group`, poison the memory around that group's values while they run.
void fence_calls(Code& code, size_t first_call, const ir::Program& program, const Group& group,
                 const MemoryPlan& memory);

}  // namespace graphmill::compile
