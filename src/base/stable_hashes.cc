#include "base/stable_hashes.h"

#include <farmhash.h>
#include <highwayhash/sip_hash.h>

#include <algorithm>
#include <cstring>

namespace graphmill {
namespace {

constexpr uint64_t kMurmurFactor = 0xc6a4a7935bd1e995;
constexpr uint64_t kMurmurSeed = 0xdecafcaffe;

uint64_t fold(uint64_t x) { return x ^ (x >> 47); }
uint64_t absorb(uint64_t state, uint64_t word) {
  return (state ^ (fold(word * kMurmurFactor) * kMurmurFactor)) * kMurmurFactor;
}
uint64_t finish(uint64_t state) { return fold(fold(state) * kMurmurFactor); }

uint64_t leading_word(std::string_view bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

}  // namespace

uint64_t fingerprint(std::string_view bytes) { return util::Fingerprint64(bytes.data(), bytes.size()); }

uint64_t murmur_hash(std::string_view bytes) {
  uint64_t state = kMurmurSeed ^ (bytes.size() * kMurmurFactor);
  for (; bytes.size() >= sizeof state; bytes.remove_prefix(sizeof state)) {
    state = absorb(state, leading_word(bytes));
  }
  return finish(bytes.empty() ? state : (state ^ leading_word(bytes)) * kMurmurFactor);
}

uint64_t sip_hash(uint64_t first_key, uint64_t second_key, std::string_view bytes) {
  const highwayhash::SipHashState::Key key = {first_key, second_key};
  return highwayhash::SipHash(key, bytes.empty() ? "" : bytes.data(), bytes.size());
}

uint64_t chain_fingerprints(uint64_t first, uint64_t second) { return finish(absorb(first ^ kMurmurFactor, second)); }

}  // namespace graphmill
