// What shape functions, kernels' constructors and kernels can all ask about their node.
#pragma once

#include <limits>

#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {
namespace layer {

inline void read(const op::Attribute& attr, long long* out) { *out = attr.as_int(); }
inline void read(const op::Attribute& attr, long* out) { *out = attr.as_int(); }
inline void read(const op::Attribute& attr, float* out) { *out = attr.as_float(); }
inline void read(const op::Attribute& attr, bool* out) { *out = attr.as_bool(); }
inline void read(const op::Attribute& attr, string* out) { *out = attr.as_string(); }
inline void read(const op::Attribute& attr, DataType* out) { *out = static_cast<DataType>(attr.as_dtype()); }

inline void read(const op::Attribute& attr, int32* out) {
  if (attr.as_int() < kint32min || attr.as_int() > kint32max) {
    op::invalid("the attribute '", attr.raw().name, "' is ", attr.as_int(), ", which does not fit an int32.");
  }
  *out = static_cast<int32>(attr.as_int());
}

inline void read(const op::Attribute& attr, TensorShape* out) {
  if (!attr.as_shape().is_full()) {
    op::invalid("the attribute '", attr.raw().name, "' must be fully known, but is ", attr.as_shape(), ".");
  }
  *out = TensorShape(attr.as_shape().dims());
}

inline void read(const op::Attribute& attr, Tensor* out) {
  attr.as_tensor();  // Refuses another kind.
  *out = Tensor(attr.raw().items->tensor);
  if (out->dtype() != DT_STRING) {
    out->storage()->take_copy();
  }
}

template <class Item>
void read(const op::Attribute& attr, std::vector<Item>* out) {
  for (const op::Attribute& item : attr.items()) {
    Item value{};
    read(item, &value);
    out->push_back(value);
  }
}

class NodeView {
 public:
  explicit NodeView(const op::Context& node) : node_(node) {}

  int num_inputs() const { return node_.input_count(); }
  int num_outputs() const { return node_.output_count(); }
  bool HasAttr(const string& name) const { return op::detail::host()->attr(node_.call(), name.c_str()) != nullptr; }

  template <class Value>
  Status GetAttr(const string& name, Value* out) const {
    if (!HasAttr(name)) {
      return errors::NotFound("it has no attribute named '", name, "'.");
    }
    return status_of([&] { read(node_.attr(name), out); });
  }

 protected:
  // The positions of the tensors of one input or output.
  struct Span {
    int32_t first;
    int32_t count;
  };

  Span span_of(const string& name, bool is_output) const {
    Span span = {0, 0};
    op::detail::host()->find_argument(node_.call(), is_output, name.c_str(), &span.first, &span.count);
    node_.check();
    return span;
  }

  int position_of(const string& name, bool is_output) const {
    const Span span = span_of(name, is_output);
    if (span.count != 1) {
      op::invalid("'", name, "' is a list of ", span.count, " tensors, but is used as one.");
    }
    return span.first;
  }

  op::Context node_;
};

}  // namespace layer
}  // namespace tensorflow
