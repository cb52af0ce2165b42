/* seepient setup */
#include "command.h"
#include "input.h"
#include "output.h"
#include "terminal.h"

#include <unistd.h>

/* It owns its strings. All but `name` are empty where there is none. */
typedef struct {
    char *name, *provider, *protocol, *base_url, *model;
    char *credential; /* the key's id */
    char *key;        /* a new key to store under it */
} cli_account;

static void set(char **field, const char *value)
{
    char *copy = must(strdup(value ? value : ""));
    free(*field);
    *field = copy;
}

/* Adds a member to JSON in the making, unless the value is empty. */
static void add_member(char **json, const char *key, const char *value)
{
    if (!*value)
        return;
    char *quoted = text_quote(value);
    char *longer = text_format("%s,\"%s\":%s", *json, key, quoted);
    free(quoted);
    free(*json);
    *json = longer;
}

/* To say that there is no credential is to vouch for that, so a trial of a provider's own server
 * leaves it unset, and learns whether one is needed. */
static char *credential_member(const cli_account *account, bool is_trial)
{
    if (!*account->credential)
        return text_format("\"credential\":%s",
                           is_trial && !*account->base_url ? "null" : "{\"kind\":\"none\"}");
    char *id = text_quote(account->credential);
    char *member = text_format("\"credential\":{\"kind\":\"seepient\",\"id\":%s}", id);
    free(id);
    return member;
}

/* The account, with `more` as further members of the document. */
static char *account_json(const cli_account *account, bool is_trial, const char *more)
{
    char *name = text_quote(account->name);
    char *members = credential_member(account, is_trial);
    add_member(&members, "provider", account->provider);
    add_member(&members, "protocol", account->protocol);
    add_member(&members, "baseUrl", account->base_url);
    char *json = text_format("{\"providers\":{%s:{%s}},%s}", name, members, more);
    free(members);
    free(name);
    return json;
}

static char *choice_members(const cli_account *account)
{
    char *name = text_quote(account->name);
    char *members = text_format("\"providerAccount\":%s", name);
    add_member(&members, "model", account->model);
    free(name);
    return members;
}

/* Resolves the account alone, so that one which cannot work is never saved. This also fills in
 * the provider's usual model. */
static seepient_error *try_account(cli_account *account)
{
    char *choice = choice_members(account);
    char *json = account_json(account, true, choice);
    seepient_options *options = must(seepient_options_new());
    seepient_options_set_json(options, "{\"stateDir\":false}", NULL);
    seepient_options_set_json(options, json, NULL);
    if (*account->credential)
        seepient_options_set_secret(options, account->credential,
                                    *account->key ? account->key : "already-stored");
    seepient_value *route;
    seepient_error *error;
    if (seepient_model_resolve(options, &route, &error) == SEEPIENT_OK)
        set(&account->model, string_at(route, "model"));
    seepient_value_free(route);
    seepient_options_free(options);
    free(json);
    free(choice);
    if (seepient_error_status(error) != SEEPIENT_UNCONFIGURED_PURPOSE)
        return error;
    seepient_error_free(error);
    return error_format(SEEPIENT_UNCONFIGURED_PURPOSE,
                        "%s has no usual model, so name the one that it serves (--model).",
                        account->provider);
}

static seepient_error *save_account(const cli_account *account, const seepient_options *options)
{
    seepient_error *error = NULL;
    if (*account->key &&
        seepient_credential_set(options, account->credential, account->key, &error) != SEEPIENT_OK)
        return error;
    char *choice = choice_members(account);
    char *assignment = text_format("\"modelAssignments\":{\"text\":{\"standard\":{%s}}}", choice);
    char *json = account_json(account, false, assignment);
    seepient_providers_update(options, json, &error);
    free(json);
    free(assignment);
    free(choice);
    return error;
}

/* Whether the answers so far can work, with stand-ins for those still to come. */
static bool is_sound(const cli_account *account, char *const *latest)
{
    cli_account trial = *account;
    trial.name = trial.provider;
    trial.model = must(strdup(latest == &account->model ? account->model : "any"));
    if (latest == &account->provider)
        trial.base_url = "http://127.0.0.1";
    seepient_error *error = try_account(&trial);
    bool sound = !error || seepient_error_status(error) == SEEPIENT_CREDENTIAL_REQUIRED;
    if (!sound)
        put_error(error);
    seepient_error_free(error);
    free(trial.model);
    return sound;
}

static seepient_error *ask_field(cli_account *account, const char *question, char **field)
{
    if (**field)
        return NULL;
    seepient_error *error;
    do {
        free(*field);
        error = terminal_ask(question, TERMINAL_ECHO, field);
    } while (!error && !(*account->provider && is_sound(account, field)));
    return error;
}

