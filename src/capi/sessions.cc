#include "capi/sessions.h"

#include <absl/strings/str_join.h>
#include <unistd.h>

#include "capi/messages.pb.h"
#include "capi/tensors.h"
#include "runtime/recording.h"

struct TF_DeviceList {
  int64_t memory_bytes;
};

namespace graphmill::capi {
namespace {

constexpr int kOptLevelL0 = -1;
constexpr size_t kMostSpans = 1'000'000;
constexpr int64_t kNanosPerMicro = 1000;

messages::RunMetadata metadata_of(const Profile& profile) {
  messages::RunMetadata metadata;
  auto& device = *metadata.mutable_step_stats()->add_dev_stats();
  device.set_device(kDeviceName);
  for (const TimeSpan& span : profile.spans()) {
    if (span.op == nullptr) {
      continue;
    }
    auto& entry = *device.add_node_stats();
    entry.set_node_name(span.op->name);
    entry.set_timeline_label(text(span.op->name, " = ", span.op->type, "(", absl::StrJoin(span.op->inputs, ", "), ")"));
    entry.set_thread_id(span.thread);
    entry.set_all_start_micros(span.start / kNanosPerMicro);
    entry.set_op_end_rel_micros(span.duration / kNanosPerMicro);
    entry.set_all_end_rel_micros(span.duration / kNanosPerMicro);
  }
  return metadata;
}

const TF_DeviceList& device_at(const TF_DeviceList* list, int index) {
  if (index != 0) {
    invalid("there is one device, so none has the index ", index, ".");
  }
  return required(list, "the list of devices");
}

}  // namespace

Signature signature_of(const TF_Session* session, const TF_Output* inputs, int ninputs, const TF_Output* outputs,
                       int noutputs, const TF_Operation* const* targets, int ntargets) {
  const Graph& graph = *required(session, "the session").graph;
  return {outputs_of(inputs, ninputs, graph), outputs_of(outputs, noutputs, graph), nodes_of(targets, ntargets, graph)};
}

std::vector<Tensor> tensors_of(TF_Tensor* const* tensors, int count) {
  std::vector<Tensor> converted;
  std::ranges::transform(array_of(tensors, count), std::back_inserter(converted), tensor_of);
  return converted;
}

void clear_results(TF_Tensor** results, int count) { std::ranges::fill(array_of(results, count), nullptr); }

extern "C" {

TF_SessionOptions* TF_NewSessionOptions() { return new (std::nothrow) TF_SessionOptions; }
void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  guarded(nullptr, [&] { required(options, "the session's options").target = name_of(target); });
}

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t proto_len, TF_Status* status) {
  guarded(status, [&] {
    messages::ConfigProto config;
    parse_message(proto, proto_len, config);
    required(options, "the session's options").engine = {
        .threads = std::max(config.intra_op_parallelism_threads(), 0),
        .optimize = config.graph_options().optimizer_options().opt_level() != kOptLevelL0};
    options->timeout_ms = std::max<int64_t>(config.operation_timeout_in_ms(), 0);
  });
}

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* opts, TF_Status* status) {
  return guarded(status,
                 [&] { return new TF_Session(required(graph, "the graph"), required(opts, "the session's options")); });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  guarded(status, [&] {
    required(session, "the session").is_closed = true;
    session->engine.close();
  });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  guarded(status, [&] { delete session; });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int ninputs, const TF_Output* outputs, TF_Tensor** output_values,
                   int noutputs, const TF_Operation* const* target_opers, int ntargets, TF_Buffer* run_metadata,
                   TF_Status* status) {
  guarded(status, [&] {
    clear_results(output_values, noutputs);
    const Signature signature = signature_of(session, inputs, ninputs, outputs, noutputs, target_opers, ntargets);
    hand_over(session->run(signature, tensors_of(input_values, ninputs), run_options, run_metadata), output_values);
  });
}

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return guarded(status, [&] {
    required(session, "the session");
    return new TF_DeviceList{sysconf(_SC_PAGE_SIZE) * sysconf(_SC_PHYS_PAGES)};
  });
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }
int TF_DeviceListCount(const TF_DeviceList* list) { return list == nullptr ? 0 : 1; }

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    device_at(list, index);
    return kDeviceName;
  });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    device_at(list, index);
    return "CPU";
  });
}

int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded_or_minus_one(status, [&] { return device_at(list, index).memory_bytes; });
}

// It tells a restarted process's device from the earlier one.
uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index, TF_Status* status) {
  return guarded(status, [&] {
    device_at(list, index);
    return static_cast<uint64_t>(getpid());
  });
}

}  // extern "C"

}  // namespace graphmill::capi

TF_Session::TF_Session(const TF_Graph& graph, const TF_SessionOptions& options)
    : graph(graph.engine), engine(graph.engine, options.engine), timeout_ms(options.timeout_ms) {
  if (!options.target.empty() && options.target != "local") {
    fail(graphmill::ErrorCode::kNotFound, "Cannot reach the target '", options.target,
         "': sessions run in this process only.");
  }
}

std::vector<graphmill::Tensor> TF_Session::run(const graphmill::Signature& signature,
                                               std::span<const graphmill::Tensor> feeds, const TF_Buffer* run_options,
                                               TF_Buffer* run_metadata) {
  using namespace graphmill;
  if (is_closed) {
    fail(ErrorCode::kCancelled, "the session has been closed.");
  }
  if (run_metadata != nullptr && run_metadata->data != nullptr) {
    invalid("the buffer for the RunMetadata must be empty, as TF_NewBuffer makes it.");
  }
  capi::messages::RunOptions options;
  if (run_options != nullptr) {
    capi::parse_message(run_options->data, run_options->length, options);
  }
  const RunOptions limits{.timeout_ms = options.timeout_in_ms() > 0 ? options.timeout_in_ms() : timeout_ms,
                          .checks_feed_shapes = false};
  if (options.trace_level() == 0 || run_metadata == nullptr) {
    std::vector<Tensor> results = engine.run(*engine.prepare(signature), feeds, limits);
    if (run_metadata != nullptr) {  // Bindings expect a pointer, even to no bytes.
      capi::fill_buffer(run_metadata, capi::messages::RunMetadata());
    }
    return results;
  }
  const auto profile = std::make_shared<Profile>(capi::kMostSpans);
  std::vector<Tensor> results;
  {
    Recording recording({.run_profile = profile.get(), .is_main_thread = true});
    results = engine.run(*engine.prepare(signature), feeds, limits);
  }
  capi::fill_buffer(run_metadata, capi::metadata_of(*profile));
  return results;
}
