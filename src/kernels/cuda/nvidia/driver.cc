#include "kernels/cuda/nvidia/driver.h"

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace graphmill::cuda {
namespace {

constexpr int kOldestRelease = 12;
constexpr int kNewestRelease = 13;

std::string explain(const Library& library, int status) {
  const char* name = "an unknown error";
  const char* meaning = "";
  using Words = Entry<int, const char**>;
  if (Words(library, "cuGetErrorName").attempt(status, &name) != 0 ||
      Words(library, "cuGetErrorString").attempt(status, &meaning) != 0) {
    return text("error ", status);
  }
  return text(meaning, " (", name, ")");
}

int release_of(const Driver& driver) {
  int version = 0;
  driver.get_version(&version);
  return version / 1000;
}

const Driver* start_driver() {
  auto driver = std::unique_ptr<const Driver>(
      new Driver{Library({"libcuda.so.1"}, "NVIDIA's driver is not installed.", explain)});
  if (driver->start_status != 0 && driver->start_status != Driver::kNoDevice) {
    fail(ErrorCode::kUnavailable,
         "Cannot use a GPU: NVIDIA's driver does not start: ", explain(driver->library, driver->start_status), ".");
  }
  if (release_of(*driver) < kOldestRelease) {
    fail(ErrorCode::kUnavailable, "Cannot use a GPU: NVIDIA's driver supports CUDA ", release_of(*driver),
         ", and graphmill needs CUDA ", kOldestRelease, " or later.");
  }
  return driver.release();
}

}  // namespace

const Driver& Driver::get() {
  static const Driver* const driver = start_driver();  // Never destroyed: tensors may outlive static objects.
  return *driver;
}

std::vector<std::string> Driver::files_of(const std::string& stem) const {
  std::vector<std::string> files;
  for (int release = std::min(release_of(*this), kNewestRelease); release >= kOldestRelease; --release) {
    files.push_back(text(stem, ".so.", release));
  }
  return files;
}

std::string how_to_install(const std::string& library) {
  bool is_current = release_of(Driver::get()) >= kNewestRelease;
  return text("NVIDIA's ", library, " is not installed. Fix: pip install ",
              is_current ? "'graphmill[cuda]'" : "nvidia-cuda-nvrtc-cu12 nvidia-cublas-cu12 nvidia-cudnn-cu12");
}

}  // namespace graphmill::cuda
