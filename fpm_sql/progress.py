"""A progress bar on a terminal. It appears only once a run takes long enough to need one."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY_SECONDS = 0.5


class ProgressBar:
    def __init__(self, *, wanted: bool) -> None:
        self.is_enabled = wanted and sys.stderr is not None and sys.stderr.isatty()
        self._due = time.monotonic() + _DELAY_SECONDS
        self._bar: Progress | None = None

    def show(self, stage: str, fraction: float | None) -> None:
        if self._bar is None:
            if not self.is_enabled or time.monotonic() < self._due:
                return
            self._bar = _started()
        (task,) = self._bar.tasks
        task.description, task.completed = stage, fraction or 0
        task.total = None if fraction is None else 1
        self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _started() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    bar = Progress(*columns, console=console, transient=True, auto_refresh=False)
    bar.add_task("", total=None)
    bar.start()
    return bar
