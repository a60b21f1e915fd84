// The ops that this library has defined, and the one symbol through which graphmill finds them.
#pragma once

#include <deque>
#include <new>

#include "graphmill/op/contexts.h"

namespace graphmill {
namespace op {

using ShapeRule = std::function<void(ShapeContext&)>;
using Kernel = std::function<void(KernelContext&)>;
using KernelMaker = std::function<Kernel(Context&)>;
using GradientRule = std::function<Values(GradientContext&)>;

namespace detail {

struct Definition {
  std::string name;
  std::string schema;
  std::vector<std::string> inputs;  // These three are used if there is no schema. See abi::Op.
  std::vector<std::string> outputs;
  std::vector<std::string> attrs;
  bool is_stateful = false;
  bool checks_runs = true;  // Whether the shape rule runs before each call of the kernel.
  ShapeRule shape;
  KernelMaker make_kernel;
  GradientRule gradient;
};

// Never destroyed: threads may still run graphs while the process exits.
GRAPHMILL_PER_LIBRARY inline std::deque<Definition>& definitions() {
  static auto* const all = new std::deque<Definition>;
  return *all;
}

inline Definition& define(const std::string& name) {
  definitions().emplace_back();
  definitions().back().name = name;
  return definitions().back();
}

inline void guarded(abi::Call* call, const std::function<void()>& work) {
  const int unknown = 2;
  const int resource_exhausted = 8;
  try {
    work();
  } catch (const Error& error) {
    host()->fail(call, error.code, error.what());
  } catch (const std::bad_alloc&) {
    host()->fail(call, resource_exhausted, "out of memory.");
  } catch (const std::exception& error) {
    host()->fail(call, unknown, error.what());
  } catch (...) {
    host()->fail(call, unknown, "it threw something that is not a std::exception.");
  }
}

inline const Definition& definition_at(const void* self) { return *static_cast<const Definition*>(self); }

inline void run_shape_rule(const void* self, abi::Call* call) {
  guarded(call, [&] {
    ShapeContext context(call);
    definition_at(self).shape(context);
    for (int i = 0; i < context.output_count(); ++i) {
      host()->set_shape(call, i, context.output(i).raw());
    }
  });
}

inline void run_gradient_rule(const void* self, abi::Call* call) {
  guarded(call, [&] {
    GradientContext context(call);
    int32_t input = 0;
    for (const Value& gradient : definition_at(self).gradient(context)) {
      host()->set_gradient(call, input++, gradient.number);
    }
  });
}

inline void* make_kernel(const void* self, abi::Call* call) {
  Kernel* kernel = nullptr;
  guarded(call, [&] {
    if (!definition_at(self).make_kernel) {
      invalid("its library gives it no kernel.");
    }
    Context context(call);
    kernel = new Kernel(definition_at(self).make_kernel(context));
  });
  return kernel;
}

inline void run_kernel(const void* self, void* kernel, abi::Call* call) {
  guarded(call, [&] {
    const Definition& definition = definition_at(self);
    ShapeContext shapes(call);
    if (definition.shape && definition.checks_runs) {
      definition.shape(shapes);
    }
    KernelContext context(std::move(shapes));
    (*static_cast<Kernel*>(kernel))(context);
  });
}

inline void free_kernel(void* kernel) { delete static_cast<Kernel*>(kernel); }

// The definitions, as the host reads them.
class Listing {
 public:
  Listing() {
    for (const Definition& op : definitions()) {
      ops_.push_back({op.name.c_str(), op.schema.c_str(), listed(op.inputs), listed(op.outputs), listed(op.attrs),
                      op.is_stateful, &op, op.shape ? run_shape_rule : nullptr,
                      op.gradient ? run_gradient_rule : nullptr, make_kernel, run_kernel, free_kernel});
    }
    library_ = {abi::kVersion, static_cast<int32_t>(ops_.size()), ops_.data()};
  }

  GRAPHMILL_PER_LIBRARY static const abi::Library* get() {
    static const Listing* const listing = new Listing;
    return &listing->library_;
  }

 private:
  const char* const* listed(const std::vector<std::string>& texts) {
    lists_.emplace_back(texts.size() + 1);
    std::transform(texts.begin(), texts.end(), lists_.back().begin(), [](const std::string& s) { return s.c_str(); });
    return lists_.back().data();
  }

  std::deque<std::vector<const char*>> lists_;
  std::vector<abi::Op> ops_;
  abi::Library library_;
};

}  // namespace detail
}  // namespace op
}  // namespace graphmill

extern "C" __attribute__((visibility("default"), used)) inline const graphmill::abi::Library* graphmill_op_library(
    const graphmill::abi::Host* host) {
  graphmill::op::detail::host() = host;
  return graphmill::op::detail::Listing::get();
}
