#include "kernels/cuda/sequence.h"

#include <algorithm>
#include <utility>

#include "kernels/cpu/kernel_of.h"
#include "kernels/cuda/shared_constants.h"

namespace graphmill::cuda {
namespace {

// Inputs that alternate between a few buffers still replay.
constexpr size_t kMostReplays = 8;
constexpr size_t kScratchAlignment = 256;
constexpr size_t kLeastSharedBytes = 16 << 10;

}  // namespace

void Sequence::begin_kernel(int origin, bool writes_state) {
  origin_ = origin;
  writes_state_ = writes_state;
}

void Sequence::add_step(Step step) {
  steps_.push_back(std::move(step));
  ++step_count_;
}

void Sequence::add_blind_step(Step step) {
  if (writes_state_ && !sites_.empty()) {
    add_host_step(std::move(step));
  } else {
    add_step(std::move(step));
  }
}

void Sequence::add_host_step(Step step) {
  can_replay_ = false;
  add_step([this, step = std::move(step)](Arguments arguments) {
    raise_any_fault();
    step(arguments);
  });
}

std::unique_ptr<Kernel> Sequence::end_kernel() {
  kernel_scratch_bytes_ = 0;
  return cpu::kernel_of([this, steps = std::exchange(steps_, {})](Arguments arguments) {
    for (const Step& step : steps) {
      step(arguments);
    }
    if (is_timed_) {
      gpu.wait();
    }
  });
}

Place Sequence::add_scratch(size_t bytes) {
  Place place{Place::Kind::kScratch, 0, kernel_scratch_bytes_};
  kernel_scratch_bytes_ += (bytes + kScratchAlignment - 1) / kScratchAlignment * kScratchAlignment;
  scratch_bytes_ = std::max(scratch_bytes_, kernel_scratch_bytes_);
  return place;
}

Place Sequence::add_random_stream(const ir::Philox& philox) {
  streams_.push_back(philox);
  return {Place::Kind::kRandomPositions, 0, (streams_.size() - 1) * sizeof(uint64_t)};
}

size_t Sequence::add_fault_site(std::function<void(const Fault&)> raise, int origin) {
  sites_.push_back({std::move(raise), origin != kNoOrigin ? origin : origin_});
  return sites_.size() - 1;
}

Tensor Sequence::add_constant(const Tensor& constant) {
  if (constant.byte_size() < kLeastSharedBytes) {
    return constant.copied_to(&gpu);
  }
  std::shared_ptr<const Tensor> shared = shared_copy_on(gpu, constant);
  shared_constants_.push_back(shared);
  return *shared;
}

void Sequence::finish() {
  gpu.compile_functions();
  if (!streams_.empty()) {
    random_positions_ = Buffer(streams_.size() * sizeof(uint64_t), &gpu);
  }
  can_replay_ = can_replay_ && step_count_ > 1;
}

void* Sequence::address_of(const Place& place, Arguments arguments) const {
  switch (place.kind) {
    case Place::Kind::kArgument: return static_cast<std::byte*>(arguments[place.argument]) + place.offset;
    case Place::Kind::kScratch: return scratch_ + place.offset;
    default: return random_positions_.data() + place.offset;
  }
}

void Sequence::upload_random_positions() {
  std::vector<uint64_t> positions;
  for (const ir::Philox& philox : streams_) {
    positions.push_back(philox.stream->reserve(philox.reserved_blocks));
  }
  gpu.upload(random_positions_.data(), positions.data(), random_positions_.size());
}

const Gpu::Recording* Sequence::recording_for(std::span<void* const> arguments, FunctionRef<void()> call_kernels) {
  auto replay = std::ranges::find_if(replays_, [&](const Replay& known) {
    return known.scratch == scratch_ && std::ranges::equal(known.arguments, arguments);
  });
  if (replay == replays_.end()) {
    replays_.push_front({{arguments.begin(), arguments.end()}, scratch_});
    replays_.resize(std::min(replays_.size(), kMostReplays));
    return nullptr;
  }
  std::rotate(replays_.begin(), replay, replay + 1);
  Gpu::Recording& recording = replays_.front().recording;
  recording = recording ? recording : gpu.record(call_kernels);
  can_replay_ = recording != nullptr;
  return recording ? &recording : nullptr;
}

void Sequence::raise_any_fault() {
  std::optional<Fault> fault = sites_.empty() ? std::nullopt : take_fault(gpu);
  if (!fault) {
    return;
  }
  const Site& site = sites_.at(fault->site);
  try {
    site.raise(*fault);
  } catch (Error& error) {
    error.origin = site.origin;
    throw;
  }
  expect(false, "a fault on the GPU is an error on the host");
}

void Sequence::run(std::span<void* const> arguments, std::byte* scratch, bool is_timed,
                   FunctionRef<void()> call_kernels) {
  Gpu::Turn turn(gpu);
  scratch_ = scratch;
  is_timed_ = is_timed;
  if (!streams_.empty()) {
    upload_random_positions();
  }
  try {
    const Gpu::Recording* recording = can_replay_ && !is_timed ? recording_for(arguments, call_kernels) : nullptr;
    recording != nullptr ? gpu.replay(*recording) : call_kernels();
  } catch (...) {
    raise_any_fault();  // It came first, and must not be left for the next segment to find.
    throw;
  }
  raise_any_fault();
}

}  // namespace graphmill::cuda
