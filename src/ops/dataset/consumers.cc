// Ops that read a whole dataset within one run.
#include "data/dataset/stacking.h"
#include "formats/records.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

void for_each_element(const KernelContext& c, FunctionRef<void(const Element&)> use) {
  CursorPtr cursor = Dataset::from_variant(c.input(0)).start(Pass::with_new_salt());
  InterruptionCheck check = c.interruption_check();
  for (Element element; cursor->next(element, check); check()) {
    use(element);
  }
}

Tensors reduce(KernelContext& c) {
  Arguments a(c);
  Closure function = a.function();
  Element state = a.list("initial_state");
  for_each_element(c, [&](const Element& element) {
    state = function(data::joined(std::move(state), element), c.interruption_check());
  });
  return as_outputs(std::move(state), c);
}

Tensors single_element(KernelContext& c) {
  std::vector<Element> found =
      data::take_elements(*Dataset::from_variant(c.input(0)).start(Pass::with_new_salt()), 2, c.interruption_check());
  if (found.size() != 1) {
    invalid(found.empty() ? "Dataset was empty" : "Dataset had more than one element", ", but must have exactly one.");
  }
  return as_outputs(std::move(found[0]), c);
}

Tensors write_records(KernelContext& c) {
  Arguments a(c);
  formats::RecordWriter writer(a.string("filename"), formats::parse_compression(a.string("compression_type")));
  for_each_element(c, [&writer](const Element& element) {
    if (element.size() != 1 || element[0].dtype() != DType::kString || element[0].rank() != 0) {
      invalid("each element must be one string.");
    }
    writer.write(element[0].string_at(0));
  });
  writer.close();
  return {};
}

void add_consumers(OpRegistry& ops) {
  const std::string element = text(kShapesAttr, ") -> (components: output_types) where output_types: list any");
  ops.add({
      .name = "ReduceDataset",
      .schema = text("(input_dataset: variant, initial_state: Tstate, other_arguments: Targuments; f: func, ",
                     "use_inter_op_parallelism: bool = true, ", element, ", Tstate: list any, Targuments: list any"),
      .is_stateful = true,
      .calls_out = true,
      .shape = declared_shapes,
      .gradient = no_gradient,
      .kernel = reduce,
  });
  ops.add({
      .name = "DatasetToSingleElement",
      .schema = "(dataset: variant; " + element,
      .is_stateful = true,
      .calls_out = true,
      .shape = declared_shapes,
      .gradient = no_gradient,
      .kernel = single_element,
  });
  for (const std::string& name : also_experimental("DatasetToTFRecord")) {
    ops.add({
        .name = name,
        .schema = "(input_dataset: variant, filename: string, compression_type: string) -> ()",
        .is_stateful = true,
        .calls_out = true,
        .reaches_outside = true,
        .kernel = write_records,
    });
  }
  for (const std::string& name : also_experimental("DatasetCardinality")) {
    ops.add({
        .name = name,
        .schema = "(input_dataset: variant) -> (cardinality: int64)",
        .shape = scalar_outputs,
        .kernel = [](KernelContext& c) -> Tensors {
          return {int64_scalar(Dataset::from_variant(c.input(0)).cardinality())};
        },
    });
  }
}

const OpFamily kConsumers(add_consumers);

}  // namespace
}  // namespace graphmill::ops
