// Checks a new node against its op's schema and shape rule, and fills in what follows from them.
#pragma once

#include "graph/node.h"

namespace graphmill {

// Completes attrs, input_args, and the dtypes and variables of outputs. Raises TypeError or ValueError.
void apply_schema(Node& node);

// Runs the shape rule on what is known of the inputs. Raises ValueError.
void infer_shapes(Node& node);

}  // namespace graphmill
