// Dense row-major arrays.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// The bytes of a TF_STRING tensor are a uint64_t for each element, and then the elements as TF_StringEncode writes
// them. Each number says where its element starts, counted from the end of the numbers.
typedef struct TF_Tensor TF_Tensor;

// Takes over `data`, and calls `deallocator` once it is done with it. That is at once if it makes a copy, as it does
// of numbers that do not start on a multiple of 64 bytes. Returns null if `len` is too small for the shape.
TF_Tensor* TF_NewTensor(TF_DataType dtype, const int64_t* dims, int num_dims, void* data, size_t len,
                        void (*deallocator)(void* data, size_t len, void* arg), void* deallocator_arg);
TF_Tensor* TF_AllocateTensor(TF_DataType dtype, const int64_t* dims, int num_dims, size_t len);
// Returns the tensor if its memory is the library's and nothing shares it, and otherwise null.
TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor);
void TF_DeleteTensor(TF_Tensor* tensor);

TF_DataType TF_TensorType(const TF_Tensor* tensor);
int TF_NumDims(const TF_Tensor* tensor);
int64_t TF_Dim(const TF_Tensor* tensor, int dim_index);
int64_t TF_TensorElementCount(const TF_Tensor* tensor);
size_t TF_TensorByteSize(const TF_Tensor* tensor);
void* TF_TensorData(const TF_Tensor* tensor);
bool TF_TensorIsAligned(const TF_Tensor* tensor);
// Makes `to` share the bytes of `from`, under another type and shape of the same size.
void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to, const int64_t* new_dims,
                          int num_new_dims, TF_Status* status);

// An encoded string is its length as a varint, and then its bytes. These return the size of that whole.
size_t TF_StringEncodedSize(size_t len);
size_t TF_StringEncode(const char* src, size_t src_len, char* dst, size_t dst_len, TF_Status* status);
// `*dst` points into `src`.
size_t TF_StringDecode(const char* src, size_t src_len, const char** dst, size_t* dst_len, TF_Status* status);

#ifdef __cplusplus
}
#endif
