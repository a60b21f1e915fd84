// Graphs, their static shapes, gradients and loops. Any number of threads may use one graph.
#pragma once

#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Graph TF_Graph;
typedef struct TF_Operation TF_Operation;  // It belongs to its graph.

typedef struct TF_Input {
  TF_Operation* oper;
  int index;
} TF_Input;

typedef struct TF_Output {
  TF_Operation* oper;
  int index;
} TF_Output;

TF_Graph* TF_NewGraph(void);
// The operations last until the graph's sessions are deleted too.
void TF_DeleteGraph(TF_Graph* graph);

// Null if there is none.
TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* oper_name);
// Start with `*pos` at 0. Returns null after the last.
TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* pos);

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* output_graph_def, TF_Status* status);
// Of an op type, or of one of the graph's functions.
void TF_GraphGetOpDef(TF_Graph* graph, const char* op_name, TF_Buffer* output_op_def, TF_Status* status);
void TF_GraphVersions(TF_Graph* graph, TF_Buffer* output_version_def, TF_Status* status);

// In all shapes, -1 is an unknown extent or rank. Setting one adds to what is known, and must not contradict it.
void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims, TF_Status* status);
int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status);
void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims, TF_Status* status);

// Returns 1, and a new tensor in `*result`, if the value depends on no feed and no state.
unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result, TF_Status* status);

// Fills `dy` with the gradient of the sum of all `y` for each `x`. `dx` is null, or holds a weight for each `y`.
// An `x` that no `y` depends on is an error. One that only gets no gradient has a null `oper` in `dy`.
void TF_AddGradients(TF_Graph* g, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* dx, TF_Status* status,
                     TF_Output* dy);
// `prefix` is a name scope that is not yet in use, or null.
void TF_AddGradientsWithPrefix(TF_Graph* g, const char* prefix, TF_Output* y, int ny, TF_Output* x, int nx,
                               TF_Output* dx, TF_Status* status, TF_Output* dy);

// A loop in the making. Build its condition and its body in the two graphs, from their inputs. Then set `cond_output`,
// `body_outputs` and `name`, and call TF_FinishWhile or TF_AbortWhile. Either frees all that it points to but the name.
typedef struct TF_WhileParams {
  const int ninputs;
  TF_Graph* const cond_graph;
  const TF_Output* const cond_inputs;
  TF_Output cond_output;
  TF_Graph* const body_graph;
  const TF_Output* const body_inputs;
  TF_Output* const body_outputs;
  const char* name;
} TF_WhileParams;

TF_WhileParams TF_NewWhile(TF_Graph* g, TF_Output* inputs, int ninputs, TF_Status* status);
// Fills `outputs` with the values after the loop.
void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status, TF_Output* outputs);
void TF_AbortWhile(const TF_WhileParams* params);

#ifdef __cplusplus
}
#endif
