//! A run that is summed up as it goes, so that memory does not grow with it.

use super::Named;
use super::evaluation::doubts_about;
use crate::{Error, Event, EventKind, Method, Motion, Run, Simulation, State, System};
use std::sync::Arc;

/// The events that a summary lists, beside a stop.
const MOST_EVENTS: usize = 100_000;
const MOST_ROWS: f64 = 1e10;
/// The share of an interval within which two times are one.
const HAIR: f64 = 1e-9;

/// An event, as a [`Summary`] lists it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct EventRecord {
    /// The name of the event, the stop or the constraint.
    pub name: String,
    /// What kind of thing happened.
    #[cfg_attr(feature = "serde", serde(serialize_with = "super::as_text"))]
    pub kind: EventKind,
    /// When it happened.
    pub t: f64,
    /// The state then; for an impact, the one after it.
    pub state: Named,
}

impl EventRecord {
    /// `names` are those of the state.
    pub(super) fn of(event: &Event, names: Arc<[String]>) -> EventRecord {
        let state = Named::numbers(names, event.state().values());
        EventRecord { name: event.name().into(), kind: event.kind(), t: event.time(), state }
    }
}

/// What `lagrange simulate` finds: the end of a run, its events and its figures, which are those of a [`Motion`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// The time reached.
    pub t: f64,
    /// The state then.
    pub state: Named,
    /// The outputs then.
    pub outputs: Named,
    /// The measures of the run. One whose condition never held is not a number.
    pub measures: Named,
    /// By each name that was [asked for](Simulation::sensitivity), the derivatives of `t`, the state and the outputs.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Named::is_empty"))]
    pub sensitivity: Named<Named>,
    /// The multipliers then.
    pub multipliers: Vec<f64>,
    /// The energy then.
    pub energy: f64,
    /// The first 100,000 events, and a stop.
    pub events: Vec<EventRecord>,
    /// How many events there were.
    pub event_count: usize,
    /// See [`Motion::energy_drift`].
    pub energy_drift: Option<f64>,
    /// See [`Motion::constraint_residual`].
    pub constraint_residual: f64,
    /// The largest Lyapunov exponent, if it was followed.
    pub lyapunov: Option<f64>,
    /// How much parts of the run disagree on it.
    pub lyapunov_uncertainty: Option<f64>,
    /// The method that took the last step.
    #[cfg_attr(feature = "serde", serde(serialize_with = "super::as_text"))]
    pub method: Method,
    /// How many steps were accepted.
    pub steps: u64,
    /// How many were thrown away.
    pub rejected_steps: u64,
    /// How often the equations were evaluated.
    pub evaluations: u64,
    /// Why the result may not be what was asked for.
    pub warnings: Vec<String>,
    /// The state reached, with all that follows from it.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub last: State,
    /// Why the run ended early, if it did. In JSON it is `error`.
    #[cfg_attr(feature = "serde", serde(flatten, serialize_with = "super::as_errors"))]
    pub failure: Option<Error>,
}

/// Takes the rows and events of a run as they come. See [`Summary::recording`].
///
/// An error of [`progress`](Recorder::progress) ends the run as its [`failure`](Summary::failure). Any other is returned.
pub trait Recorder {
    /// Called once the run is known to be in order, and before anything else.
    fn begin(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Whether rows are wanted, or wanted still. Each costs an evaluation.
    fn wants_rows(&self) -> bool {
        true
    }

    /// The state at the start, after each step or interval, and at the end.
    fn row(&mut self, _state: &State) -> Result<(), Error> {
        Ok(())
    }

    /// Each event, before the rows of its step.
    fn event(&mut self, _event: &Event) -> Result<(), Error> {
        Ok(())
    }

    /// Told the share of the time that is done, after each step.
    fn progress(&mut self, _share: f64) -> Result<(), Error> {
        Ok(())
    }
}

/// Records nothing.
impl Recorder for () {
    fn wants_rows(&self) -> bool {
        false
    }
}

struct EventList {
    names: Arc<[String]>,
    listed: Vec<EventRecord>,
    count: usize,
}

impl EventList {
    fn new(system: &impl System) -> EventList {
        EventList { names: system.state_names().into(), listed: Vec::new(), count: 0 }
    }

    fn add(&mut self, event: &Event) {
        self.count += 1;
        if self.listed.len() < MOST_EVENTS || event.kind() == EventKind::Stop {
            self.listed.push(EventRecord::of(event, self.names.clone()));
        }
    }
}

struct Recording<'a, R> {
    recorder: &'a mut R,
    events: EventList,
    start: f64,
    /// 1, or −1 for a run into the past.
    sense: f64,
    every: Option<f64>,
    rows: u64,
    last_row: f64,
}

