// Kernels that go wrong, in work-item 37 of group 2 wherever one work-item can be to blame.
#define GUILTY (get_group_id(0) == 2 && get_local_id(0) == 37)
#define l get_local_id(0)

kernel void store_at(global uint *data, long byte_offset) {
    *(global uint *)((global char *)data + (GUILTY ? byte_offset : 4 * l)) = l;
}

kernel void load_through(global uint *data, ulong address) {
    data[l] = *(GUILTY ? (global uint *)address : data + 64 + l);
}

kernel void shared_at(global uint *data, long byte_offset) {
    local uint cells[64];
    cells[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = *(local uint *)((local char *)cells + (GUILTY ? byte_offset : 0));
}

kernel void private_at(global uint *data, long index) {
    uint table[400];
    for (int j = 0; j < 400; j++) table[j] = data[j & 63] + j + l;
    data[64 + l] = table[GUILTY ? index : data[l] % 400];
}

kernel void leave_before_barrier(global uint *data, long unused) {
    local uint cells[64];
    if (get_group_id(0) == 2 && l < 32) return;
    cells[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = cells[l ^ 1];
}

kernel void wait_for_nobody(volatile global uint *data, long value) {
    if (GUILTY) while (atomic_add(data + 3, 0) != value);
}

kernel void exchange(global uint *data, long with_barrier) {
    local uint cells[64];
    cells[l] = l + 1;
    if (with_barrier || get_group_id(0) != 2) barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = cells[63 - l];
}
