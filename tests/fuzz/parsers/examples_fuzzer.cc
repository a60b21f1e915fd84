// Examples and SequenceExamples, alone or in a batch.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "graphmill/example.pb.h"
#include "mutator.h"
#include "ops/parsing/features.h"
#include "support.h"

namespace graphmill::fuzz {
namespace {

enum Form { kSparse, kScalar, kPair, kOptionalPair, kEmpty, kPaddedPairs, kFormCount };

// The input starts with a byte for each key: its form and dtype. Then come the records.
constexpr std::array kKeys = {"a", "b", "c"};
constexpr std::array kDTypes = {DType::kString, DType::kFloat32, DType::kInt64};
constexpr std::string_view kSeparator = "||||";

ops::WantedFeatures wanted_features(std::string_view options, bool are_lists) {
  ops::WantedFeatures wanted;
  for (const char* key : kKeys) {
    const int option = take_option(options, kFormCount * kDTypes.size());
    const int form = option % kFormCount;
    ops::WantedFeature feature{
        .key = key, .dtype = kDTypes[option / kFormCount], .may_be_missing = form >= kOptionalPair};
    feature.shape = form == kScalar ? Shape() : Shape{form == kEmpty ? 0 : 2};
    feature.fallback = Tensor::zeros(feature.dtype, {form == kOptionalPair ? 2 : 0});
    if (form == kPaddedPairs && !are_lists) {
      feature.shape = {kUnknown, 2};
      feature.fallback = Tensor::zeros(feature.dtype, {});
    }
    (form == kSparse ? wanted.sparse : wanted.dense).push_back(feature);
  }
  return wanted;
}

std::vector<std::string> records_of(std::string_view input) {
  std::vector<std::string> records;
  for (size_t start = std::min(kKeys.size(), input.size()); start <= input.size();) {
    start +=
        records.emplace_back(input.substr(start, input.find(kSeparator, start) - start)).size() + kSeparator.size();
  }
  return records;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input = as_bytes(data, size);
  const std::vector<std::string> records = records_of(input);
  const Tensor batch = Tensor::of_strings(records.size() == 1 ? Dims() : Dims{std::ssize(records)}, records);
  for (const bool are_lists : {false, true}) {
    const auto parse = are_lists ? ops::parse_feature_lists : ops::parse_features;
    Tensors results;
    if (is_accepted([&] { parse(batch, {}, wanted_features(input, are_lists), results); })) {
      std::ranges::for_each(results, look_at);
    }
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  std::vector<std::string> records = records_of(as_bytes(data, size));
  std::string& record = mutator.pick(records);
  tensorflow::SequenceExample example;
  if (!mutator.one_in(4) || !example.ParseFromString(record)) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  mutator.mutate(example);
  record = example.SerializePartialAsString();
  std::string mutant(as_bytes(data, size).substr(0, kKeys.size()));
  for (const std::string& each : records) {
    mutant += &each == records.data() ? each : text(kSeparator, each);
  }
  return hand_over(mutant, data, size, max_size);
}

}  // namespace graphmill::fuzz
