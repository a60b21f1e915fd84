// Datasets that draw on several others.
#include <algorithm>

#include "base/parallel.h"
#include "data/dataset/read_ahead.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

std::vector<CursorPtr> start_all(const std::vector<Dataset>& datasets, Pass pass) {
  std::vector<CursorPtr> cursors;
  cursors.reserve(datasets.size());
  for (const Dataset& dataset : datasets) {
    cursors.push_back(dataset.start(pass));
  }
  return cursors;
}

Recipe zip(const Arguments& a) {
  std::vector<Dataset> inputs = a.datasets("input_datasets");
  int64_t shortest = kInfiniteCardinality;
  for (const Dataset& input : inputs) {
    if (input.cardinality() != kInfiniteCardinality) {
      shortest = shortest == kInfiniteCardinality ? input.cardinality() : std::min(shortest, input.cardinality());
    }
  }
  auto start = [inputs](Pass pass) {
    return cursor_of([cursors = start_all(inputs, pass)](Element& element, InterruptionCheck check) {
      element.clear();
      std::exception_ptr failure;
      for (Element part; const CursorPtr& cursor : cursors) {
        try {
          if (!cursor->next(part, check) && !failure) {
            return false;
          }
          element.insert(element.end(), part.begin(), part.end());
        } catch (const Error&) {  // The others move on too, or labels would slip against their examples.
          failure = failure ? failure : std::current_exception();
        }
      }
      if (failure) {
        std::rethrow_exception(failure);
      }
      return true;
    });
  };
  return {start, shortest};
}

Recipe concatenate(const Arguments& a) {
  Dataset first = a.dataset();
  Dataset second = a.dataset("another_dataset");
  int64_t total = 0;
  if (first.cardinality() == kInfiniteCardinality || second.cardinality() == kInfiniteCardinality) {
    total = kInfiniteCardinality;
  } else if (first.cardinality() < 0 || second.cardinality() < 0 ||
             __builtin_add_overflow(first.cardinality(), second.cardinality(), &total)) {
    total = kUnknownCardinality;
  }
  auto start = [first, second](Pass pass) {
    return cursor_of([head = first.start(pass), tail = second.start(pass)](Element& element, InterruptionCheck check) {
      return head->next(element, check) || tail->next(element, check);
    });
  };
  return {start, total};
}

Recipe choose(const Arguments& a) {
  auto start = [selector = a.dataset("selector_input_dataset"), inputs = a.datasets("data_input_datasets")](Pass pass) {
    return cursor_of([choices = selector.start(pass), cursors = start_all(inputs, pass), left = inputs.size()](
                         Element& element, InterruptionCheck check) mutable {
      for (; left > 0 && choices->next(element, check); check()) {
        if (element.size() != 1 || element[0].dtype() != DType::kInt64 || element[0].size() != 1) {
          invalid("each choice must be one int64 scalar.");
        }
        int64_t choice = element[0].int_at(0);
        if (choice < 0 || choice >= std::ssize(cursors)) {
          invalid("the choice is ", choice, ", but the datasets are numbered from 0 to ", cursors.size() - 1, ".");
        }
        if (CursorPtr& cursor = cursors[choice]; cursor) {
          if (cursor->next(element, check)) {
            return true;
          }
          cursor.reset();
          --left;
        }
      }
      return false;
    });
  };
  return {start};
}

struct Cycle {
  Closure function;
  std::string owner;  // The node's name.
  int64_t length = 1;
  int64_t block = 1;
  bool is_parallel = false;  // Each open dataset then has a thread. The order is the same.
};

class InterleaveCursor final : public data::Cursor {
 public:
  InterleaveCursor(const Dataset& input, Pass pass, Cycle cycle)
      : input_(input.start(pass)), pass_(pass), cycle_(std::move(cycle)) {}

