//! The Intel GPUs that Linux knows, to explain why Level Zero does not list one.

use std::ffi::CStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const INTEL: u32 = 0x8086;
const DISPLAY_CLASS: u32 = 0x03;
const DRIVER: &CStr = c"libze_intel_gpu.so.1";
const PACKAGES: &str = "libze1 and libze-intel-gpu1 on Debian and Ubuntu";

pub(crate) struct Card {
    /// `None` where sysfs is hidden, and there is only a render node.
    pub pci_device_id: Option<u32>,
    node: Option<PathBuf>,
}

/// Why no GPU is listed, given what Level Zero has said.
pub(crate) fn explain_absence(cause: &str, has_loader: bool) -> String {
    let cards = Card::all(Path::new("/"));
    if cards.is_empty() {
        return format!(
            "Linux shows no Intel GPU, and {cause}; with one, install its Level Zero driver \
             ({PACKAGES}) and join the `render` group"
        );
    }
    let driver = || if has_loader { installed_driver() } else { Err(cause.to_owned()) };
    cards.iter().map(|card| card.explain(driver)).collect::<Vec<_>>().join("; ")
}

/// A message for each card whose PCI id is not among those that Level Zero lists.
pub(crate) fn explain_others(listed: &[u32]) -> Vec<String> {
    let is_missing = |card: &Card| card.pci_device_id.is_some_and(|id| !listed.contains(&id));
    let missing = Card::all(Path::new("/")).into_iter().filter(is_missing);
    missing.map(|card| card.explain(installed_driver)).collect()
}

impl Card {
    fn all(root: &Path) -> Vec<Card> {
        let nodes = root.join("dev/dri");
        let devices = entries(&root.join("sys/bus/pci/devices"));
        if devices.is_empty() {
            let card = |node| Card { pci_device_id: None, node: Some(node) };
            return render_nodes(&nodes).map(card).collect();
        }
        let card = |device: PathBuf| {
            let number = |name| {
                let text = fs::read_to_string(device.join(name)).ok()?;
                u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
            };
            let node = render_nodes(&device.join("drm")).next();
            let node = node.and_then(|node| Some(nodes.join(node.file_name()?)));
            (number("vendor")? == INTEL && number("class")? >> 16 == DISPLAY_CLASS)
                .then(|| Card { pci_device_id: number("device"), node })
        };
        devices.into_iter().filter_map(card).collect()
    }

    /// `driver` gives the file of Intel's driver, or why there is none.
    fn explain(&self, driver: impl FnOnce() -> Result<PathBuf, String>) -> String {
        let card = self.pci_device_id.map_or_else(
            || "a GPU".to_owned(),
            |id| format!("the Intel GPU with PCI id {id:#06x}"),
        );
        let Some(node) = &self.node else {
            return format!(
                "{card} has no render node, so neither `xe` nor `i915` drives it: it may need a \
                 newer Linux, or its firmware"
            );
        };
        let path = node.display();
        match fs::File::options().read(true).write(true).open(node) {
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                let group = group_of(node).unwrap_or_else(|| "render".to_owned());
                format!(
                    "you have no permission to open {path}, the render node of {card}: run `sudo \
                     usermod -aG {group} $USER`, and log in again"
                )
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => format!(
                "{path}, the render node of {card}, is missing: a container needs `--device /dev/dri`"
            ),
            Err(cause) => format!("cannot open {path}, the render node of {card}: {cause}"),
            Ok(_) => match driver() {
                Ok(file) => format!(
                    "Intel's driver {} does not list {card} at {path}: the driver is too old for \
                     it, or has dropped it; install a release that supports this GPU",
                    file.display()
                ),
                Err(cause) => {
                    format!(
                        "{card} at {path} needs Intel's Level Zero driver ({PACKAGES}): {cause}"
                    )
                }
            },
        }
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = found.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn render_nodes(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_render_node = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"renderD"))
    };
    entries(folder).into_iter().filter(is_render_node)
}

/// The name of the file's group, unless that is root's.
fn group_of(file: &Path) -> Option<String> {
    let id = Some(fs::metadata(file).ok()?.gid()).filter(|id| *id != 0)?.to_string();
    fs::read_to_string("/etc/group").ok()?.lines().find_map(|line| {
        let fields: Vec<_> = line.split(':').collect();
        (*fields.get(2)? == id).then(|| fields[0].to_owned())
    })
}

/// The file's name ends in the driver's version.
fn installed_driver() -> Result<PathBuf, String> {
    // SAFETY: Level Zero's loader has opened the same library. It stays loaded.
    let address = unsafe {
        let library = libc::dlopen(DRIVER.as_ptr(), libc::RTLD_LAZY);
        if library.is_null() {
            return Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned());
        }
        libc::dlsym(library, c"zeGetGlobalProcAddrTable".as_ptr())
    };
    let file = crate::ze::library_of(address).and_then(|file| file.canonicalize().ok());
    file.ok_or_else(|| format!("{} is no Level Zero driver", DRIVER.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn each_obstacle_before_a_card_is_named() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let (root, driver) = (root.path(), "libze_intel_gpu.so.1.3.24595");
        fs::set_permissions(root, fs::Permissions::from_mode(0o755))?;
        fs::create_dir_all(root.join("dev/dri"))?;
        for (slot, vendor, class, node, mode) in [
            (0, 0x8086, 0x030000, "renderD128", Some(0o666)),
            (1, 0x8086, 0x030000, "renderD129", Some(0o000)),
            (2, 0x8086, 0x038000, "renderD130", None),
            (3, 0x8086, 0x030000, "card3", None),
            (4, 0x8086, 0x020000, "network", None),
            (5, 0x10de, 0x030000, "renderD131", Some(0o000)),
        ] {
            let device = root.join(format!("sys/bus/pci/devices/0000:0{slot}:00.0"));
            fs::create_dir_all(device.join("drm").join(node))?;
            for (name, value) in [("vendor", vendor), ("class", class), ("device", 0xe200 + slot)] {
                fs::write(device.join(name), format!("{value:#x}\n"))?;
            }
            if let Some(mode) = mode {
                let node = fs::File::create(root.join("dev/dri").join(node))?;
                node.set_permissions(fs::Permissions::from_mode(mode))?;
            }
        }
        let cards = Card::all(root);
        // Root may open anything, so this thread opens files as nobody. For others it changes nothing.
        // SAFETY: a call with no pointers.
        let user = unsafe { libc::setfsuid(65534) };
        let said: Vec<_> = cards.iter().map(|card| card.explain(|| Ok(driver.into()))).collect();
        let without_driver = cards[0].explain(|| Err("no such file".to_owned()));
        // SAFETY: as above.
        unsafe { libc::setfsuid(user as u32) };

        let expected = [
            [driver, "0xe200", "too old"],
            ["no permission", "renderD129", "usermod -aG"],
            ["renderD130", "is missing", "--device /dev/dri"],
            ["0xe203", "no render node", "newer Linux"],
        ];
        assert_eq!(said.len(), expected.len(), "{said:?}");
        for (message, parts) in said.iter().zip(expected) {
            assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        }
        assert!(without_driver.contains("libze-intel-gpu1"), "{without_driver}");
        Ok(())
    }
}
