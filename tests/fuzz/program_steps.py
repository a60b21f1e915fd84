"""The table of steps from which random programs are made.

In a template, `x` is the value that the step works on. The other holes are filled to suit it: see `Holes` in
program_holes.py. A step that the engine refuses, for its dtype or its rank, is dropped.
"""

import enum


class Kind(enum.Enum):
    """What a step does to a rounding error, which may differ from one way of running to another."""

    EXACT = enum.auto()  # It passes one on, and makes none while its results are short binary fractions.
    ROUNDS = enum.auto()  # It makes one.
    BENDS = enum.auto()  # As EXACT, but its gradient jumps.
    JUMPS = enum.auto()  # It can turn one into a large error, so its operands must have none.
    UNKNOWN = enum.auto()  # A call from the catalogue. What it does is measured.


def each(template, names):
    return [template.replace("OP", name) for name in names.split()]


POSITIVE = "tf.square({x}) + 0.5"
WINDOWS = "[1, {1to3}, {1to3}, 1], [1, {1to2}, {1to2}, 1], {padding}"

MAPS = {
    Kind.EXACT: [
        *each("tf.math.OP({x})", "negative square conj real imag logical_not"),
        *each("tf.OP({x})", "identity zeros_like ones_like stop_gradient"),
        *each("tf.math.OP({x}, {broadcast})", "add subtract multiply squared_difference logical_and logical_or") * 2,
        *each("tf.math.OP({broadcast}, {x})", "add subtract multiply"),
        *each("{x} OP {small}", "+ - *"),
        *each("{small} OP {x}", "+ - *"),
        "tf.add_n([{x}, {same}, {same}])",
        "tf.where({mask}, {x}, {same})",
        "tf.complex({x}, {same})",
        "tf.nn.bias_add({x}, {row})",
    ],
    Kind.ROUNDS: [
        *each("tf.math.OP({x})", "tanh sigmoid sin cos atan asinh erf erfc softplus softsign log_sigmoid"),
        *each("tf.math.OP(tf.tanh({x}) / 2)", "exp expm1 log1p tan asin acos atanh sinh cosh bessel_i0e bessel_i1e"),
        *each(f"tf.math.OP({POSITIVE})", "log sqrt rsqrt reciprocal lgamma digamma"),
        *each(f"tf.math.OP({{broadcast}}, {POSITIVE})", "divide divide_no_nan atan2 xlogy xdivy"),
        *each(f"tf.pow({POSITIVE}, OP)", "2 3 -1 0.5 0 1 tf.tanh({broadcast})"),
        "tf.acosh(tf.square({x}) + 2)",
        "tf.nn.elu({x})",
        "{x} / 3",
        "tf.nn.dropout({x}, rate=0.25, seed={seed})",
        "{x} * tf.random_uniform(tf.shape({x}), dtype={x}.dtype, seed={seed})",
    ],
    Kind.BENDS: [
        *each("tf.nn.OP({x})", "relu relu relu6"),
        *each("tf.OP({x}, {broadcast})", "maximum minimum"),
        "tf.nn.leaky_relu({x}, 0.25)",
        "tf.clip_by_value({x}, 0, 1)",
    ],
    Kind.JUMPS: [
        *each("tf.math.OP({x})", "floor ceil round rint is_nan is_finite"),
        *each("tf.OP({x}, {broadcast})", "less less_equal greater greater_equal equal not_equal"),
        *each("tf.bitwise.OP({x}, {broadcast})", "bitwise_and bitwise_or bitwise_xor"),
        *each("tf.OP({broadcast}, tf.abs({x}) + 1)", "floordiv floormod truncatemod"),
        *["tf.cast({x}, {dtype})"] * 4,
        "tf.where({x} > 0, {same}, {x})",
        "tf.bitwise.invert({x})",
        "tf.sign(tf.real({x}))",
        "tf.abs(tf.real({x}))",
    ],
}
VIEWS = {
    Kind.EXACT: [
        "tf.reshape({x}, {other_shape})",
        "tf.reshape({x}, p.given({other_shape}))",
        "tf.reshape({same}, tf.shape({x}))",
        "tf.transpose({x}, {permutation})",
        "tf.transpose({x})",
        "tf.expand_dims({x}, {axis})",
        "tf.squeeze({x})",
        "{x}[{subscript}]",
        "{x}[{subscript}]",
        "tf.reverse({x}, [{axis}])",
        "tf.roll({x}, {small}, {axis})",
        "tf.broadcast_to({broadcast}, tf.shape({x}))",
        "tf.tile({x}, {multiples})",
        "tf.concat([{x}, {same}, {same}], {axis})",
        "tf.stack([{x}, {same}], {axis})",
        "tf.split({x}, 2, {axis})[1]",
        "tf.concat([{x}, {same}], 0)[{small}]",
        "tf.pad({x}, {paddings}, {pad_mode})",
        "tf.matrix_band_part({x}, {1to2} - 1, -1)",
        *each("tf.OP({x})", "matrix_diag_part matrix_transpose shape size"),
        "tf.fill(tf.shape({x}), {scalar})",
    ],
}
ACROSS_ELEMENTS = {
    Kind.EXACT: [
        *each("tf.OP({x}, {axes}, {flag})", "reduce_sum reduce_sum reduce_sum reduce_any reduce_all"),
        "{x} - tf.reduce_sum({x}, {axis}, True)",
        "{x} - tf.reduce_sum({x}, -1, True)[{rows_moved}]",
        "tf.cumsum({x}, {axis}, {flag}, {flag})",
        "tf.gather({x}, {indices}, axis={axis})",
        "tf.gather_nd({x}, {row_indices}[:, None])",
        "tf.unsorted_segment_sum({x}, {segments}, 3)",
        "tf.tensor_scatter_add({x}, {row_indices}[:, None], {rows})",
        "tf.boolean_mask({x}, {mask})",
        *["tf.matmul({x}, {matrix})"] * 3,
        "tf.matmul({x}, {same}, transpose_a=True)",
        "tf.matmul({x}, {same}, transpose_b=True)",
        "tf.tensordot({x}, {matrix}, 1)",
        "tf.nn.conv2d({x}, {filter}, [1, {1to2}, {1to2}, 1], {padding})",
        "tf.nn.conv2d({x}, {filter}, [1, 1, 1, 1], {padding}, dilations=[1, {1to2}, {1to2}, 1])",
        "tf.nn.depthwise_conv2d({x}, {filter}, [1, 1, 1, 1], {padding})",
    ],
    Kind.ROUNDS: [
        *each("tf.nn.OP({x}, {axis})", "softmax log_softmax"),
        *each("tf.OP(tf.cos({x}), {axes}, {flag})", "reduce_mean reduce_prod reduce_logsumexp"),
        "tf.nn.moments({x}, [{axis}])[1]",
        "{x} * tf.rsqrt(tf.reduce_mean(tf.square({x}), {axis}, True) + 1)",
        "tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax({same}), {x})",
        "tf.nn.l2_loss({x})",
        *["tf.tanh(tf.matmul({x}, {matrix}) / 8)"] * 2,
        f"tf.nn.avg_pool({{x}}, {WINDOWS})",
        "tf.nn.fused_batch_norm({x}, {row}, {row}, epsilon=0.5)[0]",
        "tf.nn.lrn({x}, 2)",
    ],
    Kind.BENDS: [
        *each("tf.OP({x}, {axes}, {flag})", "reduce_max reduce_min"),
        "{x} - tf.reduce_max({x}, {axis}, True)",
        "tf.nn.relu(tf.matmul({x}, {matrix}) + {scalar})",
        f"tf.nn.max_pool({{x}}, {WINDOWS})",
        "tf.nn.top_k({x}, {1to3}).values",
    ],
    Kind.JUMPS: [
        "tf.nn.top_k({x}, {1to3}).indices",
        "tf.unique(tf.reshape({x}, [-1])).idx",
        "tf.where({x} > 0)",
        "tf.one_hot({x}, 3)",
        "tf.count_nonzero({x}, {axes})",
    ],
}
CONTROL_FLOW = {
    Kind.EXACT: [
        "tf.cond({predicate}, lambda: {x} - {same}, lambda: {x} * {broadcast})",
        "tf.cond({predicate}, lambda: {x}, lambda: {same})",
        *["p.loop({count}, lambda i, a, b: ({move}, {move})[::{sign}], {x}, {same})"] * 6,
        "p.loop({count}, lambda i, a: [a + {x}[i % tf.shape({x})[0]]], {same})",
        "p.loop({1to3}, lambda i, a: [tf.concat([a, -{x}], 0)], {x})",
        "p.loop({count}, lambda i, a: [p.loop(i % 3, lambda k, b: [{broadcast} - b], a)], {x})",
    ],
    Kind.ROUNDS: [
        "p.loop({count}, lambda i, a, b: (tf.sin(a + b) / 2, b * tf.tanh({broadcast})), {x}, {same})",
        "p.loop({count}, lambda i, a: [tf.tanh(tf.matmul(a, {square}) / 64 + {x})], {same})",
        "tf.scan(lambda a, row: tf.tanh(a / 2 + row), {x}[:9])",
    ],
}
STATE = {
    Kind.EXACT: [
        *each("p.read({variable}, lambda: {variable}.OP({x}))", "assign assign_add assign_sub"),
        *each("p.read({variable}, lambda: tf.OP({variable}, {row_indices}, {rows}))", "scatter_add scatter_sub"),
        "p.read({variable}, lambda: {variable}[::2].assign({x}[::-2]))",
        "p.read({variable}, lambda: tf.cond({predicate}, lambda: tf.group({variable}.assign({x})), tf.no_op))",
        "p.read({variable}, lambda: p.loop({count}, lambda i, a: [p.read_in_loop({variable}, a)], {x}))",
        "p.read({variable})",
    ],
}
GRADIENTS = {Kind.EXACT: ["p.gradient({x}, {ancestor})", "p.gradient({x}, {ancestor}, {same})"]}
PRODUCTS = {
    Kind.EXACT: ["tf.matmul({x}, {square}) / 4", "tf.nn.conv2d({x}, {filter}, [1, 1, 1, 1], 'SAME') / 4"],
    Kind.BENDS: ["{layers} / 16"] * 2,
}


def rows_of(family):
    return [(template, kind) for kind, templates in family.items() for template in templates]


FAMILIES = [rows_of(family) for family in (MAPS, VIEWS, ACROSS_ELEMENTS, CONTROL_FLOW, STATE, GRADIENTS, PRODUCTS)]
FAMILY_WEIGHTS = (8, 4, 6, 1.5, 1.5, 2.5, 0.3)
LARGE_FAMILY_WEIGHTS = (8, 3, 6, 0.7, 1.5, 4, 4)
