#include "custom_ops/call.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "custom_ops/lending.h"
#include "graph/explain.h"
#include "graph/grad_context.h"
#include "graph/kernel_context.h"
#include "graph/shape_context.h"

namespace graphmill::custom_ops {
namespace {

// Its methods are the host's functions. Each kind of call sets the members that it needs.
class Call : public abi::Call {
 public:
  explicit Call(const Node& node) : abi::Call{.node_name = node.name.c_str()}, node_(node) {
    for (const Output input : node.inputs) {
      inputs_.push_back({.dtype = static_cast<int32_t>(input.dtype()), .shape = {-1, nullptr}});
    }
    for (const OutputInfo& output : node.outputs) {
      output_dtypes_.push_back(static_cast<int32_t>(output.dtype));
    }
    input_count = static_cast<int32_t>(inputs_.size());
    inputs = inputs_.data();
    output_count = static_cast<int32_t>(output_dtypes_.size());
    output_dtypes = output_dtypes_.data();
  }

  void infer_shapes(const abi::Op& op, ShapeContext& context) {
    shapes_ = &context;
    for (int i = 0; i < input_count; ++i) {
      inputs_[i].shape = Lender::lend(context.input(i));
      if (context.constant(i)) {
        inputs_[i] = lender_.lend(context.constant(i));
      }
    }
    op.shape(op.self, this);
    raise_failure();
  }

  std::shared_ptr<void> make_kernel(const abi::Op& op) {
    std::shared_ptr<void> kernel(op.make_kernel(op.self, this), op.free_kernel);
    raise_failure();
    return kernel;
  }

  Tensors run_kernel(const abi::Op& op, void* kernel, const KernelContext& context) {
    for (int i = 0; i < input_count; ++i) {
      inputs_[i] = lender_.lend(context.input(i));
    }
    results_.resize(output_count);
    op.run_kernel(op.self, kernel, this);
    raise_failure();
    if (const auto unset = std::ranges::find_if(results_, std::logical_not()); unset != results_.end()) {
      graphmill::fail(ErrorCode::kInternal, "its kernel did not make output ", unset - results_.begin(), ".");
    }
    return std::move(results_);
  }

  Gradients differentiate(const abi::Op& op, GradContext& context) {
    gradient_context_ = &context;
    values_ = node_.inputs;
    std::ranges::copy(node_.all_outputs(), std::back_inserter(values_));
    op.gradient(op.self, this);
    if (failure_) {
      failure_->code = failure_->code == ErrorCode::kInvalidArgument ? ErrorCode::kValueError : failure_->code;
      throw explained(*failure_, node_);
    }
    return std::move(gradients_);
  }

  void note(const Error& error) {
    failure_ = failure_.value_or(error);
    has_failed = true;
  }

  void fail(int32_t code, const char* message) {
    const bool is_known =
        code >= static_cast<int>(ErrorCode::kCancelled) && code <= static_cast<int>(ErrorCode::kUnauthenticated);
    note(Error(is_known ? static_cast<ErrorCode>(code) : ErrorCode::kUnknown, message));
  }

  const abi::Attr* attr(const char* name) {
    const auto found = std::ranges::find(node_.attrs, name, &Attrs::Entry::first);
    return found == node_.attrs.end() ? nullptr : &lender_.lend(found->first, found->second);
  }

  void find_argument(bool is_output, const char* name, int32_t* first, int32_t* count) {
    *first = 0;
    for (const ArgDef& arg : is_output ? node_.def->signature.outputs : node_.def->signature.inputs) {
      *count = static_cast<int32_t>(arg.count(node_.attrs));
      if (arg.name == name) {
        return;
      }
      *first += *count;
    }
    invalid("it has no ", is_output ? "output" : "input", " named '", name, "'.");
  }

  void set_shape(int32_t output, abi::Shape shape) { shapes_->output(output) = take_shape(shape); }
  abi::Shape input_as_shape(int32_t input) { return Lender::lend(lent_shapes_.emplace_back(shapes_->as_shape(input))); }

  void* allocate(int32_t output, abi::Shape lent) {
    const Shape shape = take_shape(lent);
    const DType dtype = node_.outputs.at(output).dtype;
    if (!shape.is_full() || (is_boxed(dtype) && dtype != DType::kString)) {
      invalid("its kernel cannot make output ", output, " as ", dtype, shape, ".",
              shape.is_full() ? "" : " Give it a shape that is fully known.");
    }
    // The kernel may still be reading an earlier one.
    results_[output] = allocations_.emplace_back(dtype, shape.dims());
    return results_[output].data();
  }

  void set_string(int32_t output, int64_t offset, abi::Text text) {
    results_[output].set_string(offset, {text.data, text.data + text.size});
  }

  int32_t output_gradient(int32_t output) { return number_of(gradient_context_->grad(output)); }
  int32_t scalar_like(int32_t like, double number) { return number_of(scalar(value(like).dtype(), number)); }

