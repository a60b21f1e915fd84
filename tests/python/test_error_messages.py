"""The facts in messages, over the variants of each mistake. docs/mistakes.md pins the wording of one of each kind."""

import linecache
import math
import types

import numpy as np
import pytest

import graphmill
import graphmill.v1 as tf

PRELUDE = """\
images = tf.placeholder(tf.float32, [None, 3], name="in")
count = tf.placeholder(tf.int32, [])
fixed = tf.constant([1.0, 2.0, 3.0])
weights = tf.get_variable("w", [3])
session = tf.Session()
"""
Invalid, Precondition = tf.errors.InvalidArgumentError, tf.errors.FailedPreconditionError


def run(program, names=None):
    """Runs a program after the prelude, so its first line is p.py:6."""
    source = PRELUDE + program.replace("; ", "\n") + "\n"
    linecache.cache["p.py"] = (len(source), None, source.splitlines(keepends=True), "p.py")
    names = {} if names is None else names
    names.update(tf=tf, np=np, math=math, types=types, graphmill=graphmill)
    exec(compile(source, "p.py", "exec"), names)
    return names


def require(message, facts):
    assert [fact for fact in facts if fact not in message] == [], message
    assert len(message.splitlines()) <= 20, message


ERRORS = [
    ("int(count)", TypeError, ["p.py:2", "p.py:6", "session.run(count)"]),
    ("math.sqrt(weights)", TypeError, ["p.py:4", "numpy_function(f, [weights]"]),
    ("range(count)", TypeError, ["cannot be interpreted as an integer", "tf.range(count)"]),
    ("f'{fixed:.2f}'", TypeError, ["p.py:3"]),
    ("len(images)", TypeError, ["tf.shape(images)[0]"]),
    ("a, b = images", TypeError, ["tf.unstack(images, num=n)", "tf.map_fn"]),
    ("list(weights)", TypeError, ["tf.unstack(weights)"]),
    ("np.exp(fixed)", TypeError, ["p.py:3", "tf.exp(fixed)"]),
    ("np.argmax(images, 1)", ValueError, ["p.py:1", "tf.argmax(images"]),
    ("np.array(fixed, np.float32)", ValueError, ["p.py:3", "numpy_function"]),
    ("fixed.numpy()", AttributeError, ["session.run(fixed)"]),
    ("net = types.SimpleNamespace(out=fixed * 2); net.out.reshape(3)", AttributeError, ["tf.reshape(net.out, ...)"]),
    ("fixed[0] = 1", TypeError, ["item assignment", "tf.tensor_scatter_nd_update(fixed"]),
    ("weights[0] = 1", TypeError, ["weights[i].assign"]),
    ("tf.assign_add(images, 1)", AttributeError, ["no attribute 'assign_add'", "feed_dict={images"]),
    ("step = weights + 1; tf.scatter_add(step, [0], [1])", AttributeError, ["'w'", "p.py:4", "weights.assign("]),
    (
        "held = tf.Variable(0.0, name='r', use_resource=True); "
        "inner = lambda s: tf.while_loop(lambda _: True, lambda t: tf.assign(t, 1), [s]); "
        "tf.while_loop(lambda _: True, inner, [held])",
        AttributeError,
        ["'r'", "while_loop", "return", "held.assign(tf.while_loop"],
    ),
    ("session.run(images, {images: fixed})", TypeError, ["p.py:1", "p.py:3", "{images: session.run(fixed)}"]),
    ("rows = [[1, 2, 3], [1]]; session.run(images, {images: rows})", ValueError, ["rows[0] has 3", "rows[1] has 1"]),
    ("rows = map(int, '1'); session.run(images, {images: rows})", TypeError, ["list(rows)"]),
    ("session.run(images, {images: np.full((99, 3), 'a')})", ValueError, ["<U1", "float32", "p.py:1"]),
    ("session.run(fixed, {np.float32(1): 1})", TypeError, ["Cannot interpret feed_dict key as Tensor", "p.py:6"]),
    ("session.run(tf.gradients(fixed, weights))", TypeError, ["Fetch argument None", "not connected"]),
    ("adam = tf.train.AdamOptimizer(); session.run(adam)", TypeError, ["adam.minimize(loss)"]),
    (
        "held = tf.Variable(tf.zeros(3), trainable=False); double = weights * 2; "
        "tf.train.AdamOptimizer().minimize(held.assign(double) + 1)",
        ValueError,
        ["stores a value in a variable", "compute with double itself"],
    ),
    (
        "flat = tf.reshape(images, [-1, 1]); session.run(flat + images, {images: np.ones((2, 3))})",
        Invalid,
        ["6 rows of the 2", "p.py:6", "tf.reshape(images, [-1, 3])"],
    ),
    (
        "flat = tf.reshape(images, [-1, 1]); ids = tf.placeholder(tf.int32, [None]); "
        "loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=flat); "
        "session.run(loss, {images: np.ones((2, 3)), ids: [0, 0]})",
        Invalid,
        ["6 rows of the 2", "tf.reshape(images, [-1, 3])"],
    ),
    ("session.run(tf.gather(fixed, count), {count: 3})", Invalid, ["give fixed more than 3 rows"]),
    ("session.run(tf.gather(fixed, count), {count: -1})", Invalid, ["tf.maximum(count, 0)"]),
    ("session.run(tf.losses.sparse_softmax_cross_entropy([3], [fixed]))", Invalid, ["[0, 3)", "np.unique(labels"]),
    ("fixed[1].assign(0)", AttributeError, ["p.py:3", "fixed = tf.Variable(fixed"]),
    ("tf.while_loop(lambda _: True, lambda s: s[0].assign(1), [weights])", AttributeError, ["nd_update(s, [[i]]"]),
    ("tf.scan(lambda total, x: tf.assign_add(total, x), fixed)", AttributeError, ["return total + delta"]),
    ("tf.train.AdamOptimizer().minimize(fixed, var_list=[fixed])", NotImplementedError, ["tf.Variable(fixed", ":3"]),
    ("with tf.Graph().as_default(): tf.train.AdamOptimizer().minimize(fixed)", ValueError, ["fixed.graph.as_default"]),
    ("range(images.shape[0])", TypeError, ["p.py:6", "tf.shape("]),
    ("fixed / count", TypeError, ["tf.cast(count, tf.float32)", "p.py:2", "p.py:3"]),
    ("session.close(); session.run(fixed)", RuntimeError, ["Attempted to use a closed Session", "p.py:7"]),
    ("rows = np.ones((4, 3)); session.run(fixed,; {images: rows[0]})", ValueError, ["np.expand_dims(rows[0], 0)"]),
    ("session.run(images, {'in:0': np.ones(3) * 2})", ValueError, ["expand_dims((np.ones(3) * 2), 0)"]),
    ("late = tf.zeros(  # (; [2,;  3], name='z'; ); late.assign(1)", AttributeError, ["tf.zeros([2, 3], name='z')"]),
    (
        "scope = 'critic'; with tf.variable_scope(scope, reuse=True): tf.layers.dense(images, 1)",
        ValueError,
        ["variable_scope(scope, reuse=tf.AUTO_REUSE)"],
    ),
    (
        "with tf.GradientTape() as tape: y = tf.square(weights); z = y * 2; "
        "tf.train.AdamOptimizer().apply_gradients([(tape.gradient(z, weights), weights)])",
        ValueError,
        ["as tape:\n        z = y * 2"],
    ),
    (
        "words = tf.data.Dataset.from_generator(lambda: iter('a'), tf.int32).make_one_shot_iterator().get_next(); "
        "tf.Session().run(words)",
        Invalid,
        ["yielded 'a'", "int32"],
    ),
    ("fixed[[0, 2]]", ValueError, ["tf.gather"]),
    ("count * 0.5", TypeError, ["tf.cast(x, tf.float32)"]),
    ("session.graph.get_tensor_by_name('hold:0')", KeyError, ["'Placeholder'"]),
    ("fixed.eval()", ValueError, ["No default session", "fixed.eval(session=session)"]),
    ("start = tf.Variable(images[0]); session.run(start.initializer)", Invalid, ["initial value", "{images: ...}"]),
    (
        "twin = tf.placeholder(tf.float32, [None, 3], 'in'); session.run(images, {twin: [[1, 2, 3]]})",
        Invalid,
        ["twice"],
    ),
    (
        "session.run(tf.cond(fixed[0] > 0, lambda: images, lambda: images) * tf.to_float(count))",
        Invalid,
        ["count: ..."],
    ),
    (
        "x = images; for _ in range(40): x = eval('x + 1', globals()) * 2; session.run(x)",
        Invalid,
        ["You must feed a value for placeholder tensor 'in'", "more steps"],
    ),
    (
        "loose = tf.placeholder(tf.float32); odd = tf.exp(loose); "
        "session.run(tf.concat([tf.ones([1, 2]) for _ in range(30)] + [odd], 0), {loose: np.ones((1, 5))})",
        Invalid,
        ["values[30] = 'Exp:0' float32[1, 5]", "p.py:7", "p.py:6"],
    ),
    ("session.run(images + tf.ones([8, 3]), {images: np.ones((5, 3))})", Invalid, ["tf.shape(images)[0]"]),
    ("session.run(weights)", Precondition, ["p.py:4", "session.run(tf.global_variables_initializer())"]),
    ("session.run(weights.initializer); session.run(tf.metrics.mean(fixed))", Precondition, ["local_variables_init"]),
    (
        "items = tf.data.Dataset.range(3).make_initializable_iterator(); session.run(items.get_next())",
        Precondition,
        ["session.run(items.initializer)"],
    ),
    ("w = tf.get_variable('k', [5, 3]); images @ w", ValueError, ["(images, w, transpose_b=True)", "shape=[3, 5]"]),
    (
        "w = tf.Variable(tf.ones([4, 2]), use_resource=True); tf.matmul(w, tf.ones([2, 4, 5]))",
        ValueError,
        ["tf.matmul(w, b, transpose_a=True)", "shape=[2, 4]  # where w is made"],
    ),
    (
        "w = tf.get_variable('k', [3, 5]); tf.matmul(images, w, transpose_b=True)",
        ValueError,
        ["    tf.matmul(images, w)", "shape=[5, 3]"],
    ),
    (
        "rows = tf.placeholder(tf.float32); w = tf.get_variable('k', [768, 10]); session.run(w.initializer); "
        "session.run(tf.matmul(rows, w), {rows: np.ones((2, 784))})",
        Invalid,
        ["shape=[784, 10]  # where w is made"],
    ),
    ("tf.train.Saver().save(session, 'no/such/folder/model')", ValueError, ["Parent directory", "\n    os.makedirs("]),
    ("fixed.op._update_input(0, weights)", AttributeError, ["never changes", "graph_replace", "input_map"]),
    ("fixed.op._add_control_input(count.op)", AttributeError, ["never changes", "tf.control_dependencies"]),
    ("count * fixed", TypeError, ["tf.cast(count, tf.float32)", "p.py:2", "p.py:3"]),
    ("tf.zeros([None, 3])", TypeError, ["[tf.shape(x)[0], 3]", "p.py:6"]),
    ("tf.layers.Dense(2)(fixed)", ValueError, ["p.py:3", "tf.expand_dims(fixed"]),
    ("tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), images, dtype=tf.float32)", ValueError, ["expand_dims(images, -1)"]),
    ("tf.cond(count > 0, np.ones((30, 30)), fixed)", TypeError, ["true_fn", "p.py:6"]),
    ("tf.clip_by_value(tf.gradients(tf.round(weights), weights)[0], 0, 1)", ValueError, ["Round", "is not None"]),
    ("with tf.variable_scope('a', reuse=True): tf.get_variable('w')", ValueError, ["closest name is w", "p.py:4"]),
    ("tf.Variable(1, name='u'); with tf.variable_scope('', reuse=True): tf.get_variable('u')", ValueError, ["p.py:6"]),
    (
        "other = tf.Graph(); with other.as_default(): far = tf.ones(1); session.run(far)",
        ValueError,
        ["p.py:7", "other"],
    ),
    (
        "def deep(n): return deep(n - 1) if n else (lambda: 1 / 0)(); session.run(tf.py_func(deep, [9], []))",
        Exception,
        [],
    ),
]


