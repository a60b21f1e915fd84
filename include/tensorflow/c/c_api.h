// graphmill's implementation of the TensorFlow 1.15 C API. Link with -ltensorflow.
//
// What a TF_New function returns is freed by the matching TF_Delete function, which also accepts null. A function that
// takes a TF_Status always sets it. Arguments are copied, unless a comment says otherwise.
#pragma once

#include "tensorflow/c/tf_attrtype.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_deprecated_session.h"
#include "tensorflow/c/tf_function.h"
#include "tensorflow/c/tf_graph.h"
#include "tensorflow/c/tf_import.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/c/tf_operation_description.h"
#include "tensorflow/c/tf_registry.h"
#include "tensorflow/c/tf_server.h"
#include "tensorflow/c/tf_session.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"
