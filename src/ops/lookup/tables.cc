// Lookup tables. Each op has a V2 form, whose handle is a resource, and an older one, whose handle is two strings.
#include "data/bucket_table.h"
#include "data/vocabulary.h"
#include "formats/model_files.h"
#include "graph/handles.h"
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

using data::BucketTable;
using data::EntryType;
using data::LookupTable;

using TablePointer = std::shared_ptr<LookupTable>;

TablePointer table_of(const KernelContext& c) { return resource_of<LookupTable>(c, 0, "a table"); }

Shape value_shape_of(const Node& table) {
  const AttrValue* shape = table.attrs.find("value_shape");
  return shape == nullptr ? Shape() : shape->as_shape();
}

EntryType value_type_of(const Node& table) {
  return {table.attrs["value_dtype"].as_dtype(), value_shape_of(table).dims()};
}

TablePointer plain_table(const KernelContext& c, bool is_mutable) {
  return std::make_shared<LookupTable>(EntryType{c.attr("key_dtype").as_dtype(), {}}, value_type_of(c.node()),
                                       is_mutable);
}

TablePointer bucket_table(const KernelContext& c) {
  return std::make_shared<BucketTable>(value_type_of(c.node()),
                                       data::BucketOptions{
                                           .empty_key = c.input(0).clone(),
                                           .deleted_key = c.input_count() > 1 ? c.input(1).clone() : Tensor(),
                                           .initial_count = c.attr("initial_num_buckets").as_int(),
                                           .max_load = c.attr("max_load_factor").as_float(),
                                       });
}

void table_shape(ShapeContext& c) {
  if (Shape shape = value_shape_of(c.node()); !shape.is_full()) {
    invalid("the shape of a table's values must be fully known, but is ", shape, ".");
  }
  c.output(0) = c.node().type.ends_with("V2") ? Shape() : Shape{2};
}

// The default value has the shape of one value, and a table's own node tells that of one key.
void find_shape(ShapeContext& c) {
  const Node& table = *c.node().inputs[0].node;
  if (table.attrs.find("key_dtype") == nullptr) {
    return;
  }
  int key_rank = table.inputs.empty() ? 0 : table.inputs[0].shape().rank();
  if (key_rank >= 0 && c.input(1).rank() >= key_rank) {
    c.output(0) = joined_shapes(dims_between(c.input(1).dims(), 0, c.input(1).rank() - key_rank), c.input(2));
  }
}

void initialize_shape(ShapeContext& c) {
  c.require_rank(1, 1);
  c.require_same(1, 2);
}

void import_shape(ShapeContext& c) {
  require_compatible({c.require_min_rank(2, 1)[0]}, {c.require_min_rank(1, 1)[0]},
                     "there must be a value for each key");
}

Tensors import_kernel(KernelContext& c) {
  table_of(c)->import_entries({c.input(1), c.input(2)});
  return {};
}

Tensors export_kernel(KernelContext& c) {
  auto [keys, values] = table_of(c)->export_entries();
  if (keys.dtype() != c.output_dtype(0) || values.dtype() != c.output_dtype(1)) {
    invalid("the table maps ", keys.dtype(), " to ", values.dtype(), ", not ", c.output_dtype(0), " to ",
            c.output_dtype(1), ".");
  }
  return {keys, values};
}

// Tables of one file share a name, so the file is read once.
Tensors from_file_kernel(KernelContext& c) {
  if (TablePointer table = table_of(c); !table->is_filled()) {
    const std::string path(c.input(1).string_at(0));
    const formats::ReadPermit permit(path);
    data::fill_from_file(*table, path,
                         {c.attr("key_index").as_int(), c.attr("value_index").as_int(), c.attr("vocab_size").as_int(),
                          c.attr("delimiter").as_string()});
  }
  return {};
}

class Generation {
 public:
  Generation(OpRegistry& ops, bool is_v2) : ops_(ops), is_v2_(is_v2) {}

