/* Each kind of package, made and used outside the checkout. The tests run in order, in one build
 * directory, so that they share what they compile. */
#include "guest/driver.h"

#include <unistd.h>

#define SOURCE "'" SOURCE_DIR "'"
#define BUILD "cmake --build build --parallel 2"
#define GAME_PLUGIN "build/plugins/libplugin.so "

/* A repository of what is in the checkout now, committed or not. */
static int make_a_game(void **state)
{
    (void)state;
    assert_int_equal(chdir(temp_dir()), 0);
    run("mkdir origin; for part in CMakeLists.txt LICENSE cmake examples include src tests; do "
        "cp -r " SOURCE "/$part origin; done; git -C origin init -qb main; git -C origin add .; "
        "git -C origin -c user.name=test -c user.email=test@localhost commit -qm All");
    run("cp origin/tests/install/game/CMakeLists.txt origin/tests/guest/plugin.c "
        "origin/tests/guest/steps.h .");
    return 0;
}

static void play(const char *host, bool with_tls, const char *steps)
{
    test_server *model = start_dice(with_tls);
    run("%s %s", host, steps);
    assert_string_equal(model_tool_result(model, 0), "four");
    server_stop(model);
}

/* Has the program write a file, with a built-in tool. */
static void have_it_write(const char *program)
{
    test_server *model = server_start();
    const char *home = temp_dir();
    const char *workspace = temp_dir();
    write_text(
        home, "providers-overlay.json",
        json("{'version':1,'providers':{'local':{'provider':'openai-compatible','baseUrl':'%s',"
             "'credential':{'kind':'none'}}},'modelAssignments':{'text':{'standard':{'"
             "providerAccount':'local','model':'scripted'}}}}",
             model_url(model)));
    model_calls(model, "write_file", json("{'path':'note','content':'Here.'}"));
    model_says(model, "Written.");
    assert_contains(
        run("here=$PWD; cd %s; SEEPIENT_HOME=%s $here/%s Write.", workspace, home, program),
        "Written.");
    assert_string_equal(read_text(workspace, "note"), "Here.");
    server_stop(model);
}

/* The command that is in `prefix` finds its library, and that its helper. */
static void expect_scripts_to_run(const char *prefix)
{
    write_text(".", "tool.json",
               json("{'name':'t','executionType':'javascript','executionConfig':{'code':'return "
                    "6 * 7'}}"));
    assert_contains(
        run("SEEPIENT_HOME=%s %s/bin/seepient tool test tool.json --input {}", temp_dir(), prefix),
        "42");
}

static const char *needed_by(const char *library)
{
    return run("objdump -p %s | sed -n 's/^ *NEEDED *lib\\([a-z0-9]*\\).*/\\1/p' | sort | xargs",
               library);
}

TEST(fetch_content_builds_the_core_from_five_dependencies_and_leaves_the_parent_alone)
{
    run("mkdir five; for name in libcjson libcurl libcrypto libuv sqlite3; do "
        "cp $(pkg-config --variable=pcfiledir $name)/$name.pc five; done; "
        "set +f; sed -i '/^Requires.private/d' five/*");
    run("PKG_CONFIG_LIBDIR=$PWD/five cmake -S . -B build -G Ninja -DGIT_URL=file://$PWD/origin "
        "-DSEEPIENT_CORE=ON; " BUILD);
    assert_string_equal(needed_by("build/plugins/libseepient.so"),
                        "c cjson crypto curl m sqlite3 uv\n");
    const char *headers = run("ninja -C build -t deps | sort -u");
    const char *const foreign[] = {"/pcre2.h", "include/yaml.h", "libpq-fe.h", "libxml", "quickjs"};
    assert_contains(headers, "/sqlite3.h");
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        assert_lacks(headers, foreign[i]);
    play(HOST GAME_PLUGIN, false, DEFAULT_CYCLE);

    assert_contains(run("ctest --test-dir build -N"), "Total Tests: 0");
    run("cmake --install build --prefix $PWD/nothing; test ! -e nothing");
    run("test ! -e build/compile_commands.json; test ! -e build/CPackConfig.cmake");
}

