// Calls every exported function, and checks it against a closed form or another route.
#include <math.h>

#include "support.h"

enum { B = 3, N = 5, D = 4, X = B * N * D, A = B * N * N };
static const uint32_t COUNTS[B] = {5, 1, 3};
static const dvs_batch BATCH = {.graphs = B, .nodes = N, .features = D, .node_counts = COUNTS};

// X, then A.
static real *from_prior(const dvs_options *options) {
  real *state = NEW(real, X + A);
  OK(F(dvs_prior), options, &BATCH, state, state + X);
  return state;
}

static int same(const real *a, const real *b) { return !memcmp(a, b, (X + A) * sizeof *a); }

static int32_t count_steps(real *x, real *adj, const dvs_progress *progress, void *user) {
  (void)user;
  return x + X != adj || progress[0].steps == 4;
}

static void runs(void) {
  dvs_options options = with_noise(0.5);
  options.solver = DVS_SOLVER_HEUN, options.steps = 10;
  size_t size, saved_size = 0;
  OK(F(dvs_workspace_size), &options, &BATCH, &size);
  EXPECT(size <= DVS_WORKSPACE_BOUND(real, B, N, D, 1));
  char *workspace = malloc(size);
  real *whole = from_prior(&options), *state = from_prior(&options);
  dvs_progress progress[B], *trace = NEW(dvs_progress, B * 4);
  F(dvs_arrays) arrays = {.x = whole, .adj = whole + X, .trace = trace, .trace_rows = 4};
  OK(F(dvs_solve), &options, &BATCH, &arrays, decay, NULL, progress, workspace, size);
  EXPECT(progress[2].evaluations == 20 && progress[2].s == 1 && trace[11].steps == 4);

  // The same run: paused by a hook, saved, restored, and finished by reverse communication.
  F(dvs_sampler) * sampler;
  arrays = (F(dvs_arrays)){.x = state, .adj = state + X};
  OK(F(dvs_sampler_init), &options, &BATCH, &arrays, workspace, size, &sampler);
  FAILS(STOPPED, "stopped", F(dvs_sampler_run), sampler, decay, count_steps, NULL);
  OK(F(dvs_sampler_check_edit), sampler);
  OK(F(dvs_sampler_save), sampler, NULL, &saved_size);
  char *saved = malloc(saved_size);
  OK(F(dvs_sampler_save), sampler, saved, &saved_size);
  memset(state, 0, (X + A) * sizeof *state);
  OK(F(dvs_sampler_init), &options, &BATCH, &arrays, workspace, size, &sampler);
  OK(F(dvs_sampler_restore), sampler, saved, saved_size);
  F(dvs_request) request;
  int32_t running;
  OK(F(dvs_sampler_request), sampler, &request, &running);
  EXPECT(request.s[0] == trace[3].s && request.t[0] == 1 - request.s[0]);
  while (running) {
    decay(&request, NULL);
    OK(F(dvs_sampler_advance), sampler, NULL, NULL, &running);
  }
  EXPECT(same(state, whole));
  OK(F(dvs_sampler_extend), sampler, 2.0);
  OK(F(dvs_sampler_run), sampler, decay, NULL, NULL);
  OK(F(dvs_sampler_progress), sampler, progress);
  EXPECT(progress[0].s == 2 && progress[0].steps == 20);
  free(workspace), free(whole), free(state), free(trace), free(saved);
}

static void lone_pieces(void) {
  dvs_options options = with_noise(2);
  dvs_batch one = {.graphs = 1, .nodes = 1, .features = 1, .edges = DVS_EDGES_ABSENT};
  dvs_stream stream, copy;
  real x = 1, first = 3, second = 7, w;
  double scores[2], next, half = 0.5;
  OK(dvs_streams_init, 9, 4, 1, &stream);
  copy = stream;
  OK(F(dvs_normal), &copy, 1, &w);
  OK(F(dvs_step), &options, &one, 0, 0.25, &x, NULL, &first, NULL, &stream);
  OK(F(dvs_heun_correct), &one, 0.25, &x, NULL, &first, NULL, &second, NULL);
  NEAR(x, 1 + 5 * 0.25 + w, 1e-5);
  OK(F(dvs_variation), &one, &first, NULL, &second, NULL, 2, 0, 1e-12, scores);
  NEAR(scores[0], 4, 1e-9);

  options.preset = "grum/zinc250k";
  dvs_memory memory = {.steps = 1};
  dvs_observation seen = {.s = 0.5, .variation = {100, 0}};
  OK(dvs_controller_next, &options, &memory, &seen, &next);
  NEAR(next, 0.5005, 1e-12);

  dvs_process cosine = {.kind = DVS_KIND_COSINE, .low = 1, .high = 3};
  dvs_scales at;
  OK(dvs_process_at, &cosine, &half, 1, &at);
  NEAR(at.g, 2, 1e-12);
  uint32_t histogram[] = {0, 0, 5}, counts[2];
  OK(dvs_draw_node_counts, histogram, 3, 0, 0, 2, counts);
  EXPECT(counts[0] == 2 && counts[1] == 2);
  EXPECT(dvs_has_instruction_set(DVS_INSTRUCTION_SET_PORTABLE) && !dvs_has_instruction_set(99));
  EXPECT(strchr(dvs_version(), '.'));
}

