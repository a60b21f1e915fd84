// Connectionist temporal classification (Graves et al., 2006): minus the log of the summed probability of all the
// alignments of a target with its frames.
#include <algorithm>
#include <cmath>

#include "ops/ctc/frames.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

// Sums grow with the sequence, so they are doubles. Their differences are small, and float32 does for those.
double log_sum(double a, double b, double c) {
  if (b > a) {
    std::swap(a, b);
  }
  if (c > a) {
    std::swap(a, c);
  }
  if (a == kLogZero) {
    return a + b + c;  // Keeps a NaN.
  }
  auto share = [a](double term) { return term == kLogZero ? 0.0F : std::exp(static_cast<float>(term - a)); };
  return a + std::log(1.0 + share(b) + share(c));
}

// The alignments of one example. Its states are the labels, with a blank before, between and after them.
class Lattice {
 public:
  Lattice(const Frames& frames, int64_t example, const Dims& labels, bool merges_repeats)
      : frames_(frames),
        example_(example),
        length_(frames.length(example)),
        state_count_(2 * std::ssize(labels) + 1),
        states_(state_count_ + 2 * kMargin, {frames.blank(), true, false}),
        forward_(DType::kFloat64, {length_ + 1, std::ssize(states_)}),
        normalisers_(length_) {
    for (size_t i = 0; i < labels.size(); ++i) {
      bool needs_blank = merges_repeats && i > 0 && labels[i] == labels[i - 1];
      states_[kMargin + 2 * i + 1] = {labels[i], merges_repeats, !needs_blank};
    }
  }

  // Returns the loss, and writes its gradient into this example's frames of `gradient`.
  float solve(std::span<float> gradient) {
    for (int64_t time = 0; time < length_; ++time) {
      normalisers_[time] = softmax_of_frame(frames_.logits(time, example_), frame_of(gradient, time));
    }
    double log_total = sum_forwards();
    if (log_total != kLogZero) {
      subtract_occupancies(log_total, gradient);
    }
    return static_cast<float>(-log_total);
  }

 private:
  struct State {
    int64_t label;
    bool may_repeat;
    bool may_skip_blank;  // Whether it can follow the state two before.
  };

  static constexpr int64_t kMargin = 2;  // Unreachable states at both ends, so that neighbours need no checks.

  std::span<float> frame_of(std::span<float> all, int64_t time) const {
    return all.subspan(frames_.offset(time, example_), frames_.classes());
  }

  // The log probability of reaching each state with the first `steps` frames.
  std::span<double> reached(int64_t steps) const {
    return forward_.elements<double>().subspan(steps * states_.size(), states_.size());
  }

  // An alignment advances at most two states a frame, from the start and to the end.
  int64_t first_state(int64_t time) const {
    return kMargin + std::max<int64_t>(state_count_ - 2 * (length_ - time), 0);
  }
  int64_t end_state(int64_t time) const { return kMargin + std::min(state_count_, 2 * (time + 1)); }

  double sum_forwards() const {
    std::ranges::fill(forward_.elements<double>(), kLogZero);
    reached(0)[kMargin] = 0;
    for (int64_t time = 0; time < length_; ++time) {
      std::span<const float> logits = frames_.logits(time, example_);
      std::span<const double> before = reached(time);
      std::span<double> after = reached(time + 1);
      for (int64_t s = first_state(time); s < end_state(time); ++s) {
        const State& state = states_[s];
        after[s] = log_sum(state.may_repeat ? before[s] : kLogZero, before[s - 1],
                           state.may_skip_blank ? before[s - 2] : kLogZero) +
                   (logits[state.label] - normalisers_[time]);
      }
    }
    int64_t last = kMargin + state_count_ - 1;
    return log_sum(reached(length_)[last], reached(length_)[last - 1], kLogZero);
  }

  // The gradient is the softmax less the share of the alignments that emit each class in that frame.
  void subtract_occupancies(double log_total, std::span<float> gradient) const {
    std::vector<double> later(states_.size(), kLogZero);  // Of finishing from each state of the next frame.
    std::vector<double> current(states_.size());
    later[kMargin + state_count_ - 1] = 0;
    for (int64_t time = length_ - 1; time >= 0; --time) {
      std::span<const float> logits = frames_.logits(time, example_);
      std::span<float> frame = frame_of(gradient, time);
      std::span<const double> arrived = reached(time + 1);
      std::ranges::fill(current, kLogZero);
      for (int64_t s = first_state(time); s < end_state(time); ++s) {
        const State& state = states_[s];
        double rest = log_sum(state.may_repeat ? later[s] : kLogZero, later[s + 1],
                              states_[s + 2].may_skip_blank ? later[s + 2] : kLogZero);
        frame[state.label] -= std::exp(static_cast<float>(arrived[s] + rest - log_total));
        current[s] = rest + (logits[state.label] - normalisers_[time]);
      }
      later.swap(current);
    }
  }

