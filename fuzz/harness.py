"""Runs a check under atheris, from seeds and a dictionary. Arguments go to libFuzzer."""

import ast
import logging
import random
import re
import sys
from pathlib import Path

import atheris

ROOT = Path(__file__).parent.parent
# Later flags win, so the command line overrides these.
FLAGS = [
    "-max_total_time=300",
    "-timeout=20",
    "-rss_limit_mb=2048",
    "-max_len=2048",
    "-len_control=0",
    "-print_final_stats=1",
]
NUMBER = re.compile(rb"-?[0-9][-0-9.e]*")
PIECES = [
    re.compile(piece)
    for piece in (rb"[a-z_]+", rb"[A-Z]+ ", rb"\".*?\"|'.*?'", rb"[<>!=]+", rb".*\n", rb" (AND|OR) \S+ \S+ \S+")
]


def instrumented():
    """Goes around the imports of the code whose coverage steers the search."""
    return atheris.instrument_imports(include=["dss", "dss_plugins"], enable_loader_override=False)


def fuzz(name, check, seeds, words):
    """The corpus, and any input that fails, stay in fuzz/.work/NAME. Give a file's path to replay it."""
    logging.disable()
    work = ROOT / "fuzz" / ".work" / name
    corpus = work / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (work / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))
    replay = any(not argument.startswith("-") for argument in sys.argv[1:])
    flags = [*FLAGS, f"-dict={work / 'dictionary'}", f"-artifact_prefix={work}/", *sys.argv[1:]]
    atheris.Setup([sys.argv[0], *flags, *([] if replay else [str(corpus)])], check, custom_mutator=mutator(words))
    atheris.Fuzz()


def mutator(words):
    """Changing bytes seldom leaves a file that parses, so half the changes move whole words and lines."""
    numbers = [word.encode() for word in words if NUMBER.fullmatch(word.encode())]

    def mutate(data, size, seed):
        chance = random.Random(seed)
        pattern, others = chance.choice([(NUMBER, numbers), *((pattern, []) for pattern in PIECES)])
        if chance.random() < 0.5 or not (found := list(pattern.finditer(data))):
            return atheris.Mutate(data, size)
        old, new = chance.choice(found), chance.choice([*others, *(each[0] for each in found)])
        new = chance.choice([new, new, new + old[0], b""])
        return (data[: old.start()] + new + data[old.end() :])[:size]

    return mutate


def files(pattern):
    return [path.read_bytes() for folder in ("examples", "tests") for path in sorted((ROOT / folder).rglob(pattern))]


def literals(pattern, *marks):
    """The strings in the tests that hold any of these marks: small inputs, each of which reaches some corner."""
    trees = [ast.parse(path.read_bytes()) for path in sorted((ROOT / "tests").glob(pattern))]
    texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    found = (text for text in texts if isinstance(text, str) and any(mark in text for mark in marks))
    return sorted(text.encode(errors="replace") for text in found)
