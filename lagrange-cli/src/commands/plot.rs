use crate::answer::Answer;
use crate::files;
use crate::grid::{Axis, Doubts, Grid};
use crate::options::{Integration, Source};
use crate::pictures::chart::{Chart, Series, heat_map};
use crate::pictures::trace::trace;
use crate::pictures::{cannot_draw, rasterized, symbol};
use lagrange_sym::suggestion;
use lagrangian::{Error, Model, Motion, State, System, Variation};
use std::path::PathBuf;

const SIZE: (u32, u32) = (720, 480);
const MOST_RUNS: u64 = 1 << 24;
const MOST_IN_SECTION: u64 = 1_000;

/// Plot expressions against time or each other, a Poincaré section, or a sweep as a heat map
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lagrange plot double_pendulum -y theta1 -y theta2 --out angles.svg
  lagrange plot henon_heiles --section section -x y -y 'dot(y)' --until 5000 --out section.png
  lagrange plot double_pendulum --vary theta1=-3:3:99 --vary theta2=-3:3:99 -y theta2 --until 2 --out map.png")]
pub struct Plot {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    integration: Integration,
    /// The expression along the horizontal axis
    #[arg(short, long, value_name = "EXPRESSION", default_value = "t", allow_hyphen_values = true)]
    x: String,
    /// An expression to plot, in place of all coordinates. In a sweep, its value at the end, in place of the time
    #[arg(short, long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    y: Vec<String>,
    /// Plot only the states at which this event happens
    #[arg(long, value_name = "EVENT")]
    section: Option<String>,
    /// Sweep as `sweep` does: once for a curve, twice for a heat map. With --section, each run gets a colour
    #[arg(long, value_name = "NAME=FROM:TO:COUNT")]
    vary: Vec<String>,
    /// The .svg or .png file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// The picture, and why it is incomplete if it is.
type Picture = (String, Option<Error>);

fn or_so_far(result: &Result<Motion, Error>) -> Option<&Motion> {
    result.as_ref().map_or_else(Error::motion, Some)
}

impl Plot {
    pub fn run(mut self) -> Result<Answer, Error> {
        let ending = files::ending(&self.out, &["svg", "png"])?;
        if self.y.is_empty() && !self.vary.is_empty() && self.section.is_none() {
            self.y.push("t".into());
        }
        let model = self.source.load_observing(&[std::slice::from_ref(&self.x), &self.y].concat())?;
        files::check_outputs([&self.out])?;
        let (svg, failure) = match (&self.section, self.vary.is_empty()) {
            (Some(event), _) => self.poincare(&model, event)?,
            (None, true) => self.curves(&model)?,
            (None, false) => self.sweep(&model)?,
        };
        let bytes =
            if ending == "png" { rasterized(&svg, 1.5)?.encode_png().map_err(cannot_draw)? } else { svg.into() };
        files::write(&[(&self.out, &bytes)])?;
        Ok(Answer::written(&[&self.out]).with_error(failure))
    }

    fn names(&self, model: &Model) -> Vec<String> {
        if self.y.is_empty() { model.coordinates() } else { self.y.clone() }
            .iter()
            .take(if self.y.is_empty() { 6 } else { 64 })
            .map(|name| symbol(name))
            .collect()
    }

    /// The x and y of each curve. The expressions are the last outputs.
    fn pairs(&self, state: &State) -> Vec<[f64; 2]> {
        let observed = &state.outputs()[state.outputs().len() - self.y.len() - 1..];
        if self.y.is_empty() { state.q() } else { &observed[1..] }.iter().take(64).map(|&y| [observed[0], y]).collect()
    }

    fn curves(&self, model: &Model) -> Result<Picture, Error> {
        let (trace, names, against_time) = (
            trace(&self.integration.simulation(model), self.integration.until, |state| self.pairs(state))?,
            self.names(model),
            self.x == "t",
        );
        let series =
            trace.curves.iter().zip(&names).map(|(curve, name)| Series::of(name, curve, against_time)).collect();
        let marks = if against_time && trace.events.len() <= 60 {
            trace.events.iter().map(|event| event.time()).collect()
        } else {
            Vec::new()
        };
        Ok((
            Chart { size: SIZE, labels: [symbol(&self.x), names.join(", ")], series, marks }.draw(against_time)?.svg,
            trace.failure,
        ))
    }

