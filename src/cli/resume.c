/* seepient resume */
#include "command.h"
#include "output.h"
#include "signals.h"
#include "watch.h"

static seepient_error *cancel(const cli_call *call, seepient_agent *agent)
{
    seepient_error *error;
    if (seepient_agent_cancel_suspended(agent, &error) == SEEPIENT_OK)
        puts(call->flags[FLAG_JSON] ? "{\"cancelled\":true}" : "Cancelled the run.");
    return error;
}

static seepient_error *resume(cli_call *call)
{
    seepient_agent *agent;
    seepient_error *error;
    seepient_result *result = NULL;
    signals_catch();
    if (!watch_prepare(call->options))
        seepient_options_set_json(call->options, "{\"suspendOnWait\":true}", NULL);
    if (seepient_session_resume(call->options, call->operands[0], &agent, &error) == SEEPIENT_OK)
        error = call->flags[FLAG_CANCEL] ? cancel(call, agent)
                                         : watch_resumed(agent, !call->flags[FLAG_JSON], &result);
    seepient_agent_free(agent);
    return ask_conclude(call, result, error);
}

const cli_command resume_command = {
    .name = "resume",
    .operands = "SESSION",
    .flags = AGENT_FLAGS | TAKES(SUSPEND) | TAKES(CANCEL) | TAKES(JSON),
    .summary = "Go on with a suspended run",
    .details =
        "A run keeps no options, so give the same ones again. On a terminal, an approval that\n"
        "has no answer yet is asked about. Elsewhere, and for a webhook, the run stays\n"
        "suspended and the exit status is 3.",
    .saves = true,
    .run = resume,
    .report = ask_report_failure,
};
