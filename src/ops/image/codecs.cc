// Images to and from the bytes of their files.
#include <algorithm>

#include "formats/bmp.h"
#include "formats/gif.h"
#include "formats/jpeg.h"
#include "formats/png.h"
#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

using formats::ImageKind;

constexpr const char* kJpegAttrs =
    "channels: int = 0, ratio: int = 1, fancy_upscaling: bool = true, try_recover_truncated: bool = false, "
    "acceptable_fraction: float = 1.0, dct_method: string = ''";

bool has_attr(const Node& node, std::string_view name) { return node.def->signature.find_attr(name) != nullptr; }

int64_t declared_channels(const ShapeContext& c) {
  int64_t channels = c.attr("channels").as_int();
  if (channels < 0 || (!is_building(c) && (channels == 2 || channels > 4))) {
    invalid("channels must be 1, 3 or 4, or 0 for as many as the file has, but is ", channels, ".");
  }
  return channels == 0 ? kUnknown : channels;
}

void decoded_shape(ShapeContext& c) {
  c.require_rank(0, 0);
  c.output(0) = {kUnknown, kUnknown, declared_channels(c)};
}

void cropped_shape(ShapeContext& c) {
  c.require_rank(0, 0);
  require_compatible(c.input(1), {4}, "crop_window must hold a top, a left, a height and a width");
  Dims window = c.ints(1).value_or(Dims(4, kUnknown));
  c.output(0) = {std::max(window[2], kUnknown), std::max(window[3], kUnknown), declared_channels(c)};
}

void encoded_shape(ShapeContext& c) {
  c.require_rank(0, 3);
  if (c.input_count() > 1) {
    c.require_rank(1, 0);
  }
  c.output(0) = Shape();
}

formats::JpegReading jpeg_reading(const KernelContext& c, int64_t channels) {
  if (!has_attr(c.node(), "ratio")) {
    return {.channels = channels};
  }
  int64_t ratio = c.attr("ratio").as_int();
  if (ratio != 1 && ratio != 2 && ratio != 4 && ratio != 8) {
    invalid("ratio must be 1, 2, 4 or 8, but is ", ratio, ".");
  }
  const std::string& method = c.attr("dct_method").as_string();
  if (!method.empty() && method != "INTEGER_FAST" && method != "INTEGER_ACCURATE") {
    invalid("dct_method must be '', 'INTEGER_FAST' or 'INTEGER_ACCURATE', but is '", method, "'.");
  }
  return {.channels = channels,
          .ratio = ratio,
          .smooths_chroma = c.attr("fancy_upscaling").as_bool(),
          .is_accurate = method == "INTEGER_ACCURATE",
          .recovers_truncated = c.attr("try_recover_truncated").as_bool(),
          .acceptable_fraction = c.attr("acceptable_fraction").as_float()};
}

[[noreturn]] void refuse_file(std::string_view file, std::string_view wanted) {
  if (ImageKind kind = formats::image_kind(file); kind != ImageKind::kUnknown) {
    invalid("Expected ", wanted, ", but got a ", kind, " file. decode_image takes every format.");
  }
  if (file.empty()) {
    invalid("Expected ", wanted, ", but the file is empty.");
  }
  std::string start(file.substr(0, 16));
  std::ranges::replace_if(
      start, [](char byte) { return byte < ' ' || byte > '~'; }, '.');
  invalid("Expected ", wanted, ", but got ", file.size(), " bytes of an unknown format, starting with '", start, "'.");
}

Tensor only_frame(std::string_view file, int64_t channels) {
  if (channels != 0 && channels != 3) {
    invalid("a GIF decodes to 3 channels, but channels is ", channels, ".");
  }
  Tensor frames = formats::decode_gif(file);
  if (frames.dims()[0] != 1) {
    invalid("the file is an animated GIF of ", frames.dims()[0], " frames. Use decode_gif or decode_image.");
  }
  return frames.reshaped(dims_from(frames.dims(), 1));
}

// Files often have the wrong extension, so the decoders of JPEG, PNG and GIF take one another's.
Tensor decode_picture(const KernelContext& c, int64_t channels, std::optional<formats::CropWindow> crop = {}) {
  std::string_view file = c.input(0).string_at(0);
  ImageKind kind = formats::image_kind(file);
  formats::JpegReading options = jpeg_reading(c, channels);
  if (kind == ImageKind::kUnknown || kind == ImageKind::kBmp) {
    refuse_file(file, "image (JPEG, PNG, or GIF)");
  }
  if (kind != ImageKind::kPng && c.output_dtype(0) != DType::kUInt8) {
    invalid("only a PNG decodes to ", c.output_dtype(0), ", but this is a ", kind, " file.");
  }
  if (kind == ImageKind::kJpeg) {
    options.crop = crop;
    return formats::decode_jpeg(file, options);
  }
  Tensor image =
      kind == ImageKind::kPng ? formats::decode_png(file, channels, c.output_dtype(0)) : only_frame(file, channels);
  return crop ? formats::cropped(image, *crop) : image;
}

