/* Loading and unloading the library, and sharing its dependencies with the host. */
#include "guest/driver.h"

#define STALLED_URL "http://stalled.test/v1"
#define LEAVE " free_handles unload is_unmapped is_alone "

static void expect_clean_cycles(bool with_tls, int count, const char *cycle)
{
    test_server *model = start_dice(with_tls);
    print_message("%s", run_cycles(HOST PLUGIN, count, cycle));
    assert_true(server_count(model, SERVER_REQUESTS) >= 2 * (size_t)count);
    server_stop(model);
}

TEST(a_thousand_reloads_with_a_runtime_of_the_hosts_leave_nothing)
{
    expect_clean_cycles(false, 1000, OWN_CYCLE);
}

TEST(a_thousand_reloads_with_the_default_runtime_leave_nothing)
{
    expect_clean_cycles(false, 1000, DEFAULT_CYCLE);
}

TEST(reloads_with_https_and_a_runtime_that_is_only_freed_leave_nothing)
{
    expect_clean_cycles(true, 100, "load use_own_runtime ask" LEAVE);
}

TEST(a_leak_would_be_noticed)
{
    test_server *model = start_dice(false);
    assert_contains(run_to_fail(HOST PLUGIN OWN_CYCLE
                                "note_usage 100 [ load use_default_runtime unload ] uses_no_more"),
                    "not now.heap <=");
    server_stop(model);
}

static server_reply stall(const server_request *request, void *user)
{
    (void)request, (void)user;
    return model_reply(&(model_turn){.text = "So", .send.stall = SERVER_HOLD});
}

/* The server never goes on, and closing would give BUSY if it waited. */
TEST(closing_or_unloading_in_mid_stream_waits_for_no_server)
{
    test_server *model = start_dice(false);
    server_handle(model, stall, NULL);
    run_cycles(HOST PLUGIN, 100, "load use_own_runtime start await_output close_runtime" LEAVE);
    run_cycles(HOST PLUGIN, 100, "load use_default_runtime start await_output" LEAVE);
    run_cycles(HOST PLUGIN, 100, "load use_default_runtime start" LEAVE);
    server_wait(model, SERVER_HANGUPS, 200);
    server_stop(model);
}

TEST(unloading_with_handles_still_open_stops_their_threads)
{
    test_server *model = start_dice(false);
    server_handle(model, stall, NULL);
    run(HOST PLUGIN "load use_own_runtime start await_output unload is_unmapped is_alone "
                    "load use_default_runtime start await_output unload is_unmapped is_alone");
    server_wait(model, SERVER_HANGUPS, 2);
    server_stop(model);
}

TEST(closing_or_unloading_ends_a_running_command)
{
    const char *const ways[] = {"use_own_runtime start await_output close_runtime",
                                "use_default_runtime start await_output"};
    test_server *model = server_start();
    const char *sleep = format("sleep 9999.%d", server_port(model));
    set_options(model_url(model), json(",'tools':['core'],'consentMode':'autonomous'"));
    for (int i = 0; i < 2; i++) {
        model_calls(model, "execute_shell_command", json("{'command':'echo on; %s'}", sleep));
        run(HOST PLUGIN "load %s" LEAVE, ways[i]);
        run("set +f; for try in $(seq 300); do cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | "
            "grep -q '[s]%s' || exit 0; sleep 0.1; done; exit 1",
            sleep + 1);
    }
    server_stop(model);
}

TEST(closing_waits_for_no_resolver_and_the_library_stays_until_that_is_done)
{
    set_options(STALLED_URL, "");
    run(HOST PLUGIN "load use_own_runtime start await_resolver close_runtime free_handles unload "
                    "is_mapped release_resolver is_alone load use_own_runtime close_runtime" LEAVE);
}

TEST(unloading_alone_waits_for_the_resolver)
{
    set_options(STALLED_URL, "");
    run(HOST PLUGIN "load use_default_runtime start await_resolver release_resolver_soon" LEAVE);
}

TEST(exiting_waits_for_nothing)
{
    set_options(STALLED_URL, "");
    run(HOST PLUGIN "load use_default_runtime start await_resolver");
    run("LD_PRELOAD=" PLUGIN HOST PLUGIN "use_default_runtime start await_resolver");
    run(HOST PLUGIN "load use_default_runtime start await_resolver ] unload is_mapped");
}

TEST(exit_handlers_can_still_ask)
{
    test_server *model = start_dice(false);
    run(HOST PLUGIN "load use_default_runtime ask ] ask");
    assert_int_equal(server_count(model, SERVER_REQUESTS), 4);
    server_stop(model);
}

TEST(exiting_is_safe_while_other_threads_shake_hands)
{
    test_server *model = start_dice(true);
    for (int i = 0; i < 20; i++)
        run(HOST PLUGIN "load use_default_runtime keep_asking_on_other_threads");
    server_take_problem(model);
    server_stop(model);
}

TEST(the_hosts_cjson_hooks_are_kept_and_repaid)
{
    test_server *model = start_dice(false);
    run(CROWDED_HOST PLUGIN "hook_cjson" DEFAULT_CYCLE
                            "allocator_was_used_and_repaid use_hooked_cjson");
    server_stop(model);
}

TEST(the_hosts_sqlite_libuv_and_curl_work_before_and_after)
{
    test_server *model = start_dice(true);
    assert_string_equal(run(CROWDED_HOST PLUGIN "configure_sqlite hook_openssl 2 [ use_sqlite "
                                                "use_libuv use_curl" DEFAULT_CYCLE "]"),
                        "A page.A page.");
    server_stop(model);
}

TEST(a_sqlite_for_one_thread_is_refused_with_the_remedy)
{
    test_server *model = start_dice(false);
    const char *output =
        run_to_fail(CROWDED_HOST PLUGIN "configure_sqlite_for_one_thread" OWN_CYCLE);
    assert_contains(output, "STORE_FAILED");
    assert_contains(output, "SQLITE_CONFIG_MULTITHREAD");
    server_stop(model);
}

/* An argument is a pattern for the tests to run. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_reloads_with_a_runtime_of_the_hosts_leave_nothing),
        cmocka_unit_test(a_thousand_reloads_with_the_default_runtime_leave_nothing),
        cmocka_unit_test(reloads_with_https_and_a_runtime_that_is_only_freed_leave_nothing),
        cmocka_unit_test(a_leak_would_be_noticed),
        cmocka_unit_test(closing_or_unloading_in_mid_stream_waits_for_no_server),
        cmocka_unit_test(unloading_with_handles_still_open_stops_their_threads),
        cmocka_unit_test(closing_or_unloading_ends_a_running_command),
        cmocka_unit_test(closing_waits_for_no_resolver_and_the_library_stays_until_that_is_done),
        cmocka_unit_test(unloading_alone_waits_for_the_resolver),
        cmocka_unit_test(exiting_waits_for_nothing),
        cmocka_unit_test(exit_handlers_can_still_ask),
        cmocka_unit_test(exiting_is_safe_while_other_threads_shake_hands),
        cmocka_unit_test(the_hosts_cjson_hooks_are_kept_and_repaid),
        cmocka_unit_test(the_hosts_sqlite_libuv_and_curl_work_before_and_after),
        cmocka_unit_test(a_sqlite_for_one_thread_is_refused_with_the_remedy),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
