#include "graph/schema.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "base/error.h"

namespace graphmill {
namespace {

std::vector<DType> dtype_set(std::string_view name) {
  std::vector<DType> members;
  for (int code = 1; code <= static_cast<int>(DType::kUInt64); ++code) {
    auto dtype = static_cast<DType>(code);
    bool floating = is_floating(dtype);
    bool integer = is_integer(dtype);
    bool complex = is_complex(dtype);
    if (name == dtype_name(dtype) || (name == "floating" && floating) || (name == "complex" && complex) ||
        (name == "integer" && integer) || (name == "signed" && integer && !is_unsigned(dtype)) ||
        (name == "index" && is_index(dtype)) || (name == "quantized" && is_quantized(dtype)) ||
        (name == "real" && (floating || integer)) || (name == "inexact" && (floating || complex)) ||
        (name == "number" && (floating || integer || complex))) {
      members.push_back(dtype);
    }
  }
  return members;
}

class SchemaParser {
 public:
  explicit SchemaParser(std::string_view source) : source_(source), rest_(source) {}

  Schema parse() {
    require("(");
    schema_.inputs = arguments();
    if (accept(";")) {
      do {
        schema_.attrs.push_back(attribute());
      } while (accept(","));
    }
    require(")");
    require("->");
    require("(");
    schema_.outputs = arguments();
    require(")");
    if (accept_word("where")) {
      do {
        schema_.attrs.push_back(type_attribute());
      } while (accept(","));
    }
    if (!skip_space().empty()) {
      refuse("the end");
    }
    link(schema_.inputs);
    link(schema_.outputs);
    return std::move(schema_);
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    fail(ErrorCode::kValueError, "expected ", wanted, " at \"", rest_, "\" in the schema \"", source_, "\".");
  }

