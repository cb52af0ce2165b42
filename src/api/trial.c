#include "api/trial.h"

#include "api/config.h"
#include "api/run.h"

static void approve(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_allow(request, SEEPIENT_SCOPE_ONCE);
}

sp_error *sp_trial_open(sp_trial *trial, const seepient_options *options)
{
    *trial = (sp_trial){sp_options_copy(options)};
    if (!trial->options)
        return sp_error_no_memory();
    sp_json_remove(trial->options->document, "sessionId");
    seepient_options_on(trial->options, SEEPIENT_REQUEST_APPROVAL, approve, NULL, NULL);
    return sp_agent_from_options(trial->options, &trial->agent);
}

void sp_trial_close(sp_trial *trial)
{
    sp_agent_release(trial->agent);
    seepient_options_free(trial->options);
}

sp_error *sp_trial_run(sp_trial *trial, seepient_result **result)
{
    return sp_take_turn(trial->agent, "Test.", trial->options, result);
}
