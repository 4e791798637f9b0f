//! Graphs, built and captured.

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use super::*;

fn append_digit(function: CUfunction, arguments: &mut [*mut c_void; 3]) -> CUDA_KERNEL_NODE_PARAMS {
    let mut record = CUDA_KERNEL_NODE_PARAMS {
        func: function,
        kernelParams: arguments.as_mut_ptr(),
        ..Default::default()
    };
    [
        record.gridDimX,
        record.gridDimY,
        record.gridDimZ,
        record.blockDimX,
        record.blockDimY,
        record.blockDimZ,
    ] = [1; 6];
    record
}

#[test]
fn a_built_graph_follows_its_edges_and_its_updates() {
    unsafe extern "C" fn double(value: *mut c_void) {
        unsafe { *value.cast::<u32>() *= 2 };
    }
    let cuda = Session::new();
    let (affine, value, pinned) =
        (cuda.function(c"affine"), upload(&[9]), make!(cuMemAllocHost_v2(_, 4)));
    let (graph, inner) = (make!(cuGraphCreate(_, 0)), make!(cuGraphCreate(_, 0)));
    let digit = |graph, digit: u32| {
        let arguments = &mut [pointer(&value), pointer(&10), pointer(&digit)];
        make!(cuGraphAddKernelNode_v2(_, graph, null(), 0, &append_digit(affine, arguments)))
    };
    let copy = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcDevice: value,
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: pinned,
        WidthInBytes: 4,
        Height: 1,
        Depth: 1,
        ..Default::default()
    };
    let fill = CUDA_MEMSET_NODE_PARAMS {
        dst: value,
        pitch: 0,
        value: 1,
        elementSize: 4,
        width: 1,
        height: 1,
    };
    digit(inner, 3);
    // Added last to first, so that only the edges give the order.
    let chain: [CUgraphNode; 5] = [
        make!(cuGraphAddHostNode(
            _,
            graph,
            null(),
            0,
            &CUDA_HOST_NODE_PARAMS { fn_: Some(double), userData: pinned }
        )),
        make!(cuGraphAddMemcpyNode(_, graph, null(), 0, &copy, cuda.context)),
        make!(cuGraphAddChildGraphNode(_, graph, null(), 0, inner)),
        digit(graph, 2),
        make!(cuGraphAddMemsetNode(_, graph, null(), 0, &fill, cuda.context)),
    ];
    ok!(cuGraphAddDependencies_v2(graph, &chain[1], &chain[0], null(), 1));
    ok!(cuGraphAddDependencies_v2(graph, chain[2..].as_ptr(), chain[1..].as_ptr(), null(), 3));
    let (executable, clone) =
        (make!(cuGraphInstantiateWithFlags(_, graph, 0)), make!(cuGraphClone(_, graph)));
    let run = || {
        ok!(cuGraphLaunch(executable, null_mut()));
        ok!(cuStreamSynchronize(null_mut()));
        unsafe { *pinned.cast::<u32>() }
    };
    assert_eq!([run(), run()], [2 * 123; 2]);

    let arguments = &mut [pointer(&value), pointer(&10), pointer(&7)];
    ok!(cuGraphExecKernelNodeSetParams_v2(executable, chain[3], &append_digit(affine, arguments)));
    assert_eq!(run(), 2 * 173);
    let mut info = CUgraphExecUpdateResultInfo::default();
    ok!(cuGraphExecUpdate_v2(executable, clone, &mut info));
    ok!(cuGraphDestroy(clone));
    assert_eq!(run(), 2 * 123);
    ok!(cuGraphNodeSetEnabled(executable, chain[3], 0));
    assert_eq!(run(), 2 * 13);

    ok!(cuGraphAddDependencies_v2(graph, &chain[0], &chain[4], null(), 1));
    let mut outcome = CUDA_GRAPH_INSTANTIATE_PARAMS::default();
    fails!(
        CUDA_ERROR_INVALID_VALUE,
        cuGraphInstantiateWithParams(&mut null_mut(), graph, &mut outcome)
    );
    assert!(
        outcome.result_out == CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE
            && chain.contains(&outcome.hErrNode_out)
    );
    fails!(
        CUDA_ERROR_INVALID_VALUE,
        cuGraphDestroy(make!(cuGraphChildGraphNodeGetGraph(chain[2], _)))
    );
    fails!(CUDA_ERROR_INVALID_VALUE, cuGraphExecUpdate_v2(executable, clone, &mut info));
    assert_eq!(info.result, CU_GRAPH_EXEC_UPDATE_ERROR);
    fails!(
        CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
        cuGraphExecUpdate_v2(executable, inner, &mut info)
    );
    assert_eq!(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
}

