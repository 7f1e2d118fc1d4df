// dvs.hpp: exceptions, hooks, moves and saved runs.
#undef NDEBUG
#include <cassert>
#include <dvs.hpp>

int main() {
  float x = 0;
  dvs_options options = dvs::default_options();
  options.control = DVS_CONTROL_GRID, options.steps = 8;
  dvs_batch batch{1, 1, 1, DVS_EDGES_ABSENT, nullptr, 0, nullptr};
  dvs::Arrays<float> arrays{};
  arrays.x = &x;

  int calls = 0;
  dvs::Sampler<float> first(options, batch, arrays);
  try {
    first.run([&](const auto &request) {
      if (++calls == 3) throw 42;
      request.out_x[0] = 8;
    });
    assert(false);
  } catch (int thrown) {
    assert(thrown == 42 && calls == 3 && x == 2);
  }

  const auto steady = [](const auto &request) { request.out_x[0] = 8; };
  const dvs::Bytes saved = first.save();
  dvs::Sampler<float> second(std::move(first));
  second.run(steady, [](float *, float *, const dvs_progress *own) { return own->steps == 5; });
  assert(x == 5);
  second.restore(saved);
  assert(x == 2);
  second.run(steady);
  second.extend(2);
  second.run(steady);
  assert(x == 16 && second.progress()[0].steps == 16);

  try {
    dvs::Model broken(dvs::Bytes(100));
    assert(false);
  } catch (const dvs::Error &error) {
    assert(error.detail.status == DVS_STATUS_INVALID_MODEL);
  }
  const dvs::Model model;
  const auto counts = model.node_counts(1, 0);
  std::vector<double> atoms(9 * model.info().features), bonds(9 * 9);
  dvs::Arrays<double> molecule{};
  molecule.x = atoms.data(), molecule.adj = bonds.data();
  batch = {1, 9, 4, DVS_EDGES_UNDIRECTED, counts.data(), 0, nullptr};
  assert(model.sample<double>(model.options(), batch, molecule)[0].evaluations == 50);
}
