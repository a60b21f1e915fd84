// What a host kernel sees. The shape rule has already passed on these full shapes, and saw every input's value.
#pragma once

#include <span>
#include <vector>

#include "graph/lower_context.h"

namespace graphmill {

using Tensors = std::vector<Tensor>;

class KernelContext {
 public:
  KernelContext(const Node& node, std::span<const Tensor> inputs, SessionState& session, InterruptionCheck check)
      : node_(node), inputs_(inputs), session_(session), check_(check) {}

  const Node& node() const { return node_; }
  const AttrValue& attr(std::string_view name) const { return node_.attrs[name]; }
  SessionState& session() const { return session_; }
  // For a kernel that waits (base/waiting.h) or runs long.
  InterruptionCheck interruption_check() const { return check_; }
  int input_count() const { return static_cast<int>(inputs_.size()); }
  // A kernel may return an input or a reshape of one, but never changes one, and clones what it keeps past the run.
  const Tensor& input(int i) const { return inputs_[i]; }
  DType output_dtype(int i) const { return node_.outputs[i].dtype; }

 private:
  const Node& node_;
  std::span<const Tensor> inputs_;
  SessionState& session_;
  InterruptionCheck check_;
};

}  // namespace graphmill