static void training_and_decoding(void) {
  dvs_options options = with_noise(0);
  options.process_x = options.process_adj = (dvs_process){DVS_KIND_VE, DVS_PREDICTION_NOISE, 1, 4, 0};
  const double t[B] = {0.5, 0.5, 0.5}, beta = 0.25, cut = 0.5;
  const uint32_t steps[B] = {0};
  real *z = NEW(real, X + A), *w = NEW(real, X + A), *zero = NEW(real, X + A);
  OK(F(dvs_corrupt), &options, &BATCH, t, z, z + X, w, w + X);
  double squares = 0, loss[2];
  for (int k = 0; k < X + A; k++) {
    NEAR(z[k], 2 * w[k], 1e-6);
    squares += w[k] * w[k];
  }
  F(dvs_example) example = {t, z, z + X, w, w + X, zero, zero + X, NULL, NULL, 0};
  OK(F(dvs_loss), &options, &BATCH, &example, loss);
  NEAR(loss[0] + loss[1], squares / 2 / B, 1e-4);
  OK(F(dvs_corrupt_discrete), &BATCH, &beta, 1, steps, 0, zero, zero + X, w, w + X);
  NEAR(zero[0], w[0] / 2, 1e-6);

  uint8_t *levels = NEW(uint8_t, A);
  int32_t *classes = NEW(int32_t, B * N);
  OK(F(dvs_decode_edges), &BATCH, z + X, DVS_EDGE_RULE_SIGMOID, &cut, 1, levels);
  for (int k = 0; k < A; k++) EXPECT(levels[k] == (z[X + k] > 0));
  OK(F(dvs_decode_nodes), &BATCH, z, DVS_NODE_RULE_ARGMAX, classes);
  for (int k = 0; k < D; k++) EXPECT(z[classes[0]] >= z[k] && classes[N + 1] == -1);
  free(z), free(w), free(zero), free(levels), free(classes);
}

typedef struct {
  const dvs_model *model;
  char *workspace;
  size_t size;
} Network;

static int32_t evaluate(const F(dvs_request) * r, void *user) {
  Network *own = user;
  return F(dvs_model_evaluate)(own->model, &BATCH, r->x, r->adj, r->running, r->out_x, r->out_adj,
                               DVS_INSTRUCTION_SET_BEST, own->workspace, own->size, NULL);
}

static void models(void) {
  size_t size;
  char *memory = malloc(DVS_MODEL_SIZE);
  Network network;
  const void *file = dvs_bundled_model(&size);
  OK(dvs_model_open, file, size, memory, DVS_MODEL_SIZE, &network.model);
  dvs_model_info info;
  OK(dvs_model_describe, network.model, &info);
  EXPECT(info.features == D && info.max_nodes == 9 && info.elements[3] == 9);
  uint32_t count;
  OK(dvs_model_node_counts, network.model, 0, 0, 1, &count);
  EXPECT(count >= 1 && count <= 9);

  // Sampling in tiles gives what the network gives as a callback.
  dvs_options options;
  OK(dvs_model_options, network.model, DVS_METHOD_FAST, &options, sizeof options);
  options.evaluations = 5;
  real *tiled = NEW(real, X + A), *called = from_prior(&options);
  F(dvs_arrays) arrays = {.x = tiled, .adj = tiled + X};
  OK(F(dvs_model_workspace_size), network.model, &options, &BATCH, &size);
  char *workspace = malloc(size);
  OK(F(dvs_model_sample), network.model, &options, &BATCH, &arrays, NULL, workspace, size);
  OK(F(dvs_model_workspace_size), network.model, NULL, &BATCH, &network.size);
  network.workspace = malloc(network.size);
  arrays = (F(dvs_arrays)){.x = called, .adj = called + X};
  OK(F(dvs_solve), &options, &BATCH, &arrays, evaluate, &network, NULL, workspace, size);
  EXPECT(same(tiled, called) && tiled[0] != 0);
  free(memory), free(tiled), free(called), free(workspace), free(network.workspace);
}

int main(void) {
  runs();
  lone_pieces();
  training_and_decoding();
  models();
  return 0;
}
