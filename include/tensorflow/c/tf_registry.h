// What the library offers, for programs that generate bindings. The caller deletes each TF_Buffer* that it gets.
#pragma once

#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Library TF_Library;
typedef struct TF_ApiDefMap TF_ApiDefMap;

// The version of TensorFlow whose API this is.
const char* TF_Version(void);

// An OpList.
TF_Buffer* TF_GetAllOpList(void);
// KernelLists.
TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status);
TF_Buffer* TF_GetRegisteredKernelsForOp(const char* name, TF_Status* status);

// Registers the custom ops of a shared library that was built against graphmill. They stay for good.
TF_Library* TF_LoadLibrary(const char* library_filename, TF_Status* status);
// An OpList, whose bytes belong to the handle.
TF_Buffer TF_GetOpList(TF_Library* lib_handle);
void TF_DeleteLibraryHandle(TF_Library* lib_handle);

// Starts with a plain ApiDef for each op of an OpList.
TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list_buffer, TF_Status* status);
void TF_DeleteApiDefMap(TF_ApiDefMap* apimap);
// Lays an ApiDefs message in text form over them. All calls must come before the first TF_ApiDefMapGet.
void TF_ApiDefMapPut(TF_ApiDefMap* api_def_map, const char* text, size_t text_len, TF_Status* status);
// Null if there is no such op.
TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* api_def_map, const char* name, size_t name_len, TF_Status* status);

#ifdef __cplusplus
}
#endif
