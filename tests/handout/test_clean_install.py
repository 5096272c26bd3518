"""From a wheel to a grade, in environments that have never seen this checkout."""

import base64
import io
import json
import os
import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from handout_support import (
    CLASSIFIER,
    CLASSROOM50,
    OWN_POINTS,
    PARTLY,
    RUNS,
    contents,
    must,
    own_course,
)
from packing import pack
from support import ROOT, run, solution_with, students_in, write_files
from uv import find_uv_bin

from grader.files import files_in

# With bytecode off, each command would compile NumPy and the rest anew.
LEFT_OUT = ("PYTEST", "GITHUB", "PYTHONDONTWRITEBYTECODE")
ENVIRON = {"UV_NATIVE_TLS": "1"} | {
    name: value for name, value in os.environ.items() if not name.startswith(LEFT_OUT)
}


def uv(*arguments):
    return must(find_uv_bin(), *arguments, env=ENVIRON)


def installed(folder, what):
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, what)
    return folder


def activated(venv, **more):
    return (
        ENVIRON | {"PATH": f"{venv / 'bin'}:{os.environ['PATH']}", "VIRTUAL_ENV": str(venv)} | more
    )


def script_of(lines):
    """A workflow's commands, for bash. uv stands in for pip, which takes twenty times as long."""
    return "bash", "-ec", "\n".join([f'pip() {{ "{find_uv_bin()}" pip "$@"; }}', *lines])


