//! The Markdown table, printed as the times come in.

use vfjit::Engine;

use crate::twins::Isa;

pub struct Table {
    /// How many of a row's times are shown as they are: the twins', or the engines' if there are no twins.
    shown: usize,
    /// For each engine, which of the times is its twin's, and that time over its own in each row.
    ratios: Vec<(usize, Vec<f64>)>,
}

impl Table {
    pub fn start(isas: &[Isa], engines: &[Engine]) -> Table {
        let mut titles: Vec<String> = isas.iter().map(|isa| format!("{isa} ns")).collect();
        if isas.is_empty() {
            println!("This host lacks the AVX2 that the hand-written code needs, so these are vfjit's times alone.\n");
            titles.extend(engines.iter().map(|engine| format!("{engine} ns")));
        }
        let mut table = Table { shown: titles.len(), ratios: Vec::new() };
        for &engine in engines {
            if let Some(twin) = isas.iter().position(|&isa| Some(isa) == Isa::beside(engine)) {
                titles.push(format!("{}/{engine}", isas[twin]));
                table.ratios.push((twin, Vec::new()));
            }
        }
        println!("| family | kernel | KiB | {} |", titles.join(" | "));
        println!("| --- | --- | ---: |{}", " ---: |".repeat(titles.len()));
        table
    }

    /// `times` has the twins' first.
    pub fn row(&mut self, family: &str, kernel: &str, kib: usize, times: &[f64]) {
        print!("| {family} | `{kernel}` | {kib} |");
        times[..self.shown].iter().for_each(|ns| print!(" {ns:.0} |"));
        for (ns, (twin, ratios)) in times[self.shown..].iter().zip(&mut self.ratios) {
            let ratio = times[*twin] / ns;
            print!(" {ratio:.2} |");
            ratios.push(ratio);
        }
        println!();
    }

    pub fn finish(self) {
        if !self.ratios.is_empty() {
            self.summary("geometric mean", |all| {
                (all.iter().map(|one| one.ln()).sum::<f64>() / all.len() as f64).exp()
            });
            self.summary("worst", |all| all.iter().copied().fold(f64::INFINITY, f64::min));
        }
    }

    fn summary(&self, title: &str, of: fn(&[f64]) -> f64) {
        let cells: String = self.ratios.iter().map(|(_, ratios)| format!(" {:.2} |", of(ratios))).collect();
        println!("| **{title}** | | |{}{cells}", " |".repeat(self.shown));
    }
}
