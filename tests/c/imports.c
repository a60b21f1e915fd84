#include "support.h"

// y = 3 * x, after `gate`.
static TF_Buffer* tripling_graph_def(void) {
  TF_Graph* graph = TF_NewGraph();
  TF_OperationDescription* description = TF_NewOperation(graph, "Mul", "y");
  TF_AddInput(description, placeholder(graph, "x", TF_FLOAT));
  TF_AddInput(description, constant(graph, "three", float_scalar(3)));
  TF_AddControlInput(description, finish(TF_NewOperation(graph, "NoOp", "gate")).oper);
  finish(description);
  TF_Buffer* versions = TF_NewBuffer();
  CHECK_OK(TF_GraphVersions(graph, versions, status));
  CHECK(contains(versions, "\x08\x86\x01"));  // producer: 134
  TF_DeleteBuffer(versions);
  TF_Buffer* graph_def = graph_def_of(graph);
  TF_DeleteGraph(graph);
  return graph_def;
}

static TF_Operation* first_control_input(TF_Operation* operation) {
  TF_Operation* input = NULL;
  TF_OperationGetControlInputs(operation, &input, 1);
  return input;
}

static void test_names(TF_Graph* graph, const TF_Buffer* graph_def) {
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  TF_Output y;
  CHECK_OK(TF_GraphImportGraphDefWithReturnOutputs(graph, graph_def, options, &y, 1, status));
  CHECK(take_float(evaluate(graph, y, output(TF_GraphOperationByName(graph, "x"), 0), 2)) == 6);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphImportGraphDefWithReturnOutputs(graph, graph_def, options, &y, 1, status));

  TF_ImportGraphDefOptionsSetUniquifyNames(options, 1);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphImportGraphDefWithReturnOutputs(graph, graph_def, options, &y, 0, status));
  CHECK_OK(TF_GraphImportGraphDefWithReturnOutputs(graph, graph_def, options, &y, 1, status));
  CHECK_TEXT(TF_OperationName(y.oper), "y_1");

  TF_ImportGraphDefOptionsSetUniquifyNames(options, 0);
  TF_ImportGraphDefOptionsSetUniquifyPrefix(options, 1);
  TF_ImportGraphDefOptionsSetPrefix(options, "copy");
  CHECK_OK(TF_GraphImportGraphDefWithReturnOutputs(graph, graph_def, options, &y, 1, status));
  CHECK_TEXT(TF_OperationName(y.oper), "copy/y");
  CHECK_OK(TF_GraphImportGraphDefWithReturnOutputs(graph, graph_def, options, &y, 1, status));
  CHECK_TEXT(TF_OperationName(y.oper), "copy_1/y");
  TF_DeleteImportGraphDefOptions(options);
}

static void test_mappings(TF_Graph* graph, const TF_Buffer* graph_def) {
  const TF_Output five = constant(graph, "five", float_scalar(5));
  TF_Operation* before = finish(TF_NewOperation(graph, "NoOp", "before")).oper;
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_ImportGraphDefOptionsSetPrefix(options, "mapped");
  TF_ImportGraphDefOptionsSetDefaultDevice(options, "/device:CPU:0");
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, five);
  TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 2, five);
  TF_ImportGraphDefOptionsRemapControlDependency(options, "gate", five.oper);
  TF_ImportGraphDefOptionsAddControlDependency(options, before);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "x", 0);
  TF_ImportGraphDefOptionsAddReturnOperation(options, "three");
  CHECK(TF_ImportGraphDefOptionsNumReturnOutputs(options) == 2);
  CHECK(TF_ImportGraphDefOptionsNumReturnOperations(options) == 1);
  TF_ImportGraphDefResults* results = TF_GraphImportGraphDefWithResults(graph, graph_def, options, status);
  TF_DeleteImportGraphDefOptions(options);

  int count = 0;
  TF_Output* outputs = NULL;
  TF_ImportGraphDefResultsReturnOutputs(results, &count, &outputs);
  CHECK(count == 2 && outputs[1].oper == five.oper && first_control_input(outputs[0].oper) == five.oper);
  CHECK(take_float(evaluate(graph, outputs[0], output(NULL, 0), 0)) == 15);
  TF_Operation** operations = NULL;
  TF_ImportGraphDefResultsReturnOperations(results, &count, &operations);
  CHECK(count == 1 && first_control_input(operations[0]) == before);
  CHECK_TEXT(TF_OperationDevice(operations[0]), "/device:CPU:0");
  const char** names = NULL;
  int* indexes = NULL;
  TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &count, &names, &indexes);
  CHECK(count == 1 && strcmp(names[0], "absent") == 0 && indexes[0] == 2);
  TF_DeleteImportGraphDefResults(results);
}

static void test_failures(TF_Graph* graph, const TF_Buffer* graph_def) {
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_ImportGraphDefOptionsSetPrefix(options, "failed");
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, placeholder(graph, "integer", TF_INT32));
  const int count = operation_count(graph);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphImportGraphDef(graph, graph_def, options, status));
  const TF_Buffer cut_short = {graph_def->data, 10, NULL};
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphImportGraphDef(graph, &cut_short, options, status));
  CHECK(operation_count(graph) == count);
  TF_DeleteImportGraphDefOptions(options);
}

void test_imports(void) {
  TF_Buffer* graph_def = tripling_graph_def();
  TF_Graph* graph = TF_NewGraph();
  test_names(graph, graph_def);
  test_mappings(graph, graph_def);
  test_failures(graph, graph_def);
  TF_DeleteGraph(graph);
  TF_DeleteBuffer(graph_def);
}
