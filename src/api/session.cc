#include <algorithm>

#include "api/access.h"
#include "api/variables.h"
#include "base/limits.h"
#include "formats/file_system.h"
#include "formats/model_files.h"
#include "formats/path.h"
#include "graph/formula.h"
#include "graph/op_def.h"
#include "train/checkpoint_history.h"
#include "train/restoring.h"
#include "train/saver_nodes.h"
#include "train/update.h"

namespace graphmill::v1 {
namespace {

const Node& initializer_of(const Node& variable) {
  for (const Node* user : variable.graph->consumers(variable.output())) {
    if ((user->type == "Assign" || user->type == "AssignVariableOp") && user->inputs[0].node == &variable) {
      return *user;
    }
  }
  fail(engine::ErrorCode::kFailedPrecondition, "the variable '", variable.name, "' has no initial value; restore it.");
}

Saver build_saver(engine::Graph& graph, const std::vector<const Node*>& variables) {
  const Building building(graph, {});
  const Building scope("save");
  std::vector<train::SaveSpec> specs;
  specs.reserve(variables.size());
  for (const Node* variable : variables) {
    specs.push_back({.key = variable->name, .dtype = variable_dtype(*variable), .value = read_variable(*variable)});
  }
  const Output prefix = train::prefix_input("model");
  const Outputs values = train::read_tensors(prefix, specs);
  std::vector<const Node*> assignments;
  assignments.reserve(variables.size());
  for (size_t i = 0; i < variables.size(); ++i) {
    assignments.push_back(&train::assign_restored(variables[i]->output(), values[i], /*reshapes=*/false));
  }
  const Node& write = train::write_tensors(prefix, specs, train::CheckpointFormat::kV2);
  return {variables.size(), prefix, train::after_writing(prefix, write), &train::group(assignments, "restore_all")};
}

Saver current_saver(const Session& session) {
  auto& impl = Access::impl(session);
  const std::lock_guard lock(impl.saver_mutex);
  const std::vector<const Node*> variables = variables_of(unwrap(impl.graph));
  if (variables.empty()) {
    fail(engine::ErrorCode::kFailedPrecondition, "the graph has no variables to save or restore.");
  }
  if (variables.size() != impl.saver.variable_count) {
    impl.saver = build_saver(unwrap(impl.graph), variables);
  }
  return impl.saver;
}

std::string latest_checkpoint(const std::string& folder) {
  const std::optional<formats::CheckpointState> state = formats::read_checkpoint_state(folder, "checkpoint");
  if (!state) {
    fail(engine::ErrorCode::kNotFound, "the folder '", folder, "' lists no checkpoint.");
  }
  return state->latest;
}

}  // namespace

std::vector<const Node*> variables_of(const engine::Graph& graph) {
  std::vector<const Node*> variables;
  for (int id = 0, count = graph.node_count(); id < count; ++id) {
    if (const Node& node = graph.node(id); node.def != nullptr && node.def->role == OpRole::kVariable) {
      variables.push_back(&node);
    }
  }
  return variables;
}

Output read_variable(const Node& variable) {
  const Output output = variable.output();
  return output.info().is_ref ? output : make("ReadVariableOp", {output}, {{"dtype", variable_dtype(variable)}});
}

void run_restore(const Session& session, const Node& restore, Output prefix_input, const std::string& prefix) {
  const auto feeds = train::restore_feeds(restore, prefix_input, prefix, Access::impl(session).is_confined);
  const std::string settled(feeds[0].second.string_at(0));
  const formats::ModelLoading loading(std::string(formats::directory_of(settled)), {settled});
  Access::impl(session).session.run(feeds, {}, {&restore});
}

Session::Impl::Impl(const Graph& graph, int threads, const SessionLimits& limits)
    : graph(graph),
      is_confined(limits.confined),
      memory_cap(limits.memory_limit == 0 ? nullptr : std::make_shared<MemoryCap>(limits.memory_limit)),
      session(Access::impl(graph).graph,
              {.threads = threads, .is_confined = limits.confined, .memory_cap = memory_cap}) {}

Session::Session(const Graph& graph, int threads, const SessionLimits& limits) {
  if (threads < 0) {
    throw Error(ErrorCode::kInvalidArgument, text("threads must not be negative, but is ", threads, "."));
  }
  impl_ = guarded([&] { return std::make_shared<Impl>(graph, threads, limits); });
}

Graph Session::graph() const { return Access::impl(*this).graph; }

void Session::initialize() const {
  guarded([&] {
    engine::Session& session = Access::impl(*this).session;
    // One at a time, since an initial value may use an earlier variable.
    for (const Node* variable : session.uninitialized_variables()) {
      session.run({}, {}, {&initializer_of(*variable)});
    }
  });
}

Tensor Session::evaluate(const Value& value, const Feeds& feeds) const { return run({value}, feeds, {})[0]; }
void Session::run(const Operation& operation, const Feeds& feeds) const { run({}, feeds, {operation}); }

std::vector<Tensor> Session::run(const std::vector<Value>& values, const Feeds& feeds,
                                 const std::vector<Operation>& operations) const {
  return guarded([&] {
    Impl& impl = Access::impl(*this);
    auto own = [&graph = unwrap(impl.graph)](const Node& node) {
      if (node.graph != &graph) {
        invalid("'", node.name, "' is from another graph than the Session's.");
      }
      return &node;
    };
    std::vector<std::pair<Output, engine::Tensor>> fed;
    for (const auto& [value, tensor] : feeds) {
      own(*fed.emplace_back(unwrap(value), unwrap(tensor)).first.node);
    }
    const Outputs fetches = unwrap(values);
    std::ranges::for_each(fetches, [&](Output fetch) { own(*fetch.node); });
    std::vector<const Node*> targets(operations.size());
    std::ranges::transform(operations, targets.begin(), [&](const Operation& target) { return own(unwrap(target)); });
    std::vector<Tensor> results;
    for (engine::Tensor& result : impl.session.run(fed, fetches, targets)) {
      results.push_back(wrap(std::move(result)));
    }
    return results;
  });
}

void Session::save(const std::string& prefix) const {
  guarded([&] {
    const Saver saver = current_saver(*this);
    train::CheckpointHistory().save(prefix, {.has_relative_paths = true}, [&](const std::string& path) {
      const engine::Tensor fed = engine::Tensor::of_strings({}, {path});
      return std::string(impl_->session.run({{saver.prefix, fed}}, {saver.saved_path})[0].string_at(0));
    });
  });
}

void Session::restore(const std::string& prefix_or_folder) const {
  guarded([&] {
    const Saver saver = current_saver(*this);
    if (!formats::is_directory(prefix_or_folder)) {
      return run_restore(*this, *saver.restore, saver.prefix, prefix_or_folder);
    }
    const formats::ModelLoading within(prefix_or_folder, {});  // The folder's state file can name any path.
    run_restore(*this, *saver.restore, saver.prefix, latest_checkpoint(prefix_or_folder));
  });
}

}  // namespace graphmill::v1
