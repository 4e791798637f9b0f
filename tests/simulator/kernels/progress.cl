// Kernels that end only if threads take turns.
#define l get_local_id(0)

kernel void wait_for_later_warp(global uint *data) {
    volatile local uint flag;
    if (l == 0) flag = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == get_local_size(0) - 1) atomic_xchg(&flag, 7);
    if (l == 0) {
        while (atomic_add(&flag, 0) == 0);
        data[get_group_id(0)] = flag;
    }
}

kernel void wait_for_previous_group(volatile global uint *data) {
    size_t group = get_group_id(0);
    if (l != 0) return;
    uint previous = 0;
    if (group > 0) while ((previous = atomic_add(data + group - 1, 0)) == 0);
    atomic_xchg(data + group, previous + 1);
}

kernel void wait_for_all_groups(volatile global uint *data) {
    if (l == 0) {
        atomic_inc(data);
        while (atomic_add(data, 0) < get_num_groups(0));
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(data + 1);
}

kernel void take_tickets(global uint *data) { data[1 + get_global_id(0)] = atomic_inc(data); }

kernel void unwritten_shared_memory(global uint *data) {
    local uint cells[128];
    cells[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = cells[data[l] + l + 64];
}
