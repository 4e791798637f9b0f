//! Asynchrony, order, events, recordings, and objects that are dropped while in use.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ptxe_runtime::{Buffer, Stream};

use crate::harness::*;

/// Holds up a stream until the result is dropped.
fn hold(stream: &Stream) -> Sender<()> {
    let (sender, receiver) = channel();
    let receiver = Mutex::new(receiver);
    stream.submit(&Step::host(move |_| _ = receiver.lock().unwrap().recv())).unwrap();
    sender
}

fn affine(value: &Buffer, factor: u32, term: u32) -> Step {
    let arguments = [value.into(), factor.into(), term.into()];
    Step::launch(&kernel(value.context(), "affine"), &Launch::linear(1, 1), &arguments).unwrap()
}

#[test]
fn streams_run_apart_until_an_event_joins_them() {
    on_each_device(|context| {
        let [held, free] = [(); 2].map(|()| context.stream().unwrap());
        let value = context.upload(&[1u32]).unwrap();
        let gate = hold(&held);
        held.submit(&affine(&value, 10, 0)).unwrap();
        let multiplied = held.record().unwrap();

        free.submit(&affine(&value, 1, 1)).unwrap();
        free.synchronize().unwrap();
        free.wait(&multiplied).unwrap();
        free.submit(&affine(&value, 1, 3)).unwrap();
        assert!(
            !multiplied.is_done().unwrap() && !held.is_idle().unwrap() && !free.is_idle().unwrap()
        );

        drop(gate);
        free.synchronize().unwrap();
        assert!(multiplied.is_done().unwrap());
        assert_eq!(value.to_vec::<u32>().unwrap(), [(1 + 1) * 10 + 3]);
    });
}

#[test]
fn a_stream_can_wait_for_another_context() {
    let [held, waiting] = [cpu(), cpu()].map(|context| context.stream().unwrap());
    let gate = hold(&held);
    waiting.wait(&held.record().unwrap()).unwrap();
    assert!(!waiting.is_idle().unwrap());
    drop(gate);
    waiting.synchronize().unwrap();
    assert!(held.is_idle().unwrap());
}

#[test]
fn timed_events_span_the_work_between_them() {
    let stream = cpu().stream().unwrap();
    let start = stream.record_timed().unwrap();
    stream.submit(&Step::host(|_| std::thread::sleep(Duration::from_millis(150)))).unwrap();
    let end = stream.record_timed().unwrap();
    // A sleep is never short, however busy the machine is.
    assert!(end.seconds_since(&start).unwrap() > 0.149);
    assert!(start.seconds_since(&end).unwrap() < -0.149);
    assert_fails(
        stream.record().unwrap().seconds_since(&start),
        ErrorKind::InvalidArgument,
        &["no time"],
    );
}

#[test]
fn what_is_dropped_in_use_lasts_until_the_work_is_done() {
    on_each_device(|context| {
        let (result, stream) = (context.zeroed(4).unwrap(), context.stream().unwrap());
        let gate = hold(&stream);
        {
            let value = context.zeroed(4).unwrap();
            stream.write(&value, &[6u32]).unwrap();
            stream.submit(&affine(&value, 7, 0)).unwrap();
            stream
                .replay(&context.record(&[Step::copy(&result, &value).unwrap()]).unwrap())
                .unwrap();
        }
        drop(stream);
        drop(gate);
        assert_eq!(result.to_vec::<u32>().unwrap(), [42]);
        assert_eq!(context.allocated_bytes(), 4);
    });
}

#[test]
fn recordings_replay_in_order_even_while_they_run() {
    on_each_device(|context| {
        let [value, copy] = [(); 2].map(|()| context.zeroed(4).unwrap());
        let calls = Arc::new(Mutex::new(0));
        let counter = calls.clone();
        let steps = [
            affine(&value, 2, 1),
            Step::host(move |_| *counter.lock().unwrap() += 1),
            Step::copy(&copy, &value).unwrap(),
            Step::fill(&copy.slice(2, 2).unwrap(), &[0xab]).unwrap(),
        ];
        let (recording, stream) = (context.record(&steps).unwrap(), context.stream().unwrap());
        let gate = hold(&stream);
        (0..3).for_each(|_| stream.replay(&recording).unwrap());
        drop(gate);
        (0..12).for_each(|_| stream.replay(&recording).unwrap());
        assert_eq!(copy.to_vec::<u32>().unwrap(), [0xabab_7fff]);
        assert_eq!(*calls.lock().unwrap(), 15);
    });
}

#[test]
fn the_host_runs_only_so_far_ahead_of_the_device() {
    let context = cpu();
    let (stream, word) = (context.stream().unwrap(), context.zeroed(4).unwrap());
    let (gate, written) = (hold(&stream), Mutex::new(0u32));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for value in 1..=20_000u32 {
                stream.write(&word, &[value]).unwrap();
                *written.lock().unwrap() = value;
            }
        });
        while *written.lock().unwrap() < 16_000 {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(200));
        let ahead = *written.lock().unwrap();
        drop(gate);
        assert!(ahead < 17_000, "{ahead} commands were waiting");
    });
    assert_eq!(word.to_vec::<u32>().unwrap(), [20_000]);
}
