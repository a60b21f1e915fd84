// Regular expressions, in RE2's syntax.
#include <re2/re2.h>

#include <mutex>

#include "formats/text_fields.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

// A node keeps the pattern that it last compiled, which is nearly always the only one that it meets.
std::shared_ptr<const RE2> compiled(const KernelContext& c, std::string_view pattern) {
  struct Cache {
    std::mutex mutex;
    std::shared_ptr<const RE2> regex;
  };
  std::shared_ptr<Cache> cache = c.session().get<Cache>(c.node(), [] { return std::make_shared<Cache>(); });
  std::lock_guard lock(cache->mutex);
  if (!cache->regex || cache->regex->pattern() != pattern) {
    cache->regex = std::make_shared<const RE2>(std::string(pattern), RE2::Quiet);
  }
  if (!cache->regex->ok()) {
    invalid("the pattern ", formats::quotation(pattern),
            " is not a regular expression of RE2's: ", formats::quotation(cache->regex->error()), ".");
  }
  return cache->regex;
}

size_t most_bytes_after(std::string_view bytes, const RE2& regex, const std::string& rewrite, bool is_global) {
  std::string rest(bytes);
  const size_t matches = is_global ? RE2::GlobalReplace(&rest, regex, "") : 1;
  const size_t groups = std::ranges::count(rewrite, '\\');  // Each may repeat all that matched.
  return matches * rewrite.size() + (groups + 1) * bytes.size();
}

Tensors replace(const KernelContext& c, std::string_view pattern, const std::string& rewrite) {
  std::shared_ptr<const RE2> regex = compiled(c, pattern);
  bool is_global = c.attr("replace_global").as_bool();
  return {map_strings(c.input(0), [&](std::string_view bytes) {
    if (Limits::of_this_thread().memory_cap != nullptr) {
      require_memory(most_bytes_after(bytes, *regex, rewrite, is_global));
    }
    std::string result(bytes);
    if (is_global) {
      RE2::GlobalReplace(&result, *regex, rewrite);
    } else {
      RE2::Replace(&result, *regex, rewrite);
    }
    return result;
  })};
}

Tensors full_match(const KernelContext& c, std::string_view pattern) {
  std::shared_ptr<const RE2> regex = compiled(c, pattern);
  return {measure_strings<bool>(c.input(0), DType::kBool, [&](std::string_view bytes) {
    return RE2::FullMatch({bytes.data(), bytes.size()}, *regex);
  })};
}

void regex_shape(ShapeContext& c) {
  for (int i = 1; i < c.input_count(); ++i) {
    c.require_rank(i, 0);
  }
  one_per_element(c);
}

void add_ops(OpRegistry& ops) {
  auto add = [&](const char* name, const char* schema, HostKernel kernel) {
    ops.add(
        {.name = name, .schema = schema, .shape = regex_shape, .gradient = no_gradient, .kernel = std::move(kernel)});
  };
  add("RegexReplace",
      "(input: string, pattern: string, rewrite: string; replace_global: bool = true) -> (output: string)",
      [](KernelContext& c) { return replace(c, c.input(1).string_at(0), std::string(c.input(2).string_at(0))); });
  add("StaticRegexReplace",
      "(input: string; pattern: string, rewrite: string, replace_global: bool = true) -> (output: string)",
      [](KernelContext& c) { return replace(c, c.attr("pattern").as_string(), c.attr("rewrite").as_string()); });
  add("RegexFullMatch", "(input: string, pattern: string) -> (output: bool)",
      [](KernelContext& c) { return full_match(c, c.input(1).string_at(0)); });
  add("StaticRegexFullMatch", "(input: string; pattern: string) -> (output: bool)",
      [](KernelContext& c) { return full_match(c, c.attr("pattern").as_string()); });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
