/* Values, errors, options, and objects that are empty. */
#include "scene.hpp"

TEST(a_value_is_read_without_checks_and_outlives_its_parent)
{
    const Value list = must(Value::parse(R"({"a": [1, 2.5, "é", true, null]})"))["a"];
    assert_int_equal(list.size(), 5);
    assert_true(list[0].integer() == 1 && list[1].number() == 2.5 && list[3].boolean());
    assert_text(list[2].string(), "é");
    assert_true(list[4].type() == Type::null && list[9]["x"][0].type() == Type::absent);
    assert_text(list.json(), R"([1,2.5,"é",true,null])");

    std::string keys;
    for (const Value &member : *Value::parse(R"({"x": 1, "y": 2})"))
        keys += member.key();
    assert_text(keys, "xy");
    assert_contains(Value::parse("{\n,").error().message(), "line 2");
    assert_false(Value::parse({}).has_value());
}

TEST(a_conversion_gives_nothing_unless_it_is_exact)
{
    const Value v =
        must(Value::parse(R"([300, -1, 1.5, 1e30, 9007199254740993, [1, "x"], [0], 1e300])"));
    assert_true(v[0].as<int>() == 300 && !v[0].as<std::uint8_t>() && !v[0].as<std::string>());
    assert_true(v[1].as<std::int8_t>() == -1 && !v[1].as<std::uint64_t>() && !v[1].as<bool>());
    assert_true(!v[2].as<int>() && !v[3].as<std::int64_t>() && !v[7].as<float>());
    assert_true(v[4].as<std::int64_t>() == 9007199254740993);
    assert_true(!v[5].as<std::vector<int>>() && !v.as<std::vector<int>>());
    assert_true(v[6].as<std::vector<int>>() == std::vector<int>{0});
    assert_true(v[8].as<std::optional<int>>().has_value() && !v[2].as<std::optional<int>>());
}

TEST(text_is_neither_overrun_nor_cut_short)
{
    Scene s;
    must(ask(std::string_view("one\0two three", 7), s.options));
    assert_contains(s.sent, "\"one\xEF\xBF\xBDtwo\"");
    assert_text(json_string("a\"\n"), R"("a\"\n")");
    assert_true(for_display("\x1b[2J").find('\x1b') == std::string::npos);
    assert_text(version(), SEEPIENT_VERSION);
}

TEST(a_null_pointer_unsets_an_option)
{
    Scene s;
    s.options.system_prompt("Be brief.").system_prompt(std::getenv("NO_SUCH_VARIABLE"));
    must(ask("Go", s.options));
    assert_true(s.sent.find("Be brief.") == std::string::npos);
}

TEST(copies_of_options_are_independent_and_a_move_loses_nothing)
{
    Scene s;
    s.options.system_prompt("First.").temperature(0.5).max_tokens(77).max_steps(3).model("m");
    Options other = std::move(s.options); // NOLINT(performance-move-const-arg)
    must(ask("Go", other.system_prompt("Second.")));
    assert_contains(s.sent, "Second.");
    must(ask("Go", s.options));
    assert_contains(s.sent, "First.");
    assert_contains(s.sent, "77");
}

TEST(a_bad_option_is_reported_by_the_call_that_takes_it)
{
    Scene s;
    const auto misspelt = ask("Go", Options(s.options).json(R"({"maxStep": 1})").model("m"));
    assert_code(misspelt, "INVALID_OPTION");
    assert_contains(misspelt.error().message(), "maxSteps");
    assert_false(misspelt.error().retryable());
    assert_code(ask("Go", Options(s.options).runtime(Runtime())), "INVALID_ARGUMENT");
    assert_code(doctor(Options(s.options).store(std::shared_ptr<memory::Ledger>())),
                "INVALID_ARGUMENT");
    assert_text(s.sent, "");
}

TEST(empty_objects_give_errors_and_empty_values)
{
    Scene s;
    Agent agent;
    assert_code(agent.chat("Go"), "INVALID_ARGUMENT");
    assert_text(agent.chat("Go")->text(), "");
    assert_code(Stream().result(), "INVALID_ARGUMENT");
    assert_code(Event().result(), "INVALID_ARGUMENT");
    assert_true(Event().answer("x") == Code::invalid_argument);

    std::array<Queue, 2> queues;
    queues[1] = std::move(queues[0]);
    assert_code(queues[0].start("Go", s.options), "INVALID_ARGUMENT");
    assert_true(!queues[0].next() && queues[0].events().begin() == queues[0].events().end());

    agent = must(Agent::create(s.options));
    must(s.runtime.close());
    assert_code(agent.chat("Go"), "CLOSED");
}
