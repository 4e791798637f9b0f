//! Raw bindings to the part of Level Zero that ptxe uses.
//!
//! Nothing is linked: every call goes through an [`Api`], filled from a loader library or by a
//! driver in this process. To add a function, name it in `functions.txt` and run `generate.py`.

#![allow(non_camel_case_types, non_snake_case)]

mod functions;
mod types;

use std::ffi::OsStr;

pub use types::*;

/// The file name of the system's Level Zero loader.
pub const SYSTEM_LOADER: &str = "libze_loader.so.1";

macro_rules! declare_api {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) = $table:ident[$slot:literal] since $minor:literal;)*) => {
        /// Level Zero's entry points, under their C names.
        #[derive(Clone, Copy)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter: $type),*) -> ze_result_t,)*
        }

        impl Api {
            /// # Safety
            /// Given a function's name, its table's getter and its slot there, `find` gives its
            /// address or 0. The functions stay loaded.
            unsafe fn resolve(find: impl Fn(&str, &str, usize) -> usize) -> Api {
                Api {
                    $($name: {
                        unsafe extern "C" fn missing($(_: $type),*) -> ze_result_t {
                            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
                        }
                        type Function = unsafe extern "C" fn($($type),*) -> ze_result_t;
                        match find(stringify!($name), stringify!($table), $slot) {
                            0 => missing,
                            address => unsafe { std::mem::transmute::<usize, Function>(address) },
                        }
                    },)*
                }
            }
        }
    };
}
for_each_function!(declare_api);

impl Api {
    /// Loads a Level Zero loader, such as [`SYSTEM_LOADER`], for the rest of the process's life.
    /// A function that an old loader lacks answers `ZE_RESULT_ERROR_UNSUPPORTED_FEATURE`.
    ///
    /// # Safety
    /// This runs the library's initialisers, and trusts its `ze*` symbols to be Level Zero's.
    pub unsafe fn load(library: impl AsRef<OsStr>) -> Result<Api, libloading::Error> {
        let library = unsafe { libloading::Library::new(library) }?;
        unsafe { library.get::<*const ()>(b"zeInit") }?;
        let find = |name: &str, _: &str, _| {
            unsafe { library.get::<usize>(name.as_bytes()) }.map_or(0, |symbol| *symbol)
        };
        let api = unsafe { Api::resolve(find) };
        std::mem::forget(library);
        Ok(api)
    }

    /// As [`load`](Self::load), for a driver's own library, which no loader then stands before.
    ///
    /// # Safety
    /// As for [`load`](Self::load).
    pub unsafe fn load_driver(library: impl AsRef<OsStr>) -> Result<Api, libloading::Error> {
        type Getter = unsafe extern "C" fn(ze_api_version_t, *mut usize) -> ze_result_t;
        /// Far more than any dispatch table has.
        const SLOTS: usize = 512;
        let library = unsafe { libloading::Library::new(library) }?;
        unsafe { library.get::<Getter>(b"zeGetGlobalProcAddrTable") }?;
        let find = |_: &str, getter: &str, slot: usize| {
            let mut table = [0; SLOTS];
            if let Ok(getter) = unsafe { library.get::<Getter>(getter.as_bytes()) } {
                unsafe { getter(ZE_API_VERSION_CURRENT, table.as_mut_ptr()) };
            }
            table[slot]
        };
        let api = unsafe { Api::resolve(find) };
        std::mem::forget(library);
        Ok(api)
    }
}

/// The C name of a result code, such as `ZE_RESULT_ERROR_DEVICE_LOST`.
pub fn result_name(result: ze_result_t) -> Option<&'static str> {
    RESULT_NAMES.iter().find(|(code, _)| *code == result).map(|(_, name)| *name)
}

/// `ZE_MAKE_VERSION` of the C headers.
pub const fn make_version(major: u32, minor: u32) -> u32 {
    (major << 16) | (minor & 0xffff)
}
