// The ops that know Unicode: encodings, scripts and case.
#include <unicode/locid.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include <algorithm>

#include "formats/text_fields.h"
#include "ops/sparse/entries.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

bool is_scalar_value(int64_t code) { return code >= 0 && code <= 0x10ffff && !U_IS_SURROGATE(code); }

// What a node does with bytes or numbers that are no character.
class ErrorPolicy {
 public:
  explicit ErrorPolicy(const KernelContext& c) : name_(c.attr("errors").as_string()) {
    int64_t code = c.attr("replacement_char").as_int();
    if (!is_scalar_value(code)) {
      invalid("replacement_char must be a Unicode code point, but is ", code, ".");
    }
    replacement = static_cast<UChar32>(code);
  }
  bool refuses() const { return name_ == "strict"; }
  bool replaces() const { return name_ == "replace"; }

  UChar32 replacement;

 private:
  std::string_view name_;
};

class Decoder {
 public:
  explicit Decoder(const KernelContext& c)
      : policy_(c),
        encoding_(c.attr("input_encoding").as_string()),
        replaces_controls_(c.attr("replace_control_characters").as_bool()) {
    UErrorCode status = U_ZERO_ERROR;
    converter_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
    ucnv_setToUCallBack(converter_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status) != 0) {
      invalid("there is no encoding named ", formats::quotation(encoding_), "; ICU's names include UTF-8 and latin1.");
    }
  }

  void decode(std::string_view bytes, FunctionRef<void(UChar32 code, int64_t start)> take) {
    ucnv_reset(converter_.getAlias());
    const char* end = bytes.data() + bytes.size();
    for (const char* next = bytes.data(); next < end;) {
      int64_t start = next - bytes.data();
      UErrorCode status = U_ZERO_ERROR;
      UChar32 code = ucnv_getNextUChar(converter_.getAlias(), &next, end, &status);
      if (status == U_INDEX_OUTOFBOUNDS_ERROR) {
        return;  // Only a byte-order mark or a shift sequence was left.
      }
      bool is_malformed = U_FAILURE(status) != 0;
      if (is_malformed && policy_.refuses()) {
        invalid(formats::quotation(bytes), " is not valid ", encoding_, " at byte ", start,
                "; pass errors='replace' or the right input_encoding.");
      }
      if (!is_malformed && !(replaces_controls_ && code < ' ')) {
        take(code, start);
      } else if (policy_.replaces() || policy_.refuses()) {
        take(policy_.replacement, start);
      }
    }
  }

 private:
  ErrorPolicy policy_;
  std::string encoding_;
  bool replaces_controls_;
  icu::LocalUConverterPointer converter_;
};

std::string encoded(const icu::UnicodeString& characters, const char* encoding) {
  std::string bytes(characters.extract(0, characters.length(), nullptr, 0, encoding), '\0');
  characters.extract(0, characters.length(), bytes.data(), bytes.size(), encoding);
  return bytes;
}

Tensors transcode_kernel(KernelContext& c) {
  Decoder decoder(c);
  return {map_strings(c.input(0), [&](std::string_view bytes) {
    icu::UnicodeString characters;
    decoder.decode(bytes, [&](UChar32 code, int64_t) { characters.append(code); });
    return encoded(characters, c.attr("output_encoding").as_string().c_str());
  })};
}

void decode_shape(ShapeContext& c) {
  int64_t count = c.input(0).element_count();
  c.output(0) = {count == kUnknown ? kUnknown : count + 1};
  for (int i = 1; i < c.output_count(); ++i) {
    c.output(i) = {kUnknown};
  }
}

Tensors decode_kernel(KernelContext& c) {
  Decoder decoder(c);
  Dims splits = {0};
  Dims codes;
  Dims starts;
  for (int64_t i = 0; i < c.input(0).size(); ++i) {
    decoder.decode(c.input(0).string_at(i), [&](UChar32 code, int64_t start) {
      codes.push_back(code);
      starts.push_back(start);
    });
    splits.push_back(std::ssize(codes));
  }
  Tensors results = {Tensor::of_ints(c.output_dtype(0), {std::ssize(splits)}, splits),
                     Tensor::of_ints(DType::kInt32, {std::ssize(codes)}, codes), int64_vector(starts)};
  results.resize(c.node().outputs.size());
  return results;
}

