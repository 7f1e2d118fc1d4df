// Times each feature from C, on the shape in the arguments. Each line is a name and nanoseconds.
#include "../ffi-tests/support.h"
#include "clock.h"

enum { STEPS = 20 };
static dvs_batch batch;
static size_t x_length, length, calls;

#define FEATURE(name, work) TIME(calls, for (size_t call = 0; call < calls; call++) { work; }, name)
#define PARTS(buffer) (buffer), (buffer) + x_length

// The model's own time is left out: this one leaves its output as it is.
static int32_t no_model(const dvs_request_f32 *request, void *user) { return request == user; }

static void solve(const char *name, dvs_options options, uint32_t edges, const float *held) {
  dvs_batch own = batch;
  own.edges = edges, options.control = DVS_CONTROL_GRID, options.evaluations = STEPS;
  size_t size;
  OK(dvs_workspace_size_f32, &options, &own, &size);
  void *workspace = malloc(size);
  float *z = NEW(float, length);
  const dvs_arrays_f32 arrays = {.x = z, .adj = z + x_length, .held_x = held, .per_graph = 1};
  TIME(calls, for (size_t call = 0; call < calls; call++)
    OK(dvs_solve_f32, &options, &own, &arrays, no_model, NULL, NULL, workspace, size), "%s", name);
  free(workspace), free(z);
}

int main(int argc, char **argv) {
  EXPECT(argc == 4);
  batch = (dvs_batch){.graphs = atoi(argv[1]), .nodes = atoi(argv[2]), .features = atoi(argv[3])};
  x_length = batch.graphs * batch.nodes * batch.features;
  length = x_length + batch.graphs * batch.nodes * batch.nodes, calls = 1 + 100000 / length;
  float *z = NEW(float, length), *noise = NEW(float, length), *held = NEW(float, x_length);
  for (size_t k = 0; k < x_length; k++) held[k] = k % 2 ? NAN : 1;

  dvs_options raw = with_noise(0.5), score = raw, bridge = raw, heun = raw;
  score.process_x = score.process_adj = (dvs_process){DVS_KIND_VP, DVS_PREDICTION_CLEAN, 0.1, 20, 0};
  bridge.process_x = bridge.process_adj = (dvs_process){DVS_KIND_BRIDGE, 0, 1, 0.2, 1};
  dvs_options corrector = score;
  heun.solver = DVS_SOLVER_HEUN, corrector.corrector_steps = 1;
  solve("Euler", raw, DVS_EDGES_UNDIRECTED, NULL);
  solve("Heun", heun, DVS_EDGES_UNDIRECTED, NULL);
  solve("corrector", corrector, DVS_EDGES_UNDIRECTED, NULL);
  solve("bridge", bridge, DVS_EDGES_UNDIRECTED, NULL);
  solve("inpainting", score, DVS_EDGES_UNDIRECTED, held);
  solve("directed", raw, DVS_EDGES_DIRECTED, NULL);

  double *t = NEW(double, batch.graphs), loss[2];
  for (size_t b = 0; b < batch.graphs; b++) t[b] = 0.5;
  FEATURE("corruption", OK(dvs_corrupt_f32, &score, &batch, t, PARTS(z), PARTS(noise)));
  const dvs_example_f32 example = {t, PARTS(z), PARTS(noise), PARTS(z), NULL, NULL, 0};
  FEATURE("loss", OK(dvs_loss_f32, &score, &batch, &example, loss));
  const double cuts[] = {0.5, 1.5, 2.5};
  FEATURE("edges", OK(dvs_decode_edges_f32, &batch, z + x_length, DVS_EDGE_RULE_LEVELS, cuts, 3, (uint8_t *)noise));
  FEATURE("nodes", OK(dvs_decode_nodes_f32, &batch, z, DVS_NODE_RULE_ARGMAX, (int32_t *)noise));
  char memory[DVS_MODEL_SIZE];
  const dvs_model *model;
  size_t size;
  const void *file = dvs_bundled_model(&size);
  FEATURE("loading", OK(dvs_model_open, file, size, memory, sizeof memory, &model));
  return 0;
}
