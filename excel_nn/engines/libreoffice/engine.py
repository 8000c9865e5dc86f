"""LibreOffice Calc, headless, with a private profile. It runs no macro and follows no link."""

import subprocess
import tempfile
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from excel_nn.basics.errors import InputError
from excel_nn.engines.keeper import Keeper
from excel_nn.engines.libreoffice.link import Link, end
from excel_nn.engines.restarting import RestartingEngine
from excel_nn.xlsx import Area, Package, Rows

_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{locale}</value></prop></item></oor:items>"""


class _HiddenLibreOffice:
    def __init__(self, locale: str) -> None:
        with ExitStack() as stack:
            self.link = stack.enter_context(closing(Link()))
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            profile = self.folder / "profile"
            (profile / "user").mkdir(parents=True)
            (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS.format(locale=locale))
            options = ["--headless", "--norestore", f"--accept={self.link.connection}"]
            temporary = dict.fromkeys(["TMPDIR", "TMP", "TEMP"], str(self.folder))
            self.launcher = self.link.launch(f"-env:UserInstallation={profile.as_uri()}", *options, **temporary)
            stack.callback(end, self.launcher)
            stack.enter_context(closing(Keeper(self.launcher.pid, self.folder)))
            if not self.link.connect(self.launcher):
                raise InputError("LibreOffice did not start.")
            self._cleanup = stack.pop_all()

    def open(self, package: Package) -> None:
        copy = self.folder / f"{uuid.uuid4().hex}.xlsx"
        copy.write_bytes(package.content)
        self.link.call("open", copy.as_uri())

    def set(self, area: Area, rows: Rows) -> None:
        self.link.call("set", area, rows)

    def calculate(self) -> None:
        self.link.call("calculate")

    def read(self, area: Area) -> Rows:
        return self.link.read(area)

    def saved(self) -> Package:
        copy = self.folder / "saved.xlsx"
        self.link.call("save", copy.as_uri())
        return Package.open(copy)

    def close(self) -> None:
        # Asked to quit, it removes its pipes; whatever is left after that is killed.
        with self._cleanup, suppress(InputError, subprocess.TimeoutExpired):
            if not self.link.is_waiting:
                self.link.call("quit")
                self.launcher.wait(timeout=10)


class LibreOfficeEngine(RestartingEngine[_HiddenLibreOffice]):
    def __init__(self, locale: str = "en-US") -> None:
        super().__init__(lambda: _HiddenLibreOffice(locale))

    @property
    def link(self) -> Link:
        return self.application.link

    def saved(self) -> Package:
        """The workbook as LibreOffice itself saves it."""
        return self._call(_HiddenLibreOffice.saved)
