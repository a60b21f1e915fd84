#include "kernels/cpu/resample.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/resample.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;
using Narrow = hn::CappedTag<float, 4>;  // Holds a whole pixel of a picture.
using Single = hn::CappedTag<float, 1>;

constexpr int64_t kValuesPerTask = 1 << 15;
constexpr int64_t kCubicTaps = 4;

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const float* from) {
  return hn::LoadU(tag, from);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load(Tag tag, const uint8_t* from) {
  return hn::ConvertTo(tag, hn::PromoteTo(hn::Rebind<int32_t, Tag>(), hn::LoadU(hn::Rebind<uint8_t, Tag>(), from)));
}

struct Linear {
  static constexpr bool kIsOrdered = true;
  static constexpr int64_t taps() { return 2; }

  template <class Tag, class Source>
  HWY_INLINE hn::Vec<Tag> mix(Tag tag, const float* weights, Source source) const {
    auto first = load(tag, source(0));
    return hn::Add(first, hn::Mul(hn::Sub(load(tag, source(1)), first), hn::Set(tag, weights[1])));
  }
};

// A count that is fixed when compiling unrolls.
template <int64_t kFixedCount = 0>
struct Weighted {
  static constexpr bool kIsOrdered = false;
  int64_t taps() const { return kFixedCount != 0 ? kFixedCount : count; }

  template <class Tag, class Source>
  HWY_INLINE hn::Vec<Tag> mix(Tag tag, const float* weights, Source source) const {
    auto total = hn::Mul(load(tag, source(0)), hn::Set(tag, weights[0]));
    const int64_t end = taps();
#pragma GCC unroll 4
    for (int64_t tap = 1; tap < end; ++tap) {
      total = hn::MulAdd(load(tag, source(tap)), hn::Set(tag, weights[tap]), total);
    }
    return total;
  }

  int64_t count;
};

template <class Mixer, class T>
void mix_rows(Mixer mixer, const T* const* rows, const float* weights, int64_t size, float* HWY_RESTRICT to) {
  auto lanes = static_cast<int64_t>(hn::Lanes(Wide()));
  int64_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    hn::StoreU(mixer.mix(Wide(), weights, [&](int64_t tap) { return rows[tap] + i; }), Wide(), to + i);
  }
  for (; i < size; ++i) {
    hn::StoreU(mixer.mix(Single(), weights, [&](int64_t tap) { return rows[tap] + i; }), Single(), to + i);
  }
}

// Mixes the columns of one row. A pixel's last vector spills into the next pixel, which is written after it; so the
// pixels at the end, where it would spill out of a row, go number by number.
template <class Mixer>
class ColumnMixer {
 public:
  ColumnMixer(Mixer mixer, const Taps& taps, int64_t source_width, int64_t channels)
      : mixer_(mixer),
        weights_(taps.weights.data()),
        offsets_(taps.pixels),
        channels_(channels),
        width_(std::ssize(taps.pixels) / taps.count),
        is_wide_(channels >= static_cast<int64_t>(hn::Lanes(Wide()))) {
    // NOLINTNEXTLINE(bugprone-branch-clone): they are the same only where vectors are short.
    auto lanes = static_cast<int64_t>(is_wide_ ? hn::Lanes(Wide()) : hn::Lanes(Narrow()));
    int64_t reach = (channels + lanes - 1) / lanes * lanes;
    for (int64_t& offset : offsets_) {
      offset *= channels;
    }
    auto spills = [&](int64_t offset) { return offset + reach > source_width * channels; };
    int64_t safe_reads = (std::ranges::find_if(offsets_, spills) - offsets_.begin()) / taps.count;
    vector_width_ = std::clamp<int64_t>(width_ - (reach - 1) / channels, 0, safe_reads);
  }

  template <class T>
  void run(const T* row, float* to) const {
    if (is_wide_) {  // NOLINT(bugprone-branch-clone)
      pixels(Wide(), row, 0, vector_width_, to);
    } else {
      pixels(Narrow(), row, 0, vector_width_, to);
    }
    pixels(Single(), row, vector_width_, width_, to);
  }

 private:
  template <class Tag, class T>
  HWY_INLINE void pixels(Tag tag, const T* row, int64_t begin, int64_t end, float* HWY_RESTRICT to) const {
    // Copies, since the compiler takes it that a vector store may change any member.
    const Mixer mixer = mixer_;
    const int64_t channels = channels_;
    const int64_t* offsets = offsets_.data() + begin * mixer.taps();
    const float* weights = weights_ + begin * mixer.taps();
    for (int64_t x = begin; x < end; ++x, offsets += mixer.taps(), weights += mixer.taps()) {
      int64_t channel = 0;
      do {
        auto mixed = mixer.mix(tag, weights, [&](int64_t tap) { return row + offsets[tap] + channel; });
        hn::StoreU(mixed, tag, to + x * channels + channel);
        channel += hn::Lanes(tag);
      } while (channel < channels);
    }
  }

