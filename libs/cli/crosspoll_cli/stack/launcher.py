"""A script that readies its own process and then becomes a server: PARENT IDENTITY COMMAND...

None of this is safe between fork and exec in a parent that has threads, hence a script. It uses
the standard library alone, so that it starts in milliseconds.
"""

import ctypes
import os
import pwd
import signal
import sys

PR_SET_PDEATHSIG = 1
PR_SET_SECUREBITS = 28
PR_SET_NO_NEW_PRIVS = 38
PR_CAP_AMBIENT = 47
PR_CAP_AMBIENT_RAISE = 2
SECBIT_NO_SETUID_FIXUP = 1 << 2
CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_OVERRIDE = 1
CLONE_NEWUSER = 0x10000000


def enter_namespace() -> None:
    """Go by the name of nobody, but remain the owner of root's files, with no other privilege."""
    nobody, group = pwd.getpwnam("nobody"), os.getegid()
    call("unshare", CLONE_NEWUSER)
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{nobody.pw_uid} 0 1"),
        ("gid_map", f"{nobody.pw_gid} {group} 1"),
    ):
        os.write(os.open(f"/proc/self/{name}", os.O_WRONLY), text.encode())


def become_nobody() -> None:
    """Really be nobody, keeping the one capability that passes through closed folders.

    CAP_DAC_READ_SEARCH would be enough, but containers are not given it by default.
    """
    nobody = pwd.getpwnam("nobody")
    # Without this bit the capability is lost in setuid(), and ignored by access().
    prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP)
    os.setgroups([])
    os.setgid(nobody.pw_gid)
    os.setuid(nobody.pw_uid)
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    effective = permitted = inheritable = 1 << CAP_DAC_OVERRIDE
    call("capset", header, (ctypes.c_uint32 * 6)(effective, permitted, inheritable))
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE)
    prctl(PR_SET_NO_NEW_PRIVS, 1)


def end_with(parent: int) -> None:
    """Have SIGINT, a clean stop for all three servers, sent when the parent's thread ends."""
    prctl(PR_SET_PDEATHSIG, signal.SIGINT)
    if os.getppid() != parent:
        sys.exit("The parent has already gone.")


def prctl(option: int, second: int, third: int = 0) -> None:
    call("prctl", option, *map(ctypes.c_ulong, (second, third, 0, 0)))


def call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")


def main(parent: str, identity: str, *command: str) -> None:
    # Ignored and blocked signals would outlive the exec.
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    if identity == "namespace":
        enter_namespace()
    elif identity == "nobody":
        become_nobody()
    if sys.platform == "linux":
        end_with(int(parent))  # Last, because a change of user cancels it.
    os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (OSError, KeyError) as error:
        sys.exit(f"Cannot run {sys.argv[3]}: {error}")
