// The ops that make readers, and those that use them.
#include "data/record_sources.h"
#include "graph/handles.h"
#include "graphmill/reader_state.pb.h"
#include "ops/queues/queue_rules.h"

namespace graphmill::ops {
namespace {

using formats::Compression;

using data::Reader;
using data::SourceOpener;

int64_t count_attr(const Attrs& attrs, std::string_view name, int64_t least = 0) {
  int64_t count = attrs[name].as_int();
  if (count < least) {
    invalid(name, " must be at least ", least, ", but is ", count, ".");
  }
  return count;
}

SourceOpener identity_opener(const Attrs& /*attrs*/) {
  return [](const std::string& path) { return data::one_record({path, path}); };
}

SourceOpener whole_file_opener(const Attrs& /*attrs*/) {
  return [](const std::string& path) { return data::one_record({path, formats::read_file(path)}); };
}

SourceOpener text_line_opener(const Attrs& attrs) {
  int64_t header_lines = count_attr(attrs, "skip_header_lines");
  return [header_lines](const std::string& path) { return data::text_lines(path, header_lines); };
}

SourceOpener tf_record_opener(const Attrs& attrs) {
  Compression compression = formats::parse_compression(attrs["compression_type"].as_string());
  return [compression](const std::string& path) { return data::tf_records(path, compression); };
}

SourceOpener fixed_length_opener(const Attrs& attrs) {
  data::FixedLengthLayout layout{count_attr(attrs, "header_bytes"), count_attr(attrs, "record_bytes", 1),
                                 count_attr(attrs, "footer_bytes"), count_attr(attrs, "hop_bytes")};
  layout.hop_bytes = layout.hop_bytes == 0 ? layout.record_bytes : layout.hop_bytes;
  const AttrValue* encoding = attrs.find("encoding");
  Compression compression = formats::parse_compression(encoding == nullptr ? "" : encoding->as_string());
  return [=](const std::string& path) { return data::fixed_length_records(path, compression, layout); };
}

std::shared_ptr<Reader> reader_of(const KernelContext& c) { return resource_of<Reader>(c, 0, "a reader"); }

std::shared_ptr<Reader> resumable_reader_of(const KernelContext& c) {
  std::shared_ptr<Reader> reader = reader_of(c);
  if (!reader->can_resume) {
    fail(ErrorCode::kUnimplemented, "only a WholeFileReader or an IdentityReader can save and restore its state.");
  }
  return reader;
}

Tensors read(const KernelContext& c, int64_t most, bool as_scalars) {
  std::vector<data::Record> records = reader_of(c)->read(*queue_at(c, 1), most, c.interruption_check());
  Dims dims = as_scalars ? Dims() : Dims{static_cast<int64_t>(records.size())};
  Tensor keys(DType::kString, dims);
  Tensor values(DType::kString, dims);
  for (int64_t i = 0; i < keys.size(); ++i) {
    keys.set_string(i, std::move(records[i].key));
    values.set_string(i, std::move(records[i].value));
  }
  return {keys, values};
}

void batch_shapes(ShapeContext& c) {
  c.require_rank(2, 0);
  if (std::optional<int64_t> count = c.int_scalar(2); count && *count < 0) {
    invalid("num_records must not be negative, but is ", *count, ".");
  }
  c.output(0) = c.output(1) = Shape{kUnknown};
}

Tensors serialize_state(KernelContext& c) {
  data::ReaderProgress progress = resumable_reader_of(c)->progress();
  tensorflow::ReaderBaseState state;
  state.set_work_started(progress.files);
  state.set_work_finished(progress.files);
  state.set_num_records_produced(progress.records);
  return {Tensor::of_strings({}, {state.SerializeAsString()})};
}

Tensors restore_state(KernelContext& c) {
  std::shared_ptr<Reader> reader = resumable_reader_of(c);
  tensorflow::ReaderBaseState state;
  if (!state.ParseFromString(std::string(c.input(1).string_at(0))) || state.work_finished() < 0 ||
      state.work_started() != state.work_finished() || state.num_records_produced() < 0) {
    invalid("Could not parse state: it is not what this kind of reader's serialize_state gives.");
  }
  reader->restart({state.num_records_produced(), state.work_finished()}, c.interruption_check());
  return {};
}

void add_readers(OpRegistry& ops, const HandleVersion& version) {
  auto add = [&](std::string_view name, std::string_view attrs, SourceOpener (*opener)(const Attrs&), bool can_resume) {
    ops.add({
        .name = text(name, version.suffix),
        .schema = text("(; ", attrs, kSharingAttrs, ") -> (reader_handle: ", version.dtype, ")"),
        .is_stateful = true,
        .reaches_outside = opener != identity_opener,
        .shape = handle_shape,
        .gradient = no_gradient,
        .kernel = [opener, can_resume](KernelContext& c) -> Tensors {
          auto make = [&] { return std::make_shared<Reader>(opener(c.node().attrs), can_resume); };
          return {handle_to(c.session().resource(c.node(), make), c.output_dtype(0))};
        },
    });
  };
  add("IdentityReader", "", identity_opener, true);
  add("WholeFileReader", "", whole_file_opener, true);
  add("TextLineReader", "skip_header_lines: int = 0, ", text_line_opener, false);
  add("TFRecordReader", "compression_type: string = '', ", tf_record_opener, false);
  add("FixedLengthRecordReader",
      text("header_bytes: int = 0, record_bytes: int, footer_bytes: int = 0, hop_bytes: int = 0, ",
           version.suffix.empty() ? "" : "encoding: string = '', "),
      fixed_length_opener, false);
}

void add_uses(OpRegistry& ops, const HandleVersion& version) {
  auto add = [&](std::string_view name, std::string_view rest_of_schema, ShapeRule shape, HostKernel kernel) {
    ops.add({
        .name = text(name, version.suffix),
        .schema = text("(reader_handle: ", version.dtype, rest_of_schema),
        .is_stateful = true,
        .may_block = name.starts_with("ReaderRead"),
        .shape = std::move(shape),
        .gradient = no_gradient,
        .kernel = std::move(kernel),
    });
  };
  std::string queue = text(", queue_handle: ", version.dtype);
  add("ReaderRead", queue + ") -> (key: string, value: string)", scalar_outputs,
      [](KernelContext& c) { return read(c, 1, true); });
  add("ReaderReadUpTo", queue + ", num_records: int64) -> (keys: string, values: string)", batch_shapes,
      [](KernelContext& c) { return read(c, c.input(2).int_at(0), false); });
  add("ReaderNumRecordsProduced", ") -> (records_produced: int64)", scalar_outputs, [](KernelContext& c) -> Tensors {
    return {Tensor::of_ints(DType::kInt64, {}, {reader_of(c)->progress().records})};
  });
  add("ReaderNumWorkUnitsCompleted", ") -> (units_completed: int64)", scalar_outputs, [](KernelContext& c) -> Tensors {
    return {Tensor::of_ints(DType::kInt64, {}, {reader_of(c)->progress().files})};
  });
  add("ReaderReset", ") -> ()", nullptr, [](KernelContext& c) -> Tensors {
    reader_of(c)->restart({}, c.interruption_check());
    return {};
  });
  add("ReaderSerializeState", ") -> (state: string)", scalar_outputs, serialize_state);
  add(
      "ReaderRestoreState", ", state: string) -> ()", [](ShapeContext& c) { c.require_rank(1, 0); }, restore_state);
}

void add_ops(OpRegistry& ops) {
  for (const HandleVersion& version : kHandleVersions) {
    add_readers(ops, version);
    add_uses(ops, version);
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
