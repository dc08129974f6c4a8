#include "dlpack.h"

#include <algorithm>

#include "core/fail.h"

namespace lockon::python {
namespace {

using namespace nb::literals;

/// The table that DLPack 1.3 lets an array type publish. It saves the 10 to 20 microseconds that
/// PyTorch's `__dlpack__` spends in Python.
struct ExchangeApi {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const ExchangeApi* older;
  void* allocate;
  int (*export_tensor)(void* object, void** tensor);
  void* import_tensor;
  void* view_tensor;
  int (*current_stream)(std::int32_t device_type, std::int32_t device_index, void** stream);
};

/// The start of a `DLManagedTensorVersioned`.
struct ManagedTensor {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* context;
  void (*release)(ManagedTensor*);
};

constexpr const char* tensor_name = "dltensor_versioned";

const ExchangeApi* exchange_api(nb::handle source) {
  const nb::object table = nb::getattr(source.type(), "__dlpack_c_exchange_api__", nb::none());
  constexpr const char* name = "dlpack_exchange_api";
  if (PyCapsule_IsValid(table.ptr(), name) == 0) return nullptr;
  const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(table.ptr(), name));
  while (api != nullptr && api->major_version != nb::dlpack::major_version) api = api->older;
  return api;
}

nb::ndarray<nb::ro> consume(nb::handle source, Access access) {
  if (nb::ndarray<> writable; access == Access::write) {
    nb::try_cast(source, writable, false);
    return nb::ndarray<nb::ro>(writable);
  }
  nb::ndarray<nb::ro> memory;
  nb::try_cast(source, memory, false);
  return memory;
}

nb::ndarray<nb::ro> exchange(const ExchangeApi& api, nb::handle source, Access access) {
  void* tensor = nullptr;
  if (api.export_tensor(source.ptr(), &tensor) != 0) throw nb::python_error();
  const nb::object capsule = nb::steal(PyCapsule_New(tensor, tensor_name, [](PyObject* unused) {
    auto* managed = static_cast<ManagedTensor*>(PyCapsule_GetPointer(unused, tensor_name));
    if (managed->release != nullptr) managed->release(managed);
  }));
  if (!capsule) throw nb::python_error();
  return consume(capsule, access);
}

/// Has the array's library order its work before `stream`.
nb::ndarray<nb::ro> ordered(nb::handle source, Access access, const Stream& stream) {
  // DLPack spells CUDA's default stream as 1.
  const auto number =
      std::max<std::uintptr_t>(reinterpret_cast<std::uintptr_t>(stream.native()), 1);
  const nb::object method = source.attr("__dlpack__");
  try {
    const nb::tuple version = nb::make_tuple(nb::dlpack::major_version, nb::dlpack::minor_version);
    return consume(method("stream"_a = number, "max_version"_a = version), access);
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_BufferError)) return {};
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return consume(method("stream"_a = number), access);  // A library from before DLPack 1.0.
}

}  // namespace

Device dlpack_device(int type, int index) {
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return Device::cpu();
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value) {
    return Device::cuda(index);
  }
  fail("an array is on a device of DLPack type {}: expected the CPU or a CUDA GPU", type);
}

nb::ndarray<nb::ro> import_memory(nb::handle source, Access access, const ChooseStream& choose) {
  static const nb::handle numpy_array =
      nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  if (source.type().is(numpy_array)) return consume(source, access);

  if (const ExchangeApi* api = exchange_api(source)) {
    nb::ndarray<nb::ro> memory = exchange(*api, source, access);
    if (!memory.is_valid()) return memory;
    const Device device = dlpack_device(memory.device_type(), memory.device_id());
    if (!device.is_cuda()) return memory;
    void* native = nullptr;
    if (api->current_stream(memory.device_type(), device.index, &native) != 0) {
      throw nb::python_error();
    }
    const Stream current = Stream::wrap(device, native);
    const Stream chosen = choose(device, &current);
    return chosen.native() == native ? memory : ordered(source, access, chosen);
  }
  if (const nb::object where = nb::getattr(source, "__dlpack_device__", nb::none());
      !where.is_none()) {
    const nb::object place = where();
    const Device device =
        dlpack_device(static_cast<int>(nb::int_(nb::object(place[0]))), nb::cast<int>(place[1]));
    if (device.is_cuda()) return ordered(source, access, choose(device, nullptr));
  }
  return consume(source, access);
}

}  // namespace lockon::python
