//! Templates of instructions. `(a|b)` is a choice. `#r`, `#l`, `#h`, `#f`, `#d` and `#p` are
//! registers of 32, 64 and 16 bits, f32, f64 and predicates; in capitals they may be constants.
//! `#b` is a byte and `#s` a number below 32. `%x`, `%a`, `%y` and `%q` are scratch.

pub const REGISTERS: usize = 4;

pub const DECLARATIONS: &str = "    .reg .b32 %r<4>, %turns<4>, %x, %thread, %uniform;
    .reg .b64 %l<2>, %a, %y, %in, %out, %own, %total, %private, %slot, %cell;
    .reg .b16 %h<2>;
    .reg .f32 %f<2>;
    .reg .f64 %d<2>;
    .reg .pred %p<2>, %q;
";

/// Each thread has 16 bytes of each.
pub const MEMORY: &str =
    "    .local .align 16 .b8 private[16];\n    .shared .align 16 .b8 slots[1024];\n";

pub const KERNEL_START: &str = "ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; \
    mov.u32 %thread, %tid.x; ld.global.u32 %uniform, [%in+4]; mov.u64 %private, private; cvta.local.u64 %cell, %private; \
    mov.u64 %slot, slots; mad.wide.u32 %slot, %thread, 16, %slot";

pub const DERIVE_REGISTERS: &str = "mov.b64 %l0, {%r0, %r1}; mov.b64 %l1, {%r3, %r2}; \
    mov.b32 {%h0, %h1}, %r2; mov.b32 %f0, %r1; mov.b32 %f1, %r3; \
    setp.lt.u32 %p0, %r1, %r2; setp.gt.s32 %p1, %r3, %r0";

pub const FILL_MEMORY: &str = "st.local.v4.u32 [%private], {%r3, %r2, %r1, %r0}; \
    st.shared.v4.u32 [%slot], {%r1, %r3, %r0, %r2}";

pub const STORE_RESULTS: &str = "st.global.v4.u32 [%own+16], {%r0, %r1, %r2, %r3}; \
    st.global.v2.u64 [%own+32], {%l0, %l1}; st.global.v2.u16 [%own+48], {%h0, %h1}; \
    testp.number.f32 %q, %f0; @%q st.global.f32 [%own+52], %f0; \
    testp.number.f32 %q, %f1; @%q st.global.f32 [%own+56], %f1; \
    selp.u32 %x, 1, 0, %p0; selp.u32 %x, %x, 2, %p1; st.global.u32 [%own+60], %x; \
    ld.local.v2.u64 {%a, %y}, [%private]; st.global.v2.u64 [%own+64], {%a, %y}; \
    ld.shared.v2.u64 {%a, %y}, [%slot]; xor.b64 %a, %a, %y; st.global.u64 [%own+80], %a";

pub const STORE_F64_RESULT: &str =
    "add.rn.f64 %d0, %d0, %d1; testp.number.f64 %q, %d0; @%q st.global.f64 [%own+88], %d0";

pub const FUNCTION_RESULT: &str = "(.param .b32 result)";
pub const FUNCTION_PARAMETERS: &str = "(.param .align 8 .b8 words[16], .param .b64 wide)";

pub const FUNCTION_START: &str = "ld.param.b64 %y, [wide]; mov.b64 {%r0, %r1}, %y; \
    ld.param.b32 %r2, [words+(0|4|8|12)]; and.b64 %y, %y, 12; mov.u64 %a, words; \
    add.u64 %a, %a, %y; ld.local.b32 %r3, [%a]";

pub const FUNCTION_END: &str = "xor.b64 %y, %l0, %l1; cvt.u32.u64 %x, %y; lop3.b32 %x, %x, %r0, %r1, 0x96; \
    mad.lo.u32 %x, %r2, %r3, %x; st.param.b32 [result], %x; ret";

pub const CALL_START: &str = ".param .align 8 .b8 words[16]; .param .b64 wide; .param .b32 result; \
    st.param.b32 [words], #r; st.param.b32 [words+4], #r; st.param.b64 [words+8], #l; st.param.b64 [wide], #l";

pub const COMPARISONS: &[&str] = &[
    "setp.(eq|ne|lt|le|gt|ge).(u32|s32) #p, #r, #R",
    "setp.(lt|ge).(u64|s64) #p, #l, #L",
    "setp.(lt|gt).(u16|s16) #p, #h, #H",
    "setp.(lt|ge|ltu|neu|num|nan)(|.ftz).f32 #p, #f, #F",
    "setp.(lt|ne).(and|or|xor).s32 #p, #r, #R, (|!)#p",
    "and.b32 %x, (#r|#r|#r), (1|2|6); setp.eq.u32 #p, %x, 0",
];

