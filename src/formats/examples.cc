#include "formats/examples.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"

namespace graphmill::formats {
namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

// By the number of the field that holds the list, less one.
constexpr std::array kListTypes = {DType::kString, DType::kFloat32, DType::kInt64};

[[noreturn]] void refuse(std::string_view flaw) {
  invalid("it is not a serialized Example or SequenceExample: ", flaw, ".");
}

bool ends_varint(char byte) { return (byte & 0x80) == 0; }

uint64_t take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    char byte = rest.front();
    rest.remove_prefix(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (ends_varint(byte)) {
      return value;
    }
  }
  refuse("an integer does not end");
}

std::string_view take_bytes(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) {
    refuse(text("a field of ", count, " bytes has only ", rest.size(), " left"));
  }
  std::string_view bytes = rest.substr(0, count);
  rest.remove_prefix(count);
  return bytes;
}

// A number's payload is its own bytes, so a lone number reads like a packed list of one.
struct Field {
  uint64_t number;
  uint64_t type;
  std::string_view payload;
};

Field take_field(std::string_view& rest) {
  uint64_t tag = take_varint(rest);
  Field field = {tag >> 3, tag & 7, rest};
  switch (field.type) {
    case kVarint:
      take_varint(rest);
      field.payload.remove_suffix(rest.size());
      break;
    case kFixed64: field.payload = take_bytes(rest, 8); break;
    case kDelimited: field.payload = take_bytes(rest, take_varint(rest)); break;
    case kFixed32: field.payload = take_bytes(rest, 4); break;
    default: refuse("a field has an unknown wire type");
  }
  if (field.number == 0) {
    refuse("a field has the number 0");
  }
  return field;
}

// Visits the payload of each field with this number, which is delimited or else of the type `unpacked`.
template <class Visit>
void for_each_payload(std::string_view message, uint64_t number, Visit visit, WireType unpacked = kDelimited) {
  while (!message.empty()) {
    Field field = take_field(message);
    if (field.number != number) {
      continue;
    }
    if (field.type != kDelimited && field.type != unpacked) {
      refuse("a field has the wrong wire type");
    }
    visit(field.payload);
  }
}

template <class Visit>
void for_each_run(std::string_view list, DType dtype, Visit visit) {
  WireType lone_number = dtype == DType::kFloat32 ? kFixed32 : kVarint;
  for_each_payload(list, 1, visit, dtype == DType::kString ? kDelimited : lone_number);
}

int64_t values_in(std::string_view run, DType dtype) {
  if (dtype == DType::kString) {
    return 1;
  }
  if (dtype == DType::kInt64) {
    return std::ranges::count_if(run, ends_varint);
  }
  if (run.size() % sizeof(float) != 0) {
    refuse("a list of floats ends inside a number");
  }
  return static_cast<int64_t>(run.size() / sizeof(float));
}

}  // namespace

void for_each_entry(std::string_view record, ExamplePart part,
                    FunctionRef<void(std::string_view, std::string_view)> visit) {
  for_each_payload(record, static_cast<uint64_t>(part), [&](std::string_view map) {
    for_each_payload(map, 1, [&](std::string_view entry) {
      std::string_view key;
      std::string_view value;
      while (!entry.empty()) {
        Field field = take_field(entry);
        if (field.type != kDelimited || field.number > 2) {
          refuse("an entry is not a key and a feature");
        }
        (field.number == 1 ? key : value) = field.payload;
      }
      visit(key, value);
    });
  });
}

void for_each_step(std::string_view feature_list, FunctionRef<void(std::string_view)> visit) {
  for_each_payload(feature_list, 1, visit);
}

FeatureValues::FeatureValues(std::string_view feature) {
  while (!feature.empty()) {
    Field field = take_field(feature);
    if (field.type != kDelimited || field.number > kListTypes.size()) {
      refuse("a feature holds something other than a list");
    }
    dtype_ = kListTypes[field.number - 1];
    list_ = field.payload;
  }
  for_each_run(list_, dtype_, [&](std::string_view run) { count_ += values_in(run, dtype_); });
}

void FeatureValues::copy_to(const Tensor& tensor, int64_t offset) const {
  expect(count_ == 0 || (tensor.dtype() == dtype_ && offset + count_ <= tensor.size()), "a feature fits its tensor");
  for_each_run(list_, dtype_, [&](std::string_view run) {
    if (dtype_ == DType::kString) {
      tensor.set_string(offset++, std::string(run));
    } else if (dtype_ == DType::kInt64) {
      for (auto* numbers = static_cast<uint64_t*>(tensor.data()); !run.empty(); ++offset) {
        numbers[offset] = take_varint(run);
      }
    } else if (!run.empty()) {
      std::memcpy(&tensor.elements<float>()[offset], run.data(), run.size());
      offset += values_in(run, dtype_);
    }
  });
}

}  // namespace graphmill::formats
