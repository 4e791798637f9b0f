//! Where a file's functions start and end. Unwinding needs that, so `strip` leaves it.

use gimli::{
    BaseAddresses, EhFrame, EhFrameHdr, EndianSlice, LittleEndian, Pointer, UnwindSection,
};
use object::{Object, ObjectSection};

use crate::File;

pub struct Functions<'a> {
    /// In order, each with its entry.
    starts: Vec<(u64, Pointer)>,
    entries: EhFrame<EndianSlice<'a, LittleEndian>>,
    entries_address: u64,
    bases: BaseAddresses,
}

impl<'a> Functions<'a> {
    pub fn of(file: &File<'a>) -> Option<Self> {
        let (index, entries) =
            (file.section_by_name(".eh_frame_hdr")?, file.section_by_name(".eh_frame")?);
        let entries_address = entries.address();
        let bases = BaseAddresses::default()
            .set_eh_frame_hdr(index.address())
            .set_eh_frame(entries_address);
        let index = EhFrameHdr::new(index.data().ok()?, LittleEndian).parse(&bases, 8).ok()?;
        let (table, mut starts) = (index.table()?, Vec::new());
        let mut rows = table.iter(&bases);
        while let Some((start, entry)) = rows.next().ok()? {
            starts.push((start.pointer(), entry));
        }
        let entries = EhFrame::new(entries.data().ok()?, LittleEndian);
        Some(Self { starts, entries, entries_address, bases })
    }

    pub fn starts(&self) -> impl Iterator<Item = u64> {
        self.starts.iter().map(|&(start, _)| start)
    }

    /// The first start from `address` on.
    pub fn next_start(&self, address: u64) -> Option<u64> {
        Some(self.first_from(address)?.0)
    }

    /// The size of the function that starts there.
    pub fn size_at(&self, address: u64) -> Option<u64> {
        let (_, entry) = self.first_from(address).filter(|&(start, _)| start == address)?;
        let offset = entry.pointer().checked_sub(self.entries_address)? as usize;
        let entry =
            self.entries.fde_from_offset(&self.bases, offset.into(), EhFrame::cie_from_offset);
        Some(entry.ok()?.len())
    }

    fn first_from(&self, address: u64) -> Option<(u64, Pointer)> {
        self.starts.get(self.starts.partition_point(|&(start, _)| start < address)).copied()
    }
}
