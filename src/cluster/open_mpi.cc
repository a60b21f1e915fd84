#include "cluster/open_mpi.h"

#include <dlfcn.h>

#include <cstdlib>

#include "base/error.h"

namespace graphmill::cluster {
namespace {

[[noreturn]] void fail_to_load() {
  fail(ErrorCode::kRuntimeError, "Horovod needs Open MPI 3 or later, which cannot be loaded: ", dlerror(),
       "\nFix: install it, or set GRAPHMILL_MPI_LIBRARY to the path of its libmpi.so. On Debian or Ubuntu:\n",
       "    sudo apt-get install openmpi-bin");
}

void* open_library() {
  const char* chosen = std::getenv("GRAPHMILL_MPI_LIBRARY");
  // Open MPI's plugins look for its symbols in the global scope.
  void* library = dlopen(chosen == nullptr ? "libmpi.so.40" : chosen, RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) {
    fail_to_load();
  }
  return library;
}

}  // namespace

OpenMpi::OpenMpi() : library_(open_library()) {}

OpenMpi::Symbol OpenMpi::find(const char* name) const {
  void* address = dlsym(library_, name);
  if (address == nullptr) {
    fail_to_load();
  }
  return {address};
}

const OpenMpi& OpenMpi::get() {
  static const OpenMpi loaded;
  return loaded;
}

}  // namespace graphmill::cluster