Tensors decode_whole(KernelContext& c) { return {decode_picture(c, c.attr("channels").as_int())}; }

Tensors decode_window(KernelContext& c) {
  Dims window = c.input(1).to_ints();
  return {decode_picture(c, c.attr("channels").as_int(), {{window[0], window[1], window[2], window[3]}})};
}

Tensors decode_frames(KernelContext& c) {
  std::string_view file = c.input(0).string_at(0);
  if (formats::image_kind(file) == ImageKind::kGif) {
    return {formats::decode_gif(file)};
  }
  Tensor image = decode_picture(c, 3);
  return {image.reshaped(with_new_axis(image.dims(), 0, 1))};
}

std::string_view file_of_kind(const KernelContext& c, ImageKind kind) {
  std::string_view file = c.input(0).string_at(0);
  if (formats::image_kind(file) != kind) {
    refuse_file(file, text("a ", kind, " file"));
  }
  return file;
}

Tensors file_tensor(std::string bytes) {
  Tensor file(DType::kString, {});
  file.set_string(0, std::move(bytes));
  return {file};
}

Tensors write_jpeg(KernelContext& c) {
  const std::string& format = c.attr("format").as_string();
  int64_t channels = c.input(0).dims()[2];
  if (!format.empty() && channels != (format == "rgb" ? 3 : 1)) {
    invalid("format is '", format, "', but the image has ", channels, " channels.");
  }
  return file_tensor(formats::encode_jpeg(c.input(0), {.quality = c.attr("quality").as_int(),
                                                       .is_progressive = c.attr("progressive").as_bool(),
                                                       .optimizes_size = c.attr("optimize_size").as_bool(),
                                                       .downsamples_chroma = c.attr("chroma_downsampling").as_bool(),
                                                       .has_density_per_cm = c.attr("density_unit").as_string() == "cm",
                                                       .x_density = c.attr("x_density").as_int(),
                                                       .y_density = c.attr("y_density").as_int(),
                                                       .xmp_metadata = c.attr("xmp_metadata").as_string()}));
}

void add_decoders(OpRegistry& ops) {
  ops.add({
      .name = "DecodeJpeg",
      .schema = text("(contents: string; ", kJpegAttrs, ") -> (image: uint8)"),
      .shape = decoded_shape,
      .kernel = decode_whole,
  });
  ops.add({
      .name = "DecodeAndCropJpeg",
      .schema = text("(contents: string, crop_window: int32; ", kJpegAttrs, ") -> (image: uint8)"),
      .shape = cropped_shape,
      .kernel = decode_window,
  });
  ops.add({
      .name = "DecodePng",
      .schema = "(contents: string; channels: int = 0) -> (image: dtype) where dtype: uint8 | uint16 = uint8",
      .shape = decoded_shape,
      .kernel = decode_whole,
  });
  ops.add({
      .name = "DecodeGif",
      .schema = "(contents: string) -> (image: uint8)",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 0);
            c.output(0) = {kUnknown, kUnknown, kUnknown, 3};
          },
      .kernel = decode_frames,
  });
  ops.add({
      .name = "DecodeBmp",
      .schema = "(contents: string; channels: int = 0) -> (image: uint8)",
      .shape = decoded_shape,
      .kernel = [](KernelContext& c) -> Tensors {
        return {formats::decode_bmp(file_of_kind(c, ImageKind::kBmp), c.attr("channels").as_int())};
      },
  });
  ops.add({
      .name = "ExtractJpegShape",
      .schema = "(contents: string) -> (image_shape: output_type) where output_type: index = int32",
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 0);
            c.output(0) = {3};
          },
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_ints(c.output_dtype(0), {3}, formats::jpeg_dims(file_of_kind(c, ImageKind::kJpeg)))};
      },
  });
}

void add_encoders(OpRegistry& ops) {
  ops.add({
      .name = "EncodeJpeg",
      .schema = "(image: uint8; format: {'', 'grayscale', 'rgb'} = '', quality: int = 95, progressive: bool = false, "
                "optimize_size: bool = false, chroma_downsampling: bool = true, density_unit: {'in', 'cm'} = 'in', "
                "x_density: int = 300, y_density: int = 300, xmp_metadata: string = '') -> (contents: string)",
      .shape = encoded_shape,
      .kernel = write_jpeg,
  });
  ops.add({
      .name = "EncodeJpegVariableQuality",
      .schema = "(images: uint8, quality: int32) -> (contents: string)",
      .shape = encoded_shape,
      .kernel =
          [](KernelContext& c) {
            return file_tensor(formats::encode_jpeg(c.input(0), {.quality = c.input(1).int_at(0)}));
          },
  });
  ops.add({
      .name = "EncodePng",
      .schema = "(image: T; compression: int = -1) -> (contents: string) where T: uint8 | uint16 = uint8",
      .shape = encoded_shape,
      .kernel =
          [](KernelContext& c) { return file_tensor(formats::encode_png(c.input(0), c.attr("compression").as_int())); },
  });
}

const OpFamily kDecoders(add_decoders);
const OpFamily kEncoders(add_encoders);

}  // namespace
}  // namespace graphmill::ops
