KERNEL(uint, work_item_ids) {
    uint sum = 0;
    for (int d = 0; d < 3; d++) {
        sum = sum * 31 + get_local_id(d);
        sum = sum * 31 + get_group_id(d);
        sum = sum * 31 + get_local_size(d) + 5 * get_num_groups(d) + 9 * get_global_size(d);
    }
    o[get_global_linear_id()] = sum;
}
