// CropAndResize: a grid of samples from each box, and its gradients for the image and for the boxes.
#include "ops/image/image_rules.h"

namespace graphmill::ops {
namespace {

// The samples of every box along one axis, as [boxes, rows, 1] or [boxes, 1, columns].
struct GridAxis {
  GridAxis(Value boxes, int axis, int64_t extent, int64_t count) : last_pixel(static_cast<double>(extent - 1)) {
    auto coordinate = [&](int i) { return ir::reshape(ir::slice_axis(boxes, 1, i, 1), {boxes.dim(0), 1, 1}); };
    Value begin = coordinate(axis - 1);
    Value end = coordinate(axis + 1);
    Value steps = ir::cast(boxes.builder->iota(DType::kInt32, count), DType::kFloat32);
    steps = ir::reshape(steps, with_extent({1, 1, 1}, axis, count));
    auto gaps = static_cast<double>(count - 1);
    progress = count > 1 ? steps / gaps : ir::full_like(steps, 0.5);
    position =
        count > 1 ? begin * last_pixel + steps * ((end - begin) * last_pixel / gaps) : 0.5 * (begin + end) * last_pixel;
    is_inside = (position >= 0) & (position <= last_pixel);
    position = ir::select(is_inside, position, 0);
  }

  Value lower() const { return ir::map(Opcode::kFloor, position); }
  Value upper() const { return ir::map(Opcode::kCeil, position); }
  Value fraction() const { return position - lower(); }
  Value nearest() const { return ir::select(fraction() < 0.5, lower(), upper()); }

  double last_pixel;
  Value progress;  // From 0 at the box's first edge to 1 at its second.
  Value position;
  Value is_inside;
};

Value over_channels(Value x) { return ir::reshape(x, with_new_axis(x.dims(), kChannels, 1)); }

struct Grid {
  Grid(const Dims& image_dims, const Dims& crop_dims, Value boxes, Value box_images)
      : rows(boxes, kRows, image_dims[kRows], crop_dims[kRows]),
        columns(boxes, kColumns, image_dims[kColumns], crop_dims[kColumns]),
        image_dims(image_dims) {
    int64_t batch = image_dims[0];
    Value numbers = ir::cast(box_images, DType::kInt64);
    Value is_valid = (numbers >= 0) & (numbers < static_cast<double>(batch));
    auto message = [batch](const Dims& position, const std::string& number) {
      return text("box_ind", position, " is ", number, ", but the batch has ", batch, " images.");
    };
    ir::check(is_valid, numbers, message, ErrorCode::kOutOfRange);
    images = ir::reshape(ir::select(is_valid, numbers, 0), {boxes.dim(0), 1, 1});
  }

  Dims pixel_list_dims() const { return {element_count(dims_between(image_dims, 0, 3)), image_dims[kChannels]}; }
  Value is_inside() const { return over_channels(rows.is_inside & columns.is_inside); }

  Value pixel_number(Value row, Value column) const {
    Value rows_before = images * static_cast<double>(image_dims[kRows]) + ir::cast(row, DType::kInt64);
    return rows_before * static_cast<double>(image_dims[kColumns]) + ir::cast(column, DType::kInt64);
  }

  Value read(Value image, Value row, Value column) const {
    return ir::cast(ir::gather(ir::reshape(image, pixel_list_dims()), pixel_number(row, column)), DType::kFloat32);
  }

  // Top left, top right, bottom left and bottom right.
  std::array<Value, 4> corners(Value image) const {
    return {read(image, rows.lower(), columns.lower()), read(image, rows.lower(), columns.upper()),
            read(image, rows.upper(), columns.lower()), read(image, rows.upper(), columns.upper())};
  }

