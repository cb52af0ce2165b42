/* The one table of flags: reading them, turning them into options, and explaining them. */
#include "command.h"
#include "input.h"
#include "output.h"

#include <getopt.h>
#include <stdarg.h>

enum { FIRST_CODE = 256 }; /* past the characters that getopt_long returns */

static const struct {
    const char *name, *value, *help;
    const char *option; /* the key that it sets, if any */
    bool is_number;
} flags[FLAG_COUNT] = {
    [FLAG_PROVIDER] = {"provider", "NAME", "Such as openai, anthropic, google or ollama",
                       "provider"},
    [FLAG_MODEL] = {"model", "NAME", "The model, as its provider names it", "model"},
    [FLAG_BASE_URL] = {"base-url", "URL", "The server, such as http://127.0.0.1:8080/v1",
                       "baseUrl"},
    [FLAG_PROTOCOL] = {"protocol", "NAME", "openai-chat, openai-responses, anthropic or gemini"},
    [FLAG_ACCOUNT] = {"account", "NAME", "A name for the account; the provider's by default"},
    [FLAG_CREDENTIAL] = {"credential", "ID", "Use a key that `seepient auth login ID` has stored"},
    [FLAG_CONSENT] = {"consent", "MODE", "ask-everything, edit-enabled or autonomous",
                      "consentMode"},
    [FLAG_CWD] = {"cwd", "DIR", "The workspace; the current directory by default", "cwd"},
    [FLAG_MCP] = {"mcp", "FILE", "MCP servers, as Claude Desktop, Cursor or VS Code keeps them"},
    [FLAG_SYSTEM] = {"system", "TEXT", "The system prompt", "systemPrompt"},
    [FLAG_MAX_STEPS] = {"max-steps", "N", "Call the model at most N times", "maxSteps", true},
    [FLAG_SESSION] = {"session", "ID", "Go on with this session, or start it"},
    [FLAG_CONTINUE] = {"continue", NULL, "Go on with the latest session"},
    [FLAG_IMAGE] = {"image", "FILE", "Add a PNG, JPEG, GIF or WebP image; can be repeated"},
    [FLAG_RECORD] = {"record", "FILE", "Record the model's traffic, without secrets", "record"},
    [FLAG_REPLAY] = {"replay", "FILE", "Play a recording in place of the model", "replay"},
    [FLAG_SUSPEND] = {"suspend", NULL, "Store the run and exit, rather than wait for an answer"},
    [FLAG_CANCEL] = {"cancel", NULL, "End the run for good, and do no more of it"},
    [FLAG_FAILED] = {"failed", NULL, "The input says why there is no result"},
    [FLAG_CURRENT] = {"current", NULL, "Show the model that `seepient ask` would use"},
    [FLAG_HEAD] = {"head", "HEAD", "A head from an earlier report, to detect a cut-off tail"},
    [FLAG_TOOL] = {"tool", "NAME", "The tool that acts, so that its grants and origins count"},
    [FLAG_OWNER] = {"tool", "SLUG", "Whose secret; 'shop-*' is every tool whose slug starts so"},
    [FLAG_INPUT] = {"input", "JSON", "The tool's arguments, or - to read them from standard input"},
    [FLAG_SECRETS] = {"secrets", "FILE",
                      "A JSON object of secrets to use this once, and not store"},
    [FLAG_PREFIX] = {"prefix", "WORD", "What every slug starts with; from the title by default"},
    [FLAG_SERVER] = {"server", "URL", "The API's URL, in place of the document's"},
    [FLAG_VARIABLES] = {"variables", "JSON", "Values for the variables in the server's URL"},
    [FLAG_SECURITY] = {"security", "NAME", "The security scheme to prefer; or bearer, or none"},
    [FLAG_REPLACE] = {"replace", NULL, "Replace stored tools that have the same slugs"},
    [FLAG_KEEP_SECRETS] = {"keep-secrets", NULL, "Let stored secrets go to a new origin"},
    [FLAG_DRY_RUN] = {"dry-run", NULL, "Store nothing; with --json, print the definitions"},
    [FLAG_JSON] = {"json", NULL, "Print JSON"},
    [FLAG_OPTIONS] = {"options", "FILE", "Read options from a JSON file; flags win over it"},
    [FLAG_HELP] = {"help", NULL, "Show this text"},
};

