WIDTH(32) KERNEL(uint, shuffle_32) { o[i] = intel_sub_group_shuffle(a[i], b[i] & 31); }

WIDTH(16) KERNEL(uint, shuffle_16) {
    o[i] = intel_sub_group_shuffle_xor(a[i], 5) + 3 * intel_sub_group_shuffle_down(a[i], b[i], 3) +
           5 * intel_sub_group_shuffle_up(a[i], b[i], b[i] & 7) + 7 * sub_group_broadcast(b[i], 9);
}

WIDTH(32) KERNEL(ulong, shuffle_longs) {
    o[i] = intel_sub_group_shuffle(a[i], b[i] & 31) + sub_group_broadcast(b[i], a[70] & 31);
}

WIDTH(32) KERNEL(uint, subgroup_scans) {
    o[i] = sub_group_scan_inclusive_add(a[i]) + 3 * sub_group_scan_exclusive_max(b[i]) +
           5 * sub_group_reduce_min((int)a[i]) + get_sub_group_local_id() + 64 * get_sub_group_id();
}

WIDTH(32) KERNEL(uint, subgroup_votes) {
    uint votes = sub_group_any(b[i] % 61 == 0) != 0;
    votes += 2 * (sub_group_all(a[i] % 61 != 0) != 0);
    if (a[i] & 4) votes += 4 * sub_group_ballot(b[i] & 2).x + sub_group_non_uniform_reduce_add(b[i]);
    o[i] = votes;
}

WIDTH(16) KERNEL(uint, block_messages) {
    size_t first = i / 16 * 16;
    if (first % 32 == 0) intel_sub_group_block_write2(o + first, intel_sub_group_block_read2(a + first).yx + 1);
}

KERNEL(uint, work_group_functions) {
    o[i] = work_group_reduce_add(a[i]) + work_group_scan_exclusive_max(b[i]);
}
