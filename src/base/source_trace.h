// Where in the user's program a node was made.
#pragma once

#include <string>
#include <vector>

namespace graphmill {

struct SourceFrame {
  std::string file;
  int line = 0;
  std::string function;
  std::string code;
};

// Recording must be cheap, so a front end keeps whatever it likes and formats it only for a message.
class SourceTrace {
 public:
  virtual ~SourceTrace() = default;
  // Innermost first. May be called from any thread, during a run.
  virtual std::vector<SourceFrame> frames() const = 0;
};

}  // namespace graphmill
