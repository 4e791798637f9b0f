//! The cards' entries in `/dev` and `/sys`.

use crate::card::Card;

const NODES: &str = "/dev/dri/by-path";
const PCI_DEVICES: &str = "/sys/bus/pci/devices/";
/// Where a real card would show.
const HIDDEN: [&str; 3] = ["/dev/dri", "/sys/bus/pci", "/sys/class/drm"];
/// As `i915` and `xe` name it.
const FREQUENCY_FILES: [&str; 2] = ["gt_max_freq_mhz", "device/tile0/gt0/freq0/max_freq"];

pub enum Entry {
    /// The path has nothing to do with cards.
    Systems,
    Absent,
    /// Never empty.
    Folder(Vec<String>),
    Text(String),
    RenderNode(Card),
}

pub fn find(cards: impl Iterator<Item = Card>, path: &str) -> Entry {
    if !HIDDEN.iter().any(|folder| path.starts_with(folder)) {
        return Entry::Systems;
    }
    let node_name = |card: Card| format!("pci-{}-render", card.pci_address());
    if path == NODES {
        return Entry::Folder(cards.map(node_name).collect());
    }
    for card in cards {
        if path == format!("{NODES}/{}", node_name(card)) {
            return Entry::RenderNode(card);
        }
        let folder = format!("{PCI_DEVICES}{}/drm", card.pci_address());
        let name = format!("card{}", card.index);
        if path == folder {
            return Entry::Folder(vec![name]);
        }
        if FREQUENCY_FILES.iter().any(|file| path == format!("{folder}/{name}/{file}")) {
            return Entry::Text(format!("{}\n", card.platform().clock_mhz()));
        }
    }
    Entry::Absent
}
