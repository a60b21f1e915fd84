// Ops that move blocks of pixels between an image's spatial axes and its depth or batch.
#include "ops/array/paddings.h"

namespace graphmill::ops {
namespace {

int64_t divide_extent(int64_t extent, int64_t divisor, std::string_view what) {
  if (extent == kUnknown || divisor == kUnknown) {
    return kUnknown;
  }
  if (extent % divisor != 0) {
    invalid(what, " is ", extent, ", which is not a multiple of ", divisor, ".");
  }
  return extent / divisor;
}

bool is_channels_first(const Node& node) { return node.attrs["data_format"].as_string() == "NCHW"; }

void depth_shape(ShapeContext& c, bool to_depth) {
  Dims dims = c.require_rank(0, 4).dims();
  int64_t block = c.attr("block_size").as_int();
  int64_t area = multiply_extents(block, block);
  int depth_axis = is_channels_first(c.node()) ? 1 : 3;
  for (int axis = 1; axis < 4; ++axis) {
    int64_t factor = axis == depth_axis ? area : block;
    dims[axis] = (axis == depth_axis) == to_depth
                     ? multiply_extents(dims[axis], factor)
                     : divide_extent(dims[axis], factor, to_depth ? "a side of the image" : "the depth");
  }
  c.output(0) = dims;
}

Values lower_depth(LowerContext& c, bool to_depth) {
  bool is_nchw = is_channels_first(c.node());
  Value x = is_nchw ? ir::transpose(c.input(0), {0, 2, 3, 1}) : c.input(0);
  Dims out = c.output_dims(0);
  if (is_nchw) {
    out = {out[0], out[2], out[3], out[1]};
  }
  int64_t block = c.attr("block_size").as_int();
  Dims split = to_depth ? Dims{out[0], out[1], block, out[2], block, x.dim(3)}
                        : Dims{out[0], x.dim(1), x.dim(2), block, block, out[3]};
  Value moved = ir::reshape(ir::transpose(ir::reshape(x, split), {0, 1, 3, 2, 4, 5}), out);
  return {is_nchw ? ir::transpose(moved, {0, 3, 1, 2}) : moved};
}

OpDef depth_op(std::string name, const char* inverse, bool to_depth) {
  return {
      .name = std::move(name),
      .schema = "(input: T; block_size: int >= 2, data_format: {'NHWC', 'NCHW'} = 'NHWC') -> (output: T) where T: any",
      .shape = [to_depth](ShapeContext& c) { depth_shape(c, to_depth); },
      .gradient = [inverse](GradContext& c) -> Gradients {
        return {
            make(inverse, {c.grad(0)}, {{"block_size", c.attr("block_size")}, {"data_format", c.attr("data_format")}})};
      },
      .lower = [to_depth](LowerContext& c) { return lower_depth(c, to_depth); },
  };
}

int64_t cropped_extent(int64_t extent, int64_t crop) {
  if (extent == kUnknown || crop == kUnknown) {
    return kUnknown;
  }
  if (crop > extent) {
    invalid("cannot crop ", crop, " elements from a dimension of ", extent, ".");
  }
  return extent - crop;
}

// The forerunners of the ND ops take images, and one attribute for the blocks of both axes.
bool has_square_blocks(const Node& node) { return node.inputs.size() == 2; }

Dims blocks_of(LowerContext& c) {
  return has_square_blocks(c.node()) ? Dims(2, c.attr("block_size").as_int()) : c.ints(1);
}

void batch_shape(ShapeContext& c, bool to_batch) {
  bool is_square = has_square_blocks(c.node());
  if (is_square) {
    c.require_rank(0, 4);
  }
  int count = is_square ? 2 : Shape::unknown_of_rank(c.require_rank(1, 1)[0]).rank();
  c.output(0) = Shape::unknown_of_rank(c.input(0).rank());
  if (count == kUnknown || !c.require_min_rank(0, count + 1).has_rank()) {
    return;
  }
  Dims dims = c.input(0).dims();
  PartialInts blocks = is_square ? PartialInts(2, c.attr("block_size").as_int()) : ints_per_axis(c, 1, count);
  Margins margins = known_margins(c, c.input_count() - 1, count);
  int64_t volume = 1;
  for (int i = 0; i < count; ++i) {
    int64_t block = blocks[i].value_or(kUnknown);
    if (blocks[i] && block < 1) {
      invalid("block_shape[", i, "] must be positive, but is ", block, ".");
    }
    volume = multiply_extents(volume, block);
    dims[i + 1] = to_batch ? divide_extent(add_extents(dims[i + 1], margins.total(i)), block, "a padded dimension")
                           : cropped_extent(multiply_extents(dims[i + 1], block), margins.total(i));
  }
  dims[0] = to_batch ? multiply_extents(dims[0], volume) : divide_extent(dims[0], volume, "the batch size");
  c.output(0) = dims;
}

// Margins for the spatial axes, with none for the batch and the rest.
Dims on_all_axes(const Dims& spatial, int rank) { return joined({{0}, spatial, Dims(rank - 1 - spatial.size(), 0)}); }

// [batch, rows, block rows, columns, block columns, rest] goes to [block rows, block columns, batch, rows, columns,
// rest], and likewise for any number of spatial axes.
Values lower_space_to_batch(LowerContext& c) {
  Value x = c.input(0);
  Dims blocks = blocks_of(c);
  int64_t count = std::ssize(blocks);
  Margins margins = Margins::of_pairs(c.ints(c.input_count() - 1));
  Dims split = {x.dim(0)};
  Dims block_axes;
  Dims other_axes = {0};
  for (int64_t i = 0; i < count; ++i) {
    split.insert(split.end(), {c.output_dims(0)[i + 1], blocks[i]});
    other_axes.push_back(2 * i + 1);
    block_axes.push_back(2 * i + 2);
  }
  split.push_back(element_count(dims_from(x.dims(), count + 1)));
  Value padded = pad(x, on_all_axes(margins.before, x.rank()), on_all_axes(margins.after, x.rank()), zeros_of(x, {}));
  Value moved = ir::transpose(ir::reshape(padded, split), joined({block_axes, other_axes, {2 * count + 1}}));
  return {ir::reshape(moved, c.output_dims(0))};
}

Values lower_batch_to_space(LowerContext& c) {
  Value x = c.input(0);
  Dims blocks = blocks_of(c);
  int64_t count = std::ssize(blocks);
  Dims uncropped = with_extent(x.dims(), 0, c.output_dims(0)[0]);
  Dims split =
      joined({blocks, dims_between(uncropped, 0, count + 1), {element_count(dims_from(uncropped, count + 1))}});
  Dims order = {count};
  for (int64_t i = 0; i < count; ++i) {
    order.insert(order.end(), {count + 1 + i, i});
    uncropped[i + 1] *= blocks[i];
  }
  order.push_back(2 * count + 1);
  Value whole = ir::reshape(ir::transpose(ir::reshape(x, split), order), uncropped);
  return {
      ir::slice(whole, on_all_axes(Margins::of_pairs(c.ints(c.input_count() - 1)).before, x.rank()), c.output_dims(0))};
}

OpDef batch_op(std::string name, const char* inverse, bool to_batch) {
  std::string_view margins = to_batch ? "paddings" : "crops";
  return {
      .name = std::move(name),
      .schema = text("(input: T, block_shape: static Tblock_shape, ", margins, ": static T", margins,
                     ") -> (output: T) where T: any, Tblock_shape: index = int32, T", margins, ": index = int32"),
      .shape = [to_batch](ShapeContext& c) { batch_shape(c, to_batch); },
      .gradient = [inverse](GradContext& c) -> Gradients {
        return {make(inverse, {c.grad(0), c.input(1), c.input(2)})};
      },
      .lower = to_batch ? lower_space_to_batch : lower_batch_to_space,
  };
}

OpDef square_batch_op(std::string name, const char* inverse, bool to_batch) {
  OpDef def = batch_op(std::move(name), inverse, to_batch);
  std::string_view type = to_batch ? "Tpaddings" : "Tidx";
  def.schema = text("(input: T, ", to_batch ? "paddings" : "crops", ": static ", type,
                    "; block_size: int >= 2) -> (output: T) where T: any, ", type, ": index = int32");
  def.gradient = [inverse](GradContext& c) -> Gradients {
    return {make(inverse, {c.grad(0), c.input(1)}, {{"block_size", c.attr("block_size")}})};
  };
  return def;
}

void add_ops(OpRegistry& ops) {
  ops.add(depth_op("SpaceToDepth", "DepthToSpace", /*to_depth=*/true));
  ops.add(depth_op("DepthToSpace", "SpaceToDepth", /*to_depth=*/false));
  ops.add(batch_op("SpaceToBatchND", "BatchToSpaceND", /*to_batch=*/true));
  ops.add(batch_op("BatchToSpaceND", "SpaceToBatchND", /*to_batch=*/false));
  ops.add(square_batch_op("SpaceToBatch", "BatchToSpace", /*to_batch=*/true));
  ops.add(square_batch_op("BatchToSpace", "SpaceToBatch", /*to_batch=*/false));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
