#include "runtime/session.h"

#include <cstdio>
#include <unordered_set>

#include "base/device.h"
#include "base/forking.h"
#include "base/limits.h"
#include "diagnose/feeds.h"
#include "graph/explain.h"
#include "graph/flow_context.h"
#include "graph/op_def.h"
#include "runtime/device_reports.h"
#include "runtime/executor.h"
#include "runtime/recording.h"
#include "runtime/untrusted.h"

namespace graphmill {
namespace {

// Programs that build an op on every step never use a plan twice, so old plans must go.
constexpr size_t kMostPlans = 256;

std::string key_of(const Signature& signature) {
  std::string key;
  for (const Outputs* outputs : {&signature.feeds, &signature.fetches}) {
    append_key(key, outputs->size());
    for (Output output : *outputs) {
      append_key(key, output.key());
    }
  }
  for (const Node* target : signature.targets) {
    append_key(key, target->id);
  }
  return key;
}

void check_signature(const Signature& signature, const Graph& graph) {
  auto check_graph = [&graph](const Node& node) {
    if (node.graph != &graph) {
      fail(ErrorCode::kValueError, "'", node.name, "' is not an element of this session's graph.",
           creation_lines(node));
    }
  };
  auto check_outside_loops = [&](const Node& node, const FlowContext* context, const char* use) {
    check_graph(node);
    if (loop_of(context) != nullptr) {
      fail(ErrorCode::kValueError, "'", node.name, "' is inside a loop, so it cannot be ", use, ".",
           creation_lines(node));
    }
  };
  std::unordered_set<int64_t> fed;
  for (Output feed : signature.feeds) {
    check_outside_loops(*feed.node, feed.info().context, "fed");
    if (!fed.insert(feed.key()).second) {
      invalid("'", feed.name(), "' is fed more than once.");
    }
  }
  for (Output fetch : signature.fetches) {
    check_outside_loops(*fetch.node, fetch.info().context, "fetched. Return it from the body instead");
  }
  for (const Node* target : signature.targets) {
    check_outside_loops(*target, target->context, "run by itself. Make a result of the body depend on it");
  }
}

void check_feeds(const PreparedRun& prepared, std::span<const Tensor> feeds, bool checks_shapes) {
  expect(feeds.size() == prepared.feed_shapes.size(), "a run gets one tensor per feed");
  for (size_t i = 0; i < feeds.size(); ++i) {
    Output fed = prepared.signature.feeds[i];
    if (feeds[i].dtype() != fed.dtype()) {
      fail(ErrorCode::kTypeError, "Cannot feed a value of ", feeds[i].dtype(), " for Tensor '", fed.name(),
           "', which is ", fed.dtype(), ".", creation_lines(*fed.node));
    }
    const Shape& declared = prepared.feed_shapes[i];
    const Dims& dims = feeds[i].dims();
    // It may have been loosened since the planning.
    if (checks_shapes && !declared.admits(dims) && !fed.shape().admits(dims)) {
      fail(ErrorCode::kValueError, "Cannot feed value of shape ", dims, " for Tensor '", fed.name(),
           "', which has shape ", declared, ".", creation_lines(*fed.node));
    }
  }
}

void describe_steps(const PreparedRun& prepared, const std::vector<compile::Step>& steps, SessionStore& store,
                    bool optimize, std::string& out) {
  for (const compile::Step& step : steps) {
    for (const compile::Guard& guard : step.guards) {
      out += text(guard.side ? "if " : "unless ", guard.predicate->name, ": ");
    }
    if (const auto* call = std::get_if<compile::HostCall>(&step.action)) {
      out += text("host ", call->node->type, "\n");
    } else if (const auto* loop = std::get_if<compile::Loop>(&step.action)) {
      out += "loop\n";
      describe_steps(prepared, loop->steps, store, optimize, out);
      out += "end of loop\n";
    } else {
      const auto& segment = std::get<compile::Segment>(step.action);
      std::string listing;
      if (std::shared_ptr<const Specialization> latest = prepared.caches[segment.id].most_recent()) {
        compile::Executable(compile::lower(prepared.plan, segment, latest->examples(), store), optimize,
                            latest->executable.device(), &listing);
      }
      out += (segment.is_on_device ? "device segment\n" : "segment\n") + listing;
    }
  }
}

// Results are the caller's, and would otherwise count against the cap for as long as they are kept.
void take_off_cap(std::vector<Tensor>& results, MemoryCap& cap) {
  const LimitsScope capped({.memory_cap = &cap});
  require_memory_for_strings(results);
  const LimitsScope uncapped({});
  for (Tensor& result : results) {
    result = result.clone();
  }
}

}  // namespace

struct Session::State {
  State(std::shared_ptr<Graph> graph, SessionOptions options) : graph(std::move(graph)), store(std::move(options)) {}

