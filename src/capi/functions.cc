// Functions, and a graph's library of them.
#include "capi/graphs.h"
#include "formats/message_file.h"
#include "graph/op_def.h"

namespace graphmill::capi {
namespace {

using tensorflow::FunctionDef;
using tensorflow::FunctionDefLibrary;
using tensorflow::GradientDef;

const GradientDef* find_gradient(const FunctionDefLibrary& library, const std::string& name) {
  auto found = std::ranges::find(library.gradient(), name, &GradientDef::function_name);
  return found == library.gradient().end() ? nullptr : &*found;
}

void require_no_conflict(const FunctionDefLibrary& additions, const FunctionDefLibrary& library) {
  for (const FunctionDef& function : additions.function()) {
    const std::string& name = function.signature().name();
    const FunctionDef* existing = find_function(library, name);
    if (OpRegistry::global().find(name) != nullptr ||
        (existing != nullptr && formats::serialize_message(*existing) != formats::serialize_message(function))) {
      invalid("there is already ", existing == nullptr ? "an op" : "another function", " named '", name, "'.");
    }
  }
  for (const GradientDef& gradient : additions.gradient()) {
    const GradientDef* existing = find_gradient(library, gradient.function_name());
    if (existing != nullptr && existing->gradient_func() != gradient.gradient_func()) {
      invalid("'", gradient.function_name(), "' already has the gradient '", existing->gradient_func(), "'.");
    }
  }
}

}  // namespace

const FunctionDef* find_function(const FunctionDefLibrary& library, const std::string& name) {
  auto found = std::ranges::find_if(library.function(),
                                    [&](const FunctionDef& function) { return function.signature().name() == name; });
  return found == library.function().end() ? nullptr : &*found;
}

void add_missing_functions(const FunctionDefLibrary& from, FunctionDefLibrary& library) {
  for (const FunctionDef& function : from.function()) {
    if (find_function(library, function.signature().name()) == nullptr) {
      *library.add_function() = function;
    }
  }
  for (const GradientDef& gradient : from.gradient()) {
    if (find_gradient(library, gradient.function_name()) == nullptr) {
      *library.add_gradient() = gradient;
    }
  }
}

extern "C" {

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t proto_len, TF_Status* status) {
  return guarded(status, [&] {
    auto function = std::make_unique<TF_Function>();
    parse_message(proto, proto_len, function->definition);
    return function.release();
  });
}

void TF_DeleteFunction(TF_Function* func) { delete func; }
const char* TF_FunctionName(TF_Function* func) { return or_empty(func).definition.signature().name().c_str(); }

void TF_FunctionToFunctionDef(TF_Function* func, TF_Buffer* output_func_def, TF_Status* status) {
  guarded(status, [&] { fill_buffer(output_func_def, required(func, "the function").definition); });
}

void TF_FunctionSetAttrValueProto(TF_Function* func, const char* attr_name, const void* proto, size_t proto_len,
                                  TF_Status* status) {
  guarded(status, [&] {
    tensorflow::AttrValue value;
    parse_message(proto, proto_len, value);
    (*required(func, "the function").definition.mutable_attr())[name_of(attr_name)] = std::move(value);
  });
}

void TF_FunctionGetAttrValueProto(TF_Function* func, const char* attr_name, TF_Buffer* output_attr_value,
                                  TF_Status* status) {
  guarded(status, [&] {
    const auto& attrs = required(func, "the function").definition.attr();
    if (!attrs.contains(name_of(attr_name))) {
      invalid("the function '", TF_FunctionName(func), "' has no attribute named '", attr_name, "'.");
    }
    fill_buffer(output_attr_value, attrs.at(attr_name));
  });
}

void TF_GraphCopyFunction(TF_Graph* g, const TF_Function* func, const TF_Function* grad, TF_Status* status) {
  guarded(status, [&] {
    const std::lock_guard lock(required(g, "the graph").mutex);
    FunctionDefLibrary additions;
    *additions.add_function() = required(func, "the function").definition;
    if (grad != nullptr) {
      *additions.add_function() = grad->definition;
      GradientDef& gradient = *additions.add_gradient();
      gradient.set_function_name(func->definition.signature().name());
      gradient.set_gradient_func(grad->definition.signature().name());
    }
    require_no_conflict(additions, g->library);
    add_missing_functions(additions, g->library);
  });
}

int TF_GraphNumFunctions(TF_Graph* g) {
  return guarded(nullptr, [&] {
    const std::lock_guard lock(required(g, "the graph").mutex);
    return g->library.function_size();
  });
}

int TF_GraphGetFunctions(TF_Graph* g, TF_Function** funcs, int max_func, TF_Status* status) {
  return guarded(status, [&] {
    const std::lock_guard lock(required(g, "the graph").mutex);
    fill_array(g->library.function(), funcs, max_func,
               [](const FunctionDef& function) { return new TF_Function{function}; });
    return std::clamp(max_func, 0, g->library.function_size());
  });
}

}  // extern "C"

}  // namespace graphmill::capi
