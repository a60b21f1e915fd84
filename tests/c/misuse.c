// Null places for results, and memory that the caller goes on using.
#include "support.h"

static void test_null_places(void) {
  TF_Graph* graph = TF_NewGraph();
  TF_OperationDescription* description = TF_NewOperation(graph, "Placeholder", "x");
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_SetAttrString(description, "_word", "word", 4);
  TF_SetAttrStringList(description, "_words", (const void*[]){"word"}, (size_t[]){4}, 1);
  TF_SetAttrShapeList(description, "_shapes", (const int64_t*[]){(int64_t[]){2}}, (int[]){1}, 1);
  TF_Output x = finish(description);
  int64_t room[4];
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_OperationGetAttrString(x.oper, "_word", NULL, 4, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_OperationGetAttrStringList(x.oper, "_words", NULL, NULL, 1, room, 4, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_OperationGetAttrShapeList(x.oper, "_shapes", NULL, NULL, 1, room, 4, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_TryEvaluateConstant(graph, x, NULL, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_StringDecode("\1a", 2, NULL, NULL, status));
  CHECK(TF_GraphNextOperation(graph, NULL) == NULL);

  description = TF_NewOperation(graph, "NoOp", "no_lengths");
  TF_SetAttrStringList(description, "_words", (const void*[]){"word"}, NULL, 1);
  TF_SetAttrShapeList(description, "_shapes", (const int64_t*[]){room}, NULL, 1);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_FinishOperation(description, status));

  TF_WhileParams loop = TF_NewWhile(graph, &x, 1, status);
  loop.name = "loop";
  loop.cond_output = binary(loop.cond_graph, "Less", "less", loop.cond_inputs[0], loop.cond_inputs[0]);
  loop.body_outputs[0] = loop.body_inputs[0];
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_FinishWhile(&loop, status, NULL));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_AddGradients(graph, &x, 1, &x, 1, NULL, status, NULL));
  CHECK(operation_count(graph) == 1);

  size_t position = 0;
  CHECK(TF_GraphNextOperation(graph, &position) == x.oper && position == 2);  // As in TensorFlow.
  TF_DeleteGraph(graph);
}

static TF_Tensor* fetch(TF_Session* session, TF_Output wanted) {
  TF_Tensor* result = NULL;
  CHECK_OK(TF_SessionRun(session, NULL, NULL, NULL, 0, &wanted, &result, 1, NULL, 0, NULL, status));
  return result;
}

static void test_reused_memory(void) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = placeholder(graph, "x", TF_FLOAT);
  const TF_Output variable = scalar_variable(graph, "variable");
  const TF_Output one = constant(graph, "one", float_scalar(1));
  const TF_Operation* assign = binary(graph, "Assign", "assign", variable, x).oper;
  const TF_Output increment = binary(graph, "AssignAdd", "increment", variable, one);
  TF_Session* session = new_session(graph);

  TF_Tensor* feed = float_scalar(5);
  float* fed = TF_TensorData(feed);
  CHECK_OK(TF_SessionRun(session, NULL, &x, &feed, 1, NULL, NULL, 0, &assign, 1, NULL, status));
  *fed = 50;
  TF_Tensor* before = fetch(session, variable);
  CHECK(take_float(fetch(session, increment)) == 6);
  CHECK(take_float(before) == 5 && take_float(feed) == 50);

  for (int i = 0; i < 2; ++i) {
    TF_Tensor* scribbled = fetch(session, i == 0 ? variable : one);
    *(float*)TF_TensorData(scribbled) = 100;
    TF_DeleteTensor(scribbled);
  }
  CHECK(take_float(fetch(session, variable)) == 6);
  CHECK(take_float(fetch(session, one)) == 1);
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
}

void test_misuse(void) {
  test_null_places();
  test_reused_memory();
}
