#include "kernels/cuda/gpu.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "kernels/cuda/faults.h"
#include "kernels/cuda/memory_pool.h"
#include "kernels/cuda/nvidia/cublas.h"
#include "kernels/cuda/nvidia/cudnn.h"
#include "kernels/cuda/nvidia/nvrtc.h"
#include "kernels/cuda/stream.h"

namespace graphmill::cuda {
namespace {

std::atomic<bool> is_forked_child = false;

const Driver& driver() {
  if (is_forked_child) {
    fail(ErrorCode::kFailedPrecondition, "Cannot use a GPU in a process that was forked after its parent had begun to.",
         " Fork before the first Session, or use multiprocessing.set_start_method('spawn').");
  }
  const Driver& started = Driver::get();
  [[maybe_unused]] static const int watches_forks = pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  return started;
}

void* enter_context(int ordinal) {
  int device = 0;
  void* context = nullptr;
  driver().get_device(&device, ordinal);
  driver().retain_context(&context, device);
  driver().set_context(context);
  return context;
}

}  // namespace

std::vector<GpuInfo> list_gpus() {
  int count = 0;
  if (driver().start_status != Driver::kNoDevice) {
    driver().count_devices(&count);
  }
  std::vector<GpuInfo> gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    driver().get_device(&device, ordinal);
    auto attribute = [device](int which) {
      int value = 0;
      driver().get_attribute(&value, which, device);
      return value;
    };
    std::array<char, 256> name{};
    driver().get_name(name.data(), name.size(), device);
    size_t bytes = 0;
    driver().get_total_memory(&bytes, device);
    gpus.push_back({ordinal, name.data(),
                    10 * attribute(Driver::kCapabilityMajor) + attribute(Driver::kCapabilityMinor),
                    attribute(Driver::kMultiprocessorCount), bytes});
  }
  return gpus;
}

struct Gpu::Function {
  void* handle = nullptr;
};

struct Gpu::State {
  GpuInfo info;
  KernelCompiler compiler{info.capability};
  void* context = enter_context(info.ordinal);
  GpuCounters counters{};
  MemoryPool pool;

  std::recursive_mutex turn_mutex;  // Guards what follows. Nobody waits for it while holding Python's lock.
  int turn_depth = 0;
  Stream stream{counters};
  std::unordered_map<std::string, Function> functions;
  std::vector<std::pair<const std::string*, Function*>> uncompiled;
  std::optional<Blas> blas;
  std::optional<Dnn> dnn;
  void* fault_record = nullptr;
};

Gpu::Turn::Turn(Gpu& gpu) : gpu_(gpu) {
  const Driver& started = driver();
  std::unique_lock lock(gpu.state_->turn_mutex);
  if (gpu.state_->turn_depth == 0) {
    started.set_context(gpu.state_->context);
  }
  ++gpu.state_->turn_depth;
  lock.release();
}

Gpu::Turn::~Turn() {
  --gpu_.state_->turn_depth;
  gpu_.state_->turn_mutex.unlock();
}

Gpu::Gpu(const GpuInfo& info) : state_(new State{info}) {
  state_->fault_record = allocate(kFaultRecordBytes);
  clear_faults(*this);
}

Gpu::~Gpu() = default;

Gpu& Gpu::open(int ordinal) {
  std::vector<GpuInfo> gpus = list_gpus();
  if (ordinal < 0 || std::cmp_greater_equal(ordinal, gpus.size())) {
    invalid("There is no GPU ", ordinal, ": ", gpus.size(), " can be seen, numbered from 0.");
  }
  static std::mutex mutex;
  static auto* const opened = new std::map<int, Gpu*>;  // Never destroyed: tensors may outlive static objects.
  std::lock_guard lock(mutex);
  Gpu*& gpu = (*opened)[ordinal];
  gpu = gpu != nullptr ? gpu : new Gpu(gpus[ordinal]);
  return *gpu;
}

const GpuInfo& Gpu::info() const { return state_->info; }
GpuCounters& Gpu::counters() const { return state_->counters; }
size_t Gpu::bytes_in_use() const { return state_->pool.bytes_in_use(); }
void* Gpu::fault_record() const { return state_->fault_record; }

void Gpu::free_unused_memory() {
  wait();
  for (std::byte* unused : state_->pool.take_all_free()) {
    driver().free(unused);
  }
}

void Gpu::with_room(FunctionRef<void()> call) {
  try {
    call();
  } catch (const Error&) {
    free_unused_memory();
    call();
  }
}

