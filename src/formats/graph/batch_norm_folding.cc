// Folds a batch norm with constant statistics into the convolution before it.
#include <algorithm>
#include <cmath>

#include "formats/graph/editing.h"
#include "formats/graph/records.h"
#include "formats/tensor_proto.h"
#include "graphmill/graph.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::GraphDef;
using tensorflow::NodeDef;

// The inputs of a batch norm, by position.
struct BatchNormForm {
  int scale;
  int offset;
  int mean;
  int variance;
  const char* epsilon;
};

template <class Value>
Value attr_or(const NodeDef& node, const char* name, Value (tensorflow::AttrValue::*get)() const,
              std::type_identity_t<Value> otherwise) {
  auto attr = node.attr().find(name);
  return attr == node.attr().end() ? otherwise : (attr->second.*get)();
}

std::optional<BatchNormForm> form_of_inference_batch_norm(const NodeDef& node) {
  constexpr int kInputs = 5;
  if (node.input_size() != kInputs) {
    return std::nullopt;
  }
  if (node.op() == "BatchNormWithGlobalNormalization") {
    return BatchNormForm{.scale = 4, .offset = 3, .mean = 1, .variance = 2, .epsilon = "variance_epsilon"};
  }
  if (node.op().starts_with("FusedBatchNorm") && !attr_or(node, "is_training", &tensorflow::AttrValue::b, true)) {
    return BatchNormForm{.scale = 1, .offset = 2, .mean = 3, .variance = 4, .epsilon = "epsilon"};
  }
  return std::nullopt;
}

class BatchNormFolder {
 public:
  explicit BatchNormFolder(GraphDef& graph)
      : graph_(graph), nodes_(nodes_by_name(graph)), users_(users_of_nodes(graph)) {}

  void fold(NodeDef& norm, const BatchNormForm& form) {
    NodeDef* convolution = source(norm, 0);
    if (!is_own_convolution(convolution) || !is_only_first_output_used(norm)) {
      return;
    }
    Tensor filter = constant(*convolution, 1);
    Tensor scale = constant(norm, form.scale);
    Tensor offset = constant(norm, form.offset);
    Tensor mean = constant(norm, form.mean);
    Tensor variance = constant(norm, form.variance);
    if (!filter || filter.rank() != 4 || filter.size() == 0) {
      return;
    }
    int64_t channels = filter.dims()[3] * (convolution->op() == "Conv2D" ? 1 : filter.dims()[2]);
    auto fits = [channels](const Tensor& tensor) { return tensor && tensor.size() == channels; };
    if (!fits(scale) || !fits(offset) || !fits(mean) || !fits(variance)) {
      return;
    }
    constexpr float kDefaultEpsilon = 1e-4F;
    double epsilon = attr_or(norm, form.epsilon, &tensorflow::AttrValue::f, kDefaultEpsilon);
    bool scales = attr_or(norm, "scale_after_normalization", &tensorflow::AttrValue::b, true);
    std::vector<double> factors;
    std::vector<double> bias;
    for (int64_t i = 0; i < channels; ++i) {
      factors.push_back((scales ? scale.double_at(i) : 1) / std::sqrt(variance.double_at(i) + epsilon));
      bias.push_back(offset.double_at(i) - mean.double_at(i) * factors.back());
    }
    std::vector<double> weights;
    for (int64_t i = 0; i < filter.size(); ++i) {
      weights.push_back(filter.double_at(i) * factors[i % channels]);
    }
    NodeDef& filter_node = *source(*convolution, 1);
    make_constant(filter_node, filter_node.name(), Tensor::of_doubles(filter.dtype(), filter.dims(), weights));
    std::string bias_name = convolution->name() + "_bn_offset";
    make_constant(*graph_.add_node(), bias_name, Tensor::of_doubles(filter.dtype(), {channels}, bias));
    retype(norm, "BiasAdd", {"T", "data_format"});
    norm.mutable_input()->DeleteSubrange(1, norm.input_size() - 1);
    norm.add_input(bias_name);
  }

 private:
  NodeDef* source(const NodeDef& node, int input) const {
    auto entry = input < node.input_size() ? nodes_.find(parse_input_name(node.input(input)).node) : nodes_.end();
    return entry == nodes_.end() ? nullptr : entry->second;
  }

  // Nothing unless that input is a constant of the top level.
  Tensor constant(const NodeDef& node, int input) const {
    const NodeDef* found = source(node, input);
    bool is_constant =
        found != nullptr && found->op() == "Const" && found->input_size() == 0 && found->attr().contains("value");
    Tensor value = is_constant ? tensor_from_proto(found->attr().at("value").tensor()) : Tensor();
    return value && is_floating(value.dtype()) ? value : Tensor();
  }

  // Nothing else may see that the filter has changed.
  bool is_own_convolution(const NodeDef* node) {
    return node != nullptr && (node->op() == "Conv2D" || node->op() == "DepthwiseConv2dNative") &&
           users_[node->name()].size() == 1 && source(*node, 1) != nullptr &&
           users_[source(*node, 1)->name()].size() == 1;
  }

  bool is_only_first_output_used(const NodeDef& node) {
    return std::ranges::all_of(users_[node.name()], [&node](const NodeDef* user) {
      return std::ranges::none_of(user->input(), [&node](const std::string& input) {
        InputName name = parse_input_name(input);
        return name.node == node.name() && name.index > 0;
      });
    });
  }

  GraphDef& graph_;
  NodesByName nodes_;
  std::unordered_map<std::string, std::vector<NodeDef*>> users_;
};

}  // namespace

void fold_batch_norms(GraphDef& graph) {
  BatchNormFolder folder(graph);
  for (int i = 0, count = graph.node_size(); i < count; ++i) {
    if (std::optional<BatchNormForm> form = form_of_inference_batch_norm(graph.node(i))) {
      folder.fold(*graph.mutable_node(i), *form);
    }
  }
}

}  // namespace graphmill::formats
