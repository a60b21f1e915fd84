// Shape functions that many ops share.
#pragma once

#include "tensorflow/core/framework/shape_inference.h"

namespace tensorflow {
namespace shape_inference {

inline Status UnknownShape(InferenceContext* /*c*/) { return Status::OK(); }
inline Status NoOutputs(InferenceContext* /*c*/) { return Status::OK(); }

inline Status ScalarShape(InferenceContext* c) {
  c->set_output(0, c->Scalar());
  return Status::OK();
}

inline Status UnchangedShape(InferenceContext* c) {
  c->set_output(0, c->input(0));
  return Status::OK();
}

inline Status UnchangedShapeWithRank(InferenceContext* c, int32 rank) {
  ShapeHandle shape;
  Status status = c->WithRank(c->input(0), rank, &shape);
  c->set_output(0, shape);
  return status;
}

inline Status UnchangedShapeWithRankAtLeast(InferenceContext* c, int32 rank) {
  ShapeHandle shape;
  Status status = c->WithRankAtLeast(c->input(0), rank, &shape);
  c->set_output(0, shape);
  return status;
}

inline Status MergeBothInputsShapeFn(InferenceContext* c) {
  ShapeHandle shape;
  Status status = c->Merge(c->input(0), c->input(1), &shape);
  c->set_output(0, shape);
  return status;
}

}  // namespace shape_inference
}  // namespace tensorflow
