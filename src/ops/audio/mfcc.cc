// Mel-frequency cepstral coefficients: the cosine transform of the logarithms of a spectrum's bands.
#include <cmath>
#include <numbers>
#include <numeric>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

constexpr double kQuietestBand = 1e-12;
constexpr int64_t kMostBands = 1 << 12;

double mel_of(double hertz) { return 1127 * std::log1p(hertz / 700); }

// Triangles that are evenly spaced on the mel scale, each reaching from the peak of one neighbour to the other's.
class Filterbank {
 public:
  Filterbank(int64_t bins, double sample_rate, double lowest, double highest, int64_t bands) : bands_(bands) {
    double hertz_per_bin = sample_rate / 2 / static_cast<double>(bins - 1);
    double spacing = (mel_of(highest) - mel_of(lowest)) / static_cast<double>(bands + 1);
    // TensorFlow starts one bin above the nearest to the lower limit.
    auto first = static_cast<int64_t>(std::min(lowest / hertz_per_bin + 1.5, static_cast<double>(bins)));
    auto last = static_cast<int64_t>(std::min(highest / hertz_per_bin, static_cast<double>(bins - 1)));
    for (int64_t bin = first; bin <= last; ++bin) {
      double position = (mel_of(static_cast<double>(bin) * hertz_per_bin) - mel_of(lowest)) / spacing;
      double below = std::clamp(std::floor(position), 0.0, static_cast<double>(bands));
      shares_.push_back({bin, static_cast<int64_t>(below), position - below});
    }
  }

  std::vector<double> log_bands(const float* powers) const {
    std::vector<double> peaks(bands_ + 2);  // The two limits count as peaks too.
    for (const Share& share : shares_) {
      double magnitude = std::sqrt(double{powers[share.bin]});
      peaks[share.peak_below] += magnitude * (1 - share.fraction);
      peaks[share.peak_below + 1] += magnitude * share.fraction;
    }
    std::vector<double> logs(bands_);
    for (int64_t band = 0; band < bands_; ++band) {
      logs[band] = std::log(std::max(peaks[band + 1], kQuietestBand));
    }
    return logs;
  }

 private:
  struct Share {
    int64_t bin;
    int64_t peak_below;
    double fraction;  // Of the way to the next peak.
  };

  int64_t bands_;
  std::vector<Share> shares_;
};

// The first rows of the DCT-II.
std::vector<double> cosine_rows(int64_t rows, int64_t bands) {
  auto size = static_cast<double>(bands);
  std::vector<double> cosines;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t band = 0; band < bands; ++band) {
      double angle = std::numbers::pi * static_cast<double>(row * (2 * band + 1)) / (2 * size);
      cosines.push_back(std::sqrt(2 / size) * std::cos(angle));
    }
  }
  return cosines;
}

Tensors mfcc(KernelContext& c) {
  const Tensor& spectrogram = c.input(0);
  int64_t bins = spectrogram.dims()[2];
  double sample_rate = c.input(1).double_at(0);
  double lowest = c.attr("lower_frequency_limit").as_float();
  double highest = c.attr("upper_frequency_limit").as_float();
  int64_t bands = c.attr("filterbank_channel_count").as_int();
  int64_t count = c.attr("dct_coefficient_count").as_int();
  if (bins < 2 || sample_rate < 1) {
    invalid("the spectrogram needs at least 2 bins and a positive sample_rate, but has ", bins, " and ", sample_rate,
            ".");
  }
  if (!(lowest >= 0 && lowest < highest)) {
    invalid("the frequency limits must be 0 <= lower < upper, but are ", lowest, " and ", highest, ".");
  }
  if (count < 1 || count > bands || bands > kMostBands) {
    invalid("the counts must be 1 <= dct_coefficient_count <= filterbank_channel_count <= ", kMostBands, ", but are ",
            count, " and ", bands, ".");
  }
  Filterbank filterbank(bins, sample_rate, lowest, highest, bands);
  std::vector<double> cosines = cosine_rows(count, bands);
  Tensor result(DType::kFloat32, with_extent(spectrogram.dims(), 2, count));
  for (int64_t frame = 0; frame < result.size() / count; ++frame) {
    std::vector<double> logs = filterbank.log_bands(&spectrogram.elements<float>()[frame * bins]);
    for (int64_t i = 0; i < count; ++i) {
      result.elements<float>()[frame * count + i] =
          static_cast<float>(std::inner_product(logs.begin(), logs.end(), &cosines[i * bands], 0.0));
    }
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Mfcc",
      .schema = "(spectrogram: float32, sample_rate: int32; upper_frequency_limit: float = 4000.0, "
                "lower_frequency_limit: float = 20.0, filterbank_channel_count: int = 40, "
                "dct_coefficient_count: int = 13) -> (output: float32)",
      .shape =
          [](ShapeContext& c) {
            Shape spectrogram = c.require_rank(0, 3);
            c.require_rank(1, 0);
            c.output(0) = {spectrogram[0], spectrogram[1],
                           std::max(c.attr("dct_coefficient_count").as_int(), kUnknown)};
          },
      .kernel = mfcc,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
