// Statuses and buffers.
#include "capi/boundary.h"

#include <google/protobuf/message.h>

#include <cstring>
#include <memory>

#include "formats/message_file.h"

struct TF_Status {
  TF_Code code = TF_OK;
  std::string message;
};

namespace graphmill::capi {
namespace {

TF_Code status_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::kValueError:
    case ErrorCode::kTypeError: return TF_INVALID_ARGUMENT;
    case ErrorCode::kLookupError: return TF_NOT_FOUND;
    case ErrorCode::kRuntimeError: return TF_FAILED_PRECONDITION;
    default: return static_cast<TF_Code>(code);
  }
}

void copy_into(TF_Buffer& buffer, std::string_view bytes) {
  char* copy = new char[bytes.size()];
  std::ranges::copy(bytes, copy);
  buffer = {copy, bytes.size(), [](void* data, size_t) { delete[] static_cast<char*>(data); }};
}

}  // namespace

void report_current_exception(TF_Status* status) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    TF_SetStatus(status, status_code(error.code), error.what());
  } catch (const std::bad_alloc&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "out of memory.");
  } catch (const std::exception& error) {
    TF_SetStatus(status, TF_INTERNAL, error.what());
  } catch (...) {
    TF_SetStatus(status, TF_UNKNOWN, "an exception of an unknown type was thrown.");
  }
}

std::string_view bytes_of(const void* data, size_t length) {
  return {array_of(static_cast<const char*>(data), static_cast<int64_t>(length)).data(), length};
}

std::string name_of(const char* name) { return &required(name, "a name"); }

void parse_message(const void* data, size_t length, google::protobuf::Message& message) {
  if (length > formats::kMostMessageBytes ||
      !message.ParseFromArray(bytes_of(data, length).data(), static_cast<int>(length))) {
    invalid("the ", length, " bytes are not a ", std::string(message.GetDescriptor()->name()), " in binary form.");
  }
}

void fill_buffer(TF_Buffer* buffer, const google::protobuf::Message& message) {
  if (required(buffer, "the buffer to fill").data != nullptr) {
    invalid("the buffer to fill must be empty, as TF_NewBuffer makes it, but it holds ", buffer->length, " bytes.");
  }
  copy_into(*buffer, formats::serialize_message(message));
}

TF_Buffer* new_buffer(const google::protobuf::Message& message) {
  auto buffer = std::make_unique<TF_Buffer>();
  fill_buffer(buffer.get(), message);
  return buffer.release();
}

extern "C" {

TF_Status* TF_NewStatus() { return new (std::nothrow) TF_Status; }
void TF_DeleteStatus(TF_Status* status) { delete status; }
TF_Code TF_GetCode(const TF_Status* status) { return status == nullptr ? TF_INVALID_ARGUMENT : status->code; }
const char* TF_Message(const TF_Status* status) {
  return status == nullptr ? "the status is null." : status->message.c_str();
}

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  if (status == nullptr) {
    return;
  }
  status->code = code;
  try {
    status->message = code == TF_OK || message == nullptr ? "" : message;
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
}

TF_Buffer* TF_NewBuffer() { return new (std::nothrow) TF_Buffer(); }

TF_Buffer* TF_NewBufferFromString(const void* proto, size_t proto_len) {
  return guarded(nullptr, [&] {
    auto buffer = std::make_unique<TF_Buffer>();
    copy_into(*buffer, bytes_of(proto, proto_len));
    return buffer.release();
  });
}

void TF_DeleteBuffer(TF_Buffer* buffer) {
  if (buffer != nullptr && buffer->data_deallocator != nullptr) {
    buffer->data_deallocator(const_cast<void*>(buffer->data), buffer->length);
  }
  delete buffer;
}

TF_Buffer TF_GetBuffer(TF_Buffer* buffer) { return buffer == nullptr ? TF_Buffer() : *buffer; }

}  // extern "C"

}  // namespace graphmill::capi
