//! NVML's description of the devices, which comes from Level Zero through libcuda.
//!
//! What Level Zero's core does not tell, such as a temperature, is "not supported". Programs probe
//! for that, so nothing is printed.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cuda_abi::DeviceDescription;
use cuda_abi::driver::{CUDA_ERROR_INVALID_DEVICE, CUDA_SUCCESS, CUresult};

/// The first series of NVIDIA's drivers that runs CUDA 13, as programs compare it.
const DRIVER_VERSION: &str = "580.0.0";
const CUDA_VERSION: i32 = 13_050;
const INTEL: u32 = 0x8086;

const UNINITIALIZED: i32 = 1;
const INVALID_ARGUMENT: i32 = 2;
const NOT_SUPPORTED: i32 = 3;
const NOT_FOUND: i32 = 6;
const INSUFFICIENT_SIZE: i32 = 7;
const DRIVER_NOT_LOADED: i32 = 9;
const ARGUMENT_VERSION_MISMATCH: i32 = 25;

/// Calls that start NVML, less those that end it.
static USERS: AtomicU32 = AtomicU32::new(0);

type Result<T = ()> = std::result::Result<T, i32>;
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Its index, plus one.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Device(usize);

#[repr(C)]
struct OldPciInfo {
    bus_id: [u8; 16],
    /// Domain, bus and device.
    address: [u32; 3],
    device_id: u32,
    subsystem_id: u32,
}

#[repr(C)]
struct PciInfo(OldPciInfo, [u8; 32]);

#[repr(C)]
struct Memory {
    version: u32,
    /// Total, reserved, free and used.
    bytes: [u64; 4],
}

/// Exports functions, each under one name or several.
macro_rules! api {
    ($(fn $($name:ident)|+ ($($parameters:tt)*) $body:block)*) => {
        $(api!(@each [$($name)+] ($($parameters)*) $body);)*
    };
    (@each [$($name:ident)+] $parameters:tt $body:block) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name $parameters -> i32 {
            // SAFETY: the caller keeps the contract in NVIDIA's reference.
            status_of(|| unsafe { $body })
        }
    )+};
}

// The stubs come here.
api! { fn ptxe_refuse_quietly() { started().and(Err(NOT_SUPPORTED)) } }

fn status_of(call: impl FnOnce() -> Result) -> i32 {
    call().err().unwrap_or(0)
}

fn started() -> Result {
    if USERS.load(Relaxed) > 0 { Ok(()) } else { Err(UNINITIALIZED) }
}

fn describe(index: u32) -> Result<DeviceDescription> {
    type Describe = unsafe extern "C" fn(u32, *mut DeviceDescription) -> CUresult;
    let mut description = MaybeUninit::uninit();
    // SAFETY: ptxe's libcuda stays loaded, and gives the symbol this signature.
    unsafe {
        let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
        let symbol =
            (!library.is_null()).then(|| libc::dlsym(library, c"ptxeDescribeDevice".as_ptr()));
        let symbol = symbol.filter(|symbol| !symbol.is_null()).ok_or(DRIVER_NOT_LOADED)?;
        match std::mem::transmute::<*mut libc::c_void, Describe>(symbol)(
            index,
            description.as_mut_ptr(),
        ) {
            CUDA_SUCCESS => Ok(description.assume_init()),
            CUDA_ERROR_INVALID_DEVICE => Err(INVALID_ARGUMENT),
            _ => Err(DRIVER_NOT_LOADED),
        }
    }
}

fn all() -> Result<impl Iterator<Item = DeviceDescription>> {
    started().map(|()| (0..).map_while(|index| describe(index).ok()))
}

impl Device {
    fn get(self) -> Result<DeviceDescription> {
        started()?;
        describe(u32::try_from(self.0.wrapping_sub(1)).map_err(|_| INVALID_ARGUMENT)?)
    }

    /// The one that `text` names.
    unsafe fn find(
        text: *const c_char,
        is_named: impl Fn(&DeviceDescription, &str) -> bool,
    ) -> Result<Self> {
        // SAFETY: the caller's pointer is null or a C string.
        let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy());
        let (mut all, text) = (all()?, text.ok_or(INVALID_ARGUMENT)?);
        all.position(|it| is_named(&it, &text)).map(|index| Self(index + 1)).ok_or(NOT_FOUND)
    }
}

fn give<T>(place: Out<T>, value: T) -> Result {
    place.ok_or(INVALID_ARGUMENT)?.write(value);
    Ok(())
}

unsafe fn give_text(place: *mut u8, room: u32, text: &str) -> Result {
    started()?;
    match () {
        () if place.is_null() => return Err(INVALID_ARGUMENT),
        () if text.len() >= room as usize => return Err(INSUFFICIENT_SIZE),
        // SAFETY: the caller's buffer has that much room.
        () => unsafe { place.copy_from(format!("{text}\0").as_ptr(), text.len() + 1) },
    }
    Ok(())
}

fn padded<const N: usize>(text: String) -> [u8; N] {
    std::array::from_fn(|index| *text.as_bytes().get(index).filter(|_| index + 1 < N).unwrap_or(&0))
}

