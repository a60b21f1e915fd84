#include "ops/random/class_distributions.h"

#include <bit>
#include <numeric>

namespace graphmill::ops {
namespace {

uint64_t two_words(WordReader& reader) {
  uint64_t low = reader.word();
  return uint64_t{reader.word()} << 32 | low;
}

// Uniform in [0, bound). The few lowest words are rejected, since they would favour some results.
uint64_t draw_below(uint64_t bound, WordReader& reader) {
  constexpr uint64_t kWordCount = uint64_t{1} << 32;
  if (bound > kWordCount) {
    return two_words(reader) % bound;
  }
  uint32_t word = reader.word();
  while (word < kWordCount % bound) {
    word = reader.word();
  }
  return word % bound;
}

class UniformClasses final : public ClassDistribution {
 public:
  explicit UniformClasses(int64_t count) : count_(count) {}

  int64_t draw(WordReader& reader) const override { return static_cast<int64_t>(two_words(reader) % count_); }
  float probability(int64_t /*id*/) const override { return static_cast<float>(1 / static_cast<double>(count_)); }
  int64_t support_size() const override { return count_; }

 private:
  int64_t count_;
};

class LogUniformClasses final : public ClassDistribution {
 public:
  explicit LogUniformClasses(int64_t count) : count_(count), log_range_(std::log1p(static_cast<double>(count))) {}

  int64_t draw(WordReader& reader) const override {
    auto rank = static_cast<uint64_t>(std::exp(reader.uniform<double>() * log_range_));
    return static_cast<int64_t>((rank - 1) % count_);  // Rounding can reach one past the last class.
  }
  float probability(int64_t id) const override {
    return static_cast<float>(std::log1p(1 / (static_cast<double>(id) + 1)) / log_range_);
  }
  int64_t support_size() const override { return count_; }

 private:
  int64_t count_;
  double log_range_;
};

// The counts are also kept as a Fenwick tree, so that a draw and an observation take logarithmic time.
class LearnedClasses final : public ClassDistribution {
 public:
  explicit LearnedClasses(int64_t count)
      : count_storage_(DType::kInt64, {count}),
        sum_storage_(DType::kInt64, {count}),
        counts_(count_storage_.elements<int64_t>()),
        sums_(sum_storage_.elements<int64_t>()),
        total_(count) {
    std::ranges::fill(counts_, 1);
    for (int64_t end = 1; end <= count; ++end) {
      sums_[end - 1] = span_of(end);
    }
  }

  int64_t draw(WordReader& reader) const override {
    auto remaining = static_cast<int64_t>(draw_below(total_, reader));
    int64_t id = 0;
    for (auto step = static_cast<int64_t>(std::bit_floor(sums_.size())); step > 0; step /= 2) {
      if (id + step <= support_size() && sums_[id + step - 1] <= remaining) {
        id += step;
        remaining -= sums_[id - 1];
      }
    }
    return id;
  }

  float probability(int64_t id) const override {
    if (id < 0 || id >= support_size()) {
      invalid("true_classes holds ", id, ", which is outside [0, range_max) = [0, ", support_size(), ").");
    }
    return static_cast<float>(counts_[id]) / static_cast<float>(total_);
  }

  int64_t support_size() const override { return std::ssize(counts_); }

  void observe(const Tensor& classes) override {
    for (int64_t id : classes.elements<int64_t>()) {
      ++counts_[id];
      ++total_;
      for (int64_t end = id + 1; end <= support_size(); end += span_of(end)) {
        ++sums_[end - 1];
      }
    }
  }

 private:
  // How many counts before `end` the tree's entry for it sums.
  static int64_t span_of(int64_t end) { return end & -end; }

  // Tensors, so that an absurd range is a ResourceExhausted error.
  Tensor count_storage_;
  Tensor sum_storage_;
  std::span<int64_t> counts_;
  std::span<int64_t> sums_;
  int64_t total_;
};

// Walker's alias method: a draw picks a slot evenly, and then the slot's own class or its alias.
class WeightedClasses final : public ClassDistribution {
 public:
  explicit WeightedClasses(std::vector<float> weights)
      : weights_(std::move(weights)),
        total_(std::accumulate(weights_.begin(), weights_.end(), 0.0)),
        support_size_(std::ranges::count_if(weights_, [](float weight) { return weight > 0; })),
        slots_(weights_.size()) {
    fill_slots();
  }

  int64_t draw(WordReader& reader) const override {
    auto choice = reader.uniform<float>();
    auto id = static_cast<int64_t>(reader.word() % slots_.size());
    return choice < slots_[id].own_share ? id : slots_[id].alias;
  }
  float probability(int64_t id) const override {
    return id < 0 || id >= std::ssize(weights_) ? 0 : static_cast<float>(weights_[id] / total_);
  }
  int64_t support_size() const override { return support_size_; }

 private:
  struct Slot {
    float own_share = 1;
    int64_t alias = 0;
  };

  void fill_slots() {
    std::vector<double> shares(weights_.size());
    std::vector<int64_t> light;
    std::vector<int64_t> heavy;
    for (int64_t id = 0; id < std::ssize(weights_); ++id) {
      shares[id] = weights_[id] * static_cast<double>(weights_.size()) / total_;
      (shares[id] < 1 ? light : heavy).push_back(id);
    }
    while (!light.empty() && !heavy.empty()) {
      int64_t owner = light.back();
      int64_t filler = heavy.back();
      light.pop_back();
      slots_[owner] = {static_cast<float>(shares[owner]), filler};
      shares[filler] -= 1 - shares[owner];
      if (shares[filler] < 1) {
        heavy.pop_back();
        light.push_back(filler);
      }
    }
  }

  std::vector<float> weights_;
  double total_;
  int64_t support_size_;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<ClassDistribution> uniform_classes(int64_t count) { return std::make_unique<UniformClasses>(count); }

std::unique_ptr<ClassDistribution> log_uniform_classes(int64_t count) {
  return std::make_unique<LogUniformClasses>(count);
}

std::unique_ptr<ClassDistribution> learned_classes(int64_t count) { return std::make_unique<LearnedClasses>(count); }

std::unique_ptr<ClassDistribution> weighted_classes(std::vector<float> weights) {
  for (int64_t id = 0; id < std::ssize(weights); ++id) {
    if (!std::isfinite(weights[id]) || weights[id] < 0) {
      invalid("class ", id, " has the weight ", double{weights[id]}, ", but weights must be finite and not negative.");
    }
  }
  if (std::ranges::all_of(weights, [](float weight) { return weight == 0; })) {
    invalid("every class has the weight 0, so there is none to draw.");
  }
  return std::make_unique<WeightedClasses>(std::move(weights));
}

}  // namespace graphmill::ops
