"""Generated from dvs.h by `make header`. Do not edit."""

# fmt: off
# ruff: noqa: E501
import ctypes as c

DVS_AUTO = -1e300
DVS_STATUS_OK = 0
DVS_STATUS_INVALID_OPTION = 1
DVS_STATUS_INVALID_SHAPE = 2
DVS_STATUS_INVALID_DATA = 3
DVS_STATUS_INVALID_POINTER = 4
DVS_STATUS_BUFFER_TOO_SMALL = 5
DVS_STATUS_INVALID_MODEL = 6
DVS_STATUS_INVALID_SAVE = 7
DVS_STATUS_UNSUPPORTED = 8
DVS_STATUS_STOPPED = 9
DVS_STATUS_NOT_FINITE = 10
DVS_STATUS_OVERFLOW = 11
DVS_STATUS_TOO_STIFF = 12
DVS_STATUS_STEP_LIMIT = 13
DVS_STATUS_CLOCK_STALLED = 14
DVS_STATUS_INTERNAL = 15
DVS_METHOD_FAST = 0
DVS_METHOD_PUBLISHED = 1
DVS_METHOD_DVS_EULER = 2
DVS_METHOD_DVS_HEUN = 3
DVS_INSTRUCTION_SET_BEST = 0
DVS_INSTRUCTION_SET_PORTABLE = 1
DVS_INSTRUCTION_SET_AVX2 = 2
DVS_INSTRUCTION_SET_AVX512 = 3
DVS_INSTRUCTION_SET_NEON = 4
DVS_SOLVER_EULER = 0
DVS_SOLVER_HEUN = 1
DVS_SOLVER_HEUN_QUIET_TRIAL = 2
DVS_SOLVER_REVERSE_DIFFUSION = 3
DVS_SOLVER_S4 = 4
DVS_SOLVER_MERGED = 5
DVS_SOLVER_AVERAGED = 6
DVS_EDGES_UNDIRECTED = 0
DVS_EDGES_DIRECTED = 1
DVS_EDGES_ABSENT = 2
DVS_PREDICTION_SCORE = 1
DVS_PREDICTION_NOISE = 2
DVS_PREDICTION_CLEAN = 3
DVS_NODE_RULE_ARGMAX = 0
DVS_NODE_RULE_FIRST_ABOVE_HALF = 1
DVS_KIND_LINEAR = 0
DVS_KIND_COSINE = 1
DVS_KIND_POLYNOMIAL = 2
DVS_KIND_GIVEN = 3
DVS_KIND_VP = 4
DVS_KIND_SUB_VP = 5
DVS_KIND_VE = 6
DVS_KIND_BRIDGE = 7
DVS_CONTROL_DVS = 0
DVS_CONTROL_GRID = 1
DVS_CONTROL_TIMES = 2
DVS_EDGE_RULE_LEVELS = 0
DVS_EDGE_RULE_SIGMOID = 1
DVS_MODEL_SIZE = 512


class dvs_process(c.Structure):
    _fields_ = (
        ("kind", c.c_uint32),
        ("prediction", c.c_uint32),
        ("low", c.c_double),
        ("high", c.c_double),
        ("shape", c.c_double),
    )


class dvs_options(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("process_x", dvs_process),
        ("process_adj", dvs_process),
        ("seed", c.c_uint64),
        ("start", c.c_double),
        ("end", c.c_double),
        ("solver", c.c_uint32),
        ("control", c.c_uint32),
        ("steps", c.c_uint32),
        ("evaluations", c.c_uint32),
        ("rho", c.c_double),
        ("times", c.c_void_p),
        ("time_count", c.c_size_t),
        ("preset", c.c_char_p),
        ("alpha", c.c_double),
        ("beta", c.c_double),
        ("gamma", c.c_double),
        ("kappa_ref", c.c_double),
        ("dt_base", c.c_double),
        ("dt_min", c.c_double),
        ("dt_max", c.c_double),
        ("eps_num", c.c_double),
        ("eps_bound", c.c_double),
        ("active", c.c_void_p),
        ("active_count", c.c_size_t),
        ("snr", c.c_double),
        ("scale_eps", c.c_double),
        ("corrector_steps", c.c_uint32),
        ("probability_flow", c.c_int32),
        ("denoise", c.c_int32),
        ("pooled", c.c_int32),
        ("given_noise", c.c_int32),
        ("max_steps", c.c_uint32),
        ("snapshot_times", c.c_void_p),
        ("snapshot_count", c.c_size_t),
        ("instruction_set", c.c_uint64),
    )


