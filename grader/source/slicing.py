"""Collects the statements that one function needs, following the student's own imports."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import pairwise

from grader.runtime.imports import is_library
from grader.source.module import Module
from grader.source.names import Import
from grader.source.statement import Statement


class Project:
    """A submission's modules, as an `import` finds them."""

    def __init__(self, modules: list[Module], allowed: list[str]) -> None:
        self.allowed = allowed
        self.binding: dict[str, list[Module]] = defaultdict(list)
        self._named: dict[str, list[Module]] = defaultdict(list)
        for module in modules:
            is_package = module.stem == "__init__"
            self._named[module.path.parent.name if is_package else module.stem].append(module)
            for name in module.binders:
                self.binding[name].append(module)
        self.nearest = cache(self._nearest)

    def _nearest(self, importer: Module, package: str, name: str) -> Module | None:
        """By its last name, since a download may have flattened the folders."""

        def nearness(module: Module) -> tuple[bool, bool, int, int, bool, str]:
            shared = {*module.path.parents} & {*importer.path.parents}
            exact = module.path.name == f"{name}.py"
            inside = package in module.path.parts
            return (
                inside,
                module is not importer,
                len(shared),
                -len(module.path.parts),
                exact,
                module.file,
            )

        return max(self._named[name], key=nearness, default=None) if name else None


class Slice:
    def __init__(
        self, project: Project, module: Module, name: str, replaced: Collection[str] = ()
    ) -> None:
        """Names in `replaced` will be supplied from outside, so nothing is collected for them."""
        self._project = project
        self._pending: list[tuple[Module, str, Statement | None]] = [(module, name, None)]
        self._owners: set[Module] = set()  # those imported: any word may be theirs
        self._words = {"*"}
        self.statements: dict[Statement, None] = {}  # in the order found
        self.links: dict[str, str] = {}
        self.needed: dict[tuple[Module, str], int] = {}  # how many of its providers are taken
        for module, name, reader in self._pending:
            if (module, name) not in self.needed:
                self.needed[module, name] = 0
                effects = [] if name in replaced else ["*", *module.effects(name)]
                self._pending += [(module, effect, None) for effect in effects]
            if name not in replaced:
                self._provide(module, name, reader)

    def _provide(self, module: Module, name: str, reader: Statement | None) -> None:
        providers, taken = module.providers(name), self.needed[module, name]
        # What runs at once needs only what is above it, unless cells are out of order.
        above = bisect_left(providers, reader.index, key=lambda s: s.index) if reader else 0
        self.needed[module, name] = wanted = max(above or len(providers), taken)
        older = module.superseded(name, reader) if reader and not above else []
        for statement in older + providers[taken:wanted]:
            if statement in self.statements:
                continue
            self.statements[statement] = None
            names, reader = statement.names, None if statement.runs_later else statement
            self._pending += [(module, read, reader) for read in sorted(names.reads)]
            for found in names.imports:
                self._follow(module, found)
            members = {found.member for found in names.imports if found.member}
            for word in sorted((names.reads | names.labels | members) - self._words):
                self._words.add(word)
                binding = self._project.binding.get(word, [])
                self._pending += [(m, word, None) for m in binding if m in self._owners]

    def _shadows(self, importer: Module, found: Import) -> bool:
        """Whether the student's own `statistics.py`, say, holds what is asked of `statistics`."""
        if not (own := self._project.nearest(importer, "", found.module)) or own is importer:
            return False
        asked = {label for statement in importer.statements for label in statement.names.labels}
        return bool(own.binders.keys() & ({found.member} if found.member else asked))

    def _follow(self, importer: Module, found: Import) -> None:
        if is_library(found.module, self._project.allowed) and not self._shadows(importer, found):
            return
        parts = [*filter(None, found.module.split(".")[:20]), found.member or ""]
        sources = [self._project.nearest(importer, *pair) for pair in pairwise(["", *parts])]
        is_supplied = any(m and found.member in m.binders for m in sources[-2:])
        if found.member not in (None, "*") and not (sources[0] or sources[-1] or is_supplied):
            return  # `from sklearn.metrics import f1_score`, beside the student's `metrics.py`.
        while sources and not sources[-1]:
            sources.pop()
        for depth, module in enumerate(sources, 1):
            dotted = ".".join(parts[:depth])
            self.links[dotted] = module.file if module else self.links.get(dotted, "")
            if module and module not in self._owners:
                self._owners.add(module)
                self._pending += [(module, w, None) for w in module.binders if w in self._words]
