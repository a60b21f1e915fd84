// MetaGraphs, and the SavedModels that hold them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace tensorflow {
class MetaGraphDef;
class SavedModel;
}  // namespace tensorflow

namespace graphmill::formats {

struct MetaGraphOptions {
  std::string export_scope;  // Keeps the nodes within it, and takes it off their names.
  bool clear_devices = false;
  bool clear_extraneous_savers = false;  // Drops the nodes of all savers but the MetaGraph's own.
  bool strip_default_attrs = false;
};

// Applies the options to its graph, and lists that graph's ops. Returns the inputs that come from outside the scope,
// which an import has to map.
std::vector<std::string> prepare_meta_graph(tensorflow::MetaGraphDef& meta_graph, const MetaGraphOptions& options);

// Raises NotFound if the directory holds none, and DataLoss if it is damaged.
void read_saved_model(const std::string& directory, tensorflow::SavedModel& model);
// Raises RuntimeError, listing those that there are.
const tensorflow::MetaGraphDef& find_meta_graph(const tensorflow::SavedModel& model, const std::set<std::string>& tags);

// What is left to do once a SavedModel's graph is imported: restore its variables, and then run its `init_op`.
struct LoadSteps {
  std::string variables_prefix;
  std::string init_op;                             // Empty if it has none.
  std::map<std::string, std::string> asset_paths;  // By the tensor that takes the path, when the init op runs.
};

LoadSteps load_steps(const tensorflow::MetaGraphDef& meta_graph, const std::string& directory);

}  // namespace graphmill::formats
