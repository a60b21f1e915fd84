#include "ir/program.h"

namespace graphmill::ir {
namespace {

struct Namer {
  std::string operator()(const Input& input) const { return text("input ", input.index); }
  std::string operator()(const Constant& constant) const {
    return constant.tensor.size() == 1 ? text("constant ", constant.tensor.format_element(0)) : "constant";
  }
  std::string operator()(const Iota& /*iota*/) const { return "iota"; }
  std::string operator()(const View& view) const { return text("view ", view.layout.strides, "+", view.layout.offset); }
  std::string operator()(const Map& map) const { return text(opcode_name(map.opcode)); }
  std::string operator()(const Reduce& reduce) const { return text("reduce_", combiner_name(reduce.combiner)); }
  std::string operator()(const ArgReduce& reduce) const { return text("arg_", combiner_name(reduce.combiner)); }
  std::string operator()(const Scan& scan) const { return text("scan_", combiner_name(scan.combiner)); }
  std::string operator()(const Sort& /*sort*/) const { return "sort"; }
  std::string operator()(const MatMul& /*matmul*/) const { return "matmul"; }
  std::string operator()(const Convolution& convolution) const {
    constexpr std::array kNames = {"convolution", "convolution_input_gradient", "convolution_filter_gradient"};
    return text(convolution.is_depthwise ? "depthwise_" : "", kNames.at(static_cast<size_t>(convolution.result)));
  }
  std::string operator()(const WindowReduce& reduce) const {
    constexpr std::array kNames = {"mean", "max", "arg_max", "mean_gradient", "max_gradient"};
    return text("window_", kNames.at(static_cast<size_t>(reduce.result)));
  }
  std::string operator()(const Gather& /*gather*/) const { return "gather"; }
  std::string operator()(const Scatter& scatter) const { return text("scatter_", combiner_name(scatter.combiner)); }
  std::string operator()(const Assemble& /*assemble*/) const { return "assemble"; }
  std::string operator()(const Philox& /*philox*/) const { return "philox"; }
  std::string operator()(const Check& /*check*/) const { return "check"; }
  std::string operator()(const MicroBatches& batches) const { return text(batches.plan->batches, "_micro_batches"); }
  std::string operator()(const Part& /*part*/) const { return "part"; }
};

}  // namespace

std::string primitive_name(const Primitive& primitive) { return std::visit(Namer{}, primitive); }

std::string to_string(const Program& program) {
  std::string out;
  for (size_t id = 0; id < program.instructions.size(); ++id) {
    const Instruction& instruction = program.instructions[id];
    out += text("%", id, ": ", instruction.dtype, instruction.dims, " = ", primitive_name(instruction.primitive));
    for (int operand : instruction.operands) {
      out += text(" %", operand);
    }
    out += '\n';
  }
  for (const ProgramOutput& output : program.outputs) {
    out += text("output %", output.value, output.overwrites < 0 ? "" : text(" over input ", output.overwrites), "\n");
  }
  return out;
}

}  // namespace graphmill::ir
