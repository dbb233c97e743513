//! What happens during a run.

use crate::dynamics::State;
use crate::fault::{ErrorKind, Fault, Result};

/// Events that a run holds for its user.
const MOST_EVENTS: usize = 2_000_000;

/// What kind of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The function of an `event` changed its sign.
    Crossing,
    /// The function of a `stop` did, which ended the run.
    Stop,
    /// A one-sided constraint let go.
    Release,
    /// A one-sided constraint was hit.
    Impact,
    /// A friction's slip came to an end.
    Stick,
    /// A friction broke loose.
    Slip,
}

/// In lower case, as in tables and JSON.
impl std::fmt::Display for EventKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            EventKind::Crossing => "crossing",
            EventKind::Stop => "stop",
            EventKind::Release => "release",
            EventKind::Impact => "impact",
            EventKind::Stick => "stick",
            EventKind::Slip => "slip",
        })
    }
}

/// Something that happened during a run.
#[derive(Clone, Debug)]
pub struct Event {
    name: String,
    kind: EventKind,
    state: State,
}

impl Event {
    /// The name of the event, the stop, the constraint or the friction.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What kind of thing happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// When it happened.
    pub fn time(&self) -> f64 {
        self.state.time()
    }

    /// The state at that time; for an impact, the one after it.
    pub fn state(&self) -> &State {
        &self.state
    }
}

/// The events that have not been taken.
#[derive(Clone)]
pub struct EventLog {
    events: Vec<Event>,
    /// How many of them have been shown in a motion.
    shown: usize,
    keeps_all: bool,
}

impl EventLog {
    pub fn new(keeps_all: bool) -> EventLog {
        EventLog { events: Vec::new(), shown: 0, keeps_all }
    }

    pub fn wants(&self, kind: EventKind) -> bool {
        self.keeps_all || kind == EventKind::Stop
    }

    pub fn record(&mut self, name: &str, kind: EventKind, state: impl FnOnce() -> State) {
        if self.wants(kind) {
            self.events.push(Event { name: name.into(), kind, state: state() });
        }
    }

    /// At the limit, those that a motion has shown make room.
    #[inline]
    pub fn check_room(&mut self) -> Result<()> {
        if self.events.len() >= MOST_EVENTS {
            self.events.drain(..std::mem::take(&mut self.shown));
        }
        if self.events.len() >= MOST_EVENTS {
            return Err(Fault::new(ErrorKind::Limit, format!("it has reached the limit of {MOST_EVENTS} events")));
        }
        Ok(())
    }

    pub fn all(&self) -> &[Event] {
        &self.events
    }

    /// Those that no motion has shown yet. They stay to be taken.
    pub fn show(&mut self) -> Vec<Event> {
        let first = std::mem::replace(&mut self.shown, self.events.len());
        self.events[first..].into()
    }

    pub fn take(&mut self) -> Vec<Event> {
        self.shown = 0;
        std::mem::take(&mut self.events)
    }
}
