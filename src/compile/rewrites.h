#pragma once

#include "ir/builder.h"
#include "ir/program.h"

namespace graphmill::compile {

// A cheaper way to the same bits as `instruction`, whose operands are in `builder`; false if there is none. Only a
// power, being one op, may round differently, and adding a slice's zeros may keep the sign of a zero.
ir::Value rewrite(ir::Builder& builder, const ir::Instruction& instruction);

}  // namespace graphmill::compile
