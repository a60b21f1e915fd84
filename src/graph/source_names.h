// How a message refers to a part of the user's program: by its line, and by the name that the program gave it.
#pragma once

#include <string>
#include <vector>

#include "graph/node.h"

namespace graphmill {

// The frames worth showing, innermost first: each line once, and nothing above the program's top level.
std::vector<SourceFrame> telling_frames(const SourceTrace* trace);

// "train.py:41: logits = tf.matmul(images, kernel)"
std::string line_of(const SourceFrame& frame);

// One line: "model.py:7: return x + b  (called from train.py:41)". Empty without a trace.
std::string place_of(const SourceTrace* trace);
std::string place_of(const Node& node);

// "\n  made at train.py:3: ...", for the lead "  made at ". Empty without a trace.
std::string place_line(const std::string& lead, const Node& node);

// The tensor as the user made it: before it was read from its variable, or carried into a branch or a loop.
Output as_made(Output tensor);

// An expression that stands for a tensor in the program, such as "self.logits", or else `otherwise`.
std::string name_in_program(Output tensor, const std::string& otherwise = "");

// A front end that can see the running program's variables is asked first. It returns "" if it finds none.
void set_name_finder(std::string (*finder)(Output));

}  // namespace graphmill
