//! `libze_ptxe.so`: the software driver in the form that the Level Zero loader loads.
//!
//! It is a crate apart so that the libraries which link the driver in export none of this.

use level_zero_sys::*;

macro_rules! declare_fill {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) = $table:ident[$slot:literal] since $minor:literal;)*) => {
        /// Writes our entries of one dispatch table. An older loader's table is shorter, so
        /// only the entries that exist in its version are written.
        unsafe fn fill(getter: &str, version: ze_api_version_t, table: *mut usize) -> ze_result_t {
            if table.is_null() {
                return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
            }
            if version >> 16 != 1 {
                return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
            }
            let api = ptxe_software_driver::api();
            $(if getter == stringify!($table) && version >= make_version(1, $minor) {
                unsafe { table.add($slot).write(api.$name as usize) };
            })*
            ZE_RESULT_SUCCESS
        }
    };
}
for_each_function!(declare_fill);

macro_rules! export_getters {
    ($($getter:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $getter(version: ze_api_version_t, table: *mut usize) -> ze_result_t {
            unsafe { fill(stringify!($getter), version, table) }
        }
    )*};
}

// Old loaders reject a driver that lacks any getter, even of a table that it leaves empty.
export_getters! {
    zeGetCommandListExpProcAddrTable zeGetCommandListProcAddrTable zeGetCommandQueueProcAddrTable
    zeGetContextProcAddrTable zeGetDeviceExpProcAddrTable zeGetDeviceProcAddrTable
    zeGetDriverExpProcAddrTable zeGetDriverProcAddrTable zeGetEventExpProcAddrTable
    zeGetEventPoolProcAddrTable zeGetEventProcAddrTable zeGetExecutableGraphProcAddrTable
    zeGetFabricEdgeExpProcAddrTable zeGetFabricVertexExpProcAddrTable zeGetFenceProcAddrTable
    zeGetGlobalProcAddrTable zeGetGraphProcAddrTable zeGetImageExpProcAddrTable
    zeGetImageProcAddrTable zeGetKernelExpProcAddrTable zeGetKernelProcAddrTable
    zeGetMemExpProcAddrTable zeGetMemProcAddrTable zeGetModuleBuildLogProcAddrTable
    zeGetModuleProcAddrTable zeGetPhysicalMemProcAddrTable zeGetRTASBuilderExpProcAddrTable
    zeGetRTASBuilderProcAddrTable zeGetRTASParallelOperationExpProcAddrTable
    zeGetRTASParallelOperationProcAddrTable zeGetSamplerProcAddrTable zeGetVirtualMemProcAddrTable
    zesGetDeviceExpProcAddrTable zesGetDeviceProcAddrTable zesGetDiagnosticsProcAddrTable
    zesGetDriverExpProcAddrTable zesGetDriverProcAddrTable zesGetEngineProcAddrTable
    zesGetFabricPortProcAddrTable zesGetFanProcAddrTable zesGetFirmwareExpProcAddrTable
    zesGetFirmwareProcAddrTable zesGetFrequencyProcAddrTable zesGetGlobalProcAddrTable
    zesGetLedProcAddrTable zesGetMemoryProcAddrTable zesGetOverclockProcAddrTable
    zesGetPerformanceFactorProcAddrTable zesGetPowerProcAddrTable zesGetPsuProcAddrTable
    zesGetRasExpProcAddrTable zesGetRasProcAddrTable zesGetSchedulerProcAddrTable
    zesGetStandbyProcAddrTable zesGetTemperatureProcAddrTable zesGetVFManagementExpProcAddrTable
    zetGetCommandListExpProcAddrTable zetGetCommandListProcAddrTable zetGetContextProcAddrTable
    zetGetDebugProcAddrTable zetGetDeviceExpProcAddrTable zetGetDeviceProcAddrTable
    zetGetKernelProcAddrTable zetGetMetricDecoderExpProcAddrTable zetGetMetricExpProcAddrTable
    zetGetMetricGroupExpProcAddrTable zetGetMetricGroupProcAddrTable zetGetMetricProcAddrTable
    zetGetMetricProgrammableExpProcAddrTable zetGetMetricQueryPoolProcAddrTable
    zetGetMetricQueryProcAddrTable zetGetMetricStreamerProcAddrTable
    zetGetMetricTracerExpProcAddrTable zetGetModuleProcAddrTable zetGetTracerExpProcAddrTable
}
