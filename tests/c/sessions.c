#include "support.h"

static const char kOneThread[] = "\x10\x01";      // A ConfigProto.
static const TF_Buffer kTrace = {"\x08\x03", 2};  // RunOptions.
static const TF_Buffer kTimeOut = {"\x10\x05", 2};

// A counter, and sum = (counter += 1) + a, and product = sum * b.
typedef struct Model {
  TF_Graph* graph;
  TF_Output a, b, counter, sum, product;
  const TF_Operation* reset;
} Model;

static Model new_model(void) {
  TF_Graph* graph = TF_NewGraph();
  Model model = {graph, placeholder(graph, "a", TF_FLOAT), placeholder(graph, "b", TF_FLOAT)};
  model.counter = scalar_variable(graph, "counter");
  model.reset = binary(graph, "Assign", "reset", model.counter, constant(graph, "zero", float_scalar(0))).oper;
  const TF_Output counted = binary(graph, "AssignAdd", "count", model.counter, constant(graph, "one", float_scalar(1)));
  model.sum = binary(graph, "Add", "sum", counted, model.a);
  model.product = binary(graph, "Mul", "product", model.sum, model.b);
  return model;
}

static float run(TF_Session* session, const TF_Buffer* options, TF_Output fetch, TF_Buffer* metadata) {
  TF_Tensor* result = NULL;
  TF_SessionRun(session, options, NULL, NULL, 0, &fetch, &result, 1, NULL, 0, metadata, status);
  return take_float(result);
}

static float step(TF_Session* session, const char* handle, TF_Output fed, float value, TF_Output fetch) {
  TF_Tensor* feed = float_scalar(value);
  TF_Tensor* result = NULL;
  TF_SessionPRun(session, handle, &fed, &feed, 1, &fetch, &result, 1, NULL, 0, status);
  TF_DeleteTensor(feed);
  return take_float(result);
}

static void test_partial_run(TF_Session* session, const Model* model) {
  const char* handle = NULL;
  CHECK_OK(TF_SessionPRunSetup(session, (TF_Output[]){model->a, model->b}, 2, (TF_Output[]){model->sum, model->product},
                               2, NULL, 0, &handle, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, step(session, handle, model->a, 10, model->product));
  CHECK(step(session, handle, model->a, 10, model->sum) == 11);
  CHECK_CODE(TF_INVALID_ARGUMENT, step(session, handle, model->a, 10, model->product));
  CHECK(step(session, handle, model->b, 2, model->product) == 22);
  CHECK(run(session, NULL, model->counter, NULL) == 1);
  TF_DeletePRunHandle(handle);
}

static void test_run_options(TF_Session* session, TF_Graph* graph) {
  TF_OperationDescription* random = TF_NewOperation(graph, "RandomShuffle", "shuffled");
  TF_AddInput(random, constant(graph, "fours", float_vector((float[]){4, 4}, 2)));
  TF_Buffer* metadata = TF_NewBuffer();
  CHECK(run(session, &kTrace, finish(random), metadata) == 4 && contains(metadata, "shuffled = RandomShuffle(fours)"));
  TF_DeleteBuffer(metadata);
  TF_Buffer* untraced = TF_NewBuffer();
  CHECK(run(session, NULL, constant(graph, "five", float_scalar(5)), untraced) == 5);
  CHECK(untraced->data != NULL && untraced->length == 0);
  TF_DeleteBuffer(untraced);

  TF_OperationDescription* queue = TF_NewOperation(graph, "FIFOQueueV2", "empty");
  TF_SetAttrTypeList(queue, "component_types", (TF_DataType[]){TF_FLOAT}, 1);
  TF_OperationDescription* dequeue = TF_NewOperation(graph, "QueueDequeueV2", "waits");
  TF_AddInput(dequeue, finish(queue));
  TF_SetAttrTypeList(dequeue, "component_types", (TF_DataType[]){TF_FLOAT}, 1);
  const TF_Output waits = finish(dequeue);
  CHECK_CODE(TF_DEADLINE_EXCEEDED, run(session, &kTimeOut, waits, NULL));
}

// Programs feed batches to graphs that were frozen for one example.
static void test_feed_of_another_shape(TF_Session* session, TF_Graph* graph) {
  const TF_Output one_number = placeholder(graph, "one_number", TF_FLOAT);
  CHECK_OK(TF_GraphSetTensorShape(graph, one_number, (int64_t[]){1}, 1, status));
  const TF_Output squares = unary(graph, "Square", "squares", one_number);
  TF_Tensor* feed = float_vector((float[]){1, 2, 3}, 3);
  TF_Tensor* result = NULL;
  CHECK_OK(TF_SessionRun(session, NULL, &one_number, &feed, 1, &squares, &result, 1, NULL, 0, NULL, status));
  CHECK(result != NULL && TF_Dim(result, 0) == 3 && ((float*)TF_TensorData(result))[2] == 9);
  TF_DeleteTensor(result);
  TF_DeleteTensor(feed);
}

static void check_devices(TF_DeviceList* devices) {
  CHECK(TF_DeviceListCount(devices) == 1);
  CHECK_TEXT(TF_DeviceListName(devices, 0, status), "/job:localhost/replica:0/task:0/device:CPU:0");
  CHECK_TEXT(TF_DeviceListType(devices, 0, status), "CPU");
  CHECK(TF_DeviceListMemoryBytes(devices, 0, status) > 0 && TF_DeviceListIncarnation(devices, 0, status) != 0);
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_DeviceListName(devices, 9, status));
  TF_DeleteDeviceList(devices);
}

