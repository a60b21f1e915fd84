// A sparse tensor as a dense one, so that queues and datasets can batch it: three strings, three variants or a handle.
#include <mutex>
#include <unordered_map>

#include "formats/tensor_proto.h"
#include "ops/array/array_rules.h"
#include "ops/sparse/batches.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

constexpr int kParts = 3;

// A kernel clones what it keeps past the run.
Sparse copy_of_inputs(const KernelContext& c) { return {c.input(0).clone(), c.input(1).clone(), c.input(2).clone()}; }

struct PartBox final : Box {
  explicit PartBox(Tensor part) : part(std::move(part)) {}
  const Tensor part;
};

Tensors packed(const std::vector<Sparse>& pieces, DType dtype, Dims dims) {
  Tensor result(dtype, std::move(dims));
  int64_t offset = 0;
  for (const Sparse& piece : pieces) {
    for (const Tensor& part : {piece.indices, piece.values, piece.shape}) {
      if (dtype == DType::kString) {
        result.set_string(offset++, formats::serialize_tensor(part));
      } else {
        result.set_box(offset++, new PartBox(part));
      }
    }
  }
  return {result};
}

Tensor unpacked_part(const Tensor& parts, int64_t offset) {
  if (parts.dtype() == DType::kString) {
    return formats::parse_tensor(parts.string_at(offset));
  }
  const auto* box = dynamic_cast<const PartBox*>(parts.box_at(offset));
  if (box == nullptr) {
    invalid("element ", unravel(offset, parts.dims()), " was not made by serialize_sparse.");
  }
  return box->part;
}

Tensors deserialize_kernel(KernelContext& c) {
  const Tensor& parts = c.input(0);
  std::vector<Sparse> pieces;
  for (int64_t i = 0; i < parts.size(); i += kParts) {
    pieces.push_back({unpacked_part(parts, i), unpacked_part(parts, i + 1), unpacked_part(parts, i + 2)});
  }
  return batched(pieces, dims_between(parts.dims(), 0, parts.rank() - 1), c.output_dtype(1));
}

ShapeRule deserialize_shape(bool needs_matrix) {
  return [needs_matrix](ShapeContext& c) {
    Shape parts = needs_matrix ? c.require_rank(0, 2) : c.require_min_rank(0, 1);
    if (!merge_extents(parts[-1], kParts)) {
      invalid("the last axis must hold the 3 parts of a sparse tensor, but the shape is ", parts, ".");
    }
    set_sparse_outputs(c, Shape::unknown());
  };
}

void require_batch(const ShapeContext& c) {
  if (int64_t rank = require_sparse(c, 0).rank; rank != kUnknown && rank < 2) {
    invalid("a batch of sparse tensors needs rank 2 or more, but has rank ", rank, ".");
  }
  c.as_shape(2);
}

// Holds sparse tensors while their handles pass through a queue.
class SparseStore final : public Resource {
 public:
  Tensor add(std::vector<Sparse> pieces) {
    std::lock_guard lock(mutex_);
    Dims handles;
    for (Sparse& piece : pieces) {
      handles.push_back(next_handle_);
      held_.emplace(next_handle_++, std::move(piece));
    }
    return int64_vector(handles);
  }

  std::vector<Sparse> take(const Dims& handles) {
    std::lock_guard lock(mutex_);
    std::vector<Sparse> pieces;
    for (int64_t handle : handles) {
      auto entry = held_.extract(handle);
      if (!entry) {
        invalid("'", name, "' holds no sparse tensor with handle ", handle, ". Each can be taken only once.");
      }
      pieces.push_back(std::move(entry.mapped()));
    }
    return pieces;
  }

 private:
  std::mutex mutex_;
  int64_t next_handle_ = 0;
  std::unordered_map<int64_t, Sparse> held_;
};

// A store without a shared_name has the name of the node that fills it, by which the taking node finds it.
std::shared_ptr<SparseStore> store_of(const KernelContext& c) {
  const std::string& shared_name = c.attr("shared_name").as_string();
  std::shared_ptr<Node> named = c.session().get<Node>(c.node(), [&] {
    auto copy = std::make_shared<Node>(c.node());
    copy->attrs.set("shared_name", shared_name.empty() ? copy->name : shared_name);
    return copy;
  });
  std::shared_ptr<Resource> resource = c.session().resource(*named, [] { return std::make_shared<SparseStore>(); });
  std::shared_ptr<SparseStore> store = std::dynamic_pointer_cast<SparseStore>(resource);
  if (!store) {
    invalid("the shared_name '", shared_name, "' is taken by a resource that does not hold sparse tensors.");
  }
  return store;
}

void add_ops(OpRegistry& ops) {
  std::string takes_sparse = "(sparse_indices: int64, sparse_values: T, sparse_shape: int64";
  std::string gives_sparse = " -> (sparse_indices: int64, sparse_values: dtype, sparse_shape: int64) where dtype: any";
  std::string sharing = "; container: string = '', shared_name: string = '')";
  std::string serialize =
      takes_sparse + ") -> (serialized_sparse: out_type) where T: any, out_type: string | variant = string";
  ops.add({
      .name = "SerializeSparse",
      .schema = serialize,
      .shape =
          [](ShapeContext& c) {
            require_sparse(c, 0);
            c.output(0) = {kParts};
          },
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) { return packed({copy_of_inputs(c)}, c.output_dtype(0), {kParts}); },
  });
  ops.add({
      .name = "SerializeManySparse",
      .schema = serialize,
      .shape =
          [](ShapeContext& c) {
            require_batch(c);
            c.output(0) = {kUnknown, kParts};
          },
      .gradient = no_gradient,
      .kernel =
          [](KernelContext& c) {
            return packed(unbatched(c), c.output_dtype(0), {c.input(2).int_at(0), kParts});
          },
  });
  ops.add({
      .name = "DeserializeSparse",
      .schema = text("(serialized_sparse: Tserialized)", gives_sparse, ", Tserialized: string | variant = string"),
      .shape = deserialize_shape(false),
      .gradient = no_gradient,
      .kernel = deserialize_kernel,
  });
  ops.add({
      .name = "DeserializeManySparse",
      .schema = "(serialized_sparse: string)" + gives_sparse,
      .shape = deserialize_shape(true),
      .gradient = no_gradient,
      .kernel = deserialize_kernel,
  });
  ops.add({
      .name = "AddSparseToTensorsMap",
      .schema = text(takes_sparse, sharing, " -> (sparse_handle: int64) where T: any"),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            require_sparse(c, 0);
            c.output(0) = Shape();
          },
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors { return {store_of(c)->add({copy_of_inputs(c)}).reshaped({})}; },
  });
  ops.add({
      .name = "AddManySparseToTensorsMap",
      .schema = text(takes_sparse, sharing, " -> (sparse_handles: int64) where T: any"),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            require_batch(c);
            c.output(0) = {kUnknown};
          },
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors { return {store_of(c)->add(unbatched(c))}; },
  });
  ops.add({
      .name = "TakeManySparseFromTensorsMap",
      .schema = text("(sparse_handles: int64", sharing, gives_sparse),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 1);
            set_sparse_outputs(c, Shape::unknown());
          },
      .gradient = no_gradient,
      .kernel =
          [](KernelContext& c) {
            return batched(store_of(c)->take(c.input(0).to_ints()), c.input(0).dims(), c.output_dtype(1));
          },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
