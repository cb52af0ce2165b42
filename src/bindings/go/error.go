package seepient

// #include <seepient/seepient.h>
import "C"

import "encoding/json"

// A Code is a kind of failure, to test for with [errors.Is]. Later versions add codes.
type Code int32

// The codes. Those from ErrAborted on end a run that had started.
const (
	ErrInvalidArgument           Code = C.SEEPIENT_INVALID_ARGUMENT
	ErrInvalidOption             Code = C.SEEPIENT_INVALID_OPTION
	ErrNoMemory                  Code = C.SEEPIENT_NO_MEMORY
	ErrBusy                      Code = C.SEEPIENT_BUSY   // the agent is in the middle of a turn
	ErrStale                     Code = C.SEEPIENT_STALE  // the request was already answered or withdrawn
	ErrForked                    Code = C.SEEPIENT_FORKED // the handle belongs to the parent process
	ErrClosed                    Code = C.SEEPIENT_CLOSED // the handle or its runtime was closed
	ErrUnsupported               Code = C.SEEPIENT_UNSUPPORTED
	ErrNotFound                  Code = C.SEEPIENT_NOT_FOUND
	ErrConflict                  Code = C.SEEPIENT_CONFLICT // something else changed it first
	ErrLimitExceeded             Code = C.SEEPIENT_LIMIT_EXCEEDED
	ErrIO                        Code = C.SEEPIENT_IO_ERROR
	ErrAborted                   Code = C.SEEPIENT_ABORTED
	ErrMaxSteps                  Code = C.SEEPIENT_MAX_STEPS
	ErrLength                    Code = C.SEEPIENT_LENGTH
	ErrRefusal                   Code = C.SEEPIENT_REFUSAL
	ErrBudgetExceeded            Code = C.SEEPIENT_BUDGET_EXCEEDED
	ErrInvalidOutput             Code = C.SEEPIENT_INVALID_OUTPUT // the answer never matched outputSchema
	ErrSuspended                 Code = C.SEEPIENT_SUSPENDED      // the run is stored, and can be resumed
	ErrProvider                  Code = C.SEEPIENT_PROVIDER_ERROR
	ErrUnconfiguredPurpose       Code = C.SEEPIENT_UNCONFIGURED_PURPOSE
	ErrCredentialRequired        Code = C.SEEPIENT_CREDENTIAL_REQUIRED
	ErrContextOverflow           Code = C.SEEPIENT_CONTEXT_OVERFLOW
	ErrReplayMismatch            Code = C.SEEPIENT_REPLAY_MISMATCH
	ErrToolFailed                Code = C.SEEPIENT_TOOL_FAILED
	ErrDenied                    Code = C.SEEPIENT_DENIED
	ErrConnectorSecretUnresolved Code = C.SEEPIENT_CONNECTOR_SECRET_UNRESOLVED
	ErrStoreFailed               Code = C.SEEPIENT_STORE_FAILED
	ErrAuditBroken               Code = C.SEEPIENT_AUDIT_BROKEN
	ErrTenancyRuntimeRequired    Code = C.SEEPIENT_TENANCY_RUNTIME_REQUIRED
	ErrTenancyStoreIncomplete    Code = C.SEEPIENT_TENANCY_STORE_INCOMPLETE
	ErrTenancyAmbientIO          Code = C.SEEPIENT_TENANCY_AMBIENT_IO
	ErrUnauthorized              Code = C.SEEPIENT_UNAUTHORIZED
	ErrRateLimited               Code = C.SEEPIENT_RATE_LIMITED
)

// Error is the code as JSON spells it, such as "PROVIDER_ERROR".
func (c Code) Error() string { return C.GoString(C.seepient_status_name(status(c))) }

// An Error is a failure of the library's, to get at with [errors.As]. It wraps its Code and, if a
// context ended the run, that context's error and cause.
type Error struct {
	Code      Code
	Message   string          // the cause and the remedy; it may quote a server
	Retryable bool            // whether the same call might succeed later
	Details   json.RawMessage // an object of more facts, such as {"httpStatus":429}
	Result    *Result         // what the run had by then, or nil if none had started

	cause error
}

func (e *Error) Error() string { return "seepient: " + e.Code.Error() + ": " + e.Message }

func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.Code}
	}
	return []error{e.Code, e.cause}
}

func newError(code Code, message string) *Error {
	return &Error{Code: code, Message: message, Details: json.RawMessage("{}")}
}

func copyError(failure *C.seepient_error) *Error {
	return &Error{
		Code:      Code(C.seepient_error_status(failure)),
		Message:   C.GoString(C.seepient_error_message(failure)),
		Retryable: bool(C.seepient_error_retryable(failure)),
		Details:   json.RawMessage(C.GoString(C.seepient_error_details(failure))),
	}
}

// statusError explains the functions that give only a status, which are those that answer.
func statusError(code status) error {
	switch code := Code(code); code {
	case C.SEEPIENT_OK:
		return nil
	case ErrStale:
		return newError(code, "The request was already answered or withdrawn, so it needs no answer.")
	case ErrInvalidArgument:
		return newError(code, "This type of request does not take that answer. See its EventType.")
	default:
		return newError(code, "The library could not carry out the call.")
	}
}

func wrapError(code Code, cause error) *Error {
	wrapped := newError(code, cause.Error())
	wrapped.cause = cause
	return wrapped
}
