KERNEL(uint, small_private_array) {
    uint table[8];
    for (int j = 0; j < 8; j++) table[j] = a[i] * j + b[j];
    table[a[i] & 7] += 5;
    o[i] = table[b[i] & 7];
}

KERNEL(uint, large_private_array) {
    uint table[300];
    for (int j = 0; j < 300; j++) table[j] = a[i] * j + b[j & 63];
    table[a[i] % 300] += 5;
    o[i] = table[b[i] % 300];
}

KERNEL(uint, private_bytes) {
    uchar table[700];
    for (int j = 0; j < 700; j++) table[j] = a[i] >> (j & 15);
    o[i] = table[b[i] % 700] + 256 * table[a[i] % 700];
}

WIDTH(32) KERNEL(uint, spills) {
    uint live[72], sum = 0;
    UNROLL for (int j = 0; j < 72; j++) live[j] = a[(i + j) & 255];
    for (uint round = 0; round < (b[i] & 1) + 1; round++) {
        UNROLL for (int j = 0; j < 72; j++) live[j] += live[(j + 37) % 72] ^ live[(j + 1) % 72] >> 3;
    }
    UNROLL for (int j = 0; j < 72; j++) sum ^= live[j];
    o[i] = sum;
}

constant uint digits[8] = {3, 1, 4, 1, 5, 9, 2, 6};
global uint primes[4] = {2, 3, 5, 7};
global uint *global last_primes = &primes[2];

KERNEL(uint, program_variables) { o[i] = digits[a[i] & 7] + 10 * last_primes[b[i] & 1]; }

KERNEL(uint, vectors) {
    if (i < 32) vstore4(((global uint4 *)a)[i].wzyx + vload4(i, b), i, o);
    if (i < 8) vstore8(vload8(i, a + 128).s76543210, i, o + 128);
    if (i < 20) vstore3(vload3(i, b + 1).zxy, i, o + 192);
}

KERNEL(uchar, unaligned_bytes) {
    if (i < 50) {
        global uchar *from = a + 5 * i, *to = o + 5 * i + 1;
        uchar x = from[0], y = from[1], z = from[2], w = from[3];
        to[0] = w, to[1] = z + b[1], to[2] = y + b[2], to[3] = x + b[3] + b[4];
    }
}

KERNEL(uint, shared_reduction) {
    local uint partial[64];
    uint l = get_local_id(0);
    partial[l] = a[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 32; distance; distance >>= 1) {
        if (l < distance) partial[l] += partial[l + distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    o[i] = partial[0];
}

KERNEL(ulong, shared_widths) {
    local ulong longs[64];
    local ushort shorts[64];
    local uchar chars[64];
    local uint4 quads[64];
    uint l = get_local_id(0), other = b[i] & 63;
    longs[l] = a[i], shorts[l] = a[i] >> 8, chars[l] = a[i] >> 32;
    quads[l] = as_uint4((ulong2)(a[i], b[i]));
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 quad = quads[other];
    o[i] = longs[other] + shorts[other] + chars[other] + quad.x + quad.y * 3 + quad.z * 5 + quad.w + shorts[3];
}

KERNEL(uint, global_atomics) {
    global int *with_sign = (global int *)o;
    atomic_inc(o + (a[i] & 7));
    atomic_dec(o + 8);
    atomic_add(o + 9, a[i]);
    atomic_sub(o + 10 + (b[i] & 1), a[i]);
    atomic_xor(o + 12 + (b[i] & 1), a[i]);
    atomic_or(o + 14 + (b[i] & 1), 1 << (a[i] & 15));
    atomic_max(o + 16 + (b[i] & 1), a[i]);
    atomic_max(with_sign + 18 + (b[i] & 1), (int)a[i]);
    atomic_min(with_sign + 20 + (b[i] & 1), (int)a[i]);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (i < 64) {
        global uint *own = o + 64 + i;
        uint seen = atomic_xchg(own, a[i]);
        seen += atomic_cmpxchg(own, a[i] ^ (i & 1), b[i]);
        seen += atomic_min(own, a[i + 64]);
        o[128 + i] = seen + atomic_and(own, b[i + 64]);
    }
}

KERNEL(uint, shared_atomics) {
    local uint cells[16];
    uint l = get_local_id(0);
    if (l < 16) cells[l] = 1000;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&cells[a[i] & 3], b[i]);
    atomic_add(&cells[4 + (a[i] & 3)], b[i]);
    atomic_inc(&cells[8 + (b[i] & 3)]);
    atomic_cmpxchg(&cells[12 + (a[i] & 3)], 1000, 7);
    barrier(CLK_LOCAL_MEM_FENCE);
    o[i] = cells[l & 15];
}

KERNEL(ulong, atomics_64) {
    atom_add(o + (i & 3), a[i]);
    atom_max(o + 4 + (i & 1), a[i]);
    atom_min((global long *)o + 6 + (i & 1), (long)a[i]);
    atom_xor(o + 8 + (i & 1), b[i]);
    if (i < 64) o[128 + i] = atom_cmpxchg(o + 64 + i, i & 1, a[i]) + atom_xchg(o + 64 + i, b[i]);
}
