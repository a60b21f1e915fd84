#include "traps/trap.h"

#include <re2/re2.h>

#include <algorithm>

namespace graphmill::traps {
namespace {

constexpr size_t kMostShown = 3;

}  // namespace

Place locate(const SourceTrace* trace) {
  const std::vector<SourceFrame> frames = telling_frames(trace);
  return frames.empty() ? Place() : Place{frames.front(), place_of(trace)};
}

Place locate(const Node& node) { return locate(node.trace.get()); }

std::string cite(const std::string& verb, const Place& place) {
  return place.file.empty() ? "" : text("\n  ", verb, " at ", place.with_callers);
}

std::string cite_each(const std::string& verb, const Nodes& nodes) {
  std::vector<std::string> cited;
  std::string lines;
  for (const Node* node : nodes) {
    if (std::string line = cite(verb, locate(*node)); std::ranges::find(cited, line) == cited.end()) {
      lines += cited.emplace_back(std::move(line));
    }
    if (cited.size() == kMostShown) {
      break;
    }
  }
  return lines;
}

std::string call_in_code(const SourceFrame& frame, const std::string& fallback) {
  static const RE2 kStatement(R"((?:[\w.]+\s*=\s*|return\s+)?([\w.]+[(\[][^#]*\))\s*(?:#.*)?)");
  std::string call;
  const bool is_whole =
      RE2::FullMatch(frame.code, kStatement, &call) && std::ranges::count(call, '(') == std::ranges::count(call, ')');
  return is_whole ? call : fallback;
}

std::string list_names(const Nodes& nodes) {
  std::string names;
  for (size_t i = 0; i < std::min(nodes.size(), kMostShown); ++i) {
    names += text(i == 0 ? "'" : ", '", nodes[i]->name, "'");
  }
  return nodes.size() > kMostShown ? text(names, " and ", nodes.size() - kMostShown, " more") : names;
}

}  // namespace graphmill::traps
