// Gives each step of a run its inputs on the side where it works: the host or the device. A tensor stays where it was
// made, and its copy on the other side serves every step until the slot changes.
#pragma once

#include <deque>
#include <map>

#include "runtime/prepared_run.h"

namespace graphmill {

class Transfers {
 public:
  // If it `keeps_elements`, TensorArrays and stacks hold theirs on the device.
  Transfers(const PreparedRun& prepared, std::vector<Tensor>& slots, bool keeps_elements)
      : prepared_(prepared), slots_(slots), keeps_elements_(keeps_elements) {}

  // These point the state's inputs at the tensors to use, once its variables are pinned.
  // A segment is specialised on its keyed inputs as the host sees them.
  void bring_keys(const compile::Segment& segment, SegmentState& state);
  // Then it gets those that its kernels touch. What it updates in place moves for good.
  void bring_inputs(const compile::Segment& segment, SegmentState& state);
  void bring_inputs(const compile::HostCall& call, HostCallState& state);

  const Tensor& on_host(int slot) { return *on(nullptr, &slots_[slot], slot); }
  // Drops the copies that no later step can use.
  void end_step();

 private:
  struct Copy {
    Tensor original;  // While this holds it, nothing overwrites it in place.
    Tensor elsewhere;
  };

  // A variable has no slot, and may change, so its copy serves one step.
  const Tensor* on(Device* device, const Tensor* tensor, int slot);

  const PreparedRun& prepared_;
  std::vector<Tensor>& slots_;
  bool keeps_elements_;
  std::map<int, Copy> copies_;  // By slot.
  std::deque<Tensor> copies_of_variables_;
};

}  // namespace graphmill
