// Problems on which samplers tend to go wrong, each against its known answer.
#include <math.h>

#include "support.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(k, count) for (size_t k = 0; k < (size_t)(count); k++)

typedef struct {
  dvs_batch batch;
  size_t x_length, length;
  real *z;  // X, then A
  dvs_progress *progress;
} Graphs;

static Graphs zeros(dvs_batch batch) {
  size_t rows = batch.graphs * batch.nodes, x_length = rows * batch.features;
  size_t length = x_length + (batch.edges == DVS_EDGES_ABSENT ? 0 : rows * batch.nodes);
  return (Graphs){batch, x_length, length, NEW(real, length), NEW(dvs_progress, batch.graphs)};
}

static Graphs vector(size_t length, real value) {
  Graphs g = zeros((dvs_batch){.graphs = 1, .nodes = 1, .features = length, .edges = DVS_EDGES_ABSENT});
  EACH(k, length) g.z[k] = value;
  return g;
}

static Graphs from_prior(const dvs_options *options, dvs_batch batch) {
  Graphs g = zeros(batch);
  OK(F(dvs_prior), options, &batch, g.z, g.z + g.x_length);
  return g;
}

static void release(Graphs g) { free(g.z), free(g.progress); }
static real *x_of(Graphs g, size_t graph) { return g.z + graph * g.batch.nodes * g.batch.features; }
static real *adj_of(Graphs g, size_t graph) { return g.z + g.x_length + graph * g.batch.nodes * g.batch.nodes; }
static int same(const real *a, const real *b, size_t length) { return !memcmp(a, b, length * sizeof *a); }

// Whether graph i of `a` and graph j of `b` agree on their first n nodes.
static int same_graph(Graphs a, size_t i, Graphs b, size_t j, size_t n) {
  EACH(row, n) if (!same(adj_of(a, i) + row * a.batch.nodes, adj_of(b, j) + row * b.batch.nodes, n)) return 0;
  return same(x_of(a, i), x_of(b, j), n * a.batch.features);
}

static double mean_product(const real *a, const real *b, size_t length) {
  double sum = 0;
  EACH(k, length) sum += (double)a[k] * b[k];
  return sum / length;
}

static dvs_status solve(const dvs_options *options, Graphs g, F(dvs_drift) drift, void *user, dvs_error *why) {
  size_t size;
  dvs_status status = F(dvs_workspace_size)(options, &g.batch, &size, why);
  if (status) return status;
  char *workspace = malloc(size);
  F(dvs_arrays) arrays = {.x = g.z, .adj = g.z + g.x_length};
  status = F(dvs_solve)(options, &g.batch, &arrays, drift, user, g.progress, workspace, size, why);
  free(workspace);
  return status;
}

static dvs_options uniform(uint32_t steps, dvs_options options) {
  options.control = DVS_CONTROL_GRID, options.steps = steps;
  return options;
}

static dvs_options with_process(dvs_process process) {
  dvs_options options = with_noise(0);
  options.process_x = options.process_adj = process;
  return options;
}

static const dvs_process VP = {DVS_KIND_VP, DVS_PREDICTION_CLEAN, 0.1, 1, 0},
                         VE = {DVS_KIND_VE, DVS_PREDICTION_CLEAN, 0.1, 1, 0},
                         BROWNIAN = {DVS_KIND_BRIDGE, 0, 1, 0.5, 0}, OU = {DVS_KIND_BRIDGE, 0, 1, 0.5, 1};

static int suits(uint32_t solver, dvs_process process) {
  return process.kind != DVS_KIND_BRIDGE || solver <= DVS_SOLVER_HEUN_QUIET_TRIAL || solver == DVS_SOLVER_MERGED;
}

static int32_t apply(const F(dvs_request) * r, double (*f)(double z, double c), double c) {
  size_t rows = r->graphs * r->nodes;
  EACH(k, rows * r->features) r->out_x[k] = f(r->x[k], c);
  EACH(k, r->out_adj ? rows * r->nodes : 0) r->out_adj[k] = f(r->adj[k], c);
  return 0;
}
static double just(double z, double c) { return (void)z, c; }
static double times(double z, double c) { return c * z; }
static double squashed(double z, double c) { return 0.5 + 0.5 * c * (z - 0.5) / (1 + c * fabs(z - 0.5)); }