  bool next(Element& element, InterruptionCheck check) override {
    while (cycle_.is_parallel && std::ssize(cursors_) < cycle_.length && input_) {
      cursors_.push_back(open_next(check));
    }
    for (; input_ || open_count_ > 0; check()) {
      if (place_ == cursors_.size()) {
        cursors_.emplace_back();
      }
      CursorPtr& cursor = cursors_[place_];
      if (!cursor) {
        cursor = open_next(check);
      }
      if (cursor && cursor->next(element, check)) {
        if (++taken_ == cycle_.block) {
          move_on();
        }
        return true;
      }
      open_count_ -= cursor ? 1 : 0;
      cursor.reset();
      move_on();
    }
    return false;
  }

 private:
  // Null once the input has ended.
  CursorPtr open_next(InterruptionCheck check) {
    Element element;
    if (!input_ || !input_->next(element, check)) {
      input_.reset();
      return nullptr;
    }
    CursorPtr cursor =
        cycle_.function.dataset_for(std::move(element), check).start(pass_.nested(cycle_.owner, opened_++));
    if (cycle_.is_parallel) {
      constexpr int64_t kMostAhead = 64;
      cursor = data::read_ahead(std::move(cursor), {.least = 2, .most = kMostAhead, .starts_at_once = true});
    }
    ++open_count_;
    return cursor;
  }

  void move_on() {
    taken_ = 0;
    place_ = (place_ + 1) % (input_ ? static_cast<size_t>(cycle_.length) : cursors_.size());
  }

  CursorPtr input_;
  Pass pass_;
  Cycle cycle_;
  std::vector<CursorPtr> cursors_;  // It grows to the cycle's length, which may be far more than there is to open.
  size_t place_ = 0;
  int64_t taken_ = 0;
  int64_t open_count_ = 0;
  uint64_t opened_ = 0;
};

Recipe interleave(const Arguments& a) {
  Cycle cycle{a.function(), a.node().name};
  if (a.has("cycle_length")) {
    constexpr int64_t kMostThreads = 128;
    int64_t length = a.positive_or_autotune("cycle_length");
    cycle.length = length == kAutotune ? thread_count() : length;
    cycle.block = a.at_least(1, "block_length");
    bool asks_for_threads =
        a.has("sloppy") || (a.has("num_parallel_calls") && a.positive_or_autotune("num_parallel_calls") != 1);
    cycle.is_parallel = asks_for_threads && cycle.length <= kMostThreads;
  }
  return {[input = a.dataset(), cycle](Pass pass) { return std::make_unique<InterleaveCursor>(input, pass, cycle); }};
}

void add_joins(OpRegistry& ops) {
  add_dataset_op(ops, {.names = {"ZipDataset"}, .inputs = "input_datasets: N * variant", .make = zip});
  add_dataset_op(ops, {.names = {"ConcatenateDataset"},
                       .inputs = "input_dataset: variant, another_dataset: variant",
                       .make = concatenate});
  add_dataset_op(ops, {.names = also_experimental("DirectedInterleaveDataset"),
                       .inputs = "selector_input_dataset: variant, data_input_datasets: N * variant",
                       .make = choose});
}

void add_interleaves(OpRegistry& ops) {
  auto add = [&ops](std::vector<std::string> names, const std::string& inputs, const std::string& attrs) {
    add_dataset_op(ops, {.names = std::move(names),
                         .inputs = "input_dataset: variant, other_arguments: Targuments" + inputs,
                         .attrs = "f: func" + attrs,
                         .where = "Targuments: list any",
                         .make = interleave});
  };
  const std::string cycle = ", cycle_length: int64, block_length: int64";
  add({"FlatMapDataset"}, "", "");
  add({"InterleaveDataset"}, cycle, "");
  add({"ParallelInterleaveDatasetV2"}, cycle + ", num_parallel_calls: int64", ", sloppy: bool = false");
  add(also_experimental("ParallelInterleaveDataset"),
      cycle + ", sloppy: bool, buffer_output_elements: int64, prefetch_input_elements: int64", "");
}

const OpFamily kJoins(add_joins);
const OpFamily kInterleaves(add_interleaves);

}  // namespace
}  // namespace graphmill::ops
