// Any op takes any attribute whose name starts with an underscore.
#include "support.h"

static const char kShapeOfFive[] = "\x12\x02\x08\x05";  // A TensorShapeProto.
static const char kSeven[] = "\x18\x07";                // An AttrValue.

static TF_Operation* with_all_kinds(TF_Graph* graph) {
  TF_OperationDescription* op = TF_NewOperation(graph, "NoOp", "all_kinds");
  TF_SetAttrString(op, "_string", "a\0b", 3);
  TF_SetAttrStringList(op, "_strings", (const void*[]){"one", "three"}, (size_t[]){3, 5}, 2);
  TF_SetAttrInt(op, "_int", -(1LL << 40));
  TF_SetAttrIntList(op, "_ints", (int64_t[]){1, 2, 3}, 3);
  TF_SetAttrFloat(op, "_float", 0.1F);
  TF_SetAttrFloatList(op, "_floats", (float[]){0.5F, 1.5F}, 2);
  TF_SetAttrBool(op, "_bool", 1);
  TF_SetAttrBoolList(op, "_bools", (unsigned char[]){0, 1}, 2);
  TF_SetAttrType(op, "_type", TF_HALF);
  TF_SetAttrTypeList(op, "_types", (TF_DataType[]){TF_BOOL, TF_STRING}, 2);
  TF_SetAttrShape(op, "_shape", (int64_t[]){-1, 4}, 2);
  TF_SetAttrShape(op, "_unknown", NULL, -1);
  TF_SetAttrShapeList(op, "_shapes", (const int64_t*[]){NULL, (int64_t[]){2, 3}}, (int[]){-1, 2}, 2);
  CHECK_OK(TF_SetAttrTensorShapeProto(op, "_proto", kShapeOfFive, 4, status));
  CHECK_OK(
      TF_SetAttrTensorShapeProtoList(op, "_protos", (const void*[]){"", kShapeOfFive}, (size_t[]){0, 4}, 2, status));
  CHECK_OK(TF_SetAttrValueProto(op, "_value", kSeven, 2, status));
  TF_Tensor* tensors[] = {float_scalar(1), float_scalar(2)};
  CHECK_OK(TF_SetAttrTensor(op, "_tensor", tensors[1], status));
  CHECK_OK(TF_SetAttrTensorList(op, "_tensors", tensors, 2, status));
  *(float*)TF_TensorData(tensors[1]) = 0;
  TF_DeleteTensor(tensors[0]);
  TF_DeleteTensor(tensors[1]);
  return finish(op).oper;
}

static bool has_metadata(TF_Operation* op, const char* name, TF_AttrType type, int64_t list_size, int64_t total_size) {
  const TF_AttrMetadata found = TF_OperationGetAttrMetadata(op, name, status);
  return TF_GetCode(status) == TF_OK && found.type == type && found.is_list == (list_size >= 0) &&
         found.list_size == list_size && found.total_size == total_size;
}

static void test_numbers(TF_Operation* op) {
  int64_t ints[2];
  CHECK(has_metadata(op, "_int", TF_ATTR_INT, -1, -1) && has_metadata(op, "_ints", TF_ATTR_INT, 3, -1));
  CHECK((TF_OperationGetAttrInt(op, "_int", ints, status), ints[0] == -(1LL << 40)));
  CHECK((TF_OperationGetAttrInt(op, "_value", ints, status), ints[0] == 7));
  CHECK((TF_OperationGetAttrIntList(op, "_ints", ints, 2, status), ints[1] == 2));
  float floats[2];
  CHECK((TF_OperationGetAttrFloat(op, "_float", floats, status), floats[0] == 0.1F));
  CHECK((TF_OperationGetAttrFloatList(op, "_floats", floats, 2, status), floats[1] == 1.5F));
  unsigned char bools[2];
  CHECK((TF_OperationGetAttrBool(op, "_bool", bools, status), bools[0] == 1));
  CHECK((TF_OperationGetAttrBoolList(op, "_bools", bools, 2, status), bools[0] == 0 && bools[1] == 1));
  TF_DataType types[2];
  CHECK((TF_OperationGetAttrType(op, "_type", types, status), types[0] == TF_HALF));
  CHECK((TF_OperationGetAttrTypeList(op, "_types", types, 2, status), types[1] == TF_STRING));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_OperationGetAttrInt(op, "_float", ints, status));
  CHECK_CODE(TF_INVALID_ARGUMENT, TF_OperationGetAttrMetadata(op, "none", status));
}

