"""The private folder in which a service keeps what is not a rule file."""

import fcntl
import hashlib
import os
import shutil
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson
import platformdirs

from dss.errors import DssError, Problem
from dss.files import replacing
from dss.service.live.folder import SUFFIX, Folder
from dss.store.database import Database

LOCK_WAIT_SECONDS = 30


class BusyError(DssError):
    def __init__(self) -> None:
        super().__init__(Problem("busy", "another change to the rules has not finished", "Try again."))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr([str(part) for part in parts]).encode()).hexdigest()[:16]


def try_lock(descriptor: int, kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Home:
    """`.dss` in the served folder or, where that cannot be written, a folder among the user's own."""

    def __init__(self, folder: Folder, database: str | None) -> None:
        self.path = _choose(folder)
        self.database = Database(database) if database else Database.at(self.path / "history.db")
        self._folder = folder
        self._own_database = not database
        self._last_live = self.path / f"live-{digest(folder.only, self.database if database else None)}.json"

    def ensure(self) -> None:
        """Make the folder, again if someone has cleared it away."""
        if not self.path.is_dir():
            # The served folder itself is never made: someone may be about to move a new one into its place.
            self._folder.path.stat()
            _usable(self.path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps out every other thread and process that serves these files."""
        self.ensure()
        descriptor = os.open(self.path / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            deadline = time.monotonic() + LOCK_WAIT_SECONDS
            while not try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise BusyError
                time.sleep(0.003)
            yield
        finally:
            # Closing alone would leave the lock with any process forked meanwhile.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)

    def folder_id(self) -> str:
        """What the database calls this folder. A copy, or a container that starts anew, has another id."""
        if self._own_database:
            return "own"
        token = self.path / "id"
        if not token.exists():
            token.write_text(os.urandom(16).hex())
        return digest(token.read_text(), socket.gethostname(), self._folder.path.resolve())

    def place_for_rejected(self, name: str) -> Path:
        (self.path / "rejected").mkdir(exist_ok=True)
        return self.path / "rejected" / f"{name}-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(3).hex()}{SUFFIX}"

    def remember(self, texts: Mapping[str, str]) -> None:
        """Keep the live texts for a start while the database is down."""
        data = orjson.dumps(texts, option=orjson.OPT_SORT_KEYS)
        with suppress(DssError, OSError):
            if not self._last_live.exists() or self._last_live.read_bytes() != data:
                with replacing(self._last_live) as stream:
                    stream.write(data)

    def recall(self) -> dict[str, str] | None:
        """None if this database has never been reached from here."""
        try:
            texts: dict[str, str] = orjson.loads(self._last_live.read_bytes())
        except OSError, ValueError:
            return None
        return texts


def _choose(folder: Folder) -> Path:
    beside = folder.path / ".dss"
    apart = platformdirs.user_state_path("dss") / digest(folder.path.resolve())
    root = apart if apart.is_dir() or not _usable(beside) else beside
    if root == apart and not apart.is_dir():
        if not _usable(apart):
            message = f"the service needs a folder to write in, and can make neither {beside} nor {apart}"
            raise DssError(Problem("file-access", message, "Set XDG_STATE_HOME to a folder that can be written."))
        # A folder that has turned read-only keeps the history that it had.
        for path in beside.glob("history.db*"):
            with suppress(OSError):
                shutil.copyfile(path, apart / path.name)
                (apart / path.name).chmod(0o600)
    # `loans.txt` and `loans.rules` have one name, and must not have one history.
    return root / f"file-{folder.file.name}" if folder.file and folder.file.suffix != SUFFIX else root


def _usable(path: Path) -> bool:
    with suppress(OSError):
        path.mkdir(0o700, parents=True)
        (path / ".gitignore").write_text("*\n")
    return path.is_dir() and os.access(path, os.W_OK)
