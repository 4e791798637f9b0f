// IGC 1.0's zebins leave no room for the launch sizes that a called function reads.
#ifdef NO_SIZES_IN_CALLS
#define FIRST 5
#define SECOND 2
#else
#define FIRST (get_local_id(0) + get_local_size(0))
#define SECOND (1 + get_num_groups(0))
#endif

// The CPU runtime cannot build recursion, so it gets the same sequence as a loop.
#ifdef REFERENCE
uint sequence(uint n) {
    uint last = FIRST, next = SECOND;
    for (uint j = 0; j < n; j++) {
        uint sum = next + 3 * last;
        last = next;
        next = sum;
    }
    return last;
}
#else
uint sequence(uint n) {
    if (n == 0) return FIRST;
    if (n == 1) return SECOND;
    return sequence(n - 1) + 3 * sequence(n - 2);
}
#endif

KERNEL(uint, stack_calls) { o[i] = sequence(a[i] % 6); }

// IGC moves a function that two kernels call to a section of its own, and calls it by its address.
NOINLINE uint shared_sequence(uint n) {
#ifdef REFERENCE
    return n * (n + 1) / 2;
#else
    return n < 2 ? n : 2 * shared_sequence(n - 1) - shared_sequence(n - 2) + 1;
#endif
}

KERNEL(uint, first_caller) { o[i] = shared_sequence(a[i] % 9); }

KERNEL(uint, second_caller) { o[i] = a[i] & 1 ? shared_sequence(b[i] % 5) : 77; }
