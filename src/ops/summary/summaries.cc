// Ops that make a serialized Summary. As in TensorFlow, they look at shapes only when they run, since programs build
// summaries that they never fetch.
#include <cmath>
#include <set>

#include "formats/png.h"
#include "formats/tensor_proto.h"
#include "formats/wav.h"
#include "graphmill/summary.pb.h"
#include "ops/rules.h"
#include "ops/summary/histogram.h"
#include "ops/summary/pixels.h"

namespace graphmill::ops {
namespace {

using tensorflow::Summary;

const Tensor& single(const KernelContext& c, int i, const char* name) {
  if (c.input(i).size() != 1) {
    invalid(name, " must be a scalar, but has shape ", c.input(i).dims(), ".");
  }
  return c.input(i);
}

std::string tag_of(const KernelContext& c) { return std::string(single(c, 0, "the tag").string_at(0)); }

Summary::Value& add_value(Summary& summary, std::string_view tag) {
  Summary::Value& value = *summary.add_value();
  value.set_tag(std::string(tag));
  return value;
}

// With room for several, TensorBoard groups the items by this pattern.
std::string item_tag(std::string_view tag, const char* kind, int64_t index, int64_t most) {
  return most > 1 ? text(tag, "/", kind, "/", index) : text(tag, "/", kind);
}

template <class Message>
void parse(std::string_view bytes, Message& message, const char* what) {
  if (bytes.size() > INT32_MAX || !message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    invalid("Could not parse ", what, ": its ", bytes.size(), " bytes are not a ", message.GetTypeName(), ".");
  }
}

void add_scalars(const KernelContext& c, Summary& summary) {
  const Tensor& tags = c.input(0);
  const Tensor& values = c.input(1);
  if (tags.dims() != values.dims()) {
    invalid("tags and values not the same shape: ", tags.dims(), " != ", values.dims(),
            tags.size() == 1 ? text(" (tag '", tags.string_at(0), "')") : "",
            ". A scalar summary takes one number for each tag: use tf.reduce_mean, or tf.summary.histogram.");
  }
  for (int64_t i = 0; i < tags.size(); ++i) {
    add_value(summary, tags.string_at(i)).set_simple_value(static_cast<float>(values.double_at(i)));
  }
}

void add_histogram(const KernelContext& c, Summary& summary) {
  const std::string tag = tag_of(c);
  const Histogram histogram = histogram_of(c.input(1), tag);
  tensorflow::HistogramProto& proto = *add_value(summary, tag).mutable_histo();
  proto.set_min(histogram.min);
  proto.set_max(histogram.max);
  proto.set_num(static_cast<double>(c.input(1).size()));
  proto.set_sum(histogram.sum);
  proto.set_sum_squares(histogram.sum_squares);
  proto.mutable_bucket_limit()->Add(histogram.limits.begin(), histogram.limits.end());
  proto.mutable_bucket()->Add(histogram.counts.begin(), histogram.counts.end());
}

void add_images(const KernelContext& c, Summary& summary) {
  const Dims& dims = c.input(1).dims();
  if (dims.size() != 4 || (dims[3] != 1 && dims[3] != 3 && dims[3] != 4) || dims[1] == 0 || dims[2] == 0) {
    invalid("Tensor must be 4-D with last dim 1, 3, or 4, as [batch, height, width, channels] with some pixels, ",
            "but has shape ", dims, ".");
  }
  const int64_t most = c.attr("max_images").as_int();
  for (int64_t i = 0; i < std::min(most, dims[0]); ++i) {
    const Tensor pixels = displayable_image(c.input(1), i, c.attr("bad_color").as_tensor());
    Summary::Image& image = *add_value(summary, item_tag(tag_of(c), "image", i, most)).mutable_image();
    image.set_encoded_image_string(formats::encode_png(pixels));
    image.set_height(static_cast<int>(dims[1]));
    image.set_width(static_cast<int>(dims[2]));
    image.set_colorspace(static_cast<int>(dims[3]));
  }
}

void add_sounds(const KernelContext& c, Summary& summary) {
  const Dims& dims = c.input(1).dims();
  if (dims.size() != 2 && dims.size() != 3) {
    invalid("the sounds must have shape [batch, frames] or [batch, frames, channels], but have ", dims, ".");
  }
  const float rate =
      c.input_count() > 2 ? single(c, 2, "sample_rate").elements<float>()[0] : c.attr("sample_rate").as_float();
  if (std::isnan(rate) || rate <= 0 || rate > 1e9F) {
    invalid("sample_rate must be above 0 and at most 1e9, but is ", rate, ".");
  }
  const int64_t channels = dims.size() == 3 ? dims[2] : 1;
  const int64_t length = dims[1] * channels;
  const int64_t most = c.attr("max_outputs").as_int();
  for (int64_t i = 0; i < std::min(most, dims[0]); ++i) {
    const std::span<const float> samples = c.input(1).elements<const float>().subspan(i * length, length);
    Summary::Audio& audio = *add_value(summary, item_tag(tag_of(c), "audio", i, most)).mutable_audio();
    audio.set_encoded_audio_string(formats::encode_wav(samples, channels, std::max(std::lrint(rate), 1L)));
    audio.set_content_type("audio/wav");
    audio.set_sample_rate(rate);
    audio.set_num_channels(channels);
    audio.set_length_frames(dims[1]);
  }
}

void add_untagged_tensor(const KernelContext& c, Summary& summary) {
  Summary::Value& value = *summary.add_value();
  value.set_node_name(c.node().name);
  formats::tensor_to_proto(c.input(0), *value.mutable_tensor(), formats::TensorEncoding::kContent);
}

void add_tensor(const KernelContext& c, Summary& summary) {
  Summary::Value& value = add_value(summary, tag_of(c));
  formats::tensor_to_proto(c.input(1), *value.mutable_tensor(), formats::TensorEncoding::kContent);
  parse(single(c, 2, "the metadata").string_at(0), *value.mutable_metadata(), "the metadata");
}

void add_merged(const KernelContext& c, Summary& summary) {
  std::set<std::string> tags;
  for (int i = 0; i < c.input_count(); ++i) {
    for (int64_t j = 0; j < c.input(i).size(); ++j) {
      Summary part;
      parse(c.input(i).string_at(j), part, "one of the summary inputs");
      for (Summary::Value& value : *part.mutable_value()) {
        if (!value.tag().empty() && !tags.insert(value.tag()).second) {
          invalid("Duplicate tag ", value.tag(), " found in summary inputs. Give each summary its own tag, and ",
                  "merge it once.");
        }
        *summary.add_value() = std::move(value);
      }
    }
  }
}

void add_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, const char* arguments, const char* types,
                       void (*fill)(const KernelContext&, Summary&)) {
    ops.add({
        .name = name,
        .schema = text("(", arguments, ") -> (summary: string) ", types),
        .shape = scalar_outputs,
        .gradient = no_gradient,
        .kernel = [fill](KernelContext& c) -> Tensors {
          Summary summary;
          fill(c, summary);
          if (summary.ByteSizeLong() > INT32_MAX) {
            invalid("a summary holds at most 2 GiB, but this one takes ", summary.ByteSizeLong(), " bytes.");
          }
          Tensor serialized(DType::kString, {});
          serialized.set_string(0, summary.SerializeAsString());
          return {serialized};
        },
    });
  };
  add("ScalarSummary", "tags: string, values: T", "where T: real", add_scalars);
  add("HistogramSummary", "tag: string, values: T", "where T: real = float32", add_histogram);
  add("ImageSummary", "tag: string, tensor: T; max_images: int >= 1 = 3, bad_color: tensor = uint8[255, 0, 0, 255]",
      "where T: uint8 | float32 | float16 | float64 = float32", add_images);
  add("AudioSummary", "tag: string, tensor: float32; sample_rate: float, max_outputs: int >= 1 = 3", "", add_sounds);
  add("AudioSummaryV2", "tag: string, tensor: float32, sample_rate: float32; max_outputs: int >= 1 = 3", "",
      add_sounds);
  add("TensorSummary", "tensor: T; description: string = '', labels: list(string) = [], display_name: string = ''",
      "where T: any", add_untagged_tensor);
  add("TensorSummaryV2", "tag: string, tensor: T, serialized_summary_metadata: string", "where T: any", add_tensor);
  add("MergeSummary", "inputs: N * string", "", add_merged);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
