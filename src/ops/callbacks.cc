// Ops that call a function of the host program.
#include "graph/callbacks.h"

#include <cfenv>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// A run flushes denormals to zero, which the host's libraries do not expect.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&outer_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { std::fesetenv(&outer_); }

 private:
  std::fenv_t outer_{};
};

void check_results(const Callback& callback, const Tensors& results, const KernelContext& c) {
  size_t promised = c.node().outputs.size();
  if (results.size() != promised) {
    invalid(callback.name, " returned ", results.size(), results.size() == 1 ? " value" : " values", " but Tout lists ",
            promised, "; the two must match. None counts as no value, an array as one, and a list or tuple as one ",
            "for each item.");
  }
  for (int i = 0; i < static_cast<int>(promised); ++i) {
    DType wanted = c.output_dtype(i);
    if (results[i].dtype() != wanted) {
      invalid(callback.name, " returned ", results[i].dtype(), promised > 1 ? text(" as result ", i) : "",
              " but Tout says ", wanted, ".\nFix: change Tout, or convert what ", callback.name, " returns:\n",
              "    return np.asarray(result).astype('", wanted == DType::kString ? "bytes" : text(wanted), "')");
    }
  }
}

Tensors call_back(KernelContext& c) {
  const std::string& token = c.attr("token").as_string();
  std::shared_ptr<const Callback> callback = find_callback(token);
  if (!callback) {
    invalid("no function has the token '", token, "'. A function lives only as long as the graph that it was first ",
            "put in, and is not saved with it.");
  }
  DefaultFloatMode mode;
  Tensors results = callback->call(c);
  check_results(*callback, results, c);
  return results;
}

void add_callbacks(OpRegistry& ops) {
  OpDef def{
      .name = "PyFuncStateless",
      .schema = "(input: Tin; token: string) -> (output: Tout) where Tin: list any, Tout: list any",
      .calls_out = true,
      .reaches_outside = true,
      .gradient = no_gradient,
      .kernel = call_back,
  };
  ops.add(def);
  def.name = "PyFunc";
  def.is_stateful = true;
  ops.add(def);
}

const OpFamily kCallbacks(add_callbacks);

}  // namespace
}  // namespace graphmill::ops
