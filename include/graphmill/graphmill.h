// All of graphmill's C++ API, which needs C++20. Programs usually go on with `namespace gm = graphmill::v1;`.
//
// Every class is a handle: it is cheap to copy, its copies stand for the same thing, and it keeps alive what it needs.
// Every failure is a gm::Error.
#pragma once

#include "graphmill/error.h"
#include "graphmill/graph.h"
#include "graphmill/operators.h"
#include "graphmill/saved_model.h"
#include "graphmill/session.h"
#include "graphmill/tensor.h"
#include "graphmill/training.h"
