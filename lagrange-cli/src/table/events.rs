//! A table of events.

use super::{Cell, Table};
use lagrangian::{Error, Event, Model, System};
use std::collections::HashMap;
use std::path::Path;

pub struct EventTable {
    table: Table,
    /// For the names of events and constraints, their codes in an array of numbers.
    codes: HashMap<String, usize>,
}

impl EventTable {
    /// Its columns are the `leading` ones, `event`, `kind`, and those of a motion.
    pub fn create(path: &Path, model: &Model, leading: &[String], header: bool) -> Result<EventTable, Error> {
        let columns = [leading, &["event".into(), "kind".into()], &model.columns()].concat();
        // Of equal names, the first keeps its code.
        let codes = [model.events(), model.constraints(), model.frictions()].concat().into_iter().enumerate().rev();
        Ok(EventTable {
            table: Table::create(path, &columns, header)?,
            codes: codes.map(|(code, name)| (name, code)).collect(),
        })
    }

    pub fn row(&mut self, leading: &[Cell], event: &Event) -> Result<(), Error> {
        let (code, kind) = (self.codes.get(event.name()).map_or(0.0, |&code| code as f64), event.kind().to_string());
        let names = [Cell::Text(event.name(), code), Cell::Text(&kind, f64::from(event.kind() as u8))];
        self.table.row(leading.iter().copied().chain(names).chain(event.state().row().map(Cell::Number)))
    }

    pub fn finish(self) -> Result<(), Error> {
        self.table.finish()
    }
}
