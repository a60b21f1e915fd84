// Gathers the features of serialized Examples into tensors. `records` is a vector, or a scalar for no batch axis.
#pragma once

#include <string_view>
#include <vector>

#include "graph/kernel_context.h"

namespace graphmill::ops {

struct WantedFeature {
  std::string_view key;
  DType dtype = DType::kInvalid;
  // Of a dense feature, or of one step of a list. If the first extent is unknown, records are padded to the longest.
  Shape shape;
  Tensor fallback;              // Stands for a missing feature unless it is empty, or else is the padding.
  bool may_be_missing = false;  // Of a dense list, which then has no steps.
};

struct WantedFeatures {
  std::vector<WantedFeature> sparse;
  std::vector<WantedFeature> dense;
};

// `names` has an element for each record, for messages, or none.
// Both append to `results` all the sparse features' indices, then their values, their shapes, and the dense features.
void parse_features(const Tensor& records, const Tensor& names, const WantedFeatures& wanted, Tensors& results);
// For a batch, the numbers of steps in each dense list follow.
void parse_feature_lists(const Tensor& records, const Tensor& names, const WantedFeatures& wanted, Tensors& results);

}  // namespace graphmill::ops
