// Ops that show a tensor's value to a person: in an error, on a stream or in a string.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <memory>

#include "formats/file.h"
#include "ops/rules.h"
#include "ops/tensor_text.h"

namespace graphmill::ops {
namespace {

// TensorFlow looks at the condition's shape only once it has the value.
Tensors assert_kernel(KernelContext& c) {
  const Tensor& condition = c.input(0);
  if (condition.rank() != 0) {
    invalid("the condition must be a scalar, but has shape ", condition.dims(), "; combine it with tf.reduce_all.");
  }
  if (condition.elements<bool>()[0]) {
    return {};
  }
  std::string message = "assertion failed:";
  for (int i = 1; i < c.input_count(); ++i) {
    message += " " + leading_elements(c.input(i), c.attr("summarize").as_int());
  }
  invalid(message);
}

// One call, so that the lines of concurrent runs do not mix.
bool write_now(std::FILE* stream, const std::string& bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() && std::fflush(stream) == 0;
}

Tensors print_kernel(KernelContext& c) {
  using Counter = std::atomic<int64_t>;
  int64_t earlier_runs = c.session().get<Counter>(c.node(), [] { return std::make_shared<Counter>(0); })->fetch_add(1);
  int64_t first_n = c.attr("first_n").as_int();
  if (first_n < 0 || earlier_runs < first_n) {
    std::string line = c.attr("message").as_string();
    for (int i = 1; i < c.input_count(); ++i) {
      line += leading_elements(c.input(i), c.attr("summarize").as_int());
    }
    write_now(stderr, line + "\n");
  }
  return {c.input(0)};
}

constexpr std::string_view kFilePrefix = "file://";

void print_v2_shape(ShapeContext& c) {
  c.require_rank(0, 0);
  const std::string& stream = c.attr("output_stream").as_string();
  for (std::string_view known : {"stdout", "stderr", "log(info)", "log(warning)", "log(error)"}) {
    if (stream == known) {
      return;
    }
  }
  if (!stream.starts_with(kFilePrefix)) {
    invalid("output_stream must be stdout, stderr, log(info), log(warning), log(error) or file://PATH, but is '",
            stream, "'.");
  }
}

Tensors print_v2_kernel(KernelContext& c) {
  std::string bytes = text(c.input(0).string_at(0), c.attr("end").as_string());
  const std::string& stream = c.attr("output_stream").as_string();
  if (stream.starts_with(kFilePrefix)) {
    formats::OutputFile file(stream, formats::WriteMode::kAppend);
    file.write(bytes);
    file.close();
  } else {
    write_now(stream == "stdout" ? stdout : stderr, bytes);
  }
  return {};
}

// The text before, between and after the placeholders.
std::vector<std::string_view> template_pieces(const Node& node) {
  std::string_view rest = node.attrs["template"].as_string();
  std::string_view placeholder = node.attrs["placeholder"].as_string();
  if (placeholder.empty()) {
    invalid("the placeholder must not be empty.");
  }
  std::vector<std::string_view> pieces;
  for (size_t at = rest.find(placeholder); at != std::string_view::npos; at = rest.find(placeholder)) {
    pieces.push_back(rest.substr(0, at));
    rest.remove_prefix(at + placeholder.size());
  }
  pieces.push_back(rest);
  return pieces;
}

void string_format_shape(ShapeContext& c) {
  auto placeholders = static_cast<int>(template_pieces(c.node()).size()) - 1;
  if (placeholders != c.input_count()) {
    invalid("the template needs one placeholder for each input, but has ", placeholders, " for ", c.input_count(), ".");
  }
  c.output(0) = Shape();
}

Tensors string_format_kernel(KernelContext& c) {
  std::vector<std::string_view> pieces = template_pieces(c.node());
  std::string result(pieces[0]);
  for (int i = 0; i < c.input_count(); ++i) {
    result += text(edge_elements(c.input(i), c.attr("summarize").as_int()), pieces[i + 1]);
  }
  return {Tensor::of_strings({}, {result})};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Assert",
      .schema = "(condition: bool, data: T; summarize: int = 3) -> () where T: list any >= 1",
      .is_stateful = true,
      .gradient = no_gradient,
      .kernel = assert_kernel,
  });
  ops.add({
      .name = "Print",
      .schema = "(input: T, data: U; message: string = '', first_n: int = -1, summarize: int = 3) -> (output: T) "
                "where T: any, U: list any >= 0",
      .is_stateful = true,
      .shape = same_as_input,
      .gradient = [](GradContext& c) -> Gradients { return {c.raw_grad(0)}; },
      .kernel = print_kernel,
  });
  ops.add({
      .name = "PrintV2",
      .schema = "(input: string; output_stream: string = 'stderr', end: string = '\n') -> ()",
      .is_stateful = true,
      .reaches_outside = true,
      .shape = print_v2_shape,
      .gradient = no_gradient,
      .kernel = print_v2_kernel,
  });
  ops.add({
      .name = "StringFormat",
      .schema = "(inputs: T; template: string = '%s', placeholder: string = '%s', summarize: int = 3) "
                "-> (output: string) where T: list any >= 0",
      .shape = string_format_shape,
      .gradient = no_gradient,
      .kernel = string_format_kernel,
  });
  ops.add({
      .name = "Timestamp",
      .schema = "() -> (ts: float64)",
      .is_stateful = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& /*c*/) -> Tensors {
        std::chrono::duration<double> seconds = std::chrono::system_clock::now().time_since_epoch();
        return {Tensor::scalar(DType::kFloat64, seconds.count())};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
