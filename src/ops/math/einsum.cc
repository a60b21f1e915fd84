// Einsum, which files from TensorFlow 1.15 on hold where earlier ones have transposes and products.
#include <algorithm>
#include <cctype>
#include <map>

#include "ops/rules.h"

namespace graphmill::ops {
namespace {

constexpr std::string_view kEllipsis = "...";

// The labels of each operand, and then those of the result.
std::vector<std::string> terms_of(const Node& node) {
  std::string equation = node.attrs["equation"].as_string();
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const size_t comma = equation.find(',');
  if (arrow == std::string::npos || node.inputs.size() != (comma < arrow ? 2 : 1)) {
    invalid("the equation '", equation, "' must have an arrow after a term for each of its one or two inputs.");
  }
  std::vector<std::string> terms = {equation.substr(0, std::min(comma, arrow))};
  if (comma < arrow) {
    terms.push_back(equation.substr(comma + 1, arrow - comma - 1));
  }
  terms.push_back(equation.substr(arrow + 2));
  return terms;
}

// A letter, or for an axis of the ellipsis its place from the end, which is negative.
using Labels = Dims;

bool has(const Labels& labels, int64_t label) { return std::ranges::count(labels, label) > 0; }

Labels labels_of(const std::string& term, int64_t ellipsis_rank) {
  Labels labels;
  const size_t ellipsis = term.find(kEllipsis);
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == ellipsis) {
      for (int64_t axis = -ellipsis_rank; axis < 0; ++axis) {
        labels.push_back(axis);
      }
      i += kEllipsis.size() - 1;
    } else if (std::isalpha(static_cast<unsigned char>(term[i])) == 0) {
      invalid("the term '", term, "' must be letters, with at most one ellipsis.");
    } else {
      labels.push_back(term[i]);
    }
  }
  return labels;
}

struct Equation {
  std::vector<Labels> operands;
  Labels result;
  std::map<int64_t, int64_t> extents;

  Equation(const Node& node, const std::vector<Shape>& shapes) {
    const std::vector<std::string> terms = terms_of(node);
    int64_t ellipsis_rank = 0;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const int64_t unnamed = shapes[i].rank() - std::ssize(labels_of(terms[i], 0));
      if (std::ssize(operands.emplace_back(labels_of(terms[i], unnamed))) != shapes[i].rank()) {
        invalid("the term '", terms[i], "' does not fit the shape ", shapes[i], ".");
      }
      ellipsis_rank = std::max(ellipsis_rank, unnamed);
      for (int axis = 0; axis < shapes[i].rank(); ++axis) {
        add_extent(operands[i][axis], shapes[i][axis]);
      }
    }
    result = labels_of(terms.back(), ellipsis_rank);
    for (int64_t label : result) {
      if (!extents.contains(label) || std::ranges::count(result, label) > 1) {
        invalid("the result '", terms.back(), "' may only have labels of the inputs, each once.");
      }
    }
  }

  void add_extent(int64_t label, int64_t extent) {
    int64_t& known = extents.try_emplace(label, extent).first->second;
    if (label < 0 && (known == 1 || extent == 1)) {
      known = known == 1 ? extent : known;
    } else if (std::optional<int64_t> merged = merge_extents(known, extent)) {
      known = *merged;
    } else {
      invalid("axes with the same label have the extents ", known, " and ", extent, ".");
    }
  }

  Dims dims_of(const Labels& labels) const {
    Dims dims;
    for (int64_t label : labels) {
      dims.push_back(extents.at(label));
    }
    return dims;
  }
};

void einsum_shape(ShapeContext& c) {
  terms_of(c.node());
  std::vector<Shape> shapes;
  for (int i = 0; i < c.input_count(); ++i) {
    if (!shapes.emplace_back(c.input(i)).has_rank()) {
      c.output(0) = Shape::unknown();
      return;
    }
  }
  const Equation equation(c.node(), shapes);
  c.output(0) = equation.dims_of(equation.result);
}