static bool takes(const cli_command *command, int flag)
{
    return (command->flags | TAKES(OPTIONS) | TAKES(HELP)) >> flag & 1;
}

seepient_error *usage_error(cli_call *call, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *cause = text_format_list(pattern, arguments);
    va_end(arguments);
    seepient_error *error = error_format(SEEPIENT_INVALID_ARGUMENT, "%s See `seepient %s --help`.",
                                         cause, call->command->name);
    free(cause);
    call->misused = true;
    return error;
}

static seepient_error *keep_flag(cli_call *call, int flag, const char *value)
{
    if (flag == FLAG_IMAGE) {
        size_t count = 0;
        while (call->images[count])
            count++;
        if (count == MAX_IMAGES)
            return usage_error(call, "A prompt can have at most %d images.", MAX_IMAGES);
        call->images[count] = value;
    } else if (value && call->flags[flag]) {
        /* To let the last one win would drop the first options file's restrictions. */
        return usage_error(call, "--%s was given twice.", flags[flag].name);
    }
    call->flags[flag] = value ? value : "";
    return NULL;
}

/* getopt_long takes the start of a name for the name, so --mode would pass for --model. */
static bool is_spelt_out(const char *word, int flag)
{
    return strcspn(word + 2, "=") == strlen(flags[flag].name);
}

static seepient_error *bad_flag(cli_call *call, int code, const char *word)
{
    if (optopt >= FIRST_CODE)
        return usage_error(call, "--%s %s.", flags[optopt - FIRST_CODE].name,
                           code == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return usage_error(call, "There is no flag -%c. Put -- before text that starts with -.",
                           optopt);
    /* What follows an = is left out, since it may be a key. */
    return usage_error(call, "There is no flag %.*s.", (int)strcspn(word, "="), word);
}

static seepient_error *count_operands(cli_call *call, int given)
{
    const char *names = call->command->operands;
    int most = names != NULL, optional = 0;
    for (const char *at = names; at && *at; at++) {
        most += *at == ' ';
        optional += *at == '[';
    }
    if (given < most - optional)
        return usage_error(call, "This command needs %s.", names);
    return given > most ? usage_error(call, "There are too many arguments.") : NULL;
}

seepient_error *flags_parse(cli_call *call, int argc, char **argv)
{
    const cli_command *command = call->command;
    struct option known[FLAG_COUNT + 1] = {0};
    for (int flag = 0, count = 0; flag < FLAG_COUNT; flag++) {
        if (takes(command, flag))
            known[count++] = (struct option){flags[flag].name,
                                             flags[flag].value ? required_argument : no_argument,
                                             NULL, FIRST_CODE + flag};
    }
    seepient_error *first = NULL;
    optopt = 0;
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
        int flag = code == 'h' ? FLAG_HELP : code - FIRST_CODE;
        bool is_known = code == 'h' || (flag >= 0 && is_spelt_out(word, flag));
        first = first_error(first,
                            is_known ? keep_flag(call, flag, optarg) : bad_flag(call, code, word));
        optopt = 0;
    }
    call->operands = argv + optind;
    return first || command->takes_any_words ? first : count_operands(call, argc - optind);
}

static bool stores_in_memory(const cli_call *call)
{
    return seepient_value_type(seepient_value_get(call->file, "stateDir")) == SEEPIENT_TYPE_BOOL &&
           !seepient_value_string(seepient_value_get(call->file, "stores"));
}

bool flags_keep_no_state(const cli_call *call)
{
    return stores_in_memory(call) ||
           seepient_value_bool(seepient_value_get(call->file, "stateless"));
}

seepient_error *set_option(cli_call *call, const char *key, char *json)
{
    seepient_error *error;
    char *document = text_format("{\"%s\":%s}", key, json);
    seepient_options_set_json(call->options, document, &error);
    free(document);
    free(json);
    return error;
}

