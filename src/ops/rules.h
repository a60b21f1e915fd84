// Everything that a file of ops needs.
#pragma once

#include "base/error.h"
#include "graph/grad_context.h"
#include "graph/kernel_context.h"
#include "graph/lower_context.h"
#include "graph/op_def.h"
#include "graph/shape_context.h"

namespace graphmill::ops {

using ir::Combiner;
using ir::kKeepDims;
using ir::Opcode;
using ir::Value;
using ir::Values;

}  // namespace graphmill::ops
