// Describes the ops that there are.
#include "capi/graphs.h"
#include "capi/messages.pb.h"
#include "custom_ops/library.h"
#include "formats/graph/attr_proto.h"
#include "formats/message_file.h"
#include "graph/op_def.h"

struct TF_Library {
  std::string op_list;
};

namespace graphmill::capi {
namespace {

using OpDefs = std::vector<const OpDef*>;

tensorflow::OpList op_list_of(const OpDefs& ops) {
  tensorflow::OpList list;
  for (const OpDef* op : ops) {
    formats::op_to_proto(*op, *list.add_op());
  }
  return list;
}

// One lowering or host kernel serves all of an op's dtypes.
messages::KernelList kernel_list_of(const OpDefs& ops) {
  messages::KernelList list;
  for (const OpDef* op : ops) {
    auto& kernel = *list.add_kernel();
    kernel.set_op(op->name);
    kernel.set_device_type("CPU");
    for (const AttrDef& attr : op->signature.attrs) {
      if (!attr.allowed_dtypes.empty()) {
        auto& constraint = *kernel.add_constraint();
        constraint.set_name(attr.name);
        formats::attr_to_proto(attr.allowed_dtypes, *constraint.mutable_allowed_values());
      }
    }
  }
  return list;
}

}  // namespace

extern "C" {

const char* TF_Version() { return "1.15.5"; }

TF_Buffer* TF_GetAllOpList() {
  return guarded(nullptr, [] { return new_buffer(op_list_of(OpRegistry::global().all())); });
}

void TF_GraphGetOpDef(TF_Graph* graph, const char* op_name, TF_Buffer* output_op_def, TF_Status* status) {
  guarded(status, [&] {
    const std::lock_guard lock(required(graph, "the graph").mutex);
    if (const tensorflow::FunctionDef* function = find_function(graph->library, name_of(op_name))) {
      fill_buffer(output_op_def, function->signature());
    } else if (const OpDef* op = OpRegistry::global().find(op_name)) {
      fill_buffer(output_op_def, op_list_of({op}).op(0));
    } else {
      fail(ErrorCode::kNotFound, "Op type not registered '", op_name, "'.");
    }
  });
}

TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status) {
  return guarded(status, [] { return new_buffer(kernel_list_of(OpRegistry::global().all())); });
}

TF_Buffer* TF_GetRegisteredKernelsForOp(const char* name, TF_Status* status) {
  return guarded(status, [&] {
    const OpDef* op = OpRegistry::global().find(name_of(name));
    return new_buffer(kernel_list_of(op == nullptr ? OpDefs() : OpDefs{op}));
  });
}

TF_Library* TF_LoadLibrary(const char* library_filename, TF_Status* status) {
  return guarded(status, [&] {
    const OpDefs ops = custom_ops::load_library(&required(library_filename, "the library's path"));
    return new TF_Library{formats::serialize_message(op_list_of(ops))};
  });
}

TF_Buffer TF_GetOpList(TF_Library* lib_handle) {
  const std::string& op_list = or_empty(lib_handle).op_list;
  return {op_list.data(), op_list.size(), nullptr};
}

void TF_DeleteLibraryHandle(TF_Library* lib_handle) { delete lib_handle; }

}  // extern "C"

}  // namespace graphmill::capi
