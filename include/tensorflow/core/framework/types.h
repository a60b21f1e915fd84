#pragma once

#include "tensorflow/core/lib/core/errors.h"
#include "third_party/eigen3/unsupported/Eigen/CXX11/Tensor"

namespace tensorflow {

using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

enum DataType : int {
  DT_INVALID = 0,
  DT_FLOAT = 1,
  DT_DOUBLE = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 5,
  DT_INT8 = 6,
  DT_STRING = 7,
  DT_COMPLEX64 = 8,
  DT_INT64 = 9,
  DT_BOOL = 10,
  DT_UINT16 = 17,
  DT_COMPLEX128 = 18,
  DT_HALF = 19,
  DT_UINT32 = 22,
  DT_UINT64 = 23,
};

using DataTypeVector = std::vector<DataType>;

namespace layer {

template <class Element>
using DataTypeConstant = std::integral_constant<DataType, static_cast<DataType>(op::dtype_of<Element>())>;

// A type of its own, so that registering a kernel for it compiles none of that kernel.
struct GpuName {
  operator const char*() const { return "GPU"; }  // NOLINT(google-explicit-constructor): TensorFlow's is a string.
};

}  // namespace layer

template <class Element>
struct DataTypeToEnum : layer::DataTypeConstant<Element> {
  static constexpr DataType v() { return layer::DataTypeConstant<Element>::value; }
};

template <>
struct DataTypeToEnum<Eigen::half> : std::integral_constant<DataType, DT_HALF> {
  static constexpr DataType v() { return DT_HALF; }
};

inline string DataTypeString(DataType dtype) {
  switch (dtype) {
    case DT_FLOAT: return "float";
    case DT_DOUBLE: return "double";
    case DT_HALF: return "half";
    default: return layer::op::detail::host()->dtype_name(dtype);
  }
}

inline int DataTypeSize(DataType dtype) {
  return dtype == DT_STRING ? 0 : static_cast<int>(layer::op::detail::host()->dtype_size(dtype));
}

constexpr const char* DEVICE_CPU = "CPU";
constexpr layer::GpuName DEVICE_GPU = {};

}  // namespace tensorflow
