// Runs a function's body as a plan of its own, on a session's variables and resources.
#pragma once

#include "runtime/session_store.h"

namespace graphmill {

std::shared_ptr<const Callable> make_function_runner(const Function& function, SessionStore& store);

}  // namespace graphmill
