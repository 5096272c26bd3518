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
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from grader.errors import UserError
from grader.files import files_in, write
from grader.public import Files, zipped
from grader.public.imports import package_name, packages_of

PRECOMPILE = Path(__file__).with_name("precompile.mjs")
PYODIDE = "pyodide@314.0.8"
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
    PYODIDE: {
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


def vendored(libraries: set[str], engine: Files, announce: Callable[[str], None]) -> Vendored:
    """The pinned parts, the `libraries` in the versions installed here, and the engine compiled."""
    pinned = {package_name(wheel) for wheel in WHEELS}
    wanted = {
        library: [f"{package}=={metadata.version(package)}" for package in packages_of(library)]
        for library in sorted(libraries)
        if not pinned & {package_name(package) for package in packages_of(library)}
    }
    recipe = json.dumps([NPM, WHEELS, wanted]).encode() + PRECOMPILE.read_bytes()
    parts = _cached(recipe, partial(_fetch, wanted, announce))
    source = zipped(engine)
    compiled = _cached(recipe + source, partial(_compile_engine, source, parts))
    files = files_in(parts) | files_in(compiled)
    return Vendored(files, json.loads((parts / ".lacking").read_bytes()))


def _cached(recipe: bytes, make: Callable[[Path], None]) -> Path:
    """The folder for a recipe. If it is new, `make` fills a scratch folder's `made`."""
    folder = CACHE / hashlib.sha256(recipe).hexdigest()[:16]
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            make(Path(scratch))
            if not folder.exists():  # Another build may have finished first.
                Path(scratch, "made").rename(folder)
    return folder


def _fetch(wanted: dict[str, list[str]], announce: Callable[[str], None], scratch: Path) -> None:
    announce("Fetching Python for the browser. This is done once.")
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
    standard = made / "pyodide/python_stdlib.zip"
    write(standard, _compiled([standard], made))
    write(made / "libraries.zip", _compiled(scratch.glob("wheels/*.whl"), made))


def _compile_engine(source: bytes, parts: Path, scratch: Path) -> None:
    write(scratch / "engine.zip", source)
    write(scratch / "made/engine.zip", _compiled([scratch / "engine.zip"], parts))


def _compiled(archives: Iterable[Path], parts: Path) -> bytes:
    """The archives as one, compiled by the Pyodide among the `parts`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for usual_name, place in NPM[PYODIDE].items():
            shutil.copy(parts / place, folder / usual_name)
        for archive in archives:
            write(folder / "in" / archive.name, archive.read_bytes())
        _run(_tool("node"), shutil.copy(PRECOMPILE, folder), cwd=folder)
        return (folder / "out.zip").read_bytes()


def _has_build(pins: list[str], scratch: Path) -> bool:
    """Downloads a library, in another version if the installed one has no build for the browser."""
    if not pins:
        return False  # It is not installed here, so its package is unknown.
    for requirements in (pins, [package_name(pin) for pin in pins]):
        with suppress(UserError):  # pip has just fetched `WHEELS`, so the library is at fault.
            _download([*requirements, *WHEELS], scratch)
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
        raise UserError(f"The site was not built, since `{shown}` failed:\n{done.stderr[-800:]}")
    return done.stdout