#[test]
fn a_capture_forks_joins_allocates_and_runs_nothing() {
    let cuda = Session::new();
    let (affine, value) = (cuda.function(c"affine"), upload(&[0]));
    let [main, side] = [(); 2].map(|()| make!(cuStreamCreate(_, 0)));
    let event = make!(cuEventCreate(_, 0));
    let pass = |from, to| {
        ok!(cuEventRecord(event, from));
        ok!(cuStreamWaitEvent(to, event, 0));
    };
    ok!(cuStreamBeginCapture_v2(main, CU_STREAM_CAPTURE_MODE_GLOBAL));
    let scratch = make!(cuMemAllocAsync(_, 4, main));
    ok!(cuMemcpyDtoDAsync_v2(scratch, value, 4, main));
    launch_affine(affine, main, scratch, 10, 1);
    pass(main, side);
    assert_eq!(CU_STREAM_CAPTURE_STATUS_ACTIVE, make!(cuStreamIsCapturing(side, _)));
    launch_affine(affine, side, scratch, 10, 2);
    pass(side, main);
    ok!(cuMemcpyDtoDAsync_v2(value, scratch, 4, main));
    ok!(cuMemFreeAsync(scratch, main));
    let (graph, mut nodes) = (make!(cuStreamEndCapture(main, _)), 0);
    ok!(cuGraphGetNodes(graph, null_mut(), &mut nodes));
    assert_eq!((nodes, download(value, 1)), (6, vec![0]));

    let executable = make!(cuGraphInstantiateWithFlags(_, graph, 0));
    let gate = hold(main);
    ok!(cuGraphLaunch(executable, main));
    ok!(cuGraphLaunch(executable, side));
    fails!(CUDA_ERROR_NOT_READY, cuStreamQuery(side));
    ok!(cuGraphExecDestroy(executable));
    drop(gate);
    assert_eq!(download(value, 1), [1212]);
}

#[test]
fn what_cannot_be_captured_spoils_the_capture() {
    let (other, _cuda) = (Session::new(), Session::new());
    let [main, side] = [(); 2].map(|()| make!(cuStreamCreate(_, 0)));
    let (event, value, mode) =
        (make!(cuEventCreate(_, 0)), upload(&[0]), CU_STREAM_CAPTURE_MODE_GLOBAL);
    fails!(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cuStreamBeginCapture_v2(null_mut(), mode));
    let spoilers: [&dyn Fn(); 5] = [
        &|| fails!(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cuCtxWaitEvent(other.context, event)),
        &|| fails!(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cuStreamSynchronize(main)),
        &|| fails!(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cuCtxSynchronize()),
        &|| fails!(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, cuMemsetD8Async(value, 0, 1, null_mut())),
        &|| fails!(CUDA_ERROR_CAPTURED_EVENT, cuEventQuery(event)),
    ];
    for spoil in spoilers {
        ok!(cuStreamBeginCapture_v2(main, mode));
        ok!(cuEventRecord(event, main));
        spoil();
        fails!(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, cuMemsetD8Async(value, 0, 1, main));
        fails!(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(main, &mut null_mut()));
    }

    [main, side].into_iter().for_each(|stream| ok!(cuStreamBeginCapture_v2(stream, mode)));
    fails!(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cuCtxSynchronize());
    for stream in [main, side] {
        fails!(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, &mut null_mut()));
    }

    ok!(cuStreamBeginCapture_v2(main, mode));
    ok!(cuEventRecord(event, main));
    ok!(cuStreamWaitEvent(side, event, 0));
    ok!(cuMemsetD8Async(value, 1, 1, side));
    fails!(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, cuStreamEndCapture(main, &mut null_mut()));
    assert_eq!(download(value, 1), [0]);
}

