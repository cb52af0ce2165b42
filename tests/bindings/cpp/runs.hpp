/* Ranges, queues, agents, suspension and the calls that look after what is stored. */
#include "scene.hpp"

#include <poll.h>

#if __cplusplus >= 202002L
static_assert(std::ranges::input_range<Stream> && std::ranges::input_range<Queue::Events> &&
              std::ranges::input_range<Value>);
#endif

TEST(a_stream_gives_each_event_to_the_listeners_and_then_to_the_loop)
{
    Scene s;
    std::string heard, seen, sse;
    int logged = 0;
    s.options.on_text([&, own = std::make_unique<int>()](std::string_view text) { heard += text; });
    s.options.on(EventType::log, [&] { logged++; });
    Stream run = must(stream("Go", s.options));
    Event last;
    for (Event &event : run) {
        if (event.type() == EventType::text)
            seen += event.text();
        assert_text(heard, seen);
        sse += event.to_sse();
        last = std::move(event);
    }
    assert_text(seen, "Hello there");
    assert_text(must(run.result()).run_id(), last.run_id());
    assert_contains(last.result()->json(), "Hello there");
    assert_true(logged > 0 && last.time() <= std::chrono::system_clock::now());
    assert_contains(sse, "data: ");
    assert_contains(sse_headers().at(0).second, "text/event-stream");
}

TEST(a_frame_never_waits_and_leaving_its_loop_loses_nothing)
{
    Scene s;
    Queue queue({EventType::text});
    assert_true(queue.poll().begin() == queue.poll().end());
    assert_false(bool(queue.next(std::chrono::milliseconds(-1))));
    assert_false(bool(queue.work(std::chrono::milliseconds(1))));

    const Run run = must(queue.start("Go", s.options, 7));
    std::string text;
    std::size_t deltas = 0;
    for (bool done = false; !done;) {
        pollfd ready{queue.fd(), POLLIN, 0};
        assert_int_equal(poll(&ready, 1, 60000), 1);
        for (const Event &event : queue.poll(s.options)) {
            assert_true(event.tag() == 7 && event.run_id() == run.id());
            text += event.text();
            deltas += event.delta_count();
            done = event.type() == EventType::done;
            break;
        }
    }
    assert_true(text == "Hello there" && deltas == 2);
}

TEST(a_request_from_a_queue_stays_open_until_its_run_is_destroyed)
{
    Scene s;
    Queue queue({EventType::done});
    Run run = must(queue.start("Go", s.options));
    const std::uint64_t id = queue.next().request_id();
    Event request = queue.find_request(id);
    assert_true(request.is_open());
    run = Run();
    assert_true(request.answer("Late.") == Code::stale);
    assert_code(queue.next().result(), "ABORTED");
}

TEST(a_token_or_a_break_ends_a_turn)
{
    Scene s;
    Agent agent = must(Agent::create(s.options));
    for (const Event &event : must(agent.stream("Go")))
        if (event.type() == EventType::model_start) {
            assert_code(agent.history(), "BUSY");
            break;
        }
    must(agent.chat("At once"));

    const Cancel token;
    token.trigger();
    assert_code(ask("Go", s.options.cancel(token)), "ABORTED");
}

TEST(an_agent_is_steered_tuned_and_copied)
{
    Scene s;
    Agent agent;
    s.options.tool("steer", "", {}, [&] { must(agent.steer("Sideways")); }).tool("read_file");
    agent = must(Agent::create_chat(s.options));
    must(agent.set_system_prompt("Be kind."));
    must(agent.switch_model(R"({"model": "other"})"));
    must(agent.select_tools({"steer"}));
    s.will_call("steer");
    must(agent.chat("Go"));
    for (const char *part : {"Sideways", "Be kind.", "other"})
        assert_contains(s.sent, part);
    assert_true(s.sent.find("read_file") == s.sent.npos);
    must(agent.select_all_tools());

    Agent copy = must(Agent::create(s.options));
    must(copy.import_conversation(must(agent.export_conversation()).json()));
    must(must(agent.fork("forked")).chat("On"));
    assert_contains(s.sent, "read_file");
    must(agent.clear());
    assert_int_equal(must(agent.history())["messages"].size(), 0);
    assert_contains(must(copy.history()).json(), "Sideways");
    assert_text(must(sessions::list(s.options))[0]["id"].string(), "forked");
    must(sessions::remove(s.options, "forked"));
    assert_code(Agent::open_session(s.options, "forked"), "NOT_FOUND");

    must(agent.update_providers(R"({"providers": {"spare": {"provider": "host"}}})"));
    assert_contains(must(agent.providers()).json(), "spare");
    assert_false(agent.add_image("text/plain", "x").has_value());
    assert_int_equal(must(agent.usage()).total_tokens, 0);
}

