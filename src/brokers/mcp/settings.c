#include "brokers/mcp/settings.h"

#include "base/header.h"
#include "base/json_write.h"
#include "base/path.h"
#include "base/utf8.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_SERVERS = 100, MAX_PREFIX = 32, HOUR_MS = 60 * 60 * 1000 };
enum { TYPE_UNSET, TYPE_STDIO, TYPE_SSE };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

typedef struct {
    sp_mcp_settings settings;
    int type;
    const sp_json *env, *headers, *sandbox, *unused;
    const char *env_file;
} entry;

static const char *const type_names[] = {
    "", "stdio", "sse", "http", "streamable-http", "streamableHttp", NULL};

static const sp_field rule_fields[] = {
    SP_FIELD("risk", CHOICE, sp_mcp_rule, risk, .choices = sp_risk_names),
    SP_FIELD("requireApproval", BOOL, sp_mcp_rule, require_approval),
    SP_FIELD("disabled", BOOL, sp_mcp_rule, disabled),
    {0},
};
static const sp_shape rule_shape = {rule_fields, sizeof(sp_mcp_rule)};

static const sp_field sandbox_fields[] = {
    SP_FIELD("network", BOOL, sp_mcp_confinement, network),
    SP_FIELD("write", BOOL, sp_mcp_confinement, write),
    SP_FIELD("readPaths", STRINGS, sp_mcp_confinement, read_paths),
    {0},
};
static const sp_shape sandbox_shape = {sandbox_fields, sizeof(sp_mcp_confinement)};

static const sp_field entry_fields[] = {
    SP_FIELD("type", CHOICE, entry, type, .choices = type_names),
    SP_FIELD("command", STRING, entry, settings.command),
    SP_FIELD("args", STRINGS, entry, settings.args),
    SP_FIELD("env", JSON, entry, env, .json_type = SEEPIENT_TYPE_OBJECT),
    SP_FIELD("envFile", STRING, entry, env_file),
    SP_FIELD("cwd", STRING, entry, settings.cwd),
    SP_FIELD("sandbox", JSON, entry, sandbox),
    SP_FIELD("url", STRING, entry, settings.url),
    SP_FIELD("headers", JSON, entry, headers, .json_type = SEEPIENT_TYPE_OBJECT),
    SP_FIELD("oauth", STRUCT, entry, settings.oauth, .shape = &sp_oauth_entry_shape),
    SP_FIELD("", INLINE, entry, settings.profile.all, .shape = &rule_shape),
    SP_FIELD("tools", MAP, entry, settings.profile.rules, .shape = &rule_shape),
    SP_FIELD("timeoutMs", INTEGER, entry, settings.timeout_ms, .min = 1, .max = HOUR_MS),
    SP_FIELD("startTimeoutMs", INTEGER, entry, settings.start_timeout_ms, .min = 1, .max = HOUR_MS),
    /* Other programs' keys. Ignoring them allows nothing. */
    SP_FIELD("description", JSON, entry, unused),
    SP_FIELD("autoApprove", JSON, entry, unused),
    SP_FIELD("alwaysAllow", JSON, entry, unused),
    SP_FIELD("dev", JSON, entry, unused),
    SP_FIELD("gallery", JSON, entry, unused),
    SP_FIELD("version", JSON, entry, unused),
    {0},
};
static const sp_shape entry_shape = {
    entry_fields, sizeof(entry),
    &(entry){.settings = {.timeout_ms = 60000, .start_timeout_ms = 30000}}};

#define INVALID(...) sp_error_new(SEEPIENT_INVALID_OPTION, __VA_ARGS__)

static sp_error *check_variable(const char *name, const char *value)
{
    (void)value;
    if (*name && !isdigit((unsigned char)*name) && !name[strspn(name, LETTERS DIGITS "_")])
        return NULL;
    return INVALID("\"%.100s\" is no variable's name. Use letters, digits and _.", name);
}

/* VS Code allows numbers, and null for one that is not set. */
static sp_error *read_pairs(sp_arena *arena, const sp_json *object,
                            sp_error *(*check)(const char *name, const char *value), sp_items *out)
{
    sp_mcp_pair *pairs = out->items = sp_arena_alloc(arena, sp_json_count(object), sizeof *pairs);
    if (!pairs)
        return sp_error_no_memory();
    SP_JSON_EACH (member, object) {
        sp_mcp_pair pair = {sp_json_key(member), sp_json_string(member)};
        if (!sp_json_is_set(member))
            continue;
        if (!pair.value && !(pair.value = sp_json_number_text(member)))
            return INVALID("%.100s must be a string.", pair.name);
        sp_error *error = check(pair.name, pair.value);
        if (error)
            return error;
        pairs[out->count++] = pair;
    }
    return NULL;
}

