"""What graphmill does with graph files beyond TensorFlow, or cannot be recorded from it."""

import numpy as np
import pytest
from google.protobuf import text_format

import graphmill.v1 as tf

FLOAT = "attr { key: 'T' value { type: DT_FLOAT } }"
PLACEHOLDER = "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"


def parse(text):
    return text_format.Parse(text, tf.GraphDef())


def constant_node(name, tensor):
    attrs = (
        f"attr {{ key: 'dtype' value {{ type: DT_FLOAT }} }} attr {{ key: 'value' value {{ tensor {{ {tensor} }} }} }}"
    )
    return f"node {{ name: '{name}' op: 'Const' {attrs} }}"


def extents(*sizes):
    return f"dtype: DT_FLOAT tensor_shape {{ {' '.join(f'dim {{ size: {size} }}' for size in sizes)} }}"


LACKING = f"""{PLACEHOLDER}
    node {{ name: 'warp' op: 'Warp' input: 'x' attr {{ key: 'modes' value {{ list {{ s: 'a' s: 'b' }} }} }}
            attr {{ key: 'kind' value {{ type: DT_INT32_REF }} }} }}
    node {{ name: 'blur' op: 'Blur' input: 'warp:1' {FLOAT} }}
    node {{ name: 'rows' op: 'Neg' input: 'warp:2' attr {{ key: 'T' value {{ type: DT_INT64 }} }} }}
    node {{ name: 'y' op: 'Neg' input: 'blur' {FLOAT} }}
    node {{ name: 'z' op: 'Neg' input: 'x' {FLOAT} }}"""


def test_a_run_names_all_lacking_ops_and_the_rest_still_runs():
    tf.import_graph_def(parse(LACKING), name="")
    with tf.Session() as sess:
        assert sess.run("z:0", {"x:0": 2}) == -2
        assert sess.run(["y:0", "rows:0"], {"blur:0": 3, "warp:2": 4}) == [-3, -4]
        with pytest.raises(tf.errors.NotFoundError, match=r"2 ops(.|\n)*Blur: 'blur'\n  Warp: 'warp'"):
            sess.run("y:0", {"x:0": 2})


@pytest.mark.parametrize("add_shapes", [False, True])
def test_unknown_nodes_export_unchanged(add_shapes):
    tf.import_graph_def(parse(LACKING), name="")
    assert tf.get_default_graph().as_graph_def(add_shapes=add_shapes).node[1:3] == parse(LACKING).node[1:3]


def test_a_dtype_that_an_op_lacks_fails_only_its_run():
    text = PLACEHOLDER + f"node {{ name: 'y' op: 'Sin' input: 'x' {FLOAT} }}"
    tf.import_graph_def(parse(text.replace("DT_FLOAT", "DT_INT8")), name="")
    with pytest.raises(tf.errors.NotFoundError, match="Sin for int8"):
        tf.Session().run("y:0", {"x:0": 1})


def test_a_later_attribute_is_dropped_only_where_it_changes_nothing():
    def graph_with(attr):
        return parse(f"{PLACEHOLDER} node {{ name: 'y' op: 'MatMul' input: 'x' input: 'x' {FLOAT} attr {{ {attr} }} }}")

    tf.import_graph_def(graph_with("key: 'grad_a' value { b: true }"))
    producer = text_format.Parse(
        "op { name: 'MatMul' attr { name: 'mode' default_value { i: 1 } } }", tf.core.framework.op_def_pb2.OpList()
    )
    tf.import_graph_def(graph_with("key: 'mode' value { i: 1 }"), producer_op_list=producer)
    with pytest.raises(ValueError, match="attr 'mode' = 2"):
        tf.import_graph_def(graph_with("key: 'mode' value { i: 2 }"), producer_op_list=producer)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (constant_node("c", extents(10**6, 10**6)), "claims to be"),
        (constant_node("c", extents(2**62, 2**62)), "claims to be"),
        ("".join(constant_node(f"c{i}", extents(10**9)) for i in range(5)), "constants claim more"),
        (constant_node("c", extents(3) + " tensor_content: 'abcd'"), "4 bytes of content"),
        (constant_node("c", extents(1) + " float_val: 1 float_val: 2"), "2 values"),
        (constant_node("c", extents(-1)), "full shape"),
        ("node { name: 'a' op: 'Warp' } node { name: 'b' op: 'Warp' input: 'a:99999999' }", "outputs"),
        (
            PLACEHOLDER + "node { name: 'n' op: 'NextIteration' input: 'x' } node { name: 'y' op: 'Neg' input: 'n' }",
            "back",
        ),
        ("versions { min_consumer: 5000 }", "5000"),
    ],
)
def test_a_malformed_graph_is_refused_before_a_node_is_added(nodes, message):
    with pytest.raises(ValueError, match=message):
        tf.import_graph_def(parse(nodes))
    assert tf.get_default_graph().version == 0


