// SampleDistortedBoundingBox: a random crop that shows enough of some object. The order of the draws and the rounding
// of the sizes give TensorFlow's crops for a seed, which the tests pin.
#include <limits>

#include "ops/image/image_rules.h"
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

struct Window {
  double area() const { return static_cast<double>(height) * static_cast<double>(width); }

  int64_t top;
  int64_t left;
  int64_t height;
  int64_t width;
};

struct Interval {
  float low;
  float high;
};

Interval interval_attr(const KernelContext& c, const char* name, float limit) {
  const std::vector<AttrValue>& ends = c.attr(name).items();
  if (ends.size() != 2) {
    invalid(name, " must hold 2 numbers, but has ", ends.size(), ".");
  }
  for (const AttrValue& end : ends) {
    bool is_valid = end.as_float() > 0 && end.as_float() <= limit;
    if (!is_valid) {
      invalid(name, " holds ", end.as_float(), ", but both ends must be above 0 and at most ", limit, ".");
    }
  }
  return {ends[0].as_float(), ends[1].as_float()};
}

// The cap keeps extreme aspect ratios from overflowing; such a window fits no image.
int64_t rounded(float x) { return std::llrint(std::min(x, 0x1p40F)); }

int64_t draw_below(WordReader& reader, int64_t limit) { return limit > 0 ? reader.word() % limit : 0; }

std::optional<Window> draw_window(WordReader& reader, const Window& image, Interval aspects, Interval shares) {
  float aspect = reader.uniform<float>() * (aspects.high - aspects.low) + aspects.low;
  auto area_of = [&](float share) {
    return share * static_cast<float>(image.width) * static_cast<float>(image.height);
  };
  Interval areas = {area_of(shares.low), area_of(shares.high)};
  auto of_height = [&](int64_t height) { return Window{0, 0, height, rounded(static_cast<float>(height) * aspect)}; };

  int64_t tallest = rounded(std::sqrt(areas.high / aspect));
  if (of_height(tallest).width > image.width) {
    tallest = static_cast<int64_t>((static_cast<double>(image.width) + 0.5 - 1e-7) / aspect);
  }
  tallest = std::min(tallest, image.height);
  int64_t shortest = std::min(rounded(std::sqrt(areas.low / aspect)), tallest);
  Window window = of_height(shortest + (shortest < tallest ? draw_below(reader, tallest - shortest + 1) : 0));
  if (window.area() < areas.low) {
    window = of_height(window.height + 1);
  }
  if (window.area() > areas.high) {
    window = of_height(window.height - 1);
  }
  if (window.area() < areas.low || window.area() > areas.high || window.height < 1 || window.width < 1 ||
      window.height > image.height || window.width > image.width) {
    return std::nullopt;
  }
  window.top = draw_below(reader, image.height - window.height);
  window.left = draw_below(reader, image.width - window.width);
  return window;
}

bool covers(const Window& crop, const Window& object, float least_share) {
  auto shared = [](int64_t a, int64_t a_size, int64_t b, int64_t b_size) {
    return static_cast<float>(std::max<int64_t>(std::min(a + a_size, b + b_size) - std::max(a, b), 0));
  };
  float area = shared(crop.top, crop.height, object.top, object.height) *
               shared(crop.left, crop.width, object.left, object.width);
  return object.area() >= 1 && area / static_cast<float>(object.area()) >= least_share;
}

std::vector<Window> objects_in(const KernelContext& c, const Window& image) {
  std::span<const float> corners = c.input(1).elements<const float>();
  auto pixel = [&](size_t at, int64_t extent) {
    if (std::clamp(corners[at], 0.0F, 1.0F) != corners[at]) {
      invalid("bounding_boxes holds ", corners[at], ", but coordinates must be from 0 to 1.");
    }
    return static_cast<int64_t>(corners[at] * static_cast<float>(extent));
  };
  std::vector<Window> objects;
  for (size_t at = 0; at < corners.size(); at += kBoxCoordinates) {
    int64_t top = pixel(at, image.height);
    int64_t left = pixel(at + 1, image.width);
    objects.push_back({top, left, pixel(at + 2, image.height) - top, pixel(at + 3, image.width) - left});
  }
  if (objects.empty() && !c.attr("use_image_if_no_bounding_boxes").as_bool()) {
    invalid(
        "bounding_boxes is empty. Pass use_image_if_no_bounding_boxes=True to treat the whole image as the object.");
  }
  return objects.empty() ? std::vector{image} : objects;
}

