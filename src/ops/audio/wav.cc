// Sound to and from the bytes of a WAV file.
#include "formats/wav.h"

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

int64_t desired_extent(const Node& node, const char* name, int64_t otherwise) {
  int64_t extent = node.attrs[name].as_int();
  if (extent < -1) {
    invalid(name, " must be a count, or -1 for as many as the file has, but is ", extent, ".");
  }
  return extent == -1 ? otherwise : extent;
}

Dims desired_dims(const Node& node, const Dims& own) {
  return {desired_extent(node, "desired_samples", own[0]), desired_extent(node, "desired_channels", own[1])};
}

// Missing samples are silence, and missing channels repeat the last one.
Tensor fitted(const Tensor& samples, const Dims& dims) {
  if (samples.dims() == dims) {
    return samples;
  }
  Tensor audio = Tensor::zeros(DType::kFloat32, dims);
  int64_t own_channels = samples.dims()[1];
  for (int64_t frame = 0; frame < std::min(dims[0], samples.dims()[0]); ++frame) {
    for (int64_t channel = 0; channel < dims[1]; ++channel) {
      audio.elements<float>()[frame * dims[1] + channel] =
          samples.elements<float>()[frame * own_channels + std::min(channel, own_channels - 1)];
    }
  }
  return audio;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "DecodeWav",
      .schema = "(contents: string; desired_channels: int = -1, desired_samples: int = -1) "
                "-> (audio: float32, sample_rate: int32)",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 0);
            c.output(0) = desired_dims(c.node(), {kUnknown, kUnknown});
            c.output(1) = Shape();
          },
      .kernel = [](KernelContext& c) -> Tensors {
        auto [samples, sample_rate] = formats::decode_wav(c.input(0).string_at(0));
        return {fitted(samples, desired_dims(c.node(), samples.dims())),
                Tensor::of_ints(DType::kInt32, {}, {sample_rate})};
      },
  });
  ops.add({
      .name = "EncodeWav",
      .schema = "(audio: float32, sample_rate: int32) -> (contents: string)",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 2);
            c.require_rank(1, 0);
            c.output(0) = Shape();
          },
      .kernel = [](KernelContext& c) -> Tensors {
        const Tensor& audio = c.input(0);
        std::string file = formats::encode_wav(audio.elements<const float>(), audio.dims()[1], c.input(1).int_at(0));
        return {Tensor::of_strings({}, {file})};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
