//! Follows the solutions of equations as one value varies.
//!
//! Each step goes along the tangent and is corrected across it, so the way leads round folds and straight through forks.
//! Steps shorten where an eigenvalue nears a change of stability, so that they pass over no narrow range of it. A step
//! within which the verdict changes, or the value turns back, is halved down to rounding.

use crate::fault::{ErrorKind, Fault, Result};
use crate::linear::{Linearized, shortest_solution};
use crate::scale::{DEPENDENT, NEGLIGIBLE};
use lagrange_tape::short;
use nalgebra::DVector;

/// Steps, in units in which the range of the value is 1.
const LONGEST: f64 = 1.0 / 32.0;
const CAUTIOUS: f64 = 1e-7;
const SHORTEST: f64 = 1e-10;
const MOST_IDLE_STEPS: usize = 100;
const MOST_STEPS: usize = 20_000;
/// The cosine of the most that the tangent may turn in one.
const STRAIGHT: f64 = 0.99;

type Point = DVector<f64>;

#[derive(Clone)]
pub struct Verdict {
    pub stable: Option<bool>,
    /// See [`margins`].
    pub margins: Vec<f64>,
    pub state: Vec<f64>,
    pub free: Vec<f64>,
}

/// Equations for a point whose last entry is the varied value.
pub trait Family {
    type Member;
    /// Slopes below this share of the largest are none.
    const NOTHING: f64;
    /// What is known of the sizes of the point's entries.
    fn sizes(&self, point: &Point) -> Point;
    /// Of like weight, where the entries have these units. The slopes by the value are needed only if it `varies`.
    fn equations(&mut self, point: &Point, units: &Point, varies: bool) -> Option<Linearized>;
    fn judge(&mut self, point: &Point) -> Option<Verdict>;
    fn member(&mut self, point: &Point) -> Result<Self::Member>;
    /// Why the branch ends at this point, if it does. It is asked where the value all but stands still.
    fn end(&mut self, _: &Point) -> Option<&'static str> {
        None
    }
    /// A change shows the verdict after it.
    fn set_verdict(member: &mut Self::Member, stable: bool);
    /// The solution at this point's value, just past a place where the equations are not smooth.
    fn rejoin(&mut self, point: &Point, units: &Point) -> Option<Point>;
}

/// How far the roots are from a change of stability. Each comes as its growth and its place. One that hardly decays may begin
/// to grow at once where it meets another, so their distances count too. Once one grows, only the fastest counts. Roots that
/// coincide have no margin, which is NaN.
pub fn margins(mut roots: Vec<(f64, [f64; 2])>) -> Vec<f64> {
    let is_neutral = |&(growth, [re, im]): &(f64, [f64; 2])| growth.abs() <= 1e-9 * re.hypot(im);
    let mut decays: Vec<f64> = roots.iter().filter(|root| !is_neutral(root)).map(|root| -root.0).collect();
    decays.sort_by(f64::total_cmp);
    if let Some(least) = decays.first().filter(|least| **least < 0.0) {
        return vec![-least];
    }
    // Each pair keeps its place in the list, so that one that closes is not hidden by one that opens.
    roots.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]).then(a.1[0].total_cmp(&b.1[0])));
    let gap = |&(growth, [re, im]): &(f64, [f64; 2]), other: &(f64, [f64; 2])| {
        let distance = (other.1[0] - re).hypot(other.1[1] - im);
        if distance > DEPENDENT * re.hypot(im) { distance + 0.5 * growth.abs().min(other.0.abs()) } else { f64::NAN }
    };
    let gaps = roots.iter().enumerate().flat_map(|(i, root)| roots[..i].iter().map(move |other| gap(root, other)));
    decays.into_iter().chain(gaps).collect()
}

