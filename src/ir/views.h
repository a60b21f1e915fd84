// What the builder's files and the compiler share about views.
#pragma once

#include "ir/builder.h"

namespace graphmill::ir {

// A value as a walk over the value that it views, or over itself.
struct Walk {
  Value base;
  Layout layout;
};

Walk walk_of(Value x);
// The reverse. An identity walk gives the base itself.
Value value_of(Walk walk);

}  // namespace graphmill::ir
