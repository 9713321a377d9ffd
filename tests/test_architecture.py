"""The code includes only what the table in docs/architecture.md allows."""

import re


def allowed_layers(root):
    table = (root / "docs/architecture.md").read_text()
    rows = re.findall(r"^\| `src/(\w+)` \|.*\|(.*)\|$", table, re.M)
    direct = {name: set(re.findall(r"(?<![`/\w])\w+", uses)) for name, uses in rows}

    def closure(name):
        return {name}.union(*map(closure, direct[name]))

    return {name: closure(name) for name in direct}


def included_layers(folder, layers):
    """Pairs of a file and a layer."""
    return {
        (path.name, name)
        for path in folder.rglob("*")
        if path.suffix in (".h", ".cpp")
        for name in re.findall(r'^\s*#\s*include ["<](\w+)/', path.read_text(), re.M)
        if name in layers
    }


def headers_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.h")}


def test_a_layer_includes_only_those_below_it(root):
    allowed = allowed_layers(root)
    assert set(allowed) == {path.name for path in (root / "src").iterdir() if path.is_dir()}
    for layer, below in allowed.items():
        found = included_layers(root / "src" / layer, allowed)
        assert found
        assert not {pair for pair in found if pair[1] not in below}, layer


def test_the_outer_parts_include_only_the_public_headers(root):
    private = headers_in(root / "src") - headers_in(root / "compat/include")
    for part in ("include", "compat", "torch", "python", "examples"):
        for path in (root / part).rglob("*"):
            if path.suffix in (".h", ".cpp", ".asc"):
                included = re.findall(r'#\s*include ["<](.*)[">]', path.read_text())
                assert not private.intersection(included), path
