/*
 * bench-meter REPORT_FILE COMMAND...: runs the command, and writes what it used as JSON.
 *
 * The runner cannot do this itself, because a child inherits its parent's peak memory.
 */
#include "support.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        bench_fail("cannot read a clock");
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    pid_t child;
    double start = seconds(CLOCK_MONOTONIC);
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0)
        bench_fail("cannot start the command");

    /* Until the child is reaped, its clock tells its own time apart from its children's. */
    siginfo_t ending;
    clockid_t own_clock;
    if (waitid(P_PID, (id_t)child, &ending, WEXITED | WNOWAIT) != 0 ||
        clock_getcpuclockid(child, &own_clock) != 0)
        bench_fail("lost the command");
    double wall = seconds(CLOCK_MONOTONIC) - start, cpu = seconds(own_clock);

    struct rusage usage;
    FILE *report = fopen(argv[1], "w");
    if (wait4(child, NULL, 0, &usage) != child || !report)
        bench_fail("cannot report to %s", argv[1]);
    (void)fprintf(report, "{\"cpu_s\": %.6f, \"wall_s\": %.6f, \"peak_kib\": %ld}\n", cpu, wall,
                  usage.ru_maxrss);
    return fclose(report) != 0 || ending.si_status != 0;
}