class dvs_batch(c.Structure):
    _fields_ = (
        ("graphs", c.c_size_t),
        ("nodes", c.c_size_t),
        ("features", c.c_size_t),
        ("edges", c.c_uint32),
        ("node_counts", c.c_void_p),
        ("first_index", c.c_uint64),
        ("indices", c.c_void_p),
    )


class dvs_error(c.Structure):
    _fields_ = (
        ("status", c.c_int32),
        ("message", c.c_char_p),
        ("graph", c.c_int64),
        ("time", c.c_double),
    )


class dvs_example_f32(c.Structure):
    _fields_ = (
        ("t", c.c_void_p),
        ("x", c.c_void_p),
        ("adj", c.c_void_p),
        ("noise_x", c.c_void_p),
        ("noise_adj", c.c_void_p),
        ("out_x", c.c_void_p),
        ("out_adj", c.c_void_p),
        ("weights_x", c.c_void_p),
        ("weights_adj", c.c_void_p),
        ("likelihood", c.c_int32),
    )


class dvs_example_f64(c.Structure):
    _fields_ = (
        ("t", c.c_void_p),
        ("x", c.c_void_p),
        ("adj", c.c_void_p),
        ("noise_x", c.c_void_p),
        ("noise_adj", c.c_void_p),
        ("out_x", c.c_void_p),
        ("out_adj", c.c_void_p),
        ("weights_x", c.c_void_p),
        ("weights_adj", c.c_void_p),
        ("likelihood", c.c_int32),
    )


class dvs_memory(c.Structure):
    _fields_ = (
        ("smoothed", c.c_double * 2),
        ("scale", c.c_double),
        ("steps", c.c_uint32),
        ("strikes", c.c_uint32),
    )


class dvs_observation(c.Structure):
    _fields_ = (
        ("s", c.c_double),
        ("variation", c.c_double * 2),
        ("moved", c.c_double),
        ("changed", c.c_double),
    )


class dvs_scales(c.Structure):
    _fields_ = (
        ("g", c.c_double),
        ("mean", c.c_double),
        ("std", c.c_double),
    )


class dvs_stream(c.Structure):
    _fields_ = (
        ("state", c.c_uint64),
        ("sequence", c.c_uint64),
    )


class dvs_model_info(c.Structure):
    _fields_ = (
        ("features", c.c_size_t),
        ("max_nodes", c.c_size_t),
        ("parameters", c.c_size_t),
        ("elements", c.c_void_p),
    )


class dvs_progress(c.Structure):
    _fields_ = (
        ("s", c.c_double),
        ("dt", c.c_double),
        ("variation", c.c_double * 2),
        ("smoothed", c.c_double * 2),
        ("shortest", c.c_double),
        ("longest", c.c_double),
        ("steps", c.c_uint32),
        ("evaluations", c.c_uint32),
        ("status", c.c_int32),
        ("stepped", c.c_uint32),
    )


class dvs_arrays_f32(c.Structure):
    _fields_ = (
        ("x", c.c_void_p),
        ("adj", c.c_void_p),
        ("factors_x", c.c_void_p),
        ("factors_adj", c.c_void_p),
        ("held_x", c.c_void_p),
        ("held_adj", c.c_void_p),
        ("per_graph", c.c_int32),
        ("trace", c.c_void_p),
        ("trace_rows", c.c_size_t),
        ("snapshots_x", c.c_void_p),
        ("snapshots_adj", c.c_void_p),
    )


class dvs_arrays_f64(c.Structure):
    _fields_ = (
        ("x", c.c_void_p),
        ("adj", c.c_void_p),
        ("factors_x", c.c_void_p),
        ("factors_adj", c.c_void_p),
        ("held_x", c.c_void_p),
        ("held_adj", c.c_void_p),
        ("per_graph", c.c_int32),
        ("trace", c.c_void_p),
        ("trace_rows", c.c_size_t),
        ("snapshots_x", c.c_void_p),
        ("snapshots_adj", c.c_void_p),
    )