def function_def(name, arguments, results, nodes=""):
    """All tensors are float32, but for a result named "go"."""
    signature = "".join(f"input_arg {{ name: '{argument}' type: DT_FLOAT }}" for argument in arguments)
    signature += "".join(
        f"output_arg {{ name: '{key}' type: DT_{'BOOL' if key == 'go' else 'FLOAT'} }}" for key in results
    )
    returns = "".join(f"ret {{ key: '{key}' value: '{value}' }}" for key, value in results.items())
    return f"function {{ signature {{ name: '{name}' {signature} }} {nodes} {returns} }}"


def op_in_function(name, op, *inputs):
    return f"node_def {{ name: '{name}' op: '{op}' {' '.join(f'input: {source!r}' for source in inputs)} }}"


FUNCTIONS = "".join(
    [
        function_def("square", "a", {"r": "m:z:0"}, op_in_function("m", "Mul", "a", "a")),
        function_def("negate", "a", {"r": "n:y:0"}, op_in_function("n", "Neg", "a")),
        function_def(
            "fourth", "a", {"r": "t:r:0"}, op_in_function("s", "square", "a") + op_in_function("t", "square", "s:r:0")
        ),
        function_def("is_below", "ab", {"go": "l:z:0"}, op_in_function("l", "Less", "a", "b")),
        function_def("step", "ab", {"r": "s:r:0", "same": "b"}, op_in_function("s", "square", "a")),
        function_def("passing", ["a", "dy"], {"r": "dy"}),
        function_def("floored", "a", {"r": "f:y:0"}, op_in_function("f", "Floor", "a")),
        function_def("endless", "a", {"r": "e:r:0"}, op_in_function("e", "endless", "a")),
        "gradient { function_name: 'floored' gradient_func: 'passing' }",
    ]
)


def function_attr(key, value):
    def name_of(function):
        return f"func {{ name: '{function}' }}"

    held = name_of(value) if isinstance(value, str) else f"list {{ {' '.join(map(name_of, value))} }}"
    return f"attr {{ key: '{key}' value {{ {held} }} }}"


def call_of(op, inputs, **functions):
    attrs = "".join(function_attr(key, value) for key, value in functions.items())
    sources = " ".join(f"input: 'in{i}'" for i in range(len(inputs)))
    graph_def = parse(f"node {{ name: 'call' op: '{op}' {sources} {attrs} }} library {{ {FUNCTIONS} }}")
    return tf.import_graph_def(graph_def, {f"in{i}": value for i, value in enumerate(inputs)}, ["call:0"])[0]


