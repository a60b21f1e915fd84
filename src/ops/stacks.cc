// Stacks, on which TensorFlow's loops save values for their gradients. Control edges order the pushes and the pops.
#include <atomic>

#include "data/run_handles.h"
#include "data/tensor_sequence.h"
#include "graph/light_context.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

using data::TensorSequence;
using SharedCount = std::shared_ptr<std::atomic<int64_t>>;

class Stack final : public Box {
 public:
  // A negative limit is none. `usual_height` lets the next stack of the same op make room only once.
  Stack(DType dtype, int64_t limit, SharedCount usual_height)
      : elements_(dtype), limit_(limit), usual_height_(std::move(usual_height)) {
    elements_.expect_count(*usual_height_);
  }
  ~Stack() override { *usual_height_ = greatest_height_; }

  static Stack& of(const Tensor& handle, DType dtype) {
    auto& stack = data::run_resource_of<Stack>(handle, "stack");
    if (stack.elements_.dtype() != dtype) {
      invalid("the stack holds ", stack.elements_.dtype(), ", but this op works on ", dtype, ".");
    }
    return stack;
  }

  void push(const Tensor& value) {
    if (height_ == limit_) {
      invalid("the stack is full at its max_size of ", limit_, ".");
    }
    elements_.set(height_, {value, 0, value.dims(), value.size()});
    greatest_height_ = std::max(greatest_height_, ++height_);
  }

  TensorSequence::Element pop() {
    if (height_ == 0) {
      invalid("the stack is empty, so there is nothing to pop.");
    }
    return elements_.at(--height_);
  }

 private:
  TensorSequence elements_;
  int64_t limit_;
  int64_t height_ = 0;
  int64_t greatest_height_ = 0;
  SharedCount usual_height_;
};

Tensors create_kernel(KernelContext& c) {
  int64_t limit = c.input_count() > 0 ? c.input(0).int_at(0) : -1;
  using Count = SharedCount::element_type;
  SharedCount usual_height = c.session().get<Count>(c.node(), [] { return std::make_shared<Count>(0); });
  Tensor handle = data::new_run_resource(new Stack(c.attr("elem_type").as_dtype(), limit, std::move(usual_height)));
  return {data::RunHandles::as_dtype(std::move(handle), c.output_dtype(0))};
}

void push_kernel(LightContext& c) {
  const Tensor& value = c.input(1);
  Stack::of(c.input(0), value.dtype()).push(value);
  if (c.is_needed(0)) {
    c.output(0, value.dims(), value.device()).copy_from(0, value, 0, value.size());
  }
}

void pop_kernel(LightContext& c) {
  TensorSequence::Element top = Stack::of(c.input(0), c.node().outputs[0].dtype).pop();
  if (c.is_needed(0)) {
    c.output(0, top.dims, top.holder.device()).copy_from(0, top.holder, top.offset, top.size);
  }
}

void add_version(OpRegistry& ops, const std::string& suffix, const char* handle, const char* limit) {
  ops.add({
      .name = "Stack" + suffix,
      .schema = text("(", limit, "; elem_type: type, stack_name: string = '') -> (", handle, ")"),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            if (c.input_count() > 0) {
              c.require_rank(0, 0);
            }
            c.output(0) = Shape{2};
          },
      .gradient = no_gradient,
      .kernel = create_kernel,
  });
  ops.add({
      .name = "StackPush" + suffix,
      .schema = text("(", handle, ", elem: T; swap_memory: bool = false) -> (output: T) where T: any"),
      .is_stateful = true,
      .passes_elements_on = true,
      .shape = [](ShapeContext& c) { c.output(0) = c.input(1); },
      .light_kernel = push_kernel,
  });
  ops.add({
      .name = "StackPop" + suffix,
      .schema = text("(", handle, ") -> (elem: elem_type) where elem_type: any"),
      .is_stateful = true,
      .passes_elements_on = true,
      .light_kernel = pop_kernel,
  });
  // A stack is freed with its last handle, so closing has only the handle to check.
  ops.add({
      .name = "StackClose" + suffix,
      .schema = text("(", handle, ") -> ()"),
      .is_stateful = true,
      .kernel = [](KernelContext& c) -> Tensors {
        data::run_resource_of<Stack>(c.input(0), "stack");
        return {};
      },
  });
}

void add_ops(OpRegistry& ops) {
  add_version(ops, "", "handle: string", "");
  add_version(ops, "V2", "handle: resource", "max_size: int32");
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
