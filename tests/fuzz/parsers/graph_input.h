// An input of the graph target is its kind, and then a message of that kind, in binary or as text.
#pragma once

#include "graphmill/meta_graph.pb.h"
#include "support.h"

namespace graphmill::fuzz {

struct GraphInput {
  enum Kind { kGraphDef, kMetaGraphDef, kKindCount };

  explicit GraphInput(std::string_view input) : kind(take_option(input, kKindCount)), file(input) {}

  // What the file is to be read into.
  google::protobuf::Message& message() {
    if (kind == kGraphDef) {
      return *meta_graph.mutable_graph_def();
    }
    return meta_graph;
  }

  int kind;
  std::string_view file;
  tensorflow::MetaGraphDef meta_graph;
};

}  // namespace graphmill::fuzz
