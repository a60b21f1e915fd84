// Whole and partial vectors at byte addresses, for the microkernels.
#if defined(GRAPHMILL_MATMUL_VECTOR_ACCESS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMILL_MATMUL_VECTOR_ACCESS_INL_H
#undef GRAPHMILL_MATMUL_VECTOR_ACCESS_INL_H
#else
#define GRAPHMILL_MATMUL_VECTOR_ACCESS_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

// Arrays of vectors become registers only once every loop over them is unrolled.
#define GRAPHMILL_UNROLLED _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::matmul::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr bool kHasMaskedLoads = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
inline constexpr bool kHasFastMaskedStores = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;  // AVX2's are slow on AMD.

template <class T>
inline constexpr hn::ScalableTag<T> kTag;
template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;
template <class T>
inline constexpr int64_t kLanes = hn::MaxLanes(kTag<T>);
template <class T>
inline constexpr int64_t kVectorBytes = kLanes<T> * sizeof(T);

template <class T>
HWY_INLINE const T* elements(const std::byte* address) {
  return reinterpret_cast<const T*>(address);
}

template <class T>
HWY_INLINE T* elements(std::byte* address) {
  return reinterpret_cast<T*>(address);
}

// Loads and stores whole vectors or, if kIsPartial, their first `count` lanes; the other lanes read as zero.
template <class T, bool kIsPartial>
class Access {
 public:
  HWY_INLINE explicit Access(int64_t count) : count_(count), mask_(hn::FirstN(kTag<T>, count)) {}

  HWY_INLINE Vector<T> load(const std::byte* address) const {
    if constexpr (!kIsPartial) {
      return hn::LoadU(kTag<T>, elements<T>(address));
    } else if constexpr (kHasMaskedLoads) {
      return hn::MaskedLoad(mask_, kTag<T>, elements<T>(address));
    } else {
      std::array<T, kLanes<T>> lanes;
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) {
        lanes[lane] = lane < count_ ? elements<T>(address)[lane] : 0;
      }
      return hn::LoadU(kTag<T>, lanes.data());
    }
  }

  HWY_INLINE void store(Vector<T> vector, std::byte* address) const {
    if constexpr (!kIsPartial) {
      hn::StoreU(vector, kTag<T>, elements<T>(address));
    } else if constexpr (kHasFastMaskedStores) {
      hn::BlendedStore(vector, mask_, kTag<T>, elements<T>(address));
    } else {
      store_by_halves(kTag<T>, vector, elements<T>(address));
    }
  }

 private:
  template <class Tag>
  HWY_INLINE void store_by_halves(Tag /*tag*/, [[maybe_unused]] hn::Vec<Tag> vector, [[maybe_unused]] T* to) const {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (constexpr int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf > 0) {
      hn::Half<Tag> half;
      auto rest = hn::LowerHalf(half, vector);
      if ((count_ & kHalf) != 0) {
        hn::StoreU(rest, half, to);
        rest = hn::UpperHalf(half, vector);
        to += kHalf;
      }
      store_by_halves(half, rest, to);
    }
#endif
  }

  int64_t count_;
  hn::Mask<hn::ScalableTag<T>> mask_;
};

}  // namespace graphmill::cpu::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
