//! Periodic motions, by shooting.

use super::continuation::{Family, Verdict, correct, margins};
use super::floquet::{Multipliers, multipliers};
use super::shooting::{Shot, Survey, allowed, go, rates, shoot};
use super::symmetry::{is_driven, repeats};
use crate::dynamics::{Dynamics, State};
use crate::fault::{ErrorKind, Fault, Result};
use crate::linear::Linearized;
use crate::running::{Event, Integrator, Settings};
use crate::scale::{DEPENDENT, LOST_DIGITS, NEGLIGIBLE};
use crate::start::Start;
use lagrange_tape::{Quantity, Target, short};
use nalgebra::{DMatrix, DVector};
use std::f64::consts::TAU;

/// Where the start leads to no periodic motion, the search begins again after so many periods.
const SETTLING: [f64; 3] = [0.0, 10.0, 100.0];
const MOST_ROUNDS: u8 = 12;

/// A periodic motion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Orbit {
    /// A state on it, at the start time.
    pub state: State,
    /// After this time the state repeats, but for whole turns of an angle.
    pub period: f64,
    /// The factors by which small changes of the state grow in a period, as `[re, im]` and by falling modulus.
    pub floquet: Vec<[f64; 2]>,
    /// Whether none of those lies outside the unit circle.
    pub stable: bool,
    /// Those of one period from that state.
    pub events: Vec<Event>,
}

/// A *point* has a state, the period and the varied value.
pub struct Shooting<'s, 'a> {
    settings: Settings<'a>,
    varied: Option<&'s str>,
    /// The period or its guess, by the varied value.
    period: &'s dyn Fn(f64) -> f64,
    is_driven: bool,
    is_conservative: bool,
    /// For a driven motion, the share of a period after the start time at which a point's state lies.
    phase: f64,
    /// What each entry gains in a period, by whole turns.
    turns: DVector<f64>,
    units: Vec<f64>,
    most_steps: u64,
    /// The last shot with its flow, and its point.
    latest: Option<(DVector<f64>, Shot<'a>)>,
}

fn energy_slopes(dynamics: &mut Dynamics, units: &[f64]) -> DMatrix<f64> {
    dynamics.jacobian(Quantity::Balance, 0..units.len()).rows(0, 1).map_with_location(|_, j, slope| slope * units[j])
}

impl<'s, 'a> Shooting<'s, 'a> {
    pub fn new(settings: &Settings<'a>, varied: Option<&'s str>, period: &'s dyn Fn(f64) -> f64) -> Self {
        let settings = Settings {
            tolerance: settings.tolerance.min(NEGLIGIBLE),
            balances_energy: false,
            keeps_events: false,
            lyapunov: false,
            varied: Vec::new(),
            reversed: None,
            ..settings.clone()
        };
        let (turns, units, latest) = Default::default();
        Shooting {
            settings,
            varied,
            period,
            is_driven: false,
            is_conservative: false,
            phase: 0.0,
            turns,
            units,
            most_steps: 0,
            latest,
        }
    }

    /// The model's own start, with the varied value.
    fn own_start(&self, value: f64) -> Result<Settings<'a>> {
        let mut settings = self.settings.clone();
        self.varied.iter().try_for_each(|name| settings.set(name, value))?;
        Ok(settings)
    }

    /// The settings that begin at a point, and its period.
    fn at(&self, point: &DVector<f64>) -> Result<(Settings<'a>, f64)> {
        let [state @ .., own_period, value] = point.as_slice() else {
            unreachable!("a point has a period and a value")
        };
        let (mut settings, period) =
            (self.own_start(*value)?, if self.is_driven { (self.period)(*value) } else { *own_period });
        settings.start = Start { leading: state.into(), is_guess: true, entries: Vec::new() };
        settings.time = Some(settings.start_time() + self.phase * period);
        if period > 0.0 && period.is_finite() {
            Ok((settings, period))
        } else {
            Err(Fault::input("the period must be a positive number"))
        }
    }