// `user` points to the value, or is null for 0.
static int32_t constant(const F(dvs_request) * r, void *user) { return apply(r, just, user ? *(double *)user : 0); }
static int32_t linear(const F(dvs_request) * r, void *slope) { return apply(r, times, *(double *)slope); }
// A guess at data that lie between 0 and 1.
static int32_t guess(const F(dvs_request) * r, void *user) { return (void)user, apply(r, squashed, 8); }

static void a_sample_is_the_same_in_any_company(void) {
  dvs_options options = with_process(VP);
  options.evaluations = 12, options.corrector_steps = 1;
  const uint64_t shuffled[] = {8, 30, 5, 0};
  const uint32_t counts[] = {7, 2, 4, 5};
  Graphs runs[] = {
      from_prior(&options, (dvs_batch){.graphs = 1, .nodes = 4, .features = 3, .first_index = 5}),
      from_prior(&options, (dvs_batch){.graphs = 37, .nodes = 4, .features = 3}),
      from_prior(&options, (dvs_batch){.graphs = 4, .nodes = 7, .features = 3, .node_counts = counts, .indices = shuffled})};
  EACH(k, 3) OK(solve, &options, runs[k], guess, NULL);
  EXPECT(same_graph(runs[0], 0, runs[1], 5, 4) && same_graph(runs[0], 0, runs[2], 2, 4));
  EXPECT(!same_graph(runs[0], 0, runs[1], 6, 4));
  EACH(k, 3) release(runs[k]);
}

static void seeds_neighbours_and_parts_share_no_noise(void) {
  enum { N = 40, LENGTH = N * N };
  Graphs runs[3];
  const real *series[3 * 6];
  EACH(seed, 3) {
    dvs_options options = uniform(1, with_noise(1));
    options.seed = seed;
    runs[seed] = zeros((dvs_batch){.graphs = 3, .nodes = N, .features = N, .edges = DVS_EDGES_DIRECTED});
    OK(solve, &options, runs[seed], constant, NULL);
    EACH(k, 6) series[6 * seed + k] = runs[seed].z + k * LENGTH;
  }
  EACH(i, COUNT(series)) EACH(j, i + 1) {
    double product = mean_product(series[i], series[j], LENGTH);
    NEAR(product, i == j, 4.5 * sqrt(1 + (i == j)) / N);
  }
  EACH(seed, 3) release(runs[seed]);
}

static void every_solver_is_bounded_on_very_few_steps_and_nodes(void) {
  const dvs_process processes[] = {VP, VE, BROWNIAN, OU};
  const uint32_t counts[] = {2, 3};
  EACH(p, COUNT(processes)) EACH(solver, DVS_SOLVER_AVERAGED + 1) EACH(n, suits(solver, processes[p]) ? 40 : 0) {
    dvs_options options = with_process(processes[p]);
    options.solver = solver, options.steps = n + 1, options.snr = 0.2, options.scale_eps = 0.7;
    options.corrector_steps = solver == DVS_SOLVER_EULER;
    Graphs g = from_prior(&options, (dvs_batch){.graphs = 2, .nodes = 3, .features = 2, .node_counts = counts});
    OK(solve, &options, g, guess, NULL);
    EACH(k, g.length) EXPECT(options.steps < 5 ? isfinite(g.z[k]) : g.z[k] > -3 && g.z[k] < 4);
    release(g);
  }
}

typedef struct {
  int early_calls;
  real last;
} Draws;

static int32_t guess_with_draws(const F(dvs_request) * r, void *user) {
  Draws *draws = user;
  r->noise_x[0] = draws->early_calls-- > 0 ? (real)0.3 : draws->last;
  return guess(r, NULL);
}

