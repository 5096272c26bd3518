"""The site's third-party parts: Python for the browser, its libraries, an editor and a font.

They are fetched by npm and pip, from wherever those are set to look, and then kept in a cache.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from grader.errors import UserError
from grader.files import files_in, write
from grader.public import Files
from grader.public.imports import package_name, packages_of

HERE = Path(__file__).parent
PYTHON = "3.14"
PLATFORM = "pyemscripten_2026_0_wasm32"
WHEELS = [
    "charset-normalizer==3.5.3",
    "cloudpickle==3.1.3",
    "hypothesis==6.179.0",
    "iniconfig==2.3.1",
    "msgspec==0.23.0",
    "numpy==2.6.0",
    "packaging==26.4",
    "pluggy==1.7.0",
    "pygments==2.21.1",
    "pytest==9.2.0",
    "sortedcontainers==2.4.0",
]
# For each npm package: where each of its files goes on the site. Some hosts do not know that
# `.mjs` is a script. `static/clock.js` relies on how this Pyodide reads its interrupt buffer.
NPM = {
    "pyodide@314.0.8": {
        "pyodide.mjs": "pyodide/pyodide.js",
        "pyodide.asm.mjs": "pyodide/pyodide.asm.js",
        "pyodide.asm.wasm": "pyodide/pyodide.asm.wasm",
        "pyodide-lock.json": "pyodide/pyodide-lock.json",
        "python_stdlib.zip": "pyodide/python_stdlib.zip",
        "package.json": "pyodide/package.json",  # It names the licence and the source.
    },
    "ace-builds@1.45.2": {
        "src-min-noconflict/ace.js": "ace/ace.js",
        "src-min-noconflict/ext-searchbox.js": "ace/ext-searchbox.js",
        "src-min-noconflict/mode-python.js": "ace/mode-python.js",
        "LICENSE": "ace/LICENSE",
    },
    "@fontsource/stix-two-math@5.3.0": {
        "files/stix-two-math-latin-400-normal.woff2": "font/stix-two-math.woff2",
        "LICENSE": "font/LICENSE",
    },
}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gradient-kata" / "site"


class Vendored(NamedTuple):
    files: Files
    lacking: list[str]
    """The wanted libraries that have no build for the browser."""


def vendored(libraries: set[str], announce: Callable[[str], None]) -> Vendored:
    """The pinned parts, and the `libraries` in the versions that are installed here."""
    pinned = {package_name(wheel) for wheel in WHEELS}
    wanted = {
        library: [f"{package}=={metadata.version(package)}" for package in packages_of(library)]
        for library in sorted(libraries)
        if not pinned & {package_name(package) for package in packages_of(library)}
    }
    recipe = json.dumps([NPM, WHEELS, wanted, (HERE / "precompile.js").read_text("utf-8")])
    folder = CACHE / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    if not folder.exists():
        announce("Fetching Python for the browser. This is done once.")
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            made = _make(wanted, Path(scratch))
            if not folder.exists():  # Another build may have finished first.
                made.rename(folder)
    return Vendored(files_in(folder), json.loads((folder / ".lacking").read_bytes()))


def _make(wanted: dict[str, list[str]], scratch: Path) -> Path:
    made = scratch / "made"
    for package, places in NPM.items():
        (packed,) = json.loads(_run(_tool("npm"), "pack", "--json", package, cwd=scratch))
        with tarfile.open(scratch / packed["filename"]) as archive:
            for name, place in places.items():
                file = archive.extractfile(f"package/{name}")
                assert file is not None
                write(made / place, file.read())
    _download(WHEELS, scratch)
    lacking = [library for library, pins in wanted.items() if not _has_build(pins, scratch)]
    write(made / ".lacking", json.dumps(lacking))
    write(scratch / "package.json", '{"type": "module"}')
    _run(_tool("node"), shutil.copy(HERE / "precompile.js", scratch), cwd=scratch)
    return made


def _has_build(pins: list[str], scratch: Path) -> bool:
    """Downloads a library, in another version if the installed one has no build for the browser."""
    for requirements in (pins, [package_name(pin) for pin in pins]) if pins else ():
        try:
            _download([*requirements, *WHEELS], scratch)
        except UserError as error:
            if not any(cause in str(error) for cause in ("No matching dist", "ResolutionImposs")):
                raise
        else:
            return True
    return False


def _download(requirements: list[str], scratch: Path) -> None:
    target = ["--platform", PLATFORM, "--python-version", PYTHON, "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    _run(*pip, "download", "--quiet", "--dest", "wheels", *target, *requirements, cwd=scratch)


def _tool(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise UserError(f"Building a site needs `{name}`, which comes with Node.js 20 or later.")


def _run(*command: str | Path, cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        shown = " ".join([Path(command[0]).name, *map(str, command[1:])])
        raise UserError(
            f"The site's parts could not be fetched by `{shown}`:\n{done.stderr[-800:]}"
        )
    return done.stdout
