// Iterators, and the optional values that they can give.
#include "data/dataset/iterator.h"
#include "data/dataset/variant.h"
#include "graph/handles.h"
#include "ops/dataset/dataset_rules.h"

namespace graphmill::ops {
namespace {

using data::Iterator;
using Optional = std::optional<Element>;

constexpr char kContainerEnd = '\n';

std::shared_ptr<Iterator> iterator_of(const KernelContext& c, int input) {
  return resource_of<Iterator>(c, input, "an iterator");
}

Tensors empty_iterator(KernelContext& c) {
  return {handle_to(c.session().resource(c.node(), [] { return std::make_shared<Iterator>(); }), DType::kResource)};
}

Tensors one_shot_iterator(KernelContext& c) {
  auto make = [&c] {
    // The factory runs at the first request, when no lock of the session's is held.
    Closure factory(instantiate(c, "dataset_factory"), {});
    auto iterator = std::make_shared<Iterator>();
    iterator->reset([factory](Iterator::Position at) {
      return cursor_of([=, cursor = CursorPtr()](Element& element, InterruptionCheck check) mutable {
        if (!cursor) {
          cursor = factory.dataset_for({}, check).start(at.pass, at.taken);
        }
        return cursor->next(element, check);
      });
    });
    return iterator;
  };
  return {handle_to(c.session().resource(c.node(), make), DType::kResource)};
}

Tensors initialize(KernelContext& c) {
  Dataset dataset = Dataset::from_variant(c.input(0));
  iterator_of(c, 1)->reset([dataset](Iterator::Position at) { return dataset.start(at.pass, at.taken); });
  return {};
}

// A position is the count of elements taken, and the salt of the pass.
Tensors tell(KernelContext& c) {
  Iterator::Position at = iterator_of(c, 0)->position();
  Tensor position(DType::kInt64, {2});
  position.elements<int64_t>()[0] = at.taken;
  position.elements<int64_t>()[1] = static_cast<int64_t>(at.pass.salt);
  return {position};
}

Tensors seek(KernelContext& c) {
  const Tensor& position = c.input(1);
  if (position.size() != 2 || position.int_at(0) < 0) {
    invalid("a tensor of ", position.dtype(), position.dims(), " does not hold an iterator's position.");
  }
  iterator_of(c, 0)->seek({{.salt = static_cast<uint64_t>(position.int_at(1))}, position.int_at(0)});
  return {};
}

Tensors get_next(KernelContext& c) {
  Element element;
  if (!iterator_of(c, 0)->next(element, c.interruption_check())) {
    fail(ErrorCode::kOutOfRange, "End of sequence. Catch tf.errors.OutOfRangeError, repeat() the dataset, or ",
         "initialize the iterator again.");
  }
  return as_outputs(std::move(element), c);
}

Tensors get_next_as_optional(KernelContext& c) {
  Element element;
  bool has_element = iterator_of(c, 0)->next(element, c.interruption_check());
  return {data::scalar_variant(has_element ? Optional(std::move(element)) : std::nullopt)};
}

Tensors to_string_handle(KernelContext& c) {
  std::shared_ptr<Iterator> iterator = iterator_of(c, 0);
  return {Tensor::of_strings({}, {iterator->container + kContainerEnd + iterator->name})};
}

Tensors from_string_handle(KernelContext& c) {
  std::string_view handle = c.input(0).rank() == 0 ? c.input(0).string_at(0) : "";
  size_t end = handle.find(kContainerEnd);
  if (end == std::string_view::npos) {
    invalid("string_handle must be the result of sess.run(iterator.string_handle()).");
  }
  Tensor names = Tensor::of_strings({2}, {std::string(handle.substr(0, end)), std::string(handle.substr(end + 1))});
  return {handle_to(any_resource_of(names, c.session()), DType::kResource)};
}

void add_iterators(OpRegistry& ops) {
  auto add = [&ops](const std::vector<std::string>& names, const std::string& schema, const HostKernel& kernel) {
    for (const std::string& name : names) {
      ops.add({.name = name,
               .schema = schema,
               .is_stateful = true,
               .shape = scalar_outputs,
               .gradient = no_gradient,
               .kernel = kernel});
    }
  };
  std::string handle =
      text("container: string = '', shared_name: string = '', ", kElementAttrs, ") -> (handle: resource)");
  add({"Iterator", "IteratorV2"}, "(; " + handle, empty_iterator);
  add({"OneShotIterator"}, "(; dataset_factory: func, " + handle, one_shot_iterator);
  add({"MakeIterator"}, "(dataset: variant, iterator: resource) -> ()", initialize);
  add({"IteratorToStringHandle"}, "(resource_handle: resource) -> (string_handle: string)", to_string_handle);
  add({"IteratorFromStringHandle", "IteratorFromStringHandleV2"},
      "(string_handle: string; output_types: list(type) = [], output_shapes: list(shape) = []) -> (resource_handle: "
      "resource)",
      from_string_handle);
  // These two are graphmill's own. TensorFlow stores a pipeline's graph and all its buffers instead.
  add({"SeekIterator"}, "(iterator: resource, position: int64) -> ()", seek);
  ops.add({
      .name = "IteratorPosition",
      .schema = "(iterator: resource) -> (position: int64)",
      .is_stateful = true,
      .shape = [](ShapeContext& c) { c.output(0) = Shape{2}; },
      .gradient = no_gradient,
      .kernel = tell,
  });
}

void add_requests(OpRegistry& ops) {
  for (const char* name : {"IteratorGetNext", "IteratorGetNextSync"}) {
    ops.add({
        .name = name,
        .schema =
            text("(iterator: resource; ", kShapesAttr, ") -> (components: output_types) where output_types: list any"),
        .is_stateful = true,
        .calls_out = true,
        .shape = declared_shapes,
        .gradient = no_gradient,
        .kernel = get_next,
    });
  }
  ops.add({
      .name = "IteratorGetNextAsOptional",
      .schema = text("(iterator: resource; ", kElementAttrs, ") -> (optional: variant)"),
      .is_stateful = true,
      .calls_out = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = get_next_as_optional,
  });
}

const Optional& optional_of(const KernelContext& c) { return data::variant_at<Optional>(c.input(0), 0, "an optional"); }

void add_optionals(OpRegistry& ops) {
  ops.add({
      .name = "OptionalFromValue",
      .schema = "(components: Toutput_types) -> (optional: variant) where Toutput_types: list any",
      .shape = scalar_outputs,
      .kernel = [](KernelContext& c) -> Tensors {
        return {data::scalar_variant(Optional(Arguments(c).list("components")))};
      },
  });
  ops.add({
      .name = "OptionalNone",
      .schema = "() -> (optional: variant)",
      .shape = scalar_outputs,
      .kernel = [](KernelContext& /*c*/) -> Tensors { return {data::scalar_variant(Optional())}; },
  });
  ops.add({
      .name = "OptionalHasValue",
      .schema = "(optional: variant) -> (has_value: bool)",
      .shape = scalar_outputs,
      .kernel = [](KernelContext& c) -> Tensors { return {Tensor::scalar(DType::kBool, optional_of(c) ? 1 : 0)}; },
  });
  ops.add({
      .name = "OptionalGetValue",
      .schema =
          text("(optional: variant; ", kShapesAttr, ") -> (components: output_types) where output_types: list any"),
      .shape = declared_shapes,
      .kernel = [](KernelContext& c) -> Tensors {
        const Optional& optional = optional_of(c);
        if (!optional) {
          invalid("the optional has no value. Ask for it only in a branch where has_value() is true.");
        }
        return as_outputs(*optional, c);
      },
  });
}

const OpFamily kIterators(add_iterators);
const OpFamily kRequests(add_requests);
const OpFamily kOptionals(add_optionals);

}  // namespace
}  // namespace graphmill::ops
