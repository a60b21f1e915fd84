// What every function of the C API needs: errors as statuses, C's arrays as spans, and messages in buffers.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/error.h"
#include "tensorflow/c/c_api.h"

namespace google::protobuf {
class Message;
}

namespace graphmill::capi {

// Call it in a handler. The status may be null.
void report_current_exception(TF_Status* status) noexcept;

// Does `work` and sets the status. After an exception the result is zero, or null.
template <class Work>
std::invoke_result_t<Work> guarded(TF_Status* status, Work work) noexcept {
  try {
    TF_SetStatus(status, TF_OK, "");
    return work();
  } catch (...) {
    report_current_exception(status);
    if constexpr (!std::is_void_v<std::invoke_result_t<Work>>) {
      return {};
    }
  }
}

// For a number, of which zero would be a likely answer.
template <class Work>
std::invoke_result_t<Work> guarded_or_minus_one(TF_Status* status, Work work) noexcept {
  std::invoke_result_t<Work> result = -1;
  guarded(status, [&] { result = work(); });
  return result;
}

// `what` names the argument, as in "the graph".
template <class Object>
Object& required(Object* object, const char* what) {
  if (object == nullptr) {
    invalid(what, " is null.");
  }
  return *object;
}

// For functions that have no status to refuse a null with.
template <class Object>
const Object& or_empty(const Object* object) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): 0 is the wire format's "no dtype".
  static const Object empty{};
  return object == nullptr ? empty : *object;
}

template <class Item>
std::span<Item> array_of(Item* items, int64_t count) {
  if (count < 0 || (count > 0 && items == nullptr)) {
    invalid("an array of ", count, " items ", count < 0 ? "cannot exist." : "is null.");
  }
  return {items, static_cast<size_t>(count)};
}

// Converts as many items as there is room for.
template <class Items, class Result, class Convert>
void fill_array(const Items& items, Result* results, int room, Convert convert) {
  const std::span<Result> filled = array_of(results, std::clamp<int64_t>(room, 0, std::ssize(items)));
  std::transform(items.begin(), items.begin() + std::ssize(filled), filled.begin(), convert);
}

std::string_view bytes_of(const void* data, size_t length);
std::string name_of(const char* name);

void parse_message(const void* data, size_t length, google::protobuf::Message& message);
void fill_buffer(TF_Buffer* buffer, const google::protobuf::Message& message);
TF_Buffer* new_buffer(const google::protobuf::Message& message);

}  // namespace graphmill::capi
