#include "runtime/untrusted.h"

#include <unordered_set>

#include "base/limits.h"
#include "formats/model_files.h"
#include "graph/explain.h"
#include "graph/function.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill {
namespace {

// Some ops use a file only if they are given one.
bool names_no_file(const Node& node) {
  if (node.type == "PrintV2") {
    return !node.attrs["output_stream"].as_string().starts_with("file://");
  }
  if (node.type == "FixedUnigramCandidateSampler") {
    return node.attrs["vocab_file"].as_string().empty();
  }
  if (node.type == "CacheDataset") {
    const Tensor& filename = node.inputs[1].info().constant;
    return filename && filename.size() == 1 && filename.string_at(0).empty();
  }
  return false;
}

// Their kernels take a ReadPermit.
bool loads(const Node& node) {
  return node.type == "RestoreV2" || node.type == "RestoreSlice" || node.type == "Restore" ||
         node.type == "InitializeTableFromTextFile" || node.type == "InitializeTableFromTextFileV2";
}

[[noreturn]] void refuse(const Node& node, const Function* function) {
  std::string message = "the Session is confined, and this op reaches outside it: to files, other processes or code.";
  if (function != nullptr) {
    message += text(" It is in the function '", function->name, "'.");
  } else if (loads(node)) {
    message += " It may run only within Saver.restore or the loading of a SavedModel.";
  }
  Error error = explained(Error(ErrorCode::kPermissionDenied, std::move(message)), node);
  error.origin = function == nullptr ? error.origin : kNoOrigin;  // A body's id means nothing in the caller's graph.
  throw std::move(error);
}

class Inspection {
 public:
  void check(const Signature& signature) {
    check_nodes(signature, nullptr);
    while (!pending_.empty()) {
      const Function* function = pending_.back();
      pending_.pop_back();
      check_nodes({function->arguments, function->results, function->targets}, function);
    }
  }

 private:
  void check_nodes(const Signature& signature, const Function* function) {
    const bool may_load = function == nullptr && formats::ModelLoading::is_under_way();
    for (const Node* node : compile::prune(signature)) {
      if (node->def != nullptr && node->def->reaches_outside && !names_no_file(*node) && !(may_load && loads(*node))) {
        refuse(*node, function);
      }
      for (const auto& [name, value] : node->attrs) {
        if (value.kind() == AttrKind::kFunc) {
          note_functions(*node, value);
        }
      }
    }
  }

  void note_functions(const Node& node, const AttrValue& value) {
    for (const AttrValue& item : value.is_list() ? std::span(value.items()) : std::span(&value, 1)) {
      const Function* function = node.graph->find_function(item.as_function_name());
      if (function != nullptr && seen_.insert(function).second) {
        pending_.push_back(function);
      }
    }
  }

  std::unordered_set<const Function*> seen_;
  std::vector<const Function*> pending_;
};

}  // namespace

void refuse_ops_that_reach_outside(const Signature& signature) { Inspection().check(signature); }

void require_memory_for_strings(std::span<const Tensor> tensors) {
  size_t bytes = 0;
  for (const Tensor& tensor : tensors) {
    for (int64_t i = 0; tensor.dtype() == DType::kString && i < tensor.size(); ++i) {
      bytes += tensor.string_at(i).size();
    }
  }
  require_memory(bytes);
}

}  // namespace graphmill
