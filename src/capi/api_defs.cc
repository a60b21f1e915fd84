// The names and documentation that a generator of bindings gives to ops.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <map>
#include <mutex>

#include "capi/boundary.h"
#include "capi/messages.pb.h"
#include "formats/message_file.h"

struct TF_ApiDefMap {
  std::mutex mutex;
  std::map<std::string, graphmill::capi::messages::ApiDef, std::less<>> by_op;
  bool has_been_read = false;
};

namespace graphmill::capi {
namespace {

using messages::ApiDef;

template <class Definition, class Part>
Part& name_after(const Definition& definition, Part& part) {
  part.set_name(definition.name());
  part.set_rename_to(definition.name());
  part.set_description(definition.description());
  return part;
}

ApiDef plain_api_def(const tensorflow::OpDef& op) {
  ApiDef api;
  api.set_graph_op_name(op.name());
  api.set_visibility(ApiDef::VISIBLE);
  api.add_endpoint()->set_name(op.name());
  api.set_summary(op.summary());
  api.set_description(op.description());
  for (const auto& input : op.input_arg()) {
    api.add_arg_order(name_after(input, *api.add_in_arg()).name());
  }
  for (const auto& output : op.output_arg()) {
    name_after(output, *api.add_out_arg());
  }
  for (const auto& attr : op.attr()) {
    ApiDef::Attr& part = name_after(attr, *api.add_attr());
    if (attr.has_default_value()) {
      *part.mutable_default_value() = attr.default_value();
    }
  }
  return api;
}

// In files of ApiDefs, `field: <<END` starts a string that goes on until a line starts with END.
std::string quote_here_documents(std::string_view source) {
  std::string quoted;
  std::string end_mark;
  std::string document;
  for (absl::string_view line : absl::StrSplit(absl::string_view(source.data(), source.size()), '\n')) {
    absl::ConsumeSuffix(&line, "\r");
    if (end_mark.empty()) {
      const size_t after_colon = line.find(':') + 1;
      absl::string_view value = absl::StripAsciiWhitespace(line.substr(after_colon));
      if (absl::ConsumePrefix(&value, "<<")) {
        end_mark = std::string(value);
        line = line.substr(0, after_colon);
      }
      quoted += text(std::string(line), "\n");
    } else if (absl::ConsumePrefix(&line, end_mark)) {
      quoted += text("\"", absl::CEscape(absl::StripSuffix(document, "\n")), "\"", std::string(line), "\n");
      end_mark.clear();
      document.clear();
    } else {
      document += text(std::string(line), "\n");
    }
  }
  return quoted;
}

// A file that was written for TensorFlow may describe an attribute that the op lacks here. That is left out.
template <class Parts>
void overlay_parts(const Parts& changes, Parts& parts) {
  for (const auto& change : changes) {
    for (auto& part : parts) {
      if (part.name() == change.name()) {
        part.MergeFrom(change);
      }
    }
  }
}

void overlay(ApiDef change, ApiDef& api) {
  if (!change.arg_order().empty()) {
    if (!std::ranges::is_permutation(change.arg_order(), api.arg_order())) {
      fail(ErrorCode::kFailedPrecondition, "the arg_order of '", api.graph_op_name(),
           "' must name each of its inputs once.");
    }
    api.clear_arg_order();
  }
  if (!change.endpoint().empty()) {
    api.clear_endpoint();
  }
  overlay_parts(std::exchange(*change.mutable_in_arg(), {}), *api.mutable_in_arg());
  overlay_parts(std::exchange(*change.mutable_out_arg(), {}), *api.mutable_out_arg());
  overlay_parts(std::exchange(*change.mutable_attr(), {}), *api.mutable_attr());
  const std::string prefix = std::exchange(*change.mutable_description_prefix(), {});
  const std::string suffix = std::exchange(*change.mutable_description_suffix(), {});
  api.MergeFrom(change);
  api.set_description(text(prefix, prefix.empty() ? "" : "\n", api.description(), suffix.empty() ? "" : "\n", suffix));
}

// Documentation quotes arguments by the names that they have in the graph.
ApiDef with_renamed_documentation(ApiDef api) {
  std::vector<std::pair<std::string, std::string>> renamings;
  std::vector<std::string*> documents = {api.mutable_summary(), api.mutable_description()};
  auto collect = [&](auto& parts) {
    for (auto& part : parts) {
      renamings.emplace_back(text("`", part.name(), "`"), text("`", part.rename_to(), "`"));
      documents.push_back(part.mutable_description());
    }
  };
  collect(*api.mutable_in_arg());
  collect(*api.mutable_out_arg());
  collect(*api.mutable_attr());
  for (std::string* document : documents) {
    absl::StrReplaceAll(renamings, document);
  }
  return api;
}

}  // namespace

extern "C" {

TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list_buffer, TF_Status* status) {
  return guarded(status, [&] {
    const TF_Buffer& buffer = required(op_list_buffer, "the OpList");
    tensorflow::OpList ops;
    parse_message(buffer.data, buffer.length, ops);
    auto map = std::make_unique<TF_ApiDefMap>();
    for (const tensorflow::OpDef& op : ops.op()) {
      map->by_op[op.name()] = plain_api_def(op);
    }
    return map.release();
  });
}

void TF_DeleteApiDefMap(TF_ApiDefMap* apimap) { delete apimap; }

void TF_ApiDefMapPut(TF_ApiDefMap* api_def_map, const char* text, size_t text_len, TF_Status* status) {
  guarded(status, [&] {
    const std::lock_guard lock(required(api_def_map, "the map").mutex);
    if (api_def_map->has_been_read) {
      fail(ErrorCode::kFailedPrecondition, "TF_ApiDefMapPut must come before the first TF_ApiDefMapGet.");
    }
    messages::ApiDefs changes;
    try {
      formats::parse_text_message("the ApiDefs", quote_here_documents(bytes_of(text, text_len)), changes);
    } catch (Error& error) {
      error.code = ErrorCode::kInvalidArgument;
      throw;
    }
    for (const ApiDef& change : changes.op()) {
      if (auto entry = api_def_map->by_op.find(change.graph_op_name()); entry != api_def_map->by_op.end()) {
        overlay(change, entry->second);
      }
    }
  });
}

TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* api_def_map, const char* name, size_t name_len, TF_Status* status) {
  return guarded(status, [&] {
    const std::lock_guard lock(required(api_def_map, "the map").mutex);
    api_def_map->has_been_read = true;
    const auto entry = api_def_map->by_op.find(bytes_of(name, name_len));
    return entry == api_def_map->by_op.end() ? nullptr : new_buffer(with_renamed_documentation(entry->second));
  });
}

}  // extern "C"

}  // namespace graphmill::capi
