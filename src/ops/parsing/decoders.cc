// Strings as fields, as raw numbers, as whole tensors, and in base64 or compressed.
#define ZLIB_CONST
#include <absl/strings/escaping.h>
#include <zlib.h>

#include <algorithm>

#include "base/limits.h"
#include "formats/csv.h"
#include "formats/tensor_proto.h"
#include "formats/text_fields.h"
#include "ops/array/array_rules.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

using formats::Compression;
using formats::quotation;

void csv_shape(ShapeContext& c) {
  for (int i = 0; i < c.output_count(); ++i) {
    if (c.require_max_rank(i + 1, 1).element_count() > 1) {
      invalid("record_defaults[", i, "] must hold one value or none, but has shape ", c.input(i + 1), ".");
    }
    c.output(i) = c.input(0);
  }
}

Tensors csv_kernel(KernelContext& c) {
  Tensors defaults;
  for (int i = 1; i < c.input_count(); ++i) {
    defaults.push_back(c.input(i));
  }
  formats::CsvDecoder decoder({c.attr("field_delim").as_string(), c.attr("use_quote_delim").as_bool(),
                               c.attr("na_value").as_string(), c.attr("select_cols").as_ints()},
                              std::move(defaults));
  const Tensor& records = c.input(0);
  Tensors columns = decoder.make_columns(records.dims());
  for (int64_t i = 0; i < records.size(); ++i) {
    // Lines that were not cut by our readers may still have their ending, and the first a byte-order mark.
    std::string_view record = records.string_at(i);
    record.remove_prefix(record.starts_with(formats::kByteOrderMark) ? formats::kByteOrderMark.size() : 0);
    record = record.substr(0, record.find_last_not_of("\r\n") + 1);
    if (record.empty()) {
      invalid("record ", i, " is empty. Remove or filter out blank lines.");
    }
    try {
      decoder.decode(record, columns, i);
    } catch (const Error& error) {
      fail(error.code, "record ", i, ": ", error.message);
    }
  }
  return columns;
}

// Each string, cut or padded with zeros to `row_bytes`, as a row of numbers.
Tensors raw_rows(const KernelContext& c, int64_t row_bytes) {
  const Tensor& strings = c.input(0);
  DType dtype = c.output_dtype(0);
  auto item_bytes = static_cast<int64_t>(dtype_size(dtype));
  if (row_bytes < 0 || row_bytes % item_bytes != 0) {
    invalid(row_bytes, " bytes are not a whole number of ", dtype, " values, which take ", item_bytes,
            " each. Pass the dtype of the array that was written.");
  }
  Tensor result(dtype, with_new_axis(strings.dims(), strings.rank(), row_bytes / item_bytes));
  auto* bytes = static_cast<char*>(result.data());
  for (int64_t i = 0; i < strings.size(); ++i) {
    char* row = bytes + i * row_bytes;
    std::fill(std::ranges::copy(strings.string_at(i).substr(0, row_bytes), row).out, row + row_bytes, 0);
  }
  char* end = bytes + result.byte_size();
  if (dtype == DType::kBool) {
    std::transform(bytes, end, bytes, [](char byte) { return byte != 0; });
  } else if (!c.attr("little_endian").as_bool()) {
    size_t number_bytes = dtype_size(real_dtype(dtype));
    for (char* number = bytes; number != end; number += number_bytes) {
      std::reverse(number, number + number_bytes);
    }
  }
  return {result};
}

Tensors raw_kernel(KernelContext& c) {
  const Tensor& strings = c.input(0);
  int64_t row_bytes = strings.size() == 0 ? 0 : std::ssize(strings.string_at(0));
  for (int64_t i = 1; i < strings.size(); ++i) {
    if (std::ssize(strings.string_at(i)) != row_bytes) {
      invalid("the strings must have one length, but the first has ", row_bytes, " bytes and the one at ",
              unravel(i, strings.dims()), " has ", strings.string_at(i).size(), ". Decode them before batching.");
    }
  }
  return raw_rows(c, row_bytes);
}

void raw_shape(ShapeContext& c) {
  std::optional<int64_t> row_bytes;
  if (c.input_count() > 1) {
    c.require_rank(1, 0);
    row_bytes = c.int_scalar(1);
  }
  auto item_bytes = static_cast<int64_t>(dtype_size(c.attr("out_type").as_dtype()));
  c.output(0) = joined_shapes(c.input(0), {row_bytes && *row_bytes >= 0 ? *row_bytes / item_bytes : kUnknown});
}

