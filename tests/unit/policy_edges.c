/* The turns of the ceiling, grants and claims that whole runs seldom take. */
#include "base/clock.h"
#include "gate/claims.h"
#include "gate/policy.h"
#include "support/failing_memory.h"
#include "support/test.h"

static const sp_tool_facts tool = {.name = "tool", .rung = SP_RUNG_PREPARED};

#define STRINGS(...)                                                                               \
    ((sp_strings){(const char *[]){__VA_ARGS__}, SP_COUNT(((const char *[]){__VA_ARGS__}))})

static const char *breach(sp_ceiling ceiling, sp_need need)
{
    sp_draft draft = {.operation = SP_OP_HOST, .risk = SEEPIENT_RISK_SAFE};
    return sp_ceiling_find_breach(&ceiling, &(sp_action){&tool, &draft, 0, "is", &need, 1});
}

TEST(a_ceiling_allows_no_target_that_is_not_named)
{
    sp_ceiling ceiling = {.read_paths = STRINGS("/")};
    assert_null(breach(ceiling, (sp_need){SP_EFFECT_FILE_READ, "/a"}));
    assert_string_equal(breach(ceiling, (sp_need){SP_EFFECT_FILE_READ, ""}), "readPaths");
}

TEST(an_edit_is_above_a_ceiling_of_safe_whatever_its_draft_says)
{
    sp_need write = {SP_EFFECT_FILE_WRITE, "/a", .row = SP_ROW_EDIT};
    assert_string_equal(breach((sp_ceiling){.max_risk = SEEPIENT_RISK_SAFE}, write), "maxRisk");
    assert_null(breach((sp_ceiling){.max_risk = SEEPIENT_RISK_EDIT}, write));
    sp_need read = {SP_EFFECT_FILE_READ, "/a", .row = SP_ROW_HARMLESS};
    assert_null(breach((sp_ceiling){.max_risk = SEEPIENT_RISK_SAFE}, read));
}

TEST(a_program_is_refused_if_memory_runs_out)
{
    sp_ceiling ceiling = {.programs = STRINGS("make", "cc")};
    sp_need command = {SP_EFFECT_PROCESS, json("['make']")};
    assert_null(breach(ceiling, command));
    watch(1);
    const char *found = breach(ceiling, command);
    watching = false;
    assert_string_equal(found, "programs");
}

TEST(grants_are_made_whole_or_not_at_all)
{
    sp_grant grant = {.kind = SP_GRANT_PATH, .target = format("/%02000d", 0)};
    sp_grants *grants = NULL;
    for (size_t failure = 1; !grants; failure++) {
        watch(failure);
        grants = sp_grants_new(NULL, (sp_grant_filter){0}, &grant, 1);
        watching = false;
        assert_int_equal(!grants, allocations >= failure);
    }
    assert_string_equal(grants->items->target, grant.target);
    sp_grants_release(grants);

    sp_arena arena = {0};
    watch(1);
    sp_items none = sp_grants_for(&arena, &(sp_action){&tool}, SEEPIENT_SCOPE_RUN);
    watching = false;
    assert_int_equal(none.count, 0);
}

TEST(a_grant_that_has_expired_is_neither_listed_nor_kept)
{
    sp_grant both[] = {
        {.id = "over", .kind = SP_GRANT_TOOL, .target = "a", .expires_at = 1},
        {.id = "on", .kind = SP_GRANT_TOOL, .target = "b", .expires_at = 2 * sp_clock_now()},
    };
    sp_grants held = {.items = both, .count = 2};
    sp_buf listed = {0};
    sp_put_grants(&listed, NULL, &held);
    assert_lacks(listed.data, "over");
    assert_lacks(listed.data, "exact");
    assert_contains(listed.data, "expiresAt");
    sp_buf_free(&listed);

    sp_grants *kept = sp_grants_new(&held, (sp_grant_filter){0}, NULL, 0);
    assert_true(sp_grants_have(kept, "on"));
    assert_false(sp_grants_have(kept, "over"));
    assert_false(sp_grants_have(NULL, "on"));
    sp_grants_release(kept);
}