TEST(the_installed_core_has_the_same_exports_and_refuses_what_it_lacks)
{
    run("cmake build -DGIT_URL= -DSEEPIENT_INSTALL=ON -DCMAKE_INSTALL_LIBDIR=lib; " BUILD);
    run("cmake --install build --prefix $PWD/core");
    run(SOURCE "/tests/checks/exports.sh core/lib/libseepient.so");
    run("LD_LIBRARY_PATH=$PWD/core/lib '" BINARY_DIR "/bin/install-core'");
}

TEST(add_subdirectory_builds_a_static_library_that_a_plugin_can_be_unloaded_with)
{
    run("cmake build -DSEEPIENT_CORE=OFF -DSEEPIENT_STATIC=ON; " BUILD);
    assert_lacks(needed_by(GAME_PLUGIN), "seepient");
    test_server *model = start_dice(true);
    run_cycles(HOST GAME_PLUGIN, 100, DEFAULT_CYCLE);
    server_stop(model);
}

TEST(the_installed_static_library_is_found_by_cmake_and_pkg_config)
{
    run("mkdir static; " SOURCE "/tests/install/run.sh build $PWD/static");
    assert_null(read_text("static/prefix/lib", "libseepient.so"));
    have_it_write("static/by-cmake");
    have_it_write("static/by-pkg-config");
    expect_scripts_to_run("static/prefix");
}

TEST(bundling_says_what_it_lacks)
{
    assert_contains(run_to_fail("cmake build -DSEEPIENT_BUNDLE=ON"), "Only a shared library");
    const char *output = run_to_fail("cmake build -DSEEPIENT_STATIC=OFF");
    assert_contains(output, "libcjson.a");
    assert_contains(output, "cmake/build_archives.sh");
}

/* Made once for each version of the script. */
static const char *archives(void)
{
    const char *prefix = in_cache("archives-for-tests");
    run("script=" SOURCE "/cmake/build_archives.sh; cmp \"$script\" '%s/made-by' || "
        "{ CFLAGS=-O0 \"$script\" '%s'; cp \"$script\" '%s/made-by'; }",
        prefix, prefix, prefix);
    return prefix;
}

/* The system's headers are of the same versions, and with them nothing is compiled again. */
TEST(the_bundled_library_needs_only_libc_and_shows_only_its_own_symbols)
{
    run("cmake build -DPKG_CONFIG_ARGN=--define-variable=includedir=/usr/include "
        "-U '*SEEPIENT_BUNDLED*' -U 'SEEPIENT_ARCHIVE_*' "
        "'-DCMAKE_PREFIX_PATH=%s'; " BUILD "; cmake --install build --prefix $PWD/bundle",
        archives());
    assert_string_equal(needed_by("bundle/lib/libseepient.so"), "c m\n");
    assert_string_equal(run("nm -Du bundle/lib/libseepient.so | grep ' U ' | grep -v @GLIBC || :"),
                        "");
    assert_string_equal(
        run("nm -D --defined-only bundle/lib/libseepient.so | grep -v SEEPIENT_ || :"), "");
    expect_scripts_to_run("bundle");
}

/* The plug-in of the main build, made to load the installed bundle. */
#define WITH_BUNDLE "env LD_LIBRARY_PATH=bundle/lib "

/* OpenSSL 3.0 loses a lock of its own each time that it reads the system's settings. */
TEST(the_bundled_library_unloads_with_its_own_openssl)
{
    test_server *model = start_dice(true);
    run_cycles(WITH_BUNDLE "OPENSSL_CONF=/dev/null " HOST PLUGIN, 100, DEFAULT_CYCLE);
    server_stop(model);
}

