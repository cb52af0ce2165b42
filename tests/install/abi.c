/* The ABI against its baseline, and which changes that check notices. */
#include "guest/driver.h"

#define CHECK "'" SOURCE_DIR "/tests/checks/abi.sh' "
#define LIBRARY "'" BINARY_DIR "/lib/libseepient.so'"

/* The command that checks headers, one of which sed has changed. */
static const char *check_with(const char *header, const char *edit)
{
    const char *copy = temp_dir();
    run("cp -r '" SOURCE_DIR "/include/seepient' %s; sed -i '%s' %s/seepient/%s", copy, edit, copy,
        header);
    run_to_fail("diff -rq '" SOURCE_DIR "/include/seepient' %s/seepient", copy);
    return format("SEEPIENT_HEADERS=%s " CHECK LIBRARY, copy);
}

static void expect_break(const char *header, const char *edit, const char *culprit)
{
    const char *report = run_expecting(false, check_with(header, edit));
    assert_contains(report, "This would break programs");
    assert_contains(report, culprit);
}

TEST(the_abi_has_all_that_the_baseline_has)
{
    run(CHECK LIBRARY);
}

TEST(a_changed_or_removed_constant_is_a_break)
{
    expect_break("error.h", "s/SEEPIENT_BUSY = 4/SEEPIENT_BUSY = 99/", "SEEPIENT_BUSY");
    expect_break("error.h", "/SEEPIENT_BUSY = 4/d", "SEEPIENT_BUSY");
    expect_break("store.h", "s/SEEPIENT_HASH_SIZE 65/SEEPIENT_HASH_SIZE 129/", "HASH_SIZE");
}

TEST(a_changed_signature_is_a_break)
{
    expect_break("run.h", "s/int32_t timeout_ms/int64_t timeout_ms/", "seepient_queue_next");
    expect_break("types.h", "s/release)(void .user/&, int more/", "seepient_release");
}

TEST(a_moved_or_changed_method_is_a_break)
{
    expect_break("store.h", "s/(.consume)/(*swap)/; s/(.revoke)/(*consume)/; s/(.swap)/(*revoke)/",
                 "seepient_ledger_methods__consume__at");
    expect_break("store.h", "s/(.revoke)(void .self/&, int more/",
                 "seepient_ledger_methods__revoke");
}

TEST(a_lost_export_is_a_break)
{
    const char *place = temp_dir();
    run("sed 's/seepient_run_abort/seepient_run_break/' " LIBRARY " >%s/library", place);
    run("cp -r '" SOURCE_DIR "/include/seepient' %s; "
        "echo 'void seepient_run_break(void);' >>%s/seepient/seepient.h",
        place, place);
    assert_contains(run_to_fail("SEEPIENT_HEADERS=%s " CHECK "%s/library", place, place),
                    "seepient_run_abort");
}

TEST(additions_pass)
{
    run("%s", check_with("error.h", "s/SEEPIENT_OK = 0,/& SEEPIENT_NEW = 999,/"));
    run("%s", check_with("store.h", "s/^} seepient_ledger_methods/void (*more)(void *self); &/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_abi_has_all_that_the_baseline_has),
        cmocka_unit_test(a_changed_or_removed_constant_is_a_break),
        cmocka_unit_test(a_changed_signature_is_a_break),
        cmocka_unit_test(a_moved_or_changed_method_is_a_break),
        cmocka_unit_test(a_lost_export_is_a_break),
        cmocka_unit_test(additions_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
