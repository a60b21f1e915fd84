// Steps that seek, scan or sort along an axis.
#include <algorithm>

#include "kernels/cuda/expressions.h"
#include "kernels/cuda/steps.h"
#include "kernels/cuda/teams.h"

namespace graphmill::cuda {
namespace {

constexpr int64_t kScanChunk = 128;
constexpr int64_t kLongestWholeScan = 4 * kScanChunk;
constexpr int64_t kCountedRun = 256;

std::string chunks_of(Launch& launch, const ir::Scan& scan, int64_t length) {
  int64_t count = divide_up(scan.split.extent, length);
  return text("Chunks{", launch.index(scan.split.outer * count * scan.split.inner), ", ", launch.divisor(count), ", ",
              launch.divisor(scan.split.inner), ", ", launch.index(scan.split.extent), ", ", launch.index(length), ", ",
              launch.bits(scan.reverse ? 1 : 0), " != 0}");
}

std::string rows_of(Launch& launch, const ir::Sort& sort, DType dtype, Place x) {
  int64_t size = sort.rows * sort.extent;
  return text("Rows<", launch.use(dtype), ">{", launch.input(x, dtype, size), ", ", launch.index(size), ", ",
              launch.divisor(sort.extent), ", ", launch.index(sort.kept), ", ", launch.bits(sort.descending ? 1 : 0),
              " != 0}");
}

}  // namespace

void add_arg_reduce(Sequence& sequence, const ir::ArgReduce& reduce, DType dtype) {
  auto [outer, extent, inner] = reduce.split;
  Launch launch(sequence, "teams.cuh");
  Teams teams(sequence, reduce.split, /*may_slice=*/false);
  teams.declare_in(launch);
  launch.line("arg_reduce<", reduce.combiner == ir::Combiner::kMax ? "true" : "false", ">(team, ",
              launch.input(argument(0), dtype, outer * extent * inner), ", ",
              launch.output(argument(1), DType::kInt64, outer * inner), ");");
  teams.finish(launch);
}

// A long axis is cut into chunks, whose totals are scanned in turn.
void add_scan(Sequence& sequence, const ir::Scan& scan, DType dtype, Place x, Place result) {
  auto [outer, extent, inner] = scan.split;
  int64_t size = outer * extent * inner;
  int64_t length = extent <= kLongestWholeScan ? extent : kScanChunk;
  ir::AxisSplit chunks{outer, divide_up(extent, length), inner};
  int64_t chunk_count = outer * chunks.extent * inner;
  Place running = x;
  if (chunks.extent > 1) {
    Place totals = sequence.add_scratch(chunk_count * dtype_size(dtype));
    Launch launch(sequence, "scans.cuh");
    launch.line("total_chunks(", chunks_of(launch, scan, length), ", ", launch.input(x, dtype, size), ", ",
                launch.output(totals, dtype, chunk_count), ", ", combiner_expression(launch, scan.combiner, dtype),
                ");");
    launch.for_positions(chunk_count);
    running = sequence.add_scratch(chunk_count * dtype_size(dtype));
    add_scan(sequence, {scan.combiner, chunks, false, false}, dtype, totals, running);
  }
  Launch launch(sequence, "scans.cuh");
  launch.line("scan_chunks(", chunks_of(launch, scan, length), ", ", launch.input(x, dtype, size), ", ",
              launch.input(running, dtype, chunk_count), ", ", launch.output(result, dtype, size), ", ",
              launch.bits(scan.exclusive ? 1 : 0), " != 0, ", identity_expression(launch, scan.combiner, dtype), ", ",
              combiner_expression(launch, scan.combiner, dtype), ");");
  launch.for_positions(chunk_count);
}

void add_sort(Sequence& sequence, const ir::Sort& sort, DType dtype, Place x, Place result) {
  int64_t size = sort.rows * sort.extent;
  size_t bytes = sort.extent > kCountedRun ? size * sizeof(int32_t) : 0;
  Place runs = sequence.add_scratch(bytes);
  Place longer_runs = sequence.add_scratch(bytes);
  for (int64_t run = kCountedRun;; run *= 2) {  // The length of those that each pass makes.
    bool is_last = run >= sort.extent;
    Launch launch(sequence, "sorting.cuh");
    std::string rows = rows_of(launch, sort, dtype, x);
    std::string target = text(launch.output(is_last ? result : longer_runs, "i32", size), ", ",
                              launch.index(is_last ? sort.kept : sort.extent));
    if (run == kCountedRun) {
      launch.line("sort_runs(", rows, ", ", launch.index(run), ", ", target, ");");
    } else {
      launch.line("merge_runs(", rows, ", ", launch.index(run / 2), ", ", launch.input(runs, "i32", size), ", ", target,
                  ");");
    }
    launch.for_positions(size);
    if (is_last) {
      return;
    }
    std::swap(runs, longer_runs);
  }
}

}  // namespace graphmill::cuda