#[test]
fn a_user_object_lives_until_the_last_launch_that_holds_it_is_done() {
    unsafe extern "C" fn destroy(sender: *mut c_void) {
        drop(unsafe { Box::from_raw(sender.cast::<Sender<()>>()) });
    }
    let _cuda = Session::new();
    let (graph, stream) = (make!(cuGraphCreate(_, 0)), make!(cuStreamCreate(_, 0)));
    let (sender, destroyed) = channel::<()>();
    let data = Box::into_raw(Box::new(sender)).cast();
    let object =
        make!(cuUserObjectCreate(_, data, Some(destroy), 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    ok!(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    fails!(CUDA_ERROR_INVALID_VALUE, cuUserObjectRelease(object, 1));
    // The graph's reference keeps the handle valid.
    ok!(cuUserObjectRetain(object, 2));
    ok!(cuUserObjectRelease(object, 2));
    let (executable, gate) = (make!(cuGraphInstantiateWithFlags(_, graph, 0)), hold(stream));
    ok!(cuGraphDestroy(graph));
    ok!(cuGraphLaunch(executable, stream));
    ok!(cuGraphExecDestroy(executable));
    let wait = |milliseconds| destroyed.recv_timeout(Duration::from_millis(milliseconds));
    assert_eq!(wait(50), Err(RecvTimeoutError::Timeout));
    drop(gate);
    assert_eq!(wait(600_000), Err(RecvTimeoutError::Disconnected));
}

#[test]
fn captured_values_and_allocations_are_nodes_that_can_be_read_back() {
    let _cuda = Session::new();
    let (stream, words) = (make!(cuStreamCreate(_, 0)), upload(&[0, 0, 9]));
    ok!(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    ok!(cuStreamWaitValue32_v2(stream, words + 8, 9, CU_STREAM_WAIT_VALUE_EQ));
    ok!(cuStreamWriteValue64_v2(stream, words, 2 << 32 | 1, 0));
    let address = make!(cuMemAllocAsync(_, 3 << 20, stream));
    let graph = make!(cuStreamEndCapture(stream, _));
    let mut nodes = [null_mut(); 3];
    ok!(cuGraphGetNodes(graph, nodes.as_mut_ptr(), &mut 3));

    let write = make!(cuGraphBatchMemOpNodeGetParams(nodes[1], _));
    assert_eq!((write.count, unsafe { (*write.paramArray).writeValue.address }), (1, words));
    let any = make!(cuGraphNodeGetParams(nodes[2], _));
    let allocation = unsafe { any.variant.alloc };
    assert_eq!(
        (any.type_, allocation.dptr, allocation.bytesize),
        (CU_GRAPH_NODE_TYPE_MEM_ALLOC, address, 3 << 20)
    );
    assert_eq!(download(words, 2), [0, 0]);
    ok!(cuGraphLaunch(make!(cuGraphInstantiateWithFlags(_, graph, 0)), stream));
    assert_eq!(download(words, 2), [1, 2]);
}

/// In a process of its own, where no other test's graphs are in the accounts.
#[test]
fn a_nodes_memory_lasts_for_as_long_as_the_node_or_the_program_holds_it() {
    if crate::harness::in_own_process(|this| std::process::Command::new(this)).is_some() {
        return;
    }
    let cuda = Session::new();
    let (stream, result) = (make!(cuStreamCreate(_, 0)), upload(&[0]));
    let capture = |frees: bool| {
        ok!(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        let address = make!(cuMemAllocAsync(_, 4, stream));
        ok!(cuMemsetD32Async(address, 1, 1, stream));
        ok!(cuMemcpyDtoDAsync_v2(result, address, 4, stream));
        if frees {
            ok!(cuMemFreeAsync(address, stream));
        }
        (make!(cuStreamEndCapture(stream, _)), address)
    };
    let used = || {
        let mut bytes = 0u64;
        ok!(cuDeviceGetGraphMemAttribute(
            0,
            CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT,
            (&raw mut bytes).cast()
        ));
        bytes
    };
    ok!(cuGraphDestroy(capture(true).0));
    assert_eq!(used(), 0);

    for frees in [true, false] {
        let ((graph, dst), mut nodes) = (capture(frees), [null_mut(); 2]);
        let executable = make!(cuGraphInstantiateWithFlags(
            _,
            graph,
            CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH.into()
        ));
        ok!(cuGraphLaunch(executable, stream));
        ok!(cuGraphGetNodes(graph, nodes.as_mut_ptr(), &mut 2));
        let fill = CUDA_MEMSET_NODE_PARAMS {
            dst,
            pitch: 0,
            value: 2,
            elementSize: 4,
            width: 1,
            height: 1,
        };
        ok!(cuGraphExecMemsetNodeSetParams(executable, nodes[1], &fill, cuda.context));
        ok!(cuGraphLaunch(executable, stream));
        ok!(cuGraphExecDestroy(executable));
        ok!(cuGraphDestroy(graph));
        assert_eq!(download(result, 1), [2]);
        if !frees {
            assert_eq!(download(dst, 1), [2]);
            ok!(cuMemFree_v2(dst));
        }
        ok!(cuCtxSynchronize());
        assert_eq!(used(), 0);
    }
}

#[test]
fn a_kernel_node_keeps_its_attributes_apart_from_its_parameters() {
    let cuda = Session::new();
    let (stream, value) = (make!(cuStreamCreateWithPriority(_, 0, -1)), upload(&[0]));
    ok!(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch_affine(cuda.function(c"affine"), stream, value, 10, 3);
    let (mut tail, mut edges, mut count) = (null(), null(), 0);
    ok!(cuStreamGetCaptureInfo_v3(
        stream,
        &mut 0,
        null_mut(),
        null_mut(),
        &mut tail,
        &mut edges,
        &mut count
    ));
    assert!(count == 1 && unsafe { edges.as_ref() }.is_some_and(|edge| edge.type_ == 0));
    let node = unsafe { *tail };
    ok!(cuStreamEndCapture(stream, &mut null_mut()));
    let priority = || {
        let mut value = CUkernelNodeAttrValue::default();
        ok!(cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &mut value));
        unsafe { value.priority }
    };
    let parameters =
        || -> CUDA_KERNEL_NODE_PARAMS { make!(cuGraphKernelNodeGetParams_v2(node, _)) };

    ok!(cuGraphKernelNodeSetParams_v2(node, &parameters()));
    assert_eq!(priority(), -1);
    let before = parameters().kernelParams;
    ok!(cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &Default::default()));
    assert_eq!((priority(), parameters().kernelParams), (0, before));
}

#[test]
fn edges_keep_their_data_and_their_order() {
    let _cuda = Session::new();
    let graph = make!(cuGraphCreate(_, 0));
    let [root, first, second]: [CUgraphNode; 3] =
        [(); 3].map(|()| make!(cuGraphAddEmptyNode(_, graph, null(), 0)));
    let mut data = [CUgraphEdgeData::default(); 2];
    data[0].type_ = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC as u8;
    let (from, to) = ([root; 2], [second, first]);
    ok!(cuGraphAddDependencies_v2(graph, from.as_ptr(), to.as_ptr(), data.as_ptr(), 2));
    let (mut nodes, mut kept, mut count) = ([null_mut(); 2], [CUgraphEdgeData::default(); 2], 2);
    let mut ask = |data| {
        (cu!(cuGraphNodeGetDependentNodes_v2(root, nodes.as_mut_ptr(), data, &mut count)), nodes)
    };
    assert_eq!(ask(null_mut()).0, CUDA_ERROR_LOSSY_QUERY);
    assert_eq!(ask(kept.as_mut_ptr()), (CUDA_SUCCESS, to));
    assert_eq!(kept.map(|edge| edge.type_), [1, 0]);
    ok!(cuGraphDestroyNode(second));
    assert_eq!(ask(null_mut()), (CUDA_SUCCESS, [first, null_mut()]));
}

#[test]
fn a_node_waits_for_a_value_that_another_branch_writes() {
    let _cuda = Session::new();
    let ([stream, branch], word) = ([(); 2].map(|()| super::apart::new_stream()), upload(&[0, 0]));
    let event = make!(cuEventCreate(_, 0));
    let graph = super::apart::capture(stream, || {
        ok!(cuEventRecord(event, stream));
        ok!(cuStreamWaitEvent(branch, event, 0));
        ok!(cuStreamWaitValue32_v2(stream, word, 7, CU_STREAM_WAIT_VALUE_EQ));
        ok!(cuMemcpyDtoDAsync_v2(word + 4, word, 4, stream));
        ok!(cuStreamWriteValue32_v2(branch, word, 7, 0));
        ok!(cuEventRecord(event, branch));
        ok!(cuStreamWaitEvent(stream, event, 0));
    });
    ok!(cuGraphLaunch(super::apart::instantiate(graph), stream));
    ok!(cuStreamSynchronize(stream));
    assert_eq!(download(word, 2), [7, 7]);
}
