"""Collects the statements that one function needs, following the student's own imports."""

from collections.abc import Collection

from grader.runtime.imports import is_library
from grader.source.module import Module
from grader.source.statement import Import, Statement


class Slice:
    def __init__(
        self,
        modules: list[Module],
        allowed: list[str],
        entry: tuple[Module, str],
        replaced: Collection[str] = (),
    ) -> None:
        """Names in `replaced` will be supplied from outside, so nothing is collected for them."""
        self._modules, self._allowed = modules, allowed
        self._pending = [entry]
        self._owners: set[Module] = set()  # imported whole or by `*`: any word may be theirs
        self._words: set[str] = set()
        self.statements: dict[Module, set[Statement]] = {}
        self.links: dict[str, str] = {}
        self.needed: dict[tuple[Module, str], None] = {}
        while self._pending:
            need = self._pending.pop()
            if need not in self.needed:
                self.needed[need] = None
                if need[1] not in replaced:
                    self._provide(*need)

    def in_order(self) -> dict[str, list[Statement]]:
        return {m.file: [s for s in m.statements if s in own] for m, own in self.statements.items()}

    def _provide(self, module: Module, name: str) -> None:
        taken = self.statements.setdefault(module, set())
        for statement in module.binders.get("*", []) + module.providers(name):
            if statement in taken:
                continue
            taken.add(statement)
            self._pending += [(module, read) for read in sorted(statement.reads)]
            for found in statement.imports:
                self._follow(module, found)
            new = statement.words - self._words
            self._words |= new
            self._pending += [(m, w) for m in self._owners for w in new if w in m.binders]

    def _follow(self, importer: Module, found: Import) -> None:
        if is_library(found.module, self._allowed):
            return
        source = self._link(importer, found.module)
        if source and found.member and found.member in source.binders:
            self._pending.append((source, found.member))
            return
        if found.member and found.member != "*":
            source = self._link(importer, f"{found.module}.{found.member}".lstrip(".")) or source
        if source and source not in self._owners:
            self._owners.add(source)
            self._pending += [(source, word) for word in self._words if word in source.binders]

    def _link(self, importer: Module, dotted: str) -> Module | None:
        """The nearest handed-in module of that name. A download may have flattened its folders."""
        name = dotted.rpartition(".")[2]
        matches = [
            module
            for module in self._modules
            if name == (module.path.parent.name if module.stem == "__init__" else module.stem)
        ]
        if not name or not matches:
            return None

        def nearness(module: Module) -> tuple[bool, int, bool, str]:
            shared = {*module.path.parents} & {*importer.path.parents}
            exact = module.path.name == f"{name}.py"
            return module is not importer, len(shared), exact, module.file

        nearest = max(matches, key=nearness)
        self.links[dotted] = nearest.file
        while dotted := dotted.rpartition(".")[0]:
            self.links.setdefault(dotted, "")
        return nearest