pub const INTEGER: &[&str] = &[
    "(add|sub|min|max|mul.lo|mul.hi).(u32|s32) #r, #r, #R",
    "(add|sub|min|max|mul.lo|mul.hi).(u64|s64) #l, #l, #L",
    "(add|sub|min|max|mul.lo|mul.hi).(u16|s16) #h, #h, #H",
    "(add|sub).sat.s32 #r, #r, #R",
    "(mad.lo|mad.hi|sad).(u32|s32) #r, #r, #R, #R",
    "mul24.(lo|hi).(u32|s32) #r, #r, #R",
    "mad.wide.(u32|s32) #l, #r, #R, #L",
    "mul.wide.(u16|s16) #r, #h, #H",
    "and.b32 %x, #R, 0x7fffffff; or.b32 %x, %x, 1; (div|rem).(u32|s32) #r, #r, %x",
    "(div|rem).(u64|s64) #l, #l, (3|8|1000)",
    "(and|or|xor).b32 #r, #r, #R",
    "(and|or|xor).b64 #l, #l, #L",
    "(and|or|xor).b16 #h, #h, #H",
    "(and|or|xor).pred #p, #p, #p",
    "not.pred #p, #p",
    "(not.b32|cnot.b32|neg.s32|abs.s32|brev.b32|popc.b32|clz.b32|bfind.u32|bfind.s32) #r, #r",
    "(not.b64|neg.s64|abs.s64|brev.b64) #l, #l",
    "(not.b16|neg.s16|abs.s16) #h, #h",
    "(popc.b64|clz.b64|bfind.s64|bfind.shiftamt.u64) #r, #l",
    "and.b32 %x, #R, (31|63); (shl.b32|shr.u32|shr.s32) #r, #r, %x",
    "and.b32 %x, #R, (63|127); (shl.b64|shr.u64|shr.s64) #l, #l, %x",
    "(shl.b16|shr.u16|shr.s16) #h, #h, (#s|#r)",
    "(shl.b32|shr.u32|shr.s32) #r, #r, #s",
    "shf.(l|r).(wrap|clamp).b32 #r, #r, #r, #R",
    "bfe.(u32|s32) #r, #r, (#s|#r), #s",
    "bfe.(u64|s64) #l, #l, #s, (#s|#r)",
    "bfi.b32 #r, #r, #r, (#s|#r), #s",
    "(mov.b32|not.b32|neg.s32) %x, #r; shf.(l|r).wrap.b32 #r, %x, %x, (#s|#r)",
    "prmt.b32 #r, #r, #r, #R",
    "lop3.b32 #r, #r, #r, #R, #b",
    "dp4a.(u32|s32).(u32|s32) #r, #r, #r, #r",
    "add.cc.u32 %x, #r, #R; addc.cc.u32 #r, #r, #R; addc.u32 #r, %x, 0",
    "sub.cc.u32 %x, #r, #R; subc.u32 #r, #r, %x",
    "mad.lo.cc.u32 %x, #r, #R, #r; madc.hi.u32 #r, #r, #R, %x",
    "selp.b32 #r, #R, #R, #p",
    "selp.b64 #l, #L, #L, #p",
    "slct.b32.s32 #r, #r, #R, #r",
    "set.(lt|eq).u32.(s32|u32) #r, #r, #R",
    "cvt.(u64|s64).(u32|s32) #l, #r",
    "cvt.(u32|s32).(u16|s16|u8|s8) #r, #h",
    "cvt.(u32.u64|sat.s32.s64|sat.u32.s64) #r, #l",
    "cvt.(u16.u32|sat.s16.s32|sat.u8.s32|sat.u16.u32) #h, #r",
    "mov.b64 #l, {#r, #r}",
    "mov.b32 #r, #R",
    "mov.b32 %x, %r0; (mov.b32 %r0, %r1; mov.b32 %r1|mov.b32 %r0, %r3; mov.b32 %r3), %x",
    "mov.b64 %y, %l0; mov.b64 %l0, %l1; mov.b64 %l1, %y",
    "mov.b32 #r, {#h, #h}",
    "setp.(eq|lt|ge).(u32|s32) #p, #r, #R",
];

pub const FLOAT: &[&str] = &[
    "(add|sub|mul).(rn|rn|rz|rm|rp)(||.ftz)(|||.sat).f32 #f, #f, #F",
    "fma.(rn|rn|rz|rm|rp)(||.ftz).f32 #f, #f, #F, #F",
    "(min|max)(|.ftz).f32 #f, #f, #F",
    "(abs|neg)(|.ftz).f32 #f, #f",
    "cvt.(rni|rzi|rmi|rpi).f32.f32 #f, #f",
    "cvt.(rni|rzi|rmi|rpi).(s32|u32).f32 #r, #f",
    "cvt.rzi.(s64|u64).f32 #l, #f",
    "cvt.(rn|rz|rm|rp).f32.(s32|u32) #f, #r",
    "cvt.(rn|rz).f32.(s64|u64) #f, #l",
    "testp.number.f32 %q, #f; selp.f32 %f0, %f0, #F, %q",
    "max.f32 %f1, #f, 0fff800000; cvt.(rn|rz).(f16|bf16).f32 #h, %f1",
    "cvt.f32.f16 #f, #h",
    "mov.b32 #f, #r",
];

