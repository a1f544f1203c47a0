import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported(path, modules):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{each.name}" for each in node.names)
            yield from (name if name in modules else node.module for name in names)


def test_no_imports_form_a_circle_even_inside_functions_or_for_types():
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "prsolve").rglob("*.py")
    }
    graph = {name: set(imported(path, modules)) for name, path in modules.items()}
    order = list(TopologicalSorter(graph).static_order())  # which raises an error that names any circle
    assert order.index("prsolve.core.errors") < order.index("prsolve.cli")
