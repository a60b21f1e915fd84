// Stops the threads of input pipelines while the interpreter, which they may be calling, is still whole.
#include "data/dataset/read_ahead.h"
#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

void bind(nb::module_& /*module*/) {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function([] {
    exiting_thread = std::this_thread::get_id();
    WithoutGil unlocked;
    data::stop_reading_ahead();
  }));
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
