// Serves a model that tf.saved_model or an Estimator has exported.
#pragma once

#include "graphmill/session.h"

namespace graphmill::v1 {

// Any number of threads may use one.
class SavedModel {
 public:
  // Loads the graph that has exactly these tags, restores its variables and sets up its tables.
  explicit SavedModel(const std::string& folder, const std::vector<std::string>& tags = {"serve"}, int threads = 0,
                      const SessionLimits& limits = {});

  // A signature's tensors, by their keys.
  std::map<std::string, Value> inputs(const std::string& signature = "serving_default") const;
  std::map<std::string, Value> outputs(const std::string& signature = "serving_default") const;

  // Takes inputs and returns all outputs by those keys.
  std::map<std::string, Tensor> run(const std::map<std::string, Tensor>& inputs,
                                    const std::string& signature = "serving_default") const;

  Session session() const;  // For anything that no signature names.

 private:
  friend struct Access;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace graphmill::v1
