"""Linux's own code, run natively, with each kind of thunk patched in and out as a kernel does when it boots."""
import os
import re
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

SOURCES = Path(__file__).with_name("kernel")
ARCHIVE = "/usr/src/linux-source-6.1.tar.xz"
OPTIONS = "64BIT NET INET UNIX TMPFS PRINTK STDERR_CONSOLE CRC32"
THUNK_FLAGS = "-mfunction-return=thunk-extern -mindirect-branch=thunk-extern"
REGISTERS = "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()
RETURN, TRAP, CALL, JUMP = 0xC3, 0xCC, 0xE8, 0xE9
READING_A_REQUEST = "0 0x3 "  # the number of read(), and the descriptor
NOPS = {2: b"\x66\x90", 3: b"\x0f\x1f\x00"}


def build(folder):
    """From Debian's source. Returns the kernel's folder."""

    def make(*arguments):
        flags = f"KCFLAGS={THUNK_FLAGS} -fcf-protection=none -fno-jump-tables -fno-pie"
        subprocess.run(["make", "-s", f"-j{os.cpu_count()}", "ARCH=um", flags, *arguments], cwd=tree, check=True)

    def edit(path, change):
        (tree / path).write_text(change((tree / path).read_text()))

    tree = folder / "linux-source-6.1"
    if not (tree / ".config").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "xf", ARCHIVE, "--exclude=*/drivers/gpu/*.[ch]"], cwd=folder, check=True)
        edit("arch/um/Makefile", lambda text: text.replace("-mcmodel=large", ""))
        edit("arch/x86/um/vdso/Makefile", lambda text: text + f"CFLAGS_REMOVE_um_vdso.o += {THUNK_FLAGS}\n")
        edit("arch/um/kernel/Makefile", lambda text: text + "obj-y += workloads.o thunks.o\n")
        # A kernel that is built for retpolines spares its network code many of them, whether they are on or not.
        edit("include/linux/indirect_call_wrapper.h", lambda text: text.replace("#ifdef CONFIG_RETPOLINE", "#if 1"))
        (tree / "wanted").write_text("".join(f"CONFIG_{name}=y\n" for name in OPTIONS.split()))
        make("allnoconfig", "KCONFIG_ALLCONFIG=wanted")
    for source in SOURCES.iterdir():
        shutil.copy2(source, tree / "arch/um/kernel")
    make("linux")
    return tree


class Kernel:
    """A running one."""

    def __init__(self, tree, scratch):
        self.symbols_file = tree / "System.map"
        lines = map(str.split, self.symbols_file.read_text().splitlines())
        self.symbols = {name: int(address, 16) for address, _, name in lines}
        listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", "-j.text", tree / "linux"], text=True)
        found = re.findall(r"^ *(\w+):\t(call|jmp) +\w+ <__x86_(?:return_thunk|indirect_thunk_(\w+))>$", listing, re.M)
        self.sites = [(int(address, 16), branch == "call", register) for address, branch, register in found]

        command = f'exec "$0" mem=256M uml_dir={scratch} 3<&0 4>&1 </dev/null >"$1" 2>&1'
        self.process = subprocess.Popen(
            ["setsid", "sh", "-c", command, tree / "linux", scratch / "kernel.log"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.seconds("pipe_bytes", 1)
        self.memory = os.open(f"/proc/{self.process.pid}/mem", os.O_RDWR)
        self.start = self.sites[0][0]
        self.text = os.pread(self.memory, self.sites[-1][0] + 5 - self.start, self.start)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, 9)
        self.process.wait()

    def seconds(self, workload, count):
        self.process.stdin.write(f"{workload} {count}\n".encode())
        return int(self.process.stdout.readline()) / 1e9

    def branch(self, address, opcode, symbol):
        return struct.pack("<Bi", opcode, self.symbols[symbol] - address - 5)

    def instruction(self, site, return_thunk, has_retpolines):
        address, is_call, register = site
        is_its = return_thunk == "its_return_thunk"
        if not register:
            is_left_alone = not return_thunk or (is_its and address & 32)
            return bytes([RETURN] + 4 * [TRAP]) if is_left_alone else self.branch(address, JUMP, return_thunk)
        number = REGISTERS.index(register)
        plain = b"\x41" * (number >= 8) + bytes([0xFF, (0xD0 if is_call else 0xE0) + number % 8])
        # A call ends where the thunk's call would, so a thread that sleeps in it can still return after a patch.
        last_byte = address + (5 if is_call else len(plain)) - 1
        if has_retpolines or (is_its and not last_byte & 32):
            thunk = f"__x86_indirect_thunk_{register}" if has_retpolines else f"unnamed_its_{register}"
            return self.branch(address, CALL if is_call else JUMP, thunk)
        return NOPS[5 - len(plain)] + plain if is_call else plain.ljust(5, bytes([TRAP]))

    def text_with(self, return_thunk=None, has_retpolines=False):
        text = bytearray(self.text)
        for site in self.sites:
            struct.pack_into("5s", text, site[0] - self.start, self.instruction(site, return_thunk, has_retpolines))
        return bytes(text)

    def patch(self, text):
        """Its timer can wake it at any time, so it is held where it waits for the next request."""
        while True:
            os.kill(self.process.pid, signal.SIGSTOP)
            os.waitpid(self.process.pid, os.WUNTRACED)
            if Path(f"/proc/{self.process.pid}/syscall").read_text().startswith(READING_A_REQUEST):
                break
            os.kill(self.process.pid, signal.SIGCONT)
            time.sleep(0.0001)
        os.pwrite(self.memory, text, self.start)
        os.kill(self.process.pid, signal.SIGCONT)
