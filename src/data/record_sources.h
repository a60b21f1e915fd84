// The ways in which readers cut files into records.
#pragma once

#include "data/reader.h"
#include "formats/compression.h"

namespace graphmill::data {

struct FixedLengthLayout {
  int64_t header_bytes;
  int64_t record_bytes;
  int64_t footer_bytes;
  int64_t hop_bytes;  // From one record's start to the next one's.
};

std::unique_ptr<RecordSource> one_record(Record record);
// Keys are "path:N", where N is a line's number from 1, a TFRecord's offset, or a fixed-length record's number from 0.
std::unique_ptr<RecordSource> text_lines(const std::string& path, int64_t header_lines);
std::unique_ptr<RecordSource> tf_records(const std::string& path, formats::Compression compression);
std::unique_ptr<RecordSource> fixed_length_records(const std::string& path, formats::Compression compression,
                                                   FixedLengthLayout layout);

}  // namespace graphmill::data
