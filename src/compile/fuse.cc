// A group runs at the place of one of its members, and both passes only make moves that keep that order valid, so no
// search for cycles is needed. First each map sinks into the group of its earliest user. Then each group rises into
// the last group that it depends on.
#include "compile/fuse.h"

#include <algorithm>
#include <limits>

#include "compile/access.h"

namespace graphmill::compile {
namespace {

// Bounds the tile registers and the streams of memory that one kernel keeps going.
constexpr size_t kLargestGroup = 48;
constexpr int kNowhere = -1;

class Fuser {
 public:
  Fuser(const ir::Program& program, FusingRules rules)
      : program_(program),
        rules_(rules),
        places_(program.instructions.size(), kNowhere),
        groups_(program.instructions.size()) {}

  std::vector<Group> run() {
    sink_maps();
    find_variable_readers();
    int last_check = kNowhere;
    for (int place = 0; place < static_cast<int>(groups_.size()); ++place) {
      if (groups_[place].empty()) {
        continue;
      }
      if (is_fusable(at(place))) {
        raise_group(place, last_check);
      } else if (can_fail(at(place))) {
        last_check = place;
      }
    }
    std::erase_if(groups_, [](const Group& group) { return group.empty(); });
    return std::move(groups_);
  }

 private:
  const ir::Instruction& at(int id) const { return program_.instructions[id]; }

  void sink_maps() {
    struct EarliestUse {
      int place = std::numeric_limits<int>::max();
      bool is_elementwise = false;
    };
    std::vector<EarliestUse> uses(places_.size());
    for (auto id = static_cast<int>(places_.size()) - 1; id >= 0; --id) {
      if (!is_computed(at(id))) {
        continue;
      }
      bool sinks =
          at(id).as<ir::Map>() != nullptr && uses[id].is_elementwise && groups_[uses[id].place].size() < kLargestGroup;
      int own_place = at(id).as<ir::Part>() != nullptr ? at(id).operands[0] : id;
      int place = places_[id] = sinks ? uses[id].place : own_place;
      groups_[place].push_back(id);
      for (int operand : at(id).operands) {
        EarliestUse& use = uses[source_of(program_, operand)];
        bool is_elementwise = is_fusable(at(id)) && is_whole(program_, operand);
        if (place <= use.place) {
          use = {place, is_elementwise && (place < use.place || use.is_elementwise)};
        }
      }
    }
    for (Group& group : groups_) {
      std::reverse(group.begin(), group.end());
    }
  }

  void find_variable_readers() {
    std::vector<int> writers(program_.input_count, kNowhere);
    for (const ir::ProgramOutput& output : program_.outputs) {
      if (output.overwrites >= 0) {
        int writer = source_of(program_, output.value);
        while (updates_base(at(writer))) {
          writer = source_of(program_, at(writer).operands[0]);
        }
        writers[output.overwrites] = writer;
      }
    }
    is_writer_.resize(places_.size());
    earlier_readers_.resize(places_.size());
    for (int writer : writers) {
      if (writer != kNowhere) {
        is_writer_[writer] = true;
      }
    }
    for (int id = 0; id < static_cast<int>(places_.size()); ++id) {
      for (int operand : is_computed(at(id)) ? at(id).operands : no_operands_) {
        const auto* input = at(source_of(program_, operand)).as<ir::Input>();
        if (input != nullptr && writers[input->index] != kNowhere) {
          earlier_readers_[writers[input->index]].push_back({id, is_fusable(at(id)) && is_whole(program_, operand)});
        }
      }
    }
  }

  // The last group that must run before, or along with, the one at `place`.
  struct Barrier {
    int place = kNowhere;
    bool can_join = false;
    bool passes_data = false;

    void add(int other, bool is_elementwise, bool is_data) {
      if (other > place) {
        *this = {other, true, false};
      }
      if (other == place) {
        can_join = can_join && is_elementwise;
        passes_data = passes_data || is_data;
      }
    }
  };

  Barrier barrier_of(int place, int last_check) const {
    Barrier barrier;
    for (int member : groups_[place]) {
      for (int operand : at(member).operands) {
        int source = source_of(program_, operand);
        if (places_[source] != place) {
          barrier.add(places_[source], is_whole(program_, operand) && at(source).as<ir::Reduce>() == nullptr, true);
        }
      }
      if (is_writer_[member]) {
        barrier.add(last_check, false, false);
        for (const Reader& reader : earlier_readers_[member]) {
          if (places_[reader.id] != place) {
            barrier.add(places_[reader.id], reader.is_elementwise, false);
          }
        }
      }
    }
    return barrier;
  }

  bool reductions_agree(const Group& a, const Group& b) const {
    int64_t outer = 1;
    const ir::Reduce* previous = nullptr;
    for (const Group* group : {&a, &b}) {
      for (int member : *group) {
        const auto* reduce = at(member).as<ir::Reduce>();
        if (reduce == nullptr) {
          continue;
        }
        if (takes_epilogue(at(a[0])) || (outer > 1 && reduce->split.outer > 1 && reduce->split.outer != outer)) {
          return false;
        }
        if (!rules_.mixes_splits && previous != nullptr && previous->split != reduce->split) {
          return false;
        }
        outer = std::max(outer, reduce->split.outer);
        previous = reduce;
      }
    }
    return true;
  }

  void raise_group(int place, int last_check) {
    Barrier barrier = barrier_of(place, last_check);
    if (barrier.place == kNowhere || barrier.place > place || !barrier.can_join || !barrier.passes_data) {
      return;
    }
    Group& host = groups_[barrier.place];
    Group& guest = groups_[place];
    bool takes_maps = is_fusable(at(host[0])) || (rules_.has_epilogues && takes_epilogue(at(host[0])));
    if (!takes_maps || host.size() + guest.size() > kLargestGroup || !reductions_agree(host, guest)) {
      return;
    }
    for (int member : guest) {
      places_[member] = barrier.place;
      host.push_back(member);
    }
    guest.clear();
  }

  struct Reader {
    int id;
    bool is_elementwise;
  };

  const ir::Program& program_;
  FusingRules rules_;
  std::vector<int> places_;    // By instruction.
  std::vector<Group> groups_;  // By place.
  // By instruction: whether it is the first to write a variable's buffer, and who reads the old value.
  std::vector<bool> is_writer_;
  std::vector<std::vector<Reader>> earlier_readers_;
  const std::vector<int> no_operands_;
};

}  // namespace

std::vector<Group> fuse(const ir::Program& program, FusingRules rules) { return Fuser(program, rules).run(); }

std::vector<Group> leave_unfused(const ir::Program& program) {
  std::vector<Group> groups;
  for (int id = 0; id < static_cast<int>(program.instructions.size()); ++id) {
    if (is_computed(program.instructions[id])) {
      groups.push_back({id});
    }
  }
  return groups;
}

}  // namespace graphmill::compile