TEST(a_suspended_run_is_resumed_denied_or_cancelled)
{
    Scene s;
    s.options.tool("write_file").on(EventType::approval, [](Event &e) { return e.suspend(); });
    const auto suspend = [&] {
        s.will_call("write_file", R"({"path": "a", "content": "a"})");
        const auto stopped = ask("Go", s.options);
        assert_code(stopped, "SUSPENDED");
        return must(Value::parse(stopped.error().details()));
    };
    const auto agent_of = [&](const Value &details) {
        const Value snapshot = must(sessions::snapshot(s.options, details["sessionId"].string()));
        return must(Agent::open_snapshot(s.options, snapshot.json()));
    };
    Value details = suspend();
    must(approvals::deny(s.options, details["waits"][0]["actionDigest"].string(), "Never."));
    must(must(agent_of(details).stream_resume()).result());
    assert_contains(s.sent, "Never.");

    details = suspend();
    must(approvals::revoke(s.options, details["waits"][0]["actionDigest"].string()));
    must(agent_of(details).cancel_suspended());
    assert_false(s.has_file("a"));

    details = suspend();
    must(approvals::allow(s.options, details["waits"][0]["actionDigest"].string()));
    Queue queue;
    const Run run = must(agent_of(details).start_resume(queue));
    for (const Event &event : queue.events(s.options))
        assert_true(event.type() != EventType::error);
    assert_true(s.has_file("a"));
    assert_code(webhooks::deliver(s.options, 1, "x"), "NOT_FOUND");
    assert_code(webhooks::fail(s.options, 1, "x"), "NOT_FOUND");
}

TEST(grants_audit_and_undo_are_reached)
{
    Scene s;
    Scope scope = Scope::project;
    s.options.tool("write_file").on(EventType::approval, [&] { return allow(scope); });
    s.calling("write_file", R"({"path": "a", "content": "a"})");
    must(grants::revoke(s.options, must(grants::list(s.options))[0]["id"].string()));
    assert_int_equal(must(grants::list(s.options)).size(), 0);
    assert_int_equal(must(audit::list(s.options, {}, 0, 1)).size(), 1);
    assert_true(must(audit::verify(s.options))["valid"].boolean());
    must(undo(s.options));
    assert_false(s.has_file("a"));

    scope = Scope::session;
    Agent agent = must(Agent::create(s.options));
    s.will_call("write_file", R"({"path": "b", "content": "b"})");
    must(agent.chat("Go"));
    must(agent.revoke(must(agent.grants())[0]["id"].string()));
    assert_int_equal(must(agent.grants()).size(), 0);
    s.options.tool("risky", "", {}, nullptr, Risk::high);
    assert_text(must(explain(s.options, "risky"))["decision"].string(), "ask");
}

TEST(stored_tools_credentials_and_models_are_reached)
{
    Scene s;
    const Options &o = s.options;
    const auto definition = R"({"name": "look", "executionType": "http", "secretsRequired": ["K"],
        "description": "Looks.", "executionConfig": {"url": "https://shop.invalid/${q}"},
        "inputSchema": {"type": "object", "properties": {"q": {"type": "string"}}, "required": ["q"]}})";
    must(tools::create(o, definition));
    assert_int_equal(
        must(tools::update(o, must(tools::get(o, "look")).json()))["version"].integer(), 2);
    assert_contains(must(tools::validate(o, "look", R"({"q": "x"})")).json(), "shop.invalid/x");
    assert_contains(must(tools::validate_definition(o, definition, R"({"q": "y"})")).json(), "/y");
    /* With an argument missing, nothing is sent. */
    assert_contains(must(tools::test(o, "look")).json(), "`q` is missing");
    assert_contains(must(tools::test_definition(o, definition)).json(), "`q` is missing");
    must(tools::set_secret(o, "look", "K", "a long secret"));
    assert_true(must(tools::list_secrets(o))[0]["stored"].boolean());
    must(tools::remove_secret(o, "look", "K"));
    assert_text(must(tools::remove(o, "lo*"))[0].string(), "look");
    assert_int_equal(must(tools::list(o)).size(), 0);
    assert_false(tools::import_openapi(o, "{}").has_value());

    must(credentials::set(o, "mine", "a long secret"));
    assert_text(must(credentials::list(o))[0].string(), "mine");
    must(credentials::remove(o, "mine"));
    must(models::update_providers(o, R"({"providers": {"spare": {"provider": "host"}}})"));
    assert_text(must(models::list(o, "anthropic"))[0]["provider"].string(), "anthropic");
    assert_text(must(models::resolve(o))["provider"].string(), "host");
    assert_int_equal(must(mcp::list(o)).size(), 0);
    assert_contains(must(mcp::call(o, "no__tool"))["output"].string(), "no__tool");
    assert_false(mcp::login(o, "none") || mcp::logout(o, "none"));
    assert_true(must(doctor(o))["checks"].size() > 0);
    must(flush_telemetry(o, std::chrono::seconds(1)));
}

TEST(a_store_can_be_served_from_a_queue)
{
    Scene s;
    Queue queue({EventType::done});
    s.options.store(Store(StoreKind::audit, queue, 9)).tool("act", "", {}, [] {});
    s.will_call("act");
    const Run run = must(queue.start("Go", s.options));
    int appends = 0;
    for (Event &event : queue.events()) {
        if (event.type() != EventType::store) {
            event.dispatch(s.options);
            continue;
        }
        appends += event.tag() == 9 && event.data()["method"].string() == "append";
        must(event.answer(Json{"{}"}));
    }
    assert_true(appends > 0);
}
