// OpKernel, REGISTER_KERNEL_BUILDER and OP_REQUIRES.
#pragma once

// Existing kernels count on getting these from here.
#include <cfloat>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel_context.h"

namespace tensorflow {

// One is made for each node and Session. Several threads may call Compute at once.
class OpKernel {
 public:
  explicit OpKernel(OpKernelConstruction* context)
      : name_(context->node_.call()->node_name), type_(context->op_type_) {}
  virtual ~OpKernel() = default;

  virtual void Compute(OpKernelContext* context) = 0;
  virtual bool IsExpensive() { return true; }

  const string& name() const { return name_; }
  const string& type_string() const { return type_; }

 private:
  string name_;
  string type_;
};

namespace layer {

// Which nodes a kernel is for.
struct KernelScope {
  bool covers(const op::Context& node) const {
    // An attribute may have several constraints, of which it must meet one.
    return device == DEVICE_CPU && std::all_of(dtypes.begin(), dtypes.end(), [&](const Constraint& constraint) {
             return std::count(constraint.second.begin(), constraint.second.end(),
                               node.attr(constraint.first).as_dtype()) > 0;
           });
  }

  using Constraint = std::pair<const string, std::vector<int>>;
  string op_type;
  string device;
  std::map<string, std::vector<int>> dtypes;
};

// What REGISTER_KERNEL_BUILDER's first argument gives.
template <bool kIsForGpu>
struct KernelBuilder {
  KernelBuilder<true> Device(GpuName /*device*/) { return {}; }
  KernelBuilder& Device(const char* device) {
    scope.device = device;
    return *this;
  }
  template <class Element>
  KernelBuilder& TypeConstraint(const char* attr) {
    return TypeConstraint(attr, DataTypeToEnum<Element>::v());
  }
  KernelBuilder& TypeConstraint(const char* attr, DataType dtype) {
    scope.dtypes[attr].push_back(dtype);
    return *this;
  }
  KernelBuilder& HostMemory(const char* /*argument*/) { return *this; }

  KernelScope scope;
};

inline KernelBuilder<false> Name(const char* op_type) { return {{op_type, "", {}}}; }

template <class Class>
bool register_kernel(const KernelBuilder<true>& /*builder*/) {
  return false;
}

template <class Class>
bool register_kernel(const KernelBuilder<false>& builder) {
  const KernelScope scope = builder.scope;
  kernel_makers().emplace(scope.op_type, [scope](op::Context& node) -> op::Kernel {
    if (!scope.covers(node)) {
      return nullptr;
    }
    OpKernelConstruction construction(node, scope.op_type);
    const std::shared_ptr<OpKernel> kernel(new Class(&construction));
    raise_unless_ok(construction.status());
    return [kernel](op::KernelContext& engine) {
      OpKernelContext context(engine);
      kernel->Compute(&context);
      context.deliver();
    };
  });
  return true;
}

}  // namespace layer
}  // namespace tensorflow

// NOLINTBEGIN(bugprone-macro-parentheses): the builder's first word is looked up in our namespace.
#define REGISTER_KERNEL_BUILDER(builder, ...)                  \
  static const bool GRAPHMILL_FRESH_NAME TF_ATTRIBUTE_UNUSED = \
      ::tensorflow::layer::register_kernel<__VA_ARGS__>(::tensorflow::layer::builder);
// NOLINTEND(bugprone-macro-parentheses)

#define OP_REQUIRES(context, condition, status) \
  do {                                          \
    if (!(condition)) {                         \
      (context)->CtxFailure(status);            \
      return;                                   \
    }                                           \
  } while (false)

#define OP_REQUIRES_OK(context, ...)                               \
  do {                                                             \
    const ::tensorflow::Status graphmill_status = (__VA_ARGS__);   \
    OP_REQUIRES(context, graphmill_status.ok(), graphmill_status); \
  } while (false)