/* It exports all of its copies, so that they take the place of the system's where they can. */
TEST(a_host_can_carry_its_own_copy_of_each_dependency)
{
    const char *prefix = archives();
    run("cc -D_GNU_SOURCE -rdynamic -o engine origin/tests/guest/host.c "
        "origin/tests/guest/neighbours.c '-I%s/include' '-L%s/lib' -Wl,-Bstatic,--whole-archive "
        "-lcjson -luv -lsqlite3 -lcurl -lssl -lcrypto -Wl,--no-whole-archive -lnghttp2 -lz "
        "-Wl,-Bdynamic -lm",
        prefix, prefix);
    play("./engine " PLUGIN, true,
         "hook_cjson configure_sqlite 2 [ use_hooked_cjson use_sqlite use_libuv use_curl"
         " " DEFAULT_CYCLE "]");
}

TEST(the_bundled_library_never_touches_those_copies)
{
    const char *const hosts[] = {WITH_BUNDLE "./engine " PLUGIN, WITH_BUNDLE CROWDED_HOST PLUGIN};
    for (size_t i = 0; i < 2; i++)
        play(hosts[i], true,
             "hook_cjson hook_openssl configure_sqlite configure_sqlite_for_one_thread use_curl "
             "use_sqlite note_allocator" DEFAULT_CYCLE "allocator_was_not_used use_curl use_sqlite "
             "load use_default_runtime ask shut_down_curl_and_openssl free_handles "
             "use_own_runtime ask");
}

TEST(dpkg_installs_the_deb_and_removes_it)
{
    run("bash -c 'source \"$0\"; install_packages dpkg-dev file' " SOURCE "/cmake/setup.sh");
    run("cpack --config '" BINARY_DIR "/CPackConfig.cmake' -B deb; set +f; mv deb/*.deb the.deb");
    const char *depends = run("dpkg-deb --field the.deb Depends");
    const char *const wanted[] = {"ca-certificates", "libcjson1",  "libcurl4 (>= 7.87)",
                                  "libpcre2",        "libsqlite3", "libssl3",
                                  "libuv1",          "libyaml"};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        assert_contains(depends, wanted[i]);
    assert_lacks(depends, "libpq");

    /* Into a root of its own, which claims to have this machine's packages. */
#define DPKG                                                                                       \
    "PATH=$PWD/stubs:$PATH:/usr/sbin:/sbin dpkg --root=$PWD/root --log=/dev/null "                 \
    "--force-not-root "                                                                            \
    "--force-script-chrootless "
    run("mkdir -p stubs root/var/lib/dpkg; ln -s /bin/true stubs/ldconfig");
    assert_contains(run_to_fail(DPKG "--install the.deb"), "depends on libcjson1");
    run("cp /var/lib/dpkg/status root/var/lib/dpkg; " DPKG "--install the.deb");
    have_it_write("root/usr/bin/seepient ask --consent edit-enabled");
    expect_scripts_to_run("root/usr");
    run(DPKG "--purge seepient; test ! -e root/usr/lib/libseepient.so");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            fetch_content_builds_the_core_from_five_dependencies_and_leaves_the_parent_alone),
        cmocka_unit_test(the_installed_core_has_the_same_exports_and_refuses_what_it_lacks),
        cmocka_unit_test(
            add_subdirectory_builds_a_static_library_that_a_plugin_can_be_unloaded_with),
        cmocka_unit_test(the_installed_static_library_is_found_by_cmake_and_pkg_config),
        cmocka_unit_test(bundling_says_what_it_lacks),
        cmocka_unit_test(the_bundled_library_needs_only_libc_and_shows_only_its_own_symbols),
        cmocka_unit_test(the_bundled_library_unloads_with_its_own_openssl),
        cmocka_unit_test(a_host_can_carry_its_own_copy_of_each_dependency),
        cmocka_unit_test(the_bundled_library_never_touches_those_copies),
        cmocka_unit_test(dpkg_installs_the_deb_and_removes_it),
    };
    return cmocka_run_group_tests(tests, make_a_game, NULL);
}
