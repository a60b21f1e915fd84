#include "runtime/prepared_run.h"

namespace graphmill {

PreparedRun::PreparedRun(const Signature& signature, VariableStore& store)
    : signature(signature), plan(compile::make_plan(signature)), store(&store), caches(plan.segment_count) {
  for (Output feed : signature.feeds) {
    feed_shapes.push_back(feed.shape());
  }
  for (const Node* node : plan.variables) {
    variables.push_back(store.variable(*node));
  }
}

}  // namespace graphmill