static void test_strings(TF_Operation* op) {
  CHECK(has_metadata(op, "_string", TF_ATTR_STRING, -1, 3) && has_metadata(op, "_strings", TF_ATTR_STRING, 2, 8));
  char storage[8];
  CHECK((TF_OperationGetAttrString(op, "_string", storage, 8, status), memcmp(storage, "a\0b", 3) == 0));
  void* values[2];
  size_t lengths[2];
  CHECK_CODE(TF_INVALID_ARGUMENT,
             TF_OperationGetAttrStringList(op, "_strings", values, lengths, 2, storage, 7, status));
  CHECK_OK(TF_OperationGetAttrStringList(op, "_strings", values, lengths, 2, storage, 8, status));
  CHECK(lengths[1] == 5 && memcmp(values[1], "three", 5) == 0);
}

static bool take_bytes(TF_Buffer* buffer, const char* expected) {
  const bool is_same = buffer->length == strlen(expected) && memcmp(buffer->data, expected, buffer->length) == 0;
  TF_DeleteBuffer(buffer);
  return is_same;
}

static void test_shapes(TF_Operation* op) {
  CHECK(has_metadata(op, "_shape", TF_ATTR_SHAPE, -1, 2) && has_metadata(op, "_unknown", TF_ATTR_SHAPE, -1, -1));
  CHECK(has_metadata(op, "_shapes", TF_ATTR_SHAPE, 2, 2));
  int64_t storage[2];
  CHECK((TF_OperationGetAttrShape(op, "_shape", storage, 2, status), storage[0] == -1 && storage[1] == 4));
  int64_t* dims[2];
  int ranks[2];
  CHECK_OK(TF_OperationGetAttrShapeList(op, "_shapes", dims, ranks, 2, storage, 2, status));
  CHECK(ranks[0] == -1 && ranks[1] == 2 && dims[1][1] == 3);

  TF_Buffer* buffers[2] = {TF_NewBuffer()};
  CHECK((TF_OperationGetAttrTensorShapeProto(op, "_proto", buffers[0], status), take_bytes(buffers[0], kShapeOfFive)));
  CHECK_OK(TF_OperationGetAttrTensorShapeProtoList(op, "_protos", buffers, 2, status));
  CHECK(take_bytes(buffers[0], "") && take_bytes(buffers[1], kShapeOfFive));
  buffers[0] = TF_NewBuffer();
  CHECK((TF_OperationGetAttrValueProto(op, "_value", buffers[0], status), take_bytes(buffers[0], kSeven)));
}

static void test_tensor_values(TF_Operation* op) {
  TF_Tensor* tensors[2];
  CHECK((TF_OperationGetAttrTensor(op, "_tensor", tensors, status), take_float(tensors[0]) == 2));
  CHECK_OK(TF_OperationGetAttrTensorList(op, "_tensors", tensors, 2, status));
  CHECK(take_float(tensors[0]) == 1 && take_float(tensors[1]) == 2);
}

void test_attributes(void) {
  TF_Graph* graph = TF_NewGraph();
  TF_Operation* op = with_all_kinds(graph);
  test_numbers(op);
  test_strings(op);
  test_shapes(op);
  test_tensor_values(op);

  TF_OperationDescription* description = TF_NewOperation(graph, "NoOp", "template");
  TF_SetAttrPlaceholder(description, "_open", "T");
  CHECK_CODE(TF_UNIMPLEMENTED, TF_FinishOperation(description, status));
  TF_DeleteGraph(graph);
}
