#include "os/lockdown.h"

#include "os/seccomp.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static bool lower(int resource, rlim_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit))
        return false;
    value = SP_MIN(value, limit.rlim_max);
    return !setrlimit(resource, &(struct rlimit){value, value});
}

bool sp_lock_down(size_t memory, unsigned cpu_seconds)
{
    static const sp_call_rule rules[] = {
        {SYS_read, ALLOW},          {SYS_write, ALLOW},
        {SYS_brk, ALLOW},           {SYS_mremap, ALLOW},
        {SYS_munmap, ALLOW},        {SYS_mmap, ALLOW, 2, PROT_EXEC, 0},
        {SYS_clock_gettime, ALLOW}, {SYS_gettimeofday, ALLOW},
        {SYS_getrandom, ALLOW},     {SYS_restart_syscall, ALLOW},
        {SYS_exit_group, ALLOW},
    };
    /* A core dump would hold the script's secrets. */
    return lower(RLIMIT_AS, memory) && lower(RLIMIT_CPU, cpu_seconds) && lower(RLIMIT_CORE, 0) &&
           lower(RLIMIT_FSIZE, 0) && !prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) &&
           !sp_seccomp_install(rules, SP_COUNT(rules), SECCOMP_RET_KILL_PROCESS, 0);
}
