"""What one top-level statement sets, changes and reads, found in one walk without recursion."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)
LEAVES = (ast.Name, ast.Constant)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.NamedExpr)
IN_PLACE = {"at", "copyto", "fill_diagonal", "heappush", "place", "put", "setattr", "shuffle"}


class Import(NamedTuple):
    module: str
    member: str | None
    bound: str
    optional: bool


@dataclass
class Scope:
    parent: "Scope | None" = None
    hides: bool = True
    """False for a class, whose methods see past its names."""
    bound: set[str] = field(default_factory=set)
    loaded: set[str] = field(default_factory=set)


class Names:
    def __init__(self, statement: ast.stmt | None) -> None:
        self._top = Scope()
        self.binds, self.reads = self._top.bound, self._top.loaded
        """Global names. A loop does not read the counter that it has just set."""
        self.defines: set[str] = set()
        self.methods: set[str] = set()  # and other nested functions
        self.counters: set[str] = set()
        self.mentions: set[str] = set()  # in any scope
        self.labels: set[str] = set()  # attributes and strings: a module's members, a file's name
        self.changes: set[str] = set()  # in place or through `global`
        self.patches: set[str] = set()  # by setting an attribute
        self.imports: list[Import] = []
        self._tried: set[ast.AST] = set()
        for scope in reversed(self._walk(statement) if statement else []):
            if scope.parent:
                hidden = scope.bound if scope.hides else set()
                scope.parent.loaded |= scope.loaded - hidden

    def _walk(self, statement: ast.stmt) -> list[Scope]:
        """Visits the nodes in the order in which they run."""
        scopes = [self._top]
        stack: list[tuple[ast.AST, Scope]] = [(statement, self._top)]
        outside: dict[ast.AST, Scope] = {}  # defaults, decorators and a comprehension's source
        while stack:
            node, scope = stack.pop()
            scope = outside.get(node, scope)
            self._note_binding(node, scope)
            if isinstance(node, LEAVES):
                continue
            self._note_change(node)
            children = [child for child in ast.iter_child_nodes(node) if child._fields]
            if isinstance(node, SCOPES):
                outside |= dict.fromkeys(_run_outside(node), scope)
                scopes.append(scope := Scope(scope, not isinstance(node, ast.ClassDef)))
            elif isinstance(node, ASSIGNMENTS):
                children.reverse()
            elif isinstance(node, ast.For):
                children[:2] = node.iter, node.target
            stack += [(child, scope) for child in reversed(children)]
        return scopes

    def _note_binding(self, node: ast.AST, scope: Scope) -> None:
        at_top = scope is self._top
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                self.mentions.add(name)
                if not (at_top and name in scope.bound):
                    scope.loaded.add(name)
            case ast.Name(name, ast.Store()) | ast.arg(name):
                scope.bound.add(name)
            case ast.Attribute(attr=label) | ast.Constant(str(label)):
                self.labels.add(label.rpartition("/")[2])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                scope.bound.add(name)
                (self.defines if at_top else self.methods).add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) if not at_top:
                scope.bound.add(name)
            case ast.For(target) if at_top:
                self.counters |= {n.id for n in ast.walk(target) if isinstance(n, ast.Name)}
            case ast.Try(body):
                self._tried.update(body)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    scope.bound.add(bound := alias.asname or alias.name.partition(".")[0])
                    member = alias.name if isinstance(node, ast.ImportFrom) else None
                    module = getattr(node, "module", alias.name) or ""
                    self.imports.append(Import(module, member, bound, node in self._tried))

    def _note_change(self, node: ast.AST) -> None:
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                self.changes.add(root(node))
            case ast.Attribute(ctx=ast.Store()):
                self.changes.add(root(node))
                self.patches.add(root(node))
            case ast.Global(names):
                self.changes.update(names)
                self.reads.update(names)
            case ast.Expr(ast.Call(function, arguments, keywords)):
                self.changes.update(root(kw.value) for kw in keywords if kw.arg == "out")
                if isinstance(function, ast.Attribute):
                    self.changes.add(root(function))
                if arguments and last_name(function) in IN_PLACE:
                    self.changes.add(root(arguments[0]))


def _run_outside(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, COMPREHENSIONS):
        return [node.generators[0].iter]
    defaults = [*node.args.defaults, *node.args.kw_defaults] if hasattr(node, "args") else []
    return [*filter(None, defaults), *getattr(node, "decorator_list", [])]


def root(node: ast.AST) -> str:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    """The `c` of `a.b.c`, or of `c` alone."""
    return getattr(node, "attr", "") or getattr(node, "id", "")
