import write_page


def test_the_page_is_current():
    page = write_page.PAGE.read_text(encoding="utf-8")
    assert write_page.brought_up_to_date(page) == page, "Run `make compatibility`."


def test_rewriting_replaces_the_tables_and_keeps_the_differences():
    page = write_page.brought_up_to_date(f"- One.\n{write_page.START}\nStale.\n{write_page.END}\n- Two.\n")
    assert page.startswith("- One.\n")
    assert page.endswith("\n- Two.\n")
    assert "Stale." not in page


def test_a_missing_namespace_stands_for_its_names():
    namespaces = {"tf.train": ["Saver", "Server", "unheard_of"], "tf.train.far": ["a"], "tf.train.far.away": ["b"]}
    assert write_page.missing_from("tf.train", namespaces) == ["unheard_of", "far.*"]
