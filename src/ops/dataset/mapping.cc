// Datasets that apply a function to each element, and those that work ahead on threads.
#include <algorithm>

#include "base/parallel.h"
#include "data/dataset/read_ahead.h"
#include "ops/dataset/batching.h"

namespace graphmill::ops {
namespace {

using data::Cursor;

// More than the cores is of use to functions that wait, but not without end.
constexpr int64_t kMostThreads = 64;
// Working this far ahead lets threads take cheap elements in runs, rather than waking for each.
constexpr int64_t kMostAhead = 64;

// A function that raises OutOfRange ends the sequence, unless the op promises to keep its length.
class Mapper {
 public:
  explicit Mapper(const Arguments& a)
      : function_(a.function()), keeps_length_(a.attr("preserve_cardinality").as_bool()) {}

  bool operator()(Element& element, InterruptionCheck check) const {
    try {
      element = function_(std::exchange(element, {}), check);
      return true;
    } catch (Error& error) {
      if (error.code == ErrorCode::kOutOfRange && !keeps_length_) {
        return false;
      }
      error.code = error.code == ErrorCode::kOutOfRange ? ErrorCode::kInvalidArgument : error.code;
      throw;
    }
  }

 private:
  Closure function_;
  bool keeps_length_;
};

Recipe map(const Arguments& a) {
  Dataset input = a.dataset();
  auto step = [mapper = Mapper(a)](Cursor& cursor, Element& element, InterruptionCheck check) {
    return cursor.next(element, check) && mapper(element, check);
  };
  return reading_evenly(input, 1, input.cardinality(), stepper(step));
}

Recipe ahead_of(const Dataset& input, const data::ReadAhead& options) {
  return reading_evenly(input, 1, input.cardinality(),
                        [options](CursorPtr cursor) { return data::read_ahead(std::move(cursor), options); });
}

Recipe parallel_map(const Arguments& a) {
  int64_t calls = a.positive_or_autotune("num_parallel_calls");
  auto threads = static_cast<int>(calls == kAutotune ? thread_count() : std::min(calls, kMostThreads));
  return ahead_of(a.dataset(),
                  {.threads = threads, .least = 2 * int64_t{threads}, .most = kMostAhead, .transform = Mapper(a)});
}

Recipe map_and_batch(const Arguments& a) { return batches_of(Dataset(parallel_map(a), a.node()), a); }

Recipe prefetch(const Arguments& a) {
  int64_t size = a.at_least(kAutotune, "buffer_size");
  if (size == 0) {
    return reading(a.dataset(), a.dataset().cardinality(), [](CursorPtr cursor) { return cursor; });
  }
  if (size == kAutotune) {
    return ahead_of(a.dataset(), {.least = 2, .most = kMostAhead});
  }
  return ahead_of(a.dataset(), {.least = size, .most = size});
}

Recipe scan(const Arguments& a) {
  Dataset input = a.dataset();
  return stepping(input, input.cardinality(),
                  [mapper = Mapper(a), state = a.list("initial_state")](Cursor& cursor, Element& element,
                                                                        InterruptionCheck check) mutable {
                    if (!cursor.next(element, check)) {
                      return false;
                    }
                    element = data::joined(state, element);
                    if (!mapper(element, check)) {
                      return false;
                    }
                    if (element.size() < state.size()) {
                      invalid("its function must return the ", state.size(), " tensors of the new state first.");
                    }
                    std::copy_n(element.begin(), state.size(), state.begin());
                    element.erase(element.begin(), element.begin() + std::ssize(state));
                    return true;
                  });
}

void add_mapping(OpRegistry& ops) {
  const std::string inputs = "input_dataset: variant, other_arguments: Targuments";
  const std::string attrs = "f: func, preserve_cardinality: bool = false";
  const std::string where = "Targuments: list any";
  add_dataset_op(ops, {.names = also_experimental("MapDataset"),
                       .inputs = inputs,
                       .attrs = attrs + ", use_inter_op_parallelism: bool = true",
                       .where = where,
                       .make = map});
  add_dataset_op(ops, {.names = {"ParallelMapDataset"},
                       .inputs = inputs + ", num_parallel_calls: int32",
                       .attrs = attrs + ", use_inter_op_parallelism: bool = true, sloppy: bool = false",
                       .where = where,
                       .make = parallel_map});
  add_dataset_op(ops, {.names = {"MapAndBatchDataset", "MapAndBatchDatasetV2", "ExperimentalMapAndBatchDataset"},
                       .inputs = inputs + ", batch_size: int64, num_parallel_calls: int64, drop_remainder: bool",
                       .attrs = attrs,
                       .where = where,
                       .make = map_and_batch});
  add_dataset_op(ops, {.names = also_experimental("ScanDataset"),
                       .inputs = "input_dataset: variant, initial_state: Tstate, other_arguments: Targuments",
                       .attrs = attrs,
                       .where = "Tstate: list any, " + where,
                       .make = scan});
  add_dataset_op(ops, {.names = {"PrefetchDataset"},
                       .inputs = "input_dataset: variant, buffer_size: int64",
                       .attrs = "slack_period: int = 0",
                       .make = prefetch});
}

const OpFamily kMapping(add_mapping);

}  // namespace
}  // namespace graphmill::ops