static void a_denoised_end_does_not_depend_on_the_last_draw(void) {
  const dvs_process processes[] = {VP, VE, OU};
  EACH(p, COUNT(processes)) EACH(solver, DVS_SOLVER_MERGED + 1) EACH(noisy, 2) {
    if (!suits(solver, processes[p])) continue;
    dvs_options options = uniform(3, with_process(processes[p]));
    options.solver = solver, options.given_noise = 1, options.denoise = noisy ? 0 : -1;
    int stages = solver == DVS_SOLVER_HEUN || solver == DVS_SOLVER_HEUN_QUIET_TRIAL ? 2 : 1;
    Graphs a = vector(1, 0.25), b = vector(1, 0.25);
    OK(solve, &options, a, guess_with_draws, (&(Draws){2 * stages, 1}));
    OK(solve, &options, b, guess_with_draws, (&(Draws){2 * stages, -2}));
    EXPECT(same(a.z, b.z, 1) == !noisy);
    release(a), release(b);
  }
}

static void a_thousandth_takes_a_thousand_steps_with_no_sliver(void) {
  dvs_options options = with_noise(1);
  options.dt_min = options.dt_max = 1e-3;
  EACH(strict, 2) {
    options.eps_bound = strict ? 0 : DVS_AUTO;
    Graphs g = vector(1, 0);
    OK(solve, &options, g, decay, NULL);
    EXPECT(g.progress->steps == 1000 && g.progress->s == 1 && g.progress->shortest > 0.999e-3);
    release(g);
  }
}

static void the_length_of_the_span_changes_nothing(void) {
  const double spans[] = {1, 1e-11, 1e6};
  Graphs runs[3];
  EACH(k, 3) {
    dvs_options options = with_noise(0.5 / sqrt(spans[k]));
    options.end = spans[k];
    OK(solve, &options, runs[k] = vector(20, 1), linear, &(double){-8 / spans[k]});
    EXPECT(runs[k].progress->steps == runs[0].progress->steps);
    EACH(i, 20) NEAR(runs[k].z[i], runs[0].z[i], REAL == 32 ? 1e-3 : 1e-7);
    options.eps_bound = 2 * spans[k];
    FAILS(INVALID_OPTION, "eps_bound", solve, &options, runs[k], decay, NULL);
  }
  EACH(k, 3) release(runs[k]);
}

typedef struct {
  double rate, s, integral;
} Stiff;

// f = -rate x. It integrates the mean of x^2 over the second half of the span.
static int32_t stiff(const F(dvs_request) * r, void *user) {
  Stiff *own = user;
  if (r->s[0] > own->s) {
    own->integral += (r->s[0] - own->s) * mean_product(r->x, r->x, r->features);
    own->s = r->s[0];
  }
  return apply(r, times, -own->rate);
}

static void stiff_problems_are_right_with_defaults(void) {
  const double rates[] = {10, 1000, 5000};
  const size_t copies[] = {1000, 16, 4};  // each gives a standard error of about 2%
  dvs_options options = with_noise(1);
  EACH(k, 3) {
    Stiff own = {rates[k], 0.5, 0};
    Graphs g = vector(copies[k], 0);
    OK(solve, &options, g, stiff, &own);
    NEAR(own.integral / (own.s - 0.5) * 2 * rates[k], 1, 0.1);
    release(g);
  }
  options = with_noise(0), options.end = 1e-3;
  Graphs g = vector(1, 1);
  OK(solve, &options, g, linear, &(double){-5000});
  NEAR(g.z[0] / exp(-5), 1, 0.01);
  release(g);
}

static void consecutive_spans_and_lone_steps_never_replay_their_noise(void) {
  enum { LENGTH = 2000 };
  Graphs spans = vector(LENGTH, 0), steps = vector(LENGTH, 0), still = vector(LENGTH, 0);
  const dvs_options lone = with_noise(3);
  dvs_options options = uniform(2, lone);
  dvs_stream stream;
  OK(dvs_streams_init, 0, 0, 1, &stream);
  EACH(k, 100) {
    options.start = k / 50.0, options.end = (k + 1) / 50.0;
    OK(solve, &options, spans, constant, NULL);
    OK(F(dvs_step), &lone, &steps.batch, options.start, 0.02, steps.z, NULL, still.z, NULL, &stream);
  }
  NEAR(mean_product(spans.z, spans.z, LENGTH), 3 * 3 * 2, 2.5);
  NEAR(mean_product(steps.z, steps.z, LENGTH), 3 * 3 * 2, 2.5);
  release(spans), release(steps), release(still);
}