@pytest.mark.parametrize(
    ("op", "before", "after", "functions", "value", "slope"),
    [
        ("fourth", [], [], {}, 81, 108),
        ("floored", [], [], {}, 3, 1),
        ("PartitionedCall", [], [], {"f": "fourth"}, 81, 108),
        ("SymbolicGradient", [], [2.0], {"f": "square"}, 12, 4),
        ("If", [True], [], {"then_branch": "square", "else_branch": "negate"}, 9, 6),
        ("StatelessIf", [0], [], {"then_branch": "square", "else_branch": "negate"}, -3, -1),
        ("Case", [1], [], {"branches": ["negate", "square", "fourth"]}, 9, 6),
        ("Case", [-1], [], {"branches": ["negate", "square", "fourth"]}, 81, 108),
        ("While", [], [50.0], {"cond": "is_below", "body": "step"}, 81, 108),
    ],
)
def test_calls_run_and_differentiate(op, before, after, functions, value, slope):
    x = tf.placeholder(tf.float32, [])
    y = call_of(op, [*before, x, *after], **functions)
    assert tf.Session().run([y, *tf.gradients(y, x)], {x: 3}) == [value, slope]


def test_a_call_inside_a_loop():
    result = tf.while_loop(lambda h: h < 50, lambda h: tf.reshape(call_of("square", [h]), []), [3.0])
    assert tf.Session().run(result) == 81


@pytest.mark.parametrize("assign", [lambda t, s: setattr(t, "_shape", s), lambda t, s: vars(t).update(_shape_val=s)])
def test_a_graph_for_one_image_takes_batches_as_inception_scores_arrange(assign):
    with tf.Graph().as_default() as source:
        image = tf.placeholder(tf.float32, [1, 2, 2, 1], "image")
        tf.nn.avg_pool(tf.nn.conv2d(image, tf.ones([1, 1, 1, 3]), 1, "SAME"), 2, 1, "VALID", name="pool")
    (pool,) = tf.import_graph_def(source.as_graph_def(), return_elements=["pool:0"], name="")
    session, batch = tf.Session(), np.arange(8).reshape(2, 2, 2, 1)
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        session.run(pool, {"image:0": batch})
    for tensor in (output for op in pool.graph.get_operations() for output in op.outputs):
        assign(tensor, tf.TensorShape([None if dims == 1 else dims for dims in tensor.shape.as_list()]))
    scores = tf.matmul(tf.squeeze(pool, [1, 2]), tf.ones([3, 1]))
    assert session.run(pool, {"image:0": batch}).shape == (2, 1, 1, 3)
    assert session.run(scores, {"image:0": batch}).tolist() == [[4.5], [16.5]]
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        session.run(pool, {"image:0": np.ones([1, 3, 3, 1])})


def test_a_recursive_function_is_a_lacking_op():
    with pytest.raises(tf.errors.NotFoundError, match="calls itself"):
        tf.Session().run(call_of("endless", [1.0]))


def test_a_gradient_through_a_tensor_list_is_refused_rather_than_zero():
    x = tf.constant([1.0, 2.0])
    shape = tf.constant([], tf.int32)
    rows = tf.raw_ops.TensorListFromTensor(tensor=x, element_shape=shape)
    y = x + tf.raw_ops.TensorListStack(input_handle=rows, element_shape=shape, element_dtype=tf.float32)
    with pytest.raises(LookupError, match="TensorListStack"):
        tf.gradients(y, x)


def test_deep_calls_are_refused():
    chain = [function_def(f"f{i}", "a", {"r": "c:r:0"}, op_in_function("c", f"f{i + 1}", "a")) for i in range(200)]
    library = "".join(chain) + function_def("f200", "a", {"r": "a"})
    with pytest.raises(ValueError, match="nest at most 100"):
        tf.import_graph_def(parse(f"{PLACEHOLDER} node {{ name: 'y' op: 'f0' input: 'x' }} library {{ {library} }}"))


def test_loops_survive_two_imports_into_one_graph_in_any_order():
    with tf.Graph().as_default() as source:
        x = tf.placeholder(tf.float32, [], name="x")

        def body(i, h):
            return i + 1, tf.while_loop(lambda j, g: j < 2, lambda j, g: (j + 1, g * x), (0, h))[1]

        y = tf.identity(tf.while_loop(lambda i, h: i < 2, body, (0, 1.0))[1], name="y")
        tf.identity(tf.gradients(y, x)[0], name="slope")
    reversed_graph = tf.GraphDef(node=list(source.as_graph_def().node)[::-1])
    x = tf.constant(2.0)
    (y,) = tf.import_graph_def(reversed_graph, {"x": x}, ["y:0"], name="")
    (slope,) = tf.import_graph_def(source.as_graph_def(add_shapes=True), {"x": x + 1}, ["slope:0"], name="")
    assert tf.Session().run([y, *tf.gradients(y, x), slope]) == [16, 32, 108]


