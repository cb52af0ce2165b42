/*
 * libseepient for C++17: include this header and link the C library. docs/cpp.md is the guide, and
 * the C headers are the reference for what each call does and for the JSON that it gives.
 *
 * - A call that can fail returns an Expected. Only Expected::value() throws on its account, and
 *   nothing here needs exceptions or RTTI.
 * - Objects can be destroyed in any order. One that is empty, having been moved from or never
 *   made, gives errors and empty values.
 * - Text is UTF-8 and is copied. A NUL in it becomes U+FFFD, so that nothing is cut short; only
 *   what is called `bytes` or `content`, and an answer, keeps its NULs.
 * - A std::string_view that is returned lasts as long as the object that it came from.
 */
#ifndef SEEPIENT_HPP
#define SEEPIENT_HPP

#include <seepient/seepient.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace seepient
{

/* ---- Constants ---- */

/* Later versions add codes, so treat one that you do not know as a failure. */
enum class Code : seepient_status {
    ok = SEEPIENT_OK,
    invalid_argument = SEEPIENT_INVALID_ARGUMENT,
    invalid_option = SEEPIENT_INVALID_OPTION,
    no_memory = SEEPIENT_NO_MEMORY,
    busy = SEEPIENT_BUSY,
    stale = SEEPIENT_STALE,
    forked = SEEPIENT_FORKED,
    closed = SEEPIENT_CLOSED,
    unsupported = SEEPIENT_UNSUPPORTED,
    not_found = SEEPIENT_NOT_FOUND,
    conflict = SEEPIENT_CONFLICT,
    limit_exceeded = SEEPIENT_LIMIT_EXCEEDED,
    io_error = SEEPIENT_IO_ERROR,
    aborted = SEEPIENT_ABORTED,
    max_steps = SEEPIENT_MAX_STEPS,
    length = SEEPIENT_LENGTH,
    refusal = SEEPIENT_REFUSAL,
    budget_exceeded = SEEPIENT_BUDGET_EXCEEDED,
    invalid_output = SEEPIENT_INVALID_OUTPUT,
    suspended = SEEPIENT_SUSPENDED,
    provider_error = SEEPIENT_PROVIDER_ERROR,
    unconfigured_purpose = SEEPIENT_UNCONFIGURED_PURPOSE,
    credential_required = SEEPIENT_CREDENTIAL_REQUIRED,
    context_overflow = SEEPIENT_CONTEXT_OVERFLOW,
    replay_mismatch = SEEPIENT_REPLAY_MISMATCH,
    tool_failed = SEEPIENT_TOOL_FAILED,
    denied = SEEPIENT_DENIED,
    connector_secret_unresolved = SEEPIENT_CONNECTOR_SECRET_UNRESOLVED,
    store_failed = SEEPIENT_STORE_FAILED,
    audit_broken = SEEPIENT_AUDIT_BROKEN,
    tenancy_runtime_required = SEEPIENT_TENANCY_RUNTIME_REQUIRED,
    tenancy_store_incomplete = SEEPIENT_TENANCY_STORE_INCOMPLETE,
    tenancy_ambient_io = SEEPIENT_TENANCY_AMBIENT_IO,
    unauthorized = SEEPIENT_UNAUTHORIZED,
    rate_limited = SEEPIENT_RATE_LIMITED,
};

/* From `tool` on, these are requests. */
enum class EventType : seepient_event_type {
    text = SEEPIENT_EVENT_TEXT,
    reasoning = SEEPIENT_EVENT_REASONING,
    model_start = SEEPIENT_EVENT_MODEL_START,
    model_end = SEEPIENT_EVENT_MODEL_END,
    tool_call = SEEPIENT_EVENT_TOOL_CALL,
    tool_result = SEEPIENT_EVENT_TOOL_RESULT,
    step = SEEPIENT_EVENT_STEP,
    withdrawn = SEEPIENT_EVENT_WITHDRAWN,
    error = SEEPIENT_EVENT_ERROR,
    done = SEEPIENT_EVENT_DONE,
    tool_output = SEEPIENT_EVENT_TOOL_OUTPUT,
    widget = SEEPIENT_EVENT_WIDGET,
    warning = SEEPIENT_EVENT_WARNING,
    log = SEEPIENT_EVENT_LOG,
    compaction = SEEPIENT_EVENT_COMPACTION,
    store_closed = SEEPIENT_EVENT_STORE_CLOSED,
    tool = SEEPIENT_REQUEST_TOOL,
    prepare = SEEPIENT_REQUEST_PREPARE,
    approval = SEEPIENT_REQUEST_APPROVAL,
    token = SEEPIENT_REQUEST_TOKEN,
    model = SEEPIENT_REQUEST_MODEL,
    read_file = SEEPIENT_REQUEST_READ_FILE,
    commit_files = SEEPIENT_REQUEST_COMMIT_FILES,
    webhook = SEEPIENT_REQUEST_WEBHOOK,
    before_tool = SEEPIENT_REQUEST_BEFORE_TOOL,
    before_run = SEEPIENT_REQUEST_BEFORE_RUN,
    after_run = SEEPIENT_REQUEST_AFTER_RUN,
    elicitation = SEEPIENT_REQUEST_ELICITATION,
    login = SEEPIENT_REQUEST_LOGIN,
    store = SEEPIENT_REQUEST_STORE,
};

enum class Consent : seepient_consent {
    standard = SEEPIENT_CONSENT_DEFAULT,
    ask_everything = SEEPIENT_CONSENT_ASK_EVERYTHING,
    edit_enabled = SEEPIENT_CONSENT_EDIT_ENABLED,
    autonomous = SEEPIENT_CONSENT_AUTONOMOUS,
};

enum class Risk : seepient_risk {
    undeclared = SEEPIENT_RISK_UNDECLARED,
    safe = SEEPIENT_RISK_SAFE,
    edit = SEEPIENT_RISK_EDIT,
    high = SEEPIENT_RISK_HIGH,
};

enum class Scope : seepient_scope {
    once = SEEPIENT_SCOPE_ONCE,
    run = SEEPIENT_SCOPE_RUN,
    session = SEEPIENT_SCOPE_SESSION,
    project = SEEPIENT_SCOPE_PROJECT,
};

/* Join them with |. */
enum class Operation : seepient_operations {
    none = SEEPIENT_OPERATION_NONE,
    read_file = SEEPIENT_OPERATION_READ_FILE,
    commit_files = SEEPIENT_OPERATION_COMMIT_FILES,
    process = SEEPIENT_OPERATION_PROCESS,
    broker = SEEPIENT_OPERATION_BROKER,
};

enum class Type : seepient_type {
    absent = SEEPIENT_TYPE_ABSENT,
    null = SEEPIENT_TYPE_NULL,
    boolean = SEEPIENT_TYPE_BOOL,
    number = SEEPIENT_TYPE_NUMBER,
    string = SEEPIENT_TYPE_STRING,
    array = SEEPIENT_TYPE_ARRAY,
    object = SEEPIENT_TYPE_OBJECT,
};

enum class StoreKind : seepient_store_kind {
    audit = SEEPIENT_STORE_AUDIT,
    policy = SEEPIENT_STORE_POLICY,
    ledger = SEEPIENT_STORE_LEDGER,
    credentials = SEEPIENT_STORE_CREDENTIALS,
    tools = SEEPIENT_STORE_TOOLS,
    sessions = SEEPIENT_STORE_SESSIONS,
};

constexpr Operation operator|(Operation a, Operation b)
{
    return Operation(seepient_operations(a) | seepient_operations(b));
}

/* The events that you read, as in {EventType::text}; the rest are not even made. `done` and
 * requests always come, except that `webhook` must be listed. */
class EventTypes
{
public:
    constexpr EventTypes() = default;
    constexpr EventTypes(std::initializer_list<EventType> types)
    {
        for (EventType type : types)
            add(type);
    }
    static constexpr EventTypes all()
    {
        EventTypes types;
        types.bits_ = ~std::uint64_t{0};
        return types;
    }
    constexpr void add(EventType type)
    {
        bits_ |= bit(type);
    }
    constexpr bool has(EventType type) const
    {
        return (bits_ & bit(type)) != 0;
    }

private:
    static constexpr std::uint64_t bit(EventType type)
    {
        return unsigned(type) < 64 ? std::uint64_t{1} << unsigned(type) : 0;
    }
    std::uint64_t bits_ = 0;
};

/* Text that may be absent: {}, std::nullopt, or a null pointer such as std::getenv() gives. */
struct OptionalText : std::optional<std::string_view> {
    using optional::optional;
    OptionalText() = default;
    OptionalText(const char *text) : optional(text ? optional(text) : std::nullopt)
    {
    }
    OptionalText(char *text) : OptionalText(static_cast<const char *>(text))
    {
    }
    OptionalText(std::nullptr_t)
    {
    }
    OptionalText(optional text) : optional(text)
    {
    }
};

/* ---- Errors ---- */

namespace detail
{

template <auto Free> struct Deleter {
    template <class T> void operator()(T *handle) const
    {
        Free(handle);
    }
};
template <class T, auto Free> using Owned = std::unique_ptr<T, Deleter<Free>>;

template <auto Free, class T> std::shared_ptr<T> share(T *handle)
{
    return handle ? std::shared_ptr<T>(handle, Deleter<Free>()) : nullptr;
}

inline std::string_view view(const char *text)
{
    return text ? text : "";
}

inline std::string take(char *text)
{
    return std::string(view(Owned<char, seepient_string_free>(text).get()));
}

/* Text as C wants it, or NULL. */
class CText
{
public:
    explicit CText(OptionalText text) : text_(text.value_or("")), is_set_(text.has_value())
    {
        if (text_.find('\0') == std::string::npos)
            return;
        text_.clear();
        for (const char &c : text.value_or(""))
            text_ += c ? std::string_view(&c, 1) : "\xEF\xBF\xBD";
    }
    operator const char *() const
    {
        return is_set_ ? text_.c_str() : nullptr;
    }

private:
    std::string text_;
    bool is_set_;
};

/* Several, and then a NULL. */
class CTexts
{
public:
    explicit CTexts(const std::vector<std::string> &texts) : texts_(texts.begin(), texts.end())
    {
        pointers_.assign(texts_.begin(), texts_.end());
        pointers_.push_back(nullptr);
    }
    const char *const *get() const
    {
        return pointers_.data();
    }

private:
    std::vector<CText> texts_;
    std::vector<const char *> pointers_;
};

/* An empty view may have no address, which C would take for a missing argument. */
inline const char *data(std::string_view bytes)
{
    return bytes.empty() ? "" : bytes.data();
}

template <class T, template <class...> class Template> struct Is : std::false_type {
};
template <template <class...> class Template, class... T>
struct Is<Template<T...>, Template> : std::true_type {
};

} // namespace detail

/* A default one stands for no error: its code is `ok`. */
class Error : public std::exception
{
public:
    Error() = default;
    Error(Code code, std::string_view message)
        : Error(seepient_error_new(seepient_status(code), detail::CText(message)))
    {
    }
    explicit Error(seepient_error *owned) : error_(detail::share<seepient_error_free>(owned))
    {
    }
    explicit Error(std::shared_ptr<const seepient_error> error) : error_(std::move(error))
    {
    }

    Code code() const
    {
        return Code(seepient_error_status(error_.get()));
    }
    /* Names the cause and the remedy. It may quote a server: see for_display(). */
    std::string_view message() const
    {
        return what();
    }
    bool retryable() const
    {
        return seepient_error_retryable(error_.get());
    }
    /* A JSON object. */
    std::string_view details() const
    {
        return seepient_error_details(error_.get());
    }
    const char *what() const noexcept override
    {
        return seepient_error_message(error_.get());
    }

private:
    std::shared_ptr<const seepient_error> error_;
};

/* A value or an error, after std::expected. Unlike that, it can be dereferenced after a failure,
 * and then gives what the call had by then: a run's partial result, or else an empty T. */
template <class T = void> class Expected;

template <> class [[nodiscard]] Expected<void>
{
public:
    Expected() = default;
    Expected(Error error) : error_(std::move(error))
    {
    }
    bool has_value() const
    {
        return error_.code() == Code::ok;
    }
    explicit operator bool() const
    {
        return has_value();
    }
    const Error &error() const
    {
        return error_;
    }
#ifdef __cpp_exceptions
    void value() const
    {
        if (!has_value())
            throw Error(error_);
    }
#endif

private:
    Error error_;
};

template <class T> class [[nodiscard]] Expected : Expected<void>
{
public:
    template <class U = T, class = std::enable_if_t<std::is_convertible_v<U, T>>>
    Expected(U &&made) : value_(std::forward<U>(made))
    {
    }
    Expected(Error failure, T partial = T())
        : Expected<void>(std::move(failure)), value_(std::move(partial))
    {
    }

    using Expected<void>::has_value;
    using Expected<void>::operator bool;
    using Expected<void>::error;

    T &operator*() &
    {
        return value_;
    }
    const T &operator*() const &
    {
        return value_;
    }
    /* By value, so that a range-based for can loop over a temporary. */
    T operator*() &&
    {
        return std::move(value_);
    }
    T *operator->()
    {
        return &value_;
    }
    const T *operator->() const
    {
        return &value_;
    }
    T value_or(T other) const
    {
        return has_value() ? value_ : std::move(other);
    }
#ifdef __cpp_exceptions
    /* These throw the Error. */
    T &value() &
    {
        Expected<void>::value();
        return value_;
    }
    const T &value() const &
    {
        Expected<void>::value();
        return value_;
    }
    T value() &&
    {
        Expected<void>::value();
        return std::move(value_);
    }
#endif

private:
    T value_;
};

/* ---- JSON ---- */

/* Read-only JSON. Whatever is missing or of another type reads as empty, 0 or false, so look-ups
 * can be chained. A value keeps its document alive, except that an event's lasts as the event does.
 */
class Value
{
public:
    using Handle = seepient_value;
    class Iterator;

    Value() = default;
    explicit Value(seepient_value *owned) : value_(detail::share<seepient_value_free>(owned))
    {
    }
    template <class Owner>
    Value(const std::shared_ptr<Owner> &owner, const seepient_value *part) : value_(owner, part)
    {
    }
    static Expected<Value> parse(std::string_view json);

    Type type() const
    {
        return Type(seepient_value_type(get()));
    }
    /* Whether it is there and not null. */
    bool has_value() const
    {
        return type() != Type::absent && type() != Type::null;
    }
    std::string_view string() const
    {
        return detail::view(seepient_value_string(get()));
    }
    std::int64_t integer() const
    {
        return seepient_value_integer(get());
    }
    double number() const
    {
        return seepient_value_number(get());
    }
    bool boolean() const
    {
        return seepient_value_bool(get());
    }
    /* Nothing unless it is a T, and in range. T is bool, a number, std::string, std::string_view,
     * Value, or a std::optional or std::vector of those. */
    template <class T> std::optional<T> as() const;

    Value operator[](std::string_view name) const
    {
        return {value_, seepient_value_get(get(), detail::CText(name))};
    }
    /* These two walk from the start, so loop with begin() and end(). */
    Value operator[](std::size_t index) const;
    std::size_t size() const;

    /* The items of an array, or the members of an object, which have a key(). */
    Iterator begin() const;
    Iterator end() const;
    std::string_view key() const
    {
        return detail::view(seepient_value_key(get()));
    }

    std::string json() const
    {
        return detail::take(seepient_value_to_json(get()));
    }
    const seepient_value *get() const
    {
        return value_.get();
    }

private:
    std::shared_ptr<const seepient_value> value_;
};

class Value::Iterator
{
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Value;
    using difference_type = std::ptrdiff_t;
    using pointer = const Value *;
    using reference = Value;

    Iterator() = default;
    explicit Iterator(Value item) : item_(std::move(item))
    {
    }
    Value operator*() const
    {
        return item_;
    }
    const Value *operator->() const
    {
        return &item_;
    }
    Iterator &operator++()
    {
        item_ = {item_.value_, seepient_value_next(item_.get())};
        return *this;
    }
    Iterator operator++(int)
    {
        Iterator former = *this;
        ++*this;
        return former;
    }
    bool operator==(const Iterator &other) const
    {
        return item_.get() == other.item_.get();
    }
    bool operator!=(const Iterator &other) const
    {
        return !(*this == other);
    }

private:
    Value item_;
};

inline Value::Iterator Value::begin() const
{
    return Iterator({value_, seepient_value_first(get())});
}

inline Value::Iterator Value::end() const
{
    return {};
}

inline std::size_t Value::size() const
{
    return std::size_t(std::distance(begin(), end()));
}

inline Value Value::operator[](std::size_t index) const
{
    for (const Value &item : *this)
        if (index-- == 0)
            return item;
    return {};
}

template <class T> std::optional<T> Value::as() const
{
    auto only_if = [](bool fits, auto &&read) {
        return fits ? std::optional<T>(static_cast<T>(read)) : std::nullopt;
    };
    if constexpr (std::is_same_v<T, Value>) {
        return only_if(type() != Type::absent, *this);
    } else if constexpr (std::is_same_v<T, bool>) {
        return only_if(type() == Type::boolean, boolean());
    } else if constexpr (std::is_integral_v<T>) {
        const std::int64_t n = integer();
        const bool whole = type() == Type::number && (n != 0 || number() == 0);
        const bool fits = n < 0 ? n >= std::int64_t(std::numeric_limits<T>::min())
                                : std::uint64_t(n) <= std::uint64_t(std::numeric_limits<T>::max());
        return only_if(whole && fits, n);
    } else if constexpr (std::is_floating_point_v<T>) {
        const auto n = static_cast<long double>(number());
        const auto most = static_cast<long double>(std::numeric_limits<T>::max());
        return only_if(type() == Type::number && n >= -most && n <= most, n);
    } else if constexpr (detail::Is<T, std::optional>::value) {
        const T inner = as<typename T::value_type>();
        return only_if(inner || !has_value(), inner);
    } else if constexpr (detail::Is<T, std::vector>::value) {
        T items;
        for (const Value &item : *this) {
            auto read = item.as<typename T::value_type>();
            if (!read)
                return std::nullopt;
            items.push_back(std::move(*read));
        }
        return type() == Type::array ? std::optional<T>(std::move(items)) : std::nullopt;
    } else {
        return only_if(type() == Type::string, string());
    }
}

/* The text as a JSON string, in quotes. */
inline std::string json_string(std::string_view text)
{
    return detail::take(seepient_string_to_json(text.data(), text.size()));
}

/* The text with whatever could steer a terminal written out as escapes. */
inline std::string for_display(std::string_view text)
{
    return detail::take(seepient_string_to_display(text.data(), text.size()));
}

/* Such as "PROVIDER_ERROR". */
inline std::string_view to_string(Code code)
{
    return seepient_status_name(seepient_status(code));
}

inline std::string_view version()
{
    return seepient_version();
}

/* ---- Calling C ---- */

class Options;

namespace detail
{

inline CText to_c(OptionalText text)
{
    return CText(text);
}
inline const seepient_options *to_c(const Options &options);
template <class T, class = std::enable_if_t<std::is_scalar_v<T>>> T to_c(T argument)
{
    return argument;
}

inline const Error *fault_of(const Options &options);
template <class T> const Error *fault_of(const T &)
{
    return nullptr;
}

/* Calls a function whose last argument is the error. */
template <class F, class... A> Expected<> call(F function, const A &...arguments)
{
    for (const Error *fault : {fault_of(arguments)...})
        if (fault)
            return *fault;
    seepient_error *error = nullptr;
    function(to_c(arguments)..., &error);
    return Error(error);
}

/* The same for one that also makes something. */
template <class T = Value, class F, class... A> Expected<T> make(F function, const A &...arguments)
{
    typename T::Handle *made = nullptr;
    const Expected<> outcome = call(function, arguments..., &made);
    return {outcome.error(), T(made)};
}

/* Calls host code for C, which an exception must not cross. */
template <class F> Expected<> guarded(F function) noexcept
{
#ifdef __cpp_exceptions
    try {
        return function();
    } catch (const Error &error) {
        return error.code() == Code::ok ? Error(Code::tool_failed, "An empty error.") : error;
    } catch (const std::exception &exception) {
        return Error(Code::tool_failed, exception.what());
    } catch (...) {
        return Error(Code::tool_failed, "The host threw what is no std::exception.");
    }
#else
    return function();
#endif
}

inline std::int32_t timeout_ms(std::chrono::milliseconds timeout)
{
    return std::int32_t(std::clamp<std::int64_t>(timeout.count(), 0, INT32_MAX));
}

template <class T> void release(void *user)
{
    delete static_cast<T *>(user);
}

} // namespace detail

inline Expected<Value> Value::parse(std::string_view json)
{
    return detail::make(seepient_value_parse, detail::data(json), json.size());
}

/* ---- Results ---- */

struct Usage {
    std::int64_t prompt_tokens, completion_tokens, total_tokens, cached_tokens, reasoning_tokens;
    std::optional<double> cost; /* in US dollars, if it is known */

    static Usage from(const Value &usage)
    {
        return {usage["promptTokens"].integer(),    usage["completionTokens"].integer(),
                usage["totalTokens"].integer(),     usage["cachedTokens"].integer(),
                usage["reasoningTokens"].integer(), usage["cost"].as<double>()};
    }
};

/* What a run had when it ended, however it ended. */
class Result
{
public:
    using Handle = seepient_result;

    Result() = default;
    explicit Result(seepient_result *owned) : result_(detail::share<seepient_result_free>(owned))
    {
    }

    Code code() const
    {
        return Code(seepient_result_status(get()));
    }
    std::string_view finish_reason() const
    {
        return seepient_result_finish_reason(get());
    }
    std::string_view run_id() const
    {
        return seepient_result_run_id(get());
    }
    std::string_view text() const
    {
        return seepient_result_text(get());
    }
    /* The answer as a value that is valid for the output schema. */
    Value output() const
    {
        return {result_, seepient_result_output(get())};
    }
    Usage usage() const
    {
        return Usage::from(data()["usage"]);
    }
    /* Everything: steps, messages, toolCalls and the rest. */
    Value data() const
    {
        return {result_, seepient_result_data(get())};
    }
    std::string_view json() const
    {
        return detail::view(seepient_result_json(get()));
    }
    const seepient_result *get() const
    {
        return result_.get();
    }

private:
    friend class Event;
    Error error() const
    {
        return Error(std::shared_ptr<const seepient_error>(result_, seepient_result_error(get())));
    }
    std::shared_ptr<const seepient_result> result_;
};

/* ---- Answers ---- */

/* An answer that is JSON, and not plain text. */
struct Json {
    std::string text;
};

/* The answer to an approval, a hook or middleware. */
struct Verdict {
    bool allowed = false;
    Scope scope = Scope::once;
    std::string message;
};

inline Verdict allow(Scope scope = Scope::once)
{
    return {true, scope, {}};
}

/* The model reads the message. */
inline Verdict deny(std::string_view message = {})
{
    return {false, Scope::once, std::string(message)};
}

/* What a tool returns when it cannot do its job. The model reads the message. */
inline Error failure(std::string_view message)
{
    return {Code::tool_failed, message};
}

/* What a prepared tool would do; see draft.h. Copies are the same draft. */
class Draft
{
public:
    Draft() : Draft(Risk::undeclared)
    {
    }
    /* There is no move, since C takes a missing draft for a lack of memory. */
    Draft(const Draft &) = default;
    Draft &operator=(const Draft &) = default;
    explicit Draft(Risk risk, OptionalText title = {}, OptionalText summary = {})
        : draft_(detail::share<seepient_draft_free>(seepient_draft_new(
              seepient_risk(risk), detail::CText(title), detail::CText(summary))))
    {
    }

    Draft &returns(std::string_view text)
    {
        return add(seepient_draft_return, text);
    }
    Draft &read_file(std::string_view path)
    {
        return add(seepient_draft_read_file, path);
    }
    Draft &write_file(std::string_view path, std::string_view content)
    {
        return add(seepient_draft_write_file, path, detail::data(content), content.size());
    }
    Draft &delete_file(std::string_view path)
    {
        return add(seepient_draft_delete_file, path);
    }
    Draft &run(const std::vector<std::string> &argv)
    {
        return add(seepient_draft_run, detail::CTexts(argv).get());
    }
    Draft &http(std::string_view method, std::string_view url, OptionalText content = {})
    {
        return add(seepient_draft_http, method, url, content ? detail::data(*content) : nullptr,
                   content ? content->size() : 0);
    }
    Draft &header(std::string_view name, std::string_view value)
    {
        return add(seepient_draft_header, name, value);
    }
    Draft &secret_header(std::string_view name, std::string_view prefix, std::string_view secret)
    {
        return add(seepient_draft_secret_header, name, prefix, secret);
    }
    const seepient_draft *get() const
    {
        return draft_.get();
    }

private:
    template <class F, class... A> Draft &add(F function, const A &...arguments)
    {
        function(draft_.get(), detail::to_c(arguments)...);
        return *this;
    }
    std::shared_ptr<seepient_draft> draft_;
};

/* ---- Events ---- */

/* All that a run tells you or asks of you; event.h has each type's text and data. To answer a
 * request after its callback has returned, from any thread, move the event away. Such a request
 * fails if it is then destroyed with no answer. */
class Event
{
public:
    Event() = default;
    explicit Event(seepient_event *owned) : event_(owned)
    {
    }
    Event(Event &&other) noexcept
    {
        *this = std::move(other);
    }
    Event &operator=(Event &&other) noexcept
    {
        if (this == &other)
            return *this;
        reset();
        event_ = std::exchange(other.event_, nullptr);
        hold_ = std::exchange(other.hold_, Hold::owned);
        if (hold_ == Hold::borrowed) {
            seepient_event_retain(event_);
            hold_ = Hold::promised;
        }
        return *this;
    }
    ~Event()
    {
        reset();
    }
    explicit operator bool() const
    {
        return event_ != nullptr;
    }

    EventType type() const
    {
        return EventType(seepient_event_get_type(event_));
    }
    std::string_view run_id() const
    {
        return seepient_event_run_id(event_);
    }
    std::uint64_t tag() const
    {
        return seepient_event_tag(event_);
    }
    std::chrono::system_clock::time_point time() const
    {
        return std::chrono::system_clock::time_point(
            std::chrono::milliseconds(seepient_event_time(event_)));
    }
    std::string_view text() const
    {
        return {seepient_event_text(event_), seepient_event_text_length(event_)};
    }
    /* How many of the provider's deltas were merged into it. */
    std::size_t delta_count() const
    {
        return seepient_event_delta_count(event_);
    }
    Value data() const
    {
        return {std::shared_ptr<void>(), seepient_event_data(event_)};
    }
    std::string_view json() const
    {
        return seepient_event_json(event_);
    }
    std::string_view tool_name() const
    {
        return detail::view(seepient_event_tool_name(event_));
    }
    Value argument(std::string_view name) const
    {
        return {std::shared_ptr<void>(), seepient_event_argument(event_, detail::CText(name))};
    }
    /* How the run ended, for a `done` event. */
    Expected<Result> result() const
    {
        Result ended(seepient_result_retain(seepient_event_result(event_)));
        if (!ended.get())
            return Error(Code::invalid_argument, "Only a `done` event has a result.");
        return {ended.error(), ended};
    }
    /* What to send a browser, after sse_headers(). Empty if the event is not for a client. */
    std::string to_sse() const
    {
        return detail::take(seepient_event_to_sse(event_));
    }

    /* Calls what the options have for this event. A request that they have nothing for fails. */
    void dispatch(const Options &options);

    /* 0 if it is no request. */
    std::uint64_t request_id() const
    {
        return seepient_event_request_id(event_);
    }
    bool is_open() const
    {
        return seepient_event_is_open(event_);
    }

    /* These give Code::stale if the request is no longer open, and Code::invalid_argument, leaving
     * it open, if it takes no such answer. */
    Code answer(std::string_view text)
    {
        return Code(seepient_event_answer_bytes(event_, text.data(), text.size()));
    }
    Code answer(const Verdict &verdict)
    {
        if (verdict.allowed)
            return Code(seepient_event_allow(event_, seepient_scope(verdict.scope)));
        return Code(seepient_event_deny(event_, detail::CText(verdict.message)));
    }
    Code fail(std::string_view message)
    {
        return Code(seepient_event_fail(event_, detail::CText(message)));
    }
    /* Sends part of the answer to a `model` request. */
    Code stream(std::string_view text)
    {
        return Code(seepient_event_stream(event_, detail::CText(text)));
    }

    /* These can be wrong in more ways, so they say how. */
    Expected<> answer(const Json &json)
    {
        return detail::call(seepient_event_answer_json, event_, json.text);
    }
    Expected<> answer(const Draft &draft)
    {
        return detail::call(seepient_event_answer_draft, event_, draft.get());
    }
    Expected<> suspend()
    {
        return detail::call(seepient_event_suspend, event_);
    }

    /* Keeps bytes for a draft in JSON, and gives their id, or 0. */
    std::uint32_t put_artifact(std::string_view bytes)
    {
        return seepient_event_put_artifact(event_, bytes.data(), bytes.size());
    }
    seepient_event *get() const
    {
        return event_;
    }

private:
    friend class Options;
    enum class Hold { owned, borrowed, promised };

    Event(seepient_event *event, Hold hold) : event_(event), hold_(hold)
    {
    }
    void reset()
    {
        if (hold_ == Hold::promised)
            seepient_event_fail(event_, "The host dropped the request without an answer.");
        if (event_ && hold_ != Hold::borrowed)
            seepient_event_free(event_);
    }

    seepient_event *event_ = nullptr;
    Hold hold_ = Hold::owned;
};

/* A name, its value, and so on, for a response of server-sent events. */
inline std::vector<std::pair<std::string_view, std::string_view>> sse_headers()
{
    std::vector<std::pair<std::string_view, std::string_view>> headers;
    for (const char *const *header = seepient_sse_headers(); *header; header += 2)
        headers.emplace_back(header[0], header[1]);
    return headers;
}

/* ---- Functions as tools ---- */

/* One parameter of a tool's function, whose type gives the rest of its schema. */
struct Param {
    Param(const char *its_name, std::string_view its_description = {},
          std::vector<std::string> its_choices = {})
        : name(its_name), description(its_description), choices(std::move(its_choices))
    {
    }
    std::string name, description;
    std::vector<std::string> choices; /* the only strings that it takes, if there are any */
};

/* Names a function's parameters in order: params("city", Param("days", "How far ahead")). */
template <class... P> std::array<Param, sizeof...(P)> params(const P &...each)
{
    return {Param(static_cast<std::conditional_t<std::is_array_v<P>, const char *, P>>(each))...};
}

namespace detail
{

template <class T> std::string number_text(T number)
{
    std::array<char, 64> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

/* Answers with what a callback returned. */
template <class T> Expected<> reply(Event &request, const T &answer)
{
    static_assert(!std::is_same_v<T, bool>, "Return allow() or deny(), or else text.");
    if constexpr (std::is_same_v<T, Error> || std::is_same_v<T, Expected<>>) {
        return answer;
    } else if constexpr (Is<T, Expected>::value) {
        return answer ? reply(request, *answer) : answer.error();
    } else if constexpr (std::is_same_v<T, Json> || std::is_same_v<T, Draft>) {
        return request.answer(answer);
    } else if constexpr (std::is_arithmetic_v<T>) {
        return reply(request, number_text(answer));
    } else if (request.answer(answer) == Code::invalid_argument) {
        return failure("The host's callback returned a kind of answer that does not fit.");
    } else {
        return {};
    }
}

/* Calls a function, with the event first if it takes one, and answers with what it returns. */
template <class F, class... A> Expected<> respond(Event &event, F &function, A &&...arguments)
{
    constexpr bool takes_event = std::is_invocable_v<F &, Event &, A...>;
    auto run = [&] {
        if constexpr (takes_event)
            return function(event, std::forward<A>(arguments)...);
        else
            return function(std::forward<A>(arguments)...);
    };
    if constexpr (std::is_void_v<decltype(run())>) {
        run();
        if (!takes_event && event.type() == EventType::tool)
            event.answer("Done.");
        return {};
    } else {
        return reply(event, run());
    }
}

/* The parameters of a function, or of a lambda that is not generic. */
template <class Function> struct Signature;
template <class R, class... A> struct Signature<R (*)(A...)> {
    using Arguments = std::tuple<std::decay_t<A>...>;
};
template <class R, class... A> struct Signature<R (*)(A...) noexcept> : Signature<R (*)(A...)> {
};
template <class R, class C, class... A, bool N>
struct Signature<R (C::*)(A...) noexcept(N)> : Signature<R (*)(A...)> {
};
template <class R, class C, class... A, bool N>
struct Signature<R (C::*)(A...) const noexcept(N)> : Signature<R (*)(A...)> {
};
template <class Function> struct Signature : Signature<decltype(&Function::operator())> {
};

inline void append_item(std::string &list, const std::string &item)
{
    list.append(list.empty() ? "" : ",").append(item);
}

/* The members of T's schema. */
template <class T> std::string type_keywords(const Param &param)
{
    if constexpr (Is<T, std::optional>::value) {
        return type_keywords<typename T::value_type>(param);
    } else if constexpr (Is<T, std::vector>::value) {
        return R"("type":"array","items":{)" + type_keywords<typename T::value_type>(param) + "}";
    } else if constexpr (std::is_same_v<T, Value>) {
        return {};
    } else if constexpr (std::is_same_v<T, bool>) {
        return R"("type":"boolean")";
    } else if constexpr (std::is_arithmetic_v<T>) {
        return std::is_integral_v<T> ? R"("type":"integer")" : R"("type":"number")";
    } else {
        static_assert(std::is_constructible_v<T, std::string_view>, "JSON has no such type.");
        std::string choices;
        for (const std::string &choice : param.choices)
            append_item(choices, json_string(choice));
        return R"("type":"string")" + (choices.empty() ? "" : R"(,"enum":[)" + choices + "]");
    }
}

struct Schema {
    std::string properties, required;

    void add(const Param &param, std::string keywords, bool is_required)
    {
        if (!param.description.empty())
            append_item(keywords, R"("description":)" + json_string(param.description));
        append_item(properties, json_string(param.name) + ":{" + keywords + "}");
        if (is_required)
            append_item(required, json_string(param.name));
    }
    std::string json() const
    {
        return R"({"type":"object","properties":{)" + properties + R"(},"required":[)" + required +
               R"(],"additionalProperties":false})";
    }
};

/* A function with ordinary parameters, as one that takes the request. */
template <class F, std::size_t N> struct Typed {
    using Arguments = typename Signature<F>::Arguments;
    static constexpr std::size_t skipped = [] {
        if constexpr (std::tuple_size_v<Arguments> != 0)
            return std::is_same_v<std::tuple_element_t<0, Arguments>, Event> ? 1 : 0;
        else
            return 0;
    }();
    static_assert(std::tuple_size_v<Arguments> == N + skipped,
                  "params() must name each of the function's parameters, but for an Event&.");
    template <std::size_t I> using At = std::tuple_element_t<I + skipped, Arguments>;

    F function;
    std::array<Param, N> names;

    std::string schema() const
    {
        return schema(std::make_index_sequence<N>());
    }
    Expected<> operator()(Event &request)
    {
        return run(request, std::make_index_sequence<N>());
    }

    template <std::size_t... I> std::string schema(std::index_sequence<I...>) const
    {
        Schema made;
        (made.add(names[I], type_keywords<At<I>>(names[I]), !Is<At<I>, std::optional>::value), ...);
        return made.json();
    }
    template <std::size_t... I> Expected<> run(Event &request, std::index_sequence<I...>)
    {
        [[maybe_unused]] std::tuple read{request.argument(names[I].name).template as<At<I>>()...};
        const Param *unfit = nullptr;
        ((unfit = std::get<I>(read) ? unfit : &names[I]), ...);
        if (unfit)
            return failure("The argument `" + unfit->name + "` is out of range.");
        /* NOLINTNEXTLINE(bugprone-unchecked-optional-access): each was checked above. */
        return respond(request, function, std::move(*std::get<I>(read))...);
    }
};

} // namespace detail

/* ---- Runtimes, cancelling and stores ---- */

/* The I/O thread, the connections and the open stores. Copies are the same runtime, which stops
 * once nothing uses it. */
class Runtime
{
public:
    using Handle = seepient_runtime;

    Runtime() = default;
    explicit Runtime(seepient_runtime *owned)
        : runtime_(detail::share<seepient_runtime_free>(owned))
    {
    }
    static Expected<Runtime> create(const Options &options)
    {
        return detail::make<Runtime>(seepient_runtime_new, options);
    }
    /* Aborts all runs, writes their audit rows and joins the threads. */
    Expected<> close()
    {
        return detail::call(seepient_runtime_close, get());
    }
    seepient_runtime *get() const
    {
        return runtime_.get();
    }

private:
    std::shared_ptr<seepient_runtime> runtime_;
};

/* Aborts every run whose options hold it, now or later. Copies are the same token. */
class Cancel
{
public:
    void trigger() const
    {
        seepient_cancel_trigger(get());
    }
    seepient_cancel *get() const
    {
        return cancel_.get();
    }

private:
    std::shared_ptr<seepient_cancel> cancel_ =
        detail::share<seepient_cancel_free>(seepient_cancel_new());
};

/*
 * Stores of your own. store.h has each method's rules, and Store::run_checks() tries them. They are
 * called one at a time, on a thread of the runtime's. To fail, return an Error or throw.
 */

/* Takes the next row, and returns false when it wants no more. */
template <class... Row> using Visitor = std::function<bool(Row...)>;

struct AuditStore {
    struct Entry {
        std::string_view principal, key, record;
    };
    using Rows = Visitor<std::int64_t /* sequence */, std::string_view /* record */,
                         std::string_view /* hash */>;

    virtual ~AuditStore() = default;
    virtual Expected<> append(const std::vector<Entry> &entries, bool durable) = 0;
    virtual Expected<> query(std::string_view principal, OptionalText run_id, std::int64_t after,
                             const Rows &visit) = 0;

    /* A row's hash, from that of the principal's row before it, if there is one. */
    static std::string link(OptionalText previous, std::int64_t sequence, std::string_view record)
    {
        std::array<char, SEEPIENT_HASH_SIZE> hash{};
        seepient_audit_link(detail::CText(previous), sequence, detail::CText(record), hash.data());
        return hash.data();
    }
};

struct PolicyStore {
    struct Document {
        std::int64_t version = 0; /* 0 if there is none */
        std::string json;         /* may be left out if the version is the known one */
    };

    virtual ~PolicyStore() = default;
    virtual Expected<Document> load(std::string_view principal, std::string_view project,
                                    std::int64_t known_version) = 0;
    virtual Expected<> save(std::string_view principal, std::string_view project,
                            std::int64_t expected_version, std::string_view json) = 0;
};

struct LedgerStore {
    virtual ~LedgerStore() = default;
    virtual Expected<> consume(std::string_view principal, std::string_view key,
                               std::int64_t expires_at) = 0;
    virtual Expected<> revoke(std::string_view principal, std::string_view key,
                              std::int64_t expires_at) = 0;
};

struct CredentialStore {
    virtual ~CredentialStore() = default;
    virtual Expected<std::string> get(std::string_view principal, std::string_view id) = 0;
    virtual Expected<> put(std::string_view principal, std::string_view id,
                           std::string_view value) = 0;
    virtual Expected<> remove(std::string_view principal, std::string_view id) = 0;
    virtual Expected<std::vector<std::string>> list(std::string_view principal) = 0;
};

struct ToolStore {
    struct Change {
        std::string_view slug;
        OptionalText document; /* nothing removes the tool */
        std::int64_t version;  /* the one expected, which you replace with the next */
    };
    using Rows = Visitor<std::string_view /* slug */, std::int64_t /* version */,
                         std::string_view /* document */>;

    virtual ~ToolStore() = default;
    virtual Expected<> get(std::string_view principal, std::string_view slug,
                           const Rows &visit) = 0;
    virtual Expected<> list(std::string_view principal, std::string_view prefix,
                            const Rows &visit) = 0;
    virtual Expected<> save(std::string_view principal, std::vector<Change> &changes) = 0;
};

struct SessionStore {
    struct Addition {
        std::string_view instance;
        std::int64_t expected;
        std::vector<std::string_view> entries;
        std::string_view summary;
        bool durable;
    };
    using Entries = Visitor<std::string_view /* instance */, std::int64_t /* position */,
                            std::string_view /* entry */>;
    using Rows =
        Visitor<std::string_view /* id */, std::int64_t /* rank */, std::string_view /* summary */>;

    virtual ~SessionStore() = default;
    virtual Expected<> append(std::string_view principal, std::string_view id,
                              const Addition &addition) = 0;
    virtual Expected<> read(std::string_view principal, std::string_view id, std::int64_t after,
                            const Entries &visit) = 0;
    virtual Expected<> list(std::string_view principal, std::int64_t before, std::size_t limit,
                            const Rows &visit) = 0;
    virtual Expected<> remove(std::string_view principal, std::string_view id) = 0;
};

namespace detail
{

/* The C methods of a store of type T, which is derived from one of the above. */
template <class T> struct Methods {
    using Text = const char *;
    using Int = std::int64_t;

    template <class F> static seepient_error *with(void *self, F method)
    {
        const Expected<> outcome =
            guarded([&] { return method(**static_cast<std::shared_ptr<T> *>(self)); });
        if (outcome)
            return nullptr;
        const Code code = outcome.error().code();
        return seepient_error_new(
            seepient_status(code == Code::tool_failed ? Code::store_failed : code),
            outcome.error().what());
    }
    template <class F> static auto rows(F visit, void *context)
    {
        return [=](auto... row) -> bool { return visit(context, to_c(row)...); };
    }

    static seepient_audit_methods table(const AuditStore *)
    {
        return {sizeof(seepient_audit_methods),
                [](void *self, std::size_t count, const Text *principals, const Text *keys,
                   const Text *records, bool durable) {
                    return with(self, [&](AuditStore &store) {
                        std::vector<AuditStore::Entry> entries(count);
                        for (std::size_t i = 0; i < count; i++)
                            entries[i] = {principals[i], keys[i], records[i]};
                        return store.append(entries, durable);
                    });
                },
                [](void *self, Text principal, Text run_id, Int after, seepient_audit_visitor visit,
                   void *context) {
                    return with(self, [&](AuditStore &store) {
                        return store.query(principal, run_id, after, rows(visit, context));
                    });
                }};
    }

    static seepient_policy_methods table(const PolicyStore *)
    {
        return {sizeof(seepient_policy_methods),
                [](void *self, Text principal, Text project, Int known, Int *version,
                   seepient_text_visitor visit, void *context) {
                    return with(self, [&](PolicyStore &store) -> Expected<> {
                        const auto found = store.load(principal, project, known);
                        *version = found->version;
                        if (found && *version != 0 && *version != known)
                            visit(context, CText(found->json));
                        return found.error();
                    });
                },
                [](void *self, Text principal, Text project, Int expected, Text json) {
                    return with(self, [&](PolicyStore &store) {
                        return store.save(principal, project, expected, json);
                    });
                }};
    }

    static seepient_ledger_methods table(const LedgerStore *)
    {
        return {sizeof(seepient_ledger_methods),
                [](void *self, Text principal, Text key, Int expires_at) {
                    return with(self, [&](LedgerStore &store) {
                        return store.consume(principal, key, expires_at);
                    });
                },
                [](void *self, Text principal, Text key, Int expires_at) {
                    return with(self, [&](LedgerStore &store) {
                        return store.revoke(principal, key, expires_at);
                    });
                }};
    }

    static seepient_credential_methods table(const CredentialStore *)
    {
        return {
            sizeof(seepient_credential_methods),
            [](void *self, Text principal, Text id, seepient_text_visitor visit, void *context) {
                return with(self, [&](CredentialStore &store) -> Expected<> {
                    const auto found = store.get(principal, id);
                    if (found)
                        visit(context, CText(*found));
                    return found.error();
                });
            },
            [](void *self, Text principal, Text id, Text value) {
                return with(
                    self, [&](CredentialStore &store) { return store.put(principal, id, value); });
            },
            [](void *self, Text principal, Text id) {
                return with(self,
                            [&](CredentialStore &store) { return store.remove(principal, id); });
            },
            [](void *self, Text principal, seepient_text_visitor visit, void *context) {
                return with(self, [&](CredentialStore &store) -> Expected<> {
                    const auto ids = store.list(principal);
                    for (const std::string &id : *ids)
                        if (!visit(context, CText(id)))
                            break;
                    return ids.error();
                });
            }};
    }

    static seepient_tool_methods table(const ToolStore *)
    {
        return {
            sizeof(seepient_tool_methods),
            [](void *self, Text principal, Text slug, seepient_tool_visitor visit, void *context) {
                return with(self, [&](ToolStore &store) {
                    return store.get(principal, slug, rows(visit, context));
                });
            },
            [](void *self, Text principal, Text start, seepient_tool_visitor visit, void *context) {
                return with(self, [&](ToolStore &store) {
                    return store.list(principal, start, rows(visit, context));
                });
            },
            [](void *self, Text principal, std::size_t count, const Text *slugs,
               const Text *documents, Int *versions) {
                return with(self, [&](ToolStore &store) {
                    std::vector<ToolStore::Change> changes(count);
                    for (std::size_t i = 0; i < count; i++)
                        changes[i] = {slugs[i], documents[i], versions[i]};
                    Expected<> saved = store.save(principal, changes);
                    for (std::size_t i = 0; saved && i < std::min(count, changes.size()); i++)
                        versions[i] = changes[i].version;
                    return saved;
                });
            }};
    }

    static seepient_session_methods table(const SessionStore *)
    {
        return {sizeof(seepient_session_methods),
                [](void *self, Text principal, Text id, Text instance, Int expected,
                   std::size_t count, const Text *entries, Text summary, bool durable) {
                    return with(self, [&](SessionStore &store) {
                        return store.append(
                            principal, id,
                            {instance, expected, {entries, entries + count}, summary, durable});
                    });
                },
                [](void *self, Text principal, Text id, Int after, seepient_entry_visitor visit,
                   void *context) {
                    return with(self, [&](SessionStore &store) {
                        return store.read(principal, id, after, rows(visit, context));
                    });
                },
                [](void *self, Text principal, Int before, std::size_t limit,
                   seepient_session_visitor visit, void *context) {
                    return with(self, [&](SessionStore &store) {
                        return store.list(principal, before, limit, rows(visit, context));
                    });
                },
                [](void *self, Text principal, Text id) {
                    return with(self,
                                [&](SessionStore &store) { return store.remove(principal, id); });
                }};
    }
};

} // namespace detail

class Queue;

/* A store to give to Options::store(). Copies are the same store. */
class Store
{
public:
    /* T is derived from one of the six above. */
    template <class T> Store(std::shared_ptr<T> store)
    {
        if (!store)
            return;
        const auto methods = detail::Methods<T>::table(store.get());
        const auto make = maker(methods);
        store_ = detail::share<seepient_store_free>(make(&methods,
                                                         new std::shared_ptr<T>(std::move(store)),
                                                         detail::release<std::shared_ptr<T>>));
    }
    /* One whose calls come to the queue, as `store` requests with this tag. */
    Store(StoreKind kind, Queue &queue, std::uint64_t tag = 0);

    /* The conformance suite. Its error names the first rule that the store breaks. */
    Expected<> run_checks() const
    {
        return detail::call(seepient_store_check, get());
    }
    seepient_store *get() const
    {
        return store_.get();
    }

private:
    template <class M> static auto maker(const M &)
    {
        return std::get<seepient_store *(*)(const M *, void *, seepient_release)>(
            std::tuple(&seepient_store_new_audit, &seepient_store_new_policy,
                       &seepient_store_new_ledger, &seepient_store_new_credentials,
                       &seepient_store_new_tools, &seepient_store_new_sessions));
    }
    std::shared_ptr<seepient_store> store_;
};

/* ---- Options ---- */

/*
 * One JSON document (docs/options.md), and the functions that JSON cannot hold. The first setter
 * that fails is reported by every call that takes the options. Copies are cheap and independent,
 * but share their functions.
 *
 * A function takes an Event& or nothing, and may be move-only. It answers a request by returning
 * text, a number, Json, a Draft, a Verdict, an Error or an Expected of those; or else it returns
 * nothing and answers through the event, which a tool that takes no event need not. If it throws,
 * the request fails with the message.
 */
class Options
{
public:
    Options() = default;
    explicit Options(std::string_view document)
    {
        json(document);
    }
    /* There is no move, so that no restriction is ever lost to one. */
    Options(const Options &) = default;
    Options &operator=(const Options &) = default;

    /* Sets each top-level key of a JSON object; null unsets one. */
    Options &json(std::string_view document)
    {
        return set(seepient_options_set_json, document, nullptr);
    }
    Options &provider(OptionalText name)
    {
        return set(seepient_options_set_provider, name);
    }
    Options &model(OptionalText name)
    {
        return set(seepient_options_set_model, name);
    }
    Options &base_url(OptionalText url)
    {
        return set(seepient_options_set_base_url, url);
    }
    Options &api_key(OptionalText key)
    {
        return set(seepient_options_set_api_key, key);
    }
    Options &system_prompt(OptionalText prompt)
    {
        return set(seepient_options_set_system_prompt, prompt);
    }
    Options &max_steps(std::int64_t steps)
    {
        return set(seepient_options_set_max_steps, steps);
    }
    Options &max_tokens(std::int64_t tokens)
    {
        return set(seepient_options_set_max_tokens, tokens);
    }
    Options &temperature(double degree)
    {
        return set(seepient_options_set_temperature, degree);
    }
    Options &consent_mode(Consent mode)
    {
        return set(seepient_options_set_consent_mode, seepient_consent(mode));
    }
    Options &cwd(OptionalText directory)
    {
        return set(seepient_options_set_cwd, directory);
    }
    Options &state_dir(OptionalText directory)
    {
        return set(seepient_options_set_state_dir, directory);
    }
    Options &principal(OptionalText id)
    {
        return set(seepient_options_set_principal, id);
    }
    Options &output_schema(OptionalText schema)
    {
        return set(seepient_options_set_output_schema, schema);
    }
    Options &secret(std::string_view id, OptionalText value)
    {
        return set(seepient_options_set_secret, id, value);
    }
    Options &image(std::string_view media_type, std::string_view bytes)
    {
        return set(seepient_options_add_image, media_type, bytes.data(), bytes.size());
    }
    Options &runtime(const Runtime &shared)
    {
        return require(shared.get(), "runtime").set(seepient_options_set_runtime, shared.get());
    }
    Options &cancel(const Cancel &token)
    {
        return require(token.get(), "cancel token").set(seepient_options_set_cancel, token.get());
    }
    Options &store(const Store &own)
    {
        return set(seepient_options_set_store, own.get());
    }

    /* A built-in tool, a group of them, or a stored tool. */
    Options &tool(std::string_view name)
    {
        return set(seepient_options_add_tool, name);
    }
    /* Any tool, written as an entry of `tools`. A connector needs no function. */
    template <class F = std::nullptr_t> Options &tool(const Json &entry, F function = nullptr)
    {
        return add(std::move(function), seepient_options_add_tool_json, entry.text);
    }
    /* A host tool. Pass nullptr for the function if you answer its requests from a queue. */
    template <class F>
    Options &tool(std::string_view name, std::string_view description, OptionalText schema,
                  F function, Risk risk = Risk::undeclared)
    {
        return add(std::move(function), seepient_options_add_host_tool, name, description, schema,
                   seepient_risk(risk));
    }
    /* The same, with the schema and the arguments taken from the function's parameters: those of
     * Value::as(), after an Event& if you want one. */
    template <class F, std::size_t N>
    Options &tool(std::string_view name, std::string_view description, std::array<Param, N> names,
                  F function, Risk risk = Risk::undeclared)
    {
        detail::Typed<F, N> typed{std::move(function), std::move(names)};
        const std::string schema = typed.schema();
        return tool(name, description, schema, std::move(typed), risk);
    }
    /* A tool whose function only returns a Draft. */
    template <class F>
    Options &prepared_tool(std::string_view name, std::string_view description, OptionalText schema,
                           Operation allowed, F function)
    {
        return add(std::move(function), seepient_options_add_prepared_tool, name, description,
                   schema, seepient_operations(allowed));
    }
    template <class F, std::size_t N>
    Options &prepared_tool(std::string_view name, std::string_view description,
                           std::array<Param, N> names, Operation allowed, F function)
    {
        detail::Typed<F, N> typed{std::move(function), std::move(names)};
        const std::string schema = typed.schema();
        return prepared_tool(name, description, schema, allowed, std::move(typed));
    }

    /* The function gets `before_run` and then `after_run`, and answers both. */
    template <class F> Options &middleware(std::string_view name, F function)
    {
        return add(std::move(function), seepient_options_add_middleware, name);
    }

    /* For a request, the function replaces the last. For other events it is one more listener,
     * whose exceptions go to whoever dispatched the event. */
    template <class F> Options &on(EventType type, F function)
    {
        handled_.add(type);
        if (type >= EventType::tool)
            return add(std::move(function), seepient_options_on, seepient_event_type(type));
        auto shared = std::make_shared<F>(std::move(function));
        listeners_.emplace_back(type, [shared]([[maybe_unused]] Event &event) {
            if constexpr (std::is_invocable_v<F &, Event &>)
                (void)(*shared)(event);
            else
                (void)(*shared)();
        });
        /* Listeners are called from C++, but the library must know that there is one. */
        return add([] {}, seepient_options_on, seepient_event_type(type));
    }
    /* The function takes the next piece of the answer, as a std::string_view. */
    template <class F> Options &on_text(F function)
    {
        return on(EventType::text,
                  [f = std::move(function)](Event &event) mutable { (void)f(event.text()); });
    }

    const seepient_options *get() const
    {
        return options_.get();
    }

private:
    friend class Event;
    friend class Stream;
    friend const Error *detail::fault_of(const Options &options);

    Options &require(const void *handle, const char *name)
    {
        if (!handle && fault_.code() == Code::ok)
            fault_ = Error(Code::invalid_argument,
                           std::string("The options' ") + name +
                               " is empty. Check that it was made, and not moved from.");
        return *this;
    }
    template <class F, class... A> Options &set(F setter, const A &...arguments)
    {
        if (options_.use_count() > 1)
            options_ = detail::share<seepient_options_free>(seepient_options_copy(get()));
        setter(options_.get(), detail::to_c(arguments)...);
        return *this;
    }
    template <class F, class S, class... A>
    Options &add(F function, S setter, const A &...arguments)
    {
        if constexpr (std::is_null_pointer_v<F>)
            return set(setter, arguments..., nullptr, nullptr, nullptr);
        else
            return set(setter, arguments..., &call_back<F>, new F(std::move(function)),
                       &detail::release<F>);
    }
    template <class F> static void call_back(seepient_event *request, void *user)
    {
        Event event(request, Event::Hold::borrowed);
        F &function = *static_cast<F *>(user);
        const Expected<> outcome =
            detail::guarded([&] { return detail::respond(event, function); });
        if (!outcome)
            seepient_event_fail(request, outcome.error().what());
    }

    /* Shared between copies until one of them is changed. */
    std::shared_ptr<seepient_options> options_ =
        detail::share<seepient_options_free>(seepient_options_new());
    std::vector<std::pair<EventType, std::function<void(Event &)>>> listeners_;
    EventTypes handled_;
    Error fault_;
};

inline const seepient_options *detail::to_c(const Options &options)
{
    return options.get();
}

inline const Error *detail::fault_of(const Options &options)
{
    return options.fault_.code() == Code::ok ? nullptr : &options.fault_;
}

inline void Event::dispatch(const Options &options)
{
    const EventType own = type();
    if (own >= EventType::tool) {
        seepient_event_dispatch(event_, options.get());
        return;
    }
    for (const auto &[wanted, listener] : options.listeners_) {
        if (wanted != own)
            continue;
        Event lent(event_, Hold::borrowed);
        listener(lent);
    }
}

/* ---- Runs and queues ---- */

/* A run that sends its events to a queue. Destroying it aborts the run. */
class Run
{
public:
    using Handle = seepient_run;

    Run() = default;
    explicit Run(seepient_run *owned) : run_(owned)
    {
    }
    explicit operator bool() const
    {
        return run_ != nullptr;
    }
    std::string_view id() const
    {
        return seepient_run_id(get());
    }
    /* From any thread. The run still ends with a `done` event. */
    void abort() const
    {
        seepient_run_abort(get());
    }
    seepient_run *get() const
    {
        return run_.get();
    }

private:
    detail::Owned<seepient_run, seepient_run_free> run_;
};

/* Walks the events of a Source. Each lasts until the next, unless you move it away. */
template <class Source> class EventIterator
{
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Event;
    using difference_type = std::ptrdiff_t;
    using pointer = Event *;
    using reference = Event &;

    EventIterator() = default;
    explicit EventIterator(Source &source) : source_(&source)
    {
        ++*this;
    }
    Event &operator*() const
    {
        return source_->current_;
    }
    Event *operator->() const
    {
        return &source_->current_;
    }
    EventIterator &operator++()
    {
        if (!source_->advance())
            source_ = nullptr;
        return *this;
    }
    void operator++(int)
    {
        ++*this;
    }
    bool operator==(const EventIterator &other) const
    {
        return source_ == other.source_;
    }
    bool operator!=(const EventIterator &other) const
    {
        return source_ != other.source_;
    }

private:
    Source *source_ = nullptr;
};

/* The events of any number of runs. Destroying it aborts them. */
class Queue
{
    struct State {
        detail::Owned<seepient_queue, seepient_queue_free> queue{seepient_queue_new()};
        std::atomic<std::ptrdiff_t> running{0};

        Event next(std::int32_t timeout_ms,
                   decltype(&seepient_queue_next) wait = seepient_queue_next)
        {
            Event event(wait(queue.get(), timeout_ms));
            if (event && event.type() == EventType::done)
                running--;
            return event;
        }
    };

public:
    /* A range. Leaving its loop early loses no event. */
    class Events
    {
    public:
        EventIterator<Events> begin()
        {
            return EventIterator<Events>(*this);
        }
        EventIterator<Events> end()
        {
            return {};
        }

    private:
        friend class Queue;
        friend class EventIterator<Events>;

        Events(std::shared_ptr<State> state, bool waits, std::optional<Options> options)
            : state_(std::move(state)), options_(std::move(options)), waits_(waits)
        {
        }
        bool advance()
        {
            current_ = state_ ? state_->next(waits_ && state_->running > 0 ? -1 : 0) : Event();
            if (current_ && options_)
                current_.dispatch(*options_);
            return bool(current_);
        }

        std::shared_ptr<State> state_;
        std::optional<Options> options_;
        Event current_;
        bool waits_;
    };

    explicit Queue(EventTypes wanted = EventTypes::all())
    {
        for (seepient_event_type type = 1; type < 64; type++)
            if (!wanted.has(EventType(type)))
                seepient_queue_mute(get(), type);
    }
    Queue(Queue &&) = default;
    Queue &operator=(Queue &&) = default;

    /* The events that are there now, for a frame. With options, each is dispatched before you get
     * it; without, requests are yours to answer. */
    Events poll(std::optional<Options> options = {})
    {
        return {state_, false, std::move(options)};
    }
    /* The same, but it waits until every run on the queue is done. For one reader at a time. */
    Events events(std::optional<Options> options = {})
    {
        return {state_, true, std::move(options)};
    }

    /* One event, which is empty if none came in time. */
    Event next()
    {
        return state_ ? state_->next(-1) : Event();
    }
    Event next(std::chrono::milliseconds timeout)
    {
        return state_ ? state_->next(detail::timeout_ms(timeout)) : Event();
    }
    /* The same, but the thread may do the runtime's I/O meanwhile, and may return sooner. */
    Event work(std::chrono::milliseconds timeout)
    {
        return state_ ? state_->next(detail::timeout_ms(timeout), seepient_queue_work) : Event();
    }
    /* The open request with this id, or an empty event. */
    Event find_request(std::uint64_t id)
    {
        return Event(seepient_queue_find_request(get(), id));
    }
    /* Readable while events wait. Do not read or close it. */
    int fd()
    {
        return seepient_queue_fd(get());
    }

    /* Starts a run of one prompt, and returns at once. Its events have the tag. */
    Expected<Run> start(std::string_view prompt, const Options &options, std::uint64_t tag = 0)
    {
        return launch(tag, seepient_start, prompt, options);
    }
    seepient_queue *get() const
    {
        return state_ ? state_->queue.get() : nullptr;
    }

private:
    friend class Agent;
    friend class Stream;

    template <class F, class... A>
    Expected<Run> launch(std::uint64_t tag, F function, const A &...arguments)
    {
        Expected<Run> run = detail::make<Run>(function, arguments..., get(), tag);
        if (run)
            state_->running++;
        return run;
    }

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

inline Store::Store(StoreKind kind, Queue &queue, std::uint64_t tag)
    : store_(detail::share<seepient_store_free>(
          seepient_store_new_requests(seepient_store_kind(kind), queue.get(), tag)))
{
}

/* One run as a range that blocks. Each event goes to the options' functions, and then to you.
 * Destroying it aborts the run and waits for its end, so that its agent is free again. */
class Stream
{
public:
    Stream() = default;
    Stream(Stream &&) = default;
    Stream &operator=(Stream &&other) noexcept
    {
        if (this != &other) {
            stop();
            live_ = std::move(other.live_);
            current_ = std::move(other.current_);
        }
        return *this;
    }
    ~Stream()
    {
        stop();
    }

    EventIterator<Stream> begin()
    {
        return EventIterator<Stream>(*this);
    }
    EventIterator<Stream> end()
    {
        return {};
    }
    /* Runs it to its end, if the loop has not. */
    Expected<Result> result()
    {
        while (advance()) {
        }
        if (live_ && live_->ended)
            return live_->result;
        return Error(Code::invalid_argument,
                     "The stream is empty. Check that it started, and in this process.");
    }
    /* From any thread. */
    void abort() const
    {
        if (live_)
            live_->run.abort();
    }

private:
    friend class Agent;
    friend class EventIterator<Stream>;
    friend Expected<Stream> stream(std::string_view, const Options &, EventTypes);

    struct Live {
        Options options;
        Queue queue;
        Run run;
        Expected<Result> result;
        bool ended;
    };

    template <class F, class... A>
    static Expected<Stream> open(const Options &options, EventTypes wanted, F function,
                                 const A &...arguments)
    {
        EventTypes needed = options.handled_;
        for (seepient_event_type type = 1; type < SEEPIENT_REQUEST_TOOL; type++)
            if (wanted.has(EventType(type)))
                needed.add(EventType(type));
        Stream made;
        made.live_.reset(new Live{options, Queue(needed), {}, Result(), false});
        Expected<Run> run = made.live_->queue.launch(0, function, arguments...);
        if (!run)
            return run.error();
        made.live_->run = std::move(*run);
        return Expected<Stream>(std::move(made));
    }
    bool pull()
    {
        current_ = live_ && live_->run && !live_->ended ? live_->queue.next() : Event();
        if (current_.type() == EventType::done) {
            live_->result = current_.result();
            live_->ended = true;
        }
        return bool(current_);
    }
    bool advance()
    {
        if (!pull())
            return false;
        current_.dispatch(live_->options);
        return true;
    }
    void stop()
    {
        if (!live_ || !live_->run || live_->ended)
            return;
        live_->run.abort();
        for (Event event; (event = live_->queue.next()) && event.type() != EventType::done;) {
        }
    }

    std::unique_ptr<Live> live_;
    Event current_;
};

/* Starts a run of one prompt, whose events you loop over. */
inline Expected<Stream> stream(std::string_view prompt, const Options &options = {},
                               EventTypes wanted = EventTypes::all())
{
    return Stream::open(options, wanted, seepient_start, prompt, options);
}

namespace detail
{

inline Expected<Result> finish(Expected<Stream> started)
{
    return started ? started->result() : started.error();
}

} // namespace detail

/* Runs one prompt to its end, calling the options' functions on this thread. Only a whole answer
 * counts as success. */
inline Expected<Result> ask(std::string_view prompt, const Options &options = {})
{
    return detail::finish(stream(prompt, options, {}));
}

/* ---- Agents ---- */

/* Keeps a conversation from turn to turn; see run.h, session.h and suspend.h. */
class Agent
{
public:
    Agent() = default;
    static Expected<Agent> create(const Options &options = {})
    {
        return open(options, seepient_create, options);
    }
    /* With the defaults of a plain chat: no built-in tools, and nothing on disk. */
    static Expected<Agent> create_chat(const Options &options = {})
    {
        return open(options, seepient_create_chat, options);
    }
    /* For a session that must exist. */
    static Expected<Agent> open_session(const Options &options, std::string_view id)
    {
        return open(options, seepient_session_resume, options, id);
    }
    /* For a suspended run, from sessions::snapshot(). */
    static Expected<Agent> open_snapshot(const Options &options, std::string_view json)
    {
        return open(options, seepient_snapshot_open, options, detail::data(json), json.size());
    }
    /* Another agent with this conversation, saved as a new session if you name one. */
    Expected<Agent> fork(OptionalText session_id = {})
    {
        return open(options_, seepient_agent_fork, get(), session_id);
    }

    /* A turn: to its end, as a range, or into a queue. */
    Expected<Result> chat(std::string_view prompt)
    {
        return detail::finish(stream(prompt, {}));
    }
    Expected<Stream> stream(std::string_view prompt, EventTypes wanted = EventTypes::all())
    {
        return Stream::open(options_, wanted, seepient_agent_start, get(), prompt);
    }
    Expected<Run> start(std::string_view prompt, Queue &queue, std::uint64_t tag = 0)
    {
        return queue.launch(tag, seepient_agent_start, get(), prompt);
    }

    /* The same three for going on with a suspended run. */
    Expected<Result> resume()
    {
        return detail::finish(stream_resume({}));
    }
    Expected<Stream> stream_resume(EventTypes wanted = EventTypes::all())
    {
        return Stream::open(options_, wanted, seepient_agent_start_resume, get());
    }
    Expected<Run> start_resume(Queue &queue, std::uint64_t tag = 0)
    {
        return queue.launch(tag, seepient_agent_start_resume, get());
    }
    Expected<> cancel_suspended()
    {
        return detail::call(seepient_agent_cancel_suspended, get());
    }

    /* These work during a turn, from any thread. */
    Expected<> steer(std::string_view message)
    {
        return detail::call(seepient_agent_steer, get(), message);
    }
    void abort()
    {
        seepient_agent_abort(get());
    }
    Expected<Usage> usage() const
    {
        const Expected<Value> total = detail::make(seepient_agent_usage, get());
        return {total.error(), Usage::from(*total)};
    }
    Expected<Value> grants() const
    {
        return detail::make(seepient_agent_grants, get());
    }
    Expected<> revoke(std::string_view grant_id)
    {
        return detail::call(seepient_agent_revoke_grant, get(), grant_id);
    }

    /* These give Code::busy during a turn. */
    Expected<Value> history() const
    {
        return detail::make(seepient_agent_history, get());
    }
    Expected<> clear()
    {
        return detail::call(seepient_agent_clear, get());
    }
    Expected<Value> export_conversation() const
    {
        return detail::make(seepient_agent_export, get());
    }
    Expected<> import_conversation(std::string_view json)
    {
        return detail::call(seepient_agent_import, get(), detail::data(json), json.size());
    }
    Expected<> add_image(std::string_view media_type, std::string_view bytes)
    {
        return detail::call(seepient_agent_add_image, get(), media_type, detail::data(bytes),
                            bytes.size());
    }
    Expected<> set_system_prompt(OptionalText prompt)
    {
        return detail::call(seepient_agent_set_system_prompt, get(), prompt);
    }
    Expected<> switch_model(std::string_view json)
    {
        return detail::call(seepient_agent_switch_model, get(), json);
    }
    Expected<> select_tools(const std::vector<std::string> &names)
    {
        return detail::call(seepient_agent_select_tools, get(), detail::CTexts(names).get(),
                            names.size());
    }
    Expected<> select_all_tools()
    {
        return detail::call(seepient_agent_select_tools, get(), nullptr, std::size_t{0});
    }
    Expected<Value> providers() const
    {
        return detail::make(seepient_agent_providers, get());
    }
    Expected<> update_providers(std::string_view json)
    {
        return detail::call(seepient_agent_update_providers, get(), json);
    }

    /* Those that it was made with, to dispatch its events from a queue. */
    const Options &options() const
    {
        return options_;
    }
    seepient_agent *get() const
    {
        return agent_.get();
    }

private:
    template <class F, class... A>
    static Expected<Agent> open(const Options &options, F function, const A &...arguments)
    {
        Agent made;
        made.options_ = options;
        seepient_agent *handle = nullptr;
        const Expected<> outcome = detail::call(function, arguments..., &handle);
        made.agent_.reset(handle);
        return {outcome.error(), std::move(made)};
    }

    detail::Owned<seepient_agent, seepient_agent_free> agent_;
    Options options_;
};

/* ---- Looking after what is stored. These block; the options choose the stores and principal. ----
 */

/* session.h and suspend.h */
namespace sessions
{

inline Expected<Value> list(const Options &options, std::int64_t after = 0,
                            std::int64_t limit = 100)
{
    return detail::make(seepient_session_list, options, after, limit);
}

inline Expected<> remove(const Options &options, std::string_view id)
{
    return detail::call(seepient_session_delete, options, id);
}

inline Expected<Value> snapshot(const Options &options, std::string_view id)
{
    return detail::make(seepient_snapshot_take, options, id);
}

} // namespace sessions

/* suspend.h and admin.h */
namespace approvals
{

inline Expected<Value> list(const Options &options, std::int64_t after = 0,
                            std::int64_t limit = 100)
{
    return detail::make(seepient_approval_list, options, after, limit);
}

inline Expected<Value> allow(const Options &options, std::string_view digest)
{
    return detail::make(seepient_approval_allow, options, digest);
}

inline Expected<Value> deny(const Options &options, std::string_view digest,
                            OptionalText message = {})
{
    return detail::make(seepient_approval_deny, options, digest, message);
}

inline Expected<> revoke(const Options &options, std::string_view digest)
{
    return detail::call(seepient_approval_revoke, options, digest);
}

} // namespace approvals

/* suspend.h */
namespace webhooks
{

inline Expected<Value> deliver(const Options &options, std::uint64_t request_id,
                               std::string_view answer)
{
    return detail::make(seepient_webhook_deliver, options, request_id, answer, false);
}

inline Expected<Value> fail(const Options &options, std::uint64_t request_id,
                            std::string_view message)
{
    return detail::make(seepient_webhook_deliver, options, request_id, message, true);
}

} // namespace webhooks

/* admin.h */
namespace audit
{

inline Expected<Value> list(const Options &options, OptionalText run_id = {},
                            std::int64_t after = 0, std::int64_t limit = 100)
{
    return detail::make(seepient_audit_list, options, run_id, after, limit);
}

/* A broken trail is an error that still has its report. */
inline Expected<Value> verify(const Options &options, OptionalText head = {})
{
    return detail::make(seepient_audit_verify, options, head);
}

} // namespace audit

namespace grants
{

inline Expected<Value> list(const Options &options)
{
    return detail::make(seepient_grant_list, options);
}

inline Expected<> revoke(const Options &options, std::string_view id)
{
    return detail::call(seepient_grant_revoke, options, id);
}

} // namespace grants

namespace credentials
{

inline Expected<> set(const Options &options, std::string_view id, std::string_view value)
{
    return detail::call(seepient_credential_set, options, id, value);
}

inline Expected<> remove(const Options &options, std::string_view id)
{
    return detail::call(seepient_credential_remove, options, id);
}

inline Expected<Value> list(const Options &options)
{
    return detail::make(seepient_credential_list, options);
}

} // namespace credentials

namespace models
{

inline Expected<Value> list(const Options &options, OptionalText provider = {})
{
    return detail::make(seepient_model_list, options, provider);
}

inline Expected<Value> resolve(const Options &options)
{
    return detail::make(seepient_model_resolve, options);
}

inline Expected<> update_providers(const Options &options, std::string_view json)
{
    return detail::call(seepient_providers_update, options, json);
}

} // namespace models

inline Expected<Value> explain(const Options &options, OptionalText tool, OptionalText draft = {})
{
    return detail::make(seepient_explain, options, tool, draft);
}

inline Expected<Value> undo(const Options &options, OptionalText run_id = {})
{
    return detail::make(seepient_undo, options, run_id);
}

inline Expected<Value> doctor(const Options &options)
{
    return detail::make(seepient_doctor, options);
}

/* tools.h */
namespace tools
{

inline Expected<Value> create(const Options &options, std::string_view definition)
{
    return detail::make(seepient_tool_create, options, definition);
}

inline Expected<Value> get(const Options &options, std::string_view slug)
{
    return detail::make(seepient_tool_get, options, slug);
}

inline Expected<Value> list(const Options &options, OptionalText pattern = {})
{
    return detail::make(seepient_tool_list, options, pattern);
}

inline Expected<Value> update(const Options &options, std::string_view definition,
                              bool keep_secrets = false)
{
    return detail::make(seepient_tool_update, options, definition, keep_secrets);
}

inline Expected<Value> remove(const Options &options, std::string_view pattern)
{
    return detail::make(seepient_tool_delete, options, pattern);
}

inline Expected<Value> set_secret(const Options &options, std::string_view pattern,
                                  std::string_view name, std::string_view value)
{
    return detail::make(seepient_tool_secret_set, options, pattern, name, value);
}

inline Expected<Value> remove_secret(const Options &options, std::string_view pattern,
                                     std::string_view name)
{
    return detail::make(seepient_tool_secret_remove, options, pattern, name);
}

inline Expected<Value> list_secrets(const Options &options, OptionalText pattern = {})
{
    return detail::make(seepient_tool_secret_list, options, pattern);
}

inline Expected<Value> test(const Options &options, std::string_view slug, OptionalText input = {},
                            OptionalText secrets = {})
{
    return detail::make(seepient_tool_test, options, slug, nullptr, input, secrets);
}

inline Expected<Value> test_definition(const Options &options, std::string_view definition,
                                       OptionalText input = {}, OptionalText secrets = {})
{
    return detail::make(seepient_tool_test, options, nullptr, definition, input, secrets);
}

inline Expected<Value> validate(const Options &options, std::string_view slug,
                                OptionalText input = {})
{
    return detail::make(seepient_tool_validate, options, slug, nullptr, input);
}

inline Expected<Value> validate_definition(const Options &options, std::string_view definition,
                                           OptionalText input = {})
{
    return detail::make(seepient_tool_validate, options, nullptr, definition, input);
}

inline Expected<Value> import_openapi(const Options &options, std::string_view document,
                                      OptionalText settings = {})
{
    return detail::make(seepient_tool_import, options, document, settings);
}

} // namespace tools

namespace mcp
{

inline Expected<Value> list(const Options &options)
{
    return detail::make(seepient_mcp_list, options);
}

inline Expected<Value> call(const Options &options, std::string_view tool, OptionalText input = {})
{
    return detail::make(seepient_mcp_call, options, tool, input);
}

inline Expected<> login(const Options &options, std::string_view server)
{
    return detail::call(seepient_mcp_login, options, server);
}

inline Expected<> logout(const Options &options, std::string_view server)
{
    return detail::call(seepient_mcp_logout, options, server);
}

} // namespace mcp

/* observe.h */
inline Expected<> flush_telemetry(const Options &options, std::chrono::milliseconds timeout)
{
    return detail::call(seepient_telemetry_flush, options, detail::timeout_ms(timeout));
}

} // namespace seepient

#endif