  std::string_view skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size()));
    return rest_;
  }

  bool accept(std::string_view symbol) {
    bool is_next = skip_space().starts_with(symbol);
    rest_.remove_prefix(is_next ? symbol.size() : 0);
    return is_next;
  }

  void require(std::string_view symbol) {
    if (!accept(symbol)) {
      refuse(text("'", symbol, "'"));
    }
  }

  std::string_view peek_word() {
    skip_space();
    auto is_outside = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; };
    return {rest_.begin(), std::find_if(rest_.begin(), rest_.end(), is_outside)};
  }

  bool accept_word(std::string_view expected) { return peek_word() == expected && accept(expected); }

  std::string word() {
    std::string_view next = peek_word();
    if (next.empty()) {
      refuse("a name");
    }
    accept(next);
    return std::string(next);
  }

  template <class Number>
  Number number() {
    skip_space();
    Number value{};
    auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) {
      refuse("a number");
    }
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::string quoted() {
    require("'");
    std::string content(rest_.substr(0, rest_.find('\'')));
    rest_.remove_prefix(content.size());
    require("'");
    return content;
  }

  std::vector<ArgDef> arguments() {
    std::vector<ArgDef> args;
    if (!peek_word().empty()) {
      do {
        args.push_back(argument());
      } while (accept(","));
    }
    return args;
  }

  ArgDef argument() {
    ArgDef arg{.name = word()};
    require(":");
    arg.is_static = accept_word("static");
    arg.is_token = accept_word("token");
    if (accept_word("reads")) {
      arg.access = VariableAccess::kReads;
    } else if (accept_word("writes")) {
      arg.access = VariableAccess::kWrites;
    }
    arg.is_ref = accept_word("ref");
    arg.type_attr = word();
    if (accept("*")) {
      arg.number_attr = std::exchange(arg.type_attr, word());
    }
    return arg;
  }

  AttrDef attribute() {
    AttrDef attr{.name = word()};
    require(":");
    attr.is_list = accept_word("list") && accept("(");
    if (accept("{")) {
      attr.kind = AttrKind::kString;
      do {
        attr.allowed_strings.push_back(quoted());
      } while (accept(","));
      require("}");
    } else {
      attr.kind = kind();
    }
    if (attr.is_list) {
      require(")");
    }
    minimum_and_default(attr);
    return attr;
  }

  AttrKind kind() {
    for (int code = 0; code <= static_cast<int>(AttrKind::kFunc); ++code) {
      if (accept_word(attr_kind_name(static_cast<AttrKind>(code)))) {
        return static_cast<AttrKind>(code);
      }
    }
    refuse("the kind of an attribute");
  }

  AttrDef type_attribute() {
    AttrDef attr{.name = word(), .kind = AttrKind::kType};
    require(":");
    attr.is_list = accept_word("list");
    if (!accept_word("any")) {
      do {
        std::vector<DType> members = dtype_set(peek_word());
        if (members.empty()) {
          refuse("a dtype or a set of them");
        }
        word();
        attr.allowed_dtypes.insert(attr.allowed_dtypes.end(), members.begin(), members.end());
      } while (accept("|"));
    }
    minimum_and_default(attr);
    return attr;
  }

  void minimum_and_default(AttrDef& attr) {
    if (accept(">=")) {
      attr.minimum = number<int64_t>();
    }
    if (accept("=")) {
      attr.default_value = attr.is_list ? list_value(attr.kind) : value(attr.kind);
    }
  }

  AttrValue list_value(AttrKind kind) {
    std::vector<AttrValue> items;
    require("[");
    while (!accept("]")) {
      items.push_back(value(kind));
      accept(",");
    }
    return AttrValue::list(kind, std::move(items));
  }

  AttrValue value(AttrKind kind) {
    switch (kind) {
      case AttrKind::kInt: return number<int64_t>();
      case AttrKind::kFloat: return number<double>();
      case AttrKind::kString: return quoted();
      case AttrKind::kShape:
        return accept_word("unknown") ? Shape::unknown() : Shape(list_value(AttrKind::kInt).as_ints());
      case AttrKind::kBool:
        if (peek_word() == "true" || peek_word() == "false") {
          return word() == "true";
        }
        break;
      case AttrKind::kType:
        if (std::optional<DType> dtype = dtype_from_name(peek_word())) {
          word();
          return *dtype;
        }
        break;
      case AttrKind::kTensor: {
        DType dtype = value(AttrKind::kType).as_dtype();
        std::vector<int64_t> elements = list_value(AttrKind::kInt).as_ints();
        return Tensor::of_ints(dtype, {std::ssize(elements)}, elements);
      }
      case AttrKind::kFunc: break;
    }
    refuse(text("a default of kind ", attr_kind_name(kind)));
  }

  // Decides what each argument's TYPE names, now that all attributes are known.
  void link(std::vector<ArgDef>& args) {
    for (ArgDef& arg : args) {
      const AttrDef* attr = schema_.find_attr(arg.type_attr);
      if (attr != nullptr && attr->kind == AttrKind::kType) {
        if (attr->is_list) {
          arg.type_list_attr = std::exchange(arg.type_attr, "");
        }
      } else if (std::optional<DType> dtype = dtype_from_name(arg.type_attr)) {
        arg.dtype = *dtype;
        arg.type_attr.clear();
      } else {
        refuse(text("a declaration of the type ", arg.type_attr));
      }
      if (!arg.number_attr.empty() && schema_.find_attr(arg.number_attr) == nullptr) {
        schema_.attrs.push_back({.name = arg.number_attr, .kind = AttrKind::kInt, .minimum = 1});
      }
    }
  }

  std::string_view source_;
  std::string_view rest_;
  Schema schema_;
};

}  // namespace

int64_t ArgDef::count(const Attrs& attrs) const {
  if (!number_attr.empty()) {
    return attrs[number_attr].as_int();
  }
  return type_list_attr.empty() ? 1 : static_cast<int64_t>(attrs[type_list_attr].items().size());
}

const AttrDef* Schema::find_attr(std::string_view name) const {
  auto attr = std::find_if(attrs.begin(), attrs.end(), [name](const AttrDef& def) { return def.name == name; });
  return attr == attrs.end() ? nullptr : &*attr;
}

Schema parse_schema(std::string_view source) { return SchemaParser(source).parse(); }

}  // namespace graphmill
