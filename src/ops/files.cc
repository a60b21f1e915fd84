// Ops on whole files.
#include <algorithm>

#include "formats/file.h"
#include "formats/file_system.h"
#include "formats/path.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

void scalars_only(ShapeContext& c) {
  for (int i = 0; i < c.input_count(); ++i) {
    c.require_rank(i, 0);
  }
  scalar_outputs(c);
}

Tensors read_file_kernel(KernelContext& c) {
  Tensor contents(DType::kString, {});
  contents.set_string(0, formats::read_file(std::string(c.input(0).string_at(0))));
  return {contents};
}

Tensors write_file_kernel(KernelContext& c) {
  const std::string path(c.input(0).string_at(0));
  formats::make_directories(std::string(formats::directory_of(path)));
  formats::write_file(path, c.input(1).string_at(0));
  return {};
}

void matching_files_shape(ShapeContext& c) {
  c.require_max_rank(0, 1);
  c.output(0) = Shape::unknown_of_rank(1);
}

Tensors matching_files_kernel(KernelContext& c) {
  std::vector<std::string> paths;
  for (int64_t i = 0; i < c.input(0).size(); ++i) {
    std::ranges::move(formats::matching_paths(std::string(c.input(0).string_at(i))), std::back_inserter(paths));
  }
  std::ranges::sort(paths);
  return {Tensor::of_strings({std::ssize(paths)}, paths)};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ReadFile",
      .schema = "(filename: string) -> (contents: string)",
      .reaches_outside = true,
      .shape = scalars_only,
      .gradient = no_gradient,
      .kernel = read_file_kernel,
  });
  ops.add({
      .name = "WriteFile",
      .schema = "(filename: string, contents: string) -> ()",
      .is_stateful = true,
      .reaches_outside = true,
      .shape = scalars_only,
      .gradient = no_gradient,
      .kernel = write_file_kernel,
  });
  ops.add({
      .name = "MatchingFiles",
      .schema = "(pattern: string) -> (filenames: string)",
      .reaches_outside = true,
      .shape = matching_files_shape,
      .gradient = no_gradient,
      .kernel = matching_files_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
