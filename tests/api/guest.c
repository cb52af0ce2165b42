/* The library as a guest in someone else's process. */
#include "support/scene.h"

#include <dirent.h>
#include <locale.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_entries(const char *path)
{
    int count = 0;
    DIR *directory = opendir(path);
    while (directory && readdir(directory))
        count++;
    if (directory)
        closedir(directory);
    return count - 2;
}

static int count_own_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        const char *name = read_text(format("/proc/self/task/%s", task->d_name), "comm");
        count += name && strncmp(name, "seepient-", 9) == 0;
    }
    if (tasks)
        closedir(tasks);
    return count;
}

static void write_a_file(scene *s)
{
    scene_set(s, "{'consentMode':'edit-enabled'}");
    assert_true(scene_call(s, "write_file", json("{'path':'a','content':'x'}")));
}

/* A thread that has been joined can linger in /proc for a moment. */
static void expect_no_threads(void)
{
    for (int tries = 0; count_own_threads() && tries < 3000; tries++)
        usleep(10000);
    assert_int_equal(count_own_threads(), 0);
}

TEST(a_closed_runtime_leaves_no_thread_or_descriptor)
{
    int descriptors = 0;
    /* The first round opens what libuv and OpenSSL keep for the life of the process. */
    for (int round = 0; round < 3; round++) {
        scene s;
        scene_open(&s);
        write_a_file(&s);
        assert_true(count_own_threads() > 0);
        scene_close(&s);
        expect_no_threads();
        if (round)
            assert_int_equal(count_entries("/proc/self/fd"), descriptors);
        descriptors = count_entries("/proc/self/fd");
    }
}

TEST(a_runtime_that_is_only_freed_stops_by_itself)
{
    seepient_runtime *runtime;
    assert_int_equal(seepient_runtime_new(NULL, &runtime, NULL), SEEPIENT_OK);
    assert_int_equal(count_own_threads(), 1);
    seepient_runtime_free(runtime);
    expect_no_threads();
}

static server_reply hold(const server_request *request, void *user)
{
    (void)request, (void)user;
    return model_reply(&(model_turn){.text = "So", .send.stall = SERVER_HOLD});
}

SCENE(a_run_is_not_a_thread)
{
    seepient_run *runs[50];
    server_handle(s->model, hold, NULL);
    for (int i = 0; i < 50; i++)
        seepient_start("Hi.", s->options, s->queue, 0, &runs[i], NULL);
    server_wait(s->model, SERVER_REQUESTS, 50);
    assert_int_equal(count_own_threads(), 1);
    for (int i = 0; i < 50; i++)
        seepient_run_free(runs[i]);
}

static void ignore_signal(int number)
{
    (void)number;
}

/* The mask, and each handler with its flags. */
static const char *describe_signals(void)
{
    const char *text = "";
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            text = format("%s %d:%d:%zx:%x", text, number, sigismember(&blocked, number),
                          (size_t)action.sa_handler, action.sa_flags);
    }
    return text;
}

/* So that a signal for the process goes to a thread of the host's. */
static void expect_own_threads_to_block_signals(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (const struct dirent *task; (task = readdir(tasks));) {
        const char *status = read_text(format("/proc/self/task/%s", task->d_name), "status");
        if (status && strstr(status, "Name:\tseepient-") && ++count)
            assert_contains(status, "SigBlk:\tfffffffe7ffbfeff");
    }
    closedir(tasks);
    assert_true(count > 1);
}

TEST(signal_handlers_and_masks_are_left_alone)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = ignore_signal, .sa_flags = SA_RESTART},
              NULL);
    test_server *secure = server_start_tls();
    scene s;
    const char *before = describe_signals();

    scene_open(&s);
    write_a_file(&s);
    assert_true(scene_call(&s, "execute_shell_command", json("{'command':'true'}")));
    scene_set(&s, "{'baseUrl':'%s','network':{'caFile':'%s'}}", model_url(secure),
              server_ca_file(secure));
    model_answers(secure, .text = "Half", .send.stall = SERVER_CUT);
    assert_int_equal(scene_ask(&s), SEEPIENT_PROVIDER_ERROR);
    expect_own_threads_to_block_signals();
    assert_string_equal(describe_signals(), before);
    scene_close(&s);
    assert_string_equal(describe_signals(), before);
    server_stop(secure);
}