  void require_open() const {
    if (store.is_closed.load(std::memory_order_relaxed)) {
      fail(ErrorCode::kRuntimeError, "Attempted to use a closed Session.");
    }
    if (process.is_inherited_untidily()) {
      fail(ErrorCode::kRuntimeError, "This Session comes from the parent process, where another thread stayed inside ",
           "one op for seconds while it forked, so it cannot be used here.\nFix: open a new Session in the child.");
    }
  }

  void log_placement(const compile::Plan& plan) {
    std::lock_guard lock(log_mutex);
    std::fputs(describe_placement(plan, store.options.device != nullptr, logged).c_str(), stderr);
  }

  std::shared_ptr<Graph> graph;
  std::mutex log_mutex;
  std::unordered_set<const Node*> logged;
  SessionStore store;
  LruCache<const PreparedRun> plans{kMostPlans};
  ProcessMark process;
};

Session::Session(std::shared_ptr<Graph> graph, SessionOptions options) {
  options.optimize = options.optimize && !options.check_numerics;
  state_ = std::make_shared<State>(std::move(graph), std::move(options));
  state_->store.owner = state_;
}

Session::~Session() { close(); }

std::shared_ptr<const PreparedRun> Session::prepare(const Signature& signature) {
  const ForkDelay delay;
  state_->require_open();
  check_signature(signature, *state_->graph);
  std::string key = key_of(signature);
  std::shared_ptr<const PreparedRun> prepared = state_->plans.find(key);
  if (!prepared) {
    const SessionOptions& options = state_->store.options;
    compile::Placement placement{options.device != nullptr, options.allows_soft_placement};
    if (options.is_confined) {
      refuse_ops_that_reach_outside(signature);
    }
    try {
      record_compiling([&] { prepared = std::make_shared<const PreparedRun>(signature, state_->store, placement); });
    } catch (Error& error) {
      diagnose::relate_to_feeds(error, *state_->graph, signature, {});
      throw;
    }
    if (options.logs_placement) {
      state_->log_placement(prepared->plan);
    }
    state_->plans.insert(std::move(key), prepared);
  }
  return prepared;
}

std::vector<Tensor> Session::run(const PreparedRun& prepared, std::span<const Tensor> feeds,
                                 const RunOptions& options) {
  const ForkDelay delay;
  state_->require_open();
  expect(prepared.store == &state_->store, "a prepared run serves the session that made it");
  check_feeds(prepared, feeds, options.checks_feed_shapes);
  Interruption interruption(options, state_->store.is_closed);
  try {
    std::vector<Tensor> results = execute(prepared, feeds, state_->store, interruption);
    if (prepared.plan.uses_device) {
      state_->store.options.device->wait();  // So a program that times a step gets the truth.
    }
    if (MemoryCap* cap = state_->store.options.memory_cap.get()) [[unlikely]] {
      state_->store.workspaces.clear();  // The next run may need the room for something else than an arena.
      take_off_cap(results, *cap);
    }
    return results;
  } catch (Error& error) {
    // Closing takes the variables and iterators from under a run, and that is then the cause of its error.
    interruption.check_closed();
    if (error.code == ErrorCode::kResourceExhausted) {
      state_->store.workspaces.clear();
    }
    diagnose::relate_to_feeds(error, *state_->graph, prepared.signature, feeds);
    if (error.code == ErrorCode::kResourceExhausted && prepared.plan.uses_device) {
      error.message += describe_largest_tensors(prepared, feeds);
    }
    throw;
  }
}

std::vector<Tensor> Session::run(const std::vector<std::pair<Output, Tensor>>& feeds, const Outputs& fetches,
                                 const std::vector<const Node*>& targets) {
  Signature signature{.fetches = fetches, .targets = targets};
  std::vector<Tensor> values;
  for (const auto& [output, value] : feeds) {
    signature.feeds.push_back(output);
    values.push_back(value);
  }
  return run(*prepare(signature), values);
}

std::vector<const Node*> Session::uninitialized_variables() const {
  std::vector<const Node*> variables;
  for (int id = 0; id < state_->graph->node_count(); ++id) {
    const Node& node = state_->graph->node(id);
    if (has_role(node, OpRole::kVariable) && !state_->store.variable(node)->pin()) {
      variables.push_back(&node);
    }
  }
  return variables;
}

void Session::close() {
  if (state_->process.is_inherited_untidily()) {
    return;  // Any of its locks may be held for good.
  }
  const ForkDelay delay;
  state_->store.close();
  state_->plans.clear();
}

std::string Session::describe(const PreparedRun& prepared) const {
  std::string out;
  describe_steps(prepared, prepared.plan.steps, state_->store, state_->store.options.optimize, out);
  return out;
}

}  // namespace graphmill
