#include "autodiff/gradients.h"

#include <unordered_set>

#include "capi/graphs.h"
#include "compile/prune.h"

namespace graphmill::capi {
namespace {

std::string gradient_scope(const Graph& graph, const char* prefix) {
  if (prefix == nullptr) {
    return free_scope(graph, "gradients");
  }
  if (is_scope_taken(graph, prefix)) {
    invalid("the prefix '", prefix, "' is the name or the scope of a node. Choose another, or pass null.");
  }
  return prefix;
}

void require_differentiable(const Outputs& ys, const Outputs& xs) {
  auto has_answer = [](Output y) { return is_inexact(y.dtype()) || y.node->type == "StopGradient"; };
  if (!ys.empty() && std::ranges::none_of(ys, has_answer)) {
    invalid("'", ys[0].name(), "' is ", ys[0].dtype(), ", but only floating and complex tensors have gradients.");
  }
  const Nodes ancestors = compile::prune({.fetches = ys});
  const std::unordered_set<const Node*> reached(ancestors.begin(), ancestors.end());
  for (Output x : xs) {
    if (!reached.contains(x.node)) {
      invalid("there is no gradient for '", x.name(), "', since no y depends on it.");
    }
  }
}

}  // namespace

extern "C" {

void TF_AddGradientsWithPrefix(TF_Graph* g, const char* prefix, TF_Output* y, int ny, TF_Output* x, int nx,
                               TF_Output* dx, TF_Status* status, TF_Output* dy) {
  guarded(status, [&] {
    Graph& graph = *required(g, "the graph").engine;
    const Outputs ys = outputs_of(y, ny, graph);
    const Outputs xs = outputs_of(x, nx, graph);
    const Outputs seeds = outputs_of(dx, dx == nullptr ? 0 : ny, graph);
    require_differentiable(ys, xs);
    build_all_or_nothing(*g, [&] {
      const Building building(graph, {.name_prefix = gradient_scope(graph, prefix) + "/"});
      fill_array(autodiff::gradients(ys, xs, {.seeds = {seeds.begin(), seeds.end()}}), dy, nx, [](const Gradient& one) {
        return one ? c_output_of(to_dense(one)) : TF_Output{nullptr, -1};
      });
    });
  });
}

void TF_AddGradients(TF_Graph* g, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* dx, TF_Status* status,
                     TF_Output* dy) {
  TF_AddGradientsWithPrefix(g, nullptr, y, ny, x, nx, dx, status, dy);
}

}  // extern "C"

}  // namespace graphmill::capi
