//! A Python module on NumPy. Each function also takes many states at once, as the columns of `x`.

use super::Solver;
use super::functions::Function;
use super::header::{Indices, sizes};
use super::sharp;
use super::start::Attempt;
use lagrange_tape::Sharpness;

fn definition(solver: &Solver, function: &Function, indices: &Indices) -> String {
    let body = solver.body(function, indices);
    let mut lines = vec![format!("\"\"\"{}\"\"\"", function.summary), "x, u, p = _arrays(x, u, p)".into()];
    lines.extend(body.reads.contains(&"t").then(|| "t = np.asarray(t, dtype=float)".into()));
    lines.extend(body.reads.contains(&"a").then(|| "a = np.asarray(a, dtype=float)".into()));
    lines.extend(body.lets.iter().map(|(name, value)| format!("{name} = {value}")));
    let mut results = Vec::new();
    for (array, entries) in function.arrays.iter().zip(&body.entries) {
        let name = if array.name == "lambda" { "lambdas" } else { array.name };
        let shape = if array.shape.is_empty() {
            "x.shape[1:]".into()
        } else {
            format!("({}, *x.shape[1:])", array.shape.join(", "))
        };
        lines.push(format!("{name} = np.zeros({shape})"));
        for (index, position, value) in entries {
            let cell = (array.shape.len() == 2)
                .then(|| solver.cell(array.shape, *position, indices))
                .map(|(row, column)| format!("{row}, {column}"));
            lines.push(format!(
                "{name}[{}] = {value}",
                if array.shape.is_empty() { "..." } else { cell.as_ref().unwrap_or(index) }
            ));
        }
        let pivot =
            body.pivot.as_ref().filter(|_| results.is_empty()).map_or(String::new(), |pivot| format!(", {pivot}"));
        results.push(if name == sharp::ARRAY { name.into() } else { format!("_checked({name}{pivot})") });
    }
    lines.push(format!("return {}", results.join(", ")));
    let name = if function.name == "jacobian" { "jacobians" } else { &function.name };
    let arguments = if function.argument.is_some() { "t, x, a, u=None, p=None" } else { "t, x, u=None, p=None" };
    format!(
        "@np.errstate(all=\"ignore\")\ndef {}{name}({arguments}):\n    {}\n",
        if function.public { "" } else { "_" },
        lines.join("\n    ")
    )
}

/// The ratio of a pole, that of a peak, a stride and a reach. Those that do not apply are infinite.
fn limit_row(kind: Sharpness) -> [f64; 4] {
    const NONE: f64 = f64::INFINITY;
    match kind {
        Sharpness::Pole { ratio } => [ratio, NONE, NONE, NONE],
        Sharpness::Peak { ratio } => [NONE, ratio, NONE, NONE],
        Sharpness::Span { stride, reach } => [NONE, NONE, stride, reach],
    }
}

pub fn file(solver: &Solver) -> String {
    let (description, indices) = (&solver.description, Indices::new(&solver.description, ""));
    let list = |values: &[f64]| values.iter().map(|&value| solver.number(value)).collect::<Vec<_>>().join(", ");
    let constants = |(what, names): (&str, &[String])| {
        format!(
            "# Indices into {what}.\n{}",
            names.iter().zip(0..).map(|(name, k)| format!("{name} = {k}\n")).collect::<String>()
        )
    };
    // With the bar, no line of the model reads as an instruction to a tool.
    let comment = |line: &String| {
        line.strip_prefix("  ")
            .map_or(format!("# {line}"), |rest| format!("# |{}", rest.replace('#', "//")))
            .trim_end()
            .to_owned()
    };
    let mut values = vec![
        ("name", solver.target.name.clone()),
        ("preface", solver.preface.iter().map(comment).collect::<Vec<_>>().join("\n")),
        ("sizes", sizes(description).map(|(size, count, what)| format!("{size} = {count}  # {what}")).join("\n")),
        ("indices", indices.lists().map(constants).collect::<Vec<_>>().join("\n")),
        (
            "definitions",
            solver
                .functions
                .iter()
                .map(|function| definition(solver, function, &indices))
                .collect::<Vec<_>>()
                .join("\n\n"),
        ),
        ("tables", solver.tables()),
        ("params", list(&solver.defaults)),
        ("inputs", list(&description.input_defaults)),
        ("start_time", solver.number(description.start_time)),
        ("regular", solver.thresholds()[0].clone()),
        ("met", solver.thresholds()[1].clone()),
    ];
    let choice = |Attempt { function, stage, searches, .. }: &Attempt, moving: String| {
        format!("    ({stage}, _{function}, [{moving}], {searches}),")
    };
    values.extend(solver.advance_values());
    values.extend(solver.start_values(&indices, choice));
    values.push(("start", solver.fill(include_str!("templates/start.py.in"), &values)));
    let limits = solver.limits.kinds.iter().map(|&kind| format!("    [{}],", list(&limit_row(kind))));
    values.extend([("limits", limits.collect::<Vec<_>>().join("\n")), ("shakes", sharp::SHAKES.to_string())]);
    values.push(("reads_inputs", if solver.limits.reads_inputs { "True" } else { "False" }.into()));
    values.push(("sharp", solver.fill(include_str!("templates/sharp.py.in"), &values)));
    solver.fill(include_str!("templates/solver.py.in"), &values)
}
