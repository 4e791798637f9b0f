//! Tables in Markdown, and the figures that have a target.

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// The first column is aligned left, and the others right.
pub fn print_table(title: &str, header: &[&str], rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).fold(header[column].len(), usize::max)
    };
    let print = |cell: &dyn Fn(usize) -> String| {
        let padded = (0..header.len()).map(|column| match column {
            0 => format!("{:<1$}", cell(column), width(column)),
            _ => format!("{:>1$}", cell(column), width(column)),
        });
        println!("| {} |", padded.collect::<Vec<_>>().join(" | "));
    };
    println!("### {title}\n");
    print(&|column| header[column].to_owned());
    print(&|column| "-".repeat(width(column) - 1) + if column == 0 { "-" } else { ":" });
    rows.iter().for_each(|row| print(&|column| row[column].clone()));
    println!();
}

#[derive(Default)]
pub struct Targets(Vec<Vec<String>>);

impl Targets {
    pub fn at_most(&mut self, measure: impl Into<String>, figure: f64, limit: f64) {
        self.add(measure.into(), figure, format!("≤ {limit}"), figure <= limit);
    }

    pub fn at_least(&mut self, measure: impl Into<String>, figure: f64, limit: f64) {
        self.add(measure.into(), figure, format!("≥ {limit}"), figure >= limit);
    }

    fn add(&mut self, measure: String, figure: f64, target: String, is_met: bool) {
        let verdict = if is_met { "yes" } else { "NO" };
        let decimals = if figure >= 10.0 || figure.fract() == 0.0 { 0 } else { 2 };
        self.0.push(vec![measure, format!("{figure:.decimals$}"), target, verdict.to_owned()]);
    }

    pub fn print(&self) {
        print_table("Targets", &["Measure", "Figure", "Target", "Met"], &self.0);
    }
}
