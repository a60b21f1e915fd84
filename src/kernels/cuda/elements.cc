// Steps that make, move or check each element by itself.
#include "kernels/cuda/steps.h"

namespace graphmill::cuda {

void add_copy(Sequence& sequence, size_t element_size, Place from, const ir::Layout& source, Place to,
              const ir::Layout& destination) {
  Launch launch(sequence, "basics.cuh");
  std::string word = word_name(element_size);
  launch.line("FOR_EACH_POSITION(i, ", launch.index(source.size()), ") {");
  launch.line("  auto word = ", launch.input(from, word, span_of(source)), "[", launch.offset(source, "i"), "];");
  launch.line("  ", launch.output(to, word, span_of(destination)), "[", launch.offset(destination, "i"), "] = word;");
  launch.line("}");
  launch.for_positions(source.size());
}

void add_zeros(Sequence& sequence, size_t element_size, Place to, int64_t count) {
  Launch launch(sequence, "basics.cuh");
  std::string result = launch.output(to, word_name(element_size), count);
  launch.line("FOR_EACH_POSITION(i, ", launch.index(count), ") ", result, "[i] = {};");
  launch.for_positions(count);
}

void add_iota(Sequence& sequence, DType dtype, int64_t count) {
  Launch launch(sequence, "basics.cuh");
  launch.line("FOR_EACH_POSITION(i, ", launch.index(count), ") ", launch.output(argument(0), dtype, count), "[i] = i;");
  launch.for_positions(count);
}

void add_philox(Sequence& sequence, const ir::Philox& philox, int64_t count) {
  Place first_block = sequence.add_random_stream(philox);
  if (count == 0) {
    return;
  }
  Launch launch(sequence, "philox.cuh");
  launch.line("philox(", launch.output(argument(0), "u32", count), ", ", launch.index(count), ", *",
              launch.input(first_block, "u64", 1), ", ", launch.bits(philox.stream->seed), ", ",
              launch.bits(philox.stream->seed2), ");");
  launch.for_positions(divide_up(count, std::tuple_size_v<PhiloxBlock>));
}

void add_check(Sequence& sequence, const ir::Check& check, DType shown_dtype, const Dims& dims) {
  int64_t count = element_count(dims);
  Launch launch(sequence, "basics.cuh");
  size_t site = sequence.add_fault_site([check, shown_dtype, dims](Fault fault) {
    std::string shown = Tensor::borrowing(shown_dtype, {}, fault.details.data()).format_element(0);
    fail(check.code, check.message(unravel(fault.position, dims), shown));
  });
  std::string shown = launch.input(argument(1), word_name(dtype_size(shown_dtype)), count);
  launch.line("FOR_EACH_POSITION(i, ", launch.index(count), ") {");
  launch.line("  if (", launch.input(argument(0), "u8", count), "[i] == 0) {");
  launch.line("    report_fault(faults, ", launch.bits(site), ", i, widened(", shown, "[i]));");
  launch.line("    break;");
  launch.line("  }");
  launch.line("}");
  launch.for_positions(count);
}

}  // namespace graphmill::cuda
