/* What the tests share: checks, and a model that is played from C++ through the "host" provider. */
#ifndef TEST_SCENE_HPP
#define TEST_SCENE_HPP

#include "scenarios.hpp"

#include <csetjmp>
#include <cstdarg>
#include <unistd.h>

extern "C" {
#include <cmocka.h>
}
#undef fail /* a member of Event */

using namespace seepient;
using scenarios::must;

#define TEST(name) static void name(void **)
#define assert_text(actual, expected) check_text(actual, expected, true, __FILE__, __LINE__)
#define assert_contains(text, part) check_text(text, part, false, __FILE__, __LINE__)
#define assert_code(outcome, expected) assert_text(to_string((outcome).error().code()), expected)

inline void check_text(std::string_view text, std::string_view wanted, bool whole, const char *file,
                       int line)
{
    if (whole ? text != wanted : text.find(wanted) == text.npos)
        _assert_string_equal(std::string(text).c_str(), std::string(wanted).append("…").c_str(),
                             file, line);
}

/* The model makes the call that it is given, if any, and then says "Hello there". */
struct Scene {
    std::string directory = "scene-XXXXXX", call, sent;
    Options options{R"({"provider": "host", "tools": []})"};
    Runtime runtime;

    Scene()
    {
        assert_non_null(mkdtemp(directory.data()));
        options.cwd(directory).state_dir(directory + ".state");
        runtime = must(Runtime::create(options));
        options.runtime(runtime).on(EventType::model, [this](Event &request) { play(request); });
    }
    Scene(const Scene &) = delete;
    ~Scene()
    {
        must(runtime.close());
    }

    void will_call(std::string_view name, std::string_view arguments = "{}")
    {
        call = R"({"toolCalls": [{"name": )" + json_string(name) + R"(, "arguments": )" +
               std::string(arguments) + "}]}";
    }
    /* The call's entry in the result. */
    Value calling(std::string_view name, std::string_view arguments = "{}")
    {
        will_call(name, arguments);
        return must(ask("Go", options)).data()["toolCalls"][0];
    }
    std::string output_of(std::string_view name, std::string_view arguments = "{}")
    {
        const Value made = calling(name, arguments);
        return (made["success"].boolean() ? "" : "FAILED ") + std::string(made["result"].string());
    }
    bool has_file(const char *name) const
    {
        return access((directory + "/" + name).c_str(), F_OK) == 0;
    }

    void play(Event &request)
    {
        sent = request.json();
        if (!call.empty())
            return must(request.answer(Json{std::exchange(call, "")}));
        request.stream("Hello ");
        request.answer("there");
    }
};

#endif
