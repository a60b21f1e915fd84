// The ops that parse Examples. They differ in whether they take a batch, and whether keys are inputs or
// attributes.
#include "formats/examples.h"

#include <algorithm>

#include "ops/array/array_rules.h"
#include "ops/parsing/features.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

// What an op calls the arguments that describe a record's features, or its feature lists.
struct Arguments {
  std::string_view sparse_keys, sparse_types, dense_keys, dense_types, dense_shapes;
  std::string_view defaults;  // Lists have none.

  bool is_lists() const { return defaults.empty(); }
};

constexpr Arguments kExample = {"sparse_keys", "sparse_types", "dense_keys",
                                "Tdense",      "dense_shapes", "dense_defaults"};
constexpr Arguments kContext = {"context_sparse_keys", "context_sparse_types", "context_dense_keys",
                                "Tcontext_dense",      "context_dense_shapes", "context_dense_defaults"};
constexpr Arguments kLists = {"feature_list_sparse_keys", "feature_list_sparse_types", "feature_list_dense_keys",
                              "feature_list_dense_types", "feature_list_dense_shapes"};
constexpr std::string_view kOptionalLists = "feature_list_dense_missing_assumed_empty";

struct Inputs {
  int first = 0;
  int count = 0;
};

Inputs inputs_named(const Node& node, std::string_view name) {
  auto is_named = [&](const ArgDef* arg) { return arg->name == name; };
  return {static_cast<int>(std::ranges::find_if(node.input_args, is_named) - node.input_args.begin()),
          static_cast<int>(std::ranges::count_if(node.input_args, is_named))};
}

// The strings of an attribute, or of the inputs of that name.
std::vector<std::string_view> strings_named(const KernelContext& c, std::string_view name) {
  std::vector<std::string_view> strings;
  if (const AttrValue* attr = c.node().attrs.find(name)) {
    for (const AttrValue& item : attr->items()) {
      strings.emplace_back(item.as_string());
    }
    return strings;
  }
  Inputs inputs = inputs_named(c.node(), name);
  for (int i = inputs.first; i < inputs.first + inputs.count; ++i) {
    for (int64_t element = 0; element < c.input(i).size(); ++element) {
      strings.push_back(c.input(i).string_at(element));
    }
  }
  return strings;
}

void require_keys(const ShapeContext& c, std::string_view name, size_t wanted) {
  Inputs inputs = inputs_named(c.node(), name);
  if (inputs.count == 1 && c.node().type == "ParseExampleV2") {
    require_compatible(c.input(inputs.first), Shape{static_cast<int64_t>(wanted)}, "there must be a key for each type");
    return;
  }
  const AttrValue* attr = c.node().attrs.find(name);
  if (size_t count = attr != nullptr ? attr->items().size() : inputs.count; count != wanted) {
    invalid(name, " has ", count, " keys for ", wanted, " types.");
  }
  for (int i = 0; i < inputs.count; ++i) {
    c.require_rank(inputs.first + i, 0);
  }
}

void require_dense_shape(const ShapeContext& c, const Shape& shape, std::optional<int> fallback) {
  bool is_padded = fallback && shape.rank() > 0 && shape[0] == kUnknown;
  if (!shape_from(shape, is_padded ? 1 : 0).is_full()) {
    invalid("the shape of a dense feature must be known, but is ", shape, ".");
  }
  int64_t given = fallback ? c.input(*fallback).element_count() : kUnknown;
  if (given != kUnknown && (is_padded ? given != 1 : given != 0 && given != shape.element_count())) {
    invalid("the default of a feature of shape ", shape, " cannot have ", given, " elements.");
  }
}

