// What the ops of queues, readers and staging areas share.
#pragma once

#include <array>

#include "data/queue.h"
#include "ops/rules.h"

namespace graphmill::ops {

inline constexpr std::string_view kSharingAttrs = "container: string = '', shared_name: string = ''";

// Each op comes twice: with a resource handle and a name that ends in V2, and with the older handle of two strings.
struct HandleVersion {
  std::string_view suffix;
  std::string_view dtype;
};
inline constexpr std::array<HandleVersion, 2> kHandleVersions = {{
    {"V2", "resource"},
    {"", "string"},
}};

void handle_shape(ShapeContext& c);

std::shared_ptr<data::Queue> queue_at(const KernelContext& c, int input);
// The node's queue, made on first use. Refuses a shared one that was declared otherwise.
std::shared_ptr<data::Queue> declared_queue(const KernelContext& c, const data::QueueSpec& spec);

// Copies of the inputs from `first` on.
data::Tuple tuple_of_inputs(const KernelContext& c, int first);
// Waits for room, or leaves that to the run.
void enqueue(const KernelContext& c, data::Queue& queue, std::vector<data::Tuple> tuples);

}  // namespace graphmill::ops
