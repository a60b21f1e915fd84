#include "support.h"

static void free_and_count(void* data, size_t length, void* count) {
  (void)length;
  free(data);
  ++*(int*)count;
}

static void only_count(void* data, size_t length, void* count) {
  (void)data, (void)length;
  ++*(int*)count;
}

static void test_statuses_and_buffers(void) {
  TF_SetStatus(status, TF_ABORTED, "why");
  CHECK(TF_GetCode(status) == TF_ABORTED && strcmp(TF_Message(status), "why") == 0);
  TF_SetStatus(status, TF_OK, "why");
  CHECK_TEXT(TF_Message(status), "");

  TF_Buffer* buffer = TF_NewBufferFromString("a\0b", 3);
  const TF_Buffer view = TF_GetBuffer(buffer);
  CHECK(view.length == 3 && memcmp(view.data, "a\0b", 3) == 0);
  TF_DeleteBuffer(buffer);
  TF_DeleteBuffer(NULL);
}

static void test_ownership(void) {
  const int64_t dims[] = {2, 8};
  int released = 0;
  float* data = aligned_alloc(64, 64);
  TF_Tensor* tensor = TF_NewTensor(TF_FLOAT, dims, 2, data, 64, free_and_count, &released);
  CHECK(TF_TensorData(tensor) == data && TF_TensorByteSize(tensor) == 64 && TF_TensorType(tensor) == TF_FLOAT);
  CHECK(TF_NumDims(tensor) == 2 && TF_Dim(tensor, 1) == 8 && TF_TensorElementCount(tensor) == 16);
  CHECK(TF_TensorMaybeMove(tensor) == NULL);

  TF_Tensor* view = int_scalar(0);
  CHECK(TF_TensorMaybeMove(view) == view);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_TensorBitcastFrom(tensor, TF_DOUBLE, view, dims, 2, status));
  CHECK_OK(TF_TensorBitcastFrom(tensor, TF_DOUBLE, view, &dims[1], 1, status));
  TF_DeleteTensor(tensor);
  CHECK(released == 0 && TF_TensorData(view) == data && TF_TensorType(view) == TF_DOUBLE && TF_Dim(view, 0) == 8);
  TF_DeleteTensor(view);
  CHECK(released == 1);

  _Alignas(64) float misaligned[] = {0, 7};
  tensor = TF_NewTensor(TF_FLOAT, NULL, 0, &misaligned[1], sizeof(float), only_count, &released);
  misaligned[1] = 0;
  CHECK(released == 2 && TF_TensorIsAligned(tensor));
  CHECK(take_float(tensor) == 7);

  CHECK(TF_NewTensor(TF_FLOAT, dims, 2, misaligned, sizeof misaligned, only_count, &released) == NULL);
  CHECK(released == 3);
  CHECK(TF_DataTypeSize(TF_COMPLEX128) == 16 && TF_DataTypeSize(TF_HALF) == 2 && TF_DataTypeSize(TF_STRING) == 0);
}

static void test_strings(void) {
  char word[200];
  memset(word, 'x', sizeof word);
  const int64_t count = 2;
  CHECK(TF_StringEncodedSize(0) == 1 && TF_StringEncodedSize(200) == 202);
  TF_Tensor* words = TF_AllocateTensor(TF_STRING, &count, 1, 16 + 1 + 202);
  uint64_t* offsets = TF_TensorData(words);
  char* elements = (char*)(offsets + count);
  offsets[0] = 0;
  offsets[1] = TF_StringEncode("", 0, elements, 203, status);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_StringEncode(word, 200, elements + 1, 201, status));
  CHECK(TF_StringEncode(word, 200, elements + 1, 202, status) == 202);

  TF_Graph* graph = TF_NewGraph();
  const TF_Output fed = placeholder(graph, "words", TF_STRING);
  const TF_Output doubled = binary(graph, "Add", "doubled", fed, fed);
  TF_Session* session = new_session(graph);
  TF_Tensor* result = NULL;
  CHECK_OK(TF_SessionRun(session, NULL, &fed, &words, 1, &doubled, &result, 1, NULL, 0, NULL, status));
  CHECK(TF_TensorByteSize(result) == 16 + 1 + 402 && ((uint64_t*)TF_TensorData(result))[1] == 1);
  const char* decoded = NULL;
  size_t length = 0;
  CHECK(TF_StringDecode((char*)TF_TensorData(result) + 17, 402, &decoded, &length, status) == 402);
  CHECK(length == 400 && memcmp(decoded + 200, word, 200) == 0);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_StringDecode("\x80", 1, &decoded, &length, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_StringDecode("\5ab", 3, &decoded, &length, status));
  TF_DeleteTensor(result);

  offsets[1] = 203;
  CHECK_CODE(TF_INVALID_ARGUMENT,
             TF_SessionRun(session, NULL, &fed, &words, 1, &doubled, &result, 1, NULL, 0, NULL, status));
  CHECK(result == NULL);
  TF_DeleteTensor(words);
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
}

void test_tensors(void) {
  test_statuses_and_buffers();
  test_ownership();
  test_strings();
}
