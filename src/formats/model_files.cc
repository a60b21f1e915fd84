#include "formats/model_files.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

thread_local const ModelLoading* loading = nullptr;
thread_local const ReadPermit* permit = nullptr;

// With every link followed. The end of it need not exist.
std::filesystem::path real_path(const std::string& local) {
  std::error_code error;
  std::filesystem::path real = std::filesystem::weakly_canonical(std::filesystem::absolute(local, error), error);
  if (error) {
    fail_on_path(local, error.value());
  }
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace

ModelLoading::ModelLoading(std::string folder, std::vector<std::string> paths)
    : outer_(loading), folder_(std::move(folder)), paths_(std::move(paths)) {
  if (outer_ != nullptr) {
    folder_ = outer_->folder_;
  }
  loading = this;
}

ModelLoading::~ModelLoading() { loading = outer_; }

bool ModelLoading::is_under_way() { return loading != nullptr; }

ReadPermit::ReadPermit(const std::string& path) : outer_(permit) {
  if (!Limits::of_this_thread().is_confined) {
    return;
  }
  if (loading == nullptr || std::ranges::count(loading->paths_, path) == 0) {
    fail(ErrorCode::kPermissionDenied, "the Session is confined, and '", path,
         "' is neither the checkpoint that is being restored nor an asset of a SavedModel that is being loaded.");
  }
  const LimitsScope to_find_the_folder({});
  real_folder_ = real_path(local_path(join_path(loading->folder_, ".")));
  permit = this;
}

ReadPermit::~ReadPermit() { permit = outer_; }

void require_access(const std::string& local) {
  if (!Limits::of_this_thread().is_confined) {
    return;
  }
  if (permit == nullptr) {
    fail(ErrorCode::kPermissionDenied, "the Session is confined, so it may not use the path '", local, "'.");
  }
  const std::filesystem::path real = real_path(local);
  if (std::ranges::mismatch(permit->real_folder_, real).in1 != permit->real_folder_.end()) {
    fail(ErrorCode::kPermissionDenied, "the Session is confined, and '", local,
         "' leads out of the model's folder, to '", real.native(), "'.");
  }
}

}  // namespace graphmill::formats
