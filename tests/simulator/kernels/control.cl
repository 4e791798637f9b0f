KERNEL(uint, divergent_loops) {
    uint x = a[i] % 1000 + 1, steps = 0;
    while (x != 1) {
        if (x & 1) {
            x = 3 * x + 1;
            if (x > b[i] % 50000 + 3000) break;
        } else {
            x >>= 1;
            if (steps % 7 == 3) {
                steps += 2;
                continue;
            }
        }
        steps++;
    }
    if (steps & 1) {
        o[i] = steps;
        return;
    }
    for (uint j = 0; j < (b[i] & 7); j++) steps += a[j];
    o[i] = steps;
}

KERNEL(uint, switches) {
    uint x = a[i];
    switch (b[i] % 6) {
    case 0: x += a[1]; break;
    case 1: x *= a[2];
    case 2: x ^= a[3]; break;
    case 4: o[i] = 1; return;
    default: x = b[x & 63];
    }
    o[i] = x;
}

KERNEL(uint, nested_loops) {
    uint sum = 0;
    for (uint j = 0; j < (a[i] & 7); j++) {
        for (uint k = 0; k < (b[70] & 3) + 2; k++) {
            if (a[j * 8 + k + 64] % 11 == (b[i] & 15)) goto done;
            sum = sum * 31 + b[j + k];
        }
    }
    sum = ~sum;
done:
    o[i] = sum;
}

NOINLINE uint halve_until(uint x, uint y) {
    while (x > y + 9) x = x / 2 + 1;
    if (x & 1) return ~x;
    return x * y;
}

KERNEL(uint, subroutines) {
    uint x = a[i];
    if (x & 1) x = halve_until(x, b[i] & 255);
    o[i] = halve_until(x + 1, 77);
}

NOINLINE void add_through(uint *pointer, uint value) { *pointer += value; }

KERNEL(uint, generic_pointers) {
    local uint shared[64];
    uint own = 1, l = get_local_id(0);
    shared[l] = 2;
    o[i] = 3;
    add_through(a[i] % 3 == 0 ? (uint *)&own : a[i] % 3 == 1 ? (uint *)&shared[l] : (uint *)&o[i], b[i]);
    o[i] += own * 5 + shared[l] * 7;
}
