// Horovod's ops, which every rank of a job runs together. Each has a Fused form, for many tensors in one buffer.
#include "cluster/collectives.h"

#include "cluster/job.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

enum class Rows { kSame, kMayDiffer };

// What the ranks call an input of a fused op, such as the name of its variable.
std::string label_of(const Node& node, size_t input) {
  const AttrValue* labels = node.attrs.find("labels");
  return labels != nullptr && input < labels->items().size() ? labels->items()[input].as_string() : "a tensor";
}

// Meets the other ranks, checks that they bring the same, and lets `exchange` move the tensors.
Tensors with_all_ranks(KernelContext& c, Rows rows, FunctionRef<Tensors(const Tensors&)> exchange) {
  const Node& node = c.node();
  const AttrValue* root = node.attrs.find("root_rank");
  cluster::Intent intent = {
      text(node.def->name, " '", node.name, "'", root == nullptr ? "" : text(" from rank ", root->as_int()))};
  Tensors tensors;
  for (int i = 0; i < c.input_count(); ++i) {
    Dims dims = tensors.emplace_back(c.input(i)).dims();
    if (rows == Rows::kMayDiffer) {
      dims[0] = kUnknown;
    }
    intent.push_back(text(label_of(node, i), " of ", c.input(i).dtype(), Shape(dims)));
  }
  std::unique_lock reservation = cluster::Job::get().meet(intent, c.interruption_check());
  return exchange(tensors);
}

Tensors run_allreduce(KernelContext& c) {
  return with_all_ranks(c, Rows::kSame, [](const Tensors& tensors) { return cluster::allreduce(tensors); });
}

Tensors run_allgather(KernelContext& c) {
  return with_all_ranks(c, Rows::kMayDiffer, [](const Tensors& tensors) { return cluster::allgather(tensors); });
}

Tensors run_broadcast(KernelContext& c) {
  return with_all_ranks(c, Rows::kSame, [&](const Tensors& tensors) {
    int64_t root = c.attr("root_rank").as_int();
    if (int size = cluster::Job::get().place().size; root >= size) {
      invalid("root_rank is ", root, ", but the job's ranks go from 0 to ", size - 1, ".");
    }
    return cluster::broadcast(tensors, static_cast<int>(root));
  });
}

void each_as_its_input(ShapeContext& c) {
  for (int i = 0; i < c.input_count(); ++i) {
    c.output(i) = c.input(i);
  }
}

void each_with_unknown_rows(ShapeContext& c) {
  for (int i = 0; i < c.input_count(); ++i) {
    c.output(i) = c.require_min_rank(i, 1);
    if (c.input(i).has_rank()) {
      Dims dims = c.input(i).dims();
      dims[0] = kUnknown;
      c.output(i) = dims;
    }
  }
}

// These are the gradients of the sum of all ranks' losses. Every rank uses each result, so its gradients add up, and
// `own_part` says what of the total belongs to this rank's input.
GradientRule summed_gradient(Output (*own_part)(GradContext& c, Output input, Output total)) {
  return [own_part](GradContext& c) {
    Gradients gradients(c.input_count());
    for (int i = 0; i < c.input_count(); ++i) {
      if (c.needs(i) && c.raw_grad(i)) {
        gradients[i] = own_part(c, c.input(i), make("HorovodAllreduce", {c.grad(i)}));
      }
    }
    return gradients;
  };
}

Output all_of_it(GradContext& /*c*/, Output /*input*/, Output total) { return total; }

Output own_rows(GradContext& /*c*/, Output input, Output total) {
  Output counts = make("HorovodAllgather", {subvector(shape_of(input), 0, 1)});
  Output begin = sum(make("Gather", {counts, range(int_scalar(0), make("HorovodRank", {}))}), Dims{0});
  return make("Gather", {total, range(begin, begin + element(shape_of(input), 0))});
}

Output only_at_root(GradContext& c, Output /*input*/, Output total) {
  return select(equal(make("HorovodRank", {}), int_scalar(c.attr("root_rank").as_int())), total, zeros_like(total));
}

void add_collective(OpRegistry& ops, const char* kind, const char* schema, const char* fused_schema, OpDef def) {
  def.is_stateful = true;
  def.reaches_outside = true;
  // Ops that may block run when nothing else can, in the order of their creation. So that order is the same on every
  // rank, whatever else each one fetches, and the work before a collective stays in one segment.
  def.may_block = true;
  def.name = text("Horovod", kind);
  def.schema = schema;
  ops.add(def);
  def.name = text("HorovodFused", kind);
  def.schema = fused_schema;
  ops.add(def);
}

void add_collectives(OpRegistry& ops) {
  add_collective(ops, "Allreduce", "(tensor: T) -> (sum: T) where T: index | float16 | float32 | float64",
                 "(tensors: N * T; labels: list(string) = []) -> (sums: N * T) "
                 "where T: index | float16 | float32 | float64",
                 {.shape = each_as_its_input, .gradient = summed_gradient(all_of_it), .kernel = run_allreduce});
  add_collective(ops, "Allgather", "(tensor: T) -> (output: T) where T: number | bool",
                 "(tensors: T; labels: list(string) = []) -> (outputs: T) where T: list number | bool",
                 {.shape = each_with_unknown_rows, .gradient = summed_gradient(own_rows), .kernel = run_allgather});
  add_collective(ops, "Broadcast", "(tensor: T; root_rank: int >= 0) -> (output: T) where T: number | bool",
                 "(tensors: T; root_rank: int >= 0, labels: list(string) = []) -> (outputs: T) "
                 "where T: list number | bool",
                 {.shape = each_as_its_input, .gradient = summed_gradient(only_at_root), .kernel = run_broadcast});
  ops.add({
      .name = "HorovodRank",
      .schema = "() -> (rank: int32)",
      .is_stateful = true,
      .reaches_outside = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& /*c*/) -> Tensors {
        return {Tensor::scalar(DType::kInt32, cluster::Job::get().place().rank)};
      },
  });
}

const OpFamily kCollectives(add_collectives);

}  // namespace
}  // namespace graphmill::ops
