"""The results that nothing promises, and those that may differ from TensorFlow's. Random programs avoid such steps.

Each difference from TensorFlow here is one that docs/compatibility.md states.
"""

import functools
import re

import numpy as np
from op_calls import Schema

# IEEE 754 settles every bit of a result of these. A sum's depends on its order, and a maximum may be either zero.
SETTLED_OPS = re.compile(
    "Const|Placeholder|Identity|StopGradient|Add|AddV2|Sub|Mul|Neg|Square|RealDiv|Abs|Floor|Ceil|Rint|BiasAdd|Select|"
    "Reshape|Shape|Rank|Range|Transpose|ExpandDims|Squeeze|StridedSlice|Slice|ReverseV2|Roll|BroadcastTo|Tile|ConcatV2|"
    "Pack|Split|Pad|MirrorPad|Fill|GatherV2|Less|Greater|Switch|Merge|Enter|Exit|NextIteration|LoopCond|NoOp|"
    "VariableV2|Assign|AssignAdd|AssignSub|VarHandleOp|VarIsInitializedOp|ReadVariableOp|Assign(Add|Sub)?VariableOp"
)


class Facts:
    """What is known of a step that has just run."""

    def __init__(self, term, causes):
        self.term, self.causes, self.source = term, causes, term.step.source
        call = re.match(r"p\.op\('(\w+)', (\d+)", self.source)
        self.called, self.result = (call[1], int(call[2])) if call else (None, None)
        forward = [cause.op_types for cause in causes if term.step.is_gradient]
        self.op_types = term.op_types.union(*forward)

    def operands(self, pattern):
        """The values of a call's arguments whose names match."""
        arguments = re.findall(rf"\b(?:{pattern})=(t\d+|\[t[^\]]*)", self.source)
        return [cause.value for cause in self.causes if cause.step.name in re.findall(r"t\d+", " ".join(arguments))]

    def is_call(self):
        return self.called is not None

    def is_complex(self):
        return any(each.value.dtype.kind == "c" for each in (self.term, *self.causes))

    def is_second_derivative(self):
        return self.term.step.is_gradient and any(cause.step.is_gradient for cause in self.causes)

    def has_no_positive_input(self):
        return any(not np.any(values > 0) for values in self.operands("input"))

    def meets_non_finite(self):
        return not all(each.is_finite for each in (self.term, *self.causes))

    def is_composite_with_non_finite(self):
        """Element-wise functions have only these names for their inputs."""
        if not self.meets_non_finite() or not self.called:
            return self.meets_non_finite() and self.term.step.is_gradient
        return not {argument.name for argument in Schema(self.called).inputs} <= {"x", "y", "features"}

    def is_out_of_range(self):
        """Whether floats become integers that cannot hold them."""
        if self.term.value.dtype.kind not in "iu":
            return False
        limits = np.iinfo(self.term.value.dtype)
        floats = [cause.value.real.astype(float) for cause in self.causes if cause.value.dtype.kind in "fc"]
        return not all(np.all((values >= limits.min) & (values <= limits.max)) for values in floats)

    def has_empty_operand(self):
        return any(values.size == 0 for values in self.operands("x|input"))

    def has_negative_zero(self):
        floats = [cause.value for cause in self.causes if cause.value.dtype.kind == "f"]
        return any(np.any(np.signbit(values) & (values == 0)) for values in floats)

    def broadcasts_in_gradient(self):
        return self.term.step.is_gradient and len({cause.value.shape for cause in self.causes}) > 1

    def has_eigenvalue_on_cut(self):
        """Whether a matrix has one at zero or on the negative real axis, where roots and logarithms jump."""
        matrices = [each for each in self.operands("input") if each.size and np.isfinite(each).all()]
        eigenvalues = [np.linalg.eigvals(each.astype(complex)) for each in matrices]
        return any(np.any((values.real < 1e-3) & (abs(values.imag) < 1e-3)) for values in eigenvalues)

    def has_equal_scores(self):
        return any(len(np.unique(scores)) < scores.size for scores in self.operands("scores"))

    def has_unordered_entries(self):
        matrices = [indices.tolist() for indices in self.operands(r"\w*indices") if indices.ndim == 2]
        return any(first >= second for rows in matrices for first, second in zip(rows, rows[1:]))

    def skips_or_repeats_rows(self):
        rows = sorted(row for indices in self.operands("indices") for row in indices.flat)
        return self.is_call() and rows != list(range(len(self.term.value)))


def always(_):
    return True