// Checks one set of arguments, and appends the shapes of what it gives.
void add_shapes(const ShapeContext& c, const Arguments& names, const Shape& batch, std::vector<Shape>& outputs) {
  size_t sparse = c.attr(names.sparse_types).items().size();
  size_t dense = c.attr(names.dense_types).items().size();
  const std::vector<AttrValue>& shapes = c.attr(names.dense_shapes).items();
  require_keys(c, names.sparse_keys, sparse);
  require_keys(c, names.dense_keys, dense);
  if (shapes.size() != dense) {
    invalid(names.dense_shapes, " has ", shapes.size(), " shapes for ", dense, " types.");
  }
  Shape leading = names.is_lists() ? joined_shapes(batch, {kUnknown}) : batch;
  outputs.insert(outputs.end(), sparse, Shape{kUnknown, leading.rank() + 1});
  outputs.insert(outputs.end(), sparse, Shape{kUnknown});
  outputs.insert(outputs.end(), sparse, Shape{leading.rank() + 1});
  int fallback = inputs_named(c.node(), names.defaults).first;
  for (const AttrValue& shape : shapes) {
    require_dense_shape(c, shape.as_shape(), names.is_lists() ? std::nullopt : std::optional(fallback++));
    outputs.push_back(joined_shapes(leading, shape.as_shape()));
  }
  outputs.insert(outputs.end(), names.is_lists() && batch.rank() > 0 ? dense : 0, batch);
}

WantedFeatures wanted_features(const KernelContext& c, const Arguments& names) {
  WantedFeatures wanted;
  const std::vector<AttrValue>& sparse_types = c.attr(names.sparse_types).items();
  for (std::string_view key : strings_named(c, names.sparse_keys)) {
    wanted.sparse.push_back({.key = key, .dtype = sparse_types[wanted.sparse.size()].as_dtype()});
  }
  const std::vector<AttrValue>& dense_types = c.attr(names.dense_types).items();
  const std::vector<AttrValue>& shapes = c.attr(names.dense_shapes).items();
  std::vector<std::string_view> optional_lists = strings_named(c, kOptionalLists);
  int first_default = inputs_named(c.node(), names.defaults).first;
  for (std::string_view key : strings_named(c, names.dense_keys)) {
    int i = static_cast<int>(wanted.dense.size());
    wanted.dense.push_back({
        .key = key,
        .dtype = dense_types[i].as_dtype(),
        .shape = shapes[i].as_shape(),
        .fallback = names.is_lists() ? Tensor() : c.input(first_default + i),
        .may_be_missing = std::ranges::count(optional_lists, key) > 0,
    });
  }
  return wanted;
}

constexpr int kEitherRank = -1;  // One record, or a batch.

OpDef parsing_op(const char* name, std::string schema, int records_rank, const std::vector<Arguments>& parts) {
  ShapeRule shape = [records_rank, parts](ShapeContext& c) {
    if (records_rank == kEitherRank && !c.require_max_rank(0, 1).has_rank()) {
      return;
    }
    Shape batch = records_rank == kEitherRank ? c.input(0) : c.require_rank(0, records_rank);
    std::vector<Shape> outputs;
    for (const Arguments& part : parts) {
      add_shapes(c, part, batch, outputs);
    }
    if (std::ssize(outputs) != c.output_count()) {
      invalid("the numbers of features disagree with the lists of their types.");
    }
    for (int i = 0; i < c.output_count(); ++i) {
      c.output(i) = std::move(outputs[i]);
    }
  };
  HostKernel kernel = [parts](KernelContext& c) {
    Inputs names = inputs_named(c.node(), parts.size() == 1 ? "names" : "debug_name");
    Tensors results;
    for (const Arguments& part : parts) {
      auto parse = part.is_lists() ? parse_feature_lists : parse_features;
      parse(c.input(0), names.count > 0 ? c.input(names.first) : Tensor(), wanted_features(c, part), results);
    }
    return results;
  };
  return {.name = name, .schema = std::move(schema), .shape = shape, .gradient = no_gradient, .kernel = kernel};
}

constexpr std::string_view kTypes = "list float32 | int64 | string >= 0";

