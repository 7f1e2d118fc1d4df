"""C and C++ programs against the built libraries, with the host's tools."""

import re
import sys

import dvs
import pytest
from conftest import ROOT, run

LIB = ROOT / "build/lib"
FLAGS = ["-O1", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off", f"-I{ROOT}/include"]
FUNCTIONS = set(re.findall(r"\b(dvs_\w+)\(", (ROOT / "include/dvs.h").read_text()))


def build(tmp_path, source, *flags, compiler="cc", library=LIB / "libdvs.a"):
    program = tmp_path / "program"
    run(compiler, *FLAGS, ROOT / source, library, *flags, "-lm", "-o", program)
    return program


def symbols(*arguments):
    return {
        line.split()[-1].split("@")[0]
        for line in run("nm", *arguments).stdout.splitlines()
        if " " in line
    }


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("name", ["api", "misuse", "pitfalls"])
def test_the_c_abi(tmp_path, name, width):
    run(build(tmp_path, f"ffi-tests/{name}.c", f"-DREAL={width}"))


def test_the_c_tests_call_every_function(tmp_path):
    called = set()
    for width in (32, 64):
        run("cc", *FLAGS, f"-DREAL={width}", "-c", "ffi-tests/api.c", "-o", tmp_path / "api.o")
        called |= symbols("-u", tmp_path / "api.o")
    assert FUNCTIONS <= called


@pytest.mark.parametrize("name", ["mixture", "molecules", "controller", "reverse_communication"])
def test_c_examples(tmp_path, name):
    assert run(build(tmp_path, f"examples/c/{name}.c")).stdout


def test_python_examples():
    assert (
        len(
            run(
                sys.executable, "examples/python/plain_ctypes.py", LIB / "libdvs.so"
            ).stdout.splitlines()
        )
        == 9
    )
    assert (
        "cycles"
        in run(
            sys.executable, "examples/python/grum_bridge.py", env={"PYTHONPATH": "python"}
        ).stdout
    )


def test_the_libraries_define_only_dvs_symbols_and_need_almost_none():
    for arguments in (["-g", LIB / "libdvs.a"], ["-D", LIB / "libdvs.so"]):
        assert symbols("--defined-only", *arguments) == FUNCTIONS
        needed = {
            name
            for name in symbols("-u", *arguments)
            if not name.startswith(("_ITM", "__gmon", "__cxa_finalize", "_GLOBAL"))
        }
        assert needed <= {"memcpy", "memmove", "memset", "memcmp", "bcmp", "abort"}


def test_a_callback_program_links_no_network_code(tmp_path):
    for source, has_network in (("molecules", True), ("mixture", False)):
        program = build(tmp_path, f"examples/c/{source}.c", "-Wl,--gc-sections")
        assert any("gdss" in name or "serde" in name for name in symbols(program)) == has_network
        assert (b"adj.parameters" in program.read_bytes()) == has_network


CASES = [
    ("-DREAL=32", "-DNODES=1"),
    ("-DREAL=32", "-DNODES=25"),
    ("-DREAL=64", "-DNODES=7"),
    ("-DREAL=32", "-DMOLECULE"),
]


@pytest.mark.parametrize("case", CASES)
def test_one_hash_on_each_instruction_set(tmp_path, case):
    forced = (
        f"-DINSTRUCTION_SET=DVS_INSTRUCTION_SET_{name.upper()}" for name in dvs.instruction_sets()
    )
    assert (
        len({run(build(tmp_path, "ffi-tests/same_bits.c", *case, one)).stdout for one in forced})
        == 1
    )
