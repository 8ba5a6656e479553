"""Loads a script once, and runs it in a forked process for each request.

mod.rs describes the protocol.
"""

import ast
import atexit
import gc
import os
import signal
import struct
import sys
import time
from contextlib import suppress
from types import CodeType
from typing import NoReturn

MAX_OUTPUT_BYTES = 16 << 20
LEFT_FILE = 1 << 16
TOO_LONG = 1 << 17


def open_unnamed() -> int:
    file = os.open(".judge-stream", os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    os.unlink(".judge-stream")
    return file


def preload(tree: ast.Module) -> None:
    """Imports the script's standard modules. Others may hold random state that a fork would copy."""
    standard = getattr(sys, "stdlib_module_names", {"random", "collections", "itertools", "math"})
    for node in tree.body:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            names = [node.module or ""]
        for name in names:
            if name in standard:
                with suppress(ImportError):
                    __import__(name)


def run(code: CodeType, variable: str, args: "list[str]", cpu_micros: int) -> NoReturn:
    status = 1
    try:
        if variable:
            name, _, value = variable.partition("=")
            os.environ[name] = value
        signal.setitimer(signal.ITIMER_PROF, cpu_micros / 1e6)
        sys.argv = [path, *args]
        program = sys.modules["__main__"] = type(sys)("__main__")
        program.__file__ = path
        try:
            exec(code, program.__dict__)  # noqa: S102
        except SystemExit as end:
            if end.code:
                raise
        # Of the interpreter's slow shutdown, only these steps can add to the output.
        if "threading" in sys.modules:
            sys.modules["threading"]._shutdown()
        atexit._run_exitfuncs()
        stdout = sys.stdout
        if not stdout.closed:
            stdout.flush()
        program.__dict__.clear()
        status = 0
    finally:
        os._exit(status)


server = sys.modules["__main__"]
path = sys.argv[1]
sys.path[0] = os.path.dirname(path)
with open(path, "rb") as script:
    syntax = ast.parse(script.read(), path)
preload(syntax)
compiled = compile(syntax, path, "exec")
requests = os.fdopen(os.dup(0), "rb")
responses = os.fdopen(os.dup(1), "wb")
for stream in (0, 1):
    os.dup2(open_unnamed(), stream)
# File times are coarse, so a run's change to the folder must come at a later tick.
time.sleep(0.02)
changed = os.stat(".").st_mtime_ns
if hasattr(gc, "freeze"):
    gc.freeze()
while head := requests.read(12):
    args_length, input_length, cpu_limit = struct.unpack("3I", head)
    words = [os.fsdecode(word) for word in requests.read(args_length).split(b"\0")[:-1]]
    os.pwrite(0, requests.read(input_length), 0)
    child = os.fork()
    if child == 0:
        run(compiled, words[0], words[1:], cpu_limit)
    _, failed, usage = os.wait4(child, 0)
    if os.stat(".").st_mtime_ns != changed:
        failed |= LEFT_FILE
    size = os.fstat(1).st_size
    if size > MAX_OUTPUT_BYTES:
        failed |= TOO_LONG
    output = b"" if failed else os.pread(1, size, 0)
    micros = int((usage.ru_utime + usage.ru_stime) * 1e6)
    responses.write(struct.pack("4I", failed, micros, usage.ru_maxrss, len(output)) + output)
    responses.flush()
    for stream in (0, 1):
        os.ftruncate(stream, 0)
        os.lseek(stream, 0, os.SEEK_SET)
