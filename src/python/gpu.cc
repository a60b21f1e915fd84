// `_core.Gpu`, which a Session is given to run on.
#include "kernels/cuda/gpu.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "kernels/cuda/nvidia/library.h"
#include "python/binding.h"

namespace graphmill::python {
namespace {

using cuda::Gpu;
using cuda::GpuInfo;

nb::dict counters_of(const Gpu& gpu) {
  const cuda::GpuCounters& counters = gpu.counters();
  nb::dict counts;
  counts["uploads"] = counters.uploads.load();
  counts["downloads"] = counters.downloads.load();
  counts["waits"] = counters.waits.load();
  counts["launches"] = counters.launches.load();
  counts["replays"] = counters.replays.load();
  counts["compilations"] = counters.compilations.load();
  counts["cudnn_refusals"] = counters.cudnn_refusals.load();
  counts["bytes_in_use"] = gpu.bytes_in_use();
  return counts;
}

void bind(nb::module_& module) {
  module.def("set_gpu_library_folders", cuda::set_library_folders);
  module.def("list_gpus", cuda::list_gpus);
  nb::class_<GpuInfo>(module, "GpuInfo")
      .def_ro("ordinal", &GpuInfo::ordinal)
      .def_ro("name", &GpuInfo::name)
      .def_ro("capability", &GpuInfo::capability)
      .def_ro("memory_bytes", &GpuInfo::memory_bytes);
  nb::class_<Gpu>(module, "Gpu")
      .def_static("open", &Gpu::open, nb::rv_policy::reference)
      .def("allow_tf32", [](Gpu& gpu, bool is_allowed) { gpu.allows_tf32 = is_allowed; })
      .def("counters", counters_of);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