static int32_t inside_the_span(const F(dvs_request) * r, void *user) {
  const dvs_options *options = user;
  EXPECT(r->s[0] >= options->start && r->s[0] <= options->end);
  return guess(r, NULL);
}

static void the_model_is_only_asked_inside_the_span(void) {
  const double past_the_end[] = {0.05, 0.69, 2};
  EACH(bridge, 2) EACH(control, 3) {
    dvs_options options = bridge ? with_process(OU) : with_noise(1);
    options.solver = DVS_SOLVER_HEUN, options.start = 0.1, options.end = bridge ? 1 : 0.7;
    if (control == 1) options.dt_min = options.dt_max = 0.13;
    if (control == 2) options.control = DVS_CONTROL_TIMES, options.times = past_the_end, options.time_count = 3;
    Graphs g = vector(3, 0);
    OK(solve, &options, g, inside_the_span, &options);
    EXPECT(g.progress->evaluations > 0);
    release(g);
  }
}

static void a_stalled_clock_and_a_step_limit_are_errors(void) {
  Graphs g = vector(1, 0);
  dvs_options options = with_noise(1);
  options.start = 1e16, options.end = 1e16 + 10, options.dt_min = options.dt_max = 1e-3;
  FAILS(CLOCK_STALLED, "clock", solve, &options, g, decay, &(int){100});
  options = uniform(10, with_noise(1)), options.max_steps = 9;
  FAILS(STEP_LIMIT, "max_steps", solve, &options, g, decay, NULL);
  options.max_steps = 10;
  OK(solve, &options, g, decay, NULL);
  release(g);
}

typedef struct {
  real value;
  int calls;
  Graphs good;
} Fault;

// On the third call it keeps the state, and spoils graph 1's output.
static int32_t faulty(const F(dvs_request) * r, void *user) {
  Fault *fault = user;
  decay(r, NULL);
  if (++fault->calls == 3) {
    memcpy(fault->good.z, r->x, fault->good.length * sizeof(real));
    r->out_x[r->nodes * r->features] = fault->value;
  }
  return 0;
}

static void a_graph_whose_output_is_not_finite_freezes_alone(void) {
  const real values[] = {NAN, INFINITY, -INFINITY};
  const dvs_batch batch = {.graphs = 3, .nodes = 4, .features = 2};
  EACH(k, 3) EACH(pooled, 2) {
    dvs_options options = uniform(8, with_noise(0.5));
    options.pooled = pooled;
    Graphs healthy = zeros(batch), harmed = zeros(batch);
    Fault fault = {values[k], 0, zeros(batch)};
    OK(solve, &options, healthy, decay, NULL);
    FAILS(NOT_FINITE, "infinity", solve, &options, harmed, faulty, &fault);
    EXPECT(error.graph == 1 && fault.calls == (pooled ? 3 : 8));
    NEAR(error.time, 0.25, 1e-12);
    EACH(b, 3) EXPECT(same_graph(harmed, b, pooled || b == 1 ? fault.good : healthy, b, 4));
    release(healthy), release(harmed), release(fault.good);
  }
}

typedef struct {
  size_t calls;
  double s[101];
} Clocks;

static int32_t spike(const F(dvs_request) * r, void *user) {
  Clocks *clocks = user;
  if (clocks->calls < COUNT(clocks->s)) clocks->s[clocks->calls] = r->s[0];
  return apply(r, just, ++clocks->calls == 2 ? 1e30 : 0);
}

static void drifts_whose_squares_overflow_give_dt_min_and_then_recover(void) {
  dvs_options options = with_noise(1);
  options.dt_min = 2e-4, options.dt_max = 5e-3, options.gamma = 0.2;
  Clocks clocks = {0};
  Graphs g = vector(4, 0);
  OK(solve, &options, g, spike, &clocks);
  NEAR(clocks.s[2] - clocks.s[1], options.dt_min, 1e-12);
  NEAR(clocks.s[100] - clocks.s[99], options.dt_max, 1e-12);
  NEAR(g.z[0] / (1e30 * options.dt_min), 1, 1e-5);
  release(g);
}

