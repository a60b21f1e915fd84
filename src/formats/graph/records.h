// What a GraphDef says, with its attributes decoded and its nodes not yet connected.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/graph/allowance.h"
#include "graph/function.h"
#include "graph/schema.h"

namespace graphmill::formats {

// The version of the GraphDefs that we write: that of TensorFlow 1.15.
inline constexpr int kGraphDefVersion = 134;
inline constexpr int kMostOutputs = 1 << 20;

inline constexpr const char* kColocationAttr = "_class";
inline constexpr std::string_view kColocationPrefix = "loc:@";
inline constexpr const char* kOutputShapesAttr = "_output_shapes";
// Of the attributes in which the engine keeps its own notes. No export has them, and no import believes them.
inline constexpr std::string_view kOwnAttrPrefix = "_graphmill_";
// On a node that we cannot run: the bytes of a NodeDef with its attributes, which it is exported with.
inline constexpr const char* kCarriedAttr = "_graphmill_carried";
// On such a node in a function: how the function refers to each output, such as "values:0".
inline constexpr const char* kOutputLabelsAttr = "_graphmill_output_labels";

// "node", "node:1" or "^node".
struct InputName {
  static constexpr int kControl = -1;

  std::string node;
  int index = 0;

  bool is_control() const { return index == kControl; }
  auto operator<=>(const InputName& other) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

InputName parse_input_name(std::string_view name);
void append_text(std::string& out, const InputName& name);

struct NodeRecord {
  std::string name;
  std::string type;
  std::string device;
  std::vector<InputName> inputs;
  Attrs attrs;
  std::vector<Shape> stated_shapes;  // From `_output_shapes`.
  std::vector<DType> output_dtypes;  // Only of a node whose type has no known signature.
};

struct FunctionRecord {
  std::string name;
  Schema signature;
  std::vector<NodeRecord> nodes;  // A Placeholder for each argument comes first.
  std::vector<InputName> results;
  std::vector<std::string> targets;
  std::string gradient;  // The function that differentiates it, if the library names one.
};

struct Library {
  std::map<std::string, FunctionRecord, std::less<>> functions;
  std::map<std::string, Schema, std::less<>> producer_ops;  // As the file's writer knew them.

  const FunctionRecord* find_function(std::string_view name) const;
  // Of a function, a registered op, an op that calls functions, or one of the producer's. Null if it is none of them.
  const Schema* find_signature(std::string_view type) const;
};

struct GraphRecord {
  std::vector<NodeRecord> nodes;
  Library library;
  Allowance allowance;  // What reading has left for an import.
};

// PartitionedCall, If, While and their kin, which an import replaces with the bodies of their functions.
const Schema* signature_of_calling_op(std::string_view type);

// The dtype of each tensor that an argument stands for. It is kInvalid where the attributes do not say.
std::vector<DType> dtypes_of(const ArgDef& arg, const Schema& schema, const Attrs& attrs);
std::vector<DType> dtypes_of(const std::vector<ArgDef>& args, const Schema& schema, const Attrs& attrs);

// Those of a graph, and of their bodies in turn, once for each name.
std::vector<const Function*> all_functions(const Graph& graph);

NodeRecord record_of(const Node& node);
FunctionRecord record_of(const Function& function);

}  // namespace graphmill::formats
