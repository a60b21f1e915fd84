#include "runtime/device_reports.h"

#include <algorithm>

#include "compile/placement.h"
#include "graph/explain.h"
#include "graph/graph.h"

namespace graphmill {
namespace {

constexpr size_t kLargestListed = 5;

using Note = FunctionRef<void(const Node& node, bool is_on_device)>;

void note_steps(const std::vector<compile::Step>& steps, Note note) {
  for (const compile::Step& step : steps) {
    if (const auto* call = std::get_if<compile::HostCall>(&step.action)) {
      note(*call->node, false);
    } else if (const auto* loop = std::get_if<compile::Loop>(&step.action)) {
      note_steps(loop->steps, note);
    } else {
      for (const compile::Task& task : std::get<compile::Segment>(step.action).tasks) {
        if (task.kind == compile::TaskKind::kLowered) {
          note(*task.node, task.is_on_device);
        }
      }
    }
  }
}

std::vector<compile::HeldTensor> tensors_of(const PreparedRun& prepared, std::span<const Tensor> feeds) {
  std::vector<compile::HeldTensor> tensors;
  for (const SpecializationCache& cache : prepared.caches) {
    if (std::shared_ptr<const Specialization> latest = cache.most_recent()) {
      tensors.insert(tensors.end(), latest->executable.largest().begin(), latest->executable.largest().end());
    }
  }
  for (size_t i = 0; i < prepared.variables.size(); ++i) {
    if (Tensor value = prepared.variables[i]->pin(); value && value.device() != nullptr) {
      tensors.push_back({prepared.plan.variables[i]->id, value.dtype(), value.dims()});
    }
  }
  for (size_t i = 0; i < feeds.size(); ++i) {
    if (!is_boxed(feeds[i].dtype())) {
      tensors.push_back({prepared.signature.feeds[i].node->id, feeds[i].dtype(), feeds[i].dims()});
    }
  }
  std::erase_if(tensors, [](const compile::HeldTensor& tensor) { return tensor.origin == kNoOrigin; });
  return tensors;
}

}  // namespace

std::string describe_placement(const compile::Plan& plan, bool has_device, std::unordered_set<const Node*>& listed) {
  std::string lines;
  auto note = [&](const Node& node, bool is_on_device) {
    if (listed.insert(&node).second) {
      lines += text(node.name, ": (", node.type,
                    "): /job:localhost/replica:0/task:0/device:", is_on_device ? "GPU" : "CPU", ":0\n");
    }
  };
  for (const Node* variable : plan.variables) {
    note(*variable, has_device && compile::lives_on_device(*variable));
  }
  note_steps(plan.steps, note);
  return lines;
}

std::string describe_largest_tensors(const PreparedRun& prepared, std::span<const Tensor> feeds) {
  std::vector<compile::HeldTensor> tensors = tensors_of(prepared, feeds);
  if (tensors.empty() || prepared.plan.nodes.empty()) {
    return "";
  }
  auto bytes_of = [](const compile::HeldTensor& tensor) { return byte_count(tensor.dtype, tensor.dims); };
  std::ranges::stable_sort(tensors, std::greater(), bytes_of);
  tensors.resize(std::min(tensors.size(), kLargestListed));
  std::string lines = "\nThe largest tensors of this run:";
  for (const compile::HeldTensor& tensor : tensors) {
    const Node& node = prepared.plan.nodes[0]->graph->node(tensor.origin);
    lines += text("\n", bytes_of(tensor), " bytes: ", tensor.dtype, tensor.dims, " in ", node.type, " '", node.name,
                  "'", creation_lines(node));
  }
  return lines;
}

}  // namespace graphmill