pub const DOUBLE: &[&str] = &[
    "(add|sub|mul).rn.f64 #d, #d, #d",
    "fma.rn.f64 #d, #d, #d, #d",
    "(min|max).f64 #d, #d, #d",
    "cvt.(rni|rzi|rmi|rpi).f64.f64 #d, #d",
    "cvt.(rn|rz).f32.f64 #f, #d",
    "cvt.rzi.(s32|u32).f64 #r, #d",
    "cvt.rn.f64.(s64|u64) #d, #l",
    "setp.(lt|geu).f64 #p, #d, #d",
];

pub const MEMORY_ACCESSES: &[&str] = &[
    "and.b64 %y, #l, 252; add.u64 %a, %in, %y; ld.global(|.nc).(u32|s16|u8|s8) #r, [%a]",
    "and.b64 %y, #l, 248; add.u64 %a, %in, %y; ld.global.u64 #l, [%a]",
    "and.b64 %y, #l, 12; add.u64 %a, %private, %y; st.local.(u32|u16|u8) [%a], #r",
    "and.b64 %y, #l, 14; add.u64 %a, %private, %y; ld.local.(u16|s16|s8) #r, [%a]",
    "ld.local.u64 #l, [%private+(0|8)]",
    "st.local.u16 [%private+(0|2|6|14)], #h",
    "and.b64 %y, #l, 12; add.u64 %a, %slot, %y; st.shared.(u32|u16|u8) [%a], #r",
    "and.b64 %y, #l, 8; add.u64 %a, %slot, %y; ld.shared.u64 #l, [%a]",
    "atom.shared.(add.u32|max.s32|min.u32|xor.b32|exch.b32|inc.u32) #r, [%slot+(0|4|12)], #r",
    "atom.global.cas.b32 #r, [%own+(0|4)], (0|#r), #r",
    "red.global.add.u32 [%total], #r",
    "st.(local.v2.u32 [%private+8]|shared.v2.u32 [%slot]|global.v2.u32 [%own]), {#r, #R}",
    "ld.shared.v4.u32 {(%r2, %r0, %r3, %r1|%r1, %r0, %r2, %r3)}, [%slot]",
    // A generic pointer that is one of three spaces.
    "cvta.local.u64 %a, %private; cvta.shared.u64 %y, %slot; selp.u64 %a, %a, %y, #p; \
     selp.u64 %a, %a, %own, #p; st.u32 [%a+(0|4|8)], #r; ld.u32 #r, [%a+(0|4|12)]",
    // A generic pointer that branches and loops carry.
    "(mov.u64 %cell, %own|cvta.shared.u64 %cell, %slot|cvta.local.u64 %cell, %private)",
    "st.u32 [%cell+(0|4|8)], #r; cvta.shared.u64 %cell, %slot",
    "ld.u32 #r, [%cell+(0|4|12)]",
    // A generic pointer whose bits pass through memory.
    "cvta.shared.u64 %y, %slot; selp.u64 %a, %own, %y, #p; st.volatile.global.u64 [%own+80], %a; \
     ld.volatile.global.u64 %a, [%own+80]; ld.u32 #r, [%a+(0|8)]",
];

pub const WARP: &[&str] = &[
    "shfl.sync.(down|bfly|idx).b32 #r, #r, (#s|#r), (31|0x181f), -1",
    "shfl.sync.up.b32 #r, #r, #s, (0|0x1000), -1",
    "cvt.u32.u16 %x, #h; shfl.sync.bfly.b32 %x, %x, (1|2|16), 31, -1; cvt.u16.u32 #h, %x",
    "vote.sync.(all|any|uni).pred #p, (|!)#p, -1",
    "vote.sync.ballot.b32 #r, (|!)#p, -1",
    "and.b32 %x, #r, 3; match.any.sync.b32 #r, %x, -1",
    "redux.sync.(add.u32|min.s32|max.u32|xor.b32) #r, #r, -1",
    "mov.u32 #r, (%laneid|%lanemask_lt|%lanemask_ge)",
    // Some of the lanes, and all of them in two places.
    "mov.pred %q, #p; vote.sync.ballot.b32 %x, %q, -1; \
     @%q (redux.sync.add.u32 #r, #r|match.any.sync.b32 #r, #r|vote.sync.ballot.b32 #r, #p), %x",
    "mov.pred %q, #p; @%q shfl.sync.bfly.b32 #r, #r, (1|5), 31, -1; \
     @!%q shfl.sync.bfly.b32 #r, #r, (1|16), 31, -1",
];

pub const BLOCK: &[&str] = &[
    "bar.sync 0; and.b32 %x, #R, 31; mov.u64 %a, slots; mad.wide.u32 %a, %x, 16, %a; \
     ld.shared.(u32|s16) #r, [%a+(0|4|8)]; bar.sync 0",
    "bar.sync 0; ld.shared.u64 #l, [slots+(8|48|256)]; bar.sync 0",
];
