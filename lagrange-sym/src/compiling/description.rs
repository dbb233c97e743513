//! The names and tables that go with the tapes.

use super::Compiler;
use crate::Sources;
use crate::algebra::{Id, Symbol, Uses};
use crate::mechanism::{Action, Claim, Event, Link, Scope};
use lagrange_tape::{
    ActionInfo, Description, Drawing, EventInfo, MeasureInfo, MotionClaim, MotionLink, StartItem, Target,
};

fn motion_claim(claim: &Claim, sources: &Sources) -> Option<MotionClaim> {
    let event = match &claim.scope {
        Scope::Along => None,
        Scope::At(event) => Some(event.clone()),
        _ => return None,
    };
    let link =
        |&Link { ref sides, rounding, inequality, .. }| MotionLink { components: sides.len(), rounding, inequality };
    Some(MotionClaim { place: sources.place(claim.span), event, links: claim.links.iter().map(link).collect() })
}

impl Compiler {
    /// Whether the motion depends on what an event sets. A count of steps, say, may only be shown.
    fn is_felt(&self, target: Target) -> bool {
        let (Target::Parameter(parameter), mechanism) = (target, &self.equations.mechanism) else { return true };
        let of_event = |event: &Event| {
            let others = event.actions.iter().filter(|action| action.target != target).map(|action| action.value);
            others.chain([event.function, event.condition]).collect::<Vec<Id>>()
        };
        let rows = mechanism.constraints.iter().flat_map(|row| [row.function, row.restitution]);
        let own = [&[mechanism.lagrangian], &self.equations.forcing[..], &mechanism.state_rates, &mechanism.feedback];
        let acting = mechanism.events.iter().filter(|event| !event.actions.is_empty()).flat_map(of_event);
        let roots: Vec<Id> =
            own.concat().into_iter().chain(rows).chain(acting).chain(mechanism.friction_bounds()).collect();
        mechanism.graph.symbols(&roots).contains(&Symbol::Parameter(parameter))
    }

    fn events(&self, sources: &Sources) -> Vec<EventInfo> {
        let mut outputs = 0..;
        let listed = |Event { name, stops, condition, actions, .. }: &Event| {
            let action = |(action, output): (&Action, usize)| ActionInfo {
                target: action.target,
                output,
                is_felt: self.is_felt(action.target),
                place: sources.place(action.span),
            };
            let actions = actions.iter().zip(&mut outputs).map(action).collect();
            EventInfo {
                name: name.clone(),
                stops: *stops,
                is_listed: true,
                has_condition: *condition != Id::ONE,
                actions,
            }
        };
        let marks = self.switches.marks.iter().map(|_| EventInfo::default());
        self.equations.mechanism.events.iter().map(listed).chain(marks).collect()
    }

    pub(super) fn description(&self, sources: &Sources) -> Description {
        let (mechanism, place) = (&self.equations.mechanism, |span| sources.place(span));
        let measure = |(name, formula): &(String, Id)| {
            let form = |symbol| if let Symbol::Argument(form) = symbol { Some(form) } else { None };
            let forms = mechanism.graph.symbols(&[*formula]).into_iter().filter_map(form).collect();
            MeasureInfo { name: name.clone(), forms }
        };
        let place_of_switch = |condition: Id| place(*mechanism.kinks.get(&condition).unwrap_or(&mechanism.span));
        Description {
            independent: mechanism.independent.clone(),
            coordinates: mechanism.coordinates.clone(),
            states: mechanism.states.clone(),
            parameters: mechanism.parameters().iter().map(|parameter| parameter.name.clone()).collect(),
            inputs: mechanism.inputs.clone(),
            input_defaults: mechanism.input_defaults.clone(),
            followers: mechanism.followers(),
            inputs_follow: mechanism
                .input_formulas
                .iter()
                .any(|&formula| mechanism.graph.uses(formula, Uses::PARAMETER)),
            outputs: mechanism.outputs.iter().map(|output| output.0.clone()).collect(),
            functions: mechanism.functions.clone(),
            momenta: mechanism.kind_of_momenta(),
            rows: self.equations.rows(place),
            frictions: mechanism.described_frictions(place),
            signed_rows: mechanism.signed_rows(),
            is_coupled: mechanism.is_coupled(),
            events: self.events(sources),
            kinks: self.switches.conditions().map(place_of_switch).collect(),
            stairs: self.switches.stairs.iter().map(|stair| stair.table.map(usize::from)).collect(),
            tables: mechanism.graph.tables.clone(),
            forms: mechanism.forms.iter().map(|form| form.form.clone()).collect(),
            measures: mechanism.measures.iter().map(measure).collect(),
            start: mechanism
                .start
                .iter()
                .map(|item| StartItem { kind: item.kind, momentum: item.momentum, place: place(item.span) })
                .collect(),
            start_time: mechanism.start_time,
            claims: mechanism.claims.iter().filter_map(|claim| motion_claim(claim, sources)).collect(),
            drawings: mechanism
                .drawings
                .iter()
                .map(|drawing| Drawing { shape: drawing.shape, values: drawing.values.len(), spatial: drawing.spatial })
                .collect(),
        }
    }
}
