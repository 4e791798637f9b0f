use ptxe_arrays::{Array, npy, parse_count};

fn bits(text: &str) -> Vec<u64> {
    Array::parse(text).unwrap().bits().collect()
}

fn refusal(text: &str) -> String {
    Array::parse(text).unwrap_err().to_string()
}

/// A file as `numpy.lib.format` describes version 1.0.
fn npy_file(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn integers_may_be_hex_negative_or_in_exponent_form() {
    assert_eq!(bits("u32:0x1F,1e3,2.5E+1,+7,1200e-2"), [31, 1000, 25, 7, 12]);
    assert_eq!(bits("s8:-128,127,0xff,-0x10"), [0x80, 0x7f, 0xff, 0xf0]);
    assert_eq!(bits("b16:-1,65535"), [0xffff, 0xffff]);
    assert_eq!(bits("u64:1.8446744073709551615e19"), [u64::MAX]);
    assert_eq!(parse_count::<u32>("0x400").unwrap(), 1024);
}

#[test]
fn floats_are_rounded_once() {
    assert_eq!(bits("f32:-1.5e0,0x10,0x1.8p1"), [0xbfc0_0000, 0x4180_0000, 0x4040_0000]);
    assert_eq!(bits("f32:0f7FC00001,-inf,-0"), [0x7fc0_0001, 0xff80_0000, 0x8000_0000]);
    assert_eq!(bits("f64:0x1p-1074,0d3FF0000000000000"), [1, 0x3ff0_0000_0000_0000]);
    // Each lies just above a tie, which a first rounding would land on.
    assert_eq!(bits("f32:1.00000005960464477539062500001"), [0x3f80_0001]);
    assert_eq!(bits("f16:0x1.0020000001p0,65504"), [0x3c01, 0x7bff]);
    assert_eq!(bits("bf16:0x1.0100000001p0"), [0x3f81]);
}

#[test]
fn long_arrays_have_short_forms() {
    assert_eq!(bits("zeros:u16:3"), [0, 0, 0]);
    assert_eq!(bits("iota:f32:3"), bits("f32:0,1,2"));
    assert_eq!(bits("u8:7*2,0*1,1"), [7, 7, 0, 1]);
}

#[test]
fn bad_values_are_refused_by_cause() {
    for (text, cause) in [
        ("u8:256", "out of range for u8"),
        ("u32:-1", "out of range for u32"),
        ("s8:128", "out of range for s8"),
        ("u64:1e99", "out of range for u64"),
        ("f32:1e40", "out of range for f32"),
        ("f16:1e300", "out of range for f16"),
        ("u32:1.5", "not a whole number"),
        ("u32:--1", "not a whole number"),
        ("f32:one", "not a number"),
        ("f32:0f+F800000", "not a number"),
        ("f32:1,,2", "missing"),
        ("float:1", "unknown type `float`"),
        ("zeros:f32", "zeros:TYPE:COUNT"),
        ("zeros:f32:1e19", "do not fit in memory"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn printed_values_read_back() {
    for text in ["s16:-2,3", "b8:0x0f", "f32:0.1,1e30,-0.0,inf", "f64:0.1,5e-324", "f16:0.5"] {
        let array = Array::parse(text).unwrap();
        assert_eq!(
            format!("{}:{}", array.element, array.texts().collect::<Vec<_>>().join(",")),
            text
        );
    }
}

#[test]
fn npy_files_of_either_byte_order_and_layout_give_the_same_array() {
    let rows =
        npy::read(&npy_file("'<u2'", "False", "(2, 3)", &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0]));
    let columns =
        npy::read(&npy_file("'>u2'", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6]));
    let rows = rows.unwrap();
    assert_eq!(rows.bits().collect::<Vec<_>>(), [1, 2, 3, 4, 5, 6]);
    assert_eq!(columns.unwrap(), rows);
    assert_eq!(npy::read(&npy::write(&rows)).unwrap(), rows);

    let cube =
        npy::read(&npy_file("'|u1'", "True", "(2, 2, 2)", &[0, 4, 2, 6, 1, 5, 3, 7])).unwrap();
    assert_eq!(cube.bytes, [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(npy::read(&npy_file("'|b1'", "False", "()", &[1])).unwrap().bytes, [1]);
}

#[test]
fn a_complex_number_is_its_two_floats_in_any_layout_and_is_saved_as_complex() {
    let columns = [1., 2., 5., 6., 3., 4., 7., 8.].map(f64::to_be_bytes).concat();
    let array = npy::read(&npy_file("'>c16'", "True", "(2, 2)", &columns)).unwrap();
    let rows = Array::parse("f64:1,2,3,4,5,6,7,8").unwrap().bytes;
    assert_eq!((array.element.to_string(), &array.bytes), ("f64".into(), &rows));
    assert_eq!(npy::write(&array), npy_file("'<c16'", "False", "(2, 2, )", &rows));
    let narrow = npy::read(&npy_file("'<c8'", "False", "()", &[0; 8])).unwrap();
    assert_eq!((narrow.element.to_string(), narrow.bits().count()), ("f32".into(), 2));
}

#[test]
fn an_npy_file_may_have_as_many_axes_as_numpy_allows() {
    let array = Array { shape: vec![1; 64], ..Array::parse("u8:7").unwrap() };
    assert_eq!(npy::read(&npy::write(&array)).unwrap(), array);
}

#[test]
fn written_npy_files_follow_the_format() {
    let written = npy::write(&Array::parse("bf16:1").unwrap());
    assert_eq!(written, npy_file("'<f4'", "False", "(1, )", &1f32.to_le_bytes()));
}

#[test]
fn bad_npy_files_are_refused_by_cause() {
    for (file, cause) in [
        (npy_file("'<c32'", "False", "(1,)", &[0; 32]), "dtype `<c32`"),
        (npy_file("[('x', '<f4')]", "False", "(1,)", &[0; 4]), "structured"),
        (npy_file("'<f4'", "False", "(2,)", &[0; 7]), "truncated"),
        (npy_file("'<f4'", "False", "(9999999999, 9999999999)", &[]), "too large"),
        (npy_file("'<f4'", "False", &"[".repeat(60), &[]), "damaged"),
        ([&b"\x93NUMPY\x01\x00\xff\xff"[..], &[b'('; 0xffff]].concat(), "damaged"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "truncated within its header"),
        (b"1,2,3".to_vec(), "not an .npy file"),
        (Vec::new(), "empty"),
    ] {
        assert!(npy::read(&file).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn no_damage_to_an_npy_file_panics() {
    let file = npy_file("'>u2'", "True", "(2, 1)", &[0, 1, 0, 2]);
    for index in 0..file.len() {
        assert!(npy::read(&file[..index]).is_err());
        for byte in *b"\x000'(,9\xff" {
            let mut damaged = file.clone();
            damaged[index] = byte;
            if let Ok(array) = npy::read(&damaged) {
                assert_eq!(array.bytes.len(), 4);
            }
        }
    }
}
