from xml.etree import ElementTree

import graphmill.v1 as tf

SVG = "{http://www.w3.org/2000/svg}"


def boxes_of(graph):
    """Returns the position of each box, by its name."""
    groups = ElementTree.fromstring(graph._repr_svg_()).iterfind(f"{SVG}g/{SVG}g")
    return {g.findtext(f"{SVG}title"): tuple(map(float, g.get("transform")[10:-1].split())) for g in groups}


def test_folds_a_model_by_scope_with_its_training_to_the_side():
    x = tf.placeholder(tf.float32, [None, 8], name="x")
    hidden = tf.layers.dense(x, 4, tf.nn.relu, name="hidden")
    with tf.name_scope("loss"):
        loss = tf.reduce_mean(tf.square(tf.layers.dense(hidden, 1, name="out")))
    tf.train.AdamOptimizer().minimize(loss)
    tf.train.Saver()
    boxes = boxes_of(tf.get_default_graph())
    assert set(boxes) == {"x", "hidden", "out", "loss", "gradients", "Adam", "beta1_power", "beta2_power", "save"}
    assert boxes["x"][1] < boxes["hidden"][1] < boxes["loss"][1]
    assert boxes["loss"][0] < boxes["gradients"][0] == boxes["Adam"][0] == boxes["beta1_power"][0]
    page = ElementTree.fromstring(tf.get_default_graph()._repr_html_())
    hidden_scope = next(part for part in page.iter("details") if part.findtext("summary").startswith("hidden ("))
    assert "hidden/Relu" in {title.text for title in hidden_scope.iter(f"{SVG}title")}


def test_unconnected_parts_stand_side_by_side():
    for name in "ab":
        x = tf.placeholder(tf.float32, [], name=name)
        tf.abs(tf.exp(x) + tf.sin(x))
    places = [x for x, _ in boxes_of(tf.get_default_graph()).values()]
    assert max(places) < 4 * 110  # Four boxes abreast.


def test_names_stay_text():
    name = "<script>alert('&')\x01\"]]>"
    graph = tf.get_default_graph()
    graph._core.add_node(name, "imported", [], [], {}, "", None, [])  # Node names are plain, but types can be anything.
    texts = [text.text for text in ElementTree.fromstring(graph._repr_svg_()).iter(f"{SVG}text")]
    assert texts == ["imported", name.replace("\x01", "\\x01")]
    assert "<script" not in graph._repr_html_()
    ElementTree.fromstring(graph._repr_html_())


def test_is_bounded_for_a_huge_graph():
    x = tf.placeholder(tf.float32, [])
    for step in range(1500):
        with tf.name_scope(f"s{step % 300}x/inner{step}x/"):
            x = tf.tanh(x) + x
        x = -x
    assert len(boxes_of(tf.get_default_graph())) <= 48
    assert len(tf.get_default_graph()._repr_html_()) < 600_000


def test_draws_loops_and_empty_graphs():
    assert boxes_of(tf.get_default_graph()) == {}
    tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
    with tf.name_scope("outer"):
        tf.map_fn(tf.exp, tf.ones([3]))
    assert "outer/map" in boxes_of(tf.get_default_graph())
    assert "while/NextIteration" in tf.get_default_graph()._repr_html_()
