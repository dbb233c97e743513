//! What can be plotted: the `curves` of one motion, the `profile` of a family, the `section` or the `sweep` of a grid of runs, and the `studies` of
//! equilibria and linear models.

mod curves;
mod profile;
mod section;
mod studies;
mod sweep;

pub use curves::plot_motion;
pub use profile::{plot_mode, plot_profile};
pub use studies::{plot_branch, plot_fit, plot_response};

use lagrangian::{Axis, Error, Grid, Integration, Model, Simulation, State, System, measure_name, variable_name};
use std::fmt;
use std::sync::Arc;

const SIZE: [u32; 2] = [720, 480];
/// How many coordinates are drawn where nothing else is asked for, and the most curves in any case.
const DEFAULT_CURVES: usize = 6;
const MOST_CURVES: usize = 64;

/// A plot that has been drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// The whole file.
    pub svg: String,
    /// Why it may not be what was asked for.
    pub warnings: Vec<String>,
    /// Why it is incomplete, if it is: a run failed, or the caller ended the work.
    pub failure: Option<Error>,
}

#[cfg(feature = "raster")]
impl Picture {
    /// A warning for a PNG file, if its font lacks some of the letters.
    pub fn missing_letters(&self) -> Option<String> {
        crate::raster::missing_letters(&self.svg)
    }

    /// The same as a PNG file, at one and a half times the size.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        png(&self.svg)
    }
}

/// As [`Picture::png`], for a plot of which only the SVG was kept.
#[cfg(feature = "raster")]
pub fn png(svg: &str) -> Result<Vec<u8>, Error> {
    crate::raster::rasterized(svg, 1.5)?.encode_png().map_err(crate::cannot_draw)
}

/// What to plot: expressions against the time or each other, a Poincaré section, or a sweep. By default, the first six
/// coordinates against the time.
#[derive(Clone)]
#[must_use = "a plot does nothing until it is drawn"]
pub struct Plot {
    x: Option<String>,
    y: Vec<String>,
    section: Option<String>,
    axes: Vec<Axis>,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
}

/// A plot's runs, of a model whose last outputs are the plot's expressions.
struct Runs<'a> {
    model: Model,
    simulation: Simulation<'a>,
    integration: &'a Integration,
    x: &'a str,
    /// What each curve shows.
    y: Vec<String>,
    /// How many of those are outputs. If none are, they are the first coordinates.
    observed: usize,
}

impl Runs<'_> {
    /// The x and y of each curve.
    fn pairs(&self, state: &State) -> Vec<[f64; 2]> {
        let (others, observed) = state.outputs().split_at(state.outputs().len() - self.observed);
        let x = others[others.len() - 1];
        if observed.is_empty() { state.q() } else { observed }.iter().take(self.y.len()).map(|&y| [x, y]).collect()
    }
}

fn shown(model: &Model, asked: &[impl AsRef<str>]) -> Result<Vec<String>, Error> {
    match asked.len() {
        0 => Ok(model.coordinates().into_iter().take(DEFAULT_CURVES).collect()),
        1..=MOST_CURVES => Ok(asked.iter().map(|name| name.as_ref().into()).collect()),
        _ => Err(Error::too_large(format!("the plot passes the limit of {MOST_CURVES} curves"))),
    }
}

impl Plot {
    /// The default plot.
    pub fn new() -> Plot {
        Plot { x: None, y: Vec::new(), section: None, axes: Vec::new(), is_cancelled: Arc::new(|| false) }
    }

    /// The expression along the horizontal axis, in place of the time.
    pub fn x(self, expression: &str) -> Plot {
        Plot { x: Some(expression.into()), ..self }
    }

    /// Adds an expression to plot, in place of the coordinates. A sweep shows a measure, or an expression's value at the end.
    /// By default that is its first measure, or else the time.
    pub fn y(mut self, expression: &str) -> Plot {
        self.y.push(expression.into());
        self
    }

    /// Plots only the states at which this event happens.
    pub fn section(self, event: &str) -> Plot {
        Plot { section: Some(event.into()), ..self }
    }

    /// Sweeps: one axis gives a curve, and two a heat map. A section is then a bifurcation diagram, against the
    /// one value that is varied. With another [`x`](Plot::x), each run gets a colour.
    pub fn vary(mut self, axes: impl IntoIterator<Item = Axis>) -> Plot {
        self.axes.extend(axes);
        self
    }

    /// As [`Simulation::cancel_when`]. It ends a grid's runs at once, where `progress` is told only between blocks of them.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Plot {
        Plot { is_cancelled: Arc::new(is_cancelled), ..self }
    }

    /// Integrates the model and draws it. An error of `progress` becomes the [`failure`](Picture::failure) of a picture
    /// of what has been computed.
    pub fn draw(
        &self,
        model: &Model,
        integration: &Integration,
        progress: impl FnMut(f64) -> Result<(), Error>,
    ) -> Result<Picture, Error> {
        let is_sweep = self.section.is_none() && !self.axes.is_empty();
        if is_sweep && (self.axes.len() > 2 || self.y.len() > 1) {
            return Err(Error::input("a sweep's plot takes one y, and varies at most two names"));
        }
        let (measures, x) = (model.measures(), self.x.as_deref().unwrap_or("t"));
        let usual = measures.first().map_or("t", String::as_str);
        let mut asked: Vec<&str> =
            if is_sweep && self.y.is_empty() { vec![usual] } else { self.y.iter().map(String::as_str).collect() };
        let mut y = shown(model, &asked)?;
        if let Some(measure) = is_sweep.then(|| measure_name(model, asked[0])).flatten() {
            (y[0], asked[0]) = (measure, "t");
        }
        let time = model.independent();
        let observed = [x].into_iter().chain(asked.iter().copied());
        let observed: Vec<&str> = observed.map(|text| if text == "t" { &time } else { text }).collect();
        let observing = model.with_outputs(&observed)?;
        let grid = Grid::new(&observing, self.axes.iter().cloned())?;
        let known = model.warnings();
        let new_warnings: Vec<_> =
            observing.warnings().into_iter().filter(|warning| !known.contains(warning)).collect();
        let simulation = integration.simulation(&observing).cancel_when(&*self.is_cancelled);
        let runs = Runs { model: observing, simulation, integration, x, y, observed: asked.len() };
        let picture = match &self.section {
            Some(event) => {
                let is_varied = |x: &String| {
                    variable_name(model, x)
                        .is_ok_and(|name| name == grid.axes()[0].name() && !model.state_names().contains(&name))
                };
                let is_diagram = grid.axes().len() == 1 && self.x.as_ref().is_none_or(is_varied);
                section::draw(&runs, &grid, event, is_diagram, progress)
            }
            None if is_sweep => sweep::draw(&runs, &grid, progress),
            None => curves::draw(&runs, progress),
        }?;
        Ok(Picture { warnings: [new_warnings, picture.warnings].concat(), ..picture })
    }
}

impl Default for Plot {
    fn default() -> Plot {
        Plot::new()
    }
}

impl fmt::Debug for Plot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Plot")
            .field("x", &self.x)
            .field("y", &self.y)
            .field("section", &self.section)
            .field("axes", &self.axes)
            .finish_non_exhaustive()
    }
}
