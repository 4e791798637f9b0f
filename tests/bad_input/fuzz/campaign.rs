//! Feeds mutants to a reader in a worker process, so that any fault ends only the worker: a panic,
//! an abort, a stack overflow, running out of 2 GiB, or a hang.

use std::fs::{self, File};
use std::hint::black_box;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use ptxe_tests::Random;
use ptxe_tools::child;

use super::Reader;

/// Names the file through which a worker gets and gives its [`Progress`].
const WORKER_VARIABLE: &str = "PTXE_FUZZ_WORKER";
const MEMORY_LIMIT: u64 = 2 << 30;
/// For one mutant. It catches a deadlock, which takes no processor time.
const WALL_SECONDS: u32 = 900;
const MAX_FAULTS: usize = 12;

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The seed that is being tried, or is next.
    seed: u64,
    accepted: u64,
    cpu_milliseconds: u64,
}

impl Progress {
    fn load(file: &File) -> Self {
        let mut words = [[0; 8]; 3];
        file.read_exact_at(words.as_flattened_mut(), 0).expect("the progress file is whole");
        let [seed, accepted, cpu_milliseconds] = words.map(u64::from_le_bytes);
        Self { seed, accepted, cpu_milliseconds }
    }

    fn store(self, file: &File) {
        let words = [self.seed, self.accepted, self.cpu_milliseconds].map(u64::to_le_bytes);
        file.write_all_at(words.as_flattened(), 0).expect("the progress file is writable");
    }
}

/// When a campaign ends: after its seeds, or after `PTXE_FUZZ_MINUTES` of processor time.
struct Plan {
    seeds: Range<u64>,
    cpu_milliseconds: u64,
}

impl Plan {
    fn from_env(quick: u64) -> Self {
        let Ok(minutes) = env::var("PTXE_FUZZ_MINUTES") else {
            let seeds = ptxe_tests::fuzz_seeds(quick, 100 * quick);
            return Self { seeds, cpu_milliseconds: u64::MAX };
        };
        let minutes: f64 = minutes.parse().expect("PTXE_FUZZ_MINUTES is a number");
        let seeds = ptxe_tests::fuzz_seeds(u64::MAX, u64::MAX);
        Self { seeds, cpu_milliseconds: (minutes * 60_000.0) as u64 }
    }

    fn is_done(&self, progress: Progress) -> bool {
        progress.seed >= self.seeds.end || progress.cpu_milliseconds >= self.cpu_milliseconds
    }
}

/// The body of a test, in both the test's own process and its workers.
pub fn fuzz<R: Reader>() {
    let plan = Plan::from_env(R::QUICK_RUN);
    let Some(Outcome { executions, accepted, faults }) = run::<R>(&plan) else { return };
    assert!(faults.is_empty(), "these seeds are faults: {faults:?}");
    if executions >= R::QUICK_RUN {
        assert!(accepted * 20 > executions, "too few mutants get past the first checks");
        assert!((executions - accepted) * 20 > executions, "too few mutants are noticed");
    }
}

struct Outcome {
    executions: u64,
    accepted: u64,
    /// Their seeds.
    faults: Vec<u64>,
}

/// `None` in a worker.
fn run<R: Reader>(plan: &Plan) -> Option<Outcome> {
    let reader = R::new();
    let Some(path) = env::var_os(WORKER_VARIABLE) else { return Some(supervise(&reader, plan)) };
    let file = File::options().read(true).write(true).open(path);
    work(&reader, plan, &file.expect("the progress file exists"));
    None
}

fn supervise<R: Reader>(reader: &R, plan: &Plan) -> Outcome {
    let start = Instant::now();
    // A worker that dies cannot remove its own temporary files.
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("progress");
    let file = File::create_new(&path).expect("it is writable");
    let mut progress = Progress { seed: plan.seeds.start, ..Progress::default() };
    let mut faults = Vec::new();
    while !plan.is_done(progress) && faults.len() < MAX_FAULTS {
        progress.store(&file);
        let mut worker = Command::new(env::current_exe().expect("this program has a path"));
        worker.args([
            thread::current().name().expect("a test has a name"),
            "--exact",
            "--nocapture",
        ]);
        worker.env(WORKER_VARIABLE, &path).env("TMPDIR", folder.path());
        // Each of glibc's arenas takes 64 MiB of the address space.
        worker.env("MALLOC_ARENA_MAX", "2");
        let finished = child::run(&mut worker, &[], Duration::MAX).expect("a worker starts");
        progress = Progress::load(&file);
        if finished.success() {
            assert!(plan.is_done(progress), "the worker stopped early: {}", finished.log());
        } else {
            report(reader, progress.seed, &finished);
            faults.push(progress.seed);
            progress.seed += 1;
        }
    }
    let (executions, accepted) = (progress.seed - plan.seeds.start, progress.accepted);
    println!(
        "{}: {executions} executions, {accepted} accepted, {} faults, in {:.1} minutes \
         ({:.1} of processor time)",
        R::NAME,
        faults.len(),
        start.elapsed().as_secs_f64() / 60.0,
        progress.cpu_milliseconds as f64 / 60_000.0,
    );
    Outcome { executions, accepted, faults }
}

