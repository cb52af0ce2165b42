/* Each method's arguments as JSON, and its answer back again. docs/stores.md has the table. */
#include "stores/requests/call.h"
#include "stores/requests/requests.h"

enum { AUDIT_PAGE = 1024, SESSION_PAGE = 256 };

#define ANSWER(key, type, member, ...) SP_FIELD(key, type, sp_store_answer, member, __VA_ARGS__)

/* The fields of an answer of rows, whose keys are these. */
#define ROWS(fields, number_key, name_key, text_key)                                               \
    static const sp_field fields##_row[] = {                                                       \
        SP_FIELD(number_key, INTEGER, sp_store_row, number, .min = 1, .max = (double)INT64_MAX,    \
                 .required = true),                                                                \
        SP_FIELD(name_key, STRING, sp_store_row, name, .required = true),                          \
        SP_FIELD(text_key, STRING, sp_store_row, text, .required = true),                          \
        {0}};                                                                                      \
    static const sp_shape fields##_shape = {fields##_row, sizeof(sp_store_row)};                   \
    static const sp_field fields[] = {ANSWER("rows", LIST, rows, .shape = &fields##_shape), {0}}

ROWS(audit_rows, "sequence", "hash", "record");
ROWS(tool_rows, "version", "slug", "document");
ROWS(entry_rows, "position", "instance", "entry");
ROWS(session_rows, "rank", "id", "summary");

/* The visitors of tools, entries and sessions are all of this type. */
typedef seepient_entry_visitor row_visitor;

static sp_error *send_plain(sp_store_call *call)
{
    return sp_store_call_end(call, sp_store_call_send(call, NULL));
}

static sp_error *send_for_rows(sp_store_call *call, const sp_field *fields, row_visitor visit,
                               void *context)
{
    sp_error *error = sp_store_call_send(call, fields);
    const sp_store_row *rows = call->answer.rows.items;
    for (size_t i = 0; !error && i < call->answer.rows.count; i++)
        if (!visit(context, rows[i].name, rows[i].number, rows[i].text))
            break;
    return sp_store_call_end(call, error);
}

/* Reads a log a page at a time, since all of it may not fit in memory. */
typedef struct {
    const char *method, *key, *value;
    const sp_field *fields;
    int64_t page, after;
    row_visitor visit;
    void *context;
} reading;

static sp_error *read_pages(void *self, const char *principal, reading log)
{
    sp_error *error = NULL;
    for (bool goes_on = true; goes_on && !error;) {
        sp_store_call call = sp_store_call_begin(self, log.method, principal);
        sp_put_string(&call.json, log.key, log.value);
        sp_put_integer(&call.json, "after", log.after);
        sp_put_integer(&call.json, "limit", log.page);
        error = sp_store_call_send(&call, log.fields);
        const sp_store_row *rows = call.answer.rows.items;
        goes_on = call.answer.rows.count;
        for (size_t i = 0; !error && goes_on && i < call.answer.rows.count; i++) {
            if (rows[i].number <= log.after)
                error = sp_store_call_fault(&call, "must have the rows past `after`, in order.");
            else
                goes_on = log.visit(log.context, rows[i].name, rows[i].number, rows[i].text);
            log.after = rows[i].number;
        }
        sp_store_call_end(&call, NULL);
    }
    return error;
}

static sp_error *audit_append(void *self, size_t count, const char *const *principals,
                              const char *const *keys, const char *const *records, bool durable)
{
    sp_store_call call = sp_store_call_begin(self, "append", NULL);
    sp_put_array(&call.json, "rows");
    for (size_t i = 0; i < count; i++) {
        sp_put_object(&call.json, NULL);
        sp_put_string(&call.json, "principal", principals[i]);
        sp_put_string(&call.json, "key", keys[i]);
        sp_put_string(&call.json, "record", records[i]);
        sp_end_object(&call.json);
    }
    sp_end_array(&call.json);
    sp_put_bool(&call.json, "durable", durable);
    return send_plain(&call);
}

typedef struct {
    seepient_audit_visitor visit;
    void *context;
} audit_reader;

static bool visit_audit_row(void *context, const char *hash, int64_t sequence, const char *record)
{
    const audit_reader *reader = context;
    return reader->visit(reader->context, sequence, record, hash);
}

static sp_error *audit_query(void *self, const char *principal, const char *run_id, int64_t after,
                             seepient_audit_visitor visit, void *context)
{
    return read_pages(self, principal,
                      (reading){"query", "runId", run_id, audit_rows, AUDIT_PAGE, after,
                                visit_audit_row, &(audit_reader){visit, context}});
}

static sp_error *policy_load(void *self, const char *principal, const char *project,
                             int64_t known_version, int64_t *version, seepient_text_visitor visit,
                             void *context)
{
    static const sp_field fields[] = {
        ANSWER("version", INTEGER, version, .max = (double)INT64_MAX, .required = true),
        ANSWER("document", STRING, text, .required = false),
        {0}};
    sp_store_call call = sp_store_call_begin(self, "load", principal);
    sp_put_string(&call.json, "project", project);
    sp_put_integer(&call.json, "knownVersion", known_version);
    sp_error *error = sp_store_call_send(&call, fields);
    *version = call.answer.version;
    bool is_news = !error && *version && *version != known_version;
    if (is_news && call.answer.text)
        visit(context, call.answer.text);
    else if (is_news)
        error = sp_store_call_fault(&call, "must have the document of a new version.");
    return sp_store_call_end(&call, error);
}

static sp_error *policy_save(void *self, const char *principal, const char *project,
                             int64_t expected_version, const char *document)
{
    sp_store_call call = sp_store_call_begin(self, "save", principal);
    sp_put_string(&call.json, "project", project);
    sp_put_integer(&call.json, "expectedVersion", expected_version);
    sp_put_string(&call.json, "document", document);
    return send_plain(&call);
}

static sp_error *mark_key(sp_store_call call, const char *key, int64_t expires_at)
{
    sp_put_string(&call.json, "key", key);
    sp_put_integer(&call.json, "expiresAt", expires_at);
    return send_plain(&call);
}

static sp_error *ledger_consume(void *self, const char *principal, const char *key,
                                int64_t expires_at)
{
    return mark_key(sp_store_call_begin(self, "consume", principal), key, expires_at);
}

static sp_error *ledger_revoke(void *self, const char *principal, const char *key,
                               int64_t expires_at)
{
    return mark_key(sp_store_call_begin(self, "revoke", principal), key, expires_at);
}

static sp_store_call begin_with_id(void *self, const char *method, const char *principal,
                                   const char *id)
{
    sp_store_call call = sp_store_call_begin(self, method, principal);
    sp_put_string(&call.json, "id", id);
    return call;
}

static sp_error *remove_by_id(void *self, const char *principal, const char *id)
{
    sp_store_call call = begin_with_id(self, "remove", principal, id);
    return send_plain(&call);
}

static sp_error *credential_get(void *self, const char *principal, const char *id,
                                seepient_text_visitor visit, void *context)
{
    static const sp_field fields[] = {ANSWER("value", STRING, text, .required = true), {0}};
    sp_store_call call = begin_with_id(self, "get", principal, id);
    sp_error *error = sp_store_call_send(&call, fields);
    if (!error)
        visit(context, call.answer.text);
    return sp_store_call_end(&call, error);
}

static sp_error *credential_put(void *self, const char *principal, const char *id,
                                const char *value)
{
    sp_store_call call = begin_with_id(self, "put", principal, id);
    sp_put_string(&call.json, "value", value);
    return send_plain(&call);
}

static sp_error *credential_list(void *self, const char *principal, seepient_text_visitor visit,
                                 void *context)
{
    static const sp_field fields[] = {ANSWER("ids", STRINGS, ids, .required = false), {0}};
    sp_store_call call = sp_store_call_begin(self, "list", principal);
    sp_error *error = sp_store_call_send(&call, fields);
    for (size_t i = 0; !error && i < call.answer.ids.count; i++)
        if (!visit(context, call.answer.ids.items[i]))
            break;
    return sp_store_call_end(&call, error);
}

static sp_error *tool_get(void *self, const char *principal, const char *slug,
                          seepient_tool_visitor visit, void *context)
{
    sp_store_call call = sp_store_call_begin(self, "get", principal);
    sp_put_string(&call.json, "slug", slug);
    return send_for_rows(&call, tool_rows, visit, context);
}

static sp_error *tool_list(void *self, const char *principal, const char *prefix,
                           seepient_tool_visitor visit, void *context)
{
    sp_store_call call = sp_store_call_begin(self, "list", principal);
    sp_put_string(&call.json, "prefix", prefix);
    return send_for_rows(&call, tool_rows, visit, context);
}

static sp_error *tool_save(void *self, const char *principal, size_t count,
                           const char *const *slugs, const char *const *documents,
                           int64_t *versions)
{
    static const sp_field fields[] = {
        ANSWER("versions", JSON, versions, .json_type = SEEPIENT_TYPE_ARRAY), {0}};
    sp_store_call call = sp_store_call_begin(self, "save", principal);
    sp_put_array(&call.json, "tools");
    for (size_t i = 0; i < count; i++) {
        sp_put_object(&call.json, NULL);
        sp_put_string(&call.json, "slug", slugs[i]);
        sp_put_integer(&call.json, "version", versions[i]);
        sp_put_string(&call.json, "document", documents[i]);
        sp_end_object(&call.json);
    }
    sp_end_array(&call.json);
    sp_error *error = sp_store_call_send(&call, fields);
    const sp_json *version = error ? NULL : sp_json_first(call.answer.versions);
    for (size_t i = 0; !error && i < count; i++, version = sp_json_next(version))
        if (!sp_json_to_integer(version, &versions[i]))
            error = sp_store_call_fault(&call, "must have a version for each tool.");
    return sp_store_call_end(&call, error);
}

static sp_error *session_append(void *self, const char *principal, const char *id,
                                const char *instance, int64_t expected, size_t count,
                                const char *const *entries, const char *summary, bool durable)
{
    sp_store_call call = begin_with_id(self, "append", principal, id);
    sp_put_string(&call.json, "instance", instance);
    sp_put_integer(&call.json, "expected", expected);
    sp_put_strings(&call.json, "entries", (sp_strings){(const char **)entries, count});
    sp_put_string(&call.json, "summary", summary);
    sp_put_bool(&call.json, "durable", durable);
    return send_plain(&call);
}

static sp_error *session_read(void *self, const char *principal, const char *id, int64_t after,
                              seepient_entry_visitor visit, void *context)
{
    return read_pages(self, principal,
                      (reading){"read", "id", id, entry_rows, SESSION_PAGE, after, visit, context});
}

static sp_error *session_list(void *self, const char *principal, int64_t before, size_t limit,
                              seepient_session_visitor visit, void *context)
{
    sp_store_call call = sp_store_call_begin(self, "list", principal);
    sp_put_integer(&call.json, "before", before);
    sp_put_integer(&call.json, "limit", (int64_t)SP_MIN(limit, (size_t)INT32_MAX));
    return send_for_rows(&call, session_rows, visit, context);
}

#define METHODS(type, ...) (&(const type){sizeof(type), __VA_ARGS__})

static const struct {
    const char *name;
    const void *methods;
} kinds[SP_STORE_KINDS] = {
    [SP_STORE_AUDIT] = {"audit", METHODS(seepient_audit_methods, audit_append, audit_query)},
    [SP_STORE_POLICY] = {"policy", METHODS(seepient_policy_methods, policy_load, policy_save)},
    [SP_STORE_LEDGER] = {"ledger", METHODS(seepient_ledger_methods, ledger_consume, ledger_revoke)},
    [SP_STORE_CREDENTIALS] = {"credentials",
                              METHODS(seepient_credential_methods, credential_get, credential_put,
                                      remove_by_id, credential_list)},
    [SP_STORE_TOOLS] = {"tools", METHODS(seepient_tool_methods, tool_get, tool_list, tool_save)},
    [SP_STORE_SESSIONS] = {"sessions", METHODS(seepient_session_methods, session_append,
                                               session_read, session_list, remove_by_id)},
};

seepient_store *sp_store_new_requests(sp_store_kind kind, sp_queue *queue, uint64_t tag)
{
    sp_store_host *host = malloc(sizeof *host);
    sp_event *closed = sp_event_new(SEEPIENT_EVENT_STORE_CLOSED, sizeof *closed);
    seepient_store *store =
        host && closed ? sp_store_new(kind, kinds[kind].methods, host, NULL) : NULL;
    if (!store) {
        free(host);
        sp_event_free(closed);
        return NULL;
    }
    closed->tag = tag;
    sp_refs_add(&queue->refs);
    *host = (sp_store_host){kinds[kind].name, queue, closed};
    store->release = sp_store_host_free;
    return store;
}
