// Addresses arrive as integers, as they do from PTX.
kernel void add(ulong data, uint amount) { ((global uint *)data)[get_global_id(0)] += amount; }

kernel void add_by_pointer(global uint *data, uint amount) { data[get_global_id(0)] += amount; }

__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void reverse(global uint *data, local uint *shared) {
    shared[get_local_id(0)] = data[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_local_id(0)] = shared[7 - get_local_id(0)];
}

// Each group counts itself in, waits for the others, and reports the count.
__attribute__((intel_reqd_sub_group_size(32)))
kernel void grid_barrier(global volatile atomic_uint *data) {
    if (get_local_id(0) != 0) return;
    atomic_fetch_add(data, 1);
    while (atomic_load(data) < get_num_groups(0)) {}
    atomic_store(data + 1, atomic_load(data));
}

kernel void count(global volatile atomic_uint *data) { atomic_fetch_add(data, 1); }
