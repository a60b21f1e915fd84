// What tf.gfile, tf.python_io and tf.summary.FileWriter ask of src/formats. Readers and writers keep the GIL, which is
// what lets threads share one.
#include <nanobind/stl/string.h>

#include "formats/event_file.h"
#include "formats/file_system.h"
#include "formats/path.h"
#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

using formats::DeflateOptions;
using formats::EventWriter;
using formats::FileStatus;
using formats::RecordReader;
using formats::RecordWriter;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::bytes to_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// Paths cross as bytes, since a file's name need not be UTF-8.
std::string path_of(const nb::bytes& path) { return std::string(view_of(path)); }

template <class Function, class... Paths>
auto without_gil(Function function, const Paths&... paths) {
  const WithoutGil released;
  return function(paths...);
}

template <class Result>
auto on_path(Result (*function)(const std::string&)) {
  return [function](const nb::bytes& path) { return without_gil(function, path_of(path)); };
}

auto on_two_paths(void (*function)(const std::string&, const std::string&)) {
  return [function](const nb::bytes& from, const nb::bytes& to) { without_gil(function, path_of(from), path_of(to)); };
}

auto listing(std::vector<std::string> (*function)(const std::string&)) {
  return [function](const nb::bytes& path) {
    nb::list list;
    for (const std::string& name : without_gil(function, path_of(path))) {
      list.append(to_bytes(name));
    }
    return list;
  };
}

void bind_file_system(nb::module_& module) {
  nb::class_<FileStatus>(module, "FileStatistics")
      .def_ro("length", &FileStatus::size)
      .def_ro("mtime_nsec", &FileStatus::modified_nanoseconds)
      .def_ro("is_directory", &FileStatus::is_directory);
  module.def("local_path", [](const nb::bytes& path) { return to_bytes(formats::local_path(view_of(path))); });
  module.def("fail_on_path", [](const nb::bytes& path, int number) { formats::fail_on_path(view_of(path), number); });
  module.def("file_status", on_path(formats::file_status));
  module.def("path_exists", on_path(formats::path_exists));
  module.def("is_directory", on_path(formats::is_directory));
  module.def("list_directory", listing(formats::list_directory));
  module.def("matching_paths", listing(formats::matching_paths));
  module.def("make_directory", on_path(formats::make_directory));
  module.def("make_directories", on_path(formats::make_directories));
  module.def("remove_file", on_path(formats::remove_file));
  module.def("remove_tree", on_path(formats::remove_tree));
  module.def("copy_file", on_two_paths(formats::copy_file));
  module.def("rename_path", on_two_paths(formats::rename_path));
  module.def("write_file", [](const nb::bytes& path, const nb::bytes& contents) {
    without_gil(formats::write_file, path_of(path), view_of(contents));
  });
  module.def("write_file_atomically", [](const nb::bytes& path, const nb::bytes& contents) {
    without_gil(formats::write_file_atomically, path_of(path), view_of(contents));
  });
}

void make_reader(RecordReader* reader, const nb::bytes& path, const std::string& compression) {
  new (reader) RecordReader(path_of(path), formats::parse_compression(compression));
}

nb::object read_record(RecordReader& reader) {
  std::string record;
  if (!reader.read(record)) {
    return nb::none();
  }
  return to_bytes(record);
}

void make_writer(RecordWriter* writer, const nb::bytes& path, const std::string& compression,
                 const DeflateOptions& options) {
  new (writer) RecordWriter(path_of(path), formats::parse_compression(compression), options);
}

void make_event_writer(EventWriter* writer, const nb::bytes& prefix, const nb::bytes& suffix) {
  new (writer) EventWriter(path_of(prefix), path_of(suffix));
}

void bind_records(nb::module_& module) {
  nb::class_<DeflateOptions>(module, "DeflateOptions")
      .def(nb::init<>())
      .def_rw("compression_level", &DeflateOptions::level)
      .def_rw("window_bits", &DeflateOptions::window_bits)
      .def_rw("mem_level", &DeflateOptions::memory_level)
      .def_rw("compression_strategy", &DeflateOptions::strategy)
      .def_rw("flush_mode", &DeflateOptions::flush_mode);
  nb::class_<RecordReader>(module, "RecordReader")
      .def("__init__", make_reader)
      .def("read", read_record)
      .def("offset", &RecordReader::offset)
      .def("seek", &RecordReader::seek);
  nb::class_<RecordWriter>(module, "RecordWriter")
      .def("__init__", make_writer)
      .def("write", [](RecordWriter& writer, const nb::bytes& record) { writer.write(view_of(record)); })
      .def("flush", &RecordWriter::flush)
      .def("close", &RecordWriter::close);
  nb::class_<EventWriter>(module, "EventWriter")
      .def("__init__", make_event_writer)
      .def("path", [](const EventWriter& writer) { return to_bytes(writer.path()); })
      .def("write", [](EventWriter& writer, const nb::bytes& event) { writer.write(view_of(event)); })
      .def("close", &EventWriter::close);
}

const Bindings kFileSystem(bind_file_system);
const Bindings kRecords(bind_records);

}  // namespace
}  // namespace graphmill::python
