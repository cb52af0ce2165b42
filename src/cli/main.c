/* The `seepient` command. It uses the library as any other host does, through the public ABI. */
#include "command.h"
#include "input.h"
#include "output.h"
#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const cli_command *const commands[] = {
    &ask_command,
    &chat_command,
    &sessions_list_command,
    &sessions_show_command,
    &sessions_export_command,
    &sessions_import_command,
    &sessions_delete_command,
    &resume_command,
    &approvals_list_command,
    &approvals_allow_command,
    &approvals_deny_command,
    &webhook_deliver_command,
    &setup_command,
    &models_command,
    &auth_login_command,
    &auth_logout_command,
    &auth_list_command,
    &audit_list_command,
    &audit_show_command,
    &audit_verify_command,
    &audit_export_command,
    &undo_command,
    &grants_list_command,
    &grants_revoke_command,
    &explain_command,
    &tool_create_command,
    &tool_get_command,
    &tool_list_command,
    &tool_update_command,
    &tool_delete_command,
    &tool_test_command,
    &tool_validate_command,
    &tool_import_command,
    &secret_set_command,
    &secret_list_command,
    &secret_remove_command,
    &mcp_list_command,
    &mcp_call_command,
    &mcp_login_command,
    &mcp_logout_command,
    &doctor_command,
    NULL,
};

/* Whether the command's first word is `word`. */
static bool in_group(const cli_command *command, const char *word)
{
    size_t length = strcspn(command->name, " ");
    return strlen(word) == length && strncmp(command->name, word, length) == 0;
}

static void list_commands(FILE *stream, const char *group)
{
    fputs("Usage: seepient COMMAND [FLAGS]\n\n", stream);
    for (const cli_command *const *command = commands; *command; command++) {
        if (!group || in_group(*command, group))
            fprintf(stream, "  %-17s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\n`seepient COMMAND --help` tells more. `seepient --version` gives the version.\n",
          stream);
}

static bool is_help(const char *word)
{
    return same(word, "--help") || same(word, "-h") || same(word, "help");
}

/* Sets the command that the words name, or else the group that the first one names. */
static void find_command(char **words, const cli_command **found, const char **group)
{
    for (const cli_command *const *command = commands; *command && words[0]; command++) {
        if (!in_group(*command, words[0]))
            continue;
        *group = words[0];
        const char *second = strchr((*command)->name, ' ');
        if (!second || same(second + 1, words[1]))
            *found = *command;
    }
}

static int offer_commands(const char *group, const char *word)
{
    if (is_help(word)) {
        list_commands(stdout, group);
        return EXIT_SUCCESS;
    }
    if (word) {
        fputs("seepient: there is no command \"", stderr);
        put_brief(stderr, word, 60);
        fputs("\".\n\n", stderr);
    }
    list_commands(stderr, group);
    return EXIT_USAGE;
}

static int finish(const cli_call *call, seepient_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        error = error ? error : output_error();
    if (!error)
        return EXIT_SUCCESS;
    if (!call->command || !call->command->report || !call->command->report(call, error))
        put_error(error);
    bool is_suspended = seepient_error_status(error) == SEEPIENT_SUSPENDED;
    seepient_error_free(error);
    if (is_suspended)
        return EXIT_SUSPENDED;
    if (signals_caught())
        return 128 + signals_caught();
    return call->misused ? EXIT_USAGE : EXIT_FAILURE;
}

/* Some faults in the options show only when they are used, such as a `cwd` that is not there. */
static seepient_error *run_command(cli_call *call)
{
    seepient_error *cause = call->command->run(call);
    const char *file = input_at_fault(call, cause);
    if (file)
        return error_about(file, cause);
    if (!call->flags[FLAG_OPTIONS] || seepient_error_status(cause) != SEEPIENT_INVALID_OPTION)
        return cause;
    seepient_error *error = error_format(SEEPIENT_INVALID_OPTION, "%s (Options were read from %s.)",
                                         seepient_error_message(cause), call->flags[FLAG_OPTIONS]);
    seepient_error_free(cause);
    return error;
}

/* A collector that is down is worth a warning, but is no failure of the command's. */
static void flush_spans(const seepient_options *options)
{
    enum { TIMEOUT_MS = 2000 };
    seepient_error *error;
    if (seepient_telemetry_flush(options, TIMEOUT_MS, &error) != SEEPIENT_OK)
        put_warning(seepient_error_message(error));
    seepient_error_free(error);
}

/* Were a standard descriptor closed, the next file to be opened would take its place. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF)
            open("/dev/null", O_RDONLY);
    }
}

int main(int argc, char **argv)
{
    fill_standard_descriptors();
    setvbuf(stderr, NULL, _IOLBF, 0);
    cli_call call = {0};
    if (same(argv[1], "--version")) {
        printf("seepient %s\n", seepient_version());
        return finish(&call, NULL);
    }
    const char *group = NULL;
    find_command(argv + 1, &call.command, &group);
    if (!call.command)
        return offer_commands(group, argv[group ? 2 : 1]);

    int words = strchr(call.command->name, ' ') ? 2 : 1;
    seepient_error *error = flags_parse(&call, argc - words, argv + words);
    if (call.flags[FLAG_HELP]) {
        seepient_error_free(error);
        flags_print_help(call.command);
        return finish(&call, NULL);
    }
    if (!error)
        error = flags_load_options(&call);
    if (!error)
        error = run_command(&call);
    int status = finish(&call, error);
    flush_spans(call.options);
    flags_close_runtime(&call);
    seepient_options_free(call.options);
    seepient_value_free(call.file);
    return status;
}
