#include "custom_ops/library.h"

#include <dlfcn.h>
#include <re2/re2.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "base/error.h"
#include "custom_ops/call.h"
#include "custom_ops/registered_signature.h"
#include "formats/file.h"
#include "formats/file_system.h"
#include "formats/path.h"

namespace graphmill::custom_ops {
namespace {

constexpr const char* kEntryName = "graphmill_op_library";

std::string shell_word(std::string word) {
  if (RE2::FullMatch(word, R"([\w./=+:-]+)")) {
    return word;
  }
  RE2::GlobalReplace(&word, "'", R"('\\'')");
  return "'" + word + "'";
}

// The files beside a library that register ops or kernels.
std::string likely_sources(const std::string& path) {
  std::string words;
  const std::string folder(formats::directory_of(path));
  for (const std::string& name : folder.empty() ? std::vector<std::string>() : formats::list_directory(folder)) {
    const std::string source = formats::join_path(folder, name);
    if (RE2::FullMatch(name, R"(.*\.(cc|cpp|cxx))") && !name.ends_with(".cu.cc") &&
        std::filesystem::is_regular_file(source) && formats::read_file(source).find("REGISTER_") != std::string::npos) {
      words += " " + shell_word(source);
    }
  }
  return words.empty() ? " SOURCE.cc" : words;
}

[[noreturn]] void refuse(const std::string& path, std::string_view reason, const std::vector<std::string>& flags) {
  std::string words;
  for (const std::string& flag : flags) {
    words += " " + shell_word(flag);
  }
  if (flags.empty()) {
    words = " $(python3 -c 'import graphmill.v1 as tf; print(*tf.sysconfig.get_compile_flags())')";
  }
  fail(ErrorCode::kNotFound, "'", path, "' ", reason, "\nFix: build it again from the same source:\n    ",
       "g++ -O2 -shared -fPIC", words, likely_sources(path), " -o ", shell_word(path));
}

// It is read first, since opening one that is linked to TensorFlow would start TensorFlow, or fail on something else.
bool is_for_tensorflow(const std::string& path) {
  const std::string bytes = formats::read_file(path);
  return bytes.find(kEntryName) == std::string::npos && bytes.find("_ZN10tensorflow") != std::string::npos;
}

void* open_library(const std::string& path, const std::vector<std::string>& flags) {
  constexpr std::string_view kForeign = "was built for TensorFlow, whose C++ interface is not graphmill's.";
  const bool is_bare = path.find('/') == std::string::npos;
  if (!is_bare && std::filesystem::is_regular_file(path) && is_for_tensorflow(path)) {
    refuse(path, kForeign, flags);
  }
  if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    return handle;
  }
  const std::string reason = dlerror();
  if (is_bare && RE2::PartialMatch(reason, "libtensorflow_framework|_ZN10tensorflow")) {
    refuse(path, kForeign, flags);
  }
  fail(ErrorCode::kNotFound, reason,
       is_bare && formats::path_exists(path)
           ? text("\nFix: a bare name is looked for on the library path, so say './", path, "'.")
           : "");
}

void require_supported(const Schema& signature) {
  for (const std::vector<ArgDef>* args : {&signature.inputs, &signature.outputs}) {
    for (const ArgDef& arg : *args) {
      if (arg.is_ref || arg.is_token || arg.access != VariableAccess::kNone || arg.dtype == DType::kResource ||
          arg.dtype == DType::kVariant) {
        invalid("'", arg.name, "' is a reference, a resource or a variant, but a custom op has only plain tensors.");
      }
    }
  }
}

OpDef definition_of(const abi::Op& op) {
  if (!RE2::FullMatch(op.name, R"(_?[A-Z]\w*)")) {
    invalid("an op's name must start with a capital, and go on with letters, digits and underscores.");
  }
  OpDef def{.name = op.name, .schema = op.schema, .is_stateful = op.is_stateful, .reaches_outside = true};
  def.signature = def.schema.empty() ? registered_signature(op.inputs, op.outputs, op.attrs) : parse_schema(op.schema);
  require_supported(def.signature);
  add_rules(op, def);
  return def;
}

std::vector<const OpDef*> register_ops(const abi::Library& library, const std::string& path) {
  OpRegistry& registry = OpRegistry::global();
  std::vector<OpDef> defs;
  std::set<std::string> names;
  for (const abi::Op& op : std::span(library.ops, library.op_count)) {
    if (registry.find(op.name) != nullptr || !names.insert(op.name).second) {
      fail(ErrorCode::kAlreadyExists, "'", path, "' defines '", op.name, "', but there is an op of that name already.");
    }
    try {
      defs.push_back(definition_of(op));
    } catch (const Error& error) {
      invalid("the op '", op.name, "' of '", path, "': ", error.message);
    }
  }
  std::vector<const OpDef*> added;
  for (const OpDef& def : defs) {
    registry.add(def);
    added.push_back(registry.find(def.name));
  }
  return added;
}

}  // namespace

std::vector<const OpDef*> load_library(const std::string& path, const std::vector<std::string>& compile_flags) {
  static std::mutex mutex;
  static std::map<void*, std::vector<const OpDef*>> loaded;
  const std::lock_guard lock(mutex);
  const std::string local = formats::local_path(path);
  // Closing one that fails lets a repaired file take its place.
  std::unique_ptr<void, int (*)(void*)> handle(open_library(local, compile_flags), dlclose);
  if (!loaded.contains(handle.get())) {
    const auto entry = reinterpret_cast<abi::Entry>(dlsym(handle.get(), kEntryName));
    if (entry == nullptr) {
      refuse(local, "defines no ops: it was not built with graphmill's headers.", compile_flags);
    }
    const abi::Library& library = *entry(&host_functions());
    if (library.version < 1 || library.version > abi::kVersion) {
      refuse(local, "was built for another version of graphmill.", compile_flags);
    }
    loaded.emplace(handle.get(), register_ops(library, local));
  }
  return loaded.at(handle.release());
}

}  // namespace graphmill::custom_ops
