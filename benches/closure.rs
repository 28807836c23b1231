//! The Rust library: what a trial costs on the problem of `python.py`, and the analysis of a CSV file beside the
//! pandas and statsmodels script of `analysis.py`, without its imports. `PYTHON` names the interpreter that has them.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use itertools::iproduct;
use rand::{RngExt, SeedableRng};
use robust_doe::{Table, Trial, Tuner};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    searches()?;
    analyses()
}

fn analyses() -> Result {
    println!("\n| Rows | Configurations | ms | pandas ms | Times as fast |\n| --- | --- | --- | --- | --- |");
    let file = tempfile::Builder::new().suffix(".csv").tempfile()?;
    for (depths, seeds) in [(3, 5), (25, 1000), (5000, 5)] {
        write_results(file.path(), depths, seeds)?;
        let (mut own, mut peer) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..3 {
            let began = Instant::now();
            Table::open(file.path())?.analyze(r#"{ "response": "y", "outer": ["seed"] }"#)?;
            own = own.min(began.elapsed().as_secs_f64());
            peer = peer.min(seconds_with_pandas(file.path())?);
        }
        let count = 40 * depths;
        println!("| {} | {count} | {:.1} | {:.1} | {:.1} |", count * seeds, own * 1e3, peer * 1e3, peer / own);
    }
    Ok(())
}

/// Forty configurations for each depth.
fn write_results(path: &Path, depths: u32, seeds: u32) -> Result {
    let (mut out, mut draws) = (BufWriter::new(std::fs::File::create(path)?), rand_pcg::Pcg64Mcg::seed_from_u64(0));
    writeln!(out, "depth,rate,kind,seed,y")?;
    for (seed, depth, rate, kind) in iproduct!(0..seeds, 0..depths, 1..=10, ["p", "q", "r", "s"]) {
        let (share, rate) = (f64::from(depth) / f64::from(depths), f64::from(rate) / 10.0);
        let noise = (0.01 + share / 50.0) * draws.sample::<f64, _>(rand_distr::StandardNormal);
        let y = (share - 0.3).powi(2) + rate / 5.0 + f64::from(kind == "q") / 9.0 + noise;
        writeln!(out, "{depth},{rate},{kind},{seed},{y:.6}")?;
    }
    Ok(out.flush()?)
}

fn seconds_with_pandas(path: &Path) -> Result<f64> {
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let output = Command::new(python).args(["benches/analysis.py", "pandas"]).arg(path).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let (_winner, seconds): (serde_json::Value, f64) = serde_json::from_slice(&output.stdout)?;
    Ok(seconds)
}

fn searches() -> Result {
    let factors: String = (0..6).map(|index| format!("x{index} = {{ min = -1.0, max = 1.0 }}\n")).collect();
    let score = |trial: &Trial| {
        let squares = trial.values().filter_map(|(_, value)| value.as_f64()).map(|value| value * value);
        squares.sum::<f64>() + (trial.seed % 10) as f64 / 100.0
    };
    println!("| Search, final analysis included | Trials | ms a trial |\n| --- | --- | --- |");
    for (strategy, trials) in [("random", 1000), ("random", 100_000), ("robust", 100)] {
        let seeds = if strategy == "random" { "[outer]\nseed = 1" } else { "" };
        let study = format!("[factors]\n{factors}[search]\nstrategy = '{strategy}'\nconfirm = 0\n{seeds}").parse()?;
        let began = Instant::now();
        let done = Tuner::new(study).tune(trials, score)?.trials().len();
        println!("| {strategy} | {done} | {:.3} |", began.elapsed().as_secs_f64() * 1e3 / done as f64);
    }
    Ok(())
}
