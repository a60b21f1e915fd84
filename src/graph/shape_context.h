// What a shape rule sees. A rule refuses with `invalid(...)`, which becomes a ValueError while the graph is built and
// an InvalidArgumentError in a run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/node.h"

namespace graphmill {

class ShapeContext {
 public:
  ShapeContext(const Node& node, std::vector<const TensorInfo*> inputs);

  const Node& node() const { return node_; }
  const AttrValue& attr(std::string_view name) const { return node_.attrs[name]; }
  int input_count() const { return static_cast<int>(inputs_.size()); }
  int output_count() const { return static_cast<int>(outputs_.size()); }
  std::string input_name(int i) const;  // As in the schema: "a", or "values[2]".

  const Shape& input(int i) const { return inputs_[i]->shape; }
  DType dtype(int i) const { return inputs_[i]->dtype; }
  // Each returns the input's shape; require_rank gives one without a rank that rank.
  Shape require_rank(int i, int rank) const;
  Shape require_min_rank(int i, int rank) const;
  Shape require_max_rank(int i, int rank) const;
  Shape require_same(int i, int j) const;  // Both shapes, merged.

  // Values are known for `static` inputs in a run, and wherever they follow from constants and shapes at build time.
  const Tensor& constant(int i) const { return inputs_[i]->constant; }  // False if unknown.
  std::optional<Dims> ints(int i) const;                                // Only if every element is known.
  std::optional<int64_t> int_scalar(int i) const;
  std::optional<PartialInts> partial_ints(int i) const;  // If at least the number of elements is known and small.
  Shape as_shape(int i) const;                           // A vector of extents. Refuses a negative one.

  Shape& output(int i) { return outputs_[i].shape; }
  // These let later rules see through an op. set_ints needs the output's shape set, and ignores a dtype that is not
  // int32 or int64 and a rank above 1.
  void set_ints(int i, PartialInts values);
  void set_constant(int i, Tensor value);
  void forward(int input, int output);  // The same shape and value.

  std::vector<TensorInfo> take_outputs() { return std::move(outputs_); }

 private:
  const Node& node_;
  std::vector<const TensorInfo*> inputs_;
  std::vector<TensorInfo> outputs_;
};

// Rules that many ops share.
void same_as_input(ShapeContext& c);     // Output 0 is like input 0.
void broadcast_inputs(ShapeContext& c);  // Output 0 is inputs 0 and 1, broadcast.
void same_as_all_inputs(ShapeContext& c);
void scalar_outputs(ShapeContext& c);

}  // namespace graphmill
