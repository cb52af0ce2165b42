"""One exception for each of the library's status codes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """The base of this package's errors. The message names the cause and the remedy.

    Attributes:
        code: The status as JSON spells it, such as "PROVIDER_ERROR".
        retryable: Whether the same call might succeed later.
        details: More facts, such as {"httpStatus": 429}.
        result: All that the run had when it ended, or None if no run had started.
    """

    code = ""

    def __init__(self, message: str = "") -> None:
        super().__init__(message)
        self.retryable = False
        self.details: dict[str, Any] = {}
        self.result: Result[Any] | None = None


class IncompleteError(Error):
    """The run ended without a whole answer."""


class ModelError(Error):
    """The model could not be reached."""


class TenancyError(Error):
    """Multi-tenant mode lacks something that it will not take from the process."""


class InvalidArgumentError(Error, ValueError):
    """A call was given something that it cannot take."""

    code = "INVALID_ARGUMENT"


class InvalidOptionError(Error, ValueError):
    """An option or a tool's definition is wrong."""

    code = "INVALID_OPTION"


class NoMemoryError(Error):
    """The library could not allocate memory."""

    code = "NO_MEMORY"


class BusyError(Error):
    """The agent is in the middle of a turn."""

    code = "BUSY"


class StaleError(Error):
    """It is too late for that answer or message."""

    code = "STALE"


class ForkedError(Error):
    """The object belongs to the parent process."""

    code = "FORKED"


class ClosedError(Error):
    """The agent or its runtime was closed."""

    code = "CLOSED"


class UnsupportedError(Error):
    """This build or this machine cannot do that."""

    code = "UNSUPPORTED"


class NotFoundError(Error, LookupError):
    """There is nothing of that name."""

    code = "NOT_FOUND"


class ConflictError(Error):
    """Something else changed it first."""

    code = "CONFLICT"


class LimitExceededError(Error):
    """An input is larger than the library takes."""

    code = "LIMIT_EXCEEDED"


class InputOutputError(Error):
    """The disk or the network failed."""

    code = "IO_ERROR"


class AbortedError(IncompleteError):
    """The run was aborted."""

    code = "ABORTED"


class MaxStepsError(IncompleteError):
    """The run used up `max_steps`."""

    code = "MAX_STEPS"


class LengthError(IncompleteError):
    """The answer was cut off at the token limit."""

    code = "LENGTH"


class RefusalError(IncompleteError):
    """The model refused to answer."""

    code = "REFUSAL"


class BudgetExceededError(IncompleteError):
    """The run used up its `budget`."""

    code = "BUDGET_EXCEEDED"


class InvalidOutputError(IncompleteError):
    """The answer does not fit `output`."""

    code = "INVALID_OUTPUT"


class SuspendedError(IncompleteError):
    """The run is stored. `details` has its `sessionId` and `waits`."""

    code = "SUSPENDED"


class ProviderError(ModelError):
    """The provider failed. `details` may have an `httpStatus`."""

    code = "PROVIDER_ERROR"


class UnconfiguredPurposeError(ModelError):
    """The options choose no model."""

    code = "UNCONFIGURED_PURPOSE"


class CredentialRequiredError(ModelError):
    """The account has no key."""

    code = "CREDENTIAL_REQUIRED"


class ContextOverflowError(ModelError):
    """The conversation does not fit the model's window."""

    code = "CONTEXT_OVERFLOW"


class ReplayMismatchError(ModelError):
    """The run differs from its recording."""

    code = "REPLAY_MISMATCH"


class ToolError(Error):
    """A tool failed. Raise it in one to choose just what the model reads."""

    code = "TOOL_FAILED"


class DeniedError(Error):
    """The gate, a middleware or a store said no."""

    code = "DENIED"


class SecretUnresolvedError(Error):
    """A tool's secret is missing."""

    code = "CONNECTOR_SECRET_UNRESOLVED"


class StoreError(Error):
    """A store failed."""

    code = "STORE_FAILED"


class AuditBrokenError(Error):
    """The audit trail was tampered with. `details` has the report."""

    code = "AUDIT_BROKEN"


class RuntimeRequiredError(TenancyError):
    """A tenant needs a `Runtime`."""

    code = "TENANCY_RUNTIME_REQUIRED"


class StoreIncompleteError(TenancyError):
    """A tenant lacks a store."""

    code = "TENANCY_STORE_INCOMPLETE"


class AmbientAccessError(TenancyError):
    """A tenant would use something of the process's."""

    code = "TENANCY_AMBIENT_IO"


class UnauthorizedError(Error):
    """Middleware did not accept the `authToken`."""

    code = "UNAUTHORIZED"


class RateLimitedError(Error):
    """Too many runs. `details` has `retryAfterMs`."""

    code = "RATE_LIMITED"


BY_CODE: dict[str, type[Error]] = {
    kind.code: kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Error) and kind.code
}
