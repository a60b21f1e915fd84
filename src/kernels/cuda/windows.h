// The host's half of device/windows.cuh.
#pragma once

#include "kernels/cuda/launch.h"

namespace graphmill::cuda {

// Declares `windows` in a kernel.
inline void declare_windows(Launch& launch, const ir::Window& window) {
  launch.line("const Window<", window.axes.size(), "> windows = {{");
  for (const ir::WindowAxis& axis : window.axes) {
    launch.reach(axis.count * axis.stride + axis.reach() + axis.extent + std::abs(axis.before));
    launch.line("    {", launch.divisor(axis.extent), ", ", launch.divisor(axis.size), ", ", launch.divisor(axis.count),
                ", ", launch.divisor(axis.stride), ", ", launch.index(axis.dilation), ", ", launch.index(axis.before),
                "},");
  }
  launch.line("}, ", launch.index(window.volume(&ir::WindowAxis::size)), "};");
}

}  // namespace graphmill::cuda
