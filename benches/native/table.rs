//! The Markdown table, printed as the times come in.

use vfjit::Engine;

pub struct Table {
    has_twins: bool,
    /// For each engine, the twin's time over its own in each row.
    ratios: Vec<Vec<f64>>,
}

impl Table {
    pub fn start(engines: &[Engine], has_twins: bool) -> Table {
        let titles: Vec<String> = if has_twins {
            ["native ns".to_owned()].into_iter().chain(engines.iter().map(|name| format!("native/{name}"))).collect()
        } else {
            println!(
                "This host lacks the AVX-512 that the hand-written code needs, so these are vfjit's times alone.\n"
            );
            engines.iter().map(|name| format!("{name} ns")).collect()
        };
        println!("| family | kernel | KiB | {} |", titles.join(" | "));
        println!("| --- | --- | ---: |{}", " ---: |".repeat(titles.len()));
        Table { has_twins, ratios: vec![Vec::new(); engines.len()] }
    }

    /// `times` has the twin's first, if there are twins.
    pub fn row(&mut self, family: &str, kernel: &str, kib: usize, times: &[f64]) {
        print!("| {family} | `{kernel}` | {kib} |");
        if self.has_twins {
            print!(" {:.0} |", times[0]);
            for (ns, ratios) in times[1..].iter().zip(&mut self.ratios) {
                let ratio = times[0] / ns;
                print!(" {ratio:.2} |");
                ratios.push(ratio);
            }
        } else {
            times.iter().for_each(|ns| print!(" {ns:.0} |"));
        }
        println!();
    }

    pub fn finish(self) {
        if self.has_twins {
            self.summary("geometric mean", |all| {
                (all.iter().map(|one| one.ln()).sum::<f64>() / all.len() as f64).exp()
            });
            self.summary("worst", |all| all.iter().copied().fold(f64::INFINITY, f64::min));
        }
    }

    fn summary(&self, title: &str, of: fn(&[f64]) -> f64) {
        let cells: String = self.ratios.iter().map(|ratios| format!(" {:.2} |", of(ratios))).collect();
        println!("| **{title}** | | | |{cells}");
    }
}
