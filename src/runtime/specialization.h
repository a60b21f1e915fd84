// A segment compiled for the shapes of its inputs, and the bounded cache of those.
#pragma once

#include <atomic>
#include <span>

#include "compile/executable.h"
#include "compile/lower.h"
#include "runtime/lru_cache.h"

namespace graphmill {

class Specialization {
 public:
  Specialization(const compile::Segment& segment, std::span<const Tensor> inputs, compile::Executable executable);

  bool matches(std::span<const Tensor* const> inputs) const;
  // Tensors that match, without elements unless they are keyed.
  const std::vector<Tensor>& examples() const { return examples_; }

  const compile::Executable executable;

 private:
  std::vector<Tensor> examples_;
};

struct CompileOptions {
  bool optimize;
  compile::Watcher watcher;
  Device* device;  // Of the segment.
};

class SpecializationCache {
 public:
  SpecializationCache();

  std::shared_ptr<const Specialization> get(const compile::Plan& plan, const compile::Segment& segment,
                                            std::span<const Tensor> inputs, SessionState& session,
                                            CompileOptions options);
  std::shared_ptr<const Specialization> most_recent() const { return cache_.most_recent(); }
  void clear() { cache_.clear(); }

 private:
  std::shared_ptr<const Specialization> make(const compile::Plan& plan, const compile::Segment& segment,
                                             std::span<const Tensor> inputs, SessionState& session,
                                             CompileOptions options);

  LruCache<const Specialization> cache_;
  std::atomic<int> misses_in_a_row_ = 0;
};

}  // namespace graphmill
