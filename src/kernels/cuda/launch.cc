#include "kernels/cuda/launch.h"

#include <algorithm>
#include <bit>

namespace graphmill::cuda {
namespace {

// Below this, a 32-bit index can still take a step past the end.
constexpr int64_t kNarrowLimit = int64_t{1} << 30;
constexpr int64_t kBlocksPerMultiprocessor = 32;
constexpr int64_t kWarpThreads = 32;

}  // namespace

std::string word_name(size_t bytes) { return text("u", 8 * bytes); }

std::string type_name(DType dtype) {
  expect(!is_boxed(dtype), "boxes stay on the host");
  dtype = storage_dtype(dtype);
  switch (dtype) {
    case DType::kFloat32: return "float";
    case DType::kFloat64: return "double";
    case DType::kComplex64:
    case DType::kComplex128: return text("Complex<", type_name(real_dtype(dtype)), ">");
    default: return text(is_integer(dtype) && !is_unsigned(dtype) ? "i" : "u", 8 * dtype_size(dtype));
  }
}

int64_t span_of(const ir::Layout& layout) {
  int64_t span = 1;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    span += (layout.dims[axis] - 1) * std::abs(layout.strides[axis]);
  }
  return span;
}

Launch::Launch(Sequence& sequence, const char* file) : sequence_(sequence), files_{file} {
  values_.push_back(reinterpret_cast<uint64_t>(sequence.gpu.fault_record()));
  line("if (has_failed_before(faults, ", bits(sequence.fault_site_count()), ")) return;");
}

std::string Launch::add_parameter(const std::string& type, uint64_t value) {
  std::string name = text("p", values_.size());
  signature_ += text(", ", type, " ", name);
  values_.push_back(value);
  return name;
}

void Launch::reach(int64_t value) { is_wide_ = is_wide_ || std::abs(value) >= kNarrowLimit; }

std::string Launch::use(DType dtype) {
  if (is_complex(dtype)) {
    include("complex.cuh");
  }
  return type_name(dtype);
}

std::string Launch::output(Place place, const std::string& type, int64_t span) {
  reach(span);
  places_.emplace_back(values_.size(), place);
  return add_parameter(type + "*", 0);
}

std::string Launch::input(Place place, const std::string& type, int64_t span) {
  return output(place, "const " + type, span);
}

std::string Launch::index(int64_t value) {
  reach(value);
  return text("Index(", add_parameter("i64", value), ")");
}

std::string Launch::bits(uint64_t value) { return add_parameter("u64", value); }

std::string Launch::divisor(int64_t value) {
  expect(value > 0, "an extent that divides is not empty");
  auto narrow = static_cast<uint64_t>(std::min(value, kNarrowLimit));
  uint64_t shift = std::bit_width(narrow - 1);
  uint64_t multiplier = (((uint64_t{1} << shift) - narrow) << 32) / narrow + 1;
  std::string extent = index(value);
  return text("Divisor{", extent, ", ", bits(shift << 32 | multiplier), "}");
}

std::string Launch::offset(const ir::Layout& layout, const std::string& position) {
  ir::Layout walk = layout.collapsed();
  if (walk.is_contiguous()) {
    return position;
  }
  if (walk.is_splat()) {
    return "0";
  }
  std::string call = text("offset_of(", position);
  for (int axis = walk.rank() - 1; axis > 0; --axis) {
    call += text(", Axis{", divisor(walk.dims[axis]));
    call += text(", ", index(walk.strides[axis]), "}");
  }
  return text(call, ", ", index(walk.strides[0]), ")");
}

std::string Launch::source() const {
  std::string source = text("using Index = ", is_wide_ ? "long long" : "int", ";\n");
  for (const std::string& file : files_) {
    source += text("#include \"", file, "\"\n");
  }
  return text(source, "extern \"C\" __global__ void __launch_bounds__(kBlockThreads) kernel(", signature_, ") {\n",
              body_, "}\n");
}

void Launch::for_positions(int64_t count) {
  reach(count);
  int64_t threads = std::min<int64_t>(divide_up(count, kWarpThreads) * kWarpThreads, kBlockThreads);
  int64_t most_blocks = sequence_.gpu.info().multiprocessors * kBlocksPerMultiprocessor;
  in_blocks(std::min(divide_up(count, threads), most_blocks), static_cast<int>(threads));
}

void Launch::in_blocks(int64_t blocks, int threads) {
  const Gpu::Function& function = sequence_.gpu.function(source());
  sequence_.add_step([&sequence = sequence_, &function, blocks, threads, values = std::move(values_),
                      places = std::move(places_)](Arguments arguments) mutable {
    for (const auto& [position, place] : places) {
      values[position] = reinterpret_cast<uint64_t>(sequence.address_of(place, arguments));
    }
    sequence.gpu.launch(function, blocks, threads, values);
  });
}

}  // namespace graphmill::cuda