def packages(venv):
    return next(venv.glob("lib/*/site-packages"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("élève's home")


@pytest.fixture(scope="module")
def instructor(home):
    uv("build", "--wheel", "--out-dir", home / "dist", ROOT)
    return installed(home / "instructor", next(home.glob("dist/*.whl")))


@pytest.fixture(scope="module")
def grader(home, instructor):
    return lambda *arguments: must(instructor / "bin/grader", *arguments, cwd=home, env=ENVIRON)


@pytest.fixture(scope="module")
def kit(home, grader):
    grader("handout", "kit", "--kata", "classifier", "--notebooks")
    return home / "kit"


@pytest.fixture(scope="module")
def student(home, kit):
    return installed(home / "student", kit)


@pytest.fixture
def work(kit, tmp_path):
    return write_files(shutil.copytree(kit, tmp_path / "work"), {CLASSIFIER: PARTLY})


def test_the_student_the_workflows_and_the_instructor_agree(grader, student, work, tmp_path):
    summary = tmp_path / "summary.md"
    options = {"cwd": work, "env": activated(student, GITHUB_STEP_SUMMARY=str(summary))}

    def points(text):
        return {name: int(n) for name, n in re.findall(r"\[..\] (\w+) +(\d+)/", text)}

    own = run("bash", "-c", "pytest exercises", **options)
    assert (own.returncode, points(own.stdout)) == (1, OWN_POINTS)

    steps = yaml.safe_load((work / ".github/workflows/checks.yml").read_bytes())["jobs"]["check"]
    github = run(*script_of(step["run"] for step in steps["steps"] if "run" in step), **options)
    assert (github.returncode, points(summary.read_text("utf-8"))) == (1, OWN_POINTS)
    assert "no credit is carried" in summary.read_text("utf-8")
    (line,) = re.findall(rf"^::error .*file={CLASSIFIER},line=(\d+)::", github.stdout, re.M)
    assert PARTLY.split("\n")[int(line) - 1] == "def loss_grad(X, w, y):"

    job = yaml.safe_load((work / ".gitlab-ci.yml").read_bytes())["check"]
    assert run(*script_of(job["script"]), **options).returncode == 1
    cases = ElementTree.parse(work / job["artifacts"]["reports"]["junit"]).iter("testcase")
    assert {c.get("name"): not len(c) for c in cases} == {n: p > 0 for n, p in OWN_POINTS.items()}

    download = pack("Canvas", {"1001": contents(work)}, tmp_path / "submissions", zipped=True)
    grader("grade", download, "--out", tmp_path / "out")
    graded = students_in(tmp_path / "out")["1001"]["exercises"]
    assert {name: result["score"] for name, result in graded.items()} == OWN_POINTS | {"train": 10}
    assert [name for name, result in graded.items() if result.get("carried")] == ["train"]


def test_the_wheel_holds_the_whole_course(instructor):
    for side in ("exercises", "solutions"):
        assert files_in(packages(instructor) / "gradient_kata_course" / side) == files_in(
            ROOT / side
        )


def test_an_answer_cannot_read_the_bundled_solutions(grader, instructor, tmp_path):
    (solution,) = packages(instructor).glob("**/solutions/*/classifier.py")
    copies = f"""
        def sigmoid(x):
            found = {{}}
            exec(open({str(solution)!r}, encoding="utf-8").read(), found)
            return found["sigmoid"](x)
    """
    write_files(tmp_path / "class", {"s001.py": solution_with(copies)})
    for name, options in {"confined": [], "free": ["--no-sandbox"]}.items():
        grader("grade", tmp_path / "class", "--out", tmp_path / name, "--jobs", "1", *options)
    assert students_in(tmp_path / "free")["s001"]["score"] == 40
    refused = students_in(tmp_path / "confined")["s001"]["exercises"]["sigmoid"]
    assert refused["score"] == 0
    assert re.search("PermissionError|FileNotFoundError", refused["message"])


def test_a_kit_installs_a_whole_engine_and_no_instructors_commands(student, kit):
    # Each of these needs a command line, a kernel, pandas or the extra `site`.
    apart = ["__main__", "student.notebook", "runtime.exact_pandas"]
    apart += ["site.build", "site.pages", "reports.markdown"]
    imports = (
        "import grader, importlib, pkgutil\n"
        "for module in pkgutil.walk_packages(grader.__path__, 'grader.'):\n"
        f"    if module.name.removeprefix('grader.') not in {apart}:\n"
        "        importlib.import_module(module.name)"
    )
    must(student / "bin/python", "-c", imports, cwd=kit)
    listed = must(student / "bin/grader", "--help", cwd=kit).partition("Commands:")[2]
    commands = set(re.findall(r"^ {4}(\w+)", listed, re.M))
    assert commands == {
        "check",
        "hint",
        "plot",
        "progress",
        "reset",
        "run",
        "shell",
        "site",
        "watch",
    }
    assert not {"jinja2", "gradient_kata_course"} & {p.name for p in packages(student).iterdir()}


def secrets_of(course):
    """Every solution's marked lines, each stored answer, and the instructor-only checks' lines."""
    found = set()
    for path in course.glob("solutions/*/*.py"):
        text = path.read_text("utf-8")
        if path.name.startswith("test_"):
            found |= set(re.findall(r"^(?:def | +)(.+)", text, re.M))
        for region in re.findall(r"BEGIN SOLUTION(.*?)# END", text, re.S):
            found.add(region)
            found |= set(re.findall(r"return .{30,}", region))
    for path in course.glob("solutions/*/answers/*.toml"):
        stored = tomllib.loads(path.read_text("utf-8"))
        found |= {answer["code"] for kind in ("wrong", "right") for answer in stored.get(kind, [])}
    return found


def unpacked(data):
    """A file, and whatever it carries: a site has a zip, and a notebook has one in base64."""
    archives = [data] if data.startswith(b"PK\3\4") else []
    archives += map(base64.b64decode, re.findall(rb'_gradient_kata\(\\"([\w+/=]+)', data))
    yield re.sub(rb"[\w+/=]{1000,}", b"", data)
    for archive in archives:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            yield from map(opened.read, opened.namelist())


def leaks(secrets, *folders):
    """Compared in ASCII, without layout or quotes, which a notebook's JSON changes."""

    def squeezed(text):
        return re.sub(r"""\\n|[\s\\"',]|[^\0-\x7f]""", "", text)

    files = {part for f in folders for data in contents(f).values() for part in unpacked(data)}
    texts = (part for part in files if not part.startswith(b"\x89PNG"))
    everything = squeezed(b"".join(texts).decode(errors="ignore"))
    return {secret for secret in secrets if squeezed(secret) in everything}


@pytest.mark.parametrize("source", [ROOT, ROOT / "examples/sequences"], ids=["bundled", "own"])
def test_nothing_public_holds_a_secret_though_the_stubs_were_filled_in(grader, source, tmp_path):
    course = tmp_path / "course"
    for side in ("exercises", "solutions"):
        shutil.copytree(source / side, course / side)
    for stub in course.glob("exercises/*/*.stub"):
        solution = course / "solutions" / stub.parent.name / f"{stub.stem}.py"
        for name in (stub.name, solution.name, ".kata/backup.py", "__pycache__/cached.pyc"):
            write_files(stub.parent, {name: solution.read_bytes()})
    grader("handout", tmp_path / "kit", "--notebooks", "--course", course)
    grader("bundle", "classroom50", tmp_path / "bundle", "--course", course)
    uv("pip", "install", "--no-deps", "--target", tmp_path / "site", tmp_path / "kit")
    secrets = secrets_of(course)
    assert leaks(secrets, course / "exercises")
    assert not leaks(secrets, tmp_path / "kit", tmp_path / "bundle", tmp_path / "site")


def test_a_kits_workflow_builds_its_site_without_the_students_work(home, work):
    builder = home / "builder"
    uv("venv", "--python", sys.executable, builder)
    job = yaml.safe_load((work / ".github/workflows/site.yml").read_bytes())["jobs"]["publish"]
    commands = (step["run"] for step in job["steps"] if "run" in step)
    must(*script_of(commands), cwd=work, env=activated(builder))
    (published,) = (work / step["with"]["path"] for step in job["steps"] if "upload" in str(step))
    assert b"<math" in (published / "02_classifier/index.html").read_bytes()
    own_work = {"return X.T @ (sigmoid(X @ w) - y)"}
    assert leaks(own_work, work / "exercises")
    shutil.rmtree(published / "vendor/pyodide")  # It holds no course, and is slow to search.
    (published / "vendor/libraries.zip").unlink()
    assert not leaks(own_work | secrets_of(ROOT), published)


def test_a_kit_depends_on_nothing_that_holds_a_secret(student):
    ours = [path for path in packages(student).glob("grad*") if path.is_dir()]
    assert [path.name.partition("-")[0] for path in sorted(ours)] == ["grader", "gradient_kata_kit"]
    assert not leaks(secrets_of(ROOT), *ours)


def test_gradescope_carries_credit_and_runs_the_instructors_checks(grader, student, tmp_path):
    """A kit's environment, which has the same engine, stands in for the one of setup.sh."""
    grader("bundle", "gradescope", tmp_path / "a.zip", "--course", own_course(tmp_path))
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(source := tmp_path / "source")
        for script in ("setup.sh", "run_autograder"):
            (source / script).chmod(archive.getinfo(script).external_attr >> 16)
    assert not list(source.rglob("answers"))
    must("bash", "-n", source / "setup.sh")
    (source / "venv").symlink_to(student)
    (tmp_path / "results").mkdir()
    environ = ENVIRON | {"AUTOGRADER_ROOT": str(tmp_path)}
    for change, scores in {"text.strip()": [4, 4], "text.lower() * 2": [0, 4]}.items():
        answer = RUNS.replace("groupby(text)", f"groupby({change})")
        write_files(tmp_path / "submission", {"runs.py": answer})
        must(shutil.copy(source / "run_autograder", tmp_path), cwd=tmp_path, env=environ)
        report = json.loads((tmp_path / "results/results.json").read_bytes())
        assert [test["score"] for test in report["tests"]] == scores
        assert report["score"] == sum(scores)


def test_classroom50_heeds_nothing_in_the_checkout_but_the_answers(
    grader, instructor, work, tmp_path
):
    grader("bundle", "classroom50", tmp_path / "bundle", "--kata", "classifier")
    ran, other = tmp_path / "ran", tmp_path / "other.txt"
    code = f"open({str(ran)!r}, 'w')"
    modules = ["venv", "pip", "json", "sitecustomize", "grader/__init__", "grader/__main__"]
    modules += [".engine/grader/__init__", "exercises/conftest", "exercises/kata_support"]
    planted = {f"{name}.py": code for name in [*modules, "exercises/02_classifier/test_classifier"]}
    planted |= {"uv.toml": "?", "pyproject.toml": "?", ".python-version": "2.7"}
    write_files(work, planted | {"solutions/02_classifier/classifier.py": code})
    other.write_text("untouched")
    for name in ("result.json", ".result.json.partial", "release-body.md"):
        (work / name).symlink_to(other)

    python, environ = instructor / "bin/python", activated(instructor, **CLASSROOM50)
    must(python, tmp_path / "bundle/autograder.py", cwd=work, env=environ)
    result = json.loads((work / "result.json").read_bytes())
    assert {test["test-name"]: test["score"] for test in result["tests"]} == OWN_POINTS
    assert (result["score"], result["max-score"]) == (18, 40)
    assert "no credit is carried" in Path(work, "release-body.md").read_text("utf-8")
    assert not ran.exists() and other.read_text() == "untouched"
