#include "providers/fault.h"

#include "base/json_write.h"
#include "base/utf8.h"

enum { MAX_MESSAGE_SIZE = 2000 };

static const struct {
    const char *name, *remedy;
} kinds[] = {
    [SP_FAULT_NONE] = {"", ""},
    [SP_FAULT_AUTH] = {"auth", "Check the account's API key, and that it may use this model."},
    [SP_FAULT_QUOTA] = {"quota", "Add credit or raise the quota, or use another account."},
    [SP_FAULT_NOT_FOUND] = {"not_found", "Check the model's name and the account's baseUrl."},
    [SP_FAULT_REQUEST] = {"request", "Change the option or input that it names, or the model."},
    [SP_FAULT_CONTEXT] = {"context", "Shorten the prompt or the history, or use a model with a "
                                     "larger context window."},
    [SP_FAULT_PROTOCOL] = {"protocol", "Check the account's baseUrl and protocol."},
    [SP_FAULT_RATE_LIMIT] = {"rate_limit", "Try again later, or make fewer calls at once."},
    [SP_FAULT_OVERLOADED] = {"overloaded", "Try again later, or add a fallback model."},
    [SP_FAULT_SERVER] = {"server", "Try again later, or add a fallback model."},
    [SP_FAULT_TIMEOUT] = {"timeout", "Try again, or allow it more time."},
    [SP_FAULT_NETWORK] = {"network", "Check the baseUrl, and that the server can be reached."},
    [SP_FAULT_TRUNCATED] = {"truncated", "Try again; if it recurs, check the account's protocol."},
    [SP_FAULT_MALFORMED] = {"malformed", "Try again, or use another model."},
};

/* Vendors share no codes, so these are found in an error's message and codes, in any case. */
static const char *const context_words[] = {"context_length_exceeded",
                                            "context length",
                                            "context window",
                                            "context size",
                                            "context limit",
                                            "exceed_context_size",
                                            "prompt is too long",
                                            "input is too long",
                                            "prompt too long",
                                            "maximum prompt length",
                                            "prompt exceeds max length",
                                            "exceeds the maximum number of tokens",
                                            "reduce the length of the messages",
                                            "maximum model length",
                                            "exceeded model token limit",
                                            "range of input length",
                                            "input tokens exceed",
                                            "request_too_large",
                                            NULL};
static const char *const quota_words[] = {"insufficient_quota",
                                          "credit balance",
                                          "insufficient balance",
                                          "insufficient credits",
                                          "billing_hard_limit",
                                          "billing_error",
                                          "billing_not_active",
                                          "spending limit",
                                          "api usage limits",
                                          "limit: 0,",
                                          "PerDayPer",
                                          NULL};
static const char *const auth_words[] = {
    "api key not valid", "incorrect api key",    "invalid api key",  "invalid_api_key",
    "api key expired",   "authentication_error", "permission_error", NULL};
static const char *const garbled_words[] = {"tool_use_failed", "output_parse_failed",
                                            "failed to parse tool call", NULL};
static const char *const lasting_words[] = {"--jinja", "is not supported", "unsupported param",
                                            NULL};

/* The status that an error in a stream would have had on its own. */
static const struct {
    const char *word;
    int status;
} twins[] = {
    {"overloaded", 529},
    {"rate_limit", 429},
    {"rate limit", 429},
    {"too_many_requests", 429},
    {"resource_exhausted", 429},
    {"unavailable", 503},
    {"timeout", 504},
    {"not_found", 404},
    {"invalid_", 400},
    {"bad_request", 400},
    {"_policy", 400},
    {"content_filter", 400},
};

/* A cut falls between words, so that it leaves no half of a secret, which redaction would miss. */
static sp_text shorten(sp_text text)
{
    if (text.length > MAX_MESSAGE_SIZE) {
        size_t end = MAX_MESSAGE_SIZE;
        while (end && (int8_t)text.data[end] > ' ' && text.data[end] != '"')
            end--;
        text.length = sp_utf8_boundary(text, end);
    }
    while (text.length && (uint8_t)text.data[text.length - 1] <= ' ')
        text.length--;
    return text;
}

