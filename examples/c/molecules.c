// Samples molecules from the bundled model, and prints their atoms and bonds.
#include "check.h"

enum { COUNT = 5, N = 9, D = 4 };

int main(void) {
  static char memory[DVS_MODEL_SIZE];
  const dvs_model *model;
  size_t size;
  const void *file = dvs_bundled_model(&size);
  CHECK(dvs_model_open, file, size, memory, sizeof memory, &model);

  dvs_options options;
  uint32_t node_counts[COUNT];
  CHECK(dvs_model_options, model, DVS_METHOD_FAST, &options, sizeof options);
  CHECK(dvs_model_node_counts, model, options.seed, 0, COUNT, node_counts);

  float x[COUNT][N][D], adj[COUNT][N][N];
  dvs_progress progress[COUNT];
  dvs_batch batch = {.graphs = COUNT, .nodes = N, .features = D, .node_counts = node_counts};
  dvs_arrays_f32 arrays = {.x = (float *)x, .adj = (float *)adj};
  CHECK(dvs_model_workspace_size_f32, model, &options, &batch, &size);
  void *workspace = malloc(size);
  CHECK(dvs_model_sample_f32, model, &options, &batch, &arrays, progress, workspace, size);
  free(workspace);

  const double cuts[] = {0.5, 1.5, 2.5};
  int32_t atoms[COUNT][N];
  uint8_t bonds[COUNT][N][N];
  CHECK(dvs_decode_nodes_f32, &batch, arrays.x, DVS_NODE_RULE_FIRST_ABOVE_HALF, (int32_t *)atoms);
  CHECK(dvs_decode_edges_f32, &batch, arrays.adj, DVS_EDGE_RULE_LEVELS, cuts, 3, (uint8_t *)bonds);
  for (int b = 0; b < COUNT; b++) {
    printf("molecule %d, %u evaluations:", b, (unsigned)progress[b].evaluations);
    for (int i = 0; i < N; i++)
      for (int j = i + 1; j < N; j++)
        if (bonds[b][i][j] && atoms[b][i] >= 0 && atoms[b][j] >= 0)
          printf(" %c%d%c%c%d", "CNOF"[atoms[b][i]], i, " -=#"[bonds[b][i][j]], "CNOF"[atoms[b][j]], j);
    printf("\n");
  }
  return 0;
}