static seepient_error *interview(cli_account *account)
{
    fputs("Providers: openai, anthropic, google, glm, deepseek, groq, mistral, xai, openrouter,\n"
          "azure, ollama, llama.cpp, or openai-compatible for any other server.\n\n",
          stderr);
    seepient_error *error = ask_field(account, "Provider: ", &account->provider);
    if (!error)
        error = ask_field(account, "Base URL (Enter for the provider's own): ", &account->base_url);
    if (!error)
        error = ask_field(account, "Model (Enter for the provider's usual): ", &account->model);
    return error;
}

/* A key under the account's name is not taken for a base URL: it may be another server's. */
static seepient_error *find_stored_key(cli_account *account, const seepient_options *options)
{
    bool named = *account->credential;
    if (!named && *account->base_url)
        return NULL;
    seepient_value *ids;
    seepient_error *error;
    seepient_credential_list(options, &ids, &error);
    bool found = false;
    FOR_EACH (id, ids)
        found |= same(seepient_value_string(id), named ? account->credential : account->name);
    seepient_value_free(ids);
    if (found && !named)
        set(&account->credential, account->name);
    if (found || !named || error)
        return error;
    return error_format(SEEPIENT_CREDENTIAL_REQUIRED,
                        "No key is stored as \"%s\". Store one with `seepient auth login %s`.",
                        account->credential, account->credential);
}

static seepient_error *read_key(cli_account *account)
{
    free(account->key);
    seepient_error *error =
        input_read_key(*account->credential ? "API key (not shown; Enter keeps the stored one): "
                                            : "API key (not shown; Enter for none): ",
                       &account->key);
    if (!error && *account->key)
        set(&account->credential, account->name);
    return error;
}

/* A key is taken from a pipe, and asked for in an interview or if the account needs one. */
static seepient_error *settle_key(cli_call *call, cli_account *account, bool interviewed)
{
    seepient_error *error = find_stored_key(account, call->options);
    if (error)
        return error;
    error = try_account(account);
    bool lacks_key = seepient_error_status(error) == SEEPIENT_CREDENTIAL_REQUIRED;
    bool wants_key = lacks_key || interviewed || !isatty(STDIN_FILENO);
    if ((error && !lacks_key) || !wants_key || call->flags[FLAG_CREDENTIAL])
        return error;
    seepient_error_free(error);
    error = read_key(account);
    if (!error && lacks_key && !*account->key)
        return error_format(SEEPIENT_CREDENTIAL_REQUIRED,
                            "%s needs an API key. Type it, pipe it in, or name a stored one with "
                            "--credential.",
                            account->provider);
    return error ? error : try_account(account);
}

static seepient_error *set_up(cli_call *call, cli_account *account)
{
    bool interviewed = !*account->provider && !*account->base_url;
    if (interviewed && !isatty(STDIN_FILENO))
        return usage_error(call, "With no terminal to ask on, give --provider or --base-url.");
    seepient_error *error = interviewed ? interview(account) : NULL;
    if (!*account->provider)
        set(&account->provider, "openai-compatible");
    if (!*account->name)
        set(&account->name, account->provider);
    if (!error)
        error = settle_key(call, account, interviewed);
    if (!error)
        error = save_account(account, call->options);
    if (error)
        return error;
    fputs("Saved the account ", stdout);
    put_safe(stdout, account->name);
    put_line(stdout, ". `seepient ask` now uses ", account->model, ".");
    return NULL;
}

static seepient_error *setup(cli_call *call)
{
    cli_account account = {0};
    const struct {
        char **field;
        const char *value;
    } fields[] = {
        {&account.name, call->flags[FLAG_ACCOUNT]},
        {&account.provider, call->flags[FLAG_PROVIDER]},
        {&account.protocol, call->flags[FLAG_PROTOCOL]},
        {&account.base_url, call->flags[FLAG_BASE_URL]},
        {&account.model, call->flags[FLAG_MODEL]},
        {&account.credential, call->flags[FLAG_CREDENTIAL]},
        {&account.key, NULL},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        set(fields[i].field, fields[i].value);
    seepient_error *error = set_up(call, &account);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        free(*fields[i].field);
    return error;
}

const cli_command setup_command = {
    .name = "setup",
    .flags = TAKES(PROVIDER) | TAKES(MODEL) | TAKES(BASE_URL) | TAKES(PROTOCOL) | TAKES(ACCOUNT) |
             TAKES(CREDENTIAL),
    .summary = "Save an account, and make its model the standard one",
    .details = "Without --provider or --base-url it asks. A key is typed or piped in.\n\n"
               "  seepient setup\n"
               "  seepient setup --provider anthropic < key.txt\n"
               "  seepient setup --base-url http://127.0.0.1:8080/v1 --model qwen3",
    .saves = true,
    .run = setup,
};
