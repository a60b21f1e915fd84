#pragma once

#include <cstdint>
#include <map>

#include "driver/refusal.h"

namespace simulated_gpu {

inline uintptr_t next_handle() {
  static uintptr_t last = 0x1000;
  return last += 16;
}

// The live objects of one type. A handle is a number that is never reused, so a stale or mistyped one is caught.
template <class Object, class Handle, auto kInvalid>
class Handles {
 public:
  static void create(Handle* handle, Object object) {
    require(handle != nullptr, kInvalid, "the place for the handle is null");
    *handle = reinterpret_cast<Handle>(next_handle());
    all().emplace(*handle, std::move(object));
  }

  static Object& get(Handle handle) {
    const auto found = all().find(handle);
    require(found != all().end(), kInvalid, "the ", Object::kName, " is null, destroyed or was never created");
    return found->second;
  }

  static void destroy(Handle handle) {
    get(handle);
    all().erase(handle);
  }

  // Never destroyed, since callers may free their objects while the process exits.
  static std::map<Handle, Object>& all() {
    static auto* objects = new std::map<Handle, Object>;
    return *objects;
  }
};

}  // namespace simulated_gpu
