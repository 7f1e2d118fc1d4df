"""Installing and linking from other languages and tools, and checks of the built code."""

import ctypes
import sys

import dvs
import numpy as np
import pytest
from conftest import ROOT, run
from dvs import _abi
from test_c import FLAGS, LIB, build

pytestmark = pytest.mark.cross
STRICT = ["-Wall", "-Wextra", "-Werror"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("make", "install", f"PREFIX={folder}")
    return folder


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize(
    ("compiler", "source"),
    [("gcc", "c/molecules.c"), ("g++", "cpp/decay.cpp"), ("gfortran", "fortran/decay.f90")],
)
def test_pkg_config(prefix, tmp_path, compiler, source, static):
    flags = run(
        "pkg-config",
        "--cflags",
        "--libs",
        "dvs",
        env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"},
    ).stdout.split()
    module = ["-std=f2018", prefix / "include/dvs.f90"] * (compiler == "gfortran")
    run(
        compiler,
        *STRICT,
        *module,
        ROOT / "examples" / source,
        *["-Wl,-Bstatic"] * static,
        *flags,
        "-Wl,-Bdynamic",
        cwd=tmp_path,
    )
    assert ("libdvs.so.0" in run("readelf", "-d", tmp_path / "a.out").stdout) != static
    assert run(tmp_path / "a.out", env={"LD_LIBRARY_PATH": f"{prefix}/lib"}).stdout


@pytest.mark.parametrize("installed", [True, False])
def test_cmake(prefix, tmp_path, installed):
    source = [f"-DDVS_SOURCE={ROOT}", f"-DDVS_CARGO_TARGET_DIR={ROOT}/target"]
    run(
        "cmake",
        "-S",
        "examples/cmake",
        "-B",
        tmp_path,
        *([f"-DCMAKE_PREFIX_PATH={prefix}"] if installed else source),
    )
    run("cmake", "--build", tmp_path)
    assert "0 tests failed out of 6" in run("ctest", cwd=tmp_path).stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_headers_are_standard(tmp_path, compiler):
    run(compiler, "-std=c99", "-pedantic", *FLAGS, "-fsyntax-only", "examples/c/mixture.c")
    program = build(
        tmp_path, "ffi-tests/wrapper.cpp", "-std=c++17", "-pedantic", "-lstdc++", compiler=compiler
    )
    run(*["valgrind", "-q", "--error-exitcode=9"] * (compiler == "gcc"), program)


def test_fortran_and_python_structs_have_the_c_sizes(tmp_path):
    sizes = {
        name: ctypes.sizeof(kind) for name, kind in vars(_abi).items() if name.startswith("dvs_")
    }
    (tmp_path / "sizes.c").write_text(
        "#include <dvs.h>\n"
        + "".join(
            f'_Static_assert(sizeof({name}) == {size}, "");\n' for name, size in sizes.items()
        )
    )
    run("cc", *FLAGS, "-fsyntax-only", tmp_path / "sizes.c")
    checks = "".join(
        f"if (storage_size({name}()) /= {8 * size}) error stop '{name}'\n"
        for name, size in sizes.items()
    )
    (tmp_path / "sizes.f90").write_text(f"use dvs\n{checks}end\n")
    run("gfortran", ROOT / "include/dvs.f90", "sizes.f90", LIB / "libdvs.a", cwd=tmp_path)
    run(tmp_path / "a.out")


def test_openmp_and_mpi_ranks_write_the_same_bits(tmp_path):
    result = dvs.sample(dvs.load_model(), 96)
    expected, out = result.x.tobytes() + result.adj.tobytes(), tmp_path / "samples"
    run(build(tmp_path, "examples/c/openmp.c", "-fopenmp"), out)
    assert out.read_bytes() == expected
    program = build(tmp_path, "examples/c/mpi.c", compiler="mpicc.mpich")
    for ranks in (1, 2, 4):
        out.unlink()
        run("mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-n", ranks, program, out)
        assert out.read_bytes() == expected


def test_the_archive_links_beside_libm_and_another_rust_library(tmp_path):
    (tmp_path / "other.rs").write_text(
        '#[no_mangle] pub extern "C" fn other(n: usize) -> usize { vec![1; n].iter().sum() }'
    )
    run("rustc", "--crate-type=staticlib", "-O", "other.rs", cwd=tmp_path)
    (
        tmp_path / "main.c"
    ).write_text("""#include <dvs.h>\n#include <errno.h>\n#include <math.h>\nsize_t other(size_t);
        int main(void) {  // only the system's sqrt sets errno
          volatile double x = -1; dvs_options o; x = sqrt(x);
          return errno != EDOM || other(3) != 3 || dvs_options_init(&o, sizeof o, 0); }""")
    run(build(tmp_path, tmp_path / "main.c", "-lm", tmp_path / "libother.a"))


HOST = "x86_64-unknown-linux-gnu"


def build_apart(folder, **keywords):
    """Builds the library in its own folder. Naming the target keeps flags off build scripts."""
    command = f"cargo build -p dvs-capi --release --target {HOST} --target-dir target/{folder}"
    return run(*command.split(), **keywords)


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("name", ["api", "misuse", "pitfalls"])
def test_clean_under_valgrind_and_the_address_sanitizer(tmp_path, name, width):
    source = f"ffi-tests/{name}.c"
    run(
        "valgrind",
        "-q",
        "--error-exitcode=9",
        "--leak-check=full",
        build(tmp_path, source, f"-DREAL={width}"),
    )
    flags = {"RUSTC_BOOTSTRAP": "1", "RUSTFLAGS": "-Zsanitizer=address"}
    build_apart("asan", env=flags)
    runtime = run("rustc", "--print", "target-libdir").stdout.strip() + "/librustc-stable_rt.asan.a"
    library = ROOT / f"target/asan/{HOST}/release/libdvs.a"
    run(
        build(
            tmp_path,
            source,
            f"-DREAL={width}",
            "-Wl,--whole-archive",
            runtime,
            "-Wl,--no-whole-archive",
            "-lstdc++",
            library=library,
        )
    )


@pytest.mark.parametrize("planted", [False, True])
def test_no_exported_function_can_panic(planted):
    """The panic handler calls an undefined symbol, so the link fails if anything reaches it."""
    flags = "--cfg dvs_prove_no_panic -Clink-arg=-Wl,-z,defs" + " --cfg dvs_plant_panic" * planted
    done = build_apart(
        "proof",
        env={"RUSTFLAGS": flags},
        status=None if planted else 0,
    )
    assert ("dvs_a_panic_is_reachable" in done.stderr) == planted


def test_a_no_std_dependant():
    run(
        "cargo",
        "test",
        "--manifest-path",
        "examples/no_std/Cargo.toml",
        "--target-dir",
        "target/dependant",
    )


@pytest.mark.parametrize("from_git", [False, True])
def test_pip_install_outside_the_checkout(tmp_path, from_git):
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip, program = tmp_path / "env/bin/pip", tmp_path / "env/bin/dvs"
    cache = {"CARGO_TARGET_DIR": str(ROOT / "target/wheel"), "PYTHONPATH": ""}
    if not from_git:
        run(pip, "wheel", "--no-deps", "-w", tmp_path, ".", env=cache)
    run(
        pip,
        "install",
        f"git+file://{ROOT}" if from_git else next(tmp_path.glob("*.whl")),
        cwd=tmp_path,
        env=cache,
    )
    run(program, "sample", "-n", 10, "--out", "s.npz", cwd=tmp_path, env=cache)
    assert np.array_equal(np.load(tmp_path / "s.npz")["adj"], dvs.sample(dvs.load_model(), 10).adj)
    assert (
        "dvs-sampler[molecules]" in run(program, "sample", status=1, cwd=tmp_path, env=cache).stderr
    )
    run(pip, "install", "dvs-sampler[molecules]", cwd=tmp_path, env=cache)
    assert len(run(program, "sample", cwd=tmp_path, env=cache).stdout.split()) == 10


def test_a_crate_outside_the_checkout_samples(tmp_path):
    run("cargo", "package", "--locked", "--allow-dirty")
    run("cargo", "init", "--name", "outside", "--vcs", "none", cwd=tmp_path)
    run("cargo", "add", "dvs-sampler", "--git", f"file://{ROOT}", cwd=tmp_path)
    sample = (
        (ROOT / "src/gdss/mod.rs")
        .read_text()
        .split("```")[1]
        .replace("//!", "")
        .replace("# Ok", "Ok")
    )
    (tmp_path / "src/main.rs").write_text(f"fn main() -> dvs::Result {{{sample}}}")
    run("cargo", "run", cwd=tmp_path)
