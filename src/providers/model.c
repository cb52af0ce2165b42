/* A call is made ready, made, recorded if that is asked for, and delivered. */
#include "providers/model.h"

#include "providers/failover.h"
#include "providers/images.h"
#include "providers/recording.h"

struct sp_model {
    sp_model_setup setup;
    sp_plan plan;
    sp_line *lines; /* one for each of the plan's routes, once it is ready */
    sp_replay *own_replay, **replay;
    int64_t window; /* of the first route */
    bool has_recorded;

    sp_turn turn;
    sp_failover call;
    sp_work work;
    sp_task delivery;
    sp_buf entry; /* on its way to the recording */
    bool is_calling, is_aborted, is_crowded;
};

sp_model *sp_model_new(const sp_model_setup *setup)
{
    sp_model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    model->setup = *setup;
    model->replay = setup->side_replay    ? setup->side_replay
                    : setup->aside_replay ? setup->aside_replay
                                          : &model->own_replay;
    return model;
}

static void drop_plan(sp_model *model)
{
    for (size_t i = 0; model->lines && i < model->plan.count; i++)
        sp_line_free(&model->lines[i]);
    model->lines = NULL;
    sp_plan_free(&model->plan);
}

void sp_model_free(sp_model *model)
{
    if (!model)
        return;
    drop_plan(model);
    sp_replay_free(model->own_replay);
    free(model);
}

void sp_model_set_tools(sp_model *model, const sp_tool_spec *tools, size_t count)
{
    model->setup.tools = tools;
    model->setup.tool_count = count;
    drop_plan(model);
}

void sp_model_forget(sp_model *model)
{
    for (size_t i = 0; model->lines && i < model->plan.count; i++)
        sp_line_forget(&model->lines[i]);
}

static void replace_error(sp_completion *completion, sp_error *error)
{
    sp_error_free(completion->error);
    completion->error = error;
}

/* What the model said stays, but not its calls, which will not be run. */
static void mark_failed(sp_completion *completion)
{
    sp_message *message = completion->message;
    for (size_t i = message ? message->count : 0; i--;)
        if (message->parts[i].kind == SP_PART_CALL)
            sp_message_remove(message, i);
    if (message && !message->count) {
        sp_message_free(message);
        completion->message = NULL;
    }
    completion->finish = SP_FINISH_ERROR;
}

static void deliver(sp_task *task)
{
    sp_model *model = SP_OWNER(task, sp_model, delivery);
    sp_completion completion = model->call.attempt.completion;
    if (model->is_aborted)
        replace_error(&completion, sp_error_aborted());
    if (completion.error)
        mark_failed(&completion);
    /* The usage is that of all attempts. */
    if (!completion.error && model->call.attempts <= 1 && completion.usage.input)
        completion.tokens = completion.usage.input + completion.usage.output;
    completion.window = model->window;
    completion.is_crowded = model->is_crowded && !completion.error;
    /* The user may mend a stored key or account before the next turn. */
    if (completion.error && !model->is_aborted && model->plan.uses_stores)
        drop_plan(model);
    model->turn.done(model->turn.context, &completion);
}

/* Takes the error, which may be NULL. Deferring also lets the transfer go before the next begins.
 */
static void finish(sp_model *model, sp_error *error)
{
    if (error)
        replace_error(&model->call.attempt.completion,
                      sp_redact_error(model->setup.redactor, error));
    model->delivery.run = deliver;
    sp_loop_defer(model->setup.io->loop, &model->delivery);
}

static sp_error *write_entry(sp_work *work)
{
    sp_model *model = SP_OWNER(work, sp_model, work);
    /* A model that takes over a conversation goes on with its recording too. */
    bool is_first = !model->has_recorded && !model->setup.side_replay && !model->turn.left_out &&
                    !sp_recording_has_past(model->turn.history);
    return sp_recording_write(model->setup.options->record, &model->entry, is_first);
}

static void on_entry_written(sp_work *work, sp_error *error)
{
    sp_model *model = SP_OWNER(work, sp_model, work);
    sp_buf_free(&model->entry);
    model->has_recorded |= !error;
    finish(model, error);
}

static void on_call_done(sp_failover *call)
{
    sp_model *model = SP_OWNER(call, sp_model, call);
    bool is_recorded = model->setup.options->record && call->attempt.line && !model->is_aborted;
    model->is_calling = false;
    if (is_recorded)
        sp_recording_put_entry(&model->entry, &call->attempt);
    if (*model->replay)
        sp_replay_move_paths(*model->replay, call->attempt.completion.message);
    sp_buf_free(&call->attempt.body);
    if (!is_recorded) {
        finish(model, NULL);
        return;
    }
    model->work = (sp_work){write_entry, on_entry_written};
    sp_workers_submit(model->setup.io->disk, &model->work);
}

