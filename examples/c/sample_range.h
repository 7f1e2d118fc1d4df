// Samples `count` molecules from index `first` on. However a range is split, the bits are the same.
#include "check.h"

enum { N = 9, D = 4 };

static void sample_range(size_t first, size_t count, float *x, float *adj) {
  char memory[DVS_MODEL_SIZE];
  const dvs_model *model;
  size_t size;
  const void *file = dvs_bundled_model(&size);
  CHECK(dvs_model_open, file, size, memory, sizeof memory, &model);

  dvs_options options;
  uint32_t *node_counts = malloc(count * sizeof *node_counts);
  CHECK(dvs_model_options, model, DVS_METHOD_FAST, &options, sizeof options);
  CHECK(dvs_model_node_counts, model, options.seed, first, count, node_counts);

  dvs_batch batch = {
      .graphs = count, .nodes = N, .features = D, .node_counts = node_counts, .first_index = first};
  dvs_arrays_f32 arrays = {.x = x, .adj = adj};
  CHECK(dvs_model_workspace_size_f32, model, &options, &batch, &size);
  void *workspace = malloc(size);
  CHECK(dvs_model_sample_f32, model, &options, &batch, &arrays, NULL, workspace, size);
  free(workspace);
  free(node_counts);
}
