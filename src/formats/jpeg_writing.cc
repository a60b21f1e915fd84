#include "formats/jpeg.h"
#include "formats/jpeg_errors.h"

namespace graphmill::formats {
namespace {

constexpr int64_t kBestQuality = 100;
constexpr size_t kFirstCapacity = 4096;
constexpr std::string_view kXmpName = "http://ns.adobe.com/xap/1.0/";

// libjpeg's own memory destination leaks if compression fails.
class StringDestination : public jpeg_destination_mgr {
 public:
  StringDestination()
      : jpeg_destination_mgr{.init_destination = [](j_compress_ptr codec) { grow(codec); },
                             .empty_output_buffer = grow,
                             .term_destination = [](j_compress_ptr /*codec*/) {}} {}

  std::string take() {
    bytes_.resize(bytes_.size() - free_in_buffer);
    return std::move(bytes_);
  }

 private:
  static boolean grow(j_compress_ptr codec) {
    auto& self = *static_cast<StringDestination*>(codec->dest);
    size_t used = self.bytes_.size();
    self.bytes_.resize(std::max(2 * used, kFirstCapacity));
    self.next_output_byte = reinterpret_cast<JOCTET*>(self.bytes_.data() + used);
    self.free_in_buffer = self.bytes_.size() - used;
    return TRUE;
  }

  std::string bytes_;
};

void check_request(const Tensor& image, const JpegWriting& options) {
  const Dims& dims = image.dims();
  if ((dims[2] != 1 && dims[2] != 3) || image.size() == 0 || std::max(dims[0], dims[1]) > JPEG_MAX_DIMENSION) {
    invalid("a JPEG needs 1 or 3 channels and 1 to ", JPEG_MAX_DIMENSION, " rows and columns, but the image has shape ",
            dims, ".");
  }
  if (options.quality < 0 || options.quality > kBestQuality) {
    invalid("quality must be from 0 to 100, but is ", options.quality, ".");
  }
  for (int64_t density : {options.x_density, options.y_density}) {
    if (density < 0 || density > UINT16_MAX) {
      invalid("a density must be from 0 to ", UINT16_MAX, ", but one is ", density, ".");
    }
  }
}

void configure(jpeg_compress_struct& codec, const Dims& dims, const JpegWriting& options) {
  codec.image_height = dims[0];
  codec.image_width = dims[1];
  codec.input_components = static_cast<int>(dims[2]);
  codec.in_color_space = dims[2] == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, static_cast<int>(options.quality), TRUE);
  codec.optimize_coding = static_cast<boolean>(options.optimizes_size);
  codec.density_unit = options.has_density_per_cm ? 2 : 1;
  codec.X_density = options.x_density;
  codec.Y_density = options.y_density;
  if (options.is_progressive) {
    jpeg_simple_progression(&codec);
  }
  if (!options.downsamples_chroma) {
    codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
  }
}

}  // namespace

std::string encode_jpeg(const Tensor& image, const JpegWriting& options) {
  check_request(image, options);
  jpeg_error_mgr errors = throwing_jpeg_errors();
  StringDestination destination;
  jpeg_compress_struct codec = {.err = &errors};
  jpeg_create_compress(&codec);
  std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> owner(&codec, jpeg_destroy_compress);
  codec.dest = &destination;
  configure(codec, image.dims(), options);

  jpeg_start_compress(&codec, TRUE);
  if (!options.xmp_metadata.empty()) {
    std::string marker = std::string(kXmpName) + '\0' + options.xmp_metadata;
    jpeg_write_marker(&codec, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()), marker.size());
  }
  size_t row_bytes = image.byte_size() / codec.image_height;
  while (codec.next_scanline < codec.image_height) {
    JSAMPROW row = image.elements<uint8_t>().data() + codec.next_scanline * row_bytes;
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  return destination.take();
}

}  // namespace graphmill::formats
