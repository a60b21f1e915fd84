// What the targets share. The first bytes of an input are options, and the rest is a file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "base/tensor.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace graphmill::fuzz {

inline std::string_view as_bytes(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Removes the first byte, and gives a number below `count` for it. An input that has run out gives 0.
int take_option(std::string_view& input, int count);

// False if `parse` raises an Error that a bad file may cause. An internal one is a finding, like any other exception.
bool is_accepted(FunctionRef<void()> parse);
// Makes a finding of a broken promise.
void require(bool holds, const char* promise);
// Reads every element, so that the sanitizers see them.
void look_at(const Tensor& tensor);

// In a folder that is removed at exit.
std::string scratch_path(std::string_view name);
std::string write_scratch(std::string_view name, std::string_view contents);  // Returns the path.

// libFuzzer's own changes.
std::string with_mutated_bytes(std::string_view bytes);
// Ends a custom mutator. A mutant that is too long is dropped for a plain one.
size_t hand_over(std::string_view mutant, uint8_t* data, size_t size, size_t max_size);

}  // namespace graphmill::fuzz
