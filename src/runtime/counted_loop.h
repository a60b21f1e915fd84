// A loop that counts to a limit, and whose body updates independent pieces of state element by element, needs no
// iteration to wait for another element's. So each of its kernels runs all the iterations at once.
#pragma once

#include <span>

#include "compile/code.h"

namespace graphmill {

struct BoundCall {
  const compile::Call* call;
  cpu::Arguments arguments;
};

// Does the remaining iterations of such a loop, whose condition is then due, and nothing for any other.
void run_if_counted(std::span<const BoundCall> condition, const void* predicate, std::span<const BoundCall> body,
                    FunctionRef<void()> may_stop);

}  // namespace graphmill
