// Where random ops get their bits, and how TensorFlow's streams turn bits into numbers. The tests pin every constant
// here to draws recorded from TensorFlow.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <string>

#include "base/philox.h"
#include "ops/rules.h"

namespace graphmill::ops {

// The schema's attributes for a stream.
inline constexpr std::string_view kSeedAttrs = "seed: int = 0, seed2: int = 0";

inline constexpr int kWordsPerBlock = 4;
// A run moves a stream on by this much for each number drawn, which leaves room for rejected ones.
inline constexpr uint64_t kBlocksPerDraw = 256;
// Keeps the logarithm of a uniform number finite.
inline constexpr double kSmallestUniform = 1e-7;

// A stream at its start, from the node's seeds. Two seeds of 0 ask for one that the system seeds.
std::shared_ptr<PhiloxStream> new_stream(const Node& node);
// The node's stream in this session, or in the instance of a dataset's function that is running it.
std::shared_ptr<PhiloxStream> stream_of(const Node& node, SessionState& session);

// The shape rule of ops whose input 0 is the shape of the result.
void requested_shape(ShapeContext& c);

// Stateless ops take two integers as an input, and start a stream from them in each run.
inline constexpr std::string_view kStatelessFloatsSchema =
    "(shape: static T, seed: Tseed) -> (output: dtype) "
    "where dtype: floating = float32, T: index = int32, Tseed: index = int64";
std::shared_ptr<PhiloxStream> stateless_stream(const Tensor& seed);
void require_seed(const ShapeContext& c, int input);
void stateless_shape(ShapeContext& c);  // For inputs that start with the shape and the seed.
// For a kernel that serves both kinds of op. The stateless one's last input is its seed.
std::shared_ptr<PhiloxStream> stream_of(const KernelContext& c);

// Reads a stream word by word from a block onwards.
class WordReader {
 public:
  WordReader(const PhiloxStream& stream, uint64_t first_block) : stream_(stream), next_block_(first_block) {}

  uint32_t word() {
    if (used_ == kWordsPerBlock) {
      block_ = stream_.block_at(next_block_++);
      used_ = 0;
    }
    return block_[used_++];
  }

  // In [0, 1): random bits fill the mantissa.
  template <class Real>
  Real uniform() {
    if constexpr (sizeof(Real) == sizeof(uint32_t)) {
      return static_cast<Real>(word() & 0x7fffffU) * 0x1p-23F;
    } else {
      uint64_t high = word() & 0xfffffU;
      return static_cast<Real>(high << 32 | word()) * 0x1p-52;
    }
  }

  // The Box-Muller transform.
  template <class Real>
  std::array<Real, 2> normal_pair() {
    Real radius = std::sqrt(-2 * std::log(std::max(uniform<Real>(), static_cast<Real>(kSmallestUniform))));
    auto angle = static_cast<Real>(2 * std::numbers::pi * uniform<Real>());
    return {radius * std::sin(angle), radius * std::cos(angle)};
  }

 private:
  const PhiloxStream& stream_;
  uint64_t next_block_;
  PhiloxBlock block_ = {};
  int used_ = kWordsPerBlock;
};

// Gives float32 or float64 draws the dtype that was asked for.
Tensor rounded_to(DType dtype, const Tensor& draws);

}  // namespace graphmill::ops
