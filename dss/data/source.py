"""A table's bytes, wherever they come from, as something that can be read more than once."""

import codecs
import gzip
import io
import os
import re
import sys
import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from dss.errors import DataError, Problem
from dss.files import StrPath, file_problem
from dss.threads import cores

BLOCK_BYTES = 4 << 20
MAX_UNPACKED_UPLOAD = 256 << 20
MAX_UPLOAD_CELLS = 50_000_000
_THREADS = min(cores(), 8)
# Among the dozens of code pages that fit a short file equally well, only these are met in practice.
_ENCODINGS = [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949, 950)]
_ENCODINGS += ["gb18030", "euc_jp", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


@dataclass(frozen=True)
class Upload:
    """A file's bytes with its name, which picks the loader and is never used as a path.

    `companions` are the files that came with it, by extension, such as C4.5's `.names`.
    """

    name: str
    content: bytes
    companions: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """What a loader reads. It is already unzipped, and `name` is for messages.

    `expected` holds, case-folded, the column names that the caller hopes to find.
    `uploaded` says that somebody else sent it, so that what it unpacks to is limited.
    """

    name: str
    content: Path | bytes
    cleanup: ExitStack = field(repr=False)
    path: Path | None = None
    expected: frozenset[str] = frozenset()
    encoding: str | None = None
    start: int = 0
    uploaded: bool = False
    companions: Mapping[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        return Path(self.name[:-3] if self.name.lower().endswith(".gz") else self.name).stem

    def open(self) -> IO[bytes]:
        try:
            stream = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        except OSError as error:
            raise DataError(file_problem(self.name, "read", error)) from error
        stream.seek(self.start)
        return stream

    def head(self, size: int = 1 << 16) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def after(self, size: int) -> Source:
        """The same source without its first bytes."""
        return replace(self, start=self.start + size)

    def beside(self, suffix: str) -> Source | None:
        """The file with the same stem and this extension, if there is one."""
        if suffix in self.companions:
            return open_source(Upload(self.stem + suffix, self.companions[suffix]), self.cleanup)
        if self.path is None or not (path := self.path.with_name(self.stem + suffix)).is_file():
            return None
        return open_source(path, self.cleanup)

    def as_utf8(self, encoding: str | None = None) -> Source:
        """The same text in UTF-8 with no byte order mark. Its `encoding` says what it was in."""
        named = bool(encoding)
        encoding = codecs.lookup(encoding).name if encoding else self._detect_encoding()
        text = replace(self, encoding=encoding)
        try:
            if encoding != "utf-8":
                pieces = (piece.encode() for piece in codecs.iterdecode(self._pieces(), encoding))
                text = replace(text, content=_keep(pieces, self.cleanup), start=0)
            elif named and self._undecodable():
                raise UnicodeError
        except UnicodeError:
            raise self.error(
                "bad-encoding", f"this is not {encoding} text", "Name its encoding with --encoding."
            ) from None
        return text.after(3) if text.head(3) == codecs.BOM_UTF8 else text

    def lines(self) -> Iterator[str]:
        """The lines of UTF-8 text, each with its own line end."""
        with io.TextIOWrapper(self.open(), "utf-8", newline="") as stream:
            yield from stream

    def block(self) -> bytes:
        """The first few megabytes, in whole lines."""
        return self.head(self._block_size())

    def blocks[Parsed](self, parse: Callable[[bytes], Parsed]) -> Iterator[tuple[int, int, Parsed]]:
        """Where each block starts and ends, and what `parse` makes of it. A few are parsed ahead, in threads."""
        ahead: deque[tuple[int, int, Future[Parsed]]] = deque()
        end = 0
        with ThreadPoolExecutor(_THREADS) as pool:
            while True:
                while len(ahead) <= _THREADS and (size := self.after(end)._block_size()):
                    parsed = pool.submit(lambda at, size: parse(self.after(at).head(size)), end, size)
                    ahead.append((end, end := end + size, parsed))
                if not ahead:
                    return
                first, last, parsed = ahead.popleft()
                yield first, last, parsed.result()

    def limit_size(self, *, unpacked: int = 0, cells: int = 0) -> None:
        """Refuses an upload that has grown to this many bytes or cells."""
        if self.uploaded and unpacked > MAX_UNPACKED_UPLOAD:
            raise self.error(
                "too-large", f"this unpacks to more than {MAX_UNPACKED_UPLOAD >> 20} MB", "Send it in parts."
            )
        if self.uploaded and cells > MAX_UPLOAD_CELLS:
            raise self.error("too-large", f"this table has more than {MAX_UPLOAD_CELLS:,} cells", "Send it in parts.")

    def error(self, code: str, message: str, hint: str, line: int | None = None, excerpt: str = "") -> DataError:
        return DataError(Problem(code, message, hint, self.name, line, excerpt=excerpt.strip("\r\n") or None))

    def _block_size(self) -> int:
        with self.open() as stream:
            whole = stream.seek(0, os.SEEK_END) - self.start
            size = BLOCK_BYTES
            stream.seek(self.start + size)
            while piece := stream.read(4096):
                # A carriage return at the very end may be half of a line end.
                if found := re.search(rb"\n|\r(?=[^\n])", piece):
                    return size + found.end()
                size += len(piece)
        return max(whole, 0)

    def _pieces(self) -> Iterator[bytes]:
        with self.open() as stream:
            yield from _pieces(stream)

    def _undecodable(self) -> bytes:
        """The first piece that is not UTF-8, if there is one."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        piece = b""
        try:
            for piece in self._pieces():
                if not piece.isascii() or decoder.getstate()[0]:
                    decoder.decode(piece)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return piece
        return b""

    def _detect_encoding(self) -> str:
        head = self.head()
        if head.count(0) * 10 > len(head) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            sample = head
        elif not (piece := self._undecodable()):
            return "utf-8"
        else:
            sample = b"\n".join([line for line in piece.splitlines()[:-1] if not line.isascii()][:1000]) or piece
        import charset_normalizer

        guesses = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS)
        if not guesses:
            hint = "If it is a table, name its encoding with --encoding or its format with --format."
            raise self.error("not-text", "this file does not look like text", hint)
        # A few accents say little, and Western European is by far the commonest.
        best = min(guesses, key=lambda g: g.chaos - g.coherence / 4 - 0.1 * ("cp1252" in g.could_be_from_charset))
        return codecs.lookup("cp1252" if "cp1252" in best.could_be_from_charset else best.encoding).name


def open_source(given: StrPath | bytes | Upload, cleanup: ExitStack) -> Source:
    """`cleanup` removes any temporary copy."""
    if isinstance(given, bytes):
        given = Upload("data", given)
    if isinstance(given, Upload):
        return _unzipped(Source(given.name, given.content, cleanup, uploaded=True, companions=given.companions))
    if given == "-":
        return _unzipped(Source("stdin", _keep(_pieces(sys.stdin.buffer), cleanup), cleanup))
    path = Path(given)
    source = Source(os.fspath(given), path, cleanup, path)
    if not path.is_file():
        # A pipe can be read only once.
        try:
            with path.open("rb") as stream:
                source = replace(source, content=_keep(_pieces(stream), cleanup))
        except OSError as error:
            raise DataError(file_problem(given, "read", error)) from error
    return _unzipped(source)


def _unzipped(source: Source) -> Source:
    if source.head(2) != b"\x1f\x8b":
        return source

    def pieces(stream: gzip.GzipFile) -> Iterator[bytes]:
        while piece := stream.read(BLOCK_BYTES):
            source.limit_size(unpacked=stream.tell())
            yield piece

    try:
        with source.open() as packed, gzip.GzipFile(fileobj=packed) as stream:
            return replace(source, content=_keep(pieces(stream), source.cleanup))
    except (OSError, EOFError, zlib.error) as error:
        raise source.error("bad-gzip", f"cannot unzip this file: {error}", "Get a whole copy of it.") from error


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(1 << 18), b"")


def _keep(pieces: Iterable[bytes], cleanup: ExitStack) -> Path:
    path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="dss-"))) / "table"
    with path.open("wb") as stream:
        stream.writelines(pieces)
    return path
