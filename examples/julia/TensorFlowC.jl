"""
Just enough of the TensorFlow C API, through `ccall`, to build a graph, differentiate it and run it.

The library is `libtensorflow.so.1` on the loader's path, or the file that `ENV["LIBTENSORFLOW"]` names.
"""
module TensorFlowC

export Graph, Session, apply, constant, gradients, placeholder, run!, variable

const LIB = get(ENV, "LIBTENSORFLOW", "libtensorflow.so.1")
const Handle = Ptr{Cvoid}
const DTYPES = Dict{DataType,Cint}(Float32 => 1, Float64 => 2, Int32 => 3, Int64 => 9)

"A `TF_Output`: one result of an operation."
struct Output
    operation::Handle
    index::Cint
end

"Calls `f` with a status, and throws its message unless all went well."
function checked(f)
    status = @ccall LIB.TF_NewStatus()::Handle
    try
        result = f(status)
        if (@ccall LIB.TF_GetCode(status::Handle)::Cint) != 0
            error(unsafe_string(@ccall LIB.TF_Message(status::Handle)::Cstring))
        end
        return result
    finally
        @ccall LIB.TF_DeleteStatus(status::Handle)::Cvoid
    end
end

# Julia stores arrays by columns and the library by rows, so the axes are reversed on the way in and out.
reverse_axes(array) = ndims(array) < 2 ? copy(array) : permutedims(array, ndims(array):-1:1)

new_tensor(number::Number) = new_tensor(fill(number))

function new_tensor(array::Array{T}) where {T}
    dims = collect(Int64, size(array))
    tensor = @ccall LIB.TF_AllocateTensor(
        DTYPES[T]::Cint, dims::Ptr{Int64}, length(dims)::Cint, sizeof(array)::Csize_t
    )::Handle
    data = @ccall LIB.TF_TensorData(tensor::Handle)::Ptr{T}
    copyto!(unsafe_wrap(Array, data, length(array)), reverse_axes(array))
    return tensor
end

delete_tensor(tensor) = @ccall LIB.TF_DeleteTensor(tensor::Handle)::Cvoid

"Returns a tensor's value as an array or a number, and deletes the tensor."
function take_value(tensor)
    T = findfirst(==(@ccall LIB.TF_TensorType(tensor::Handle)::Cint), DTYPES)
    rank = @ccall LIB.TF_NumDims(tensor::Handle)::Cint
    dims = Tuple(@ccall(LIB.TF_Dim(tensor::Handle, axis::Cint)::Int64) for axis in rank-1:-1:0)
    data = @ccall LIB.TF_TensorData(tensor::Handle)::Handle
    value = reverse_axes(unsafe_wrap(Array, Ptr{T}(data), dims))
    delete_tensor(tensor)
    return rank == 0 ? value[] : value
end

mutable struct Graph
    handle::Handle
    count::Int
end

Graph() = finalizer(Graph(@ccall(LIB.TF_NewGraph()::Handle), 0)) do graph
    @ccall LIB.TF_DeleteGraph(graph.handle::Handle)::Cvoid
end

# With this, `ccall` keeps the object from being finalised until the call returns.
Base.unsafe_convert(::Type{Handle}, graph::Graph) = graph.handle

set_attr(op, name, T::DataType) = @ccall LIB.TF_SetAttrType(op::Handle, name::Cstring, DTYPES[T]::Cint)::Cvoid

function set_attr(op, name, shape::Tuple)
    dims = collect(Int64, shape)
    @ccall LIB.TF_SetAttrShape(op::Handle, name::Cstring, dims::Ptr{Int64}, length(dims)::Cint)::Cvoid
end

function set_attr(op, name, value::Array)
    tensor = new_tensor(value)
    checked(status -> @ccall LIB.TF_SetAttrTensor(op::Handle, name::Cstring, tensor::Handle, status::Handle)::Cvoid)
    delete_tensor(tensor)
end

"Adds an operation and returns its first output. An attribute is a type, a shape as a tuple, or a tensor as an array."
function apply(graph::Graph, type, inputs::Output...; attrs...)
    name = "$(type)_$(graph.count += 1)"
    op = @ccall LIB.TF_NewOperation(graph::Handle, type::Cstring, name::Cstring)::Handle
    for input in inputs
        @ccall LIB.TF_AddInput(op::Handle, input::Output)::Cvoid
    end
    for (attr, value) in attrs
        set_attr(op, attr, value)
    end
    return Output(checked(status -> @ccall LIB.TF_FinishOperation(op::Handle, status::Handle)::Handle), 0)
end

constant(graph, number::Number) = constant(graph, fill(number))
constant(graph, value::Array) = apply(graph, "Const"; dtype=eltype(value), value)

"In `shape`, -1 is an extent that each run chooses."
placeholder(graph, dtype, shape) = apply(graph, "Placeholder"; dtype, shape)

"Returns a variable, and the operation that gives it its first value."
function variable(graph, value::Array)
    reference = apply(graph, "VariableV2"; dtype=eltype(value), shape=size(value))
    return reference, apply(graph, "Assign", reference, constant(graph, value))
end

"Returns the gradient of `y` for each of `xs`."
function gradients(graph, y::Output, xs::Vector{Output})
    results = similar(xs)
    checked() do status
        @ccall LIB.TF_AddGradients(
            graph::Handle, [y]::Ptr{Output}, 1::Cint, xs::Ptr{Output}, length(xs)::Cint,
            C_NULL::Ptr{Output}, status::Handle, results::Ptr{Output},
        )::Cvoid
    end
    return results
end

mutable struct Session
    handle::Handle
end

function Session(graph::Graph)
    options = @ccall LIB.TF_NewSessionOptions()::Handle
    handle = checked(status -> @ccall LIB.TF_NewSession(graph::Handle, options::Handle, status::Handle)::Handle)
    @ccall LIB.TF_DeleteSessionOptions(options::Handle)::Cvoid
    return finalizer(Session(handle)) do session
        checked(status -> @ccall LIB.TF_DeleteSession(session.handle::Handle, status::Handle)::Cvoid)
    end
end

Base.unsafe_convert(::Type{Handle}, session::Session) = session.handle

"Returns the values of `fetches`, and also runs `targets`. `feeds` are pairs of an output and its value."
function run!(session::Session, fetches=Output[]; feeds=[], targets=Output[])
    inputs = Output[first(feed) for feed in feeds]
    values = Handle[new_tensor(last(feed)) for feed in feeds]
    operations = Handle[target.operation for target in targets]
    results = fill(C_NULL, length(fetches))
    try
        checked() do status
            @ccall LIB.TF_SessionRun(
                session::Handle, C_NULL::Handle,
                inputs::Ptr{Output}, values::Ptr{Handle}, length(inputs)::Cint,
                fetches::Ptr{Output}, results::Ptr{Handle}, length(fetches)::Cint,
                operations::Ptr{Handle}, length(operations)::Cint,
                C_NULL::Handle, status::Handle,
            )::Cvoid
        end
    finally
        foreach(delete_tensor, values)
    end
    return map(take_value, results)
end

end
