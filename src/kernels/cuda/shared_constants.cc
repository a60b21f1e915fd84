#include "kernels/cuda/shared_constants.h"

#include <map>
#include <mutex>
#include <tuple>

namespace graphmill::cuda {

std::shared_ptr<const Tensor> shared_copy_on(Device& device, const Tensor& constant) {
  struct Copy {
    Tensor original;  // Holding it keeps its address its own.
    Tensor on_device;
  };
  static std::mutex mutex;
  static std::map<std::tuple<Device*, void*, size_t>, std::weak_ptr<const Copy>> copies;

  std::lock_guard lock(mutex);
  std::erase_if(copies, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const Copy>& known = copies[{&device, constant.data(), constant.byte_size()}];
  std::shared_ptr<const Copy> copy = known.lock();
  if (!copy) {
    known = copy = std::make_shared<const Copy>(Copy{constant, constant.copied_to(&device)});
  }
  return {copy, &copy->on_device};
}

}  // namespace graphmill::cuda
