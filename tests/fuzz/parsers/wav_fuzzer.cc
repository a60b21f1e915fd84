// WAV files, and our other decoders of one string: BMP files and serialized tensors.
#include "formats/bmp.h"
#include "formats/tensor_proto.h"
#include "formats/wav.h"
#include "graphmill/tensor.pb.h"
#include "mutator.h"
#include "support.h"

namespace graphmill::fuzz {
namespace {

enum Kind { kWav, kBmp, kTensor, kKindCount };

// By its format, one listed value may stand for a large tensor, up to kMostFilledBytes. Filling it shows nothing new.
bool is_large_by_right(std::string_view file) {
  constexpr int64_t kLargeBytes = 1 << 16;
  tensorflow::TensorProto proto;
  return proto.ParseFromString(std::string(file)) && proto.tensor_content().empty() &&
         formats::claimed_bytes(proto) > kLargeBytes;
}

void decode(std::string_view input) {
  const int kind = take_option(input, kKindCount);
  if (kind == kWav) {
    const Tensor samples = formats::decode_wav(input).samples;
    require(samples.size() <= std::ssize(input), "a sample takes at least a byte");
    look_at(samples);
  } else if (kind == kBmp) {
    const int64_t channels = Dims{0, 1, 3, 4}[take_option(input, 4)];
    look_at(formats::decode_bmp(input, channels));
  } else if (!is_large_by_right(input)) {
    look_at(formats::parse_tensor(input));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  is_accepted([&] { decode(as_bytes(data, size)); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  std::string_view input = as_bytes(data, size);
  tensorflow::TensorProto proto;
  if (take_option(input, kKindCount) != kTensor || mutator.one_in(2) || !proto.ParseFromString(std::string(input))) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  mutator.mutate(proto);
  return hand_over(char{kTensor} + proto.SerializeAsString(), data, size, max_size);
}

}  // namespace graphmill::fuzz
