"""Seeded ways to spoil bytes, JSON and zips, and the verdict on a parser that was given the result."""

import io
import json
import os
import re
import signal
import traceback
import zipfile
from contextlib import contextmanager

from modeling.errors import InputError

# FUZZ_SEED and FUZZ_SCALE give other cases, and more of them.
SEED, SCALE = int(os.environ.get("FUZZ_SEED", 0)), float(os.environ.get("FUZZ_SCALE", 1))
# Of processor time, which a busy machine does not stretch. It only keeps a broken run from hanging.
PATIENCE_SECONDS = 30

TEXTS = ["", " ", "\0", "a\0b", "\ud800", "\u202e👩‍🔬", "İß\u0301", "../..", "%s{0}", "nan", "²", "x" * 5000]
NUMBERS = [0, -1, 1.5, 2**31, 2**63, 10**30, 10**400, 1e308, float("inf"), float("nan")]
VALUES = [*TEXTS, *NUMBERS, None, True, [], {}, [[]], [None], ["\0"], ["\ud800"], {"\0": "\ud800"}, [10**30]]
PIECES = [
    *(json.dumps(value).encode() for value in VALUES),
    *(
        b"\0",
        b"\xff",
        b"\xef\xbb\xbf",
        b"\xed\xa0\x80",
        b"\t",
        b"\r",
        b"\n",
        b"\n\n",
        b"\\",
        b'"',
        b"'",
        b",",
    ),
    *(
        b"|",
        b";",
        b"<",
        b">",
        b"&#0;",
        b"&#xD800;",
        b"%00",
        b"_x0000_",
        b"_xD800_",
        b"\\u0000",
        "٣²".encode(),
    ),
    *(b"9" * 5000, b"[" * 5000, b"<a>" * 5000, b" " * 50_000, b"a," * 20_000, b"(" * 5000, b"XFD1048576"),
]
_WORD = re.compile(rb'"[^"\n]*"|\w+|.', re.DOTALL)


def rounds(usual):
    return range(max(1, round(usual * SCALE)))


def damaged_bytes(data, random):
    for _ in range(random.choice((1, 1, 2, 4))):
        start, end = random.choice([word.span() for word in _WORD.finditer(data)] or [(0, 0)])
        lines = data.splitlines(keepends=True) or [b""]
        line, piece = random.randrange(len(lines)), random.choice(PIECES)
        data = random.choice(
            [
                *[data[:start] + piece + data[end:]] * 3,
                data[: start + 1] + piece + data[start + 1 :],
                data[:start] + data[end:],
                data[:start] + random.randbytes(end - start) + data[end:],
                data[:start],
                b"".join(lines[:line] + lines[line + 1 :]),
                b"".join([*lines[:line], random.choice(lines), *lines[line:]]),
            ]
        )
    return data


def damaged_value(value, random):
    """With one part, at any depth, replaced, repeated or left out."""
    if not (isinstance(value, dict | list) and value) or random.random() < 0.1:
        return random.choice([*VALUES, *[value + 1, value - 1] * 8] if type(value) is int else VALUES)
    copy, key = value.copy(), random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (chance := random.random()) < 0.1:
        del copy[key]
    elif chance < 0.15:
        copy = [*copy, copy[key]] if isinstance(copy, list) else copy | {random.choice(TEXTS): copy[key]}
    else:
        copy[key] = damaged_value(copy[key], random)
    return copy


def damaged(data, random, name=""):
    """Mostly within the file's syntax, so that the parser gets past that."""
    if random.random() < 0.2:
        return damaged_bytes(data, random)
    if data.startswith(b"PK\x03\x04"):
        files = unzipped(data)
        # Most of an office file is styles that nothing reads.
        name = random.choice([name for name in files if not re.search("theme|style|docProps|Xml", name)])
        return zipped(files | {name: damaged(files[name], random, name)})
    if name.endswith(".json"):
        return json.dumps(damaged_value(json.loads(data), random)).encode()
    if name.endswith(".jsonl") and (lines := data.splitlines()):
        line = random.randrange(len(lines))
        return b"\n".join([*lines[:line], damaged(lines[line], random, ".json"), *lines[line + 1 :], b""])
    return damaged_bytes(data, random)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def storable(text):
    """PostgreSQL refuses NUL, and nothing takes half a surrogate pair."""
    return not re.search("[\0\ud800-\udfff]", text)


class Hang(BaseException):
    pass


class Faults(dict):
    """One case for each place in the code that failed, so that one run shows every kind."""

    def __init__(self, refusals=InputError):
        self.refusals = refusals

    @contextmanager
    def noted(self, case):
        def hang(*_):
            raise Hang

        signal.signal(signal.SIGPROF, hang)
        signal.setitimer(signal.ITIMER_PROF, PATIENCE_SECONDS)
        try:
            try:
                yield
            except self.refusals as error:
                assert storable(str(error)), ascii(error)
        except (KeyboardInterrupt, SystemExit):
            raise
        # A panic in a library that is written in Rust is no Exception either.
        except BaseException as error:
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename
            ]
            place = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in frames[:-3:-1])
            self.setdefault(place, f"{error!a:.300} from {case!a:.600}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def __str__(self):
        return "\n".join(f"{place}: {cause}" for place, cause in self.items())
