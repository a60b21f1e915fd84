// Adds the nodes of a GraphDef to a graph.
#pragma once

#include <functional>

#include "formats/graph/records.h"
#include "graph/graph.h"

namespace graphmill::formats {

inline constexpr int kDeepestCall = 100;
inline constexpr int kDeepestContext = 1000;

// Builds, in the current `Building`, the dense gradients of `ys`, weighted by `seeds`, for `xs`.
using Differentiate = std::function<Outputs(const Outputs& ys, const Outputs& seeds, const Outputs& xs)>;

struct ImportOptions {
  BuildScope scope;  // Names that are still taken after its prefix get a number.
  // Tensors of the graph that take the place of the file's. For a control input, the tensor's node does.
  std::map<InputName, Output> input_map;
  std::vector<InputName> wanted;  // A control input stands for a node.
  Differentiate differentiate;    // Autodiff lies above this layer. Without it, SymbolicGradient is a lacking op.
};

// Returns what is `wanted`. Calls of functions, If, Case and While become the nodes of their functions, followed by one
// with the call's name and outputs. Raises ValueError, and then leaves no node behind.
Outputs import_graph(const GraphRecord& file, Graph& graph, const ImportOptions& options);

// What a node of a file, or a call, has become.
struct Imported {
  const Node* node = nullptr;
  Outputs outputs;
  bool has_effect = false;  // A function runs it though no result needs it.
};

// Adds the nodes of a function in the current `Building`.
Imported inline_function(const Function& function, const Outputs& arguments);

// A call whose function has a gradient function passes its results and then its arguments through an IdentityN, which
// names that function in this attribute and takes the gradient of this op type.
inline constexpr const char* kGradientFunctionAttr = "_gradient_function";
inline constexpr const char* kCallGradientType = "_CallGradient";

}  // namespace graphmill::formats
