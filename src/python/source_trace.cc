// Records where in the user's Python program a node is made.
#include <nanobind/stl/string.h>

// After Python.h, which nanobind includes.
#include <frameobject.h>

#include <array>
#include <span>
#include <string>
#include <unordered_map>

#include "python/binding.h"
#include "python/gil.h"

namespace graphmill::python {
namespace {

constexpr size_t kMaxFrames = 4;

struct Place {
  PyCodeObject* code = nullptr;
  int offset = 0;
};

nb::handle as_handle(PyCodeObject* code) { return reinterpret_cast<PyObject*>(code); }

// Every code object seen here is kept for good. So its address stays a valid key, and a trace holds no references and
// may die on a thread without the GIL.
bool is_users_code(PyCodeObject* code) {
  static std::unordered_map<PyCodeObject*, bool> verdicts;
  auto known = verdicts.find(code);
  if (known != verdicts.end()) {
    return known->second;
  }
  nb::object is_own_file = nb::module_::import_("graphmill.v1._framework.tracebacks").attr("is_own_file");
  bool verdict = !nb::cast<bool>(is_own_file(as_handle(code).attr("co_filename")));
  as_handle(code).inc_ref();
  verdicts.emplace(code, verdict);
  return verdict;
}

int byte_offset(PyFrameObject* frame) {
#if PY_VERSION_HEX >= 0x030B0000
  return PyFrame_GetLasti(frame);
#elif PY_VERSION_HEX >= 0x030A0000
  return frame->f_lasti * 2;
#else
  return frame->f_lasti;
#endif
}

// File names may hold surrogates, which plain UTF-8 refuses.
std::string encode(nb::handle string) {
  auto bytes = nb::cast<nb::bytes>(string.attr("encode")("utf-8", "backslashreplace"));
  return {bytes.c_str(), bytes.size()};
}

class PythonTrace final : public SourceTrace {
 public:
  PythonTrace() {
    nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
    while (frame.is_valid() && count_ < kMaxFrames) {
      auto* raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
      PyCodeObject* code = PyFrame_GetCode(raw);
      nb::object code_owner = nb::steal(as_handle(code));
      if (is_users_code(code)) {
        places_[count_++] = {code, byte_offset(raw)};
      }
      frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(raw)));
    }
  }

  std::vector<SourceFrame> frames() const override {
    if (Py_IsInitialized() == 0) {
      return {};
    }
    WithGil gil;
    std::vector<SourceFrame> frames;
    sleep_if_ended_during([&] { frames = format(); });
    return frames;
  }

 private:
  std::vector<SourceFrame> format() const {
    nb::object code_at = nb::module_::import_("graphmill.v1._framework.tracebacks").attr("code_at");
    std::vector<SourceFrame> frames;
    for (const Place& place : std::span(places_).first(count_)) {
      nb::object file = as_handle(place.code).attr("co_filename");
      int line = PyCode_Addr2Line(place.code, place.offset);
      frames.push_back({.file = encode(file),
                        .line = line,
                        .function = encode(as_handle(place.code).attr("co_name")),
                        .code = encode(code_at(file, line))});
    }
    return frames;
  }

  std::array<Place, kMaxFrames> places_;
  size_t count_ = 0;
};

}  // namespace

std::shared_ptr<const SourceTrace> trace_user_frames() { return std::make_shared<PythonTrace>(); }

}  // namespace graphmill::python
