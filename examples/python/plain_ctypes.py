"""Samples one molecule with ctypes and libdvs alone. Usage: plain_ctypes.py path/to/libdvs.so"""

import ctypes as c
import sys


class Batch(c.Structure):
    _fields_ = (
        ("graphs", c.c_size_t),
        ("nodes", c.c_size_t),
        ("features", c.c_size_t),
        ("edges", c.c_uint32),
        ("node_counts", c.c_void_p),
        ("first_index", c.c_uint64),
        ("indices", c.c_void_p),
    )


dvs = c.CDLL(sys.argv[1])
dvs.dvs_bundled_model.restype = c.c_void_p


def call(name: str, *arguments: object) -> None:
    if status := getattr(dvs, name)(*arguments, None):
        sys.exit(f"{name} failed with status {status}")


size, model, memory = c.c_size_t(), c.c_void_p(), c.create_string_buffer(512)
file = c.c_void_p(dvs.dvs_bundled_model(c.byref(size)))
call("dvs_model_open", file, size, memory, c.c_size_t(len(memory)), c.byref(model))

# dvs_options, which needs declaring only to change a field. The size is that of version 0.1.
options = (c.c_uint64 * 37)()
call("dvs_model_options", model, 0, options, c.c_size_t(c.sizeof(options)))

x, adj, batch = (c.c_float * 4 * 9)(), (c.c_float * 9 * 9)(), c.byref(Batch(1, 9, 4))
arrays = (c.c_void_p * 11)(c.addressof(x), c.addressof(adj))  # dvs_arrays_f32, the rest null
call("dvs_model_workspace_size_f32", model, options, batch, c.byref(size))
call(
    "dvs_model_sample_f32",
    model,
    options,
    batch,
    arrays,
    None,
    c.create_string_buffer(size.value),
    size,
)

for atom, row in zip(x, adj, strict=True):
    print("CNOF"[list(atom).index(max(atom))], *(round(order) for order in row))
