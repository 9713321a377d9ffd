"""Projects' own CMake files and scripts."""

import projects
import pytest
from projects import SCALE_OUTPUT, scale_host

START = "cmake_minimum_required(VERSION 3.16)\n"
ASCENDC = f"""{START}project(demo CXX)
include(${{ASCEND_CANN_PACKAGE_PATH}}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
"""
HOST_TARGET = """add_executable(app main.cpp)
target_compile_options(app PRIVATE -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Werror)
"""


@pytest.fixture
def project(workspace):
    workspace.write({"scale.cpp": projects.SCALE_KERNEL, "scale.h": projects.SCALE_HEADER})
    return workspace


def build_and_run(project, generator="Unix Makefiles", status=0):
    script = f"""source $ASCEND_INSTALL_PATH/bin/setenv.bash
        cmake -B build -G '{generator}' -DSOC_VERSION=Ascend910B3 -DCMAKE_INSTALL_PREFIX=out \\
          -DASCEND_CANN_PACKAGE_PATH=$ASCEND_HOME_PATH >/dev/null
        cmake --build build -j2 >&2 && cmake --install build >/dev/null && build/app"""
    return project.shell(script, status=status)


@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize(("kind", "generator"), [("SHARED", "Ninja"), ("STATIC", "Unix Makefiles")])
def test_the_asc_language(project, kind, generator):
    cmake = f"""{START}find_package(ASC REQUIRED)
        project(demo LANGUAGES ASC CXX)
        set_source_files_properties(scale.cpp PROPERTIES LANGUAGE ASC)
        add_library(kernels {kind} scale.cpp other.asc)
        target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
        {HOST_TARGET}target_link_libraries(app PRIVATE kernels ascendcl m)"""
    project.write({"CMakeLists.txt": cmake, "main.cpp": projects.PLAIN_CALL_HOST, "other.asc": ""})
    assert build_and_run(project, generator).stdout == SCALE_OUTPUT

    # Only if the kernel is rebuilt does it look for the factor in its new place.
    project.write({"scale.h": "#pragma once\nstruct Scaling { float unused; float factor; };\n"})
    assert build_and_run(project, generator).stdout == "0 0\n"


@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize(("kind", "generator"), [("STATIC", "Ninja"), ("SHARED", "Unix Makefiles")])
def test_ascendc_library_and_its_launch_macro(project, kind, generator):
    cmake = f"""{ASCENDC}ascendc_library(kernels {kind} scale.cpp workspace.cpp)
        ascendc_compile_definitions(kernels PRIVATE -DOFFSET=16777216 HAVE_WORKSPACE HAVE_TILING)
        ascendc_compile_options(kernels PRIVATE --cce-auto-sync=off -mllvm -a -mllvm -b)
        {HOST_TARGET}target_link_libraries(app PRIVATE host_intf_pub kernels)"""
    kernel = """#include "kernel_operator.h"
        #define KERNEL(name) extern "C" __global__ __aicore__ void name
        KERNEL(inspect)(half number, GM_ADDR workspace, GM_ADDR tiling) {
          assert(workspace - GetSysWorkSpacePtr() == OFFSET && tiling == nullptr && number == 2);
        }"""
    host = scale_host(
        '#include "aclrtlaunch_scale.h"\n#include "aclrtlaunch_inspect.h"',
        """std::puts(aclrtGetSocName());
        if (ACLRT_LAUNCH_KERNEL(inspect)(1, stream, 2, data, nullptr) != ACL_SUCCESS) return 2;
        ACLRT_LAUNCH_KERNEL(scale)(2, stream, data, 8, &scaling);
        scaling.factor = 0;""",
    )
    project.write({"CMakeLists.txt": cmake, "main.cpp": host, "workspace.cpp": kernel})
    assert build_and_run(project, generator).stdout == "Ascend910B3\n" + SCALE_OUTPUT
    assert (project.path / "out/include/kernels/aclrtlaunch_scale.h").exists()


