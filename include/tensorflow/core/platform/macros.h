// The headers under tensorflow/core are graphmill's own. They let an op that was written for TensorFlow 1.x compile
// against graphmill/custom_op.h, with C++11 or later.
#pragma once

#define TF_PREDICT_TRUE(condition) (__builtin_expect(static_cast<bool>(condition), 1))
#define TF_PREDICT_FALSE(condition) (__builtin_expect(static_cast<bool>(condition), 0))
#define TF_ATTRIBUTE_UNUSED __attribute__((unused))
#define TF_MUST_USE_RESULT __attribute__((warn_unused_result))
#define TF_DISALLOW_COPY_AND_ASSIGN(Class) \
  Class(const Class&) = delete;            \
  void operator=(const Class&) = delete

#define GRAPHMILL_JOIN_EXPANDED(a, b) a##b
#define GRAPHMILL_JOIN(a, b) GRAPHMILL_JOIN_EXPANDED(a, b)
#define GRAPHMILL_FRESH_NAME GRAPHMILL_JOIN(graphmill_registration_, __COUNTER__)