def test_only_exported_updates_wait_for_all_gradients():
    a, b = tf.Variable(1.0, name="a"), tf.Variable(2.0, name="b")
    graph = tf.train.GradientDescentOptimizer(0.1).minimize(a * b).graph
    nodes = {node.name: node for node in graph.as_graph_def().node}
    updates = [op for op in graph.get_operations() if op.type == "ApplyGradientDescent"]
    for update in updates:
        assert not update.control_inputs
        gate = nodes[nodes[update.name].input[-1].removeprefix("^")]
        assert set(gate.input) == {f"^{op.inputs[2].op.name}" for op in updates}


@pytest.mark.parametrize("dtype", [tf.bool, tf.float16, tf.complex128, tf.int8, tf.uint16, tf.uint64, tf.quint8])
def test_tensors_round_trip_and_their_last_value_repeats(dtype):
    values = np.array([0, 1]).astype(dtype.as_numpy_dtype)
    assert tf.make_ndarray(tf.make_tensor_proto(values, dtype)).tolist() == values.tolist()
    filled = tf.make_tensor_proto(values, dtype, [7])
    assert filled.dtype == dtype.as_datatype_enum
    assert tf.make_ndarray(filled).tolist() == values[[0, 1, 1, 1, 1, 1, 1]].tolist()


@pytest.fixture
def meta_graph_file(tmp_path):
    with tf.Graph().as_default():
        tf.train.AdamOptimizer().minimize(tf.reduce_sum(tf.scan(tf.multiply, tf.Variable([1.0, 2.0]))))
        tf.train.export_meta_graph(tmp_path / "model.meta", collection_list=["variables"])
    return tmp_path / "model.meta"


def test_a_truncated_file_names_its_path_and_an_offset_near_its_end(meta_graph_file):
    whole = meta_graph_file.read_bytes()
    meta_graph_file.write_bytes(whole[: len(whole) - 3001])
    with pytest.raises(tf.errors.DataLossError, match=r"model\.meta' at offset") as caught:
        tf.train.import_meta_graph(meta_graph_file)
    assert 0 <= len(whole) - 3001 - int(caught.value.message.split()[-1][:-1]) < 300


def test_a_damaged_name_is_an_error_and_prints_nothing(meta_graph_file, capfd):
    meta_graph_file.write_bytes(meta_graph_file.read_bytes().replace(b"beta1_power", b"beta\xff_power"))
    with pytest.raises(tf.errors.DataLossError, match="at offset"):
        tf.train.import_meta_graph(meta_graph_file)
    assert capfd.readouterr().err == ""


def test_damage_anywhere_gives_an_error_or_a_graph(meta_graph_file):
    whole = meta_graph_file.read_bytes()
    rng = np.random.RandomState(0)
    refusals = 0
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[rng.randint(len(whole))] = rng.randint(128)
        meta_graph_file.write_bytes(damaged)
        try:
            tf.python.framework.meta_graph.import_scoped_meta_graph(meta_graph_file, graph=tf.Graph())
        except (tf.errors.DataLossError, ValueError, KeyError):
            refusals += 1
    assert refusals > 20


def test_text_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "model.pbtxt"
    path.write_bytes(f"\ufeff# é\r\ngraph_def {{\r\n{PLACEHOLDER}\r\n}}".encode())
    assert tf.train.import_meta_graph(path) is None
    assert tf.get_default_graph().get_tensor_by_name("x:0").dtype == tf.float32
    path.write_bytes(b"graph_def {\r\n  nodes {}\r\n}")
    with pytest.raises(tf.errors.DataLossError, match=r'line 2 .*"nodes"'):
        tf.train.import_meta_graph(path)
