//! Tables whose columns are a model's own quantities, against the time.

use super::resolver::Resolver;
use crate::algebra::{Fun, Symbol};
use crate::mechanism::Mechanism;
use crate::source::{Result, Sources, exceed, refuse};
use crate::syntax::{Loaded, ascii_name};
use crate::tables::{Series, joined, series};
use crate::{Span, limits};

/// The time, the inputs, the state and the outputs.
pub fn recorded_names(mechanism: &Mechanism) -> Vec<String> {
    let velocities = mechanism.coordinates.iter().map(|name| format!("{name}_dot")).collect();
    let outputs = mechanism.outputs.iter().map(|output| output.0.clone()).collect();
    let (time, Mechanism { inputs, coordinates, states, .. }) = (vec![mechanism.time().to_owned()], mechanism);
    [time, inputs.clone(), coordinates.clone(), velocities, states.clone(), outputs].concat()
}

/// Its columns go by their positions among the [`recorded_names`].
pub fn read_record(mechanism: &Mechanism, record: &Loaded, sources: &mut Sources) -> Result<Series> {
    let (names, file) = (recorded_names(mechanism), sources.add_data(&record.name, &record.text, record.path.clone()));
    if record.text.len() > limits::RECORD {
        exceed!(Span { file, start: 0, end: 0 }, "the table passes the limit of {} bytes", limits::RECORD);
    }
    let identify = |heading: &str| {
        let read = |stem: &str| Some(stem).filter(|stem| stem.len() <= limits::WORD).and_then(ascii_name);
        let own = match heading.strip_suffix("_dot") {
            Some(stem) => read(stem).map(|stem| format!("{stem}_dot")),
            None => read(heading)
                .map(|name| name.strip_prefix("dot(").map_or(name.clone(), |rest| rest.replace(')', "_dot"))),
        };
        let spellings = [heading, own.as_deref().unwrap_or(heading)];
        let exact = names.iter().position(|name| spellings.contains(&name.as_str()));
        let mut alike =
            (0..names.len()).filter(|&k| spellings.iter().any(|text| text.to_lowercase() == names[k].to_lowercase()));
        exact
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
            .or(heading.eq_ignore_ascii_case("time").then_some(0))
    };
    series(&record.text, file, &names, identify)
}

impl Resolver {
    /// Lets a record's columns drive the inputs of their names.
    pub(super) fn drive(&mut self, record: &Loaded, sources: &mut Sources) -> Result<()> {
        let Series { span, mut columns, warnings } = read_record(&self.builder, record, sources)?;
        columns.retain(|column| column.0 <= self.builder.inputs.len());
        if columns.is_empty() {
            match &self.builder.inputs[..] {
                [] => refuse!(
                    span,
                    "the model has no inputs for this table to drive; declare them, as in `inputs {{ u }}`"
                ),
                inputs => refuse!(span, "the table has no values for an input, such as `{}`", inputs[0]),
            }
        }
        self.warnings.extend(warnings);
        for (position, samples) in columns {
            let (input, name) = (position - 1, self.builder.inputs[position - 1].clone());
            let Some(table) = joined(&name, &samples) else {
                refuse!(span, "`{name}` needs values at two times at least")
            };
            let (law, graph) = (self.builder.feedback[input], self.graph());
            graph.tables.0.push(table.into());
            let time = graph.symbol(Symbol::Time);
            let value = graph.apply(Fun::Table(graph.tables.0.len() as u16 - 1, 0), time);
            let law = graph.add(law, value);
            self.builder.place_kink(time, span);
            self.builder.set_input(input, law)?;
        }
        Ok(())
    }
}
