// What a shape rule, a kernel and a gradient each see of their node. See graphmill/custom_op.h.
#pragma once

#include <exception>
#include <functional>
#include <mutex>

#include "graphmill/op/values.h"

namespace graphmill {
namespace op {

// Inputs and outputs go by position, in which each tensor of a list counts.
class Context {
 public:
  explicit Context(abi::Call* call) : call_(call) {}

  int input_count() const { return call_->input_count; }
  int output_count() const { return call_->output_count; }
  Attribute attr(const std::string& name) const {
    const abi::Attr* found = detail::host()->attr(call_, name.c_str());
    if (found == nullptr) {
      invalid("it has no attribute named '", name, "'.");
    }
    return Attribute(*found);
  }

  // These are for layers over this interface.
  abi::Call* call() const { return call_; }
  const abi::Tensor& raw_input(int i) const { return call_->inputs[within(i, input_count(), "input")]; }
  int output_dtype(int i) const { return call_->output_dtypes[within(i, output_count(), "output")]; }
  // Leaves the rule if the host has refused a request. The host has the message.
  void check() const {
    if (call_->has_failed) {
      invalid("the host has refused a request.");
    }
  }

 protected:
  static int within(int i, int count, const char* what) {
    if (i < 0 || i >= count) {
      invalid("it has no ", what, " ", i, ": it has ", count, ".");
    }
    return i;
  }

 private:
  abi::Call* call_;
};

class ShapeContext : public Context {
 public:
  explicit ShapeContext(abi::Call* call) : Context(call), outputs_(call->output_count, Shape::unknown()) {}

  Shape input(int i) const { return Shape(raw_input(i).shape); }
  // Returns the input's shape, and gives one without a rank that rank.
  Shape require_rank(int i, int rank) const {
    Shape shape = input(i);
    if (!shape.has_rank()) {
      return std::vector<int64_t>(rank, kUnknown);
    }
    if (shape.rank() != rank) {
      invalid("input ", i, " must have rank ", rank, ", but its shape is ", shape, ".");
    }
    return shape;
  }
  Shape& output(int i) { return outputs_[within(i, output_count(), "output")]; }

 private:
  std::vector<Shape> outputs_;
};

class KernelContext : public Context {
 public:
  explicit KernelContext(ShapeContext shapes) : Context(shapes.call()), shapes_(std::move(shapes)) {}

  Tensor input(int i) const { return Tensor(raw_input(i)); }

  // Each makes an output, in the shape that the rule gives it or in another. Its elements are unset.
  template <class Number>
  Number* output(int i) {
    return output<Number>(i, shapes_.output(i));
  }
  template <class Number>
  Number* output(int i, const Shape& shape) {
    static_assert(!std::is_same<Number, std::string>::value, "Write strings with output_strings.");
    detail::require_dtype(output_dtype(i), dtype_of<Number>());
    return static_cast<Number*>(allocate(i, shape));
  }
  void output_strings(int i, const Shape& shape, const std::vector<std::string>& elements) const {
    detail::require_dtype(output_dtype(i), dtype_of<std::string>());
    allocate(i, shape);
    if (shape.size() != static_cast<int64_t>(elements.size())) {
      invalid("the kernel gives ", elements.size(), " strings for the shape ", shape, ".");
    }
    int64_t offset = 0;
    for (const std::string& element : elements) {
      detail::host()->set_string(call(), i, offset++, {element.data(), static_cast<int64_t>(element.size())});
    }
  }

  // Makes an output of whatever dtype it has.
  void* allocate(int i, const Shape& shape) const {
    void* data = detail::host()->allocate(call(), within(i, output_count(), "output"), shape.raw());
    check();
    return data;
  }

