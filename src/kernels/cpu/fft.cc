#include "kernels/cpu/fft.h"

#include <unsupported/Eigen/FFT>

namespace graphmill::cpu {

struct Fft::Tables {
  Eigen::FFT<double> fft;
};

Fft::Fft() : tables_(std::make_unique<Tables>()) { tables_->fft.SetFlag(Eigen::FFT<double>::HalfSpectrum); }

Fft::~Fft() = default;

void Fft::forward_real(std::span<const double> signal, std::span<std::complex<double>> spectrum) {
  tables_->fft.fwd(spectrum.data(), signal.data(), std::ssize(signal));
}

}  // namespace graphmill::cpu
