// A thin C++17 layer over dvs.h: workspaces that own their memory, lambdas as drifts, and
// exceptions that never cross the C boundary.
#ifndef DVS_HPP
#define DVS_HPP

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "dvs.h"

namespace dvs {

// A failed call. `detail` has the status, and the graph and time if they are known.
struct Error : std::runtime_error {
  explicit Error(const dvs_error &error)
      : std::runtime_error(
            (error.graph < 0 ? "" : "graph " + std::to_string(error.graph) + ": ") + error.message),
        detail(error) {}
  dvs_error detail;
};

// Calls any function of dvs.h that can fail, without its last argument, and throws if it does.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  dvs_error error;
  if (function(arguments..., &error) != DVS_STATUS_OK) throw Error(error);
}

// The C types and functions for float and for double.
template <class T>
struct Api;

#define DVS_API(real, suffix)                                                       \
  template <>                                                                       \
  struct Api<real> {                                                                \
    using Arrays = dvs_arrays_##suffix;                                             \
    using Request = dvs_request_##suffix;                                           \
    using Sampler = dvs_sampler_##suffix;                                           \
    static constexpr auto workspace_size = dvs_workspace_size_##suffix;             \
    static constexpr auto init = dvs_sampler_init_##suffix;                         \
    static constexpr auto run = dvs_sampler_run_##suffix;                           \
    static constexpr auto progress = dvs_sampler_progress_##suffix;                 \
    static constexpr auto extend = dvs_sampler_extend_##suffix;                     \
    static constexpr auto save = dvs_sampler_save_##suffix;                         \
    static constexpr auto restore = dvs_sampler_restore_##suffix;                   \
    static constexpr auto model_workspace_size = dvs_model_workspace_size_##suffix; \
    static constexpr auto model_sample = dvs_model_sample_##suffix;                 \
  }
DVS_API(float, f32);
DVS_API(double, f64);
#undef DVS_API

template <class T>
using Arrays = typename Api<T>::Arrays;
template <class T>
using Request = typename Api<T>::Request;
using Bytes = std::vector<unsigned char>;

inline dvs_options default_options() {
  dvs_options options;
  call(dvs_options_init, &options, sizeof options);
  return options;
}

// A run that owns its workspace. The arrays stay the caller's. It can be moved, but not copied.
template <class T>
class Sampler {
 public:
  Sampler(const dvs_options &options, const dvs_batch &batch, const Arrays<T> &arrays)
      : graphs_(batch.graphs) {
    std::size_t size;
    call(Api<T>::workspace_size, &options, &batch, &size);
    workspace_.resize(size);
    call(Api<T>::init, &options, &batch, &arrays, workspace_.data(), size, &handle_);
  }
  Sampler(Sampler &&other) noexcept
      : graphs_(other.graphs_),
        workspace_(std::move(other.workspace_)),
        handle_(std::exchange(other.handle_, nullptr)) {}

  // Runs `drift(request)` to the end. If it throws, the run pauses and the exception comes out here.
  template <class Drift>
  void run(Drift &&drift) {
    run(drift, nullptr);
  }

  // The same, with `hook(x, adj, progress)` after each step. It returns true to pause the run.
  template <class Drift, class Hook>
  void run(Drift &&drift, Hook &&hook) {
    struct Context {
      Drift &drift;
      Hook &hook;
      std::exception_ptr thrown;
    } context{drift, hook, nullptr};
    const auto on_request = [](const Request<T> *request, void *user) noexcept {
      auto &own = *static_cast<Context *>(user);
      return guarded(own.thrown, [&] { return void(own.drift(*request)), false; });
    };
    int32_t (*on_step)(T *, T *, const dvs_progress *, void *) = nullptr;
    if constexpr (!std::is_null_pointer_v<std::decay_t<Hook>>) {
      on_step = [](T *x, T *adj, const dvs_progress *progress, void *user) noexcept {
        auto &own = *static_cast<Context *>(user);
        return guarded(own.thrown, [&] { return own.hook(x, adj, progress); });
      };
    }
    dvs_error error;
    const dvs_status status = Api<T>::run(handle_, on_request, on_step, &context, &error);
    if (context.thrown) std::rethrow_exception(context.thrown);
    if (status != DVS_STATUS_OK && status != DVS_STATUS_STOPPED) throw Error(error);
  }

  std::vector<dvs_progress> progress() const {
    std::vector<dvs_progress> all(graphs_);
    if (graphs_ > 0) call(Api<T>::progress, handle_, all.data());
    return all;
  }

  void extend(double end) { call(Api<T>::extend, handle_, end); }

  Bytes save() const {
    std::size_t size = 0;
    call(Api<T>::save, handle_, nullptr, &size);
    Bytes saved(size);
    call(Api<T>::save, handle_, saved.data(), &size);
    return saved;
  }

  void restore(const Bytes &saved) { call(Api<T>::restore, handle_, saved.data(), saved.size()); }

  typename Api<T>::Sampler *handle() { return handle_; }

 private:
  template <class Body>
  static int32_t guarded(std::exception_ptr &thrown, Body body) noexcept {
    try {
      return body() ? 1 : 0;
    } catch (...) {
      thrown = std::current_exception();
      return 1;
    }
  }

  std::size_t graphs_;
  Bytes workspace_;
  typename Api<T>::Sampler *handle_ = nullptr;
};

// A model that owns its file. Threads may share it. It can be moved, but not copied.
class Model {
 public:
  explicit Model(Bytes file = bundled()) : file_(std::move(file)), memory_(DVS_MODEL_SIZE) {
    call(dvs_model_open, file_.data(), file_.size(), memory_.data(), memory_.size(), &handle_);
  }
  Model(Model &&other) noexcept
      : file_(std::move(other.file_)),
        memory_(std::move(other.memory_)),
        handle_(std::exchange(other.handle_, nullptr)) {}

  dvs_model_info info() const {
    dvs_model_info info;
    call(dvs_model_describe, handle_, &info);
    return info;
  }

  dvs_options options(dvs_method method = DVS_METHOD_FAST) const {
    dvs_options options;
    call(dvs_model_options, handle_, method, &options, sizeof options);
    return options;
  }

  std::vector<uint32_t> node_counts(std::size_t count, uint64_t seed, uint64_t first = 0) const {
    std::vector<uint32_t> drawn(count);
    call(dvs_model_node_counts, handle_, seed, first, count, drawn.data());
    return drawn;
  }

  // Fills the state in `arrays` with samples.
  template <class T>
  std::vector<dvs_progress> sample(const dvs_options &options, const dvs_batch &batch,
                                   const Arrays<T> &arrays) const {
    std::size_t size;
    call(Api<T>::model_workspace_size, handle_, &options, &batch, &size);
    Bytes workspace(size);
    std::vector<dvs_progress> progress(batch.graphs);
    call(Api<T>::model_sample, handle_, &options, &batch, &arrays, progress.data(),
         workspace.data(), size);
    return progress;
  }

  const dvs_model *handle() const { return handle_; }

 private:
  static Bytes bundled() {
    std::size_t size;
    const auto *start = static_cast<const unsigned char *>(dvs_bundled_model(&size));
    return Bytes(start, start + size);
  }

  Bytes file_, memory_;
  const dvs_model *handle_ = nullptr;
};

}  // namespace dvs

#endif  // DVS_HPP
