#pragma once

#include "graphmill/custom_op.h"

namespace tensorflow {
namespace strings {

template <class... Pieces>
std::string StrCat(const Pieces&... pieces) {
  return ::graphmill::op::detail::text(pieces...);
}

template <class... Pieces>
void StrAppend(std::string* out, const Pieces&... pieces) {
  *out += StrCat(pieces...);
}

}  // namespace strings
}  // namespace tensorflow
