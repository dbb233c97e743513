//! lagrange's side of the benchmark. `compare.py` starts it once for each measurement, with rows of (q, v) on standard
//! input, and reads the best time of one job and the results as JSON. Without arguments it times the macro's chains.

use lagrangian::{Axis, Grid, Model, SweepRow, System, Variation, lagrangian};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Rows = Vec<Vec<f64>>;

macro_rules! chain {
    ($links:literal) => {
        Box::new(lagrangian! {
            const N = $links;
            coords { theta[1...N] }
            params { m[1...N] = 1, l[1...N] = 1, g = 9.81 }
            let p[0] = [0, 0];
            for i in 1...N { let p[i] = p[i - 1] + l[i]*[sin(theta[i]), -cos(theta[i])] }
            T = sum(i in 1...N, m[i]/2*dot(p[i])^2),
            V = sum(i in 1...N, m[i]*g*p[i].y),
        })
    };
}

/// A model file with settings, or the macro's chain of so many links.
fn system(source: &str, settings: &str) -> Result<Box<dyn System>> {
    Ok(match (source, settings) {
        ("macro", "N=2") => chain!(2),
        ("macro", "N=5") => chain!(5),
        ("macro", "N=10") => chain!(10),
        ("macro", "N=20") => chain!(20),
        (_, "") => Box::new(Model::from_file(source)?),
        _ => Box::new(Model::from_file(source)?.with_values(settings)?),
    })
}

/// The shortest time of the runs that fit in 0.4 s, as the peers are timed, and the last result.
fn best_of<T>(mut job: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (begun, mut best) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let result = job()?;
        best = best.min(start.elapsed().as_secs_f64());
        if begun.elapsed().as_secs_f64() > 0.4 {
            return Ok((best, result));
        }
    }
}

fn evaluate(system: &dyn System, states: &Rows) -> Result<(f64, Rows)> {
    let (n, mut evaluator, flat) = (states[0].len() / 2, system.evaluator()?, states.concat());
    let mut results = vec![0.0; n * states.len()];
    let (seconds, ()) = best_of(|| {
        for _ in 0..10 {
            for (state, out) in flat.chunks_exact(2 * n).zip(results.chunks_exact_mut(n)) {
                evaluator.accelerations(0.0, &state[..n], &state[n..], out)?;
            }
        }
        Ok(())
    })?;
    Ok((seconds / (10 * states.len()) as f64, results.chunks(n).map(Vec::from).collect()))
}

/// Timed once, as a user meets it: from the text to the first accelerations.
fn derive(path: &str, settings: &str, state: &[f64]) -> Result<(f64, Rows)> {
    let text = std::fs::read_to_string(path)?.replace("const N = 2", &format!("const {settings}"));
    let (start, (q, v)) = (Instant::now(), state.split_at(state.len() / 2));
    let mut out = vec![0.0; q.len()];
    text.parse::<Model>()?.evaluator()?.accelerations(0.0, q, v, &mut out)?;
    Ok((start.elapsed().as_secs_f64(), vec![out]))
}

fn integrate(system: &dyn System, starts: &Rows, until: f64, tolerance: f64) -> Result<(f64, Rows)> {
    let (n, simulation) = (starts[0].len() / 2, system.simulate().tolerance(tolerance).end_only());
    let variations: Vec<_> = starts.iter().map(|start| Variation::new().start(&start[..n], &start[n..])).collect();
    let single = simulation.clone().start(&starts[0][..n], &starts[0][n..]);
    let (seconds, motions) = best_of(|| {
        Ok(if starts.len() == 1 { vec![single.until(until)] } else { simulation.ensemble(&variations, until) })
    })?;
    let ends = motions.into_iter().map(|motion| motion.map(|motion| [motion.last().q(), motion.last().v()].concat()));
    Ok((seconds, ends.collect::<std::result::Result<_, _>>()?))
}

fn sweep(system: &dyn System, until: f64, tolerance: f64, axes: &[&str]) -> Result<(f64, Rows)> {
    let axes: Vec<Axis> = axes.iter().map(|axis| axis.parse()).collect::<std::result::Result<_, _>>()?;
    let (grid, simulation) =
        (Grid::new(&system.instance(), axes)?, system.simulate().tolerance(tolerance).stops_only());
    let (seconds, ends) = best_of(|| {
        let mut ends = Vec::new();
        let take = |rows: Vec<SweepRow>| {
            ends.extend(rows.iter().flat_map(SweepRow::end));
            Ok(())
        };
        grid.run(&simulation, until, 0..grid.runs(), take, |_| Ok(()))?;
        Ok(ends)
    })?;
    Ok((seconds, ends.chunks(ends.len() / grid.runs() as usize).map(Vec::from).collect()))
}

/// States that meet the constraints, from the first second of the motion.
fn samples(system: &dyn System) -> Result<Rows> {
    let motion = system.simulate().until(1.0)?;
    (0..1024).map(|k| Ok(motion.sample(k as f64 / 1024.0).map(|state| [state.q(), state.v()].concat())?)).collect()
}

fn read_rows() -> Result<Rows> {
    std::io::stdin().lines().map(|line| line?.split(' ').map(|number| Ok(number.parse()?)).collect()).collect()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (seconds, rows) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["derive", path, settings] => derive(path, settings, &read_rows()?[0])?,
        ["samples", source, settings] => (0.0, samples(&*system(source, settings)?)?),
        ["evaluate", source, settings] => evaluate(&*system(source, settings)?, &read_rows()?)?,
        ["integrate", source, settings, until, tolerance] => {
            integrate(&*system(source, settings)?, &read_rows()?, until.parse()?, tolerance.parse()?)?
        }
        ["sweep", source, until, tolerance, ref axes @ ..] => {
            sweep(&*system(source, "")?, until.parse()?, tolerance.parse()?, axes)?
        }
        _ => {
            for links in [2, 5, 10, 20] {
                let states = (0..1024).map(|k| (0..2 * links).map(|i| (f64::from(k * 40 + i)).sin() * 3.0).collect());
                let (seconds, _) = evaluate(&*system("macro", &format!("N={links}"))?, &states.collect())?;
                println!("{links} links: {:.1} ns for one evaluation", seconds * 1e9);
            }
            println!("benches/run measures the peers beside it.");
            return Ok(());
        }
    };
    println!("{{\"seconds\": {seconds:?}, \"rows\": {rows:?}}}");
    Ok(())
}
