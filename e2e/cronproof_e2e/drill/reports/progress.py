"""Live progress: a line for each verdict, and below them what each running drill is doing."""

import threading
import time
from typing import TextIO

from cronproof.secrets import redact
from cronproof.support.terminal import printable
from cronproof_e2e.drill.reports.text import VERDICT_COLOURS
from cronproof_e2e.drill.results import Result


class Progress:
    """On a terminal the steps are redrawn in place. Elsewhere each is a line, so a CI log shows life."""

    def __init__(self, stream: TextIO | None) -> None:
        from rich.console import Console
        from rich.live import Live

        self._console = Console(file=stream, quiet=not stream, highlight=False, markup=False, emoji=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False, redirect_stdout=False)
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self._steps: dict[str, str] = {}

    def say(self, text: str, style: str = "") -> None:
        self._console.print(printable(redact(text)), style=style, soft_wrap=True)

    def step(self, drill: str, text: str) -> None:
        line = f"{self._clock()} {drill}: {printable(redact(text))}"
        if self._console.is_interactive:
            self._redraw(drill, line)
        else:
            self.say(line)

    def done(self, drill: str) -> None:
        if drill in self._steps:
            self._redraw(drill, "")

    def finish(self, result: Result) -> None:
        self.done(result.drill)
        self.say(f"{self._clock()} {result.drill}: {result.verdict}", VERDICT_COLOURS[result.verdict])

    def close(self) -> None:
        with self._lock:
            self._console.quiet = False  # to give the cursor back
            self._live.stop()
            self.silence()

    def silence(self) -> None:
        """Trials that are winding down have nothing more to say. It takes no lock, for signal handlers."""
        self._console.quiet = True

    def _clock(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        return f"{minutes:2}:{seconds:02}"

    def _redraw(self, drill: str, line: str) -> None:
        from rich.text import Text

        with self._lock:
            self._steps[drill] = line
            if not self._console.quiet:
                lines = "\n".join(filter(None, self._steps.values()))
                self._live.start()
                self._live.update(Text(lines, "dim", no_wrap=True, overflow="ellipsis"), refresh=True)
