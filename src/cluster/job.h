// This process as one rank of an MPI job: joining it, meeting the other ranks, and leaving.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "cluster/open_mpi.h"

namespace graphmill::cluster {

struct Place {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  // Among the ranks of this machine.
  int local_size = 1;
  bool mpi_takes_threads = false;  // Whether the program may call MPI itself while a collective runs.
};

// What a rank is about to do, which must be the same on all: a line for the collective, and one for each tensor.
using Intent = std::vector<std::string>;

class Job {
 public:
  static Job& get();

  void join();          // Starts MPI, unless the program has. Joining twice does nothing.
  void leave();         // Returns when all ranks have left. Until then, their collectives fail and name this rank.
  Place place() const;  // Raises ValueError unless it has joined.

  // Waits until every rank calls this. If their intents differ, all raise an error that says how, and may go on.
  // Otherwise the result reserves the communicator for the caller. `check` throws to give up waiting.
  [[nodiscard]] std::unique_lock<std::mutex> meet(const Intent& intent, FunctionRef<void()> check);
  Handle communicator() const { return communicator_; }

  // The bytes of tensors that this rank has brought to collectives, and in how many buffers.
  std::atomic<int64_t> bytes_exchanged = 0;
  std::atomic<int64_t> buffers_exchanged = 0;

 private:
  Job() = default;
  void start_mpi();
  void end_process(int status);
  bool all_say(const std::string& words, FunctionRef<void()> check);
  std::vector<std::string> hear_all(const std::string& words) const;

  std::mutex mutex_;
  std::atomic<bool> has_joined_ = false;
  Place place_;
  Handle communicator_ = nullptr;
  int process_ = 0;
  bool owns_mpi_ = false;
  // MPI cannot cancel a collective, so one that was given up keeps its request and its buffer for good.
  Handle pending_ = nullptr;
  std::array<uint64_t, 2> votes_{};
};

}  // namespace graphmill::cluster
