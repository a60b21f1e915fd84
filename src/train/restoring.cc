#include "train/restoring.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/limits.h"
#include "formats/checkpoint/files.h"
#include "formats/checkpoint/missing_keys.h"
#include "formats/checkpoint/object_names.h"
#include "formats/model_files.h"
#include "formats/path.h"
#include "graph/explain.h"
#include "graph/source_names.h"
#include "train/saving.h"

namespace graphmill::train {
namespace {

constexpr std::string_view kOpening = "Restoring from checkpoint failed, and no variable has changed. ";
constexpr size_t kMostDetailed = 3;

// One output of a node that reads the checkpoint.
struct Read {
  Output tensor;
  std::string key;
  Shape shape = Shape::unknown();  // What the whole stored tensor must have.
  const Node* variable = nullptr;
};

bool reads_checkpoint(const Node& node, Output prefix_input) {
  return (node.type == "RestoreV2" || node.type == "RestoreSlice" || node.type == "Restore") &&
         node.inputs[0] == prefix_input && node.inputs[1].info().constant;
}

std::vector<const Node*> ancestors_of(const Node& last) {
  std::vector<const Node*> nodes = {&last};
  std::unordered_set<const Node*> seen = {&last};
  for (size_t next = 0; next < nodes.size(); ++next) {
    std::vector<const Node*> sources = nodes[next]->control_inputs;
    for (Output input : nodes[next]->inputs) {
      sources.push_back(input.node);
    }
    std::ranges::copy_if(sources, std::back_inserter(nodes),
                         [&](const Node* node) { return seen.insert(node).second; });
  }
  return nodes;
}

void note_assignment(const Node& assign, std::map<int64_t, Read>& reads) {
  bool keeps_shape = assign.type == "AssignVariableOp" || assign.attrs["validate_shape"].as_bool();
  Output value = assign.inputs[1];
  for (; value.node->type == "Identity" || value.node->type == "Reshape"; value = value.node->inputs[0]) {
    keeps_shape = keeps_shape && value.node->type == "Identity";
  }
  const auto entry = reads.find(value.key());
  if (entry == reads.end() || assign.inputs[0].info().variable == nullptr) {
    return;
  }
  Read& read = entry->second;
  read.variable = assign.inputs[0].info().variable;
  if (keeps_shape && !read.shape.has_rank()) {
    read.shape = variable_shape(*read.variable);
  }
}

std::map<int64_t, Read> reads_of(const Node& restore, Output prefix_input) {
  const std::vector<const Node*> nodes = ancestors_of(restore);
  std::map<int64_t, Read> reads;
  for (const Node* node : nodes) {
    for (Output output : reads_checkpoint(*node, prefix_input) ? node->all_outputs() : Outputs()) {
      const Tensor slices = node->inputs.size() > 2 ? node->inputs[2].info().constant : Tensor();
      const auto part = formats::parse_slice_spec(slices ? slices.string_at(output.index) : "");
      reads[output.key()] = {output, std::string(node->inputs[1].info().constant.string_at(output.index)),
                             part ? Shape(part->whole_dims) : Shape::unknown()};
    }
  }
  for (const Node* node : nodes) {
    if (node->type == "Assign" || node->type == "AssignVariableOp") {
      note_assignment(*node, reads);
    }
  }
  return reads;
}

void require_keys(const formats::CheckpointReader& reader, const std::map<int64_t, Read>& reads) {
  std::vector<formats::WantedKey> wanted;
  for (const auto& [id, read] : reads) {
    wanted.push_back(
        {read.key, read.shape, [node = read.variable] { return node ? place_line("  created at ", *node) : ""; }});
  }
  try {
    formats::require_keys(reader, wanted);
  } catch (Error& error) {
    error.message.insert(0, kOpening);
    throw;
  }
}

void require_fit(const formats::CheckpointReader& reader, const std::map<int64_t, Read>& reads) {
  std::string details;
  std::string others;
  size_t count = 0;
  for (const auto& [id, read] : reads) {
    const formats::StoredTensor& stored = reader.tensors().at(read.key);
    if (stored.dtype == read.tensor.dtype() && read.shape.admits(stored.dims)) {
      continue;
    }
    if (++count > kMostDetailed) {
      others += text(others.empty() ? "\nThese differ too: '" : ", '", read.key, "'");
      continue;
    }
    details += text("\n'", read.key, "' is ", stored.dtype, stored.dims, " in the checkpoint but ", read.tensor.dtype(),
                    read.shape.has_rank() ? text(read.shape) : "", " in the graph",
                    read.variable != nullptr ? place_line("  created at ", *read.variable) : "");
  }
  if (count > 0) {
    invalid(kOpening, "Assign requires shapes of both tensors to match, and their dtypes, but '", reader.prefix(),
            "' is of another model.", details, others,
            "\nFix: build the model as it was saved, or leave these out of the Saver's var_list and initialise them.");
  }
}

}  // namespace

std::vector<std::pair<Output, Tensor>> restore_feeds(const Node& restore, Output prefix_input,
                                                     const std::string& prefix, bool is_confined) {
  const std::string settled = is_confined ? prefix : settle_checkpoint(prefix);
  const formats::ModelLoading loading(std::string(formats::directory_of(settled)), {settled});
  const LimitsScope limits({Limits::of_this_thread().memory_cap, is_confined});
  const formats::ReadPermit permit(settled);
  try {
    formats::require_checkpoint(settled);
  } catch (Error& error) {
    error.message.insert(0, "The passed save_path is not a valid checkpoint: ");
    throw;
  }
  const auto reader = formats::CheckpointReader::open(settled);
  std::map<int64_t, Read> reads = reads_of(restore, prefix_input);
  std::optional<std::map<std::string, std::string>> object_keys;
  std::map<const Node*, Tensor> renamed;
  for (auto& [id, read] : reads) {
    if (reader->tensors().contains(read.key)) {
      continue;
    }
    if (!object_keys) {
      object_keys = formats::keys_by_variable_name(*reader);
    }
    if (const auto key = object_keys->find(read.key); key != object_keys->end()) {
      Tensor& keys = renamed[read.tensor.node];
      keys = keys ? keys : read.tensor.node->inputs[1].info().constant.clone();
      keys.set_string(read.tensor.index, read.key = key->second);
    }
  }
  require_keys(*reader, reads);
  require_fit(*reader, reads);
  std::vector<std::pair<Output, Tensor>> feeds = {{prefix_input, Tensor::of_strings({}, {settled})}};
  for (const auto& [node, keys] : renamed) {
    feeds.emplace_back(node->inputs[1], keys);
  }
  return feeds;
}

}  // namespace graphmill::train