void encode_shape(ShapeContext& c) {
  c.require_rank(0, 1);
  int64_t splits = c.require_rank(1, 1)[0];
  if (splits == 0) {
    invalid("input_splits must not be empty.");
  }
  c.output(0) = {splits == kUnknown ? kUnknown : splits - 1};
}

Tensors encode_kernel(KernelContext& c) {
  ErrorPolicy policy(c);
  std::span<const int32_t> codes = c.input(0).elements<const int32_t>();
  Dims splits = checked_splits(c.input(1), std::ssize(codes));
  Tensor result(DType::kString, {std::ssize(splits) - 1});
  for (int64_t row = 0; row < result.size(); ++row) {
    icu::UnicodeString characters;
    for (UChar32 code : codes.subspan(splits[row], splits[row + 1] - splits[row])) {
      if (is_scalar_value(code)) {
        characters.append(code);
      } else if (policy.refuses()) {
        invalid(code, " is not the code point of a character; pass errors='replace' to go on.");
      } else if (policy.replaces()) {
        characters.append(policy.replacement);
      }
    }
    result.set_string(row, encoded(characters, c.attr("output_encoding").as_string().c_str()));
  }
  return {result};
}

Tensors script_kernel(KernelContext& c) {
  Tensor scripts(DType::kInt32, c.input(0).dims());
  std::ranges::transform(c.input(0).elements<int32_t>(), scripts.elements<int32_t>().begin(), [](int32_t code) {
    UErrorCode status = U_ZERO_ERROR;
    return uscript_getScript(code, &status);  // -1 for a number that is no code point.
  });
  return {scripts};
}

Tensors change_case(const KernelContext& c, bool to_upper) {
  const std::string& encoding = c.attr("encoding").as_string();
  if (!encoding.empty() && encoding != "utf-8") {
    invalid("encoding must be '' for ASCII or 'utf-8', but is ", formats::quotation(encoding), ".");
  }
  return {map_strings(c.input(0), [&](std::string_view bytes) {
    std::string result;
    if (encoding.empty()) {
      char first = to_upper ? 'a' : 'A';
      for (char byte : bytes) {
        result += byte >= first && byte < first + 26 ? static_cast<char>(byte ^ ('a' - 'A')) : byte;
      }
      return result;
    }
    icu::UnicodeString characters = icu::UnicodeString::fromUTF8(bytes);
    const icu::Locale& any_language = icu::Locale::getRoot();
    (to_upper ? characters.toUpper(any_language) : characters.toLower(any_language)).toUTF8String(result);
    return result;
  })};
}

void add_ops(OpRegistry& ops) {
  auto add = [&](const char* name, std::string schema, ShapeRule shape, HostKernel kernel) {
    ops.add({.name = name,
             .schema = std::move(schema),
             .shape = std::move(shape),
             .gradient = no_gradient,
             .kernel = std::move(kernel)});
  };
  std::string errors = "errors: {'strict', 'replace', 'ignore'} = 'replace', replacement_char: int = 65533";
  std::string decoding = text("input_encoding: string, ", errors, ", replace_control_characters: bool = false");
  std::string encoding = "output_encoding: {'UTF-8', 'UTF-16-BE', 'UTF-32-BE'}";
  std::string splits = " where Tsplits: index = int64";
  add("UnicodeTranscode", text("(input: string; ", encoding, ", ", decoding, ") -> (output: string)"), one_per_element,
      transcode_kernel);
  std::string decode = text("(input: string; ", decoding, ") -> (row_splits: Tsplits, char_values: int32");
  add("UnicodeDecode", text(decode, ")", splits), decode_shape, decode_kernel);
  add("UnicodeDecodeWithOffsets", text(decode, ", char_to_byte_starts: int64)", splits), decode_shape, decode_kernel);
  add("UnicodeEncode",
      text("(input_values: int32, input_splits: Tsplits; ", encoding, ", ", errors, ") -> (output: string)", splits),
      encode_shape, encode_kernel);
  add("UnicodeScript", "(input: int32) -> (output: int32)", one_per_element, script_kernel);
  std::string casing = "(input: string; encoding: string = '') -> (output: string)";
  add("StringLower", casing, one_per_element, [](KernelContext& c) { return change_case(c, false); });
  add("StringUpper", casing, one_per_element, [](KernelContext& c) { return change_case(c, true); });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
