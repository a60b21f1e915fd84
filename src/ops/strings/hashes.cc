// Hashing strings into buckets, and tensors into fingerprints.
#include <algorithm>

#include "base/stable_hashes.h"
#include "formats/text_fields.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

template <class Hash>
Tensors buckets(const KernelContext& c, Hash hash) {
  auto count = static_cast<uint64_t>(c.attr("num_buckets").as_int());
  return {
      measure_strings<int64_t>(c.input(0), DType::kInt64, [&](std::string_view bytes) { return hash(bytes) % count; })};
}

Tensors strong_kernel(KernelContext& c) {
  Dims key = c.attr("key").as_ints();
  if (key.size() != 2) {
    invalid("the key must be two integers, but is ", key, ".");
  }
  return buckets(c, [&](std::string_view bytes) { return sip_hash(key[0], key[1], bytes); });
}

Tensors fingerprint_kernel(KernelContext& c) {
  Tensor data = c.input(0);
  if (std::string_view method = c.input(1).string_at(0); method != "farmhash64") {
    invalid("the only method is 'farmhash64', but got ", formats::quotation(method), ".");
  }
  int64_t rows = data.dims()[0];
  Tensor result(DType::kUInt8, {rows, sizeof(uint64_t)});
  if (data.dtype() == DType::kString) {
    data = measure_strings<uint64_t>(data, DType::kUInt64, fingerprint);
    if (data.size() == rows) {  // Only several strings in a row take a second round.
      std::copy_n(static_cast<const uint8_t*>(data.data()), data.byte_size(), result.elements<uint8_t>().begin());
      return {result};
    }
  }
  for (int64_t row = 0; row < rows; ++row) {
    size_t row_bytes = data.byte_size() / rows;
    static_cast<uint64_t*>(result.data())[row] =
        fingerprint({static_cast<const char*>(data.data()) + row * row_bytes, row_bytes});
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "StringToHashBucket",
      .schema = "(string_tensor: string; num_buckets: int >= 1) -> (output: int64)",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) { return buckets(c, murmur_hash); },
  });
  ops.add({
      .name = "StringToHashBucketFast",
      .schema = "(input: string; num_buckets: int >= 1) -> (output: int64)",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) { return buckets(c, fingerprint); },
  });
  ops.add({
      .name = "StringToHashBucketStrong",
      .schema = "(input: string; num_buckets: int >= 1, key: list(int)) -> (output: int64)",
      .shape = one_per_element,
      .gradient = no_gradient,
      .kernel = strong_kernel,
  });
  ops.add({
      .name = "Fingerprint",
      .schema = "(data: T, method: string) -> (fingerprint: uint8) where T: number | bool | string",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            c.output(0) = {c.require_min_rank(0, 1)[0], sizeof(uint64_t)};
          },
      .gradient = no_gradient,
      .kernel = fingerprint_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
