// Written by generate.py.

pub type cudaDevResourceDesc_t = *mut c_void;
pub type cudaExecutionContext_t = *mut c_void;
pub type cudaArray_t = *mut c_void;
pub type cudaArray_const_t = *const c_void;
pub type cudaMipmappedArray_t = *mut c_void;
pub type cudaMipmappedArray_const_t = *const c_void;
pub type cudaHostFn_t = Option<unsafe extern "C" fn(*mut c_void)>;
pub type cudaUUID_t = CUuuid;
pub type cudaError_t = cudaError;
pub type cudaStream_t = *mut c_void;
pub type cudaEvent_t = *mut c_void;
pub type cudaGraphicsResource_t = *mut c_void;
pub type cudaExternalMemory_t = *mut c_void;
pub type cudaExternalSemaphore_t = *mut c_void;
pub type cudaGraph_t = *mut c_void;
pub type cudaGraphNode_t = *mut c_void;
pub type cudaUserObject_t = *mut c_void;
pub type cudaGraphConditionalHandle = u64;
pub type cudaFunction_t = *mut c_void;
pub type cudaKernel_t = *mut c_void;
pub type cudaLibrary_t = *mut c_void;
pub type cudaMemPool_t = *mut c_void;
pub type cudaGraphExec_t = *mut c_void;
pub type cudaGraphDeviceNode_t = *mut c_void;
pub type cudaAsyncCallbackHandle_t = *mut c_void;
pub type cudaAsyncNotificationInfo_t = cudaAsyncNotificationInfo;
pub type cudaAsyncCallback = Option<
    unsafe extern "C" fn(*mut cudaAsyncNotificationInfo_t, *mut c_void, cudaAsyncCallbackHandle_t),
>;
pub type cudaLogsCallbackHandle = *mut c_void;
pub type cudaLogIterator = u32;
pub type cudaSurfaceObject_t = u64;
pub type cudaTextureObject_t = u64;
pub type cudaStreamCallback_t =
    Option<unsafe extern "C" fn(cudaStream_t, cudaError_t, *mut c_void)>;
pub type cudaGraphRecaptureCallback_t = Option<
    unsafe extern "C" fn(
        *mut c_void,
        cudaGraphNode_t,
        *const cudaGraphNodeParams,
        *const cudaGraphNodeParams,
        cudaGraphRecaptureStatus,
    ) -> cudaError_t,
>;
pub type cudaLogsCallback_t =
    Option<unsafe extern "C" fn(*mut c_void, cudaLogLevel, *mut c_char, usize)>;

