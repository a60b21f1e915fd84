// What the tests of the C API share. A failed check is printed and counted, and each check clears the status.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

extern TF_Status* status;
extern int failures;

void check(bool holds, const char* claim, const char* file, int line);
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_TEXT(text, expected) CHECK(strcmp(text, expected) == 0)
#define CHECK_CODE(code, call) CHECK(((void)(call), TF_GetCode(status) == (code)))
#define CHECK_OK(call) CHECK_CODE(TF_OK, call)

TF_Output output(TF_Operation* operation, int index);
TF_Output finish(TF_OperationDescription* description);
TF_Output placeholder(TF_Graph* graph, const char* name, TF_DataType dtype);
TF_Output constant(TF_Graph* graph, const char* name, TF_Tensor* value);  // It deletes the value.
TF_Output unary(TF_Graph* graph, const char* type, const char* name, TF_Output x);
TF_Output binary(TF_Graph* graph, const char* type, const char* name, TF_Output x, TF_Output y);
TF_Output scalar_variable(TF_Graph* graph, const char* name);
int operation_count(TF_Graph* graph);
TF_Buffer* graph_def_of(TF_Graph* graph);

TF_Tensor* float_scalar(float value);
TF_Tensor* float_vector(const float* values, int64_t count);
TF_Tensor* int_scalar(int32_t value);
float take_float(TF_Tensor* tensor);  // Its first element, or NaN for null. It deletes the tensor.

TF_Session* new_session(TF_Graph* graph);
// Runs in a session of its own. With a null operation in `fed`, nothing is fed.
TF_Tensor* evaluate(TF_Graph* graph, TF_Output fetch, TF_Output fed, float value);
bool contains(const TF_Buffer* buffer, const char* text);

void test_tensors(void);
void test_operations(void);
void test_attributes(void);
void test_imports(void);
void test_gradients_and_loops(void);
void test_functions(void);
void test_sessions(void);
void test_saved_model(const char* folder);
void test_misuse(void);
void test_registry(void);
void test_op_library(const char* path);
