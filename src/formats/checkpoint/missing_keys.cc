#include "formats/checkpoint/missing_keys.h"

#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"

namespace graphmill::formats {
namespace {

constexpr size_t kMostDetailed = 3;
constexpr size_t kMostRenamings = 4;
constexpr size_t kMostCandidates = 3;
constexpr size_t kLongestCompared = 300;

size_t edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, kLongestCompared);
  b = b.substr(0, kLongestCompared);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

// A Python literal.
std::string literal(std::string_view name) {
  std::string code = "'";
  for (char letter : name) {
    code += letter == '\n' ? "\\n" : letter == '\'' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  }
  return code + "'";
}

// Replaces the first occurrence of some text, or with none puts a scope in front.
struct Renaming {
  std::string from;
  std::string to;

  std::string apply(std::string name) const {
    const size_t position = name.find(from);
    return position == std::string::npos ? name : name.replace(position, from.size(), to);
  }
};

// What differs between two names, in whole scopes.
Renaming renaming_between(const std::string& ours, const std::string& theirs) {
  auto start = static_cast<size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
  start = start == 0 ? 0 : ours.rfind('/', start - 1) + 1;
  std::string from = ours.substr(start);
  std::string to = theirs.substr(start);
  const auto last_scope = [](const std::string& name) {
    return name.size() < 2 ? name : name.substr(name.rfind('/', name.size() - 2) + 1);
  };
  while (!from.empty() && last_scope(from) == last_scope(to)) {
    const size_t size = last_scope(from).size();
    from.resize(from.size() - size);
    to.resize(to.size() - size);
  }
  const std::string lead = from.empty() ? ours.substr(0, start) : "";
  return {lead + from, lead + to};
}

class Explainer {
 public:
  Explainer(const CheckpointReader& reader, std::span<const WantedKey> wanted) : reader_(reader) {
    for (const WantedKey& key : wanted) {
      if (wanted_.insert(key.key).second) {
        (reader.tensors().contains(key.key) ? found_ : missing_).push_back(&key);
      }
    }
  }

  bool has_missing() const { return !missing_.empty(); }

  std::string message() const {
    std::string lines = text("Key ", missing_[0]->key, " not found in checkpoint ", literal(reader_.prefix()), ".");
    for (size_t i = 0; missing_.size() > 1 && i < missing_.size(); ++i) {
      lines += text(i == 0 ? text(" It lacks ", missing_.size(), " keys: ") : ", ", literal(missing_[i]->key));
    }
    for (const WantedKey* key : std::span(missing_).first(std::min(missing_.size(), kMostDetailed))) {
      lines += details(*key);
    }
    return missing_[0]->origin ? lines + fix() : lines;
  }

 private:
  // Those that nothing else wants and that have the right shape come first.
  std::vector<std::string> nearest(const WantedKey& key) const {
    std::vector<std::tuple<bool, bool, size_t, std::string>> ranked;
    for (const auto& [name, tensor] : reader_.tensors()) {
      ranked.emplace_back(wanted_.contains(name), !key.shape.admits(tensor.dims), edit_distance(key.key, name), name);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(ranked.size(), kMostCandidates); ++i) {
      names.push_back(std::get<std::string>(ranked[i]));
    }
    return names;
  }

  std::string details(const WantedKey& key) const {
    std::string line = text("\n", literal(key.key), key.shape.has_rank() ? text(" ", key.shape) : "");
    const char* separator = " is nearest to ";
    for (const std::string& name : nearest(key)) {
      line += text(std::exchange(separator, ", "), literal(name), " ", reader_.tensors().at(name).dims);
    }
    return key.origin ? line + key.origin() : line;
  }

  bool is_stored_as(const WantedKey& key, const std::string& name) const {
    const auto stored = reader_.tensors().find(name);
    return stored != reader_.tensors().end() && key.shape.admits(stored->second.dims) &&
           (name == key.key || !wanted_.contains(name));
  }

  size_t count_matched(const std::vector<Renaming>& renamings) const {
    const auto is_matched = [&](const WantedKey* key) {
      std::string name = key->key;
      for (const Renaming& renaming : renamings) {
        name = renaming.apply(name);
      }
      return is_stored_as(*key, name);
    };
    return std::ranges::count_if(missing_, is_matched) + std::ranges::count_if(found_, is_matched);
  }