bool sp_mcp_signs_in(const sp_mcp_settings *settings)
{
    for (size_t i = 0; i < settings->headers.count; i++)
        if (!strcasecmp(((const sp_mcp_pair *)settings->headers.items)[i].name, "Authorization"))
            return false;
    return settings->url;
}

static sp_error *check_transport(const entry *read, const char *path)
{
    const sp_mcp_settings *settings = &read->settings;
    const char *command = settings->command;
    if (!command == !settings->url || (read->type && (read->type == TYPE_STDIO) != !!command))
        return INVALID("%s needs either `command`, for the type \"stdio\", or `url`, for \"http\".",
                       path);
    if (command && (!*command || strchr(command, '=')))
        return INVALID("%s.command must name a program. Put variables in `env`, and arguments in "
                       "`args`.",
                       path);
    if (command ? settings->headers.count : settings->sandbox.is_on || settings->args.count)
        return INVALID("%s has keys of the other transport: `headers` goes with `url`, and `args` "
                       "and `sandbox` go with `command`.",
                       path);
    for (size_t i = 0; i < settings->sandbox.read_paths.count; i++) {
        const char *shown = settings->sandbox.read_paths.items[i];
        if (shown[0] == '~' && shown[1] != '/')
            return INVALID("%s.sandbox.readPaths[%zu] can start with ~/, but not with ~ alone or "
                           "~NAME. Write the path out.",
                           path, i);
    }
    return NULL;
}

/* No prefix can start another, so one server cannot take the name of another's tool. */
static const char *prefix_of(sp_arena *arena, const char *name)
{
    sp_buf prefix = {0};
    for (const char *word = name; *word; word++) {
        size_t length = strspn(word, LETTERS DIGITS "-");
        if (length && (prefix.length || !strchr(LETTERS, *word)))
            sp_buf_add_char(&prefix, '_');
        sp_buf_append(&prefix, word, length);
        word += length ? length - 1 : 0;
    }
    if (!prefix.length || prefix.length > MAX_PREFIX) {
        sp_buf_truncate(&prefix, SP_MIN(prefix.length, MAX_PREFIX - 7));
        sp_buf_format(&prefix, "%c%.6s", prefix.length ? '-' : '_', sp_hash(sp_text_of(name)).hex);
    }
    sp_buf_add(&prefix, "__");
    return sp_arena_adopt(arena, &prefix).data;
}

static sp_error *read_entry(sp_arena *arena, const sp_json *json, sp_mcp_settings *out)
{
    const char *name = sp_json_key(json);
    const char *path = sp_arena_format(arena, "mcpServers.%.100s", name);
    entry read;
    sp_mcp_settings *settings = &read.settings;
    sp_error *error = sp_shape_read(&entry_shape, json, path, arena, &read);
    if (error)
        return error;
    bool is_switch = !read.sandbox || sp_json_type(read.sandbox) == SEEPIENT_TYPE_BOOL;
    error = sp_shape_read(&sandbox_shape, is_switch ? NULL : read.sandbox,
                          sp_arena_format(arena, "%s.sandbox", path), arena, &settings->sandbox);
    settings->sandbox.is_on = !is_switch || sp_json_bool(read.sandbox);
    if (!error)
        error = sp_error_wrap(read_pairs(arena, read.env, check_variable, &settings->env),
                              SEEPIENT_INVALID_OPTION, "%s.env", path);
    if (!error)
        error = sp_error_wrap(
            read_pairs(arena, read.headers, sp_header_check_for_tool, &settings->headers),
            SEEPIENT_INVALID_OPTION, "%s.headers", path);
    if (!error && sp_json_is_set(sp_json_get(json, "oauth")))
        error =
            sp_mcp_signs_in(settings)
                ? sp_oauth_check_entry(arena, &settings->oauth,
                                       sp_arena_format(arena, "%s.oauth", path))
                : INVALID("%s.oauth goes with `url`, and not with an Authorization header.", path);
    if (read.type == TYPE_SSE)
        settings->fault = "the type \"sse\" is the transport that Streamable HTTP replaced. Use "
                          "the type \"http\", and the server's URL for it, often /mcp.";
    if (read.env_file)
        settings->fault = "envFile is not read, since a tool could write it. Put the variables in "
                          "`env`, with ${secrets.NAME} for a secret.";

    sp_buf canonical = {0};
    sp_put_canonical(&canonical, NULL, json);
    settings->profile.entry = sp_hash(sp_arena_adopt_secret(arena, &canonical));
    settings->profile.name = name;
    settings->profile.prefix = prefix_of(arena, name);
    *out = *settings;
    return error ? error : check_transport(&read, path);
}

