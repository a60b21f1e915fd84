// Lets Python, which knows the queue runners and their threads, say why a queue stays empty.
#include <nanobind/stl/string.h>

#include "data/queue_advice.h"
#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

const char* function_for(data::Shortage shortage) {
  if (shortage == data::Shortage::kLongWait) {
    return "warn_of_long_wait";
  }
  return shortage == data::Shortage::kTimedOut ? "explain_timeout" : "explain_closing";
}

std::string advise(const data::Queue& queue, data::Shortage shortage, const std::string& facts) {
  bool is_untouched = !queue.was_ever_given_to();
  std::string lines;
  WithGil gil;
  sleep_if_ended_during([&] {
    nb::object function = nb::module_::import_("graphmill.v1._queues.advice").attr(function_for(shortage));
    lines = nb::cast<std::string>(function(to_str(queue.origin.name), is_untouched, to_str(facts)));
  });
  return lines;
}

void bind(nb::module_& /*module*/) { data::set_queue_adviser(advise); }

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