static void degenerate_problems_end_in_a_bounded_number_of_steps(void) {
  const uint32_t counts[] = {0, 1, 2};
  const dvs_batch batches[] = {{.graphs = 3, .nodes = 2, .features = 1, .node_counts = counts},
                               {.graphs = 0, .nodes = 4, .features = 1},
                               {.graphs = 2, .nodes = 0, .features = 1}};
  dvs_options score = with_process((dvs_process){DVS_KIND_VE, DVS_PREDICTION_SCORE, 0.1, 1, 0});
  score.corrector_steps = 1;
  const dvs_options problems[] = {with_noise(1), with_noise(0), with_noise(0), score};
  double values[] = {3, 3, 0, 0};
  EACH(p, COUNT(problems)) EACH(b, COUNT(batches)) {
    Graphs g = zeros(batches[b]);
    OK(solve, &problems[p], g, constant, &values[p]);
    EACH(k, g.length) EXPECT(isfinite(g.z[k]));
    // A drift that never varies needs no more steps than dt_base gives.
    EACH(k, g.batch.graphs) EXPECT(g.progress[k].steps <= 1000);
    if (b == 0 && (p == 1 || p == 2)) NEAR(x_of(g, 1)[0], values[p], 1e-3);
    release(g);
  }
}

static void options_that_contradict_each_other_are_refused_by_name(void) {
  Graphs g = vector(1, 0);
  dvs_options options = with_noise(1);
  options.dt_min = 0.2, options.dt_max = 0.1;
  FAILS(INVALID_OPTION, "dt_min", solve, &options, g, decay, &(int){0});
  options = with_noise(1), options.active = (const double[]){0.6, 0.5}, options.active_count = 1;
  FAILS(INVALID_OPTION, "active", solve, &options, g, decay, &(int){0});
  options = with_process((dvs_process){DVS_KIND_VE, DVS_PREDICTION_SCORE, 2, 1, 0});
  FAILS(INVALID_OPTION, "sigma", solve, &options, g, decay, &(int){0});
  release(g);
}

static void a_bad_start_is_refused_by_name_and_left_alone(void) {
  const uint32_t count = 2;
  const dvs_options options = with_noise(1);
  // X takes the first 3 places, and A the next 9.
  const struct { const char *cause; size_t at, mirror; } cases[] = {
      {"symmetric", 4, 4}, {"diagonal", 3, 3}, {"adj: padding", 5, 9}, {"x: padding", 2, 2}};
  EACH(c, COUNT(cases)) {
    Graphs g = zeros((dvs_batch){.graphs = 1, .nodes = 3, .features = 1, .node_counts = &count});
    g.z[cases[c].at] = g.z[cases[c].mirror] = 1;
    FAILS(INVALID_DATA, cases[c].cause, solve, &options, g, decay, NULL);
    EACH(k, g.length) EXPECT(g.z[k] == (k == cases[c].at || k == cases[c].mirror));
    release(g);
  }
}

static int32_t lopsided(const F(dvs_request) * r, void *user) {
  constant(r, user);
  EACH(k, r->nodes * r->nodes) r->out_adj[k] = 1 + k;
  return 0;
}

static void the_state_stays_symmetric_and_masked(void) {
  enum { N = 5 };
  const uint32_t count = 3;
  EACH(solver, DVS_SOLVER_HEUN + 1) {
    dvs_options options = uniform(4, with_noise(0.5));
    options.solver = solver;
    Graphs g = zeros((dvs_batch){.graphs = 1, .nodes = N, .features = 1, .node_counts = &count});
    OK(solve, &options, g, lopsided, &(double){1});
    const real *adj = adj_of(g, 0);
    EACH(i, N) EXPECT((g.z[i] != 0) == (i < count));
    EACH(i, N) EACH(j, N)
      EXPECT(adj[i * N + j] == adj[j * N + i] && (adj[i * N + j] != 0) == (i != j && i < count && j < count));
    release(g);
  }
}

