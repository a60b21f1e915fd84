#include "api/access.h"

namespace graphmill::v1 {
namespace {

void require_size(const Shape& shape, size_t size) {
  if (std::cmp_not_equal(element_count(shape), size)) {
    invalid("a tensor of shape ", shape, " cannot be made of ", size, " elements.");
  }
}

const engine::Tensor& require_dtype(const Tensor& tensor, DType wanted) {
  const engine::Tensor& held = unwrap(tensor);
  if (held.dtype() != unwrap(wanted)) {
    throw Error(ErrorCode::kInvalidArgument,
                text("the tensor holds ", held.dtype(), ", so its elements cannot be used as ", unwrap(wanted), "."));
  }
  return held;
}

}  // namespace

Tensor Tensor::zeros(DType dtype, const Shape& shape) {
  return guarded([&] { return wrap(engine::Tensor::zeros(unwrap(dtype), shape)); });
}

Tensor Tensor::with_size(DType dtype, const Shape& shape, size_t size) {
  return guarded([&] {
    require_size(shape, size);
    return wrap(engine::Tensor(unwrap(dtype), shape));
  });
}

Tensor Tensor::of_strings(const Shape& shape, const std::vector<std::string>& elements) {
  return guarded([&] {
    require_size(shape, elements.size());
    return wrap(engine::Tensor::of_strings(shape, elements));
  });
}

DType Tensor::dtype() const { return static_cast<DType>(unwrap(*this).dtype()); }
const Shape& Tensor::shape() const { return unwrap(*this).dims(); }
int64_t Tensor::size() const { return unwrap(*this).size(); }
void* Tensor::data(DType wanted) const { return require_dtype(*this, wanted).data(); }

std::vector<std::string> Tensor::strings() const {
  const engine::Tensor& held = require_dtype(*this, DType::kString);
  std::vector<std::string> strings(held.size());
  for (int64_t i = 0; i < held.size(); ++i) {
    strings[i] = held.string_at(i);
  }
  return strings;
}

double Tensor::item() const {
  return guarded([&] {
    const engine::Tensor& held = unwrap(*this);
    if (held.size() != 1 || is_boxed(held.dtype()) || is_complex(held.dtype())) {
      invalid("item() needs one real number, but the tensor is ", held.dtype(), held.dims(), ".");
    }
    return held.double_at(0);
  });
}

}  // namespace graphmill::v1
