#include "os/seccomp.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/prctl.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

/* From fchmodat2 on, calls are newer than the rules. Programs fall back on the older ones. */
enum { FIRST_UNKNOWN = 452 };

typedef struct {
    struct sock_filter steps[6 * (SP_MAX_CALL_RULES + 1)];
    unsigned short count;
} program;

static void add(program *self, uint16_t code, uint32_t operand, uint8_t if_so, uint8_t if_not)
{
    self->steps[self->count++] = (struct sock_filter){code, if_so, if_not, operand};
}

static void load(program *self, size_t offset)
{
    add(self, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

/* All the arguments in question are 32 bits wide, so the kernel ignores the rest too. */
static void add_rule(program *self, sp_call_rule rule)
{
    load(self, offsetof(struct seccomp_data, nr));
    add(self, BPF_JMP | BPF_JEQ, rule.call, 0, rule.mask ? 4 : 1);
    if (rule.mask) {
        load(self, offsetof(struct seccomp_data, args) + rule.argument * sizeof(uint64_t));
        add(self, BPF_ALU | BPF_AND, rule.mask, 0, 0);
        add(self, BPF_JMP | BPF_JEQ, rule.value, 0, 1);
    }
    add(self, BPF_RET, rule.verdict, 0, 0);
}

int sp_seccomp_install(const sp_call_rule *rules, size_t count, uint32_t otherwise, unsigned flags)
{
    if (!ARCHITECTURE || count > SP_MAX_CALL_RULES) {
        errno = ENOSYS;
        return -1;
    }
    program self = {0};
    load(&self, offsetof(struct seccomp_data, arch));
    add(&self, BPF_JMP | BPF_JEQ, ARCHITECTURE, 0, 2);
    load(&self, offsetof(struct seccomp_data, nr));
    add(&self, BPF_JMP | BPF_JGE, FIRST_UNKNOWN, 0, 1);
    add(&self, BPF_RET, otherwise == ALLOW ? FAIL(ENOSYS) : otherwise, 0, 0);
    for (size_t i = 0; i < count; i++)
        add_rule(&self, rules[i]);
    add(&self, BPF_RET, otherwise, 0, 0);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L))
        return -1;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                        &(struct sock_fprog){self.count, self.steps});
}