    fn shot(&mut self, point: &DVector<f64>) -> Result<&mut Shot<'a>> {
        let shot = match self.latest.take().filter(|latest| latest.0 == *point) {
            Some((_, shot)) => shot,
            None => self
                .at(point)
                .and_then(|(settings, period)| shoot(&settings, period, Some(&self.units), self.most_steps))?,
        };
        Ok(&mut self.latest.insert((point.clone(), shot)).1)
    }

    /// The point so much later on the motion.
    fn later(&self, point: &DVector<f64>, time: f64) -> Result<DVector<f64>> {
        let mut later = point.clone();
        let end = shoot(&self.at(point)?.0, time, None, u64::MAX)?.end;
        later.rows_mut(0, point.len() - 2).copy_from_slice(end.frame().state());
        Ok(later)
    }

    /// Moves a point away from transitions, and takes the sizes, the turns and a better guess of the period from its run.
    fn survey(&mut self, mut point: DVector<f64>, is_guess: bool) -> Result<DVector<f64>> {
        let (mut settings, period) = self.at(&point)?;
        let (mut survey, count) = (Survey::new(&settings, period)?, point.len() - 2);
        if let Some(time) = survey.calm_time(period) {
            point = self.later(&point, time)?;
            self.phase = if self.is_driven { (self.phase + time / period) % 1.0 } else { 0.0 };
            settings = self.at(&point)?.0;
            survey = Survey::new(&settings, period)?;
        }
        let (start, units) = (settings.started()?, survey.units(settings.instance.layout(), period));
        // A motion that has come to rest has no size of its own.
        let is_own = is_guess || self.units.is_empty();
        self.units = units
            .iter()
            .enumerate()
            .map(|(k, unit)| if is_own { *unit } else { unit.max(1e-4 * self.units[k]) })
            .collect();
        (self.most_steps, self.latest) = (2_000 + 30 * survey.steps, None);
        let turning: Vec<bool> =
            (0..count).map(|i| i < start.layout().n && units[i] > 3.0 && repeats(&start, i, TAU)).collect();
        let turns = |state: &[f64]| {
            DVector::from_fn(count, |i, _| if turning[i] { TAU * ((state[i] - point[i]) / TAU).round() } else { 0.0 })
        };
        let miss =
            |state: &[f64]| turns(state).map_with_location(|i, _, turn| (state[i] - point[i] - turn) / units[i]).norm();
        let reach = if is_guess && !self.is_driven { 0.3 } else { 0.002 };
        let near = survey.samples.iter().filter(|sample| (sample.0 / period - 1.0).abs() <= reach);
        if let Some((time, state)) = near.min_by(|a, b| miss(&a.1).total_cmp(&miss(&b.1))) {
            self.turns = turns(state);
            point[count] = if is_guess { *time } else { period };
        }
        Ok(point)
    }

    /// Whether the energy at the end follows from that at the start alone, and is the same.
    fn keeps_energy(&mut self, point: &DVector<f64>) -> Result<bool> {
        let units = self.units.clone();
        let Shot { start, end, flow } = self.shot(point)?;
        let held = start.mode().held();
        let basis = allowed(start, &held, &units);
        let (before, after) = (energy_slopes(start, &units) * &basis, energy_slopes(end, &units) * &*flow * &basis);
        let change = end.get(Quantity::Balance)[0] - start.get(Quantity::Balance)[0];
        Ok((after - &before).norm() + change.abs() < 1e-9 * before.norm() * (1.0 + flow.amax()))
    }

    /// In units, how far a shot ends from its start, and how far that start is from the energy that is kept.
    fn misses(&self, point: &DVector<f64>, shot: &mut Shot) -> Result<DVector<f64>> {
        let ends = shot.end.frame().state().iter().zip(point).zip(self.turns.iter().zip(&self.units));
        let mut misses: Vec<f64> = ends.map(|((end, start), (turn, unit))| (end - start - turn) / unit).collect();
        let wanted = || Ok::<_, Fault>(self.own_start(point[point.len() - 1])?.started()?.get(Quantity::Balance)[0]);
        let excess = if self.is_conservative { shot.start.get(Quantity::Balance)[0] - wanted()? } else { 0.0 };
        misses.push(if excess == 0.0 { 0.0 } else { excess / energy_slopes(&mut shot.start, &self.units).norm() });
        Ok(misses.into())
    }

    fn refine(&mut self, point: DVector<f64>) -> Option<DVector<f64>> {
        let (units, guess) = (self.sizes(&point), point[point.len() - 2]);
        let found = correct(self, point, &units, None, 60)?;
        let (period, units) = (found[found.len() - 2], self.units.clone());
        let moves = rates(&mut self.shot(&found).ok()?.start, &units).amax() * period > 1e-6;
        (self.is_driven || moves && period > 0.2 * guess).then_some(found)
    }

    /// A motion that is not driven may have gone round several times. This gives the point for one round.
    fn shortened(&mut self, point: DVector<f64>) -> DVector<f64> {
        let count = self.units.len();
        let closes = |rounds: &f64| {
            let miss = |end: &DVector<f64>, i: usize| (end[i] - point[i] - self.turns[i] / rounds) / self.units[i];
            let is_whole = |turn: &f64| (turn / TAU).round() % rounds == 0.0;
            self.turns.iter().all(is_whole)
                && self
                    .later(&point, point[count] / rounds)
                    .is_ok_and(|end| (0..count).all(|i| miss(&end, i).abs() < 1e-7))
        };
        let Some(rounds) = (2..=MOST_ROUNDS).rev().filter(|_| !self.is_driven).map(f64::from).find(closes) else {
            return point;
        };
        let (mut short, before) = (point.clone(), self.turns.clone());
        (short[count], self.turns) = (point[count] / rounds, &before / rounds);
        self.refine(short).unwrap_or_else(|| (self.turns = before, point).1)
    }

    /// The point of the periodic motion near the start, with this varied value.
    pub fn find(&mut self, value: f64) -> Result<DVector<f64>> {
        let (start, period) = (self.own_start(value)?.started()?, (self.period)(value));
        let mut point: DVector<f64> = [start.frame().state(), &[period, value]].concat().into();
        self.is_driven = is_driven(&start);
        self.at(&point)?;
        self.check_period(&start, period)?;
        for periods in SETTLING {
            if periods > 0.0 {
                let Ok(later) = self.later(&point, periods * period) else { break };
                point = later;
            }
            point = self.survey(point, true)?;
            self.is_conservative = !self.is_driven && self.keeps_energy(&point)?;
            if let Some(rough) = self.refine(point.clone()) {
                let surveyed = self.survey(rough, false)?;
                if let Some(found) = self.refine(surveyed) {
                    return Ok(self.shortened(found));
                }
            }
            if self.settings.cancel.as_ref().is_some_and(|cancel| cancel()) {
                return Err(Fault::new(ErrorKind::Cancelled, "the search was cancelled"));
            }
            if self.is_conservative {
                break;
            }
        }
        let energy = if self.is_conservative { ", with its energy" } else { "" };
        let advice = match (start.layout().states, self.is_driven) {
            (1.., _) => ", and each first-order state must come back too",
            (0, true) => "",
            (0, false) => ", and a motion that comes to rest has no period",
        };
        let message =
            format!("no periodic motion was found near the start{energy}; the start must be close to one{advice}");
        Err(Fault::failed(message))
    }

    fn check_period(&self, start: &Dynamics, period: f64) -> Result<()> {
        if self.is_driven && !repeats(start, start.layout().time(), period) {
            let (t, period) = (start.description().time(), short(period, 12));
            return Err(Fault::input(format!(
                "the equations depend on {t}, and do not repeat after {period}; give the period of the drive exactly, as in `2*pi/w`, or a multiple of it"
            )));
        }
        Ok(())
    }

    /// On the states that the two-sided rows allow.
    fn multipliers(&mut self, point: &DVector<f64>) -> Result<Multipliers> {
        let (units, is_driven) = (self.units.clone(), self.is_driven);
        let Shot { start, end, flow } = self.shot(point)?;
        let (before, after) = (start.instance().values(), end.instance().values());
        let mut actions = start.description().events.iter().flat_map(|event| &event.actions);
        let drifting = actions.find_map(|action| match action.target {
            Target::Parameter(k) if action.is_felt && (before[k] - after[k]).abs() > DEPENDENT * before[k].abs() => {
                Some(k)
            }
            _ => None,
        });
        if let Some(k) = drifting {
            let name = &start.description().parameters[k];
            return Err(Fault::failed(format!(
                "an event changes `{name}`, which does not come back after a period; as a first-order state, it would be solved for"
            )));
        }
        let mut rows = start.two_sided();
        rows.retain(|row| start.mode().rows_that_are(crate::dynamics::RowMode::Active).contains(row));
        let basis = allowed(start, &rows, &units);
        let along = (!is_driven).then(|| basis.tr_mul(&rates(start, &units)));
        multipliers(&(basis.transpose() * &*flow * basis), along)
            .ok_or_else(|| Fault::failed("the multipliers could not be found"))
    }
}

