// Discrete Fourier transforms of any length but 0, in O(n log n), through Eigen.
#pragma once

#include <complex>
#include <memory>
#include <span>

namespace graphmill::cpu {

// It keeps the tables for the lengths that it has met, and serves one thread. Inverses divide by the length.
class Fft {
 public:
  using Complex = std::complex<double>;

  Fft();
  ~Fft();

  void forward(std::span<const Complex> signal, std::span<Complex> spectrum);
  void inverse(std::span<const Complex> spectrum, std::span<Complex> signal);
  // For a real signal of n numbers, the spectrum has n / 2 + 1. The inverse ignores the imaginary parts that a real
  // signal cannot give: those of the first and, for an even n, of the last.
  void forward_real(std::span<const double> signal, std::span<Complex> spectrum);
  void inverse_real(std::span<const Complex> spectrum, std::span<double> signal);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace graphmill::cpu
