#include "kernels/cpu/native/assemble.h"

#if defined(__x86_64__)
#include <functional>

#include "kernels/cpu/native/registers.h"
#include "kernels/cpu/native/x86_instructions.h"

namespace graphmill::cpu::native {
namespace {

using Kind = Placement::Kind;

// For one vector instruction in all the loops, with its constant.
constexpr size_t kMostBytesPerInstruction = 1024;
constexpr size_t kMostFrameBytes = 512;
constexpr int kPointerBytes = sizeof(void*);

// An operand of either kind, which Xbyak's own base class cannot hold by value.
struct Location {
  const Xbyak::Operand& operand() const { return memory ? *memory : static_cast<const Xbyak::Operand&>(vector); }

  Xbyak::Xmm vector{0};
  std::optional<Xbyak::Address> memory;
};

class LoopAssembler : private X86Instructions {
 public:
  LoopAssembler(const VectorProgram& program, const RegisterPlan& plan, int vector_bytes, std::vector<uint8_t>& buffer)
      : X86Instructions(buffer, vector_bytes, program.lane_bytes),
        program_(program),
        plan_(plan),
        vector_bytes_(vector_bytes),
        lanes_(vector_bytes / program.lane_bytes) {}

  using X86Instructions::getSize;

  // Returns the entry.
  size_t assemble() {
    for_each(Kind::kConstant, [this](int id) {
      for (int lane = 0; lane < lanes_; ++lane) {
        db(program_.instructions[id].immediate, program_.lane_bytes);
      }
    });
    size_t entry = getSize();
    push(rbp);
    mov(rbp, rsp);
    sub(rsp, plan_.invariants * vector_bytes_);
    and_(rsp, -vector_bytes_);
    pin(Kind::kConstant);
    if (has_masks()) {
      make_tail_mask();
    }
    Xbyak::Label next_row;
    L(next_row);
    row();
    if (program_.row_pointers > 0) {
      step_pointers();
      dec(kRows);
      jnz(next_row, T_NEAR);
    }
    vzeroupper();
    leave();
    ret();
    return entry;
  }

 private:
  // The arguments, as the System V convention passes them, and three more that a callee may change.
  static constexpr Xbyak::Reg64 kPointers{Xbyak::Operand::RDI};
  static constexpr Xbyak::Reg64 kColumns{Xbyak::Operand::RSI};
  static constexpr Xbyak::Reg64 kRows{Xbyak::Operand::RDX};
  static constexpr Xbyak::Reg64 kRowSteps{Xbyak::Operand::RCX};
  static constexpr Xbyak::Reg64 kColumn{Xbyak::Operand::R9};
  static constexpr Xbyak::Reg64 kRepetitionsLeft{Xbyak::Operand::R11};
  static constexpr Xbyak::Reg64 kLastStart{Xbyak::Operand::R10};

  template <class Visit>
  void for_each(Kind kind, const Visit& visit) const {
    for (int id = 0; id < static_cast<int>(plan_.values.size()); ++id) {
      if (plan_.values[id].kind == kind) {
        visit(id);
      }
    }
  }

  Xbyak::Address home_of(const Placement& value) const {
    int offset = value.place * vector_bytes_;
    return value.kind == Kind::kConstant ? ptr[rip + static_cast<const void*>(getCode() + offset)] : ptr[rsp + offset];
  }

  Location location_of(int id, int copy) const {
    if (id == kNoOperand) {
      return {};
    }
    const Placement& value = plan_.values[id];
    if (value.kind == Kind::kVarying || value.pinned) {
      return {vector(value.pinned.value_or(value.place + copy))};
    }
    return {.memory = home_of(value)};
  }

  void pin(Kind kind) {
    for_each(kind, [this](int id) {
      if (const Placement& value = plan_.values[id]; value.pinned) {
        vmovups(vector(*value.pinned), home_of(value));
      }
    });
  }

  void make_tail_mask() {
    mov(r8d, kColumns.cvt32());
    and_(r8d, lanes_ - 1);
    mov(eax, -1);
    bzhi(eax, eax, r8d);
    kmovw(kTailMask, eax);
  }

  void compute(int id, const Vector& result, int copy) {
    const VectorInstruction& instruction = program_.instructions[id];
    auto [a, b, c] = instruction.operands;
    X86Instructions::compute(instruction, result, location_of(a, copy).operand(), location_of(b, copy).operand(),
                             location_of(c, copy).operand());
  }

  void fetch_pointer(const VectorInstruction& instruction) {
    mov(rax, ptr[kPointers + instruction.immediate * kPointerBytes]);
  }

  void compute_invariant(int id) {
    const VectorInstruction& instruction = program_.instructions[id];
    const Placement& value = plan_.values[id];
    // Register 0 belongs to a varying value, and none of those is live before a row.
    Vector result = vector(value.pinned.value_or(0));
    if (instruction.op == VectorOp::kSplat) {
      fetch_pointer(instruction);
      read(result, rax, Extent::kSingle);
    } else if (instruction.op == VectorOp::kSplatBool) {
      fetch_pointer(instruction);
      read_bools(result, rax, Extent::kSingle);
    } else {
      compute(id, result, 0);
    }
    if (!value.pinned) {
      vmovups(home_of(value), result);
    }
  }