@pytest.mark.parametrize(("program", "kind", "facts"), ERRORS, ids=[row[0][:50] for row in ERRORS])
def test_an_error_gives_the_facts(program, kind, facts):
    with pytest.raises(kind) as raised:
        run(program)
    require(str(raised.value), facts)


@pytest.mark.parametrize(
    ("declared", "value", "fixed_shape"),
    [
        ([None, 1], np.zeros(32), (32, 1)),
        ([None], np.zeros((32, 1)), (32,)),
        ([None, 784], np.zeros((5, 28, 28)), (5, 784)),
        ([None, 28, 28, 1], np.zeros((28, 28)), (1, 28, 28, 1)),
        ([None, None, 1], np.zeros((4, 7)), (4, 7, 1)),
        ([None, 8, 8, 3], np.zeros((8, 8, 3)), (1, 8, 8, 3)),
        ([None, 8, 8, 3], np.zeros((2, 3, 8, 8)), (2, 8, 8, 3)),
        ([None, 10], np.array([[3], [9]]), (2, 10)),
        ([None], np.eye(4), (4,)),
    ],
)
def test_the_fix_for_a_feed_gives_a_shape_that_fits(declared, value, fixed_shape):
    names = {"batch": value}
    with pytest.raises(ValueError, match="Cannot feed value of shape") as raised:
        run(f"x = tf.placeholder(tf.float32, {declared}); session.run(x, {{x: batch}})", names)
    assert eval(str(raised.value).splitlines()[-1].strip(), names).shape == fixed_shape