sp_error *sp_fault_attach(sp_error *error, sp_fault fault)
{
    sp_buf details = {0};
    sp_put_object(&details, NULL);
    sp_put_string(&details, "kind", kinds[fault.kind].name);
    if (fault.http_status)
        sp_put_integer(&details, "httpStatus", fault.http_status);
    if (fault.wait_ms)
        sp_put_integer(&details, "retryAfterMs", fault.wait_ms);
    sp_end_object(&details);
    if (details.failed)
        sp_error_free(error);
    error = details.failed ? sp_error_no_memory() : sp_error_with_details(error, details.data);
    sp_buf_free(&details);
    return error;
}

sp_error *sp_fault_new(sp_fault fault, const char *format, ...)
{
    sp_buf words = {0};
    va_list arguments;
    va_start(arguments, format);
    sp_buf_vformat(&words, format, arguments);
    va_end(arguments);

    sp_buf message = {.failed = words.failed};
    sp_utf8_display(&message, shorten(sp_buf_text(&words)), true);
    sp_buf_free(&words);
    bool has_stop = message.length && strchr(".!?", message.data[message.length - 1]);
    sp_buf_format(&message, "%s %s", has_stop ? "" : ".", kinds[fault.kind].remedy);
    sp_error *error = sp_error_from_buf(fault.kind == SP_FAULT_CONTEXT ? SEEPIENT_CONTEXT_OVERFLOW
                                                                       : SEEPIENT_PROVIDER_ERROR,
                                        &message);
    return sp_fault_attach(sp_error_retryable(error, fault.kind >= SP_FAULT_RATE_LIMIT), fault);
}

sp_fault sp_fault_of(const sp_error *error)
{
    sp_fault fault = {0};
    sp_json *details = NULL;
    if (error && error->details)
        sp_error_free(sp_json_parse_lenient(sp_text_of(error->details), &details));
    for (size_t kind = 1; kind < SP_COUNT(kinds); kind++)
        if (sp_equal(sp_json_get_string(details, "kind"), kinds[kind].name))
            fault = (sp_fault){(sp_fault_kind)kind, (int)sp_json_get_integer(details, "httpStatus"),
                               sp_json_get_integer(details, "retryAfterMs")};
    sp_json_free(details);
    return fault;
}

static bool mentions(const char *clues, const char *const *words)
{
    while (*words && !strcasestr(clues, *words))
        words++;
    return *words != NULL;
}

static sp_fault_kind classify(int status, const char *clues)
{
    if (status == 402 || mentions(clues, quota_words))
        return SP_FAULT_QUOTA;
    if (status == 429)
        return SP_FAULT_RATE_LIMIT;
    if (status == 401 || status == 403 || status == 407 || mentions(clues, auth_words))
        return SP_FAULT_AUTH;
    if (mentions(clues, context_words))
        return SP_FAULT_CONTEXT;
    if (mentions(clues, garbled_words))
        return SP_FAULT_MALFORMED;
    if (status == 404)
        return SP_FAULT_NOT_FOUND;
    if (status == 408 || status == 504)
        return SP_FAULT_TIMEOUT;
    if (status == 498 || status == 503 || status == 529)
        return SP_FAULT_OVERLOADED;
    if (status == 405 || (status && status < 400))
        return SP_FAULT_PROTOCOL;
    bool is_passing = !status || status == 409 || (status >= 499 && status != 501);
    return is_passing && !mentions(clues, lasting_words) ? SP_FAULT_SERVER : SP_FAULT_REQUEST;
}

/* Reads such as "48.9s", "20ms", "1m30s" and "6 seconds". */
static int64_t read_duration(const char *text)
{
    const double most = 1e12;
    double total = 0;
    while (*text >= '0' && *text <= '9') {
        double amount = 0;
        for (; *text >= '0' && *text <= '9'; text++)
            amount = amount * 10 + (*text - '0');
        text += *text == '.';
        for (double place = 1; *text >= '0' && *text <= '9'; text++)
            amount += (*text - '0') / (place *= 10);
        text += *text == ' ';
        bool is_milli = strncmp(text, "ms", 2) == 0 || strncmp(text, "milli", 5) == 0;
        if (!*text || !strchr("hms", *text))
            break;
        total += amount * (is_milli ? 1 : *text == 's' ? 1e3 : *text == 'm' ? 60e3 : 3600e3);
        text++;
    }
    return (int64_t)(SP_MIN(total, most) + 0.5);
}

