/* libseepient through seepient.hpp, with the gate and the SQLite audit on. All runs share one
 * queue, and the tool is a lambda with typed parameters. */
#include <cstdlib>
#include <cstring>
#include <seepient/seepient.hpp>

#define _Noreturn /* C's keyword, in support.h */
extern "C" {
#include "contract.h"
}

using seepient::EventType;

struct Slot {
    seepient::Run run;
    std::string text;
};

static void run_workload(const char *url, const char *argument)
{
    const bench_workload workload = bench_workload_parse(argument);
    bench_tally tally{};
    bench_buffer result{};

    seepient::Options options;
    options.base_url(url)
        .api_key(BENCH_API_KEY)
        .model(workload.model.name)
        .system_prompt(BENCH_SYSTEM_PROMPT)
        .max_steps(BENCH_MAX_STEPS)
        .tool(
            BENCH_TOOL_NAME, BENCH_TOOL_DESCRIPTION, seepient::params("a", "b"),
            [&](double a, double b) {
                tally.tool_calls++;
                bench_tool_result(&workload.model, long(a + b), &result);
                return std::string_view(result.data, result.length);
            },
            seepient::Risk::safe);

    seepient::Queue queue({EventType::text});
    std::vector<Slot> slots(std::size_t(workload.concurrency));
    long started = 0;
    const auto start = [&](std::uint64_t index) {
        char prompt[BENCH_PROMPT_SIZE];
        bench_next_prompt(prompt);
        started++;
        slots[index].text.clear();
        slots[index].run = queue.start(prompt, options, index).value();
    };

    for (std::size_t i = 0; i < slots.size(); i++)
        start(i);
    for (const seepient::Event &event : queue.events(options)) {
        std::string &text = slots[event.tag()].text;
        if (event.type() == EventType::text) {
            tally.text_deltas += event.delta_count();
            text += event.text();
        } else if (event.type() == EventType::done) {
            event.result().value();
            bench_check_text(&tally, text.data(), text.size());
            if (started < workload.runs)
                start(event.tag());
        }
    }
    std::free(result.data);
    bench_report(&workload, &tally);
}

int main(int argc, char **argv)
try {
    const char *url = bench_base_url(argc, argv);
    for (int i = 2; i < argc; i++)
        run_workload(url, argv[i]);
    return 0;
} catch (const std::exception &error) {
    bench_fail("%s", error.what());
}
