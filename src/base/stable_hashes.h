// Hashes whose values are stored in models, as rows of embeddings and buckets of tables, and so can never change.
#pragma once

#include <cstdint>
#include <string_view>

namespace graphmill {

uint64_t fingerprint(std::string_view bytes);  // FarmHash's Fingerprint64.
uint64_t murmur_hash(std::string_view bytes);  // MurmurHash64A, with TensorFlow's seed.
uint64_t sip_hash(uint64_t first_key, uint64_t second_key, std::string_view bytes);
// One fingerprint from two, which depends on their order.
uint64_t chain_fingerprints(uint64_t first, uint64_t second);

}  // namespace graphmill