static int64_t find_wait(const sp_json *error, const char *message)
{
    static const char *const leads[] = {"try again in ", "retry in ", "retry after "};
    SP_JSON_EACH (detail, sp_json_get(error, "details"))
        if (sp_json_get_string(detail, "retryDelay"))
            return read_duration(sp_json_get_string(detail, "retryDelay"));
    for (size_t i = 0; i < SP_COUNT(leads); i++) {
        const char *lead = strcasestr(message, leads[i]);
        if (lead)
            return read_duration(lead + strlen(leads[i]));
    }
    return 0;
}

static int find_twin(const sp_json *error, const char *clues)
{
    static const char *const keys[] = {"code", "status", "status_code"};
    for (size_t i = 0; i < SP_COUNT(keys); i++) {
        const sp_json *value = sp_json_get(error, keys[i]);
        const char *text = sp_json_string(value);
        int64_t status = text ? strtoll(text, NULL, 10) : sp_json_get_integer(error, keys[i]);
        if (status >= 400 && status < 600)
            return (int)status;
    }
    for (size_t i = 0; i < SP_COUNT(twins); i++)
        if (strcasestr(clues, twins[i].word))
            return twins[i].status;
    return 0;
}

static void add_message(sp_buf *out, const sp_json *error)
{
    static const char *const keys[] = {"message", "error", "detail"};
    const sp_json *message = NULL;
    for (size_t i = 0; i < SP_COUNT(keys) && !sp_json_is_set(message); i++)
        message = sp_json_get(error, keys[i]);
    if (!sp_json_is_set(message))
        message = error;
    if (sp_json_string(message))
        sp_buf_add(out, sp_json_string(message));
    else
        sp_put_json(out, NULL, message);

    /* OpenRouter keeps the words of the vendor behind it here. */
    const char *raw = sp_json_get_string(sp_json_get(error, "metadata"), "raw");
    if (raw)
        sp_buf_format(out, " (%s)", raw);
}

/* Of a web page, only the title is worth reading. */
static void add_text(sp_buf *out, sp_text body)
{
    const char *title = body.length ? memmem(body.data, body.length, "<title>", 7) : NULL;
    if (title) {
        title += strlen("<title>");
        const char *end = memchr(title, '<', (size_t)(body.data + body.length - title));
        body = (sp_text){title, end ? (size_t)(end - title) : 0};
    }
    sp_buf_append(out, body.data, SP_MIN(body.length, SP_FAULT_MAX_BODY));
}

static void add_codes(sp_buf *out, const sp_json *error)
{
    static const char *const keys[] = {"type", "code", "status"};
    for (size_t i = 0; i < SP_COUNT(keys); i++)
        sp_buf_format(out, " %s", sp_text_of(sp_json_get_string(error, keys[i])).data);
    SP_JSON_EACH (detail, sp_json_get(error, "details"))
        SP_JSON_EACH (violation, sp_json_get(detail, "violations"))
            sp_buf_format(out, " %s", sp_text_of(sp_json_get_string(violation, "quotaId")).data);
}

static sp_error *describe(int status, const sp_json *json, sp_text body)
{
    if (sp_json_type(json) == SEEPIENT_TYPE_ARRAY && sp_json_first(json))
        json = sp_json_first(json);
    const sp_json *inner = sp_json_get(json, "error");
    const sp_json *error = sp_json_type(inner) == SEEPIENT_TYPE_OBJECT ? inner : json;
    sp_buf clues = {0};
    if (json)
        add_message(&clues, error);
    else
        add_text(&clues, body);
    int length = (int)clues.length;
    add_codes(&clues, error);

    const char *text = sp_buf_string(&clues);
    sp_fault fault = {.http_status = status ? status : find_twin(error, text),
                      .wait_ms = find_wait(error, text)};
    fault.kind = classify(fault.http_status, text);
    const char *colon = length ? ": " : "";
    sp_error *made =
        clues.failed ? sp_error_no_memory()
        : status ? sp_fault_new(fault, "The provider answered HTTP %d%s%.*s", status, colon, length,
                                text)
                 : sp_fault_new(fault, "The provider reported an error%s%.*s", colon, length, text);
    sp_buf_free(&clues);
    return made;
}

sp_error *sp_fault_from_http(int status, sp_text body)
{
    sp_json *json = NULL;
    sp_error *error = body.length ? sp_json_parse_lenient(body, &json) : NULL;
    if (error && error->status == SEEPIENT_NO_MEMORY)
        return error;
    sp_error_free(error);
    error = describe(status, json, body);
    sp_json_free(json);
    return error;
}

sp_error *sp_fault_from_event(const sp_json *event)
{
    return describe(0, event, sp_text_of(""));
}
