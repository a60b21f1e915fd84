// The boundary between graphmill and a library of ops. Write ops with graphmill/custom_op.h, not with this.
//
// Only plain structs and function pointers cross it, and no exception, so a library links to nothing of ours and may
// use any compiler, C++ standard and string ABI. Host and Call may only gain members, at their ends, and each gain
// raises kVersion, so that an older graphmill refuses a library that needs them.
#pragma once

#include <cstdint>

namespace graphmill {
namespace abi {

constexpr int32_t kVersion = 1;

struct Text {
  const char* data;
  int64_t size;
};

struct Shape {
  int32_t rank;  // -1 if unknown.
  const int64_t* dims;
};

struct Tensor {
  int32_t dtype;
  Shape shape;
  bool has_value;
  const void* data;  // Of strings, an array of Text.
};

enum AttrKind : int32_t { kInt, kFloat, kBool, kString, kType, kShape, kTensor, kFunc };

struct AttrItem {
  int64_t integer;  // Also a bool or a dtype.
  double real;
  Text text;
  Tensor tensor;  // Also a shape.
};

struct Attr {
  const char* name;
  AttrKind kind;
  bool is_list;
  int64_t size;
  const AttrItem* items;
};

// One use of an op's rule or kernel. All that the host hands out during it lives until it ends.
struct Call {
  const char* node_name;
  int32_t input_count;
  const Tensor* inputs;
  int32_t output_count;
  const int32_t* output_dtypes;
  bool has_failed;  // The host keeps the first failure, its own too, and raises it once the call returns.
};

struct Host {
  void (*fail)(Call* call, int32_t code, const char* message);
  const Attr* (*attr)(Call* call, const char* name);  // Null if there is none.
  // Gives the positions of a named input's or output's tensors.
  void (*find_argument)(Call* call, bool is_output, const char* name, int32_t* first, int32_t* count);
  const char* (*dtype_name)(int32_t dtype);
  int64_t (*dtype_size)(int32_t dtype);
  int32_t (*thread_count)();
  void (*parallel_for)(int64_t size, int64_t grain, void (*body)(void* closure, int64_t begin, int64_t end),
                       void* closure);

  // For shape rules.
  void (*set_shape)(Call* call, int32_t output, Shape shape);
  Shape (*input_as_shape)(Call* call, int32_t input);

  // For kernels.
  void* (*allocate)(Call* call, int32_t output, Shape shape);
  void (*set_string)(Call* call, int32_t output, int64_t offset, Text text);

  // For gradients. Tensors of the graph have numbers: the node's inputs come first, and then its outputs.
  int32_t (*output_gradient)(Call* call, int32_t output);
  int32_t (*scalar_like)(Call* call, int32_t like, double number);
  // Returns the number of its first output. The others follow.
  int32_t (*add_node)(Call* call, const char* type, int32_t input_count, const int32_t* inputs, int32_t attr_count,
                      const Attr* attrs, int32_t* output_count);
  void (*set_gradient)(Call* call, int32_t input, int32_t gradient);
};

struct Op {
  const char* name;
  // If this is empty, the next three describe the op as REGISTER_OP does. Each ends with a null.
  const char* schema;
  const char* const* inputs;
  const char* const* outputs;
  const char* const* attrs;
  bool is_stateful;

  const void* self;
  void (*shape)(const void* self, Call* call);         // May be null.
  void (*gradient)(const void* self, Call* call);      // May be null.
  void* (*make_kernel)(const void* self, Call* call);  // Once for each node and session.
  void (*run_kernel)(const void* self, void* kernel, Call* call);
  void (*free_kernel)(void* kernel);
};

struct Library {
  int32_t version;
  int32_t op_count;
  const Op* ops;
};

// A library exports one of these as `graphmill_op_library`.
using Entry = const Library* (*)(const Host* host);

}  // namespace abi
}  // namespace graphmill
