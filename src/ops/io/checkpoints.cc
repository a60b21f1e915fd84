// Ops that write and read checkpoints.
#include <unistd.h>

#include "formats/checkpoint/files.h"
#include "formats/checkpoint/reader.h"
#include "formats/checkpoint/writer.h"
#include "formats/model_files.h"
#include "formats/path.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

std::string string_input(const KernelContext& c, int input, int64_t offset = 0) {
  return std::string(c.input(input).string_at(offset));
}

// Inputs from 1 up to `end` have a string for each of `count` tensors.
void require_path_and_lists(const ShapeContext& c, int end, int count) {
  c.require_rank(0, 0);
  for (int list = 1; list < end; ++list) {
    if (!c.require_rank(list, 1).admits({count})) {
      invalid(c.input_name(list), " has ", c.input(list)[0], " strings, but there are ", count, " tensors.");
    }
  }
}

// The tensors start at input `first`. Before them come a path, the keys, and perhaps the slices.
std::vector<formats::SavedValue> saved_values(const KernelContext& c, int first) {
  std::vector<formats::SavedValue> values;
  for (int i = 0; first + i < c.input_count(); ++i) {
    values.push_back({string_input(c, 1, i), c.input(first + i),
                      formats::parse_slice_spec(first > 2 ? c.input(2).string_at(i) : "")});
  }
  return values;
}

void add_save(OpRegistry& ops, const char* name, const char* schema, int first,
              void (*write)(const std::string&, std::span<const formats::SavedValue>)) {
  ops.add({
      .name = name,
      .schema = schema,
      .is_stateful = true,
      .reaches_outside = true,
      .shape = [first](ShapeContext& c) { require_path_and_lists(c, first, c.input_count() - first); },
      .gradient = no_gradient,
      .kernel = [first, write](KernelContext& c) -> Tensors {
        write(string_input(c, 0), saved_values(c, first));
        return {};
      },
  });
}

Tensors merge(KernelContext& c) {
  std::vector<std::string> prefixes;
  for (int64_t i = 0; i < c.input(0).size(); ++i) {
    prefixes.push_back(string_input(c, 0, i));
  }
  formats::merge_bundles(prefixes, string_input(c, 1));
  for (size_t i = 0; i < prefixes.size() && c.attr("delete_old_dirs").as_bool(); ++i) {
    rmdir(formats::local_path(formats::directory_of(prefixes[i])).c_str());  // It stays if anything else is in it.
  }
  return {};
}

void add_saves(OpRegistry& ops) {
  add_save(ops, "SaveV2",
           "(prefix: string, tensor_names: string, shape_and_slices: string, tensors: dtypes) -> ()"
           " where dtypes: list any",
           3, formats::write_bundle);
  add_save(ops, "SaveSlices",
           "(filename: string, tensor_names: string, shapes_and_slices: string, data: T) -> () where T: list any", 3,
           formats::write_v1);
  add_save(ops, "Save", "(filename: string, tensor_names: string, data: T) -> () where T: list any", 2,
           formats::write_v1);
  ops.add({
      .name = "MergeV2Checkpoints",
      .schema = "(checkpoint_prefixes: string, destination_prefix: string; delete_old_dirs: bool = true) -> ()",
      .is_stateful = true,
      .reaches_outside = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 1);
            c.require_rank(1, 0);
          },
      .gradient = no_gradient,
      .kernel = merge,
  });
}

// Only a slice says what shape will be read.
void shapes_of_slices(ShapeContext& c) {
  for (int i = 0; i < c.output_count(); ++i) {
    const bool is_known = c.input_count() > 2 && c.constant(2);
    const auto spec = formats::parse_slice_spec(is_known ? c.constant(2).string_at(i) : "");
    c.output(i) = spec ? Shape(spec->dims()) : Shape::unknown();
  }
}

void require_scalars(const ShapeContext& c) {
  for (int i = 0; i < c.input_count(); ++i) {
    c.require_rank(i, 0);
  }
}

Tensors restore(KernelContext& c) {
  std::vector<formats::ReadRequest> requests;
  for (int i = 0; i < c.input(1).size(); ++i) {
    requests.push_back({string_input(c, 1, i),
                        formats::parse_slice_spec(c.input_count() > 2 ? c.input(2).string_at(i) : ""),
                        c.output_dtype(i)});
  }
  const formats::ReadPermit permit(string_input(c, 0));
  return formats::CheckpointReader::open(string_input(c, 0))->read(requests);
}

void add_restores(OpRegistry& ops) {
  OpDef def = {
      .name = "RestoreV2",
      .schema =
          "(prefix: string, tensor_names: string, shape_and_slices: string) -> (tensors: dtypes)"
          " where dtypes: list any",
      .is_stateful = true,
      .reaches_outside = true,
      .shape =
          [](ShapeContext& c) {
            require_path_and_lists(c, 3, c.output_count());
            shapes_of_slices(c);
          },
      .gradient = no_gradient,
      .kernel = restore,
  };
  ops.add(def);
  def.name = "RestoreSlice";
  def.schema =
      "(file_pattern: string, tensor_name: string, shape_and_slice: string; preferred_shard: int = -1)"
      " -> (tensor: dt) where dt: any";
  def.shape = [](ShapeContext& c) {
    require_scalars(c);
    shapes_of_slices(c);
  };
  ops.add(def);
  def.name = "Restore";
  def.schema = "(file_pattern: string, tensor_name: string; preferred_shard: int = -1) -> (tensor: dt) where dt: any";
  ops.add(def);
}

void add_shard_names(OpRegistry& ops) {
  const auto all_scalars = [](ShapeContext& c) {
    require_scalars(c);
    scalar_outputs(c);
  };
  static constexpr auto kNumber = [](const KernelContext& c, int i) { return c.input(i).elements<int32_t>()[0]; };
  ops.add({
      .name = "ShardedFilename",
      .schema = "(basename: string, shard: int32, num_shards: int32) -> (filename: string)",
      .shape = all_scalars,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_strings({}, {formats::shard_path(string_input(c, 0), kNumber(c, 1), kNumber(c, 2))})};
      },
  });
  ops.add({
      .name = "ShardedFilespec",
      .schema = "(basename: string, num_shards: int32) -> (filename: string)",
      .shape = all_scalars,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_strings({}, {formats::shard_pattern(string_input(c, 0), kNumber(c, 1))})};
      },
  });
}

const OpFamily kSaves(add_saves);
const OpFamily kRestores(add_restores);
const OpFamily kShardNames(add_shard_names);

}  // namespace
}  // namespace graphmill::ops
