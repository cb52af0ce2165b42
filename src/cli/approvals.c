/* seepient approvals, and seepient webhook: the answers that suspended runs wait for. */
#include "command.h"
#include "input.h"
#include "output.h"

#include <errno.h>

static void put_approvals(const seepient_value *approvals)
{
    FOR_EACH (approval, approvals) {
        put_style(stdout, STYLE_BOLD);
        put_safe(stdout, string_at(approval, "actionDigest"));
        put_style(stdout, STYLE_PLAIN);
        printf("\n%s, until %s, in the session ", string_at(approval, "state"),
               minute_of(integer_at(approval, "expiresAt")).text);
        put_safe(stdout, string_at(approval, "sessionId"));
        putchar('\n');
        put_indented(string_at(approval, "text"));
        fputs(seepient_value_next(approval) ? "\n" : "", stdout);
    }
}

static seepient_error *list_approvals(cli_call *call)
{
    seepient_value *approvals;
    seepient_error *error;
    seepient_approval_list(call->options, 0, INT32_MAX, &approvals, &error);
    put_list(approvals, call->flags[FLAG_JSON], put_approvals,
             "No suspended run waits for an approval.");
    return error;
}

/* Takes the report, which is NULL after an error. */
static void put_report(const cli_call *call, const char *deed, seepient_value *report)
{
    if (report && call->flags[FLAG_JSON]) {
        put_json_line(report);
    } else if (report) {
        char *id = text_shell_word(string_at(report, "sessionId"));
        fputs(deed, stdout);
        put_line(stdout, ". Go on with `seepient resume ", id, "`.");
        free(id);
    }
    seepient_value_free(report);
}

static seepient_error *allow(cli_call *call)
{
    seepient_value *report;
    seepient_error *error;
    seepient_approval_allow(call->options, call->operands[0], &report, &error);
    put_report(call, "Allowed", report);
    return error;
}

static seepient_error *deny(cli_call *call)
{
    seepient_value *report;
    seepient_error *error;
    seepient_approval_deny(call->options, call->operands[0], call->operands[1], &report, &error);
    put_report(call, "Denied", report);
    return error;
}

static seepient_error *deliver(cli_call *call)
{
    const char *digits = call->operands[0];
    errno = 0;
    uint64_t id = strtoull(digits, NULL, 10);
    if (errno || !id || digits[strspn(digits, "0123456789")])
        return usage_error(call, "REQUEST is the number that the payload has as its requestId.");
    cli_input answer;
    seepient_value *report = NULL;
    seepient_error *error = input_read_text("-", MAX_TEXT_MIB, &answer);
    if (!error)
        seepient_webhook_deliver(call->options, id, answer.data, call->flags[FLAG_FAILED], &report,
                                 &error);
    put_report(call, "Delivered", report);
    free(answer.data);
    return error;
}

const cli_command approvals_list_command = {
    .name = "approvals list",
    .flags = TAKES(JSON),
    .summary = "Show what suspended runs want to do",
    .run = list_approvals,
};

const cli_command approvals_allow_command = {
    .name = "approvals allow",
    .operands = "DIGEST",
    .flags = TAKES(JSON),
    .summary = "Allow exactly that action, once",
    .details = "Nothing is done until the run is resumed.",
    .saves = true,
    .run = allow,
};

const cli_command approvals_deny_command = {
    .name = "approvals deny",
    .operands = "DIGEST [MESSAGE]",
    .flags = TAKES(JSON),
    .summary = "Deny that action, also if it was allowed",
    .details = "The model reads MESSAGE when the run is resumed.",
    .saves = true,
    .run = deny,
};

const cli_command webhook_deliver_command = {
    .name = "webhook deliver",
    .operands = "REQUEST",
    .flags = TAKES(FAILED) | TAKES(JSON),
    .summary = "Give a suspended run its webhook's answer",
    .details = "REQUEST is the payload's requestId. The answer is read from standard input.",
    .saves = true,
    .run = deliver,
};