def test_a_fat_binary_is_loaded_and_checks_its_arguments(project):
    cmake = f"""{ASCENDC}ascendc_fatbin_library(kernels scale.cpp)
        {HOST_TARGET}target_link_libraries(app PRIVATE host_intf_pub ascendcl)"""
    launch = """void *binary, *function, *arguments, *parameter;
        int32_t count = 8;
        aclrtBinaryLoadFromFile("out/fatbin/kernels/kernels.o", nullptr, &binary);
        aclrtBinaryGetFunction(binary, "absent", &function);
        aclrtBinaryGetFunction(binary, "scale", &function);
        aclrtKernelArgsInit(function, &arguments);
        aclrtKernelArgsAppend(arguments, &data, sizeof data, &parameter);
        aclrtKernelArgsAppend(arguments, &count, sizeof count, &parameter);
        aclrtLaunchKernelWithConfig(function, 2, stream, nullptr, arguments, nullptr);
        aclrtKernelArgsAppend(arguments, &scaling, sizeof scaling, &parameter);
        aclrtKernelArgsFinalize(arguments);
        aclrtLaunchKernelWithConfig(function, 2, stream, nullptr, arguments, nullptr);
        aclrtBinaryUnLoad(binary);"""
    project.write({"CMakeLists.txt": cmake, "main.cpp": scale_host("", launch)})
    result = build_and_run(project)
    assert result.stdout == SCALE_OUTPUT
    assert "no kernel absent" in result.stderr
    assert "takes 3 arguments, but was given 2" in result.stderr


@pytest.mark.usefixtures("compiler")
def test_the_cpu_mode(project):
    cmake = f"""{START}project(demo CXX)
        find_package(tikicpulib REQUIRED)
        add_library(kernels SHARED scale.cpp)
        target_link_libraries(kernels PUBLIC tikicpulib::${{SOC_VERSION}})
        {HOST_TARGET}target_link_libraries(app PRIVATE ascendcl c_sec kernels)"""
    declarations = """#include "tikicpulib.h"
        extern "C" __global__ __aicore__ void scale(GM_ADDR, int32_t, Scaling);"""
    launch = """AscendC::SetKernelMode(KernelMode::AIV_MODE);
        ICPU_RUN_KF(scale, 2, data, 8, scaling);"""
    project.write({"CMakeLists.txt": cmake, "main.cpp": scale_host(declarations, launch)})
    assert build_and_run(project).stdout == SCALE_OUTPUT

    failing = projects.SCALE_KERNEL.replace("AscendC::TPipe", "ASSERT(count < 8); AscendC::TPipe")
    project.write({"scale.cpp": failing})
    assert "count < 8" in build_and_run(project, status=1).stderr


def test_run_points_an_operator_project_to_its_verbs(workspace):
    workspace.write({"CMakeLists.txt": f"{START}project(demo NONE)", "op_host/demo.cpp": ""})
    assert "use opwright test" in workspace.opwright("run", ".", status=2).stderr


def test_run_builds_a_cmake_project_in_the_cache(workspace):
    cmake = f"""{START}find_package(ASC REQUIRED)
        project(demo LANGUAGES ASC CXX)
        add_executable(first main.asc)
        add_executable(second main.asc)
        target_compile_definitions(second PRIVATE SECOND)"""
    source = projects.program('#ifdef SECOND\nprintf("%s", TEXT);\n#endif')
    workspace.write({"CMakeLists.txt": cmake, "main.asc": source})
    flag = '-DTEXT="a; \\"b\\" #$c"'
    assert "first, second" in workspace.opwright("run", ".", flag, status=2).stderr
    assert workspace.opwright("run", ".", flag, "--program", "second").stdout == 'a; "b" #$c'
    assert len(list(workspace.path.iterdir())) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "op --application='./app one'",
        "op simulator --output=o --application './app one'",
        "--output=o ./app one",
    ],
)
def test_msprof_runs_the_application_and_says_that_it_profiles_nothing(workspace, arguments):
    workspace.write({"app": '#!/bin/sh\necho "$1"; exit 5'})
    result = workspace.shell(f"chmod +x app; msprof {arguments}", status=5)
    assert result.stdout == "one\n"
    assert "profiles nothing" in result.stderr


@pytest.mark.parametrize("script", ["set_env.sh", "../set_env.sh", "bin/setenv.bash"])
def test_the_toolkits_scripts_set_the_environment_by_themselves(workspace, script):
    home = workspace.shell("printenv ASCEND_HOME_PATH").stdout.strip()
    result = workspace.execute("bash", "-euc", f"source {home}/{script}; command -v ccec")
    assert result.stdout == f"{home}/bin/ccec\n"
