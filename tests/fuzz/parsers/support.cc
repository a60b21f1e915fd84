#include "support.h"

#include <google/protobuf/stubs/logging.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "formats/file.h"

namespace graphmill::fuzz {
namespace {

namespace fs = std::filesystem;

struct ScratchFolder {
  ScratchFolder() { fs::create_directories(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path = fs::temp_directory_path() / text("graphmill_fuzz_", getpid());
};

const google::protobuf::LogSilencer kSilencer;  // It would complain of every name that is not UTF-8.

}  // namespace

int take_option(std::string_view& input, int count) {
  if (input.empty()) {
    return 0;
  }
  const auto byte = static_cast<uint8_t>(input.front());
  input.remove_prefix(1);
  return byte % count;
}

bool is_accepted(FunctionRef<void()> parse) {
  try {
    parse();
  } catch (const Error& error) {
    require(error.code != ErrorCode::kInternal, error.what());
    return false;
  }
  return true;
}

void require(bool holds, const char* promise) {
  if (!holds) {
    static_cast<void>(std::fprintf(stderr, "Broken: %s\n", promise));
    std::abort();
  }
}

void look_at(const Tensor& tensor) {
  static std::string copy;
  if (tensor.dtype() == DType::kString) {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      copy = tensor.string_at(i);
    }
    return;
  }
  copy.assign(static_cast<const char*>(tensor.data()), tensor.byte_size());
  require(tensor.dtype() != DType::kBool || std::ranges::all_of(copy, [](uint8_t byte) { return byte <= 1; }),
          "a bool is 0 or 1");
}

std::string scratch_path(std::string_view name) {
  static const ScratchFolder folder;
  return folder.path / name;
}

std::string write_scratch(std::string_view name, std::string_view contents) {
  std::string path = scratch_path(name);
  unlink(path.c_str());  // Some file systems flush a file that was truncated.
  formats::write_file(path, contents);
  return path;
}

std::string with_mutated_bytes(std::string_view bytes) {
  constexpr size_t kRoomToGrow = 32;
  std::string mutant(bytes);
  mutant.resize(bytes.size() + kRoomToGrow);
  mutant.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(mutant.data()), bytes.size(), mutant.size()));
  return mutant;
}

size_t hand_over(std::string_view mutant, uint8_t* data, size_t size, size_t max_size) {
  return mutant.size() > max_size ? LLVMFuzzerMutate(data, size, max_size)
                                  : mutant.copy(reinterpret_cast<char*>(data), mutant.size());
}

}  // namespace graphmill::fuzz
