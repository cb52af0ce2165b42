/* System call filters, written as tables. */
#ifndef SP_OS_SECCOMP_H
#define SP_OS_SECCOMP_H

#include "base/common.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>

#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(number) (SECCOMP_RET_ERRNO | (number))
#define ALL_BITS UINT32_MAX

/* The first rule that matches decides: one for this call, whose argument has `value` in `mask`. */
typedef struct {
    uint32_t call, verdict;
    uint32_t argument, mask, value;
} sp_call_rule;

enum { SP_MAX_CALL_RULES = 80 };

/* Binds this thread and all that it starts, for good, and denies them new privileges. A call that
 * no rule matches gets the verdict `otherwise`. So does one that the rules cannot know, being too
 * new or of another calling convention, except that it is ENOSYS and never allowed. Returns what
 * seccomp() does with these flags. */
int sp_seccomp_install(const sp_call_rule *rules, size_t count, uint32_t otherwise, unsigned flags);

#endif
