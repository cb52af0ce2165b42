/* The commands, their flags, and what one is called with. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <seepient/seepient.h>

#include <stdio.h>

enum { EXIT_USAGE = 2, EXIT_SUSPENDED = 3, MAX_IMAGES = 1000 };

/* In the order of --help. */
typedef enum {
    FLAG_PROVIDER,
    FLAG_MODEL,
    FLAG_BASE_URL,
    FLAG_PROTOCOL,
    FLAG_ACCOUNT,
    FLAG_CREDENTIAL,
    FLAG_CONSENT,
    FLAG_CWD,
    FLAG_MCP,
    FLAG_SYSTEM,
    FLAG_MAX_STEPS,
    FLAG_SESSION,
    FLAG_CONTINUE,
    FLAG_IMAGE,
    FLAG_RECORD,
    FLAG_REPLAY,
    FLAG_SUSPEND,
    FLAG_CANCEL,
    FLAG_FAILED,
    FLAG_CURRENT,
    FLAG_HEAD,
    FLAG_TOOL,
    FLAG_OWNER,
    FLAG_INPUT,
    FLAG_SECRETS,
    FLAG_PREFIX,
    FLAG_SERVER,
    FLAG_VARIABLES,
    FLAG_SECURITY,
    FLAG_REPLACE,
    FLAG_KEEP_SECRETS,
    FLAG_DRY_RUN,
    FLAG_JSON,
    FLAG_OPTIONS,
    FLAG_HELP,
    FLAG_COUNT,
} cli_flag;

#define TAKES(name) ((uint64_t)1 << FLAG_##name)
#define AGENT_FLAGS                                                                                \
    (TAKES(PROVIDER) | TAKES(MODEL) | TAKES(BASE_URL) | TAKES(CONSENT) | TAKES(CWD) | TAKES(MCP) | \
     TAKES(SYSTEM) | TAKES(MAX_STEPS))

typedef struct cli_call cli_call;

typedef struct {
    const char *name;     /* one word, or a group and a word */
    const char *operands; /* for the usage line, and counted from it; optional ones in [] */
    bool takes_any_words; /* however many operands that names */
    uint64_t flags;       /* besides --options and --help */
    const char *summary, *details;
    bool saves; /* it is of no use without a state directory */
    seepient_error *(*run)(cli_call *call);
    /* For a command that has its own way to report a failure. False leaves it to main(). */
    bool (*report)(const cli_call *call, const seepient_error *error);
} cli_command;

struct cli_call {
    const cli_command *command;
    const char *flags[FLAG_COUNT]; /* NULL if not given; "" for one that takes no value */
    const char *images[MAX_IMAGES + 1];
    const char *document;      /* the operand that was read as a file, or NULL */
    char **operands;           /* ends with NULL */
    seepient_options *options; /* the options file, and the flags over it */
    seepient_value *file;      /* that file alone, or NULL */
    bool misused;
    bool has_printed_result;
};

/* argv[0] is the command's last word. Every flag is read, even after a bad one. */
seepient_error *flags_parse(cli_call *call, int argc, char **argv);
seepient_error *flags_load_options(cli_call *call);
bool flags_keep_no_state(const cli_call *call);

/* Takes the JSON. */
seepient_error *set_option(cli_call *call, const char *key, char *json);

/* Ends the MCP servers that the command may have started. */
void flags_close_runtime(const cli_call *call);

void flags_print_help(const cli_command *command);

/* For the commands that run an agent. The first takes both, and with --json prints the result if
 * there is one. The second is their `report`. */
seepient_error *ask_conclude(cli_call *call, seepient_result *result, seepient_error *error);
bool ask_report_failure(const cli_call *call, const seepient_error *error);

/* An error in how the command was called, which makes it exit with EXIT_USAGE. */
seepient_error *usage_error(cli_call *call, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

/* For the mcp commands: requires servers, and has a signal abort them. */
seepient_error *mcp_prepare(cli_call *call);

/* Makes an agent in this session, which need not exist yet. */
seepient_error *sessions_open(cli_call *call, const char *id, seepient_agent **agent);

extern const cli_command ask_command, setup_command, models_command;
extern const cli_command auth_login_command, auth_logout_command, auth_list_command;
extern const cli_command audit_list_command, audit_show_command, audit_verify_command,
    audit_export_command;
extern const cli_command mcp_list_command, mcp_call_command, mcp_login_command, mcp_logout_command;
extern const cli_command resume_command, approvals_list_command, approvals_allow_command,
    approvals_deny_command, webhook_deliver_command;
extern const cli_command doctor_command;
extern const cli_command chat_command, sessions_list_command, sessions_show_command,
    sessions_export_command, sessions_import_command, sessions_delete_command;
extern const cli_command tool_create_command, tool_get_command, tool_list_command,
    tool_update_command, tool_delete_command, tool_test_command, tool_validate_command,
    tool_import_command;
extern const cli_command secret_set_command, secret_list_command, secret_remove_command;
extern const cli_command undo_command, grants_list_command, grants_revoke_command, explain_command;

#endif
