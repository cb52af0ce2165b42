/* Functions as tools, approvals and middleware. */
#include "scene.hpp"

#include <thread>

TEST(parameters_give_the_schema_and_the_arguments)
{
    Scene s;
    s.options.tool("order", "Orders.",
                   params(Param("size", "How big", {"S", "L"}), "count", "extras", "hot", "any"),
                   [](Event &request, const std::string &size, std::uint8_t count,
                      const std::vector<double> &extras, std::optional<bool> hot,
                      const Value &any) {
                       return std::string(request.tool_name()) + size + std::to_string(count) +
                              std::to_string(extras.size()) + (hot ? "!" : "?") + any.json();
                   });
    assert_text(s.output_of("order", R"({"size": "L", "count": 7, "extras": [1, 2], "any": [0]})"),
                "orderL72?[0]");
    assert_contains(s.sent, R"({"size":{"type":"string","enum":["S","L"],"description":"How big"},)"
                            R"("count":{"type":"integer"},)"
                            R"("extras":{"type":"array","items":{"type":"number"}},)"
                            R"("hot":{"type":"boolean"},"any":{}},)"
                            R"("required":["size","count","extras","any"])");
    assert_contains(s.output_of("order", R"({"size": "L", "count": 256, "extras": [], "any": 1})"),
                    "`count` is out of range");
    const auto misspelt = R"({"size": "L", "count": 1, "extras": [], "any": 1, "hott": true})";
    assert_contains(s.output_of("order", misspelt), "FAILED");
}

inline Expected<double> halve(double number) noexcept
{
    if (number < 0)
        return failure("Not below zero.");
    return number / 2;
}

TEST(what_a_function_returns_is_its_answer)
{
    Scene s;
    s.options.tool("halve", "", params("n"), halve, Risk::safe)
        .tool("nothing", "", nullptr, [] {})
        .tool("silent", "", {}, [](auto &) {})
        .tool("verdict", "", {}, [] { return allow(); })
        .tool(Json{R"({"definition": {"function": {"name": "rich"}}, "trust": "host"})"},
              [] { return Json{R"({"text": "Rich."})"}; });
    assert_text(s.output_of("halve", R"({"n": 3})"), "1.5");
    assert_contains(s.output_of("halve", R"({"n": -1})"), "FAILED");
    assert_contains(s.sent, "Not below zero.");
    assert_text(s.output_of("nothing"), "Done.");
    assert_contains(s.output_of("silent"), "without an answer");
    assert_contains(s.output_of("verdict"), "does not fit");
    assert_text(s.output_of("rich"), "Rich.");
}

TEST(a_move_only_function_lives_as_long_as_its_last_user)
{
    auto token = std::make_shared<int>(0);
    {
        Scene s;
        Agent agent = must(Agent::create(Options(s.options).tool(
            "count", "", params(),
            [token, n = std::make_unique<int>(40)]() mutable { return *token = ++*n; })));
        for (int turn = 0; turn < 2; turn++) {
            s.will_call("count");
            must(agent.chat("Go"));
        }
        assert_true(*token == 42 && token.use_count() == 2);
    }
    assert_int_equal(token.use_count(), 1);
}

TEST(a_request_that_is_moved_away_is_answered_later_or_else_fails)
{
    Scene s;
    std::thread worker;
    s.options.tool("later", "", {}, [&](Event &request) {
        worker = std::thread([kept = std::move(request)]() mutable {
            if (kept.argument("answer").boolean())
                kept.answer("From afar.");
        });
    });
    assert_text(s.output_of("later", R"({"answer": true})"), "From afar.");
    worker.join();
    assert_contains(s.output_of("later"), "dropped the request");
    worker.join();
}

