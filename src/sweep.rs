//! Runs a grid in blocks, so that memory does not grow with it.

use crate::{Error, EventKind, Grid, Motion, Simulation, State};
use std::fmt;
use std::ops::Range;

/// The runs for each thread in the first block, and the most in any.
const FIRST_BLOCK: u64 = 32;
const LARGEST_BLOCK: u64 = 2048;
/// Blocks grow while a thread computes fewer entries of states for one, so that progress stays lively.
const LIVELY_WORK: u64 = 20_000_000;

/// One run of a sweep. In JSON it is a list of the grid's [`columns`](Grid::columns).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepRow {
    /// Its number in the grid, from 0.
    pub run: u64,
    /// Each axis's value.
    pub varied: Vec<f64>,
    /// Its end and its events.
    pub result: Result<Motion, Error>,
    /// How many numbers describe the end.
    width: usize,
}

/// How a run of a sweep ended. It prints as the column `status` has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status<'a> {
    /// At the time that was asked for.
    Ok,
    /// By the `stop` of this name.
    Stopped(&'a str),
    /// Early, for this reason.
    Failed(&'a str),
}

/// What `lagrange sweep` says of all its runs.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SweepSummary {
    /// How many rows were handed over.
    pub runs: u64,
    /// How many of those runs failed.
    pub failed: u64,
    /// The warnings of the first run that has any, with the number of such runs.
    pub warnings: Vec<String>,
    /// What those are made from, for a sweep that is run in parts.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub doubts: Doubts,
    /// Why the other runs were not made, if any are left. In JSON it is `error`.
    #[cfg_attr(feature = "serde", serde(flatten, serialize_with = "crate::results::as_errors"))]
    pub interruption: Option<Error>,
}

impl SweepRow {
    /// The motion, or for a run that failed after its start, the motion so far.
    pub fn motion(&self) -> Option<&Motion> {
        self.result.as_ref().map_or_else(Error::motion, Some)
    }

    /// How the run ended.
    pub fn status(&self) -> Status<'_> {
        match self.result.as_ref().map(|motion| motion.events().last()) {
            Ok(Some(stop)) if stop.kind() == EventKind::Stop => Status::Stopped(stop.name()),
            Ok(_) => Status::Ok,
            Err(error) => Status::Failed(error.message()),
        }
    }

    /// The time, the state and the outputs at the end, the measures, and any Lyapunov exponent with its uncertainty.
    /// They are not numbers for a run that could not start.
    pub fn end(&self) -> impl Iterator<Item = f64> {
        let numbers = self.motion().into_iter().flat_map(|motion| {
            // Outputs are computed only if there are any.
            let (state, has_outputs) = (motion.last(), !motion.last().instance().description().outputs.is_empty());
            let outputs = has_outputs.then_some(state).into_iter().flat_map(State::outputs);
            let exponent = motion.lyapunov_estimate().into_iter().flat_map(|found| [found.exponent, found.uncertainty]);
            [state.time()]
                .into_iter()
                .chain(state.values().iter().chain(outputs).chain(motion.measures()).copied())
                .chain(exponent)
        });
        numbers.chain(std::iter::repeat(f64::NAN)).take(self.width)
    }
}

impl fmt::Display for Status<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Status::Ok => f.write_str("ok"),
            Status::Stopped(name) => write!(f, "stopped: {name}"),
            Status::Failed(reason) => write!(f, "failed: {reason}"),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for SweepRow {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut row = serializer.serialize_seq(Some(2 + self.varied.len() + self.width))?;
        row.serialize_element(&self.run)?;
        self.varied.iter().try_for_each(|value| row.serialize_element(value))?;
        row.serialize_element(&format_args!("{}", self.status()))?;
        self.end().try_for_each(|value| row.serialize_element(&value))?;
        row.end()
    }
}

/// How many runs of a sweep have warnings, and those of the first.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Doubts {
    count: u64,
    first: Option<(u64, Vec<String>)>,
}

impl Doubts {
    fn note(&mut self, row: &SweepRow) {
        if let Some(motion) = row.result.as_ref().ok().filter(|motion| !motion.warnings().is_empty()) {
            self.count += 1;
            self.first.get_or_insert_with(|| (row.run, motion.warnings().into()));
        }
    }

