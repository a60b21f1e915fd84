#include "graph/callbacks.h"

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "base/text.h"

namespace graphmill {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<const Callback>> by_token;
  int64_t tokens_issued = 0;
};

// Never destroyed: at exit, the interpreter that the remaining callbacks belong to is gone already.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

CallbackRegistration::CallbackRegistration(Callback callback) {
  auto shared = std::make_shared<const Callback>(std::move(callback));
  std::lock_guard lock(registry().mutex);
  token_ = text("pyfunc_", registry().tokens_issued++);
  registry().by_token.emplace(token_, std::move(shared));
}

CallbackRegistration::~CallbackRegistration() {
  // Destroying a callback runs the host's code, so it has to outlive the lock.
  std::shared_ptr<const Callback> last_use = find_callback(token_);
  std::lock_guard lock(registry().mutex);
  registry().by_token.erase(token_);
}

std::shared_ptr<const Callback> find_callback(const std::string& token) {
  std::lock_guard lock(registry().mutex);
  auto found = registry().by_token.find(token);
  return found == registry().by_token.end() ? nullptr : found->second;
}

}  // namespace graphmill
