#include "kernels/cuda/nvidia/library.h"

#include <dlfcn.h>

#include <filesystem>
#include <mutex>

#include "base/error.h"

namespace graphmill::cuda {
namespace {

std::mutex folders_mutex;
std::vector<std::string> library_folders;

std::vector<std::string> paths_of(const std::string& file) {
  std::lock_guard lock(folders_mutex);
  std::vector<std::string> paths = {file};
  for (const std::string& folder : library_folders) {
    if (std::string path = text(folder, "/", file); std::filesystem::exists(path)) {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace

void set_library_folders(std::vector<std::string> folders) {
  std::lock_guard lock(folders_mutex);
  library_folders = std::move(folders);
}

Library::Library(const std::vector<std::string>& files, const std::string& remedy, Explain explain)
    : explain_(explain) {
  std::string reasons;
  for (const std::string& file : files) {
    for (const std::string& path : paths_of(file)) {
      handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) {
        file_ = path;
        return;
      }
      reasons += text("\n  ", dlerror());
    }
  }
  fail(ErrorCode::kUnavailable, "Cannot use a GPU: ", remedy, reasons);
}

void Library::preload(const std::string& file) const {
  dlopen(std::filesystem::path(file_).replace_filename(file).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    fail(ErrorCode::kUnavailable, "Cannot use a GPU: ", file_, " is too old to have ", name, ".");
  }
  return address;
}

void Library::fail_call(const char* name, int status) const {
  fail(ErrorCode::kInternal, "the GPU failed in ", name, ": ", explain_(*this, status), ".");
}

std::string status_text(const Library& library, const char* function, int status) {
  return reinterpret_cast<const char* (*)(int)>(library.symbol(function))(status);
}

}  // namespace graphmill::cuda
