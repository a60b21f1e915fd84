// Builds graph nodes like formulas, in the graph and scope of this thread's innermost `Building` (see graph.h).
#pragma once

#include <string_view>

#include "graph/node.h"

namespace graphmill {

// Type attributes and list lengths follow from the inputs. The name is the type unless given, and is made unique.
const Node& make_node(std::string_view type, Outputs inputs, Attrs attrs = {}, std::string_view name = {});
Output make(std::string_view type, Outputs inputs, Attrs attrs = {}, std::string_view name = {});  // Its output 0.

Output constant(Tensor value, std::string_view name = {});
Output scalar(DType dtype, double value);
Output int_scalar(int64_t value, DType dtype = DType::kInt32);
Output int_vector(const Dims& values, DType dtype = DType::kInt32);

// These give constants when the static shape allows. A resource handle stands for its variable's value.
Output shape_of(Output x, DType dtype = DType::kInt32);
Output rank_of(Output x);
Output size_of(Output x, DType dtype = DType::kInt32);
Output zeros_like(Output x);
Output ones_like(Output x);

// An Output, or a number that takes the dtype of the Output beside it.
struct Term {
  Term(Output output) : output(output) {}  // NOLINT(google-explicit-constructor)
  Term(double number) : number(number) {}  // NOLINT(google-explicit-constructor)
  Output output;
  double number = 0;
};

Output binary(std::string_view type, Term a, Term b);
inline Output operator-(Output x) { return make("Neg", {x}); }
inline Output operator+(Term a, Term b) { return binary("Add", a, b); }
inline Output operator-(Term a, Term b) { return binary("Sub", a, b); }
inline Output operator*(Term a, Term b) { return binary("Mul", a, b); }
inline Output operator/(Term a, Term b) { return binary("RealDiv", a, b); }
inline Output operator<(Term a, Term b) { return binary("Less", a, b); }
inline Output operator>(Term a, Term b) { return binary("Greater", a, b); }
inline Output operator<=(Term a, Term b) { return binary("LessEqual", a, b); }
inline Output operator>=(Term a, Term b) { return binary("GreaterEqual", a, b); }
inline Output equal(Term a, Term b) { return binary("Equal", a, b); }
inline Output square(Output x) { return make("Square", {x}); }
inline Output sqrt(Output x) { return make("Sqrt", {x}); }
inline Output exp(Output x) { return make("Exp", {x}); }
inline Output log(Output x) { return make("Log", {x}); }
inline Output select(Output condition, Output a, Output b) { return make("Select", {condition, a, b}); }

Output cast(Output x, DType dtype);  // x itself if it has that dtype.
Output conj(Output x);               // x itself if it is real.
Output reshape(Output x, Output shape);
Output expand_dims(Output x, int64_t axis);
Output sum(Output x, Output axes, bool keep_dims = false);
Output sum(Output x, const Dims& axes, bool keep_dims = false);
Output stack(Outputs values);
Output concat(Outputs values, int64_t axis);
Output range(Output begin, Output end);
// Of a vector: v[index], v[begin:end], and without an end v[begin:].
Output element(Output vector, int64_t index);
Output subvector(Output vector, int64_t begin, std::optional<int64_t> end = std::nullopt);

}  // namespace graphmill
