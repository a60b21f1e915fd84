// Turns a rule's bare complaint into a message with the op, its inputs and the user's line.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "graph/node.h"

namespace graphmill {

// "a", or "values[2]".
std::string input_name(const Node& node, int input);

// "\n  created at train.py:41: logits = tf.matmul(images, kernel)", with its callers; empty without a trace.
std::string creation_lines(const Node& node);

// `shapes` are the inputs' actual shapes where a run knows them. An error is explained only once.
Error explained(Error error, const Node& node, const std::vector<Shape>& shapes = {});

}  // namespace graphmill
