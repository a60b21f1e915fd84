// A custom op for TF_LoadLibrary to load.
#include "graphmill/custom_op.h"

namespace {

namespace op = graphmill::op;

const op::Op kHalve = op::Op("Halve", "(x: float32) -> (y: float32)")
                          .shape([](op::ShapeContext& c) { c.output(0) = c.input(0); })
                          .kernel([](op::KernelContext& c) {
                            float* y = c.output<float>(0);
                            for (int64_t i = 0; i < c.input(0).size(); ++i) {
                              y[i] = c.input(0).data<float>()[i] / 2;
                            }
                          });

}  // namespace
