#include "cluster/job.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "base/cores.h"
#include "base/error.h"

namespace graphmill::cluster {
namespace {

constexpr std::string_view kLeaving = "leaving";

// Ranks in step arrive within a few milliseconds of each other. A longer wait should not keep a core busy.
constexpr auto kSpinTime = std::chrono::milliseconds(20);
constexpr auto kNap = std::chrono::microseconds(200);

const OpenMpi& mpi() { return OpenMpi::get(); }

bool ask(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

[[noreturn]] void report_disagreement(const std::vector<std::string>& said) {
  if (auto gone = std::ranges::find(said, kLeaving); gone != said.end()) {
    // MonitoredSession would retry for ever after an AbortedError or an UnavailableError.
    fail(ErrorCode::kUnknown, "rank ", gone - said.begin(), " has ended or called hvd.shutdown(), so this collective ",
         "cannot complete.\nFix: give every rank the same number of steps, and run no collective on one rank alone.");
  }
  auto other = std::ranges::find_if(said, [&](const std::string& words) { return words != said[0]; });
  Intent first = absl::StrSplit(said[0], '\n');
  Intent second = absl::StrSplit(*other, '\n');
  auto [ours, theirs] = std::ranges::mismatch(first, second);
  bool is_same_collective = ours != first.begin();
  fail(ErrorCode::kFailedPrecondition,
       is_same_collective ? "the ranks bring different tensors to this collective."
                          : "the ranks have reached different collectives.",
       "\n  rank 0: ", ours == first.end() ? "no more tensors" : *ours, "\n  rank ", other - said.begin(), ": ",
       theirs == second.end() ? "no more tensors" : *theirs, "\nFix: ",
       is_same_collective ? "give them the same dtypes and shapes. Only allgather lets the number of rows differ."
                          : "build and run the same collectives on every rank, in the same order and under one name.");
}

}  // namespace

Job& Job::get() {
  static auto* const job = new Job;  // It serves while the process exits.
  return *job;
}

void Job::start_mpi() {
  process_ = getpid();
  owns_mpi_ = !ask(mpi().initialized);
  if (owns_mpi_) {
    loosen_default_binding();
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // Started without mpirun, it then needs no daemon and no ssh.
    int provided = 0;
    mpi().init_thread(nullptr, nullptr, kThreadMultiple, &provided);
  }
  // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, so this runs whoever calls it: mpi4py may.
  auto on_finalize = [](Handle /*self*/, int /*key*/, void* /*value*/, void* /*state*/) {
    get().leave();
    return 0;
  };
  int key = 0;
  mpi().comm_create_keyval(mpi().copy_nothing, on_finalize, &key, nullptr);
  mpi().comm_set_attr(mpi().self, key, nullptr);
  on_exit([](int status, void* /*state*/) { get().end_process(status); }, nullptr);
}

// MPI_Finalize waits for the other ranks. A rank that fails exits without it, and mpirun then ends them all.
void Job::end_process(int status) {
  bool is_idle = std::unique_lock(mutex_, std::try_to_lock).owns_lock() && pending_ == nullptr;
  if (status == 0 && is_idle && owns_mpi_ && getpid() == process_ && !ask(mpi().finalized)) {
    mpi().finalize();
  }
}

void Job::join() {
  std::lock_guard lock(mutex_);
  if (has_joined_) {
    return;
  }
  if (process_ == 0) {
    start_mpi();
  }
  mpi().comm_dup(mpi().world, &communicator_);
  mpi().comm_rank(communicator_, &place_.rank);
  mpi().comm_size(communicator_, &place_.size);
  Handle machine = nullptr;
  mpi().comm_split_type(communicator_, kSplitByMachine, place_.rank, mpi().no_info, &machine);
  mpi().comm_rank(machine, &place_.local_rank);
  mpi().comm_size(machine, &place_.local_size);
  mpi().comm_free(&machine);
  int thread_support = 0;
  mpi().query_thread(&thread_support);
  place_.mpi_takes_threads = thread_support == kThreadMultiple;

  if (const char* started = std::getenv("PMI_SIZE");
      started != nullptr && std::strtol(started, nullptr, 10) > place_.size) {
    fail(ErrorCode::kRuntimeError, "Another MPI's launcher started these ", started, " processes, so each would train ",
         "alone.\nFix: start them with Open MPI's mpirun, which Debian and Ubuntu also call mpirun.openmpi.");
  }
  has_joined_ = true;
}

void Job::leave() {
  if (getpid() != process_) {
    return;  // A forked child has no say, and may find the lock held.
  }
  std::lock_guard lock(mutex_);
  if (!has_joined_.exchange(false) || pending_ != nullptr) {
    return;
  }
  const std::string words(kLeaving);
  while (!all_say(words, [] {})) {
    hear_all(words);
  }
  mpi().comm_free(&communicator_);
}

Place Job::place() const {
  if (!has_joined_) {
    fail(ErrorCode::kValueError, "Horovod is not running.\nFix: call hvd.init() at the start of the program.");
  }
  return place_;
}

std::unique_lock<std::mutex> Job::meet(const Intent& intent, FunctionRef<void()> check) {
  if (process_ != 0 && getpid() != process_) {
    fail(ErrorCode::kFailedPrecondition, "a forked child is not a rank, so it cannot run a collective.");
  }
  std::unique_lock lock(mutex_);
  if (!has_joined_) {
    fail(ErrorCode::kFailedPrecondition, "Horovod is not running.\nFix: call hvd.init() before this run.");
  }
  if (pending_ != nullptr) {
    fail(ErrorCode::kFailedPrecondition, "an earlier collective was interrupted, so this rank is out of step with ",
         "the others.\nFix: start the job again.");
  }
  std::string words = absl::StrJoin(intent, "\n");
  if (!all_say(words, check)) {
    report_disagreement(hear_all(words));
  }
  return lock;
}

// Costs 16 bytes. The hashes are equal if no bit is set in one and clear in another.
bool Job::all_say(const std::string& words, FunctionRef<void()> check) {
  uint64_t hash = std::hash<std::string>()(words);
  votes_ = {hash, ~hash};
  mpi().iallreduce(kInPlace, votes_.data(), 2, mpi().uint64, mpi().bitwise_or, communicator_, &pending_);
  auto stop_spinning = std::chrono::steady_clock::now() + kSpinTime;
  for (int is_done = 0; mpi().test(&pending_, &is_done, nullptr), is_done == 0;) {
    if (std::chrono::steady_clock::now() < stop_spinning) {
      std::this_thread::yield();
    } else {
      check();
      std::this_thread::sleep_for(kNap);
    }
  }
  pending_ = nullptr;
  return (votes_[0] & votes_[1]) == 0;
}

std::vector<std::string> Job::hear_all(const std::string& words) const {
  int length = static_cast<int>(words.size());
  std::vector<int> lengths(place_.size);
  mpi().allgather(&length, 1, mpi().int32, lengths.data(), 1, mpi().int32, communicator_);
  std::vector<int> offsets(place_.size + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  std::string all(offsets.back(), ' ');
  mpi().allgatherv(words.data(), length, mpi().byte, all.data(), lengths.data(), offsets.data(), mpi().byte,
                   communicator_);
  std::vector<std::string> said(place_.size);
  for (int rank = 0; rank < place_.size; ++rank) {
    said[rank] = all.substr(offsets[rank], lengths[rank]);
  }
  return said;
}

}  // namespace graphmill::cluster
