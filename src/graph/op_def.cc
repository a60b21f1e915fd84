#include "graph/op_def.h"

#include <map>
#include <mutex>

#include "base/error.h"
#include "graph/grad_context.h"

namespace graphmill {
namespace {

struct Table {
  std::mutex mutex;
  std::map<std::string, OpDef, std::less<>> ops;
};

// Never destroyed: daemon threads may still be running graphs while the process exits.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

}  // namespace

Gradients no_gradient(GradContext& /*context*/) { return {}; }

OpRegistry& OpRegistry::global() {
  static OpRegistry registry;
  return registry;
}

void OpRegistry::add(OpDef def) {
  // A custom op that REGISTER_OP describes comes with a signature and no schema.
  if (!def.schema.empty()) {
    def.signature = parse_schema(def.schema);
  }
  std::string name = def.name;
  std::lock_guard lock(table().mutex);
  if (!table().ops.emplace(name, std::move(def)).second) {
    fail(ErrorCode::kAlreadyExists, "an op named '", name, "' is already registered.");
  }
}

const OpDef* OpRegistry::find(std::string_view name) const {
  std::lock_guard lock(table().mutex);
  auto entry = table().ops.find(name);
  return entry == table().ops.end() ? nullptr : &entry->second;
}

std::vector<const OpDef*> OpRegistry::all() const {
  std::lock_guard lock(table().mutex);
  std::vector<const OpDef*> defs;
  for (const auto& [name, def] : table().ops) {
    defs.push_back(&def);
  }
  return defs;
}

}  // namespace graphmill
