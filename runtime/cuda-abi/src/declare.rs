//! The macros that the generated files call. In tests they also say what a C compiler should find.

/// C enums, as an integer type and constants, since C callers may pass any value.
macro_rules! enums {
    ($($name:ident: $integer:ty { $($member:ident = $value:expr,)* })*) => {
        $(
            pub type $name = $integer;
            $(pub const $member: $name = $value;)*
        )*

        /// Each enum's name, with the names and values of its members. Those names end in NUL.
        pub(crate) const ENUMS: &[(&str, &[(&str, i64)])] = &[$(
            (stringify!($name), &[$((concat!(stringify!($member), "\0"), $member as i64),)*]),
        )*];
    };
}

/// C structs and unions, each with its spelling in C. A member with no name is called `variant`.
macro_rules! records {
    ($($kind:ident $name:ident = $spelling:literal $(align $align:literal)? {
        $($field:ident: $type:ty,)*
    })*) => {
        $(
            #[repr(C $(, align($align))?)]
            #[derive(Clone, Copy)]
            pub $kind $name { $(pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: it holds only numbers, raw pointers and optional functions.
                    unsafe { std::mem::zeroed() }
                }
            }
        )*

        #[cfg(test)]
        pub(crate) const LAYOUTS: &[crate::tests::Layout] = &[$(crate::tests::Layout {
            spelling: $spelling,
            size: size_of::<$name>(),
            align: align_of::<$name>(),
            fields: &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>()),)*],
        },)*];
    };
}
