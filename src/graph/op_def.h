// Everything about one op type, and the registry of them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/schema.h"

namespace graphmill {

class GradContext;
class KernelContext;
class LightContext;
class LowerContext;
class ShapeContext;
struct Gradient;
struct Node;
namespace ir {
struct Value;
}

using ShapeRule = std::function<void(ShapeContext&)>;
using GradientRule = std::function<std::vector<Gradient>(GradContext&)>;
using Lowering = std::function<std::vector<ir::Value>(LowerContext&)>;
using LightKernel = std::function<void(LightContext&)>;
using HostKernel = std::function<std::vector<Tensor>(KernelContext&)>;

// The few ops that the graph, the compiler and autodiff treat by what they are.
enum class OpRole {
  kOrdinary,
  kConstant,     // Const
  kPlaceholder,  // Placeholder
  kVariable,     // VariableV2, VarHandleOp
  kIdentity,     // Identity, RefIdentity
  kShapeQuery,   // Shape, ShapeN, Size, Rank: they need their inputs' shapes only.
  kSwitch,
  kMerge,
  kEnter,
  kExit,
  kNextIteration,
  kLoopCond,
};

struct OpDef {
  std::string name;
  std::string schema;  // See schema.h.
  OpRole role = OpRole::kOrdinary;
  // It has an effect or draws random numbers, so it is never folded. Using a variable needs no flag.
  bool is_stateful = false;
  // Its inputs broadcast against each other. The gradient rule ignores that, and autodiff sums the result back.
  bool broadcasts = false;
  // It lowers to a view of one number, so each segment that uses it makes its own.
  bool is_free_to_repeat = false;
  // Its kernel runs the user's code, which may change any variable.
  bool calls_out = false;
  // It reaches beyond its session: to files, other processes or code that is not graphmill's.
  bool reaches_outside = false;
  // Its kernel may wait for another op, so a run does first whatever does not depend on it.
  bool may_block = false;
  // Its kernel only stores, copies and adds up the elements that it is given, so they may stay on a device.
  bool passes_elements_on = false;

  // Runs on partial shapes when the node is made and on full shapes before it is lowered or its kernel is called.
  // Without one, outputs have unknown shapes.
  ShapeRule shape;
  // One Gradient per input; missing ones at the end are none. `no_gradient` says that the op has none, while leaving
  // this out makes differentiating through the op a LookupError.
  GradientRule gradient;
  // An op has a lowering to primitives, or a host kernel, which runs on whole tensors between compiled segments and
  // may return any shapes. With both, `prefers_kernel` chooses for each node.
  Lowering lower;
  HostKernel kernel;
  std::function<bool(const Node&)> prefers_kernel;
  // In place of those two, for a host op that loops run so often that it must not allocate.
  LightKernel light_kernel;
  // Lets a node's lowering do without the value of an input that the schema marks `static`, such as a slice's offset,
  // so that plans are not specialised on it. The shape rule then sees what was known when the node was made.
  std::function<bool(const Node&, int input)> can_vary;

  Schema signature;  // Parsed from `schema` by the registry.
};

std::vector<Gradient> no_gradient(GradContext& context);

// Open for the life of the process, and safe to use from any thread.
class OpRegistry {
 public:
  static OpRegistry& global();

  void add(OpDef def);  // Raises AlreadyExists for a second op of one name.
  const OpDef* find(std::string_view name) const;
  std::vector<const OpDef*> all() const;  // Sorted by name.

 private:
  OpRegistry() = default;
};

// A file of ops registers itself with `const OpFamily kFamily(add_ops);`, so there is no list for it to join.
struct OpFamily {
  explicit OpFamily(void (*add_ops)(OpRegistry&)) { add_ops(OpRegistry::global()); }
};

}  // namespace graphmill
