"""A submission as one kata sees it: which file an `import` means, and which files can be opened."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any

from grader.course.definitions import Kind
from grader.course.model import Course, Kata
from grader.runtime.imports import is_library
from grader.runtime.program import Program, Signature, Statement
from grader.source.cells import cells
from grader.source.paths import place_for, stray_paths
from grader.source.split import statements
from grader.source.statement import Import
from grader.source.work import Script, Work, original_stem

_given: dict[Path, dict[str, bytes]] = {}


class Project:
    """The student's scripts, the kata's given modules, and the stubs of katas that it uses."""

    def __init__(self, work: Work, course: Course, kata: Kata) -> None:
        self.kata, self._data = kata, work.data
        self._other_katas = [other for other in course.katas if other.name != kata.name]
        self.allowed_imports = [*course.allowed_imports, *kata.allowed_imports]
        self._given = {
            name: data for each in [*kata.uses, kata] for name, data in _given_files(each).items()
        }
        given = [_script(name, data) for name, data in self._given.items() if name.endswith(".py")]
        given_stems = {script.stem for script in given}
        self.own_scripts = [script for script in work.scripts if script.stem not in given_stems]
        """Those in which an answer may be."""
        # An earlier kata that was not handed in can still be imported, as its stub.
        handed_in = {script.stem for script in work.scripts}
        absent = [each for each in kata.uses if each.name not in handed_in]
        stubs = [_script(each.stub.name, each.clean_stub.read_bytes()) for each in absent]
        self._named: dict[str, list[Script]] = defaultdict(list)
        """The scripts that each name in an `import` may mean."""
        for script in [*self.own_scripts, *(_with_additions(g, work) for g in given), *stubs]:
            is_package = script.stem == "__init__"
            name = PurePosixPath(script.file).parent.name if is_package else script.stem
            self._named[name].append(script)
        self._bound: dict[int, set[str]] = {}
        self._signatures = {
            spec.name: Signature(
                tuple(spec.names),
                tuple((name, *each.parameters.get(name, [])) for name in spec.parameters),
            )
            for each in [*kata.uses, kata]
            for spec in each.exercises.values()
            if spec.kind is Kind.FUNCTION
        }
        strings = {text for s in work.scripts for each in s.statements for text in each.strings}
        strays = stray_paths(strings, {**work.data, **self._given})
        places = {path: place_for(path, number) for number, path in enumerate(strays)}
        self._copies = {places[path]: data for path, data in strays.items()}
        self._moved = tuple((path, place) for path, place in places.items() if path != place)
        self._folders: dict[str, tuple[dict[str, bytes], str]] = {}

    def program(self, file: str, statements: list[Statement], **fields: Any) -> Program:
        """A program whose main file is `file`, with the files and libraries that it may use."""
        parent = str(PurePosixPath(file).parent)
        if parent not in self._folders:
            self._folders[parent] = self._working_copy(PurePosixPath(parent))
        files, folder = self._folders[parent]
        return Program(
            file=file,
            statements=statements,
            allowed_imports=self.allowed_imports,
            files=files,
            folder=folder,
            moved_paths=self._moved,
            signatures=self._signatures,
            **fields,
        )

    @cached_property
    def stub_texts(self) -> set[str]:
        """The stub's statements, as they were handed out."""
        path = self.kata.clean_stub
        stub = _script(self.kata.stub.name, path.read_bytes() if path.exists() else b"")
        return {statement.text for statement in stub.statements}

    def exercises_of(self, file: str) -> Collection[str]:
        """If a file is named for another kata, that kata's exercises."""
        stem = original_stem(file)
        return next((kata.exercises for kata in self._other_katas if kata.name == stem), ())

    def imported_by(self, main: Script) -> tuple[dict[str, str], list[Script]]:
        """The links from import names to files, and the scripts imported, directly or not."""
        links: dict[str, str] = {}
        scripts, seen = [main], {main.file}
        for importer in scripts:
            for found in dict.fromkeys(_imports_of(importer)):
                for dotted, script in self._resolve(importer, found):
                    links[dotted] = script.file if script else links.get(dotted, "")
                    if script and script.file not in seen:
                        seen.add(script.file)
                        run = [each for each in script.statements if not each.only_as_main]
                        scripts.append(Script(script.file, run))
        return links, scripts[1:]

    def _resolve(self, importer: Script, found: Import) -> list[tuple[str, Script | None]]:
        """What `a`, `a.b` and `a.b.c` mean in `import a.b.c`: a script, or None for a folder.

        Empty if the import is of a library.
        """
        parts = [*filter(None, found.module.split(".")[:20]), found.member or ""]
        if not any(part in self._named for part in parts):
            return []
        scripts = [self._nearest(importer, *pair) for pair in pairwise(["", *parts])]
        if is_library(found.module, self.allowed_imports):
            # The student's own `statistics.py` counts only if it holds what is asked of it.
            asked = {found.member} if found.member else _attributes_in(importer)
            is_itself = scripts[0] is not None and scripts[0].file == importer.file
            if is_itself or not self._bound_in(scripts[0]) & asked:
                return []
        is_supplied = any(found.member in self._bound_in(script) for script in scripts[-2:])
        if found.member not in (None, "*") and not (scripts[0] or scripts[-1] or is_supplied):
            return []  # `from sklearn.metrics import f1_score`, beside the student's `metrics.py`
        while scripts and not scripts[-1]:
            scripts.pop()
        return [(".".join(parts[:depth]), script) for depth, script in enumerate(scripts, 1)]

    def _nearest(self, importer: Script, package: str, name: str) -> Script | None:
        """Of the scripts called `name`, the one most likely meant by `package.name`.

        It need not lie in that package, since a download may have flattened the folders.
        """
        around = set(PurePosixPath(importer.file).parents)

        def nearness(script: Script) -> tuple[int, ...]:
            path = PurePosixPath(script.file)
            shared_folders = len(around.intersection(path.parents))
            is_exact = path.name == f"{name}.py"
            is_inside = package in path.parts
            is_written_by_it = any(s.start.file == importer.file for s in script.statements[:1])
            is_other = script.file != importer.file
            return is_inside, is_other, shared_folders, -len(path.parts), is_exact, is_written_by_it

        return max(self._named.get(name, []), key=nearness, default=None) if name else None

    def _bound_in(self, script: Script | None) -> set[str]:
        if script is None:
            return set()
        if id(script) not in self._bound:
            self._bound[id(script)] = {name for each in script.statements for name in each.binds}
        return self._bound[id(script)]

    def _working_copy(self, folder: PurePosixPath) -> tuple[dict[str, bytes], str]:
        """The files, and the working folder among them, for a script that lies in `folder`.

        The script may have been run from another folder, or the download flattened. So each file
        is also put in the working folder, under every ending of its path.
        """
        if not self._data:
            return self._copies | self._given, ""
        files = {f"{folder}/": b"", **self._data}
        for name, data in self._data.items():
            parts = PurePosixPath(name).parts
            for start in range(len(parts)):
                ending = "/" if name.endswith("/") else ""
                files.setdefault(f"{folder.joinpath(*parts[start:])}{ending}", data)
        files |= {str(folder / name): data for name, data in (self._copies | self._given).items()}
        return files, str(folder)


def _attributes_in(script: Script) -> set[str]:
    return {name for statement in script.statements for name in statement.attributes}


def _imports_of(script: Script) -> list[Import]:
    """Any string in a statement that calls `import_module` may name one."""
    found = [each for statement in script.statements for each in statement.imports]
    for statement in script.statements:
        if {"import_module", "__import__"} & {*statement.reads, *statement.attributes}:
            found += [Import(string, None, "") for string in statement.strings]
    return found


def _with_additions(given: Script, work: Work) -> Script:
    """A given module wins over the student's copy of it, but keeps what they have added."""
    known = {statement.text for statement in given.statements}
    copies = [script for script in work.scripts if script.stem == given.stem]
    added = [s for copy in copies[:1] for s in copy.statements if s.text not in known]
    return Script(given.file, [*added, *given.statements]) if added else given


def _given_files(kata: Kata) -> dict[str, bytes]:
    """Read once for a whole class."""
    if kata.folder not in _given:
        _given[kata.folder] = kata.given_files()
    return _given[kata.folder]


@cache
def _script(file: str, data: bytes) -> Script:
    code = [cell for cell in cells(file, data) if cell.is_code]
    return Script(file, [each for cell in code for each in statements(cell.text, cell.start)])
