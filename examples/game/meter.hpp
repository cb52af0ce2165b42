/* Measures what one call a frame costs the main thread, by the wall clock and by its CPU clock. */
#ifndef VILLAGE_METER_HPP
#define VILLAGE_METER_HPP

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <vector>

inline double microseconds(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return double(now.tv_sec) * 1e6 + double(now.tv_nsec) / 1e3;
}

class Meter
{
public:
    template <class F> void time(F call)
    {
        const double cpu = microseconds(CLOCK_THREAD_CPUTIME_ID);
        const double wall = microseconds(CLOCK_MONOTONIC);
        call();
        const double wall_taken = microseconds(CLOCK_MONOTONIC) - wall;
        cpu_.push_back(microseconds(CLOCK_THREAD_CPUTIME_ID) - cpu);
        wall_.push_back(wall_taken);
    }

    void report() const
    {
        const double elapsed = microseconds(CLOCK_MONOTONIC) - began_;
        std::printf("%zu frames, %.1f a second\n", wall_.size(), double(wall_.size()) / seconds());
        std::printf("us a frame      p50      p90      p99      max   p99 of a 60 Hz frame\n");
        row("wall", wall_);
        row("thread CPU", cpu_);
        std::printf("other threads: %.1f%% of a core\n",
                    100 * (other_threads() - others_before_) / elapsed);
    }
    double seconds() const
    {
        return (microseconds(CLOCK_MONOTONIC) - began_) / 1e6;
    }

private:
    static double other_threads()
    {
        return microseconds(CLOCK_PROCESS_CPUTIME_ID) - microseconds(CLOCK_THREAD_CPUTIME_ID);
    }
    static void row(const char *name, std::vector<double> samples)
    {
        std::sort(samples.begin(), samples.end());
        const auto rank = [&](std::size_t percent) {
            return samples[(samples.size() * percent + 99) / 100 - 1];
        };
        std::printf("%-10s %8.1f %8.1f %8.1f %8.1f   %.2f%%\n", name, rank(50), rank(90), rank(99),
                    rank(100), rank(99) / (1e6 / 60) * 100);
    }

    std::vector<double> wall_, cpu_;
    double began_ = microseconds(CLOCK_MONOTONIC), others_before_ = other_threads();
};

#endif
