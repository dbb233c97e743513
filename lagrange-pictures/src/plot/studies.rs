//! The bifurcation diagram of a branch of equilibria, and the Bode plot of a linear model.

use super::{DEFAULT_CURVES, Picture, SIZE};
use crate::chart::{Against, Chart, Pen, Series};
use lagrangian::text::symbol;
use lagrangian::{Continuation, Error, Fit, FittedColumn, StateSpace, Stationary, Waypoint};
use std::f64::consts::TAU;

/// The entries of the state that change most along a branch, against the varied value: solid where the equilibrium is
/// stable, dashed where it is not, and with a ring at each change.
pub fn plot_branch(branch: &Continuation<Stationary>) -> Result<Picture, Error> {
    let first = &branch.branch[0].found;
    let names: Vec<&String> = first.equilibrium.names().iter().chain(first.free.names()).collect();
    let entry = |at: &Waypoint, k: usize| if k < at.state.len() { at.state[k] } else { at.free[k - at.state.len()] };
    let swing =
        |k: usize| branch.path.iter().map(|at| (entry(at, k) - entry(&branch.path[0], k)).abs()).fold(0.0, f64::max);
    let most = (0..names.len()).map(swing).fold(0.0, f64::max);
    let mut shown: Vec<usize> = (0..names.len()).filter(|&k| swing(k) > 1e-9 * most).collect();
    let left_out = shown.len().saturating_sub(DEFAULT_CURVES);
    shown.sort_by(|&a, &b| swing(b).total_cmp(&swing(a)));
    shown.resize(shown.len().clamp(1, DEFAULT_CURVES), 0);
    shown.sort_unstable();
    let against = Against::of_values(branch.branch.iter().map(|point| point.value));
    let mut series = Vec::new();
    for (colour, &k) in shown.iter().enumerate() {
        let (mut label, mut start) = (if shown.len() > 1 { symbol(names[k]) } else { String::new() }, 0);
        for stretch in branch.path.chunk_by(|a, b| a.stable == b.stable) {
            // Each stretch begins where the one before ends.
            let points = branch.path[start.max(1) - 1..start + stretch.len()]
                .iter()
                .map(|at| (against.place(at.value), entry(at, k)));
            let pen = stretch[0].stable.map_or(Pen::Dots, |stable| if stable { Pen::Solid } else { Pen::Dashed });
            series.push(Series {
                label: std::mem::take(&mut label),
                points: points.collect(),
                pen,
                colour: Some(colour),
            });
            start += stretch.len();
        }
        let changes = branch
            .changes
            .iter()
            .map(|at| (against.place(at.value), [at.found.equilibrium.values(), at.found.free.values()].concat()[k]));
        series.push(Series { label: String::new(), points: changes.collect(), pen: Pen::Rings, colour: Some(colour) });
    }
    let what = if let [only] = shown[..] { symbol(names[only]) } else { "equilibrium".into() };
    let labels = [format!("{}   (solid: stable, dashed: unstable)", symbol(&branch.varied)), what];
    let warnings = (left_out > 0).then(|| format!("the diagram leaves out {left_out} entries, which change less"));
    let svg = Chart { size: SIZE, labels, against, series, marks: Vec::new() }.draw()?.svg;
    Ok(Picture { svg, warnings: warnings.into_iter().collect(), failure: branch.failure.clone() })
}

/// The gain in decibels and the phase in degrees, which goes on past half a turn, against the frequency.
pub fn plot_response(linear: &StateSpace) -> Result<Picture, Error> {
    let pairs = (0..linear.outputs.len()).flat_map(|output| (0..linear.inputs.len()).map(move |input| (output, input)));
    let acts = |&(i, j): &(usize, usize)| linear.response.iter().any(|at| at.gain.get(i, j) != Some(0.0));
    let mut pairs: Vec<(usize, usize)> = pairs.filter(acts).collect();
    let warnings =
        (pairs.len() > DEFAULT_CURVES).then(|| format!("the plot shows {DEFAULT_CURVES} of {} responses", pairs.len()));
    pairs.truncate(DEFAULT_CURVES);
    let is_positive = linear.response.iter().all(|at| at.frequency > 0.0);
    let against = if is_positive { Against::Decades } else { Against::Value };
    let (mut gains, mut phases) = (Vec::new(), Vec::new());
    for &(i, j) in &pairs {
        let label = format!("{} / {}", symbol(&linear.outputs[i]), symbol(&linear.inputs[j]));
        let [mut gain, mut phase] =
            [label, String::new()].map(|label| Series { label, points: Vec::new(), pen: Pen::Solid, colour: None });
        let mut before = 0.0;
        for at in &linear.response {
            let [ratio, angle] = [&at.gain, &at.phase].map(|matrix| matrix.get(i, j).unwrap_or(f64::NAN));
            if ratio.is_normal() {
                // Half a turn at an undamped resonance is a lag.
                before = angle + TAU * ((before - angle) / TAU - 1e-9).round();
                gain.points.push((against.place(at.frequency), 20.0 * ratio.log10()));
                phase.points.push((against.place(at.frequency), before.to_degrees()));
            }
        }
        gains.push(gain);
        phases.push(phase);
    }
    let of = if let [only] = &gains[..] { format!(" of {}", only.label) } else { String::new() };
    let chart = |y: String, series| Chart {
        size: [SIZE[0], 300],
        labels: ["frequency (rad/s)".into(), y],
        against,
        series,
        marks: Vec::new(),
    };
    let svg = Chart::stacked(&[chart(format!("gain{of} (dB)"), gains), chart("phase (°)".into(), phases)])?;
    Ok(Picture { svg, warnings: warnings.into_iter().collect(), failure: None })
}

/// Plots each measured column with its fitted motion, one below the other. `time` is the name of the horizontal axis.
pub fn plot_fit(fit: &Fit, time: &str) -> Result<Picture, Error> {
    const MOST: usize = 16;
    let points = |samples: &[[f64; 2]]| samples.iter().map(|&[t, value]| (t, value)).collect();
    let chart = |column: &FittedColumn| Chart {
        size: [SIZE[0], if fit.columns.len() > 1 { 260 } else { SIZE[1] }],
        labels: [symbol(time), symbol(&column.name)],
        against: Against::Time,
        series: vec![
            Series { label: "measured".into(), ..Series::dots(points(&column.measured)) },
            Series { label: "fitted".into(), points: points(&column.fitted), pen: Pen::Solid, colour: None },
        ],
        marks: Vec::new(),
    };
    let svg = Chart::stacked(&fit.columns.iter().take(MOST).map(chart).collect::<Vec<_>>())?;
    let left_out =
        (fit.columns.len() > MOST).then(|| format!("the plot has the first {MOST} of {} columns", fit.columns.len()));
    Ok(Picture { svg, warnings: left_out.into_iter().collect(), failure: None })
}