Tensors parse_tensor_kernel(KernelContext& c) {
  if (c.input(0).rank() != 0) {
    invalid("serialized must be a scalar, but has shape ", c.input(0).dims(), ". Parse the strings before batching.");
  }
  Tensor tensor = formats::parse_tensor(c.input(0).string_at(0));
  if (tensor.dtype() != c.output_dtype(0)) {
    invalid("the serialized tensor holds ", tensor.dtype(), ", but out_type is ", c.output_dtype(0), ".");
  }
  return {tensor};
}

Tensors encode_base64_kernel(KernelContext& c) {
  bool pads = c.attr("pad").as_bool();
  return {map_strings(c.input(0), [&](std::string_view bytes) {
    std::string digits = absl::WebSafeBase64Escape({bytes.data(), bytes.size()});
    return digits.append(pads ? -digits.size() % 4 : 0, '=');
  })};
}

std::string from_base64(std::string_view digits) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape({digits.data(), digits.size()}, &bytes)) {
    bool is_standard = digits.find_first_of("+/") != std::string_view::npos;
    invalid(quotation(digits), " is not web-safe base64.",
            is_standard ? " Write - for + and _ for /, as base64.urlsafe_b64encode does." : "");
  }
  return bytes;
}

std::string inflated(std::string_view packed, Compression compression) {
  constexpr int kGzipWrapper = 16;
  constexpr size_t kPieceBytes = size_t{64} << 10;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + (compression == Compression::kGzip ? kGzipWrapper : 0)) != Z_OK) {
    throw std::bad_alloc();
  }
  std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  std::string bytes;
  for (int status = packed.empty() ? Z_STREAM_END : Z_OK; status != Z_STREAM_END;) {
    require_memory(stream.total_out + kPieceBytes);
    bytes.resize(stream.total_out + kPieceBytes);
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + stream.total_out);
    stream.avail_out = kPieceBytes;
    stream.avail_in = std::min(packed.size() - stream.total_in, kPieceBytes);
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      fail(ErrorCode::kDataLoss, quotation(packed), " is not whole ", formats::compression_name(compression),
           " data: ", stream.msg != nullptr ? stream.msg : "it is truncated", " at byte ", stream.total_in, ".");
    }
  }
  return bytes.substr(0, stream.total_out);
}

Tensors decompress_kernel(KernelContext& c) {
  Compression compression = formats::parse_compression(c.attr("compression_type").as_string());
  if (compression == Compression::kNone) {
    return {c.input(0)};
  }
  return {map_strings(c.input(0), [&](std::string_view packed) { return inflated(packed, compression); })};
}

void add_ops(OpRegistry& ops) {
  auto add = [&](const char* name, const char* schema, ShapeRule shape, HostKernel kernel) {
    ops.add({.name = name,
             .schema = schema,
             .shape = std::move(shape),
             .gradient = no_gradient,
             .kernel = std::move(kernel)});
  };
  add("DecodeCSV",
      "(records: string, record_defaults: OUT_TYPE; field_delim: string = ',', use_quote_delim: bool = true, "
      "na_value: string = '', select_cols: list(int) = []) -> (output: OUT_TYPE) "
      "where OUT_TYPE: list float32 | float64 | index | string >= 1",
      csv_shape, csv_kernel);
  add("DecodeRaw", "(bytes: string; little_endian: bool = true) -> (output: out_type) where out_type: number | bool",
      raw_shape, raw_kernel);
  add("DecodePaddedRaw",
      "(input_bytes: string, fixed_length: int32; little_endian: bool = true) -> (output: out_type) where out_type: "
      "real",
      raw_shape, [](KernelContext& c) { return raw_rows(c, c.input(1).int_at(0)); });
  add("SerializeTensor", "(tensor: T) -> (serialized: string) where T: any", scalar_outputs,
      [](KernelContext& c) -> Tensors { return {Tensor::of_strings({}, {formats::serialize_tensor(c.input(0))})}; });
  add("ParseTensor", "(serialized: string) -> (output: out_type) where out_type: any", nullptr, parse_tensor_kernel);
  add("EncodeBase64", "(input: string; pad: bool = false) -> (output: string)", one_per_element, encode_base64_kernel);
  add("DecodeBase64", "(input: string) -> (output: string)", one_per_element, [](KernelContext& c) -> Tensors {
    return {map_strings(c.input(0), [](std::string_view digits) { return from_base64(digits); })};
  });
  add("DecodeCompressed", "(bytes: string; compression_type: string = '') -> (output: string)", one_per_element,
      decompress_kernel);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
