/* Messages that the host adds to a turn in progress. They wait under the agent's lock for the next
 * call of the model. Only the run that the host started has any. With middleware, one joins the
 * conversation only through that. */
#include "agent/middleware.h"

enum { MOST_WAITING = 1000 };

sp_error *sp_agent_steer(sp_agent *agent, const char *text)
{
    sp_error *error = sp_prompt_check(text);
    if (error)
        return error;
    sp_buf words = {0};
    sp_buf_add(&words, text);
    sp_message *message = sp_message_new_text(&words);
    pthread_mutex_lock(&agent->lock);
    if (!agent->is_steerable)
        error = sp_error_new(SEEPIENT_STALE, "No turn is running, or it has its answer already. "
                                             "Start another with this message.");
    else if (agent->steering.count >= MOST_WAITING)
        error = sp_error_retryable(sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                                                "%d messages wait for the model already. Send this "
                                                "one after its next call.",
                                                MOST_WAITING),
                                   true);
    else
        error = sp_error_if_failed(!message || !sp_history_add(&agent->steering, message));
    pthread_mutex_unlock(&agent->lock);
    sp_message_free(message);
    return error;
}

bool sp_run_take_steering(sp_run *run, bool is_last)
{
    sp_agent *agent = run->agent;
    bool is_guarded = sp_middleware_guards(run);
    if (run != run->root || (is_guarded && !is_last))
        return true;
    pthread_mutex_lock(&agent->lock);
    sp_history waiting = agent->steering;
    agent->steering = (sp_history){0};
    agent->is_steerable &= !is_last;
    pthread_mutex_unlock(&agent->lock);

    bool has_room = sp_run_reserve(run, waiting.count);
    for (size_t i = 0; has_room && !is_guarded && i < waiting.count; i++)
        sp_run_add(run, waiting.items[i]);
    sp_history_free(&waiting);
    return has_room;
}

sp_message *sp_run_next_steering(sp_run *run)
{
    sp_history *waiting = &run->agent->steering;
    pthread_mutex_lock(&run->agent->lock);
    sp_message *first = waiting->count ? waiting->items[0] : NULL;
    if (first)
        memmove(waiting->items, waiting->items + 1, --waiting->count * sizeof(sp_message *));
    pthread_mutex_unlock(&run->agent->lock);
    return first;
}

bool sp_run_end_steering(sp_run *run)
{
    sp_agent *agent = run->agent;
    if (run != run->root)
        return true;
    pthread_mutex_lock(&agent->lock);
    bool ends = !agent->steering.count;
    agent->is_steerable = !ends;
    pthread_mutex_unlock(&agent->lock);
    return ends;
}
