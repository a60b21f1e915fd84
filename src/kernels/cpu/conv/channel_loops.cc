#include "kernels/cpu/conv/channel_loops.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/conv/channel_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::conv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One vector of the channels of one window.
template <class Tag, class T = hn::TFromD<Tag>>
struct Lanes {
  using Vector = hn::Vec<Tag>;

  static HWY_INLINE Vector load(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store(Vector value, T* to) { hn::StoreU(value, Tag(), to); }
  static HWY_INLINE void add(Vector value, T* to) { store(hn::Add(load(to), value), to); }
  static HWY_INLINE Vector all(T value) { return hn::Set(Tag(), value); }

  HWY_INLINE Vector tap_count() const { return all(static_cast<T>(taps.size())); }

  HWY_INLINE Vector largest(T least) const {
    Vector best = all(least);
    for (const Tap& tap : taps) {
      Vector value = load(a + pixel + tap.pixel);
      best = hn::IfThenElse(hn::Gt(value, best), value, best);
    }
    return best;
  }

  std::span<const Tap> taps;
  const T* a;
  const T* b;
  T* result;
  int64_t channel;
  int64_t pixel;  // Both of these include the channel.
  int64_t output;
};

template <class T>
constexpr T kLeast = std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity()
                                                          : std::numeric_limits<T>::lowest();

struct Max {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    at.store(at.largest(std::numeric_limits<T>::lowest()), at.result + at.output);
  }
};

struct MaxGradient {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    auto best = at.largest(kLeast<T>);
    auto unclaimed = at.load(at.b + at.output);
    for (const Tap& tap : at.taps) {
      auto is_best = hn::Eq(at.load(at.a + at.pixel + tap.pixel), best);
      at.add(hn::IfThenElseZero(is_best, unclaimed), at.result + at.pixel + tap.pixel);
      unclaimed = hn::IfThenZeroElse(is_best, unclaimed);
    }
  }
};

struct Mean {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    auto sum = at.all(0);
    for (const Tap& tap : at.taps) {
      sum = hn::Add(sum, at.load(at.a + at.pixel + tap.pixel));
    }
    at.store(hn::Div(sum, at.tap_count()), at.result + at.output);
  }
};

struct MeanGradient {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    auto share = hn::Div(at.load(at.a + at.output), at.tap_count());
    for (const Tap& tap : at.taps) {
      at.add(share, at.result + at.pixel + tap.pixel);
    }
  }
};

struct WeightedSum {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    auto sum = at.all(0);
    for (const Tap& tap : at.taps) {
      sum = hn::MulAdd(at.load(at.a + at.pixel + tap.pixel), at.load(at.b + at.channel + tap.weight), sum);
    }
    at.store(sum, at.result + at.output);
  }
};

struct InputGradient {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    auto dy = at.load(at.a + at.output);
    for (const Tap& tap : at.taps) {
      at.add(hn::Mul(dy, at.load(at.b + at.channel + tap.weight)), at.result + at.pixel + tap.pixel);
    }
  }
};

struct FilterGradient {
  template <class Tag, class T>
  static HWY_INLINE void apply(const Lanes<Tag, T>& at) {
    auto dy = at.load(at.b + at.output);
    for (const Tap& tap : at.taps) {
      at.add(hn::Mul(dy, at.load(at.a + at.pixel + tap.pixel)), at.result + at.channel + tap.weight);
    }
  }
};

template <class Step, class Tag>
HWY_INLINE void step_through(const Run& run, int64_t begin, int64_t end, const void* a, const void* b, void* result) {
  using T = hn::TFromD<Tag>;
  for (int64_t window = 0; window < run.windows && begin < end; ++window) {
    for (int64_t channel = begin; channel < end; channel += hn::MaxLanes(Tag())) {
      Step::apply(Lanes<Tag>{run.taps, static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(result),
                             channel, window * run.pixel_step + channel, run.output + window * run.channels + channel});
    }
  }
}

template <class Step, class T>
void loop(const Run& given, const void* a, const void* b, void* result) {
  const Run run = given;  // A local, which the stores cannot alias.
  constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());
  int64_t in_vectors = run.channels / kLanes * kLanes;
  step_through<Step, hn::ScalableTag<T>>(run, 0, in_vectors, a, b, result);
  step_through<Step, hn::CappedTag<T, 1>>(run, in_vectors, run.channels, a, b, result);
}

template <class T>
void arg_max(const Run& run, const void* a, const void* /*b*/, void* result) {
  const T* x = static_cast<const T*>(a);
  int64_t* positions = static_cast<int64_t*>(result) + run.output;
  for (int64_t window = 0; window < run.windows; ++window) {
    for (int64_t channel = 0; channel < run.channels; ++channel) {
      int64_t shift = window * run.pixel_step + channel;
      int64_t position = run.taps[0].pixel + shift;
      T best = kLeast<T>;
      for (const Tap& tap : run.taps) {
        T value = x[tap.pixel + shift];
        position = value > best ? tap.pixel + shift : position;
        best = value > best ? value : best;
      }
      *positions++ = position;
    }
  }
}

template <class T>
constexpr ChannelLoops kFloatLoops = {
    &loop<Max, T>,          &arg_max<T>,           &loop<MaxGradient, T>,   &loop<Mean, T>,
    &loop<MeanGradient, T>, &loop<WeightedSum, T>, &loop<InputGradient, T>, &loop<FilterGradient, T>};
constexpr ChannelLoops kIntegerLoops = {&loop<Max, int64_t>, &arg_max<int64_t>, &loop<MaxGradient, int64_t>};

const ChannelLoops* own_channel_loops(DType dtype) {
  switch (dtype) {
    case DType::kFloat32: return &kFloatLoops<float>;
    case DType::kFloat64: return &kFloatLoops<double>;
    default: return &kIntegerLoops;
  }
}

}  // namespace
}  // namespace graphmill::cpu::conv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::conv {

HWY_EXPORT(own_channel_loops);

const ChannelLoops& channel_loops_for(DType dtype) { return *HWY_DYNAMIC_DISPATCH(own_channel_loops)(dtype); }

}  // namespace graphmill::cpu::conv
#endif