void add_example_ops(OpRegistry& ops) {
  auto results = [](std::string_view count) {
    return text("dense_shapes: list(shape) >= 0) -> (sparse_indices: ", count,
                " * int64, sparse_values: sparse_types, ", "sparse_shapes: ", count,
                " * int64, dense_values: Tdense) where sparse_types: ", kTypes, ", Tdense: ", kTypes);
  };
  ops.add(parsing_op("ParseExample",
                     "(serialized: string, names: string, sparse_keys: Nsparse * string, dense_keys: Ndense * string, "
                     "dense_defaults: Tdense; Nsparse: int >= 0, Ndense: int >= 0, " +
                         results("Nsparse"),
                     1, {kExample}));
  ops.add(
      parsing_op("ParseSingleExample",
                 "(serialized: string, dense_defaults: Tdense; num_sparse: int >= 0, sparse_keys: list(string) >= 0, "
                 "dense_keys: list(string) >= 0, " +
                     results("num_sparse"),
                 0, {kExample}));
  // No ragged feature has the dtype that is allowed here, so with one the op counts as lacking.
  ops.add(parsing_op(
      "ParseExampleV2",
      text("(serialized: string, names: string, sparse_keys: string, dense_keys: string, ragged_keys: string, "
           "dense_defaults: Tdense; num_sparse: int >= 0, dense_shapes: list(shape) >= 0) "
           "-> (sparse_indices: num_sparse * int64, sparse_values: sparse_types, sparse_shapes: num_sparse * int64, "
           "dense_values: Tdense, ragged_values: ragged_value_types, ragged_row_splits: ragged_split_types) "
           "where sparse_types: ",
           kTypes, ", Tdense: ", kTypes, ", ragged_value_types: list bool >= 0, ragged_split_types: list index >= 0"),
      kEitherRank, {kExample}));
}

void add_sequence_ops(OpRegistry& ops) {
  std::string attrs =
      "Ncontext_sparse: int >= 0 = 0, Ncontext_dense: int >= 0 = 0, Nfeature_list_sparse: int >= 0 = 0, "
      "Nfeature_list_dense: int >= 0 = 0, context_dense_shapes: list(shape) >= 0 = [], "
      "feature_list_dense_shapes: list(shape) >= 0 = []";
  std::string outputs =
      "context_sparse_indices: Ncontext_sparse * int64, context_sparse_values: context_sparse_types, "
      "context_sparse_shapes: Ncontext_sparse * int64, context_dense_values: Tcontext_dense, "
      "feature_list_sparse_indices: Nfeature_list_sparse * int64, feature_list_sparse_values: "
      "feature_list_sparse_types, "
      "feature_list_sparse_shapes: Nfeature_list_sparse * int64, feature_list_dense_values: feature_list_dense_types";
  std::string types =
      text(" where context_sparse_types: ", kTypes, " = [], Tcontext_dense: ", kTypes,
           " = [], feature_list_dense_types: ", kTypes, " = [], feature_list_sparse_types: ", kTypes, " = []");
  ops.add(parsing_op("ParseSingleSequenceExample",
                     text("(serialized: string, ", kOptionalLists,
                          ": string, "
                          "context_sparse_keys: Ncontext_sparse * string, context_dense_keys: Ncontext_dense * string, "
                          "feature_list_sparse_keys: Nfeature_list_sparse * string, "
                          "feature_list_dense_keys: Nfeature_list_dense * string, "
                          "context_dense_defaults: Tcontext_dense, debug_name: string; ",
                          attrs, ") -> (", outputs, ")", types),
                     0, {kContext, kLists}));
  ops.add(parsing_op(
      "ParseSequenceExample",
      text("(serialized: string, debug_name: string, context_dense_defaults: Tcontext_dense; ", kOptionalLists,
           ": list(string) >= 0, context_sparse_keys: list(string) >= 0, context_dense_keys: list(string) >= 0, "
           "feature_list_sparse_keys: list(string) >= 0, feature_list_dense_keys: list(string) >= 0, ",
           attrs, ") -> (", outputs, ", feature_list_dense_lengths: Nfeature_list_dense * int64)", types),
      1, {kContext, kLists}));
}

void add_ops(OpRegistry& ops) {
  add_example_ops(ops);
  add_sequence_ops(ops);
  ops.add({
      .name = "DecodeJSONExample",
      .schema = "(json_examples: string) -> (binary_examples: string)",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {map_strings(c.input(0), [](std::string_view json) { return formats::example_from_json(json); })};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
