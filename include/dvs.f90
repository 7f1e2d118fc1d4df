! Generated from dvs.h by `make header`. Do not edit.
module dvs
  use, intrinsic :: iso_c_binding
  implicit none

  real(c_double), parameter :: DVS_AUTO = -1e300_c_double
  integer(c_int32_t), parameter :: DVS_STATUS_OK = 0
  integer(c_int32_t), parameter :: DVS_STATUS_INVALID_OPTION = 1
  integer(c_int32_t), parameter :: DVS_STATUS_INVALID_SHAPE = 2
  integer(c_int32_t), parameter :: DVS_STATUS_INVALID_DATA = 3
  integer(c_int32_t), parameter :: DVS_STATUS_INVALID_POINTER = 4
  integer(c_int32_t), parameter :: DVS_STATUS_BUFFER_TOO_SMALL = 5
  integer(c_int32_t), parameter :: DVS_STATUS_INVALID_MODEL = 6
  integer(c_int32_t), parameter :: DVS_STATUS_INVALID_SAVE = 7
  integer(c_int32_t), parameter :: DVS_STATUS_UNSUPPORTED = 8
  integer(c_int32_t), parameter :: DVS_STATUS_STOPPED = 9
  integer(c_int32_t), parameter :: DVS_STATUS_NOT_FINITE = 10
  integer(c_int32_t), parameter :: DVS_STATUS_OVERFLOW = 11
  integer(c_int32_t), parameter :: DVS_STATUS_TOO_STIFF = 12
  integer(c_int32_t), parameter :: DVS_STATUS_STEP_LIMIT = 13
  integer(c_int32_t), parameter :: DVS_STATUS_CLOCK_STALLED = 14
  integer(c_int32_t), parameter :: DVS_STATUS_INTERNAL = 15
  integer(c_int32_t), parameter :: DVS_METHOD_FAST = 0
  integer(c_int32_t), parameter :: DVS_METHOD_PUBLISHED = 1
  integer(c_int32_t), parameter :: DVS_METHOD_DVS_EULER = 2
  integer(c_int32_t), parameter :: DVS_METHOD_DVS_HEUN = 3
  integer(c_int32_t), parameter :: DVS_INSTRUCTION_SET_BEST = 0
  integer(c_int32_t), parameter :: DVS_INSTRUCTION_SET_PORTABLE = 1
  integer(c_int32_t), parameter :: DVS_INSTRUCTION_SET_AVX2 = 2
  integer(c_int32_t), parameter :: DVS_INSTRUCTION_SET_AVX512 = 3
  integer(c_int32_t), parameter :: DVS_INSTRUCTION_SET_NEON = 4
  integer(c_int32_t), parameter :: DVS_SOLVER_EULER = 0
  integer(c_int32_t), parameter :: DVS_SOLVER_HEUN = 1
  integer(c_int32_t), parameter :: DVS_SOLVER_HEUN_QUIET_TRIAL = 2
  integer(c_int32_t), parameter :: DVS_SOLVER_REVERSE_DIFFUSION = 3
  integer(c_int32_t), parameter :: DVS_SOLVER_S4 = 4
  integer(c_int32_t), parameter :: DVS_SOLVER_MERGED = 5
  integer(c_int32_t), parameter :: DVS_SOLVER_AVERAGED = 6
  integer(c_int32_t), parameter :: DVS_EDGES_UNDIRECTED = 0
  integer(c_int32_t), parameter :: DVS_EDGES_DIRECTED = 1
  integer(c_int32_t), parameter :: DVS_EDGES_ABSENT = 2
  integer(c_int32_t), parameter :: DVS_PREDICTION_SCORE = 1
  integer(c_int32_t), parameter :: DVS_PREDICTION_NOISE = 2
  integer(c_int32_t), parameter :: DVS_PREDICTION_CLEAN = 3
  integer(c_int32_t), parameter :: DVS_NODE_RULE_ARGMAX = 0
  integer(c_int32_t), parameter :: DVS_NODE_RULE_FIRST_ABOVE_HALF = 1
  integer(c_int32_t), parameter :: DVS_KIND_LINEAR = 0
  integer(c_int32_t), parameter :: DVS_KIND_COSINE = 1
  integer(c_int32_t), parameter :: DVS_KIND_POLYNOMIAL = 2
  integer(c_int32_t), parameter :: DVS_KIND_GIVEN = 3
  integer(c_int32_t), parameter :: DVS_KIND_VP = 4
  integer(c_int32_t), parameter :: DVS_KIND_SUB_VP = 5
  integer(c_int32_t), parameter :: DVS_KIND_VE = 6
  integer(c_int32_t), parameter :: DVS_KIND_BRIDGE = 7
  integer(c_int32_t), parameter :: DVS_CONTROL_DVS = 0
  integer(c_int32_t), parameter :: DVS_CONTROL_GRID = 1
  integer(c_int32_t), parameter :: DVS_CONTROL_TIMES = 2
  integer(c_int32_t), parameter :: DVS_EDGE_RULE_LEVELS = 0
  integer(c_int32_t), parameter :: DVS_EDGE_RULE_SIGMOID = 1
  integer(c_int32_t), parameter :: DVS_MODEL_SIZE = 512

  type, bind(c) :: dvs_process
    integer(c_int32_t) :: kind = 0
    integer(c_int32_t) :: prediction = 0
    real(c_double) :: low = 0
    real(c_double) :: high = 0
    real(c_double) :: shape = 0
  end type

  type, bind(c) :: dvs_options
    integer(c_size_t) :: size = 0
    type(dvs_process) :: process_x = dvs_process()
    type(dvs_process) :: process_adj = dvs_process()
    integer(c_int64_t) :: seed = 0
    real(c_double) :: start = 0
    real(c_double) :: end = 0
    integer(c_int32_t) :: solver = 0
    integer(c_int32_t) :: control = 0
    integer(c_int32_t) :: steps = 0
    integer(c_int32_t) :: evaluations = 0
    real(c_double) :: rho = 0
    type(c_ptr) :: times = c_null_ptr
    integer(c_size_t) :: time_count = 0
    type(c_ptr) :: preset = c_null_ptr
    real(c_double) :: alpha = 0
    real(c_double) :: beta = 0
    real(c_double) :: gamma = 0
    real(c_double) :: kappa_ref = 0
    real(c_double) :: dt_base = 0
    real(c_double) :: dt_min = 0
    real(c_double) :: dt_max = 0
    real(c_double) :: eps_num = 0
    real(c_double) :: eps_bound = 0
    type(c_ptr) :: active = c_null_ptr
    integer(c_size_t) :: active_count = 0
    real(c_double) :: snr = 0
    real(c_double) :: scale_eps = 0
    integer(c_int32_t) :: corrector_steps = 0
    integer(c_int32_t) :: probability_flow = 0
    integer(c_int32_t) :: denoise = 0
    integer(c_int32_t) :: pooled = 0
    integer(c_int32_t) :: given_noise = 0
    integer(c_int32_t) :: max_steps = 0
    type(c_ptr) :: snapshot_times = c_null_ptr
    integer(c_size_t) :: snapshot_count = 0
    integer(c_int64_t) :: instruction_set = 0
  end type

  type, bind(c) :: dvs_batch
    integer(c_size_t) :: graphs = 0
    integer(c_size_t) :: nodes = 0
    integer(c_size_t) :: features = 0
    integer(c_int32_t) :: edges = 0
    type(c_ptr) :: node_counts = c_null_ptr
    integer(c_int64_t) :: first_index = 0
    type(c_ptr) :: indices = c_null_ptr
  end type

  type, bind(c) :: dvs_error
    integer(c_int32_t) :: status = 0
    type(c_ptr) :: message = c_null_ptr
    integer(c_int64_t) :: graph = 0
    real(c_double) :: time = 0
  end type

  type, bind(c) :: dvs_example_f32
    type(c_ptr) :: t = c_null_ptr
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: adj = c_null_ptr
    type(c_ptr) :: noise_x = c_null_ptr
    type(c_ptr) :: noise_adj = c_null_ptr
    type(c_ptr) :: out_x = c_null_ptr
    type(c_ptr) :: out_adj = c_null_ptr
    type(c_ptr) :: weights_x = c_null_ptr
    type(c_ptr) :: weights_adj = c_null_ptr
    integer(c_int32_t) :: likelihood = 0
  end type

  type, bind(c) :: dvs_example_f64
    type(c_ptr) :: t = c_null_ptr
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: adj = c_null_ptr
    type(c_ptr) :: noise_x = c_null_ptr
    type(c_ptr) :: noise_adj = c_null_ptr
    type(c_ptr) :: out_x = c_null_ptr
    type(c_ptr) :: out_adj = c_null_ptr
    type(c_ptr) :: weights_x = c_null_ptr
    type(c_ptr) :: weights_adj = c_null_ptr
    integer(c_int32_t) :: likelihood = 0
  end type

  type, bind(c) :: dvs_memory
    real(c_double) :: smoothed(2) = 0
    real(c_double) :: scale = 0
    integer(c_int32_t) :: steps = 0
    integer(c_int32_t) :: strikes = 0
  end type

  type, bind(c) :: dvs_observation
    real(c_double) :: s = 0
    real(c_double) :: variation(2) = 0
    real(c_double) :: moved = 0
    real(c_double) :: changed = 0
  end type

  type, bind(c) :: dvs_scales
    real(c_double) :: g = 0
    real(c_double) :: mean = 0
    real(c_double) :: std = 0
  end type

  type, bind(c) :: dvs_stream
    integer(c_int64_t) :: state = 0
    integer(c_int64_t) :: sequence = 0
  end type

  type, bind(c) :: dvs_model_info
    integer(c_size_t) :: features = 0
    integer(c_size_t) :: max_nodes = 0
    integer(c_size_t) :: parameters = 0
    type(c_ptr) :: elements = c_null_ptr
  end type

  type, bind(c) :: dvs_progress
    real(c_double) :: s = 0
    real(c_double) :: dt = 0
    real(c_double) :: variation(2) = 0
    real(c_double) :: smoothed(2) = 0
    real(c_double) :: shortest = 0
    real(c_double) :: longest = 0
    integer(c_int32_t) :: steps = 0
    integer(c_int32_t) :: evaluations = 0
    integer(c_int32_t) :: status = 0
    integer(c_int32_t) :: stepped = 0
  end type

  type, bind(c) :: dvs_arrays_f32
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: adj = c_null_ptr
    type(c_ptr) :: factors_x = c_null_ptr
    type(c_ptr) :: factors_adj = c_null_ptr
    type(c_ptr) :: held_x = c_null_ptr
    type(c_ptr) :: held_adj = c_null_ptr
    integer(c_int32_t) :: per_graph = 0
    type(c_ptr) :: trace = c_null_ptr
    integer(c_size_t) :: trace_rows = 0
    type(c_ptr) :: snapshots_x = c_null_ptr
    type(c_ptr) :: snapshots_adj = c_null_ptr
  end type

  type, bind(c) :: dvs_arrays_f64
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: adj = c_null_ptr
    type(c_ptr) :: factors_x = c_null_ptr
    type(c_ptr) :: factors_adj = c_null_ptr
    type(c_ptr) :: held_x = c_null_ptr
    type(c_ptr) :: held_adj = c_null_ptr
    integer(c_int32_t) :: per_graph = 0
    type(c_ptr) :: trace = c_null_ptr
    integer(c_size_t) :: trace_rows = 0
    type(c_ptr) :: snapshots_x = c_null_ptr
    type(c_ptr) :: snapshots_adj = c_null_ptr
  end type

  type, bind(c) :: dvs_request_f32
    integer(c_size_t) :: graphs = 0
    integer(c_size_t) :: nodes = 0
    integer(c_size_t) :: features = 0
    type(c_ptr) :: node_counts = c_null_ptr
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: adj = c_null_ptr
    type(c_ptr) :: s = c_null_ptr
    type(c_ptr) :: t = c_null_ptr
    type(c_ptr) :: running = c_null_ptr
    type(c_ptr) :: out_x = c_null_ptr
    type(c_ptr) :: out_adj = c_null_ptr
    type(c_ptr) :: g_x = c_null_ptr
    type(c_ptr) :: g_adj = c_null_ptr
    type(c_ptr) :: noise_x = c_null_ptr
    type(c_ptr) :: noise_adj = c_null_ptr
  end type

  type, bind(c) :: dvs_request_f64
    integer(c_size_t) :: graphs = 0
    integer(c_size_t) :: nodes = 0
    integer(c_size_t) :: features = 0
    type(c_ptr) :: node_counts = c_null_ptr
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: adj = c_null_ptr
    type(c_ptr) :: s = c_null_ptr
    type(c_ptr) :: t = c_null_ptr
    type(c_ptr) :: running = c_null_ptr
    type(c_ptr) :: out_x = c_null_ptr
    type(c_ptr) :: out_adj = c_null_ptr
    type(c_ptr) :: g_x = c_null_ptr
    type(c_ptr) :: g_adj = c_null_ptr
    type(c_ptr) :: noise_x = c_null_ptr
    type(c_ptr) :: noise_adj = c_null_ptr
  end type

  interface
    function dvs_version( &
        ) bind(c)
      import
      type(c_ptr) :: dvs_version
    end function
    function dvs_prior_f32( &
        options, batch, x, adj, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      real(c_float), optional :: x(*)
      real(c_float), optional :: adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_prior_f32
    end function
    function dvs_prior_f64( &
        options, batch, x, adj, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      real(c_double), optional :: x(*)
      real(c_double), optional :: adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_prior_f64
    end function
    function dvs_corrupt_f32( &
        options, batch, t, x, adj, noise_x, noise_adj, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      real(c_double), optional :: t(*)
      real(c_float), optional :: x(*)
      real(c_float), optional :: adj(*)
      real(c_float), optional :: noise_x(*)
      real(c_float), optional :: noise_adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_corrupt_f32
    end function
    function dvs_corrupt_f64( &
        options, batch, t, x, adj, noise_x, noise_adj, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      real(c_double), optional :: t(*)
      real(c_double), optional :: x(*)
      real(c_double), optional :: adj(*)
      real(c_double), optional :: noise_x(*)
      real(c_double), optional :: noise_adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_corrupt_f64
    end function
    function dvs_corrupt_discrete_f32( &
        batch, betas, beta_count, steps, seed, x, adj, noise_x, noise_adj, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), optional :: betas(*)
      integer(c_size_t), value :: beta_count
      integer(c_int32_t), optional :: steps(*)
      integer(c_int64_t), value :: seed
      real(c_float), optional :: x(*)
      real(c_float), optional :: adj(*)
      real(c_float), optional :: noise_x(*)
      real(c_float), optional :: noise_adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_corrupt_discrete_f32
    end function
    function dvs_corrupt_discrete_f64( &
        batch, betas, beta_count, steps, seed, x, adj, noise_x, noise_adj, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), optional :: betas(*)
      integer(c_size_t), value :: beta_count
      integer(c_int32_t), optional :: steps(*)
      integer(c_int64_t), value :: seed
      real(c_double), optional :: x(*)
      real(c_double), optional :: adj(*)
      real(c_double), optional :: noise_x(*)
      real(c_double), optional :: noise_adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_corrupt_discrete_f64
    end function
    function dvs_loss_f32( &
        options, batch, example, loss, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_example_f32), optional :: example
      real(c_double), optional :: loss(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_loss_f32
    end function
    function dvs_loss_f64( &
        options, batch, example, loss, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_example_f64), optional :: example
      real(c_double), optional :: loss(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_loss_f64
    end function
    function dvs_decode_edges_f32( &
        batch, adj, rule, cuts, cut_count, levels, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_float), optional :: adj(*)
      integer(c_int32_t), value :: rule
      real(c_double), optional :: cuts(*)
      integer(c_size_t), value :: cut_count
      integer(c_int8_t), optional :: levels(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_decode_edges_f32
    end function
    function dvs_decode_edges_f64( &
        batch, adj, rule, cuts, cut_count, levels, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), optional :: adj(*)
      integer(c_int32_t), value :: rule
      real(c_double), optional :: cuts(*)
      integer(c_size_t), value :: cut_count
      integer(c_int8_t), optional :: levels(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_decode_edges_f64
    end function
    function dvs_decode_nodes_f32( &
        batch, x, rule, classes, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_float), optional :: x(*)
      integer(c_int32_t), value :: rule
      integer(c_int32_t), optional :: classes(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_decode_nodes_f32
    end function
    function dvs_decode_nodes_f64( &
        batch, x, rule, classes, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), optional :: x(*)
      integer(c_int32_t), value :: rule
      integer(c_int32_t), optional :: classes(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_decode_nodes_f64
    end function
    function dvs_controller_next( &
        options, memory, seen, next, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_memory), optional :: memory
      type(dvs_observation), optional :: seen
      real(c_double), optional :: next
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_controller_next
    end function
    function dvs_process_at( &
        process, s, count, scales, error) bind(c)
      import
      type(dvs_process), optional :: process
      real(c_double), optional :: s(*)
      integer(c_size_t), value :: count
      type(dvs_scales), optional :: scales(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_process_at
    end function
    function dvs_streams_init( &
        seed, first_index, count, streams, error) bind(c)
      import
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: first_index
      integer(c_size_t), value :: count
      type(dvs_stream), optional :: streams(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_streams_init
    end function
    function dvs_draw_node_counts( &
        histogram, histogram_length, seed, first_index, count, node_counts, error) bind(c)
      import
      integer(c_int32_t), optional :: histogram(*)
      integer(c_size_t), value :: histogram_length
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: first_index
      integer(c_size_t), value :: count
      integer(c_int32_t), optional :: node_counts(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_draw_node_counts
    end function
    function dvs_variation_f32( &
        batch, previous_x, previous_adj, drift_x, drift_adj, g_x, g_adj, eps_num, scores, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_float), optional :: previous_x(*)
      real(c_float), optional :: previous_adj(*)
      real(c_float), optional :: drift_x(*)
      real(c_float), optional :: drift_adj(*)
      real(c_double), value :: g_x
      real(c_double), value :: g_adj
      real(c_double), value :: eps_num
      real(c_double), optional :: scores(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_variation_f32
    end function
    function dvs_variation_f64( &
        batch, previous_x, previous_adj, drift_x, drift_adj, g_x, g_adj, eps_num, scores, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), optional :: previous_x(*)
      real(c_double), optional :: previous_adj(*)
      real(c_double), optional :: drift_x(*)
      real(c_double), optional :: drift_adj(*)
      real(c_double), value :: g_x
      real(c_double), value :: g_adj
      real(c_double), value :: eps_num
      real(c_double), optional :: scores(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_variation_f64
    end function
    function dvs_step_f32( &
        options, batch, s, dt, x, adj, out_x, out_adj, streams, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      real(c_double), value :: s
      real(c_double), value :: dt
      real(c_float), optional :: x(*)
      real(c_float), optional :: adj(*)
      real(c_float), optional :: out_x(*)
      real(c_float), optional :: out_adj(*)
      type(dvs_stream), optional :: streams(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_step_f32
    end function
    function dvs_step_f64( &
        options, batch, s, dt, x, adj, out_x, out_adj, streams, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      real(c_double), value :: s
      real(c_double), value :: dt
      real(c_double), optional :: x(*)
      real(c_double), optional :: adj(*)
      real(c_double), optional :: out_x(*)
      real(c_double), optional :: out_adj(*)
      type(dvs_stream), optional :: streams(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_step_f64
    end function
    function dvs_heun_correct_f32( &
        batch, dt, x, adj, first_x, first_adj, second_x, second_adj, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), value :: dt
      real(c_float), optional :: x(*)
      real(c_float), optional :: adj(*)
      real(c_float), optional :: first_x(*)
      real(c_float), optional :: first_adj(*)
      real(c_float), optional :: second_x(*)
      real(c_float), optional :: second_adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_heun_correct_f32
    end function
    function dvs_heun_correct_f64( &
        batch, dt, x, adj, first_x, first_adj, second_x, second_adj, error) bind(c)
      import
      type(dvs_batch), optional :: batch
      real(c_double), value :: dt
      real(c_double), optional :: x(*)
      real(c_double), optional :: adj(*)
      real(c_double), optional :: first_x(*)
      real(c_double), optional :: first_adj(*)
      real(c_double), optional :: second_x(*)
      real(c_double), optional :: second_adj(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_heun_correct_f64
    end function
    function dvs_normal_f32( &
        stream, count, draws, error) bind(c)
      import
      type(dvs_stream), optional :: stream
      integer(c_size_t), value :: count
      real(c_float), optional :: draws(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_normal_f32
    end function
    function dvs_normal_f64( &
        stream, count, draws, error) bind(c)
      import
      type(dvs_stream), optional :: stream
      integer(c_size_t), value :: count
      real(c_double), optional :: draws(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_normal_f64
    end function
    function dvs_bundled_model( &
        size) bind(c)
      import
      integer(c_size_t), optional :: size
      type(c_ptr) :: dvs_bundled_model
    end function
    function dvs_model_open( &
        bytes, byte_count, memory, memory_size, model, error) bind(c)
      import
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: byte_count
      type(c_ptr), value :: memory
      integer(c_size_t), value :: memory_size
      type(c_ptr) :: model
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_open
    end function
    function dvs_model_describe( &
        model, info, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_model_info), optional :: info
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_describe
    end function
    function dvs_model_options( &
        model, method, options, options_size, error) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: method
      type(dvs_options), optional :: options
      integer(c_size_t), value :: options_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_options
    end function
    function dvs_model_node_counts( &
        model, seed, first_index, count, node_counts, error) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: first_index
      integer(c_size_t), value :: count
      integer(c_int32_t), optional :: node_counts(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_node_counts
    end function
    function dvs_model_workspace_size_f32( &
        model, options, batch, size, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      integer(c_size_t), optional :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_workspace_size_f32
    end function
    function dvs_model_workspace_size_f64( &
        model, options, batch, size, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      integer(c_size_t), optional :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_workspace_size_f64
    end function
    function dvs_model_sample_f32( &
        model, options, batch, arrays, progress, workspace, workspace_size, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_arrays_f32), optional :: arrays
      type(dvs_progress), optional :: progress(*)
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_sample_f32
    end function
    function dvs_model_sample_f64( &
        model, options, batch, arrays, progress, workspace, workspace_size, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_arrays_f64), optional :: arrays
      type(dvs_progress), optional :: progress(*)
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_sample_f64
    end function
    function dvs_model_evaluate_f32( &
        model, batch, x, adj, running, out_x, out_adj, instruction_set, workspace, workspace_size, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_batch), optional :: batch
      real(c_float), optional :: x(*)
      real(c_float), optional :: adj(*)
      integer(c_int8_t), optional :: running(*)
      real(c_float), optional :: out_x(*)
      real(c_float), optional :: out_adj(*)
      integer(c_int32_t), value :: instruction_set
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_evaluate_f32
    end function
    function dvs_model_evaluate_f64( &
        model, batch, x, adj, running, out_x, out_adj, instruction_set, workspace, workspace_size, error) bind(c)
      import
      type(c_ptr), value :: model
      type(dvs_batch), optional :: batch
      real(c_double), optional :: x(*)
      real(c_double), optional :: adj(*)
      integer(c_int8_t), optional :: running(*)
      real(c_double), optional :: out_x(*)
      real(c_double), optional :: out_adj(*)
      integer(c_int32_t), value :: instruction_set
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_model_evaluate_f64
    end function
    function dvs_options_init( &
        options, size, error) bind(c)
      import
      type(dvs_options), optional :: options
      integer(c_size_t), value :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_options_init
    end function
    function dvs_has_instruction_set( &
        instruction_set) bind(c)
      import
      integer(c_int32_t), value :: instruction_set
      integer(c_int32_t) :: dvs_has_instruction_set
    end function
    function dvs_workspace_size_f32( &
        options, batch, size, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      integer(c_size_t), optional :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_workspace_size_f32
    end function
    function dvs_workspace_size_f64( &
        options, batch, size, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      integer(c_size_t), optional :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_workspace_size_f64
    end function
    function dvs_solve_f32( &
        options, batch, arrays, drift, user, progress, workspace, workspace_size, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_arrays_f32), optional :: arrays
      type(c_funptr), value :: drift
      type(c_ptr), value :: user
      type(dvs_progress), optional :: progress(*)
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_solve_f32
    end function
    function dvs_solve_f64( &
        options, batch, arrays, drift, user, progress, workspace, workspace_size, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_arrays_f64), optional :: arrays
      type(c_funptr), value :: drift
      type(c_ptr), value :: user
      type(dvs_progress), optional :: progress(*)
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_solve_f64
    end function
    function dvs_sampler_init_f32( &
        options, batch, arrays, workspace, workspace_size, sampler, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_arrays_f32), optional :: arrays
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(c_ptr) :: sampler
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_init_f32
    end function
    function dvs_sampler_init_f64( &
        options, batch, arrays, workspace, workspace_size, sampler, error) bind(c)
      import
      type(dvs_options), optional :: options
      type(dvs_batch), optional :: batch
      type(dvs_arrays_f64), optional :: arrays
      type(c_ptr), value :: workspace
      integer(c_size_t), value :: workspace_size
      type(c_ptr) :: sampler
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_init_f64
    end function
    function dvs_sampler_run_f32( &
        sampler, drift, hook, user, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(c_funptr), value :: drift
      type(c_funptr), value :: hook
      type(c_ptr), value :: user
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_run_f32
    end function
    function dvs_sampler_run_f64( &
        sampler, drift, hook, user, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(c_funptr), value :: drift
      type(c_funptr), value :: hook
      type(c_ptr), value :: user
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_run_f64
    end function
    function dvs_sampler_request_f32( &
        sampler, request, is_running, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(dvs_request_f32), optional :: request
      integer(c_int32_t), optional :: is_running
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_request_f32
    end function
    function dvs_sampler_request_f64( &
        sampler, request, is_running, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(dvs_request_f64), optional :: request
      integer(c_int32_t), optional :: is_running
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_request_f64
    end function
    function dvs_sampler_advance_f32( &
        sampler, out_x, out_adj, is_running, error) bind(c)
      import
      type(c_ptr), value :: sampler
      real(c_float), optional :: out_x(*)
      real(c_float), optional :: out_adj(*)
      integer(c_int32_t), optional :: is_running
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_advance_f32
    end function
    function dvs_sampler_advance_f64( &
        sampler, out_x, out_adj, is_running, error) bind(c)
      import
      type(c_ptr), value :: sampler
      real(c_double), optional :: out_x(*)
      real(c_double), optional :: out_adj(*)
      integer(c_int32_t), optional :: is_running
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_advance_f64
    end function
    function dvs_sampler_progress_f32( &
        sampler, progress, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(dvs_progress), optional :: progress(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_progress_f32
    end function
    function dvs_sampler_progress_f64( &
        sampler, progress, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(dvs_progress), optional :: progress(*)
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_progress_f64
    end function
    function dvs_sampler_check_edit_f32( &
        sampler, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_check_edit_f32
    end function
    function dvs_sampler_check_edit_f64( &
        sampler, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_check_edit_f64
    end function
    function dvs_sampler_extend_f32( &
        sampler, end, error) bind(c)
      import
      type(c_ptr), value :: sampler
      real(c_double), value :: end
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_extend_f32
    end function
    function dvs_sampler_extend_f64( &
        sampler, end, error) bind(c)
      import
      type(c_ptr), value :: sampler
      real(c_double), value :: end
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_extend_f64
    end function
    function dvs_sampler_save_f32( &
        sampler, bytes, size, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(c_ptr), value :: bytes
      integer(c_size_t), optional :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_save_f32
    end function
    function dvs_sampler_save_f64( &
        sampler, bytes, size, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(c_ptr), value :: bytes
      integer(c_size_t), optional :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_save_f64
    end function
    function dvs_sampler_restore_f32( &
        sampler, bytes, size, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_restore_f32
    end function
    function dvs_sampler_restore_f64( &
        sampler, bytes, size, error) bind(c)
      import
      type(c_ptr), value :: sampler
      type(c_ptr), value :: bytes
      integer(c_size_t), value :: size
      type(dvs_error), optional :: error
      integer(c_int32_t) :: dvs_sampler_restore_f64
    end function
  end interface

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
  end function
end module
