// Gathers and scatters.
#include <cstring>

#include "kernels/cpu/index_list.h"
#include "kernels/cuda/expressions.h"
#include "kernels/cuda/steps.h"

namespace graphmill::cuda {
namespace {

int64_t index_in(const Fault& fault) {
  int64_t index = 0;
  std::memcpy(&index, fault.details.data(), sizeof(index));
  return index;
}

// The arguments with which a kernel reports an index that is out of range.
std::string index_site(Sequence& sequence, Launch& launch, const cpu::Indices& indices, int64_t extent) {
  auto raise = [dims = indices.dims, extent](const Fault& fault) {
    cpu::refuse_index(index_in(fault), fault.position, dims, extent);
  };
  return text("faults, ", launch.bits(sequence.add_fault_site(raise)));
}

std::string split_of(Launch& launch, ir::AxisSplit split, int64_t count) {
  return text(launch.index(split.outer * count * split.inner), ", ", launch.divisor(count), ", ",
              launch.index(split.extent), ", ", launch.divisor(split.inner));
}

void add_index_check(Sequence& sequence, const ir::Scatter& scatter, const cpu::Indices& indices) {
  int64_t count = element_count(indices.dims);
  Launch launch(sequence, "basics.cuh");
  launch.line("FOR_EACH_POSITION(i, ", launch.index(count), ") {");
  launch.line("  check_index(", launch.input(argument(0), indices.dtype, count), "[i], ",
              launch.index(scatter.split.extent), ", ", launch.bits(scatter.skips_negative ? 1 : 0), " != 0, ",
              index_site(sequence, launch, indices, scatter.split.extent), ", i);");
  launch.line("}");
  launch.for_positions(count);
}

void add_divisor_check(Sequence& sequence, const ir::Scatter& scatter, DType dtype, const cpu::Indices& indices) {
  int64_t count = element_count(indices.dims);
  int64_t size = scatter.split.outer * count * scatter.split.inner;
  Launch launch(sequence, "basics.cuh");
  size_t site = sequence.add_fault_site([](const Fault& fault) { cpu::refuse_zero_update(index_in(fault)); });
  launch.line("FOR_EACH_POSITION(i, ", launch.index(size), ") {");
  launch.line("  i64 row = ", launch.input(argument(0), indices.dtype, count), "[i / ",
              launch.index(scatter.split.inner), " % ", launch.index(count), "];");
  launch.line("  if (row >= 0 && ", launch.input(argument(1), dtype, size), "[i] == 0) report_fault(faults, ",
              launch.bits(site), ", i, widened(row));");
  launch.line("}");
  launch.for_positions(size);
}

}  // namespace

void add_gather(Sequence& sequence, const ir::Gather& gather, size_t element_size, const cpu::Indices& indices) {
  auto [outer, extent, inner] = gather.split;
  int64_t count = element_count(indices.dims);
  std::string word = word_name(element_size);
  Launch launch(sequence, "indexing.cuh");
  launch.line("gather(", launch.input(argument(0), word, outer * extent * inner), ", ",
              launch.input(argument(1), indices.dtype, count), ", ",
              launch.output(argument(2), word, outer * count * inner), ", ", split_of(launch, gather.split, count),
              ", ", index_site(sequence, launch, indices, extent), ");");
  launch.for_positions(outer * count * inner);
}

void add_scatter(Sequence& sequence, const ir::Scatter& scatter, DType dtype, const cpu::Indices& indices) {
  auto [outer, extent, inner] = scatter.split;
  int64_t count = element_count(indices.dims);
  if (count > INT32_MAX) {
    fail(ErrorCode::kUnimplemented, "a scatter on the GPU takes at most ", INT32_MAX, " indices, but got ", count, ".");
  }
  add_index_check(sequence, scatter, indices);
  if (scatter.combiner == ir::Combiner::kDiv && is_integer(dtype)) {
    add_divisor_check(sequence, scatter, dtype, indices);
  }
  Place order = sequence.add_scratch(count * sizeof(int32_t));
  add_sort(sequence, {.rows = 1, .extent = count, .kept = count}, indices.dtype, argument(0), order);
  Launch launch(sequence, "indexing.cuh");
  launch.line("scatter(", launch.input(argument(0), indices.dtype, count), ", ", launch.input(order, "i32", count),
              ", ", launch.input(argument(1), dtype, outer * count * inner), ", ",
              launch.output(argument(2), dtype, outer * extent * inner), ", ", split_of(launch, scatter.split, count),
              ", ", combiner_expression(launch, scatter.combiner, dtype), ");");
  launch.for_positions(outer * count * inner);
}

}  // namespace graphmill::cuda
