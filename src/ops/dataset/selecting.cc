// Datasets that pass on some of their input's elements unchanged.
#include <algorithm>
#include <unordered_set>

#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

using data::Cursor;

// Keeps the elements for which `is_wanted(element, check)` holds. Each pass copies its captures.
template <class Test>
Recipe keeping(Dataset input, int64_t cardinality, Test is_wanted) {
  return stepping(std::move(input), cardinality,
                  [is_wanted](Cursor& cursor, Element& element, InterruptionCheck check) mutable {
                    for (; cursor.next(element, check); check()) {
                      if (is_wanted(element, check)) {
                        return true;
                      }
                    }
                    return false;
                  });
}

Recipe take(const Arguments& a) {
  Dataset input = a.dataset();
  int64_t count = a.integer("count");
  int64_t size = input.cardinality();
  if (count < 0) {
    return reading(input, size, [](CursorPtr cursor) { return cursor; });
  }
  return stepping(input, size == kInfiniteCardinality ? count : std::min(size, count),
                  [left = count](Cursor& cursor, Element& element, InterruptionCheck check) mutable {
                    bool has_element = left > 0 && cursor.next(element, check);
                    left -= has_element ? 1 : 0;
                    return has_element;
                  });
}

Recipe skip(const Arguments& a) {
  Dataset input = a.dataset();
  int64_t count = a.integer("count");
  if (count < 0) {
    return Dataset::of_elements({}).recipe();
  }
  int64_t size = input.cardinality();
  return keeping(
      input, size < 0 ? size : std::max<int64_t>(size - count, 0),
      [left = count](const Element& /*element*/, InterruptionCheck /*check*/) mutable { return left-- <= 0; });
}

Recipe shard(const Arguments& a) {
  Dataset input = a.dataset();
  int64_t count = a.at_least(1, "num_shards");
  int64_t index = a.integer("index");
  if (index < 0 || index >= count) {
    invalid("index must be from 0 to ", count - 1, ", but it is ", index, ".");
  }
  int64_t size = input.cardinality();
  return keeping(input, size < 0 ? size : size / count + (index < size % count ? 1 : 0),
                 [=, seen = int64_t{0}](const Element& /*element*/, InterruptionCheck /*check*/) mutable {
                   return seen++ % count == index;
                 });
}

Recipe filter(const Arguments& a) {
  return keeping(a.dataset(), kUnknownCardinality,
                 [predicate = a.function("predicate")](const Element& element, InterruptionCheck check) {
                   return predicate.holds_for(element, check);
                 });
}

Recipe take_while(const Arguments& a) {
  return stepping(a.dataset(), kUnknownCardinality,
                  [predicate = a.function("predicate")](Cursor& cursor, Element& element, InterruptionCheck check) {
                    return cursor.next(element, check) && predicate.holds_for(element, check);
                  });
}

std::string identity_of(const Element& element) {
  if (element.size() != 1 || !(is_index(element[0].dtype()) || element[0].dtype() == DType::kString)) {
    invalid("an element must be one tensor of int32, int64 or string.");
  }
  std::string identity = text(element[0].dims());
  for (int64_t i = 0; i < element[0].size(); ++i) {
    std::string item = element[0].format_element(i);
    identity += text(item.size(), ":", item);
  }
  return identity;
}

Recipe unique(const Arguments& a) {
  return keeping(
      a.dataset(), kUnknownCardinality,
      [seen = std::unordered_set<std::string>()](const Element& element, InterruptionCheck /*check*/) mutable {
        return seen.insert(identity_of(element)).second;
      });
}

Recipe ignore_errors(const Arguments& a) {
  return stepping(a.dataset(), kUnknownCardinality, [](Cursor& cursor, Element& element, InterruptionCheck check) {
    while (true) {
      try {
        return cursor.next(element, check);
      } catch (const Error&) {
        check();  // If it is the run that has been stopped, this says so again.
      }
    }
  });
}

// TensorFlow wraps datasets in ops that only tune how it runs them.
Recipe unchanged(const Arguments& a) { return a.dataset().recipe(); }

void add_selections(OpRegistry& ops) {
  const std::string input = "input_dataset: variant";
  add_dataset_op(ops, {.names = {"TakeDataset"}, .inputs = input + ", count: int64", .make = take});
  add_dataset_op(ops, {.names = {"SkipDataset"}, .inputs = input + ", count: int64", .make = skip});
  add_dataset_op(ops, {.names = {"ShardDataset"},
                       .inputs = input + ", num_shards: int64, index: int64",
                       .attrs = "require_non_empty: bool = false",
                       .make = shard});
  DatasetOp tested{.names = {"FilterDataset"},
                   .inputs = input + ", other_arguments: Targuments",
                   .attrs = "predicate: func",
                   .where = "Targuments: list any",
                   .make = filter};
  add_dataset_op(ops, tested);
  tested.names = also_experimental("TakeWhileDataset");
  tested.make = take_while;
  add_dataset_op(ops, tested);
  add_dataset_op(ops, {.names = also_experimental("UniqueDataset"), .inputs = input, .make = unique});
  add_dataset_op(ops, {.names = also_experimental("IgnoreErrorsDataset"), .inputs = input, .make = ignore_errors});
}

void add_wrappers(OpRegistry& ops) {
  const std::string input = "input_dataset: variant";
  add_dataset_op(ops, {.names = {"ModelDataset"},
                       .inputs = input,
                       .attrs = "algorithm: int = 0, cpu_budget: int = 0",
                       .make = unchanged});
  add_dataset_op(ops, {.names = {"OptimizeDataset"},
                       .inputs = input + ", optimizations: string",
                       .attrs = "optimization_configs: list(string) = []",
                       .make = unchanged});
  add_dataset_op(ops, {.names = also_experimental("MaxIntraOpParallelismDataset"),
                       .inputs = input + ", max_intra_op_parallelism: int64",
                       .make = unchanged});
  add_dataset_op(ops, {.names = also_experimental("PrivateThreadPoolDataset"),
                       .inputs = input + ", num_threads: int64",
                       .make = unchanged});
  add_dataset_op(ops, {.names = also_experimental("NonSerializableDataset"), .inputs = input, .make = unchanged});
}

const OpFamily kSelections(add_selections);
const OpFamily kWrappers(add_wrappers);

}  // namespace
}  // namespace graphmill::ops
