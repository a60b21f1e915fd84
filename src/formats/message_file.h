// Files that hold one protocol buffer, in binary or as text.
#pragma once

#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}

namespace graphmill::formats {

// Protobuf's own limits.
inline constexpr size_t kMostMessageBytes = (size_t{1} << 31) - 1;
inline constexpr int kDeepestMessage = 100;

// Raises DataLoss, with the offset, if the file is cut short, damaged or something else.
void read_message_file(const std::string& path, google::protobuf::Message& message);
// Takes the contents of the file at `path`. Of a field that is given twice, the later value counts.
void parse_text_message(const std::string& path, std::string_view bytes, google::protobuf::Message& message);

// The same bytes for the same message. Raises ValueError if it is too large.
std::string serialize_message(const google::protobuf::Message& message);

}  // namespace graphmill::formats
