// Discrete Fourier transforms over the last one, two or three axes. Each line is transformed in float64.
#include "base/parallel.h"
#include "kernels/cpu/fft.h"
#include "ops/array/array_rules.h"
#include "ops/other_names.h"

namespace graphmill::ops {
namespace {

using cpu::Fft;
using Complex = Fft::Complex;

constexpr int64_t kElementsPerTask = 1 << 13;

// What happens along one axis. Each line is first cut, or padded with zeros, to the length that is read.
template <class Read, class Written>
struct Pass {
  void (Fft::*transform)(std::span<const Read>, std::span<Written>);
  int64_t read_length;
  int64_t written_length;
};

template <class From, class To, class Read, class Written>
Tensor run_pass(const Tensor& source, int axis, DType dtype, Pass<Read, Written> pass) {
  Tensor result(dtype, with_extent(source.dims(), axis, pass.written_length));
  int64_t extent = source.dims()[axis];
  int64_t stride = element_count(dims_from(source.dims(), axis + 1));
  int64_t kept = std::min(extent, pass.read_length);
  auto transform_lines = [&](int64_t begin, int64_t end) {
    Fft fft;
    std::vector<Read> read(pass.read_length);
    std::vector<Written> written(pass.written_length);
    for (int64_t line = begin; line < end; ++line) {
      const From* from = source.elements<From>().data() + line / stride * extent * stride + line % stride;
      To* to = result.elements<To>().data() + line / stride * pass.written_length * stride + line % stride;
      for (int64_t i = 0; i < kept; ++i) {
        read[i] = from[i * stride];
      }
      (fft.*pass.transform)(read, written);
      for (int64_t i = 0; i < pass.written_length; ++i) {
        to[i * stride] = static_cast<To>(written[i]);
      }
    }
  };
  parallel_for(result.size() / pass.written_length, 1 + kElementsPerTask / pass.written_length, transform_lines);
  return result;
}

// Along as many axes as there are lengths, the first of them being `axis`.
Tensor transform_complex(Tensor x, int axis, const Dims& lengths, bool is_inverse) {
  for (int64_t length : lengths) {
    Pass<Complex, Complex> pass = {is_inverse ? &Fft::inverse : &Fft::forward, length, length};
    x = x.dtype() == DType::kComplex128
            ? run_pass<Complex, Complex>(x, axis++, x.dtype(), pass)
            : run_pass<std::complex<float>, std::complex<float>>(x, axis++, x.dtype(), pass);
  }
  return x;
}

int64_t bin_count(int64_t length) { return length <= 0 ? length : length / 2 + 1; }

std::string op_name(std::string_view kind, int rank) { return rank == 1 ? std::string(kind) : text(kind, rank, "D"); }

Output product_of(Output lengths, DType dtype) { return cast(make("Prod", {lengths, int_scalar(0)}), dtype); }

void add_complex(OpRegistry& ops, int rank, bool is_inverse) {
  std::string name = op_name(is_inverse ? "IFFT" : "FFT", rank);
  ops.add({
      .name = name,
      .schema = "(input: Tcomplex) -> (output: Tcomplex) where Tcomplex: complex = complex64",
      .shape = [rank](ShapeContext& c) { c.output(0) = c.require_min_rank(0, rank); },
      .gradient = [=](GradContext& c) -> Gradients {
        Output back = make(op_name(is_inverse ? "FFT" : "IFFT", rank), {c.grad(0)});
        Output count = product_of(subvector(shape_of(c.input(0)), -rank), back.dtype());
        return {is_inverse ? back / count : back * count};
      },
      .kernel = [=](KernelContext& c) -> Tensors {
        const Tensor& x = c.input(0);
        int axis = x.rank() - rank;
        return {x.size() == 0 ? x : transform_complex(x, axis, dims_from(x.dims(), axis), is_inverse)};
      },
  });
  add_like(ops, name, "Batch" + name, "(input: complex64) -> (output: complex64)");
}

Shape real_transform_shape(const Shape& input, Dims lengths, bool is_inverse) {
  if (!input.has_rank()) {
    return input;
  }
  lengths.back() = is_inverse ? lengths.back() : bin_count(lengths.back());
  return joined({dims_between(input.dims(), 0, input.rank() - std::ssize(lengths)), lengths});
}

ShapeRule real_shape_rule(int rank, bool is_inverse) {
  return [=](ShapeContext& c) {
    if (!merge_extents(c.require_rank(1, 1)[0], rank)) {
      invalid("fft_length must have shape [", rank, "], a length for each transformed axis, but has ", c.input(1), ".");
    }
    Shape lengths = c.as_shape(1);
    c.output(0) = real_transform_shape(c.require_min_rank(0, rank),
                                       lengths.has_rank() ? lengths.dims() : Dims(rank, kUnknown), is_inverse);
  };
}

Tensors transform_real(const KernelContext& c, bool is_inverse) {
  const Tensor& x = c.input(0);
  Dims lengths = c.input(1).to_ints();
  Dims dims = real_transform_shape(x.dims(), lengths, is_inverse).dims();
  if (x.size() == 0 || element_count(dims) == 0) {
    return {Tensor::zeros(c.output_dtype(0), dims)};
  }
  int first_axis = x.rank() - static_cast<int>(lengths.size());
  int64_t length = lengths.back();
  lengths.pop_back();
  if (is_inverse) {
    Pass<Complex, double> pass = {&Fft::inverse_real, bin_count(length), length};
    Tensor spectra = transform_complex(x, first_axis, lengths, is_inverse);
    return {run_pass<std::complex<float>, float>(spectra, x.rank() - 1, DType::kFloat32, pass)};
  }
  Pass<double, Complex> pass = {&Fft::forward_real, length, bin_count(length)};
  Tensor spectra = run_pass<float, std::complex<float>>(x, x.rank() - 1, DType::kComplex64, pass);
  return {transform_complex(spectra, first_axis, lengths, is_inverse)};
}

// Cuts x, or pads it with zeros, to the shape of `like`, from which it can differ in the last `rank` axes.
Output fitted(Output x, Output like, int rank) {
  bool fits = true;
  for (int axis = -rank; axis < 0; ++axis) {
    fits &= like.shape()[axis] != kUnknown && like.shape()[axis] == x.shape()[axis];
  }
  if (fits) {
    return x;
  }
  Output shape = shape_of(like);
  Output missing = binary("Maximum", shape - shape_of(x), 0);
  Output zeros = zeros_like(shape);
  return make("Slice", {make("Pad", {x, make("Pack", {zeros, missing}, {{"axis", 1}})}), zeros, shape});
}

// Each transform's adjoint is the other one, once the bins that also stand for their mirror images count twice.
Gradients real_gradient(GradContext& c, int rank, bool is_inverse) {
  Output lengths = c.input(1);
  Output length = element(lengths, rank - 1);
  Output bins = range(int_scalar(0), binary("FloorDiv", length, 2) + 1);
  Output is_own_mirror = equal(binary("FloorMod", bins * 2, length), 0);
  Output copies = 2 - cast(is_own_mirror, DType::kFloat32);
  Output weights = cast(copies / product_of(lengths, DType::kFloat32), DType::kComplex64);
  Output back = is_inverse ? make(op_name("RFFT", rank), {c.grad(0), lengths}) * weights
                           : make(op_name("IRFFT", rank), {c.grad(0) / weights, lengths});
  return {fitted(back, c.input(0), rank)};
}

void add_real(OpRegistry& ops, int rank, bool is_inverse) {
  ops.add({
      .name = op_name(is_inverse ? "IRFFT" : "RFFT", rank),
      .schema = is_inverse ? "(input: complex64, fft_length: static int32) -> (output: float32)"
                           : "(input: float32, fft_length: static int32) -> (output: complex64)",
      .shape = real_shape_rule(rank, is_inverse),
      .gradient = [=](GradContext& c) { return real_gradient(c, rank, is_inverse); },
      .kernel = [=](KernelContext& c) { return transform_real(c, is_inverse); },
  });
}

void add_ops(OpRegistry& ops) {
  for (int rank : {1, 2, 3}) {
    for (bool is_inverse : {false, true}) {
      add_complex(ops, rank, is_inverse);
      add_real(ops, rank, is_inverse);
    }
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
