// Streams, capture and graphs. Work runs as late as it may, so that a missing synchronisation shows.
#include "driver/stream.h"

#include <cfenv>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "driver/handles.h"

namespace simulated_gpu {
namespace {

constexpr size_t kLongQueue = 1024;

struct Capture {
  CUstreamCaptureMode mode;
  std::thread::id thread;
  std::vector<Work> recorded;
  bool invalidated = false;
};

struct Stream {
  static constexpr const char* kName = "stream";
  Context* context;
  bool blocking;  // Whether it waits for the default stream, and that for it.
  std::vector<Work> queue;
  std::optional<Capture> capture;
};

struct Graph {
  static constexpr const char* kName = "graph";
  Context* context;
  std::shared_ptr<const std::vector<Work>> nodes;
};

using Streams = Handles<Stream, CUstream, CUDA_ERROR_INVALID_HANDLE>;
using Graphs = Handles<Graph, CUgraph, CUDA_ERROR_INVALID_VALUE>;
using ExecutableGraphs = Handles<Graph, CUgraphExec, CUDA_ERROR_INVALID_VALUE>;

bool is_default(CUstream handle) { return handle == nullptr || handle == CU_STREAM_LEGACY; }

Stream& default_stream(Context& context) {
  static auto* streams = new std::map<Context*, Stream>;
  return streams->try_emplace(&context, Stream{.context = &context, .blocking = false}).first->second;
}

Stream& stream_of(CUstream handle) {
  Context& context = current_context();
  Stream& stream = is_default(handle) ? default_stream(context) : Streams::get(handle);
  require(stream.context == &context, CUDA_ERROR_INVALID_HANDLE, "the stream belongs to another context");
  return stream;
}

void drain(Stream& stream) {
  if (stream.queue.empty()) {
    return;
  }
  // The calling thread may flush subnormal numbers, which is nothing to a GPU.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  Context& context = *stream.context;
  for (const Work& work : std::exchange(stream.queue, {})) {
    try {
      if (context.fault == CUDA_SUCCESS) {
        work.run(context.memory);
      }
    } catch (const Refusal<CUresult>& fault) {
      report(work.origin, fault);
      context.fault = fault.status;
    }
  }
  std::fesetenv(&callers);
}

// The default stream and the blocking ones wait for each other.
void wait_implicitly(CUstream handle) {
  const Stream& stream = stream_of(handle);
  if (stream.blocking) {
    drain(default_stream(*stream.context));
  }
  if (!is_default(handle)) {
    return;
  }
  for (auto& [_, other] : Streams::all()) {
    if (other.context == stream.context && other.blocking) {
      if (other.capture) {
        other.capture->invalidated = true;
        refuse(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "the default stream is used while a blocking stream captures");
      }
      drain(other);
    }
  }
}

void require_not_capturing(Stream& stream) {
  if (stream.capture) {
    stream.capture->invalidated = true;
    refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the stream is capturing");
  }
}

}  // namespace

void enqueue(CUstream handle, Work work) {
  Stream& stream = stream_of(handle);
  if (stream.capture) {
    require(!stream.capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "the capture was invalidated");
    stream.capture->recorded.push_back(std::move(work));
    return;
  }
  wait_implicitly(handle);
  if (stream.queue.size() >= kLongQueue) {
    drain(stream);
  }
  stream.queue.push_back(std::move(work));
}

bool is_capturing(CUstream stream) { return stream_of(stream).capture.has_value(); }

void synchronize_context() {
  Context& context = current_context();
  drain(default_stream(context));
  for (auto& [_, stream] : Streams::all()) {
    if (stream.context == &context) {
      drain(stream);
    }
  }
  current_context();
}

void require_no_strict_capture() {
  for (auto& [_, stream] : Streams::all()) {
    if (!stream.capture || stream.capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) {
      continue;
    }
    if (stream.capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL || stream.capture->thread == std::this_thread::get_id()) {
      stream.capture->invalidated = true;
      refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a capture that is not relaxed forbids this call");
    }
  }
}

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned int flags) {
  return driver_call(__func__, [&] {
    require(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE, "unknown flags");
    Streams::create(&output(stream), {.context = &current_context(), .blocking = flags == CU_STREAM_DEFAULT});
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return driver_call(__func__, [&] {
    Stream& stream = stream_of(handle);
    require_not_capturing(stream);
    require_no_strict_capture();
    wait_implicitly(handle);
    drain(stream);
    current_context();
  });
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  return driver_call(__func__, [&] {
    Stream& stream = stream_of(handle);
    require(!is_default(handle), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the default stream cannot capture");
    require(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE, "unknown mode");
    require(!stream.capture, CUDA_ERROR_ILLEGAL_STATE, "the stream is capturing already");
    stream.capture = Capture{.mode = mode, .thread = std::this_thread::get_id()};
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  return driver_call(__func__, [&] {
    Stream& stream = stream_of(handle);
    output(graph) = nullptr;
    require(stream.capture.has_value(), CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    Capture capture = *std::exchange(stream.capture, std::nullopt);
    require(capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture.thread == std::this_thread::get_id(),
            CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
    require(!capture.invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "the capture was invalidated");
    Graphs::create(graph, {stream.context, std::make_shared<const std::vector<Work>>(std::move(capture.recorded))});
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return driver_call(__func__, [&] {
    current_context();
    require(flags == 0, CUDA_ERROR_NOT_SUPPORTED, "no flag is simulated");
    ExecutableGraphs::create(executable, Graphs::get(graph));
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
  return driver_call(__func__, [&] {
    Stream& stream = stream_of(handle);
    const Graph& graph = ExecutableGraphs::get(executable);
    require(graph.context == stream.context, CUDA_ERROR_INVALID_VALUE, "the graph belongs to another context");
    require_not_capturing(stream);
    for (const Work& node : *graph.nodes) {
      enqueue(handle, {node.origin, [nodes = graph.nodes, &node](Memory& memory) { node.run(memory); }});
    }
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return driver_call(__func__, [&] { Graphs::destroy(graph); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return driver_call(__func__, [&] { ExecutableGraphs::destroy(executable); });
}

}  // extern "C"
}  // namespace simulated_gpu
