# Trains a softmax classifier in float64 on three clouds of points, with no Python in the process.
#
#     LIBTENSORFLOW=build/libtensorflow.so.1 julia examples/julia/softmax.jl

include("TensorFlowC.jl")
using .TensorFlowC
using Printf
using Random

const CLASSES = 3

"Returns points in the plane, one to a row, and their classes, which count from 0."
function clouds(rng, count)
    classes = rand(rng, 0:CLASSES-1, count)
    angles = 2π .* classes ./ CLASSES
    return 2 .* hcat(cos.(angles), sin.(angles)) .+ 0.7 .* randn(rng, count, 2), classes
end

function main()
    graph = Graph()
    points = placeholder(graph, Float64, (-1, 2))
    labels = placeholder(graph, Int64, (-1,))
    weights, set_weights = variable(graph, zeros(2, CLASSES))
    bias, set_bias = variable(graph, zeros(CLASSES))

    logits = apply(graph, "BiasAdd", apply(graph, "MatMul", points, weights), bias)
    losses = apply(graph, "SparseSoftmaxCrossEntropyWithLogits", logits, labels)
    loss = apply(graph, "Mean", losses, constant(graph, Int32(0)))
    guesses = apply(graph, "ArgMax", logits, constant(graph, Int32(1)))

    rate = constant(graph, 0.1)
    updates = map([weights, bias], gradients(graph, loss, [weights, bias])) do parameter, gradient
        apply(graph, "ApplyGradientDescent", parameter, rate, gradient)
    end

    rng = MersenneTwister(1)
    test_points, test_labels = clouds(rng, 1000)
    session = Session(graph)
    run!(session; targets=[set_weights, set_bias])
    for step in 0:200
        if step % 50 == 0
            test_loss, guessed = run!(session, [loss, guesses]; feeds=[points => test_points, labels => test_labels])
            @printf("step %3d: loss %.4f, accuracy %.3f\n", step, test_loss, sum(guessed .== test_labels) / 1000)
        end
        batch_points, batch_labels = clouds(rng, 64)
        run!(session; feeds=[points => batch_points, labels => batch_labels], targets=updates)
    end
end

main()
