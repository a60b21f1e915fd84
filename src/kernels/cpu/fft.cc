#include "kernels/cpu/fft.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace graphmill::cpu {
namespace {

using Complex = Fft::Complex;
using Line = std::vector<Complex>;

// Eigen takes about n p steps for each prime factor p of the length n, and cannot transform a single number.
bool suits_eigen(size_t length) {
  constexpr size_t kLargestPrime = 47;
  size_t rest = length;
  for (size_t factor = 2; factor <= kLargestPrime && rest > 1; ++factor) {
    while (rest % factor == 0) {
      rest /= factor;
    }
  }
  return length > 1 && rest == 1;
}

// Bluestein's algorithm, which turns a transform of any length into a convolution of a convenient one.
class ChirpTransform {
 public:
  ChirpTransform(Eigen::FFT<double>& fft, size_t length)
      : fft_(fft), chirp_(length), filter_(std::bit_ceil(2 * length)), padded_(filter_.size()), product_(padded_) {
    for (size_t k = 0; k < length; ++k) {
      double half_turns = static_cast<double>(k * k % (2 * length)) / static_cast<double>(length);
      chirp_[k] = std::polar(1.0, -std::numbers::pi * half_turns);
      padded_[k] = padded_[(padded_.size() - k) % padded_.size()] = std::conj(chirp_[k]);
    }
    fft_.fwd(filter_.data(), padded_.data(), std::ssize(padded_));
  }

  void forward(std::span<const Complex> signal, std::span<Complex> spectrum) {
    std::ranges::fill(padded_, 0);
    std::ranges::transform(signal, chirp_, padded_.begin(), std::multiplies());
    fft_.fwd(product_.data(), padded_.data(), std::ssize(padded_));
    std::ranges::transform(product_, filter_, product_.begin(), std::multiplies());
    fft_.inv(padded_.data(), product_.data(), std::ssize(padded_));
    std::ranges::transform(padded_, chirp_, spectrum.begin(), std::multiplies());
  }

 private:
  Eigen::FFT<double>& fft_;
  Line chirp_;
  Line filter_;
  Line padded_;
  Line product_;
};

}  // namespace

struct Fft::Tables {
  Eigen::FFT<double> fft;
  std::map<size_t, ChirpTransform> chirps;
  Line signal;
  Line spectrum;
};

Fft::Fft() : tables_(std::make_unique<Tables>()) { tables_->fft.SetFlag(Eigen::FFT<double>::HalfSpectrum); }

Fft::~Fft() = default;

void Fft::forward(std::span<const Complex> signal, std::span<Complex> spectrum) {
  if (suits_eigen(signal.size())) {
    tables_->fft.fwd(spectrum.data(), signal.data(), std::ssize(signal));
  } else {
    tables_->chirps.try_emplace(signal.size(), tables_->fft, signal.size()).first->second.forward(signal, spectrum);
  }
}

void Fft::inverse(std::span<const Complex> spectrum, std::span<Complex> signal) {
  forward(spectrum, signal);
  std::reverse(signal.begin() + 1, signal.end());
  double scale = 1 / static_cast<double>(signal.size());
  for (Complex& element : signal) {
    element *= scale;
  }
}

void Fft::forward_real(std::span<const double> signal, std::span<Complex> spectrum) {
  if (suits_eigen(signal.size())) {
    tables_->fft.fwd(spectrum.data(), signal.data(), std::ssize(signal));
    return;
  }
  tables_->signal.assign(signal.begin(), signal.end());
  tables_->spectrum.resize(signal.size());
  forward(tables_->signal, tables_->spectrum);
  std::copy_n(tables_->spectrum.begin(), spectrum.size(), spectrum.begin());
}

void Fft::inverse_real(std::span<const Complex> spectrum, std::span<double> signal) {
  if (suits_eigen(signal.size())) {
    tables_->fft.inv(signal.data(), spectrum.data(), std::ssize(signal));
    return;
  }
  tables_->signal.resize(signal.size());
  tables_->spectrum.resize(signal.size());
  for (size_t k = 0; k < signal.size(); ++k) {
    tables_->spectrum[k] = k < spectrum.size() ? spectrum[k] : std::conj(spectrum[signal.size() - k]);
  }
  inverse(tables_->spectrum, tables_->signal);
  std::ranges::transform(tables_->signal, signal.begin(), [](Complex element) { return element.real(); });
}

}  // namespace graphmill::cpu
