// What the CPU runtime cannot run. Each kernel is one subgroup of 16, so that vISA is safe on dg2.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL(name) __attribute__((intel_reqd_sub_group_size(16))) \
    kernel void name(global uint *o, global uint *a, global uint *b)
#define l get_local_id(0)
#define ALL " (M1, 16) "
#define ALIAS(type, name, operand) \
    ".decl " name " v_type=G type=" type " num_elts=16 align=GRF alias=<" operand ", 0>\n"
#define UNSIGNED(name, operand) ALIAS("ud", name, operand)
#define BFLOAT(name, operand) ALIAS("bf", name, operand)
#define OUT(name) name "(0,0)<1> "
#define IN(name) name "(0,0)<1;1,0> "
#define CR0(operation, bits) operation " (M1_NM, 1) %%cr0(0,0)<1> %%cr0(0,0)<0;1,0> " bits ":ud\n"

#define PRODUCT(row, set, clear) { \
    float product; \
    __asm__ volatile(set "mul" ALL OUT("%0") IN("%1") IN("%2") "\n" clear \
                     : "=rw"(product) : "rw"(as_float(a[l])), "rw"(as_float(b[l]))); \
    o[16 * row + l] = as_uint(product); }

KERNEL(control_register) {
    PRODUCT(0, CR0("or", "0x10"), CR0("and", "0xffffffcf"))
    PRODUCT(1, CR0("or", "0x20"), CR0("and", "0xffffffcf"))
    PRODUCT(2, CR0("or", "0x30"), CR0("and", "0xffffffcf"))
    PRODUCT(3, CR0("and", "0xffffff7f"), CR0("or", "0x80"))
}

#define WITH_CARRY(row, opcode) { \
    uint result, carry; \
    __asm__ volatile("{\n" UNSIGNED("R", "%0") UNSIGNED("C", "%1") UNSIGNED("X", "%2") UNSIGNED("Y", "%3") \
                     opcode ALL OUT("R") OUT("C") IN("X") IN("Y") "\n}" \
                     : "=rw"(result), "=rw"(carry) : "rw"(a[l]), "rw"(b[l])); \
    o[16 * row + l] = result, o[16 * row + 16 + l] = carry; }

KERNEL(carries) {
    WITH_CARRY(0, "addc")
    WITH_CARRY(2, "subb")
}

uint __builtin_IB_ubfe(uint width, uint offset, uint value);
int __builtin_IB_ibfe(int width, int offset, int value);
uint __builtin_IB_bfi(uint width, uint offset, uint inserted, uint base);

KERNEL(bit_fields) {
    uint highest, lowest;
    __asm__ volatile("{\n" UNSIGNED("R", "%0") "fbh" ALL OUT("R") IN("%1") "\n}" : "=rw"(highest) : "rw"((int)a[l] >> l));
    __asm__ volatile("{\n" UNSIGNED("R", "%0") UNSIGNED("X", "%1") "fbl" ALL OUT("R") IN("X") "\n}"
                     : "=rw"(lowest) : "rw"(a[l] << l));
    o[l] = __builtin_IB_ubfe(l + 1, b[l] & 15, a[l]);
    o[16 + l] = __builtin_IB_ibfe(l + 1, b[l] & 15, a[l]);
    o[32 + l] = __builtin_IB_bfi(l + 1, b[l] & 15, a[l], b[l]);
    o[48 + l] = highest | lowest << 8;
}

KERNEL(narrow_floats) {
    ushort bfloat;
    float widened;
    __asm__ volatile("{\n" BFLOAT("R", "%0") "mov" ALL OUT("R") IN("%1") "\n}" : "=rw"(bfloat) : "rw"(as_float(a[l])));
    __asm__ volatile("{\n" BFLOAT("X", "%1") "mov" ALL OUT("%0") IN("X") "\n}" : "=rw"(widened) : "rw"((ushort)b[l]));
    o[l] = bfloat;
    o[16 + l] = as_uint(widened);
#ifdef BMG
    uint tf32;
    __asm__ volatile("{\n" UNSIGNED("R", "%0") "fcvt" ALL OUT("R") IN("%1") "\n}" : "=rw"(tf32) : "rw"(as_float(a[l])));
    o[32 + l] = tf32;
#endif
}

#define ATOMIC(operation, size, address, value) { \
    uint old; \
    __asm__ volatile("lsc_atomic_" operation ".ugm" ALL "%0:" size " flat[%1]:a64 %2 %%null" \
                     : "=rw"(old) : "rw"((ulong)(address)), "rw"(value)); }

KERNEL(narrow_and_float_atomics) {
    ATOMIC("iadd", "d16c32", (global ushort *)o + l % 2, 0x3000 + (uint)l)
    ATOMIC("fadd", "d16c32", (global ushort *)o + 3, (uint)as_ushort((half)l))
    ATOMIC("fadd", "d32", o + 2, l * 0.25f)
    ATOMIC("fmin", "d32", o + 3, 3.0f - l)
    ATOMIC("fmax", "d32", o + 4, l - 3.0f)
}

#define CLOCK(name) "mov" ALL OUT(name) "%%tsc(0,0)<0;1,0>\n"

KERNEL(clock_and_pause) {
    uint start, end;
    __asm__ volatile(CLOCK("%0") "mov (M1_NM, 1) %%tsc(0,4)<1> 512:ud\n" CLOCK("%1") : "=rw"(start), "=rw"(end) :);
    o[l] = end - start;
}

KERNEL(trap) {
    if (a[l] != b[l]) __asm__ volatile("or (M1_NM, 1) %%cr0(0,1)<1> %%cr0(0,1)<0;1,0> 0x20000000:ud" : :);
}

#ifdef BMG
// Four threads meet in pairs, at barriers 1 and 2.
KERNEL(named_barriers) {
    local uint cells[64];
    cells[l] = a[l];
    uchar id = sub_group_broadcast((uint)(1 + l / 32), 0);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    __asm__ volatile("{\n.decl N v_type=G type=ub num_elts=1 align=dword\n.decl B v_type=G type=ub num_elts=1 align=dword\n"
                     "mov (M1_NM, 1) N(0,0)<1> 2:ub\nmov (M1_NM, 1) B(0,0)<1> %0(0,0)<0;1,0>\n"
                     "nbarrier.signal B(0,0)<0;1,0> N(0,0)<0;1,0>\nnbarrier.wait B(0,0)<0;1,0>\n}" : : "rw"(id));
    mem_fence(CLK_LOCAL_MEM_FENCE);
    o[l] = cells[l ^ 16];
}
#endif

typedef struct { uchar small; ulong large; ushort many[5]; } Mixed;

kernel void arguments(global uint *o, uchar byte, Mixed mixed, local ulong *first, ushort unused, local uint4 *second, long last) {
    local uchar fixed[5];
    if (l < 5) fixed[l] = mixed.many[l];
    first[l] = mixed.large + l;
    second[l] = (uint4)(byte, mixed.small, last >> 32, l);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 other = second[l ^ 1];
    o[l] = fixed[l % 5] + (first[l ^ 1] >> 8) + other.x + other.y + other.z + other.w;
}
