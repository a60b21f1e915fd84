// Random numbers that are a function of a seed tensor. Their streams start in the run, so they are host kernels.
#include "base/parallel.h"
#include "ops/array/array_rules.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kBlocksPerTask = 1024;

// Gives `draw` each run of `per_draw` results in turn, with the stream at the words that are meant for them.
template <class Element, class Draw>
void fill(const Tensor& results, const PhiloxStream& stream, int64_t per_draw, Draw draw) {
  constexpr int64_t kPerBlock = sizeof(PhiloxBlock) / sizeof(Element);
  parallel_for((results.size() + kPerBlock - 1) / kPerBlock, kBlocksPerTask, [&](int64_t first, int64_t end) {
    WordReader reader(stream, first);
    for (int64_t i = first * kPerBlock; i < std::min(end * kPerBlock, results.size()); i += per_draw) {
      draw(reader, results.elements<Element>().subspan(i, std::min(per_draw, results.size() - i)));
    }
  });
}

template <class Real>
void fill_floats(const Tensor& results, const PhiloxStream& stream, DType dtype, bool is_normal) {
  fill<Real>(results, stream, is_normal ? 2 : 1, [=](WordReader& reader, std::span<Real> drawn) {
    if (is_normal) {
      std::copy_n(reader.normal_pair<Real>().begin(), drawn.size(), drawn.begin());
    } else if (dtype == DType::kFloat16) {
      drawn[0] = static_cast<Real>(reader.word() & 0x3ffU) * 0x1p-10F;
    } else {
      drawn[0] = reader.uniform<Real>();
    }
  });
}

Tensors draw_floats(const KernelContext& c, bool is_normal) {
  DType dtype = c.output_dtype(0);
  Tensor draws(ir::compute_dtype(dtype), c.input(0).to_ints());
  (dtype == DType::kFloat64 ? fill_floats<double> : fill_floats<float>)(draws, *stateless_stream(c.input(1)), dtype,
                                                                        is_normal);
  return {rounded_to(dtype, draws)};
}

template <class Unsigned>
void fill_integers(const Tensor& results, const PhiloxStream& stream, uint64_t low, uint64_t span) {
  fill<Unsigned>(results, stream, 1, [=](WordReader& reader, std::span<Unsigned> drawn) {
    uint64_t bits = reader.word();
    if constexpr (sizeof(Unsigned) == sizeof(uint64_t)) {
      bits |= uint64_t{reader.word()} << 32;
    }
    drawn[0] = static_cast<Unsigned>(low + bits % span);
  });
}

Tensors draw_integers(KernelContext& c) {
  Tensor draws(c.output_dtype(0), c.input(0).to_ints());
  int64_t low = c.input(2).int_at(0);
  int64_t high = c.input(3).int_at(0);
  if (draws.size() > 0 && low >= high) {
    invalid("minval must be less than maxval, but they are ", low, " and ", high, ".");
  }
  uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  auto fill_all = draws.dtype() == DType::kInt64 ? fill_integers<uint64_t> : fill_integers<uint32_t>;
  fill_all(draws, *stateless_stream(c.input(1)), low, span);
  return {draws};
}

void add_ops(OpRegistry& ops) {
  for (bool is_normal : {false, true}) {
    ops.add({
        .name = is_normal ? "StatelessRandomNormal" : "StatelessRandomUniform",
        .schema = std::string(kStatelessFloatsSchema),
        .shape = stateless_shape,
        .gradient = no_gradient,
        .kernel = [is_normal](KernelContext& c) { return draw_floats(c, is_normal); },
    });
  }
  ops.add({
      .name = "StatelessRandomUniformInt",
      .schema = "(shape: static T, seed: Tseed, minval: dtype, maxval: dtype) -> (output: dtype) "
                "where dtype: index, T: index, Tseed: index = int64",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(2, 0);
            c.require_rank(3, 0);
            stateless_shape(c);
          },
      .gradient = no_gradient,
      .kernel = draw_integers,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
