"""The ways in which operator projects build themselves: msopgen, build.sh, installers, op_build."""

import json

import numpy as np
import operators
import pytest

import opwright as ow

PORT = {"param_type": "required", "format": ["ND", "ND"], "type": ["float", "int16"]}
SCALED = {
    "op": "Scaled",
    "input_desc": [PORT | {"name": "x"}],
    "output_desc": [PORT | {"name": "y"}],
}
GENERATE = "msopgen gen -i op.json -c ai_core-Ascend910B1 -lan cpp -out project"
PLUG_IN = """#include "register/register.h"
namespace domi {
REGISTER_CUSTOM_OP("Scaled").FrameworkType(TENSORFLOW).OriginOpType("Scaled")
    .ParseParamsByOperatorFn(AutoMappingByOpFn);
}"""


def write_project(workspace):
    files = {"op.json": json.dumps([SCALED]), "main.cpp": operators.ACLNN_CALLER}
    workspace.write(operators.scaled() | files)


def call_through(api):
    return f"""g++ -std=c++11 main.cpp -I"{api}/include" -I"$ASCEND_HOME_PATH/include" -o app \\
            -L"{api}/lib" -L"$ASCEND_HOME_PATH/lib64" -lcust_opapi -lascendcl -lnnopbase
        LD_LIBRARY_PATH="{api}/lib:$LD_LIBRARY_PATH" ./app"""


def test_generate_build_install_and_call(workspace):
    write_project(workspace)
    workspace.write({"scaled/framework/tf_plugin/scaled_plugin.cc": PLUG_IN})
    workspace.shell(f"{GENERATE}; cp -r scaled/* project; bash project/build.sh")
    workspace.shell("project/build_out/custom_opp_*.run")
    installed = workspace.path.parent / "data/opp/vendors/customize"
    assert (installed / "framework/tensorflow/libcust_tf_parsers.so").exists()
    result = workspace.shell(call_through("$ASCEND_OPP_PATH/vendors/customize/op_api"))
    assert result.stdout == "2 4 6 8\n"
    assert ow.load_ops(installed).Scaled(np.float32([1, 2])).tolist() == [2, 4]

    workspace.shell('project/build_out/custom_opp_*.run --install-path="$PWD/it\'s here"')
    workspace.execute("rm", "-r", installed)
    result = workspace.shell('source "it\'s here/vendors/customize/bin/set_env.bash"; ./app')
    assert result.stdout == "2 4 6 8\n"


def test_a_package_that_is_one_library(workspace):
    write_project(workspace)
    workspace.shell(f"{GENERATE} -f aclnn; cp -r scaled/* project; bash project/build.sh")
    assert workspace.shell(call_through("project/build_out/op_api")).stdout == "2 4 6 8\n"


def test_the_steps_of_a_project_with_its_own_cmake_folder(workspace):
    write_project(workspace)
    tensor = {"dtype": "float32", "format": "ND"}
    variant = {"bin_filename": "Scaled_1", "inputs": [tensor], "outputs": [tensor]}
    workspace.write(
        {
            "out/binary/param.json": json.dumps({"op_type": "Scaled", "op_list": [variant]}),
            "out/autogen/custom_compile_options.ini": "ALL,,-DFACTOR=3\n",
        }
    )
    script = """tbe=package/op_impl/ai_core/tbe
        mkdir -p $tbe/op_tiling package/op_api/{include,lib}
        shared() { g++ -std=c++11 -shared -fPIC -I"$ASCEND_HOME_PATH/include" "$@" \\
          -L"$ASCEND_HOME_PATH/lib64" -lexe_graph -lregister -ltiling_api; }
        shared scaled/op_host/scaled.cpp -o $tbe/op_tiling/liboptiling.so
        "$ASCEND_HOME_PATH/toolkit/tools/opbuild/op_build" $tbe/op_tiling/liboptiling.so out/autogen
        shared out/autogen/aclnn_scaled.cpp -o package/op_api/lib/libcust_opapi.so
        cp out/autogen/aclnn_scaled.h package/op_api/include
        cp scaled/op_kernel/scaled.cpp out/binary
        opc out/binary/Scaled.py --main_func=scaled --input_param=out/binary/param.json \\
          --soc_version=Ascend910B1 --output=$tbe/kernel/ascend910b/scaled
        """
    assert workspace.shell(script + call_through("package/op_api")).stdout == "3 6 9 12\n"
    description = (workspace.path / "out/autogen/aic-ascend910b-ops-info.ini").read_text()
    assert "input0.dtype=float32,int16\n" in description


def test_a_skeleton_builds_and_its_texts_stay_text(workspace):
    word = '"); exit(1); // \\'
    attributes = [
        {"name": "word", "param_type": "optional", "type": "string", "default_value": word},
        {"name": "axes", "param_type": "optional", "type": "list_int", "default_value": "[1, 2]"},
    ]
    description = json.dumps(SCALED | {"attr": attributes}, indent=1).replace("\n", "\r\n")
    workspace.write({"op.json": description.encode("utf-8-sig")})
    workspace.shell(GENERATE)
    schema = workspace.build("project").Scaled.__doc__
    assert f'word: str = "{word}", axes: list[int] = [1, 2]' in schema


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("[{", "op.json: parse error at line 1"),
        ("[]", "it describes no operator"),
        (json.dumps(SCALED | {"op": "../Up"}), "may hold only letters, digits and _"),
        (json.dumps(SCALED).replace("int16", "int17"), "'int17' is no data type"),
        (json.dumps(SCALED).replace('"ND", ', '"ND", ' * 2), "x lists 2 types and 3 formats"),
    ],
)
def test_a_bad_description_is_refused(workspace, description, message):
    workspace.write({"op.json": description})
    assert message in workspace.shell(GENERATE, status=2).stderr
    assert not (workspace.path / "project").exists()
