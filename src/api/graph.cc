#include "api/access.h"
#include "custom_ops/library.h"
#include "formats/graph/records.h"
#include "graph/formula.h"
#include "graph/op_def.h"

namespace graphmill::v1 {
namespace {

// C++ has no literal for a shape, and writes a whole float as an int.
AttrValue as_declared(const AttrValue& value, AttrKind kind, bool is_list) {
  if (is_list && value.is_list()) {
    std::vector<AttrValue> items;
    for (const AttrValue& item : value.items()) {
      items.push_back(as_declared(item, kind, /*is_list=*/false));
    }
    return AttrValue::list(kind, std::move(items));
  }
  if (value.kind() == AttrKind::kInt && kind == AttrKind::kShape && value.is_list()) {
    return engine::Shape(value.as_ints());
  }
  if (value.kind() == AttrKind::kInt && kind == AttrKind::kFloat && !value.is_list()) {
    return static_cast<double>(value.as_int());
  }
  return value;
}

const Node& require_node(const Graph& graph, const std::string& name) {
  const Node* node = unwrap(graph).find_node(name);
  if (node == nullptr) {
    throw Error(ErrorCode::kNotFound, text("the graph has no node named '", name, "'."));
  }
  return *node;
}

Attribute attribute(AttrValue value) { return Access::make<Attribute>(std::move(value)); }

}  // namespace

void load_op_library(const std::string& path) {
  guarded([&] { custom_ops::load_library(path); });
}

DType Value::dtype() const { return static_cast<DType>(unwrap(*this).dtype()); }
std::string Value::name() const { return unwrap(*this).name(); }
Graph Value::graph() const { return Access::impl(*this).graph; }

std::optional<Shape> Value::shape() const {
  const engine::Shape& shape = unwrap(*this).shape();
  return shape.has_rank() ? std::optional(shape.dims()) : std::nullopt;
}

std::string Operation::name() const { return unwrap(*this).name; }
int Operation::output_count() const { return static_cast<int>(unwrap(*this).outputs.size()); }

Value Operation::output(int index) const {
  if (index < 0 || index >= output_count()) {
    throw Error(ErrorCode::kOutOfRange, text("'", name(), "' has no output ", index, ": it has ", output_count(), "."));
  }
  return wrap(impl_->graph, impl_->node->output(index));
}

Attribute::Attribute(int value) : Attribute(attribute(value)) {}
Attribute::Attribute(int64_t value) : Attribute(attribute(value)) {}
Attribute::Attribute(double value) : Attribute(attribute(value)) {}
Attribute::Attribute(bool value) : Attribute(attribute(value)) {}
Attribute::Attribute(const char* value) : Attribute(attribute(value)) {}
Attribute::Attribute(const std::string& value) : Attribute(attribute(value)) {}
Attribute::Attribute(DType value) : Attribute(attribute(unwrap(value))) {}
Attribute::Attribute(const Tensor& value) : Attribute(guarded([&] { return attribute(unwrap(value).clone()); })) {}
Attribute::Attribute(const std::vector<int64_t>& values) : Attribute(attribute(values)) {}

Attribute Attribute::list(const std::vector<Attribute>& items) {
  std::vector<AttrValue> values;
  values.reserve(items.size());
  for (const Attribute& item : items) {
    values.push_back(Access::impl(item).value);
  }
  const AttrKind kind = values.empty() ? AttrKind::kInt : values[0].kind();
  return guarded([&] { return attribute(AttrValue::list(kind, std::move(values))); });
}

Graph::Graph() : impl_(std::make_shared<Impl>()) {}

Value Graph::placeholder(const std::string& name, DType dtype, const Shape& shape, Line line) const {
  return add("Placeholder", {}, {{"dtype", dtype}, {"shape", shape}}, name, line).output();
}

Value Graph::constant(const Tensor& value, Line line) const {
  return build(*this, line, [&] { return engine::constant(unwrap(value).clone()); });
}

Value Graph::variable(const std::string& name, const Value& initial_value, Line line) const {
  return build(*this, line, [&] {
    const Output initial = unwrap(initial_value);
    if (initial.node->graph != impl_->graph.get() || !initial.shape().is_full()) {
      invalid("the variable '", name, "' needs an initial value of its own graph with a known shape, but got '",
              initial.name(), "' of shape ", initial.shape(), ".");
    }
    const std::lock_guard lock(impl_->mutex);
    return impl_->variables.emplace_back(train::make_variable(name, initial)).ref;
  });
}

Value Graph::variable(const std::string& name, const Tensor& initial_value, Line line) const {
  return variable(name, constant(initial_value, line), line);
}

Value Graph::random_normal(const Shape& shape, double deviation, int64_t seed, Line line) const {
  return build(*this, line, [&] {
    const Attrs attrs = {{"dtype", engine::DType::kFloat32}, {"seed2", seed}};
    return binary("Mul", make("RandomStandardNormal", {int_vector(shape, engine::DType::kInt64)}, attrs), deviation);
  });
}

Operation Graph::add(const std::string& type, const std::vector<Value>& inputs, const Attributes& attributes,
                     const std::string& name, Line line) const {
  return build(*this, line, [&]() -> const Node& {
    const OpDef* def = OpRegistry::global().find(type);
    if (def == nullptr) {
      fail(engine::ErrorCode::kNotFound, "there is no op of type '", type, "'.");
    }
    Attrs attrs;
    for (const auto& [key, given] : attributes) {
      const AttrValue& value = Access::impl(given).value;
      const AttrDef* declared = def->signature.find_attr(key);
      attrs.set(key, declared == nullptr ? value : as_declared(value, declared->kind, declared->is_list));
    }
    return make_node(type, unwrap(inputs), std::move(attrs), name);
  });
}

Value Graph::value(const std::string& name) const {
  const formats::InputName parsed = guarded([&] { return formats::parse_input_name(name); });
  return operation(parsed.node).output(parsed.index);
}

Operation Graph::operation(const std::string& name) const { return wrap(*this, require_node(*this, name)); }

}  // namespace graphmill::v1
