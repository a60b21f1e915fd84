// Traces the nodes of a gradient back to the op that they differentiate.
#pragma once

#include "graph/node.h"

namespace graphmill {

// The op whose gradient, of any order, this node helps to compute, or null. It goes by the name, as in
// "gradients/dense/MatMul_grad/MatMul", so it also serves imported graphs and gradient functions in Python.
const Node* forward_op_of(const Node& node);

}  // namespace graphmill
