// Discrete Fourier transforms, through Eigen.
#pragma once

#include <complex>
#include <memory>
#include <span>

namespace graphmill::cpu {

// It keeps the tables for the lengths that it has met, and serves one thread.
class Fft {
 public:
  Fft();
  ~Fft();

  // For a signal of n numbers, n at least 2, the spectrum has n / 2 + 1.
  void forward_real(std::span<const double> signal, std::span<std::complex<double>> spectrum);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace graphmill::cpu