impl Family for Shooting<'_, '_> {
    type Member = Orbit;
    const NOTHING: f64 = 1e-9;

    fn sizes(&self, point: &DVector<f64>) -> DVector<f64> {
        let own = self.units.iter().zip(point).map(|(unit, value)| unit.max(value.abs()));
        own.chain([point[point.len() - 2], 1.0]).collect::<Vec<f64>>().into()
    }

    /// The misses, and last that the state does not slide along its own motion.
    fn equations(&mut self, point: &DVector<f64>, units: &DVector<f64>, varies: bool) -> Option<Linearized> {
        let count = self.units.len();
        self.shot(point).ok()?;
        let (_, mut shot) = self.latest.take()?;
        let values = self.misses(point, &mut shot).ok()?.push(0.0);
        let mut jacobian = (&shot.flow - DMatrix::identity(count, count)).resize(count + 2, count + 2, 0.0);
        if self.is_conservative {
            jacobian
                .view_mut((count, 0), (1, count))
                .copy_from(&energy_slopes(&mut shot.start, &self.units).normalize());
        }
        if !self.is_driven {
            let along = rates(&mut shot.start, &self.units).try_normalize(0.0)?;
            jacobian.view_mut((0, count), (count, 1)).copy_from(&rates(&mut shot.end, &self.units));
            jacobian.view_mut((count + 1, 0), (1, count)).copy_from(&along.transpose());
        }
        (0..count).for_each(|j| jacobian.column_mut(j).unscale_mut(self.units[j]));
        if varies {
            let nudge = 1e-6 * units[count + 1].min(1e3 * point[count + 1].abs().max(1e-3 * units[count + 1]));
            let [above, below] = [nudge, -nudge].map(|nudge| {
                let mut moved = point.clone();
                moved[count + 1] += nudge;
                let (settings, period) = self.at(&moved).ok()?;
                self.misses(&moved, &mut shoot(&settings, period, None, self.most_steps).ok()?).ok()
            });
            jacobian.set_column(count + 1, &((above? - below?) / (2.0 * nudge)).push(0.0));
        }
        let extent = point.iter().zip(&self.units).map(|(value, unit)| value.abs() / unit).fold(1.0, f64::max);
        let tolerances = DVector::repeat(count + 2, LOST_DIGITS * extent * (1.0 + shot.flow.amax()));
        self.latest = Some((point.clone(), shot));
        jacobian.iter().all(|slope| slope.is_finite()).then_some(Linearized { values, jacobian, tolerances })
    }

