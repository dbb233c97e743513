//! Verdicts on claims about one motion, from what its run has shown.

use super::judge::Judge;
use super::survey::Failure;
use crate::algebra::{Ball, Number, Symbol, Uses, Values};
use crate::claims::premises::lateness;
use crate::claims::{Needs, Outcome};
use crate::mechanism::{Claim, Scope};
use lagrange_tape::{Evidence, Layout};

impl Judge {
    pub fn on_motion(&mut self, claim: &Claim, evidence: Evidence) -> Outcome {
        if let Evidence::Blurred(frame) | Evidence::Wrong { frame, .. } = &evidence
            && let Some(outcome) = self.on_every_motion(claim, frame)
        {
            return outcome;
        }
        let (position, component, frame, sides, samples) = match evidence {
            Evidence::Agrees { points, gap, units } => {
                let note = self.note_on(&units);
                return self
                    .unless_it_jumps(claim, Outcome::Agrees { needs: Needs::Motion, points, gap, order: None, note });
            }
            Evidence::Blurred(_) if claim.links.iter().any(|link| link.inequality.is_some_and(|own| own.is_strict)) => {
                return Outcome::Undecided(
                    "its sides come within the run's error of each other, so the run cannot tell whether they meet"
                        .into(),
                );
            }
            Evidence::Blurred(_) => return Outcome::Undecided(Evidence::BLURRED.into()),
            Evidence::Undecided(reason) => return Outcome::Undecided(reason),
            Evidence::Wrong { link, component, frame, sides, samples } => (link, component, frame, sides, samples),
        };
        self.motion = [&frame].into_iter().chain(&samples).map(|frame| self.values_of(frame)).collect();
        let exact = self.motion[0].symbols().iter().map(|(&symbol, &value)| (symbol, Ball::from_f64(value, 64)));
        let failure = Failure {
            component,
            values: Values::new(64, exact),
            sides,
            gap: sides[0] - sides[1],
            guess: None,
            case: 0,
        };
        let (graph, (left, right)) = (self.graph(), claim.links[position].sides[component]);
        let (mut shown, has_force) =
            (graph.symbols(&[left, right]), [left, right].iter().any(|&side| graph.uses(side, Uses::FORCE)));
        shown.extend(failure.values.symbols().keys().filter(|&&symbol| has_force || symbol == Symbol::Time));
        shown.retain(|&symbol| lateness(symbol) == 0);
        Outcome::Wrong(Box::new(self.refutation(claim, position, failure, shown, &[])))
    }

    /// What holds on every motion differs on this one only by rounding, provided that this one holds all constraints,
    /// and has no friction that could stick.
    fn on_every_motion(&mut self, claim: &Claim, frame: &[f64]) -> Option<Outcome> {
        self.equations.mechanism.frictions.is_empty().then_some(())?;
        let masks = self.equations.mechanism.constraints.iter().zip(&frame[self.layout_of(frame).masks()]);
        masks.into_iter().all(|(row, &mask)| !row.one_sided || mask != 0.0).then_some(())?;
        let general = Claim { scope: Scope::Always, ..claim.clone() };
        let holds = claim.links.iter().all(|link| self.holds(&general, link).is_some());
        holds.then(|| self.claim(&general).and(Outcome::Proved(Needs::Motion)))
    }

    fn layout_of(&self, frame: &[f64]) -> Layout {
        let layout = self.equations.mechanism.run_layout();
        Layout { kinks: frame.len() - layout.size(), ..layout }
    }

    /// `units` are the parameters that must be 1 for a claim to hold.
    fn note_on(&self, units: &[usize]) -> Option<String> {
        let names: Vec<String> =
            units.iter().map(|&i| format!("{} = 1", self.equations.mechanism.parameters[i].name)).collect();
        (!names.is_empty()).then(|| format!("this holds only because {}", names.join(" and ")))
    }

    /// The symbols' values in a run's frame, whose inputs leave out their feedback.
    fn values_of(&self, frame: &[f64]) -> Values<f64> {
        let (mechanism, layout) = (&self.equations.mechanism, self.layout_of(frame));
        let parameters = mechanism
            .parameters
            .iter()
            .enumerate()
            .filter_map(|(i, parameter)| Some((Symbol::Parameter(i), mechanism.value(parameter)?)));
        let coordinates = (0..layout.n).flat_map(|i| [0, 1, 2].map(|order| Symbol::Coordinate(i, order)));
        let states = (0..layout.states).flat_map(|i| [0, 1].map(|order| Symbol::FirstOrder(i, order)));
        let multipliers = (0..mechanism.constraints.len()).map(|i| Symbol::Multiplier(i, 0));
        let symbols = coordinates.chain(states).chain(multipliers).chain([Symbol::Time]);
        let read = symbols.filter_map(|symbol| Some((symbol, frame[symbol.slot(layout)?])));
        let mut values = Values::new(53, parameters.chain(read));
        let fed: Vec<(Symbol, f64)> = (frame[layout.inputs()].iter().zip(&mechanism.feedback).enumerate())
            .map(|(i, (input, &law))| (Symbol::Input(i, 0), input + values.get(self.graph(), law)))
            .collect();
        values.set(self.graph(), fed);
        values
    }
}
