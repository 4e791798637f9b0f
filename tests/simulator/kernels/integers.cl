KERNEL(uint, add_multiply) { o[i] = a[i] * b[i] + (a[i] - b[i]) * 77 + a[i] * (ushort)b[i]; }

KERNEL(uint, multiply_high) { o[i] = mul_hi(a[i], b[i]) ^ mul_hi((int)a[i], (int)b[i]) * 3; }

KERNEL(ulong, multiply_64) {
    o[i] = a[i] * b[i] + mul_hi(a[i], b[i]) + 5 * mul_hi((long)a[i], (long)b[i]);
}

KERNEL(ulong, multiply_wide) {
    o[i] = (ulong)(uint)a[i] * (uint)b[i] + b[i] ^ (long)(int)a[i] * (int)(b[i] >> 32);
}

KERNEL(int, divide_32) {
    int d = (b[i] >> (a[i] & 31)) | 1;
    o[i] = (a[i] | 2) / d + (uint)a[i] % (uint)d + a[i] / 7 + (uint)b[i] / 1000;
}

KERNEL(ulong, divide_64) {
    ulong d = (b[i] >> (a[i] & 63)) | 1;
    o[i] = a[i] / d + (long)(a[i] | 2) % (long)d;
}

KERNEL(uchar, bytes) {
    o[i] = add_sat(a[i], b[i]) ^ abs((char)a[i]) ^ hadd(a[i], b[i]) * 3 ^ rhadd(a[i], b[i]) * 5 ^
           (uchar)sub_sat((char)a[i], (char)b[i]) * 7 ^ a[i] / (b[i] | 1) ^ clz(a[i]);
}

KERNEL(ushort, shorts) {
    short x = a[i], y = b[i];
    o[i] = sub_sat(x, y) + mul_hi(x, y) + (x >> (y & 15)) + (a[i] >> (y & 7)) + rotate(x, y) +
           max(x, y) * 3 + min(a[i], b[i]) * 5 + popcount(x) + x % (short)((y & 0x7fff) | 1);
}

KERNEL(uint, bit_counts) {
    uint x = a[i], y = b[i];
    o[i] = clz(x >> (y & 31)) + (popcount(y) << 8) + (ctz(x << (y & 31)) << 16);
}

KERNEL(uint, bit_logic) {
    uint x = a[i], y = b[i], z = x * y;
    o[i] = rotate(x, y) + bitselect(x, y, z) + ((x & y) | (~x & z)) * 3 + (x ^ y ^ ~z) * 5 +
           ((x >> 5) & 1023) + ((int)(y << 7) >> 20) + ((x & ~0xff00) | (y << 8 & 0xff00));
}

KERNEL(uint, saturation) {
    uint x = a[i], y = b[i];
    o[i] = add_sat(x, y) + sub_sat(x, y) * 3 + add_sat((int)x, (int)y) * 5 +
           sub_sat((int)x, (int)y) * 7 + abs_diff((int)x, (int)y) * 11 +
           hadd((int)x, (int)y) + clamp((int)x, -100, 100000);
}

KERNEL(long, shifts_64) {
    long x = a[i], y = b[i];
    o[i] = (x >> (y & 63)) + (x << (y & 63)) + ((ulong)y >> (x & 63)) + rotate(x, y) + (x >> 40);
}

KERNEL(long, compare_64) {
    long x = a[i], y = b[i];
    o[i] = min(x, y) - (x < y ? abs(x) : ~y) + clz(x) + popcount(y) + max((ulong)x, (ulong)y) +
           add_sat(x, y | 1) + ((ulong)x >= (ulong)y) + (x == -(ulong)y);
}

KERNEL(uint, carries) {
    uint low = a[i] + b[i], carry = low < a[i], borrow = a[i] < b[i];
    o[i] = low + (a[i ^ 1] + b[i ^ 1] + carry) * 3 + (a[i ^ 2] - b[i ^ 2] - borrow) * 5;
}

KERNEL(int, byte_dot_product) {
    char4 x = as_char4(a[i]), y = as_char4(b[i]);
    uchar4 u = as_uchar4(b[i]);
    int with_signs = a[i ^ 1] / 2 + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
    o[i] = with_signs ^ (b[i ^ 1] / 2 + x.x * u.x + x.y * u.y + x.z * u.z + x.w * u.w);
}

KERNEL(uint, uniform_arithmetic) {
    uint x = a[get_group_id(0) + 70], y = b[get_group_id(0) + 90] | 1;
    ulong wide = (ulong)x * y + ((ulong)y << 32);
    o[i] = x * y + mul_hi(x, y) + x / y + (uint)(wide >> (x & 63)) + (uint)(wide % 1000003) + a[i];
}

// IGC folds these into source modifiers, which must wrap as the C does.
KERNEL(ulong, negated_sources) {
    int x = -(uint)(a[i] >> 32), y = b[i] >> 32;
    short narrow = -(ushort)(a[i] >> 48);
    o[i] = (long)x + 3 * (x < y) + 5L * max(x, y) + 7L * (x >> (y & 31)) + as_uint((float)x) +
           11 * max(narrow, (short)5) + 17 * ((int)abs(y) < 9);
}

// The least integer is its own absolute value, also beside a 64-bit source.
KERNEL(ulong, absolute_before_widening) {
    int x = a[i] >> 32, negated = -(uint)x;
    o[i] = b[i] + (long)max(x, negated);
}

// Here the value is widened first, and then must not wrap.
KERNEL(ulong, negated_after_widening) {
    int x = a[i] >> 32;
    short narrow = a[i] >> 48;
    char byte = a[i] >> 56;
    uint y = b[i];
    o[i] = (b[i] - x ^ b[i] - (uint)x >> 1) + 3L * (y - narrow ^ y - byte >> 1) + 5 * abs((int)narrow) +
           7L * max(-(int)byte, (int)y) + 11 * (short)(b[i] - byte);
}
