#include "formats/graph/meta_graph.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "formats/file_system.h"
#include "formats/graph/attr_proto.h"
#include "formats/graph/records.h"
#include "formats/message_file.h"
#include "formats/path.h"
#include "graphmill/meta_graph.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::GraphDef;
using tensorflow::MetaGraphDef;
using tensorflow::NodeDef;

constexpr std::string_view kUnboundPrefix = "$unbound_inputs_";

template <class Work>
void for_all_nodes(GraphDef& graph, Work work) {
  std::ranges::for_each(*graph.mutable_node(), work);
  for (int i = 0; i < graph.library().function_size(); ++i) {
    std::ranges::for_each(*graph.mutable_library()->mutable_function(i)->mutable_node_def(), work);
  }
}

template <class Items, class Predicate>
void remove_if(Items& items, Predicate is_removed) {
  items.erase(std::remove_if(items.begin(), items.end(), is_removed), items.end());
}

std::string scope_of(std::string_view name) { return std::string(name.substr(0, name.rfind('/') + 1)); }

void remove_other_savers(MetaGraphDef& meta_graph) {
  std::string own = scope_of(meta_graph.saver_def().filename_tensor_name());
  std::set<std::string> others;
  for (const NodeDef& node : meta_graph.graph_def().node()) {
    bool is_savers = node.op().starts_with("Save") || node.op().starts_with("Restore");
    if (is_savers && !scope_of(node.name()).empty() && (own.empty() || !node.name().starts_with(own))) {
      others.insert(scope_of(node.name()));
    }
  }
  remove_if(*meta_graph.mutable_graph_def()->mutable_node(), [&others](const NodeDef& node) {
    return std::ranges::any_of(others, [&node](const std::string& scope) { return node.name().starts_with(scope); });
  });
}

std::vector<std::string> keep_scope(GraphDef& graph, const std::string& prefix) {
  std::vector<std::string> unbound;
  remove_if(*graph.mutable_node(), [&prefix](const NodeDef& node) { return !node.name().starts_with(prefix); });
  for (NodeDef& node : *graph.mutable_node()) {
    node.mutable_name()->erase(0, prefix.size());
    for (std::string& input : *node.mutable_input()) {
      size_t start = input.starts_with('^') ? 1 : 0;
      if (input.compare(start, prefix.size(), prefix) == 0) {
        input.erase(start, prefix.size());
      } else if (input.insert(start, kUnboundPrefix); std::ranges::count(unbound, input) == 0) {
        unbound.push_back(input);
      }
    }
    auto& attrs = *node.mutable_attr();
    if (attrs.contains("frame_name") && attrs["frame_name"].s().starts_with(prefix)) {
      attrs["frame_name"].mutable_s()->erase(0, prefix.size());
    }
    if (attrs.contains(kColocationAttr)) {
      auto& groups = *attrs[kColocationAttr].mutable_list()->mutable_s();
      remove_if(groups, [&](const std::string& group) { return !group.starts_with(text(kColocationPrefix, prefix)); });
      for (std::string& group : groups) {
        group.erase(kColocationPrefix.size(), prefix.size());
      }
    }
  }
  return unbound;
}

void strip_default_attrs(NodeDef& node) {
  const OpDef* op = OpRegistry::global().find(node.op());
  for (const AttrDef& def : op == nullptr ? std::vector<AttrDef>() : op->signature.attrs) {
    auto attr = node.attr().find(def.name);
    if (def.default_value && attr != node.attr().end()) {
      if (std::optional<AttrValue> value = attr_from_proto(attr->second, &def); value && is_default(*value, &def)) {
        node.mutable_attr()->erase(def.name);
      }
    }
  }
}

const google::protobuf::RepeatedPtrField<std::string>* node_list(const MetaGraphDef& meta_graph, const char* key) {
  auto collection = meta_graph.collection_def().find(key);
  return collection == meta_graph.collection_def().end() ? nullptr : &collection->second.node_list().value();
}

