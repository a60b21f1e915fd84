// `_core.SessionOptions`.
#include <nanobind/stl/shared_ptr.h>

#include "kernels/cuda/gpu.h"
#include "python/binding.h"
#include "runtime/profile.h"
#include "runtime/session.h"

namespace graphmill::python {
namespace {

void bind(nb::module_& module) {
  nb::class_<SessionOptions>(module, "SessionOptions")
      .def(nb::init<>())
      .def_rw("threads", &SessionOptions::threads)
      .def_rw("optimize", &SessionOptions::optimize)
      .def_rw("check_numerics", &SessionOptions::check_numerics)
      .def_rw("profile", &SessionOptions::profile, nb::for_setter(nb::arg().none()))
      .def_rw("logs_placement", &SessionOptions::logs_placement)
      .def_rw("allows_soft_placement", &SessionOptions::allows_soft_placement)
      .def_rw("is_confined", &SessionOptions::is_confined)
      .def("use_gpu", [](SessionOptions& options, cuda::Gpu& gpu) { options.device = &gpu; });
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
