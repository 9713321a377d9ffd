#include "opwright/cpp/session.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "errors.h"
#include "graphs.h"

namespace opwright::python {
namespace {

using ow::Session;

ow_stream* stream_at(uintptr_t handle) { return reinterpret_cast<ow_stream*>(handle); }

// What the user's Python has raised inside the call that this thread is in.
thread_local std::optional<nb::python_error> raised;

template <typename Function>
auto call_back(Function function) {
  const nb::gil_scoped_acquire gil;
  try {
    return function();
  } catch (nb::python_error& error) {
    const std::string text =
        std::string(nb::type_name(error.type()).c_str()) + ": " + nb::str(error.value()).c_str();
    raised.emplace(std::move(error));
    throw std::runtime_error(text);
  }
}

// The user's exception becomes the cause of ours. A KeyboardInterrupt goes on as it is.
template <typename Function>
auto with_callbacks(Function function) {
  try {
    return without_gil(function);
  } catch (const ow::Error& error) {
    if (!raised) throw;
    nb::python_error cause = *std::exchange(raised, std::nullopt);
    if (!cause.matches(PyExc_Exception)) throw nb::python_error(std::move(cause));
    nb::raise_from(cause, error_class(error_type_of(error.status())), "%s", error.what());
  }
}

class PythonAllocator final : public ow::Allocator {
 public:
  explicit PythonAllocator(nb::handle allocator) : allocator_(nb::borrow(allocator)) {}

  ow::MemBlock malloc(size_t bytes) override {
    return call_back([&] {
      nb::object block = allocator_.attr("malloc")(bytes);
      uintptr_t address = 0;
      size_t size = 0;
      if (!nb::try_cast(nb::getattr(block, "addr", nb::none()), address) ||
          !nb::try_cast(nb::getattr(block, "size", nb::none()), size))
        throw std::runtime_error(std::string("malloc must return a MemBlock, not ") +
                                 nb::repr(block).c_str());
      return ow::MemBlock{reinterpret_cast<void*>(address), size, block.release().ptr()};
    });
  }

  void free(const ow::MemBlock& block) override {
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    const nb::error_scope pending;
    try {
      allocator_.attr("free")(nb::steal(static_cast<PyObject*>(block.handle)));
    } catch (nb::python_error& error) {
      error.discard_as_unraisable(allocator_);
    }
  }

 private:
  nb::object allocator_;
};

void add_pass(const Session& session, const std::string& name, const ow::Graph& pattern,
              const nb::object& function, const std::vector<nb::bytes>& libraries) {
  const auto replacement = [held =
                                hold<nb::object>(function)](const std::vector<ow::Value>& inputs) {
    return call_back([&] { return nb::cast<std::optional<ow::Value>>((*held)(inputs)); });
  };
  session.add_pass(name, pattern, replacement, paths_of(libraries));
}

void bind_streams(nb::module_& module) {
  module.def("create_stream", [] {
    ow_stream* stream = nullptr;
    check(ow_stream_create(&stream));
    return reinterpret_cast<uintptr_t>(stream);
  });
  module.def("destroy_stream", [](uintptr_t stream) {
    check(without_gil([=] { return ow_stream_destroy(stream_at(stream)); }));
  });
  module.def("synchronize_stream", [](uintptr_t stream) {
    check(without_gil([=] { return ow_stream_synchronize(stream_at(stream), -1); }));
  });
  module.def("is_stream_idle", [](uintptr_t stream) {
    int is_idle = 0;
    check(ow_stream_is_idle(stream_at(stream), &is_idle));
    return is_idle != 0;
  });
}

}  // namespace

void bind_session(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  bind_streams(module);
  nb::class_<Session>(module, "Session")
      .def("__init__",
           [](Session* self, int threads, bool offloads) {
             new (self) Session({threads, offloads});
           })
      .def("add_graph",
           [](const Session& session, uint64_t id, const ow::Graph& graph) {
             with_callbacks([&] { session.add_graph(id, graph); });
           })
      .def("remove_graph", &Session::remove_graph, Released())
      .def("compiled_graph", &Session::compiled_graph)
      .def("variable", &Session::variable, Released())
      .def("add_pass", &add_pass)
      .def("run",
           [](const Session& session, uint64_t id, const nb::list& objects) {
             const std::vector<ow::Tensor> inputs = inputs_of(objects);
             return without_gil([&] { return session.run_graph(id, inputs); });
           })
      .def("run_async",
           [](const Session& session, uint64_t id, uintptr_t stream, const nb::list& objects) {
             const std::vector<ow::Tensor> inputs = inputs_of(objects);
             return with_callbacks([&] {
               return session.run_graph_with_stream_async(id, stream_at(stream), inputs);
             });
           })
      .def("profile",
           [](const Session& session, uint64_t id, const nb::list& objects) {
             const std::vector<ow::Tensor> inputs = inputs_of(objects);
             const ow::Profile profile = without_gil([&] { return session.profile(id, inputs); });
             return nb::make_tuple(profile.table, profile.trace);
           })
      .def("register_allocator",
           [](const Session& session, uintptr_t stream, nb::handle allocator) {
             session.register_external_allocator(stream_at(stream),
                                                 hold<PythonAllocator>(allocator));
           })
      .def("unregister_allocator", [](const Session& session, uintptr_t stream) {
        session.unregister_external_allocator(stream_at(stream));
      });
}

}  // namespace opwright::python
