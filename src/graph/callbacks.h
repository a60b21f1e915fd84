// The functions of the host program that PyFunc nodes call. A node holds only a token, as in a GraphDef.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/tensor.h"

namespace graphmill {

class KernelContext;

struct Callback {
  std::string name;  // For messages.
  // Runs on the thread of the run, with no lock held and with denormals not flushed. It may run a Session itself.
  std::function<std::vector<Tensor>(const KernelContext&)> call;
};

// Gives a callback a token, which is good in every graph of the process for as long as this lives.
class CallbackRegistration {
 public:
  explicit CallbackRegistration(Callback callback);
  CallbackRegistration(const CallbackRegistration&) = delete;
  CallbackRegistration& operator=(const CallbackRegistration&) = delete;
  ~CallbackRegistration();

  const std::string& token() const { return token_; }

 private:
  std::string token_;
};

// Null if no callback has this token.
std::shared_ptr<const Callback> find_callback(const std::string& token);

}  // namespace graphmill
