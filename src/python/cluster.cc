// The MPI job that this process is a rank of.
#include "cluster/job.h"
#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

using cluster::Job;
using cluster::Place;

void bind(nb::module_& module) {
  nb::class_<Place>(module, "Place")
      .def_ro("rank", &Place::rank)
      .def_ro("size", &Place::size)
      .def_ro("local_rank", &Place::local_rank)
      .def_ro("local_size", &Place::local_size)
      .def_ro("mpi_takes_threads", &Place::mpi_takes_threads);
  module.def("load_mpi", [] { cluster::OpenMpi::get(); });
  module.def(
      "join_job", [] { Job::get().join(); }, nb::call_guard<WithoutGil>());
  module.def(
      "leave_job", [] { Job::get().leave(); }, nb::call_guard<WithoutGil>());
  module.def("place_in_job", [] { return Job::get().place(); });
  module.def("job_traffic",
             [] { return nb::make_tuple(Job::get().bytes_exchanged.load(), Job::get().buffers_exchanged.load()); });
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