enums! {
    Define: u32 {
        cudaHostAllocDefault = 0,
        cudaHostAllocPortable = 1,
        cudaHostAllocMapped = 2,
        cudaHostAllocWriteCombined = 4,
        cudaHostRegisterDefault = 0,
        cudaHostRegisterPortable = 1,
        cudaHostRegisterMapped = 2,
        cudaHostRegisterIoMemory = 4,
        cudaHostRegisterReadOnly = 8,
        cudaPeerAccessDefault = 0,
        cudaStreamDefault = 0,
        cudaStreamNonBlocking = 1,
        cudaEventDefault = 0,
        cudaEventBlockingSync = 1,
        cudaEventDisableTiming = 2,
        cudaEventInterprocess = 4,
        cudaEventRecordDefault = 0,
        cudaEventRecordExternal = 1,
        cudaEventWaitDefault = 0,
        cudaEventWaitExternal = 1,
        cudaDeviceScheduleAuto = 0,
        cudaDeviceScheduleSpin = 1,
        cudaDeviceScheduleYield = 2,
        cudaDeviceScheduleBlockingSync = 4,
        cudaDeviceBlockingSync = 4,
        cudaDeviceScheduleMask = 7,
        cudaDeviceMapHost = 8,
        cudaDeviceLmemResizeToMax = 16,
        cudaDeviceSyncMemops = 128,
        cudaDeviceMask = 255,
        cudaArrayDefault = 0,
        cudaArrayLayered = 1,
        cudaArraySurfaceLoadStore = 2,
        cudaArrayCubemap = 4,
        cudaArrayTextureGather = 8,
        cudaArrayColorAttachment = 32,
        cudaArraySparse = 64,
        cudaArrayDeferredMapping = 128,
        cudaIpcMemLazyEnablePeerAccess = 1,
        cudaMemAttachGlobal = 1,
        cudaMemAttachHost = 2,
        cudaMemAttachSingle = 4,
        cudaOccupancyDefault = 0,
        cudaOccupancyDisableCachingOverride = 1,
        cudaInitDeviceFlagsAreValid = 1,
        cudaArraySparsePropertiesSingleMipTail = 1,
        cudaMemPoolCreateUsageHwDecompress = 2,
        cudaExternalMemoryDedicated = 1,
        cudaExternalSemaphoreSignalSkipNvSciBufMemSync = 1,
        cudaExternalSemaphoreWaitSkipNvSciBufMemSync = 2,
        cudaNvSciSyncAttrSignal = 1,
        cudaNvSciSyncAttrWait = 2,
        cudaGraphKernelNodePortDefault = 0,
        cudaGraphKernelNodePortProgrammatic = 1,
        cudaGraphKernelNodePortLaunchCompletion = 2,
        cudaTextureType1D = 1,
        cudaTextureType2D = 2,
        cudaTextureType3D = 3,
        cudaTextureTypeCubemap = 12,
        cudaTextureType1DLayered = 241,
        cudaTextureType2DLayered = 242,
        cudaTextureTypeCubemapLayered = 252,
    }
    cudaRoundMode: u32 {
        cudaRoundNearest = 0,
        cudaRoundZero = 1,
        cudaRoundPosInf = 2,
        cudaRoundMinInf = 3,
    }
    cudaError: u32 {
        cudaSuccess = 0,
        cudaErrorInvalidValue = 1,
        cudaErrorMemoryAllocation = 2,
        cudaErrorInitializationError = 3,
        cudaErrorCudartUnloading = 4,
        cudaErrorProfilerDisabled = 5,
        cudaErrorProfilerNotInitialized = 6,
        cudaErrorProfilerAlreadyStarted = 7,
        cudaErrorProfilerAlreadyStopped = 8,
        cudaErrorInvalidConfiguration = 9,
        cudaErrorVersionTranslation = 10,
        cudaErrorInvalidPitchValue = 12,
        cudaErrorInvalidSymbol = 13,
        cudaErrorInvalidHostPointer = 16,
        cudaErrorInvalidDevicePointer = 17,
        cudaErrorInvalidTexture = 18,
        cudaErrorInvalidTextureBinding = 19,
        cudaErrorInvalidChannelDescriptor = 20,
        cudaErrorInvalidMemcpyDirection = 21,
        cudaErrorAddressOfConstant = 22,
        cudaErrorTextureFetchFailed = 23,
        cudaErrorTextureNotBound = 24,
        cudaErrorSynchronizationError = 25,
        cudaErrorInvalidFilterSetting = 26,
        cudaErrorInvalidNormSetting = 27,
        cudaErrorMixedDeviceExecution = 28,
        cudaErrorNotYetImplemented = 31,
        cudaErrorMemoryValueTooLarge = 32,
        cudaErrorStubLibrary = 34,
        cudaErrorInsufficientDriver = 35,
        cudaErrorCallRequiresNewerDriver = 36,
        cudaErrorInvalidSurface = 37,
        cudaErrorDuplicateVariableName = 43,
        cudaErrorDuplicateTextureName = 44,
        cudaErrorDuplicateSurfaceName = 45,
        cudaErrorDevicesUnavailable = 46,
        cudaErrorIncompatibleDriverContext = 49,
        cudaErrorMissingConfiguration = 52,
        cudaErrorPriorLaunchFailure = 53,
        cudaErrorLaunchMaxDepthExceeded = 65,
        cudaErrorLaunchFileScopedTex = 66,
        cudaErrorLaunchFileScopedSurf = 67,
        cudaErrorSyncDepthExceeded = 68,
        cudaErrorLaunchPendingCountExceeded = 69,
        cudaErrorInvalidDeviceFunction = 98,
        cudaErrorNoDevice = 100,
        cudaErrorInvalidDevice = 101,
        cudaErrorDeviceNotLicensed = 102,
        cudaErrorSoftwareValidityNotEstablished = 103,
        cudaErrorStartupFailure = 127,
        cudaErrorInvalidKernelImage = 200,
        cudaErrorDeviceUninitialized = 201,
        cudaErrorMapBufferObjectFailed = 205,
        cudaErrorUnmapBufferObjectFailed = 206,
        cudaErrorArrayIsMapped = 207,
        cudaErrorAlreadyMapped = 208,
        cudaErrorNoKernelImageForDevice = 209,
        cudaErrorAlreadyAcquired = 210,
        cudaErrorNotMapped = 211,
        cudaErrorNotMappedAsArray = 212,
        cudaErrorNotMappedAsPointer = 213,
        cudaErrorECCUncorrectable = 214,
        cudaErrorUnsupportedLimit = 215,
        cudaErrorDeviceAlreadyInUse = 216,
        cudaErrorPeerAccessUnsupported = 217,
        cudaErrorInvalidPtx = 218,
        cudaErrorInvalidGraphicsContext = 219,
        cudaErrorNvlinkUncorrectable = 220,
        cudaErrorJitCompilerNotFound = 221,
        cudaErrorUnsupportedPtxVersion = 222,
        cudaErrorJitCompilationDisabled = 223,
        cudaErrorUnsupportedExecAffinity = 224,
        cudaErrorUnsupportedDevSideSync = 225,
        cudaErrorContained = 226,
        cudaErrorInsufficientLoaderVersion = 227,
        cudaErrorInvalidSource = 300,
        cudaErrorFileNotFound = 301,
        cudaErrorSharedObjectSymbolNotFound = 302,
        cudaErrorSharedObjectInitFailed = 303,
        cudaErrorOperatingSystem = 304,
        cudaErrorInvalidResourceHandle = 400,
        cudaErrorIllegalState = 401,
        cudaErrorLossyQuery = 402,
        cudaErrorSymbolNotFound = 500,
        cudaErrorNotReady = 600,
        cudaErrorIllegalAddress = 700,
        cudaErrorLaunchOutOfResources = 701,
        cudaErrorLaunchTimeout = 702,
        cudaErrorLaunchIncompatibleTexturing = 703,
        cudaErrorPeerAccessAlreadyEnabled = 704,
        cudaErrorPeerAccessNotEnabled = 705,
        cudaErrorSetOnActiveProcess = 708,
        cudaErrorContextIsDestroyed = 709,
        cudaErrorAssert = 710,
        cudaErrorTooManyPeers = 711,
        cudaErrorHostMemoryAlreadyRegistered = 712,
        cudaErrorHostMemoryNotRegistered = 713,
        cudaErrorHardwareStackError = 714,
        cudaErrorIllegalInstruction = 715,
        cudaErrorMisalignedAddress = 716,
        cudaErrorInvalidAddressSpace = 717,
        cudaErrorInvalidPc = 718,
        cudaErrorLaunchFailure = 719,
        cudaErrorCooperativeLaunchTooLarge = 720,
        cudaErrorTensorMemoryLeak = 721,
        cudaErrorNotPermitted = 800,
        cudaErrorNotSupported = 801,
        cudaErrorSystemNotReady = 802,
        cudaErrorSystemDriverMismatch = 803,
        cudaErrorCompatNotSupportedOnDevice = 804,
        cudaErrorMpsConnectionFailed = 805,
        cudaErrorMpsRpcFailure = 806,
        cudaErrorMpsServerNotReady = 807,
        cudaErrorMpsMaxClientsReached = 808,
        cudaErrorMpsMaxConnectionsReached = 809,
        cudaErrorMpsClientTerminated = 810,
        cudaErrorCdpNotSupported = 811,
        cudaErrorCdpVersionMismatch = 812,
        cudaErrorStreamCaptureUnsupported = 900,
        cudaErrorStreamCaptureInvalidated = 901,
        cudaErrorStreamCaptureMerge = 902,
        cudaErrorStreamCaptureUnmatched = 903,
        cudaErrorStreamCaptureUnjoined = 904,
        cudaErrorStreamCaptureIsolation = 905,
        cudaErrorStreamCaptureImplicit = 906,
        cudaErrorCapturedEvent = 907,
        cudaErrorStreamCaptureWrongThread = 908,
        cudaErrorTimeout = 909,
        cudaErrorGraphExecUpdateFailure = 910,
        cudaErrorExternalDevice = 911,
        cudaErrorInvalidClusterSize = 912,
        cudaErrorFunctionNotLoaded = 913,
        cudaErrorInvalidResourceType = 914,
        cudaErrorInvalidResourceConfiguration = 915,
        cudaErrorStreamDetached = 917,
        cudaErrorGraphRecaptureFailure = 918,
        cudaErrorFabricNotReady = 919,
        cudaErrorUnknown = 999,
        cudaErrorApiFailureBase = 10000,
    }
    cudaChannelFormatKind: u32 {
        cudaChannelFormatKindSigned = 0,
        cudaChannelFormatKindUnsigned = 1,
        cudaChannelFormatKindFloat = 2,
        cudaChannelFormatKindNone = 3,
        cudaChannelFormatKindNV12 = 4,
        cudaChannelFormatKindUnsignedNormalized8X1 = 5,
        cudaChannelFormatKindUnsignedNormalized8X2 = 6,
        cudaChannelFormatKindUnsignedNormalized8X4 = 7,
        cudaChannelFormatKindUnsignedNormalized16X1 = 8,
        cudaChannelFormatKindUnsignedNormalized16X2 = 9,
        cudaChannelFormatKindUnsignedNormalized16X4 = 10,
        cudaChannelFormatKindSignedNormalized8X1 = 11,
        cudaChannelFormatKindSignedNormalized8X2 = 12,
        cudaChannelFormatKindSignedNormalized8X4 = 13,
        cudaChannelFormatKindSignedNormalized16X1 = 14,
        cudaChannelFormatKindSignedNormalized16X2 = 15,
        cudaChannelFormatKindSignedNormalized16X4 = 16,
        cudaChannelFormatKindUnsignedBlockCompressed1 = 17,
        cudaChannelFormatKindUnsignedBlockCompressed1SRGB = 18,
        cudaChannelFormatKindUnsignedBlockCompressed2 = 19,
        cudaChannelFormatKindUnsignedBlockCompressed2SRGB = 20,
        cudaChannelFormatKindUnsignedBlockCompressed3 = 21,
        cudaChannelFormatKindUnsignedBlockCompressed3SRGB = 22,
        cudaChannelFormatKindUnsignedBlockCompressed4 = 23,
        cudaChannelFormatKindSignedBlockCompressed4 = 24,
        cudaChannelFormatKindUnsignedBlockCompressed5 = 25,
        cudaChannelFormatKindSignedBlockCompressed5 = 26,
        cudaChannelFormatKindUnsignedBlockCompressed6H = 27,
        cudaChannelFormatKindSignedBlockCompressed6H = 28,
        cudaChannelFormatKindUnsignedBlockCompressed7 = 29,
        cudaChannelFormatKindUnsignedBlockCompressed7SRGB = 30,
        cudaChannelFormatKindUnsignedNormalized1010102 = 31,
        cudaChannelFormatKindUnsigned8Packed422 = 32,
        cudaChannelFormatKindUnsigned8Packed444 = 33,
        cudaChannelFormatKindUnsigned8SemiPlanar420 = 34,
        cudaChannelFormatKindUnsigned16SemiPlanar420 = 35,
        cudaChannelFormatKindUnsigned8SemiPlanar422 = 36,
        cudaChannelFormatKindUnsigned16SemiPlanar422 = 37,
        cudaChannelFormatKindUnsigned8SemiPlanar444 = 38,
        cudaChannelFormatKindUnsigned16SemiPlanar444 = 39,
        cudaChannelFormatKindUnsigned8Planar420 = 40,
        cudaChannelFormatKindUnsigned16Planar420 = 41,
        cudaChannelFormatKindUnsigned8Planar422 = 42,
        cudaChannelFormatKindUnsigned16Planar422 = 43,
        cudaChannelFormatKindUnsigned8Planar444 = 44,
        cudaChannelFormatKindUnsigned16Planar444 = 45,
    }
    cudaMemoryType: u32 {
        cudaMemoryTypeUnregistered = 0,
        cudaMemoryTypeHost = 1,
        cudaMemoryTypeDevice = 2,
        cudaMemoryTypeManaged = 3,
    }
    cudaMemcpyKind: u32 {
        cudaMemcpyHostToHost = 0,
        cudaMemcpyHostToDevice = 1,
        cudaMemcpyDeviceToHost = 2,
        cudaMemcpyDeviceToDevice = 3,
        cudaMemcpyDefault = 4,
    }
    cudaAccessProperty: u32 {
        cudaAccessPropertyNormal = 0,
        cudaAccessPropertyStreaming = 1,
        cudaAccessPropertyPersisting = 2,
    }
    cudaStreamCaptureStatus: u32 {
        cudaStreamCaptureStatusNone = 0,
        cudaStreamCaptureStatusActive = 1,
        cudaStreamCaptureStatusInvalidated = 2,
    }
    cudaGraphRecaptureStatus: u32 {
        cudaGraphRecaptureEligibleForUpdate = 0,
        cudaGraphRecaptureIneligibleForUpdate = 1,
        cudaGraphRecaptureError = 2,
    }
    cudaStreamCaptureMode: u32 {
        cudaStreamCaptureModeGlobal = 0,
        cudaStreamCaptureModeThreadLocal = 1,
        cudaStreamCaptureModeRelaxed = 2,
    }
    cudaSynchronizationPolicy: u32 {
        cudaSyncPolicyAuto = 1,
        cudaSyncPolicySpin = 2,
        cudaSyncPolicyYield = 3,
        cudaSyncPolicyBlockingSync = 4,
    }
    cudaClusterSchedulingPolicy: u32 {
        cudaClusterSchedulingPolicyDefault = 0,
        cudaClusterSchedulingPolicySpread = 1,
        cudaClusterSchedulingPolicyLoadBalancing = 2,
        cudaClusterSchedulingPolicyRubinDsmemLocality = 3,
    }
    cudaStreamUpdateCaptureDependenciesFlags: u32 {
        cudaStreamAddCaptureDependencies = 0,
        cudaStreamSetCaptureDependencies = 1,
    }
    cudaUserObjectFlags: u32 {
        cudaUserObjectNoDestructorSync = 1,
    }
    cudaUserObjectRetainFlags: u32 {
        cudaGraphUserObjectMove = 1,
    }
    cudaHostTaskSyncMode: u32 {
        cudaHostTaskBlocking = 0,
        cudaHostTaskSpinWait = 1,
    }
    cudaGraphicsRegisterFlags: u32 {
        cudaGraphicsRegisterFlagsNone = 0,
        cudaGraphicsRegisterFlagsReadOnly = 1,
        cudaGraphicsRegisterFlagsWriteDiscard = 2,
        cudaGraphicsRegisterFlagsSurfaceLoadStore = 4,
        cudaGraphicsRegisterFlagsTextureGather = 8,
    }
    cudaGraphicsMapFlags: u32 {
        cudaGraphicsMapFlagsNone = 0,
        cudaGraphicsMapFlagsReadOnly = 1,
        cudaGraphicsMapFlagsWriteDiscard = 2,
    }
    cudaGraphicsCubeFace: u32 {
        cudaGraphicsCubeFacePositiveX = 0,
        cudaGraphicsCubeFaceNegativeX = 1,
        cudaGraphicsCubeFacePositiveY = 2,
        cudaGraphicsCubeFaceNegativeY = 3,
        cudaGraphicsCubeFacePositiveZ = 4,
        cudaGraphicsCubeFaceNegativeZ = 5,
    }
    cudaResourceType: u32 {
        cudaResourceTypeArray = 0,
        cudaResourceTypeMipmappedArray = 1,
        cudaResourceTypeLinear = 2,
        cudaResourceTypePitch2D = 3,
    }
    cudaResourceViewFormat: u32 {
        cudaResViewFormatNone = 0,
        cudaResViewFormatUnsignedChar1 = 1,
        cudaResViewFormatUnsignedChar2 = 2,
        cudaResViewFormatUnsignedChar4 = 3,
        cudaResViewFormatSignedChar1 = 4,
        cudaResViewFormatSignedChar2 = 5,
        cudaResViewFormatSignedChar4 = 6,
        cudaResViewFormatUnsignedShort1 = 7,
        cudaResViewFormatUnsignedShort2 = 8,
        cudaResViewFormatUnsignedShort4 = 9,
        cudaResViewFormatSignedShort1 = 10,
        cudaResViewFormatSignedShort2 = 11,
        cudaResViewFormatSignedShort4 = 12,
        cudaResViewFormatUnsignedInt1 = 13,
        cudaResViewFormatUnsignedInt2 = 14,
        cudaResViewFormatUnsignedInt4 = 15,
        cudaResViewFormatSignedInt1 = 16,
        cudaResViewFormatSignedInt2 = 17,
        cudaResViewFormatSignedInt4 = 18,
        cudaResViewFormatHalf1 = 19,
        cudaResViewFormatHalf2 = 20,
        cudaResViewFormatHalf4 = 21,
        cudaResViewFormatFloat1 = 22,
        cudaResViewFormatFloat2 = 23,
        cudaResViewFormatFloat4 = 24,
        cudaResViewFormatUnsignedBlockCompressed1 = 25,
        cudaResViewFormatUnsignedBlockCompressed2 = 26,
        cudaResViewFormatUnsignedBlockCompressed3 = 27,
        cudaResViewFormatUnsignedBlockCompressed4 = 28,
        cudaResViewFormatSignedBlockCompressed4 = 29,
        cudaResViewFormatUnsignedBlockCompressed5 = 30,
        cudaResViewFormatSignedBlockCompressed5 = 31,
        cudaResViewFormatUnsignedBlockCompressed6H = 32,
        cudaResViewFormatSignedBlockCompressed6H = 33,
        cudaResViewFormatUnsignedBlockCompressed7 = 34,
    }
    cudaSharedMemoryMode: u32 {
        cudaSharedMemoryModeDefault = 0,
        cudaSharedMemoryModeRequirePortable = 1,
        cudaSharedMemoryModeAllowNonPortable = 2,
        cudaSharedMemoryModeAllowOversizedSharedMemory = 3,
        cudaSharedMemoryModePreferOversizedSharedMemory = 4,
    }
    cudaFuncAttribute: u32 {
        cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
        cudaFuncAttributePreferredSharedMemoryCarveout = 9,
        cudaFuncAttributeClusterDimMustBeSet = 10,
        cudaFuncAttributeRequiredClusterWidth = 11,
        cudaFuncAttributeRequiredClusterHeight = 12,
        cudaFuncAttributeRequiredClusterDepth = 13,
        cudaFuncAttributeNonPortableClusterSizeAllowed = 14,
        cudaFuncAttributeClusterSchedulingPolicyPreference = 15,
        cudaFuncAttributeSharedMemoryMode = 16,
        cudaFuncAttributeMax = 17,
    }
    cudaFuncCache: u32 {
        cudaFuncCachePreferNone = 0,
        cudaFuncCachePreferShared = 1,
        cudaFuncCachePreferL1 = 2,
        cudaFuncCachePreferEqual = 3,
    }
    cudaSharedMemConfig: u32 {
        cudaSharedMemBankSizeDefault = 0,
        cudaSharedMemBankSizeFourByte = 1,
        cudaSharedMemBankSizeEightByte = 2,
    }
    cudaSharedCarveout: i32 {
        cudaSharedmemCarveoutDefault = -1,
        cudaSharedmemCarveoutMaxShared = 100,
        cudaSharedmemCarveoutMaxL1 = 0,
    }
    cudaComputeMode: u32 {
        cudaComputeModeDefault = 0,
        cudaComputeModeExclusive = 1,
        cudaComputeModeProhibited = 2,
        cudaComputeModeExclusiveProcess = 3,
    }
    cudaLimit: u32 {
        cudaLimitStackSize = 0,
        cudaLimitPrintfFifoSize = 1,
        cudaLimitMallocHeapSize = 2,
        cudaLimitDevRuntimeSyncDepth = 3,
        cudaLimitDevRuntimePendingLaunchCount = 4,
        cudaLimitMaxL2FetchGranularity = 5,
        cudaLimitPersistingL2CacheSize = 6,
        cudaLimitPerBlockMemorySize = 10,
    }
    cudaMemoryAdvise: u32 {
        cudaMemAdviseSetReadMostly = 1,
        cudaMemAdviseUnsetReadMostly = 2,
        cudaMemAdviseSetPreferredLocation = 3,
        cudaMemAdviseUnsetPreferredLocation = 4,
        cudaMemAdviseSetAccessedBy = 5,
        cudaMemAdviseUnsetAccessedBy = 6,
    }
    cudaMemRangeAttribute: u32 {
        cudaMemRangeAttributeReadMostly = 1,
        cudaMemRangeAttributePreferredLocation = 2,
        cudaMemRangeAttributeAccessedBy = 3,
        cudaMemRangeAttributeLastPrefetchLocation = 4,
        cudaMemRangeAttributePreferredLocationType = 5,
        cudaMemRangeAttributePreferredLocationId = 6,
        cudaMemRangeAttributeLastPrefetchLocationType = 7,
        cudaMemRangeAttributeLastPrefetchLocationId = 8,
    }
    cudaFlushGPUDirectRDMAWritesOptions: u32 {
        cudaFlushGPUDirectRDMAWritesOptionHost = 1,
        cudaFlushGPUDirectRDMAWritesOptionMemOps = 2,
    }
    cudaGPUDirectRDMAWritesOrdering: u32 {
        cudaGPUDirectRDMAWritesOrderingNone = 0,
        cudaGPUDirectRDMAWritesOrderingOwner = 100,
        cudaGPUDirectRDMAWritesOrderingAllDevices = 200,
    }
    cudaFlushGPUDirectRDMAWritesScope: u32 {
        cudaFlushGPUDirectRDMAWritesToOwner = 100,
        cudaFlushGPUDirectRDMAWritesToAllDevices = 200,
    }
    cudaFlushGPUDirectRDMAWritesTarget: u32 {
        cudaFlushGPUDirectRDMAWritesTargetCurrentDevice = 0,
    }
    cudaDeviceAttr: u32 {
        cudaDevAttrMaxThreadsPerBlock = 1,
        cudaDevAttrMaxBlockDimX = 2,
        cudaDevAttrMaxBlockDimY = 3,
        cudaDevAttrMaxBlockDimZ = 4,
        cudaDevAttrMaxGridDimX = 5,
        cudaDevAttrMaxGridDimY = 6,
        cudaDevAttrMaxGridDimZ = 7,
        cudaDevAttrMaxSharedMemoryPerBlock = 8,
        cudaDevAttrTotalConstantMemory = 9,
        cudaDevAttrWarpSize = 10,
        cudaDevAttrMaxPitch = 11,
        cudaDevAttrMaxRegistersPerBlock = 12,
        cudaDevAttrClockRate = 13,
        cudaDevAttrTextureAlignment = 14,
        cudaDevAttrGpuOverlap = 15,
        cudaDevAttrMultiProcessorCount = 16,
        cudaDevAttrKernelExecTimeout = 17,
        cudaDevAttrIntegrated = 18,
        cudaDevAttrCanMapHostMemory = 19,
        cudaDevAttrComputeMode = 20,
        cudaDevAttrMaxTexture1DWidth = 21,
        cudaDevAttrMaxTexture2DWidth = 22,
        cudaDevAttrMaxTexture2DHeight = 23,
        cudaDevAttrMaxTexture3DWidth = 24,
        cudaDevAttrMaxTexture3DHeight = 25,
        cudaDevAttrMaxTexture3DDepth = 26,
        cudaDevAttrMaxTexture2DLayeredWidth = 27,
        cudaDevAttrMaxTexture2DLayeredHeight = 28,
        cudaDevAttrMaxTexture2DLayeredLayers = 29,
        cudaDevAttrSurfaceAlignment = 30,
        cudaDevAttrConcurrentKernels = 31,
        cudaDevAttrEccEnabled = 32,
        cudaDevAttrPciBusId = 33,
        cudaDevAttrPciDeviceId = 34,
        cudaDevAttrTccDriver = 35,
        cudaDevAttrMemoryClockRate = 36,
        cudaDevAttrGlobalMemoryBusWidth = 37,
        cudaDevAttrL2CacheSize = 38,
        cudaDevAttrMaxThreadsPerMultiProcessor = 39,
        cudaDevAttrAsyncEngineCount = 40,
        cudaDevAttrUnifiedAddressing = 41,
        cudaDevAttrMaxTexture1DLayeredWidth = 42,
        cudaDevAttrMaxTexture1DLayeredLayers = 43,
        cudaDevAttrMaxTexture2DGatherWidth = 45,
        cudaDevAttrMaxTexture2DGatherHeight = 46,
        cudaDevAttrMaxTexture3DWidthAlt = 47,
        cudaDevAttrMaxTexture3DHeightAlt = 48,
        cudaDevAttrMaxTexture3DDepthAlt = 49,
        cudaDevAttrPciDomainId = 50,
        cudaDevAttrTexturePitchAlignment = 51,
        cudaDevAttrMaxTextureCubemapWidth = 52,
        cudaDevAttrMaxTextureCubemapLayeredWidth = 53,
        cudaDevAttrMaxTextureCubemapLayeredLayers = 54,
        cudaDevAttrMaxSurface1DWidth = 55,
        cudaDevAttrMaxSurface2DWidth = 56,
        cudaDevAttrMaxSurface2DHeight = 57,
        cudaDevAttrMaxSurface3DWidth = 58,
        cudaDevAttrMaxSurface3DHeight = 59,
        cudaDevAttrMaxSurface3DDepth = 60,
        cudaDevAttrMaxSurface1DLayeredWidth = 61,
        cudaDevAttrMaxSurface1DLayeredLayers = 62,
        cudaDevAttrMaxSurface2DLayeredWidth = 63,
        cudaDevAttrMaxSurface2DLayeredHeight = 64,
        cudaDevAttrMaxSurface2DLayeredLayers = 65,
        cudaDevAttrMaxSurfaceCubemapWidth = 66,
        cudaDevAttrMaxSurfaceCubemapLayeredWidth = 67,
        cudaDevAttrMaxSurfaceCubemapLayeredLayers = 68,
        cudaDevAttrMaxTexture1DLinearWidth = 69,
        cudaDevAttrMaxTexture2DLinearWidth = 70,
        cudaDevAttrMaxTexture2DLinearHeight = 71,
        cudaDevAttrMaxTexture2DLinearPitch = 72,
        cudaDevAttrMaxTexture2DMipmappedWidth = 73,
        cudaDevAttrMaxTexture2DMipmappedHeight = 74,
        cudaDevAttrComputeCapabilityMajor = 75,
        cudaDevAttrComputeCapabilityMinor = 76,
        cudaDevAttrMaxTexture1DMipmappedWidth = 77,
        cudaDevAttrStreamPrioritiesSupported = 78,
        cudaDevAttrGlobalL1CacheSupported = 79,
        cudaDevAttrLocalL1CacheSupported = 80,
        cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
        cudaDevAttrMaxRegistersPerMultiprocessor = 82,
        cudaDevAttrManagedMemory = 83,
        cudaDevAttrIsMultiGpuBoard = 84,
        cudaDevAttrMultiGpuBoardGroupID = 85,
        cudaDevAttrHostNativeAtomicSupported = 86,
        cudaDevAttrSingleToDoublePrecisionPerfRatio = 87,
        cudaDevAttrPageableMemoryAccess = 88,
        cudaDevAttrConcurrentManagedAccess = 89,
        cudaDevAttrComputePreemptionSupported = 90,
        cudaDevAttrCanUseHostPointerForRegisteredMem = 91,
        cudaDevAttrReserved92 = 92,
        cudaDevAttrReserved93 = 93,
        cudaDevAttrReserved94 = 94,
        cudaDevAttrCooperativeLaunch = 95,
        cudaDevAttrReserved96 = 96,
        cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
        cudaDevAttrCanFlushRemoteWrites = 98,
        cudaDevAttrHostRegisterSupported = 99,
        cudaDevAttrPageableMemoryAccessUsesHostPageTables = 100,
        cudaDevAttrDirectManagedMemAccessFromHost = 101,
        cudaDevAttrMaxBlocksPerMultiprocessor = 106,
        cudaDevAttrMaxPersistingL2CacheSize = 108,
        cudaDevAttrMaxAccessPolicyWindowSize = 109,
        cudaDevAttrReservedSharedMemoryPerBlock = 111,
        cudaDevAttrSparseCudaArraySupported = 112,
        cudaDevAttrHostRegisterReadOnlySupported = 113,
        cudaDevAttrTimelineSemaphoreInteropSupported = 114,
        cudaDevAttrMemoryPoolsSupported = 115,
        cudaDevAttrGPUDirectRDMASupported = 116,
        cudaDevAttrGPUDirectRDMAFlushWritesOptions = 117,
        cudaDevAttrGPUDirectRDMAWritesOrdering = 118,
        cudaDevAttrMemoryPoolSupportedHandleTypes = 119,
        cudaDevAttrClusterLaunch = 120,
        cudaDevAttrDeferredMappingCudaArraySupported = 121,
        cudaDevAttrReserved122 = 122,
        cudaDevAttrReserved123 = 123,
        cudaDevAttrReserved124 = 124,
        cudaDevAttrIpcEventSupport = 125,
        cudaDevAttrMemSyncDomainCount = 126,
        cudaDevAttrReserved127 = 127,
        cudaDevAttrReserved128 = 128,
        cudaDevAttrReserved129 = 129,
        cudaDevAttrNumaConfig = 130,
        cudaDevAttrNumaId = 131,
        cudaDevAttrReserved132 = 132,
        cudaDevAttrMpsEnabled = 133,
        cudaDevAttrHostNumaId = 134,
        cudaDevAttrD3D12CigSupported = 135,
        cudaDevAttrVulkanCigSupported = 138,
        cudaDevAttrGpuPciDeviceId = 139,
        cudaDevAttrGpuPciSubsystemId = 140,
        cudaDevAttrReserved141 = 141,
        cudaDevAttrHostNumaMemoryPoolsSupported = 142,
        cudaDevAttrHostNumaMultinodeIpcSupported = 143,
        cudaDevAttrHostMemoryPoolsSupported = 144,
        cudaDevAttrReserved145 = 145,
        cudaDevAttrOnlyPartialHostNativeAtomicSupported = 147,
        cudaDevAttrAtomicReductionSupported = 148,
        cudaDevAttrLocalityDomainCount = 149,
        cudaDevAttrOversizedSharedMemoryPerBlock = 150,
        cudaDevAttrCigStreamsSupported = 151,
        cudaDevAttrLocalityDomainMultiprocessorCount = 157,
        cudaDevAttrTensorMapLargeTensorMinSize = 160,
        cudaDevAttrMax = 161,
    }
    cudaMemPoolAttr: u32 {
        cudaMemPoolReuseFollowEventDependencies = 1,
        cudaMemPoolReuseAllowOpportunistic = 2,
        cudaMemPoolReuseAllowInternalDependencies = 3,
        cudaMemPoolAttrReleaseThreshold = 4,
        cudaMemPoolAttrReservedMemCurrent = 5,
        cudaMemPoolAttrReservedMemHigh = 6,
        cudaMemPoolAttrUsedMemCurrent = 7,
        cudaMemPoolAttrUsedMemHigh = 8,
        cudaMemPoolAttrAllocationType = 9,
        cudaMemPoolAttrExportHandleTypes = 10,
        cudaMemPoolAttrLocationId = 11,
        cudaMemPoolAttrLocationType = 12,
        cudaMemPoolAttrMaxPoolSize = 13,
        cudaMemPoolAttrHwDecompressEnabled = 14,
        cudaMemPoolAttrLocalityDomainId = 15,
    }
    cudaMemLocationType: u32 {
        cudaMemLocationTypeInvalid = 0,
        cudaMemLocationTypeNone = 0,
        cudaMemLocationTypeDevice = 1,
        cudaMemLocationTypeHost = 2,
        cudaMemLocationTypeHostNuma = 3,
        cudaMemLocationTypeHostNumaCurrent = 4,
        cudaMemLocationTypeInvisible = 5,
        cudaMemLocationTypeDeviceLocalityDomain = 6,
    }
    cudaMemAccessFlags: u32 {
        cudaMemAccessFlagsProtNone = 0,
        cudaMemAccessFlagsProtRead = 1,
        cudaMemAccessFlagsProtReadWrite = 3,
    }
    cudaMemAllocationType: u32 {
        cudaMemAllocationTypeInvalid = 0,
        cudaMemAllocationTypePinned = 1,
        cudaMemAllocationTypeManaged = 2,
        cudaMemAllocationTypeMax = 2147483647,
    }
    cudaMemAllocationHandleType: u32 {
        cudaMemHandleTypeNone = 0,
        cudaMemHandleTypePosixFileDescriptor = 1,
        cudaMemHandleTypeWin32 = 2,
        cudaMemHandleTypeWin32Kmt = 4,
        cudaMemHandleTypeFabric = 8,
    }
    cudaGraphMemAttributeType: u32 {
        cudaGraphMemAttrUsedMemCurrent = 0,
        cudaGraphMemAttrUsedMemHigh = 1,
        cudaGraphMemAttrReservedMemCurrent = 2,
        cudaGraphMemAttrReservedMemHigh = 3,
    }
    cudaMemcpyFlags: u32 {
        cudaMemcpyFlagDefault = 0,
        cudaMemcpyFlagPreferOverlapWithCompute = 1,
    }
    cudaMemcpySrcAccessOrder: u32 {
        cudaMemcpySrcAccessOrderInvalid = 0,
        cudaMemcpySrcAccessOrderStream = 1,
        cudaMemcpySrcAccessOrderDuringApiCall = 2,
        cudaMemcpySrcAccessOrderAny = 3,
        cudaMemcpySrcAccessOrderMax = 2147483647,
    }
    cudaMemcpy3DOperandType: u32 {
        cudaMemcpyOperandTypePointer = 1,
        cudaMemcpyOperandTypeArray = 2,
        cudaMemcpyOperandTypeMax = 2147483647,
    }
    cudaDeviceP2PAttr: u32 {
        cudaDevP2PAttrPerformanceRank = 1,
        cudaDevP2PAttrAccessSupported = 2,
        cudaDevP2PAttrNativeAtomicSupported = 3,
        cudaDevP2PAttrCudaArrayAccessSupported = 4,
        cudaDevP2PAttrOnlyPartialNativeAtomicSupported = 5,
    }
    cudaAtomicOperation: u32 {
        cudaAtomicOperationIntegerAdd = 0,
        cudaAtomicOperationIntegerMin = 1,
        cudaAtomicOperationIntegerMax = 2,
        cudaAtomicOperationIntegerIncrement = 3,
        cudaAtomicOperationIntegerDecrement = 4,
        cudaAtomicOperationAnd = 5,
        cudaAtomicOperationOr = 6,
        cudaAtomicOperationXOR = 7,
        cudaAtomicOperationExchange = 8,
        cudaAtomicOperationCAS = 9,
        cudaAtomicOperationFloatAdd = 10,
        cudaAtomicOperationFloatMin = 11,
        cudaAtomicOperationFloatMax = 12,
    }
    cudaAtomicOperationCapability: u32 {
        cudaAtomicCapabilitySigned = 1,
        cudaAtomicCapabilityUnsigned = 2,
        cudaAtomicCapabilityReduction = 4,
        cudaAtomicCapabilityScalar32 = 8,
        cudaAtomicCapabilityScalar64 = 16,
        cudaAtomicCapabilityScalar128 = 32,
        cudaAtomicCapabilityVector32x4 = 64,
    }
    cudaExternalMemoryHandleType: u32 {
        cudaExternalMemoryHandleTypeOpaqueFd = 1,
        cudaExternalMemoryHandleTypeOpaqueWin32 = 2,
        cudaExternalMemoryHandleTypeOpaqueWin32Kmt = 3,
        cudaExternalMemoryHandleTypeD3D12Heap = 4,
        cudaExternalMemoryHandleTypeD3D12Resource = 5,
        cudaExternalMemoryHandleTypeD3D11Resource = 6,
        cudaExternalMemoryHandleTypeD3D11ResourceKmt = 7,
        cudaExternalMemoryHandleTypeNvSciBuf = 8,
    }
    cudaExternalSemaphoreHandleType: u32 {
        cudaExternalSemaphoreHandleTypeOpaqueFd = 1,
        cudaExternalSemaphoreHandleTypeOpaqueWin32 = 2,
        cudaExternalSemaphoreHandleTypeOpaqueWin32Kmt = 3,
        cudaExternalSemaphoreHandleTypeD3D12Fence = 4,
        cudaExternalSemaphoreHandleTypeD3D11Fence = 5,
        cudaExternalSemaphoreHandleTypeNvSciSync = 6,
        cudaExternalSemaphoreHandleTypeKeyedMutex = 7,
        cudaExternalSemaphoreHandleTypeKeyedMutexKmt = 8,
        cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd = 9,
        cudaExternalSemaphoreHandleTypeTimelineSemaphoreWin32 = 10,
    }
    cudaDevSmResourceGroup_flags: u32 {
        cudaDevSmResourceGroupDefault = 0,
        cudaDevSmResourceGroupBackfill = 1,
        cudaDevSmResourceGroupLocalityDomainId = 2,
        cudaDevSmResourceGroupLocalityDomainSupplementalSms = 4,
    }
    cudaDevSmResourceSplitByCount_flags: u32 {
        cudaDevSmResourceSplitIgnoreSmCoscheduling = 1,
        cudaDevSmResourceSplitMaxPotentialClusterSize = 2,
    }
    cudaDevResourceType: u32 {
        cudaDevResourceTypeInvalid = 0,
        cudaDevResourceTypeSm = 1,
        cudaDevResourceTypeWorkqueueConfig = 1000,
        cudaDevResourceTypeWorkqueue = 10000,
    }
    cudaDevWorkqueueConfigScope: u32 {
        cudaDevWorkqueueConfigScopeDeviceCtx = 0,
        cudaDevWorkqueueConfigScopeGreenCtxBalanced = 1,
    }
    cudaJitOption: u32 {
        cudaJitMaxRegisters = 0,
        cudaJitThreadsPerBlock = 1,
        cudaJitWallTime = 2,
        cudaJitInfoLogBuffer = 3,
        cudaJitInfoLogBufferSizeBytes = 4,
        cudaJitErrorLogBuffer = 5,
        cudaJitErrorLogBufferSizeBytes = 6,
        cudaJitOptimizationLevel = 7,
        cudaJitFallbackStrategy = 10,
        cudaJitGenerateDebugInfo = 11,
        cudaJitLogVerbose = 12,
        cudaJitGenerateLineInfo = 13,
        cudaJitCacheMode = 14,
        cudaJitPositionIndependentCode = 30,
        cudaJitMinCtaPerSm = 31,
        cudaJitMaxThreadsPerBlock = 32,
        cudaJitOverrideDirectiveValues = 33,
    }
    cudaLibraryOption: u32 {
        cudaLibraryHostUniversalFunctionAndDataTable = 0,
        cudaLibraryBinaryIsPreserved = 1,
    }
    cudaJit_CacheMode: u32 {
        cudaJitCacheOptionNone = 0,
        cudaJitCacheOptionCG = 1,
        cudaJitCacheOptionCA = 2,
    }
    cudaJit_Fallback: u32 {
        cudaPreferPtx = 0,
        cudaPreferBinary = 1,
    }
    cudaCGScope: u32 {
        cudaCGScopeInvalid = 0,
        cudaCGScopeGrid = 1,
        cudaCGScopeReserved = 2,
    }
    cudaKernelFunctionType: u32 {
        cudaKernelFunctionTypeUnspecified = 0,
        cudaKernelFunctionTypeDeviceEntry = 1,
        cudaKernelFunctionTypeKernel = 2,
        cudaKernelFunctionTypeFunction = 3,
    }
    cudaGraphConditionalHandleFlags: u32 {
        cudaGraphCondAssignDefault = 1,
    }
    cudaGraphConditionalNodeType: u32 {
        cudaGraphCondTypeIf = 0,
        cudaGraphCondTypeWhile = 1,
        cudaGraphCondTypeSwitch = 2,
    }
    cudaGraphNodeType: u32 {
        cudaGraphNodeTypeKernel = 0,
        cudaGraphNodeTypeMemcpy = 1,
        cudaGraphNodeTypeMemset = 2,
        cudaGraphNodeTypeHost = 3,
        cudaGraphNodeTypeGraph = 4,
        cudaGraphNodeTypeEmpty = 5,
        cudaGraphNodeTypeWaitEvent = 6,
        cudaGraphNodeTypeEventRecord = 7,
        cudaGraphNodeTypeExtSemaphoreSignal = 8,
        cudaGraphNodeTypeExtSemaphoreWait = 9,
        cudaGraphNodeTypeMemAlloc = 10,
        cudaGraphNodeTypeMemFree = 11,
        cudaGraphNodeTypeConditional = 13,
        cudaGraphNodeTypeMemcpyBatch = 14,
        cudaGraphNodeTypeReserved16 = 16,
        cudaGraphNodeTypeExternalEngine = 17,
        cudaGraphNodeTypeCount = 18,
    }
    cudaGraphChildGraphNodeOwnership: i32 {
        cudaGraphChildGraphOwnershipClone = 0,
        cudaGraphChildGraphOwnershipMove = 1,
        cudaGraphChildGraphOwnershipInvalid = -1,
    }
    cudaGraphDependencyType: u32 {
        cudaGraphDependencyTypeDefault = 0,
        cudaGraphDependencyTypeProgrammatic = 1,
    }
    cudaGraphExecUpdateResult: u32 {
        cudaGraphExecUpdateSuccess = 0,
        cudaGraphExecUpdateError = 1,
        cudaGraphExecUpdateErrorTopologyChanged = 2,
        cudaGraphExecUpdateErrorNodeTypeChanged = 3,
        cudaGraphExecUpdateErrorFunctionChanged = 4,
        cudaGraphExecUpdateErrorParametersChanged = 5,
        cudaGraphExecUpdateErrorNotSupported = 6,
        cudaGraphExecUpdateErrorUnsupportedFunctionChange = 7,
        cudaGraphExecUpdateErrorAttributesChanged = 8,
    }
    cudaGraphInstantiateResult: u32 {
        cudaGraphInstantiateSuccess = 0,
        cudaGraphInstantiateError = 1,
        cudaGraphInstantiateInvalidStructure = 2,
        cudaGraphInstantiateNodeOperationNotSupported = 3,
        cudaGraphInstantiateMultipleDevicesNotSupported = 4,
        cudaGraphInstantiateConditionalHandleUnused = 5,
    }
    cudaGraphKernelNodeField: u32 {
        cudaGraphKernelNodeFieldInvalid = 0,
        cudaGraphKernelNodeFieldGridDim = 1,
        cudaGraphKernelNodeFieldParam = 2,
        cudaGraphKernelNodeFieldEnabled = 3,
    }
    cudaGetDriverEntryPointFlags: u32 {
        cudaEnableDefault = 0,
        cudaEnableLegacyStream = 1,
        cudaEnablePerThreadDefaultStream = 2,
    }
    cudaDriverEntryPointQueryResult: u32 {
        cudaDriverEntryPointSuccess = 0,
        cudaDriverEntryPointSymbolNotFound = 1,
        cudaDriverEntryPointVersionNotSufficent = 2,
    }
    cudaGraphDebugDotFlags: u32 {
        cudaGraphDebugDotFlagsVerbose = 1,
        cudaGraphDebugDotFlagsKernelNodeParams = 4,
        cudaGraphDebugDotFlagsMemcpyNodeParams = 8,
        cudaGraphDebugDotFlagsMemsetNodeParams = 16,
        cudaGraphDebugDotFlagsHostNodeParams = 32,
        cudaGraphDebugDotFlagsEventNodeParams = 64,
        cudaGraphDebugDotFlagsExtSemasSignalNodeParams = 128,
        cudaGraphDebugDotFlagsExtSemasWaitNodeParams = 256,
        cudaGraphDebugDotFlagsKernelNodeAttributes = 512,
        cudaGraphDebugDotFlagsHandles = 1024,
        cudaGraphDebugDotFlagsConditionalNodeParams = 32768,
        cudaGraphDebugDotFlagsMemcpyBatchNodeParams = 65536,
    }
    cudaGraphInstantiateFlags: u32 {
        cudaGraphInstantiateFlagAutoFreeOnLaunch = 1,
        cudaGraphInstantiateFlagUpload = 2,
        cudaGraphInstantiateFlagDeviceLaunch = 4,
        cudaGraphInstantiateFlagUseNodePriority = 8,
    }
    cudaLaunchMemSyncDomain: u32 {
        cudaLaunchMemSyncDomainDefault = 0,
        cudaLaunchMemSyncDomainRemote = 1,
    }
    cudaLaunchAttributePortableClusterMode: u32 {
        cudaLaunchPortableClusterModeDefault = 0,
        cudaLaunchPortableClusterModeRequirePortable = 1,
        cudaLaunchPortableClusterModeAllowNonPortable = 2,
    }
    cudaLaunchAttributeID: u32 {
        cudaLaunchAttributeIgnore = 0,
        cudaLaunchAttributeAccessPolicyWindow = 1,
        cudaLaunchAttributeCooperative = 2,
        cudaLaunchAttributeSynchronizationPolicy = 3,
        cudaLaunchAttributeClusterDimension = 4,
        cudaLaunchAttributeClusterSchedulingPolicyPreference = 5,
        cudaLaunchAttributeProgrammaticStreamSerialization = 6,
        cudaLaunchAttributeProgrammaticEvent = 7,
        cudaLaunchAttributePriority = 8,
        cudaLaunchAttributeMemSyncDomainMap = 9,
        cudaLaunchAttributeMemSyncDomain = 10,
        cudaLaunchAttributePreferredClusterDimension = 11,
        cudaLaunchAttributeLaunchCompletionEvent = 12,
        cudaLaunchAttributeDeviceUpdatableKernelNode = 13,
        cudaLaunchAttributePreferredSharedMemoryCarveout = 14,
        cudaLaunchAttributeNvlinkUtilCentricScheduling = 16,
        cudaLaunchAttributePortableClusterSizeMode = 17,
        cudaLaunchAttributeSharedMemoryMode = 18,
    }
    cudaDeviceNumaConfig: u32 {
        cudaDeviceNumaConfigNone = 0,
        cudaDeviceNumaConfigNumaNode = 1,
    }
    cudaAsyncNotificationType: u32 {
        cudaAsyncNotificationTypeOverBudget = 1,
    }
    cudaLogLevel: u32 {
        cudaLogLevelError = 0,
        cudaLogLevelWarning = 1,
    }
    cudaFabricOpStatusSource: u32 {
        cudaFabricOpStatusSourceMbarrierV1 = 0,
        cudaFabricOpStatusSourceMax = 2147483647,
    }
    cudaFabricOpStatusInfo: u32 {
        cudaFabricOpStatusInfoSuccess = 0,
        cudaFabricOpStatusInfoLast = 0,
        cudaFabricOpStatusInfoMax = 2147483647,
    }
    cudaSurfaceBoundaryMode: u32 {
        cudaBoundaryModeZero = 0,
        cudaBoundaryModeClamp = 1,
        cudaBoundaryModeTrap = 2,
    }
    cudaSurfaceFormatMode: u32 {
        cudaFormatModeForced = 0,
        cudaFormatModeAuto = 1,
    }
    cudaTextureAddressMode: u32 {
        cudaAddressModeWrap = 0,
        cudaAddressModeClamp = 1,
        cudaAddressModeMirror = 2,
        cudaAddressModeBorder = 3,
    }
    cudaTextureFilterMode: u32 {
        cudaFilterModePoint = 0,
        cudaFilterModeLinear = 1,
    }
    cudaTextureReadMode: u32 {
        cudaReadModeElementType = 0,
        cudaReadModeNormalizedFloat = 1,
    }
}

