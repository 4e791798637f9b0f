//! Copies, prefetches and discards in batches. Both APIs lay their records out alike.

use crate::prelude::*;
use crate::version::{Word, is_cuda_12};

/// CUDA 12 put a place for the index of a failed copy before these last arguments. Gives them as
/// 13 has them. The driver's newest form names no copy, and neither does the index.
unsafe fn without_failed_index<const N: usize>(mut words: [Word; N]) -> Result<[Word; N]> {
    if is_cuda_12()? {
        // SAFETY: the caller's pointer is null or valid.
        let _ = unsafe { write(words[0].pointer(), usize::MAX) };
        words.rotate_left(1);
    }
    Ok(words)
}

api! {
    context fn cudaMemcpyBatchAsync | cudaMemcpyBatchAsync_ptsz(
        to: *mut CUdeviceptr, from: *mut CUdeviceptr, sizes: *mut usize, count: usize,
        attributes: *mut CUmemcpyAttributes, starts: *mut usize, attribute_count: usize, eighth: Word, ninth: Word,
    ) {
        let [stream, _] = without_failed_index([eighth, ninth])?;
        cuMemcpyBatchAsync_v2(to, from, sizes, count, attributes, starts, attribute_count, stream.pointer())
    }

    context fn cudaMemcpy3DBatchAsync | cudaMemcpy3DBatchAsync_ptsz(
        count: usize, copies: *mut CUDA_MEMCPY3D_BATCH_OP, third: Word, fourth: Word, fifth: Word,
    ) {
        let [flags, stream, _] = without_failed_index([third, fourth, fifth])?;
        cuMemcpy3DBatchAsync_v2(count, copies, flags.0 as u64, stream.pointer())
    }
}

forward! {
    context fn cudaMemcpyWithAttributesAsync | cudaMemcpyWithAttributesAsync_ptsz = cuMemcpyWithAttributesAsync(
        to: CUdeviceptr, from: CUdeviceptr, size: usize, attributes: *mut CUmemcpyAttributes, stream: CUstream,
    );
    context fn cudaMemcpy3DWithAttributesAsync | cudaMemcpy3DWithAttributesAsync_ptsz =
        cuMemcpy3DWithAttributesAsync(copy: *mut CUDA_MEMCPY3D_BATCH_OP, flags: u64, stream: CUstream);
    context fn cudaMemPrefetchBatchAsync | cudaMemPrefetchBatchAsync_ptsz = cuMemPrefetchBatchAsync(
        addresses: *mut CUdeviceptr, sizes: *mut usize, count: usize,
        places: *mut CUmemLocation, starts: *mut usize, place_count: usize, flags: u64, stream: CUstream,
    );
    context fn cudaMemDiscardBatchAsync | cudaMemDiscardBatchAsync_ptsz = cuMemDiscardBatchAsync(
        addresses: *mut CUdeviceptr, sizes: *mut usize, count: usize, flags: u64, stream: CUstream,
    );
    context fn cudaMemDiscardAndPrefetchBatchAsync | cudaMemDiscardAndPrefetchBatchAsync_ptsz =
        cuMemDiscardAndPrefetchBatchAsync(
            addresses: *mut CUdeviceptr, sizes: *mut usize, count: usize,
            places: *mut CUmemLocation, starts: *mut usize, place_count: usize, flags: u64, stream: CUstream,
        );
}
