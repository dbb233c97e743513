//! Runs of a grid, gathered into arrays.

use crate::settings::Settings;
use crate::waiting::Link;
use lagrangian::{Axis, Doubts, Error, Grid, Model, Simulation, Status, SweepRow};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};
use std::collections::HashMap;
use std::ops::Range;

/// The most numbers of a sweep that is kept in memory: 8 GiB.
const MOST_CELLS: u64 = 1 << 30;

pub fn grid(model: &Model, settings: &Settings, axes: Vec<(String, Vec<f64>)>) -> Result<Grid, Error> {
    let grid = Grid::new(model, axes.into_iter().map(|(name, values)| Axis::listed(&name, values)))?;
    let grid = if settings.lyapunov { grid.lyapunov() } else { grid };
    if grid.runs().saturating_mul(grid.columns().len() as u64) > MOST_CELLS {
        let message = format!(
            "the sweep's {} runs pass the limit of 8 GiB; `lagrange sweep` writes any number to a file",
            grid.runs()
        );
        return Err(Error::too_large(message));
    }
    Ok(grid)
}

/// Some runs of a grid. An interrupted block may lack any of them.
#[derive(Default)]
pub struct Block {
    runs: Vec<u64>,
    /// For each run its end, one after the other.
    ends: Vec<f64>,
    /// For each run, the position of its status among `words`.
    statuses: Vec<usize>,
    words: HashMap<String, usize>,
    failed: Vec<bool>,
    doubts: Doubts,
    /// Each event's run, name and kind, and one after the other their rows.
    events: Vec<(u64, String, String)>,
    event_rows: Vec<f64>,
}

impl Block {
    pub fn run(
        grid: &Grid,
        simulation: Simulation,
        until: f64,
        runs: Range<u64>,
        keeps_events: bool,
        link: &Link,
    ) -> Result<Block, Error> {
        let mut block = Block::default();
        let take = |rows: Vec<SweepRow>| {
            rows.iter().for_each(|row| block.add(row));
            rows.iter().filter(|_| keeps_events).try_for_each(|row| block.add_events(row))
        };
        let simulation = if keeps_events { simulation } else { simulation.stops_only() };
        let summary = grid.run(&simulation, until, runs, take, |share| link.reach(share))?;
        Ok(Block { doubts: summary.doubts, ..block })
    }

    fn add(&mut self, row: &SweepRow) {
        let next = self.words.len();
        self.runs.push(row.run);
        self.ends.extend(row.end());
        self.statuses.push(*self.words.entry(row.status().to_string()).or_insert(next));
        self.failed.push(matches!(row.status(), Status::Failed(_)));
    }

    fn add_events(&mut self, row: &SweepRow) -> Result<(), Error> {
        for event in row.motion().into_iter().flat_map(|motion| motion.events()) {
            self.events.push((row.run, event.name().into(), event.kind().to_string()));
            self.event_rows.extend(event.state().row());
        }
        if (self.event_rows.len() + 16 * self.events.len()) as u64 > MOST_CELLS {
            return Err(Error::too_large(
                "the sweep's events pass the limit of 8 GiB; `lagrange sweep` writes any number to a file",
            ));
        }
        Ok(())
    }

    pub fn into_dict(self, py: Python) -> PyResult<Bound<PyDict>> {
        let mut words: Vec<(String, usize)> = self.words.into_iter().collect();
        words.sort_by_key(|word| word.1);
        let block = PyDict::new(py);
        block.set_item("runs", PyArray1::from_vec(py, self.runs))?;
        block.set_item("ends", PyArray1::from_vec(py, self.ends))?;
        block.set_item("statuses", PyArray1::from_vec(py, self.statuses))?;
        block.set_item("words", words.into_iter().map(|word| word.0).collect::<Vec<_>>())?;
        block.set_item("failed", PyArray1::from_vec(py, self.failed))?;
        block.set_item("doubts", pythonize(py, &self.doubts)?)?;
        block.set_item("events", self.events)?;
        block.set_item("event_rows", PyArray1::from_vec(py, self.event_rows))?;
        Ok(block)
    }
}

/// The warnings of a whole sweep, from each block's `doubts`.
#[pyfunction]
pub fn sweep_warnings(doubts: &Bound<PyAny>) -> PyResult<Vec<String>> {
    Ok(depythonize::<Vec<Doubts>>(doubts)?.into_iter().fold(Doubts::default(), Doubts::and).warnings())
}
