// The part of Open MPI's binary interface that we use. It is looked up at run time, so graphmill builds without MPI,
// and one build works with whichever of versions 3 to 5 a cluster has: they share libmpi.so.40.
#pragma once

namespace graphmill::cluster {

// A communicator, datatype, operation or request. A predefined one is the address of a symbol.
using Handle = void*;

inline constexpr int kThreadMultiple = 3;  // MPI_THREAD_MULTIPLE
inline constexpr int kSplitByMachine = 0;  // MPI_COMM_TYPE_SHARED
inline const void* const kInPlace = reinterpret_cast<const void*>(1);

// No status needs checking: MPI's default is to end the whole job with a message when a call fails.
class OpenMpi {
 private:
  struct Symbol {
    void* address;
    template <class Target>
    operator Target*() const {  // NOLINT(google-explicit-constructor): the member that it fills gives the type.
      return reinterpret_cast<Target*>(address);
    }
  };

  OpenMpi();
  Symbol find(const char* name) const;

  void* library_;

 public:
  using Reduction = void(void* addend, void* sum, int* count, Handle* type);
  using CopyHook = int(Handle, int key, void* state, void* value, void* copy, int* is_copied);
  using DeleteHook = int(Handle, int key, void* value, void* state);

  // Raises RuntimeError, saying what to install, if the library cannot be loaded.
  static const OpenMpi& get();

  Handle world = find("ompi_mpi_comm_world");
  Handle self = find("ompi_mpi_comm_self");
  Handle no_info = find("ompi_mpi_info_null");
  Handle sum = find("ompi_mpi_op_sum");
  Handle bitwise_or = find("ompi_mpi_op_bor");
  Handle byte = find("ompi_mpi_byte");
  Handle uint16 = find("ompi_mpi_uint16_t");
  Handle int32 = find("ompi_mpi_int32_t");
  Handle int64 = find("ompi_mpi_int64_t");
  Handle uint64 = find("ompi_mpi_uint64_t");
  Handle float32 = find("ompi_mpi_float");
  Handle float64 = find("ompi_mpi_double");

  int (*initialized)(int* flag) = find("MPI_Initialized");
  int (*finalized)(int* flag) = find("MPI_Finalized");
  int (*init_thread)(int* argc, char*** argv, int wanted, int* provided) = find("MPI_Init_thread");
  int (*query_thread)(int* provided) = find("MPI_Query_thread");
  int (*finalize)() = find("MPI_Finalize");

  int (*comm_dup)(Handle, Handle* copy) = find("MPI_Comm_dup");
  int (*comm_split_type)(Handle, int kind, int order, Handle info, Handle* part) = find("MPI_Comm_split_type");
  int (*comm_free)(Handle*) = find("MPI_Comm_free");
  int (*comm_rank)(Handle, int* rank) = find("MPI_Comm_rank");
  int (*comm_size)(Handle, int* size) = find("MPI_Comm_size");
  int (*comm_create_keyval)(CopyHook*, DeleteHook*, int* key, void* state) = find("MPI_Comm_create_keyval");
  int (*comm_set_attr)(Handle, int key, void* value) = find("MPI_Comm_set_attr");
  CopyHook* copy_nothing = find("OMPI_C_MPI_COMM_NULL_COPY_FN");

  int (*op_create)(Reduction*, int commutes, Handle* op) = find("MPI_Op_create");
  int (*allreduce)(const void* in, void* out, int count, Handle type, Handle op, Handle) = find("MPI_Allreduce");
  int (*iallreduce)(const void* in, void* out, int count, Handle type, Handle op, Handle,
                    Handle* request) = find("MPI_Iallreduce");
  int (*test)(Handle* request, int* is_done, void* status) = find("MPI_Test");
  int (*bcast)(void* data, int count, Handle type, int root, Handle) = find("MPI_Bcast");
  int (*allgather)(const void* in, int in_count, Handle in_type, void* out, int out_count, Handle out_type,
                   Handle) = find("MPI_Allgather");
  int (*allgatherv)(const void* in, int in_count, Handle in_type, void* out, const int* out_counts, const int* offsets,
                    Handle out_type, Handle) = find("MPI_Allgatherv");
};

}  // namespace graphmill::cluster
