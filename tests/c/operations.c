#include "support.h"

static void test_edges(TF_Graph* graph, TF_Output x) {
  TF_Operation* start = finish(TF_NewOperation(graph, "NoOp", "start")).oper;
  TF_OperationDescription* description = TF_NewOperation(graph, "AddN", "sum");
  TF_AddInputList(description, (TF_Output[]){x, x, x}, 3);
  TF_AddControlInput(description, start);
  TF_SetDevice(description, "/cpu:0");
  TF_ColocateWith(description, x.oper);
  TF_Operation* sum = finish(description).oper;

  CHECK(TF_GraphOperationByName(graph, "sum") == sum && TF_GraphOperationByName(graph, "none") == NULL);
  CHECK_TEXT(TF_OperationName(sum), "sum");
  CHECK_TEXT(TF_OperationOpType(sum), "AddN");
  CHECK_TEXT(TF_OperationDevice(sum), "/cpu:0");
  CHECK(TF_OperationNumInputs(sum) == 3 && TF_OperationInputListLength(sum, "inputs", status) == 3);
  CHECK(TF_OperationNumOutputs(sum) == 1 && TF_OperationOutputListLength(sum, "sum", status) == 1);
  CHECK(TF_OperationOutputListLength(sum, "none", status) == -1 && TF_GetCode(status) == TF_INVALID_ARGUMENT);
  CHECK(TF_OperationInput((TF_Input){sum, 2}).oper == x.oper);

  TF_Input consumers[2];
  CHECK(TF_OperationOutputNumConsumers(x) == 3 && TF_OperationOutputConsumers(x, consumers, 2) == 3);
  CHECK(consumers[1].oper == sum && consumers[0].index != consumers[1].index);
  TF_Operation* other = NULL;
  CHECK(TF_OperationNumControlInputs(sum) == 1 && TF_OperationGetControlInputs(sum, &other, 1) == 1 && other == start);
  CHECK(TF_OperationNumControlOutputs(start) == 1 && TF_OperationGetControlOutputs(start, &other, 1) == 1);
  CHECK(other == sum && operation_count(graph) == 3);

  TF_Buffer* node = TF_NewBuffer();
  CHECK_OK(TF_OperationToNodeDef(sum, node, status));
  CHECK(contains(node, "^start") && contains(node, "loc:@x"));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_OperationToNodeDef(sum, node, status));
  TF_DeleteBuffer(node);

  const TF_Output variable = scalar_variable(graph, "v");
  TF_Operation* assign = binary(graph, "Assign", "assign", variable, x).oper;
  TF_Operation* read = unary(graph, "Identity", "read", variable).oper;
  CHECK(TF_OperationOutputType(variable) == TF_FLOAT + 100);
  CHECK(TF_OperationInputType((TF_Input){assign, 0}) == TF_FLOAT + 100);
  CHECK(TF_OperationInputType((TF_Input){read, 0}) == TF_FLOAT);
}

static void test_shapes(TF_Graph* graph) {
  const TF_Output y = placeholder(graph, "y", TF_FLOAT);
  CHECK(TF_GraphGetTensorNumDims(graph, y, status) == -1);
  CHECK_OK(TF_GraphSetTensorShape(graph, y, (int64_t[]){-1, 3}, 2, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphSetTensorShape(graph, y, (int64_t[]){-1, 4}, 2, status));
  const TF_Output negated = unary(graph, "Neg", "negated", y);
  int64_t dims[2];
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphGetTensorShape(graph, negated, dims, 1, status));
  CHECK_OK(TF_GraphGetTensorShape(graph, negated, dims, 2, status));
  CHECK(dims[0] == -1 && dims[1] == 3);

  TF_Tensor* value = NULL;
  CHECK(!TF_TryEvaluateConstant(graph, negated, &value, status) && TF_GetCode(status) == TF_OK);
  const TF_Output root = unary(graph, "Sqrt", "root", constant(graph, "nine", float_scalar(9)));
  CHECK(TF_TryEvaluateConstant(graph, root, &value, status) && take_float(value) == 3);
}

static void check_refused(TF_Graph* graph, const char* type, const char* name, TF_Output x, TF_Output y) {
  TF_OperationDescription* description = TF_NewOperation(graph, type, name);
  TF_AddInput(description, x);
  TF_AddInput(description, y);
  CHECK(TF_FinishOperation(description, status) == NULL && TF_GetCode(status) == TF_INVALID_ARGUMENT &&
        strstr(TF_Message(status), name) != NULL);
}

static void test_mistakes(TF_Graph* graph, TF_Output x) {
  const TF_Output integer = placeholder(graph, "integer", TF_INT32);
  const int count = operation_count(graph);
  check_refused(graph, "NoSuchOp", "NoSuchOp", x, x);
  check_refused(graph, "Add", "sum", x, x);
  check_refused(graph, "Add", "mixed", x, integer);
  check_refused(graph, "Neg", "too_many", x, x);
  check_refused(graph, "ConcatV2", "not_a_list", x, integer);
  check_refused(graph, "Add", "int", integer, output(integer.oper, 1));
  CHECK(operation_count(graph) == count);
}

void test_operations(void) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = placeholder(graph, "x", TF_FLOAT);
  test_edges(graph, x);
  test_shapes(graph);
  test_mistakes(graph, x);
  TF_DeleteGraph(graph);
}
