// Prints the hash of one sample, on a host or as firmware. Build it with -ffp-contract=off.
//
// MOLECULE samples from the bundled model; otherwise a callback moves a graph of NODES nodes.
// INSTRUCTION_SET forces one. Firmware also prints its stack and the instructions that it ran.
#include <dvs.h>

#include "firmware/board.h"
#include "real.h"

#ifndef INSTRUCTION_SET
#define INSTRUCTION_SET DVS_INSTRUCTION_SET_BEST
#endif

#ifdef MOLECULE
enum { N = 9, D = 4, ADJ = 1 };
static char workspace[40 * 1024], memory[DVS_MODEL_SIZE];
#else
enum { N = NODES, D = 6, ADJ = NODES > 1 };
static char workspace[DVS_WORKSPACE_BOUND(real, 1, N, D, ADJ)];

static int32_t drift(const F(dvs_request) * request, void *user) {
  const real *z = request->x, s = (real)request->s[0];
  for (int k = 0; k < N * D; k++) request->out_x[k] = 4 * z[k] * (s - z[k] * z[k]);
  for (int k = 0; k < ADJ * N * N; k++) request->out_adj[k] = z[k / N * D] - request->adj[k];
  return user != NULL;
}
#endif

static real state[N * D + ADJ * N * N];
static dvs_options options;
static dvs_progress progress;
static const dvs_batch batch = {
    .graphs = 1, .nodes = N, .features = D, .edges = ADJ ? DVS_EDGES_UNDIRECTED : DVS_EDGES_ABSENT};
static const F(dvs_arrays) arrays = {.x = state, .adj = state + N * D};

static dvs_status run(void) {
#ifdef MOLECULE
  const dvs_model *model;
  size_t size;
  const void *file = dvs_bundled_model(&size);
  dvs_model_open(file, size, memory, sizeof memory, &model, NULL);
  dvs_model_options(model, DVS_METHOD_FAST, &options, sizeof options, NULL);
  options.seed = 7, options.instruction_set = INSTRUCTION_SET;
  return F(dvs_model_sample)(model, &options, &batch, &arrays, &progress, workspace, sizeof workspace, NULL);
#else
  dvs_options_init(&options, sizeof options, NULL);
  options.process_x = options.process_adj = (dvs_process){DVS_KIND_COSINE, 0, 0.2, 0.6, 0.008};
  options.seed = 7, options.instruction_set = INSTRUCTION_SET;
  return F(dvs_solve)(&options, &batch, &arrays, drift, NULL, &progress, workspace, sizeof workspace, NULL);
#endif
}

int main(void) {
  const dvs_status status = run();
  uint32_t hash = 2166136261u;  // FNV-1a
  for (size_t k = 0; k < sizeof state; k++) hash = (hash ^ ((const uint8_t *)state)[k]) * 16777619u;
  report("hash", hash);
  report("evaluations", progress.evaluations);
  return status;
}
