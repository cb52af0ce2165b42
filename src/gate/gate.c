#include "gate/gate.h"

#include "base/clock.h"
#include "base/utf8.h"

#include <search.h>

void sp_gate_init(sp_gate *gate)
{
    gate->conversation = sp_id_new();
    pthread_mutex_init(&gate->lock, NULL);
    gate->held = sp_grants_retain(gate->options->grants);
}

void sp_gate_destroy(sp_gate *gate)
{
    sp_grants_release(gate->held);
    sp_grants_release(gate->stored);
    pthread_mutex_destroy(&gate->lock);
}

sp_grants *sp_gate_held(sp_gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    sp_grants *held = sp_grants_retain(gate->held);
    pthread_mutex_unlock(&gate->lock);
    return held;
}

sp_error *sp_gate_change_held(sp_gate *gate, sp_grant_filter without, sp_items added)
{
    pthread_mutex_lock(&gate->lock);
    sp_grants *former = gate->held;
    /* Without memory all grants go, since one that was to end must not stay. */
    gate->held = sp_grants_new(former, without, added.items, added.count);
    sp_error *error = sp_error_if_failed(!gate->held);
    pthread_mutex_unlock(&gate->lock);
    sp_grants_release(former);
    return error;
}

sp_error *sp_gate_inherit(sp_gate *heir, sp_gate *gate)
{
    sp_grants_release(heir->held);
    heir->held = sp_gate_held(gate);
    return sp_gate_change_held(heir, (sp_grant_filter){.is_approved = true}, (sp_items){0});
}

void sp_gate_screen(const sp_gate *gate, sp_buf *output)
{
    size_t cap = (size_t)gate->options->max_output;
    sp_redact(gate->redactor, output);
    sp_utf8_repair(output);
    if (output->length <= cap)
        return;

    /* The end is kept too, as that is where programs say what went wrong. */
    const size_t room_for_notice = 64;
    sp_text whole = sp_buf_text(output);
    size_t head = sp_utf8_boundary(whole, cap / 4 * 3);
    size_t tail = sp_utf8_boundary(whole, whole.length - cap / 4 + room_for_notice);
    sp_buf cut = {.failed = output->failed};
    sp_buf_append(&cut, whole.data, head);
    sp_buf_format(&cut, "\n[cut: %zu bytes are left out here]\n", tail - head);
    sp_buf_append(&cut, whole.data + tail, whole.length - tail);
    sp_buf_free(output);
    *output = cut;
}

/* One that cannot be had is no fault until a tool needs it. */
static sp_error *load_secrets(sp_work *work)
{
    sp_gate_run *run = SP_OWNER(work, sp_gate_run, work);
    const sp_secrets *secrets = &run->gate->secrets;
    run->secret_values = sp_arena_alloc(&run->arena, secrets->count, sizeof(const char *));
    for (size_t i = 0; run->secret_values && i < secrets->count; i++)
        sp_error_free(sp_secret_resolve(secrets, run->gate->stores, secrets->items[i].ref,
                                        &run->arena, &run->secret_values[i]));
    return sp_error_if_failed(run->arena.failed);
}

static void on_secrets_loaded(sp_work *work, sp_error *error)
{
    sp_gate_run *run = SP_OWNER(work, sp_gate_run, work);
    for (size_t i = 0; !error && i < run->gate->secrets.count; i++)
        if (run->secret_values[i])
            error = sp_redactor_add(run->gate->redactor, run->secret_values[i], SP_SHORTEST_SECRET);
    run->done(run, error);
}

void sp_gate_run_open(sp_gate_run *run, sp_gate *gate, sp_channel *channel,
                      void (*done)(sp_gate_run *run, sp_error *error))
{
    *run = (sp_gate_run){gate, channel, sp_clock_now(), .done = done,
                         .work = {.perform = load_secrets, .done = on_secrets_loaded}};
    if (gate->secrets.count)
        sp_workers_submit(sp_stores_thread(gate->stores), &run->work);
    else
        done(run, NULL);
}

static void on_flushed(sp_flush *flush, sp_error *error)
{
    sp_gate_run *run = SP_OWNER(flush, sp_gate_run, flush);
    if (run->trail)
        sp_trail_free(run->trail);
    if (run->audit_error) {
        sp_error_free(error);
        error = run->audit_error;
    }
    run->done(run, error);
}

static bool holds_run_grants(sp_gate *gate)
{
    sp_grants *held = sp_gate_held(gate);
    bool found = false;
    for (size_t i = 0; held && i < held->count; i++)
        found |= held->items[i].scope == SEEPIENT_SCOPE_RUN;
    sp_grants_release(held);
    return found;
}

void sp_gate_run_close(sp_gate_run *run, void (*done)(sp_gate_run *run, sp_error *error))
{
    if (holds_run_grants(run->gate))
        sp_error_free(sp_gate_change_held(run->gate, (sp_grant_filter){.scope = SEEPIENT_SCOPE_RUN},
                                          (sp_items){0}));
    tdestroy(run->made_files, free);
    sp_arena_free(&run->arena);
    run->done = done;
    run->flush.done = on_flushed;
    if (run->trail)
        sp_trail_flush(run->trail, false, &run->flush);
    else
        on_flushed(&run->flush, NULL);
}

void sp_gate_run_record(sp_gate_run *run, sp_buf *record)
{
    if (!run->trail && (run->trail = sp_trail_new(run->gate->stores, run->channel->run_id.text)) &&
        run->is_resumed)
        sp_trail_continue(run->trail);
    if (run->trail)
        sp_trail_append(run->trail, record);
    else if (!run->audit_error)
        run->audit_error = sp_error_no_memory();
    sp_buf_free(record);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* A file that is not noted for want of memory is only treated more strictly. */
void sp_gate_run_note_made(sp_gate_run *run, const char *path)
{
    char *copy = strdup(path);
    char *const *node = copy ? tsearch(copy, &run->made_files, compare_paths) : NULL;
    if (!node || *node != copy)
        free(copy);
}

bool sp_gate_run_made(const sp_gate_run *run, const char *path)
{
    return tfind(path, &run->made_files, compare_paths);
}
