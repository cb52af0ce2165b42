/* The executionType "database". A value is only ever bound: it never becomes part of the SQL. */
#include "base/action/sql.h"
#include "base/encoding.h"
#include "base/json_write.h"
#include "tools/declared/template.h"
#include "tools/form.h"
#include "tools/result.h"

#define CONNECTION SP_CONFIG_POINTER "/connectionString"
#define QUERY SP_CONFIG_POINTER "/query"

typedef struct {
    sp_template template;
    const sp_json *literal; /* if it is no string */
    bool is_blob;
} parameter;

typedef struct {
    sp_sql sql;
    int driver; /* from 1, if it is given */
    bool read_only;
    const sp_json *params;

    sp_template statement; /* if it is the model's */
    parameter *parameters;
} plan;

static const char *const driver_names[] = {"", "sqlite", "postgresql", NULL};

static const sp_field plan_fields[] = {
    SP_FIELD("connectionString", STRING, plan, sql.connection, .required = true),
    SP_FIELD("driver", CHOICE, plan, driver, .choices = driver_names),
    SP_FIELD("query", STRING, plan, sql.statement, .required = true),
    SP_FIELD("params", JSON, plan, params, .json_type = SEEPIENT_TYPE_ARRAY),
    SP_FIELD("readOnly", BOOL, plan, read_only),
    SP_FIELD("maxRows", INTEGER, plan, sql.max_rows, .min = 1, .max = 1e6),
    SP_FIELD("maxBytes", INTEGER, plan, sql.max_bytes, .min = 256, .max = 16777216),
    SP_FIELD("timeout", INTEGER, plan, sql.timeout_ms, .min = 1, .max = 600000),
    {0},
};
static const sp_shape plan_shape = {
    plan_fields, sizeof(plan),
    &(const plan){{.max_rows = 1000, .max_bytes = 65536, .timeout_ms = 30000}, .read_only = true}};

static sp_error *fault(const char *pointer, const char *complaint)
{
    return sp_error_new(SEEPIENT_INVALID_OPTION, "%s %s", pointer, complaint);
}

static sp_error *choose_driver(plan *self)
{
    sp_sql *sql = &self->sql;
    sp_text start = sp_text_of(sql->connection);
    bool is_url =
        sp_text_starts_with(start, "postgresql://") || sp_text_starts_with(start, "postgres://");
    bool is_secret = !start.length && sql->secret_ref;
    sql->driver = is_url || is_secret ? SP_POSTGRESQL : SP_SQLITE;
    if (self->driver)
        sql->driver = self->driver - 1;
    else if (sql->driver == SP_SQLITE && (!start.length || strstr(start.data, "://") ||
                                          strchr(start.data, '=') || *start.data == ':'))
        return fault(CONNECTION, "must be a SQLite file's path, or a postgresql:// URL. For "
                                 "libpq's key=value form, set driver to \"postgresql\".");
    if (sql->driver == SP_POSTGRESQL && sql->secret_ref && !is_secret && !is_url)
        return fault(CONNECTION, "can have a secret as a part only if it is a URL.");
    return NULL;
}

static sp_error *read_connection(sp_template_scope *scope, plan *self)
{
    sp_sql *sql = &self->sql;
    sp_template template;
    sp_error *error = sp_template_compile(scope, sql->connection, CONNECTION, &template);
    if (error)
        return error;
    sql->connection = sql->connection_end = "";
    for (const sp_piece *piece = template.pieces; piece; piece = piece->next) {
        const char **text = sql->secret_ref ? &sql->connection_end : &sql->connection;
        if (!piece->expression)
            *text = sp_arena_format(scope->arena, "%s%.*s", *text, (int)piece->text.length,
                                    piece->text.data);
        else if (piece->expression->secret_ref && !template.has_arguments && !sql->secret_ref)
            sql->secret_ref = piece->expression->secret_ref;
        else
            return fault(CONNECTION, "can have one secret in it, and no argument.");
    }
    return choose_driver(self);
}

/* PostgreSQL's $${"a": 1}$$ is none. */
static bool has_placeholder(const char *sql)
{
    for (const char *c = sql; (c = strstr(c, "${")); c++)
        if (c == sql || c[-1] != '$')
            return true;
    return false;
}

static sp_error *read_statement(sp_template_scope *scope, plan *self)
{
    sp_sql *sql = &self->sql;
    sql->writes = !self->read_only;
    sql->is_models = has_placeholder(sql->statement);
    if (!sql->is_models)
        return NULL;
    sp_error *error = sp_template_compile(scope, sql->statement, QUERY, &self->statement);
    if (error)
        return error;
    if (self->statement.pieces->next || self->statement.has_secrets)
        return fault(QUERY, "has a placeholder among its SQL. Write $1, $2 and so on there, and "
                            "list the placeholders in params.");
    if (sql->writes)
        return fault(SP_CONFIG_POINTER "/readOnly",
                     "cannot be false when the model writes the SQL. Write the statement out, and "
                     "give it params.");
    return NULL;
}

static sp_error *read_parameter(sp_template_scope *scope, const sp_json *given, const char *pointer,
                                parameter *out)
{
    const sp_json *encoded = sp_json_count(given) == 1 ? sp_json_get(given, "base64") : NULL;
    const char *text = sp_json_string(encoded ? encoded : given);
    *out = (parameter){.literal = text ? NULL : given, .is_blob = encoded};
    if (!text && sp_json_type(given) >= SEEPIENT_TYPE_ARRAY)
        return fault(pointer, "must be a template, a number, a boolean, null, or {\"base64\": a "
                              "template}.");
    sp_error *error = text ? sp_template_compile(scope, text, pointer, &out->template) : NULL;
    if (!error && out->template.has_secrets)
        return fault(pointer, "cannot have a secret in it. Only connectionString can.");
    return error;
}

