#include "formats/message_file.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>

#include "formats/file.h"
#include "formats/path.h"

namespace graphmill::formats {
namespace {

namespace pb = google::protobuf;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// As PowerShell and Notepad's "Unicode" write it. No binary message starts so.
bool is_utf16(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

// The tags of a binary message are control characters, and some come within its first few bytes.
bool is_text(std::string_view bytes) {
  constexpr size_t kBytesJudged = 4096;
  return std::ranges::none_of(bytes.substr(0, kBytesJudged),
                              [](unsigned char byte) { return byte < ' ' && std::isspace(byte) == 0; });
}

struct FirstError : pb::io::ErrorCollector {
  void AddError(int at_line, int at_column, const std::string& said) override {
    if (message.empty()) {
      line = std::max(at_line, 0);
      column = at_column;
      message = said;
    }
  }

  int line = 0;
  int column = 0;
  std::string message;
};

bool parses(std::string_view bytes, const pb::Message& like) {
  return std::unique_ptr<pb::Message>(like.New())->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

// Where the innermost field that does not parse begins. Deeper than a graph's nodes, that would tell nobody more.
size_t offset_of_damage(std::string_view bytes, const pb::Message& like, int levels) {
  using Wire = pb::internal::WireFormatLite;
  pb::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
  while (true) {
    size_t start = input.CurrentPosition();
    uint32_t tag = input.ReadTag();
    const pb::FieldDescriptor* field = like.GetDescriptor()->FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    bool is_message = field != nullptr && field->message_type() != nullptr && !field->is_map() && levels > 0 &&
                      Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
    uint32_t length = 0;
    if (tag == 0 || !(is_message ? input.ReadVarint32(&length) : Wire::SkipField(&input, tag))) {
      return start;
    }
    size_t content = input.CurrentPosition();
    if (content + length <= bytes.size() && parses(bytes.substr(start, content + length - start), like)) {
      input.Skip(static_cast<int>(length));
    } else if (is_message) {
      const pb::Message& inner = *pb::MessageFactory::generated_factory()->GetPrototype(field->message_type());
      return content + offset_of_damage(bytes.substr(content, length), inner, levels - 1);
    } else {
      return start;
    }
  }
}

}  // namespace

void parse_text_message(const std::string& path, std::string_view bytes, pb::Message& message) {
  if (is_utf16(bytes)) {
    fail_in_file(path, 0, "the file is UTF-16 text. Save it as UTF-8.");
  }
  size_t start = bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  pb::io::ArrayInputStream input(bytes.data() + start, static_cast<int>(bytes.size() - start));
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kDeepestMessage);
  if (parser.Merge(&input, &message)) {
    return;
  }
  for (int line = 0; line < error.line; ++line) {
    start = std::min(bytes.find('\n', start), bytes.size() - 1) + 1;
  }
  fail_in_file(path, std::min(start + error.column, bytes.size()), "line ", error.line + 1, " does not fit a ",
               message.GetDescriptor()->name(), " in text form: ", error.message);
}

void read_message_file(const std::string& path, pb::Message& message) {
  constexpr int kLevelsSearched = 3;
  const std::string& kind = message.GetDescriptor()->name();
  if (uint64_t size = InputFile(path).size(); size > kMostMessageBytes) {
    fail_in_file(path, kMostMessageBytes, "the file has ", size, " bytes, which is more than a ", kind, " can hold.");
  }
  std::string bytes = read_file(path);
  if (bytes.empty()) {
    fail_in_file(path, 0, "the file is empty, so it holds no ", kind, ".");
  }
  const pb::LogSilencer silencer;  // The search for the damage would print a complaint at each of its tries.
  if (is_text(bytes) || is_utf16(bytes)) {
    parse_text_message(path, bytes, message);
  } else if (!message.ParseFromString(bytes)) {
    fail_in_file(path, offset_of_damage(bytes, message, kLevelsSearched), "the file's ", bytes.size(),
                 " bytes are not a ", kind, ": it is cut short, damaged or of another kind.");
  }
}

std::string serialize_message(const pb::Message& message) {
  size_t size = message.ByteSizeLong();
  if (size > kMostMessageBytes) {
    fail(ErrorCode::kValueError, "a ", message.GetDescriptor()->name(), " cannot be larger than 2GB, and this one has ",
         size, " bytes. Keep large values in variables rather than in constants.");
  }
  std::string bytes(size, '\0');
  pb::io::ArrayOutputStream array(bytes.data(), static_cast<int>(size));
  pb::io::CodedOutputStream output(&array);
  output.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&output);
  output.Trim();
  return bytes;
}

}  // namespace graphmill::formats