/// Makes the mutant again, and keeps it.
fn report<R: Reader>(reader: &R, seed: u64, finished: &child::Finished) {
    let mutant = reader.mutate(&mut Random::new(seed));
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{seed}.{}", R::NAME));
    fs::write(&kept, &mutant).expect("the build folder is writable");
    let ending = finished.status.map(|status| status.to_string()).unwrap_or_default();
    let message = String::from_utf8_lossy(&finished.stderr);
    println!("{} {} ({ending})\n{}\n", kept.display(), R::circumstances(&mutant), message.trim());
}

fn work<R: Reader>(reader: &R, plan: &Plan, file: &File) {
    // A panic is a fault even on another thread, or where a C boundary catches it.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("thread {:?} {panic}", thread::current().name().unwrap_or_default());
        std::process::abort();
    }));
    let limit = libc::rlimit { rlim_cur: MEMORY_LIMIT, rlim_max: MEMORY_LIMIT };
    // SAFETY: a plain system call with a valid argument.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);

    let mut progress = Progress::load(file);
    let (spent_before, start) = (progress.cpu_milliseconds, cpu_milliseconds());
    while !plan.is_done(progress) {
        restart_timers(R::HANG_SECONDS);
        let mutant = reader.mutate(&mut Random::new(progress.seed));
        progress.accepted += u64::from(reader.accepts(&mutant));
        progress.seed += 1;
        progress.cpu_milliseconds = spent_before + cpu_milliseconds() - start;
        progress.store(file);
    }
}

/// Their signals, SIGPROF and SIGALRM, end the process.
fn restart_timers(cpu_seconds: i64) {
    let seconds = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: seconds(0), it_value: seconds(cpu_seconds) };
    // SAFETY: plain system calls with valid arguments.
    unsafe {
        libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut());
        libc::alarm(WALL_SECONDS);
    }
}

/// Of this process and the tools that it has run.
fn cpu_milliseconds() -> u64 {
    let of = |who| {
        // SAFETY: the call fills a plain struct.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec * 1000 + time.tv_usec / 1000)
    };
    [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].into_iter().flat_map(of).sum::<i64>() as u64
}

/// The mutant of each of its first seeds has a fault of another kind.
struct Faulty;

impl Reader for Faulty {
    const NAME: &str = "faulty";
    const QUICK_RUN: u64 = 5;
    const HANG_SECONDS: i64 = 1;
    type Mutant = [u8; 8];

    fn new() -> Self {
        Self
    }

    fn mutate(&self, random: &mut Random) -> [u8; 8] {
        random.bits().to_le_bytes()
    }

    fn accepts(&self, mutant: &[u8; 8]) -> bool {
        match (0..4).find(|&seed| self.mutate(&mut Random::new(seed)) == *mutant) {
            Some(0) => std::panic::catch_unwind(|| panic!("a boundary catches this")).is_ok(),
            Some(1) => black_box(vec![0_u8; 3 << 30]).is_empty(),
            Some(2) => black_box(self.accepts(black_box(mutant))),
            Some(_) => (0..u64::MAX).any(|_| black_box(false)),
            None => true,
        }
    }
}

#[test]
fn the_fuzzer_sees_a_panic_a_huge_allocation_a_stack_overflow_and_a_hang() {
    let plan = Plan { seeds: 0..Faulty::QUICK_RUN, cpu_milliseconds: u64::MAX };
    if let Some(outcome) = run::<Faulty>(&plan) {
        assert_eq!((outcome.faults, outcome.accepted), (vec![0, 1, 2, 3], 1));
    }
}
