"""Lists the public declarations of C and C++ headers, one to a line, without bodies or the names of parameters."""

import re

import tree_sitter
import tree_sitter_cpp

PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
RECORDS = ("class_specifier", "struct_specifier", "enum_specifier")
CONTAINERS = ("linkage_specification", "declaration_list")
LEFT_OUT = ("comment", "compound_statement", "field_initializer_list", "attribute_specifier", ";")
# The parser knows no macros, and no branches of the preprocessor that cut through braces.
UNPARSED = re.compile(r"#ifdef __cplusplus.*?#endif|^#[^\n]*|GRAPHMILL_PER_LIBRARY", re.DOTALL | re.MULTILINE)


def tokens(node, is_parameter=False):
    if node.type in LEFT_OUT or (is_parameter and node.type == "identifier"):
        return
    if node.child_count == 0 or node.type == "string_literal":
        yield node.text.decode()
        return
    default = node.child_by_field_name("default_value")
    is_parameter = is_parameter or node.type.endswith("parameter_declaration")
    for child in node.children:
        yield from tokens(child, is_parameter and child != default)


def spelled(*nodes):
    text = " ".join(token for node in nodes for token in tokens(node))
    return re.sub(r" (?=[(),<>*&{}]|::|\.\.\.)|(?<=[(<{]) |(?<=::) ", "", text)


def record_entries(record, scope):
    name, body = record.child_by_field_name("name"), record.child_by_field_name("body")
    yield f"{scope}: {spelled(*(child for child in record.children if child != body))}"
    if body is not None:
        yield from entries(body, f"{scope}::{spelled(name)}", record.type != "class_specifier")


def entries(container, scope, is_public=True):
    field_count = 0
    for node in container.named_children:
        inner = node.child_by_field_name("type") if node.type == "type_definition" else node
        if node.type == "field_declaration" and node.child_by_field_name("declarator") is None:
            inner = node.child_by_field_name("type")
        if node.type == "access_specifier":
            is_public = node.text.startswith(b"public")
        elif node.type == "ERROR":
            raise SyntaxError(f"cannot parse {node.text.decode()}")
        elif not is_public or node.type in ("comment", "friend_declaration"):
            continue
        elif node.type == "namespace_definition":
            if (name := spelled(node.child_by_field_name("name"))) != "detail":
                yield from entries(node.child_by_field_name("body"), f"{scope}::{name}")
        elif node.type in CONTAINERS:
            yield from entries(node, scope)
        elif inner.type in RECORDS:
            yield from record_entries(inner, scope)
        elif node.type == "enumerator" or is_field(node):
            # Compiled code knows a field, or a constant with no stated value, by its position.
            position = "" if node.child_by_field_name("value") else f" [{field_count}]"
            field_count += 1
            yield f"{scope}: {spelled(node)}{position}"
        elif node.type != "string_literal":
            yield f"{scope}: {spelled(node)}"


def is_field(node):
    """Whether this declares data, which may be a pointer to a function, and not a method."""
    return node.type == "field_declaration" and not re.search(r"\w\((?!\*)|operator", spelled(node).partition("=")[0])


def current(folder):
    lines = []
    for header in sorted(folder.rglob("*.h")):
        tree = PARSER.parse(UNPARSED.sub("", header.read_text(encoding="utf-8")).encode())
        lines += [line.lstrip(": ") for line in entries(tree.root_node, "")]
    # The version of the op libraries' boundary is meant to rise.
    return "".join(f"{line}\n" for line in dict.fromkeys(lines) if "kVersion" not in line)