/* A callback runs in the host's own locale. */
static void note_litres(seepient_event *request, void *text)
{
    double litres = seepient_value_number(seepient_event_argument(request, "litres"));
    *(const char **)text = format("%.2f", litres);
    seepient_event_answer(request, "Poured.");
}

SCENE(a_decimal_comma_changes_nothing)
{
    const char *litres = "";
    const char *locales = temp_dir();
    assert_int_equal(system(format("localedef -i de_DE -f UTF-8 %s/comma", locales)), 0);
    setenv("LOCPATH", locales, true);
    assert_non_null(setlocale(LC_ALL, "comma"));
    assert_string_equal(format("%.1f", 0.5), "0,5");

    seepient_options_set_temperature(s->options, 0.75);
    seepient_options_add_host_tool(s->options, "pour", "Pours.",
                                   json("{'properties':{'litres':{'maximum':1.5}}}"),
                                   SEEPIENT_RISK_SAFE, note_litres, &litres, NULL);
    assert_false(scene_call(s, "pour", json("{'litres':1.75}")));
    assert_contains(scene_output(s), "1.5");
    assert_true(scene_call(s, "pour", json("{'litres':1.25}")));
    assert_string_equal(litres, "1,25");
    assert_string_equal(format("%.1f", 0.5), "0,5");
    setlocale(LC_ALL, "C");
    assert_contains(server_request_at(s->model, 0)->body, json("'temperature':0.75"));
}

SCENE(state_lives_in_the_home_directory_and_is_private)
{
    const char *home = temp_dir();
    struct stat status;
    setenv("HOME", home, true);
    unsetenv("SEEPIENT_HOME");
    seepient_options_set_state_dir(s->options, NULL);
    write_a_file(s);
    assert_int_equal(stat(format("%s/.seepient", home), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);

    setenv("SEEPIENT_HOME", s->state, true);
    assert_string_equal(scene_audit_states(s), "");
    write_a_file(s);
    assert_non_null(read_text(s->state, "seepient.db"));
}

SCENE(without_a_state_directory_nothing_is_written_or_taken_from_the_environment)
{
    const char *home = temp_dir();
    setenv("HOME", home, true);
    setenv("SEEPIENT_HOME", home, true);
    write_text(home, "providers-overlay.json", "not JSON");
    scene_set(s, "{'stateDir':false}");
    write_a_file(s);
    assert_string_equal(scene_audit_states(s), "write_file:dispatched write_file:succeeded");
    assert_int_equal(count_entries(home), 1);
    scene_set(s, "{'baseUrl':null,'model':null}");
    assert_int_equal(scene_ask(s), SEEPIENT_UNCONFIGURED_PURPOSE);
}

SCENE(a_proxy_in_the_environment_is_not_used)
{
    setenv("http_proxy", server_dead_url(), true);
    model_says(s->model, "Direct.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    unsetenv("http_proxy");
}

SCENE(inherited_handles_give_forked)
{
    seepient_agent *agent = scene_agent(s);
    pid_t child = fork();
    if (child == 0) {
        bool refused = seepient_ask("Hi.", s->options, NULL, NULL) == SEEPIENT_FORKED &&
                       seepient_agent_chat(agent, "Hi.", NULL, NULL) == SEEPIENT_FORKED &&
                       seepient_runtime_close(s->runtime, NULL) == SEEPIENT_FORKED &&
                       !seepient_queue_next(s->queue, -1);
        seepient_agent_free(agent);
        seepient_runtime_free(s->runtime);
        _exit(refused ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    model_says(s->model, "Still here.");
    assert_int_equal(scene_chat(s, agent, "Hi."), SEEPIENT_OK);
    seepient_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_runtime_leaves_no_thread_or_descriptor),
        cmocka_unit_test(a_runtime_that_is_only_freed_stops_by_itself),
        cmocka_unit_test(a_run_is_not_a_thread),
        cmocka_unit_test(signal_handlers_and_masks_are_left_alone),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(state_lives_in_the_home_directory_and_is_private),
        cmocka_unit_test(
            without_a_state_directory_nothing_is_written_or_taken_from_the_environment),
        cmocka_unit_test(a_proxy_in_the_environment_is_not_used),
        cmocka_unit_test(inherited_handles_give_forked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
