// Repeating and shuffling, with TensorFlow's orders for given seeds.
#include <deque>

#include "base/philox.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

struct Seeds {
  uint64_t first;
  uint64_t second;

  uint32_t word(uint64_t position) const {
    constexpr uint64_t kWordsPerBlock = std::tuple_size_v<PhiloxBlock>;
    return PhiloxStream(first, second).block_at(position / kWordsPerBlock)[position % kWordsPerBlock];
  }
  Seeds for_pass(uint64_t pass) const { return {word(2 * pass), word(2 * pass + 1)}; }
};

// An op's seeds. Two of 0 leave the choice to the pass.
class Seeding {
 public:
  explicit Seeding(const Arguments& a)
      : given_{static_cast<uint64_t>(a.integer("seed")), static_cast<uint64_t>(a.integer("seed2"))},
        node_hash_(std::hash<std::string>()(a.node().name)) {}

  Seeds in(Pass pass) const { return given_.first == 0 && given_.second == 0 ? Seeds{pass.salt, node_hash_} : given_; }

 private:
  Seeds given_;
  uint64_t node_hash_;
};

int64_t repeated_cardinality(int64_t size, int64_t count) {
  if (size == 0 || count == 0) {
    return 0;
  }
  if (count < 0 || size < 0) {
    return count < 0 ? kInfiniteCardinality : size;
  }
  int64_t product = 0;
  return __builtin_mul_overflow(size, count, &product) ? kUnknownCardinality : product;
}

// A negative count repeats for ever, unless a repetition is empty. `start` also learns how many elements came before.
CursorPtr repeat_cursor(int64_t count, Pass outer_pass, std::function<CursorPtr(Pass, uint64_t)> start) {
  uint64_t first_pass = count < 0 ? outer_pass.number << 32 : outer_pass.number * count;
  return cursor_of([=, start = std::move(start), cursor = CursorPtr(), done = int64_t{0}, produced = uint64_t{0},
                    is_empty = false](Element& element, InterruptionCheck check) mutable {
    for (; done != count && !is_empty; ++done) {
      bool is_new = !cursor;
      if (is_new) {
        cursor = start({first_pass + done, outer_pass.salt}, produced);
      }
      if (cursor->next(element, check)) {
        ++produced;
        return true;
      }
      cursor.reset();
      is_empty = is_new && count < 0;
      check();
    }
    return false;
  });
}

Recipe repeat(const Arguments& a) {
  Dataset input = a.dataset();
  int64_t count = a.integer("count");
  if (input.recipe().repeated) {
    return input.recipe().repeated(count);
  }
  auto start = [input](Pass pass, uint64_t /*produced*/) { return input.start(pass); };
  return {[=](Pass pass) { return repeat_cursor(count, pass, start); },
          repeated_cardinality(input.cardinality(), count)};
}

CursorPtr shuffle_cursor(CursorPtr input, int64_t capacity, Seeds seeds, uint64_t position) {
  return cursor_of(
      [=, input = std::move(input), buffer = std::deque<Element>()](Element& element, InterruptionCheck check) mutable {
        constexpr size_t kCheckPeriod = 256;
        for (size_t taken = 1; std::ssize(buffer) < capacity && input->next(element, check); ++taken) {
          buffer.push_back(std::exchange(element, {}));
          if (taken % kCheckPeriod == 0) {
            check();
          }
        }
        if (buffer.empty()) {
          return false;
        }
        buffer[seeds.word(position++) % buffer.size()].swap(buffer.front());
        element = std::move(buffer.front());
        buffer.pop_front();
        return true;
      });
}

// All repetitions draw from one stream.
Recipe shuffled_and_repeated(const Dataset& input, int64_t capacity, Seeding seeding, int64_t count) {
  auto start = [=](Pass outer_pass) {
    Seeds seeds = seeding.in(outer_pass);
    Seeds own = outer_pass.number == 0 ? seeds : seeds.for_pass(outer_pass.number);
    return repeat_cursor(count, outer_pass, [=](Pass pass, uint64_t produced) {
      return shuffle_cursor(input.start(pass), capacity, own, produced);
    });
  };
  return {start, repeated_cardinality(input.cardinality(), count)};
}

Recipe shuffle_and_repeat(const Arguments& a) {
  return shuffled_and_repeated(a.dataset(), a.at_least(1, "buffer_size"), Seeding(a), a.integer("count"));
}

Recipe shuffle(const Arguments& a) {
  Dataset input = a.dataset();
  int64_t capacity = a.at_least(1, "buffer_size");
  Seeding seeding(a);
  bool reshuffles = a.attr("reshuffle_each_iteration").as_bool();
  auto start = [=](Pass pass) {
    Seeds seeds = seeding.in(pass);
    return shuffle_cursor(input.start(pass), capacity, reshuffles ? seeds.for_pass(pass.number) : seeds, 0);
  };
  Recipe recipe{start, input.cardinality()};
  if (reshuffles) {
    // TensorFlow fuses a shuffle with a repeat right after it, which changes the order.
    recipe.repeated = [=](int64_t count) { return shuffled_and_repeated(input, capacity, seeding, count); };
  }
  return recipe;
}

Recipe random_numbers(const Arguments& a) {
  auto start = [seeding = Seeding(a)](Pass pass) {
    return cursor_of(
        [seeds = seeding.in(pass), position = uint64_t{0}](Element& element, InterruptionCheck /*check*/) mutable {
          element = {int64_scalar(seeds.word(position++))};
          return true;
        });
  };
  return {start, kInfiniteCardinality};
}

void add_shuffling(OpRegistry& ops) {
  const std::string shuffle_inputs = "input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64";
  add_dataset_op(ops, {.names = {"RepeatDataset"}, .inputs = "input_dataset: variant, count: int64", .make = repeat});
  add_dataset_op(ops, {.names = {"ShuffleDataset"},
                       .inputs = shuffle_inputs,
                       .attrs = "reshuffle_each_iteration: bool = true",
                       .make = shuffle});
  add_dataset_op(
      ops,
      {.names = {"ShuffleAndRepeatDataset"}, .inputs = shuffle_inputs + ", count: int64", .make = shuffle_and_repeat});
  add_dataset_op(ops, {.names = also_experimental("RandomDataset"),
                       .inputs = "seed: int64, seed2: int64",
                       .is_stateful = true,
                       .make = random_numbers});
}

const OpFamily kShuffling(add_shuffling);

}  // namespace
}  // namespace graphmill::ops
