// Runs one option at a time, and prints its name, the status and a hash of the state. The basic
// build must refuse each or give the full build's bits.
#include "support.h"

static const double TIMES[] = {0.25, 0.5};
static real state[2][3], other[2][2][3], ones[3] = {1, 2, 3};
static dvs_progress trace[2];
static dvs_options options;
static F(dvs_arrays) arrays;

static void run(const char *name) {
  static char workspace[2 * DVS_WORKSPACE_BOUND(real, 2, 1, 3, 0)];
  const dvs_batch batch = {.graphs = 2, .nodes = 1, .features = 3, .edges = DVS_EDGES_ABSENT};
  const dvs_status status = F(dvs_solve)(&options, &batch, &arrays, decay, NULL, NULL, workspace, sizeof workspace, NULL);
  uint32_t hash = 0;
  for (size_t k = 0; k < sizeof state; k++) hash = 31 * hash + ((const uint8_t *)state)[k];
  printf("%s %d %lu\n", name, status, (unsigned long)hash);
}

#define CASE(name, ...) \
  (options = with_noise(0.5), arrays = (F(dvs_arrays)){.x = memset(state, 0, sizeof state)}, __VA_ARGS__, run(name))
#define PROCESS(...) options.process_x = (dvs_process){__VA_ARGS__}

int main(void) {
  CASE("dvs", options.beta = 1, options.active = TIMES, options.active_count = 1);
  CASE("heun", options.solver = DVS_SOLVER_HEUN);
  CASE("quiet", options.solver = DVS_SOLVER_HEUN_QUIET_TRIAL);
  CASE("grid", options.control = DVS_CONTROL_GRID, options.rho = 2, options.evaluations = 9);
  CASE("denoise", options.denoise = 1);
  CASE("cosine", PROCESS(DVS_KIND_COSINE, 0, 0.1, 1, 0.01));
  CASE("root", PROCESS(DVS_KIND_POLYNOMIAL, 0, 0.1, 1, 0.5));
  CASE("cube", PROCESS(DVS_KIND_POLYNOMIAL, 0, 0.1, 1, 3));
  CASE("beta", options.beta = 0.3);
  CASE("rho", options.control = DVS_CONTROL_GRID, options.rho = 1.5, options.steps = 9);
  CASE("budget", options.evaluations = 50);
  CASE("times", options.control = DVS_CONTROL_TIMES, options.times = TIMES, options.time_count = 2);
  CASE("preset", options.preset = "grum/qm9");
  CASE("pooled", options.pooled = 1);
  CASE("noise", options.given_noise = 1);
  CASE("score", PROCESS(DVS_KIND_VP, DVS_PREDICTION_SCORE, 0.1, 1, 0));
  CASE("bridge", PROCESS(DVS_KIND_BRIDGE, 0, 1, 0.5, 0));
  CASE("factors", arrays.factors_x = ones);
  CASE("held", arrays.held_x = ones);
  CASE("trace", arrays.trace = trace, arrays.trace_rows = 1);
  CASE("snapshots", options.snapshot_times = TIMES, options.snapshot_count = 2, arrays.snapshots_x = **other);
  char memory[DVS_MODEL_SIZE];
  const dvs_model *model;
  size_t size;
  const void *file = dvs_bundled_model(&size);
  printf("model %d 0\n", dvs_model_open(file, size, memory, sizeof memory, &model, NULL));
  return 0;
}
