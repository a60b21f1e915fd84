#include "support.h"

static void test_gradients(TF_Graph* graph, TF_Output x) {
  TF_Output cube = binary(graph, "Mul", "cube", unary(graph, "Square", "square", x), x);
  TF_Output slope;
  CHECK_OK(TF_AddGradients(graph, &cube, 1, &x, 1, NULL, status, &slope));
  CHECK(strncmp(TF_OperationName(slope.oper), "gradients/", 10) == 0);
  CHECK(take_float(evaluate(graph, slope, x, 2)) == 12);

  TF_Output weight = constant(graph, "weight", float_scalar(10));
  CHECK_OK(TF_AddGradientsWithPrefix(graph, "weighted", &cube, 1, &x, 1, &weight, status, &slope));
  CHECK(strncmp(TF_OperationName(slope.oper), "weighted/", 9) == 0);
  CHECK(take_float(evaluate(graph, slope, x, 2)) == 120);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_AddGradientsWithPrefix(graph, "weighted", &cube, 1, &x, 1, NULL, status, &slope));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_AddGradients(graph, &cube, 1, &weight, 1, NULL, status, &slope));

  TF_Output size = unary(graph, "Size", "size", x);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_AddGradients(graph, &size, 1, &x, 1, NULL, status, &slope));

  TF_Output stopped[] = {unary(graph, "StopGradient", "stopped", x),
                         unary(graph, "StopGradient", "stopped_size", size)};
  CHECK_OK(TF_AddGradients(graph, &stopped[1], 1, &x, 1, NULL, status, &slope));
  CHECK_OK(TF_AddGradients(graph, stopped, 2, &x, 1, NULL, status, &slope));
  CHECK(slope.oper == NULL);
}

// Its first variable counts to `limit`. The caller gives the next value of its second.
static TF_WhileParams counted_loop(TF_Graph* graph, const char* name, TF_Output value, int limit) {
  char start[32];
  snprintf(start, sizeof start, "%s_start", name);
  TF_Output inputs[] = {constant(graph, start, int_scalar(0)), value};
  TF_WhileParams loop = TF_NewWhile(graph, inputs, 2, status);
  loop.name = name;
  const TF_Output end = constant(loop.cond_graph, "limit", int_scalar(limit));
  loop.cond_output = binary(loop.cond_graph, "Less", "goes_on", loop.cond_inputs[0], end);
  const TF_Output one = constant(loop.body_graph, "one", int_scalar(1));
  loop.body_outputs[0] = binary(loop.body_graph, "Add", "count", loop.body_inputs[0], one);
  return loop;
}

static TF_Output finish_loop(const TF_WhileParams* loop, TF_Output next) {
  loop->body_outputs[1] = next;
  TF_Output results[2];
  CHECK_OK(TF_FinishWhile(loop, status, results));
  return results[1];
}

static void test_differentiated_loop(TF_Graph* graph, TF_Output x) {
  const TF_WhileParams loop = counted_loop(graph, "squares", x, 3);
  TF_Output eighth_power = finish_loop(&loop, unary(loop.body_graph, "Square", "next", loop.body_inputs[1]));
  CHECK(take_float(evaluate(graph, eighth_power, x, 2)) == 256);
  TF_Output slope;
  CHECK_OK(TF_AddGradients(graph, &eighth_power, 1, &x, 1, NULL, status, &slope));
  CHECK(slope.oper != NULL && take_float(evaluate(graph, slope, x, 2)) == 8 * 128);
}

static void test_nested_loops(TF_Graph* graph, TF_Output x) {
  const TF_WhileParams outer = counted_loop(graph, "outer", x, 2);
  const TF_WhileParams inner = counted_loop(outer.body_graph, "inner", outer.body_inputs[1], 3);
  const TF_Output doubled = binary(inner.body_graph, "Add", "next", inner.body_inputs[1], inner.body_inputs[1]);
  const TF_Output result = finish_loop(&outer, finish_loop(&inner, doubled));
  CHECK(take_float(evaluate(graph, result, x, 1)) == 64);
}

static void test_growing_loop(TF_Graph* graph) {
  const TF_WhileParams loop = counted_loop(graph, "grows", constant(graph, "seed", float_vector((float[]){1}, 1)), 3);
  TF_OperationDescription* concat = TF_NewOperation(loop.body_graph, "ConcatV2", "next");
  TF_AddInputList(concat, (TF_Output[]){loop.body_inputs[1], loop.body_inputs[1]}, 2);
  TF_AddInput(concat, constant(loop.body_graph, "axis", int_scalar(0)));
  TF_Tensor* grown = evaluate(graph, finish_loop(&loop, finish(concat)), output(NULL, 0), 0);
  CHECK(grown != NULL && TF_Dim(grown, 0) == 8);
  TF_DeleteTensor(grown);
}

static void test_failed_loops(TF_Graph* graph, TF_Output x) {
  const TF_WhileParams aborted = counted_loop(graph, "aborted", x, 1);
  const TF_WhileParams unfinished = counted_loop(graph, "unfinished", x, 1);
  const TF_WhileParams mixed = counted_loop(graph, "mixed", x, 1);
  mixed.body_outputs[1] = mixed.body_inputs[0];
  const int count = operation_count(graph);
  TF_Output results[2];
  TF_AbortWhile(&aborted);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_FinishWhile(&unfinished, status, results));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_FinishWhile(&mixed, status, results));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_NewWhile(graph, NULL, 0, status));
  CHECK(operation_count(graph) == count);
}

void test_gradients_and_loops(void) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = placeholder(graph, "x", TF_FLOAT);
  test_gradients(graph, x);
  test_nested_loops(graph, x);
  test_growing_loop(graph);
  test_differentiated_loop(graph, x);
  test_failed_loops(graph, x);
  TF_DeleteGraph(graph);
}