/// The step in units that solves these equations, damped as Levenberg and Marquardt do, with one more row and its right side.
fn solved<F: Family>(
    here: &Linearized,
    units: &Point,
    right: &Point,
    last: (&Point, f64),
    damping: f64,
) -> Option<Point> {
    let (rows, count) = (here.values.len(), units.len());
    let scaled = here.jacobian.map_with_location(|_, j, slope| slope * units[j]);
    let mut matrix = scaled.resize_vertically(rows + 1 + if damping > 0.0 { count } else { 0 }, 0.0);
    matrix.set_row(rows, &last.0.transpose());
    (rows + 1..matrix.nrows()).for_each(|i| matrix[(i, i - rows - 1)] = damping);
    let right = right.push(last.1).resize_vertically(matrix.nrows(), 0.0);
    shortest_solution(&matrix, &Point::repeat(count, 1.0), &right, F::NOTHING)
        .filter(|step| step.iter().all(|entry| entry.is_finite()))
}

/// The solution near a point: `across` a direction in units, or else at the same value. It takes so many tries at most.
pub fn correct<F: Family>(
    family: &mut F,
    mut point: Point,
    units: &Point,
    across: Option<&Point>,
    tries: usize,
) -> Option<Point> {
    let (last, mut damping) = (point.len() - 1, 1e-3);
    let mut here = family.equations(&point, units, across.is_some())?;
    for _ in 0..tries {
        let misfit = here.values.norm();
        if misfit == 0.0 {
            break;
        }
        let mut step =
            solved::<F>(&here, units, &-&here.values, (across.unwrap_or(&(units * 0.0)), 0.0), damping * misfit)?;
        step[last] = if across.is_some() { step[last] } else { 0.0 };
        if here.is_met() && step.amax() < NEGLIGIBLE {
            break;
        }
        let trial = &point + step.component_mul(units);
        match family.equations(&trial, units, across.is_some()) {
            Some(there) if there.values.norm() < misfit * if here.is_met() { 0.5 } else { 1.0 } => {
                (point, here, damping) = (trial, there, damping / 10.0)
            }
            _ if here.is_met() => break,
            _ => damping = (30.0 * damping).max(0.1),
        }
    }
    here.is_met().then_some(point)
}

/// What was met along the way.
pub struct Followed<M> {
    pub points: Vec<(f64, M)>,
    pub changes: Vec<(f64, M)>,
    /// Each step's value and verdict.
    pub path: Vec<(f64, Verdict)>,
    pub failure: Option<Fault>,
}

struct Station {
    point: Point,
    /// Not in units.
    tangent: Point,
    verdict: Verdict,
}

impl Station {
    fn value(&self) -> f64 {
        self.point[self.point.len() - 1]
    }

    fn rises(&self) -> bool {
        self.tangent[self.point.len() - 1] > 0.0
    }
}

struct Follower<'f, F: Family> {
    family: &'f mut F,
    /// Rising.
    values: Vec<f64>,
    units: Point,
    /// The last verdict that was one, and where it ended if it has.
    known: Option<bool>,
    ended_at: Option<Point>,
    found: Followed<F::Member>,
}

