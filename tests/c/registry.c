#include "support.h"

static bool take_if_contains(TF_Buffer* buffer, const char* text) {
  const bool is_there = buffer != NULL && contains(buffer, text);
  TF_DeleteBuffer(buffer);
  return is_there;
}

static void put(TF_ApiDefMap* map, const char* text) { TF_ApiDefMapPut(map, text, strlen(text), status); }

static void test_api_defs(TF_Buffer* ops) {
  TF_ApiDefMap* map = TF_NewApiDefMap(ops, status);
  CHECK_OK(put(map,
               "op {\n"
               "  graph_op_name: \"MatMul\"\n"
               "  in_arg { name: \"a\" rename_to: \"left\" }\n"
               "  description: <<END\n"
               "Multiplies `a`,\n"
               "\"as is\".\n"
               "END\n"
               "}\n"));
  CHECK_CODE(TF_INVALID_ARGUMENT, put(map, "op { graph_op_name: "));
  CHECK_CODE(TF_FAILED_PRECONDITION, put(map, "op { graph_op_name: 'MatMul' arg_order: 'b' }"));
  CHECK(take_if_contains(TF_ApiDefMapGet(map, "MatMul", 6, status), "Multiplies `left`,\n\"as is\"."));
  CHECK(take_if_contains(TF_ApiDefMapGet(map, "Conv2D", 6, status), "strides"));
  CHECK(TF_ApiDefMapGet(map, "NoSuchOp", 8, status) == NULL);
  CHECK_CODE(TF_FAILED_PRECONDITION, put(map, ""));
  TF_DeleteApiDefMap(map);
}

void test_registry(void) {
  CHECK(strncmp(TF_Version(), "1.15.", 5) == 0);
  TF_Buffer* ops = TF_GetAllOpList();
  test_api_defs(ops);
  CHECK(take_if_contains(ops, "SparseSoftmaxCrossEntropyWithLogits"));
  CHECK(take_if_contains(TF_GetAllRegisteredKernels(status), "Conv2D"));
  CHECK(take_if_contains(TF_GetRegisteredKernelsForOp("MatMul", status), "CPU"));
  CHECK(!take_if_contains(TF_GetRegisteredKernelsForOp("NoSuchOp", status), "CPU"));

  TF_Graph* graph = TF_NewGraph();
  TF_Buffer* op = TF_NewBuffer();
  CHECK_CODE(TF_NOT_FOUND, TF_GraphGetOpDef(graph, "NoSuchOp", op, status));
  CHECK_OK(TF_GraphGetOpDef(graph, "MatMul", op, status));
  CHECK(take_if_contains(op, "transpose_b"));
  TF_DeleteGraph(graph);
}

void test_op_library(const char* path) {
  CHECK_CODE(TF_NOT_FOUND, TF_LoadLibrary("./no_such_library.so", status));
  TF_Library* library = NULL;
  CHECK_OK(library = TF_LoadLibrary(path, status));
  const TF_Buffer ops = TF_GetOpList(library);
  CHECK(contains(&ops, "Halve") && !contains(&ops, "MatMul"));
  TF_DeleteLibraryHandle(library);

  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = placeholder(graph, "x", TF_FLOAT);
  CHECK(take_float(evaluate(graph, unary(graph, "Halve", "half", x), x, 7)) == 3.5F);
  TF_DeleteGraph(graph);
}
