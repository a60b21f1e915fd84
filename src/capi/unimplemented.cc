// Eager execution and servers, which bindings link against whether or not a program uses them.
#include "capi/boundary.h"
#include "tensorflow/c/eager/c_api.h"

namespace graphmill::capi {
namespace {

template <class Result = void>
Result no_eager(TF_Status* status) {
  TF_SetStatus(status, TF_UNIMPLEMENTED,
               "graphmill's C API has no eager execution. Build a graph, and run it in a session.");
  return Result();
}

template <class Result = void>
Result no_server(TF_Status* status) {
  TF_SetStatus(status, TF_UNIMPLEMENTED, "graphmill has no servers: sessions run in this process only.");
  return Result();
}

}  // namespace

extern "C" {

TF_Server* TF_NewServer(const void*, size_t, TF_Status* status) { return no_server<TF_Server*>(status); }
void TF_ServerStart(TF_Server*, TF_Status* status) { no_server(status); }
void TF_ServerStop(TF_Server*, TF_Status* status) { no_server(status); }
void TF_ServerJoin(TF_Server*, TF_Status* status) { no_server(status); }
const char* TF_ServerTarget(TF_Server*) { return nullptr; }
void TF_DeleteServer(TF_Server*) {}
void TF_Reset(const TF_SessionOptions*, const char**, int, TF_Status* status) { no_server(status); }

TFE_ContextOptions* TFE_NewContextOptions() { return nullptr; }
void TFE_ContextOptionsSetConfig(TFE_ContextOptions*, const void*, size_t, TF_Status* status) { no_eager(status); }
void TFE_ContextOptionsSetAsync(TFE_ContextOptions*, unsigned char) {}
void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions*, TFE_ContextDevicePlacementPolicy) {}
void TFE_DeleteContextOptions(TFE_ContextOptions*) {}
TFE_Context* TFE_NewContext(const TFE_ContextOptions*, TF_Status* status) { return no_eager<TFE_Context*>(status); }
void TFE_DeleteContext(TFE_Context*) {}
TF_DeviceList* TFE_ContextListDevices(TFE_Context*, TF_Status* status) { return no_eager<TF_DeviceList*>(status); }
void TFE_ContextClearCaches(TFE_Context*) {}
void TFE_ContextSetThreadLocalDevicePlacementPolicy(TFE_Context*, TFE_ContextDevicePlacementPolicy) {}
TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context*) { return {}; }
void TFE_ContextSetAsyncForThread(TFE_Context*, unsigned char, TF_Status* status) { no_eager(status); }
void TFE_ContextSetServerDef(TFE_Context*, int, const void*, size_t, TF_Status* status) { no_eager(status); }
void TFE_ContextAsyncWait(TFE_Context*, TF_Status* status) { no_eager(status); }
void TFE_ContextAsyncClearError(TFE_Context*) {}
void TFE_ContextAddFunctionDef(TFE_Context*, const char*, size_t, TF_Status* status) { no_eager(status); }
void TFE_ContextAddFunction(TFE_Context*, TF_Function*, TF_Status* status) { no_eager(status); }
void TFE_ContextRemoveFunction(TFE_Context*, const char*, TF_Status* status) { no_eager(status); }
unsigned char TFE_ContextHasFunction(TFE_Context*, const char*) { return {}; }
void TFE_ContextEnableRunMetadata(TFE_Context*) {}
void TFE_ContextDisableRunMetadata(TFE_Context*) {}
void TFE_ContextExportRunMetadata(TFE_Context*, TF_Buffer*, TF_Status* status) { no_eager(status); }
void TFE_ContextStartStep(TFE_Context*) {}
void TFE_ContextEndStep(TFE_Context*) {}
TFE_TensorHandle* TFE_NewTensorHandle(TF_Tensor*, TF_Status* status) { return no_eager<TFE_TensorHandle*>(status); }
void TFE_DeleteTensorHandle(TFE_TensorHandle*) {}
TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle*) { return static_cast<TF_DataType>(0); }
int TFE_TensorHandleNumDims(TFE_TensorHandle*, TF_Status* status) { return no_eager<int>(status); }
int64_t TFE_TensorHandleNumElements(TFE_TensorHandle*, TF_Status* status) { return no_eager<int64_t>(status); }
int64_t TFE_TensorHandleDim(TFE_TensorHandle*, int, TF_Status* status) { return no_eager<int64_t>(status); }
const char* TFE_TensorHandleDeviceName(TFE_TensorHandle*, TF_Status* status) { return no_eager<const char*>(status); }
const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle*, TF_Status* status) {
  return no_eager<const char*>(status);
}
TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle*, TF_Status* status) {
  return no_eager<TFE_TensorHandle*>(status);
}
TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle*, TF_Status* status) { return no_eager<TF_Tensor*>(status); }
TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle*, TFE_Context*, const char*, TF_Status* status) {
  return no_eager<TFE_TensorHandle*>(status);
}
TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle*, TF_Status* status) {
  return no_eager<TFE_TensorDebugInfo*>(status);
}
void TFE_DeleteTensorDebugInfo(TFE_TensorDebugInfo*) {}
int TFE_TensorDebugInfoOnDeviceNumDims(TFE_TensorDebugInfo*) { return {}; }
int64_t TFE_TensorDebugInfoOnDeviceDim(TFE_TensorDebugInfo*, int) { return {}; }
TFE_Op* TFE_NewOp(TFE_Context*, const char*, TF_Status* status) { return no_eager<TFE_Op*>(status); }
void TFE_DeleteOp(TFE_Op*) {}
void TFE_OpSetDevice(TFE_Op*, const char*, TF_Status* status) { no_eager(status); }
const char* TFE_OpGetDevice(TFE_Op*, TF_Status* status) { return no_eager<const char*>(status); }
void TFE_OpSetXLACompilation(TFE_Op*, unsigned char) {}
void TFE_OpAddInput(TFE_Op*, TFE_TensorHandle*, TF_Status* status) { no_eager(status); }
void TFE_OpAddInputList(TFE_Op*, TFE_TensorHandle**, int, TF_Status* status) { no_eager(status); }
int TFE_OpGetInputLength(TFE_Op*, const char*, TF_Status* status) { return no_eager<int>(status); }
int TFE_OpGetOutputLength(TFE_Op*, const char*, TF_Status* status) { return no_eager<int>(status); }
TF_AttrType TFE_OpGetAttrType(TFE_Op*, const char*, unsigned char*, TF_Status* status) {
  return no_eager<TF_AttrType>(status);
}
TF_AttrType TFE_OpNameGetAttrType(TFE_Context*, const char*, const char*, unsigned char*, TF_Status* status) {
  return no_eager<TF_AttrType>(status);
}
void TFE_OpSetAttrString(TFE_Op*, const char*, const void*, size_t) {}
void TFE_OpSetAttrInt(TFE_Op*, const char*, int64_t) {}
void TFE_OpSetAttrFloat(TFE_Op*, const char*, float) {}
void TFE_OpSetAttrBool(TFE_Op*, const char*, unsigned char) {}
void TFE_OpSetAttrType(TFE_Op*, const char*, TF_DataType) {}
void TFE_OpSetAttrShape(TFE_Op*, const char*, const int64_t*, int, TF_Status* status) { no_eager(status); }
void TFE_OpSetAttrFunction(TFE_Op*, const char*, const TFE_Op*) {}
void TFE_OpSetAttrFunctionName(TFE_Op*, const char*, const char*, size_t) {}
void TFE_OpSetAttrTensor(TFE_Op*, const char*, TF_Tensor*, TF_Status* status) { no_eager(status); }
void TFE_OpSetAttrStringList(TFE_Op*, const char*, const void* const*, const size_t*, int) {}
void TFE_OpSetAttrIntList(TFE_Op*, const char*, const int64_t*, int) {}
void TFE_OpSetAttrFloatList(TFE_Op*, const char*, const float*, int) {}
void TFE_OpSetAttrBoolList(TFE_Op*, const char*, const unsigned char*, int) {}
void TFE_OpSetAttrTypeList(TFE_Op*, const char*, const TF_DataType*, int) {}
void TFE_OpSetAttrShapeList(TFE_Op*, const char*, const int64_t**, const int*, int, TF_Status* status) {
  no_eager(status);
}
void TFE_OpSetAttrFunctionList(TFE_Op*, const char*, const TFE_Op**, int) {}
void TFE_Execute(TFE_Op*, TFE_TensorHandle**, int*, TF_Status* status) { no_eager(status); }

}  // extern "C"

}  // namespace graphmill::capi
