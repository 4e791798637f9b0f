"""`cuda.bindings.runtime`, whose runtime is linked in and stripped, and NVML beside it."""

import uuid

import numpy as np
from cuda.bindings import nvml, runtime
from driver_memory import checked

values = np.arange(1 << 20, dtype=np.int32)
address = checked(runtime.cudaMalloc(values.nbytes))
assert 0 < address < 2**63
kinds = runtime.cudaMemcpyKind
checked(runtime.cudaMemcpy(address, values, values.nbytes, kinds.cudaMemcpyHostToDevice))
checked(runtime.cudaMemset(address + 8, 0xFF, 12))
found = np.empty_like(values)
checked(runtime.cudaMemcpy(found, address, values.nbytes, kinds.cudaMemcpyDeviceToHost))
values[2:5] = -1
np.testing.assert_array_equal(found, values)

properties = checked(runtime.cudaGetDeviceProperties(0))
nvml.init_v2()
assert nvml.device_get_count_v2() == checked(runtime.cudaGetDeviceCount())
device = nvml.device_get_handle_by_uuid(f"GPU-{uuid.UUID(bytes=properties.uuid.bytes)}")
assert nvml.device_get_name(device) == properties.name.decode()
assert nvml.device_get_cuda_compute_capability(device) == (properties.major, properties.minor)
assert nvml.device_get_pci_info_v3(device).bus == properties.pciBusID
memory = nvml.device_get_memory_info_v2(device)
assert [memory.free, memory.total] == checked(runtime.cudaMemGetInfo()) and memory.used >= values.nbytes
try:
    nvml.device_get_power_usage(device)
    raise AssertionError("no power is known")
except nvml.NotSupportedError:
    nvml.shutdown()
checked(runtime.cudaFree(address))
print("passed")
