"""Small models to convert, and programs that use their modules."""

import numpy as np
from litert_builder import STRICT_C, Builder, random_array


def dense_model(sizes=(24, 40, 8), name="x", seed=0):
    """Fully connected layers on int8."""
    model = Builder(seed)
    x = model.input([1, sizes[0]], "int8", 0.05, 3, name=name)
    for size in sizes[1:]:
        weights = random_array(model.random, (size, model.shape(x)[1]), "int8")
        operands = [x, model.constant(weights, "int8", 0.004), None]
        x = model.op("FULLY_CONNECTED", operands, model.tensor([1, size], "int8", 0.08, -2))
    return model.build([x])


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def run_program(workspace, main, *folders, name="main.c"):
    """Builds it strictly, with those modules, and gives what it prints."""
    workspace.write({name: main})
    folders = [workspace.path / folder for folder in folders]
    flags = [flag for flag in STRICT_C if name.endswith(".c") or not flag.startswith("-std")]
    flags += [f"-I{folder}/include" for folder in folders]
    sources = [source for folder in folders for source in folder.glob("src/*.c")]
    workspace.execute("gcc", *flags, name, *sources, "-lm", "-o", "main")
    return workspace.execute("./main").stdout


def save_golden(path, samples, results):
    arrays = {}
    for side, values in (("input", samples), ("output", results)):
        arrays |= {
            f"{side}_{i}": np.stack(each) for i, each in enumerate(zip(*values, strict=True))
        }
    np.savez(path, **arrays)
