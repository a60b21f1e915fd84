#include <cmath>
#include <limits>
#include <random>

#include "tests/device.h"

namespace simulated_gpu {
namespace {

using Exact = long double;

struct MathFunction {
  std::string name;
  int float_ulps;  // From the CUDA Programming Guide's tables, which measure from the correctly rounded result.
  int double_ulps;
  Exact (*unary)(Exact);
  Exact (*binary)(Exact, Exact);
};

const MathFunction kFunctions[] = {
    {"exp", 2, 1, expl},
    {"expm1", 1, 1, expm1l},
    {"log", 1, 1, logl},
    {"log1p", 1, 1, log1pl},
    {"sin", 2, 2, sinl},
    {"cos", 2, 2, cosl},
    {"tan", 4, 2, tanl},
    {"asin", 2, 2, asinl},
    {"acos", 2, 2, acosl},
    {"atan", 2, 2, atanl},
    {"sinh", 3, 2, sinhl},
    {"cosh", 2, 1, coshl},
    {"tanh", 2, 1, tanhl},
    {"asinh", 3, 3, asinhl},
    {"acosh", 4, 3, acoshl},
    {"atanh", 3, 2, atanhl},
    {"erf", 2, 2, erfl},
    {"erfc", 4, 5, erfcl},
    {"lgamma", 6, 4, lgammal},
    {"sqrt", 0, 0, sqrtl},
    {"rsqrt", 2, 1, [](Exact x) { return 1 / sqrtl(x); }},
    {"rint", 0, 0, rintl},
    {"round", 0, 0, roundl},
    {"floor", 0, 0, floorl},
    {"ceil", 0, 0, ceill},
    {"pow", 4, 2, nullptr, powl},
    {"atan2", 3, 2, nullptr, atan2l},
    {"hypot", 3, 2, nullptr, hypotl},
    {"fmod", 0, 0, nullptr, fmodl},
    {"fmax", 0, 0, nullptr, fmaxl},
    {"copysign", 0, 0, nullptr, copysignl},
};

// Every pair of special values, and then numbers of all sizes, most of them near 1.
template <class T>
std::pair<std::vector<T>, std::vector<T>> sample_operands(size_t count) {
  const T infinity = std::numeric_limits<T>::infinity();
  const T special[] = {0, -T{0}, 1, -1, 0.5, 2.5, infinity, -infinity, std::numeric_limits<T>::quiet_NaN()};
  std::vector<T> x;
  std::vector<T> y;
  for (const T a : special) {
    x.insert(x.end(), std::size(special), a);
    y.insert(y.end(), std::begin(special), std::end(special));
  }
  std::mt19937 random;
  while (x.size() < count) {
    const int range = x.size() % 4 == 0 ? std::numeric_limits<T>::max_exponent - 30 : 4;
    for (std::vector<T>* operands : {&x, &y}) {
      const T fraction = std::uniform_real_distribution<T>(-1, 1)(random);
      operands->push_back(std::ldexp(fraction, std::uniform_int_distribution(-range, range)(random)));
    }
  }
  return {x, y};
}

template <class T>
void check_mathematics(const std::string& type, const std::string& suffix) {
  std::string source = "using T = " + type + ";\n";
  for (const MathFunction& function : kFunctions) {
    source += "extern \"C\" __global__ void apply_" + function.name + "(T* x, T* y, T* z) {" +
              "int i = blockIdx.x * blockDim.x + threadIdx.x; z[i] = " + function.name + suffix +
              (function.unary != nullptr ? "(x[i]); }\n" : "(x[i], y[i]); }\n");
  }
  CUmodule module = load(source);
  constexpr size_t kCount = 2048;
  const auto [x, y] = sample_operands<T>(kCount);
  const std::vector<CUdeviceptr> arguments = {upload(x), upload(y), upload(x)};
  for (const MathFunction& function : kFunctions) {
    ASSERT_EQ(launch(module, "apply_" + function.name, kCount / 64, 64, arguments), CUDA_SUCCESS);
    const std::vector<T> z = download<T>(arguments[2], kCount);
    for (size_t i = 0; i < kCount; ++i) {
      const T expected = function.unary != nullptr ? function.unary(x[i]) : function.binary(x[i], y[i]);
      // The guide gives lgamma no bound near its negative zeros.
      const bool unbounded = function.name == "lgamma" && x[i] < -2.26 && x[i] > -11.01;
      const bool flushed = sizeof(T) == 4 && std::fpclassify(expected) == FP_SUBNORMAL && z[i] == 0;
      if (z[i] == expected || (std::isnan(z[i]) && std::isnan(expected)) || unbounded || flushed) {
        continue;
      }
      const T ulp = std::nextafter(std::abs(expected), std::numeric_limits<T>::infinity()) - std::abs(expected);
      if (!(std::abs(z[i] - expected) <= ulp * (sizeof(T) == 4 ? function.float_ulps : function.double_ulps))) {
        ADD_FAILURE() << function.name << " of " << x[i] << ", " << y[i] << " is " << z[i] << ", not " << expected
                      << ": " << (z[i] - expected) / ulp << " ulps";
        break;
      }
    }
  }
}

TEST(Interpreter, FloatFunctionsEqualLibm) { check_mathematics<float>("float", "f"); }

TEST(Interpreter, DoubleFunctionsEqualLibm) { check_mathematics<double>("double", ""); }

// The host's compiler and NVRTC both get this function.
#define COMPILED_AND_QUOTED(...) \
  __VA_ARGS__                    \
  const char* const kMixSource = #__VA_ARGS__;

COMPILED_AND_QUOTED(template <class T> constexpr unsigned long long mix(T a, T b) {
  using U = unsigned long long;
  const unsigned shift = static_cast<U>(b) % (sizeof(T) * 8);
  const auto word = static_cast<unsigned>(static_cast<U>(a) >> 2);
  const T divisor = b == 0 || b == static_cast<T>(-1) ? 3 : b;
  const U terms[] = {static_cast<U>(a / divisor),
                     static_cast<U>(a % divisor),
                     static_cast<U>(a / 7),
                     static_cast<U>(a >> shift),
                     static_cast<U>(a) << shift,
                     static_cast<U>(static_cast<T>(static_cast<U>(a) * static_cast<U>(b))),
                     static_cast<U>(a < b ? a : b),
                     static_cast<U>((a >> 3) & 15),
                     static_cast<U>(static_cast<short>(a ^ ~b)),
                     word << 13 | word >> 19,
                     static_cast<U>(static_cast<long long>(static_cast<float>(a) / 4)),
                     static_cast<U>(static_cast<long long>(static_cast<double>(b) / 3))};
  U hash = 0;
  for (const U term : terms) {
    hash = hash * 1000003 + term;
  }
  return hash;
})

template <class T>
void check_integers(const std::string& type) {
  CUmodule module = load(kMixSource + ("using T = " + type) + R"(;
    extern "C" __global__ void apply(T* a, T* b, unsigned long long* z) {
      z[threadIdx.x] = mix(a[threadIdx.x], b[threadIdx.x]);
    })");
  std::mt19937_64 random;
  std::vector<T> a(1024);
  std::vector<T> b(a.size());
  std::vector<unsigned long long> expected(a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    a[i] = static_cast<T>(random());
    b[i] = static_cast<T>(static_cast<int64_t>(random()) >> i % 64);
    expected[i] = mix(a[i], b[i]);
  }
  const CUdeviceptr z = upload(std::vector<uint64_t>(a.size()));
  ASSERT_EQ(launch(module, "apply", 1, a.size(), {upload(a), upload(b), z}), CUDA_SUCCESS);
  EXPECT_EQ(download<unsigned long long>(z, a.size()), expected) << type;
}

TEST(Interpreter, IntegersEqualTheHosts) {
  check_integers<int8_t>("signed char");
  check_integers<uint8_t>("unsigned char");
  check_integers<int16_t>("short");
  check_integers<uint16_t>("unsigned short");
  check_integers<int32_t>("int");
  check_integers<uint32_t>("unsigned");
  check_integers<int64_t>("long long");
  check_integers<uint64_t>("unsigned long long");
}

TEST(Interpreter, HalvesRoundToEven) {
  CUmodule module = load(R"(extern "C" __global__ void round_trip(float* x) {
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x[threadIdx.x]));
    asm("cvt.f32.f16 %0, %1;" : "=f"(x[threadIdx.x]) : "h"(half));
  })");
  const CUdeviceptr x = upload<float>({0, 2049, -2051, 4095.5, 65519, 65520, 0x1p-25, 0x3p-25});
  ASSERT_EQ(launch(module, "round_trip", 1, 8, {x}), CUDA_SUCCESS);
  EXPECT_EQ(download<float>(x, 8), (std::vector<float>{0, 2048, -2052, 4096, 65504, INFINITY, 0, 0x1p-23}));
}

TEST(Interpreter, BlocksReduceThroughSharedMemoryAndAMissingBarrierShows) {
  CUmodule module = load(R"(
    struct alignas(16) Pair { long long a, b; };
    extern "C" __global__ void least_sum(Pair* pairs, unsigned long long* least, long long synchronize) {
      __shared__ long long sums[64];
      const Pair pair = pairs[blockIdx.x * 64 + threadIdx.x];
      sums[threadIdx.x] = pair.a * pair.b;
      for (int half = 32; half > 0; half /= 2) {
        if (synchronize) __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
      }
      if (threadIdx.x == 0) atomicMin(least, sums[0]);
    })");
  std::vector<int64_t> pairs(3 * 128, 5);
  std::fill_n(pairs.begin() + 128, 128, 3);
  for (const bool synchronize : {true, false}) {
    const CUdeviceptr least = upload<int64_t>({-1});
    ASSERT_EQ(launch(module, "least_sum", 3, 64, {upload(pairs), least, synchronize}), CUDA_SUCCESS);
    EXPECT_EQ(download<int64_t>(least, 1)[0] == 64 * 9, synchronize);
  }
}

}  // namespace
}  // namespace simulated_gpu