TEST(an_approval_shows_what_each_draft_would_do)
{
    Scene s;
    Draft draft;
    std::string shown;
    s.options.consent_mode(Consent::ask_everything)
        .secret("KEY", "a long secret")
        .tool(Json{R"({"definition": {"function": {"name": "send"}}, "trust": "prepared",
                       "allowedOperationKinds": ["broker"], "secretRefs": ["KEY"],
                       "origins": ["https://shop.invalid"]})"},
              [&] { return draft; })
        .prepared_tool("act", "", {},
                       Operation::none | Operation::read_file | Operation::commit_files,
                       [&] { return draft; })
        .on(EventType::approval, [&](Event &request) {
            shown = request.text();
            return request.tool_name() == "act" ? allow() : deny();
        });
    const auto act = [&](const Draft &next, const char *tool = "act") {
        draft = next;
        return s.output_of(tool);
    };
    assert_text(act(Draft(Risk::safe).returns("Plain.")), "Plain.");
    act(Draft(Risk::edit, "A title").write_file("a.txt", "Kept.").write_file("empty", {}));
    assert_true(s.has_file("empty") && shown.find("A title") != shown.npos);
    assert_contains(act(Draft(Risk::safe).read_file("a.txt")), "Kept.");
    act(Draft(Risk::high).delete_file("a.txt"));
    assert_false(s.has_file("a.txt"));
    assert_contains(act(Draft(Risk::high).run({"true"})), "process");
    act(Draft(Risk::high)
            .http("POST", "https://shop.invalid/x", "body")
            .header("A", "b")
            .secret_header("Authorization", "Bearer ", "KEY"),
        "send");
    assert_contains(shown, "https://shop.invalid/x");
    assert_contains(shown, "KEY");
    assert_contains(act(Draft()), "FAILED");
}

TEST(a_draft_in_json_can_use_an_artifact)
{
    Scene s;
    s.options.prepared_tool("act", "", {}, Operation::none, [](Event &request) {
        return Json{R"({"risk": "safe", "operation": {"kind": "none", "result": {"artifact": )" +
                    std::to_string(request.put_artifact("Bytes.")) + "}}}"};
    });
    assert_text(s.output_of("act"), "Bytes.");
}

TEST(middleware_changes_and_refuses_runs)
{
    Scene s;
    s.options.middleware("rules", [](Event &request) {
        if (request.text() == "Forbidden")
            request.answer(deny("Not that."));
        else if (request.type() == EventType::before_run)
            must(request.answer(Json{R"({"prompt": "Changed"})"}));
        else
            request.answer(std::string(request.text()) + "!");
    });
    assert_text(must(ask("Go", s.options)).text(), "Hello there!");
    assert_contains(s.sent, "Changed");
    assert_contains(ask("Forbidden", s.options).error().message(), "Not that.");
}

#ifdef __cpp_exceptions
TEST(a_throw_fails_the_request_and_never_allows_it)
{
    Scene s;
    s.options.tool("odd", "", {}, [] { throw 7; }).tool("write_file");
    assert_contains(s.output_of("odd"), "no std::exception");

    const auto write = R"({"path": "a", "content": "a"})";
    const auto throws = []() -> Verdict { throw std::runtime_error("Oh."); };
    assert_contains(s.output_of("write_file", write), "FAILED");
    s.options.on(EventType::approval, throws);
    assert_contains(s.output_of("write_file", write), "FAILED");
    s.options.consent_mode(Consent::autonomous).on(EventType::before_tool, throws);
    assert_contains(s.output_of("write_file", write), "FAILED");
    assert_false(s.has_file("a"));
}

TEST(a_throw_in_a_listener_reaches_the_caller_and_frees_the_agent)
{
    Scene s;
    int left = 1;
    Agent agent = must(Agent::create(s.options.on_text([&](std::string_view) {
        if (left-- > 0)
            throw std::runtime_error("From a listener.");
    })));
    std::string caught;
    try {
        (void)agent.chat("Go");
    } catch (const std::runtime_error &error) {
        caught = error.what();
    }
    assert_text(caught, "From a listener.");
    assert_text(agent.chat("Again").value().text(), "Hello there");
    try {
        agent.chat("").value();
    } catch (const Error &error) {
        caught = to_string(error.code());
    }
    assert_text(caught, "INVALID_ARGUMENT");
}

TEST(a_throw_in_a_store_is_its_error)
{
    struct Broken : memory::Credentials {
        Expected<> put(std::string_view, std::string_view, std::string_view) override
        {
            throw std::runtime_error("Full.");
        }
    };
    Scene s;
    const auto put = credentials::set(s.options.store(std::make_shared<Broken>()), "id", "secret");
    assert_code(put, "STORE_FAILED");
    assert_contains(put.error().message(), "Full.");
}
#endif
