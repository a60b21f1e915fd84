// A graph describes a computation. Nothing is computed until a Session runs it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "graphmill/tensor.h"

namespace graphmill::v1 {

class Graph;

// Nodes remember the caller's line, for error messages. Leave such an argument out.
using Line = std::source_location;

// A tensor of a graph.
class Value {
 public:
  Value() = default;  // No value yet. Using it throws.

  DType dtype() const;
  std::optional<Shape> shape() const;  // Nothing if not even the rank is known.
  std::string name() const;            // Such as "logits:0".
  Graph graph() const;

 private:
  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

// A node of a graph. Running it has its effect, such as a training step's.
class Operation {
 public:
  Operation() = default;  // No operation yet. Using it throws.

  std::string name() const;
  int output_count() const;
  Value output(int index = 0) const;

 private:
  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

// The value of an op's attribute.
class Attribute {
 public:
  // NOLINTBEGIN(google-explicit-constructor): attributes are written as {"name", value}.
  Attribute(int value);
  Attribute(int64_t value);
  Attribute(double value);
  Attribute(bool value);
  Attribute(const char* value);
  Attribute(const std::string& value);
  Attribute(DType value);
  Attribute(const Tensor& value);
  Attribute(const std::vector<int64_t>& values);  // A list of ints, or a shape if the op wants one.
  // NOLINTEND(google-explicit-constructor)
  static Attribute list(const std::vector<Attribute>& items);

 private:
  Attribute() = default;

  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

using Attributes = std::map<std::string, Attribute>;

// Registers the custom ops of a shared library (see custom_op.h), for Graph::add and for graphs loaded afterwards.
void load_op_library(const std::string& path);

// It only grows, and may grow while a Session uses it. A name that is taken gets a number, as in "weights_1".
class Graph {
 public:
  Graph();
  // Reads a GraphDef, such as a frozen model, in binary or as text.
  static Graph load(const std::string& path);

  // An input, which each run that needs it must be fed.
  Value placeholder(const std::string& name, DType dtype, const Shape& shape, Line line = Line::current()) const;
  Value constant(const Tensor& value, Line line = Line::current()) const;
  // State that a Session keeps between runs, and saves under this name. The initial value's shape must be known.
  Value variable(const std::string& name, const Value& initial_value, Line line = Line::current()) const;
  Value variable(const std::string& name, const Tensor& initial_value, Line line = Line::current()) const;
  // Fresh float32 numbers in each run. Any seed but 0 gives the same sequence in every Session.
  Value random_normal(const Shape& shape, double deviation, int64_t seed = 0, Line line = Line::current()) const;

  // Adds any op, by TensorFlow's names for its type and attributes. The tensors of a list input follow each other.
  Operation add(const std::string& type, const std::vector<Value>& inputs, const Attributes& attributes = {},
                const std::string& name = "", Line line = Line::current()) const;

  Value value(const std::string& name) const;  // "logits:0", or just "logits".
  Operation operation(const std::string& name) const;

 private:
  friend struct Access;
  struct Impl;
  explicit Graph(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}
  std::shared_ptr<Impl> impl_;
};

}  // namespace graphmill::v1
