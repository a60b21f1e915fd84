#include "graph/lacking_ops.h"

#include <map>

#include "base/error.h"
#include "graph/explain.h"

namespace graphmill {

std::string lacking_op_name(const std::string& type, const Attrs& attrs) {
  const AttrValue* detail = attrs.find(kLackingAttr);
  return detail == nullptr ? type : text(type, " ", detail->as_string());
}

void require_known_ops(const std::vector<const Node*>& nodes) {
  std::map<std::string, std::vector<const Node*>> by_op;
  for (const Node* node : nodes) {
    if (node->def == nullptr) {
      by_op[lacking_op_name(node->type, node->attrs)].push_back(node);
    }
  }
  if (by_op.empty()) {
    return;
  }
  std::string message = text("this run needs ", by_op.size(), by_op.size() == 1 ? " op" : " ops",
                             " that graphmill lacks. Feed the results, or fetch only what does not depend on them.");
  for (const auto& [op, users] : by_op) {
    message += text("\n  ", op, ": '", users[0]->name, "'");
    message += users.size() > 1 ? text(" and ", users.size() - 1, " more") : "";
  }
  const Node& first = *by_op.begin()->second[0];
  Error error(ErrorCode::kNotFound, message + creation_lines(first), first.id);
  error.is_explained = true;
  throw error;  // NOLINT(misc-throw-by-value-catch-by-reference): it is completed first.
}

}  // namespace graphmill
