//! A thin layer over the C interface. It hides no call that a test might want to get wrong.

use std::ffi::{CStr, CString, c_void};
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, Mutex};

pub use level_zero_sys::*;
use ptxe_igc::{Igc, Job, Source};

pub const FOREVER: u64 = u64::MAX;
pub const LARGE_BUFFERS: &str = "-ze-opt-greater-than-4GB-buffer-required";

/// Set in a child process to the loader that its calls go through.
pub const LOADER_VARIABLE: &str = "PTXE_TEST_LOADER";
const CHILD_VARIABLE: &str = "PTXE_TEST_CHILD";

pub static API: LazyLock<Api> = LazyLock::new(|| match std::env::var_os(LOADER_VARIABLE) {
    Some(loader) => unsafe { Api::load(loader) }.unwrap(),
    None => ptxe_software_driver::api(),
});

/// Calls a function and gives its result code.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::harness::API.$function;
        unsafe { function($($argument),*) }
    }};
}

/// Calls a function that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { $crate::harness::succeeded($crate::harness::call!($($call)*)) };
}

/// Calls a function whose last argument receives what it makes.
macro_rules! make {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut made = Default::default();
        $crate::harness::ok!($function($($argument,)* &mut made));
        made
    }};
}

/// A descriptor with its `stype`, the given fields, and zeros elsewhere.
macro_rules! desc {
    ($type:ident, $stype:ident $(, $field:ident: $value:expr)* $(,)?) => {
        $type { stype: $stype, $($field: $value,)* ..Default::default() }
    };
}

pub(crate) use {call, desc, make, ok};

pub fn driver() -> ze_driver_handle_t {
    ok!(zeInit(0));
    make!(zeDriverGet(&mut 1))
}

fn last_error() -> String {
    let mut text = null();
    call!(zeDriverGetLastErrorDescription(driver(), &mut text));
    if text.is_null() {
        String::new()
    } else {
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into()
    }
}

#[track_caller]
pub fn succeeded(result: ze_result_t) {
    assert_eq!(result_name(result), Some("ZE_RESULT_SUCCESS"), "{}", last_error());
}

#[track_caller]
pub fn refused(result: ze_result_t, code: ze_result_t, cause: &str) {
    let text = last_error();
    assert_eq!(result_name(result), result_name(code), "{text}");
    assert!(text.contains(cause), "`{cause}` is not in `{text}`");
}

/// Runs the calling test again in a child process, where this returns `None`.
pub fn in_child(prepare: impl FnOnce(&mut Command)) -> Option<std::process::Output> {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    prepare(command.env(CHILD_VARIABLE, "1"));
    Some(ptxe_tools::child::tie_to_this_thread(&mut command).output().unwrap())
}

#[track_caller]
pub fn assert_passed(child: &std::process::Output) {
    let text = String::from_utf8_lossy(&[&child.stdout[..], &child.stderr].concat()).into_owned();
    assert!(child.status.success() && !text.contains(" 0 passed"), "{}: {text}", child.status);
}

pub fn spirv(source: &str) -> Vec<u8> {
    let job = Job::new(Source::OpenClC(source), "bmg", "-cl-std=CL2.0");
    Igc::select(None).unwrap().to_spirv(&job).unwrap()
}

/// A context on one device, with an immediate in-order list.
pub struct Rig {
    pub name: String,
    pub device: ze_device_handle_t,
    pub properties: ze_device_properties_t,
    pub context: ze_context_handle_t,
    pub list: ze_command_list_handle_t,
}

// SAFETY: handles are numbers, and the driver is thread-safe.
unsafe impl Sync for Rig {}

pub fn rigs() -> Vec<Rig> {
    let (mut count, mut devices) = (8, [null_mut(); 8]);
    ok!(zeDeviceGet(driver(), &mut count, devices.as_mut_ptr()));
    devices[..count as usize].iter().map(|device| Rig::new(*device)).collect()
}

pub fn cpu() -> Rig {
    rigs().into_iter().find(|rig| rig.name == "cpu").unwrap()
}