static void test_deprecated_session(const TF_SessionOptions* options, const TF_Buffer* model) {
  static const char kNegatedProduct[] = "\x0a\x1a\x0a\1n\x12\3Neg\x1a\7product\x2a\7\x0a\1T\x12\2\x30\1";
  TF_DeprecatedSession* session = TF_NewDeprecatedSession(options, status);
  CHECK_OK(TF_ExtendGraph(session, model->data, model->length, status));
  CHECK_OK(TF_ExtendGraph(session, kNegatedProduct, sizeof kNegatedProduct - 1, status));
  CHECK_OK(TF_Run(session, NULL, NULL, NULL, 0, NULL, NULL, 0, (const char*[]){"reset"}, 1, NULL, status));

  const char* inputs[] = {"a:0", "b:0"};
  const char* outputs[] = {"n:0"};
  TF_Tensor* feeds[] = {float_scalar(2), float_scalar(5)};
  TF_Tensor* result = NULL;
  CHECK_OK(TF_Run(session, NULL, inputs, feeds, 2, outputs, &result, 1, NULL, 0, NULL, status));
  CHECK(take_float(result) == -15);
  const char* handle = NULL;
  CHECK_OK(TF_PRunSetup(session, inputs, 2, outputs, 1, NULL, 0, &handle, status));
  CHECK_OK(TF_PRun(session, handle, inputs, feeds, 2, outputs, &result, 1, NULL, 0, status));
  CHECK(take_float(result) == -20);
  TF_DeletePRunHandle(handle);
  TF_DeleteTensor(feeds[0]);
  TF_DeleteTensor(feeds[1]);
  check_devices(TF_DeprecatedSessionListDevices(session, status));
  CHECK_OK(TF_CloseDeprecatedSession(session, status));
  CHECK_OK(TF_DeleteDeprecatedSession(session, status));
}

void test_sessions(void) {
  const Model model = new_model();
  TF_SessionOptions* options = TF_NewSessionOptions();
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_SetConfig(options, "\xff", 1, status));
  CHECK_OK(TF_SetConfig(options, kOneThread, 2, status));
  TF_Buffer* graph_def = graph_def_of(model.graph);
  test_deprecated_session(options, graph_def);
  TF_DeleteBuffer(graph_def);

  TF_Session* session = TF_NewSession(model.graph, options, status);
  TF_SetTarget(options, "elsewhere");
  CHECK_CODE(TF_NOT_FOUND, TF_NewSession(model.graph, options, status));
  TF_DeleteSessionOptions(options);
  CHECK_CODE(TF_FAILED_PRECONDITION, run(session, NULL, model.counter, NULL));
  CHECK_OK(TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, &model.reset, 1, NULL, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, run(session, NULL, model.a, NULL));
  test_partial_run(session, &model);
  test_run_options(session, model.graph);
  test_feed_of_another_shape(session, model.graph);
  check_devices(TF_SessionListDevices(session, status));

  TF_DeleteGraph(model.graph);
  CHECK(run(session, NULL, model.counter, NULL) == 1);
  CHECK_OK(TF_CloseSession(session, status));
  CHECK_CODE(TF_CANCELLED, run(session, NULL, model.counter, NULL));
  CHECK_OK(TF_DeleteSession(session, status));
}

// The model computes y = x * a variable of 1.5 * the line number, 2, of a word in an asset.
void test_saved_model(const char* folder) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Graph* graph = TF_NewGraph();
  const char* tags[] = {"serve", "gpu"};
  CHECK_CODE(TF_NOT_FOUND, TF_LoadSessionFromSavedModel(options, NULL, folder, tags, 2, graph, NULL, status));
  CHECK_CODE(TF_NOT_FOUND, TF_LoadSessionFromSavedModel(options, NULL, "no_model", tags, 1, graph, NULL, status));
  TF_Buffer* meta_graph = TF_NewBuffer();
  TF_Session* session = TF_LoadSessionFromSavedModel(options, NULL, folder, tags, 1, graph, meta_graph, status);
  CHECK(session != NULL && contains(meta_graph, "serving_default"));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_LoadSessionFromSavedModel(options, NULL, folder, tags, 1, graph, NULL, status));

  const TF_Output x = output(TF_GraphOperationByName(graph, "x"), 0);
  const TF_Output y = output(TF_GraphOperationByName(graph, "y"), 0);
  TF_Tensor* feed = float_scalar(5);
  TF_Tensor* result = NULL;
  CHECK_OK(TF_SessionRun(session, NULL, &x, &feed, 1, &y, &result, 1, NULL, 0, NULL, status));
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
  CHECK(take_float(result) == 15);
  TF_DeleteTensor(feed);
  TF_DeleteBuffer(meta_graph);
  TF_DeleteSessionOptions(options);
}
