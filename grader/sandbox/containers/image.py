"""The image that the sandbox runs in: this Python, the course's libraries and the engine."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import grader
from grader.errors import UserError
from grader.files import files_in, write
from grader.runtime.imports import DRAWING, package_of
from grader.sandbox.launchers import cannot_confine

RUNNER = "GRADER_CONTAINER"
"""The environment variable that names the program to use, on any system."""
BASE_IMAGE = "GRADER_BASE_IMAGE"
RUNNERS = ["docker", "podman"]
SANDBOX_LIBRARIES = ["cloudpickle", "msgspec", "numpy", "psutil"]
LINUX_REQUIREMENTS = ["landlock>=1.0.0.dev5", "pyseccomp>=0.1.2"]
SECONDS_TO_ANSWER = 60
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

# The engine comes last, so that a new version of it installs no library again.
RECIPE = """\
FROM {base}
ENV PIP_BREAK_SYSTEM_PACKAGES=1 PIP_ROOT_USER_ACTION=ignore PYTHONUTF8=1
RUN python3 -c "import sys; sys.version.startswith('{python}.') or sys.exit('Not Python {python}')"
COPY requirements.txt /engine/
RUN python3 -m pip install --quiet --no-cache-dir --requirement /engine/requirements.txt
COPY grader /engine/grader
RUN python3 -m compileall -q /engine {standard_library}
WORKDIR /engine
ENTRYPOINT ["python3", "-m", "grader.sandbox.containers.server"]
"""
# Python's own images come with no bytecode, and a confined worker can store none.
STANDARD_LIBRARY = """$(python3 -c "import os; print(os.path.dirname(os.__file__))") -x /test"""


class Image(NamedTuple):
    runner: str
    """The path of `docker` or `podman`."""
    tag: str


def is_wanted() -> bool:
    """Whether confining code here takes a container."""
    return sys.platform != "linux" or bool(os.environ.get(RUNNER))


def image_for(allowed_imports: Iterable[str], say: Callable[[str], None]) -> Image:
    """Builds it, unless that has been done. Its tag is a digest of all that goes into it."""
    files = build_files(allowed_imports)
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
    image = Image(_working_runner(), f"gradient-kata:{digest[:16]}")
    if _run(image.runner, "image", "inspect", image.tag).returncode:
        say(f"Building the sandbox's image, {image.tag}. This takes some minutes, but only once.")
        _build(image, files)
    return image


def build_files(allowed_imports: Iterable[str]) -> dict[str, bytes]:
    base = os.environ.get(BASE_IMAGE) or f"python:{PYTHON}-slim"
    recipe = RECIPE.format(base=base, python=PYTHON, standard_library=STANDARD_LIBRARY)
    engine = files_in(Path(grader.__file__).parent, lambda path: path.suffix == ".py")
    return {
        "Dockerfile": recipe.encode(),
        "requirements.txt": "\n".join(_requirements(allowed_imports)).encode(),
        **{f"grader/{name}": source for name, source in engine.items()},
    }


def _requirements(allowed_imports: Iterable[str]) -> list[str]:
    """What an answer could import here, in the versions with which the checks run."""
    providers = metadata.packages_distributions()
    libraries = {*SANDBOX_LIBRARIES, *DRAWING, *map(package_of, allowed_imports)}
    packages = {package for library in libraries for package in providers.get(library, [])}
    # A suffix such as +cpu names a build for this system.
    pinned = [f"{name}=={metadata.version(name).partition('+')[0]}" for name in packages]
    return sorted([*pinned, *LINUX_REQUIREMENTS])


def _working_runner() -> str:
    named = os.environ.get(RUNNER)
    problems = []
    for name in [named] if named else RUNNERS:
        if path := shutil.which(name):
            answer = _run(path, "info", timeout=SECONDS_TO_ANSWER)
            if answer.returncode == 0:
                return path
            problems.append(f"{name} is installed, but not running: {last_lines(answer.stderr, 1)}")
    if problems:
        advice = "Start Docker Desktop, or run `podman machine start`"
        raise cannot_confine("; ".join(problems), advice)
    if named:
        raise UserError(f"{RUNNER} is set to {named!r}, and there is no such program.")
    advice = "Install Docker or podman, and it will be confined in a container; or use WSL 2"
    raise cannot_confine(f"this is {sys.platform}, not Linux", advice)


def _build(image: Image, files: dict[str, bytes]) -> None:
    with tempfile.TemporaryDirectory(prefix="grader-") as folder:
        for name, content in files.items():
            write(Path(folder, name), content)
        built = _run(image.runner, "build", "--force-rm", "--tag", image.tag, folder)
    if built.returncode:
        raise UserError(
            "The sandbox's image could not be built, so no code was run. Building it needs the "
            f"network, and a base image ({BASE_IMAGE}) with Python {PYTHON}, pip and libseccomp2."
            f"\n{last_lines(built.stdout, 5)}\n{last_lines(built.stderr, 15)}"
        )


def _run(*command: str, timeout: float | None = None) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, b"", b"it does not answer")


def last_lines(output: bytes, count: int) -> str:
    return "\n".join(output.decode(errors="replace").strip().splitlines()[-count:])