Labels joined(Labels a, const Labels& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// Puts the axes in the order of `wanted`, takes the diagonal of those that share a label, and sums over the others.
Value arranged(Value x, const Labels& own, const Labels& wanted, const Equation& equation) {
  x = ir::broadcast_to(x, equation.dims_of(own));
  Dims kept;
  for (int64_t label : wanted) {
    kept.push_back(std::ranges::find(own, label) - own.begin());
  }
  auto positions = [&x](int64_t axis) {
    Dims dims(x.rank(), 1);
    dims[axis] = x.dim(axis);
    return ir::broadcast_to(ir::reshape(x.builder->iota(DType::kInt32, dims[axis]), dims), x.dims());
  };
  Dims summed;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (const int64_t first = std::ranges::find(own, own[axis]) - own.begin(); first != axis) {
      x = ir::select(ir::equal(positions(first), positions(axis)), x, 0.0);
    }
    if (!has(kept, axis)) {
      summed.push_back(axis);
    }
  }
  x = summed.empty() ? x : ir::sum(x, summed, kKeepDims);
  return ir::reshape(ir::transpose(x, joined(kept, summed)), equation.dims_of(wanted));
}

Values lower_einsum(LowerContext& c) {
  std::vector<Shape> shapes;
  for (Value x : c.inputs(0, c.input_count())) {
    shapes.emplace_back(x.dims());
  }
  const Equation equation(c.node(), shapes);
  if (c.input_count() == 1) {
    return {arranged(c.input(0), equation.operands[0], equation.result, equation)};
  }
  Labels batch;
  Labels rows;
  Labels inner;
  Labels columns;
  for (const auto& [label, extent] : equation.extents) {
    const bool is_in_first = has(equation.operands[0], label);
    if (is_in_first && has(equation.operands[1], label)) {
      (has(equation.result, label) ? batch : inner).push_back(label);
    } else if (has(equation.result, label)) {
      (is_in_first ? rows : columns).push_back(label);
    }
  }
  auto count = [&equation](const Labels& labels) { return element_count(equation.dims_of(labels)); };
  auto matrices = [&](int i, const Labels& down, const Labels& across) {
    Value x = arranged(c.input(i), equation.operands[i], joined(joined(batch, down), across), equation);
    return ir::reshape(x, {count(batch), count(down), count(across)});
  };
  const Labels labels = joined(joined(batch, rows), columns);
  Value product = ir::matmul(matrices(0, rows, inner), matrices(1, inner, columns));
  return {arranged(ir::reshape(product, equation.dims_of(labels)), labels, equation.result, equation)};
}

// Each gradient is an Einsum with the places of an operand and the result exchanged.
Gradients einsum_gradient(GradContext& c) {
  const std::vector<std::string> terms = terms_of(c.node());
  const bool has_two = terms.size() == 3;
  Gradients gradients;
  for (int i = 0; i + 1 < std::ssize(terms); ++i) {
    const std::string& own = terms[i];
    const std::string sources = has_two ? text(terms.back(), ",", terms[1 - i]) : terms.back();
    const bool may_broadcast =
        has_two && own.find('.') != std::string::npos && terms[1 - i].find('.') != std::string::npos;
    auto is_repeated = [&own](char label) { return label != '.' && std::ranges::count(own, label) > 1; };
    if (std::ranges::any_of(own, is_repeated) || (may_broadcast && !own.starts_with(kEllipsis))) {
      fail(ErrorCode::kLookupError, "Einsum has no gradient for the term '", own, "'.");
    }
    std::string shared = own;
    std::erase_if(shared, [&sources](char label) { return sources.find(label) == std::string::npos; });
    Outputs inputs = has_two ? Outputs{c.grad(0), conj(c.input(1 - i))} : Outputs{c.grad(0)};
    Output gradient = make("Einsum", inputs, {{"equation", text(sources, "->", shared)}});
    if (shared != own) {
      gradient = make("Einsum", {gradient, ones_like(c.input(i))}, {{"equation", text(shared, ",", own, "->", own)}});
    }
    gradients.emplace_back(may_broadcast ? unbroadcast(gradient, c.input(i), gradient) : gradient);
  }
  return gradients;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Einsum",
      .schema = "(inputs: N * T; equation: string, N: int >= 1) -> (output: T) where T: number",
      .shape = einsum_shape,
      .gradient = einsum_gradient,
      .lower = lower_einsum,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
