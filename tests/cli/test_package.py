"""Installs the project as its users do, and uses it outside the checkout."""

import shutil
import sys

import projects
import pytest


@pytest.fixture(autouse=True)
def _compiler_of_the_dev_build(workspace):
    """pip would call it g++, and ccache take that for another."""
    workspace.environment.setdefault("CXX", "c++")


def install(workspace, requirement):
    environment = workspace.path / "environment"
    workspace.execute(sys.executable, "-m", "venv", environment)
    workspace.execute(environment / "bin/pip", "install", "--quiet", requirement)
    workspace.program = environment / "bin/opwright"
    del workspace.environment["PYTHONPATH"]
    return environment


def use_installation(workspace, root):
    shutil.copytree(root / "examples/add_rms_norm", workspace.path / "example")
    assert workspace.opwright("run", "example").stdout.endswith("passed\n")
    workspace.opwright("new", "fresh")
    python = workspace.program.with_name("python")
    assert workspace.execute(python, "fresh/test.py").stdout == "passed\n"

    cmake = """cmake_minimum_required(VERSION 3.16)
        project(user CXX)
        find_package(opwright 0.1 REQUIRED)
        add_executable(app main.cpp)
        opwright_add_kernels(app scale.asc)"""
    workspace.write(
        {
            "CMakeLists.txt": cmake,
            "main.cpp": projects.PLAIN_CALL_HOST,
            "scale.asc": projects.SCALE_KERNEL,
            "scale.h": projects.SCALE_HEADER,
        }
    )
    package = workspace.opwright("--cmake-dir").stdout.strip()
    workspace.execute("cmake", "-B", "build", f"-Dopwright_DIR={package}")
    workspace.execute("cmake", "--build", "build")
    assert workspace.execute("build/app").stdout == projects.SCALE_OUTPUT


def test_the_wheel_stands_alone(workspace, root):
    workspace.execute(root / "dev", "wheel", workspace.path / "dist")
    environment = install(workspace, *(workspace.path / "dist").glob("*.whl"))
    use_installation(workspace, root)

    (library,) = environment.glob("lib/*/site-packages/opwright/lib/libopwright.so.*")
    linked = workspace.execute("ldd", library).stdout.splitlines()
    bundled = [line for line in linked if any(name in line for name in ("hwy", "boost", "fmt"))]
    assert bundled
    assert all(str(environment) in line for line in bundled)
    assert not list(environment.glob("**/libascendcl*"))


def test_a_local_git_url(workspace, root):
    if not (root / ".git").exists():
        pytest.skip("this is no git checkout")
    install(workspace, f"git+{root.as_uri()}")
    use_installation(workspace, root)
