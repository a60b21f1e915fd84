#include "kernels/cpu/native/machine_code.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <mutex>

#include "base/forking.h"
#include "kernels/cpu/instruction_sets.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu::native {
namespace {

// Far more forms than a model has. Each takes a page or two.
constexpr size_t kMostRemembered = 1024;

// Pages are never writable and executable at once. Each loop starts at another line of its page, since otherwise all
// would compete for the same few sets of the instruction cache.
std::shared_ptr<const MachineCode> load(const Assembled& assembled, size_t number) {
  constexpr size_t kLinesApart = 11;
  auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  size_t offset = number * kLinesApart * kCacheLine % page;
  size_t bytes = offset + assembled.bytes.size();
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    return nullptr;
  }
  auto* start = static_cast<uint8_t*>(pages) + offset;
  std::memcpy(start, assembled.bytes.data(), assembled.bytes.size());
  auto code =
      std::make_shared<const MachineCode>(pages, bytes, reinterpret_cast<LoopFunction>(start + assembled.entry));
  return mprotect(pages, bytes, PROT_READ | PROT_EXEC) == 0 ? code : nullptr;
}

class CodeCache {
 public:
  static CodeCache& instance() {
    static auto* const cache = new CodeCache;  // Never destroyed: other threads may compile while the process exits.
    return *cache;
  }

  std::shared_ptr<const MachineCode> get(const VectorProgram& program, int vector_bytes) {
    std::lock_guard lock(mutex_);
    if (codes_.size() > kMostRemembered) {
      codes_.clear();  // Kernels keep the code that they use.
    }
    auto [entry, is_new] = codes_.try_emplace({vector_bytes, program});
    if (is_new) {
      std::optional<Assembled> assembled = assemble(program, vector_bytes);
      entry->second = assembled ? load(*assembled, codes_.size()) : nullptr;
    }
    return entry->second;
  }

 private:
  CodeCache() { hold_across_forks(mutex_); }

  std::mutex mutex_;
  std::map<std::pair<int, VectorProgram>, std::shared_ptr<const MachineCode>> codes_;
};

}  // namespace

std::shared_ptr<const MachineCode> MachineCode::of(const VectorProgram& program) {
  int vector_bytes = generated_vector_bytes();
  return vector_bytes == 0 ? nullptr : CodeCache::instance().get(program, vector_bytes);
}

MachineCode::~MachineCode() { munmap(pages_, bytes_); }

}  // namespace graphmill::cpu::native
