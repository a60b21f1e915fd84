// Checkpoints' files, for tf.train's functions on them.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "formats/checkpoint/files.h"
#include "formats/checkpoint/missing_keys.h"
#include "formats/file.h"
#include "python/arrays.h"
#include "python/gil.h"
#include "train/checkpoint_history.h"

namespace graphmill::python {
namespace {

using formats::CheckpointReader;
using formats::CheckpointState;
using train::CheckpointHistory;

std::unique_ptr<CheckpointReader> open_checkpoint(const std::string& prefix) {
  return CheckpointReader::open(train::settle_checkpoint(prefix));
}

nb::dict list_tensors(const CheckpointReader& reader) {
  nb::dict tensors;
  for (const auto& [key, tensor] : reader.tensors()) {
    tensors[to_str(key)] = nb::make_tuple(static_cast<int>(tensor.dtype), tensor.dims);
  }
  return tensors;
}

nb::object read_tensor(const CheckpointReader& reader, const std::string& key) {
  Tensor tensor;
  {
    const WithoutGil released;
    const ForkDelay delay;
    tensor = reader.read(key);
  }
  return to_result(std::move(tensor));
}

void require_key(const CheckpointReader& reader, const std::string& key) {
  const formats::WantedKey wanted{key};
  formats::require_keys(reader, std::span(&wanted, 1));
}

void write_state(const std::string& path, const CheckpointState& stored) {
  formats::write_file_atomically(path, formats::checkpoint_state_text(stored));
}

std::string save(CheckpointHistory& history, const std::string& prefix, const nb::callable& write,
                 const std::string& state_name, bool writes_state, bool has_relative_paths,
                 const std::string& graph_suffix) {
  return history.save(prefix, {state_name, writes_state, has_relative_paths, graph_suffix},
                      [&](const std::string& staged) {
                        std::string written;
                        sleep_if_ended_during([&] { written = nb::cast<std::string>(write(staged)); });
                        return written;
                      });
}

void bind(nb::module_& module) {
  using Paths = std::vector<std::string>;
  nb::class_<CheckpointReader>(module, "CheckpointReader")
      .def_prop_ro("prefix", &CheckpointReader::prefix)
      .def("tensors", list_tensors)
      .def("read", read_tensor)
      .def("require_key", require_key);
  nb::class_<CheckpointState>(module, "CheckpointState")
      .def(nb::init<std::string, Paths, std::vector<double>, double>())
      .def_ro("latest", &CheckpointState::latest)
      .def_ro("all", &CheckpointState::all)
      .def_ro("times", &CheckpointState::times)
      .def_ro("last_preserved_time", &CheckpointState::last_preserved_time)
      .def("as_stored", formats::as_stored);
  nb::class_<CheckpointHistory>(module, "CheckpointHistory")
      .def(nb::init<>())
      .def_rw("max_to_keep", &CheckpointHistory::max_to_keep)
      .def_rw("preserve_interval", &CheckpointHistory::preserve_interval)
      .def_rw("is_manager", &CheckpointHistory::is_manager)
      .def_rw("entries", &CheckpointHistory::entries)
      .def("recover_paths", nb::overload_cast<const Paths&>(&CheckpointHistory::recover))
      .def("recover_state", nb::overload_cast<const CheckpointState&>(&CheckpointHistory::recover))
      .def("save", save);
  module.def("open_checkpoint", open_checkpoint);
  module.def("checkpoint_time", formats::checkpoint_time);
  module.def("remove_checkpoint",
             [](const std::string& prefix, const std::string& suffix) { formats::remove_checkpoint(prefix, suffix); });
  module.def("read_checkpoint_state", formats::read_checkpoint_state);
  module.def("write_checkpoint_state", write_state);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
