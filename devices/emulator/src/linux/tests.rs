//! A node under a hand-written driver, for what Intel's cannot be made to send. The numbers are
//! those that the macros of Linux's headers give.

use std::os::fd::RawFd;
use std::sync::Mutex;

use rustix::io::Errno;

use crate::card::Card;
use crate::{Machine, lock};

const VM_CREATE: u32 = 0xc020_6443;
const VM_BIND: u32 = 0x4088_6445;
const QUEUE_CREATE: u32 = 0xc030_6446;
const EXEC: u32 = 0x4038_6449;
const WAIT_USER_FENCE: u32 = 0xc048_644a;
const OBSERVATION: u32 = 0x4020_644b;

const STORE_WORD: u32 = 0x1000_0002;
const END: u32 = 0x0500_0000;
/// Where the card sees the pages.
const BASE: u32 = 0x10_0000;
const FENCE: usize = 1022;

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Errors;

impl log::Log for Errors {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        lock(&ERRORS).push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[track_caller]
fn assert_logged(error: &str) {
    let errors = lock(&ERRORS);
    assert!(errors.iter().any(|line| line.contains(error)), "{errors:?}");
}

#[repr(align(4096))]
struct Pages([u32; 3 * 1024]);

struct Client {
    node: RawFd,
    pages: Box<Pages>,
}

impl Client {
    /// With address space 1, queue 1, and the pages bound.
    fn new() -> Client {
        let _ = log::set_logger(&Errors);
        log::set_max_level(log::LevelFilter::Error);
        let node = super::open(Card { machine: Machine::Bmg, index: 0 }).unwrap();
        let mut client = Client { node, pages: Box::new(Pages([0; 3 * 1024])) };
        client.ioctl(VM_CREATE, [0; 4]).unwrap();
        let compute_engine = 4u64;
        let placement = &raw const compute_engine as u64;
        client.ioctl(QUEUE_CREATE, [0, 1 << 32 | 1 << 16 | 1, 0, placement, 0, 0]).unwrap();
        let pages = client.pages.0.as_mut_ptr() as u64;
        client.bind(2, pages, BASE, 3 * 4096);
        client
    }

    fn ioctl<const N: usize>(&self, number: u32, mut argument: [u64; N]) -> Result<(), Errno> {
        // SAFETY: the tests give each ioctl its size, and pointers to live values.
        unsafe { super::ioctl(self.node, number, argument.as_mut_ptr().cast()) }.unwrap()
    }

    fn bind(&self, operation: u64, pages: u64, address: u32, size: u64) {
        let mut bind = [0; 17];
        bind[..9].copy_from_slice(&[0, 1, 1 << 32, 0, 0, pages, size, address.into(), operation]);
        self.ioctl(VM_BIND, bind).unwrap();
    }

    /// Waits for the batch's fence.
    fn run(&mut self, batch: &[u32]) -> Result<(), Errno> {
        self.pages.0[..batch.len()].copy_from_slice(batch);
        self.pages.0[FENCE] = 0;
        let sync = [0, 1 << 32 | 2, u64::from(BASE) + 4 * FENCE as u64, 1, 0, 0];
        self.ioctl(EXEC, [0, 1 << 32 | 1, sync.as_ptr() as u64, BASE.into(), 1, 0, 0])?;
        let fence = &raw const self.pages.0[FENCE] as u64;
        self.ioctl(WAIT_USER_FENCE, [0, fence, 0, 1, u64::MAX, 60_000_000_000, 1, 0, 0])
    }
}

#[test]
fn an_unknown_ioctl_or_flag_fails_and_is_named() {
    let client = Client::new();
    assert_eq!(client.ioctl(OBSERVATION, [0; 4]), Err(Errno::INVAL));
    assert_logged("emu:bmg: the emulator does not know the ioctl 0x4020644b");
    assert_eq!(client.ioctl(VM_CREATE, [0, 0x100, 0, 0]), Err(Errno::INVAL));
    assert_logged("does not know an address space's flag 0x100");
    // A known number, with the size of another version.
    assert_eq!(client.ioctl(VM_CREATE + (8 << 16), [0; 5]), Err(Errno::INVAL));
    assert_logged("does not know the ioctl 0xc0286443");
}

#[test]
fn an_unknown_command_bans_its_queue_and_is_named() {
    const DRAW: u32 = 0x7b00_0005;
    let mut client = Client::new();
    let store = |value| [STORE_WORD, BASE + 4096, 0, value];
    let batch = [&store(7)[..], &[DRAW, 0, 0, 0, 0, 0, 0], &store(8), &[END]].concat();
    assert_eq!(client.run(&batch), Err(Errno::IO));
    assert_logged("emu:bmg: the emulator does not know the command 0x7b000005");
    assert_eq!(client.pages.0[1024], 7);
    assert_eq!(client.run(&[END]), Err(Errno::CANCELED));
}

#[test]
fn unbinding_the_middle_of_a_binding_keeps_both_ends() {
    let mut client = Client::new();
    client.bind(1, 0, BASE + 4096, 4096);
    assert_eq!(client.run(&[STORE_WORD, BASE + 8196, 0, 9, END]), Ok(()));
    assert_eq!(client.pages.0[2049], 9);
    assert_eq!(client.run(&[STORE_WORD, BASE + 4100, 0, 9, END]), Err(Errno::IO));
    assert_logged("a command reaches 0x101004, where nothing is bound");
}
