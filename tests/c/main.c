// Exercises the C API. test_c_api.py builds it with AddressSanitizer, and gives it a SavedModel and custom ops.
#include "support.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s SAVED_MODEL OP_LIBRARY\n", argv[0]);
    return 2;
  }
  status = TF_NewStatus();
  test_tensors();
  test_operations();
  test_attributes();
  test_imports();
  test_gradients_and_loops();
  test_functions();
  test_sessions();
  test_saved_model(argv[1]);
  test_misuse();
  test_registry();
  test_op_library(argv[2]);
  TF_DeleteStatus(status);
  return failures > 0;
}