static sp_error *open_lines(sp_model *model)
{
    sp_plan *plan = &model->plan;
    for (size_t i = 0; model->setup.needs_price && i < plan->count; i++)
        if (!sp_model_is_priced(&plan->routes[i].info))
            return sp_error_new(
                SEEPIENT_INVALID_OPTION,
                "budget.cost is set, but the price of %s is not known. Give it as "
                "{\"models\": {\"%s\": {\"cost\": {\"input\": 1, \"output\": 5}}}}, "
                "in US dollars for a million tokens, or set budget.tokens instead.",
                plan->routes[i].target.model, plan->routes[i].target.model);
    sp_error *error = sp_line_check_choice(&model->setup);
    if (error)
        return error;
    model->lines = sp_arena_alloc(&plan->arena, plan->count, sizeof(sp_line));
    for (size_t i = 0; model->lines && i < plan->count; i++)
        model->lines[i].route = &plan->routes[i];
    return sp_error_if_failed(!model->lines);
}

static bool is_crowded(const sp_model *model)
{
    return model->window && model->window <= model->turn.crowded_window;
}

/* Goes on from planning, and takes its error. */
static bool begin_call(sp_model *model, sp_error *error)
{
    const sp_model_setup *setup = &model->setup;
    if (!error && setup->image)
        error = sp_image_plan(&model->plan, setup->image->task, setup->options->models);
    if (!error && !model->lines)
        error = open_lines(model);
    if (error)
        drop_plan(model);
    else
        model->window = model->plan.routes->info.context_window;
    model->is_crowded = !error && !setup->options->replay && is_crowded(model);
    if (error || model->is_aborted || model->is_crowded) {
        finish(model, error);
        return false;
    }
    model->call = (sp_failover){setup, &model->turn, model->lines, model->plan.count, on_call_done};
    model->is_calling = true;
    return true;
}

static sp_error *make_plan(sp_work *work)
{
    sp_model *model = SP_OWNER(work, sp_model, work);
    return sp_plan_make(&model->plan, model->setup.options, model->setup.stores, true);
}

static void on_planned(sp_work *work, sp_error *error)
{
    sp_model *model = SP_OWNER(work, sp_model, work);
    if (begin_call(model, error))
        sp_failover_start(&model->call);
}

static sp_error *load_recording(sp_work *work)
{
    sp_model *model = SP_OWNER(work, sp_model, work);
    return sp_replay_load(model->setup.options->replay, model->replay);
}

/* Each entry has a route of its own, since a recorded run may have fallen back. */
static void on_recording_loaded(sp_work *work, sp_error *error)
{
    sp_model *model = SP_OWNER(work, sp_model, work);
    sp_response response = {0};
    drop_plan(model);
    if (!error)
        error =
            sp_replay_next(*model->replay, &model->setup, &model->turn, &model->plan, &response);
    if (begin_call(model, error))
        sp_failover_replay(&model->call, response.status, response.body,
                           response.failure
                               ? sp_error_new(SEEPIENT_PROVIDER_ERROR, "%s", response.failure)
                               : NULL);
}

static void replay(sp_model *model)
{
    model->work = (sp_work){load_recording, on_recording_loaded};
    /* Before an entry is used up, and so by the window of the entry before. */
    if ((model->is_crowded = is_crowded(model)))
        finish(model, NULL);
    else if (*model->replay)
        on_recording_loaded(&model->work, NULL);
    else
        sp_workers_submit(model->setup.io->disk, &model->work);
}

void sp_model_call(sp_model *model, const sp_turn *turn)
{
    const sp_model_setup *setup = &model->setup;
    model->turn = *turn;
    model->is_aborted = false;
    model->call.attempt.completion = (sp_completion){0};
    if (setup->options->replay) {
        replay(model);
        return;
    }
    model->work = (sp_work){make_plan, on_planned};
    sp_error *error =
        model->lines ? NULL : sp_plan_make(&model->plan, setup->options, setup->stores, false);
    if (!error || !model->plan.uses_stores) {
        on_planned(&model->work, error);
        return;
    }
    sp_error_free(error);
    drop_plan(model);
    sp_workers_submit(sp_stores_thread(setup->stores), &model->work);
}

void sp_model_abort(sp_model *model)
{
    /* Work on another thread cannot be cancelled, so the call then ends when that does. */
    model->is_aborted = true;
    if (model->is_calling)
        sp_failover_stop(&model->call, sp_error_aborted());
}