  void access(int id, int copies, Extent extent) {
    const VectorInstruction& instruction = program_.instructions[id];
    bool has_bools = instruction.op == VectorOp::kLoadBool || instruction.op == VectorOp::kStoreBool;
    int width = has_bools ? 1 : program_.lane_bytes;
    fetch_pointer(instruction);
    for (int copy = 0; copy < copies; ++copy) {
      Xbyak::RegExp address = rax + kColumn * width + static_cast<size_t>(copy * lanes_ * width);
      Location value = location_of(instruction.is_store() ? instruction.operands[0] : id, copy);
      if (instruction.is_store()) {
        has_bools ? write_bools(address, value.operand(), extent) : write(address, value.operand(), extent);
      } else {
        has_bools ? read_bools(value.vector, address, extent) : read(value.vector, address, extent);
      }
    }
  }

  void step(int id, int copies, Extent extent) {
    if (program_.instructions[id].is_load() || program_.instructions[id].is_store()) {
      access(id, copies, extent);
      return;
    }
    for (int copy = 0; copy < copies; ++copy) {
      compute(id, location_of(id, copy).vector, copy);
    }
  }

  template <class Filter>
  void steps(int copies, Extent extent, const Filter& is_wanted) {
    for (int id = 0; id < static_cast<int>(plan_.values.size()); ++id) {
      Kind kind = plan_.values[id].kind;
      if ((kind == Kind::kStore || kind == Kind::kVarying) && is_wanted(program_.instructions[id])) {
        step(id, copies, extent);
      }
    }
  }

  void carry_over(int store, int copies) {
    const VectorInstruction& stored = program_.instructions[store];
    for_each(Kind::kVarying, [&](int id) {
      const Placement& value = plan_.values[stored.operands[0]];
      bool is_there = value.kind == Kind::kVarying && value.place == plan_.values[id].place;
      if (program_.instructions[id].is_load() && program_.instructions[id].immediate == stored.immediate && !is_there) {
        for (int copy = 0; copy < copies; ++copy) {
          vmovups(location_of(id, copy).vector, location_of(stored.operands[0], copy).operand());
        }
      }
    });
  }

  void body(int copies, Extent extent) {
    if (!program_.repeats) {
      steps(copies, extent, [](const VectorInstruction& /*instruction*/) { return true; });
      return;
    }
    steps(copies, extent, std::mem_fn(&VectorInstruction::is_load));
    Xbyak::Label again;
    mov(kRepetitionsLeft, kRows);
    L(again);
    steps(copies, extent, [](const VectorInstruction& other) { return !other.is_load() && !other.is_store(); });
    for_each(Kind::kStore, [&](int store) { carry_over(store, copies); });
    dec(kRepetitionsLeft);
    jnz(again, T_NEAR);
    steps(copies, extent, std::mem_fn(&VectorInstruction::is_store));
  }

  // For as long as the row has that many positions left.
  void loop(int copies, Extent extent) {
    int positions = extent == Extent::kWhole ? copies * lanes_ : 1;
    Xbyak::Label again;
    Xbyak::Label done;
    lea(kLastStart, ptr[kColumns - positions]);
    cmp(kColumn, kLastStart);
    jg(done, T_NEAR);
    L(again);
    body(copies, extent);
    if (extent != Extent::kMasked) {
      add(kColumn, positions);
      cmp(kColumn, kLastStart);
      jle(again, T_NEAR);
    }
    L(done);
  }

  void row() {
    for_each(Kind::kInvariant, [this](int id) { compute_invariant(id); });
    xor_(kColumn, kColumn);
    // A pass of repetitions takes as long for one vector as for many, so what is left over gets a single pass.
    for (int copies = plan_.unroll; copies > 1; copies = program_.repeats ? copies - 1 : 1) {
      loop(copies, Extent::kWhole);
    }
    loop(1, Extent::kWhole);
    loop(1, has_masks() ? Extent::kMasked : Extent::kSingle);
  }

  void step_pointers() {
    for (int pointer = 0; pointer < program_.row_pointers; ++pointer) {
      mov(rax, ptr[kRowSteps + pointer * kPointerBytes]);
      add(ptr[kPointers + pointer * kPointerBytes], rax);
    }
  }

  const VectorProgram& program_;
  const RegisterPlan& plan_;
  int vector_bytes_;
  int lanes_;
};

}  // namespace

std::optional<Assembled> assemble(const VectorProgram& program, int vector_bytes) {
  int registers = X86Instructions::register_count(vector_bytes) - X86Instructions::kTemporaries;
  std::optional<RegisterPlan> plan = plan_registers(program, registers);
  if (!plan) {
    return std::nullopt;
  }
  size_t pieces = program.instructions.size() + program.row_pointers;
  size_t passes = program.repeats ? plan->unroll : 1;
  std::vector<uint8_t> bytes(passes * (kMostFrameBytes + pieces * kMostBytesPerInstruction));
  LoopAssembler assembler(program, *plan, vector_bytes, bytes);
  size_t entry = assembler.assemble();
  bytes.resize(assembler.getSize());
  return Assembled{std::move(bytes), entry};
}

}  // namespace graphmill::cpu::native
#else
namespace graphmill::cpu::native {

std::optional<Assembled> assemble(const VectorProgram& /*program*/, int /*vector_bytes*/) { return std::nullopt; }

}  // namespace graphmill::cpu::native
#endif
