// dx = -k x ds + 0.5 dW for many particles, with a lambda as the drift.
#include <cmath>
#include <dvs.hpp>
#include <iostream>
#include <numeric>

int main() {
  std::vector<double> x(10000, 1.0);
  const double k = 2;

  dvs_options options = dvs::default_options();
  options.process_x.low = options.process_x.high = 0.5;
  options.evaluations = 200;
  dvs_batch batch{};
  batch.graphs = batch.nodes = 1, batch.features = x.size(), batch.edges = DVS_EDGES_ABSENT;
  dvs::Arrays<double> arrays{};
  arrays.x = x.data();

  dvs::Sampler<double> sampler(options, batch, arrays);
  sampler.run([&](const dvs::Request<double> &request) {
    for (std::size_t i = 0; i < x.size(); i++) request.out_x[i] = -k * request.x[i];
  });

  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / x.size();
  std::cout << "mean " << mean << " after " << sampler.progress()[0].steps << " steps\n";
  return std::abs(mean - std::exp(-k)) > 0.02;
}
