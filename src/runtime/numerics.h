// Stops a run at the first op that makes a NaN or an infinity.
//
// An op is at fault if it gives an infinity from finite inputs, or a NaN from inputs without one. Such values may
// also come from outside, in feeds and input data, where they can be masks or mark missing entries. Those stop a run
// only when they get into a variable or a result.
#pragma once

#include <map>
#include <span>
#include <string>

#include "compile/prune.h"
#include "compile/watch.h"

namespace graphmill {

// One for each run, on its thread. They nest.
class NumericsCheck {
 public:
  // What a function takes and gives is still inside its caller's run, which answers for it.
  NumericsCheck(const Signature& signature, std::span<const Tensor> feeds, bool is_function);
  NumericsCheck(const NumericsCheck&) = delete;
  NumericsCheck& operator=(const NumericsCheck&) = delete;
  ~NumericsCheck();

  // These serve the thread's innermost run.
  static void watch_op(const Node& node, const compile::OpValues& values);
  static void watch_host_op(const Node& node, std::span<const Tensor> inputs, std::span<Tensor* const> results);

  void check_results(std::span<const Tensor> results) const;

 private:
  // Where values that are not finite came into the run.
  struct Source {
    const Node* node;
    std::string description;
    bool has_nan;
  };

  void note_source(Output output, const Tensor& value, std::string_view how);
  const Source* source_behind(const Node& node, bool needs_nan) const;
  void check_made(const Node& node, const compile::OpValues& values, const Tensor& made) const;
  void check_assigned(const Node& node, int input, const compile::OpValues& values) const;

  const Signature& signature_;
  std::map<int, Source> sources_;  // By node.
  NumericsCheck* outer_;
};

}  // namespace graphmill
