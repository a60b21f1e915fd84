#include "support.h"

#include <math.h>

TF_Status* status;
int failures;

void check(bool holds, const char* claim, const char* file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s\n  status %d: %s\n", file, line, claim, TF_GetCode(status), TF_Message(status));
    ++failures;
  }
  TF_SetStatus(status, TF_OK, "");
}

TF_Output output(TF_Operation* operation, int index) { return (TF_Output){operation, index}; }

TF_Output finish(TF_OperationDescription* description) {
  TF_Operation* operation = TF_FinishOperation(description, status);
  CHECK(operation != NULL);
  return output(operation, 0);
}

TF_Output placeholder(TF_Graph* graph, const char* name, TF_DataType dtype) {
  TF_OperationDescription* description = TF_NewOperation(graph, "Placeholder", name);
  TF_SetAttrType(description, "dtype", dtype);
  return finish(description);
}

TF_Output constant(TF_Graph* graph, const char* name, TF_Tensor* value) {
  TF_OperationDescription* description = TF_NewOperation(graph, "Const", name);
  TF_SetAttrType(description, "dtype", TF_TensorType(value));
  CHECK_OK(TF_SetAttrTensor(description, "value", value, status));
  TF_DeleteTensor(value);
  return finish(description);
}

TF_Output unary(TF_Graph* graph, const char* type, const char* name, TF_Output x) {
  TF_OperationDescription* description = TF_NewOperation(graph, type, name);
  TF_AddInput(description, x);
  return finish(description);
}

TF_Output binary(TF_Graph* graph, const char* type, const char* name, TF_Output x, TF_Output y) {
  TF_OperationDescription* description = TF_NewOperation(graph, type, name);
  TF_AddInput(description, x);
  TF_AddInput(description, y);
  return finish(description);
}

TF_Output scalar_variable(TF_Graph* graph, const char* name) {
  TF_OperationDescription* description = TF_NewOperation(graph, "VariableV2", name);
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_SetAttrShape(description, "shape", NULL, 0);
  return finish(description);
}

int operation_count(TF_Graph* graph) {
  int count = 0;
  for (size_t position = 0; TF_GraphNextOperation(graph, &position) != NULL;) {
    ++count;
  }
  return count;
}

TF_Buffer* graph_def_of(TF_Graph* graph) {
  TF_Buffer* buffer = TF_NewBuffer();
  CHECK_OK(TF_GraphToGraphDef(graph, buffer, status));
  return buffer;
}

static TF_Tensor* filled(TF_DataType dtype, const int64_t* dims, int rank, const void* data, size_t size) {
  TF_Tensor* tensor = TF_AllocateTensor(dtype, dims, rank, size);
  memcpy(TF_TensorData(tensor), data, size);
  return tensor;
}

TF_Tensor* float_scalar(float value) { return filled(TF_FLOAT, NULL, 0, &value, sizeof value); }
TF_Tensor* int_scalar(int32_t value) { return filled(TF_INT32, NULL, 0, &value, sizeof value); }

TF_Tensor* float_vector(const float* values, int64_t count) {
  return filled(TF_FLOAT, &count, 1, values, count * sizeof(float));
}

float take_float(TF_Tensor* tensor) {
  const float value = tensor == NULL ? NAN : *(float*)TF_TensorData(tensor);
  TF_DeleteTensor(tensor);
  return value;
}

TF_Session* new_session(TF_Graph* graph) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = NULL;
  CHECK_OK(session = TF_NewSession(graph, options, status));
  TF_DeleteSessionOptions(options);
  return session;
}

TF_Tensor* evaluate(TF_Graph* graph, TF_Output fetch, TF_Output fed, float value) {
  TF_Session* session = new_session(graph);
  TF_Tensor* feed = float_scalar(value);
  TF_Tensor* result = NULL;
  CHECK_OK(TF_SessionRun(session, NULL, &fed, &feed, fed.oper != NULL, &fetch, &result, 1, NULL, 0, NULL, status));
  TF_DeleteTensor(feed);
  TF_DeleteSession(session, status);
  return result;
}

bool contains(const TF_Buffer* buffer, const char* text) {
  return buffer->length > 0 && memmem(buffer->data, buffer->length, text, strlen(text)) != NULL;
}
