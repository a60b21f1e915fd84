"""tf.errors: what a run raises."""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from graphmill.v1._exports import export, export_value

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph
    from graphmill.v1._framework.operation import Operation

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16

_NO_ORIGIN = -1


@export("OpError", "errors.OpError")
class OpError(Exception):
    """The base of the errors that running a graph raises."""

    def __init__(self, node_def: Any, op: Operation | None, message: str, error_code: int) -> None:
        super().__init__()
        self._node_def = node_def
        self._op = op
        self._message = message
        self._error_code = error_code
        self._origin = _NO_ORIGIN

    @property
    def message(self) -> str:
        """What went wrong."""
        return self._message

    @property
    def op(self) -> Operation | None:
        """The operation that failed, if one is to blame."""
        return self._op

    @property
    def node_def(self) -> Any:
        """The NodeDef of the operation that failed, if one is to blame."""
        return self._op.node_def if self._node_def is None and self._op is not None else self._node_def

    @property
    def error_code(self) -> int:
        """The number of this kind of error."""
        return self._error_code

    def __str__(self) -> str:
        return str(self._message)

    def __reduce__(self) -> tuple[Any, ...]:
        # A graph cannot travel to another process, so the operation stays behind.
        return _restore, (type(self), self._message, self._error_code)


def _restore(error_class: type[OpError], message: str, error_code: int) -> OpError:
    error = error_class.__new__(error_class)
    OpError.__init__(error, None, None, message, error_code)
    return error


@export("errors.CancelledError")
class CancelledError(OpError):
    """The run was cancelled, as when its session is closed."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, CANCELLED)


@export("errors.UnknownError")
class UnknownError(OpError):
    """A failure of no other kind."""

    def __init__(self, node_def: Any, op: Operation | None, message: str, error_code: int = UNKNOWN) -> None:
        super().__init__(node_def, op, message, error_code)


@export("errors.InvalidArgumentError")
class InvalidArgumentError(OpError):
    """An operation got a value that it cannot take."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, INVALID_ARGUMENT)


@export("errors.DeadlineExceededError")
class DeadlineExceededError(OpError):
    """The run outlasted its timeout."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, DEADLINE_EXCEEDED)


@export("errors.NotFoundError")
class NotFoundError(OpError):
    """Something that was asked for, such as a file, does not exist."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, NOT_FOUND)


@export("errors.AlreadyExistsError")
class AlreadyExistsError(OpError):
    """Something that was to be created exists already."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, ALREADY_EXISTS)


@export("errors.PermissionDeniedError")
class PermissionDeniedError(OpError):
    """The caller may not do this."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, PERMISSION_DENIED)


@export("errors.ResourceExhaustedError")
class ResourceExhaustedError(OpError):
    """Memory or another resource ran out."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, RESOURCE_EXHAUSTED)


@export("errors.FailedPreconditionError")
class FailedPreconditionError(OpError):
    """Something must be done first, such as initialising a variable."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, FAILED_PRECONDITION)


@export("errors.AbortedError")
class AbortedError(OpError):
    """The operation gave way to a concurrent one."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, ABORTED)


@export("errors.OutOfRangeError")
class OutOfRangeError(OpError):
    """The input has come to its end."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, OUT_OF_RANGE)


@export("errors.UnimplementedError")
class UnimplementedError(OpError):
    """The operation is not supported for these inputs."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, UNIMPLEMENTED)


@export("errors.InternalError")
class InternalError(OpError):
    """The engine broke one of its own rules."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, INTERNAL)


@export("errors.UnavailableError")
class UnavailableError(OpError):
    """A service cannot be reached at present."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, UNAVAILABLE)


@export("errors.DataLossError")
class DataLossError(OpError):
    """Data is damaged or cut short."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, DATA_LOSS)


@export("errors.UnauthenticatedError")
class UnauthenticatedError(OpError):
    """The caller has not proved who it is."""

    def __init__(self, node_def: Any, op: Operation | None, message: str) -> None:
        super().__init__(node_def, op, message, UNAUTHENTICATED)


_CLASSES: dict[int, Any] = {
    CANCELLED: CancelledError,
    UNKNOWN: UnknownError,
    INVALID_ARGUMENT: InvalidArgumentError,
    DEADLINE_EXCEEDED: DeadlineExceededError,
    NOT_FOUND: NotFoundError,
    ALREADY_EXISTS: AlreadyExistsError,
    PERMISSION_DENIED: PermissionDeniedError,
    RESOURCE_EXHAUSTED: ResourceExhaustedError,
    FAILED_PRECONDITION: FailedPreconditionError,
    ABORTED: AbortedError,
    OUT_OF_RANGE: OutOfRangeError,
    UNIMPLEMENTED: UnimplementedError,
    INTERNAL: InternalError,
    UNAVAILABLE: UnavailableError,
    DATA_LOSS: DataLossError,
    UNAUTHENTICATED: UnauthenticatedError,
}
# The engine's codes for mistakes that TensorFlow reports with Python's own classes.
_BUILT_IN_CLASSES = {100: ValueError, 101: TypeError, 102: LookupError, 103: RuntimeError}


def _publish_codes() -> None:
    for name, value in globals().items():
        if name.isupper() and not name.startswith("_") and type(value) is int:
            export_value(value, f"errors.{name}")


_publish_codes()


@export("errors.exception_type_from_error_code")
def exception_type_from_error_code(error_code: int) -> Any:
    """Returns the class of the errors that have this code."""
    return _CLASSES[error_code]


@export("errors.error_code_from_exception_type")
def error_code_from_exception_type(cls: type[OpError]) -> int:
    """Returns the code of a class of errors."""
    return {error_class: code for code, error_class in _CLASSES.items()}[cls]


@export("errors.raise_exception_on_not_ok_status")
def raise_exception_on_not_ok_status() -> nullcontext[None]:
    """Returns a block for calls that take a status. They need none here, since they raise their own errors."""
    return nullcontext()


def from_engine(code: int, message: str, origin: int) -> Exception:
    """Returns the exception for a C++ error. `origin` is the id of the node at fault."""
    if code in _BUILT_IN_CLASSES:
        return _BUILT_IN_CLASSES[code](message)
    error: OpError = _CLASSES[code](None, None, message)
    error._origin = origin
    return error


def attach_operation(error: Exception, graph: Graph) -> None:
    """Gives an error that has just left the engine its `op`, now that the graph is known."""
    if isinstance(error, OpError) and error._origin != _NO_ORIGIN:
        error._op, error._origin = graph._operation(error._origin), _NO_ORIGIN
        if error._op._id in graph._leaks:
            leaked = graph._operation(graph._leaks[error._op._id])
            error._message += f"\nIt depends on '{leaked.name}', which was made inside a branch.{leaked._origin()}"
