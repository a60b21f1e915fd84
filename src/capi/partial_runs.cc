// Each step of a partial run is an ordinary run. It also fetches what later steps need of its work, and feeds them
// that.
#include <map>
#include <unordered_set>

#include "capi/sessions.h"
#include "capi/tensors.h"
#include "compile/prune.h"
#include "graph/op_def.h"

namespace graphmill::capi {
namespace {

bool can_be_kept(Output output) {
  const OutputInfo& info = output.info();
  return info.context == nullptr && info.variable == nullptr && info.dtype != DType::kResource &&
         (output.node->def == nullptr || output.node->def->role != OpRole::kConstant);
}

// Takes the items of a step out of those that are left.
template <class Items, class Name>
void use_up(const Items& items, Items& left, Name name) {
  for (const auto& item : items) {
    if (std::erase(left, item) == 0) {
      invalid("'", std::invoke(name, item), "' was not named in the partial run's set-up, or has already been used.");
    }
  }
}

class PartialRun {
 public:
  PartialRun(TF_Session& session, Signature whole) : session_(&session), left_(std::move(whole)) {}

  std::vector<Tensor> step(TF_Session& session, const Signature& asked, const std::vector<Tensor>& feeds) {
    const std::lock_guard lock(mutex_);
    if (&session != session_) {
      invalid("the partial run belongs to another session.");
    }
    Signature left = left_;
    use_up(asked.feeds, left.feeds, &Output::name);
    use_up(asked.fetches, left.fetches, &Output::name);
    use_up(asked.targets, left.targets, &Node::name);

    Signature signature{known_, asked.fetches, asked.targets};
    std::vector<Tensor> values = known_values_;
    signature.feeds.insert(signature.feeds.end(), asked.feeds.begin(), asked.feeds.end());
    std::ranges::transform(feeds, std::back_inserter(values), &Tensor::clone);
    const Nodes nodes = compile::prune(signature);
    check(nodes, asked.fetches, left.feeds);
    const Outputs kept = needed_later(nodes, signature.feeds, left);
    signature.fetches.insert(signature.fetches.end(), kept.begin(), kept.end());

    std::vector<Tensor> results = session.run(signature, values);
    known_ = std::move(signature.feeds);
    known_.insert(known_.end(), kept.begin(), kept.end());
    known_values_ = std::move(values);
    known_values_.insert(known_values_.end(), results.begin() + std::ssize(asked.fetches), results.end());
    done_.insert(nodes.begin(), nodes.end());
    left_ = std::move(left);
    results.resize(asked.fetches.size());
    return results;
  }

 private:
  void check(const Nodes& nodes, Outputs needed, const Outputs& unfed) const {
    for (const Node* node : nodes) {
      if (done_.contains(node) && changes_state(*node)) {
        fail(ErrorCode::kUnimplemented, "this step of a partial run would run '", node->name, "' again. Only plain ",
             "tensors pass between steps, and not control edges or handles, so join the two steps.");
      }
      needed.insert(needed.end(), node->inputs.begin(), node->inputs.end());
    }
    if (auto missing = std::ranges::find_first_of(unfed, needed); missing != unfed.end()) {
      invalid("this step of a partial run needs '", missing->name(), "', which has not been fed yet.");
    }
  }

  // The results of this step's nodes at which the rest of the run can start.
  static Outputs needed_later(const Nodes& nodes, const Outputs& fed, Signature rest) {
    Outputs available;
    for (const Node* node : nodes) {
      std::ranges::copy_if(node->all_outputs(), std::back_inserter(available),
                           [&](Output output) { return can_be_kept(output) && std::ranges::count(fed, output) == 0; });
    }
    rest.feeds.insert(rest.feeds.end(), fed.begin(), fed.end());
    rest.feeds.insert(rest.feeds.end(), available.begin(), available.end());
    std::unordered_set<int64_t> used;
    auto use = [&used](Output output) { used.insert(output.key()); };
    std::ranges::for_each(rest.fetches, use);
    auto await = [&use](const Node* node) { std::ranges::for_each(node->all_outputs(), use); };
    std::ranges::for_each(rest.targets, await);
    for (const Node* node : compile::prune(rest)) {
      std::ranges::for_each(node->inputs, use);
      std::ranges::for_each(node->control_inputs, await);
    }
    std::erase_if(available, [&used](Output output) { return !used.contains(output.key()); });
    return available;
  }

  std::mutex mutex_;
  const TF_Session* session_;
  Signature left_;
  Outputs known_;
  std::vector<Tensor> known_values_;
  std::unordered_set<const Node*> done_;
};

// A handle is a key's own text. It is looked up by its letters, since a binding may pass a copy.
class PartialRuns {
 public:
  static PartialRuns& global() {
    static auto* runs = new PartialRuns;  // Never destroyed: finalizers may delete handles as the process ends.
    return *runs;
  }

  const char* add(std::shared_ptr<PartialRun> run) {
    const std::lock_guard lock(mutex_);
    return runs_.emplace(text("partial_run_", count_++), std::move(run)).first->first.c_str();
  }

  std::shared_ptr<PartialRun> find(const std::string& handle) {
    const std::lock_guard lock(mutex_);
    if (!runs_.contains(handle)) {
      invalid("'", handle, "' is not the handle of a partial run.");
    }
    return runs_.at(handle);
  }

  void remove(const std::string& handle) {
    const std::lock_guard lock(mutex_);
    runs_.erase(handle);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<PartialRun>> runs_;
  int64_t count_ = 0;
};

}  // namespace

extern "C" {

void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs, int ninputs, const TF_Output* outputs,
                         int noutputs, const TF_Operation* const* target_opers, int ntargets, const char** handle,
                         TF_Status* status) {
  guarded(status, [&] {
    required(handle, "the place for the handle") = nullptr;
    Signature whole = signature_of(session, inputs, ninputs, outputs, noutputs, target_opers, ntargets);
    *handle = PartialRuns::global().add(std::make_shared<PartialRun>(*session, std::move(whole)));
  });
}

void TF_SessionPRun(TF_Session* session, const char* handle, const TF_Output* inputs, TF_Tensor* const* input_values,
                    int ninputs, const TF_Output* outputs, TF_Tensor** output_values, int noutputs,
                    const TF_Operation* const* target_opers, int ntargets, TF_Status* status) {
  guarded(status, [&] {
    clear_results(output_values, noutputs);
    const Signature asked = signature_of(session, inputs, ninputs, outputs, noutputs, target_opers, ntargets);
    const std::shared_ptr<PartialRun> run = PartialRuns::global().find(name_of(handle));
    hand_over(run->step(*session, asked, tensors_of(input_values, ninputs)), output_values);
  });
}

void TF_DeletePRunHandle(const char* handle) {
  guarded(nullptr, [&] { PartialRuns::global().remove(name_of(handle)); });
}

}  // extern "C"

}  // namespace graphmill::capi