    /// Those of two parts of one sweep together.
    #[must_use]
    pub fn and(self, other: Doubts) -> Doubts {
        Doubts { count: self.count + other.count, first: self.first.into_iter().chain(other.first).min() }
    }

    /// In words.
    pub fn warnings(&self) -> Vec<String> {
        let Some((run, warnings)) = &self.first else { return Vec::new() };
        let others = (self.count > 1).then(|| format!(", the first of {} with a warning", self.count));
        let others = others.unwrap_or_default();
        warnings.iter().map(|warning| format!("in run {run}{others}: {warning}")).collect()
    }
}

impl Grid {
    /// Makes these runs on the threads of rayon's pool, and hands their rows to `take`, in order and a block at a time.
    ///
    /// After each block, `progress` is told the share that is done. An error of it, or a
    /// [cancelled](Simulation::cancel_when) run, ends the sweep as its [`interruption`](SweepSummary::interruption).
    ///
    /// ```
    /// use lagrangian::{Axis, Grid, Model, System};
    ///
    /// let spring: Model = "params { k = 1 }, T = dot(x)^2/2, V = k/2*x^2, initial { x = 1 }".parse()?;
    /// let grid = Grid::new(&spring, [Axis::listed("k", [1.0, 4.0, 9.0])])?;
    /// let mut rows = Vec::new();
    /// grid.run(&spring.simulate(), 1.0, 0..grid.runs(), |block| Ok(rows.extend(block)), |_| Ok(()))?;
    /// assert!((rows[2].motion().unwrap().last().q()[0] - 3f64.cos()).abs() < 1e-8);
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn run(
        &self,
        simulation: &Simulation,
        until: f64,
        runs: Range<u64>,
        mut take: impl FnMut(Vec<SweepRow>) -> Result<(), Error>,
        mut progress: impl FnMut(f64) -> Result<(), Error>,
    ) -> Result<SweepSummary, Error> {
        let simulation = simulation.clone().measure_drift().towards(until);
        let simulation = if self.has_lyapunov { simulation.lyapunov() } else { simulation };
        simulation.check_settings(&self.variation(0), until)?;
        let (own, ends) = (Grid::new(simulation.instance(), [])?, &self.columns()[2 + self.axes().len()..]);
        let width = ends.len();
        if runs.end > self.runs() {
            return Err(Error::input(format!(
                "the grid has {} runs, but they are to end at {}",
                self.runs(),
                runs.end
            )));
        }
        if ends[..width - 2 * usize::from(self.has_lyapunov)] != own.columns()[2..] {
            return Err(Error::input("the grid is that of a system with other states or outputs"));
        }
        let threads = rayon::current_num_threads() as u64;
        let mut summary = SweepSummary::default();
        let (mut left, mut block) = (runs.clone(), FIRST_BLOCK);
        while !left.is_empty() && summary.interruption.is_none() {
            let these = left.start..left.end.min(left.start + block * threads);
            left.start = these.end;
            let results = simulation.ensemble(&these.clone().map(|run| self.variation(run)).collect::<Vec<_>>(), until);
            let rows =
                these.zip(results).map(|(run, result)| SweepRow { run, varied: self.values(run), result, width });
            let (cancelled, rows): (Vec<_>, Vec<_>) =
                rows.partition(|row| row.result.as_ref().is_err_and(Error::is_cancelled));
            let evaluations: u64 = rows.iter().filter_map(SweepRow::motion).map(Motion::evaluations).sum();
            if evaluations * (width as u64) < LIVELY_WORK * threads {
                block = LARGEST_BLOCK.min(8 * block);
            }
            for row in &rows {
                summary.runs += 1;
                summary.failed += u64::from(row.result.is_err());
                summary.doubts.note(row);
            }
            take(rows)?;
            let share = (left.start - runs.start) as f64 / (left.end - runs.start) as f64;
            summary.interruption =
                progress(share).err().or_else(|| cancelled.into_iter().find_map(|row| row.result.err()));
        }
        Ok(SweepSummary { warnings: summary.doubts.warnings(), ..summary })
    }
}
