#include "runtime/session_store.h"

#include "base/error.h"
#include "runtime/function_runner.h"

namespace graphmill {
namespace {

std::string string_attr(const Node& node, std::string_view name) {
  const AttrValue* value = node.attrs.find(name);
  return value == nullptr ? "" : value->as_string();
}

std::string shared_name_of(const Node& node) {
  std::string name = string_attr(node, "shared_name");
  const AttrValue* shares_by_node = node.attrs.find("use_node_name_sharing");
  return name.empty() && shares_by_node != nullptr && shares_by_node->as_bool() ? node.name : name;
}

}  // namespace

std::shared_ptr<Variable> SessionStore::variable(const Node& node) {
  std::string name = string_attr(node, "shared_name");
  std::lock_guard lock(mutex_);
  std::shared_ptr<Variable>& variable =
      variables_[{string_attr(node, "container"), name.empty() ? node.name : name, variable_dtype(node)}];
  if (!variable) {
    variable = std::make_shared<Variable>();
  }
  return variable;
}

std::shared_ptr<Resource> SessionStore::resource(const Node& node,
                                                 const std::function<std::shared_ptr<Resource>()>& make) {
  return get<Resource>(node, [&] {
    if (is_closed) {
      fail(ErrorCode::kCancelled, "the session was closed during the run.");
    }
    std::string container = string_attr(node, "container");
    std::string name = shared_name_of(node);
    if (name.empty()) {
      name = text("_", resources_.size(), "_", node.name);
    }
    std::shared_ptr<Resource> resource = find_resource(container, name);
    if (!resource) {
      resource = make();
      resource->container = container;
      resource->name = name;
      resources_[{container, name}] = resource;
    }
    return resource;
  });
}

std::shared_ptr<Resource> SessionStore::find_resource(const std::string& container, const std::string& name) {
  std::lock_guard lock(mutex_);
  auto entry = resources_.find({container, name});
  return entry == resources_.end() ? nullptr : entry->second;
}

std::shared_ptr<const Callable> SessionStore::instantiate(const Function& function) {
  return make_function_runner(function, *this);
}

void SessionStore::close() {
  is_closed = true;
  // A resource's threads may be waiting for the lock, so they are stopped, and their state freed, outside it.
  std::unique_lock lock(mutex_);
  auto resources = std::exchange(resources_, {});
  lock.unlock();
  for (const auto& [key, resource] : resources) {
    resource->shut_down();
  }
  lock.lock();
  auto variables = std::exchange(variables_, {});
  auto op_states = std::exchange(op_states_, {});
  lock.unlock();
  for (const auto& [key, variable] : variables) {
    variable->replace(Tensor());
  }
  workspaces.clear();
}

void SessionStore::free_locks_after_fork() {
  std::construct_at(&mutex_);
  for (const auto& [key, variable] : variables_) {
    std::construct_at(&variable->update_mutex);
  }
}

std::shared_ptr<void> SessionStore::find_or_make(const Node& node, const std::function<std::shared_ptr<void>()>& make) {
  std::lock_guard lock(mutex_);
  std::shared_ptr<void>& state = op_states_[&node];
  if (!state) {
    state = make();
  }
  return state;
}

}  // namespace graphmill