  int32_t add_node(const char* type, int32_t count, const int32_t* numbers, int32_t attr_count, const abi::Attr* attrs,
                   int32_t* made_count) {
    Outputs operands;
    for (const int32_t number : std::span(numbers, count)) {
      operands.push_back(value(number));
    }
    Attrs taken;
    for (const abi::Attr& attr : std::span(attrs, attr_count)) {
      taken.set(attr.name, take_attr(attr));
    }
    const Outputs made = make_node(type, std::move(operands), std::move(taken)).all_outputs();
    std::ranges::copy(made, std::back_inserter(values_));
    *made_count = static_cast<int32_t>(made.size());
    return static_cast<int32_t>(values_.size() - made.size());
  }

  void set_gradient(int32_t input, int32_t number) {
    gradients_.resize(std::max<size_t>(gradients_.size(), input + 1));
    gradients_[input] = number < 0 ? Gradient() : value(number);
  }

 private:
  void raise_failure() const {
    if (failure_) {
      throw Error(*failure_);
    }
  }

  Output value(int32_t number) const {
    if (number < 0 || number >= std::ssize(values_)) {
      invalid("its gradient computes with an empty Value.");
    }
    return values_[number];
  }

  int32_t number_of(Output output) {
    values_.push_back(output);
    return static_cast<int32_t>(values_.size() - 1);
  }

  const Node& node_;
  std::vector<abi::Tensor> inputs_;
  std::vector<int32_t> output_dtypes_;
  Lender lender_;
  std::optional<Error> failure_;

  ShapeContext* shapes_ = nullptr;
  std::list<Shape> lent_shapes_;

  Tensors results_;
  Tensors allocations_;

  GradContext* gradient_context_ = nullptr;
  Outputs values_;
  Gradients gradients_;
};

// A method as a plain function, which notes a failure and lets no exception into the library.
template <auto kMethod>
struct Plain;

template <class Result, class... Arguments, Result (Call::*kMethod)(Arguments...)>
struct Plain<kMethod> {
  static Result function(abi::Call* raw, Arguments... arguments) {
    Call& call = *static_cast<Call*>(raw);
    try {
      return (call.*kMethod)(arguments...);
    } catch (const Error& error) {
      call.note(error);
    } catch (const std::bad_alloc&) {
      call.note(Error(ErrorCode::kResourceExhausted, "out of memory."));
    } catch (const std::exception& error) {
      call.note(Error(ErrorCode::kInternal, error.what()));
    }
    return Result();
  }
};

bool is_dtype(int32_t code) { return code > 0 && code <= static_cast<int32_t>(DType::kUInt64); }

}  // namespace

const abi::Host& host_functions() {
  static constexpr abi::Host kHost = {
      .fail = Plain<&Call::fail>::function,
      .attr = Plain<&Call::attr>::function,
      .find_argument = Plain<&Call::find_argument>::function,
      .dtype_name =
          [](int32_t code) { return is_dtype(code) ? dtype_name(static_cast<DType>(code)).data() : "invalid"; },
      .dtype_size = [](int32_t code) -> int64_t { return is_dtype(code) ? dtype_size(static_cast<DType>(code)) : 0; },
      .thread_count = thread_count,
      .parallel_for =
          [](int64_t size, int64_t grain, void (*body)(void*, int64_t, int64_t), void* closure) {
            if (size > 0) {
              parallel_for(size, std::clamp<int64_t>(grain, 1, size),
                           [&](int64_t begin, int64_t end) { body(closure, begin, end); });
            }
          },
      .set_shape = Plain<&Call::set_shape>::function,
      .input_as_shape = Plain<&Call::input_as_shape>::function,
      .allocate = Plain<&Call::allocate>::function,
      .set_string = Plain<&Call::set_string>::function,
      .output_gradient = Plain<&Call::output_gradient>::function,
      .scalar_like = Plain<&Call::scalar_like>::function,
      .add_node = Plain<&Call::add_node>::function,
      .set_gradient = Plain<&Call::set_gradient>::function,
  };
  return kHost;
}

void add_rules(const abi::Op& op, OpDef& def) {
  if (op.shape != nullptr) {
    def.shape = [&op](ShapeContext& c) {
      // In a run the library decides whether to check again: TensorFlow's shape functions never see one.
      if (c.node().id == kNoOrigin) {
        Call(c.node()).infer_shapes(op, c);
      }
    };
  }
  if (op.gradient != nullptr) {
    def.gradient = [&op](GradContext& c) { return Call(c.node()).differentiate(op, c); };
  }
  def.kernel = [&op](KernelContext& c) {
    const auto kernel = c.session().get<void>(c.node(), [&] { return Call(c.node()).make_kernel(op); });
    return Call(c.node()).run_kernel(op, kernel.get(), c);
  };
}

}  // namespace graphmill::custom_ops
