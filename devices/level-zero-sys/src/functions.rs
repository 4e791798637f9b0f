// Copyright (C) 2019-2025 Intel Corporation
// SPDX-License-Identifier: MIT
// @version v1.17-r1.17.24
// Generated from Level Zero's headers by generate.py. See LICENSE-level-zero.

/// Calls a macro with every function: its signature, its slot in the loader's dispatch
/// tables, and the minor version of Level Zero that added it.
#[macro_export]
macro_rules! for_each_function {
    ($callback:ident) => {
        $callback! {
            fn zeInit(flags: ze_init_flags_t) = zeGetGlobalProcAddrTable[0] since 0;
            fn zeDriverGet(pCount: *mut u32, phDrivers: *mut ze_driver_handle_t) = zeGetDriverProcAddrTable[0] since 0;
            fn zeInitDrivers(pCount: *mut u32, phDrivers: *mut ze_driver_handle_t, desc: *mut ze_init_driver_type_desc_t) = zeGetGlobalProcAddrTable[1] since 10;
            fn zeDriverGetApiVersion(hDriver: ze_driver_handle_t, version: *mut ze_api_version_t) = zeGetDriverProcAddrTable[1] since 0;
            fn zeDriverGetProperties(hDriver: ze_driver_handle_t, pDriverProperties: *mut ze_driver_properties_t) = zeGetDriverProcAddrTable[2] since 0;
            fn zeDriverGetExtensionProperties(hDriver: ze_driver_handle_t, pCount: *mut u32, pExtensionProperties: *mut ze_driver_extension_properties_t) = zeGetDriverProcAddrTable[4] since 0;
            fn zeDriverGetExtensionFunctionAddress(hDriver: ze_driver_handle_t, name: *const core::ffi::c_char, ppFunctionAddress: *mut *mut core::ffi::c_void) = zeGetDriverProcAddrTable[5] since 1;
            fn zeDriverGetLastErrorDescription(hDriver: ze_driver_handle_t, ppString: *mut *const core::ffi::c_char) = zeGetDriverProcAddrTable[6] since 6;
            fn zeDeviceGet(hDriver: ze_driver_handle_t, pCount: *mut u32, phDevices: *mut ze_device_handle_t) = zeGetDeviceProcAddrTable[0] since 0;
            fn zeDeviceGetSubDevices(hDevice: ze_device_handle_t, pCount: *mut u32, phSubdevices: *mut ze_device_handle_t) = zeGetDeviceProcAddrTable[1] since 0;
            fn zeDeviceGetProperties(hDevice: ze_device_handle_t, pDeviceProperties: *mut ze_device_properties_t) = zeGetDeviceProcAddrTable[2] since 0;
            fn zeDeviceGetComputeProperties(hDevice: ze_device_handle_t, pComputeProperties: *mut ze_device_compute_properties_t) = zeGetDeviceProcAddrTable[3] since 0;
            fn zeDeviceGetModuleProperties(hDevice: ze_device_handle_t, pModuleProperties: *mut ze_device_module_properties_t) = zeGetDeviceProcAddrTable[4] since 0;
            fn zeDeviceGetCommandQueueGroupProperties(hDevice: ze_device_handle_t, pCount: *mut u32, pCommandQueueGroupProperties: *mut ze_command_queue_group_properties_t) = zeGetDeviceProcAddrTable[5] since 0;
            fn zeDeviceGetMemoryProperties(hDevice: ze_device_handle_t, pCount: *mut u32, pMemProperties: *mut ze_device_memory_properties_t) = zeGetDeviceProcAddrTable[6] since 0;
            fn zeDeviceGetMemoryAccessProperties(hDevice: ze_device_handle_t, pMemAccessProperties: *mut ze_device_memory_access_properties_t) = zeGetDeviceProcAddrTable[7] since 0;
            fn zeDeviceGetCacheProperties(hDevice: ze_device_handle_t, pCount: *mut u32, pCacheProperties: *mut ze_device_cache_properties_t) = zeGetDeviceProcAddrTable[8] since 0;
            fn zeDeviceCanAccessPeer(hDevice: ze_device_handle_t, hPeerDevice: ze_device_handle_t, value: *mut ze_bool_t) = zeGetDeviceProcAddrTable[12] since 0;
            fn zeDeviceGetStatus(hDevice: ze_device_handle_t) = zeGetDeviceProcAddrTable[13] since 0;
            fn zeDeviceGetGlobalTimestamps(hDevice: ze_device_handle_t, hostTimestamp: *mut u64, deviceTimestamp: *mut u64) = zeGetDeviceProcAddrTable[14] since 1;
            fn zeContextCreate(hDriver: ze_driver_handle_t, desc: *const ze_context_desc_t, phContext: *mut ze_context_handle_t) = zeGetContextProcAddrTable[0] since 0;
            fn zeContextDestroy(hContext: ze_context_handle_t) = zeGetContextProcAddrTable[1] since 0;
            fn zeContextGetStatus(hContext: ze_context_handle_t) = zeGetContextProcAddrTable[2] since 0;
            fn zeCommandQueueCreate(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_command_queue_desc_t, phCommandQueue: *mut ze_command_queue_handle_t) = zeGetCommandQueueProcAddrTable[0] since 0;
            fn zeCommandQueueDestroy(hCommandQueue: ze_command_queue_handle_t) = zeGetCommandQueueProcAddrTable[1] since 0;
            fn zeCommandQueueExecuteCommandLists(hCommandQueue: ze_command_queue_handle_t, numCommandLists: u32, phCommandLists: *mut ze_command_list_handle_t, hFence: ze_fence_handle_t) = zeGetCommandQueueProcAddrTable[2] since 0;
            fn zeCommandQueueSynchronize(hCommandQueue: ze_command_queue_handle_t, timeout: u64) = zeGetCommandQueueProcAddrTable[3] since 0;
            fn zeCommandListCreate(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_command_list_desc_t, phCommandList: *mut ze_command_list_handle_t) = zeGetCommandListProcAddrTable[0] since 0;
            fn zeCommandListCreateImmediate(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, altdesc: *const ze_command_queue_desc_t, phCommandList: *mut ze_command_list_handle_t) = zeGetCommandListProcAddrTable[1] since 0;
            fn zeCommandListDestroy(hCommandList: ze_command_list_handle_t) = zeGetCommandListProcAddrTable[2] since 0;
            fn zeCommandListClose(hCommandList: ze_command_list_handle_t) = zeGetCommandListProcAddrTable[3] since 0;
            fn zeCommandListReset(hCommandList: ze_command_list_handle_t) = zeGetCommandListProcAddrTable[4] since 0;
            fn zeCommandListAppendWriteGlobalTimestamp(hCommandList: ze_command_list_handle_t, dstptr: *mut u64, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[5] since 0;
            fn zeCommandListHostSynchronize(hCommandList: ze_command_list_handle_t, timeout: u64) = zeGetCommandListProcAddrTable[28] since 6;
            fn zeCommandListAppendBarrier(hCommandList: ze_command_list_handle_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[6] since 0;
            fn zeCommandListAppendMemoryCopy(hCommandList: ze_command_list_handle_t, dstptr: *mut core::ffi::c_void, srcptr: *const core::ffi::c_void, size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[8] since 0;
            fn zeCommandListAppendMemoryFill(hCommandList: ze_command_list_handle_t, ptr: *mut core::ffi::c_void, pattern: *const core::ffi::c_void, pattern_size: usize, size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[9] since 0;
            fn zeCommandListAppendMemoryCopyRegion(hCommandList: ze_command_list_handle_t, dstptr: *mut core::ffi::c_void, dstRegion: *const ze_copy_region_t, dstPitch: u32, dstSlicePitch: u32, srcptr: *const core::ffi::c_void, srcRegion: *const ze_copy_region_t, srcPitch: u32, srcSlicePitch: u32, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[10] since 0;
            fn zeCommandListAppendMemoryPrefetch(hCommandList: ze_command_list_handle_t, ptr: *const core::ffi::c_void, size: usize) = zeGetCommandListProcAddrTable[16] since 0;
            fn zeCommandListAppendMemAdvise(hCommandList: ze_command_list_handle_t, hDevice: ze_device_handle_t, ptr: *const core::ffi::c_void, size: usize, advice: ze_memory_advice_t) = zeGetCommandListProcAddrTable[17] since 0;
            fn zeEventPoolCreate(hContext: ze_context_handle_t, desc: *const ze_event_pool_desc_t, numDevices: u32, phDevices: *mut ze_device_handle_t, phEventPool: *mut ze_event_pool_handle_t) = zeGetEventPoolProcAddrTable[0] since 0;
            fn zeEventPoolDestroy(hEventPool: ze_event_pool_handle_t) = zeGetEventPoolProcAddrTable[1] since 0;
            fn zeEventCreate(hEventPool: ze_event_pool_handle_t, desc: *const ze_event_desc_t, phEvent: *mut ze_event_handle_t) = zeGetEventProcAddrTable[0] since 0;
            fn zeEventDestroy(hEvent: ze_event_handle_t) = zeGetEventProcAddrTable[1] since 0;
            fn zeCommandListAppendSignalEvent(hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t) = zeGetCommandListProcAddrTable[18] since 0;
            fn zeCommandListAppendWaitOnEvents(hCommandList: ze_command_list_handle_t, numEvents: u32, phEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[19] since 0;
            fn zeEventHostSignal(hEvent: ze_event_handle_t) = zeGetEventProcAddrTable[2] since 0;
            fn zeEventHostSynchronize(hEvent: ze_event_handle_t, timeout: u64) = zeGetEventProcAddrTable[3] since 0;
            fn zeEventQueryStatus(hEvent: ze_event_handle_t) = zeGetEventProcAddrTable[4] since 0;
            fn zeCommandListAppendEventReset(hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t) = zeGetCommandListProcAddrTable[20] since 0;
            fn zeEventHostReset(hEvent: ze_event_handle_t) = zeGetEventProcAddrTable[5] since 0;
            fn zeEventQueryKernelTimestamp(hEvent: ze_event_handle_t, dstptr: *mut ze_kernel_timestamp_result_t) = zeGetEventProcAddrTable[6] since 0;
            fn zeFenceCreate(hCommandQueue: ze_command_queue_handle_t, desc: *const ze_fence_desc_t, phFence: *mut ze_fence_handle_t) = zeGetFenceProcAddrTable[0] since 0;
            fn zeFenceDestroy(hFence: ze_fence_handle_t) = zeGetFenceProcAddrTable[1] since 0;
            fn zeFenceHostSynchronize(hFence: ze_fence_handle_t, timeout: u64) = zeGetFenceProcAddrTable[2] since 0;
            fn zeFenceQueryStatus(hFence: ze_fence_handle_t) = zeGetFenceProcAddrTable[3] since 0;
            fn zeFenceReset(hFence: ze_fence_handle_t) = zeGetFenceProcAddrTable[4] since 0;
            fn zeMemAllocShared(hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t, host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize, hDevice: ze_device_handle_t, pptr: *mut *mut core::ffi::c_void) = zeGetMemProcAddrTable[0] since 0;
            fn zeMemAllocDevice(hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t, size: usize, alignment: usize, hDevice: ze_device_handle_t, pptr: *mut *mut core::ffi::c_void) = zeGetMemProcAddrTable[1] since 0;
            fn zeMemAllocHost(hContext: ze_context_handle_t, host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize, pptr: *mut *mut core::ffi::c_void) = zeGetMemProcAddrTable[2] since 0;
            fn zeMemFree(hContext: ze_context_handle_t, ptr: *mut core::ffi::c_void) = zeGetMemProcAddrTable[3] since 0;
            fn zeMemGetAllocProperties(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void, pMemAllocProperties: *mut ze_memory_allocation_properties_t, phDevice: *mut ze_device_handle_t) = zeGetMemProcAddrTable[4] since 0;
            fn zeMemGetAddressRange(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void, pBase: *mut *mut core::ffi::c_void, pSize: *mut usize) = zeGetMemProcAddrTable[5] since 0;
            fn zeMemGetIpcHandle(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void, pIpcHandle: *mut ze_ipc_mem_handle_t) = zeGetMemProcAddrTable[6] since 0;
            fn zeMemPutIpcHandle(hContext: ze_context_handle_t, handle: ze_ipc_mem_handle_t) = zeGetMemProcAddrTable[10] since 6;
            fn zeMemOpenIpcHandle(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, handle: ze_ipc_mem_handle_t, flags: ze_ipc_memory_flags_t, pptr: *mut *mut core::ffi::c_void) = zeGetMemProcAddrTable[7] since 0;
            fn zeMemCloseIpcHandle(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void) = zeGetMemProcAddrTable[8] since 0;
            fn zeModuleCreate(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_module_desc_t, phModule: *mut ze_module_handle_t, phBuildLog: *mut ze_module_build_log_handle_t) = zeGetModuleProcAddrTable[0] since 0;
            fn zeModuleDestroy(hModule: ze_module_handle_t) = zeGetModuleProcAddrTable[1] since 0;
            fn zeModuleBuildLogDestroy(hModuleBuildLog: ze_module_build_log_handle_t) = zeGetModuleBuildLogProcAddrTable[0] since 0;
            fn zeModuleBuildLogGetString(hModuleBuildLog: ze_module_build_log_handle_t, pSize: *mut usize, pBuildLog: *mut core::ffi::c_char) = zeGetModuleBuildLogProcAddrTable[1] since 0;
            fn zeModuleGetNativeBinary(hModule: ze_module_handle_t, pSize: *mut usize, pModuleNativeBinary: *mut u8) = zeGetModuleProcAddrTable[3] since 0;
            fn zeModuleGetGlobalPointer(hModule: ze_module_handle_t, pGlobalName: *const core::ffi::c_char, pSize: *mut usize, pptr: *mut *mut core::ffi::c_void) = zeGetModuleProcAddrTable[4] since 0;
            fn zeModuleGetKernelNames(hModule: ze_module_handle_t, pCount: *mut u32, pNames: *mut *const core::ffi::c_char) = zeGetModuleProcAddrTable[5] since 0;
            fn zeKernelCreate(hModule: ze_module_handle_t, desc: *const ze_kernel_desc_t, phKernel: *mut ze_kernel_handle_t) = zeGetKernelProcAddrTable[0] since 0;
            fn zeKernelDestroy(hKernel: ze_kernel_handle_t) = zeGetKernelProcAddrTable[1] since 0;
            fn zeKernelSetGroupSize(hKernel: ze_kernel_handle_t, groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32) = zeGetKernelProcAddrTable[3] since 0;
            fn zeKernelSuggestGroupSize(hKernel: ze_kernel_handle_t, globalSizeX: u32, globalSizeY: u32, globalSizeZ: u32, groupSizeX: *mut u32, groupSizeY: *mut u32, groupSizeZ: *mut u32) = zeGetKernelProcAddrTable[4] since 0;
            fn zeKernelSuggestMaxCooperativeGroupCount(hKernel: ze_kernel_handle_t, totalGroupCount: *mut u32) = zeGetKernelProcAddrTable[5] since 0;
            fn zeKernelSetArgumentValue(hKernel: ze_kernel_handle_t, argIndex: u32, argSize: usize, pArgValue: *const core::ffi::c_void) = zeGetKernelProcAddrTable[6] since 0;
            fn zeKernelSetIndirectAccess(hKernel: ze_kernel_handle_t, flags: ze_kernel_indirect_access_flags_t) = zeGetKernelProcAddrTable[7] since 0;
            fn zeKernelGetIndirectAccess(hKernel: ze_kernel_handle_t, pFlags: *mut ze_kernel_indirect_access_flags_t) = zeGetKernelProcAddrTable[8] since 0;
            fn zeKernelGetProperties(hKernel: ze_kernel_handle_t, pKernelProperties: *mut ze_kernel_properties_t) = zeGetKernelProcAddrTable[10] since 0;
            fn zeKernelGetName(hKernel: ze_kernel_handle_t, pSize: *mut usize, pName: *mut core::ffi::c_char) = zeGetKernelProcAddrTable[11] since 0;
            fn zeCommandListAppendLaunchKernel(hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t, pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[22] since 0;
            fn zeCommandListAppendLaunchCooperativeKernel(hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t, pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListProcAddrTable[23] since 0;
            fn zeContextMakeMemoryResident(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut core::ffi::c_void, size: usize) = zeGetContextProcAddrTable[4] since 0;
            fn zeContextEvictMemory(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut core::ffi::c_void, size: usize) = zeGetContextProcAddrTable[5] since 0;
            fn zeVirtualMemReserve(hContext: ze_context_handle_t, pStart: *const core::ffi::c_void, size: usize, pptr: *mut *mut core::ffi::c_void) = zeGetVirtualMemProcAddrTable[0] since 0;
            fn zeVirtualMemFree(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void, size: usize) = zeGetVirtualMemProcAddrTable[1] since 0;
            fn zeVirtualMemQueryPageSize(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, size: usize, pagesize: *mut usize) = zeGetVirtualMemProcAddrTable[2] since 0;
            fn zePhysicalMemCreate(hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *mut ze_physical_mem_desc_t, phPhysicalMemory: *mut ze_physical_mem_handle_t) = zeGetPhysicalMemProcAddrTable[0] since 0;
            fn zePhysicalMemDestroy(hContext: ze_context_handle_t, hPhysicalMemory: ze_physical_mem_handle_t) = zeGetPhysicalMemProcAddrTable[1] since 0;
            fn zeVirtualMemMap(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void, size: usize, hPhysicalMemory: ze_physical_mem_handle_t, offset: usize, access: ze_memory_access_attribute_t) = zeGetVirtualMemProcAddrTable[3] since 0;
            fn zeVirtualMemUnmap(hContext: ze_context_handle_t, ptr: *const core::ffi::c_void, size: usize) = zeGetVirtualMemProcAddrTable[4] since 0;
            fn zeDevicePciGetPropertiesExt(hDevice: ze_device_handle_t, pPciProperties: *mut ze_pci_ext_properties_t) = zeGetDeviceProcAddrTable[17] since 3;
            fn zeCommandListImmediateAppendCommandListsExp(hCommandListImmediate: ze_command_list_handle_t, numCommandLists: u32, phCommandLists: *mut ze_command_list_handle_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t) = zeGetCommandListExpProcAddrTable[1] since 9;
        }
    };
}
