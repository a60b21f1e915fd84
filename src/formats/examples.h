// Reads Examples and SequenceExamples where they lie. Building the messages would copy every value twice, and those of
// features that nobody wants too. What is malformed raises InvalidArgument.
#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/tensor.h"

namespace graphmill::formats {

// By field number. A SequenceExample's context is an Example's features.
enum class ExamplePart { kFeatures = 1, kFeatureLists = 2 };

// Visits each key with its serialized Feature or FeatureList. Of two with one key, the later counts.
void for_each_entry(std::string_view record, ExamplePart part,
                    FunctionRef<void(std::string_view key, std::string_view value)> visit);
void for_each_step(std::string_view feature_list, FunctionRef<void(std::string_view feature)> visit);

class FeatureValues {
 public:
  explicit FeatureValues(std::string_view feature);

  DType dtype() const { return dtype_; }  // String, float32 or int64; invalid if the Feature holds no list.
  int64_t count() const { return count_; }
  void copy_to(const Tensor& tensor, int64_t offset) const;

 private:
  DType dtype_ = DType::kInvalid;
  std::string_view list_;
  int64_t count_ = 0;
};

// The serialized Example that this JSON describes.
std::string example_from_json(std::string_view json);

}  // namespace graphmill::formats
