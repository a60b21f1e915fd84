// Softmax along the last axis, and the cross entropies that are built on it.
#include <limits>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kLastAxis = -1;

// Half precision would lose the sum over many classes.
Value widened(Value x) { return cast(x, ir::compute_dtype(x.dtype())); }

// Shifting each row by its largest logit keeps the exponentials from overflowing. Whatever goes unused is dropped.
struct Softmax {
  explicit Softmax(Value logits)
      : largest(max(logits, {kLastAxis}, kKeepDims)),
        shifted(logits - largest),
        exponentials(exp(shifted)),
        total(sum(exponentials, {kLastAxis}, kKeepDims)) {}

  Value probabilities() const { return exponentials * (1 / total); }
  Value log_probabilities() const { return shifted - log(total); }

  Value largest;
  Value shifted;
  Value exponentials;
  Value total;
};

Output row_sums(Output x) { return sum(x, Dims{kLastAxis}, kKeepDims); }

Output softmax_backprop(Output dy, Output probabilities) { return (dy - row_sums(dy * probabilities)) * probabilities; }

void softmax_shape(ShapeContext& c) { c.output(0) = c.require_min_rank(0, 1); }

void add_softmax(OpRegistry& ops) {
  ops.add({
      .name = "Softmax",
      .schema = "(logits: T) -> (softmax: T) where T: floating",
      .shape = softmax_shape,
      .gradient = [](GradContext& c) -> Gradients { return {softmax_backprop(c.grad(0), c.output(0))}; },
      .lower = [](LowerContext& c) -> Values {
        return {cast(Softmax(widened(c.input(0))).probabilities(), c.output_dtype(0))};
      },
  });
  ops.add({
      .name = "LogSoftmax",
      .schema = "(logits: T) -> (logsoftmax: T) where T: floating",
      .shape = softmax_shape,
      .gradient = [](GradContext& c) -> Gradients {
        const Output dy = c.grad(0);
        return {dy - row_sums(dy) * exp(c.output(0))};
      },
      .lower = [](LowerContext& c) -> Values {
        return {cast(Softmax(widened(c.input(0))).log_probabilities(), c.output_dtype(0))};
      },
  });
}

// A cross entropy's second output is the gradient of its first, so only second derivatives flow into it.
Output logits_gradient(GradContext& c, Output logits) {
  const Output through_loss = expand_dims(c.grad(0), kLastAxis) * c.output(1);
  if (!c.raw_grad(1)) {
    return through_loss;
  }
  return through_loss + softmax_backprop(c.grad(1), make("Softmax", {logits}));
}

void cross_entropy_shape(ShapeContext& c) {
  const Shape both = broadcast_shapes(c.require_max_rank(0, 2), c.require_max_rank(1, 2));
  if (both.has_rank() && both.rank() != 2) {
    invalid("logits and labels must be [examples, classes] matrices, but have shapes ", c.input(0), " and ", c.input(1),
            ".");
  }
  c.output(0) = {both[0]};
  c.output(1) = {both[0], both[1]};
}

Gradients cross_entropy_gradient(GradContext& c) {
  if (!c.needs(1) && !c.raw_grad(1)) {
    return {logits_gradient(c, c.input(0))};
  }
  const Output logits = make("BroadcastTo", {c.input(0), shape_of(c.output(1))});
  const Output through_loss = -expand_dims(c.grad(0), kLastAxis) * make("LogSoftmax", {logits});
  return {logits_gradient(c, logits), c.raw_grad(1) ? through_loss - c.grad(1) : through_loss};
}

Values lower_cross_entropy(LowerContext& c) {
  const Softmax softmax(broadcast_to(widened(c.input(0)), c.output_dims(1)));
  const Value labels = widened(c.input(1));
  const Value loss = sum(labels * (log(softmax.total) - softmax.shifted), {kLastAxis});
  return {cast(loss, c.output_dtype(0)), cast(softmax.probabilities() - labels, c.output_dtype(1))};
}

void sparse_cross_entropy_shape(ShapeContext& c) {
  const Shape logits = c.require_rank(0, 2);
  const int64_t labels = c.require_rank(1, 1)[0];
  const std::optional<int64_t> examples = merge_extents(logits[0], labels);
  if (!examples) {
    invalid("there are ", logits[0], " rows of logits but ", labels, " labels; each row needs one label.");
  }
  if (logits[1] == 0) {
    invalid("logits need at least one class, but have shape ", logits, ".");
  }
  c.output(0) = {*examples};
  c.output(1) = {*examples, logits[1]};
}

// The labels as a column, in the narrowest dtype that can count the classes.
Value checked_labels(Value labels, Value logits) {
  const int64_t classes = logits.dim(1);
  const Value wide = cast(labels, DType::kInt64);
  const Value is_valid = (wide >= 0) & (wide < static_cast<double>(classes));
  check(is_valid, labels, [classes](const Dims& position, const std::string& label) {
    return text("labels", position, " is ", label, ", which is outside the valid range of [0, ", classes,
                "): the logits have ", classes,
                " classes, counted from 0.\nFix: number the classes from 0, and give the "
                "last layer one unit for each:\n    names, labels = np.unique(labels, return_inverse=True)");
  });
  const bool fits_int32 = classes <= std::numeric_limits<int32_t>::max();
  // Replacing a bad label leaves the check above as the only complaint about it.
  const Value safe = cast(select(is_valid, wide, 0), fits_int32 ? DType::kInt32 : DType::kInt64);
  return reshape(safe, {labels.size(), 1});
}

Values lower_sparse_cross_entropy(LowerContext& c) {
  const Value logits = c.input(0);
  const int64_t examples = logits.dim(0);
  const int64_t classes = logits.dim(1);
  const Value labels = checked_labels(c.input(1), logits);
  const Softmax softmax(widened(logits));

  // A sum over the row fuses with the softmax, where a gather would need all the logits in memory.
  const Value is_label = equal(c.builder().iota(labels.dtype(), classes), labels);
  const Value chosen = sum(select(is_label, widened(logits), 0), {kLastAxis}, kKeepDims);
  const Value loss = reshape(log(softmax.total) - (chosen - softmax.largest), {examples});

  const Value one_hot = cast(is_label, loss.dtype());
  return {cast(loss, c.output_dtype(0)), cast(softmax.probabilities() - one_hot, c.output_dtype(1))};
}

void add_cross_entropies(OpRegistry& ops) {
  ops.add({
      .name = "SoftmaxCrossEntropyWithLogits",
      .schema = "(features: T, labels: T) -> (loss: T, backprop: T) where T: floating",
      .broadcasts = true,
      .shape = cross_entropy_shape,
      .gradient = cross_entropy_gradient,
      .lower = lower_cross_entropy,
  });
  ops.add({
      .name = "SparseSoftmaxCrossEntropyWithLogits",
      .schema = "(features: T, labels: Tlabels) -> (loss: T, backprop: T) where T: floating, Tlabels: index = int64",
      .shape = sparse_cross_entropy_shape,
      .gradient = [](GradContext& c) -> Gradients { return {logits_gradient(c, c.input(0))}; },
      .lower = lower_sparse_cross_entropy,
  });
}

const OpFamily kSoftmax(add_softmax);
const OpFamily kCrossEntropies(add_cross_entropies);

}  // namespace
}  // namespace graphmill::ops
