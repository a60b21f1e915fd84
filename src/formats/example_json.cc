// Apart from examples.cc, because protobuf's headers are slow to compile.
#include <google/protobuf/util/json_util.h>

#include "base/error.h"
#include "formats/examples.h"
#include "formats/text_fields.h"
#include "graphmill/example.pb.h"

namespace graphmill::formats {

std::string example_from_json(std::string_view json) {
  tensorflow::Example example;
  auto status = google::protobuf::util::JsonStringToMessage(std::string(json), &example);
  if (!status.ok()) {
    invalid(quotation(json), " is not an Example in JSON: ", quotation(std::string(status.message())), ".");
  }
  return example.SerializeAsString();
}

}  // namespace graphmill::formats