def test_the_fix_for_a_dense_feed_of_a_sparse_tensor_works():
    names = {"matrix": np.array([[0, 2.0], [3, 0]])}
    with pytest.raises(TypeError, match="tuple of 3") as raised:
        run("x = tf.sparse_placeholder(tf.float32); session.run(x, {x: matrix})", names)
    parts = eval(str(raised.value).splitlines()[-1].strip(), names)
    assert names["session"].run(tf.sparse_tensor_to_dense(names["x"]), {names["x"]: parts}).tolist() == [[0, 2], [3, 0]]


def test_an_optimizers_slots_are_named_as_the_cause_of_missing_keys(tmp_path):
    names = {"path": str(tmp_path / "model")}
    with pytest.raises(tf.errors.NotFoundError, match="optimizer's own variables") as raised:
        run(
            "weights.load([7, 8, 9], session); tf.train.Saver().save(session, path); "
            "tf.train.AdamOptimizer().minimize(weights * 2); tf.train.Saver().restore(session, path)",
            names,
        )
    for line in str(raised.value).rpartition(":\n")[2].splitlines():
        exec(line.strip(), names)
    with tf.Session() as session:
        names["saver"].restore(session, names["path"])
        assert session.run(names["weights"]).tolist() == [7, 8, 9]


@pytest.mark.parametrize("use_resource", [False, True])
def test_the_fix_for_many_uninitialised_variables_spares_the_others(use_resource):
    names = {}
    makers = "; ".join(f"tf.Variable(1.0, name='new_{i}', use_resource={use_resource})" for i in range(40))
    with pytest.raises(Precondition) as raised:
        run(f"weights.load([7, 8, 9], session); {makers}; session.run(tf.global_variables())", names)
    require(str(raised.value), [f"new_{i}" for i in range(40)])
    for line in str(raised.value).rpartition(":\n")[2].splitlines():
        exec(line.strip(), names)
    values = names["session"].run(tf.global_variables())
    assert values[0].tolist() == [7, 8, 9]
    assert values[1:] == [1.0] * 40


