#include "custom_ops/registered_signature.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "formats/graph/attr_proto.h"
#include "formats/message_file.h"
#include "graphmill/op.pb.h"

namespace graphmill::custom_ops {
namespace {

std::optional<DType> dtype_named(const std::string& name) {
  static const std::map<std::string, DType> kOtherNames = {
      {"float", DType::kFloat32}, {"double", DType::kFloat64}, {"half", DType::kFloat16}};
  return kOtherNames.contains(name) ? kOtherNames.at(name) : dtype_from_name(name);
}

// The members of a named set, or the one dtype of that name.
std::vector<DType> dtypes_named(const std::string& name) {
  static const std::map<std::string, std::string> kSets = {
      {"numbertype", "number | qint8 | quint8 | qint32"},
      {"numerictype", "number | qint8 | quint8 | qint32"},
      {"realnumbertype", "real"},
      {"realnumerictype", "real"},
      {"quantizedtype", "quantized"},
  };
  if (kSets.contains(name)) {
    return parse_schema("() -> () where T: " + kSets.at(name)).attrs[0].allowed_dtypes;
  }
  if (const std::optional<DType> dtype = dtype_named(name)) {
    return {*dtype};
  }
  invalid("'", name, "' is neither a kind of attribute nor a dtype");
}

void read_choices(const std::string& choices, AttrDef& attr) {
  re2::StringPiece rest = choices;
  std::string single_quoted;
  std::string double_quoted;
  while (RE2::Consume(&rest, R"re(\s*(?:'([^']*)'|"([^"]*)")\s*,?\s*)re", &single_quoted, &double_quoted)) {
    attr.allowed_strings.push_back(single_quoted + double_quoted);
  }
  attr.kind = rest.empty() ? AttrKind::kString : AttrKind::kType;
  if (attr.kind == AttrKind::kType) {
    for (const absl::string_view name : absl::StrSplit(choices, absl::ByAnyChar(", \t\n"), absl::SkipEmpty())) {
      std::ranges::copy(dtypes_named(std::string(name)), std::back_inserter(attr.allowed_dtypes));
    }
  }
}

void read_kind(const std::string& kind, AttrDef& attr) {
  for (int code = 0; code <= static_cast<int>(AttrKind::kFunc); ++code) {
    if (kind == attr_kind_name(static_cast<AttrKind>(code))) {
      attr.kind = static_cast<AttrKind>(code);
      return;
    }
  }
  read_choices(kind.starts_with('{') ? kind.substr(1, kind.size() - 2) : kind, attr);
}

// A default is written as the field of an AttrValue that holds it, in protobuf's text format.
AttrValue default_value(const std::string& written, const AttrDef& attr) {
  constexpr std::array kFields = {"i", "f", "b", "s", "type", "shape", "tensor", "func"};
  const std::string field = text(kFields.at(static_cast<int>(attr.kind)), ": ", written);
  tensorflow::AttrValue proto;
  formats::parse_text_message("the default", attr.is_list ? "list { " + field + " }" : field, proto);
  std::optional<AttrValue> value = formats::attr_from_proto(proto, &attr);
  if (!value) {
    invalid("its default is not a plain value");
  }
  return *value;
}

AttrDef read_attr(const char* spec) {
  static const RE2 kAttr(
      R"((?s)\s*(\w+)\s*:\s*(list\s*\()?\s*(\w+|\{[^}]*\})\s*\)?\s*(?:>=\s*(-?\d{1,18}))?\s*(?:=(.+))?)");
  AttrDef attr;
  std::string list;
  std::string kind;
  std::string minimum;
  std::string written_default;
  if (!RE2::FullMatch(spec, kAttr, &attr.name, &list, &kind, &minimum, &written_default)) {
    invalid("expected name: kind [>= minimum] [= default]");
  }
  attr.is_list = !list.empty();
  read_kind(kind, attr);
  if (!minimum.empty()) {
    if (!attr.is_list && attr.kind != AttrKind::kInt) {
      invalid("only an int or a list can have a minimum");
    }
    attr.minimum = std::stoll(minimum);
  }
  if (!written_default.empty()) {
    attr.default_value = default_value(written_default, attr);
  }
  return attr;
}

ArgDef read_argument(const char* spec, Schema& schema) {
  static const RE2 kArgument(R"(\s*(\w+)\s*:\s*(Ref\s*\()?\s*(?:(\w+)\s*\*\s*)?(\w+)\s*\)?\s*)");
  ArgDef arg;
  std::string ref;
  std::string type;
  if (!RE2::FullMatch(spec, kArgument, &arg.name, &ref, &arg.number_attr, &type)) {
    invalid("expected name: [count *] type");
  }
  arg.is_ref = !ref.empty();
  const AttrDef* type_attr = schema.find_attr(type);
  if (const std::optional<DType> dtype = dtype_named(type)) {
    arg.dtype = *dtype;
  } else if (type_attr != nullptr && type_attr->kind == AttrKind::kType) {
    (type_attr->is_list ? arg.type_list_attr : arg.type_attr) = type;
  } else {
    invalid("'", type, "' is neither a dtype nor an attribute that holds one");
  }
  if (arg.is_list()) {
    const std::string& name = arg.number_attr.empty() ? type : arg.number_attr;
    const auto length = std::ranges::find(schema.attrs, name, &AttrDef::name);
    if (!arg.number_attr.empty() && (length == schema.attrs.end() || length->kind != AttrKind::kInt ||
                                     length->is_list || !arg.type_list_attr.empty())) {
      invalid("a count must be an int attribute, and multiply a single type");
    }
    length->minimum = length->minimum.value_or(1);
  }
  return arg;
}

void read_each(const char* const* specs, const std::function<void(const char*)>& read) {
  for (; *specs != nullptr; ++specs) {
    try {
      read(*specs);
    } catch (const Error& error) {
      invalid("in \"", *specs, "\": ", error.message);
    }
  }
}

}  // namespace

Schema registered_signature(const char* const* inputs, const char* const* outputs, const char* const* attrs) {
  Schema schema;
  read_each(attrs, [&](const char* spec) { schema.attrs.push_back(read_attr(spec)); });
  read_each(inputs, [&](const char* spec) { schema.inputs.push_back(read_argument(spec, schema)); });
  read_each(outputs, [&](const char* spec) { schema.outputs.push_back(read_argument(spec, schema)); });
  return schema;
}

}  // namespace graphmill::custom_ops
