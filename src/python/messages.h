// Python has message classes of its own, so protocol buffers cross as bytes.
#pragma once

#include <google/protobuf/message.h>

#include "base/error.h"
#include "formats/message_file.h"
#include "python/binding.h"

namespace graphmill::python {

template <class Message>
Message from_bytes(const nb::bytes& bytes) {
  Message message;
  if (bytes.size() > formats::kMostMessageBytes ||
      !message.ParseFromArray(bytes.c_str(), static_cast<int>(bytes.size()))) {
    fail(ErrorCode::kValueError, "these ", bytes.size(), " bytes are not a ", Message::descriptor()->name(), ".");
  }
  return message;
}

inline nb::bytes to_bytes(const google::protobuf::Message& message) {
  std::string bytes = formats::serialize_message(message);
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace graphmill::python