Window choose_crop(KernelContext& c, const Window& image) {
  auto least_share =
      static_cast<float>(c.input_count() > 2 ? c.input(2).double_at(0) : c.attr("min_object_covered").as_float());
  int64_t attempts = c.attr("max_attempts").as_int();
  if (least_share < 0 || attempts < 1) {
    invalid("min_object_covered is ", least_share, " and max_attempts is ", attempts,
            ", but they must be at least 0 and 1.");
  }
  Interval aspects = interval_attr(c, "aspect_ratio_range", std::numeric_limits<float>::max());
  Interval shares = interval_attr(c, "area_range", 1);
  std::vector<Window> objects = objects_in(c, image);
  std::shared_ptr<PhiloxStream> stream = stream_of(c.node(), c.session());
  WordReader reader(*stream, stream->reserve(attempts));
  for (int64_t i = 0; i < attempts; ++i) {
    std::optional<Window> crop = draw_window(reader, image, aspects, shares);
    if (crop &&
        std::ranges::any_of(objects, [&](const Window& object) { return covers(*crop, object, least_share); })) {
      return *crop;
    }
  }
  return image;
}

Tensors sample_box(KernelContext& c) {
  Dims size = c.input(0).to_ints();
  if (std::min(size[0], size[1]) < 1 || std::max(size[0], size[1]) > std::numeric_limits<int32_t>::max()) {
    invalid("image_size is ", size, ", but its height and width must be positive int32 numbers.");
  }
  Window crop = choose_crop(c, {0, 0, size[0], size[1]});
  auto share = [&](int64_t pixel, int axis) { return static_cast<double>(pixel) / static_cast<double>(size[axis]); };
  return {Tensor::of_ints(c.output_dtype(0), {3}, {crop.top, crop.left, 0}),
          Tensor::of_ints(c.output_dtype(1), {3}, {crop.height, crop.width, -1}),
          Tensor::of_doubles(DType::kFloat32, {1, 1, kBoxCoordinates},
                             {share(crop.top, 0), share(crop.left, 1), share(crop.top + crop.height, 0),
                              share(crop.left + crop.width, 1)})};
}

void sampled_box_shape(ShapeContext& c) {
  require_compatible(c.input(0), Shape{3}, "image_size must hold a height, a width and a number of channels");
  require_boxes(c, 1, 3);
  if (c.input_count() > 2) {
    c.require_rank(2, 0);
  }
  c.output(0) = Shape{3};
  c.output(1) = Shape{3};
  c.output(2) = {1, 1, kBoxCoordinates};
}

void add_ops(OpRegistry& ops) {
  auto add = [&](const char* name, const std::string& coverage_and_seeds) {
    ops.add({
        .name = name,
        .schema = text("(image_size: T, bounding_boxes: float32", coverage_and_seeds,
                       ", aspect_ratio_range: list(float) = [0.75, 1.33], area_range: list(float) = [0.05, 1.0], "
                       "max_attempts: int = 100, use_image_if_no_bounding_boxes: bool = false) "
                       "-> (begin: T, size: T, bboxes: float32) where T: integer"),
        .is_stateful = true,
        .shape = sampled_box_shape,
        .gradient = no_gradient,
        .kernel = sample_box,
    });
  };
  add("SampleDistortedBoundingBox", text("; ", kSeedAttrs, ", min_object_covered: float = 0.1"));
  add("SampleDistortedBoundingBoxV2", text(", min_object_covered: float32; ", kSeedAttrs));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
