// Runs parts of a graph and holds its variables. Any number of threads may use one Session at once.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "compile/prune.h"
#include "graph/graph.h"

namespace graphmill {

class MemoryCap;
class Profile;

struct SessionOptions {
  int threads = 0;                   // 0 uses every core.
  bool optimize = true;              // Simplify and fuse.
  bool check_numerics = false;       // See numerics.h. It turns `optimize` off.
  std::shared_ptr<Profile> profile;  // Gets the times of all runs, and of the functions that they start.
  Device* device = nullptr;          // Where variables live and segments run. Null is the host.
  bool logs_placement = false;
  bool allows_soft_placement = true;
  // For graphs that are not trusted: see SECURITY.md.
  bool is_confined = false;
  std::shared_ptr<MemoryCap> memory_cap;
};

struct RunOptions {
  int64_t timeout_ms = 0;  // 0 waits for ever.
  // Called now and then on the running thread during a long run. It throws to stop the run, as for Ctrl-C.
  void (*poll)() = nullptr;
  // In TensorFlow only Python compares feeds with static shapes. Without that, each op still checks what it gets.
  bool checks_feed_shapes = true;
};

class PreparedRun;

class Session {
 public:
  explicit Session(std::shared_ptr<Graph> graph, SessionOptions options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Plans a signature, or finds it in a bounded cache. The result serves this session only, and may outlive it.
  std::shared_ptr<const PreparedRun> prepare(const Signature& signature);

  // Feeds must have their tensors' dtypes (TypeError) and fit their static shapes (ValueError). They are neither
  // changed nor kept, so they may borrow memory. Each result is exclusive: it shares its elements with nothing.
  std::vector<Tensor> run(const PreparedRun& prepared, std::span<const Tensor> feeds, const RunOptions& options = {});
  std::vector<Tensor> run(const std::vector<std::pair<Output, Tensor>>& feeds, const Outputs& fetches,
                          const std::vector<const Node*>& targets = {});

  // The graph's variables that hold no value here, in order of creation.
  std::vector<const Node*> uninitialized_variables() const;

  // Frees the variables. Runs under way are cancelled, and later ones raise RuntimeError.
  void close();

  // The compiled programs of a signature's most recent shapes, as text, for tests and debugging.
  std::string describe(const PreparedRun& prepared) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace graphmill
