// AddressSanitizer sees only the ends of what malloc gave. Code that parcels memory out tells it of the inner ones.
#pragma once

#include <cstddef>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define GRAPHMILL_CHECKS_ADDRESSES
#elif __has_feature(thread_sanitizer)
#define GRAPHMILL_CHECKS_THREADS
#endif
#endif

namespace graphmill {

#ifdef GRAPHMILL_CHECKS_ADDRESSES
inline constexpr bool kChecksAddresses = true;
inline void poison(const std::byte* begin, const std::byte* end) { __asan_poison_memory_region(begin, end - begin); }
inline void unpoison(const std::byte* begin, const std::byte* end) {
  __asan_unpoison_memory_region(begin, end - begin);
}
#else
inline constexpr bool kChecksAddresses = false;
inline void poison(const std::byte* /*begin*/, const std::byte* /*end*/) {}
inline void unpoison(const std::byte* /*begin*/, const std::byte* /*end*/) {}
#endif

#ifdef GRAPHMILL_CHECKS_THREADS
inline constexpr bool kChecksThreads = true;
#else
inline constexpr bool kChecksThreads = false;
#endif

}  // namespace graphmill