class dvs_request_f32(c.Structure):
    _fields_ = (
        ("graphs", c.c_size_t),
        ("nodes", c.c_size_t),
        ("features", c.c_size_t),
        ("node_counts", c.c_void_p),
        ("x", c.c_void_p),
        ("adj", c.c_void_p),
        ("s", c.c_void_p),
        ("t", c.c_void_p),
        ("running", c.c_void_p),
        ("out_x", c.c_void_p),
        ("out_adj", c.c_void_p),
        ("g_x", c.c_void_p),
        ("g_adj", c.c_void_p),
        ("noise_x", c.c_void_p),
        ("noise_adj", c.c_void_p),
    )


class dvs_request_f64(c.Structure):
    _fields_ = (
        ("graphs", c.c_size_t),
        ("nodes", c.c_size_t),
        ("features", c.c_size_t),
        ("node_counts", c.c_void_p),
        ("x", c.c_void_p),
        ("adj", c.c_void_p),
        ("s", c.c_void_p),
        ("t", c.c_void_p),
        ("running", c.c_void_p),
        ("out_x", c.c_void_p),
        ("out_adj", c.c_void_p),
        ("g_x", c.c_void_p),
        ("g_adj", c.c_void_p),
        ("noise_x", c.c_void_p),
        ("noise_adj", c.c_void_p),
    )


FUNCTIONS: dict[str, tuple[type, list[type]]] = {
    "dvs_version": (c.c_char_p, []),
    "dvs_prior_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_prior_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_corrupt_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_corrupt_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_corrupt_discrete_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p, c.c_uint64, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_corrupt_discrete_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p, c.c_uint64, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_loss_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_loss_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_decode_edges_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_uint32, c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_decode_edges_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_uint32, c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_decode_nodes_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_uint32, c.c_void_p, c.c_void_p]),
    "dvs_decode_nodes_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_uint32, c.c_void_p, c.c_void_p]),
    "dvs_controller_next": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_process_at": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_streams_init": (c.c_int32, [c.c_uint64, c.c_uint64, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_draw_node_counts": (c.c_int32, [c.c_void_p, c.c_size_t, c.c_uint64, c.c_uint64, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_variation_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_double, c.c_double, c.c_double, c.c_void_p, c.c_void_p]),
    "dvs_variation_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_double, c.c_double, c.c_double, c.c_void_p, c.c_void_p]),
    "dvs_step_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_double, c.c_double, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_step_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_double, c.c_double, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_heun_correct_f32": (c.c_int32, [c.c_void_p, c.c_double, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_heun_correct_f64": (c.c_int32, [c.c_void_p, c.c_double, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_normal_f32": (c.c_int32, [c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_normal_f64": (c.c_int32, [c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_bundled_model": (c.c_void_p, [c.c_void_p]),
    "dvs_model_open": (c.c_int32, [c.c_void_p, c.c_size_t, c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_model_describe": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_model_options": (c.c_int32, [c.c_void_p, c.c_uint32, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_model_node_counts": (c.c_int32, [c.c_void_p, c.c_uint64, c.c_uint64, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_model_workspace_size_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_model_workspace_size_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_model_sample_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_model_sample_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_model_evaluate_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_uint32, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_model_evaluate_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_uint32, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_options_init": (c.c_int32, [c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_has_instruction_set": (c.c_int32, [c.c_uint32]),
    "dvs_workspace_size_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_workspace_size_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_solve_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_solve_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_sampler_init_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_sampler_init_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p, c.c_void_p]),
    "dvs_sampler_run_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_run_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_request_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_request_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_advance_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_advance_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_progress_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_progress_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_check_edit_f32": (c.c_int32, [c.c_void_p, c.c_void_p]),
    "dvs_sampler_check_edit_f64": (c.c_int32, [c.c_void_p, c.c_void_p]),
    "dvs_sampler_extend_f32": (c.c_int32, [c.c_void_p, c.c_double, c.c_void_p]),
    "dvs_sampler_extend_f64": (c.c_int32, [c.c_void_p, c.c_double, c.c_void_p]),
    "dvs_sampler_save_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_save_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_void_p, c.c_void_p]),
    "dvs_sampler_restore_f32": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p]),
    "dvs_sampler_restore_f64": (c.c_int32, [c.c_void_p, c.c_void_p, c.c_size_t, c.c_void_p]),
}
