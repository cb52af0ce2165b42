/* A game's plug-in, as steps. Its options are in $OPTIONS. */
#include "steps.h"

#include <pthread.h>
#include <seepient/seepient.h>
#include <semaphore.h>
#include <string.h>

static seepient_options *options;
static seepient_runtime *runtime;
static seepient_queue *queue;
static seepient_run *run;

static void succeed(seepient_status status, seepient_error *const *error)
{
    if (status != SEEPIENT_OK)
        fprintf(stderr, "%s: %s\n", seepient_status_name(status), seepient_error_message(*error));
    REQUIRE(status == SEEPIENT_OK);
}

static void roll(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_answer(request, "four");
}

STEP(use_default_runtime)
{
    seepient_error *error;
    options = seepient_options_new();
    succeed(seepient_options_set_json(options, getenv("OPTIONS"), &error), &error);
    seepient_options_add_host_tool(options, "roll", "Rolls a die.", NULL, SEEPIENT_RISK_SAFE, roll,
                                   NULL, NULL);
}

STEP(use_own_runtime)
{
    seepient_error *error;
    use_default_runtime();
    succeed(seepient_runtime_new(NULL, &runtime, &error), &error);
    seepient_options_set_runtime(options, runtime);
}

STEP(ask)
{
    seepient_error *error;
    seepient_result *result;
    succeed(seepient_ask("Roll.", options, &result, &error), &error);
    REQUIRE(strcmp(seepient_result_text(result), "It is four.") == 0);
    seepient_result_free(result);
}

STEP(start)
{
    seepient_error *error;
    queue = seepient_queue_new();
    succeed(seepient_start("Roll.", options, queue, 0, &run, &error), &error);
}

/* The model's, or a command's. */
STEP(await_output)
{
    for (seepient_event_type type = 0;
         type != SEEPIENT_EVENT_TEXT && type != SEEPIENT_EVENT_TOOL_OUTPUT;) {
        seepient_event *event = seepient_queue_next(queue, -1);
        type = seepient_event_get_type(event);
        REQUIRE(type != SEEPIENT_EVENT_DONE);
        seepient_event_free(event);
    }
}

STEP(close_runtime)
{
    seepient_error *error;
    succeed(seepient_runtime_close(runtime, &error), &error);
}

STEP(free_handles)
{
    seepient_run_free(run);
    seepient_queue_free(queue);
    seepient_options_free(options);
    seepient_runtime_free(runtime);
    run = NULL, queue = NULL, options = NULL, runtime = NULL;
}

/* Each has a new runtime, and so a new connection. What fails as the process goes is no matter. */
static void *ask_for_ever(void *asked)
{
    for (;;) {
        seepient_runtime *own;
        seepient_options *copy = seepient_options_copy(options);
        seepient_runtime_new(NULL, &own, NULL);
        seepient_options_set_runtime(copy, own);
        seepient_ask("Roll.", copy, NULL, NULL);
        seepient_options_free(copy);
        seepient_runtime_free(own);
        sem_post(asked);
    }
    return NULL;
}

STEP(keep_asking_on_other_threads)
{
    static sem_t asked;
    pthread_t thread;
    sem_init(&asked, 0, 0);
    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&thread, NULL, ask_for_ever, &asked) == 0);
    for (int i = 0; i < 4; i++)
        sem_wait(&asked);
}
