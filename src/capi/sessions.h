#pragma once

#include "capi/graphs.h"
#include "runtime/session.h"

struct TF_SessionOptions {
  std::string target;
  graphmill::SessionOptions engine;
  int64_t timeout_ms = 0;
};

struct TF_Session {
  // Raises NotFound for a target that is not this process.
  TF_Session(const TF_Graph& graph, const TF_SessionOptions& options);

  // `run_options` and `run_metadata` may be null.
  std::vector<graphmill::Tensor> run(const graphmill::Signature& signature, std::span<const graphmill::Tensor> feeds,
                                     const TF_Buffer* run_options = nullptr, TF_Buffer* run_metadata = nullptr);

  const std::shared_ptr<graphmill::Graph> graph;
  graphmill::Session engine;
  const int64_t timeout_ms;
  std::atomic<bool> is_closed = false;
};

namespace graphmill::capi {

inline constexpr const char* kDeviceName = "/job:localhost/replica:0/task:0/device:CPU:0";

Signature signature_of(const TF_Session* session, const TF_Output* inputs, int ninputs, const TF_Output* outputs,
                       int noutputs, const TF_Operation* const* targets, int ntargets);
std::vector<Tensor> tensors_of(TF_Tensor* const* tensors, int count);
// So that a run which fails leaves nothing to delete.
void clear_results(TF_Tensor** results, int count);

}  // namespace graphmill::capi
