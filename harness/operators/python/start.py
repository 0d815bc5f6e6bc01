"""The program given to `python3 -c`. Standard input holds the other modules: names and sources, between NULs."""

import sys

# The working folder comes first otherwise, and a numpy.py there is code that nobody named.
sys.path[:] = [folder for folder in sys.path if folder]

import os  # noqa: E402
import socket  # noqa: E402
import struct  # noqa: E402
import time  # noqa: E402

# The length of the rest, and of the text in it, as harness/run/wire.cpp writes a string.
HEADER = struct.Struct("=IQ")
# A socket of its own, so that the user's code may print.
channel = socket.socket(fileno=3)
channel.set_inheritable(False)
last_message = 0.0


def send(text: bytes) -> None:
    global last_message
    channel.sendall(HEADER.pack(len(text) + 8, len(text)) + text)
    last_message = time.monotonic()


def show_progress() -> None:
    """An empty message restarts the time limit, which is for one call of the user's function."""
    if time.monotonic() - last_message > 0.01:
        send(b"")


def main() -> None:
    global last_message
    # The workers need the other cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    problem = b""
    try:
        __import__("numpy.typing")
    except Exception as error:
        problem = f"-needs NumPy 1.21 or later, which {sys.executable} cannot import: {error}".encode()
    texts = [] if problem else sys.stdin.buffer.read().decode().split("\0")
    for name, source in zip(texts[::2], texts[1::2]):
        module = sys.modules[name] = type(sys)(name)
        exec(compile(source, f"<{name}>", "exec"), vars(module))
    reader = channel.makefile("rb")
    while header := reader.read(HEADER.size):
        request = reader.read(HEADER.unpack(header)[1])
        last_message = time.monotonic()
        send(problem or sys.modules["opconform_server"].answer(request, show_progress))


main()
