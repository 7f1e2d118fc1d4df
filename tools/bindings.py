"""Generates the C header from the Rust source, and the Python and Fortran bindings from the header.

With --check it writes nothing, and fails if a committed file is stale.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "Generated from dvs.h by `make header`. Do not edit."

# C type: (ctypes, Fortran). Fortran has no unsigned integers, so it takes those of the same width.
TYPES = {
    "double": ("c_double", "real(c_double)"),
    "float": ("c_float", "real(c_float)"),
    "size_t": ("c_size_t", "integer(c_size_t)"),
    "uint8_t": ("c_uint8", "integer(c_int8_t)"),
    "int32_t": ("c_int32", "integer(c_int32_t)"),
    "dvs_status": ("c_int32", "integer(c_int32_t)"),
    "uint32_t": ("c_uint32", "integer(c_int32_t)"),
    "int64_t": ("c_int64", "integer(c_int64_t)"),
    "uint64_t": ("c_uint64", "integer(c_int64_t)"),
}


@dataclass
class Declaration:
    """A struct's field, a parameter, or a function's name and result."""

    base: str
    stars: int
    name: str
    length: str | None

    @classmethod
    def parse(cls, text: str) -> "Declaration":
        bare = re.sub(r"\b(const|struct) ", "", text).strip()
        match = re.fullmatch(r"(\w+) (\**)(\w+)(?:\[(\d+)\])?", bare)
        assert match, text
        return cls(match[1], len(match[2]), match[3], match[4])


class Header:
    def __init__(self, text: str) -> None:
        code = re.sub(r"//.*", "", text)
        self.constants = re.findall(r"^ +(DVS_\w+) = (\d+),", code, re.M)
        self.constants += re.findall(r"^#define (DVS_\w+) (\d+)$", code, re.M)
        self.auto = re.findall(r"#define DVS_AUTO \((.*)\)", code)[0]
        self.structs = {
            name: [Declaration.parse(field) for field in body.split(";")[:-1]]
            for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", code, re.S)
        }
        self.functions = [
            (
                Declaration.parse(head),
                [Declaration.parse(p) for p in rest.split(",") if p != "void"],
            )
            for head, rest in re.findall(r"^([\w *]+\bdvs_\w+)\(([^()]*)\);", code, re.M)
        ]


def c_header() -> str:
    """cbindgen expands no macros and resolves no aliases, so it is given source without them."""
    expand = "cargo rustc -q --lib --features ffi --profile check --target-dir target/expand"
    environment = os.environ | {"RUSTC_BOOTSTRAP": "1"}
    source = subprocess.check_output(
        [*expand.split(), "--", "-Zunpretty=expanded"], cwd=ROOT, env=environment, text=True
    )
    source = re.sub(
        r"fn\s+dvs_\w+_(f32|f64)\([^{]*", lambda m: re.sub(r"\bT\b", m[1], m[0]), source
    )
    with tempfile.NamedTemporaryFile("w", suffix=".rs") as file:
        file.write(source)
        file.flush()
        command = ["cbindgen", "-q", "-c", "cbindgen.toml", file.name]
        return subprocess.check_output(command, cwd=ROOT, text=True)


def python(header: Header) -> str:
    def ctype(item: Declaration) -> str:
        if item.stars or item.base.startswith(("dvs_drift", "dvs_hook")):
            return "c.c_char_p" if item.base == "char" else "c.c_void_p"
        name = f"c.{TYPES[item.base][0]}" if item.base in TYPES else item.base
        return f"{name} * {item.length}" if item.length else name

    lines = [f'"""{NOTICE}"""', "", "# fmt: off", "# ruff: noqa: E501", "import ctypes as c", ""]
    lines += [
        f"DVS_AUTO = {header.auto}",
        *(f"{name} = {value}" for name, value in header.constants),
    ]
    for name, fields in header.structs.items():
        lines += ["", "", f"class {name}(c.Structure):", "    _fields_ = ("]
        lines += [*(f'        ("{field.name}", {ctype(field)}),' for field in fields), "    )"]
    lines += ["", "", "FUNCTIONS: dict[str, tuple[type, list[type]]] = {"]
    for head, parameters in header.functions:
        lines.append(f'    "{head.name}": ({ctype(head)}, [{", ".join(map(ctype, parameters))}]),')
    return "\n".join([*lines, "}", ""])


def fortran(header: Header) -> str:
    def value(item: Declaration) -> str:
        if item.stars:
            return "type(c_ptr)"
        if item.base.startswith(("dvs_drift", "dvs_hook")):
            return "type(c_funptr)"
        return TYPES[item.base][1] if item.base in TYPES else f"type({item.base})"

    def field(item: Declaration) -> str:
        zero = "c_null_ptr" if item.stars else "0" if item.base in TYPES else f"{item.base}()"
        return (
            f"    {value(item)} :: {item.name}{f'({item.length})' if item.length else ''} = {zero}"
        )

    def parameter(item: Declaration) -> str:
        """Pointers become what Fortran passes by reference; an absent argument is null."""
        element = Declaration(item.base, item.stars - 1, item.name, None)
        if item.stars == 2:
            return f"type(c_ptr) :: {item.name}"
        if item.stars and item.base == "char":
            return f"character(kind=c_char), optional :: {item.name}(*)"
        if item.stars and (item.base in TYPES or item.base in header.structs):
            one = item.name in SCALARS or (item.base in header.structs and item.name not in ARRAYS)
            return f"{value(element)}, optional :: {item.name}{'' if one else '(*)'}"
        return f"{value(item)}, value :: {item.name}"

    lines = [
        f"! {NOTICE}",
        "module dvs",
        "  use, intrinsic :: iso_c_binding",
        "  implicit none",
        "",
    ]
    lines.append(f"  real(c_double), parameter :: DVS_AUTO = {header.auto}_c_double")
    lines += [
        f"  integer(c_int32_t), parameter :: {name} = {number}" for name, number in header.constants
    ]
    for name, fields in header.structs.items():
        lines += ["", f"  type, bind(c) :: {name}", *map(field, fields), "  end type"]
    lines += ["", "  interface"]
    for head, parameters in header.functions:
        names = ", ".join(p.name for p in parameters)
        lines += [f"    function {head.name}( &", f"        {names}) bind(c)", "      import"]
        lines += [f"      {parameter(p)}" for p in parameters]
        lines += [f"      {value(head)} :: {head.name}", "    end function"]
    return "\n".join([*lines, "  end interface", FORTRAN_MESSAGE, "end module", ""])


FORTRAN_MESSAGE = """
contains
  ! An error's message, as a Fortran string.
  function dvs_message(error) result(text)
    type(dvs_error), intent(in) :: error
    character(len=:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ''
    if (.not. c_associated(error%message)) return
    call c_f_pointer(error%message, letters, [1024])
    do while (letters(len(text) + 1) /= c_null_char)
      text = text // letters(len(text) + 1)
    end do
  end function"""

# C does not say whether a pointer is to one value or to many. These are the exceptions to the
# rule that structs come singly and numbers in arrays.
SCALARS = {"size", "next", "is_running"}
ARRAYS = {"progress", "streams", "scales"}


def main() -> None:
    text = c_header()
    header = Header(text)
    files = {
        "include/dvs.h": text,
        "python/dvs/_abi.py": python(header),
        "include/dvs.f90": fortran(header),
    }
    for name, content in files.items():
        if "--check" not in sys.argv:
            (ROOT / name).write_text(content)
        elif (ROOT / name).read_text() != content:
            sys.exit(f"{name} is stale: run `make header`")


if __name__ == "__main__":
    main()