fn uuid_of(device: &DeviceDescription) -> String {
    let digits = format!("{:032x}", u128::from_be_bytes(device.uuid));
    ["GPU", &digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
}

fn pci_info(description: DeviceDescription) -> PciInfo {
    let [domain, bus, device, function] = description.pci_address;
    let id = |digits: usize| format!("{domain:0digits$X}:{bus:02X}:{device:02X}.{function:X}");
    let (address, device_id) = ([domain, bus, device], description.pci_device_id << 16 | INTEL);
    PciInfo(
        OldPciInfo { bus_id: padded(id(4)), address, device_id, subsystem_id: 0 },
        padded(id(8)),
    )
}

fn is_at(description: &DeviceDescription, id: &str) -> bool {
    let numbers: Vec<_> = id.split([':', '.']).map(|it| u32::from_str_radix(it, 16).ok()).collect();
    let address = description.pci_address.map(Some);
    numbers == address || numbers == address[1..] && address[0] == Some(0)
}

#[unsafe(no_mangle)]
extern "C" fn nvmlErrorString(status: i32) -> *const c_char {
    let text = match status {
        0 => c"Success",
        UNINITIALIZED => c"NVML has not been started",
        INVALID_ARGUMENT => c"Invalid argument",
        NOT_SUPPORTED => c"Not supported",
        NOT_FOUND => c"Not found",
        INSUFFICIENT_SIZE => c"The buffer is too small",
        DRIVER_NOT_LOADED => c"ptxe finds no device",
        ARGUMENT_VERSION_MISMATCH => c"The record has an unknown version",
        _ => c"Unknown error",
    };
    text.as_ptr()
}

api! {
    fn nvmlInit | nvmlInit_v2 | nvmlInitWithFlags() {
        describe(0).map(|_| _ = USERS.fetch_add(1, Relaxed))
    }

    fn nvmlShutdown() {
        USERS.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).map(drop).or(Err(UNINITIALIZED))
    }

    fn nvmlSystemGetDriverVersion(version: *mut u8, room: u32) {
        give_text(version, room, DRIVER_VERSION)
    }

    fn nvmlSystemGetNVMLVersion(version: *mut u8, room: u32) {
        give_text(version, room, &format!("{}.{DRIVER_VERSION}", CUDA_VERSION / 1000))
    }

    fn nvmlSystemGetCudaDriverVersion | nvmlSystemGetCudaDriverVersion_v2(version: Out<i32>) {
        give(version, CUDA_VERSION)
    }

    fn nvmlDeviceGetCount | nvmlDeviceGetCount_v2(count: Out<u32>) {
        give(count, all()?.count() as u32)
    }

    fn nvmlDeviceGetHandleByIndex | nvmlDeviceGetHandleByIndex_v2(index: u32, handle: Out<Device>) {
        let device = Device(index as usize + 1);
        device.get().and_then(|_| give(handle, device))
    }

    fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, handle: Out<Device>) {
        give(handle, Device::find(uuid, |it, uuid| uuid_of(it).eq_ignore_ascii_case(uuid))?)
    }

    fn nvmlDeviceGetHandleByPciBusId | nvmlDeviceGetHandleByPciBusId_v2(id: *const c_char, handle: Out<Device>) {
        give(handle, Device::find(id, is_at)?)
    }

    fn nvmlDeviceGetIndex(device: Device, index: Out<u32>) {
        device.get().and_then(|_| give(index, device.0 as u32 - 1))
    }

    fn nvmlDeviceGetName(device: Device, name: *mut u8, room: u32) {
        give_text(name, room, String::from_utf8_lossy(&device.get()?.name).trim_end_matches('\0'))
    }

    fn nvmlDeviceGetUUID(device: Device, uuid: *mut u8, room: u32) {
        give_text(uuid, room, &uuid_of(&device.get()?))
    }

    fn nvmlDeviceGetPciInfo | nvmlDeviceGetPciInfo_v2(device: Device, info: Out<OldPciInfo>) {
        give(info, pci_info(device.get()?).0)
    }

    fn nvmlDeviceGetPciInfo_v3(device: Device, info: Out<PciInfo>) {
        give(info, pci_info(device.get()?))
    }

    fn nvmlDeviceGetMemoryInfo(device: Device, bytes: Out<[u64; 3]>) {
        let DeviceDescription { total_bytes, used_bytes, .. } = device.get()?;
        give(bytes, [total_bytes, total_bytes - used_bytes, used_bytes])
    }

    fn nvmlDeviceGetMemoryInfo_v2(device: Device, memory: Option<&mut Memory>) {
        let DeviceDescription { total_bytes, used_bytes, .. } = device.get()?;
        let memory = memory.ok_or(INVALID_ARGUMENT)?;
        if memory.version != size_of::<Memory>() as u32 | 2 << 24 {
            return Err(ARGUMENT_VERSION_MISMATCH);
        }
        memory.bytes = [total_bytes, 0, total_bytes - used_bytes, used_bytes];
        Ok(())
    }

    fn nvmlDeviceGetCudaComputeCapability(device: Device, major: Out<i32>, minor: Out<i32>) {
        let capability = device.get()?.compute_capability;
        give(major, capability[0]).and(give(minor, capability[1]))
    }

    fn nvmlDeviceGetComputeMode(device: Device, mode: Out<u32>) {
        // Any number of processes may use it.
        device.get().and_then(|_| give(mode, 0))
    }

    fn nvmlDeviceGetMaxClockInfo(device: Device, clock: u32, megahertz: Out<u32>) {
        // Graphics, multiprocessors, memory and video.
        let DeviceDescription { clock_mhz, memory_clock_mhz, .. } = device.get()?;
        let rate = *[clock_mhz, clock_mhz, memory_clock_mhz, 0].get(clock as usize).ok_or(INVALID_ARGUMENT)?;
        give(megahertz, Some(rate).filter(|&rate| rate > 0).ok_or(NOT_SUPPORTED)?)
    }

    fn nvmlDeviceGetMemoryBusWidth(device: Device, bits: Out<u32>) {
        give(bits, Some(device.get()?.memory_bus_bits).filter(|&bits| bits > 0).ok_or(NOT_SUPPORTED)?)
    }
}
