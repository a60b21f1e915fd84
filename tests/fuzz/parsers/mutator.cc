#include "mutator.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <bit>
#include <cmath>
#include <vector>

#include "support.h"

namespace graphmill::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// All that a message holds.
struct Parts {
  std::vector<Message*> messages;
  std::vector<std::string> strings = {""};

  void add(Message& message) {
    messages.push_back(&message);
    const Reflection& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      const bool is_repeated = field->is_repeated();
      for (int i = 0; i < (is_repeated ? reflection.FieldSize(message, field) : 1); ++i) {
        if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
          add(is_repeated ? *reflection.MutableRepeatedMessage(&message, field, i)
                          : *reflection.MutableMessage(&message, field));
        } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
          strings.push_back(is_repeated ? reflection.GetRepeatedString(message, field, i)
                                        : reflection.GetString(message, field));
        }
      }
    }
  }
};

// Sets a field, or appends to a repeated one.
void put_value(Mutator& mutator, const Parts& parts, Message& message, const FieldDescriptor* field) {
  using R = Reflection;
  const R& reflection = *message.GetReflection();
  auto put = [&]<class Value>(void (R::*set)(Message*, const FieldDescriptor*, Value) const, decltype(set) add,
                              auto value) {
    (reflection.*(field->is_repeated() ? add : set))(&message, field, static_cast<Value>(value));
  };
  const int64_t number = mutator.number();
  const double real = mutator.pick<double>({static_cast<double>(number), 0.5, NAN, INFINITY});
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32: return put(&R::SetInt32, &R::AddInt32, number);
    case FieldDescriptor::CPPTYPE_INT64: return put(&R::SetInt64, &R::AddInt64, number);
    case FieldDescriptor::CPPTYPE_UINT32: return put(&R::SetUInt32, &R::AddUInt32, number);
    case FieldDescriptor::CPPTYPE_UINT64: return put(&R::SetUInt64, &R::AddUInt64, number);
    case FieldDescriptor::CPPTYPE_FLOAT: return put(&R::SetFloat, &R::AddFloat, real);
    case FieldDescriptor::CPPTYPE_DOUBLE: return put(&R::SetDouble, &R::AddDouble, real);
    case FieldDescriptor::CPPTYPE_BOOL: return put(&R::SetBool, &R::AddBool, mutator.one_in(2));
    case FieldDescriptor::CPPTYPE_ENUM: {
      const int listed = field->enum_type()->value(mutator.below(field->enum_type()->value_count()))->number();
      return put(&R::SetEnumValue, &R::AddEnumValue, mutator.one_in(4) ? number : listed);
    }
    case FieldDescriptor::CPPTYPE_STRING: {
      const bool is_own = !field->is_repeated() && mutator.one_in(2);
      const std::string old = is_own ? reflection.GetString(message, field) : mutator.pick(parts.strings);
      return put(&R::SetString, &R::AddString, is_own || mutator.one_in(4) ? with_mutated_bytes(old) : old);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE: break;
  }
  std::vector<const Message*> alike;
  for (const Message* other : parts.messages) {
    if (other->GetDescriptor() == field->message_type()) {
      alike.push_back(other);
    }
  }
  const std::string bytes = alike.empty() ? "" : mutator.pick(alike)->SerializePartialAsString();
  Message* part =
      field->is_repeated() ? reflection.AddMessage(&message, field) : reflection.MutableMessage(&message, field);
  part->ParsePartialFromString(bytes);
}

}  // namespace

int64_t Mutator::number() {
  if (!one_in(4)) {
    return below(8) - 2;
  }
  const uint64_t power = uint64_t{1} << (one_in(2) ? pick({8, 16, 31, 32, 62, 63}) : below(64));
  const uint64_t near = power + below(3) - 1;
  return std::bit_cast<int64_t>(one_in(4) ? -near : near);
}

void Mutator::mutate(Message& message) {
  Parts parts;
  parts.add(message);
  Message& part = *pick(parts.messages);
  const Reflection& reflection = *part.GetReflection();
  std::vector<const FieldDescriptor*> present;
  reflection.ListFields(part, &present);
  const auto& type = *part.GetDescriptor();
  if (type.field_count() == 0) {
    return;
  }
  const FieldDescriptor* field = present.empty() || one_in(4) ? type.field(below(type.field_count())) : pick(present);
  if (one_in(8)) {
    return reflection.ClearField(&part, field);
  }
  if (!field->is_repeated()) {
    return put_value(*this, parts, part, field);
  }
  const bool adds = reflection.FieldSize(part, field) == 0 || !one_in(4);
  if (adds) {
    put_value(*this, parts, part, field);
  }
  const int last = reflection.FieldSize(part, field) - 1;
  reflection.SwapElements(&part, field, below(last + 1), last);
  if (!adds || (last > 0 && one_in(2))) {
    reflection.RemoveLast(&part, field);
  }
}

}  // namespace graphmill::fuzz
