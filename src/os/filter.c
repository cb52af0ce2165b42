#include "os/filter.h"

#include "os/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/socket.h>

#define DEPUTY SECCOMP_RET_USER_NOTIF
#define PRETEND FAIL(0)
#define SOCKET_TYPE 0xf

int sp_filter_install(pid_t group, bool network)
{
    const uint32_t internet = network ? ALLOW : FAIL(EACCES);
    /* clang-format off */
    const sp_call_rule rules[] = {
        /* Modes, times, owners and attributes, which Landlock lets be set anywhere. */
        {SYS_fchmod, DEPUTY}, {SYS_fchmodat, DEPUTY}, {SYS_utimensat, DEPUTY},
        {SYS_fchown, PRETEND}, {SYS_fchownat, PRETEND},
        {SYS_setxattr, FAIL(ENOTSUP)}, {SYS_lsetxattr, FAIL(ENOTSUP)},
        {SYS_fsetxattr, FAIL(ENOTSUP)}, {SYS_removexattr, FAIL(ENOTSUP)},
        {SYS_lremovexattr, FAIL(ENOTSUP)}, {SYS_fremovexattr, FAIL(ENOTSUP)},
        {SYS_ioctl, FAIL(ENOTTY), 1, ALL_BITS, FS_IOC_SETFLAGS},
        {SYS_ioctl, FAIL(ENOTTY), 1, ALL_BITS, FS_IOC_FSSETXATTR},
        /* Truncating without opening to write, which it sees only from Linux 6.2 on. */
        {SYS_truncate, FAIL(EACCES)}, {SYS_openat2, FAIL(ENOSYS)},
        {SYS_openat, FAIL(EACCES), 2, O_ACCMODE | O_TRUNC, O_TRUNC},
        {SYS_openat, FAIL(EACCES), 2, O_ACCMODE, O_ACCMODE},
#ifdef SYS_open
        {SYS_open, FAIL(EACCES), 1, O_ACCMODE | O_TRUNC, O_TRUNC},
        {SYS_open, FAIL(EACCES), 1, O_ACCMODE, O_ACCMODE},
        {SYS_chmod, DEPUTY}, {SYS_chown, PRETEND}, {SYS_lchown, PRETEND},
        {SYS_utime, FAIL(EPERM)}, {SYS_utimes, FAIL(EPERM)}, {SYS_futimesat, FAIL(EPERM)},
#endif
        /* Sockets. One of a pair of datagram sockets could still send to any path. */
        {SYS_socket, internet, 0, ALL_BITS, AF_INET}, {SYS_socket, internet, 0, ALL_BITS, AF_INET6},
        {SYS_socket, FAIL(EACCES)}, {SYS_io_uring_setup, FAIL(ENOSYS)},
        {SYS_socketpair, ALLOW, 1, SOCKET_TYPE, SOCK_STREAM},
        {SYS_socketpair, ALLOW, 1, SOCKET_TYPE, SOCK_SEQPACKET},
        {SYS_socketpair, FAIL(EACCES)},
        /* Leaving the group, which is how all are killed. Build tools stop if they are told so. */
        {SYS_setpgid, ALLOW, 1, ALL_BITS, (uint32_t)group},
        {SYS_setsid, PRETEND}, {SYS_setpgid, PRETEND},
        {SYS_kill, FAIL(EPERM), 0, ALL_BITS, 0}, {SYS_kill, FAIL(EPERM), 0, ALL_BITS, ALL_BITS},
        /* Other processes, and what the user shares with them. */
        {SYS_ptrace, FAIL(EPERM)}, {SYS_process_vm_readv, FAIL(EPERM)},
        {SYS_process_vm_writev, FAIL(EPERM)}, {SYS_pidfd_getfd, FAIL(EPERM)},
        {SYS_prlimit64, ALLOW, 0, ALL_BITS, 0}, {SYS_prlimit64, FAIL(EPERM)},
        {SYS_perf_event_open, FAIL(EPERM)}, {SYS_bpf, FAIL(EPERM)},
        {SYS_keyctl, FAIL(EPERM)}, {SYS_add_key, FAIL(EPERM)}, {SYS_request_key, FAIL(EPERM)},
        {SYS_shmget, FAIL(ENOSYS)}, {SYS_shmat, FAIL(ENOSYS)}, {SYS_shmctl, FAIL(ENOSYS)},
        {SYS_semget, FAIL(ENOSYS)}, {SYS_semop, FAIL(ENOSYS)}, {SYS_semtimedop, FAIL(ENOSYS)},
        {SYS_semctl, FAIL(ENOSYS)}, {SYS_msgget, FAIL(ENOSYS)}, {SYS_msgsnd, FAIL(ENOSYS)},
        {SYS_msgrcv, FAIL(ENOSYS)}, {SYS_msgctl, FAIL(ENOSYS)},
        {SYS_mq_open, FAIL(ENOSYS)}, {SYS_mq_unlink, FAIL(ENOSYS)},
    };
    /* clang-format on */
    return sp_seccomp_install(rules, SP_COUNT(rules), ALLOW, SECCOMP_FILTER_FLAG_NEW_LISTENER);
}

bool sp_filter_go_offline(void)
{
    static const sp_call_rule rules[] = {
        {SYS_socket, ALLOW, 0, ALL_BITS, AF_UNIX},
        {SYS_socket, ALLOW, 0, ALL_BITS, AF_NETLINK},
        {SYS_socket, FAIL(EAFNOSUPPORT)},
        {SYS_io_uring_setup, FAIL(ENOSYS)}, /* which is another way to a socket */
    };
    return !sp_seccomp_install(rules, SP_COUNT(rules), ALLOW, 0);
}