CUTS = [
    ("y = tf.to_float(tf.to_int32(weights))", ["Cast", "integer", "p.py:6", "tf.round(weights)"]),
    ("y = tf.to_float(weights > fixed)", ["Greater", "comparison", "tf.sigmoid(weights - fixed)"]),
    ("y = tf.to_float(tf.nn.top_k(weights).indices)", ["TopKV2", "integer", "top_k(weights, k).values"]),
    ("y = tf.to_float(weights < 0.5)", ["tf.sigmoid(0.5 - weights)"]),
    ("y = tf.py_func(lambda w: w, [weights], tf.float32)", ["numpy_function(function, [weights]"]),
    ("y = tf.nn.softmax_cross_entropy_with_logits(labels=weights, logits=fixed)", ["swapped", "logits=weights"]),
    ("y = tf.gather(fixed, tf.argmax(weights))", ["ArgMax"]),
    ("y = tf.py_func(np.sin, [weights], tf.float32)", ["py_func", "numpy_function(sin, [weights]"]),
    ("y = tf.stop_gradient(weights) + tf.floor(weights)", ["StopGradient", "Floor"]),
    ("y = tf.ones(tf.shape(weights, out_type=tf.int64)) + tf.zeros_like(weights, optimize=False)", ["shape"]),
    ("y = tf.while_loop(lambda v: v[0] < 9, lambda v: v * 2, [weights], back_prop=False)", ["back_prop"]),
    ("y = tf.map_fn(lambda v: tf.cond(count > 0, lambda: tf.round(v), lambda: 0.0), weights)", ["Round"]),
    ("y = fixed * 2", ["not connected", "p.py:4", "p.py:6"]),
    ("copy = tf.Variable(weights * 2); y = copy + 1", ["not connected", "initial value", "copy"]),
    ("y = weights * 2; weights = weights[0]", ["side by side", "tf.gradients(y"]),
    ("weights = tf.Variable(1, use_resource=True); y = tf.to_float(weights)", ["int32", "1.0"]),
    ("weights = tf.Variable([1.0], use_resource=True); y = tf.round(weights)", ["Round"]),
]


