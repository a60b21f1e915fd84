#include "support.h"

// name(x) = type(x)
static TF_Function* unary_function(const char* name, const char* type, unsigned char appends_hash) {
  TF_Graph* body = TF_NewGraph();
  const TF_Output x = placeholder(body, "x", TF_FLOAT);
  const TF_Output y = unary(body, type, "y", x);
  TF_Function* function = NULL;
  CHECK_OK(function = TF_GraphToFunction(body, name, appends_hash, -1, NULL, 1, &x, 1, &y, (const char*[]){"answer"},
                                         NULL, "Says what it does.", status));
  TF_DeleteGraph(body);
  return function;
}

// A gradient function that scales by 100, whatever x is. Its body is only part of a graph.
static TF_Function* steep_gradient(void) {
  TF_Graph* body = TF_NewGraph();
  const TF_Output x = placeholder(body, "x", TF_FLOAT);
  const TF_Output inputs[] = {x, unary(body, "Neg", "left_out", x)};
  const TF_Output hundred = constant(body, "hundred", float_scalar(100));
  const TF_Output y = binary(body, "Mul", "y", inputs[1], hundred);
  const TF_Operation* operations[] = {hundred.oper, y.oper, finish(TF_NewOperation(body, "NoOp", "effect")).oper};
  CHECK(TF_GraphToFunction(body, "steep", 0, 1, &operations[1], 2, inputs, 1, &y, NULL, NULL, NULL, status) == NULL);
  TF_Function* function = NULL;
  CHECK_OK(function =
               TF_GraphToFunctionWithControlOutputs(body, "steep", 0, 3, operations, 2, inputs, 1, &y, NULL, 1,
                                                    &operations[2], (const char*[]){"done"}, NULL, NULL, status));
  TF_DeleteGraph(body);
  return function;
}

static void test_definitions(TF_Function* square) {
  CHECK_OK(TF_FunctionSetAttrValueProto(square, "_note", "\x12\x02hi", 4, status));
  TF_Buffer* definition = TF_NewBuffer();
  CHECK_OK(TF_FunctionToFunctionDef(square, definition, status));
  CHECK(contains(definition, "answer") && contains(definition, "Says what it does."));
  TF_Function* copy = TF_FunctionImportFunctionDef(definition->data, definition->length, status);
  CHECK_TEXT(TF_FunctionName(copy), "square_it");
  TF_Buffer* note = TF_NewBuffer();
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_FunctionGetAttrValueProto(copy, "_none", note, status));
  CHECK((TF_FunctionGetAttrValueProto(copy, "_note", note, status), contains(note, "hi")));
  TF_DeleteBuffer(note);
  TF_DeleteBuffer(definition);
  TF_DeleteFunction(copy);

  TF_Function* first = unary_function("hashed", "Neg", 1);
  TF_Function* second = unary_function("hashed", "Abs", 1);
  CHECK(strcmp(TF_FunctionName(first), TF_FunctionName(second)) != 0);
  TF_DeleteFunction(first);
  TF_DeleteFunction(second);
}

static void test_calls(TF_Graph* graph) {
  TF_Output x = placeholder(graph, "x", TF_FLOAT);
  TF_Output y = unary(graph, "square_it", "call", x);
  CHECK(take_float(evaluate(graph, y, x, 3)) == 9);

  TF_OperationDescription* call = TF_NewOperation(graph, "PartitionedCall", "partitioned");
  TF_AddInputList(call, &y, 1);
  TF_SetAttrTypeList(call, "Tout", (TF_DataType[]){TF_FLOAT}, 1);
  TF_SetAttrFuncName(call, "f", "square_it", 9);
  CHECK(take_float(evaluate(graph, finish(call), x, 3)) == 81);

  TF_Output slope = {0};
  CHECK_OK(TF_AddGradients(graph, &y, 1, &x, 1, NULL, status, &slope));
  CHECK(slope.oper != NULL && take_float(evaluate(graph, slope, x, 3)) == 100);
}

static void test_export(TF_Graph* graph) {
  TF_Buffer* graph_def = graph_def_of(graph);
  TF_Graph* copy = TF_NewGraph();
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  CHECK_OK(TF_GraphImportGraphDef(copy, graph_def, options, status));
  TF_Buffer* signature = TF_NewBuffer();
  CHECK((TF_GraphGetOpDef(copy, "square_it", signature, status), contains(signature, "answer")));
  TF_DeleteBuffer(signature);
  const TF_Output y = unary(copy, "square_it", "again", output(TF_GraphOperationByName(copy, "call"), 0));
  CHECK(take_float(evaluate(copy, y, output(TF_GraphOperationByName(copy, "x"), 0), 2)) == 16);
  TF_DeleteImportGraphDefOptions(options);
  TF_DeleteGraph(copy);
  TF_DeleteBuffer(graph_def);
}

void test_functions(void) {
  TF_Function* square = unary_function("square_it", "Square", 0);
  TF_Function* namesake = unary_function("square_it", "Neg", 0);
  TF_Function* gradient = steep_gradient();
  test_definitions(square);

  TF_Graph* graph = TF_NewGraph();
  CHECK_OK(TF_GraphCopyFunction(graph, square, gradient, status));
  CHECK_OK(TF_GraphCopyFunction(graph, square, NULL, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_GraphCopyFunction(graph, namesake, NULL, status));
  TF_DeleteFunction(square);
  TF_DeleteFunction(namesake);
  TF_DeleteFunction(gradient);
  TF_Function* listed = NULL;
  CHECK(TF_GraphNumFunctions(graph) == 2 && TF_GraphGetFunctions(graph, &listed, 1, status) == 1);
  TF_DeleteFunction(listed);
  test_calls(graph);
  test_export(graph);
  TF_DeleteGraph(graph);
}
