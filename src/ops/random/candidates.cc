// Candidate samplers, which pick the few classes that a sampled loss compares with the true ones.
#include <fstream>
#include <limits>
#include <mutex>
#include <numeric>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "base/limits.h"
#include "formats/path.h"
#include "ops/random/class_distributions.h"

namespace graphmill::ops {
namespace {

constexpr uint64_t kBlocksPerCandidate = 512;
constexpr int64_t kNumbersPerClass = 4;
// Collecting distinct classes gives up after this many repeats in a row, which take a few seconds.
constexpr int64_t kMostRepeats = 100'000'000;

using MakeDistribution = std::unique_ptr<ClassDistribution> (*)(const Attrs&);

struct Sampler {
  std::unique_ptr<ClassDistribution> distribution;
  std::shared_ptr<PhiloxStream> stream;
  std::mutex mutex;
  Charge charge;
};

// Each line that is not blank ends with a weight, after a comma if anything precedes it.
std::vector<float> read_weights(const std::string& path) {
  std::ifstream file(formats::local_path(path));
  if (!file) {
    fail(ErrorCode::kNotFound, "vocab_file '", path, "' cannot be opened.");
  }
  std::vector<float> weights;
  int64_t line_number = 0;
  for (std::string line; std::getline(file, line);) {
    ++line_number;
    if (line.find_first_not_of(" \t\r") == std::string::npos) {
      continue;
    }
    std::istringstream field(line.substr(line.rfind(',') + 1));
    if (!(field >> weights.emplace_back()) || !(field >> std::ws).eof()) {
      invalid("line ", line_number, " of vocab_file '", path, "' must end with a comma and a weight.");
    }
  }
  return weights;
}

std::vector<float> given_weights(const Attrs& attrs) {
  const std::string& path = attrs["vocab_file"].as_string();
  const std::vector<AttrValue>& unigrams = attrs["unigrams"].items();
  if (path.empty() == unigrams.empty()) {
    invalid("exactly one of vocab_file and unigrams must be given, but ", path.empty() ? "neither is." : "both are.");
  }
  if (!path.empty()) {
    return read_weights(path);
  }
  std::vector<float> weights(unigrams.size());
  std::ranges::transform(unigrams, weights.begin(), &AttrValue::as_float);
  return weights;
}

// The reserved ids come first and weigh nothing. A shard keeps every num_shards-th id, and numbers them afresh.
std::unique_ptr<ClassDistribution> fixed_classes(const Attrs& attrs) {
  std::vector<float> given = given_weights(attrs);
  int64_t reserved = attrs["num_reserved_ids"].as_int();
  int64_t shard = attrs["shard"].as_int();
  int64_t shard_count = attrs["num_shards"].as_int();
  if (reserved < 0 || reserved > std::numeric_limits<int32_t>::max()) {
    invalid("num_reserved_ids is ", reserved, ", but must be in [0, 2^31).");
  }
  if (shard >= shard_count) {
    invalid("shard is ", shard, ", but must be below num_shards, ", shard_count, ".");
  }
  int64_t reserved_here = reserved / shard_count + (shard < reserved % shard_count ? 1 : 0);
  float distortion = attrs["distortion"].as_float();
  std::vector<float> weights;
  for (int64_t i = 0; i < std::ssize(given); ++i) {
    // TensorFlow counts on from the shard's own reserved ids, not from all of them.
    if ((reserved_here + i) % shard_count == shard) {
      weights.push_back(std::pow(given[i], distortion));
    }
  }
  if (reserved_here + std::ssize(weights) != attrs["range_max"].as_int()) {
    invalid("range_max is ", attrs["range_max"].as_int(), ", but must be ", reserved_here + std::ssize(weights),
            ": there are ", weights.size(), " weights and ", reserved_here, " reserved ids.");
  }
  weights.insert(weights.begin(), reserved_here, 0);
  return weighted_classes(std::move(weights));
}

// Fills `candidates` with different classes, and returns how many draws that took.
int64_t draw_distinct(const ClassDistribution& distribution, WordReader& reader, std::span<int64_t> candidates) {
  if (std::ssize(candidates) > distribution.support_size()) {
    invalid("num_sampled is ", candidates.size(), " and unique is true, but only ", distribution.support_size(),
            " classes can be drawn.");
  }
  std::unordered_set<int64_t> seen(candidates.size());
  int64_t draw_count = 0;
  for (int64_t& candidate : candidates) {
    int64_t repeats = 0;
    for (candidate = distribution.draw(reader); !seen.insert(candidate).second; candidate = distribution.draw(reader)) {
      if (++repeats == kMostRepeats) {
        invalid("num_sampled is ", candidates.size(), " and unique is true, but all except ", seen.size(),
                " classes are too unlikely to be drawn.");
      }
    }
    draw_count += repeats + 1;
  }
  return draw_count;
}

// How often each class is expected among the candidates. If repeats were dropped, that is its chance of being drawn.
Tensor expected_counts(const ClassDistribution& distribution, const Tensor& classes, int64_t draw_count,
                       bool dropped_repeats) {
  Tensor counts(DType::kFloat32, classes.dims());
  auto draws = static_cast<float>(draw_count);
  std::ranges::transform(classes.elements<int64_t>(), counts.elements<float>().begin(), [&](int64_t id) {
    float probability = distribution.probability(id);
    return dropped_repeats ? -std::expm1(draws * std::log1p(-probability)) : draws * probability;
  });
  return counts;
}

Tensors sample_candidates(KernelContext& c, MakeDistribution make_distribution) {
  std::shared_ptr<Sampler> sampler = c.session().get<Sampler>(c.node(), [&] {
    auto made = std::make_shared<Sampler>();
    if (c.node().type.find("Unigram") != std::string::npos) {  // Those keep a table of the classes.
      made->charge.add(byte_count(DType::kFloat64, {c.attr("range_max").as_int(), kNumbersPerClass}));
    }
    made->distribution = make_distribution(c.node().attrs);
    made->stream = new_stream(c.node());
    return made;
  });
  Tensor candidates(DType::kInt64, {c.attr("num_sampled").as_int()});
  std::lock_guard lock(sampler->mutex);
  ClassDistribution& distribution = *sampler->distribution;
  WordReader reader(*sampler->stream, sampler->stream->reserve(candidates.size() * kBlocksPerCandidate));
  int64_t draw_count = candidates.size();
  if (c.attr("unique").as_bool()) {
    draw_count = draw_distinct(distribution, reader, candidates.elements<int64_t>());
  } else {
    std::ranges::generate(candidates.elements<int64_t>(), [&] { return distribution.draw(reader); });
  }
  bool dropped_repeats = draw_count > candidates.size();
  Tensors results = {candidates, expected_counts(distribution, c.input(0), draw_count, dropped_repeats),
                     expected_counts(distribution, candidates, draw_count, dropped_repeats)};
  distribution.observe(c.input(0));
  return results;
}

Tensors list_all_candidates(KernelContext& c) {
  Tensor candidates(DType::kInt64, {c.attr("num_sampled").as_int()});
  std::span<int64_t> ids = candidates.elements<int64_t>();
  std::iota(ids.begin(), ids.end(), 0);
  auto ones_like = [](const Tensor& classes) {
    return Tensor::of_doubles(DType::kFloat32, classes.dims(), std::vector<double>(classes.size(), 1));
  };
  return {candidates, ones_like(c.input(0)), ones_like(candidates)};
}

Shape true_classes_shape(ShapeContext& c) {
  Shape classes = c.require_rank(0, 2);
  int64_t true_count = c.attr("num_true").as_int();
  if (!merge_extents(classes[1], true_count)) {
    invalid("true_classes has ", classes[1], " columns but num_true is ", true_count, "; the two must match.");
  }
  return Shape{classes[0], true_count};
}

void sampler_shapes(ShapeContext& c) {
  c.output(1) = true_classes_shape(c);
  c.output(0) = c.output(2) = Shape{c.attr("num_sampled").as_int()};
}

// A class that was sampled more than once is hit at its last position only, as in TensorFlow.
Tensors find_accidental_hits(KernelContext& c) {
  std::span<const int64_t> sampled = c.input(1).elements<int64_t>();
  std::unordered_map<int64_t, int64_t> position_of(sampled.size());
  for (int64_t position = 0; position < std::ssize(sampled); ++position) {
    position_of[sampled[position]] = position;
  }
  std::span<const int64_t> classes = c.input(0).elements<int64_t>();
  std::vector<int64_t> rows;
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    if (auto found = position_of.find(classes[i]); found != position_of.end()) {
      rows.push_back(i / c.input(0).dims()[1]);
      positions.push_back(found->second);
    }
  }
  Dims dims = {std::ssize(rows)};
  std::vector<double> weights(rows.size(), std::numeric_limits<float>::lowest());
  return {Tensor::of_ints(DType::kInt32, dims, rows), Tensor::of_ints(DType::kInt64, dims, positions),
          Tensor::of_doubles(DType::kFloat32, dims, weights)};
}

void add_sampler(OpRegistry& ops, std::string name, std::string_view own_attrs, HostKernel kernel) {
  ops.add({
      .name = std::move(name),
      .schema =
          text("(true_classes: int64; num_true: int >= 1, num_sampled: int >= 1, unique: bool, ", own_attrs, kSeedAttrs,
               ") -> (sampled_candidates: int64, true_expected_count: float32, sampled_expected_count: float32)"),
      .is_stateful = true,
      .reaches_outside = own_attrs.find("vocab_file") != std::string_view::npos,
      .shape = sampler_shapes,
      .gradient = no_gradient,
      .kernel = std::move(kernel),
  });
}

HostKernel drawing_from(MakeDistribution make_distribution) {
  return [make_distribution](KernelContext& c) { return sample_candidates(c, make_distribution); };
}

template <auto kMake>
std::unique_ptr<ClassDistribution> over_range(const Attrs& attrs) {
  return kMake(attrs["range_max"].as_int());
}

void add_ops(OpRegistry& ops) {
  constexpr std::string_view kRange = "range_max: int >= 1, ";
  add_sampler(ops, "UniformCandidateSampler", kRange, drawing_from(over_range<uniform_classes>));
  add_sampler(ops, "LogUniformCandidateSampler", kRange, drawing_from(over_range<log_uniform_classes>));
  add_sampler(ops, "LearnedUnigramCandidateSampler", kRange, drawing_from(over_range<learned_classes>));
  add_sampler(ops, "FixedUnigramCandidateSampler",
              text(kRange,
                   "vocab_file: string = '', distortion: float = 1.0, num_reserved_ids: int = 0, "
                   "num_shards: int >= 1 = 1, shard: int >= 0 = 0, unigrams: list(float) = [], "),
              drawing_from(fixed_classes));
  add_sampler(ops, "AllCandidateSampler", "", list_all_candidates);
  ops.add({
      .name = "ComputeAccidentalHits",
      .schema = text("(true_classes: int64, sampled_candidates: int64; num_true: int, ", kSeedAttrs,
                     ") -> (indices: int32, ids: int64, weights: float32)"),
      .shape =
          [](ShapeContext& c) {
            true_classes_shape(c);
            c.require_rank(1, 1);
            c.output(0) = c.output(1) = c.output(2) = Shape::unknown_of_rank(1);
          },
      .gradient = no_gradient,
      .kernel = find_accidental_hits,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