std::string init_op_of(const MetaGraphDef& meta_graph) {
  const char* key = "__saved_model_init_op";
  if (auto signature = meta_graph.signature_def().find(key); signature != meta_graph.signature_def().end()) {
    const auto& outputs = signature->second.outputs();
    return outputs.contains(key) ? outputs.at(key).name() : "";
  }
  for (const char* collection : {"saved_model_main_op", "legacy_init_op"}) {
    if (const auto* ops = node_list(meta_graph, collection)) {
      if (ops->size() != 1) {
        fail(ErrorCode::kRuntimeError, "the collection '", collection, "' must hold one op, but has ", ops->size(),
             ".");
      }
      return ops->Get(0);
    }
  }
  return "";
}

std::vector<tensorflow::AssetFileDef> assets_of(const MetaGraphDef& meta_graph, const std::string& directory) {
  std::vector<tensorflow::AssetFileDef> assets(meta_graph.asset_file_def().begin(), meta_graph.asset_file_def().end());
  auto collection = meta_graph.collection_def().find("saved_model_assets");
  if (assets.empty() && collection != meta_graph.collection_def().end()) {
    for (const google::protobuf::Any& packed : collection->second.any_list().value()) {
      if (!packed.UnpackTo(&assets.emplace_back())) {
        fail(ErrorCode::kDataLoss, "the SavedModel in '", directory, "' lists an asset that is not an AssetFileDef.");
      }
    }
  }
  return assets;
}

template <class Tags>
std::string listed(const Tags& tags) {
  return text(AttrValue::list(AttrKind::kString, {tags.begin(), tags.end()}));
}

}  // namespace

std::vector<std::string> prepare_meta_graph(MetaGraphDef& meta_graph, const MetaGraphOptions& options) {
  if (options.clear_extraneous_savers) {
    remove_other_savers(meta_graph);
  }
  GraphDef& graph = *meta_graph.mutable_graph_def();
  std::vector<std::string> unbound;
  if (!options.export_scope.empty()) {
    unbound = keep_scope(graph, options.export_scope + (options.export_scope.ends_with('/') ? "" : "/"));
  }
  std::set<std::string> types;
  for_all_nodes(graph, [&](NodeDef& node) {
    types.insert(node.op());
    if (options.clear_devices) {
      node.clear_device();
    }
    if (options.strip_default_attrs) {
      strip_default_attrs(node);
    }
  });
  MetaGraphDef::MetaInfoDef& info = *meta_graph.mutable_meta_info_def();
  info.set_stripped_default_attrs(info.stripped_default_attrs() || options.strip_default_attrs);
  if (info.stripped_op_list().op().empty()) {
    for (const std::string& type : types) {
      if (const OpDef* op = OpRegistry::global().find(type)) {
        op_to_proto(*op, *info.mutable_stripped_op_list()->add_op());
      }
    }
  }
  return unbound;
}

void read_saved_model(const std::string& directory, tensorflow::SavedModel& model) {
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (std::string path = join_path(directory, name); path_exists(path)) {
      return read_message_file(path, model);
    }
  }
  fail(ErrorCode::kNotFound, "SavedModel file does not exist at: ", directory,
       ". Give the directory that holds saved_model.pb or saved_model.pbtxt, which is often a numbered one.");
}

const MetaGraphDef& find_meta_graph(const tensorflow::SavedModel& model, const std::set<std::string>& tags) {
  std::vector<std::string> available;
  for (const MetaGraphDef& meta_graph : model.meta_graphs()) {
    const auto& own = meta_graph.meta_info_def().tags();
    if (std::set<std::string>(own.begin(), own.end()) == tags) {
      return meta_graph;
    }
    available.push_back(listed(own));
  }
  fail(ErrorCode::kRuntimeError, "MetaGraphDef associated with tags ", listed(tags), " is not in this SavedModel, ",
       available.empty() ? "which has none" : "whose tags are " + absl::StrJoin(available, ", "), ".");
}

LoadSteps load_steps(const MetaGraphDef& meta_graph, const std::string& directory) {
  LoadSteps steps{join_path(directory, "variables/variables"), init_op_of(meta_graph)};
  for (const tensorflow::AssetFileDef& asset : assets_of(meta_graph, directory)) {
    steps.asset_paths[asset.tensor_info().name()] = join_path(join_path(directory, "assets"), asset.filename());
  }
  return steps;
}

}  // namespace graphmill::formats
