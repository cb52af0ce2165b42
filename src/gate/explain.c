#include "gate/explain.h"

#include "base/clock.h"
#include "base/json_write.h"
#include "gate/describe.h"
#include "gate/passage.h"
#include "io/loop_call.h"

typedef struct {
    sp_loop_call call;
    sp_passage passage;
} question;

static void start(sp_task *task)
{
    sp_passage_start(&SP_OWNER(task, question, call.start)->passage);
}

static void on_judged(sp_passage *passage, sp_error *error)
{
    sp_loop_call_end(&SP_OWNER(passage, question, passage)->call, error);
}

/* With suspendOnWait, a draft of a tool's own would wait for its answer. */
static const char *no_obstacle(sp_passage *passage)
{
    (void)passage;
    return NULL;
}

static void put_report(sp_buf *out, const sp_passage *passage, const sp_error *denial)
{
    static const char *const names[] = {[SP_ALLOW] = "allow", [SP_ASK] = "ask", [SP_DENY] = "deny"};
    const sp_verdict *verdict = &passage->verdict;
    bool judged = verdict->decided_by;
    sp_put_object(out, NULL);
    sp_put_string(out, "decision", names[denial ? SP_DENY : verdict->decision]);
    sp_put_string(out, "decidedBy", judged ? verdict->decided_by : "rule");
    sp_put_string(out, "message", denial ? denial->message : NULL);
    sp_describe_members(out, &(sp_description){.action = &passage->action,
                                               .reason = judged ? verdict->reason : "is refused",
                                               .redactor = passage->run->gate->redactor});
    sp_end_object(out);
}

sp_error *sp_gate_explain(sp_gate *gate, const sp_tool_facts *tool, sp_draft *draft,
                          sp_arena *arena, sp_buf *report)
{
    sp_gate_run run = {.gate = gate, .started_at = sp_clock_now()};
    question asked = {
        .call.start.run = start,
        .passage = {.run = &run,
                    .tool = tool,
                    .arena = arena,
                    .draft = draft,
                    .done = on_judged,
                    .obstacle = no_obstacle},
    };
    sp_error *error = sp_loop_call_make(&asked.call, gate->io->loop);

    if (error && error->status != SEEPIENT_DENIED)
        return error;
    put_report(report, &asked.passage, error);
    sp_error_free(error);
    return NULL;
}
