#include "traps/split_elements.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace graphmill::traps {
namespace {

constexpr int kTurnsToWarn = 4;
constexpr size_t kMostParts = 64;

bool takes_parts(const Node& node) {
  return node.outputs.size() > 1 && node.outputs.size() <= kMostParts &&
         (node.type.starts_with("IteratorGetNext") || node.type.starts_with("QueueDequeue"));
}

std::string name_of_part(const Taking& taking, const std::string& otherwise) {
  return name_in_program(taking.node->output(std::countr_zero(taking.parts)), otherwise);
}

Trap taken_in_turns(const Taking& first, const SourceTrace* first_call, const Taking& second, const SourceTrace* call) {
  const Place place = locate(call);
  const std::string a = first.is_fetched ? name_of_part(first, "first") : "result";
  const std::string b = second.is_fetched ? name_of_part(second, "second") : "result";
  return {"split element", place,
          text("These two runs use different parts of an element, but each run takes a new one. So what they return ",
               "does not belong together.", cite("one run is", locate(first_call)), cite("the other is", place),
               cite("the element is taken", locate(*second.node)), "\nFix: fetch both in one run:\n    sess.run([", a,
               ", ", b, "])")};
}

}  // namespace

std::vector<Taking> partial_takings(const Nodes& planned, const Outputs& fetches) {
  std::vector<Taking> takings;
  for (const Node* node : planned) {
    if (takes_parts(*node)) {
      takings.push_back({.node = node, .source = source_of(node->inputs[0]).node});
    }
  }
  if (takings.empty()) {
    return takings;
  }
  const auto note_use = [&](Output part, bool is_fetch) {
    if (const auto taking = std::ranges::find(takings, part.node, &Taking::node); taking != takings.end()) {
      taking->parts |= uint64_t{1} << part.index;
      taking->is_fetched = taking->is_fetched || is_fetch;
    }
  };
  for (const Node* node : planned) {
    std::ranges::for_each(node->inputs, [&](Output input) { note_use(input, false); });
  }
  std::ranges::for_each(fetches, [&](Output fetch) { note_use(fetch, true); });
  std::erase_if(takings, [](const Taking& taking) {
    return taking.parts == 0 || std::cmp_equal(std::popcount(taking.parts), taking.node->outputs.size());
  });
  return takings;
}

void check_takings(const std::vector<Taking>& takings, Traps& found) {
  for (auto second = takings.begin(); second != takings.end(); ++second) {
    const auto first =
        std::find_if(takings.begin(), second, [&](const Taking& other) { return other.is_apart_from(*second); });
    if (first != second) {
      const bool is_queue = second->node->type.starts_with("Queue");
      found.push_back({"split element", locate(*second->node),
                       text("This run uses one part of an element, and another part of the next, since each call of ",
                            is_queue ? "dequeue" : "get_next", " takes its own. The two do not belong together.",
                            cite_each("taken", {first->node, second->node}), "\nFix: call it once:\n    ",
                            name_of_part(*first, "first"), ", ", name_of_part(*second, "second"),
                            is_queue ? " = queue.dequeue()" : " = iterator.get_next()")});
    }
  }
}

void SplitElements::note_run(const std::vector<Taking>& takings, const std::shared_ptr<const SourceTrace>& call,
                             Traps& found) {
  for (const Taking& taking : takings) {
    if (taking.source->type.starts_with("IteratorFromStringHandle")) {
      continue;  // Each run may be fed another iterator.
    }
    Turn& last = last_[taking.source];
    // Two models may each work on their own part of unpaired data. Whoever fetches a part wants to compare it.
    const bool follows = taking.is_apart_from(last.taking) && (taking.is_fetched || last.taking.is_fetched);
    const int count = follows ? last.count + 1 : 1;
    if (count == kTurnsToWarn) {
      found.push_back(taken_in_turns(last.taking, last.call.get(), taking, call.get()));
    }
    last = {taking, call, count};
  }
}

}  // namespace graphmill::traps
