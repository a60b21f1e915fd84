#include "graph/forward_op.h"

#include "graph/graph.h"

namespace graphmill {
namespace {

constexpr std::string_view kSuffix = "_grad";

// Whether what follows a "_grad" ends a scope: "/", or "_2/" where the name was taken.
bool ends_scope(std::string_view rest) {
  size_t slash = rest.find_first_not_of("_0123456789");
  return slash != std::string_view::npos && rest[slash] == '/';
}

// The op that the longest tail of a path names.
const Node* op_at_end_of(std::string_view path, const Graph& graph) {
  for (size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    if (const Node* found = graph.find_node(path.substr(slash + 1))) {
      return found;
    }
  }
  return nullptr;
}

const Node* differentiated_by(const Node& node) {
  std::string_view name = node.name;
  for (size_t end = name.rfind(kSuffix); end != std::string_view::npos && end > 0; end = name.rfind(kSuffix, end - 1)) {
    if (ends_scope(name.substr(end + kSuffix.size()))) {
      if (const Node* found = op_at_end_of(name.substr(0, end), *node.graph)) {
        return found;
      }
    }
  }
  return nullptr;
}

}  // namespace

const Node* forward_op_of(const Node& node) {
  const Node* forward = nullptr;
  for (const Node* next = differentiated_by(node); next != nullptr; next = differentiated_by(*next)) {
    forward = next;
  }
  return forward;
}

}  // namespace graphmill
