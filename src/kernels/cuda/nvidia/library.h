// NVIDIA's libraries, opened when they are first needed, so that graphmill builds and runs without them.
#pragma once

#include <string>
#include <vector>

namespace graphmill::cuda {

// Where to look for what the system's loader does not find, such as the folders of NVIDIA's Python packages.
void set_library_folders(std::vector<std::string> folders);

class Library {
 public:
  using Explain = std::string (*)(const Library& library, int status);

  // Takes the first of `files` that there is. If there is none, raises Unavailable with the `remedy`.
  Library(const std::vector<std::string>& files, const std::string& remedy, Explain explain);

  // Opens a file of its own folder, if that is there, for a library that would not find it by itself.
  void preload(const std::string& file) const;
  void* symbol(const char* name) const;
  [[noreturn]] void fail_call(const char* name, int status) const;

 private:
  std::string file_;
  void* handle_ = nullptr;
  Explain explain_;
};

// A function that returns a status, where 0 is success. Handles and device addresses are plain pointers here.
template <class... Parameters>
class Entry {
 public:
  Entry(const Library& library, const char* name)
      : name(name), library_(library), function_(reinterpret_cast<int (*)(Parameters...)>(library.symbol(name))) {}

  int attempt(Parameters... arguments) const { return function_(arguments...); }
  void operator()(Parameters... arguments) const { require(attempt(arguments...)); }
  void require(int status) const {
    if (status != 0) {
      library_.fail_call(name, status);
    }
  }

  const char* const name;

 private:
  const Library& library_;
  int (*function_)(Parameters...);
};

// For a library that words a status with a function of this name.
std::string status_text(const Library& library, const char* function, int status);

}  // namespace graphmill::cuda