static void a_callbacks_workspace_works_at_any_offset_and_is_refused_a_byte_short(void) {
  const dvs_options options = uniform(3, with_noise(1));
  const dvs_batch batch = {.graphs = 2, .nodes = 7, .features = 3};
  Graphs aligned = zeros(batch);
  size_t size;
  OK(solve, &options, aligned, decay, NULL);
  OK(F(dvs_workspace_size), &options, &batch, &size);
  EACH(offset, 64) {
    Graphs g = zeros(batch);
    F(dvs_arrays) arrays = {.x = g.z, .adj = adj_of(g, 0)};
    char *bytes = malloc(offset + size);
    FAILS(BUFFER_TOO_SMALL, "workspace", F(dvs_solve), &options, &batch, &arrays, decay, NULL, NULL, bytes + offset, size - 1);
    OK(F(dvs_solve), &options, &batch, &arrays, decay, NULL, NULL, bytes + offset, size);
    EXPECT(same(g.z, aligned.z, g.length));
    free(bytes), release(g);
  }
  release(aligned);
}

// The place just after the first `text`.
static char *after(char *from, const char *text) {
  char *found = strstr(from, text);
  EXPECT(found);
  return found + strlen(text);
}

static void bad_model_files_are_refused_with_their_cause(void) {
  size_t length;
  const void *bundled = dvs_bundled_model(&length);
  char *file = malloc(length), *json = file + 8, memory[DVS_MODEL_SIZE];
  const dvs_model *model;
#define REFUSED(cause) \
  FAILS(INVALID_MODEL, cause, dvs_model_open, file, length, memory, sizeof memory, &model); \
  memcpy(file, bundled, length)
  memcpy(file, bundled, length);
  *after(json, "\"version\":\"") = '9';
  REFUSED("newer");
  *after(json, "\"x.range\":{\"dtype\":\"F64\",\"shape\":[") = '3';
  REFUSED("shape");
  uint64_t header;
  memcpy(&header, file, sizeof header);
  size_t weights = strtoul(after(after(json, "\"x.parameters\""), "\"data_offsets\":["), NULL, 10);
  memcpy(json + header + weights, &(float){NAN}, sizeof(float));
  REFUSED("NaN");
  memcpy(file, "\x80\x02}q\x00.\x00\x00", 8);  // a pickle of an empty dictionary
  REFUSED("not ");

  FAILS(INVALID_POINTER, "bytes", dvs_model_open, NULL, length, memory, sizeof memory, &model);
  FAILS(INVALID_POINTER, "memory", dvs_model_open, file, length, NULL, sizeof memory, &model);
  FAILS(INVALID_POINTER, "overlap", dvs_model_open, file, length, file + 64, sizeof memory, &model);
  OK(dvs_model_open, file, length, memory, sizeof memory, &model);
  dvs_options options;
  FAILS(INVALID_OPTION, "method", dvs_model_options, model, 99, &options, sizeof options);
  free(file);
}

int main(void) {
  a_sample_is_the_same_in_any_company();
  seeds_neighbours_and_parts_share_no_noise();
  every_solver_is_bounded_on_very_few_steps_and_nodes();
  a_denoised_end_does_not_depend_on_the_last_draw();
  a_thousandth_takes_a_thousand_steps_with_no_sliver();
  the_length_of_the_span_changes_nothing();
  stiff_problems_are_right_with_defaults();
  consecutive_spans_and_lone_steps_never_replay_their_noise();
  the_model_is_only_asked_inside_the_span();
  a_stalled_clock_and_a_step_limit_are_errors();
  a_graph_whose_output_is_not_finite_freezes_alone();
  drifts_whose_squares_overflow_give_dt_min_and_then_recover();
  degenerate_problems_end_in_a_bounded_number_of_steps();
  options_that_contradict_each_other_are_refused_by_name();
  a_bad_start_is_refused_by_name_and_left_alone();
  the_state_stays_symmetric_and_masked();
  a_callbacks_workspace_works_at_any_offset_and_is_refused_a_byte_short();
  bad_model_files_are_refused_with_their_cause();
  return 0;
}
