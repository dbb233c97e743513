//! Streams rows into an output, which another thread can finish if the one that computes them is stuck.

mod encoder;
mod events;

pub use encoder::Cell;
pub use events::EventTable;

use crate::{locked, progress};
use encoder::Encoder;
use lagrangian::Error;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

/// Empty once the table is finished, or its reader has left.
type Slot = Mutex<Option<Encoder>>;

/// Every table, and whether it goes to an ordinary file.
static TABLES: Mutex<Vec<(Weak<Slot>, bool)>> = Mutex::new(Vec::new());

pub struct Table(Arc<Slot>);

/// Writes a whole table of numbers, given as its columns and its rows.
pub fn write_numbers(path: &Path, (columns, rows): (Vec<String>, Vec<Vec<f64>>)) -> Result<(), Error> {
    let mut table = Table::create(path, &columns, true)?;
    rows.into_iter().try_for_each(|row| table.row(row.into_iter().map(Cell::Number)))?;
    table.finish()
}

impl Table {
    /// Without `header`, a CSV file has only its rows.
    pub fn create(path: &Path, columns: &[String], header: bool) -> Result<Table, Error> {
        let encoder = Encoder::create(path, columns, header)?;
        let is_file = encoder.output().is_file();
        let slot = Arc::new(Mutex::new(Some(encoder)));
        locked(&TABLES).push((Arc::downgrade(&slot), is_file));
        Ok(Table(slot))
    }

    /// The tables of this process: those in ordinary files, and those in streams, where a write may never return.
    pub fn all() -> [Vec<Table>; 2] {
        let tables = locked(&TABLES);
        [true, false].map(|is_file| {
            tables.iter().filter(|table| table.1 == is_file).filter_map(|table| table.0.upgrade().map(Table)).collect()
        })
    }

    pub fn is_open(&self) -> bool {
        locked(&self.0).is_some()
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<(), Error> {
        let mut slot = locked(&self.0);
        slot.as_mut().map_or(Ok(()), |encoder| encoder.row(cells))?;
        let lost_its_reader = slot.take_if(|encoder| encoder.output().is_closed()).is_some();
        drop(slot);
        // While another table is open, the run goes on to complete that one.
        if lost_its_reader && !Table::all().iter().flatten().any(Table::is_open) {
            progress::stop_quietly();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        // The lock is held throughout, so a second caller returns only when the file is in its place.
        let mut slot = locked(&self.0);
        slot.take().map_or(Ok(()), Encoder::finish)
    }
}