  void add_table(std::string_view name, std::string_view inputs, std::string_view attrs,
                 const std::function<TablePointer(const KernelContext&)>& make) const {
    add(name,
        text("(", inputs, "; container: string = '', shared_name: string = '', use_node_name_sharing: bool = false",
             attrs, ") -> (", handle(), ") where key_dtype: index | string, value_dtype: number | bool | string"),
        table_shape, [make](KernelContext& c) -> Tensors {
          return {handle_to(c.session().resource(c.node(), [&] { return make(c); }), c.output_dtype(0))};
        });
  }

  // `rest` is the schema after the handle.
  void add_method(std::string_view name, std::string_view rest, ShapeRule shape, HostKernel kernel) const {
    add(name, text("(", handle(), rest), std::move(shape), std::move(kernel));
  }

 private:
  std::string handle() const { return text("table_handle: ", is_v2_ ? "resource" : "string"); }

  void add(std::string_view name, std::string schema, ShapeRule shape, HostKernel kernel) const {
    ops_.add({
        .name = text(name, is_v2_ ? "V2" : ""),
        .schema = std::move(schema),
        .is_stateful = true,
        .reaches_outside = name.ends_with("File"),
        .shape = std::move(shape),
        .gradient = no_gradient,
        .kernel = std::move(kernel),
    });
  }

  OpRegistry& ops_;
  bool is_v2_;
};

void add_generation(OpRegistry& registry, bool is_v2) {
  Generation ops(registry, is_v2);
  auto mutable_table = [](const KernelContext& c) { return plain_table(c, true); };
  ops.add_table("HashTable", "", "", [](const KernelContext& c) { return plain_table(c, false); });
  ops.add_table("MutableHashTable", "", "", mutable_table);
  ops.add_table("MutableHashTableOfTensors", "", ", value_shape: shape = []", mutable_table);
  ops.add_table(
      "MutableDenseHashTable", is_v2 ? "empty_key: key_dtype, deleted_key: key_dtype" : "empty_key: key_dtype",
      ", value_shape: shape = [], initial_num_buckets: int = 131072, max_load_factor: float = 0.8", bucket_table);

  ops.add_method("InitializeTable", ", keys: Tkey, values: Tval) -> () where Tkey: any, Tval: any", initialize_shape,
                 import_kernel);
  ops.add_method(
      "InitializeTableFromTextFile",
      ", filename: string; key_index: int >= -2, value_index: int >= -2, vocab_size: int >= -1 = -1, "
      "delimiter: string = '\t') -> ()",
      [](ShapeContext& c) { c.require_rank(1, 0); }, from_file_kernel);
  ops.add_method("LookupTableFind", ", keys: Tin, default_value: Tout) -> (values: Tout) where Tin: any, Tout: any",
                 find_shape, [](KernelContext& c) -> Tensors { return {table_of(c)->find(c.input(1), c.input(2))}; });
  ops.add_method("LookupTableSize", ") -> (size: int64)", scalar_outputs, [](KernelContext& c) -> Tensors {
    return {Tensor::of_ints(DType::kInt64, {}, {table_of(c)->size()})};
  });
  ops.add_method("LookupTableExport", ") -> (keys: Tkeys, values: Tvalues) where Tkeys: any, Tvalues: any", nullptr,
                 export_kernel);
  std::string_view takes_entries = ", keys: Tin, values: Tout) -> () where Tin: any, Tout: any";
  ops.add_method("LookupTableImport", takes_entries, import_shape, import_kernel);
  ops.add_method("LookupTableInsert", takes_entries, nullptr, [](KernelContext& c) -> Tensors {
    table_of(c)->insert(c.input(1), c.input(2));
    return {};
  });
  if (is_v2) {
    ops.add_method("LookupTableRemove", ", keys: Tin) -> () where Tin: any", nullptr, [](KernelContext& c) -> Tensors {
      table_of(c)->remove(c.input(1));
      return {};
    });
  }
}

void add_ops(OpRegistry& ops) {
  add_generation(ops, false);
  add_generation(ops, true);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