records! {
    struct dim3 = "struct dim3" {
        x: u32,
        y: u32,
        z: u32,
    }
    struct cudaChannelFormatDesc = "struct cudaChannelFormatDesc" {
        x: i32,
        y: i32,
        z: i32,
        w: i32,
        f: cudaChannelFormatKind,
    }
    struct cudaArraySparseProperties_tileExtent = "__typeof__(((struct cudaArraySparseProperties *)0)->tileExtent)" {
        width: u32,
        height: u32,
        depth: u32,
    }
    struct cudaArraySparseProperties = "struct cudaArraySparseProperties" {
        tileExtent: cudaArraySparseProperties_tileExtent,
        miptailFirstLevel: u32,
        miptailSize: u64,
        flags: u32,
        reserved: [u32; 4],
    }
    struct cudaArrayMemoryRequirements = "struct cudaArrayMemoryRequirements" {
        size: usize,
        alignment: usize,
        reserved: [u32; 4],
    }
    struct cudaPitchedPtr = "struct cudaPitchedPtr" {
        ptr: *mut c_void,
        pitch: usize,
        xsize: usize,
        ysize: usize,
    }
    struct cudaExtent = "struct cudaExtent" {
        width: usize,
        height: usize,
        depth: usize,
    }
    struct cudaPos = "struct cudaPos" {
        x: usize,
        y: usize,
        z: usize,
    }
    struct cudaMemcpy3DParms = "struct cudaMemcpy3DParms" {
        srcArray: cudaArray_t,
        srcPos: cudaPos,
        srcPtr: cudaPitchedPtr,
        dstArray: cudaArray_t,
        dstPos: cudaPos,
        dstPtr: cudaPitchedPtr,
        extent: cudaExtent,
        kind: cudaMemcpyKind,
    }
    struct cudaMemcpyNodeParams = "struct cudaMemcpyNodeParams" {
        flags: i32,
        reserved: i32,
        ctx: cudaExecutionContext_t,
        copyParams: cudaMemcpy3DParms,
    }
    struct cudaMemcpy3DPeerParms = "struct cudaMemcpy3DPeerParms" {
        srcArray: cudaArray_t,
        srcPos: cudaPos,
        srcPtr: cudaPitchedPtr,
        srcDevice: i32,
        dstArray: cudaArray_t,
        dstPos: cudaPos,
        dstPtr: cudaPitchedPtr,
        dstDevice: i32,
        extent: cudaExtent,
    }
    struct cudaMemsetParams = "struct cudaMemsetParams" {
        dst: *mut c_void,
        pitch: usize,
        value: u32,
        elementSize: u32,
        width: usize,
        height: usize,
    }
    struct cudaMemsetParamsV2 = "struct cudaMemsetParamsV2" {
        dst: *mut c_void,
        pitch: usize,
        value: u32,
        elementSize: u32,
        width: usize,
        height: usize,
        ctx: cudaExecutionContext_t,
    }
    struct cudaAccessPolicyWindow = "struct cudaAccessPolicyWindow" {
        base_ptr: *mut c_void,
        num_bytes: usize,
        hitRatio: f32,
        hitProp: cudaAccessProperty,
        missProp: cudaAccessProperty,
    }
    struct cudaHostNodeParams = "struct cudaHostNodeParams" {
        fn_: cudaHostFn_t,
        userData: *mut c_void,
    }
    struct cudaHostNodeParamsV2 = "struct cudaHostNodeParamsV2" {
        fn_: cudaHostFn_t,
        userData: *mut c_void,
        syncMode: u32,
        ctx: cudaExecutionContext_t,
    }
    struct cudaResourceDesc_res_array = "__typeof__(((__typeof__(((struct cudaResourceDesc *)0)->res) *)0)->array)" {
        array: cudaArray_t,
    }
    struct cudaResourceDesc_res_mipmap = "__typeof__(((__typeof__(((struct cudaResourceDesc *)0)->res) *)0)->mipmap)" {
        mipmap: cudaMipmappedArray_t,
    }
    struct cudaResourceDesc_res_linear = "__typeof__(((__typeof__(((struct cudaResourceDesc *)0)->res) *)0)->linear)" {
        devPtr: *mut c_void,
        desc: cudaChannelFormatDesc,
        sizeInBytes: usize,
    }
    struct cudaResourceDesc_res_pitch2D = "__typeof__(((__typeof__(((struct cudaResourceDesc *)0)->res) *)0)->pitch2D)" {
        devPtr: *mut c_void,
        desc: cudaChannelFormatDesc,
        width: usize,
        height: usize,
        pitchInBytes: usize,
    }
    struct cudaResourceDesc_res_reserved = "__typeof__(((__typeof__(((struct cudaResourceDesc *)0)->res) *)0)->reserved)" {
        reserved: [i32; 32],
    }
    union cudaResourceDesc_res = "__typeof__(((struct cudaResourceDesc *)0)->res)" {
        array: cudaResourceDesc_res_array,
        mipmap: cudaResourceDesc_res_mipmap,
        linear: cudaResourceDesc_res_linear,
        pitch2D: cudaResourceDesc_res_pitch2D,
        reserved: cudaResourceDesc_res_reserved,
    }
    struct cudaResourceDesc = "struct cudaResourceDesc" {
        resType: cudaResourceType,
        res: cudaResourceDesc_res,
        flags: u32,
    }
    struct cudaResourceViewDesc = "struct cudaResourceViewDesc" {
        format: cudaResourceViewFormat,
        width: usize,
        height: usize,
        depth: usize,
        firstMipmapLevel: u32,
        lastMipmapLevel: u32,
        firstLayer: u32,
        lastLayer: u32,
        reserved: [u32; 16],
    }
    union cudaPointerAttributes_variant = "" {
        localityDomainOrdinal: i32,
        unused: i64,
    }
    struct cudaPointerAttributes = "struct cudaPointerAttributes" {
        type_: cudaMemoryType,
        device: i32,
        devicePointer: *mut c_void,
        hostPointer: *mut c_void,
        variant: cudaPointerAttributes_variant,
        reserved: [i64; 7],
    }
    struct cudaFuncAttributes = "struct cudaFuncAttributes" {
        sharedSizeBytes: usize,
        constSizeBytes: usize,
        localSizeBytes: usize,
        maxThreadsPerBlock: i32,
        numRegs: i32,
        ptxVersion: i32,
        binaryVersion: i32,
        cacheModeCA: i32,
        maxDynamicSharedSizeBytes: i32,
        preferredShmemCarveout: i32,
        clusterDimMustBeSet: i32,
        requiredClusterWidth: i32,
        requiredClusterHeight: i32,
        requiredClusterDepth: i32,
        clusterSchedulingPolicyPreference: i32,
        nonPortableClusterSizeAllowed: i32,
        deviceNodeUpdateStatus: i32,
        sharedMemoryMode: cudaSharedMemoryMode,
        reserved: [i32; 14],
    }
    struct cudaMemLocation_variant_localized = "" {
        deviceId: u8,
        localityDomainId: u8,
    }
    union cudaMemLocation_variant = "" {
        id: i32,
        localized: cudaMemLocation_variant_localized,
    }
    struct cudaMemLocation = "struct cudaMemLocation" {
        type_: cudaMemLocationType,
        variant: cudaMemLocation_variant,
    }
    struct cudaMemAccessDesc = "struct cudaMemAccessDesc" {
        location: cudaMemLocation,
        flags: cudaMemAccessFlags,
    }
    struct cudaMemPoolProps = "struct cudaMemPoolProps" {
        allocType: cudaMemAllocationType,
        handleTypes: cudaMemAllocationHandleType,
        location: cudaMemLocation,
        win32SecurityAttributes: *mut c_void,
        maxSize: usize,
        usage: u16,
        reserved: [u8; 53],
        reserved1: u8,
    }
    struct cudaMemPoolPtrExportData = "struct cudaMemPoolPtrExportData" {
        reserved: [u8; 64],
    }
    struct cudaMemAllocNodeParams = "struct cudaMemAllocNodeParams" {
        poolProps: cudaMemPoolProps,
        accessDescs: *const cudaMemAccessDesc,
        accessDescCount: usize,
        bytesize: usize,
        dptr: *mut c_void,
    }
    struct cudaMemAllocNodeParamsV2 = "struct cudaMemAllocNodeParamsV2" {
        poolProps: cudaMemPoolProps,
        accessDescs: *const cudaMemAccessDesc,
        accessDescCount: usize,
        bytesize: usize,
        dptr: *mut c_void,
    }
    struct cudaMemFreeNodeParams = "struct cudaMemFreeNodeParams" {
        dptr: *mut c_void,
    }
    struct cudaMemcpyAttributes = "struct cudaMemcpyAttributes" {
        srcAccessOrder: cudaMemcpySrcAccessOrder,
        srcLocHint: cudaMemLocation,
        dstLocHint: cudaMemLocation,
        flags: u32,
    }
    struct cudaOffset3D = "struct cudaOffset3D" {
        x: usize,
        y: usize,
        z: usize,
    }
    struct cudaMemcpy3DOperand_op_ptr = "__typeof__(((__typeof__(((struct cudaMemcpy3DOperand *)0)->op) *)0)->ptr)" {
        ptr: *mut c_void,
        rowLength: usize,
        layerHeight: usize,
        locHint: cudaMemLocation,
    }
    struct cudaMemcpy3DOperand_op_array = "__typeof__(((__typeof__(((struct cudaMemcpy3DOperand *)0)->op) *)0)->array)" {
        array: cudaArray_t,
        offset: cudaOffset3D,
    }
    union cudaMemcpy3DOperand_op = "__typeof__(((struct cudaMemcpy3DOperand *)0)->op)" {
        ptr: cudaMemcpy3DOperand_op_ptr,
        array: cudaMemcpy3DOperand_op_array,
    }
    struct cudaMemcpy3DOperand = "struct cudaMemcpy3DOperand" {
        type_: cudaMemcpy3DOperandType,
        op: cudaMemcpy3DOperand_op,
    }
    struct cudaMemcpy3DBatchOp = "struct cudaMemcpy3DBatchOp" {
        src: cudaMemcpy3DOperand,
        dst: cudaMemcpy3DOperand,
        extent: cudaExtent,
        srcAccessOrder: cudaMemcpySrcAccessOrder,
        flags: u32,
    }
    struct CUuuid = "struct CUuuid_st" {
        bytes: [c_char; 16],
    }
    struct cudaDeviceProp = "struct cudaDeviceProp" {
        name: [c_char; 256],
        uuid: cudaUUID_t,
        luid: [c_char; 8],
        luidDeviceNodeMask: u32,
        totalGlobalMem: usize,
        sharedMemPerBlock: usize,
        regsPerBlock: i32,
        warpSize: i32,
        memPitch: usize,
        maxThreadsPerBlock: i32,
        maxThreadsDim: [i32; 3],
        maxGridSize: [i32; 3],
        totalConstMem: usize,
        major: i32,
        minor: i32,
        textureAlignment: usize,
        texturePitchAlignment: usize,
        multiProcessorCount: i32,
        integrated: i32,
        canMapHostMemory: i32,
        maxTexture1D: i32,
        maxTexture1DMipmap: i32,
        maxTexture2D: [i32; 2],
        maxTexture2DMipmap: [i32; 2],
        maxTexture2DLinear: [i32; 3],
        maxTexture2DGather: [i32; 2],
        maxTexture3D: [i32; 3],
        maxTexture3DAlt: [i32; 3],
        maxTextureCubemap: i32,
        maxTexture1DLayered: [i32; 2],
        maxTexture2DLayered: [i32; 3],
        maxTextureCubemapLayered: [i32; 2],
        maxSurface1D: i32,
        maxSurface2D: [i32; 2],
        maxSurface3D: [i32; 3],
        maxSurface1DLayered: [i32; 2],
        maxSurface2DLayered: [i32; 3],
        maxSurfaceCubemap: i32,
        maxSurfaceCubemapLayered: [i32; 2],
        surfaceAlignment: usize,
        concurrentKernels: i32,
        ECCEnabled: i32,
        pciBusID: i32,
        pciDeviceID: i32,
        pciDomainID: i32,
        tccDriver: i32,
        asyncEngineCount: i32,
        unifiedAddressing: i32,
        memoryBusWidth: i32,
        l2CacheSize: i32,
        persistingL2CacheMaxSize: i32,
        maxThreadsPerMultiProcessor: i32,
        streamPrioritiesSupported: i32,
        globalL1CacheSupported: i32,
        localL1CacheSupported: i32,
        sharedMemPerMultiprocessor: usize,
        regsPerMultiprocessor: i32,
        managedMemory: i32,
        isMultiGpuBoard: i32,
        multiGpuBoardGroupID: i32,
        hostNativeAtomicSupported: i32,
        pageableMemoryAccess: i32,
        concurrentManagedAccess: i32,
        computePreemptionSupported: i32,
        canUseHostPointerForRegisteredMem: i32,
        cooperativeLaunch: i32,
        sharedMemPerBlockOptin: usize,
        pageableMemoryAccessUsesHostPageTables: i32,
        directManagedMemAccessFromHost: i32,
        maxBlocksPerMultiProcessor: i32,
        accessPolicyMaxWindowSize: i32,
        reservedSharedMemPerBlock: usize,
        hostRegisterSupported: i32,
        sparseCudaArraySupported: i32,
        hostRegisterReadOnlySupported: i32,
        timelineSemaphoreInteropSupported: i32,
        memoryPoolsSupported: i32,
        gpuDirectRDMASupported: i32,
        gpuDirectRDMAFlushWritesOptions: u32,
        gpuDirectRDMAWritesOrdering: i32,
        memoryPoolSupportedHandleTypes: u32,
        deferredMappingCudaArraySupported: i32,
        ipcEventSupported: i32,
        clusterLaunch: i32,
        unifiedFunctionPointers: i32,
        deviceNumaConfig: i32,
        deviceNumaId: i32,
        mpsEnabled: i32,
        hostNumaId: i32,
        gpuPciDeviceID: u32,
        gpuPciSubsystemID: u32,
        hostNumaMultinodeIpcSupported: i32,
        reserved: [i32; 56],
    }
    struct cudaIpcEventHandle_t = "struct cudaIpcEventHandle_st" {
        reserved: [c_char; 64],
    }
    struct cudaIpcMemHandle_t = "struct cudaIpcMemHandle_st" {
        reserved: [c_char; 64],
    }
    struct cudaMemFabricHandle_t = "struct cudaMemFabricHandle_st" {
        reserved: [c_char; 64],
    }
    struct cudaExternalMemoryHandleDesc_handle_win32 = "__typeof__(((__typeof__(((struct cudaExternalMemoryHandleDesc *)0)->handle) *)0)->win32)" {
        handle: *mut c_void,
        name: *const c_void,
    }
    union cudaExternalMemoryHandleDesc_handle = "__typeof__(((struct cudaExternalMemoryHandleDesc *)0)->handle)" {
        fd: i32,
        win32: cudaExternalMemoryHandleDesc_handle_win32,
        nvSciBufObject: *const c_void,
    }
    struct cudaExternalMemoryHandleDesc = "struct cudaExternalMemoryHandleDesc" {
        type_: cudaExternalMemoryHandleType,
        handle: cudaExternalMemoryHandleDesc_handle,
        size: u64,
        flags: u32,
        reserved: [u32; 16],
    }
    struct cudaExternalMemoryBufferDesc = "struct cudaExternalMemoryBufferDesc" {
        offset: u64,
        size: u64,
        flags: u32,
        reserved: [u32; 16],
    }
    struct cudaExternalMemoryMipmappedArrayDesc = "struct cudaExternalMemoryMipmappedArrayDesc" {
        offset: u64,
        formatDesc: cudaChannelFormatDesc,
        extent: cudaExtent,
        flags: u32,
        numLevels: u32,
        reserved: [u32; 16],
    }
    struct cudaExternalSemaphoreHandleDesc_handle_win32 = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreHandleDesc *)0)->handle) *)0)->win32)" {
        handle: *mut c_void,
        name: *const c_void,
    }
    union cudaExternalSemaphoreHandleDesc_handle = "__typeof__(((struct cudaExternalSemaphoreHandleDesc *)0)->handle)" {
        fd: i32,
        win32: cudaExternalSemaphoreHandleDesc_handle_win32,
        nvSciSyncObj: *const c_void,
    }
    struct cudaExternalSemaphoreHandleDesc = "struct cudaExternalSemaphoreHandleDesc" {
        type_: cudaExternalSemaphoreHandleType,
        handle: cudaExternalSemaphoreHandleDesc_handle,
        flags: u32,
        reserved: [u32; 16],
    }
    struct cudaExternalSemaphoreSignalParams_params_fence = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreSignalParams *)0)->params) *)0)->fence)" {
        value: u64,
    }
    union cudaExternalSemaphoreSignalParams_params_nvSciSync = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreSignalParams *)0)->params) *)0)->nvSciSync)" {
        fence: *mut c_void,
        reserved: u64,
    }
    struct cudaExternalSemaphoreSignalParams_params_keyedMutex = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreSignalParams *)0)->params) *)0)->keyedMutex)" {
        key: u64,
    }
    struct cudaExternalSemaphoreSignalParams_params = "__typeof__(((struct cudaExternalSemaphoreSignalParams *)0)->params)" {
        fence: cudaExternalSemaphoreSignalParams_params_fence,
        nvSciSync: cudaExternalSemaphoreSignalParams_params_nvSciSync,
        keyedMutex: cudaExternalSemaphoreSignalParams_params_keyedMutex,
        reserved: [u32; 12],
    }
    struct cudaExternalSemaphoreSignalParams = "struct cudaExternalSemaphoreSignalParams" {
        params: cudaExternalSemaphoreSignalParams_params,
        flags: u32,
        reserved: [u32; 16],
    }
    struct cudaExternalSemaphoreWaitParams_params_fence = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreWaitParams *)0)->params) *)0)->fence)" {
        value: u64,
    }
    union cudaExternalSemaphoreWaitParams_params_nvSciSync = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreWaitParams *)0)->params) *)0)->nvSciSync)" {
        fence: *mut c_void,
        reserved: u64,
    }
    struct cudaExternalSemaphoreWaitParams_params_keyedMutex = "__typeof__(((__typeof__(((struct cudaExternalSemaphoreWaitParams *)0)->params) *)0)->keyedMutex)" {
        key: u64,
        timeoutMs: u32,
    }
    struct cudaExternalSemaphoreWaitParams_params = "__typeof__(((struct cudaExternalSemaphoreWaitParams *)0)->params)" {
        fence: cudaExternalSemaphoreWaitParams_params_fence,
        nvSciSync: cudaExternalSemaphoreWaitParams_params_nvSciSync,
        keyedMutex: cudaExternalSemaphoreWaitParams_params_keyedMutex,
        reserved: [u32; 10],
    }
    struct cudaExternalSemaphoreWaitParams = "struct cudaExternalSemaphoreWaitParams" {
        params: cudaExternalSemaphoreWaitParams_params,
        flags: u32,
        reserved: [u32; 16],
    }
    struct cudaDevSmResource = "struct cudaDevSmResource" {
        smCount: u32,
        minSmPartitionSize: u32,
        smCoscheduledAlignment: u32,
        flags: u32,
        localityDomainId: u32,
    }
    struct cudaDevWorkqueueConfigResource = "struct cudaDevWorkqueueConfigResource" {
        device: i32,
        wqConcurrencyLimit: u32,
        sharingScope: cudaDevWorkqueueConfigScope,
    }
    struct cudaDevWorkqueueResource = "struct cudaDevWorkqueueResource" {
        reserved: [u8; 40],
    }
    struct cudaDevSmResourceGroupParams = "struct cudaDevSmResourceGroupParams_st" {
        smCount: u32,
        coscheduledSmCount: u32,
        preferredCoscheduledSmCount: u32,
        flags: u32,
        localityDomainId: u32,
        reserved: [u32; 11],
    }
    union cudaDevResource_variant = "" {
        sm: cudaDevSmResource,
        wqConfig: cudaDevWorkqueueConfigResource,
        wq: cudaDevWorkqueueResource,
        _oversize: [u8; 40],
    }
    struct cudaDevResource = "struct cudaDevResource_st" {
        type_: cudaDevResourceType,
        _internal_padding: [u8; 92],
        variant: cudaDevResource_variant,
        nextResource: *mut cudaDevResource,
    }
    struct cudalibraryHostUniversalFunctionAndDataTable = "struct cudalibraryHostUniversalFunctionAndDataTable" {
        functionTable: *mut c_void,
        functionWindowSize: usize,
        dataTable: *mut c_void,
        dataWindowSize: usize,
    }
    struct cudaKernelNodeParams = "struct cudaKernelNodeParams" {
        func: *mut c_void,
        gridDim: dim3,
        blockDim: dim3,
        sharedMemBytes: u32,
        kernelParams: *mut *mut c_void,
        extra: *mut *mut c_void,
    }
    union cudaKernelNodeParamsV2_variant = "" {
        func: *mut c_void,
        kern: cudaKernel_t,
        cuFunc: cudaFunction_t,
    }
    struct cudaKernelNodeParamsV2 = "struct cudaKernelNodeParamsV2" {
        variant: cudaKernelNodeParamsV2_variant,
        gridDim: dim3,
        blockDim: dim3,
        sharedMemBytes: u32,
        kernelParams: *mut *mut c_void,
        extra: *mut *mut c_void,
        ctx: cudaExecutionContext_t,
        functionType: cudaKernelFunctionType,
    }
    struct cudaExternalSemaphoreSignalNodeParams = "struct cudaExternalSemaphoreSignalNodeParams" {
        extSemArray: *mut cudaExternalSemaphore_t,
        paramsArray: *const cudaExternalSemaphoreSignalParams,
        numExtSems: u32,
    }
    struct cudaExternalSemaphoreSignalNodeParamsV2 = "struct cudaExternalSemaphoreSignalNodeParamsV2" {
        extSemArray: *mut cudaExternalSemaphore_t,
        paramsArray: *const cudaExternalSemaphoreSignalParams,
        numExtSems: u32,
        ctx: cudaExecutionContext_t,
    }
    struct cudaExternalSemaphoreWaitNodeParams = "struct cudaExternalSemaphoreWaitNodeParams" {
        extSemArray: *mut cudaExternalSemaphore_t,
        paramsArray: *const cudaExternalSemaphoreWaitParams,
        numExtSems: u32,
    }
    struct cudaExternalSemaphoreWaitNodeParamsV2 = "struct cudaExternalSemaphoreWaitNodeParamsV2" {
        extSemArray: *mut cudaExternalSemaphore_t,
        paramsArray: *const cudaExternalSemaphoreWaitParams,
        numExtSems: u32,
        ctx: cudaExecutionContext_t,
    }
    struct cudaConditionalNodeParams = "struct cudaConditionalNodeParams" {
        handle: cudaGraphConditionalHandle,
        type_: cudaGraphConditionalNodeType,
        size: u32,
        phGraph_out: *mut cudaGraph_t,
        ctx: cudaExecutionContext_t,
    }
    struct cudaMemcpyBatchNodeParams = "struct cudaMemcpyBatchNodeParams" {
        count: usize,
        dsts: *mut *mut c_void,
        srcs: *mut *mut c_void,
        sizes: *mut usize,
        attrs: *mut cudaMemcpyAttributes,
        attrsIdxs: *mut usize,
        numAttrs: usize,
        ctx: cudaExecutionContext_t,
    }
    struct cudaChildGraphNodeParams = "struct cudaChildGraphNodeParams" {
        graph: cudaGraph_t,
        ownership: cudaGraphChildGraphNodeOwnership,
    }
    struct cudaEventRecordNodeParams = "struct cudaEventRecordNodeParams" {
        event: cudaEvent_t,
        ctx: cudaExecutionContext_t,
    }
    struct cudaEventWaitNodeParams = "struct cudaEventWaitNodeParams" {
        event: cudaEvent_t,
    }
    union cudaGraphNodeParams_variant = "" {
        reserved1: [i64; 29],
        kernel: cudaKernelNodeParamsV2,
        memcpy: cudaMemcpyNodeParams,
        memset: cudaMemsetParamsV2,
        host: cudaHostNodeParamsV2,
        graph: cudaChildGraphNodeParams,
        eventWait: cudaEventWaitNodeParams,
        eventRecord: cudaEventRecordNodeParams,
        extSemSignal: cudaExternalSemaphoreSignalNodeParamsV2,
        extSemWait: cudaExternalSemaphoreWaitNodeParamsV2,
        alloc: cudaMemAllocNodeParamsV2,
        free: cudaMemFreeNodeParams,
        conditional: cudaConditionalNodeParams,
        memcpyBatch: cudaMemcpyBatchNodeParams,
    }
    struct cudaGraphNodeParams = "struct cudaGraphNodeParams" {
        type_: cudaGraphNodeType,
        reserved0: [i32; 3],
        variant: cudaGraphNodeParams_variant,
        reserved2: i64,
    }
    struct cudaGraphEdgeData = "struct cudaGraphEdgeData_st" {
        from_port: u8,
        to_port: u8,
        type_: u8,
        reserved: [u8; 5],
    }
    struct cudaGraphInstantiateParams = "struct cudaGraphInstantiateParams_st" {
        flags: u64,
        uploadStream: cudaStream_t,
        errNode_out: cudaGraphNode_t,
        result_out: cudaGraphInstantiateResult,
    }
    struct cudaGraphExecUpdateResultInfo = "struct cudaGraphExecUpdateResultInfo_st" {
        result: cudaGraphExecUpdateResult,
        errorNode: cudaGraphNode_t,
        errorFromNode: cudaGraphNode_t,
    }
    struct cudaGraphKernelNodeUpdate_updateData_param = "__typeof__(((__typeof__(((struct cudaGraphKernelNodeUpdate *)0)->updateData) *)0)->param)" {
        pValue: *const c_void,
        offset: usize,
        size: usize,
    }
    union cudaGraphKernelNodeUpdate_updateData = "__typeof__(((struct cudaGraphKernelNodeUpdate *)0)->updateData)" {
        gridDim: dim3,
        param: cudaGraphKernelNodeUpdate_updateData_param,
        isEnabled: u32,
    }
    struct cudaGraphKernelNodeUpdate = "struct cudaGraphKernelNodeUpdate" {
        node: cudaGraphDeviceNode_t,
        field: cudaGraphKernelNodeField,
        updateData: cudaGraphKernelNodeUpdate_updateData,
    }
    struct cudaLaunchMemSyncDomainMap = "struct cudaLaunchMemSyncDomainMap_st" {
        default_: u8,
        remote: u8,
    }
    struct cudaLaunchAttributeValue_clusterDim = "__typeof__(((union cudaLaunchAttributeValue *)0)->clusterDim)" {
        x: u32,
        y: u32,
        z: u32,
    }
    struct cudaLaunchAttributeValue_programmaticEvent = "__typeof__(((union cudaLaunchAttributeValue *)0)->programmaticEvent)" {
        event: cudaEvent_t,
        flags: i32,
        triggerAtBlockStart: i32,
    }
    struct cudaLaunchAttributeValue_preferredClusterDim = "__typeof__(((union cudaLaunchAttributeValue *)0)->preferredClusterDim)" {
        x: u32,
        y: u32,
        z: u32,
    }
    struct cudaLaunchAttributeValue_launchCompletionEvent = "__typeof__(((union cudaLaunchAttributeValue *)0)->launchCompletionEvent)" {
        event: cudaEvent_t,
        flags: i32,
    }
    struct cudaLaunchAttributeValue_deviceUpdatableKernelNode = "__typeof__(((union cudaLaunchAttributeValue *)0)->deviceUpdatableKernelNode)" {
        deviceUpdatable: i32,
        devNode: cudaGraphDeviceNode_t,
    }
    union cudaLaunchAttributeValue = "union cudaLaunchAttributeValue" {
        pad: [c_char; 64],
        accessPolicyWindow: cudaAccessPolicyWindow,
        cooperative: i32,
        syncPolicy: cudaSynchronizationPolicy,
        clusterDim: cudaLaunchAttributeValue_clusterDim,
        clusterSchedulingPolicyPreference: cudaClusterSchedulingPolicy,
        programmaticStreamSerializationAllowed: i32,
        programmaticEvent: cudaLaunchAttributeValue_programmaticEvent,
        priority: i32,
        memSyncDomainMap: cudaLaunchMemSyncDomainMap,
        memSyncDomain: cudaLaunchMemSyncDomain,
        preferredClusterDim: cudaLaunchAttributeValue_preferredClusterDim,
        launchCompletionEvent: cudaLaunchAttributeValue_launchCompletionEvent,
        deviceUpdatableKernelNode: cudaLaunchAttributeValue_deviceUpdatableKernelNode,
        sharedMemCarveout: u32,
        nvlinkUtilCentricScheduling: u32,
        portableClusterSizeMode: cudaLaunchAttributePortableClusterMode,
        sharedMemoryMode: cudaSharedMemoryMode,
    }
    struct cudaLaunchAttribute = "struct cudaLaunchAttribute_st" {
        id: cudaLaunchAttributeID,
        pad: [c_char; 4],
        val: cudaLaunchAttributeValue,
    }
    struct cudaLaunchConfig_t = "struct cudaLaunchConfig_st" {
        gridDim: dim3,
        blockDim: dim3,
        dynamicSmemBytes: usize,
        stream: cudaStream_t,
        attrs: *mut cudaLaunchAttribute,
        numAttrs: u32,
    }
    struct cudaAsyncNotificationInfo_info_overBudget = "__typeof__(((__typeof__(((struct cudaAsyncNotificationInfo *)0)->info) *)0)->overBudget)" {
        bytesOverBudget: u64,
    }
    union cudaAsyncNotificationInfo_info = "__typeof__(((struct cudaAsyncNotificationInfo *)0)->info)" {
        overBudget: cudaAsyncNotificationInfo_info_overBudget,
    }
    struct cudaAsyncNotificationInfo = "struct cudaAsyncNotificationInfo" {
        type_: cudaAsyncNotificationType,
        info: cudaAsyncNotificationInfo_info,
    }
    struct cudaTextureDesc = "struct cudaTextureDesc" {
        addressMode: [cudaTextureAddressMode; 3],
        filterMode: cudaTextureFilterMode,
        readMode: cudaTextureReadMode,
        sRGB: i32,
        borderColor: [f32; 4],
        normalizedCoords: i32,
        maxAnisotropy: u32,
        mipmapFilterMode: cudaTextureFilterMode,
        mipmapLevelBias: f32,
        minMipmapLevelClamp: f32,
        maxMipmapLevelClamp: f32,
        disableTrilinearOptimization: i32,
        seamlessCubemap: i32,
    }
    struct cudaGraphRecaptureCallbackData = "struct cudaGraphRecaptureCallbackData" {
        callbackFunc: cudaGraphRecaptureCallback_t,
        userData: *mut c_void,
    }
}
