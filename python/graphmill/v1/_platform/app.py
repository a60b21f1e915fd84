"""tf.app.run, and the names of tf.flags. absl is imported only when a program uses them."""

from __future__ import annotations

import sys
from typing import Any, Callable

from graphmill.v1._exports import export, export_lazily, export_value, namespace

_ADAPTED_NAMES = "FLAGS DEFINE_bool DEFINE_boolean DEFINE_float DEFINE_integer DEFINE_string"
_ABSL_NAMES = """
    DEFINE DEFINE_alias DEFINE_enum DEFINE_enum_class DEFINE_flag DEFINE_list DEFINE_multi DEFINE_multi_enum
    DEFINE_multi_enum_class DEFINE_multi_float DEFINE_multi_integer DEFINE_multi_string DEFINE_spaceseplist
    Flag FlagValues BooleanFlag EnumFlag EnumClassFlag MultiFlag MultiEnumClassFlag
    ArgumentParser BaseListParser BooleanParser EnumParser EnumClassParser FloatParser IntegerParser ListParser
    WhitespaceSeparatedListParser ArgumentSerializer CsvListSerializer ListSerializer
    EnumClassSerializer EnumClassListSerializer FlagHolder
    Error CantOpenFlagFileError DuplicateFlagError FlagNameConflictsWithMethodError IllegalFlagValueError
    UnparsedFlagAccessError UnrecognizedFlagError ValidationError
    mark_flag_as_required mark_flags_as_required mark_flags_as_mutual_exclusive mark_bool_flags_as_mutual_exclusive
    register_validator register_multi_flags_validator validator multi_flags_validator
    adopt_module_key_flags declare_key_flag disclaim_key_flags doc_to_help flag_dict_to_args get_help_width text_wrap
"""

for _source, _names in (("graphmill.v1._flags", _ADAPTED_NAMES), ("absl.flags", _ABSL_NAMES)):
    for _name in _names.split():
        export_lazily(_source, _name, f"flags.{_name}")
export_value(namespace("flags"), "app.flags")


@export("app.run")
def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Parses the flags, calls `main` with the other arguments, and exits with its result.

    `main` defaults to the function of that name in the main module, and `argv` to `sys.argv`.
    Flags that nothing has defined are left among the arguments.
    """
    from graphmill.v1._flags import run_main

    run_main(main or sys.modules["__main__"].main, argv)