  GridAxis rows;
  GridAxis columns;
  Dims image_dims;
  Value images;
};

Value between(Value a, Value b, const GridAxis& axis) { return a + (b - a) * over_channels(axis.fraction()); }

bool is_nearest(const LowerContext& c) { return c.attr("method").as_string() == "nearest"; }

Values zero_output(LowerContext& c) { return {c.builder().full(c.output_dtype(0), c.output_dims(0), 0)}; }

Values lower_crops(LowerContext& c) {
  if (element_count(c.output_dims(0)) == 0) {
    return zero_output(c);
  }
  Value image = c.input(0);
  Grid grid(image.dims(), c.output_dims(0), c.input(1), c.input(2));
  Value samples;
  if (is_nearest(c)) {
    samples = grid.read(image, grid.rows.nearest(), grid.columns.nearest());
  } else {
    auto [top_left, top_right, bottom_left, bottom_right] = grid.corners(image);
    samples = between(between(top_left, top_right, grid.columns), between(bottom_left, bottom_right, grid.columns),
                      grid.rows);
  }
  return {ir::select(grid.is_inside(), samples, c.attr("extrapolation_value").as_float())};
}

Values lower_image_gradient(LowerContext& c) {
  if (c.input(0).size() == 0) {
    return zero_output(c);
  }
  Grid grid(c.output_dims(0), c.input(0).dims(), c.input(1), c.input(2));
  Value grads = ir::select(grid.is_inside(), c.input(0), 0);
  Value pixels = zeros_of(grads, grid.pixel_list_dims());
  auto add = [&](Value row, Value column, Value share) {
    pixels = ir::scatter(Combiner::kAdd, pixels, grid.pixel_number(row, column), share);
  };
  if (is_nearest(c)) {
    add(grid.rows.nearest(), grid.columns.nearest(), grads);
  } else {
    Value down = over_channels(grid.rows.fraction());
    Value across = over_channels(grid.columns.fraction());
    for (auto [row, weight] : {std::pair(grid.rows.lower(), 1 - down), std::pair(grid.rows.upper(), down)}) {
      add(row, grid.columns.lower(), grads * weight * (1 - across));
      add(row, grid.columns.upper(), grads * weight * across);
    }
  }
  return {ir::cast(ir::reshape(pixels, c.output_dims(0)), c.output_dtype(0))};
}

Values lower_boxes_gradient(LowerContext& c) {
  Value grads = c.input(0);
  if (grads.size() == 0) {
    return zero_output(c);
  }
  Grid grid(c.input(1).dims(), grads.dims(), c.input(2), c.input(3));
  auto [top_left, top_right, bottom_left, bottom_right] = grid.corners(c.input(1));
  auto pull = [&](Value slope) { return ir::sum(ir::select(grid.is_inside(), grads * slope, 0), {kChannels}); };
  Value down = pull(between(bottom_left - top_left, bottom_right - top_right, grid.columns)) * grid.rows.last_pixel;
  Value across = pull(between(top_right - top_left, bottom_right - bottom_left, grid.rows)) * grid.columns.last_pixel;
  auto per_box = [&](Value x) { return ir::reshape(ir::sum(x, {kRows, kColumns}), {grads.dim(0), 1}); };
  return {ir::concat({per_box(down * (1 - grid.rows.progress)), per_box(across * (1 - grid.columns.progress)),
                      per_box(down * grid.rows.progress), per_box(across * grid.columns.progress)},
                     1)};
}

// Checks the input of boxes and the box_ind after it, and returns the number of boxes.
int64_t require_boxes_of(const ShapeContext& c, int boxes, const Shape& image) {
  require_boxes(c, boxes, 2);
  c.require_rank(boxes + 1, 1);
  require_pixels(c, image);
  int64_t count = shared_count(c, boxes, boxes + 1);
  if (!is_building(c) && image[0] == 0 && count > 0) {
    fail(ErrorCode::kOutOfRange, "there are ", count, " boxes, but the batch has 0 images.");
  }
  return count;
}

int64_t require_grads_of(const ShapeContext& c, int boxes, const Shape& image) {
  Shape crops = {require_boxes_of(c, boxes, image), kUnknown, kUnknown, image[kChannels]};
  return require_compatible(c.require_rank(0, 4), crops, "grads must hold a crop of the image for each box")[0];
}

Gradients crops_gradient(GradContext& c) {
  Gradients gradients(2);
  if (c.needs(0)) {
    Attrs attrs;
    attrs.set("method", c.attr("method"));
    attrs.set("T", c.attr("T"));
    gradients[0] = make("CropAndResizeGradImage", {c.grad(0), c.input(1), c.input(2), shape_of(c.input(0))}, attrs);
  }
  // As in TensorFlow, boxes get the bilinear gradient whatever the method.
  if (c.needs(1)) {
    gradients[1] = make("CropAndResizeGradBoxes", {c.grad(0), c.input(0), c.input(1), c.input(2)});
  }
  return gradients;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "CropAndResize",
      .schema = "(image: T, boxes: float32, box_ind: int32, crop_size: static int32; method: {'bilinear', 'nearest'} = "
                "'bilinear', extrapolation_value: float = 0) -> (crops: float32) where T: real",
      .shape =
          [](ShapeContext& c) {
            Shape image = c.require_rank(0, 4);
            auto [height, width] = requested_size(c, 3);
            c.output(0) = {require_boxes_of(c, 1, image), height, width, image[kChannels]};
          },
      .gradient = crops_gradient,
      .lower = lower_crops,
  });
  ops.add({
      .name = "CropAndResizeGradImage",
      .schema = "(grads: float32, boxes: float32, box_ind: int32, image_size: static int32; "
                "method: {'bilinear', 'nearest'} = 'bilinear') -> (output: T) where T: floating",
      .shape =
          [](ShapeContext& c) {
            c.output(0) =
                require_compatible(c.as_shape(3), Shape::unknown_of_rank(4), "image_size must have 4 extents");
            require_grads_of(c, 1, c.output(0));
          },
      .lower = lower_image_gradient,
  });
  ops.add({
      .name = "CropAndResizeGradBoxes",
      .schema = "(grads: float32, image: T, boxes: float32, box_ind: int32; method: {'bilinear'} = 'bilinear') "
                "-> (output: float32) where T: real",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = {require_grads_of(c, 2, c.require_rank(1, 4)), kBoxCoordinates};
          },
      .lower = lower_boxes_gradient,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
