//! The solution of a start's conditions that lies nearest to a given state.

use super::Real;

/// A state, or a value for each condition.
pub trait Numbers: Clone + AsRef<[Real]> + AsMut<[Real]> {}

impl<T: Clone + AsRef<[Real]> + AsMut<[Real]>> Numbers for T {}

/// The conditions at a state.
pub struct Local<X, C> {
    /// Newton's shortest step.
    pub change: X,
    /// The part of the way back to the origin that leaves the conditions as they are.
    pub along: X,
    pub values: C,
    /// What turns each value into a distance.
    pub weights: C,
    /// At most 1 where the conditions are met.
    pub misfit: Real,
}

/// What a search finds.
pub enum Nearest<X> {
    One(X),
    /// Two are equally near.
    Ambiguous,
    None,
}

/// Conditions, and the entries of the state that may move to meet them.
pub struct Search<'a, X, C> {
    /// `None` where they are not finite.
    pub local: &'a mut dyn FnMut(&X) -> Option<Local<X, C>>,
    pub origin: &'a X,
    pub moving: &'a [usize],
}

const ROUNDING: Real = 16.0 * Real::EPSILON;

impl<X: Numbers, C: Numbers> Search<'_, X, C> {
    fn sum(&self, term: impl Fn(usize) -> Real) -> Real {
        self.moving.iter().map(|&i| term(i)).sum()
    }

    /// The squared distance.
    fn apart(&self, a: &X, b: &X) -> Real {
        self.sum(|i| (a.as_ref()[i] - b.as_ref()[i]) * (a.as_ref()[i] - b.as_ref()[i]))
    }

    /// What rounding leaves open of the squared distance from the origin.
    fn slack(&self, x: &X) -> Real {
        let (x, origin) = (x.as_ref(), self.origin.as_ref());
        16.0 * ROUNDING * self.sum(|i| (x[i] - origin[i]).abs() * (x[i].abs() + origin[i].abs()))
    }

    fn moved(&self, x: &X, share: Real, step: &X) -> X {
        let mut moved = x.clone();
        self.moving.iter().for_each(|&i| moved.as_mut()[i] += share * step.as_ref()[i]);
        moved
    }

    /// Newton's method with halved steps, for as long as it gains.
    fn descend(&mut self, mut x: X) -> Option<(X, Local<X, C>)> {
        let (mut here, mut share, mut stalls) = ((self.local)(&x)?, 1.0, 0);
        for _ in 0..1000 {
            let (trial, met) = (self.moved(&x, share, &here.change), here.misfit <= 1.0);
            if trial.as_ref() == x.as_ref() || stalls == 3 {
                break;
            }
            let miss = |local: &Local<X, C>| -> Real {
                let pairs = local.values.as_ref().iter().zip(here.weights.as_ref());
                pairs.map(|(value, weight)| (value * weight) * (value * weight)).sum()
            };
            let needed = miss(&here) * if met { 0.5 } else { 1.0 };
            match (self.local)(&trial).filter(|there| miss(there) < needed) {
                Some(there) => {
                    stalls += usize::from(miss(&there) > 0.99999 * miss(&here));
                    (x, here, share) = (trial, there, 1.0);
                }
                None if met => break,
                None => share /= 2.0,
            }
        }
        (here.misfit <= 1.0).then_some((x, here))
    }

    /// A solution from this start, moved along the solutions for as long as it comes nearer to the origin.
    fn slide(&mut self, start: X) -> Option<X> {
        let ((mut x, mut here), mut share) = (self.descend(start)?, 1.0);
        for _ in 0..200 {
            let trial = self.moved(&x, share, &here.along);
            let least = ROUNDING * ROUNDING * self.sum(|i| x.as_ref()[i] * x.as_ref()[i]);
            if self.apart(&trial, &x) <= least {
                break;
            }
            let farthest = self.apart(&x, self.origin) + self.slack(&x);
            match self.descend(trial).filter(|(next, _)| self.apart(next, self.origin) <= farthest) {
                Some((next, _)) if self.apart(&next, &x) <= least => break,
                Some((next, there)) => {
                    // The secant's estimate of the share at which no way is left.
                    let turn = |i: usize| here.along.as_ref()[i] - there.along.as_ref()[i];
                    let bend = self.sum(|i| (next.as_ref()[i] - x.as_ref()[i]) * turn(i));
                    share = if bend > 0.0 { self.apart(&next, &x) / bend } else { 2.0 * share };
                    (x, here) = (next, there);
                }
                None => share /= 2.0,
            }
        }
        Some(x)
    }

    /// Starts from the origin, and `searches` more times: from `likely`, and then in pairs around the origin.
    pub fn nearest(&mut self, likely: &X, searches: usize) -> Nearest<X> {
        let origin = self.origin;
        let (mut best, mut tied) = (self.slide(origin.clone()), false);
        let (mut offset, mut random) = (origin.clone(), 1u32);
        for search in 0..searches {
            if best.as_ref().is_some_and(|best| self.apart(best, origin) <= self.slack(best)) {
                break;
            }
            let away = |i: usize| match &best {
                Some(best) => (best.as_ref()[i] - origin.as_ref()[i]).abs(),
                None => origin.as_ref()[i].abs() + likely.as_ref()[i].abs(),
            };
            let reach = self.moving.iter().map(|&i| away(i)).fold(0.0, Real::max);
            let reach = if reach > 0.0 { reach } else { 1.0 } * if search % 4 == 1 { 0.1 } else { 1.0 };
            for &i in self.moving {
                random = random * 4099 % 65537;
                offset.as_mut()[i] = match search {
                    0 => likely.as_ref()[i] - origin.as_ref()[i],
                    _ if search % 2 == 1 => reach * (random as Real / 32768.0 - 1.0),
                    _ => -offset.as_ref()[i],
                };
            }
            let Some(root) = self.slide(self.moved(origin, 1.0, &offset)) else { continue };
            let (distance, slack) = (self.apart(&root, origin), self.slack(&root));
            match &best {
                Some(best) if distance >= self.apart(best, origin) - slack => {
                    let is_other = self.apart(&root, best) > 1e-5 * distance + slack;
                    tied |= is_other && distance <= self.apart(best, origin) + slack;
                }
                _ => (best, tied) = (Some(root), false),
            }
        }
        best.map_or(Nearest::None, |best| if tied { Nearest::Ambiguous } else { Nearest::One(best) })
    }
}