    fn poincare(&self, model: &Model, name: &str) -> Result<Picture, Error> {
        let (instance, grid) = (model.instance(), Grid::parse(&self.vary, model)?);
        let names = instance
            .description()
            .events
            .iter()
            .map(|event| &event.name)
            .chain(instance.description().rows.iter().map(|row| &row.name));
        if !names.clone().any(|other| other == name) {
            return Err(Error::input(format!("the model has no event `{name}`{}", suggestion(name, names))));
        }
        if grid.runs > MOST_IN_SECTION {
            return Err(Error::input(format!("a section passes the limit of {MOST_IN_SECTION} runs")));
        }
        let crossings = |motion: &Motion| {
            let points = motion
                .events()
                .iter()
                .filter(|event| event.name() == name)
                .map(|event| self.pairs(event.state())[0].into());
            Series { label: String::new(), points: points.collect(), dotted: true }
        };
        let simulation = self.integration.simulation(model).measure_drift();
        simulation.check_settings(&grid.variation(0), self.integration.until)?;
        let variations: Vec<Variation> = (0..grid.runs).map(|run| grid.variation(run)).collect();
        let (results, mut doubts) = (simulation.ensemble(&variations, self.integration.until), Doubts::default());
        (0..).zip(&results).for_each(|(run, result)| doubts.note(run, result));
        doubts.tell();
        let chart = Chart {
            size: (640, 560),
            labels: [symbol(&self.x), self.names(model).swap_remove(0)],
            series: results.iter().filter_map(or_so_far).map(crossings).collect(),
            marks: Vec::new(),
        };
        Ok((chart.draw(false)?.svg, results.into_iter().find_map(Result::err)))
    }

    fn sweep(&self, model: &Model) -> Result<Picture, Error> {
        let (grid, mut values) = (Grid::parse(&self.vary, model)?, Vec::new());
        if grid.axes.len() > 2 || self.y.len() > 1 || grid.runs > MOST_RUNS {
            return Err(Error::input(format!(
                "a sweep's plot takes one -y and at most two --vary, within the limit of {MOST_RUNS} runs"
            )));
        }
        let mut failure = None;
        let take = |_, result: &Result<Motion, Error>| {
            values.push(result.as_ref().map_or(f64::NAN, |motion| {
                if self.y[0] == "t" { motion.last().time() } else { self.pairs(motion.last())[0][1] }
            }));
            failure = failure.take().or_else(|| result.as_ref().err().cloned());
            Ok(())
        };
        let interruption =
            grid.run(&self.integration.simulation(model).stops_only(), self.integration.until, 0..grid.runs, take)?.1;
        values.resize(grid.runs as usize, f64::NAN);
        let label = format!("{} at the end", symbol(&self.y[0]));
        let svg = match &grid.axes[..] {
            [x, y] => {
                // A cell reaches half a step beyond its value.
                let range = |axis: &Axis| {
                    let half = if axis.from == axis.to {
                        0.5
                    } else {
                        (axis.to - axis.from) / (2 * axis.count - 2).max(1) as f64
                    };
                    axis.from - half..axis.to + half
                };
                let rows = (0..y.count)
                    .rev()
                    .flat_map(|row| (0..x.count).map(move |column| (column * y.count + row) as usize));
                heat_map(
                    [range(x), range(y)],
                    [symbol(&x.name), symbol(&y.name), label],
                    x.count as usize,
                    &rows.map(|run| values[run]).collect::<Vec<_>>(),
                )?
            }
            _ => {
                let points = values
                    .iter()
                    .zip(0..)
                    .map(|(&value, run)| (grid.values(run)[0], value))
                    .filter(|point| point.1.is_finite())
                    .collect();
                let series = vec![Series { label: String::new(), points, dotted: true }];
                Chart { size: SIZE, labels: [symbol(&grid.axes[0].name), label], series, marks: Vec::new() }
                    .draw(false)?
                    .svg
            }
        };
        Ok((svg, interruption.or(failure)))
    }
}
