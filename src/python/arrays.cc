#include "python/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <cstring>
#include <span>
#include <utility>

#include "base/error.h"

namespace graphmill::python {
namespace {

static_assert(sizeof(npy_intp) == sizeof(int64_t));

// Up to here a copy into NumPy's cached small blocks is cheaper than a capsule that owns the tensor.
constexpr size_t kLargestCopiedBytes = 1024;

int numpy_type(DType dtype) {
  switch (storage_dtype(dtype)) {
    case DType::kFloat16: return NPY_FLOAT16;
    case DType::kFloat32: return NPY_FLOAT32;
    case DType::kFloat64: return NPY_FLOAT64;
    case DType::kComplex64: return NPY_COMPLEX64;
    case DType::kComplex128: return NPY_COMPLEX128;
    case DType::kInt8: return NPY_INT8;
    case DType::kInt16: return NPY_INT16;
    case DType::kInt32: return NPY_INT32;
    case DType::kInt64: return NPY_INT64;
    case DType::kUInt8: return NPY_UINT8;
    case DType::kUInt16: return NPY_UINT16;
    case DType::kUInt32: return NPY_UINT32;
    case DType::kUInt64: return NPY_UINT64;
    case DType::kBool: return NPY_BOOL;
    case DType::kString: return NPY_OBJECT;
    default: fail(ErrorCode::kTypeError, "a ", dtype, " tensor has no NumPy form, so it cannot be fed or fetched.");
  }
}

nb::object checked(PyObject* result) {
  if (result == nullptr && PyErr_ExceptionMatches(PyExc_MemoryError) != 0) {
    nb::python_error refusal;
    fail(ErrorCode::kResourceExhausted, "out of memory: ", nb::str(refusal.value()).c_str());
  }
  if (result == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(result);
}

PyArrayObject* as_array(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

bool is_usable_as_it_is(nb::handle value, int type) {
  return PyArray_Check(value.ptr()) && PyArray_TYPE(as_array(value)) == type && PyArray_ISCARRAY_RO(as_array(value));
}

std::string string_bytes(nb::handle element) {
  if (PyBytes_Check(element.ptr())) {
    return {PyBytes_AS_STRING(element.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(element.ptr()))};
  }
  if (!PyUnicode_Check(element.ptr())) {
    fail(ErrorCode::kTypeError, "a string tensor holds str or bytes, but got ", nb::repr(element).c_str(), ".");
  }
  return string_bytes(checked(PyUnicode_AsUTF8String(element.ptr())));
}

Tensor copy_strings(PyArrayObject* objects, Dims dims) {
  Tensor tensor(DType::kString, std::move(dims));
  auto* elements = static_cast<PyObject**>(PyArray_DATA(objects));
  for (int64_t i = 0; i < tensor.size(); ++i) {
    tensor.set_string(i, string_bytes(elements[i] == nullptr ? Py_None : elements[i]));
  }
  return tensor;
}

nb::object bytes_at(const Tensor& tensor, int64_t offset) {
  std::string_view bytes = tensor.string_at(offset);
  return checked(PyBytes_FromStringAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

// With null `data`, NumPy allocates.
nb::object new_array(const Tensor& like, void* data) {
  const auto* dims = reinterpret_cast<const npy_intp*>(like.dims().data());
  return checked(PyArray_New(&PyArray_Type, like.rank(), dims, numpy_type(like.dtype()), nullptr, data, 0,
                             data == nullptr ? 0 : NPY_ARRAY_CARRAY, nullptr));
}

nb::object cast_to(nb::handle value, int type, int flags = NPY_ARRAY_CARRAY_RO) {
  return checked(PyArray_FromAny(value.ptr(), PyArray_DescrFromType(type), 0, 0, flags | NPY_ARRAY_FORCECAST, nullptr));
}

// NumPy 1.x took a list such as [np.array([0.5]), 0], which is how programs collect rewards and estimates. Gives
// null if the list still does not convert with each array of one element replaced by that element.
nb::object cast_single_elements(nb::handle list, int type) {
  try {
    nb::object items = cast_to(list, NPY_OBJECT, NPY_ARRAY_CARRAY | NPY_ARRAY_ENSURECOPY);
    auto* first = static_cast<PyObject**>(PyArray_DATA(as_array(items)));
    for (PyObject*& item : std::span(first, PyArray_SIZE(as_array(items)))) {
      if (PyArray_Check(item) && PyArray_SIZE(as_array(item)) == 1) {
        Py_DECREF(std::exchange(item, nb::handle(item).attr("item")().release().ptr()));
      }
    }
    return cast_to(items, type);
  } catch (const nb::python_error&) {
    return {};
  }
}

nb::object convert(nb::handle value, int type) {
  try {
    return cast_to(value, type);
  } catch (const nb::python_error& refusal) {
    nb::object array = refusal.matches(PyExc_ValueError) ? cast_single_elements(value, type) : nb::object();
    if (!array.is_valid()) {
      throw;
    }
    return array;
  }
}

}  // namespace

void import_numpy() {
  if (_import_array() < 0) {
    throw nb::python_error();
  }
}

Tensor borrow_array(nb::handle value, DType dtype, nb::object& owner) {
  int type = numpy_type(dtype);
  if (is_usable_as_it_is(value, type)) {
    owner = nb::borrow(value);
  } else {
    owner = convert(value, type);
  }
  PyArrayObject* array = as_array(owner);
  Dims dims(PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array));
  if (dtype == DType::kString) {
    return copy_strings(array, std::move(dims));
  }
  return Tensor::borrowing(dtype, std::move(dims), PyArray_DATA(array));
}

nb::object to_array(Tensor tensor) {
  if (tensor.dtype() == DType::kString) {
    nb::object array = new_array(tensor, nullptr);
    auto* elements = static_cast<PyObject**>(PyArray_DATA(as_array(array)));
    for (int64_t i = 0; i < tensor.size(); ++i) {
      Py_XDECREF(std::exchange(elements[i], bytes_at(tensor, i).release().ptr()));
    }
    return array;
  }
  if (tensor.byte_size() <= kLargestCopiedBytes || !tensor.is_exclusive()) {
    nb::object array = new_array(tensor, nullptr);
    if (tensor.size() > 0) {
      std::memcpy(PyArray_DATA(as_array(array)), tensor.data(), tensor.byte_size());
    }
    return array;
  }
  nb::object array = new_array(tensor, tensor.data());
  nb::capsule owner(new Tensor(std::move(tensor)), [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) < 0) {
    throw nb::python_error();
  }
  return array;
}

nb::object to_result(Tensor tensor) {
  if (tensor.rank() > 0) {
    return to_array(std::move(tensor));
  }
  if (tensor.dtype() == DType::kString) {
    return bytes_at(tensor, 0);
  }
  PyArray_Descr* type = PyArray_DescrFromType(numpy_type(tensor.dtype()));
  nb::object type_owner = checked(reinterpret_cast<PyObject*>(type));
  return checked(PyArray_Scalar(tensor.data(), type, nullptr));
}

}  // namespace graphmill::python