static seepient_runtime *runtime;

/* The default runtime serves no tenant, and cannot be closed to end MCP servers. */
static seepient_error *use_own_runtime(seepient_options *options)
{
    if (runtime)
        return NULL;
    seepient_error *error;
    seepient_runtime_new(NULL, &runtime, &error);
    seepient_options_set_runtime(options, runtime);
    return error;
}

static seepient_error *apply_file(cli_call *call, const char *path)
{
    cli_input file;
    seepient_error *error = input_read_text(path, MAX_TEXT_MIB, &file);
    if (!error && seepient_options_set_json(call->options, file.data, &error) != SEEPIENT_OK)
        error = error_about(path, error);
    if (!error)
        seepient_value_parse(file.data, file.length, &call->file, &error);
    if (!error && (call->command->saves || call->flags[FLAG_SUSPEND]) && stores_in_memory(call))
        error =
            error_format(SEEPIENT_INVALID_OPTION,
                         "%s: stateDir is false, so nothing could be saved. Leave it out.", path);
    free(file.data);
    return error ? error : use_own_runtime(call->options);
}

static seepient_error *apply_servers(cli_call *call, const char *path)
{
    if (seepient_value_get(call->file, "mcpServers"))
        return usage_error(call, "The options have mcpServers, and --mcp would replace them.");
    cli_input file;
    seepient_error *error = input_read_text(path, MAX_TEXT_MIB, &file);
    if (!error)
        error = set_option(call, "mcpServers", text_quote(file.data));
    free(file.data);
    return error ? error : use_own_runtime(call->options);
}

void flags_close_runtime(const cli_call *call)
{
    if (runtime && (call->flags[FLAG_MCP] || seepient_value_get(call->file, "mcpServers")))
        seepient_runtime_close(runtime, NULL);
}

/* A key that the file gives for one server must not go to another. */
static bool replaces_server(const cli_call *call, int flag)
{
    const char *former = string_at(call->file, flags[flag].option);
    return former && call->flags[flag] && !same(former, call->flags[flag]);
}

static seepient_error *apply_flag(cli_call *call, int flag)
{
    const char *value = call->flags[flag];
    bool is_number = flags[flag].is_number;
    if (is_number && (!*value || value[strspn(value, "0123456789")]))
        return usage_error(call, "--%s needs a whole number.", flags[flag].name);
    char *literal = is_number ? text_format("%llu", strtoull(value, NULL, 10)) : text_quote(value);
    seepient_error *cause = set_option(call, flags[flag].option, literal), *error = NULL;
    if (cause)
        error = usage_error(call, "--%s: %s", flags[flag].name, seepient_error_message(cause));
    seepient_error_free(cause);
    return error;
}

seepient_error *flags_load_options(cli_call *call)
{
    call->options = must(seepient_options_new());
    const char *path = call->flags[FLAG_OPTIONS];
    seepient_error *error = path ? apply_file(call, path) : NULL;
    if (!error && call->flags[FLAG_MCP])
        error = apply_servers(call, call->flags[FLAG_MCP]);
    if (!error && call->flags[FLAG_SUSPEND])
        seepient_options_set_json(call->options, "{\"suspendOnWait\":true}", &error);
    if (!error && (replaces_server(call, FLAG_PROVIDER) || replaces_server(call, FLAG_BASE_URL)))
        seepient_options_set_json(call->options, "{\"apiKey\":null,\"headers\":null}", &error);
    for (int flag = 0; flag < FLAG_COUNT && !error; flag++) {
        if (call->flags[flag] && flags[flag].option)
            error = apply_flag(call, flag);
    }
    return error;
}

void flags_print_help(const cli_command *command)
{
    printf("Usage: seepient %s [FLAGS]%s%s\n\n%s.\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    putchar('\n');
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (takes(command, flag))
            printf("  --%s %-*s%s\n", flags[flag].name, 16 - (int)strlen(flags[flag].name),
                   flags[flag].value ? flags[flag].value : "", flags[flag].help);
    }
}