# Each rule is a pattern for an op type in the step, and a condition. For a gradient, the forward steps' ops count too.
LEFT_OPEN = [
    # C++ defines no result, and processors differ.
    ("Cast", Facts.is_out_of_range),
    # The order of a complex product that overflows decides between NaN and infinity.
    ("Prod", lambda step: step.is_complex() and step.meets_non_finite()),
    # Near its poles, each iteration multiplies an error beyond any bound.
    ("Tanh", lambda step: step.is_complex() and "LoopCond" in step.op_types),
    # A part of a loop or a branch means nothing on its own.
    ("(Ref)?(Enter|Exit|NextIteration|Merge)|LoopCond", Facts.is_call),
]
OTHER_ON_TENSORFLOW = [
    # TensorFlow's answer depends on where a NaN or an infinity stands, or on the form of its formula.
    (".*", Facts.is_composite_with_non_finite),
    ("Sqrt|Rsqrt|Floor|FloorDiv|Ceil|Round|TopKV2", Facts.meets_non_finite),
    ("Floor", Facts.has_negative_zero),
    (".*", lambda step: step.is_complex() and step.meets_non_finite()),
    ("MatrixSquareRoot|MatrixLogarithm", Facts.has_eigenvalue_on_cut),
    # Its gradient is wrong.
    ("Atan2", Facts.broadcasts_in_gradient),
    ("TridiagonalSolve|Xlogy|Xdivy", lambda step: step.term.step.is_gradient and step.is_complex()),
    ("SoftmaxCrossEntropyWithLogits", Facts.is_second_derivative),
    ("LSTMBlockCellGrad|BlockLSTMGrad", lambda step: "use_peephole=True" in step.source),
    # Its result is wrong.
    ("Expm1", Facts.is_complex),
    ("EuclideanNorm", lambda step: any(each.size == step.term.value.size for each in step.operands("input"))),
    ("QuantizeAndDequantize.*", lambda step: "signed_input=False" in step.source and step.has_no_positive_input()),
    ("FusedResizeAndPadConv2D", lambda step: len(step.term.value) > 1),
    # It leaves these unwritten.
    ("FusedBatchNorm(V2|V3)?", lambda step: "is_training=False" in step.source and step.result != 0),
    ("FusedBatchNorm.*|FakeParam|Svd|SelfAdjointEigV2", lambda step: step.is_call() and step.term.value.size == 0),
    ("FusedBatchNorm.*|I?RFFT.*", Facts.has_empty_operand),
    ("Empty", lambda step: "init=True" not in step.source),
    (".*DynamicStitch", Facts.skips_or_repeats_rows),
    # It changes the operand, which other steps may use.
    ("Inplace.*", always),
    # The sign of a vector, the number of a component and the order of equal boxes are free.
    ("Svd|SelfAdjointEigV2", lambda step: step.result != 0),
    ("ImageConnectedComponents", always),
    ("TopK(V2)?", lambda step: "sorted=False" in step.source),
    (".*NonMaxSuppression.*", Facts.has_equal_scores),
    # It takes the operands on trust: their order, or that they come from a forward op.
    ("Sparse.*|EditDistance|CTCLoss|.*SetOperation|SetSize", Facts.has_unordered_entries),
    (".*erBound", lambda step: any(np.any(rows[:, 1:] < rows[:, :-1]) for rows in step.operands("sorted_inputs"))),
    ("MaxPool.*GradGrad.*", Facts.is_call),
    ("RandomGammaGrad", lambda step: any(cause.magnitude > 30 for cause in step.causes)),
    (".*Ftrl.*", lambda step: any(np.any(sums < 0) for sums in step.operands("accum"))),
    # It ignores the attribute.
    ("DepthwiseConv2dNative.*", lambda step: "dilations" in step.source),
    # It divides by zero, or underflows.
    ("QuantizeAndDequantizeV3", lambda step: 1 in step.operands("num_bits")),
    ("ResizeArea", lambda step: "align_corners" in step.source and 1 in step.operands("images")[0].shape[1:3]),
    ("CTCLoss", lambda step: any(cause.magnitude > 30 for cause in step.causes)),
]


def is_avoided(term, causes, on_tensorflow):
    step = Facts(term, causes)
    return any(applies(step) for op in step.op_types for applies in conditions_for(op, on_tensorflow))


@functools.cache
def conditions_for(op, on_tensorflow):
    return [applies for ops, applies in LEFT_OPEN + OTHER_ON_TENSORFLOW * on_tensorflow if re.fullmatch(ops, op)]


def keeps_zero_signs(term, causes):
    return (
        term.value.dtype.kind == "f"
        and not term.step.is_gradient
        and all(cause.has_signed_zeros or cause.value.dtype.kind in "biu" for cause in causes)
        and all(map(SETTLED_OPS.fullmatch, term.op_types))
    )


def is_settled(term, causes):
    """Whether all correct results are equal, even if the step rounds. Fused float16 may keep more digits on the way."""
    return (
        all(each.value.dtype in (np.float32, np.float64) and not each.tolerance for each in (term, *causes))
        and not term.step.is_gradient
        and all(map(SETTLED_OPS.fullmatch, term.op_types))
    )
