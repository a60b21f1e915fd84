// The nodes of a graph: TensorFlow's op types, attributes and names, with what is known of their results.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/source_trace.h"
#include "graph/attr.h"

namespace graphmill {

class Graph;
struct ArgDef;
struct FlowContext;
struct Node;
struct OpDef;

// The elements of a small integer scalar or vector, as far as they are known.
using PartialInts = std::vector<std::optional<int64_t>>;

struct TensorInfo {
  DType dtype = DType::kInvalid;
  Shape shape = Shape::unknown();
  Tensor constant;  // Its whole value, if that is known.
  std::optional<PartialInts> ints;
};

struct OutputInfo : TensorInfo {
  bool is_ref = false;
  // The variable that this refers to, if it is a reference, a handle, or a reference variable's transparent `/read`.
  const Node* variable = nullptr;
  const FlowContext* context = nullptr;  // The branch or loop in which it is live; null at the top level.
};

struct Output {
  const Node* node = nullptr;
  int index = 0;

  explicit operator bool() const { return node != nullptr; }
  const OutputInfo& info() const;
  DType dtype() const { return info().dtype; }
  const Shape& shape() const { return info().shape; }
  std::string name() const;  // "dense/BiasAdd:0"
  // Unique within its graph, for use as a key.
  int64_t key() const;
  bool operator==(const Output& other) const = default;
};

using Outputs = std::vector<Output>;

struct Node {
  Graph* graph = nullptr;
  int id = 0;  // Counts up from 0 in order of creation.
  std::string name;
  std::string type;
  const OpDef* def = nullptr;  // Null for a type that is not registered, which fails only a run that needs it.
  Outputs inputs;
  std::vector<const ArgDef*> input_args;  // The schema's argument for each input.
  std::vector<const Node*> control_inputs;
  Attrs attrs;
  std::vector<OutputInfo> outputs;
  std::string device;
  const FlowContext* context = nullptr;
  std::shared_ptr<const SourceTrace> trace;

  Output output(int index = 0) const { return {this, index}; }
  Outputs all_outputs() const;
};

inline const OutputInfo& Output::info() const { return node->outputs[index]; }
inline int64_t Output::key() const { return static_cast<int64_t>(node->id) << 32 | index; }

// What a variable node (VariableV2 or VarHandleOp) declares about its value.
DType variable_dtype(const Node& variable);
const Shape& variable_shape(const Node& variable);

}  // namespace graphmill
