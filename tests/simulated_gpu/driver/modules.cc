// Modules and launches. PTX is interpreted; a cubin is checked and loaded, but cannot run.
#include <elf.h>

#include <climits>
#include <cstring>
#include <set>

#include "driver/handles.h"
#include "driver/stream.h"
#include "ptx/program.h"

namespace simulated_gpu {
namespace {

struct Module {
  static constexpr const char* kName = "module";
  Context* context;
  std::unique_ptr<ptx::Program> program;  // Null for a cubin.
  std::set<std::string> cubin_functions;
};

struct Function {
  static constexpr const char* kName = "function";
  const Module* module;
  const ptx::Kernel* kernel;
};

using Modules = Handles<Module, CUmodule, CUDA_ERROR_INVALID_HANDLE>;
using Functions = Handles<Function, CUfunction, CUDA_ERROR_INVALID_HANDLE>;

template <class T>
T read(const char* bytes, size_t index = 0) {
  T value;
  std::memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return value;
}

std::set<std::string> load_cubin(const char* image, int capability) {
  const auto header = read<Elf64_Ehdr>(image);
  require(header.e_machine == EM_CUDA, CUDA_ERROR_INVALID_IMAGE, "the ELF file is not for a GPU");
  // Version 8 of the ABI moved the architecture up by a byte.
  const int target = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xFF;
  require(target / 10 == capability / 10 && target <= capability, CUDA_ERROR_NO_BINARY_FOR_GPU, "a cubin for sm_",
          target, " does not run on sm_", capability);

  std::set<std::string> functions;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = read<Elf64_Shdr>(image + header.e_shoff, i);
    if (section.sh_type != SHT_SYMTAB) {
      continue;
    }
    const char* names = image + read<Elf64_Shdr>(image + header.e_shoff, section.sh_link).sh_offset;
    for (size_t j = 0; j < section.sh_size / sizeof(Elf64_Sym); ++j) {
      const auto symbol = read<Elf64_Sym>(image + section.sh_offset, j);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
        functions.insert(names + symbol.st_name);
      }
    }
  }
  return functions;
}

// The arguments are copied at the call, so the caller may reuse their places at once.
std::vector<std::byte> pack_arguments(const ptx::Program& program, const ptx::Kernel& kernel, void** arguments) {
  std::vector<std::byte> packed(kernel.argument_bytes);
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    require(arguments != nullptr && arguments[i] != nullptr, CUDA_ERROR_INVALID_VALUE, "argument ", i, " is missing");
    const ptx::Variable& parameter = program.variables[kernel.parameters[i]];
    std::memcpy(packed.data() + parameter.offset, arguments[i], parameter.size);
  }
  return packed;
}

}  // namespace

extern "C" {

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  return driver_call(__func__, [&] {
    Module module{.context = &current_context()};
    require_no_strict_capture();
    require(image != nullptr, CUDA_ERROR_INVALID_VALUE, "the image is null");
    const auto* text = static_cast<const char*>(image);
    if (std::strncmp(text, ELFMAG, SELFMAG) == 0) {
      module.cubin_functions = load_cubin(text, module.context->capability);
    } else {
      require(std::strstr(text, ".version") != nullptr, CUDA_ERROR_INVALID_IMAGE, "it is neither a cubin nor PTX");
      module.program = std::make_unique<ptx::Program>(ptx::parse(text, module.context->capability));
    }
    Modules::create(&output(handle), std::move(module));
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return driver_call(__func__, [&] {
    const Context& context = current_context();
    const Module& module = Modules::get(handle);
    require(module.context == &context, CUDA_ERROR_INVALID_HANDLE, "the module belongs to another context");
    require(name != nullptr, CUDA_ERROR_INVALID_VALUE, "the name is null");
    require(module.program ? module.program->kernels.contains(name) : module.cubin_functions.contains(name),
            CUDA_ERROR_NOT_FOUND, "the module has no kernel ", name);
    Functions::create(&output(function), {&module, module.program ? &module.program->kernels.at(name) : nullptr});
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                        unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return driver_call(__func__, [&, origin = __func__] {
    const Context& context = current_context();
    const Function& function = Functions::get(handle);
    require(function.module->context == &context, CUDA_ERROR_INVALID_HANDLE, "the kernel belongs to another context");
    require(grid_x > 0 && grid_x <= INT_MAX && grid_y > 0 && grid_z > 0, CUDA_ERROR_INVALID_VALUE, "a grid of ", grid_x,
            " x ", grid_y, " x ", grid_z, " blocks");
    require(block_x > 0 && block_x <= kMaxThreadsPerBlock && block_y > 0 && block_z > 0, CUDA_ERROR_INVALID_VALUE,
            "a block of ", block_x, " x ", block_y, " x ", block_z, " threads");
    require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1, CUDA_ERROR_NOT_SUPPORTED,
            "only launches in one dimension are simulated");
    require(shared_bytes == 0 && extra == nullptr, CUDA_ERROR_NOT_SUPPORTED,
            "dynamic shared memory and `extra` are not simulated");
    require(function.kernel != nullptr, CUDA_ERROR_NOT_SUPPORTED, "a cubin cannot be simulated");

    ptx::Program& program = *function.module->program;
    const ptx::Kernel& kernel = *function.kernel;
    require(block_x <= kernel.max_threads, CUDA_ERROR_INVALID_VALUE, "a block of ", block_x, " threads, but ",
            kernel.name, " is bounded to ", kernel.max_threads);
    ptx::Launch launch{&program, &kernel, grid_x, block_x, pack_arguments(program, kernel, arguments)};
    enqueue(stream, {origin, [launch = std::move(launch)](Memory& memory) mutable { ptx::run(launch, memory); }});
  });
}

}  // extern "C"
}  // namespace simulated_gpu
