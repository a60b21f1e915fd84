// A mistake that raises no error, and the pieces from which its warning is worded.
#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "graph/source_names.h"

namespace graphmill::traps {

// The innermost line of the user's program.
struct Place : SourceFrame {
  std::string with_callers;
};

struct Trap {
  std::string kind;  // A front end warns once for each kind and place.
  Place place;       // Without a file if the user's line is not known.
  std::string message;
};

using Traps = std::vector<Trap>;
using Nodes = std::vector<const Node*>;

Place locate(const SourceTrace* trace);
Place locate(const Node& node);

// "\n  restored at train.py:41: saver.restore(sess, path)", or nothing if the line is not known.
std::string cite(const std::string& verb, const Place& place);
// The same for the first few distinct lines of some nodes.
std::string cite_each(const std::string& verb, const Nodes& nodes);

// The code on the right of a line's assignment, or its bare call. Anything else gives `fallback`.
std::string call_in_code(const SourceFrame& frame, const std::string& fallback);
// "'a', 'b', 'c' and 4 more"
std::string list_names(const Nodes& nodes);

}  // namespace graphmill::traps
