"""The same bits on other processors, under qemu and Node, and the firmware's budgets."""

import functools
import os
from pathlib import Path

import pytest
from conftest import ROOT, run
from dvs._abi import DVS_STATUS_UNSUPPORTED
from test_c import CASES, build

pytestmark = pytest.mark.cross
TOOLCHAINS = Path(os.environ.get("DVS_TOOLCHAINS", Path.home() / ".cache/dvs-toolchains"))
CORTEX = "thumbv7em-none-eabihf"
BASIC = "DVS_BASIC=1"
BOARD = """-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os -nostartfiles
    -Wl,--gc-sections,-z,noexecstack -T ffi-tests/firmware/board.ld ffi-tests/firmware/board.c"""
# One evaluation of the bundled model on nine atoms, by `flops` in benches/networks.py.
MULTIPLY_ADDS = 566_856
QEMU = """qemu-system-arm -M mps2-an386 -display none -serial none -monitor none -nic none
    -semihosting -icount shift=0 -kernel"""


@functools.cache
def make(goal, target, *settings):
    """Uses the target if rustup has it, and otherwise builds core from the source in TOOLCHAINS."""
    environment, flags = {}, []
    if not Path(
        run("rustc", "--print", "target-libdir", "--target", target).stdout.strip()
    ).exists():
        environment = {
            "PATH": f"{TOOLCHAINS}/rust/bin:{os.environ['PATH']}",
            "RUSTC_BOOTSTRAP": "1",
        }
        flags = ["CARGO_FLAGS=-Zbuild-std=core"]
    environment["CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER"] = "aarch64-linux-gnu-gcc"
    run(
        "make",
        goal,
        f"TARGET={target}",
        "CARGO_TARGET_DIR=target/cross",
        *flags,
        *settings,
        env=environment,
    )
    return ROOT / "build" / target / ("basic" if BASIC in settings else "") / "lib/libdvs.a"


def report(*command, env=None):
    done = run(*command, env=env)
    lines = (line.split() for line in (done.stdout + done.stderr).splitlines())
    return {words[0]: int(words[1]) for words in lines if len(words) == 2}


def on_host(tmp_path, case):
    return report(build(tmp_path, "ffi-tests/same_bits.c", *case))


def on_board(tmp_path, case, *settings):
    program = build(
        tmp_path,
        "ffi-tests/same_bits.c",
        *case,
        *BOARD.split(),
        compiler="arm-none-eabi-gcc",
        library=make("static", CORTEX, *settings),
    )
    unpacked = TOOLCHAINS / "qemu"
    paths = {
        "PATH": f"{os.environ['PATH']}:{unpacked}/usr/bin",
        "LD_LIBRARY_PATH": f"{unpacked}/usr/lib/x86_64-linux-gnu:{unpacked}/lib/x86_64-linux-gnu",
    }
    flash = int(run("arm-none-eabi-size", program).stdout.splitlines()[1].split()[0])
    return report(*QEMU.split(), program, env=paths) | {"flash": flash}


@pytest.mark.parametrize("case", CASES)
def test_older_x86_and_aarch64(tmp_path, case):
    expected = on_host(tmp_path, case)
    for cpu in ("Haswell", "Nehalem"):
        assert report("qemu-x86_64", "-cpu", cpu, tmp_path / "program") == expected
    library = make("static", "aarch64-unknown-linux-gnu", "CROSS=aarch64-linux-gnu-")
    program = build(
        tmp_path,
        "ffi-tests/same_bits.c",
        *case,
        "-static",
        "-DINSTRUCTION_SET=DVS_INSTRUCTION_SET_NEON",
        compiler="aarch64-linux-gnu-gcc",
        library=library,
    )
    assert report("qemu-aarch64", program) == expected


@pytest.mark.parametrize("case", CASES)
def test_cortex_m4f(tmp_path, case):
    """The linker script allows 256 KB of flash and 64 KB of RAM. `pytest -s` shows the use."""
    found = on_board(tmp_path, case)
    print(case, found)
    assert on_host(tmp_path, case).items() <= found.items()
    assert found["static_ram"] + found["stack"] < 64 * 1024
    if "-DMOLECULE" in case:
        assert found["instructions"] <= 4 * MULTIPLY_ADDS * found["evaluations"]
    elif "-DREAL=32" in case:
        assert found["stack"] <= 2 * 1024


@pytest.mark.parametrize("case", CASES[:2])
def test_the_basic_build_fits_32_kb_of_a_cortex_m4f(tmp_path, case):
    found = on_board(tmp_path, case, BASIC)
    print(case, BASIC, found)
    assert on_host(tmp_path, case).items() <= found.items()
    assert found["flash"] <= 32 * 1024 and found["stack"] <= 2 * 1024


def test_the_basic_build_refuses_an_option_or_gives_the_same_bits(tmp_path):
    run("make", "static", BASIC)
    full, basic = (
        run(build(tmp_path, "ffi-tests/basic.c", "-DREAL=32", library=ROOT / library)).stdout
        for library in ("build/lib/libdvs.a", "build/basic/lib/libdvs.a")
    )
    kept = []
    for whole, small in zip(full.splitlines(), basic.splitlines(), strict=True):
        name, status, _ = whole.split()
        assert status == "0" and small in (whole, f"{name} {DVS_STATUS_UNSUPPORTED} 0")
        kept += [name] * (small == whole)
    assert kept == ["dvs", "heun", "quiet", "grid", "denoise", "cosine", "root"]


def test_an_install_for_a_microcontroller_is_sealed(tmp_path):
    make("install", CORTEX, f"PREFIX={tmp_path}")
    names = run(
        "arm-none-eabi-nm", "-g", "--defined-only", "-j", tmp_path / "lib/libdvs.a"
    ).stdout.split()
    assert "dvs_solve_f32" in names and all(name.startswith("dvs_") for name in names)


@pytest.mark.parametrize("target", ["thumbv6m-none-eabi", "riscv32imac-unknown-none-elf"])
def test_the_core_builds_with_no_std_and_no_alloc(target):
    make("cargo", target)


def test_wasm(tmp_path):
    make("cargo", "wasm32-unknown-unknown")
    assert report(
        "node", "ffi-tests/wasm.mjs", "target/cross/wasm32-unknown-unknown/release/dvs.wasm"
    ) == on_host(tmp_path, CASES[-1])