    fn judge(&mut self, point: &DVector<f64>) -> Option<Verdict> {
        let Multipliers { values, is_stable } = self.multipliers(point).ok()?;
        let roots = values
            .into_iter()
            .filter(|root| *root != [1.0, 0.0] || self.is_driven)
            .map(|root| (root[0].hypot(root[1]) - 1.0, root));
        Some(Verdict {
            stable: Some(is_stable),
            margins: margins(roots.collect()),
            state: point.as_slice()[..self.units.len()].into(),
            free: Vec::new(),
        })
    }

    fn member(&mut self, point: &DVector<f64>) -> Result<Orbit> {
        let (Multipliers { values, is_stable }, period) = (self.multipliers(point)?, self.at(point)?.1);
        let mut first = if self.phase > 0.0 {
            self.later(point, (1.0 - self.phase) * period)? - self.turns.clone().resize_vertically(point.len(), 0.0)
        } else {
            point.clone()
        };
        first
            .iter_mut()
            .zip(&self.units)
            .filter(|(value, unit)| value.abs() < 10.0 * NEGLIGIBLE * *unit)
            .for_each(|entry| *entry.0 = 0.0);
        let settings = Settings { time: self.settings.time, keeps_events: true, ..self.at(&first)?.0 };
        self.check_period(&settings.started()?, period)?;
        let mut run = Integrator::new(&settings)?;
        let state = run.state();
        go(&mut run, state.time() + period, self.most_steps, |_| {})?;
        Ok(Orbit { state, period, floquet: values, stable: is_stable, events: run.events().take() })
    }

    fn end(&mut self, point: &DVector<f64>) -> Option<&'static str> {
        let (units, is_driven) = (self.units.clone(), self.is_driven);
        let way = rates(&mut self.shot(point).ok()?.start, &units).amax() * point[units.len()];
        (!is_driven && way < 3e-3).then_some("the periodic motion shrinks to an equilibrium")
    }

    fn set_verdict(orbit: &mut Orbit, stable: bool) {
        orbit.stable = stable;
    }

    fn rejoin(&mut self, point: &DVector<f64>, _: &DVector<f64>) -> Option<DVector<f64>> {
        let surveyed = self.survey(point.clone(), false).ok()?;
        let units = self.sizes(&surveyed);
        self.refine(surveyed.clone()).filter(|found| (found - &surveyed).component_div(&units).amax() < 1e-3)
    }
}
