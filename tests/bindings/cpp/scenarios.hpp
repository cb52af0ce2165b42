/* The tasks of the shared scenarios (../README.md). Each gives the members of a JSON object. */
#ifndef TEST_SCENARIOS_HPP
#define TEST_SCENARIOS_HPP

#include "memory_stores.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace scenarios
{

using namespace seepient;

template <class T> T must(Expected<T> outcome)
{
    if (!outcome) {
        std::fprintf(stderr, "%s\n", outcome.error().what());
        std::abort();
    }
    if constexpr (!std::is_void_v<T>)
        return *std::move(outcome);
}

inline std::string member(const char *name, std::string_view text)
{
    return json_string(name) + ":" + json_string(text);
}

inline std::string member(const char *name, std::int64_t number)
{
    return json_string(name) + ":" + std::to_string(number);
}

inline std::string text_of(Expected<Result> answer)
{
    return member("text", must(std::move(answer)).text());
}

inline std::string asking(Options &options)
{
    const auto answer = ask("Go", options);
    if (!answer)
        return member("code", to_string(answer.error().code())) + "," +
               member("text", answer->text());
    return text_of(answer) + "," + member("finishReason", answer->finish_reason()) + "," +
           member("totalTokens", answer->usage().total_tokens);
}

inline std::string streaming(Options &options, std::string_view cwd)
{
    std::string text;
    for (const Event &event : must(stream("Go", options, {EventType::text}))) {
        if (text.empty() && event.type() == EventType::text)
            std::fclose(std::fopen((std::string(cwd) + "/seen").c_str(), "w"));
        text += event.text();
    }
    return member("text", text);
}

inline std::string aborting(Options &options)
{
    for (const Event &event : must(stream("Go", options)))
        if (event.type() == EventType::text)
            break;
    return asking(options);
}

inline void offer_add(Options &options, std::int64_t &sums)
{
    options.tool("add", "Adds two numbers.", params("a", "b"),
                 [&sums](std::int64_t a, std::int64_t b) {
                     sums++;
                     return a + b;
                 });
}

inline std::string host(Options &options)
{
    std::int64_t sums = 0;
    offer_add(options, sums);
#ifdef __cpp_exceptions
    options.tool("explode", "Fails.", params(), [] { throw std::runtime_error("boom"); });
#else
    options.tool("explode", "Fails.", params(), [] { return failure("boom"); });
#endif
    const std::string text = text_of(ask("Go", options));
    return text + "," + member("sums", sums);
}

inline std::string prepared(Options &options)
{
    std::string diff;
    options.prepared_tool(
        "save_note", "Saves a note.", params("text"), Operation::commit_files,
        [](std::string_view text) { return Draft(Risk::edit).write_file("note.txt", text); });
    options.on(EventType::approval, [&](Event &request) {
        diff = request.data()["diff"].string();
        return allow();
    });
    const std::string text = text_of(ask("Go", options));
    return text + "," + member("diff", diff);
}

inline std::string denying(Options &options)
{
    return text_of(ask("Go", options.on(EventType::approval, [] { return deny("Not today."); })));
}

inline std::string structured(Options &options)
{
    options.output_schema(R"({"type": "object", "required": ["city", "population"], "properties":
        {"city": {"type": "string"}, "population": {"type": "integer"}}})");
    const Value city = must(ask("Go", options)).output();
    return member("city", city["city"].string()) + "," +
           member("population", city["population"].integer());
}

inline std::string chat(Options &options)
{
    Agent agent = must(Agent::create(options));
    must(agent.chat("One"));
    return text_of(agent.chat("Two"));
}

inline std::string resume(Options &options)
{
    Agent agent = must(Agent::open_session(options, "talk"));
    const auto messages = std::int64_t(must(agent.history())["messages"].size());
    return text_of(agent.chat("Three")) + "," + member("messages", messages);
}

inline std::string approve(Options &options)
{
    const Value first = must(approvals::list(options))[0];
    must(approvals::allow(options, first["actionDigest"].string()));
    return text_of(must(Agent::open_session(options, first["sessionId"].string())).resume());
}

inline std::string stores(Options &options)
{
    std::int64_t checked = 0, sums = 0;
    for (const Store &store : memory::all_six()) {
        must(store.run_checks());
        checked++;
    }
    for (const Store &store : memory::all_six())
        options.store(store);
    offer_add(options, sums);
    must(must(Agent::create(Options(options).json(R"({"sessionId": "talk"})"))).chat("One"));
    const std::string text = text_of(must(Agent::open_session(options, "talk")).chat("Two"));
    return text + "," + member("checked", checked) + "," +
           member("auditRows", must(audit::verify(options))["rows"].integer());
}

inline std::string many(Options &options)
{
    Queue queue({EventType::done});
    std::array<Run, 50> runs;
    std::array<std::string, 50> texts;
    for (std::size_t i = 0; i < runs.size(); i++)
        runs[i] = must(queue.start("run " + std::to_string(i), options, i));
    for (const Event &done : queue.events())
        texts.at(done.tag()) = must(done.result()).text();
    std::string list;
    for (const std::string &text : texts)
        list.append(list.empty() ? "" : ",").append(json_string(text));
    return R"("texts":[)" + list + "]";
}

inline int run(std::string_view task, std::string_view json)
{
    const std::pair<std::string_view, std::string (*)(Options &)> tasks[] = {
        {"ask", asking},      {"abort", aborting},        {"host", host}, {"prepared", prepared},
        {"deny", denying},    {"structured", structured}, {"chat", chat}, {"resume", resume},
        {"approve", approve}, {"stores", stores},         {"many", many}};
    Options options(json);
    std::string members;
    if (task == "stream")
        members = streaming(options, must(Value::parse(json))["cwd"].string());
    for (const auto &[name, perform] : tasks)
        if (name == task)
            members = perform(options);
    std::printf("{%s}\n", members.c_str());
    return members.empty() ? 1 : 0;
}

} // namespace scenarios

#endif