std::byte* Gpu::allocate(size_t bytes) {
  Turn turn(*this);
  size_t size = MemoryPool::block_size(bytes);
  if (std::byte* block = state_->pool.take(size)) {
    return block;
  }
  void* block = nullptr;
  int status = driver().allocate.attempt(&block, size);
  if (status == Driver::kOutOfMemory) {
    free_unused_memory();
    status = driver().allocate.attempt(&block, size);
  }
  if (status == Driver::kOutOfMemory) {
    fail(ErrorCode::kResourceExhausted, "out of memory on the GPU: cannot allocate ", bytes, " bytes. Tensors take ",
         bytes_in_use(), " of the ", info().memory_bytes, " bytes of the ", info().name, ".");
  }
  driver().allocate.require(status);
  state_->pool.note_new(size);
  return static_cast<std::byte*>(block);
}

void Gpu::release(std::byte* memory, size_t bytes) noexcept {
  if (!is_forked_child) {
    state_->pool.give_back(memory, MemoryPool::block_size(bytes));
  }
}

void Gpu::upload(void* to, const void* from_host, size_t bytes) {
  Turn turn(*this);
  state_->stream.upload(to, from_host, bytes);
}

void Gpu::download(void* to_host, const void* from, size_t bytes) {
  Turn turn(*this);
  state_->stream.download(to_host, from, bytes);
}

void Gpu::copy(void* to, const void* from, size_t bytes) {
  Turn turn(*this);
  driver().copy(to, from, bytes, state_->stream.for_work());
}

void Gpu::wait() {
  Turn turn(*this);
  state_->stream.wait();
}

void Gpu::fill(void* memory, uint8_t byte, size_t bytes) {
  driver().fill(memory, byte, bytes, state_->stream.for_work());
}

const Gpu::Function& Gpu::function(const std::string& source) {
  auto [entry, is_new] = state_->functions.try_emplace(source);
  auto is_this = [function = &entry->second](const auto& waiting) { return waiting.second == function; };
  if (entry->second.handle == nullptr && std::ranges::none_of(state_->uncompiled, is_this)) {
    state_->uncompiled.emplace_back(&entry->first, &entry->second);
  }
  return entry->second;
}

void Gpu::compile_functions() {
  auto wanted = std::exchange(state_->uncompiled, {});
  std::vector<KernelCompiler::Image> images(wanted.size());
  parallel_tasks(static_cast<int>(wanted.size()),
                 [&](int i) { images[i] = state_->compiler.image_of(*wanted[i].first); });
  for (size_t i = 0; i < wanted.size(); ++i) {
    state_->counters.compilations += images[i].is_from_cache ? 0 : 1;
    void* module = nullptr;
    with_room([&] { driver().load_module(&module, images[i].bytes.c_str()); });
    with_room([&] { driver().get_function(&wanted[i].second->handle, module, "kernel"); });
  }
}

void Gpu::launch(const Function& function, int64_t blocks, int threads, std::span<uint64_t> parameters) {
  std::vector<void*> addresses;
  for (uint64_t& parameter : parameters) {
    addresses.push_back(&parameter);
  }
  ++state_->counters.launches;
  driver().launch(function.handle, blocks, 1, 1, threads, 1, 1, 0, state_->stream.for_work(), addresses.data(),
                  nullptr);
}

const Blas& Gpu::blas() {
  void* stream = state_->stream.for_work();
  if (!state_->blas) {
    Cublas::get();  // If it is missing, the workspace is not taken.
    with_room([&, workspace = allocate(Blas::kWorkspaceBytes)] { state_->blas.emplace(stream, workspace); });
  }
  return *state_->blas;
}

const Dnn& Gpu::dnn() {
  void* stream = state_->stream.for_work();
  if (!state_->dnn) {
    with_room([&] { state_->dnn.emplace(stream); });
  }
  return *state_->dnn;
}

Gpu::Recording Gpu::record(FunctionRef<void()> work) {
  void* stream = state_->stream.for_work();
  driver().begin_capture(stream, Driver::kRelaxedCapture);
  bool is_whole = true;
  try {
    work();
  } catch (const std::exception&) {  // If the capture is not at fault, the caller meets it again without one.
    is_whole = false;
  }
  void* graph = nullptr;
  if (driver().end_capture.attempt(stream, &graph) != 0) {
    return nullptr;
  }
  void* executable = nullptr;
  is_whole = is_whole && driver().instantiate_graph.attempt(&executable, graph, 0) == 0;
  driver().destroy_graph(graph);
  auto destroy = [](void* made) {
    if (!is_forked_child) {
      Driver::get().destroy_executable_graph.attempt(made);
    }
  };
  return is_whole ? Recording(executable, destroy) : nullptr;
}

void Gpu::replay(const Recording& recording) {
  ++state_->counters.replays;
  driver().launch_graph(recording.get(), state_->stream.for_work());
}

}  // namespace graphmill::cuda
