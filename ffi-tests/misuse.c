// Bad pointers, sizes and options give an error, and leave the caller's buffers as they were.
#include <math.h>

#include "support.h"

enum { N = 3, D = 2 };
static const dvs_batch BATCH = {.graphs = 1, .nodes = N, .features = D};
static _Alignas(8) char workspace[DVS_WORKSPACE_BOUND(real, 1, N, D, 1)];
static real x[N * D + 1], adj[N * N];
static const F(dvs_arrays) ARRAYS = {.x = x, .adj = adj};

#define REFUSED(kind, field, options, batch, arrays)                                           \
  FAILS(kind, field, F(dvs_solve), options, batch, arrays, decay, NULL, NULL, workspace, sizeof workspace); \
  EXPECT(x[0] == 0 && adj[1] == 0)
#define BAD_OPTION(field, value)                             \
  do {                                                       \
    dvs_options bad = with_noise(1);                         \
    bad.field = value;                                       \
    REFUSED(INVALID_OPTION, #field, &bad, &BATCH, &ARRAYS);  \
  } while (0)

static void options(void) {
  BAD_OPTION(size, sizeof(dvs_options *));
  BAD_OPTION(size, sizeof(dvs_options) + 8);
  BAD_OPTION(solver, 99);
  BAD_OPTION(control, 99);
  BAD_OPTION(instruction_set, 99);
  BAD_OPTION(denoise, 2);
  BAD_OPTION(preset, "grum/nothing");
  BAD_OPTION(rho, 2);
  BAD_OPTION(end, -1);
  BAD_OPTION(end, NAN);
  BAD_OPTION(kappa_ref, NAN);
  BAD_OPTION(dt_max, -1);
  dvs_options bad = with_noise(1);
  bad.process_x.kind = 99;
  REFUSED(INVALID_OPTION, "kind", &bad, &BATCH, &ARRAYS);
  bad.process_x.kind = DVS_KIND_VP;
  REFUSED(INVALID_OPTION, "prediction", &bad, &BATCH, &ARRAYS);
}

static void pointers_and_shapes(void) {
  const dvs_options good = with_noise(1);
  REFUSED(INVALID_POINTER, "options", NULL, &BATCH, &ARRAYS);
  REFUSED(INVALID_POINTER, "batch", &good, NULL, &ARRAYS);
  REFUSED(INVALID_POINTER, "arrays", &good, &BATCH, NULL);
  real *const places[] = {NULL, (real *)((uintptr_t)x + 1), adj + 1};
  for (int k = 0; k < 3; k++) {
    F(dvs_arrays) arrays = {.x = places[k], .adj = adj};
    REFUSED(INVALID_POINTER, "x, adj", &good, &BATCH, &arrays);
  }
  FAILS(INVALID_POINTER, "drift", F(dvs_solve), &good, &BATCH, &ARRAYS, NULL, NULL, NULL, workspace, sizeof workspace);
  FAILS(INVALID_POINTER, "workspace", F(dvs_solve), &good, &BATCH, &ARRAYS, decay, NULL, NULL, NULL, 9999);
  FAILS(INVALID_POINTER, "workspace", F(dvs_solve), &good, &BATCH, &ARRAYS, decay, NULL, NULL, adj, sizeof adj);
  F(dvs_arrays) clash = {.x = (real *)workspace, .adj = adj};
  FAILS(INVALID_POINTER, "overlapping", F(dvs_sampler_init), &good, &BATCH, &clash, workspace + 64,
        sizeof workspace - 64, (F(dvs_sampler) **)workspace);
  FAILS(INVALID_POINTER, "sampler", F(dvs_sampler_run), NULL, decay, NULL, NULL);
  EXPECT(F(dvs_sampler_extend)(NULL, 1, NULL) == DVS_STATUS_INVALID_POINTER);

  const uint32_t too_many = N + 1;
  dvs_batch batch = BATCH;
  batch.node_counts = &too_many;
  REFUSED(INVALID_SHAPE, "node_counts", &good, &batch, &ARRAYS);
  batch = (dvs_batch){.graphs = 4, .nodes = (size_t)1 << (4 * sizeof(size_t) - 1), .features = 1};
  REFUSED(INVALID_SHAPE, "too large", &good, &batch, &ARRAYS);
  batch = (dvs_batch){.graphs = 1, .nodes = N, .edges = 99};
  REFUSED(INVALID_OPTION, "edges", &good, &batch, &ARRAYS);
}

static void an_older_struct_takes_defaults(void) {
  volatile size_t size_of_old = offsetof(dvs_options, solver);  // hidden from the compiler
  dvs_options *old = malloc(size_of_old), full = with_noise(0);
  dvs_progress found, expected;
  OK(dvs_options_init, old, size_of_old);
  OK(F(dvs_solve), old, &BATCH, &ARRAYS, decay, NULL, &found, workspace, sizeof workspace);
  OK(F(dvs_solve), &full, &BATCH, &ARRAYS, decay, NULL, &expected, workspace, sizeof workspace);
  EXPECT(found.steps == expected.steps && found.steps > 100);
  free(old);
}

static int32_t reenter(const F(dvs_request) * request, void *sampler) {
  FAILS(INVALID_POINTER, "callback", F(dvs_sampler_extend), sampler, 5);
  decay(request, NULL);
  if (request->s[0] > 0.5) request->out_adj[1] = NAN;
  return 0;
}

static void a_failing_model(void) {
  dvs_options options = with_noise(1);
  options.steps = 4, options.control = DVS_CONTROL_GRID;
  F(dvs_sampler) * sampler;
  int calls = 2;
  OK(F(dvs_sampler_init), &options, &BATCH, &ARRAYS, workspace, sizeof workspace, &sampler);
  FAILS(STOPPED, "stopped", F(dvs_sampler_run), sampler, decay, NULL, &calls);
  FAILS(NOT_FINITE, "NaN", F(dvs_sampler_run), sampler, reenter, NULL, sampler);
  EXPECT(calls == -1 && error.graph == 0 && isfinite(adj[1]) && adj[1] == adj[N]);
  NEAR(error.time, 0.75, 1e-12);
}

static void any_offset_works(void) {
  size_t length, size;
  const void *bundled = dvs_bundled_model(&length);
  real first[N * 4], found[N * 4];
  for (size_t offset = 0; offset < 64; offset++) {
    char *file = malloc(offset + length), *memory = malloc(offset + DVS_MODEL_SIZE);
    memcpy(file + offset, bundled, length);
    const dvs_model *model;
    FAILS(INVALID_MODEL, "cut short", dvs_model_open, file + offset, length - 1, memory, DVS_MODEL_SIZE, &model);
    OK(dvs_model_open, file + offset, length, memory + offset, DVS_MODEL_SIZE, &model);
    dvs_options options;
    OK(dvs_model_options, model, DVS_METHOD_FAST, &options, sizeof options);
    options.evaluations = 2;
    dvs_batch batch = {.graphs = 1, .nodes = N, .features = 4};
    F(dvs_arrays) arrays = {.x = offset ? found : first, .adj = adj};
    OK(F(dvs_model_workspace_size), model, &options, &batch, &size);
    char *bytes = malloc(offset + size);
    FAILS(BUFFER_TOO_SMALL, "workspace", F(dvs_model_sample), model, &options, &batch, &arrays, NULL, bytes + offset, size - 1);
    OK(F(dvs_model_sample), model, &options, &batch, &arrays, NULL, bytes + offset, size);
    EXPECT(!offset || !memcmp(first, found, sizeof first));
    free(file), free(memory), free(bytes);
  }
}

static void the_macro_bounds_the_workspace(void) {
  const dvs_options options = with_noise(1);
  for (size_t n = 0; n < 40; n++)
    for (size_t k = 0; k < 3 * 3 * 20; k++) {
      dvs_batch batch = {.graphs = k % 3 * 7, .nodes = n, .features = k / 9, .edges = k / 3 % 3};
      size_t size, has_adj = batch.edges != DVS_EDGES_ABSENT;
      OK(F(dvs_workspace_size), &options, &batch, &size);
      EXPECT(size <= DVS_WORKSPACE_BOUND(real, batch.graphs, n, batch.features, has_adj));
    }
}

int main(void) {
  options();
  pointers_and_shapes();
  an_older_struct_takes_defaults();
  a_failing_model();
  any_offset_works();
  the_macro_bounds_the_workspace();
  return 0;
}
