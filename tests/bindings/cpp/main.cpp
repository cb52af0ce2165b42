/* With no arguments, the tests; with two, a task of the shared scenarios. They are one translation
 * unit so that the header is compiled once. */
#include "runs.hpp"
#include "tools.hpp"
#include "values.hpp"

int main(int argc, char **argv)
{
    if (argc == 3)
        return scenarios::run(argv[1], argv[2]);
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_read_without_checks_and_outlives_its_parent),
        cmocka_unit_test(a_conversion_gives_nothing_unless_it_is_exact),
        cmocka_unit_test(text_is_neither_overrun_nor_cut_short),
        cmocka_unit_test(a_null_pointer_unsets_an_option),
        cmocka_unit_test(copies_of_options_are_independent_and_a_move_loses_nothing),
        cmocka_unit_test(a_bad_option_is_reported_by_the_call_that_takes_it),
        cmocka_unit_test(empty_objects_give_errors_and_empty_values),
        cmocka_unit_test(a_stream_gives_each_event_to_the_listeners_and_then_to_the_loop),
        cmocka_unit_test(a_frame_never_waits_and_leaving_its_loop_loses_nothing),
        cmocka_unit_test(a_request_from_a_queue_stays_open_until_its_run_is_destroyed),
        cmocka_unit_test(a_token_or_a_break_ends_a_turn),
        cmocka_unit_test(an_agent_is_steered_tuned_and_copied),
        cmocka_unit_test(a_suspended_run_is_resumed_denied_or_cancelled),
        cmocka_unit_test(grants_audit_and_undo_are_reached),
        cmocka_unit_test(stored_tools_credentials_and_models_are_reached),
        cmocka_unit_test(a_store_can_be_served_from_a_queue),
        cmocka_unit_test(parameters_give_the_schema_and_the_arguments),
        cmocka_unit_test(what_a_function_returns_is_its_answer),
        cmocka_unit_test(a_move_only_function_lives_as_long_as_its_last_user),
        cmocka_unit_test(a_request_that_is_moved_away_is_answered_later_or_else_fails),
        cmocka_unit_test(an_approval_shows_what_each_draft_would_do),
        cmocka_unit_test(a_draft_in_json_can_use_an_artifact),
        cmocka_unit_test(middleware_changes_and_refuses_runs),
#ifdef __cpp_exceptions
        cmocka_unit_test(a_throw_fails_the_request_and_never_allows_it),
        cmocka_unit_test(a_throw_in_a_listener_reaches_the_caller_and_frees_the_agent),
        cmocka_unit_test(a_throw_in_a_store_is_its_error),
#endif
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
