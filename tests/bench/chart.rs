//! The chart of docs/performance.md: for each kernel, a bar for each measure, from the twin's line.

/// One ratio of ptxe to OpenCL C for each kernel.
pub struct Series {
    pub name: String,
    pub ratios: Vec<f64>,
}

const COLOURS: [&str; 3] = ["#0072b2", "#e69f00", "#009e73"];
const WIDTH: f64 = 720.0;
const LEFT: f64 = 130.0;
const TOP: f64 = 76.0;
const BAR: f64 = 8.0;

pub fn svg(kernels: &[&str], series: &[Series]) -> String {
    let row_height = BAR * (series.len() + 1) as f64;
    let bottom = TOP + row_height * kernels.len() as f64;
    // The axis is logarithmic, with the twin in the middle.
    let ratios = series.iter().flat_map(|series| &series.ratios);
    let octaves = ratios.map(|ratio| ratio.log2().abs().ceil()).fold(1.0, f64::max);
    let x = |ratio: f64| LEFT + (WIDTH - LEFT - 30.0) * (0.5 + ratio.log2() / octaves / 2.0);
    let text = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
    };
    let rectangle = |x: f64, y: f64, width: f64, height: f64, colour: &str| {
        format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}"/>"#
        )
    };

    let height = bottom + 30.0;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">"#
        ),
        rectangle(0.0, 0.0, WIDTH, height, "white"),
        text(
            x(1.0),
            22.0,
            "middle",
            "CUDA through ptxe, relative to OpenCL C (left of the line is better)",
        ),
    ];
    for step in -2..=2 {
        let ratio = (f64::from(step) * octaves / 2.0).exp2();
        parts.push(rectangle(
            x(ratio) - 0.5,
            TOP - BAR,
            1.0,
            bottom - TOP + BAR,
            if step == 0 { "black" } else { "#ddd" },
        ));
        parts.push(text(x(ratio), bottom + 16.0, "middle", &format!("{ratio:.2}")));
    }
    for (row, kernel) in kernels.iter().enumerate() {
        parts.push(text(LEFT - 14.0, TOP + row_height * (row as f64 + 0.5), "end", kernel));
    }
    for (index, (series, colour)) in series.iter().zip(COLOURS).enumerate() {
        let legend = LEFT + 190.0 * index as f64;
        parts.push(rectangle(legend, 38.0, 10.0, 10.0, colour));
        parts.push(text(legend + 16.0, 47.0, "start", &series.name));
        for (row, ratio) in series.ratios.iter().enumerate() {
            let y = TOP + row_height * row as f64 + BAR * index as f64;
            parts.push(rectangle(
                x(ratio.min(1.0)),
                y,
                (x(*ratio) - x(1.0)).abs().max(1.0),
                BAR - 1.0,
                colour,
            ));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}
