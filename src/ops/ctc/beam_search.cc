#include "ops/ctc/beam_search.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/limits.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kNone = -1;
constexpr size_t kBytesPerPrefix = 96;  // Roughly, in the tree and its index.

float log_sum(float a, float b) {
  if (a == kLogZero || b == kLogZero) {
    return std::max(a, b);
  }
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// A node of the tree of all the label sequences that have been in the beam.
struct Prefix {
  int64_t parent = kNone;
  int64_t label = kNone;
  int64_t place = kNone;  // In the beam.
};

struct Hypothesis {
  float total;  // Log probabilities: of all its alignments, and of those that end each way.
  float ending_in_blank;
  float ending_in_label;
  int64_t prefix;
  int64_t new_label = kNone;  // Follows the prefix. It enters the tree only if the hypothesis outlasts the frame.
};

struct IsLikelier {
  bool operator()(const Hypothesis& a, const Hypothesis& b) const { return a.total > b.total; }
};

class BeamSearch {
 public:
  BeamSearch(int64_t classes, int64_t width) : blank_(classes - 1), width_(width), child_by_label_(classes, kNone) {}

  void advance(std::span<const float> log_probabilities) {
    require_memory((tree_.size() + std::min(width_, std::ssize(beam_) * (blank_ + 1))) * kBytesPerPrefix);
    frame_ = log_probabilities;
    next_.clear();
    standing_.assign(beam_.size(), Standing::kKept);
    first_child_.assign(beam_.size(), kNone);
    next_sibling_.assign(beam_.size(), kNone);
    for (int64_t place = 0; place < std::ssize(beam_); ++place) {
      carry_on(place);
    }
    for (int64_t place = 0; place < std::ssize(beam_) && has_room_for(beam_[place].total); ++place) {
      if (standing_[place] != Standing::kAbandoned) {
        extend(place);
      }
    }
    settle();
  }

  std::vector<DecodedPath> best(int64_t count) const {
    std::vector<DecodedPath> paths(std::min(count, std::ssize(beam_)));
    for (size_t i = 0; i < paths.size(); ++i) {
      paths[i].score = beam_[i].total;
      for (int64_t node = beam_[i].prefix; node != 0; node = tree_[node].parent) {
        paths[i].labels.push_back(tree_[node].label);
      }
      std::ranges::reverse(paths[i].labels);
    }
    return paths;
  }

 private:
  // A hypothesis that is pushed out of the next beam may still be extended in this frame, unless its parent has since
  // come to its label. An exact search would extend it regardless, but would find other paths than TensorFlow does.
  enum class Standing { kKept, kPushedOut, kAbandoned };

  // A label counts again only after a blank.
  float reach_of(const Hypothesis& from, int64_t label) const {
    return label == tree_[from.prefix].label ? from.ending_in_blank : from.total;
  }

  bool has_room_for(float total) const {
    return total > kLogZero && (std::ssize(next_) < width_ || total > next_.front().total);
  }

  // `next_` is a heap with the least likely on top.
  void admit(const Hypothesis& hypothesis) {
    if (std::ssize(next_) == width_) {
      if (next_.front().new_label == kNone) {
        standing_[tree_[next_.front().prefix].place] = Standing::kPushedOut;
      }
      std::pop_heap(next_.begin(), next_.end(), IsLikelier());
      next_.pop_back();
    }
    next_.push_back(hypothesis);
    std::push_heap(next_.begin(), next_.end(), IsLikelier());
  }

  // The same labels a frame later: by a blank, by repeating the last label, or from the parent.
  void carry_on(int64_t place) {
    const Hypothesis& old = beam_[place];
    const Prefix& prefix = tree_[old.prefix];
    float by_label = old.ending_in_label;
    if (prefix.parent != kNone) {
      if (int64_t parent = tree_[prefix.parent].place; parent != kNone) {
        by_label = log_sum(by_label, reach_of(beam_[parent], prefix.label));
        next_sibling_[place] = first_child_[parent];
        first_child_[parent] = place;
      }
      by_label += frame_[prefix.label];
    }
    float by_blank = old.total + frame_[blank_];
    float total = log_sum(by_blank, by_label);
    admit({std::isnan(total) ? kLogZero : total, by_blank, by_label, old.prefix});  // NaN would have no order.
  }

  void extend(int64_t place) {
    for (int64_t child = first_child_[place]; child != kNone; child = next_sibling_[child]) {
      child_by_label_[tree_[beam_[child].prefix].label] = child;
    }
    const Hypothesis& from = beam_[place];
    for (int64_t label = 0; label < blank_; ++label) {
      if (int64_t child = child_by_label_[label]; child != kNone) {
        child_by_label_[label] = kNone;
        if (standing_[child] == Standing::kPushedOut) {
          standing_[child] = Standing::kAbandoned;
        }
      } else if (float total = reach_of(from, label) + frame_[label]; has_room_for(total)) {
        admit({total, kLogZero, total, from.prefix, label});
      }
    }
  }

  void settle() {
    for (const Hypothesis& old : beam_) {
      tree_[old.prefix].place = kNone;
    }
    beam_.swap(next_);
    std::sort(beam_.begin(), beam_.end(), IsLikelier());
    for (int64_t place = 0; place < std::ssize(beam_); ++place) {
      Hypothesis& hypothesis = beam_[place];
      if (hypothesis.new_label != kNone) {
        auto [found, is_new] = nodes_.try_emplace(hypothesis.prefix * blank_ + hypothesis.new_label, std::ssize(tree_));
        if (is_new) {
          tree_.push_back({hypothesis.prefix, hypothesis.new_label});
        }
        hypothesis.prefix = found->second;
        hypothesis.new_label = kNone;
      }
      tree_[hypothesis.prefix].place = place;
    }
  }

  int64_t blank_;
  int64_t width_;
  std::vector<Prefix> tree_ = {{.place = 0}};
  std::unordered_map<int64_t, int64_t> nodes_;            // By parent and label.
  std::vector<Hypothesis> beam_ = {{0, 0, kLogZero, 0}};  // Likeliest first.

  // For one frame. The last four hold or are indexed by places in the beam.
  std::span<const float> frame_;
  std::vector<Hypothesis> next_;
  std::vector<Standing> standing_;
  Dims first_child_;
  Dims next_sibling_;
  Dims child_by_label_;
};

}  // namespace

std::vector<DecodedPath> search_beam(const Frames& frames, int64_t example, int64_t width, int64_t count) {
  BeamSearch search(frames.classes(), width);
  std::vector<float> frame(frames.classes());
  for (int64_t time = 0; time < frames.length(example); ++time) {
    std::span<const float> logits = frames.logits(time, example);
    double normaliser = softmax_of_frame(logits, frame);
    std::ranges::transform(logits, frame.begin(), [&](float logit) { return static_cast<float>(logit - normaliser); });
    search.advance(frame);
  }
  return search.best(count);
}

}  // namespace graphmill::ops