impl<R: Recorder> Recording<'_, R> {
    fn row(&mut self, state: &State) -> Result<(), Error> {
        (self.rows, self.last_row) = (self.rows + 1, state.time());
        self.recorder.row(state)
    }

    fn take_events(&mut self, run: &mut Run) -> Result<(), Error> {
        for event in run.take_events() {
            self.recorder.event(&event)?;
            self.events.add(&event);
        }
        Ok(())
    }

    /// Hands over the rows of the last step. Gives why the run is to end, if it is.
    fn take_rows(&mut self, run: &mut Run, until: f64) -> Result<Option<Error>, Error> {
        let Some(interval) = self.every else {
            if self.recorder.wants_rows() {
                self.row(&run.sample(run.time())?)?;
            }
            return Ok(None);
        };
        while self.recorder.wants_rows() {
            // Rounding must not put a row a hair before the last one, nor 0.30000000000000004 in place of 0.3.
            let time = self.start + self.sense * self.rows as f64 / interval.recip();
            let ahead = self.sense * (time - run.time());
            if ahead > HAIR * interval {
                break;
            }
            // One step may hold any number of rows.
            if let Err(failure) = self.progress(time, until) {
                return Ok(Some(failure));
            }
            self.row(&run.sample(if ahead > 0.0 { run.time() } else { time })?)?;
        }
        Ok(None)
    }

    fn progress(&mut self, time: f64, until: f64) -> Result<(), Error> {
        self.recorder.progress(if until != self.start { (time - self.start) / (until - self.start) } else { 1.0 })
    }

    /// Gives why the run ended early, if it did.
    fn follow(&mut self, run: &mut Run, until: f64) -> Result<Option<Error>, Error> {
        let failure = loop {
            self.take_events(run)?;
            if let Some(failure) = self.take_rows(run, until)? {
                break Some(failure);
            }
            match run.step(until).and_then(|stepped| self.progress(run.time(), until).map(|()| stepped)) {
                Ok(true) => {}
                ended => break ended.err(),
            }
        };
        self.take_events(run)?;
        if self.recorder.wants_rows()
            && (self.rows == 0 || (run.time() - self.last_row).abs() > HAIR * self.every.unwrap_or(0.0))
        {
            self.row(&run.state())?;
        }
        Ok(failure)
    }
}

impl Summary {
    /// Runs a simulation until this time or a `stop`. A run that fails after its start has a summary too.
    ///
    /// ```
    /// use lagrangian::{Model, Summary, System};
    ///
    /// let fall: Model = "T = dot(y)^2/2, V = 2*y, initial { y = 4 }, stop ground: y = 0".parse()?;
    /// let summary = Summary::of(&fall.simulate(), 10.0)?;
    /// assert!((summary.t - 2.0).abs() < 1e-9 && summary.events[0].name == "ground");
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn of(simulation: &Simulation, until: f64) -> Result<Summary, Error> {
        Summary::recording(simulation, until, None, &mut ())
    }

    /// The same, and hands the recorder each event and a row at this interval, or else for each step.
    pub fn recording(
        simulation: &Simulation,
        until: f64,
        every: Option<f64>,
        recorder: &mut impl Recorder,
    ) -> Result<Summary, Error> {
        let mut run = simulation.clone().towards(until).run()?;
        run.check_end(until)?;
        let (first, start) = (run.state(), run.time());
        if let Some(interval) = every {
            if !(interval > 0.0) {
                return Err(Error::input("the interval between rows must be positive"));
            }
            if !((until - start).abs() / interval < MOST_ROWS) {
                return Err(Error::too_large(format!(
                    "at this interval, the table passes the limit of {MOST_ROWS:e} rows"
                )));
            }
        }
        recorder.begin()?;
        let events = EventList::new(first.instance());
        let sense = if until < start { -1.0 } else { 1.0 };
        let mut recording = Recording { recorder, events, start, sense, every, rows: 0, last_row: start };
        let failure = recording.follow(&mut run, until)?;
        Ok(Summary::new(&first, &run.summary(), recording.events, failure))
    }

    /// Sums up a motion that was kept, or the motion so far of a run that failed.
    pub fn of_motion(motion: &Motion, failure: Option<Error>) -> Summary {
        let mut events = EventList::new(motion.last().instance());
        motion.events().iter().for_each(|event| events.add(event));
        Summary::new(&motion.states()[0], motion, events, failure)
    }

    fn new(first: &State, motion: &Motion, events: EventList, failure: Option<Error>) -> Summary {
        let last = motion.last();
        let mut warnings = doubts_about(first);
        warnings.extend(motion.warnings().iter().filter(|_| failure.is_none()).cloned());
        Summary {
            t: last.time(),
            state: Named::numbers(events.names, last.values()),
            outputs: Named::numbers(last.instance().outputs(), last.outputs()),
            sensitivity: {
                let names: Arc<[String]> =
                    [vec!["t".into()], motion.last().instance().state_names(), motion.last().instance().outputs()]
                        .concat()
                        .into();
                motion
                    .sensitivities()
                    .iter()
                    .map(|(by, slopes)| (by.clone(), Named::numbers(names.clone(), slopes)))
                    .collect()
            },
            measures: Named::numbers(last.instance().measures(), motion.measures()),
            multipliers: last.multipliers().into(),
            energy: last.energy(),
            events: events.listed,
            event_count: events.count,
            energy_drift: motion.energy_drift(),
            constraint_residual: motion.constraint_residual(),
            lyapunov: motion.lyapunov(),
            lyapunov_uncertainty: motion.lyapunov_estimate().map(|estimate| estimate.uncertainty),
            method: motion.method(),
            steps: motion.steps(),
            rejected_steps: motion.rejected_steps(),
            evaluations: motion.evaluations(),
            warnings,
            last: last.clone(),
            failure,
        }
    }
}
