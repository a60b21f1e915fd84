// Where the time of many runs went. Its memory does not grow with their number.
#pragma once

#include <compare>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "graph/node.h"

namespace graphmill {

enum class Activity : uint8_t {
  kKernel,
  kHostKernel,
  kWait,  // For a dataset, a queue or a reader.
  kCompile,
  kRun,  // A whole run. Totals count only what is left of it after the other activities.
};

// What time is added up by: the ops of one type that one line has made, or their gradients.
struct Site {
  std::string file;
  int line = 0;
  std::string code;
  std::string op_type;
  bool is_gradient = false;

  auto operator<=>(const Site& other) const = default;
};

// What a profile keeps of a node, whose graph it may outlive.
struct OpLabel {
  std::string name;
  std::string type;
  std::vector<std::string> inputs;
  Site site;
};

// Makes each node's label once. Any thread may use it.
class OpLabels {
 public:
  std::shared_ptr<const OpLabel> of(const Graph& graph, int node);

 private:
  std::mutex mutex_;
  std::unordered_map<const Graph*, std::unordered_map<int, std::shared_ptr<const OpLabel>>> labels_;
};

// A stretch of one thread's time, in nanoseconds.
struct TimeSpan {
  std::shared_ptr<const OpLabel> op;  // Null for compiling and for whole runs.
  Activity activity;
  bool is_nested = false;  // Of a run: it is part of another, as a dataset's function is.
  int thread = 0;          // 0 is the program's main thread.
  int64_t start = 0;
  int64_t duration = 0;
  int64_t own_duration = 0;  // Without the spans inside it.
};

// Any thread may use it. A front end shares its ownership with sessions, whose threads may outlive the front end.
class Profile : public std::enable_shared_from_this<Profile> {
 public:
  struct Total {
    Site site;
    Activity activity;
    bool is_on_main_thread;
    int64_t duration = 0;
    int64_t count = 0;
  };

  // It also keeps the latest `most_spans` spans, for a timeline.
  explicit Profile(size_t most_spans) : most_spans_(most_spans) {}

  void add(std::span<const TimeSpan> spans);

  std::vector<Total> totals() const;
  std::vector<TimeSpan> spans() const;
  int64_t dropped_spans() const;

 private:
  struct Sum {
    int64_t duration = 0;
    int64_t count = 0;
  };
  using Sums = std::map<std::pair<Activity, bool>, Sum>;

  Sums& sums_for(const std::shared_ptr<const OpLabel>& op);

  const size_t most_spans_;
  mutable std::mutex mutex_;
  std::map<Site, Sums> sums_;
  std::unordered_map<std::shared_ptr<const OpLabel>, Sums*> known_ops_;  // Saves comparing sites.
  std::deque<TimeSpan> spans_;
  int64_t dropped_spans_ = 0;
};

}  // namespace graphmill