  Mixer mixer_;
  const float* weights_;
  Dims offsets_;
  int64_t channels_;
  int64_t width_;
  bool is_wide_;
  int64_t vector_width_;
};

// Rows are counted through the whole batch.
template <class Mixer, class T>
class Resampler {
 public:
  Resampler(const Tensor& images, const Taps& rows, const Taps& columns, Mixer row_mixer, Mixer column_mixer,
            const Tensor& result)
      : rows_(rows),
        row_mixer_(row_mixer),
        columns_(column_mixer, columns, images.dims()[2], images.dims()[3]),
        source_(images.elements<T>().data()),
        source_height_(images.dims()[1]),
        source_size_(images.dims()[2] * images.dims()[3]),
        target_(result.elements<float>().data()),
        height_(result.dims()[1]),
        size_(result.dims()[2] * result.dims()[3]),
        batch_(result.dims()[0]) {}

  // Columns cost the most, so they are mixed while there are the fewest rows.
  void run() const {
    parallel_for(batch_ * height_, kValuesPerTask / size_ + 1, [&](int64_t begin, int64_t end) {
      if constexpr (!Mixer::kIsOrdered) {
        if (height_ <= source_height_) {
          rows_then_columns(begin, end);
          return;
        }
      }
      columns_then_rows(begin, end);
    });
  }

 private:
  int64_t source_row(int64_t row, int64_t tap) const {
    return row / height_ * source_height_ + rows_.pixels[row % height_ * rows_.count + tap];
  }
  const float* weights_of(int64_t row) const { return &rows_.weights[row % height_ * rows_.count]; }

  void rows_then_columns(int64_t begin, int64_t end) const {
    std::vector<float> mixed(source_size_);
    std::vector<const T*> sources(rows_.count);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t tap = 0; tap < rows_.count; ++tap) {
        sources[tap] = source_ + source_row(row, tap) * source_size_;
      }
      mix_rows(row_mixer_, sources.data(), weights_of(row), source_size_, mixed.data());
      columns_.run(mixed.data(), target_ + row * size_);
    }
  }

  // A ring keeps the source rows whose columns are mixed, for the next targets to use again.
  void columns_then_rows(int64_t begin, int64_t end) const {
    Tensor ring(DType::kFloat32, {rows_.count, size_});
    Dims held(rows_.count, -1);
    std::vector<const float*> sources(rows_.count);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t tap = 0; tap < rows_.count; ++tap) {
        int64_t wanted = source_row(row, tap);
        int64_t slot = wanted % row_mixer_.taps();
        float* mixed = &ring.elements<float>()[slot * size_];
        if (std::exchange(held[slot], wanted) != wanted) {
          columns_.run(source_ + wanted * source_size_, mixed);
        }
        sources[tap] = mixed;
      }
      mix_rows(row_mixer_, sources.data(), weights_of(row), size_, target_ + row * size_);
    }
  }

  const Taps& rows_;
  Mixer row_mixer_;
  ColumnMixer<Mixer> columns_;
  const T* source_;
  int64_t source_height_;
  int64_t source_size_;  // Of a row, as size_ is.
  float* target_;
  int64_t height_;
  int64_t size_;
  int64_t batch_;
};

template <class T>
void resample_from(const Tensor& images, const Taps& rows, const Taps& columns, Mixing mixing, const Tensor& result) {
  if (mixing == Mixing::kLinear) {
    Resampler<Linear, T>(images, rows, columns, {}, {}, result).run();
  } else if (rows.count == kCubicTaps && columns.count == kCubicTaps) {
    Resampler<Weighted<kCubicTaps>, T>(images, rows, columns, {}, {}, result).run();
  } else {
    Resampler<Weighted<>, T>(images, rows, columns, {rows.count}, {columns.count}, result).run();
  }
}

void own_resample(const Tensor& images, const Taps& rows, const Taps& columns, Mixing mixing, const Tensor& result) {
  if (images.dtype() == DType::kUInt8) {
    resample_from<uint8_t>(images, rows, columns, mixing, result);
  } else {
    resample_from<float>(images, rows, columns, mixing, result);
  }
}

}  // namespace
}  // namespace graphmill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu {

HWY_EXPORT(own_resample);

void resample(const Tensor& images, const Taps& rows, const Taps& columns, Mixing mixing, const Tensor& result) {
  HWY_DYNAMIC_DISPATCH(own_resample)(images, rows, columns, mixing, result);
}

}  // namespace graphmill::cpu
#endif