  const Frames& frames_;
  int64_t example_;
  int64_t length_;
  int64_t state_count_;
  std::vector<State> states_;
  Tensor forward_;
  std::vector<double> normalisers_;
};

std::vector<Dims> targets_of(const KernelContext& c, int64_t batch_size) {
  Positions positions(c.input(1));
  positions.require_within({batch_size}, "labels_indices");
  std::vector<Dims> targets(batch_size);
  for (int64_t entry : positions.sorted_order()) {
    targets[positions[entry][0]].push_back(c.input(2).elements<const int32_t>()[entry]);
  }
  return targets;
}

// As in TensorFlow, values from the blank upwards may pad the end of a target.
Dims without_padding(Dims target, int64_t example, const Frames& frames) {
  while (!target.empty() && target.back() >= frames.blank()) {
    target.pop_back();
  }
  for (int64_t label : target) {
    if (label < 0 || label >= frames.blank()) {
      invalid("example ", example, " has the label ", label, ", but inputs has ", frames.classes(),
              " classes, of which the last is the blank, so labels must be in [0, ", frames.blank(), ").");
    }
  }
  return target;
}

// The labels to align for each example, or nothing for one that is left out.
std::vector<std::optional<Dims>> checked_targets(const KernelContext& c, const Frames& frames) {
  std::vector<std::optional<Dims>> checked;
  for (const Dims& target : targets_of(c, frames.batch_size())) {
    int64_t example = std::ssize(checked);
    if (target.empty()) {
      invalid("example ", example, " of the ", frames.batch_size(), " in inputs has no labels; each needs at least 1.");
    }
    Dims labels = without_padding(target, example, frames);
    if (c.attr("preprocess_collapse_repeated").as_bool()) {
      labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    }
    bool fits = std::ssize(target) <= frames.length(example);
    if (!fits && !c.attr("ignore_longer_outputs_than_inputs").as_bool()) {
      invalid("example ", example, " has ", target.size(), " labels but only ", frames.length(example),
              " time steps. Give it more steps, or pass ignore_longer_outputs_than_inputs=True to leave it out.");
    }
    checked.push_back(fits ? std::optional(std::move(labels)) : std::nullopt);
  }
  return checked;
}

Tensors loss_kernel(KernelContext& c) {
  Frames frames(c.input(0), c.input(3), ErrorCode::kInvalidArgument);
  std::vector<std::optional<Dims>> targets = checked_targets(c, frames);
  bool merges_repeats = c.attr("ctc_merge_repeated").as_bool();
  Tensor losses = Tensor::zeros(DType::kFloat32, {frames.batch_size()});
  Tensor gradient = Tensor::zeros(DType::kFloat32, c.input(0).dims());
  constexpr int64_t kCallsPerLabel = 12;
  int64_t mean_labels = c.input(2).size() / std::max<int64_t>(frames.batch_size(), 1);
  frames.for_each_example(frames.classes() + kCallsPerLabel * mean_labels, [&](int64_t example) {
    if (const std::optional<Dims>& labels = targets[example]) {
      Lattice lattice(frames, example, *labels, merges_repeats);
      losses.elements<float>()[example] = lattice.solve(gradient.elements<float>());
    }
  });
  return {losses, gradient};
}

void loss_shape(ShapeContext& c) {
  int64_t rank = require_entries(c, 1, 2).rank;
  if (rank != kUnknown && rank != 2) {
    invalid("labels must be a sparse matrix of [batch, label], but has ", rank, " dimensions.");
  }
  c.output(1) = require_frames(c, 3);
  c.output(0) = {c.output(1)[1]};
}

Gradients loss_gradient(GradContext& c) {
  if (c.raw_grad(1)) {
    fail(ErrorCode::kLookupError, "ctc_loss has no second derivative.");
  }
  return {c.output(1) * expand_dims(c.grad(0), 1)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "CTCLoss",
      .schema = "(inputs: float32, labels_indices: int64, labels_values: int32, sequence_length: int32; "
                "preprocess_collapse_repeated: bool = false, ctc_merge_repeated: bool = true, "
                "ignore_longer_outputs_than_inputs: bool = false) -> (loss: float32, gradient: float32)",
      .shape = loss_shape,
      .gradient = loss_gradient,
      .kernel = loss_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
