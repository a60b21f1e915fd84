#include "runtime/function_runner.h"

#include "graph/function.h"
#include "runtime/executor.h"

namespace graphmill {
namespace {

class FunctionRunner final : public Callable {
 public:
  FunctionRunner(const Function& function, SessionStore& store)
      : session_(store.owner.lock()),
        name_(function.name),
        store_(store),
        prepared_({function.arguments, function.results, function.targets}, store) {}

  std::vector<Tensor> call(std::span<const Tensor> arguments, InterruptionCheck check) const override {
    check_arguments(arguments);
    Interruption interruption(check, store_.is_closed);
    try {
      return execute(prepared_, arguments, store_, interruption);
    } catch (Error& error) {
      error.origin = kNoOrigin;  // The id is one of the body's, which means nothing in the caller's graph.
      throw;
    }
  }

 private:
  void check_arguments(std::span<const Tensor> arguments) const {
    const Outputs& declared = prepared_.signature.feeds;
    if (arguments.size() != declared.size()) {
      invalid("the function '", name_, "' takes ", declared.size(), " tensors, but got ", arguments.size(), ".");
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].dtype() != declared[i].dtype() || !prepared_.feed_shapes[i].admits(arguments[i].dims())) {
        invalid("argument ", i, " of the function '", name_, "' is declared as ", declared[i].dtype(),
                prepared_.feed_shapes[i], ", but is ", arguments[i].dtype(), arguments[i].dims(), ".");
      }
    }
  }

  std::shared_ptr<void> session_;
  std::string name_;
  SessionStore& store_;
  PreparedRun prepared_;
};

}  // namespace

std::shared_ptr<const Callable> make_function_runner(const Function& function, SessionStore& store) {
  if (store.is_closed) {
    fail(ErrorCode::kCancelled, "the session was closed during the run.");
  }
  return std::make_shared<const FunctionRunner>(function, store);
}

}  // namespace graphmill