impl Rig {
    pub fn new(device: ze_device_handle_t) -> Rig {
        let mut properties = desc!(ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
        ok!(zeDeviceGetProperties(device, &mut properties));
        let name = unsafe { CStr::from_ptr(properties.name.as_ptr()) }.to_str().unwrap().to_owned();
        let context = make!(zeContextCreate(
            driver(),
            &desc!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC)
        ));
        let rig = Rig { name, device, properties, context, list: null_mut() };
        Rig { list: rig.immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), ..rig }
    }

    pub fn immediate_list(&self, mode: ze_command_queue_mode_t) -> ze_command_list_handle_t {
        let description = desc!(ze_command_queue_desc_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER, mode: mode);
        make!(zeCommandListCreateImmediate(self.context, self.device, &description))
    }

    pub fn regular_list(&self, flags: ze_command_list_flags_t) -> ze_command_list_handle_t {
        let description =
            desc!(ze_command_list_desc_t, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, flags: flags);
        make!(zeCommandListCreate(self.context, self.device, &description))
    }

    pub fn execute(&self, mut closed: ze_command_list_handle_t) -> ze_result_t {
        call!(zeCommandListImmediateAppendCommandListsExp(
            self.list,
            1,
            &mut closed,
            null_mut(),
            0,
            null_mut()
        ))
    }

    pub fn wait(&self) -> ze_result_t {
        call!(zeCommandListHostSynchronize(self.list, FOREVER))
    }

    pub fn event_with(
        &self,
        pool: ze_event_pool_flags_t,
        scope: ze_event_scope_flags_t,
    ) -> ze_event_handle_t {
        let description =
            desc!(ze_event_pool_desc_t, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, flags: pool, count: 1);
        let pool = make!(zeEventPoolCreate(self.context, &description, 0, null_mut()));
        make!(zeEventCreate(
            pool,
            &desc!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC, signal: scope)
        ))
    }

    pub fn event(&self) -> ze_event_handle_t {
        self.event_with(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_HOST)
    }

    /// Holds the list up until the host signals the event.
    pub fn gate(&self) -> ze_event_handle_t {
        let mut gate = self.event();
        ok!(zeCommandListAppendWaitOnEvents(self.list, 1, &mut gate));
        gate
    }

    pub fn try_allocate(&self, size: usize, next: *const c_void) -> (ze_result_t, *mut c_void) {
        let description =
            desc!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, pNext: next);
        let mut pointer = null_mut();
        (
            call!(zeMemAllocDevice(self.context, &description, size, 0, self.device, &mut pointer)),
            pointer,
        )
    }

    pub fn allocate(&self, size: usize) -> *mut c_void {
        let (result, pointer) = self.try_allocate(size, null());
        succeeded(result);
        pointer
    }

    pub fn pinned(&self, word: u32) -> *mut u32 {
        let description = desc!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        let pointer: *mut c_void = make!(zeMemAllocHost(self.context, &description, 4, 4));
        unsafe { pointer.cast::<u32>().write(word) };
        pointer.cast()
    }

    pub fn copy(&self, to: *mut c_void, from: *const c_void, size: usize) -> ze_result_t {
        call!(zeCommandListAppendMemoryCopy(self.list, to, from, size, null_mut(), 0, null_mut()))
    }

    pub fn upload(&self, words: &[u32]) -> *mut c_void {
        let pointer = self.allocate(size_of_val(words));
        succeeded(self.copy(pointer, words.as_ptr().cast(), size_of_val(words)));
        succeeded(self.wait());
        pointer
    }

    pub fn download<const N: usize>(&self, pointer: *mut c_void) -> [u32; N] {
        let mut words = [0; N];
        succeeded(self.copy(words.as_mut_ptr().cast(), pointer, 4 * N));
        succeeded(self.wait());
        words
    }

    pub fn try_module(
        &self,
        format: ze_module_format_t,
        input: &[u8],
        flags: &str,
    ) -> (ze_result_t, ze_module_handle_t) {
        let flags = CString::new(flags).unwrap();
        let description = desc!(ze_module_desc_t, ZE_STRUCTURE_TYPE_MODULE_DESC, format: format, inputSize: input.len(), pInputModule: input.as_ptr(), pBuildFlags: flags.as_ptr());
        let mut module = null_mut();
        (
            call!(zeModuleCreate(self.context, self.device, &description, &mut module, null_mut())),
            module,
        )
    }

    pub fn compile(&self, source: &str, flags: &str) -> ze_module_handle_t {
        let (result, module) = self.try_module(ZE_MODULE_FORMAT_IL_SPIRV, &spirv(source), flags);
        succeeded(result);
        module
    }

    /// The native binary of kernels.cl, compiled once for each device.
    pub fn binary(&self) -> Vec<u8> {
        static BINARIES: Mutex<Vec<(String, Vec<u8>)>> = Mutex::new(Vec::new());
        let mut binaries = BINARIES.lock().unwrap();
        if let Some((_, binary)) = binaries.iter().find(|(name, _)| *name == self.name) {
            return binary.clone();
        }
        let module = self.compile(include_str!("kernels.cl"), LARGE_BUFFERS);
        let mut size = 0;
        ok!(zeModuleGetNativeBinary(module, &mut size, null_mut()));
        let mut binary = vec![0; size];
        ok!(zeModuleGetNativeBinary(module, &mut size, binary.as_mut_ptr()));
        ok!(zeModuleDestroy(module));
        binaries.push((self.name.clone(), binary.clone()));
        binary
    }

    pub fn module(&self) -> ze_module_handle_t {
        let (result, module) = self.try_module(ZE_MODULE_FORMAT_NATIVE, &self.binary(), "");
        succeeded(result);
        module
    }

    /// A kernel of kernels.cl that adds `amount` to the words at `data`, one for each group.
    pub fn adder(&self, name: &CStr, data: *mut c_void, amount: u32) -> ze_kernel_handle_t {
        let kernel = kernel(self.module(), name, 1);
        succeeded(set(kernel, 0, data));
        succeeded(set(kernel, 1, amount));
        kernel
    }

    pub fn launch(&self, kernel: ze_kernel_handle_t, count: u32) -> ze_result_t {
        call!(zeCommandListAppendLaunchKernel(
            self.list,
            kernel,
            &groups(count),
            null_mut(),
            0,
            null_mut()
        ))
    }
}

pub fn kernel(module: ze_module_handle_t, name: &CStr, group_size: u32) -> ze_kernel_handle_t {
    let description =
        desc!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: name.as_ptr());
    let kernel = make!(zeKernelCreate(module, &description));
    ok!(zeKernelSetGroupSize(kernel, group_size, 1, 1));
    kernel
}

pub fn set<T>(kernel: ze_kernel_handle_t, index: u32, value: T) -> ze_result_t {
    call!(zeKernelSetArgumentValue(kernel, index, size_of::<T>(), (&raw const value).cast()))
}

pub fn groups(count: u32) -> ze_group_count_t {
    ze_group_count_t { groupCountX: count, groupCountY: 1, groupCountZ: 1 }
}

pub fn fill<T>(
    list: ze_command_list_handle_t,
    to: *mut c_void,
    pattern: T,
    size: usize,
    signal: ze_event_handle_t,
) -> ze_result_t {
    let pattern = (&raw const pattern).cast();
    call!(zeCommandListAppendMemoryFill(
        list,
        to,
        pattern,
        size_of::<T>(),
        size,
        signal,
        0,
        null_mut()
    ))
}