impl<F: Family> Follower<'_, F> {
    fn ends(&self) -> [f64; 2] {
        [self.values[0], self.values[self.values.len() - 1]]
    }

    /// Sizes grow with the way. A range of several decades is measured by its logarithm.
    fn measure(&mut self, point: &Point, reach: &Point) {
        let (last, [low, high]) = (point.len() - 1, self.ends());
        let sizes = self.family.sizes(point).sup(reach).rows(0, last).sup(&self.units.rows(0, last));
        let floor = if sizes.amax() > 0.0 { 1e-3 * sizes.amax() } else { 1.0 };
        let decades = (high / low).ln().abs();
        let of_value = if decades > 4.0 && decades.is_finite() { point[last].abs() * decades } else { high - low };
        self.units = sizes.map(|size| size.max(floor)).push(of_value);
    }

    fn direction(&self, tangent: &Point) -> Point {
        tangent.component_div(&self.units).normalize()
    }

    /// The tangent is the one that goes on from that `before`.
    fn station(&mut self, point: Point, before: &Point) -> Option<Station> {
        let here = self.family.equations(&point, &self.units, true)?;
        let tangent = solved::<F>(&here, &self.units, &(&here.values * 0.0), (&self.direction(before), 1.0), 0.0)?;
        let tangent = tangent.try_normalize(0.0)?.component_mul(&self.units);
        Some(Station { verdict: self.family.judge(&point)?, point, tangent })
    }

    /// One step, if it is short enough to be sure of. It does not pass the ends of the range.
    fn step(&mut self, from: &Station, length: f64) -> Option<Station> {
        let (along, last, [low, high]) = (self.direction(&from.tangent), from.point.len() - 1, self.ends());
        let mut aim = &from.point + along.component_mul(&self.units) * length;
        let mut reached =
            (low..=high).contains(&aim[last]).then(|| correct(self.family, aim.clone(), &self.units, Some(&along), 8));
        if let Some(beyond) =
            reached.clone().unwrap_or(Some(aim.clone())).filter(|point| !(low..=high).contains(&point[last]))
        {
            let end = beyond[last].clamp(low, high);
            aim = from.point.lerp(&beyond, (end - from.value()) / (beyond[last] - from.value()));
            aim[last] = end;
            reached = Some(correct(self.family, aim.clone(), &self.units, None, 8));
        }
        let point =
            reached.flatten().filter(|point| (point - &aim).component_div(&self.units).norm() <= 0.2 * length)?;
        self.station(point, &from.tangent).filter(|next| self.direction(&next.tangent).dot(&along) >= STRAIGHT)
    }

    /// Takes in all between two stations, in order.
    fn pass(&mut self, from: &Station, to: &Station) -> Result<()> {
        let chord = &to.point - &from.point;
        let length = chord.component_div(&self.units).norm();
        let shortest = if from.verdict.stable != to.verdict.stable { NEGLIGIBLE } else { DEPENDENT };
        if (from.verdict.stable != to.verdict.stable || from.rises() != to.rises()) && length > shortest {
            let (across, middle) = (self.direction(&chord), from.point.lerp(&to.point, 0.5));
            let is_between = |point: &Point| {
                (point - &middle).component_div(&self.units).norm() < 0.3 * length
                    && *point != from.point
                    && *point != to.point
            };
            let point = correct(self.family, middle.clone(), &self.units, Some(&across), 8).filter(is_between);
            if let Some(middle) = point.and_then(|point| self.station(point, &chord)) {
                self.pass(from, &middle)?;
                return self.pass(&middle, to);
            }
        }
        self.list(from, to, true)?;
        self.arrive(to)
    }

    /// The listed values after one station, up to the next. Where the way between them is not `smooth`, that next one leads.
    fn list(&mut self, from: &Station, to: &Station, is_smooth: bool) -> Result<()> {
        let (a, b, last) = (from.value(), to.value(), to.point.len() - 1);
        let mut passed: Vec<f64> =
            self.values.iter().copied().filter(|&value| value != a && (a.min(b)..=a.max(b)).contains(&value)).collect();
        if b < a {
            passed.reverse();
        }
        for value in passed {
            let mut guess = from.point.lerp(&to.point, if is_smooth { (value - a) / (b - a) } else { 1.0 });
            guess[last] = value;
            let point = correct(self.family, guess, &self.units, None, 40).ok_or_else(|| lost(value))?;
            self.found.points.push((value, self.family.member(&point)?));
        }
        Ok(())
    }

    fn arrive(&mut self, at: &Station) -> Result<()> {
        self.found.path.push((at.value(), at.verdict.clone()));
        if at.verdict.stable == self.known {
            self.ended_at = None;
            return Ok(());
        }
        let place = self.ended_at.get_or_insert_with(|| at.point.clone());
        if let Some(stable) = at.verdict.stable {
            if self.known.replace(stable).is_some() {
                let mut member = self.family.member(place)?;
                F::set_verdict(&mut member, stable);
                self.found.changes.push((place[place.len() - 1], member));
            }
            self.ended_at = None;
        }
        Ok(())
    }

    /// Goes on just past a place at which the steps have shrunk to nothing.
    fn hop(&mut self, from: &Station) -> Result<Station> {
        let (last, [low, high], mut aim) = (from.point.len() - 1, self.ends(), from.point.clone());
        let mut onward = &self.units * 0.0;
        onward[last] = if from.rises() { self.units[last] } else { -self.units[last] };
        aim[last] = (aim[last] + 30.0 * SHORTEST * onward[last]).clamp(low, high);
        let point = self.family.rejoin(&aim, &self.units);
        let next = point.and_then(|point| self.station(point, &onward)).ok_or_else(|| lost(from.value()))?;
        self.list(from, &next, false)?;
        self.arrive(&next).map(|()| next)
    }

    fn follow(&mut self, first: Point, rises: bool, is_cancelled: &dyn Fn() -> bool) -> Result<()> {
        let (last, mut onward) = (first.len() - 1, &first * 0.0);
        onward[last] = if rises { 1.0 } else { -1.0 };
        self.measure(&first, &(&first * 0.0));
        let mut here = self.station(first.clone(), &onward).ok_or_else(|| lost(first[last]))?;
        // Entries that begin at 0 have a size by how fast they move.
        let reach = here.tangent.abs() * (self.units[last] / here.tangent[last].abs());
        if reach.rows(0, last).amax().is_normal() && self.family.sizes(&first).rows(0, last).amax() == 0.0 {
            self.units.fill(0.0);
            self.measure(&first, &reach);
        }
        self.arrive(&here)?;
        let (mut length, mut hops) = (LONGEST / 64.0, 0);
        let (mut landmark, mut idle) = (here.value(), 0);
        for _ in 0..MOST_STEPS {
            // As where a period grows without bound.
            let has_moved = (here.value() - landmark).abs() > 1e-5 * self.units[last].min(landmark.abs());
            (landmark, idle) = if has_moved { (here.value(), 0) } else { (landmark, idle + 1) };
            if idle > MOST_IDLE_STEPS {
                return Err(lost(here.value()));
            }
            if is_cancelled() {
                return Err(Fault::cancelled());
            }
            let is_turning = self.direction(&here.tangent)[last].abs() < 0.02;
            if let Some(cause) = is_turning.then(|| self.family.end(&here.point)).flatten() {
                return Err(Fault::failed(format!(
                    "the branch ends near the value {}: {cause}",
                    short(here.value(), 4)
                )));
            }
            let next = match self.step(&here, length) {
                Some(next) => self.pass(&here, &next).map(|()| (hops = 0, next).1)?,
                None if length > SHORTEST => {
                    length /= 4.0;
                    continue;
                }
                None if hops < 3 => (hops += 1, self.hop(&here)?).1,
                None => return Err(lost(here.value())),
            };
            if self.ends().contains(&next.value()) {
                return Ok(());
            }
            let (before, after) = (&here.verdict.margins, &next.verdict.margins);
            // One that rises may turn, as a multiplier does on its way round the circle.
            let pairs = before.iter().zip(after).filter(|_| before.len() == after.len());
            let room = pairs.map(|(a, b)| 0.8 * length * b / (a - b).abs()).fold(LONGEST, f64::min);
            length = (3.0 * length).min(room.max(CAUTIOUS));
            self.measure(&next.point, &(&first * 0.0));
            here = next;
        }
        let message =
            format!("the branch passes the limit of {MOST_STEPS} steps, near the value {}", short(here.value(), 9));
        Err(Fault::new(ErrorKind::Limit, message))
    }
}

fn lost(value: f64) -> Fault {
    Fault::failed(format!(
        "the branch cannot be followed past the value {}: it ends, jumps or runs off there",
        short(value, 9)
    ))
}

/// Refuses values that give no way to go.
pub fn check_values(values: &[f64]) -> Result<()> {
    let is_in_order = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
    if values.is_empty() || !is_in_order || !values.iter().all(|value| value.is_finite()) {
        return Err(Fault::input("the values of a branch must be finite, and rise or fall from the first to the last"));
    }
    Ok(())
}

/// From the solution at the `first` of the values, until the way leaves their range.
pub fn follow<F: Family>(
    family: &mut F,
    first: Point,
    values: &[f64],
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Followed<F::Member>> {
    let points = vec![(values[0], family.member(&first)?)];
    let (found, mut sorted) =
        (Followed { points, changes: Vec::new(), path: Vec::new(), failure: None }, values.to_vec());
    sorted.sort_by(f64::total_cmp);
    let mut follower = Follower { family, values: sorted, units: &first * 0.0, known: None, ended_at: None, found };
    let failure =
        if values.len() > 1 { follower.follow(first, values[1] > values[0], is_cancelled).err() } else { None };
    Ok(Followed { failure, ..follower.found })
}
