/* The wide suite's driver for seepient.hpp. tests/bench/README.md has its contract. */
#include <fstream>
#include <iostream>
#include <seepient/seepient.hpp>
#include <sstream>

using seepient::EventType;

static std::string read_all(std::istream &&stream)
{
    std::ostringstream text;
    text << stream.rdbuf();
    return text.str();
}

static void ask(const seepient::Options &options, const std::string &prompt, long runs,
                long concurrency)
{
    seepient::Queue queue({EventType::text});
    std::vector<seepient::Run> lanes;
    for (; long(lanes.size()) < concurrency; runs--)
        lanes.push_back(queue.start(prompt, options, lanes.size()).value());
    for (const seepient::Event &event : queue.events(options)) {
        if (event.type() != EventType::done)
            continue;
        std::cout << event.result().value().text() << '\n';
        if (runs-- > 0)
            lanes[event.tag()] = queue.start(prompt, options, event.tag()).value();
    }
}

int main(int argc, char **argv)
try {
    std::ios::sync_with_stdio(false);
    const std::vector<std::string> words(argv, argv + argc);
    const std::string prompt = read_all(std::istream(std::cin.rdbuf()));
    seepient::Options options;
    options.json(read_all(std::ifstream(words.at(1))))
        .tool(
            "echo", "Returns its text", seepient::params("text"),
            [](std::string_view text) { return text; }, seepient::Risk::safe)
        .on(EventType::approval, [](seepient::Event &) { return seepient::allow(); });

    const std::string &verb = words.at(2);
    if (verb == "ask") {
        ask(options, prompt, std::stol(words.at(3)), std::stol(words.at(4)));
    } else if (verb == "chat") {
        seepient::Agent agent = seepient::Agent::create(options).value();
        for (long turns = std::stol(words.at(3)); turns > 0; turns--)
            std::cout << agent.chat(prompt).value().text() << '\n';
    } else if (verb == "list") {
        const seepient::Value rows = seepient::audit::list(options, words.at(3)).value();
        for (const seepient::Value row : rows)
            std::cout << row["hash"].string() << '\n';
    } else if (verb == "verify") {
        std::cout << seepient::audit::verify(options).value()["head"].string() << '\n';
    } else {
        return std::cerr << "unknown verb\n", 2;
    }
    return 0;
} catch (const std::exception &error) {
    return std::cerr << error.what() << '\n', 1;
}