TEST(a_path_that_is_not_absolute_has_no_directory_to_be_granted)
{
    sp_grant root = {.kind = SP_GRANT_PATH, .target = "/"};
    sp_grants held = {.items = &root, .count = 1};
    assert_false(sp_grants_cover(&held, &tool, &(sp_need){SP_EFFECT_FILE_READ, "a"}, 0));
}

/* The status of a draft with these claims, when that allocation fails. */
static seepient_status claiming(sp_draft draft, sp_claim first, sp_claim second, size_t failure)
{
    sp_arena arena = {0};
    draft.claims = (sp_claims){(sp_claim[]){first, second}, 2};
    watch(failure);
    sp_error *error = sp_claims_check_effects(&arena, &(sp_workspace){"/w"}, &tool, &draft);
    watching = false;
    seepient_status status = error ? error->status : SEEPIENT_OK;
    sp_error_free(error);
    sp_arena_free(&arena);
    return status;
}

#define CLAIMING(draft, kind, target)                                                              \
    claiming(draft, (sp_claim){kind, target}, (sp_claim){SP_EFFECT_SEND}, 0)

TEST(a_file_is_claimed_by_its_name_or_by_where_that_leads)
{
    sp_file file = {.path = "link", .named = "/w/link", .canonical = "/w/real"};
    sp_draft draft = {SP_OP_READ_FILE, .files = &file, .file_count = 1};
    assert_int_equal(CLAIMING(draft, SP_EFFECT_FILE_READ, "link"), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_FILE_READ, "real"), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_FILE_READ, "other"), SEEPIENT_DENIED);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_FILE_READ, NULL), SEEPIENT_DENIED);
    sp_claim right = {SP_EFFECT_FILE_READ, "link"};
    assert_int_equal(claiming(draft, right, right, 1), SEEPIENT_NO_MEMORY);
}

TEST(a_command_is_claimed_by_its_program_or_as_any)
{
    sp_draft draft = {SP_OP_PROCESS, .process = {STRINGS("make", "all")}};
    assert_int_equal(CLAIMING(draft, SP_EFFECT_PROCESS, "make"), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_PROCESS, NULL), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_PROCESS, "all"), SEEPIENT_DENIED);
}

TEST(a_request_is_claimed_by_its_url_origin_or_host_and_with_its_secrets)
{
    sp_draft draft = {SP_OP_BROKER,
                      .fetch = {"GET", "https://a.test/x", .origin = "https://a.test"}};
    assert_int_equal(CLAIMING(draft, SP_EFFECT_NETWORK, "https://a.test/x"), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_NETWORK, "https://a.test"), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_NETWORK, "a.test"), SEEPIENT_OK);
    assert_int_equal(CLAIMING(draft, SP_EFFECT_NETWORK, "b.test"), SEEPIENT_DENIED);

    sp_claim host = {SP_EFFECT_NETWORK, "a.test"};
    draft.fetch.headers = &(sp_header){.secret_ref = "KEY"};
    draft.fetch.header_count = 1;
    assert_int_equal(claiming(draft, host, (sp_claim){SP_EFFECT_SECRET, "KEY"}, 0), SEEPIENT_OK);
    assert_int_equal(claiming(draft, host, host, 0), SEEPIENT_DENIED);

    draft.fetch = (sp_fetch){"GET", "no URL", .origin = "none"};
    assert_int_equal(CLAIMING(draft, SP_EFFECT_NETWORK, NULL), SEEPIENT_DENIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ceiling_allows_no_target_that_is_not_named),
        cmocka_unit_test(an_edit_is_above_a_ceiling_of_safe_whatever_its_draft_says),
        cmocka_unit_test(a_program_is_refused_if_memory_runs_out),
        cmocka_unit_test(grants_are_made_whole_or_not_at_all),
        cmocka_unit_test(a_grant_that_has_expired_is_neither_listed_nor_kept),
        cmocka_unit_test(a_path_that_is_not_absolute_has_no_directory_to_be_granted),
        cmocka_unit_test(a_file_is_claimed_by_its_name_or_by_where_that_leads),
        cmocka_unit_test(a_command_is_claimed_by_its_program_or_as_any),
        cmocka_unit_test(a_request_is_claimed_by_its_url_origin_or_host_and_with_its_secrets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
