// Checkpoints of both versions, and the `checkpoint` file that lists them.
#include "checkpoint_input.h"
#include "formats/checkpoint/files.h"
#include "formats/checkpoint/missing_keys.h"
#include "formats/checkpoint/object_names.h"
#include "formats/checkpoint/state.h"

namespace graphmill::fuzz {
namespace {

using formats::CheckpointReader;

// The whole, and then the second half of each axis.
void read_tensor(const CheckpointReader& reader, const std::string& key, const formats::StoredTensor& stored) {
  formats::SliceSpec part{stored.dims};
  for (int64_t extent : stored.dims) {
    part.slice.starts.push_back(extent / 2);
    part.slice.lengths.push_back(extent - extent / 2);
  }
  for (const formats::ReadRequest& request : {formats::ReadRequest{key}, formats::ReadRequest{key, part}}) {
    is_accepted([&] {
      const Tensor value = reader.read(std::span(&request, 1))[0];
      require(value.dtype() == stored.dtype && value.dims() == (request.part ? part.dims() : stored.dims),
              "a tensor is as the checkpoint lists it");
      look_at(value);
    });
  }
}

void read(const CheckpointInput& input) {
  if (input.kind == CheckpointInput::kStateFile) {
    write_scratch("checkpoint", input.table);
    formats::read_checkpoint_state(scratch_path(""), "checkpoint");
    return;
  }
  const std::string name = input.kind == CheckpointInput::kV1 ? "v1" : "v2";
  write_scratch(input.kind == CheckpointInput::kV1 ? name : formats::index_path(name), input.table);
  if (input.kind == CheckpointInput::kV2) {
    write_scratch(formats::data_path(name, 0, 1), input.data);
  }
  const auto reader = CheckpointReader::open(scratch_path(name));
  for (const auto& [key, stored] : reader->tensors()) {
    read_tensor(*reader, key, stored);
  }
  is_accepted([&] { formats::keys_by_variable_name(*reader); });
  // The explanation of a missing key works on the file's keys.
  const formats::WantedKey missing{.key = "net/weights", .origin = [] { return ""; }};
  formats::require_keys(*reader, std::span(&missing, 1));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  is_accepted([&] { read(CheckpointInput(as_bytes(data, size))); });
  return 0;
}

}  // namespace graphmill::fuzz
