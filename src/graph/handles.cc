#include "graph/handles.h"

namespace graphmill {
namespace {

struct HandleBox final : Box {
  explicit HandleBox(std::shared_ptr<Resource> resource) : resource(std::move(resource)) {}
  const std::shared_ptr<Resource> resource;
};

std::shared_ptr<Resource> find_by_name(const Tensor& handle, SessionState& session) {
  std::string container(handle.size() == 2 ? handle.string_at(0) : "");
  std::string name(handle.string_at(handle.size() - 1));
  std::shared_ptr<Resource> resource = session.find_resource(container, name);
  if (!resource) {
    fail(ErrorCode::kNotFound, "this session has no resource named '", name,
         "'. A handle is good only in the session that gave it.");
  }
  return resource;
}

}  // namespace

Tensor handle_to(std::shared_ptr<Resource> resource, DType dtype) {
  if (dtype == DType::kString) {
    return Tensor::of_strings({2}, {resource->container, resource->name});
  }
  Tensor handle(DType::kResource, {});
  handle.set_box(0, new HandleBox(std::move(resource)));
  return handle;
}

std::shared_ptr<Resource> any_resource_of(const Tensor& handle, SessionState& session) {
  if (handle.dtype() == DType::kString && (handle.size() == 1 || handle.size() == 2)) {
    return find_by_name(handle, session);
  }
  if (handle.dtype() == DType::kResource && handle.size() == 1) {
    if (const auto* box = dynamic_cast<const HandleBox*>(handle.box_at(0))) {
      return box->resource;
    }
  }
  invalid("a tensor of ", handle.dtype(), handle.dims(), " is not the handle of a queue, reader, table or iterator.");
}

}  // namespace graphmill