 private:
  ShapeContext shapes_;
};

// Splits [0, size) among the engine's threads, into ranges of at least `grain`. The body may throw.
inline void parallel_for(int64_t size, int64_t grain, const std::function<void(int64_t begin, int64_t end)>& body) {
  struct Work {
    const std::function<void(int64_t, int64_t)>* body = nullptr;
    std::mutex mutex;
    std::exception_ptr failure;
    int64_t failed_at = 0;
  } work;
  work.body = &body;
  auto run = [](void* closure, int64_t begin, int64_t end) {
    Work& shared = *static_cast<Work*>(closure);
    try {
      (*shared.body)(begin, end);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(shared.mutex);
      if (!shared.failure || begin < shared.failed_at) {
        shared.failure = std::current_exception();
        shared.failed_at = begin;
      }
    }
  };
  detail::host()->parallel_for(size, grain, run, &work);
  if (work.failure) {
    std::rethrow_exception(work.failure);
  }
}

// A tensor of the graph, within a gradient rule. `Value()` stands for no gradient.
struct Value {
  Value() = default;
  Value(abi::Call* call, int32_t number) : call(call), number(number) {}
  abi::Call* call = nullptr;
  int32_t number = -1;
};

using Values = std::vector<Value>;
using Attributes = std::vector<std::pair<std::string, Attribute>>;

class GradientContext : public Context {
 public:
  using Context::Context;

  Value input(int i) const { return {call(), within(i, input_count(), "input")}; }
  Value output(int i) const { return {call(), input_count() + within(i, output_count(), "output")}; }
  // The gradient that flows into an output, or zeros.
  Value grad(int i) const {
    return checked(detail::host()->output_gradient(call(), within(i, output_count(), "output")));
  }
  Value scalar_like(Value like, double number) const {
    return checked(detail::host()->scalar_like(call(), like.number, number));
  }

  // Adds an op of any type, built-in or custom, and returns its outputs.
  Values add(const std::string& type, const Values& inputs, const Attributes& attributes = {}) const {
    std::vector<int32_t> numbers;
    numbers.reserve(inputs.size());
    for (const Value& value : inputs) {
      numbers.push_back(value.number);
    }
    std::vector<abi::Attr> attrs;
    for (const auto& attribute : attributes) {
      attrs.push_back(attribute.second.raw());
      attrs.back().name = attribute.first.c_str();
    }
    int32_t count = 0;
    const Value first =
        checked(detail::host()->add_node(call(), type.c_str(), static_cast<int32_t>(numbers.size()), numbers.data(),
                                         static_cast<int32_t>(attrs.size()), attrs.data(), &count));
    Values outputs;
    outputs.reserve(count);
    for (int32_t i = 0; i < count; ++i) {
      outputs.emplace_back(call(), first.number + i);
    }
    return outputs;
  }

 private:
  Value checked(int32_t number) const {
    check();
    return {call(), number};
  }
};

// A side of an operator: a Value, or a number that takes the dtype of the other side.
struct Term {
  Term(Value value) : value(value) {}      // NOLINT(google-explicit-constructor)
  Term(double number) : number(number) {}  // NOLINT(google-explicit-constructor)
  Value value;
  double number = 0;
};

namespace detail {

inline Value combine(const char* type, const Term& a, const Term& b) {
  const Value either = a.value.call != nullptr ? a.value : b.value;
  if (either.call == nullptr) {
    invalid("its gradient computes with an empty Value.");
  }
  const GradientContext c(either.call);
  auto value_of = [&](const Term& term) {
    return term.value.call != nullptr ? term.value : c.scalar_like(either, term.number);
  };
  return c.add(type, {value_of(a), value_of(b)})[0];
}

}  // namespace detail

inline Value operator+(const Term& a, const Term& b) { return detail::combine("Add", a, b); }
inline Value operator-(const Term& a, const Term& b) { return detail::combine("Sub", a, b); }
inline Value operator*(const Term& a, const Term& b) { return detail::combine("Mul", a, b); }
inline Value operator/(const Term& a, const Term& b) { return detail::combine("RealDiv", a, b); }
inline Value operator-(const Value& x) { return -1 * x; }

}  // namespace op
}  // namespace graphmill