  // Greedy: each step adds the one that matches the most, among those that the first few keys suggest.
  std::vector<Renaming> best_renamings() const {
    std::vector<Renaming> best;
    for (size_t step = 0; step < kMostRenamings; ++step) {
      const std::vector<Renaming> chosen = best;
      size_t tried = 0;
      for (const WantedKey* missing : missing_) {
        WantedKey key = *missing;
        for (const Renaming& renaming : chosen) {
          key.key = renaming.apply(key.key);
        }
        if (reader_.tensors().contains(key.key) || ++tried > kMostDetailed) {
          continue;
        }
        for (const std::string& name : nearest(key)) {
          std::vector<Renaming> candidate = chosen;
          candidate.push_back(renaming_between(key.key, name));
          best = count_matched(candidate) > count_matched(best) ? candidate : best;
        }
      }
    }
    return best;
  }

  // Whether the graph has a stored variable and also this one, whose name differs only by suffixes such as "_1".
  bool is_second_copy(const WantedKey& key) const {
    static const RE2 kSuffix(R"(_\d+(/|$))");
    const auto stem = [](std::string name) {
      RE2::GlobalReplace(&name, kSuffix, R"(\1)");
      return name;
    };
    const std::string own_stem = stem(key.key);
    return std::ranges::any_of(
        found_, [&](const WantedKey* first) { return first->shape == key.shape && stem(first->key) == own_stem; });
  }

  bool is_built_twice() const {
    // A scope's second copy needs no new shared variables, such as the global step, so a few may lack one.
    return 2 * missing_.size() > found_.size() && found_.size() == reader_.tensors().size() &&
           std::ranges::all_of(missing_, [this](const WantedKey* key) { return is_second_copy(*key); });
  }

  // A slot's name is its variable's with one more part. Adam also keeps two scalars.
  bool lacks_only_slots() const {
    return std::ranges::all_of(missing_, [this](const WantedKey* key) {
      static const RE2 kAdamPower(R"(beta[12]_power(_\d+)?$)");
      const std::string owner = key->key.substr(0, key->key.rfind('/'));
      return RE2::PartialMatch(key->key, kAdamPower) || (wanted_.contains(owner) && reader_.tensors().contains(owner));
    });
  }

  std::string fix() const {
    if (is_built_twice()) {
      return "\nThe graph has all that was saved, and numbered copies of it. Was the model built twice, as when a "
             "notebook's cell runs again?\nFix: start afresh before building it:\n    tf.reset_default_graph()";
    }
    const std::vector<Renaming> renamings = best_renamings();
    std::string name = "v.op.name";
    for (const auto& [from, to] : renamings) {
      name = from.empty() ? text("(", literal(to), " + ", name, ")")
                          : text(name, ".replace(", literal(from), ", ", literal(to), ", 1)");
    }
    const size_t matched = count_matched(renamings);
    const std::string saver =
        text("\n    saver = tf.train.Saver(var_list={", name, ": v for v in tf.global_variables()");
    if (matched == wanted_.size()) {
      return text("\nThe variables had other names when they were saved.\nFix: this renaming matches them all:", saver,
                  "})");
    }
    return text(lacks_only_slots() ? "\nThese look like an optimizer's own variables, which were not saved." : "",
                "\nFix: initialise all the variables, and then restore those that the checkpoint has",
                renamings.empty() ? "" : text(". This renaming matches ", matched, " of ", wanted_.size()),
                ":\n    stored = dict(tf.train.list_variables(", literal(reader_.prefix()), "))", saver, " if ", name,
                " in stored})");
  }

  const CheckpointReader& reader_;
  std::set<std::string> wanted_;
  std::vector<const WantedKey*> missing_;
  std::vector<const WantedKey*> found_;
};

}  // namespace

void require_keys(const CheckpointReader& reader, std::span<const WantedKey> wanted) {
  if (const Explainer explainer(reader, wanted); explainer.has_missing()) {
    fail(ErrorCode::kNotFound, explainer.message());
  }
}

}  // namespace graphmill::formats