@pytest.mark.parametrize(("program", "facts"), CUTS, ids=[row[0][:50] for row in CUTS])
def test_why_no_gradient_names_the_cause(program, facts):
    names = run(program)
    version = tf.get_default_graph().version
    run_there = compile("answer = graphmill.why_no_gradient(y, weights)", "q.py", "exec")
    exec(run_there, names)
    require(names["answer"], ["has no gradient", *facts])
    assert tf.get_default_graph().version == version
    assert tf.gradients(names["y"], names["weights"]) == [None]


def test_why_no_gradient_knows_of_a_tape_that_did_not_watch():
    x = tf.constant(1.0)
    with tf.GradientTape() as tape:
        y = x * x
    assert "does flow" in graphmill.why_no_gradient(y, x)
    assert tape.gradient(y, x) is None
    assert "tape.watch(x)" in graphmill.why_no_gradient(y, x)


def test_what_tensors_lack_stays_absent():
    x = tf.constant(1.0)
    assert not [name for name in ("assign", "numpy", "exp", "run") if hasattr(x, name) or name in dir(x)]
    assert not hasattr(tf.Tensor, "assign")
    assert f"{x}" == str(x)


def test_numpy_still_carries_tensors_as_objects():
    x = tf.constant(2.0)
    with tf.Session() as session:
        assert session.run([np.sum([x, x]), np.reshape(x, [-1])[0], np.float32(3) * x, np.square(x)]) == [4, 2, 6, 4]


def test_the_programs_own_errors_are_left_as_they_are():
    def body(_):
        raise ValueError("mine")

    with pytest.raises(ValueError, match=r"^mine$"):
        tf.while_loop(lambda _: True, body, [0])


def test_a_model_that_is_built_twice_is_named_as_the_cause_of_missing_keys(tmp_path):
    def build():
        return tf.layers.dense(tf.layers.dense(tf.ones([1, 2]), 3), 1)

    build()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        path = tf.train.Saver().save(session, str(tmp_path / "model"), write_meta_graph=False)
        build()
        with pytest.raises(tf.errors.NotFoundError, match=r"(?s)dense_2/bias.*built twice.*reset_default_graph"):
            tf.train.Saver().restore(session, path)
