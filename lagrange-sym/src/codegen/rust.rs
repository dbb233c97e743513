//! A Rust module over arrays. It has no inner attributes, so that a build script's output can be included.

use super::Solver;
use super::functions::{Array, Function};
use super::header::{Indices, sizes};
use super::start::Attempt;

fn array_type(array: &Array, real: &str) -> String {
    array.shape.iter().rev().fold(real.to_owned(), |inner, size| format!("[{inner}; {size}]"))
}

fn tuple(parts: Vec<String>) -> String {
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
}

fn definition(solver: &Solver, function: &Function, indices: &Indices, real: &str) -> String {
    let body = solver.body(function, indices);
    let kinds = [("t", None), ("x", Some("NX")), ("a", function.argument), ("u", Some("NU")), ("p", Some("NP"))];
    let argument = |(name, size): (&str, Option<&str>)| {
        format!(
            "{}{name}: {}",
            if body.reads.contains(&name) { "" } else { "_" },
            size.map_or(real.into(), |size| format!("&[{real}; {size}]"))
        )
    };
    let arguments: Vec<String> =
        kinds.into_iter().filter(|kind| kind.0 != "a" || function.argument.is_some()).map(argument).collect();
    let mut lines: Vec<String> =
        body.lets.iter().map(|(name, value)| format!("let {name}: {real} = {value};")).collect();
    let mut checks: Vec<String> =
        body.pivot.iter().map(|pivot| format!("{pivot} > {}", solver.thresholds()[0])).collect();
    for (array, entries) in function.arrays.iter().zip(&body.entries) {
        let (name, zeros) = (array.name.to_lowercase(), array_type(array, "0.0"));
        match (array.shape.len(), &entries[..]) {
            (0, [(_, _, value)]) => lines.push(format!("let {name}: {real} = {value};")),
            _ => lines.push(format!("let {}{name} = {zeros};", if entries.is_empty() { "" } else { "mut " })),
        }
        for (index, position, value) in entries.iter().filter(|_| !array.shape.is_empty()) {
            let cell = (array.shape.len() == 2).then(|| solver.cell(array.shape, *position, indices));
            lines.push(format!(
                "{name}[{}] = {value};",
                cell.map_or(index.clone(), |(row, column)| format!("{row}][{column}"))
            ));
        }
        checks.push(format!(
            "finite({})",
            [format!("&[{name}]"), format!("&{name}"), format!("{name}.as_flattened()")][array.shape.len()]
        ));
    }
    let result = tuple(function.arrays.iter().map(|array| array.name.to_lowercase()).collect());
    lines.push(format!("if {} {{ Ok({result}) }} else {{ Err(Singular) }}", checks.join(" && ")));
    let kind = tuple(function.arrays.iter().map(|array| array_type(array, real)).collect());
    // The model's own numbers may resemble a constant, and its Jacobians' type is as simple as it can be.
    let allowed = "#[allow(clippy::approx_constant, clippy::eq_op, clippy::neg_multiply, clippy::type_complexity)]\n#[rustfmt::skip]";
    let visibility = if function.public { "pub " } else { "" };
    format!(
        "/// {}\n{allowed}\n{visibility}fn {}({}) -> Result<{kind}, Singular> {{\n    {}\n}}\n",
        function.summary,
        function.name,
        arguments.join(", "),
        lines.join("\n    ")
    )
}

pub fn file(solver: &Solver) -> String {
    let (description, real) = (&solver.description, if solver.target.single { "f32" } else { "f64" });
    let indices = Indices::new(description, "");
    let list = |values: &[f64]| values.iter().map(|&value| solver.number(value)).collect::<Vec<_>>().join(", ");
    let constant = |what: &str, (k, name): (usize, &String)| {
        format!("    /// An index into {what}.\n    pub const {name}: usize = {k};\n")
    };
    let constants =
        indices.lists().flat_map(|(what, names)| names.iter().enumerate().map(move |entry| constant(what, entry)));
    let public = solver.functions.iter().filter(|function| function.public).map(|function| &*function.name);
    let mut values = vec![
        ("name", solver.target.name.clone()),
        ("real", real.into()),
        (
            "preface",
            solver.preface.iter().map(|line| format!("// {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n"),
        ),
        (
            "sizes",
            sizes(description)
                .map(|(size, count, what)| format!("/// The number of {what}.\npub const {size}: usize = {count};"))
                .join("\n"),
        ),
        ("indices", constants.collect()),
        (
            "definitions",
            solver
                .functions
                .iter()
                .map(|function| definition(solver, function, &indices, real))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        (
            "public",
            public
                .chain(solver.wanted.iter().copied())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect::<Vec<_>>()
                .join(", "),
        ),
        ("tables", solver.tables()),
        ("params", list(&solver.defaults)),
        ("inputs", list(&description.input_defaults)),
        ("start_time", solver.number(description.start_time)),
        ("met", solver.thresholds()[1].clone()),
    ];
    let choice = |Attempt { function, stage, searches, .. }: &Attempt, moving: String| {
        format!("    ({stage}, {function}, &[{moving}], {searches}),")
    };
    let indented = |line: &str| format!("    {line}").trim_end().to_owned();
    values.extend(solver.advance_values());
    values.extend(solver.start_values(&indices, choice));
    values
        .push(("nearest", include_str!("../starting/nearest.rs").lines().map(indented).collect::<Vec<_>>().join("\n")));
    values.push(("start", solver.fill(include_str!("templates/start.rs.in"), &values)));
    solver.fill(include_str!("templates/solver.rs.in"), &values)
}