static sp_error *read_config(sp_arena *arena, sp_declared *declared, sp_tool *tool)
{
    plan *self = sp_arena_alloc(arena, 1, sizeof *self);
    if (!self)
        return sp_error_no_memory();
    sp_template_scope scope = {arena, tool};
    sp_error *error = sp_shape_read(&plan_shape, declared->config, SP_CONFIG_POINTER, arena, self);
    if (error || (error = read_connection(&scope, self)) || (error = read_statement(&scope, self)))
        return error;
    self->parameters = sp_arena_alloc(arena, sp_json_count(self->params) + 1, sizeof(parameter));
    error = sp_error_if_failed(!self->parameters);
    for (const sp_json *item = sp_json_first(self->params); item && !error;
         item = sp_json_next(item)) {
        size_t index = self->sql.parameter_count++;
        error = read_parameter(&scope, item,
                               sp_arena_format(arena, SP_CONFIG_POINTER "/params/%zu", index),
                               &self->parameters[index]);
    }
    declared->plan = self;
    tool->risk = self->sql.writes ? SEEPIENT_RISK_HIGH : SEEPIENT_RISK_SAFE;
    return error;
}

/* An array or an object is bound as its JSON text. */
static sp_sql_value value_of_json(sp_arena *arena, const sp_json *json)
{
    seepient_type type = sp_json_type(json);
    if (!sp_json_is_set(json))
        return (sp_sql_value){SP_SQL_NULL, sp_text_of("")};

    return (sp_sql_value){type == SEEPIENT_TYPE_BOOL     ? SP_SQL_BOOL
                          : type == SEEPIENT_TYPE_NUMBER ? SP_SQL_NUMBER
                                                         : SP_SQL_TEXT,
                          sp_value_text(arena, json)};
}

static sp_sql_value value_of(const sp_call *call, const sp_template *template)
{
    const sp_expression *whole = sp_template_whole(call, template);
    if (whole || sp_template_is_dropped(call, template))
        return value_of_json(call->arena, whole ? sp_expression_value(call, whole) : NULL);
    sp_writing writing = {0};
    sp_template_write(call, template, SP_ESCAPE_NONE, SP_ESCAPE_NONE, &writing);
    return (sp_sql_value){SP_SQL_TEXT, sp_writing_finish(call->arena, &writing, &(sp_gaps){0})};
}

static sp_error *bind(const sp_call *call, const parameter *from, size_t index, sp_sql_value *value)
{
    *value =
        from->literal ? value_of_json(call->arena, from->literal) : value_of(call, &from->template);
    if (!from->is_blob || value->type == SP_SQL_NULL)
        return NULL;
    if (!sp_base64_is_valid(value->bytes))
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "The value for $%zu must be standard, padded base64.", index + 1);
    sp_buf bytes = {0};
    sp_base64_decode(&bytes, value->bytes);
    *value = (sp_sql_value){SP_SQL_BLOB, sp_arena_adopt(call->arena, &bytes)};
    return NULL;
}

static sp_error *write_statement(const sp_call *call, sp_sql *sql)
{
    const plan *self = sp_declared_of(call->tool)->plan;
    *sql = self->sql;
    if (sql->is_models) {
        sp_sql_value statement = value_of(call, &self->statement);
        if (statement.type != SP_SQL_TEXT)
            return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "Give the SQL for %s, as a string.",
                                sql->statement);
        sql->statement = statement.bytes.data;
    }
    sp_sql_value *values = sp_arena_alloc(call->arena, sql->parameter_count + 1, sizeof *values);
    sp_error *error = sp_error_if_failed(!values);
    for (size_t i = 0; values && !error && i < sql->parameter_count; i++)
        error = bind(call, &self->parameters[i], i, &values[i]);
    sql->parameters = values;
    return error;
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    if (call->stage) {
        sp_buf_add_text(sp_result_text(call), call->outcome.bytes);
        *yield = SP_YIELD_RESULT;
        return NULL;
    }
    sp_sql *sql = sp_arena_alloc(call->arena, 1, sizeof *sql);
    call->draft =
        (sp_draft){SP_OP_BROKER, call->tool->risk, .service = SP_SERVICE_SQL, .detail = sql};
    *yield = SP_YIELD_DRAFT;
    return sql ? write_statement(call, sql) : sp_error_no_memory();
}

static sp_error *preview(sp_call *call, sp_buf *out)
{
    sp_sql sql;
    sp_error *error = write_statement(call, &sql);
    if (error)
        return error;
    sp_put_string(out, "resolvedQuery", sql.statement);
    sp_put_array(out, "resolvedParams");
    for (size_t i = 0; sql.parameters && i < sql.parameter_count; i++) {
        const sp_sql_value *value = &sql.parameters[i];
        if (value->type == SP_SQL_TEXT)
            sp_put_text(out, NULL, value->bytes);
        else if (value->type == SP_SQL_BLOB)
            sp_put_sql_blob(out, value->bytes);
        else
            sp_put_raw(out, NULL, value->type == SP_SQL_NULL ? sp_text_of("null") : value->bytes);
    }
    sp_end_array(out);
    return NULL;
}

const sp_execution sp_database_execution = {"database", read_config, advance, preview};