/* The length of the string or comment that starts here, or else 1. */
static size_t token_length(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\r\n");
    const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    if (end)
        return (size_t)(end + 2 - at);
    if (at[0] == '/' && at[1] == '*')
        return strlen(at);
    size_t length = 1;
    for (; *at == '"' && at[length]; length++) {
        if (at[length] == '"')
            return length + 1;
        length += at[length] == '\\' && at[length + 1];
    }
    return length;
}

/* VS Code's files have comments and trailing commas. Spaces keep an error's line and column. */
static void blank_extras(char *text)
{
    char *comma = NULL;
    for (size_t length; *text; text += length) {
        length = token_length(text);
        bool is_comment = *text == '/' && length > 1;
        if (comma && (*text == '}' || *text == ']'))
            *comma = ' ';
        if (!is_comment && !strchr(" \t\r\n", *text))
            comma = *text == ',' ? text : NULL;
        for (size_t i = 0; is_comment && i < length; i++)
            text[i] = text[i] == '\n' ? '\n' : ' ';
    }
}

static bool is_entry(const sp_json *json)
{
    return sp_json_get_string(json, "command") || sp_json_get_string(json, "url");
}

/* The option is the map of servers, a whole file that has one, or the text of either. */
static sp_error *find_map(sp_arena *arena, const sp_json **map)
{
    const char *text = sp_json_string(*map);
    if (text) {
        text += sp_text_starts_with(sp_text_of(text), SP_UTF8_BOM) ? strlen(SP_UTF8_BOM) : 0;
        sp_text copy = sp_arena_text(arena, sp_text_of(text));
        if (arena->failed)
            return sp_error_no_memory();
        blank_extras((char *)copy.data);
        sp_error *error = sp_json_parse_in(arena, copy, map);
        if (error)
            return sp_error_wrap(error, SEEPIENT_INVALID_OPTION, "mcpServers cannot be read");
    }
    const sp_json *inner = sp_json_get(*map, "mcpServers");
    inner = inner ? inner : sp_json_get(*map, "servers");
    if (inner && !is_entry(inner))
        *map = inner;
    if (sp_json_type(*map) != SEEPIENT_TYPE_OBJECT || is_entry(*map))
        return INVALID("mcpServers must be an object with a member for each server, as in "
                       "{\"files\": {\"command\": \"...\"}}.");
    if (sp_json_count(*map) > MAX_SERVERS)
        return INVALID("mcpServers has more than %d servers. Leave some out.", MAX_SERVERS);
    return NULL;
}

/* Without what leads into the workspace, where a tool could put a program of any name. */
static const char *search_path_of(sp_arena *arena, const sp_workspace *workspace)
{
    sp_buf path = {0};
    for (const char *rest = workspace->search_path; *rest; rest += strspn(rest, ":")) {
        sp_text place = sp_arena_text(arena, (sp_text){rest, strcspn(rest, ":")});
        const char *real = sp_path_follow(arena, sp_path_normalise(arena, "/", place.data), true);
        if (*rest == '/' &&
            (workspace->grants_nothing || !sp_path_is_within(real, workspace->root)))
            sp_buf_format(&path, "%s%s", path.length ? ":" : "", place.data);
        rest += strcspn(rest, ":");
    }
    if (!path.length)
        sp_buf_add(&path, "/usr/bin:/bin");
    return sp_arena_adopt(arena, &path).data;
}

static sp_error *check_prefix(const sp_mcp_settings *all, size_t last)
{
    for (size_t i = 0; i < last; i++)
        if (sp_equal(all[i].profile.prefix, all[last].profile.prefix))
            return INVALID("mcpServers: the tools of \"%.100s\" and \"%.100s\" would both be named "
                           "%s... Rename one.",
                           all[i].profile.name, all[last].profile.name, all[i].profile.prefix);
    return NULL;
}

sp_error *sp_mcp_settings_read(sp_arena *arena, const sp_json *option,
                               const sp_workspace *workspace, bool reads_environment,
                               sp_items *servers)
{
    sp_error *error = find_map(arena, &option);
    if (error)
        return error;
    sp_mcp_settings *all = sp_arena_alloc(arena, sp_json_count(option), sizeof *all);
    const char *search_path = search_path_of(arena, workspace);
    *servers = (sp_items){all};
    for (const sp_json *json = sp_json_first(option); all && json; json = sp_json_next(json)) {
        sp_mcp_settings *settings = &all[servers->count];
        if (sp_json_bool(sp_json_get(json, "disabled")))
            continue;
        if ((error = read_entry(arena, json, settings)) ||
            (error = check_prefix(all, servers->count++)))
            return error;
        settings->search_path = search_path;
        sp_mcp_find_placeholders(arena, workspace, reads_environment, settings);
    }
    return sp_error_if_failed(arena->failed);
}
