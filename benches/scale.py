#!/usr/bin/env python3
"""Times each feature at its usual size and at ten times that, and prints a Markdown table.

Usage: cargo build --release && benches/scale.py
"""

import os
import pathlib
import pty
import subprocess
import tempfile
import time

PROGRAM = pathlib.Path(__file__).resolve().parent.parent / "target/release/spellwright"


def write(name, head, lines, tail=""):
    pathlib.Path(name).write_text(head + "".join(f"{line}\n" for line in lines) + tail)
    return name


def table(rows):
    return write("big.rules", f"table big d{rows} {{\n", (f"{n}: row number {n}" for n in range(1, rows + 1)), "}\n")


def entries(count):
    entry = 'arcanum Magic{0} {{ magnitude: size\n fn after_cast(who, spell) {{ say("{0}"); }} }}'
    return write("entries.rules", "extends frog\n", map(entry.format, range(count)))


def layers(count):
    files = (write(f"{n}.rules", "extends frog\n", [f"arcanum Magic{n} {{ magnitude: size }}"]) for n in range(count))
    return [word for file in files for word in ("--with", file)]


def markdown(rows):
    row = "| {0} | a fairly long description of the thing numbered {0} |"
    return write("big.md", f"| d{rows} | Result |\n|---|---|\n", map(row.format, range(1, rows + 1)))


def seconds(arguments, lines=""):
    """The least time of three runs, each with a new campaign."""
    def once():
        home = {**os.environ, "SPELLWRIGHT_HOME": tempfile.mkdtemp(dir=".")}
        start = time.perf_counter()
        subprocess.run([PROGRAM, *arguments], input=lines.encode(), env=home, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def reload_seconds(count):
    """From saving a loaded file to the answer of the next line."""
    home = {**os.environ, "SPELLWRIGHT_HOME": tempfile.mkdtemp(dir=".")}
    command = [PROGRAM, "--json", "--with", entries(count)]
    with subprocess.Popen(command, env=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        def once(change):
            entries(count + change)
            start = time.perf_counter()
            print("cast frog magic7", file=program.stdin, flush=True)
            program.stdout.readline()
            return time.perf_counter() - start

        once(0)
        return min(once(change) for change in (1, 2, 3))


def completion_seconds(count):
    """From pressing Tab at the prompt to seeing the word finished."""
    home = {**os.environ, "SPELLWRIGHT_HOME": tempfile.mkdtemp(dir="."), "TERM": "xterm", "NO_COLOR": "1"}
    ours, theirs = pty.openpty()
    program = subprocess.Popen([PROGRAM, "--with", entries(count)], env=home, stdin=theirs, stdout=theirs, stderr=theirs)

    def await_text(text):
        seen = b""
        while text not in seen:
            seen += os.read(ours, 65536)

    def once():
        os.write(ours, b"\x15cast frog transmu")
        time.sleep(0.5)
        os.read(ours, 1 << 20)
        start = time.perf_counter()
        os.write(ours, b"\t")
        await_text(b"transmutation")
        return time.perf_counter() - start

    await_text(b"> ")
    least = min(once() for _ in range(3))
    program.kill()
    program.wait()
    return least


WORK = [
    ("Load a table and roll it 1,000 times", "rows", 10_000, lambda n: seconds(["--with", table(n)], "table big\n" * 1000)),
    ("Load entries that have functions, and cast", "entries", 1_000, lambda n: seconds(["--with", entries(n), "cast frog magic7"])),
    ("Load layers, and cast", "layers", 50, lambda n: seconds([*layers(n), "cast frog magic7"])),
    ("`import` Markdown of 64 bytes a row", "rows", 12_000, lambda n: seconds(["import", markdown(n)])),
    ("`check`", "entries", 1_000, lambda n: seconds(["check", entries(n)])),
    ("`book`", "entries", 1_000, lambda n: seconds(["--with", entries(n), "book frog -o book.html overwrite"])),
    ("Reload a saved file, and cast", "entries", 1_000, reload_seconds),
    ("Complete an entry with Tab", "entries", 1_000, completion_seconds),
    ("Pipe rolls into a campaign", "lines", 100_000, lambda n: seconds([], "4d6kh3+2\n" * n)),
]

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print("| Work | Size | Time | At ten times the size |\n|---|---|---|---|")
    for name, unit, size, measure in WORK:
        print(f"| {name} | {size:,} {unit} | {1000 * measure(size):,.1f} ms | {1000 * measure(10 * size):,.1f} ms |", flush=True)
